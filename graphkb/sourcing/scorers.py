"""The contract of all that scores pairs of suppliers, and the scorers that need no training."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy import sparse

from graphkb.results.sourcing import Baseline
from graphkb.sourcing.matrices import (
    Floats,
    Matrix,
    Pairs,
    Rows,
    best_columns,
    blocks,
    row_products,
    scaled,
    sizes,
    unit_profiles,
)
from graphkb.sourcing.network import Network

Ranked = list[tuple[int, float]]
# What two suppliers offer and sell says more about standing in for each other than their partners.
_FACET_WEIGHTS = np.array([4.0, 4.0, 1.0])


class Scorer:
    """Scores are symmetric, and 0 means that nothing speaks for a pair."""

    size: int

    def pairs(self, pairs: Pairs) -> Floats:
        raise NotImplementedError

    def rows(self, rows: Rows) -> Floats:
        """A new array of shape (rows, all suppliers)."""
        raise NotImplementedError

    def best(self, rows: Rows, top: int, without: Matrix | None = None) -> Iterator[Ranked]:
        """For each of `rows`, the best others, leaving out its entries in `without`."""
        for span in blocks(len(rows), self.size):
            scores = self.rows(rows[span])
            strike_out(scores, rows[span], without)
            columns = best_columns(scores, top)
            yield from ranked(columns, np.take_along_axis(scores, columns, 1))


class Neighbourhood(Scorer):
    """The baselines. Each adds up a weight for every neighbour that a pair has in common."""

    def __init__(self, graph: Matrix, baseline: Baseline) -> None:
        degrees = np.maximum(sizes(graph), 2)
        weights = {
            "common-neighbours": None,
            "adamic-adar": 1 / np.log(degrees),
            "resource-allocation": 1 / degrees,
        }
        self.size = graph.shape[0]
        self._graph = graph
        self._weighted = scaled(graph, columns=weights[baseline])

    def pairs(self, pairs: Pairs) -> Floats:
        return row_products(self._weighted, self._graph, pairs)

    def rows(self, rows: Rows) -> Floats:
        return np.asarray((self._weighted[rows] @ self._graph).toarray())


class Likeness(Scorer):
    """A weighted mean of three cosines: of capabilities, of items supplied, and of partners.

    The mean is over the facets that a supplier has at all, and is taken from both sides.
    """

    def __init__(self, offers: Matrix, supply: Matrix, links: Matrix) -> None:
        facets = [offers, supply, links]
        weighted = zip(map(unit_profiles, facets), np.sqrt(_FACET_WEIGHTS).tolist(), strict=True)
        totals = _FACET_WEIGHTS @ np.array([sizes(facet) > 0 for facet in facets])
        self.size = links.shape[0]
        self._vectors = sparse.hstack([facet * weight for facet, weight in weighted], "csr")
        self._halves = (0.5 / np.maximum(totals, 1)).astype(np.float32)

    @classmethod
    def of(cls, network: Network) -> Likeness:
        return cls(network.offers, network.supply, network.links)

    def pairs(self, pairs: Pairs) -> Floats:
        products = row_products(self._vectors, self._vectors, pairs)
        return np.asarray(np.minimum(products * self._halves[pairs].sum(axis=1), 1))

    def rows(self, rows: Rows) -> Floats:
        products = (self._vectors[rows] @ self._transposed).toarray()
        products *= self._halves[rows, None] + self._halves
        return np.asarray(np.minimum(products, 1, out=products))

    @cached_property
    def _transposed(self) -> Matrix:
        return self._vectors.T.tocsr()


def strike_out(scores: Floats, rows: Rows, without: Matrix | None) -> None:
    scores[np.arange(len(rows)), rows] = 0
    if without is not None:
        scores[without[rows].nonzero()] = 0


def ranked(columns: Rows, scores: Floats) -> Iterator[Ranked]:
    for found, values in zip(columns.tolist(), scores.tolist(), strict=True):
        yield [(column, score) for column, score in zip(found, values, strict=True) if score > 0]
