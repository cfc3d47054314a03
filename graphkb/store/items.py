"""Reading and writing `Item` nodes."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from graphkb.bom.revision_order import sort_revision_ids
from graphkb.store.batches import CHARACTERS_PER_ROW, batches, collect
from graphkb.store.database import Database, Transaction

Properties = dict[str, Any]
Packed = tuple[Any, ...]

_COMMON = ("description", "mpn", "manufacturer", "category", "unit", "cost")
_NAMED = frozenset(("id", "kind", *_COMMON))
# Properties that are named in the CREATE are written about twice as fast as those that are set
# from a map, but only graphkb's own names may be part of the query's text.
_CREATE = """
UNWIND $rows AS row
CREATE (i:Item {id: row[0], kind: row[1], description: row[2], mpn: row[3], manufacturer: row[4],
                category: row[5], unit: row[6], cost: row[7]})
WITH i, row[8] AS others WHERE others IS NOT NULL
SET i += others
"""
_REFRESH_KINDS = """
UNWIND $ids AS id
MATCH (i:Item {id: id}) WHERE i._kind_declared IS NULL
WITH i, CASE
    WHEN NOT EXISTS { (i)-[:CONTAINS]->(:Item) } THEN 'part'
    WHEN EXISTS { (i)<-[:CONTAINS|MAY_USE]-(:Item) } THEN 'assembly'
    ELSE 'product' END AS kind
WHERE i.kind IS NULL OR i.kind <> kind
SET i.kind = kind
RETURN i.id
"""


def any_items(db: Database) -> bool:
    return bool(db.read("MATCH (i:Item) RETURN 1 LIMIT 1"))


def all_ids(db: Database) -> list[str]:
    """Sorted. A node whose id is not text was not made by graphkb, and is left alone."""
    [[ids]] = db.read("MATCH (i:Item) RETURN collect(i.id)")
    return sorted(id for id in ids if isinstance(id, str))


def stream(db: Database, ids: Sequence[str]) -> Iterator[Properties]:
    """Those of `ids` that exist."""
    return collect(
        db, "UNWIND $ids AS id MATCH (i:Item {id: id}) RETURN collect(properties(i))", ids
    )


def fetch(db: Database, ids: Sequence[str]) -> dict[str, Properties]:
    return {item["id"]: item for item in stream(db, ids)}


def existing(db: Database, ids: Sequence[str]) -> dict[str, str]:
    cypher = "UNWIND $ids AS id MATCH (i:Item {id: id}) RETURN collect(id)"
    return {id: id for id in collect(db, cypher, ids)}


def descriptions(db: Database) -> list[Any]:
    return list(db.read("MATCH (i:Item) RETURN collect(i.description)")[0][0])


def revisions(db: Database, base_ids: Sequence[str]) -> dict[str, list[str]]:
    """The ids of each item's revisions, from the earliest to the latest."""
    load_orders = fetch_revision_load_orders(db, base_ids)
    return {id: sort_revision_ids(id, orders.items()) for id, orders in load_orders.items()}


def fetch_revision_load_orders(db: Database, base_ids: Sequence[str]) -> dict[str, dict[str, int]]:
    """Return the `_revision_order` of each revision, by base id and then by the revision's id."""
    rows = collect(
        db,
        """
        UNWIND $ids AS id MATCH (i:Item {base_id: id})
        RETURN collect([i.base_id, i.id, coalesce(i._revision_order, 0)])
        """,
        base_ids,
    )
    load_orders: dict[str, dict[str, int]] = {}
    for base_id, id, load_order in sorted(rows):
        load_orders.setdefault(base_id, {})[id] = load_order
    return load_orders


def part_numbers(db: Database) -> list[list[Any]]:
    """The id, MPN, manufacturer and base id of each item with an MPN, and if the id is made up."""
    rows: list[list[Any]] = db.read(
        """
        MATCH (i:Item) WHERE i.mpn IS NOT NULL
        RETURN collect([i.id, i.mpn, i.manufacturer, i.base_id, i._generated])
        """
    )[0][0]
    return rows


def superseded_ids(db: Database) -> set[str]:
    """The revisions that are not their item's latest."""
    [[bases]] = db.read(
        "MATCH (i:Item) WHERE i.base_id IS NOT NULL RETURN collect(DISTINCT i.base_id)"
    )
    return {id for known in revisions(db, bases).values() for id in known[:-1]}


def count(db: Database) -> int:
    return int(db.read("MATCH (i:Item) RETURN count(i)")[0][0])


