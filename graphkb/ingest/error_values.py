"""Spreadsheet error values, such as `#N/A`. A row that has one is rejected."""

import re
from collections.abc import Collection

import polars as pl

from graphkb.ingest.report import Report, quoted
from graphkb.ingest.sheets import ROW, Sheet, column_letter

NAN = "#NaN"
"""The text of a float NaN. It is a blank cell, except where an id or a quantity is required."""

# Most errors are `#`, a word in capitals, and `!` or `?`, in every language. The others are listed.
# The pattern must be valid both in `re` and in polars.
_CAPITAL = r"[^\W\da-z_]"
_UNPUNCTUATED = (
    *("[Nn]/[Aa]", "NV", "N/D", "N/B", "I/T", "Н/Д", "Δ/Υ", "YOK", "BRAK", "HIÁNYZIK"),
    *("NENÍ_K_DISPOZICI", "GETTING_DATA", "DATEN_ABRUFEN"),
)
_ERROR = (
    rf"#[¡¿]?{_CAPITAL}(?:{_CAPITAL}|[/_. ]){{1,24}}0?[!?]|#(?:{'|'.join(_UNPUNCTUATED)})"
    r"|(?:Err|Fehler) ?:5\d\d"
)
# An error is a whole cell, or one member of a `;` list.
_ERROR_CELL = rf"(?:^|; ?)(?:{_ERROR})(?:;|$)"


def is_error_value(text: str) -> bool:
    return re.search(_ERROR_CELL, text) is not None


def describe_error_value(text: str) -> str:
    return f"{quoted(text)} is a spreadsheet's error value. Correct the cell, or leave it blank."


def report_error_values(
    sheet: Sheet, headings: Collection[str | None], rows: pl.Series, report: Report
) -> None:
    """Report a problem for each cell in `rows` of `sheet` that holds an error value."""
    if not report.rejects_error_values:
        return
    for index, (heading, cells) in enumerate(zip(headings, sheet.cells, strict=False)):
        if _may_have_errors(cells) and (is_error := cells.str.contains(_ERROR_CELL)).any():
            errors = pl.DataFrame([sheet.rows, cells]).filter(is_error)
            column = heading or f"column {column_letter(index)}"
            for row, text in errors.filter(pl.col(ROW).is_in(rows.implode())).iter_rows():
                report.reject_cell(describe_error_value(text), row, column)


def blank_error_values(frame: pl.DataFrame, excluded: Collection[str]) -> pl.DataFrame:
    """Replace error values and `NAN` with null in all but the `excluded` columns."""
    names = [name for name in frame.columns if name not in excluded and not name.startswith("_")]
    cells = pl.col([name for name in names if _may_have_errors(frame[name])])
    is_value = (cells != NAN) & ~cells.str.contains(_ERROR_CELL)
    return frame.with_columns(pl.when(is_value).then(cells))


def _may_have_errors(cells: pl.Series) -> bool:
    """Search for literals, which is much faster than matching `_ERROR_CELL`."""
    return bool(cells.str.contains("#|:5").any())
