"""A table of past cases, or of requests. Its columns are the user's own, and stay text here."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from graphkb.ingest import columns
from graphkb.ingest import header as headers
from graphkb.ingest.error_values import blank_error_values, report_error_values
from graphkb.ingest.files import name_of, read_sheets
from graphkb.ingest.header import ATTRIBUTE
from graphkb.ingest.headings import Matcher
from graphkb.ingest.profiles import Vocabulary, fold, vocabulary_for
from graphkb.ingest.report import Report, quoted
from graphkb.ingest.sheets import ROW, Sheet
from graphkb.ingest.source import ReadOptions, Source
from graphkb.results.reading import Reading

_ID_DIGITS = 10


@dataclass(frozen=True, slots=True)
class CaseFile:
    """`frame` has `ROW` and the user's columns. `own` has `id` and `item`, if the file does."""

    frame: pl.DataFrame
    own: pl.DataFrame
    reading: Reading
    sheet: Sheet
    vocabulary: Vocabulary
    report: Report

    @property
    def headings(self) -> list[str]:
        return [name for name in self.frame.columns if name != ROW]

    @property
    def rows(self) -> list[int]:
        return self.frame[ROW].to_list()

    def ids(self) -> list[str]:
        """The file's own, or else made from each row's cells, so a second load changes nothing.

        The recipe is frozen. It ignores the order of rows and columns, and tells 5.0 from 5 no
        more than a spreadsheet does. A repeated row is a further case.
        """
        if "id" in self.own:
            return self.own["id"].to_list()
        cells = [
            f"{name}=" + pl.coalesce(_as_number(text).cast(pl.String), text)
            for place, name in sorted(enumerate(self.headings), key=lambda pair: pair[1])
            for text in [pl.nth(place)]
        ]
        texts = self.frame.select(pl.concat_str(cells, separator="\n", ignore_nulls=True))
        seen: Counter[str] = Counter()
        ids = []
        for text in texts.to_series().to_list():
            id = f"C-{hashlib.sha256(text.encode()).hexdigest()[:_ID_DIGITS]}"
            seen[id] += 1
            ids.append(id if seen[id] == 1 else f"{id}-{seen[id]}")
        return ids


def read_cases(
    source: Source,
    options: ReadOptions,
    expected: Sequence[str],
    reserved: Sequence[str] = (),
    are_requests: bool = False,
) -> CaseFile:
    """`expected` are the user's columns that are known already, which show where the header is.

    One that is called `item` is theirs, and no link. Requests need no ids, and may repeat them.
    Their last row may ask for just one thing, so it is never taken for a remark or a total.
    """
    report, vocabulary = Report(name_of(source)), vocabulary_for("cases", options.profile)
    own = ["id"] if "item" in map(fold, expected) else ["id", "item"]
    matcher = Matcher(own, own, vocabulary, options.columns)
    matcher.check_names(report)
    names = list(dict.fromkeys([*own, *expected]))
    finder = Matcher(names, names, vocabulary, options.columns)
    sheets = read_sheets(source, options, finder.recognise, report)
    header = headers.likeliest_header(sheets, finder, options.header_row, report)
    if len(sheets) > 1:
        report.note(f"Only the sheet {quoted(header.sheet.name or '')} was read. See --sheet")
    matcher.check_mapped(header.headings, header.row, report)
    places = matcher.assign(matcher.claims(header.headings))
    report.headings = header.mapping(places)
    headers.skip_titles(header, report)
    frame = headers.body(header, places, reserved, report)
    if header.row is not None and not are_requests:
        frame = columns.without_footer(frame, frame.columns[:1], vocabulary, report)
    if not frame.height or not headers.attributes_of(frame):
        report.refuse("it has no columns but ids." if frame.height else "it has no rows.")
    headers.check_overflow(frame, report)
    for name in headers.attributes_of(frame):
        # polars would read such a column name as a regular expression.
        if name.startswith("^") and name.endswith("$"):
            report.problem("a heading cannot start with ^ and end with $.", header.row, name)
    if "id" in frame and not are_requests:
        for row in frame[ROW].filter(frame["id"].is_null()):
            report.problem("it is blank.", row, "id")
        headers.check_ids(frame, "id", report)
        frame = columns.without_repeats(frame, ["id"], report)
    report_error_values(header.sheet, header.headings, frame[ROW], report)
    report.check()
    frame = blank_error_values(frame, ["id"])
    theirs = {name: frame[ATTRIBUTE + name] for name in headers.attributes_of(frame)}
    return CaseFile(
        pl.DataFrame(theirs | {ROW: frame[ROW]}),
        frame.select(*places, ROW),
        columns.reading_of(header, frame, report),
        header.sheet,
        vocabulary,
        report,
    )


def _as_number(text: pl.Expr) -> pl.Expr:
    return text.cast(pl.Float64, strict=False)
