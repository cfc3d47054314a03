"""The lines that a file's rows add to their parents."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import polars as pl

from graphkb.bom.lines import Line
from graphkb.ingest import demand, repeats
from graphkb.ingest.fitted import split_partly_fitted
from graphkb.ingest.report import Report
from graphkb.ingest.sheets import ROW
from graphkb.ingest.structure import Structure, Tree


class Counted(NamedTuple):
    """`rows` is the file's row for each line. `has_ends` says that some were given an end date."""

    lines: list[Line]
    rows: list[int]
    has_ends: bool


def counted_lines(
    frame: pl.DataFrame,
    lines: list[Line],
    tree: Tree | None,
    structure: Structure,
    left_off: Sequence[frozenset[str]],
    report: Report,
) -> Counted:
    """Take a line for each row to the lines that count. `left_off` is as in `Fitting`."""
    rows = frame[ROW].to_list()
    above = structure.parents if tree is None else tree.above
    repeats.add_named_alternates(frame, lines, report)
    dropped = demand.repeated_in_plants(frame, lines, above, report)
    dropped |= repeats.fold_alternate_groups(frame, lines, above, report)
    dropped |= demand.fold_second_sources(frame, lines, above, dropped, report)
    if tree is None:
        dropped |= repeats.repeated_in_pairs(lines, rows, "level" in frame, report)
    else:
        dropped |= repeats.repeated_in_tree(lines, tree.above, rows, report)
        dropped |= {place for place, parent in enumerate(structure.parents) if parent is None}
    has_ends = demand.end_superseded(frame, lines, dropped, report)
    demand.open_lot_quantities(frame, lines, report)
    if dropped:
        lines, rows = _without(lines, dropped), _without(rows, dropped)
        left_off = _without(left_off, dropped)
    unknown = [row for line, row in zip(lines, rows, strict=True) if line.quantity is None]
    report.note("Lines with no usable quantity are kept, and flagged in totals", unknown)
    if any(left_off):
        lines, rows = split_partly_fitted(lines, rows, left_off, report)
    if "designators" in frame:
        demand.note_shared_designators(lines, rows, report)
    return Counted(lines, rows, has_ends)


def _without[Kept](values: Sequence[Kept], places: Collection[int]) -> list[Kept]:
    return [value for place, value in enumerate(values) if place not in places]
