"""The first stage of `build`: every item's nearest others, and its topic."""

from contextlib import closing
from datetime import date
from typing import Any

import numpy as np

from graphkb.results.similarity import Method
from graphkb.results.store import EdgeChanges
from graphkb.services.edges import SCORE_FLOOR, Building
from graphkb.services.indexes import stored_weights_suit
from graphkb.services.last_build import LastBuild
from graphkb.services.meanwhile import meanwhile
from graphkb.services.part_edges import nearest_parts, write_parts
from graphkb.services.progress import tracked
from graphkb.services.similarity import BUILT_KINDS
from graphkb.services.topics import Placing, place_in_topics, write_topics
from graphkb.services.workspace import Workspace
from graphkb.similarity.segment import KINDS, Segment
from graphkb.similarity.weights import Weights
from graphkb.similarity.words import RECIPE, keys_of
from graphkb.store import similar
from graphkb.store.derived import Edge
from graphkb.store.journal import read_head
from graphkb.store.lease import Writer


def write_similar(
    building: Building, method: Method, per_part: int, per_assembly: int
) -> tuple[EdgeChanges, dict[str, Any]]:
    """The changes, and what to remember about this run."""
    workspace, writer, today = building.workspace, building.writer, date.today()
    segment, weights = _weighted_items(workspace, writer, method, building.full)
    last, head = LastBuild(building, segment.ids), read_head(workspace.db)
    is_part = segment.kinds == KINDS.index("part")
    assemblies = [segment.ids[row] for row in np.flatnonzero(~is_part).tolist()]

    def compute_the_rest() -> tuple[dict[str, list[Edge]] | None, Placing]:
        # Assemblies are compared again unless all that they are compared by is as it was.
        basis = [method, per_assembly, *workspace.indexes.assemblies_stamp(method, today, head)]
        differs = last.differing("assemblies", keys_of([str(basis)]) * ~is_part) | last.changed
        is_due = differs[~is_part].any()
        lists = _assembly_edges(workspace, method, today, per_assembly) if is_due else None
        return lists, place_in_topics(building, segment, weights)

    with meanwhile(workspace, compute_the_rest) as the_rest:
        of_parts = nearest_parts(building, segment, weights, per_part, last)
        changes = write_parts(building, segment, of_parts, last)
        lists, placing = the_rest()
    between = building.before["similarity"].get("assembly_edges", 0) if assemblies else 0
    others = EdgeChanges(changes.type, 0, 0, between)
    if lists is not None:
        others = building.write_edges(
            similar.SIMILAR_TO, assemblies, lambda at: lists.get(assemblies[at], []), per_assembly
        )
    write_topics(building, segment.ids, placing, last)
    last.save()
    first_day, last_day = workspace.indexes.forest(head).period(today)
    return EdgeChanges(
        changes.type,
        changes.added + others.added,
        changes.removed + others.removed,
        changes.unchanged + others.unchanged,
    ), {
        "assembly_edges": others.added + others.unchanged,
        "first_day": first_day.isoformat(),
        "last_day": last_day.isoformat(),
        "recipe": RECIPE,
        "parts": len(is_part) - len(assemblies),
        "assemblies": len(assemblies),
        "topics": len(placing.topics),
    }


def _weighted_items(
    workspace: Workspace, writer: Writer, method: Method, full: bool
) -> tuple[Segment, Weights]:
    """Weights stay as they are between full builds, so that one new item moves few scores."""
    head = read_head(workspace.db)
    index = workspace.indexes.items(method, head)
    segment = index.whole()
    if method == "paper" or (not full and stored_weights_suit(head, len(index))):
        return segment, index.weights
    weights = segment.fit_weights()
    if weights.version != head["weights"].get("version"):
        table = (weights.keys.astype("<u8").tobytes(), weights.frequency.astype("<u4").tobytes())
        writer.commit(
            lambda tx: similar.write_weights(tx, *table, weights.documents, weights.version)
        )
    return segment, weights


def _assembly_edges(
    workspace: Workspace, method: Method, day: date, top: int
) -> dict[str, list[Edge]]:
    head = read_head(workspace.db)
    if not top or not len(workspace.indexes.forest(head).ids):
        return {}
    index = workspace.indexes.assemblies(method, day, head)
    ids = index.ids.tolist()
    rows = np.flatnonzero(index.kinds != KINDS.index("part"))
    with closing(index.all_nearest(rows, top, "ensemble", BUILT_KINDS, SCORE_FLOOR)) as lists:
        found = tracked(lists, workspace.progress, "Comparing assemblies", len(rows), every=100)
        return {
            ids[row]: [(ids[x.row], x.score, x.structure, x.content) for x in others]
            for row, others in zip(rows, found, strict=True)
        }
