"""`similar`. It is worked out on request, so it needs no build."""

import math
from collections.abc import Collection
from datetime import date
from typing import TYPE_CHECKING, Any

from graphkb.errors import InvalidRequestError
from graphkb.results.similarity import Kind, Measure, Method, PartComparison, SimilarHit
from graphkb.services.arguments import MAX_TOP, check_choice, check_count
from graphkb.services.lookup import find_with_head
from graphkb.services.workspace import Workspace
from graphkb.similarity import reasons
from graphkb.similarity.segment import KINDS
from graphkb.store import items
from graphkb.store.items import Properties
from graphkb.store.journal import read_head

if TYPE_CHECKING:
    from graphkb.similarity.assembly_index import AssemblyIndex, Leaf

PARTS_LISTED = 50
# A new draft has no parent yet and so counts as a product, but its twin may well be an assembly.
BUILT_KINDS: tuple[Kind, ...] = ("assembly", "product")


def similar(
    workspace: Workspace,
    id: str,
    top: int,
    kind: Kind | None,
    method: Method,
    by: Measure,
    day: date,
) -> list[SimilarHit]:
    _check(top, kind, method)
    check_choice("by", by, Measure)
    head, item = find_with_head(workspace, id)
    is_built = item.get("kind") in BUILT_KINDS
    kinds = (kind,) if kind else BUILT_KINDS if is_built else ("part",)
    if by == "structure" or (is_built and kind != "part"):
        assemblies = workspace.indexes.assemblies(method, day, head)
        if (row := assemblies.ids.find(item["id"])) is not None:
            if not is_built and not kind:
                kinds = KINDS
            return _similar_assemblies(workspace, assemblies, item, row, (top, by, kinds))
        if by == "structure":
            raise InvalidRequestError(f"{item['id']} has no BOM on {day}, so it has no structure.")
    index = workspace.indexes.items(method, head)
    ranking = index.similar(item, top, kinds)
    found = items.fetch(workspace.db, [id for id, _ in ranking])
    ranking = [(id, score) for id, score in ranking if id in found]
    why = reasons.text_reasons(item, (found[id] for id, _ in ranking), method, index.normaliser)
    return [
        SimilarHit(id, score, own, **_summary(found[id]), content=score)
        for (id, score), own in zip(ranking, why, strict=True)
    ]


def _check(top: int, kind: Kind | None, method: Method) -> None:
    check_count("top", top, MAX_TOP)
    check_choice("method", method, Method)
    if kind is not None:
        check_choice("kind", kind, Kind)


def _similar_assemblies(
    workspace: Workspace,
    index: AssemblyIndex,
    item: Properties,
    row: int,
    ranking: tuple[int, Measure, Collection[Kind]],
) -> list[SimilarHit]:
    neighbours = index.nearest(row, *ranking)
    rows = [neighbour.row for neighbour in neighbours]
    leaves = [index.leaves(row, other, PARTS_LISTED) for other in rows]
    listed = {leaf.id for shared, _, differing, _ in leaves for leaf in shared + differing}
    found = items.fetch(workspace.db, sorted(listed | {index.ids[other] for other in rows}))
    hits = []
    for neighbour, containment, (shared, shared_count, differing, differing_count) in zip(
        neighbours, index.containment(row, rows), leaves, strict=True
    ):
        if (id := index.ids[neighbour.row]) not in found:
            continue
        differing_parts = [_compared(leaf, found) for leaf in differing]
        scores = f"structure {neighbour.structure:.2f}"
        if neighbour.content is not None:
            scores += f", content {neighbour.content:.2f}"
        why = [scores, *reasons.parts_reasons(shared_count, differing_parts, differing_count)]
        if not shared_count:
            normaliser = workspace.indexes.items(index.method, read_head(workspace.db)).normaliser
            why += reasons.text_reasons(item, [found[id]], index.method, normaliser)[0][:1]
        hits.append(
            SimilarHit(
                id,
                neighbour.score,
                why,
                **_summary(found[id]),
                content=neighbour.content,
                structure=neighbour.structure,
                containment=containment,
                shared_parts=[_compared(leaf, found) for leaf in shared],
                shared_count=shared_count,
                differing_parts=differing_parts,
                differing_count=differing_count,
            )
        )
    return hits


def _compared(leaf: Leaf, found: dict[str, Properties]) -> PartComparison:
    quantities = (q if math.isfinite(q) else None for q in (leaf.quantity, leaf.other_quantity))
    description = found.get(leaf.id, {}).get("description")
    return PartComparison(leaf.id, description, leaf.unit, *quantities)


def _summary(item: Properties) -> dict[str, Any]:
    names = ("description", "mpn", "manufacturer", "lifecycle")
    return {"kind": item.get("kind", "part")} | {name: item.get(name) for name in names}
