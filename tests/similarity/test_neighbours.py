import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from graphkb.similarity.neighbours import Earlier, nearest


def unit_rows(dense):
    norms = np.linalg.norm(dense, axis=1, keepdims=True)
    return (dense / np.where(norms > 0, norms, 1)).astype(np.float32)


def check(dense, top, **options):
    """The found scores, and the true best ones. What is found must be scored exactly."""
    found, scores = nearest(sparse.csr_array(dense), top, **options)
    exact = dense @ dense.T
    np.fill_diagonal(exact, 0)
    claimed = np.where(found >= 0, np.take_along_axis(exact, found, axis=1), 0)
    assert scores == pytest.approx(claimed, abs=1e-5)
    assert all(len(set(row[row >= 0])) == (row >= 0).sum() for row in found)
    return scores, -np.sort(-np.pad(exact, ((0, 0), (0, top))), axis=1)[:, :top]


@settings(max_examples=60)
@given(st.integers(0, 10**6), st.integers(1, 40), st.integers(1, 12), st.integers(1, 20))
def test_within_its_budget_the_search_is_exact(seed, rows, words, top):
    chance = np.random.default_rng(seed)
    counts = chance.integers(1, 4, (rows, words)) * (chance.random((rows, words)) < 0.3)
    scores, best = check(unit_rows(counts), top)
    assert scores == pytest.approx(best, abs=1e-5)


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.integers(2, 25), st.integers(1, 6))
def test_an_earlier_result_brought_up_to_date_is_the_fresh_one(seed, words, top):
    chance = np.random.default_rng(seed)
    dense = unit_rows(chance.integers(1, 4, (120, words)) * (chance.random((120, words)) < 0.25))
    was_there, is_there = chance.random((2, 120)) > 0.04
    earlier = Earlier(
        *nearest(sparse.csr_array(dense[was_there]), top),
        np.where(was_there, was_there.cumsum() - 1, -1)[is_there],
    )
    now = sparse.csr_array(dense[is_there])
    assert np.array_equal(nearest(now, top, earlier=earlier), nearest(now, top))


def catalogue(rows=3000):
    chance = np.random.default_rng(0)
    dense = np.zeros((rows, 400))
    for start, size in ((0, 1), (1, 5), (6, 14), (20, 30), (50, 100), (150, 250)):
        dense[np.arange(rows), start + chance.integers(size, size=rows)] = np.log(size) + 1
    return unit_rows(dense)


def test_past_its_budget_the_search_still_finds_nearly_all():
    scores, best = check(catalogue(), 10, budget=200)
    assert (scores >= best[:, -1:] - 1e-5).mean() > 0.98


def test_threads_do_not_change_the_result():
    vectors = sparse.csr_array(catalogue(9000))
    alone, shared = (nearest(vectors, 5, budget=300, threads=threads) for threads in (1, 3))
    assert np.array_equal(alone, shared)


def test_a_crowd_of_identical_rows_past_the_budget_gets_full_lists():
    scores, _ = check(unit_rows(np.ones((300, 2))), 5, budget=50)
    assert scores == pytest.approx(np.ones((300, 5)))


def test_ties_go_to_the_lower_row():
    found, _ = nearest(sparse.csr_array(unit_rows(np.ones((4, 1)))), 2)
    assert found.tolist() == [[1, 2], [0, 2], [0, 1], [0, 1]]
