"""Running one query on both servers, and classifying the outcome."""

import math
import re
from pathlib import Path
from typing import NamedTuple

from graphkb import QueryError

AGREE = "agree"
BOTH_REJECT = "both reject"
REJECTED = "rejected on the embedded server only"
NEO4J_FAILS = "fails on Neo4j only"
WRONG = "wrong"
# Neo4j computes vector similarities in 32 bits. Other floats differ by the order of summation.
VECTOR_TOLERANCE = 1e-6
TOLERANCE = 1e-11


class Comparison(NamedTuple):
    outcome: str
    query: str
    expected: object
    actual: object

    def __str__(self):
        return (
            f"{self.outcome}: {self.query}\n"
            f"  Neo4j:    {self.expected!s:.300}\n  embedded: {self.actual!s:.300}"
        )


def read_queries(filename):
    lines = Path(__file__).with_name(filename).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("//")]


def compare_servers(neo4j, embedded, query, parameters=None):
    """Row order counts if the final RETURN has ORDER BY, which must then be a total order."""
    is_ordered = bool(re.search(r"ORDER BY [^}]*$", query.rpartition("RETURN ")[2]))
    expected, actual = (run_query(kb, query, parameters, is_ordered) for kb in (neo4j, embedded))
    if isinstance(actual, str):
        outcome = BOTH_REJECT if isinstance(expected, str) else REJECTED
    elif isinstance(expected, str):
        outcome = NEO4J_FAILS
    else:
        tolerance = VECTOR_TOLERANCE if "vector." in query else TOLERANCE
        outcome = AGREE if is_equal(expected, actual, tolerance) else WRONG
        if outcome == WRONG and expected[0] == actual[0]:
            pairs = zip(expected[1], actual[1], strict=False)
            index = next((n for n, x in enumerate(pairs) if not is_equal(*x, tolerance)), 0)
            expected, actual = ((len(rows), rows[index:]) for _, rows in (expected, actual))
    return Comparison(outcome, query, expected, actual)


def run_query(kb, query, parameters, is_ordered):
    """Return [columns, rows], or the error message."""
    try:
        result = kb.cypher(query, parameters, timeout=20)
    except QueryError as error:
        return str(error).partition("\n")[0]
    rows = [list(row.values()) for row in result.results]
    return [result.columns, rows if is_ordered else sorted(rows, key=get_sort_key)]


def get_sort_key(value):
    if isinstance(value, dict):
        return str([(name, get_sort_key(value[name])) for name in sorted(value)])
    if isinstance(value, list):
        return "[" + ",".join(map(get_sort_key, value)) + "]"
    return f"{value + 0.0:.5e}" if isinstance(value, float) else repr(value)


def is_equal(expected, actual, tolerance):
    """Types count: 1 is neither 1.0 nor true."""
    if type(expected) is not type(actual):
        return False
    if isinstance(expected, dict):
        return expected.keys() == actual.keys() and all(
            is_equal(value, actual[name], tolerance) for name, value in expected.items()
        )
    if isinstance(expected, list):
        return len(expected) == len(actual) and all(
            is_equal(*pair, tolerance) for pair in zip(expected, actual, strict=True)
        )
    if isinstance(expected, float):
        return math.isclose(expected, actual, rel_tol=tolerance, abs_tol=tolerance)
    return expected == actual
