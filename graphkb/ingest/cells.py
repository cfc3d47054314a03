"""Turning a column of text into values."""

from collections.abc import Callable, Collection, Mapping

import polars as pl

from graphkb.ingest.report import Report
from graphkb.ingest.sheets import ROW


def read_distinct[Value](
    frame: pl.DataFrame, column: str, read: Callable[[str], Value], report: Report
) -> dict[str, Value]:
    """The value of each distinct text in a column.

    A long column has few distinct texts, which keeps this quick. Where `read` raises ValueError,
    its message becomes a problem on each row that has the text.
    """
    values, faults = {}, {}
    for text in frame[column].drop_nulls().unique().to_list():
        try:
            values[text] = read(text)
        except ValueError as error:
            faults[text] = str(error)
    if faults:
        faulty = frame.select(ROW, column).filter(pl.col(column).is_in(list(faults)))
        for row, text in faulty.iter_rows():
            report.problem(faults[text], row, column)
    return values


def read_each[Value](
    frame: pl.DataFrame, column: str, read: Callable[[str], Value], blank: Value, report: Report
) -> list[Value]:
    """A value for each row: `blank` where the column is absent or the cell is blank or faulty."""
    if column not in frame:
        return [blank] * frame.height
    values = read_distinct(frame, column, read, report)
    return [values.get(text, blank) for text in frame[column].to_list()]


def looked_up(texts: pl.Expr, values: Mapping[str, object], dtype: type[pl.DataType]) -> pl.Expr:
    """Each text's entry in `values`, or null."""
    old, new = (
        pl.Series(list(values), dtype=pl.String),
        pl.Series(list(values.values()), dtype=dtype),
    )
    return texts.replace_strict(old, new, default=None, return_dtype=dtype)


def texts_of(frame: pl.DataFrame, column: str) -> list[str | None]:
    """A column's cells, which are all blank if the frame lacks it."""
    return frame[column].to_list() if column in frame else [None] * frame.height


def blank_placeholders(frame: pl.DataFrame, columns: Collection[str]) -> pl.DataFrame:
    """Replace `-` and `n/a` with null in those of the text `columns` that `frame` has."""
    return frame.with_columns(
        pl.when(~pl.col(column).str.contains(r"(?i)^(?:[-–—]+|n/a)$")).then(column)
        for column in columns
        if column in frame
    )


def blanked(frame: pl.DataFrame, column: str, is_blank: Callable[[str], bool]) -> pl.DataFrame:
    """The frame with those short texts of a column blanked that say nothing."""
    if column not in frame:
        return frame
    cells = frame[column]
    short = cells.filter((cells.str.len_bytes() <= 24) & ~cells.str.contains(r"\d")).unique()
    blanks = [text for text in short.to_list() if is_blank(text)]
    return (
        frame.with_columns(pl.when(~pl.col(column).is_in(blanks)).then(column)) if blanks else frame
    )
