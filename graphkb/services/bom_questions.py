"""`explode`, `where-used`, `diff` and `impact`: read the lines a level at a time, then count.

A level costs one query however many lines it has. A path pattern in Cypher would instead visit a
shared sub-assembly once for each path to it.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date

from graphkb.bom import comparison, explosion, usage
from graphkb.bom.boms import Boms
from graphkb.bom.exposure import OBSOLETE, Exposures
from graphkb.bom.lines import Line
from graphkb.errors import InvalidRequestError
from graphkb.results.bom import BomDiff, BomTree, FlatBom, Impact, RollUp, SingleSource, WhereUsed
from graphkb.services.arguments import MAX_ROWS, check_count, check_quantity
from graphkb.services.lookup import find
from graphkb.services.workspace import Workspace
from graphkb.store import boms, items, suppliers
from graphkb.store.database import Database
from graphkb.store.journal import read_head

PRODUCTS_LISTED = 20
_ATTEMPTS = 3
Build = str | Sequence[str] | Mapping[str, float]


def explode(
    workspace: Workspace,
    build: Build,
    day: date,
    through_bought: bool,
    flat: bool,
    depth: int | None,
    limit: int,
) -> BomTree | FlatBom:
    check_count("limit", limit, MAX_ROWS)
    if depth is not None:
        check_count("depth", depth, MAX_ROWS)
        if flat:
            raise InvalidRequestError("A depth cuts the tree. A flat BOM goes down to the leaves.")
    wanted, below = _steady(workspace.db, lambda: _read_build(workspace, build, day))
    if flat:
        return explosion.flat(below, wanted, through_bought)
    return explosion.tree(below, wanted, through_bought, depth, limit)


def costs_of(
    workspace: Workspace, ids: Sequence[str], day: date
) -> dict[str, tuple[str | None, RollUp]]:
    """Each item's description and the cost of one, from a single walk down all their BOMs."""
    below = _steady(workspace.db, lambda: _below(workspace.db, ids, day))
    return {
        id: (below.get(id, "description"), explosion.flat(below, {id: 1}, False).cost) for id in ids
    }


def where_used(workspace: Workspace, id: str, day: date) -> WhereUsed:
    def read() -> tuple[items.Properties, Boms]:
        item = find(workspace, id)
        return item, _above(workspace.db, [item["id"]], day)

    item, above = _steady(workspace.db, read)
    answer = usage.where_used(above, item["id"])
    answer.warnings.extend(_other_revisions(workspace.db, item))
    return answer


def diff(
    workspace: Workspace,
    sides: Sequence[tuple[str, date]],
    flat: bool,
    through_bought: bool,
) -> BomDiff:
    def read() -> list[tuple[dict[str, float], Boms]]:
        return [_read_build(workspace, id, day) for id, day in sides]

    ([a], old), ([b], new) = _steady(workspace.db, read)
    bare = [f"{id} has no BOM on {x.day}." for id, x in ((a, old), (b, new)) if id not in x.lines]
    if flat:
        rows = comparison.flat_diff(old, a, new, b, through_bought)
    else:
        rows = comparison.level_diff(old, a, new, b)
    warnings = list(dict.fromkeys(bare + old.warnings() + new.warnings()))
    return BomDiff(rows, a, b, old.day, new.day, warnings)


def impact(
    workspace: Workspace, ids: Sequence[str], supplier_ids: Sequence[str], day: date
) -> Impact:
    """With neither items nor suppliers named, the items whose lifecycle says they are gone."""
    from graphkb.services.supplier_lookup import find_suppliers

    db = workspace.db

    def read() -> tuple[list[str], dict[str, list[str]], Boms]:
        lost = {find(workspace, id)["id"] for id in ids}
        # A part that is gone is gone in every revision, unless one is named.
        lost.update(*items.revisions(db, [id.strip() for id in ids]).values())
        if not ids and not supplier_ids:
            lost = set(items.ids_with_lifecycle(db, OBSOLETE))
        gone = find_suppliers(db, supplier_ids)
        sources = suppliers.sources_of(db, suppliers.items_of(db, gone))
        others = {id: [s for s in names if s not in gone] for id, names in sorted(sources.items())}
        lost |= _not_made_here(db, [id for id, names in others.items() if not names], day)
        others = {id: names for id, names in others.items() if names and id not in lost}
        return sorted(lost), others, _above(db, sorted(lost), day)

    lost, other_sources, above = _steady(db, read)
    return Impact(Exposures(above).of(lost), lost, other_sources, day)


