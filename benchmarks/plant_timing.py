"""Timing calls through the CLI, Python and HTTP, each for as long as a budget allows."""

import os
import sys
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import count
from statistics import median
from types import SimpleNamespace

import polars as pl

from benchmarks.clients import GRAPHKB, Client, milliseconds, run, take_peak
from benchmarks.plant_calls import Call, filled
from benchmarks.servers import database_pid
from graphkb import GraphKB

# The CLI comes first, since it alone can be stopped, and its memory is that of one call.
WAYS = ("cli", "python", "http")
REPEATS, REPEAT_MS = 30, 400
ONCE_MS, ONE_WAY_MS = 1000, 10_000


def row(*cells):
    print("|", " | ".join(map(_cell, cells)), "|", flush=True)


def heading(title, *columns):
    print()
    row(title, *columns)
    print("|---" * (len(columns) + 1) + "|")


def _cell(value):
    if isinstance(value, float):
        return f"{value:,.{int(value < 100)}f}"
    return "–" if value is None else str(value)


class Failures(list):
    @contextmanager
    def noting(self, step):
        """A step that fails is reported, and the run goes on."""
        try:
            yield
        except Exception as error:
            self.append(step)
            print(f"FAILED {step}: {type(error).__name__}: {error}", flush=True)


class Bench:
    """A loaded plant, with a client in this process and a `graphkb serve` beside it."""

    def __init__(self, kb, server, draws, folder, new_store, failures, limit):
        self.kb, self.server, self.draws, self.folder = kb, server, draws, folder
        self._new_store, self._failures, self._limit = new_store, failures, limit
        self._numbers = count()

    def table(self, title, entries, repeat_under=ONCE_MS):
        """A row for each call. One is repeated if its first time in ms is under `repeat_under`."""
        bare = [sys.executable, "-c", "import numpy, neo4j"]
        floor = 1000 * median(run(*bare).seconds for _ in range(3))
        times = ("CLI first", "then", "Python first", "then", "HTTP first", "then")
        peaks = ("CLI MB", "Python MB", "serve MB", "Server MB")
        heading(f"{title}, ms", *times, "CLI ÷ importing numpy and neo4j", *peaks)
        for calls in ((entry,) if isinstance(entry, Call) else entry for entry in entries):
            if calls[0].needs == "embedded" and not self.kb.db_status().embedded:
                continue
            times, peaks = self._measure(calls, repeat_under)
            for call in calls:
                own = [times[call.name, way] for way in WAYS]
                cells = [x for ms in own for x in (ms[0] if ms else None, _later(ms))]
                ratio = f"{(cells[1] or cells[0]) / floor:.1f}×" if cells[0] else None
                memory = (peaks.get((call.name, x)) for x in (*WAYS, "database"))
                row(call.name, *cells, ratio, *memory)

    def _measure(self, calls, repeat_under):
        times, peaks = defaultdict(list), {}
        for way in WAYS:
            if not (own := [call for call in calls if getattr(call, way)]):
                continue
            before = len(self._failures)
            with self._failures.noting(f"{own[0].name}, by {way}"), ExitStack() as stack:
                kb = self.kb
                if is_empty := own[0].needs == "empty":
                    stack.enter_context(self._new_store())
                    (kb := stack.enter_context(GraphKB())).check()
                client = Client(self.server.port) if way == "http" else None
                once = partial(self._once, own, way, kb, client, times, peaks)
                if sum(last := once(with_peaks=True)) < repeat_under and not is_empty:
                    spent = 0
                    for _ in range(REPEATS):
                        if (spent := spent + sum(last := once())) > REPEAT_MS:
                            break
            if len(self._failures) > before or max(last) > ONE_WAY_MS:
                break
        return times, peaks

    def _once(self, calls, way, kb, client, times, peaks, with_peaks=False):
        """Make each call, about values not yet asked about. Memory is that of the first time."""
        number, taken = next(self._numbers), []
        for call in calls:
            x = self._values(call, number)
            own = {"python": os.getpid(), "http": self.server.pid}.get(way)
            watched = {way: own, "database": database_pid(kb)} if with_peaks else {}
            for pid in filter(None, watched.values()):
                take_peak(pid)
            if call.needs == "name":
                client.choose_name(x.user)
            found = {}
            if way == "cli":
                ran = run(*GRAPHKB, "--json", *call.words(x), limit=self._limit)
                taken.append(ran.seconds * 1000)
                found[way] = ran.megabytes
            elif way == "python":
                taken.append(milliseconds(call.python, kb, x))
            else:
                taken.append(milliseconds(client, *call.request(x)))
            times[call.name, way].append(taken[-1])
            found |= {name: take_peak(pid) for name, pid in watched.items() if pid}
            for name, peak in found.items():
                peaks[call.name, name] = max(peak or 0, peaks.get((call.name, name), 0))
        return taken

    def _values(self, call, number):
        def drawn(offset):
            draw = self.draws[(number + offset) % len(self.draws)]
            return SimpleNamespace(**vars(draw), new=f"NEW{number}", folder=self.folder / "out")

        x = drawn(0)
        if call.rows:
            x.rows = [filled(own, drawn(n)) for n in range(call.times) for own in call.rows]
            x.file = self.folder / "rows.csv"
            pl.DataFrame(x.rows).write_csv(x.file)
        return x


def _later(times):
    return median(times[1:]) if times[1:] else None
