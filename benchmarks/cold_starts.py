"""Repeat a build, and a burst of concurrent requests, each in a new process, and count failures.

python -m benchmarks.cold_starts [--runs N] [--server neo4j] [--only build|requests]

A new process has to import numba, scipy and scikit-learn while its threads are running.
"""

import argparse
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

from benchmarks.clients import GRAPHKB, Client, run, served
from benchmarks.servers import SERVERS, fresh_store
from graphkb import GraphKB
from graphkb.demo.plant import tables

BUILD_TIMEOUT_SECONDS = 600
LOAD_KINDS = ("items", "bom")
REQUEST_PATHS = (
    "/api/v1/search?q=socket+screw+m6x20",
    "/api/v1/similar?id=A-7420",
    "/api/v1/similar?id=A-7420&method=paper",
    "/api/v1/similar?id=P-1089",
    "/api/v1/duplicates",
    "/api/v1/evaluate/topics",
    "/api/v1/explode?id=WB-500&format=xlsx",
    "/item?id=WB-500",
)


def run_cold_build():
    run(*GRAPHKB, "build", "--full", limit=BUILD_TIMEOUT_SECONDS)


def run_cold_requests():
    barrier = threading.Barrier(len(REQUEST_PATHS))

    def send_request(client, path):
        barrier.wait()
        client("GET", path)

    with served() as server, ThreadPoolExecutor(len(REQUEST_PATHS)) as pool:
        clients = [Client(server.port) for _ in REQUEST_PATHS]
        list(pool.map(send_request, clients, REQUEST_PATHS))


SCENARIOS = {"build": run_cold_build, "requests": run_cold_requests}


def count_failures(name, run_count, cache_directory):
    failure_count = 0
    for run_number in range(1, run_count + 1):
        shutil.rmtree(cache_directory, ignore_errors=True)
        try:
            SCENARIOS[name]()
        except (RuntimeError, OSError) as error:
            failure_count += 1
            print(f"{name}, run {run_number}: {error}", file=sys.stderr)
        if run_number % 10 == 0 or run_number == run_count:
            print(f"{name}: {failure_count} failures in {run_number} runs", flush=True)
    return failure_count


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--server", choices=SERVERS, default="embedded")
    parser.add_argument("--only", choices=SCENARIOS)
    arguments = parser.parse_args()
    with fresh_store(arguments.server) as directory, GraphKB() as kb:
        for kind in LOAD_KINDS:
            kb.load(kind, tables()[kind])
        kb.build()
        failure_count = sum(
            count_failures(name, arguments.runs, directory / "cache")
            for name in ([arguments.only] if arguments.only else SCENARIOS)
        )
    sys.exit(1 if failure_count else 0)


if __name__ == "__main__":
    main()
