"""Ranking assemblies by structure, by content, or by their ensemble.

Content, and an upper bound on structure, come from inverted indexes, so only assemblies that
share a word or a part are touched. Procrustes then runs on the highest bounds first, and stops
when no bound can beat the scores found. The ranking is exact.
"""

from collections.abc import Collection, Generator, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from graphkb.bom.units import unit_of
from graphkb.results.similarity import Kind, Measure, Method
from graphkb.similarity.cores import threads
from graphkb.similarity.matrices import RowProducts
from graphkb.similarity.procrustes import Products, Scores, Trees
from graphkb.similarity.searching import DECIMALS, best
from graphkb.similarity.segment import KINDS
from graphkb.similarity.texts import Arrays, Texts

# The share of the default content score that comes from the two assemblies' own text, when both
# have one. The rest comes from the items below them.
OWN_SHARE = 1 / 3
_TEXTS = ("words", "own_words")
_INVERTED = ("columns", *_TEXTS)
# In bulk, the words that over this share of the assemblies have are multiplied as a dense matrix.
_COMMON_SHARE = 0.08
_BLOCK = 128
Rows = NDArray[np.integer]
Mask = NDArray[np.bool_]


class Neighbour(NamedTuple):
    """`content` is None where one of the two has no words at all."""

    row: int
    score: float
    structure: float
    content: float | None


class Leaf(NamedTuple):
    """A part's total in each of two assemblies, in `unit`. NaN means that it is not known."""

    id: str
    unit: str | None
    quantity: float
    other_quantity: float


