from itertools import permutations

import pytest

from graphkb.bom.revision_order import sort_revisions


@pytest.mark.parametrize(
    "expected",
    [
        ["-", "A", "b", "Z", "AA"],
        ["0", "02", "9", "10"],
        ["1", "1.2", "1.10", "2.0"],
        ["A", "A1", "A2", "A10", "B"],
        ["A.1", "A.2", "B.1"],
        ["1", "1A", "1B", "2"],
        ["Rev A", "B", "rev. C"],
        ["v2", "v10"],
        ["v1.9", "v1.10", "v2"],
        ["X1", "X2", "X10"],
        ["2025-12-01", "2026-01-31"],
    ],
)
def test_one_scheme_has_its_natural_order_for_any_load_order(expected):
    assert all(sort_revisions(loaded) == expected for loaded in permutations(expected))


@pytest.mark.parametrize(
    ("loaded", "expected"),
    [
        (["proto", "final", "draft"], ["proto", "final", "draft"]),
        (["31.12.2025", "01.01.2026"], ["31.12.2025", "01.01.2026"]),
        (["X2", "A", "X1"], ["X1", "X2", "A"]),
        (["1", "3", "B", "2", "A"], ["1", "2", "3", "A", "B"]),
        (["B", "1"], ["B", "1"]),
    ],
)
def test_different_schemes_are_in_load_order(loaded, expected):
    assert sort_revisions(loaded) == expected
