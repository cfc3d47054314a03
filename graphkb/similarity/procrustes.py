"""Orthogonal Procrustes between BOM trees, by small singular value decompositions.

A tree is a matrix with a row per child and a column per parent. For two trees X and Y, the best
trace(XᵀYP) over orthogonal P is the sum of the singular values of XᵀY, and XᵀY is zero outside its
(parents of X) × (parents of Y) block. A parent's column is the same in every tree that has it, so
one sparse product gives the blocks of a whole batch.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

# The most numbers that one dense batch of blocks may hold.
_BATCH_CELLS = 1_000_000
_SAFE_RATIO = 1e-10

Scores = NDArray[np.float64]
# From some parents to the products of their columns with those of one tree's parents.
Products = Callable[[NDArray[np.integer]], Scores]


@dataclass(frozen=True)
class Trees:
    """`columns` is parents × children. `members` is trees × parents, 1 where a tree has one."""

    columns: sparse.csr_array
    members: sparse.csr_array

    @cached_property
    def squared_norms(self) -> NDArray[np.float64]:
        norms: NDArray[np.float64] = self.members @ self.columns.power(2).sum(axis=1)
        return norms

    @cached_property
    def widths(self) -> NDArray[np.integer]:
        """How many parents each tree has."""
        widths: NDArray[np.integer] = np.diff(self.members.indptr)
        return widths

    def bounds(
        self, trees: NDArray[np.integer], inverted: sparse.csr_array
    ) -> Iterator[tuple[Scores, Products | None]]:
        """For each of `trees`, the most that its trace against every tree can be, and what spares
        `traces` its sparse product, unless that is too large. `inverted` is `columns` transposed.

        The singular values of a block add up to no more than the norms of its rows, or of its
        columns. So the bound is the trace itself where either tree has one level.
        """
        step = max(_BATCH_CELLS // self.members.shape[1], 1)
        for some in _batches(self.widths[trees], step):
            own = self.members[trees[some]]
            parents, places = np.unique(own.indices, return_inverse=True)
            shape = (own.shape[0], len(parents))
            own = sparse.csr_array((own.data, places, own.indptr), shape)
            by_rows = squares = 0
            for start in range(0, len(parents), 2 * step):
                span = slice(start, start + 2 * step)
                products = (self.columns[parents[span]] @ inverted).toarray()
                squared = products * products
                by_rows += own[:, span] @ np.sqrt(self.members @ squared.T).T
                squares += own[:, span] @ squared
            bounds = np.minimum(by_rows, (self.members @ np.sqrt(squares).T).T)
            for at, (low, high) in enumerate(pairwise(own.indptr)):
                is_whole = len(products) == len(parents)
                yield bounds[at], partial(_picked, products, places[low:high]) if is_whole else None

    def traces(
        self, tree: int, others: NDArray[np.integer], products: Products | None = None
    ) -> Scores:
        """The best trace of `tree` against each of `others`."""
        products = products or self._products(tree)
        traces = np.empty(len(others))
        for some in _batches(self.widths[others], max(_BATCH_CELLS // self.widths[tree], 1)):
            traces[some] = self._traces(products, others[some])
        return traces

    def _products(self, tree: int) -> Products:
        starts = self.members.indptr
        own = self.columns[self.members.indices[starts[tree] : starts[tree + 1]]].T.tocsr()
        return lambda parents: (self.columns[parents] @ own).toarray()

    def _traces(self, products_of: Products, others: NDArray[np.integer]) -> Scores:
        widths = self.widths[others]
        ends = np.cumsum(widths)
        entries = np.repeat(self.members.indptr[others + 1] - ends, widths) + np.arange(ends[-1])
        # Trees in one family share sub-assemblies, whose products are then computed once.
        parents, places = np.unique(self.members.indices[entries], return_inverse=True)
        products = products_of(parents)
        # A parent with nothing in common adds a row of zeros, and so no singular value.
        overlaps = np.count_nonzero(products, axis=1)[places] > 0
        places = places[overlaps]
        starts = np.append(0, np.cumsum(overlaps)[ends - 1])
        heights = np.diff(starts)
        traces = np.zeros(len(heights))
        for height in np.unique(heights[heights > 0]):
            chosen = np.flatnonzero(heights == height)
            blocks = products[places[starts[chosen, None] + np.arange(height)]]
            traces[chosen] = _singular_sums(blocks.compress(blocks.any(axis=(0, 1)), axis=2))
        return traces


def _batches(sizes: NDArray[np.integer], limit: int) -> Iterator[slice]:
    """Consecutive stretches whose `sizes` add up to about `limit`."""
    numbers = np.cumsum(sizes) // limit
    firsts = np.flatnonzero(np.diff(numbers, prepend=-1)).tolist()
    return (slice(*ends) for ends in pairwise([*firsts, len(sizes)]))


def _picked(products: Scores, own: NDArray[np.intp], parents: NDArray[np.integer]) -> Scores:
    picked: Scores = products[own, parents[:, None]]
    return picked


def _singular_sums(blocks: NDArray[np.float64]) -> NDArray[np.float64]:
    """Singular values are the roots of the smaller Gram matrix's eigenvalues, which come about
    twice as quickly. A root near zero loses half its digits, so those blocks take the slow way."""
    if blocks.shape[1] > blocks.shape[2]:
        blocks = blocks.swapaxes(1, 2)
    squares = np.linalg.eigvalsh(blocks @ blocks.swapaxes(1, 2))
    is_safe = squares[:, 0] > _SAFE_RATIO * squares[:, -1]
    sums: NDArray[np.float64] = np.sqrt(squares.clip(0)).sum(axis=1)
    if not is_safe.all():
        sums[~is_safe] = np.linalg.svdvals(blocks[~is_safe]).sum(axis=1)
    return sums
