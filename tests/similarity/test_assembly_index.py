from datetime import date

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import orthogonal_procrustes

from graphkb.similarity import procrustes
from graphkb.similarity.assembly_vectors import index_assemblies
from graphkb.similarity.forest import Forest
from graphkb.similarity.segment import KINDS, Segment

ITEMS = 14
# A child always has a higher number than its parent, so these never make a cycle.
LINES = st.lists(
    st.tuples(st.integers(0, 7), st.integers(1, 6), st.sampled_from([0.001, 0.5, 1, 3, 2000])).map(
        lambda line: (line[0], line[0] + line[1], line[2])
    ),
    min_size=2,
    max_size=25,
)


def indexed(lines, method):
    forest = Forest.of((f"{a:02}", f"{b:02}", n, None, None, None) for a, b, n in lines)
    items = [{"id": f"{n:02}", "description": f"x{n % 3} y{n % 5}"} for n in range(ITEMS)]
    segment = Segment.of(items, method)
    return index_assemblies(forest, date(2027, 1, 1), segment, segment.fit_weights(), method)


def padded(lines, root):
    matrix, parents = np.zeros((ITEMS, ITEMS)), {root}
    for parent, child, quantity in sorted(lines):
        if parent in parents:
            matrix[child, parent] += quantity
            parents.add(child)
    return matrix


@given(LINES)
def test_the_small_decomposition_equals_procrustes_on_padded_matrices(lines):
    index = indexed(lines, "paper")
    roots = [int(id) for id in index.ids.tolist()]
    traces = index._trees.traces(0, np.arange(len(roots)))
    own = padded(lines, roots[0])
    expected = [orthogonal_procrustes(own, padded(lines, root))[1] for root in roots]
    assert traces == pytest.approx(expected, rel=1e-9, abs=1e-9)


def test_batches_of_any_size_give_the_same_traces(monkeypatch):
    trees = indexed([(a, a + step, step) for a in range(8) for step in (1, 3, 6)], "default")._trees
    whole = trees.traces(0, np.arange(8))
    monkeypatch.setattr(procrustes, "_BATCH_CELLS", 30)
    assert trees.traces(0, np.arange(8)) == pytest.approx(whole)


@settings(max_examples=60)
@given(LINES, st.sampled_from(["default", "paper"]), st.sampled_from(["ensemble", "structure"]))
def test_a_short_list_is_the_head_of_the_full_one_and_scores_are_mutual(lines, method, by):
    index = indexed(lines, method)
    lists = [index.nearest(row, 100, by, KINDS) for row in range(len(index.ids))]
    scores = {(row, hit.row): hit.score for row, hits in enumerate(lists) for hit in hits}
    for row, hits in enumerate(lists):
        assert index.nearest(row, 2, by, KINDS) == hits[:2]
    for (row, other), score in scores.items():
        assert 0 < score <= 1
        assert scores.get((other, row), 0) == pytest.approx(score, abs=1.01e-4)


@given(LINES, st.sampled_from(["default", "paper"]))
def test_the_bound_is_never_below_the_trace(lines, method):
    index = indexed(lines, method)
    traces = index._trees.traces(0, np.arange(len(index.ids)))
    [(bounds, _)] = index._trees.bounds(np.array([0]), index._matrices["columns_inverted"])
    assert np.all(bounds >= traces * (1 - 1e-12))
    is_flat = np.minimum(index._trees.widths, index._trees.widths[0]) == 1
    assert bounds[is_flat] == pytest.approx(traces[is_flat])


@pytest.mark.parametrize("cells", [300, 5000, 10**6])
@pytest.mark.parametrize("method", ["default", "paper"])
def test_all_lists_at_once_are_the_lists_one_by_one(monkeypatch, method, cells):
    chance = np.random.default_rng(0)
    lines = [(a, b, b % 3 + 1) for a in range(20, 200) for b in chance.choice(a // 4, 4, False)]
    forest = Forest.of((f"{a:03}", f"{b:03}", n, None, None, None) for a, b, n in lines)
    items = [{"id": f"{n:03}", "description": f"x{n % 3} y{n % 17}"} for n in range(120)]
    segment = Segment.of(items, method)
    index = index_assemblies(forest, date(2027, 1, 1), segment, segment.fit_weights(), method)
    rows = np.arange(len(index.ids))
    expected = [index.nearest(row, len(rows), "ensemble", KINDS)[:5] for row in rows]
    monkeypatch.setattr(procrustes, "_BATCH_CELLS", cells)
    for found, wanted in zip(index.all_nearest(rows, 5, "ensemble", KINDS), expected, strict=True):
        assert [x.score for x in found] == pytest.approx([x.score for x in wanted], abs=1.01e-4)
