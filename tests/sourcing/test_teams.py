from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from graphkb.sourcing.teams import best_teams
from tests.suppliers import network_of

SUPPLIERS = st.lists(
    st.tuples(st.sets(st.sampled_from("abcde"), min_size=1, max_size=3), st.integers(1, 4)),
    min_size=1,
    max_size=8,
)


@given(SUPPLIERS, st.sampled_from(["size", "rating"]), st.integers(1, 4))
def test_the_teams_are_the_best_of_all_subsets(suppliers, objective, top):
    offers, ratings = zip(*suppliers, strict=True)

    def covers(team):
        return set().union(*(offers[row] for row in team)) == set().union(*offers)

    def merit(team):
        rated = [ratings[row] for row in team]
        return -min(rated) * (objective == "rating"), len(team), -sum(rated)

    subsets = (x for size in range(1, 6) for x in combinations(range(len(offers)), size))
    lean = [x for x in subsets if covers(x) and not any(map(covers, combinations(x, len(x) - 1)))]
    matrix = network_of(**{f"S{row}": names for row, names in enumerate(offers)}).offers
    teams, is_whole = best_teams(matrix, np.array(ratings, float), objective, top, 60)
    found = [tuple(team.rows) for team in teams]
    assert is_whole and all(team.is_proved for team in teams)
    assert len(set(found)) == len(found) and set(found) <= set(lean)
    assert list(map(merit, found)) == sorted(map(merit, lean))[:top]


def test_the_solver_finds_the_pair_that_greedy_choice_misses():
    matrix = network_of(A="abc", B="def", C="abde").offers
    assert best_teams(matrix, np.zeros(3), "size", 5, 60) == ([([0, 1], True)], True)


def test_enough_suppliers_that_each_cover_all_need_no_time_and_tie_by_id():
    matrix = network_of(A="a", B="ab", C="ab", D="ab").offers
    teams = best_teams(matrix, np.array([9, 1, 2, 1.0]), "size", 2, 1e-9)
    assert teams == ([([2], True), ([1], True)], True)


def test_without_time_there_is_still_a_team_but_no_proof():
    dense = np.random.default_rng(0).random((300, 60)) < 0.08
    matrix = sparse.csr_array(dense.astype(np.float32))
    [team], is_whole = best_teams(matrix, np.zeros(300), "size", 3, 1e-9)
    assert (team.is_proved, is_whole) == (False, False)
    assert dense[team.rows].any(axis=0).all()
