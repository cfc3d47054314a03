"""Exact search and content similarity over all items, kept current without being built again.

A large segment stays as it was saved. Items that changed since then are masked in it, and live in
a small second segment.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphkb.results.similarity import Kind, Method
from graphkb.similarity import cosine, filters
from graphkb.similarity.filters import Filter
from graphkb.similarity.lookup import Rows, union
from graphkb.similarity.normaliser import Normaliser, Wording, standard_normaliser
from graphkb.similarity.queries import Query, corrections, query_of
from graphkb.similarity.searching import Mask, Scores, Search
from graphkb.similarity.segment import KINDS, Item, Segment, item_words
from graphkb.similarity.weights import Weights, locate
from graphkb.similarity.words import WORD, code, fold, keys_of

Ranking = list[tuple[str, float]]


class _Part(NamedTuple):
    """A segment, its scales, and which of its rows count. None means all of them."""

    segment: Segment
    scales: Scores
    allowed: Mask | None


@dataclass(frozen=True)
class ItemIndex:
    """`scales` belongs to `base` under `weights`. `recent` maps a deleted item's id to None."""

    method: Method
    base: Segment
    weights: Weights
    scales: Scores
    normaliser: Normaliser = field(default_factory=standard_normaliser)
    recent: Mapping[str, Item | None] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        segment: Segment,
        weights: Weights,
        method: Method,
        normaliser: Normaliser | None = None,
    ) -> ItemIndex:
        scales = segment.scales(weights)
        return cls(method, segment, weights, scales, normaliser or standard_normaliser())

    def updated(self, changes: Mapping[str, Item | None]) -> ItemIndex:
        return replace(self, recent={**self.recent, **changes}) if changes else self

    def fit_weights(self) -> Weights:
        """The weights of the items as they are now, without merging the two segments."""
        base, fresh = self.base, self._fresh
        frequency = np.diff(base.starts)
        if len(self._masked):
            entries = np.flatnonzero(~self._current[base.rows])
            np.subtract.at(frequency, base.starts.searchsorted(entries, "right") - 1, 1)
        places, known = locate(base.keys, fresh.keys)
        added = np.diff(fresh.starts)
        frequency[places[known]] += added[known]
        keys = np.insert(base.keys, places[~known], fresh.keys[~known])
        return Weights.fit(keys, np.insert(frequency, places[~known], added[~known]), len(self))

    def reweighted(self, weights: Weights) -> ItemIndex:
        return replace(self, weights=weights, scales=self.base.scales(weights))

    def whole(self) -> Segment:
        """All the items in one segment."""
        return self.base.merged(self._current, self._fresh) if self.recent else self.base

    def __len__(self) -> int:
        return self._size

    def ids(self) -> list[str]:
        older = (id for id in self.base.ids.tolist() if id not in self.recent)
        return sorted([*older, *self._fresh.ids.tolist()])

    def ids_after(
        self, id: str, count: int, kinds: Collection[Kind], conditions: Sequence[Filter]
    ) -> list[str]:
        """The first `count` ids that sort after `id`, among the items that qualify."""
        found: list[str] = []
        for segment, _, allowed in self._parts(frozenset(kinds), tuple(conditions)):
            first = segment.ids.starting_with(f"{id}\0").start
            rows = np.arange(first, len(segment.ids))
            rows = rows if allowed is None else rows[allowed[first:]]
            found += [segment.ids[row] for row in rows[:count].tolist()]
        return sorted(found)[:count]

    def similar(self, item: Item, top: int, kinds: Collection[Kind]) -> Ranking:
        """The other items with the highest cosine to `item`."""
        ranking = self._by_cosine(item, top + 1, self._parts(frozenset(kinds), ()))
        return [hit for hit in ranking if hit[0] != item["id"]][:top]

    def search(
        self,
        query: str | Query,
        top: int,
        kinds: Collection[Kind] = KINDS,
        conditions: Sequence[Filter] = (),
    ) -> Ranking:
        """The paper ranks text by cosine. The default puts an id or an MPN first, then the items
        that have most of the words and no conflicting value."""
        parts = self._parts(frozenset(kinds), tuple(conditions))
        if isinstance(query, str):
            if self.method == "paper":
                return self._by_cosine({"description": query}, top, parts)
            query = self.text_query(query)
        found = (
            Search(query, x.segment, self.weights, x.scales).best(top, x.allowed) for x in parts
        )
        return _ranked(parts, list(found), top)

    def corrected(self, item: Item) -> tuple[Wording, dict[str, str]]:
        """`item` read with its typos put right, since `inducter` decides what 10n is, and those."""
        wording = self.normaliser.read(item)
        if fixed := corrections(wording, self._frequencies):
            text = WORD.sub(lambda word: fixed.get(word[0], word[0]), fold(item["description"]))
            wording = self.normaliser.read({**item, "description": text})
        return wording, fixed

    def text_query(self, text: str) -> Query:
        wording, fixed = self.corrected({"description": text})
        return self.query(wording)._replace(whole=code(text), corrections=tuple(fixed.items()))

    def query(self, wording: Wording) -> Query:
        return query_of(wording, self._frequencies)

    def without_brands(self, wording: Wording) -> Wording:
        """Drop the words that items have more often as their maker than in any other way."""
        frequencies = self._frequencies([term.word for term in wording.terms]).tolist()
        terms = (
            term
            for term, frequency in zip(wording.terms, frequencies, strict=True)
            if 2 * self._makers_items(term.word, term.text) <= frequency
        )
        return wording._replace(terms=tuple(terms), brand=(), mpn="")

    def with_code(
        self,
        start: str,
        most: int,
        whole: bool = False,
        kinds: Collection[Kind] = KINDS,
        conditions: Sequence[Filter] = (),
    ) -> list[str]:
        """The items with a part number that begins with `start`, or is it; none if over `most`."""
        parts = self._parts(frozenset(kinds), tuple(conditions))
        found = [(part.segment.ids, _code_rows(part, start, whole)) for part in parts]
        if sum(len(rows) for _, rows in found) > most:
            return []
        return sorted(ids[row] for ids, rows in found for row in rows.tolist())

    def count_code(self, start: str) -> int:
        """How many items have a part number that begins with `start`."""
        return sum(len(_code_rows(x, start, False)) for x in self._parts(frozenset(KINDS), ()))

    def _makers_items(self, word: str, written: str) -> int:
        parts = self._parts(frozenset(KINDS), ())
        return sum(filters.makers_items(word, written, x.segment, self.normaliser) for x in parts)

    def _frequencies(self, words: Sequence[str]) -> NDArray[np.int64]:
        keys = keys_of(words)
        total = self.base.frequencies(keys, self._masked)
        return total + self._fresh.frequencies(keys, self._masked[:0]) if self.recent else total

    def _by_cosine(self, item: Item, top: int, parts: list[_Part]) -> Ranking:
        counts = item_words(item, self.method, self.normaliser)
        keys = keys_of(counts)
        order = np.argsort(keys)
        weights = self.weights.of(keys[order])
        vector = weights * np.fromiter(counts.values(), float)[order]
        length = np.linalg.norm(vector) or 1
        asked = cosine.Vector(keys[order], vector / length, weights * vector / length)
        return _ranked(parts, [cosine.nearest(asked, *part, top) for part in parts], top)

    @cached_property
    def _parts(self) -> Callable[[frozenset[Kind], tuple[Filter, ...]], list[_Part]]:
        """The segments to look in. A few are remembered, since filters tend to be repeated."""
        whole = [_Part(self.base, self.scales, self._current if len(self._masked) else None)]
        if len(self._fresh.ids):
            whole.append(_Part(self._fresh, self._fresh.scales(self.weights), None))
        normaliser = self.normaliser

        @lru_cache(32)
        def parts(kinds: frozenset[Kind], conditions: tuple[Filter, ...]) -> list[_Part]:
            for condition in conditions:
                filters.check_name(condition, [part.segment for part in whole])
            return [_narrowed(part, kinds, conditions, normaliser) for part in whole]

        return parts

    @cached_property
    def _size(self) -> int:
        return len(self.base.ids) - len(self._masked) + len(self._fresh.ids)

    @cached_property
    def _masked(self) -> Rows:
        rows = (row for row in map(self.base.ids.find, self.recent) if row is not None)
        return np.array(sorted(rows), np.int32)

    @cached_property
    def _current(self) -> Mask:
        current = np.ones(len(self.base.ids), np.bool_)
        current[self._masked] = False
        return current

    @cached_property
    def _fresh(self) -> Segment:
        return Segment.of(filter(None, self.recent.values()), self.method, self.normaliser)


def _narrowed(
    part: _Part, kinds: frozenset[Kind], conditions: Sequence[Filter], normaliser: Normaliser
) -> _Part:
    masks = [filters.passing(condition, part.segment, normaliser) for condition in conditions]
    masks += [part.segment.kinds != n for n, kind in enumerate(KINDS) if kind not in kinds]
    if masks and part.allowed is not None:
        masks.append(part.allowed)
    return part._replace(allowed=np.logical_and.reduce(masks)) if masks else part


def _code_rows(part: _Part, start: str, whole: bool) -> Rows:
    found = (x.beginning_with(start or "\0") for x in (part.segment.codes, part.segment.mentions))
    rows = union([rows[shares == 1] if whole else rows for rows, shares in found])
    return rows if part.allowed is None else rows[part.allowed[rows]]


def _ranked(parts: list[_Part], found: list[list[tuple[int, float]]], top: int) -> Ranking:
    hits = zip(parts, found, strict=True)
    ranking = [(part.segment.ids[row], score) for part, rows in hits for row, score in rows]
    return sorted(ranking, key=lambda hit: (-hit[1], hit[0]))[:top]
