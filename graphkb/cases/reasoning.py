"""Retrieve and reuse: from a request to its nearest cases and a proposal."""

from typing import NamedTuple

import numpy as np

from graphkb.cases.adaptation import NEIGHBOURS, Estimate, Vote, adapt
from graphkb.cases.model import TUNED, Model
from graphkb.cases.retrieval import Index
from graphkb.cases.space import Floats, Mask, Rows, Space, Table, shares, twins_of


class Cases(NamedTuple):
    """`twins` gives, for each case, the first with the same requirements and solutions."""

    attributes: Table
    solutions: Table
    twins: Rows

    @classmethod
    def of(cls, attributes: Table, solutions: Table) -> Cases:
        return cls(attributes, solutions, twins_of(np.hstack([attributes[0], solutions[0]])))

    def rows(self, chosen: Rows | Mask) -> Cases:
        return Cases.of(self.attributes.rows(chosen), self.solutions.rows(chosen))

    def designs(self) -> Rows:
        """One case of each kind."""
        return np.flatnonzero(self.twins == np.arange(len(self.twins)))


class Request(NamedTuple):
    """`values` is NaN where nothing is asked. `weighting` is a name, or the user's own weights.

    `allowed` marks the cases that are within the hard limits, if there are any.
    """

    values: Floats
    weighting: str | Floats
    allowed: Mask | None = None


class Reasoner:
    """Answers requests. Only one of several identical cases is searched, or has a say."""

    def __init__(self, cases: Cases, model: Model) -> None:
        self.cases, self.model = cases, model
        self._designs = cases.designs()
        self._by_design = np.argsort(cases.twins, kind="stable")
        self._starts = np.r_[0, np.cumsum(np.bincount(cases.twins, minlength=len(cases.twins)))]
        self._spaces = {True: Space(model.bent), False: Space(model.plain)}
        self._indexes: dict[bool, Index] = {}

    def weights(self, request: Request) -> Floats:
        """They sum to 1 over what is asked, so distances compare between requests."""
        given = request.weighting
        weights = self.model.weights[given] if isinstance(given, str) else given
        is_asked = ~np.isnan(request.values)
        scaled = np.zeros(len(weights))
        if is_asked.any():
            scaled[is_asked] = shares(weights[is_asked])
        return scaled

    def nearest(self, request: Request, top: int) -> tuple[Rows, Floats]:
        """The nearest designs, each by its first case, and their squared distances."""
        is_bent = _is_bent(request)
        if is_bent not in self._indexes:
            space, values = self._spaces[is_bent], self.cases.attributes.values
            self._indexes[is_bent] = Index(space, space.scaled(values[self._designs]))
        index = self._indexes[is_bent]
        allowed = None if request.allowed is None else request.allowed[self._designs]
        asked = index.space.scaled(request.values)
        rows, squares = index.nearest(asked, self.weights(request), top, allowed)
        return self._designs[rows], squares

    def with_twins(self, designs: Rows, squares: Floats, top: int) -> Rows:
        """The `top` nearest cases, given at least as many of the nearest designs."""
        designs, squares = designs[:top], squares[:top]
        if len(self._designs) == len(self._by_design) or not len(designs):
            return designs
        groups = [self.twins(design)[:top] for design in designs]
        rows = np.concatenate(groups)
        return rows[np.lexsort((rows, np.repeat(squares, list(map(len, groups)))))[:top]]

    def twins(self, row: int) -> Rows:
        """All the cases that are just like this one, itself among them."""
        first = self.cases.twins[row]
        return self._by_design[self._starts[first] : self._starts[first + 1]]

    def terms(self, request: Request, rows: Rows) -> Floats:
        """Cases × attributes: what each attribute adds to each squared distance."""
        space = self._spaces[_is_bent(request)]
        cases = space.scaled(self.cases.attributes.values[rows])
        return space.gaps(cases, space.scaled(request.values)) * self.weights(request)

    def propose(
        self, request: Request, nearest: Rows | None = None
    ) -> list[Estimate | Vote | None]:
        """For each solution. It is None if no allowed case has that solution.

        A caller that has the `NEIGHBOURS` nearest designs already may pass them.
        """
        nearest = self.nearest(request, NEIGHBOURS)[0] if nearest is None else nearest[:NEIGHBOURS]
        return [self._adapted(request, nearest, at) for at in range(len(self.model.kernels))]

    def _adapted(self, request: Request, rows: Rows, at: int) -> Estimate | Vote | None:
        solved = self.cases.solutions.values[:, at]
        if np.isnan(solved[rows]).any():
            allowed = ~np.isnan(solved) & (True if request.allowed is None else request.allowed)
            rows, _ = self.nearest(request._replace(allowed=allowed), NEIGHBOURS)
        if not len(rows):
            return None
        space, model = self._spaces[True], self.model
        cases, asked = (
            space.scaled(self.cases.attributes.values[rows]),
            space.scaled(request.values),
        )
        return adapt(model.kernels[at], space, cases, solved[rows], model.outcomes[at], asked)


def _is_bent(request: Request) -> bool:
    return isinstance(request.weighting, str) and request.weighting == TUNED
