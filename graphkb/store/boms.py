"""Reading and writing BOM lines.

A line is a `CONTAINS` relationship. A parent also has one `MAY_USE` relationship to each item
that its lines name as an alternate, so that alternates can be followed upwards.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from datetime import date
from typing import Any

from graphkb.bom.lines import Line, by_parent
from graphkb.store.batches import CHARACTERS_PER_ROW, batches, collect
from graphkb.store.database import Database, Transaction

# Parents are read in small groups because each brings all of its lines.
_PARENTS_PER_READ = 500
_OWN = frozenset({*Line._fields, "line"})


def lines_of(db: Database, parents: Sequence[str]) -> dict[str, list[Line]]:
    """Each parent's lines, of all dates, in their order. An item without lines is left out."""
    rows = collect(
        db,
        """
        UNWIND $ids AS id MATCH (parent:Item {id: id})-[line:CONTAINS]->(child:Item)
        RETURN collect([parent.id, coalesce(line.line, 0), child.id, properties(line)])
        """,
        parents,
    )
    return _grouped(rows)


def lines_using(db: Database, ids: Sequence[str], known: Set[str]) -> dict[str, list[Line]]:
    """The lines that name one of `ids`, as child or alternate, and none of the `known` items."""
    as_child = collect(
        db,
        """
        UNWIND $ids AS id MATCH (child:Item {id: id})<-[line:CONTAINS]-(parent:Item)
        WHERE line.alternates IS NULL
        RETURN collect([parent.id, coalesce(line.line, 0), child.id, properties(line)])
        """,
        ids,
    )
    # A line with alternates can be reached from several items, but must be counted once.
    with_alternates = collect(
        db,
        """
        UNWIND $ids AS id MATCH (:Item {id: id})<-[:CONTAINS|MAY_USE]-(parent:Item)
        WITH DISTINCT parent WHERE EXISTS { (parent)-[:MAY_USE]->(:Item) }
        MATCH (parent)-[line:CONTAINS]->(child:Item) WHERE line.alternates IS NOT NULL
        RETURN collect([parent.id, coalesce(line.line, 0), child.id, properties(line)])
        """,
        ids,
    )
    wanted = set(ids)
    shared = {
        tuple(row[:3]): row
        for row in with_alternates
        if (named := {row[2], *row[3]["alternates"]}) & wanted and not named & known
    }
    return _grouped([*as_child, *shared.values()])


def _grouped(rows: Iterable[list[Any]]) -> dict[str, list[Line]]:
    in_order = sorted(rows, key=lambda row: row[:3])
    return by_parent(_line(parent, child, values) for parent, _, child, values in in_order)


def children_of(db: Database, parents: Sequence[str]) -> dict[str, list[str]]:
    """Each parent's children and alternates, of all dates."""
    rows = collect(
        db,
        """
        UNWIND $ids AS id MATCH (parent:Item {id: id})-[:CONTAINS|MAY_USE]->(child:Item)
        WITH parent.id AS parent, collect(DISTINCT child.id) AS children
        RETURN collect([parent, children])
        """,
        parents,
    )
    return {parent: sorted(children) for parent, children in rows}


def parents_of(db: Database, children: Sequence[str]) -> set[str]:
    """The items whose lines, of any date, name one of `children` or allow it as an alternate."""
    return set(
        collect(
            db,
            """
            UNWIND $ids AS id MATCH (:Item {id: id})<-[:CONTAINS|MAY_USE]-(parent:Item)
            RETURN collect(DISTINCT parent.id)
            """,
            children,
        )
    )


def all_parents(db: Database) -> list[str]:
    rows = db.read("MATCH (p:Item)-[:CONTAINS]->(:Item) RETURN DISTINCT p.id")
    return sorted(id for (id,) in rows if isinstance(id, str))


def count_lines(db: Database) -> int:
    return int(db.read("MATCH (:Item)-[line:CONTAINS]->(:Item) RETURN count(line)")[0][0])


def fitted_quantities(db: Database, parents: Sequence[str]) -> Iterator[list[Any]]:
    """Just what similarity needs of each fitted line: parent, child, quantity for one parent,
    unit, and the first and last day as ISO text."""
    for start in range(0, len(parents), _PARENTS_PER_READ):
        yield from collect(
            db,
            """
            UNWIND $ids AS id MATCH (parent:Item {id: id})-[line:CONTAINS]->(child:Item)
            WHERE coalesce(line.fitted, true) AND child.id IS NOT NULL
            RETURN collect([
                parent.id, child.id, toFloat(line.quantity) / coalesce(line.batch_size, 1.0),
                coalesce(line.unit, child.unit), toString(line.valid_from), toString(line.valid_to)
            ])
            """,
            parents[start : start + _PARENTS_PER_READ],
        )


def weight(line: Line) -> float:
    texts = (line.description or "", *line.designators, *map(str, line.attributes.values()))
    return 1 + sum(map(len, texts)) / CHARACTERS_PER_ROW


def replace(tx: Transaction, boms: Mapping[str, Sequence[Line]]) -> None:
    """Replace all the lines of each parent. The items must exist."""
    tx.run(
        """
        UNWIND $ids AS id MATCH (:Item {id: id})-[old:CONTAINS|MAY_USE]->(:Item) DELETE old
        """,
        ids=list(boms),
    )
    numbered = ((n, line) for lines in boms.values() for n, line in enumerate(lines, 1))
    # One BOM is one transaction however long it is, but it need not be one message.
    for batch in batches(numbered, lambda pair: weight(pair[1])):
        grouped: dict[str, list[Any]] = {}
        for number, line in batch:
            grouped.setdefault(line.parent, []).append([line.child, _properties(line, number)])
        tx.run(
            """
            UNWIND $rows AS row MATCH (parent:Item {id: row[0]})
            UNWIND row[1] AS new WITH parent, new MATCH (child:Item {id: new[0]})
            CREATE (parent)-[line:CONTAINS]->(child) SET line = new[1]
            """,
            rows=list(grouped.items()),
        )
    allowed = {(x.parent, id) for lines in boms.values() for x in lines for id in x.alternates}
    if allowed:
        tx.run(
            """
            UNWIND $rows AS row MATCH (parent:Item {id: row[0]}) MATCH (other:Item {id: row[1]})
            CREATE (parent)-[:MAY_USE]->(other)
            """,
            rows=sorted(allowed),
        )


def _properties(line: Line, number: int) -> dict[str, Any]:
    properties = {
        **line.attributes,
        "line": number,
        "quantity": line.quantity,
        "unit": line.unit,
        "description": line.description,
        "designators": list(line.designators) or None,
        "batch_size": line.batch_size,
        "fitted": line.fitted,
        "alternates": list(line.alternates) or None,
        "valid_from": line.valid_from,
        "valid_to": line.valid_to,
        "quantity_text": line.quantity_text,
    }
    return {name: value for name, value in properties.items() if value is not None}


def _line(parent: str, child: str, properties: dict[str, Any]) -> Line:
    get = properties.get
    return Line(
        parent,
        child,
        get("quantity"),
        get("unit"),
        get("description"),
        tuple(get("designators", ())),
        get("batch_size"),
        get("fitted", True),
        tuple(get("alternates", ())),
        _day(get("valid_from")),
        _day(get("valid_to")),
        get("quantity_text"),
        {name: value for name, value in properties.items() if name not in _OWN},
    )


def _day(value: object) -> date | None:
    return None if value is None else date.fromisoformat(str(value)[:10])
