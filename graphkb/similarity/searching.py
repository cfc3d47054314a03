"""The best items of one segment for a query.

The items that have the rarest words are scored first. Usually no other item could beat them, and
the long lists of the common words are never walked. The result is exact either way.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphkb.similarity.lookup import Rows, union
from graphkb.similarity.queries import SHORTEST_PREFIX, Clause, Query
from graphkb.similarity.segment import Segment
from graphkb.similarity.specifications import dimension_bits
from graphkb.similarity.weights import Weights
from graphkb.similarity.words import keys_of

Scores = NDArray[np.float32]
Mask = NDArray[np.bool_]

DECIMALS = 4
# In a search, having all the words asked for matters more than having few others.
COVERAGE_SHARE = 0.75
# A wrong value is worse than a missing one. Each dimension in conflict leaves this much.
CONFLICT_FACTOR = 0.6
PREFIX_STRENGTH = 0.85
_FIRST_ROWS = 3000
STEP = 10.0**-DECIMALS


class _Way(NamedTuple):
    """The sorted `rows` that satisfy a clause in one way, and each one's count of the word."""

    rows: Rows
    counts: Scores
    strength: float
    weight: float


class _Demand(NamedTuple):
    """A clause's `share` of the query, its ways, and the bit of its dimension."""

    share: float
    ways: list[_Way]
    bit: int


