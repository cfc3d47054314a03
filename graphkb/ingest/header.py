"""A header, and the rows below it under graphkb's column names."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import polars as pl

from graphkb.ingest import limits
from graphkb.ingest.error_values import NAN
from graphkb.ingest.headings import Claim, Matcher, Places, attribute_names, rivals
from graphkb.ingest.report import Report, listed, quoted
from graphkb.ingest.sheets import ROW, RULE, Cells, Sheet, column_letter
from graphkb.ingest.storable import check_property_names

ATTRIBUTE = "@"
"""Starts the name of an attribute's column in a frame, which keeps it apart from graphkb's."""

JOINER = "\x1f"
"""Joins the cells of a column that several headings feed."""

OVERFLOW = "_overflow"

_SAMPLE_ROWS = 500


@dataclass(frozen=True, slots=True)
class Header:
    """`headings` head the rows from `start` on, counted within the sheet's cells."""

    sheet: Sheet
    headings: Cells
    start: int

    @property
    def row(self) -> int | None:
        return None if self.sheet.headings else self.sheet.rows[self.start - 1]

    @property
    def width(self) -> int:
        return sum(1 for heading in self.headings if heading)

    def sample(self, place: int, end: int | None = None) -> list[str | None]:
        """The first cells of one column."""
        length = min(_SAMPLE_ROWS, (end or self.sheet.cells.height) - self.start)
        return self.sheet.cells.to_series(place).slice(self.start, length).to_list()

    def unused(self, places: Places) -> list[str | None]:
        used = {place for found in places.values() for place in found}
        return [heading for place, heading in enumerate(self.headings) if place not in used]

    def mapping(self, places: Places) -> dict[str, str]:
        return {
            column: ", ".join(self.headings[p] or f"column {column_letter(p)}" for p in found)
            for column, found in sorted(places.items(), key=lambda entry: entry[1])
        }


def candidate_headers(sheet: Sheet, header_row: int | None) -> list[Header]:
    """The rows that could be the header, from the top."""
    if sheet.headings:
        return [Header(sheet, sheet.headings, 0)]
    if header_row is not None:
        found = (sheet.rows == min(header_row, limits.ROWS + 1)).arg_true()
        return [Header(sheet, sheet.cells.row(place), place + 1) for place in found]
    return [Header(sheet, cells, place + 1) for place, cells in enumerate(sheet.top())]


def likeliest_header(
    sheets: Sequence[Sheet], matcher: Matcher, header_row: int | None, report: Report
) -> Header:
    """The row with the most known headings, of those that are wide enough to head a table."""
    headers = [header for sheet in sheets for header in candidate_headers(sheet, header_row)]
    if not headers:
        report.refuse(f"--header-row is {header_row}, and that row is empty.")
    widest = max(header.width for header in headers)

    def merit(header: Header) -> tuple[int, bool]:
        known, is_wide = matcher.recognise(header.headings), header.width * 2 > widest
        return known if is_wide or known > 1 else 0, is_wide

    return max(headers, key=merit)


def skip_titles(header: Header, report: Report) -> None:
    for place in range(max(header.start - 1, 0)):
        report.skip(header.sheet.rows[place], "above the header")


def check_rivals(
    header: Header,
    claims: Sequence[Claim],
    places: Places,
    columns: Collection[str],
    report: Report,
) -> None:
    """Refuse a header in which two headings have an equal right to one of `columns`."""
    cells = header.sheet.cells.slice(header.start)
    for column in (column for column in columns if column in places):
        chosen = places[column][0]
        others = [
            place
            for place in rivals(column, claims, places)
            if cells.to_series(place).count()
            and not cells.to_series(place).equals(cells.to_series(chosen))
        ]
        if others:
            headings = [header.headings[place] or "" for place in (chosen, *others)]
            example = (
                headings[1] if headings[1] != headings[0] else f"column {column_letter(chosen)}"
            )
            report.problem(
                f"{column} could be any of {listed(headings)}. Choose with --map, as in "
                f"--map {quoted(f'{column}={example}')}.",
                header.row,
            )
    report.check()


