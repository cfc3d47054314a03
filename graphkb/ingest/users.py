"""Users as a checked table."""

import polars as pl

from graphkb.ingest import columns
from graphkb.ingest.cells import blank_placeholders
from graphkb.ingest.columns import ColumnTable
from graphkb.ingest.header import ATTRIBUTE
from graphkb.ingest.profiles import Vocabulary, fold
from graphkb.ingest.report import Report, listed
from graphkb.ingest.source import ReadOptions, Source
from graphkb.ingest.storable import check_key_lengths

COLUMNS = ("id", "title", "factory", "age", "gender")


def read_users(source: Source, options: ReadOptions) -> ColumnTable:
    """Age, gender and a date of birth are left out, unless `personal_data` is on."""
    header, frame, vocabulary, report = columns.read_kind("users", COLUMNS, 1, source, options)
    if not options.personal_data:
        advice = "To store and use it, add --personal-data"
        frame = without_personal_data(frame, vocabulary, report, advice)
    # `build` stores each of these as the id of a Tag.
    for column in COLUMNS[1:]:
        check_key_lengths(frame, column, report, prefix=f"{column}:")
    frame = blank_placeholders(frame, COLUMNS[1:])
    frame = columns.without_repeats(frame, ["id"], report, allow_partial=True)
    report.check()
    reading = columns.reading_of(header, frame, report)
    return ColumnTable(report.file, reading, *columns.finished(frame), report.blanks)


def is_personal(heading: str, vocabulary: Vocabulary) -> bool:
    return bool(vocabulary.search("personal", fold(heading)))


def without_personal_data(
    frame: pl.DataFrame, vocabulary: Vocabulary, report: Report, advice: str
) -> pl.DataFrame:
    """The frame without its columns of age, gender and birth, which `report` gets a note of."""
    names = {column: column.removeprefix(ATTRIBUTE) for column in frame.columns}
    personal = {
        column: report.headings.get(column, name)
        for column, name in names.items()
        if is_personal(name, vocabulary)
    }
    if personal:
        report.headings = {k: v for k, v in report.headings.items() if k not in personal}
        report.note(f"Personal data was left out: {listed(personal.values())}. {advice}")
    return frame.drop(personal)
