"""Making and reshaping sparse matrices."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from graphkb.similarity.texts import Texts


def matrix_of(
    values: NDArray[Any], rows: NDArray[Any], columns: NDArray[Any], shape: tuple[int, int]
) -> sparse.csr_array:
    """Repeated entries add up."""
    matrix = sparse.csr_array((values, (rows.astype(np.int32), columns.astype(np.int32))), shape)
    matrix.eliminate_zeros()
    return matrix


def selector_of(wanted: Texts, ids: Texts) -> sparse.csr_array:
    """The matrix that picks the row of each of `wanted` from a matrix whose rows are `ids`."""
    rows = ids.rows_of(wanted)
    found = np.flatnonzero(rows >= 0)
    return matrix_of(np.ones(len(found), np.float32), found, rows[found], (len(wanted), len(ids)))


def pattern(matrix: sparse.csr_array) -> sparse.csr_array:
    """1 wherever `matrix` has an entry."""
    ones = np.ones(matrix.nnz)
    return sparse.csr_array((ones, matrix.indices.copy(), matrix.indptr.copy()), matrix.shape)


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    """Scales `matrix` in place."""
    norms = np.sqrt(matrix.power(2).sum(axis=1))
    matrix.data /= np.repeat(norms, np.diff(matrix.indptr))
    return matrix


class RowProducts:
    """The products of some rows of `matrix` with all of them. `inverted` is its transpose.

    The columns that over `common_share` of the rows have are kept dense, in single precision.
    """

    def __init__(
        self, matrix: sparse.csr_array, inverted: sparse.csr_array, common_share: float = 1
    ) -> None:
        self._matrix, self._inverted = matrix, inverted
        self._dense: NDArray[np.float32] | None = None
        if common_share < 1:
            self._is_common = np.diff(inverted.indptr) > max(common_share * matrix.shape[0], 100)
            self._dense = inverted[self._is_common].astype(np.float32).toarray()

    def of(self, rows: NDArray[np.integer]) -> NDArray[np.float64]:
        own = self._matrix[rows]
        if self._dense is not None:
            own.data[self._is_common[own.indices]] = 0
            own.eliminate_zeros()
        products: NDArray[np.float64] = (own @ self._inverted).toarray().astype(float, copy=False)
        if self._dense is not None and len(self._dense):
            products += self._dense[:, rows].T @ self._dense
        return products
