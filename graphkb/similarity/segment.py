"""An inverted index over a fixed set of items.

Building one and answering from it need only numpy. scipy is imported late, because a command that
only asks a question should start quickly.
"""

from array import array
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, get_args

import numpy as np
from numpy.typing import NDArray

from graphkb.results.similarity import Kind, Method
from graphkb.similarity.lookup import Lookup, LookupBuilder, Rows, listed
from graphkb.similarity.normaliser import Normaliser, Wording, standard_normaliser
from graphkb.similarity.specifications import dimension_bits
from graphkb.similarity.terms import Term
from graphkb.similarity.texts import Arrays, Texts
from graphkb.similarity.weights import Weights, locate
from graphkb.similarity.words import code, keys_of

if TYPE_CHECKING:
    from scipy import sparse

Item = Mapping[str, Any]

KINDS: tuple[Kind, ...] = get_args(Kind)
SEPARATOR = "\x1f"
# These differ for nearly every item, so a filter on them would be a scan.
UNFILTERED = frozenset({"id", "description", "mpn", "kind", "base_id"})
_LONGEST_FACET = 200
_KIND_NUMBERS = {kind: number for number, kind in enumerate(KINDS)}
_PLAIN_ARRAYS = ("kinds", "dimensions", "keys", "starts", "rows", "counts")
_LOOKUPS = ("codes", "mentions", "facets")


def item_words(item: Item, method: Method, normaliser: Normaliser) -> Mapping[str, float]:
    """How much each word counts in an item. The paper splits the description at spaces."""
    if method == "paper":
        return Counter(str(item.get("description") or "").split())
    return normaliser.read(item).counts()


@dataclass(frozen=True, slots=True)
class Segment:
    """Items are numbered in the order of their ids, so the lower row also wins a tie by id.

    The word with `keys[w]` is in `rows[starts[w]:starts[w + 1]]`, with those `counts`.
    `dimensions` has a bit for each one that an item specifies. `codes` finds ids and MPNs,
    `mentions` the part numbers in descriptions, and `facets` a column's name and value.
    `quantities` lists the dimension, the two ends and the word of each quantity.
    """

    ids: Texts
    quantities: Texts
    codes: Lookup
    mentions: Lookup
    facets: Lookup
    kinds: NDArray[np.int8]
    dimensions: NDArray[np.uint64]
    keys: NDArray[np.uint64]
    starts: NDArray[np.int64]
    rows: Rows
    counts: NDArray[np.float32]

    @classmethod
    def of(
        cls, items: Iterable[Item], method: Method, normaliser: Normaliser | None = None
    ) -> Segment:
        builder, normaliser = _Builder(), normaliser or standard_normaliser()
        for item in items:
            if method == "paper":
                builder.add(item, Wording(()), item_words(item, method, normaliser))
            else:
                builder.add(item, wording := normaliser.read(item), wording.counts())
        return builder.build()

    @classmethod
    def restore(cls, arrays: Arrays) -> Segment:
        parts: list[Any] = [Texts.restore(arrays, name) for name in ("ids", "quantities")]
        parts += [Lookup.restore(arrays, name) for name in _LOOKUPS]
        return cls(*parts, *(arrays[name] for name in _PLAIN_ARRAYS))

    def arrays(self) -> Arrays:
        arrays = {name: getattr(self, name) for name in _PLAIN_ARRAYS}
        for name in ("ids", "quantities", *_LOOKUPS):
            arrays |= getattr(self, name).arrays(name)
        return arrays

    def values_of(self, name: str) -> list[str]:
        """The different values that the items have in a column that can be filtered on."""
        start, texts = name + SEPARATOR, self.facets.texts
        return [text.removeprefix(start) for text in texts.within(texts.starting_with(start))]

    def fit_weights(self) -> Weights:
        return Weights.fit(self.keys, np.diff(self.starts), len(self.ids))

    def scales(self, weights: Weights) -> NDArray[np.float32]:
        """What makes each item's weighted vector a unit one; 0 for an item without words."""
        squares = np.repeat(weights.of(self.keys), np.diff(self.starts))
        squares *= self.counts
        squares *= squares
        norms = np.sqrt(np.bincount(self.rows, squares, len(self.ids)))
        return np.divide(1, norms, np.zeros(len(norms)), where=norms > 0).astype(np.float32)

    def matrix(self) -> sparse.csr_array:
        """Items × words, holding the counts."""
        return self._by_word(self.counts).tocsr()

    def vectors(self, weights: Weights) -> sparse.csr_array:
        """Items × words, weighted, each row a unit vector."""
        values = np.repeat(weights.of(self.keys).astype(np.float32), np.diff(self.starts))
        values *= self.counts
        values *= self.scales(weights)[self.rows]
        return self._by_word(values).tocsr()

    def _by_word(self, values: NDArray[np.float32]) -> sparse.csc_array:
        from scipy import sparse

        # scipy would otherwise widen all the rows to 64 bits.
        starts = self.starts.astype(np.int32 if len(self.rows) < 2**31 else np.int64)
        return sparse.csc_array((values, self.rows, starts), (len(self.ids), len(self.keys)))

    def spans(self, keys: NDArray[np.uint64]) -> list[slice]:
        """Each word's place in `rows` and `counts`. It is empty for a word that no item has."""
        columns, known = locate(self.keys, keys)
        starts, stops = self.starts[columns].tolist(), self.starts[columns + known].tolist()
        return list(map(slice, starts, stops, strict=True))

    def frequencies(self, keys: NDArray[np.uint64], without: Rows) -> NDArray[np.int64]:
        """How many items have each word, leaving out the rows in `without`."""
        columns, known = locate(self.keys, keys)
        found: NDArray[np.int64] = self.starts[columns + known] - self.starts[columns]
        for at in np.flatnonzero(known).tolist() if len(without) else ():
            rows = self.rows[self.starts[columns[at]] : self.starts[columns[at] + 1]]
            found[at] -= np.count_nonzero(
                rows.take(rows.searchsorted(without), mode="clip") == without
            )
        return found

    def accumulate(
        self, keys: NDArray[np.uint64], values: NDArray[np.floating]
    ) -> NDArray[np.float32]:
        """For each item, the sum over its words of their counts times their `values`."""
        totals = np.zeros(len(self.ids), np.float32)
        for span, value in zip(self.spans(keys), values.astype(np.float32), strict=True):
            np.add.at(totals, self.rows[span], value * self.counts[span])
        return totals

    def merged(self, keep: NDArray[np.bool_], other: Segment) -> Segment:
        """The rows of this segment that `keep` marks, and all of `other`'s, whose ids differ."""
        ids, places, other_places = self.ids.kept(keep).merged(other.ids)
        rows, other_rows = np.full(len(keep), -1, np.int32), other_places.astype(np.int32)
        rows[keep] = places
        by_id = np.argsort(np.concatenate([places, other_places]), kind="stable")
        keys, columns = np.unique(np.concatenate([self.keys, other.keys]), return_inverse=True)
        entries = np.concatenate([rows[self.rows], other_rows[other.rows]])
        sizes = np.concatenate([np.diff(self.starts), np.diff(other.starts)])
        by_word, frequency = listed(columns, sizes, entries, len(keys))
        return Segment(
            ids,
            self.quantities.merged(other.quantities)[0],
            self.codes.merged(rows, other.codes, other_rows),
            self.mentions.merged(rows, other.mentions, other_rows),
            self.facets.merged(rows, other.facets, other_rows),
            kinds=np.concatenate([self.kinds[keep], other.kinds])[by_id],
            dimensions=np.concatenate([self.dimensions[keep], other.dimensions])[by_id],
            keys=keys[frequency > 0],
            starts=np.append(0, np.cumsum(frequency[frequency > 0])),
            rows=entries[by_word],
            counts=np.concatenate([self.counts, other.counts])[by_word],
        )


