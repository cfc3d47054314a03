"""Load and build the same plant with an earlier release and with this one, on the embedded server.

python -m benchmarks.releases BASELINE_PYTHON [DATA] [--parts N]

BASELINE_PYTHON is the interpreter of an environment in which the earlier release is installed.
Last, this release opens the earlier one's store, which times the migration.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import polars as pl

from benchmarks.clients import run, take_peak
from benchmarks.plant_data import plant
from benchmarks.plant_timing import heading, row
from graphkb import GraphKB


def write_steps(tables, directory):
    """Write the plant's files, and return each step's name and command line."""
    changed = tables["items"].gather_every(100).with_columns(pl.col("description") + " blue")
    for name, table in {**tables, "changed": changed}.items():
        table.write_parquet(directory / f"{name}.parquet")

    def get_load_step(kind):
        options = ["--base=orders", "--solution=price"] if kind == "cases" else []
        return f"load {kind}", ["load", kind, directory / f"{kind}.parquet", *options]

    return [
        *map(get_load_step, ("items", "bom")),
        ("build", ["build"]),
        ("load 1% of items, changed", ["load", "items", directory / "changed.parquet"]),
        ("build after that", ["build"]),
        *map(get_load_step, list(tables)[2:]),
        ("build of recommendations and sourcing", ["build"]),
        ("build with nothing to do", ["build"]),
    ]


def measure_command(python, store, arguments):
    """Return the seconds, and the peak megabytes of the command and of the server."""
    # With -P, the current directory does not shadow the installed release.
    result = run(python, "-P", "-m", "graphkb", "--db", store, "--json", *arguments)
    return result.seconds, result.megabytes, take_peak(GraphKB(store).db_status().pid)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("baseline_python")
    parser.add_argument("data", type=Path, nargs="?", help="without it, the parts are invented")
    parser.add_argument("--parts", type=int, default=350_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        steps = write_steps(plant(arguments.data, arguments.parts, 0), directory := Path(name))
        runs = [
            ("Baseline", arguments.baseline_python, directory / "baseline", steps),
            ("This release", sys.executable, directory / "current", steps),
            ("Migration", sys.executable, directory / "baseline", [("migrate", ["migrate"])]),
        ]
        for title, python, store, commands in runs:
            heading(title, "Seconds", "Command MB", "Server MB")
            try:
                for step, command in commands:
                    row(step, *measure_command(python, store, command))
            finally:
                GraphKB(store).db_stop()


if __name__ == "__main__":
    main()
