"""Loading and building the plant, a command at a time."""

import json

import polars as pl

from benchmarks.clients import GRAPHKB, run, take_peak
from benchmarks.plant_timing import heading, row
from benchmarks.servers import database_pid

FIRST, AFTER, FULL = "build", "build after that", "build --full"


def load_all(kb, tables, folder, failures, with_repeats):
    """The seconds of each step. The first builds have only items and BOMs, to stand apart."""
    seconds = {}

    def step(name, *words):
        with failures.noting(name):
            ran = run(*GRAPHKB, "--json", *words)
            seconds[name] = ran.seconds
            answer = json.loads(ran.output)
            report = answer.get("results", [answer])[0]
            writing = report.get("seconds_writing")
            computing = None if writing is None else report["seconds"] - writing
            row(name, ran.seconds, computing, writing, ran.megabytes, take_peak(database_pid(kb)))

    def load(name, kind, table):
        table.write_parquet(path := folder / f"{kind}.parquet")
        step(name, "load", kind, path, *["--base=orders", "--solution=price"] * (kind == "cases"))

    def load_whole(kind):
        load(f"load {kind}", kind, tables[kind])
        if with_repeats and kind in ("items", "bom", "events"):
            load(f"load {kind}, unchanged", kind, tables[kind])

    heading("Command", "Seconds", "computing", "writing", "CLI MB", "Server MB")
    load_whole("items")
    load_whole("bom")
    step(FIRST, "build")
    if with_repeats:
        changed = tables["items"].gather_every(100).with_columns(pl.col("description") + " blue")
        load("load 1% of items, changed", "items", changed)
        step(AFTER, "build")
        step(FULL, "build", "--full")
    for kind in list(tables)[2:]:
        load_whole(kind)
    step("build of recommendations and sourcing", "build")
    for name in (x for x in (FIRST, FULL) if {x, AFTER} <= seconds.keys()):
        ratio = seconds[name] / seconds[AFTER]
        print(f"`{name}` ÷ the build after 1% of items change: {ratio:.1f}×", flush=True)
    return seconds
