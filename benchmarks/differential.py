"""Compare the embedded server with Neo4j on generated and on realistic read queries.

Run as `python -m benchmarks.differential [--first-seed N] [--count N]`. It prints each query on
which the servers do not agree, and fails if any result is wrong.
"""

import argparse
import sys
from collections import Counter
from contextlib import ExitStack

from benchmarks.servers import fresh_store
from graphkb import GraphKB
from tests.differential.comparison import AGREE, BOTH_REJECT, WRONG, compare_servers, read_queries
from tests.differential.expressions import PARAMETERS
from tests.differential.generator import generate_query
from tests.differential.graph import create_graph


def count_outcomes(clients, queries):
    counts = Counter()
    for query in queries:
        comparison = compare_servers(*clients, query, PARAMETERS)
        counts[comparison.outcome] += 1
        if comparison.outcome not in (AGREE, BOTH_REJECT):
            print(comparison, flush=True)
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=1_000_000)
    parser.add_argument("--count", type=int, default=1200)
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.count)
    with ExitStack() as stack:
        clients = []
        for server in ("neo4j", "embedded"):
            stack.enter_context(fresh_store(server))
            clients.append(stack.enter_context(GraphKB()))
            create_graph(clients[-1]._db)
        results = {
            "realistic": count_outcomes(clients, read_queries("realistic.cypher")),
            "generated": count_outcomes(clients, map(generate_query, seeds)),
        }
    for name, counts in results.items():
        print(f"{name}: {counts.total()} queries, {dict(counts.most_common())}")
    return any(counts[WRONG] for counts in results.values())


if __name__ == "__main__":
    sys.exit(main())
