"""The arithmetic that all of the package shares."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

type Matrix = sparse.csr_array
Floats = NDArray[Any]
Rows = NDArray[Any]
# An array of shape (pairs, 2), whose entries are rows.
Pairs = NDArray[Any]
Keys = NDArray[np.uint64]

# No dense intermediate has more entries than this, whatever the number of suppliers.
CELLS = 2_000_000
_PLACES = 10**6


def ones_at(rows: Rows, columns: Rows, shape: tuple[int, int]) -> Matrix:
    places = (np.asarray(rows, np.int32), np.asarray(columns, np.int32))
    matrix = sparse.csr_array((np.ones(len(rows), np.float32), places), shape)
    matrix.data[:] = 1
    return matrix


def adjacency(pairs: Pairs, size: int) -> Matrix:
    """The undirected graph with these links."""
    return ones_at(pairs.ravel(), pairs[:, ::-1].ravel(), (size, size))


def links_in(graph: Matrix) -> Pairs:
    """Each link once, with its lower row first."""
    rows = owners(graph)
    is_upper = rows < graph.indices
    return np.column_stack([rows[is_upper], graph.indices[is_upper]])


def has(matrix: Matrix, pairs: Pairs) -> NDArray[np.bool_]:
    return np.asarray(matrix[pairs[:, 0], pairs[:, 1]] != 0) if len(pairs) else np.zeros(0, bool)


def sizes(matrix: Matrix) -> Rows:
    return np.asarray(np.diff(matrix.indptr))


def holders(matrix: Matrix) -> Rows:
    """How many rows have each column."""
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def owners(matrix: Matrix) -> Rows:
    """The row of each entry."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), sizes(matrix))


def row_of(matrix: Matrix, row: int) -> Rows:
    return np.asarray(matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]])


def scaled(matrix: Matrix, rows: Floats | None = None, columns: Floats | None = None) -> Matrix:
    data = matrix.data if rows is None else matrix.data * np.repeat(rows, sizes(matrix))
    data = data if columns is None else data * columns[matrix.indices]
    return sparse.csr_array((data.astype(np.float32), matrix.indices, matrix.indptr), matrix.shape)


def rarity(matrix: Matrix) -> Floats:
    """Inverse document frequency: what few suppliers have says more about them."""
    return np.asarray(np.log(1 + matrix.shape[0] / (1 + holders(matrix))))


def unit_profiles(matrix: Matrix) -> Matrix:
    """Rows weighted by rarity, and of length 1."""
    weighted = scaled(matrix, columns=rarity(matrix))
    return scaled(weighted, 1 / np.maximum(np.sqrt(weighted.power(2).sum(axis=1)), 1e-9))


def unit_rows(dense: Floats) -> Floats:
    return np.asarray(dense / np.maximum(np.linalg.norm(dense, axis=1, keepdims=True), 1e-9))


def blocks(count: int, width: float) -> Iterator[slice]:
    """Slices of `count` rows, each of which may become a dense array of this `width`."""
    step = max(int(CELLS // max(width, 1)), 1)
    return (slice(start, min(start + step, count)) for start in range(0, count, step))


def row_products(left: Matrix, right: Matrix, pairs: Pairs) -> Floats:
    """`left[a] · right[b]` for each pair (a, b)."""
    products = np.zeros(len(pairs), np.float32)
    entries = sizes(left)[pairs[:, 0]].sum() + sizes(right)[pairs[:, 1]].sum()
    for span in blocks(len(pairs), entries / len(pairs)) if entries else ():
        products[span] = left[pairs[span, 0]].multiply(right[pairs[span, 1]]).sum(axis=1)
    return products


def best_columns(scores: Floats, top: int) -> Rows:
    """Each row's best columns in order. Of scores equal to six places, the first column wins."""
    width = scores.shape[1]
    keys = np.rint(scores * -_PLACES).astype(np.int64)
    keys *= width
    keys += np.arange(width)
    if top < width:
        keys.partition(top - 1, axis=1)
    return np.asarray(np.sort(keys[:, :top], axis=1) % max(width, 1))


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.clip(logits.astype(float), -50, 50))))