def body(
    header: Header,
    places: Places,
    reserved: Collection[str],
    report: Report,
    end: int | None = None,
    also_attributes: Collection[str] = (),
) -> pl.DataFrame:
    """The rows below a header: graphkb's columns, the attributes, `ROW` and `OVERFLOW`.

    `OVERFLOW` marks a row of text that has values beyond the header's last cell. Ruled lines and
    repeats of the header are left out, except in a format that names its own columns. This also
    sets `report.blanks`.
    """
    sheet, width = header.sheet, header.sheet.cells.width
    cells = sheet.cells.with_columns(sheet.rows)[header.start : end]
    if header.row is not None:
        cells = _without_furniture(cells, header, report)
    headed_width = width if sheet.widths is None else sheet.widths[header.start - 1]
    used = {p for name, found in places.items() if name not in also_attributes for p in found}
    kept = {
        place: heading
        for place, heading in enumerate(header.headings[:headed_width])
        if place not in used and (heading or cells.to_series(place).count())
    }
    names = attribute_names(kept, reserved, report)
    check_property_names(names.values(), header.row, report)
    attributes = [(name, [index]) for index, name in names.items()]
    report.blanks = sheet.blanks.name_columns([*places.items(), *attributes])
    beyond = [pl.nth(place).is_not_null() for place in range(headed_width, width)]
    return cells.select(
        *(_joined(found).alias(column) for column, found in places.items()),
        *(pl.nth(place).alias(ATTRIBUTE + name) for place, name in names.items()),
        pl.any_horizontal(pl.col(ROW).is_null(), *beyond).alias(OVERFLOW),
        ROW,
    )


def attributes_of(frame: pl.DataFrame) -> list[str]:
    return [name.removeprefix(ATTRIBUTE) for name in frame.columns if name.startswith(ATTRIBUTE)]


def check_overflow(frame: pl.DataFrame, report: Report) -> None:
    for row in frame.filter(OVERFLOW)[ROW]:
        report.problem(
            "it has more cells than the header. Put quotes around a value that holds the "
            "separator, or give the last column a heading.",
            row,
        )


def check_ids(frame: pl.DataFrame, column: str, report: Report) -> None:
    """An id is any text, unless it is too long or is plainly an accident."""
    id = pl.col(column)
    faults = {
        f"is longer than the limit of {limits.ID_LENGTH} characters": (
            id.str.len_chars() > limits.ID_LENGTH
        ),
        "holds a line break or another control character": id.str.contains(r"[\x00-\x1f]"),
        "is a missing value, not an id": id == NAN,
    }
    suspects = frame.select(ROW, column).filter(pl.any_horizontal(faults.values()))
    for fault, condition in faults.items() if suspects.height else ():
        for row, text in suspects.filter(condition).iter_rows():
            report.problem(f"{quoted(text)} {fault}.", row, column)


def _joined(places: Sequence[int]) -> pl.Expr:
    if len(places) == 1:
        return pl.nth(places[0])
    cells = [pl.nth(place) for place in sorted(places)]
    return pl.concat_str(cells, separator=JOINER, ignore_nulls=True).replace("", None)


def _without_furniture(cells: pl.DataFrame, header: Header, report: Report) -> pl.DataFrame:
    texts = pl.exclude(ROW)
    headed = [pl.nth(p).eq_missing(heading) for p, heading in enumerate(header.headings) if heading]
    kinds = {"a ruled line": pl.all_horizontal(texts.is_null() | texts.str.contains(RULE))}
    if len(headed) > 1:
        kinds["a repeat of the header"] = pl.all_horizontal(headed)
    marks = cells.select(**kinds)
    for reason in kinds:
        for row in cells[ROW].filter(marks[reason]):
            report.skip(row, reason)
    return cells.filter(~marks.select(pl.any_horizontal(pl.all())).to_series())
