"""Load, build and question an invented plant, through the CLI, Python and HTTP.

python -m benchmarks.plant [DATA] [--parts N] [--server neo4j] [--only SECTION ...]

The sections, in the order in which they run:

  load        each load and build, once. Every section but `merge` needs it, and so runs it
  rebuild     within that: unchanged loads, a build after 1% of items change, and `build --full`
  questions   the sixteen common questions
  others      the other questions
  pages       the web pages
  peers       sixteen clients, a recommendation after an event, and Cypher's path queries
  merge       `load items` beside plain MERGE
  changes     each question's first answer after one change to each kind of fact
  writes      small writes, which undo each other
  starts      `demo`, `db stop`, and starting the embedded server
  neighbours  the first build beside sparse_dot_topn's neighbours alone
  slow        questions about the whole plant
  backup      `export`, and `restore` into a second store
  evaluate    the evaluations

"First" is a process's first such call, and "then" the median of the later ones, with other values.
A call that takes over 10 s is made in one way only. A peak of memory is that during the first call.
"""

import argparse
import compileall
import math
import re
import signal
import sys
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import polars as pl

import graphkb
from benchmarks import plant_calls as calls
from benchmarks import plant_loads, plant_peers, plant_questions
from benchmarks.clients import served, take_peak
from benchmarks.plant_data import draws, plant
from benchmarks.plant_timing import Bench, Failures
from benchmarks.servers import SERVERS, fresh_store
from graphkb import GraphKB

SECTIONS = re.findall(r"^  (\w+)", __doc__, re.MULTILINE)


def changes(bench):
    """The first question that needs an index or a model pays for bringing it up to date."""
    kb, x = bench.kb, bench.draws[0]
    kb.load("items", [{"id": x.child, "description": f"{x.text} red"}])
    kb.load("bom", [{"parent": "CHANGED", "child": x.part, "quantity": 1}])
    kb.load("supply", [{"supplier": x.firm, "item": x.part}])
    kb.users.record({"user": x.user, "item": x.part, "time": "2027-01-01T12:00:00Z"})
    kb.cases.retain("orders", calls.CASE | {"id": "CHANGED", "load": x.load})
    bench.table("After a change", [*calls.COMMON, *calls.OTHERS], repeat_under=0)


def evaluate(bench, products):
    """Products get their families as categories, which is what they are scored against."""
    families = products.select("id", category=pl.col("id").str.split("-").list.first())
    bench.kb.load("items", families.to_dicts())
    bench.table("Evaluations", calls.EVALUATIONS, repeat_under=0)


def steps(bench, tables, seconds, merge, with_two):
    """Each step with its section. A question is always repeated, since its first may train."""
    asked = partial(bench.table, repeat_under=math.inf)
    return [
        ("questions", lambda: asked("Common questions", calls.COMMON)),
        ("others", lambda: asked("Other questions", [*calls.OTHERS, *calls.UPKEEP])),
        ("pages", lambda: asked("Pages", calls.PAGES)),
        *[("peers", lambda: plant_questions.agreement(bench))] * with_two,
        ("peers", lambda: plant_questions.under_load(bench)),
        ("peers", lambda: plant_questions.after_an_event(bench)),
        ("peers", lambda: plant_peers.shared_levels(bench.kb)),
        ("merge", merge),
        ("changes", lambda: changes(bench)),
        ("writes", lambda: bench.table("Writes", calls.WRITES)),
        ("starts", lambda: bench.table("Starts", calls.STARTS)),
        ("neighbours", lambda: plant_peers.neighbours(tables["items"], seconds[plant_loads.FIRST])),
        ("slow", lambda: bench.table("The whole plant", calls.SLOW)),
        ("backup", lambda: bench.table("Backup", calls.BACKUP, repeat_under=0)),
        ("evaluate", lambda: evaluate(bench, tables["cases"])),
    ]


def measure(arguments, tables, failures):
    new_store = partial(fresh_store, arguments.server, arguments.parts)
    merge = partial(plant_peers.merge, tables["items"], new_store)
    if set(arguments.only) == {"merge"}:
        return merge()
    start = time.perf_counter()
    with new_store() as folder, GraphKB() as kb, ExitStack() as stack:
        kb.check()
        seconds = plant_loads.load_all(kb, tables, folder, failures, "rebuild" in arguments.only)
        print(f"(load: {(loaded := time.perf_counter()) - start:.0f} s)")
        server = stack.enter_context(served())
        took = time.perf_counter() - loaded
        print(f"`serve` starts in {took:.1f} s, with {take_peak(server.pid):.0f} MB.")
        job = kb.start_build().id if "others" in arguments.only else None
        values = draws(tables, cypher=calls.COUNT, job=job)
        bench = Bench(kb, server, values, folder, new_store, failures, arguments.limit)
        for section, step in steps(bench, tables, seconds, merge, arguments.two_processes):
            if section in arguments.only:
                start = time.perf_counter()
                with failures.noting(section):
                    step()
                print(f"({section}: {time.perf_counter() - start:.0f} s)")
    return None


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, nargs="?", help="without it, the parts are invented")
    parser.add_argument("--parts", type=int, default=350_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--server", choices=SERVERS, default="embedded")
    parser.add_argument("--two-processes", action="store_true", help="compare their answers")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS, metavar="SECTION")
    parser.add_argument("--limit", type=int, default=0, help="seconds for a command after the load")
    arguments = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.stdout.reconfigure(line_buffering=True)
    # An installed package has its bytecode, which a checkout may lack.
    compileall.compile_dir(Path(graphkb.__file__).parent, quiet=1)
    tables = plant(arguments.data, arguments.parts, arguments.seed)
    print(", ".join(f"{kind} {len(table):,}" for kind, table in tables.items()))
    measure(arguments, tables, failures := Failures())
    sys.exit(f"These failed: {'; '.join(failures)}." if failures else 0)


if __name__ == "__main__":
    main()
