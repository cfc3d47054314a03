"""A grid of text, which is what every format is turned into before anything is interpreted."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import polars as pl

from graphkb.ingest import limits
from graphkb.ingest.blanks import Blanks
from graphkb.ingest.report import Report

ROW = "_row"
RULE = r"^[-=_*~:+|`─ ]{3,}$"

# Besides white space, these are the invisible characters that exports leave around a value.
_PADDING = (
    " \t\r\n\v\f\0\x1a\x85\xa0\ufeff\u2028\u2029\u202f\u205f\u2060\u3000"
    "\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u200b\u200e\u200f"
)

Cells = Sequence[str | None]


@dataclass(frozen=True, slots=True)
class Sheet:
    """The rows that hold something, with cells trimmed and blank ones null.

    `cells` has a column for each of the file's, in order, and `rows` numbers its rows. `raw` is
    the same grid untrimmed, since indentation can carry a hierarchy. `headings` is set where the
    format itself names its columns. `widths` is how many cells each row of a text file has,
    where they differ. A sheet with no `separator` has numbers that a program spelled.
    """

    cells: pl.DataFrame
    raw: pl.DataFrame
    rows: pl.Series
    name: str | None = None
    headings: Sequence[str] | None = None
    widths: pl.Series | None = None
    encoding: str | None = None
    separator: str | None = None
    blanks: Blanks[int] = field(default_factory=Blanks)

    def top(self) -> list[Cells]:
        """The rows among which a header is looked for."""
        return list(self.cells.head(limits.ROWS_ABOVE_HEADER).rows())


def make_sheet(
    raw: pl.DataFrame,
    report: Report,
    rows: Sequence[int] | None = None,
    widths: Sequence[int] | None = None,
) -> Sheet:
    """Trim a frame of text and drop its blank rows. `rows` defaults to 1, 2, 3 and so on."""
    check_size(raw.height, raw.width, report)
    if not raw.width:
        return Sheet(raw, raw, pl.Series(ROW, [], pl.Int64))
    raw = raw.rename({name: str(place) for place, name in enumerate(raw.columns)})
    numbers = pl.Series(rows, dtype=pl.Int64) if rows else _count(raw.height)
    trimmed = pl.all().str.strip_chars(_PADDING)
    cells = raw.select(pl.when(trimmed != "").then(trimmed))
    _check_lengths(cells, numbers, report)
    filled = cells.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
    return Sheet(
        cells.filter(filled),
        raw.filter(filled),
        numbers.filter(filled).alias(ROW),
        widths=pl.Series(widths).filter(filled) if widths else None,
    )


def frame_of(rows: Sequence[Cells], report: Report) -> pl.DataFrame:
    """Rows of any length as a frame of text."""
    width = max(map(len, rows), default=0)
    check_size(len(rows), width, report)
    padded = [row if len(row) == width else [*row, *[None] * (width - len(row))] for row in rows]
    schema = {str(place): pl.String for place in range(width)}
    return pl.DataFrame(padded, schema=schema, orient="row") if width else pl.DataFrame()


def check_size(height: int, width: int, report: Report) -> None:
    for count, limit, what in (
        (height, limits.ROWS, "rows"),
        (width, limits.COLUMNS, "columns"),
        (height * width, limits.CELLS, "cells"),
    ):
        if count > limit:
            report.refuse(f"it has {count:,} {what}, and the limit is {limit:,}.")


def check_lines(text: str, report: Report) -> None:
    """Refuse too many lines before any memory is spent on splitting them."""
    check_size(max(text.count("\n"), text.count("\r")) - 1, 1, report)


def column_letter(place: int) -> str:
    """A column's name in a spreadsheet, where place 0 is A."""
    before, last = divmod(place, 26)
    return (column_letter(before - 1) if before else "") + chr(ord("A") + last)


def _count(height: int) -> pl.Series:
    return pl.int_range(1, height + 1, eager=True)


def _check_lengths(cells: pl.DataFrame, rows: pl.Series, report: Report) -> None:
    too_long = pl.any_horizontal(pl.all().str.len_bytes() > limits.CELL_LENGTH)
    for row in rows.filter(cells.select(too_long).to_series()):
        report.problem(f"a cell is longer than the limit of {limits.CELL_LENGTH:,} bytes.", row)
    if cells.width * limits.CELL_LENGTH > limits.ROW_BYTES:
        row_bytes = pl.sum_horizontal(pl.all().str.len_bytes().cast(pl.Int64))
        for row in rows.filter(cells.select(row_bytes > limits.ROW_BYTES).to_series()):
            report.problem(f"it is longer than the limit of {limits.ROW_BYTES:,} bytes.", row)
    report.check()
