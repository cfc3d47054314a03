"""Checks that reject input which a database server would fail on, before anything is written."""

from collections.abc import Iterable

import polars as pl

from graphkb.ingest import limits
from graphkb.ingest.report import Report, quoted
from graphkb.ingest.sheets import ROW


def check_property_names(names: Iterable[str], header_row: int | None, report: Report) -> None:
    """Report each of `names` that contains NUL, which Neo4j forbids in a property name."""
    for name in names:
        if "\0" in name:
            report.problem("the heading contains a NUL character (U+0000).", header_row, name)


def check_key_lengths(
    frame: pl.DataFrame,
    column: str,
    report: Report,
    prefix: str = "",
    separator: str | None = None,
) -> None:
    """Report each value of `column` that is too long to be indexed. `column` may be absent.

    The stored key is `prefix` and the value. With `separator`, a cell is a list of values.
    """
    if column not in frame:
        return
    max_bytes = limits.KEY_BYTES - len(prefix.encode())
    long_cells = frame.select(ROW, column).filter(pl.col(column).str.len_bytes() > max_bytes)
    for row, cell in long_cells.iter_rows():
        for value in map(str.strip, cell.split(separator) if separator else [cell]):
            if (byte_count := len(value.encode())) > max_bytes:
                message = (
                    f"{quoted(value)} has {byte_count:,} bytes in UTF-8, "
                    f"and the limit is {max_bytes:,}."
                )
                report.problem(message, row, column)
