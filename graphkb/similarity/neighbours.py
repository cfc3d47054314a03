"""The nearest rows of every row of a sparse matrix, in memory that grows with the rows.

Each row walks the inverted index from its rarest word on, until a budget is spent. The rows that
lead at that point are scored exactly. A second pass tries each row's neighbours' neighbours,
which finds most of those that share only common words. Scores are always exact; a neighbour can
be missed only by a row that ran out of budget.

Given an earlier result, only the rows that changed or lost a neighbour walk again. The others look
among the changed rows alone, and miss none of those.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from graphkb.similarity import cores
from graphkb.similarity.compiled import compiled

BUDGET = 16_000
CANDIDATES = 500
# The second pass finds more when it follows more neighbours than are wanted in the end.
FOLLOWED = 16
_CHUNK = 4096
_BINS = 512
# With more than this share of the rows changed, it is as quick to start afresh.
_MOST_CHANGED = 0.1
_SIGNATURE_WORDS = 400

Rows = NDArray[np.int32]
Scores = NDArray[np.float32]
Mask = NDArray[np.bool_]
Compressed = tuple[NDArray[np.int64], NDArray[np.uint32], Scores]


class Earlier(NamedTuple):
    """A result of `nearest`, and the row that each row had in it: -1 if its vector is new.

    The rows that stay must be in the same order as they were.
    """

    found: Rows
    scores: Scores
    rows: NDArray[np.integer]

    def renumbered(self) -> tuple[Rows, Scores, Mask]:
        """Each row's list in today's numbers, and whether it and all on its list are as before."""
        stays = self.rows >= 0
        today = np.full(len(self.found) + 1, -1, np.int32)
        today[self.rows[stays]] = np.flatnonzero(stays)
        found = np.full((len(stays), self.found.shape[1]), -1, np.int32)
        scores = np.zeros(found.shape, np.float32)
        found[stays] = today[self.found[self.rows[stays]]]
        scores[stays] = self.scores[self.rows[stays]]
        return found, scores, stays & ~((found < 0) & (scores > 0)).any(axis=1)


def nearest(
    vectors: sparse.csr_array,
    top: int,
    *,
    earlier: Earlier | None = None,
    budget: int = BUDGET,
    threads: int | None = None,
    advance: Callable[[float], None] = lambda rows: None,
) -> tuple[Rows, Scores]:
    """For unit `vectors` (rows × words), each row's best other rows and their cosines.

    Both results are rows × `top`, best first, and padded with -1 and 0. Ties go to the lower row.
    """
    count = vectors.shape[0]
    order, matrix = _arranged(vectors)
    rows, postings = _compressed(matrix), _compressed(matrix.T.tocsr())
    width = max(top, FOLLOWED)
    found = np.full((count, width), -1, np.int32)
    scores = np.zeros((count, width), np.float32)
    cut_short, kept = np.zeros((2, count), np.bool_)
    back = np.argsort(order).astype(np.int32)

    def each_chunk(kernel: Callable[..., None], share: float, *arguments: Any) -> None:
        def run(start: int) -> int:
            stop = min(start + _CHUNK, count)
            kernel(start, stop, rows, order, found, scores, *arguments)
            return stop - start

        with cores.threads(threads) as pool:
            for done in pool.map(run, range(0, count, _CHUNK)):
                advance(done * share)

    if earlier and earlier.found.shape[1] == top and np.mean(earlier.rows < 0) <= _MOST_CHANGED:
        known, known_scores, stands = earlier.renumbered()
        kept = stands[order]
        found[kept, :top] = np.append(back, -1)[known[order[kept]]]
        scores[kept, :top] = known_scores[order[kept]]
        changed = np.flatnonzero(earlier.rows[order] < 0).astype(np.uint32)
        each_chunk(_admit, 0, kept, changed, _compressed(matrix[changed].T.tocsr()), top)
    each_chunk(_walk, 0.7, kept, cut_short, postings, budget, max(CANDIDATES, 2 * width))
    each_chunk(_widen, 0.3, cut_short, _both_ways(found), matrix.shape[1])
    found, scores = found[back, :top], scores[back, :top]
    return np.where(found < 0, -1, order[found]).astype(np.int32), scores


def _arranged(vectors: sparse.csr_array) -> tuple[Rows, sparse.csr_array]:
    """Number words from the rarest, and put like rows side by side for the processor's cache.

    A word that only one row has cannot add to any pair's score, so it is dropped.
    """
    frequency = np.bincount(vectors.indices, minlength=vectors.shape[1])
    shared = np.argsort(frequency, kind="stable")[np.count_nonzero(frequency < 2) :]
    matrix = vectors.tocsc()[:, shared].astype(np.float32, copy=False).tocsr()
    order = np.lexsort(_signatures(_compressed(matrix), len(shared))).astype(np.int32)
    return order, matrix[order]


def _compressed(matrix: sparse.csr_array) -> Compressed:
    # Unsigned indices spare the kernels a test for negative ones at each step.
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32), matrix.data


@compiled
def _signatures(rows: Compressed, vocabulary: int) -> NDArray[np.int64]:
    """A bit for each of the commonest words that a row has, the commonest highest."""
    starts, words, _ = rows
    signatures = np.zeros((_SIGNATURE_WORDS // 63 + 1, len(starts) - 1), np.int64)
    for row in range(len(starts) - 1):
        for word in words[starts[row] : starts[row + 1]]:
            bit = word + _SIGNATURE_WORDS - vocabulary
            if bit >= 0:
                signatures[bit // 63, row] |= 1 << bit % 63
    return signatures


@compiled
def _offer(row: int, score: np.float32, found: Rows, scores: Scores, order: Rows) -> None:
    """Put `row` in its place in one sorted list, if it has one."""
    at = len(found)
    while at > 0 and (
        score > scores[at - 1]
        or (score == scores[at - 1] and score > 0 and order[row] < order[found[at - 1]])
    ):
        if at < len(found):
            found[at], scores[at] = found[at - 1], scores[at - 1]
        at -= 1
    if at < len(found):
        found[at], scores[at] = row, score


@compiled
def _rescore(
    row: int, others: Any, rows: Compressed, query: Scores, order: Rows, found: Rows, scores: Scores
) -> None:
    """Offer each of `others` its exact score. `query` is all zeros before and after."""
    starts, words, values = rows
    for at in range(starts[row], starts[row + 1]):
        query[words[at]] = values[at]
    for other in others:
        # With this precision a score does not depend on the words' order, which any change moves.
        total = 0.0
        for at in range(np.uint64(starts[other]), np.uint64(starts[other + 1])):
            total += query[words[at]] * values[at]
        score = np.float32(total)
        if score >= scores[-1] and other != row:
            _offer(other, score, found, scores, order)
    for at in range(starts[row], starts[row + 1]):
        query[words[at]] = 0


@compiled
def _leaders(touched: Any, partial: Scores, ceiling: float, leaders: Any, bins: Any) -> int:
    """Fill `leaders` with the rows of highest `partial`, by a histogram, and zero `partial`."""
    scale = np.float32((_BINS - 1) / ceiling)
    histogram = np.zeros(_BINS + 1, np.int32)
    for at in range(len(touched)):
        bins[at] = min(partial[touched[at]] * scale, _BINS)
        partial[touched[at]] = 0
        histogram[bins[at]] += 1
    edge, room = _BINS, len(leaders)
    while edge > 0 and histogram[edge] < room:
        room -= histogram[edge]
        edge -= 1
    taken = 0
    for at in range(len(touched)):
        if bins[at] > edge or (bins[at] == edge and room > 0):
            room -= bins[at] == edge
            leaders[taken] = touched[at]
            taken += 1
    return taken


@compiled
def _walk(
    start: int,
    stop: int,
    rows: Compressed,
    order: Rows,
    found: Rows,
    scores: Scores,
    kept: Mask,
    cut_short: Mask,
    postings: Compressed,
    budget: int,
    candidates: int,
) -> None:
    starts, words, values = rows
    lists, members, weights = postings
    partial = np.zeros(len(order), np.float32)
    query = np.zeros(len(lists), np.float32)
    touched = np.empty(budget + 1, np.uint32)
    bins = np.empty(budget + 1, np.uint16)
    leaders = np.empty(candidates, np.uint32)
    for row in range(start, stop):
        if kept[row]:
            continue
        count, left, walked = 0, budget, 0.0
        for at in range(starts[row], starts[row + 1]):
            low, high, value = lists[words[at]], lists[words[at] + 1], values[at]
            if high - low > left:
                cut_short[row] = True
                if count >= candidates:
                    break
                # Too few candidates so far: take the stretch of the list around this row.
                own = low + np.searchsorted(members[low:high], row)
                low = max(low, min(own - left // 2, high - left))
                high = low + left
            for entry in range(np.uint64(low), np.uint64(high)):
                other = members[entry]
                touched[count] = other
                count += partial[other] == 0
                partial[other] += value * weights[entry]
            left -= high - low
            walked += value * value
        if count:
            taken = _leaders(touched[:count], partial, np.sqrt(walked), leaders, bins)
            _rescore(row, leaders[:taken], rows, query, order, found[row], scores[row])


@compiled
def _admit(
    start: int,
    stop: int,
    rows: Compressed,
    order: Rows,
    found: Rows,
    scores: Scores,
    kept: Mask,
    changed: NDArray[np.uint32],
    postings: Compressed,
    top: int,
) -> None:
    """Offer each kept list the `changed` rows that could enter it. `postings` is of those alone.

    The words of a row that are not yet walked can add at most their norm times the other's.
    """
    starts, words, values = rows
    lists, members, weights = postings
    query = np.zeros(len(lists), np.float32)
    partial, walked, squares = np.zeros((3, len(changed)))
    for entry in range(len(members)):
        squares[members[entry]] += weights[entry] ** 2
    touched = np.empty(len(changed) + 1, np.uint32)
    for row in range(start, stop):
        if not kept[row]:
            continue
        needed, count = scores[row, top - 1] - 1e-4, 0
        left = 1e-6
        for at in range(starts[row], starts[row + 1]):
            left += values[at] ** 2
        for at in range(starts[row], starts[row + 1]):
            if np.sqrt(left) < needed:
                break
            for entry in range(np.uint64(lists[words[at]]), np.uint64(lists[words[at] + 1])):
                other = members[entry]
                touched[count] = other
                count += partial[other] == 0
                partial[other] += values[at] * weights[entry]
                walked[other] += weights[entry] ** 2
            left -= values[at] ** 2
        taken = 0
        for other in touched[:count]:
            if partial[other] + np.sqrt(left * (squares[other] - walked[other] + 1e-6)) >= needed:
                touched[taken] = changed[other]
                taken += 1
            partial[other] = walked[other] = 0
        if taken:
            _rescore(row, touched[:taken], rows, query, order, found[row, :top], scores[row, :top])


@compiled
def _both_ways(found: Rows) -> Rows:
    """Each row's neighbours, then some of the rows that have it as theirs."""
    count, width = found.shape
    links = np.full((count, 2 * width), -1, np.int32)
    links[:, :width] = found
    filled = np.full(count, width, np.int32)
    for rank in range(width):
        for row in range(count):
            other = found[row, rank]
            if other >= 0 and filled[other] < 2 * width:
                links[other, filled[other]] = row
                filled[other] += 1
    return links


@compiled
def _widen(
    start: int,
    stop: int,
    rows: Compressed,
    order: Rows,
    found: Rows,
    scores: Scores,
    cut_short: Mask,
    links: Rows,
    vocabulary: int,
) -> None:
    query = np.zeros(vocabulary, np.float32)
    seen_by = np.full(len(order), -1, np.int32)
    others = np.empty(links.shape[1] * (links.shape[1] + 1), np.uint32)
    for row in range(start, stop):
        if not cut_short[row]:
            continue
        for other in found[row]:
            if other >= 0:
                seen_by[other] = row
        count = 0
        for step in range(-1, links.shape[1]):
            through = row if step < 0 else links[row, step]
            if through < 0:
                continue
            for other in links[through]:
                if other >= 0 and seen_by[other] != row:
                    seen_by[other] = row
                    others[count] = other
                    count += 1
        _rescore(row, others[:count], rows, query, order, found[row], scores[row])