def single_source(workspace: Workspace, day: date) -> list[SingleSource]:
    """The items that would stop the most end products come first."""
    db = workspace.db

    def read() -> tuple[dict[str, str], Boms]:
        sole = suppliers.sole_sources(db)
        ids = sorted(_not_made_here(db, list(sole), day))
        return {id: sole[id] for id in ids}, _above(db, ids, day)

    sole, above = _steady(db, read)
    exposures = Exposures(above)
    rows = []
    for id, supplier in sole.items():
        stopped = [row.id for row in exposures.of([id]) if row.end_product and row.through]
        description = above.get(id, "description")
        rows.append(
            SingleSource(id, description, supplier, len(stopped), stopped[:PRODUCTS_LISTED])
        )
    return sorted(rows, key=lambda row: (-row.exposed_count, row.id))


def _steady[Answer](db: Database, read: Callable[[], Answer]) -> Answer:
    """Read again if a BOM was written meanwhile, lest levels from before and after it be mixed.

    Reads never wait for a writer, so under a steady stream of writes the last reading stands. Each
    BOM in it is still one that the graph held.
    """
    position = read_head(db).position("boms")
    for _ in range(_ATTEMPTS - 1):
        answer, before = read(), position
        if (position := read_head(db).position("boms")) == before:
            return answer
    return read()


def _read_build(workspace: Workspace, build: Build, day: date) -> tuple[dict[str, float], Boms]:
    asked = [build] if isinstance(build, str) else build
    wanted: dict[str, float] = {}
    for id in asked:
        quantity = check_quantity(id, asked[id] if isinstance(asked, Mapping) else 1)
        found = find(workspace, id)["id"]
        wanted[found] = wanted.get(found, 0) + quantity
    if not wanted:
        raise InvalidRequestError("Name at least one item to explode.")
    return wanted, _below(workspace.db, wanted, day)


def _below(db: Database, roots: Iterable[str], day: date) -> Boms:
    lines: dict[str, list[Line]] = {}
    found: dict[str, items.Properties] = {}
    level = seen = set(roots)
    while level:
        found |= items.fetch(db, sorted(level))
        current = _in_force(boms.lines_of(db, sorted(level)), day)
        lines |= current
        level = {line.child for bom in current.values() for line in bom} - seen
        seen = seen | level
    return Boms(lines, found, day)


def _above(db: Database, ids: Sequence[str], day: date) -> Boms:
    """Only the lines that lead down to `ids`, as children or as alternates."""
    lines: dict[str, list[Line]] = {}
    level = seen = set(ids)
    while level:
        current = _in_force(boms.lines_using(db, sorted(level), seen - level), day)
        for parent, bom in current.items():
            lines.setdefault(parent, []).extend(bom)
        level = current.keys() - seen
        seen = seen | level
    named = {id for bom in lines.values() for line in bom for id in (line.child, *line.alternates)}
    return Boms(lines, items.fetch(db, sorted(seen | named)), day)


def _in_force(lines: Mapping[str, list[Line]], day: date) -> dict[str, list[Line]]:
    current = ((id, [line for line in bom if line.valid_on(day)]) for id, bom in lines.items())
    return {id: bom for id, bom in current if bom}


def _not_made_here(db: Database, ids: list[str], day: date) -> set[str]:
    """An item that has a BOM and is not marked as bought can still be made without a supplier."""
    made = items.fetch(db, list(_in_force(boms.lines_of(db, ids), day)))
    return {id for id in ids if id not in made or made[id].get("procurement") == "buy"}


def _other_revisions(db: Database, item: items.Properties) -> list[str]:
    base = item.get("base_id")
    others = [id for id in items.revisions(db, [base])[base] if id != item["id"]] if base else []
    used = [id for id in others if boms.parents_of(db, [id])]
    return [f"Other revisions have uses of their own: {', '.join(used)}."] if used else []
