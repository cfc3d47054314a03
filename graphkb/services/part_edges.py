"""Each part's nearest others, as `SIMILAR_TO` edges."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphkb.results.store import EdgeChanges
from graphkb.services.edges import SCORE_FLOOR, Building
from graphkb.services.last_build import LastBuild, Mask
from graphkb.services.progress import stepping
from graphkb.similarity.searching import DECIMALS
from graphkb.similarity.segment import KINDS, Segment
from graphkb.similarity.weights import Weights
from graphkb.store import similar
from graphkb.store.derived import Edge

Lists = tuple[NDArray[np.int32], NDArray[np.float32]]


def nearest_parts(
    building: Building, segment: Segment, weights: Weights, top: int, last: LastBuild
) -> Lists:
    """Items × `top`: the rows of each part's nearest others or -1, and their cosines or 0."""
    is_part = segment.kinds == KINDS.index("part")
    if not top or np.count_nonzero(is_part) < 2:
        shape = (len(is_part), top)
        return np.full(shape, -1, np.int32), np.zeros(shape, np.float32)
    # Importing numba takes a while, and a store without parts has no use for it.
    from graphkb.similarity.neighbours import Earlier, nearest

    vectors = segment.vectors(weights)
    vectors.data *= np.repeat(is_part, np.diff(vectors.indptr))
    vectors.eliminate_zeros()
    # A new price leaves a part's vector as it was, and new weights change it with no write.
    is_new = last.differing("vectors", vectors @ segment.keys.astype(float))
    before = _lists_before(last, top)
    earlier = Earlier(*before, np.where(is_new, -1, last.rows)) if before else None
    advance = stepping(building.workspace.progress, "Comparing parts", len(is_part))
    return nearest(vectors, top, earlier=earlier, advance=advance)


def write_parts(building: Building, segment: Segment, lists: Lists, last: LastBuild) -> EdgeChanges:
    targets, scores = lists[0], _shown(lists[1])
    last.new |= {"targets": targets.ravel(), "scores": lists[1].ravel()}
    is_stale = _stale(targets, scores, last) & (segment.kinds == KINDS.index("part"))
    ids, rows = segment.ids.tolist(), np.flatnonzero(is_stale).tolist()

    def edges_of(at: int) -> list[Edge]:
        found = zip(targets[rows[at]].tolist(), scores[rows[at]].tolist(), strict=True)
        return [(ids[target], score, None, None) for target, score in found if score]

    sources = [ids[row] for row in rows]
    changes = building.write_edges(similar.SIMILAR_TO, sources, edges_of, targets.shape[1])
    return replace(changes, unchanged=int(np.count_nonzero(scores)) - changes.added)


def _shown(cosines: NDArray[np.float32]) -> NDArray[Any]:
    scores = cosines.astype(float).round(DECIMALS).clip(0, 1)
    return np.where(scores >= SCORE_FLOOR, scores, 0)


def _lists_before(last: LastBuild, top: int) -> Lists | None:
    count = len(last.old.get("ids.starts", ())) - 1
    if count < 1 or len(last.old["targets"]) != count * top:
        return None
    return last.old["targets"].reshape(count, top), last.old["scores"].reshape(count, top)


def _stale(targets: NDArray[np.int32], scores: NDArray[Any], last: LastBuild) -> Mask:
    """The items whose stored edges may not be these."""
    if not (before := _lists_before(last, targets.shape[1])):
        return np.ones(len(targets), np.bool_)
    moved = last.changed[targets] | (last.rows[targets] != before[0][last.rows])
    differs = (scores != _shown(before[1][last.rows])) | (moved & (scores > 0))
    stale: Mask = last.changed | differs.any(axis=1)
    return stale