class AssemblyIndex:
    """A view of the arrays that `index_assemblies` makes."""

    def __init__(self, method: Method, arrays: Arrays) -> None:
        self.method = method
        self.arrays = arrays
        self.ids = Texts.restore(arrays, "ids")
        self.kinds = arrays["kinds"]
        self._matrices = {
            name: sparse.csr_array(
                tuple(arrays[f"{name}.{part}"] for part in ("data", "indices", "indptr")),
                tuple(arrays[key]),
            )
            for key in arrays
            if (name := key.removesuffix(".shape")) != key
        }
        self._trees = Trees(self._matrices["columns"], self._matrices["members"])
        self._outlines = Trees(self._matrices["children"], self._matrices["members"])

    @classmethod
    def of(
        cls, method: Method, matrices: Mapping[str, sparse.csr_array], arrays: Arrays
    ) -> AssemblyIndex:
        inverted = {f"{name}_inverted": matrices[name].T.tocsr() for name in _INVERTED}
        arrays = dict(arrays)
        for name, matrix in {**matrices, **inverted}.items():
            # Otherwise scipy may sort them later, in arrays that are mapped read-only.
            matrix.sum_duplicates()
            for part in ("data", "indices", "indptr", "shape"):
                arrays[f"{name}.{part}"] = np.asarray(getattr(matrix, part))
        return cls(method, arrays)

    def nearest(
        self, row: int, top: int, by: Measure, kinds: Collection[Kind], floor: float = 0
    ) -> list[Neighbour]:
        """The `top` other assemblies of those `kinds` that score at least `floor`."""
        products = {name: self._products(name) for name in _TEXTS}
        return self._nearest(np.array([row]), products, top, by, kinds, floor)[0]

    def all_nearest(
        self, rows: Rows, top: int, by: Measure, kinds: Collection[Kind], floor: float = 0
    ) -> Generator[list[Neighbour]]:
        """`nearest` for each of many `rows`, several times as quickly."""
        from threadpoolctl import threadpool_limits

        products = {name: self._products(name, _COMMON_SHARE) for name in _TEXTS}
        blocks = (rows[start : start + _BLOCK] for start in range(0, len(rows), _BLOCK))
        with threadpool_limits(1), threads() as pool:
            for lists in pool.map(
                lambda x: self._nearest(x, products, top, by, kinds, floor), blocks
            ):
                yield from lists

    def _nearest(
        self,
        rows: Rows,
        products: Mapping[str, RowProducts],
        top: int,
        by: Measure,
        kinds: Collection[Kind],
        floor: float,
    ) -> list[list[Neighbour]]:
        is_wanted = np.isin(self.kinds, [KINDS.index(kind) for kind in kinds])
        contents = self._contents(rows, products)
        bounds = self._trees.bounds(rows, self._matrices["columns_inverted"])
        return [
            self._ranked(row, *content, *bound, is_wanted, top, by, floor)
            for row, content, bound in zip(rows.tolist(), contents, bounds, strict=True)
        ]

    def _ranked(
        self,
        row: int,
        content: Scores,
        has_content: Mask,
        bounds: Scores,
        products: Products | None,
        is_wanted: Mask,
        top: int,
        by: Measure,
        floor: float,
    ) -> list[Neighbour]:
        of_structure: Any = {"structure": 1, "content": 0, "ensemble": 0.5}[by]
        if by == "ensemble" and self.method == "default" and not has_content.all():
            of_structure = np.where(has_content, 0.5, 1)
        divisors, widths = self._divisors(row), self._trees.widths
        structure = bounds / divisors
        is_bound = (structure > 0) & (widths > 1) if widths[row] > 1 else None
        batch = 2 * top
        while True:
            scores = of_structure * structure + (1 - of_structure) * content
            scores *= is_wanted & (scores >= floor)
            scores[row] = 0
            leaders = best(scores, top)
            if is_bound is None or not any(is_bound[other] for other, _ in leaders):
                break
            # The next best bounds are likely to lead in their turn, so they join the batch.
            others = np.array([other for other, _ in best(scores * is_bound, batch)])
            structure[others] = self._trees.traces(row, others, products) / divisors[others]
            is_bound[others] = False
            batch *= 2
        return [
            Neighbour(
                other,
                score,
                _rounded(structure[other]),
                _rounded(content[other]) if has_content[other] else None,
            )
            for other, score in leaders
        ]

    def containment(self, row: int, others: list[int]) -> list[float]:
        """How much of the smaller tree is inside the larger, ignoring quantities."""
        sizes = self._outlines.squared_norms
        traces = self._outlines.traces(row, np.array(others, np.int64))
        return list(map(_rounded, traces / np.minimum(sizes[row], sizes[others])))

    def leaves(self, row: int, other: int, limit: int) -> tuple[list[Leaf], int, list[Leaf], int]:
        """The parts that both use, then the parts whose totals differ: up to `limit` of each,
        and how many there are. A part can be in both lists."""
        totals = self._matrices["totals"]
        spans = [slice(totals.indptr[at], totals.indptr[at + 1]) for at in (row, other)]
        columns = np.union1d(*(totals.indices[span] for span in spans))
        pairs = np.zeros((len(columns), 2))
        for side, span in enumerate(spans):
            pairs[np.searchsorted(columns, totals.indices[span]), side] = totals.data[span]
        shared = np.flatnonzero(pairs.all(axis=1))
        differing = np.flatnonzero(~np.isclose(pairs[:, 0], pairs[:, 1], 1e-9, 0, equal_nan=True))
        listed = [
            [self._leaf(columns[at], pairs[at]) for at in found[:limit]]
            for found in (shared, differing)
        ]
        return listed[0], len(shared), listed[1], len(differing)

    def _leaf(self, column: int, totals: Scores) -> Leaf:
        unit = Texts.restore(self.arrays, "unit_names")[self.arrays["leaf_units"][column]]
        totals = totals / float(unit_of(unit).factor)
        id = Texts.restore(self.arrays, "items")[self.arrays["leaf_items"][column]]
        return Leaf(id, unit or None, *(float(f"{total:.12g}") for total in totals))

    def _divisors(self, row: int) -> Scores:
        """The paper divides by the product of the norms. The default takes the mean of their
        squares, which makes the score one minus the share that the rotation leaves unexplained."""
        squares = self._trees.squared_norms
        if self.method == "paper":
            return np.sqrt(squares * squares[row])  # type: ignore[no-any-return]
        return (squares + squares[row]) / 2  # type: ignore[no-any-return]

    def _contents(
        self, rows: Rows, products: Mapping[str, RowProducts]
    ) -> Iterator[tuple[Scores, Mask]]:
        has_words, has_own = self._has_text
        words, own_words = (products[name].of(rows) for name in _TEXTS)
        for row, below, own in zip(rows, words, own_words, strict=True):
            if not has_own[row]:
                yield below, has_words & has_words[row]
                continue
            of_words, of_own = (has_words & has_words[row]) * (1 - OWN_SHARE), has_own * OWN_SHARE
            blend, known = of_words * below + of_own * own, of_words + of_own
            yield np.divide(blend, known, np.zeros(len(blend)), where=known > 0), known > 0

    @cached_property
    def _has_text(self) -> tuple[Mask, ...]:
        return tuple(np.diff(self._matrices[name].indptr) > 0 for name in _TEXTS)

    def _products(self, name: str, common_share: float = 1) -> RowProducts:
        return RowProducts(self._matrices[name], self._matrices[f"{name}_inverted"], common_share)


def _rounded(score: float) -> float:
    return min(round(float(score), DECIMALS), 1.0)
