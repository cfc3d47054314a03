"""The items of one segment with the highest cosine to a vector of words.

A few very common words are most of the work and little of any score. They are left out at first,
and added only for the items that they could lift to the top. The result is exact either way.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphkb.similarity.lookup import Rows
from graphkb.similarity.searching import STEP, Mask, Scores, best
from graphkb.similarity.segment import Segment

# The words that are left out can add at most this much to a cosine.
_MOST_LEFT_OUT = 0.15
# Looking up one item under one word costs as much as walking this many entries of a word's list.
_LOOKUP_COST = 20
# Leaving out fewer entries than this does not repay the second pass.
_WORTHWHILE = 100_000


class Vector(NamedTuple):
    """A unit vector: the words' sorted `keys`, each one's part of it, and what one count of the
    word in an item adds to their product."""

    keys: NDArray[np.uint64]
    unit: NDArray[np.float64]
    values: NDArray[np.float64]


def nearest(
    vector: Vector, segment: Segment, scales: Scores, allowed: Mask | None, top: int
) -> list[tuple[int, float]]:
    """Rows and scores, as `best` gives them. `scales` makes each item's vector a unit one."""

    def cosines(words: NDArray[np.intp] | slice) -> Scores:
        scores = segment.accumulate(vector.keys[words], vector.values[words])
        scores *= scales
        if allowed is not None:
            scores *= allowed
        return scores

    spans = segment.spans(vector.keys)
    sizes = np.array([span.stop - span.start for span in spans], np.int64)
    order = np.argsort(-sizes / vector.unit**2)
    # The length of a part of one unit vector bounds what that part adds to a cosine.
    lengths = np.sqrt(np.cumsum(vector.unit[order] ** 2))
    left_out = int(lengths.searchsorted(_MOST_LEFT_OUT))
    if sizes[order[:left_out]].sum() > _WORTHWHILE:
        partial = cosines(order[left_out:])
        leaders = best(partial, top)
        if len(leaders) == top and (bar := leaders[-1][1] - lengths[left_out - 1] - 2 * STEP) > 0:
            rows = np.flatnonzero(partial > np.float32(bar)).astype(np.int32)
            if len(rows) * len(spans) * _LOOKUP_COST < sizes.sum():
                scores = _products(segment, spans, vector.values, rows) * scales[rows]
                return [(int(rows[at]), score) for at, score in best(scores, top)]
    return best(cosines(slice(None)), top)


def _products(
    segment: Segment, spans: list[slice], values: NDArray[np.float64], rows: Rows
) -> Scores:
    """What `Segment.accumulate` gives for these rows, added in its order and so bit for bit."""
    places = np.array([segment.rows[span].searchsorted(rows) + span.start for span in spans])
    is_there = places < np.array([[span.stop] for span in spans])
    is_there &= segment.rows.take(places, mode="clip") == rows
    terms = segment.counts.take(places, mode="clip") * is_there
    terms *= values.astype(np.float32)[:, None]
    total: Scores = terms.cumsum(axis=0)[-1]
    return total
