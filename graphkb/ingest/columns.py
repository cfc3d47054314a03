"""Any file as a frame of text under graphkb's column names."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

import polars as pl

from graphkb.ingest import header as headers
from graphkb.ingest.blanks import Blanks, Update
from graphkb.ingest.error_values import blank_error_values, report_error_values
from graphkb.ingest.files import name_of, read_sheets
from graphkb.ingest.header import ATTRIBUTE, OVERFLOW, Header
from graphkb.ingest.headings import Fits, Matcher, missing
from graphkb.ingest.profiles import Vocabulary, vocabulary_for
from graphkb.ingest.report import Report, listed, quoted
from graphkb.ingest.sheets import ROW, Sheet
from graphkb.ingest.source import ReadOptions, Source
from graphkb.ingest.totals import is_total_label
from graphkb.results.reading import Reading

_FOOTER_ROWS = 10


@dataclass(frozen=True, slots=True)
class ColumnTable:
    """An empty cell of `frame` is null. `rows` is the file's row number for each of its rows."""

    file: str
    reading: Reading
    frame: pl.DataFrame
    rows: list[int]
    blanks: Blanks[str] = field(default_factory=Blanks)

    def iter_updates(self) -> Iterator[Update]:
        return self.blanks.iter_updates(self.frame, self.rows)


def read_columns(
    source: Source,
    required: Sequence[str],
    options: ReadOptions,
    optional: Sequence[str] = (),
    kind: str = "table",
) -> ColumnTable:
    """Read a table in which every row has a value in each `required` column.

    The frame has those columns, the `optional` ones that the file has, and the file's other
    columns as attributes. `kind` picks the sections of the loaders that give further headings.
    """
    names = [*required, *optional]
    header, frame, _, report = read_kind(kind, names, len(required), source, options)
    report.check()
    return ColumnTable(
        report.file, reading_of(header, frame, report), *finished(frame), report.blanks
    )


def read_kind(
    kind: str, names: Sequence[str], required: int, source: Source, options: ReadOptions
) -> tuple[Header, pl.DataFrame, Vocabulary, Report]:
    """For a reader that has more to check. The first `required` of `names` must be there."""
    report = Report(name_of(source), rejects_error_values=options.rejects_error_values)
    matcher = Matcher(names, names, vocabulary_for(kind, options.profile), options.columns)
    header = find_header(source, names[:required], matcher, options, report)
    frame = read_rows(header, names[:required], matcher, names, report)
    return header, frame, matcher.vocabulary, report


def find_header(
    source: Source, required: Sequence[str], matcher: Matcher, options: ReadOptions, report: Report
) -> Header:
    """The header of the one sheet that has the `required` columns."""
    matcher.check_names(report)
    sheets = read_sheets(source, options, matcher.recognise, report)
    usable = [h for sheet in sheets if (h := _header_with(required, sheet, matcher, options))]
    if not usable:
        header = headers.likeliest_header(sheets, matcher, options.header_row, report)
        matcher.check_mapped(header.headings, header.row, report)
        places = matcher.assign(matcher.claims(header.headings))
        for column in (column for column in required if column not in places):
            report.problem(missing(column, header.headings, header.unused(places)), header.row)
        report.check()
        usable = [header]
    if len(usable) > 1:
        names = listed((header.sheet.name or "" for header in usable), 30)
        report.refuse(f"the sheets {names} could each be meant. Choose one with --sheet.")
    return usable[0]


def read_rows(
    header: Header,
    required: Sequence[str],
    matcher: Matcher,
    reserved: Collection[str],
    report: Report,
    fits: Fits | None = None,
) -> pl.DataFrame:
    """The data rows, as `header.body` names their columns. Faults in them go to `report`."""
    matcher.check_mapped(header.headings, header.row, report)
    claims = matcher.claims(header.headings)
    places = matcher.assign(claims, fits)
    headers.check_rivals(header, claims, places, required, report)
    report.headings = header.mapping(places)
    headers.skip_titles(header, report)
    frame = headers.body(header, places, reserved, report)
    if header.row is not None:
        frame = without_footer(frame, required, matcher.vocabulary, report)
    if not frame.height:
        report.refuse("it has a header but no rows.")
    headers.check_overflow(frame, report)
    for column in required:
        for row in frame[ROW].filter(frame[column].is_null()):
            report.problem("it is blank.", row, column)
        headers.check_ids(frame, column, report)
    report_error_values(header.sheet, header.headings, frame[ROW], report)
    return blank_error_values(frame, required)