def best(scores: NDArray[np.floating], top: int) -> list[tuple[int, float]]:
    """The rows with the highest positive scores, rounded as they are shown; ties by row."""
    # The `top` best of a sample are no better than the `top` best of all, so this cut is safe.
    stride = max(len(scores) // (200 * top), 1)
    rows = _contenders(scores, scores[::stride], top)
    if stride > 1:
        rows = rows[_contenders(within := scores[rows], within, top)]
    rounded = np.minimum(scores[rows].astype(float).round(DECIMALS), 1)
    order = np.argsort(-rounded, kind="stable")[:top]
    return list(zip(rows[order].tolist(), rounded[order].tolist(), strict=True))


def _contenders(
    scores: NDArray[np.floating], sample: NDArray[np.floating], top: int
) -> NDArray[np.intp]:
    cut = np.partition(sample, -top)[-top] - STEP if len(sample) > top else 0
    return np.flatnonzero(scores > max(cut, STEP / 2))


class Search:
    """One query over one segment. `scales` belongs to the segment under `weights`."""

    def __init__(self, query: Query, segment: Segment, weights: Weights, scales: Scores) -> None:
        self._segment, self._scales = segment, scales
        self._demands = _demands(query.clauses, segment, weights)
        self._whole = _named(segment, query.whole)
        self._numbers = [_named(segment, x) for x in query.numbers if x != query.whole]

    def best(self, top: int, allowed: Mask | None) -> list[tuple[int, float]]:
        named = [rows for rows, _ in (self._whole, *self._numbers)]
        first, unseen = self._first_rows()
        found = self._best_of(union([*named, *first]), top, allowed)
        needed = _coverage_for(found[-1][1] - STEP) if len(found) == top else 0
        if unseen <= needed:
            return found
        coverage = np.zeros(len(self._scales), np.float32)
        for demand in self._demands:
            for way in demand.ways:
                np.add.at(coverage, way.rows, np.float32(demand.share))
        if allowed is not None:
            coverage *= allowed
        if np.count_nonzero(coverage > needed) > _FIRST_ROWS:
            # The items with the most words usually set a bar that few of the others can reach.
            leaders = np.flatnonzero(coverage >= coverage.max() * 0.999)[:_FIRST_ROWS]
            if len(found := self._best_of(leaders.astype(np.int32), top, None)) == top:
                needed = max(needed, _coverage_for(found[-1][1] - STEP))
        rows = np.flatnonzero(coverage > needed).astype(np.int32)
        return self._best_of(union([*named, rows]), top, allowed)

    def _first_rows(self) -> tuple[list[Rows], float]:
        """The rows of the rarest clauses, and the most coverage that any other row can have."""
        first: list[Rows] = []
        unseen, count = 0.0, 0
        sizes = [(sum(len(way.rows) for way in demand.ways), demand) for demand in self._demands]
        for size, demand in sorted(sizes, key=lambda pair: pair[0]):
            if not count or count + size <= _FIRST_ROWS:
                first += [way.rows for way in demand.ways]
                count += size
            else:
                unseen += demand.share
        return first, unseen

    def _best_of(self, rows: Rows, top: int, allowed: Mask | None) -> list[tuple[int, float]]:
        rows = rows if allowed is None else rows[allowed[rows]]
        return [(int(rows[at]), score) for at, score in best(self._scores(rows), top)]

    def _scores(self, rows: Rows) -> Scores:
        coverage, product = np.zeros((2, len(rows)), np.float32)
        unmet: dict[int, Mask] = {}
        for share, ways, bit in self._demands:
            met, weighted = np.zeros((2, len(rows)), np.float32)
            for way in ways:
                counts = _values_at(way.rows, way.counts, rows)
                np.maximum(met, (counts > 0) * np.float32(way.strength), out=met)
                np.maximum(weighted, counts * (way.strength * way.weight), out=weighted)
            coverage += share * met
            product += share**0.5 * weighted
            if bit:
                unmet[bit] = unmet.get(bit, True) & (met == 0)
        cosine = np.minimum(product * self._scales[rows], np.sqrt(coverage))
        scores: Scores = COVERAGE_SHARE * coverage + (1 - COVERAGE_SHARE) * cosine
        for named in self._numbers:
            np.maximum(scores, _values_at(*named, rows), out=scores)
        specified = self._segment.dimensions[rows]
        for bit, lacks in unmet.items():
            scores[lacks & (specified & np.uint64(bit) > 0)] *= CONFLICT_FACTOR
        return np.maximum(scores, _values_at(*self._whole, rows))


def _coverage_for(score: float) -> float:
    """The least coverage that can give `score`, since a cosine is at most the root of it."""
    linear, root = COVERAGE_SHARE, 1 - COVERAGE_SHARE
    return float((((root**2 + 4 * linear * max(score, 0)) ** 0.5 - root) / (2 * linear)) ** 2)


def _demands(clauses: list[Clause], segment: Segment, weights: Weights) -> list[_Demand]:
    keys = keys_of(word for clause in clauses for word in clause.words)
    listed = iter(zip(segment.spans(keys), weights.of(keys).tolist(), strict=True))
    codes = {x: _code_ways(segment, x) for x in {clause.code for clause in clauses} - {""}}
    demands = []
    for clause in clauses:
        ways = [
            _Way(segment.rows[span], segment.counts[span], strength, weight)
            for strength, (span, weight) in zip(clause.words.values(), listed, strict=False)
        ]
        weight = ways[0].weight
        ways += [way._replace(weight=weight) for way in codes.get(clause.code, ())]
        bit = dimension_bits(frozenset([clause.term.dimension]))
        demands.append(_Demand(weight**2, [way for way in ways if len(way.rows)], bit))
    total = sum(demand.share for demand in demands)
    return [demand._replace(share=demand.share / total) for demand in demands]


def _code_ways(segment: Segment, start: str) -> list[_Way]:
    """The items with this part number, and those whose number begins with it."""
    found = [lookup.beginning_with(start) for lookup in (segment.codes, segment.mentions)]
    whole = union([rows[shares == 1] for rows, shares in found])
    # A few digits are the beginning of too many unrelated numbers.
    is_telling = len(start) >= (6 if start.isdigit() else SHORTEST_PREFIX)
    begun = union([rows for rows, _ in found if is_telling])
    return [
        _Way(rows, np.full(len(rows), 0.5, np.float32), strength, 0)
        for rows, strength in ((whole, 1), (begun, PREFIX_STRENGTH))
    ]


def _named(segment: Segment, typed: str) -> tuple[Rows, Scores]:
    """An id or an MPN typed in full scores 1, and its beginning from 0.5 up, by its share."""
    rows, shares = segment.codes.beginning_with(typed or "\0")
    if len(rows):
        partial = 0.5 + 0.4 * shares if len(typed) >= SHORTEST_PREFIX else 0
        values = np.where(shares == 1, 1, partial).astype(np.float32)
        order = np.lexsort((-values, rows))
        order = order[values[order] > 0]
        return rows[order], values[order]
    return rows, shares


def _values_at(sorted_rows: Rows, values: Scores, rows: Rows) -> Scores:
    """The first value that each of `rows` has in a list, or 0."""
    if not len(sorted_rows):
        return np.zeros(len(rows), np.float32)
    places = sorted_rows.searchsorted(rows)
    found: Scores = values.take(places, mode="clip")
    found *= sorted_rows.take(places, mode="clip") == rows
    return found
