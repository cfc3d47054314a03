"""Cases as numbers, and the distance between them.

A table has a row for each case and a column for each attribute. A choice is a code, and a missing
value is NaN. The squared difference of two choices is 0 or 1. That of two numbers is scaled by
their range, and where one is missing it is what it would be on average.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]

_SKEWED = 0.25
_TARGETS = 32
# Scaled numbers stop here, so that their squares fit single precision.
_FARTHEST = 1e6


class Table(NamedTuple):
    """`values` is cases × columns, and `is_number` tells each column's type."""

    values: Floats
    is_number: Mask

    def rows(self, chosen: Rows | Mask) -> Table:
        return Table(self.values[chosen], self.is_number)

    def column(self, at: int) -> Table:
        return Table(self.values[:, [at]], self.is_number[[at]])


class Scale(NamedTuple):
    """Takes one column's numbers to 0..1, by their logarithm if there is a `floor`.

    The logarithm goes on as a straight line below the floor, so that any number has a place.
    `mean` and `variance` are those of the scaled numbers.
    """

    floor: float | None = None
    low: float = 0.0
    span: float = 1.0
    mean: float = 0.0
    variance: float = 0.0

    @classmethod
    def fit(cls, column: Floats, may_bend: bool) -> Scale:
        """With `may_bend`, a column of sizes with a long upper tail is compared by ratio."""
        known = column[~np.isnan(column)]
        if not len(known):
            return cls()
        floor = float(known.min())
        is_bent = may_bend and floor > 0 and _skew(known) > max(_SKEWED, -_skew(np.log(known)))
        bent = np.log(known) if is_bent else known
        low, span = float(bent.min()), float(np.ptp(bent)) or abs(floor) or 1.0
        scaled = (bent - low) / span
        return cls(floor if is_bent else None, low, span, float(scaled.mean()), float(scaled.var()))

    def apply(self, values: Floats) -> Floats:
        bent = values if self.floor is None else _bend(values, self.floor)
        return (bent - self.low) / self.span

    def undo(self, scaled: Floats) -> Floats:
        values = scaled * self.span + self.low
        return values if self.floor is None else np.exp(np.minimum(values, 200))


@dataclass(frozen=True, slots=True)
class Points:
    """Scaled cases as points, whose squared distances are the weighted differences.

    `places` is cases × coordinates: one for a number, one for each choice. `owners` gives each
    coordinate's attribute. `doubt` is cases × attributes: what a missing value adds to all the
    distances of its case.
    """

    places: Floats
    owners: Rows
    doubt: Floats

    def distances(self, weights: Floats) -> Floats:
        """The squared distance between each two cases."""
        stretched = self.places * np.sqrt(weights[self.owners])
        norms = np.einsum("ij,ij->i", stretched, stretched) + self.doubt @ weights
        squares: Floats = stretched @ (-2 * stretched.T)
        squares += norms
        squares += norms[:, None]
        np.fill_diagonal(squares, 0)
        return np.maximum(squares, 0, out=squares)

    def gradient(self, slopes: Floats) -> Floats:
        """The slope of a loss by each weight, given its slope by each squared distance."""
        np.fill_diagonal(slopes, 0)
        totals = slopes.sum(0) + slopes.sum(1)
        each = totals @ self.places**2 - 2 * (self.places * (slopes @ self.places)).sum(0)
        gradient: Floats = self.by_attribute(each) + totals @ self.doubt
        return gradient

    def spreads(self) -> Floats:
        """Half of each attribute's mean squared difference. It is 0 for one that never varies."""
        varied = self.by_attribute(self.places.var(0))
        return np.where(varied > 1e-12, varied + self.doubt.mean(0), 0)

    def by_attribute(self, each: Floats) -> Floats:
        return np.bincount(self.owners, each, self.doubt.shape[1]).astype(np.float64)


class Space:
    """The scale of each attribute. A choice has None."""

    def __init__(self, scales: list[Scale | None]) -> None:
        self.scales = scales
        self.is_number = np.array([scale is not None for scale in scales], np.bool_)
        floors, self._lows, self._spans, self.means, self.variances = np.array(
            [scale or Scale() for scale in scales], np.float64
        ).T
        self._is_bent = ~np.isnan(floors)
        self._floors = floors[self._is_bent]

    @classmethod
    def fit(cls, table: Table, may_bend: bool) -> Space:
        pairs = zip(table.values.T, table.is_number, strict=True)
        return cls([Scale.fit(x, may_bend) if is_number else None for x, is_number in pairs])

    def scaled(self, values: Floats) -> Floats:
        """One case, or a row for each of several. Choices stay as they are."""
        scaled = np.array(values, np.float64)
        scaled[..., self._is_bent] = _bend(scaled[..., self._is_bent], self._floors)
        scaled -= self._lows
        scaled /= self._spans
        return scaled.clip(-_FARTHEST, _FARTHEST, out=scaled)

    def gaps(self, cases: Floats, request: Floats) -> Floats:
        """Scaled cases' squared differences from a scaled request: 0 where it asks nothing."""
        is_missing = np.isnan(cases)
        apart = (np.where(is_missing, self.means, cases) - request) ** 2
        gaps = np.where(self.is_number, apart + is_missing * self.variances, cases != request)
        return np.where(np.isnan(request), 0, gaps)

    def points(self, scaled: Floats) -> Points:
        is_missing = np.isnan(scaled)
        doubt = is_missing * self.variances
        places = [np.where(is_missing, self.means, scaled)[:, self.is_number]]
        owners = [np.flatnonzero(self.is_number)]
        for at in np.flatnonzero(~self.is_number):
            codes, counts = np.unique(scaled[~is_missing[:, at], at], return_counts=True)
            # A choice that no two cases share needs no coordinate: it differs from everything.
            flags = scaled[:, [at]] == codes[counts > 1]
            doubt[:, at] = ~flags.any(1) / 2
            places.append(flags * 0.5**0.5)
            owners.append(np.full(flags.shape[1], at))
        return Points(np.hstack(places), np.concatenate(owners), doubt)


def targets_of(solutions: Table) -> Floats:
    """Solutions as centred columns to predict. Each solution has a variance of 1 in all.

    Of very many choices, the commonest stand for the rest.
    """
    space = Space.fit(solutions, may_bend=True)
    points = space.points(space.scaled(solutions.values))
    kept = np.argsort(-points.places.var(0), kind="stable")[:_TARGETS]
    centred = (points.places - points.places.mean(0))[:, kept]
    spreads = np.bincount(points.owners[kept], centred.var(0))[points.owners[kept]]
    targets: Floats = centred / np.sqrt(np.maximum(spreads, 1e-12))
    return targets


def twins_of(values: Floats) -> Rows:
    """For each row, the first row that is just like it."""
    bits = np.ascontiguousarray(np.where(np.isnan(values), np.inf, values + 0.0))
    rows = bits.view(f"V{8 * bits.shape[1]}").ravel()
    _, firsts, places = np.unique(rows, return_index=True, return_inverse=True)
    return firsts[places]


def shares(weights: Floats) -> Floats:
    """Scaled to sum to 1. If all are 0, they are equal."""
    total = weights.sum()
    return weights / total if total > 0 else np.full(len(weights), 1 / len(weights))


def _bend(values: Floats, floor: Floats | float) -> Floats:
    above = np.maximum(values, floor)
    bent: Floats = np.log(above) + (values - above) / floor
    return bent


def _skew(values: Floats) -> float:
    spread = values.std()
    return float((((values - values.mean()) / spread) ** 3).mean()) if spread else 0.0
