"""Teams of suppliers that together cover a need: set cover, as a mixed-integer programme."""

import time
from importlib import import_module
from typing import NamedTuple

import numpy as np

from graphkb.results.sourcing import Objective
from graphkb.sourcing.matrices import Floats, Matrix, Rows, holders, ones_at, owners, sizes

_SOLVED, _INFEASIBLE = 0, 2
_BLOCK = 500


class Solution(NamedTuple):
    rows: list[int]
    is_proved: bool


def best_teams(
    covers: Matrix, ratings: Floats, objective: Objective, top: int, seconds: float
) -> tuple[list[Solution], bool]:
    """The best teams from which nobody can be left out, and whether the time sufficed.

    `covers` is suppliers × needs, and somebody covers each need. A higher rating is better. By
    "size", fewer members win, and then the higher total rating. By "rating", the team whose worst
    member is best wins first.
    """
    alone = np.flatnonzero(sizes(covers) == covers.shape[1])
    if objective == "size" and len(alone) >= top:
        best = alone[np.argsort(-ratings[alone], kind="stable")[:top]]
        return [Solution([row], True) for row in best.tolist()], True
    # Importing the solver takes longer than most searches, and must not use up their time.
    import_module("scipy.optimize")
    deadline = time.monotonic() + seconds
    rows = _contenders(covers, ratings, top, deadline)
    covers, ratings = covers[rows], ratings[rows]
    # All the ratings of a team together weigh less than one more member.
    shortfall = (ratings.max() - ratings) / (np.ptp(ratings) or 1)
    costs = 1 + shortfall / (covers.shape[1] + 1)
    teams: list[Solution] = []
    for floor in _floors(covers, ratings, objective):
        count = np.count_nonzero(ratings >= floor)
        while team := _next_team(covers[:count], costs[:count], teams, deadline):
            teams += [team] if team.rows else []
            if len(teams) == top or not team.is_proved:
                return _in_rows(rows, teams), team.is_proved
    return _in_rows(rows, teams), True


def _in_rows(rows: Rows, teams: list[Solution]) -> list[Solution]:
    return [team._replace(rows=sorted(rows[team.rows].tolist())) for team in teams]


def _contenders(covers: Matrix, ratings: Floats, top: int, deadline: float) -> Rows:
    """The suppliers that can be in one of the `top` teams, the best rated first.

    One cannot if `top` others each cover all that it does and are rated no worse.
    """
    order = np.lexsort((-sizes(covers), -ratings))
    order = order[sizes(covers)[order] > 0]
    kept = order[:0]
    for start in range(0, len(order), _BLOCK):
        if time.monotonic() > deadline:
            return np.concatenate([kept, order[start:]])
        block = order[start : start + _BLOCK]
        rivals = np.concatenate([kept, block])
        is_within = (covers[block] @ covers[rivals].T).toarray() == sizes(covers)[block, None]
        beaten = np.tril(is_within, len(kept) - 1).sum(axis=1)
        kept = np.concatenate([kept, block[beaten < top]])
    return kept


def _floors(covers: Matrix, ratings: Floats, objective: Objective) -> list[float]:
    """The least ratings to admit, from the highest at which every need is still covered."""
    if objective == "size":
        return [ratings.min()]
    best = np.full(covers.shape[1], -np.inf)
    np.maximum.at(best, covers.indices, ratings[owners(covers)])
    return sorted(set(ratings[ratings <= best.min()].tolist()), reverse=True)


def _next_team(
    covers: Matrix, costs: Floats, earlier: list[Solution], deadline: float
) -> Solution | None:
    """The cheapest team that holds no earlier one. It is empty if time ran out before any."""
    from scipy.optimize import Bounds, LinearConstraint, milp

    constraints = [LinearConstraint(covers.T, lb=1)]
    if earlier:
        lengths = np.array([len(team.rows) for team in earlier])
        members = np.concatenate([team.rows for team in earlier])
        held = ones_at(np.arange(len(earlier)).repeat(lengths), members, (len(earlier), len(costs)))
        constraints.append(LinearConstraint(held, ub=lengths - 1))
    found = []
    if (left := deadline - time.monotonic()) > 0:
        # Presolve finds little that `_contenders` has not, and it does not heed the time limit.
        options = {"time_limit": left, "mip_rel_gap": 0, "presolve": False}
        result = milp(
            costs, constraints=constraints, integrality=1, bounds=Bounds(0, 1), options=options
        )
        if result.status == _INFEASIBLE:
            return None
        if result.x is not None:
            found.append(np.flatnonzero(result.x > 0.5).tolist())
        if result.status == _SOLVED:
            return Solution(found[0], True)
    if not earlier:
        found.append(_greedy(covers, costs))
    trimmed = (_trimmed(covers, rows) for rows in found)
    return Solution(min(trimmed, key=lambda rows: costs[rows].sum(), default=[]), False)


def _greedy(covers: Matrix, costs: Floats) -> list[int]:
    open_needs, rows = np.ones(covers.shape[1], np.float32), []
    while open_needs.any():
        rows.append(int(np.argmax(covers @ open_needs / costs)))
        open_needs[covers[rows[-1:]].indices] = 0
    return rows


def _trimmed(covers: Matrix, rows: list[int]) -> list[int]:
    """Without the members that the others make needless, the worst rated going first."""
    counts, kept = holders(covers[rows]), []
    for row in sorted(rows, reverse=True):
        needs = covers[[row]].indices
        if counts[needs].min() > 1:
            counts[needs] -= 1
        else:
            kept.append(row)
    return kept