class _Builder:
    """Takes items in any order."""

    def __init__(self) -> None:
        self.ids: list[str] = []
        self.vocabulary: dict[str, int] = {}
        self.terms: set[Term] = set()
        self.codes, self.mentions, self.facets = LookupBuilder(), LookupBuilder(), LookupBuilder()
        self.kinds, self.dimensions = array("b"), array("Q")
        self.rows, self.columns, self.counts = array("i"), array("i"), array("f")

    def add(self, item: Item, wording: Wording, counts: Mapping[str, float]) -> None:
        row, vocabulary = len(self.ids), self.vocabulary
        self.ids.append(item["id"])
        self.kinds.append(_KIND_NUMBERS.get(item.get("kind", "part"), 0))
        self.rows += array("i", (row,)) * len(counts)
        self.columns.fromlist([vocabulary.setdefault(word, len(vocabulary)) for word in counts])
        self.counts.fromlist(list(counts.values()))
        specified = [term for term in wording.terms + wording.details if term.dimension]
        self.terms.update(specified)
        self.dimensions.append(dimension_bits(frozenset([term.dimension for term in specified])))
        for spelling in {code(item["id"]), wording.mpn} - {""}:
            self.codes.add(spelling, row)
        for spelling in set(wording.codes):
            self.mentions.add(spelling, row)
        for name, value in item.items():
            if name not in UNFILTERED and name[0] != "_" and value is not None:
                self.facets.add(f"{name}{SEPARATOR}{value}"[:_LONGEST_FACET], row)

    def build(self) -> Segment:
        """Sort items by id and words by key."""
        order = sorted(range(len(self.ids)), key=self.ids.__getitem__)
        new_row = np.argsort(order).astype(np.int32)
        keys, new_column = np.unique(keys_of(self.vocabulary), return_inverse=True)
        rows, columns = new_row[np.asarray(self.rows)], new_column[np.asarray(self.columns)]
        by_word = np.argsort(columns * len(self.ids) + rows)
        frequency = np.bincount(columns, minlength=len(keys))
        quantities = {_listing(term) for term in self.terms if term.values}
        return Segment(
            Texts.of(self.ids[row] for row in order),
            Texts.of(sorted(quantities)),
            self.codes.build(new_row),
            self.mentions.build(new_row),
            self.facets.build(new_row),
            kinds=np.asarray(self.kinds)[order],
            dimensions=np.asarray(self.dimensions, np.uint64)[order],
            keys=keys,
            starts=np.append(0, np.cumsum(frequency)),
            rows=rows[by_word],
            counts=np.asarray(self.counts)[by_word],
        )


def _listing(term: Term) -> str:
    ends = map(repr, (term.values[0], term.values[-1]))
    return SEPARATOR.join((term.dimension.removesuffix(" range"), *ends, term.word))