def count_by_kind(db: Database) -> dict[str, int]:
    rows = db.read("MATCH (i:Item) WITH coalesce(i.kind, 'part') AS kind RETURN kind, count(*)")
    return dict(map(tuple, rows))


def ids_with_lifecycle(db: Database, lifecycles: Sequence[str]) -> list[str]:
    """`lifecycles` are in lower case."""
    [[ids]] = db.read(
        "MATCH (i:Item) WHERE toLower(toString(i.lifecycle)) IN $names RETURN collect(i.id)",
        names=lifecycles,
    )
    return list(ids)


def foreign_relationships(db: Database, ids: Sequence[str]) -> dict[str, list[str]]:
    """The types of each item's relationships that are not graphkb's to delete with it."""
    rows = collect(
        db,
        """
        UNWIND $ids AS id MATCH (:Item {id: id})-[r]-()
        WHERE r._build IS NULL AND NOT type(r) IN ['CONTAINS', 'MAY_USE', 'SUPPLIES', 'SAME_AS',
                                                   'DISTINCT_FROM', 'INTERACTED', 'FOLLOWS',
                                                   'RESULTED_IN']
        WITH id, collect(DISTINCT type(r)) AS types RETURN collect([id, types])
        """,
        ids,
    )
    return {id: sorted(types) for id, types in rows}


def weight(item: Mapping[str, Any]) -> float:
    """A node costs about as much to write as three relationships."""
    characters = sum([len(value) for value in item.values() if type(value) is str])
    return 3 + (characters + 20 * len(item)) / CHARACTERS_PER_ROW


def create(tx: Transaction, items: Sequence[Properties]) -> None:
    for batch in batches(items, weight):
        create_packed(tx, list(map(packed, batch)))


def packed(item: Properties) -> Packed:
    """A new item as it is sent, with its id first. It is a part unless it says otherwise."""
    others = {k: v for k, v in item.items() if v is not None and k not in _NAMED}
    return (item["id"], item.get("kind", "part"), *map(item.get, _COMMON), others or None)


def create_packed(tx: Transaction, batch: Sequence[Packed]) -> None:
    if batch:
        tx.run(_CREATE, rows=batch)


def update(tx: Transaction, changes: Sequence[Properties]) -> None:
    """Each change has an `id`. None clears a property."""
    for batch in batches(changes, weight):
        tx.run("UNWIND $rows AS row MATCH (i:Item {id: row.id}) SET i += row", rows=batch)


def delete(tx: Transaction, ids: Sequence[str]) -> None:
    tx.run("UNWIND $ids AS id MATCH (i:Item {id: id}) DETACH DELETE i", ids=ids)


def refresh_kinds(tx: Transaction, ids: Sequence[str]) -> list[str]:
    """Make undeclared kinds follow the BOMs, and return the ids whose kind changed."""
    return [id for (id,) in tx.run(_REFRESH_KINDS, ids=ids)] if ids else []


def rename(tx: Transaction, new_ids: Mapping[str, str]) -> set[str]:
    """Give items new ids, and return the parents of the BOMs in which they appear."""
    rows = list(new_ids.items())
    tx.run(
        """
        UNWIND $rows AS row
        MATCH (:Item {id: row[0]})<-[:MAY_USE]-(:Item)-[line:CONTAINS]->(:Item)
        WHERE line.alternates IS NOT NULL
        SET line.alternates = [id IN line.alternates | coalesce($new_ids[id], id)]
        """,
        rows=rows,
        new_ids=dict(new_ids),
    )
    parents = tx.run(
        """
        UNWIND $rows AS row MATCH (:Item {id: row[0]})<-[:CONTAINS|MAY_USE]-(parent:Item)
        RETURN DISTINCT parent.id
        """,
        rows=rows,
    )
    tx.run("UNWIND $rows AS row MATCH (i:Item {id: row[0]}) SET i.id = row[1]", rows=rows)
    return {id for (id,) in parents} | {*new_ids, *new_ids.values()}


def unsettled_ids(db: Database) -> list[str]:
    """The items whose undeclared kind could be wrong: all but the parts that have no BOM."""
    [[ids]] = db.read(
        """
        MATCH (i:Item) WHERE i._kind_declared IS NULL
          AND (i.kind IS NULL OR i.kind <> 'part' OR EXISTS { (i)-[:CONTAINS]->(:Item) })
        RETURN collect(i.id)
        """
    )
    return list(ids)