def without_repeats(
    frame: pl.DataFrame,
    key: Sequence[str],
    report: Report,
    advice: str = "",
    allow_partial: bool = False,
) -> pl.DataFrame:
    """A row that repeats another is dropped. One that contradicts it is a problem.

    With `allow_partial`, a record is only compared with the records of its `key` that directly
    precede it with the same columns. The others are kept, for the caller to apply in order.
    """
    if frame[key[0]].n_unique() == frame.height:
        return frame
    values = [column for column in frame.columns if not column.startswith("_")]
    run = pl.lit(0)
    if allow_partial and report.blanks.present:
        codes: dict[frozenset[str], int] = {}
        column_sets = map(report.blanks.get_present_columns, frame[ROW])
        frame = frame.with_columns(
            _run=pl.Series([codes.setdefault(x, len(codes)) for x in column_sets])
        )
        run = pl.col("_run").rle_id().over(key)
    marked = frame.with_columns(_run=run).with_columns(
        _first=pl.col(ROW).first().over(*key, "_run"),
        _is_new=pl.struct(*values, "_run").is_first_distinct(),
    )
    is_repeat = (pl.col("_first") != pl.col(ROW)) & pl.col(key[0]).is_not_null()
    repeats = marked.filter(is_repeat).select(ROW, "_first", "_is_new", *key)
    for row, first, differs, *names in repeats.iter_rows():
        if differs:
            named = " with ".join(quoted(name) for name in names if name)
            message = f"{named} is also on row {first}, with other values.{advice}"
            report.problem(message, row, key[0])
        else:
            report.skip(row, f"a repeat of row {first}")
    return marked.filter(~is_repeat).drop("_first", "_is_new", "_run")


def reading_of(
    header: Header, frame: pl.DataFrame, report: Report, shape: str | None = None
) -> Reading:
    return Reading(
        mapping=report.headings,
        attributes=headers.attributes_of(frame),
        shape=shape,
        sheet=header.sheet.name,
        header_row=header.row,
        encoding=header.sheet.encoding,
        separator=header.sheet.separator,
        skipped=report.skipped_in_order(),
        notes=report.notes,
    )


def finished(frame: pl.DataFrame) -> tuple[pl.DataFrame, list[int]]:
    """The frame as callers see it, and its row numbers."""
    public = frame.drop(ROW, OVERFLOW).rename(lambda name: name.removeprefix(ATTRIBUTE))
    return public, frame[ROW].to_list()


def _header_with(
    required: Sequence[str], sheet: Sheet, matcher: Matcher, options: ReadOptions
) -> Header | None:
    if not headers.candidate_headers(sheet, options.header_row):
        return None
    header = headers.likeliest_header([sheet], matcher, options.header_row, Report(""))
    places = matcher.assign(matcher.claims(header.headings))
    return header if all(column in places for column in required) else None


def without_footer(
    frame: pl.DataFrame, required: Sequence[str], vocabulary: Vocabulary, report: Report
) -> pl.DataFrame:
    """Drop closing totals and remarks. Anywhere else, `Total` is an id like any other."""
    texts = frame.drop(ROW, OVERFLOW)
    ids_have_spaces = frame[required[0]].head(max(frame.height - 2, 1)).str.contains(" ").any()
    height = frame.height
    while height > max(frame.height - _FOOTER_ROWS, 1):
        cells = [cell for cell in texts.row(height - 1) if cell]
        words = [cell for cell in cells if any(map(str.isalpha, cell))]
        if len(words) == 1 and texts.width > 1 and is_total_label(words[0], vocabulary):
            reason = "a total"
        elif len(cells) == 1 < texts.width and cells[0].count(" ") > 1 and not ids_have_spaces:
            reason = "a remark below the table"
        else:
            break
        height -= 1
        report.skip(frame[ROW][height], reason)
    return frame.head(height)
