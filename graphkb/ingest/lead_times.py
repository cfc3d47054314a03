"""Lead times, in days."""

import re

import polars as pl

from graphkb.ingest.cells import looked_up, read_distinct
from graphkb.ingest.numbers import Numbers, plain
from graphkb.ingest.profiles import Vocabulary
from graphkb.ingest.report import Report, quoted
from graphkb.ingest.sheets import ROW

COLUMN = "lead_time_days"

_DAYS_IN = {"working_days": 7 / 5, "weeks": 7, "months": 30, "days": 1}
_SPAN = re.compile(r"(?:(?P<least>[\d.,]+) ?(?:[-–~]|to) ?)?(?P<most>\d[\d.,]*) ?(?P<unit>\D*)")


def with_days(
    frame: pl.DataFrame, numbers: Numbers, vocabulary: Vocabulary, report: Report
) -> pl.DataFrame:
    """A cell's own unit, as in `6 weeks`, comes before that in the heading."""
    heading = report.headings[COLUMN]
    usual = _days_in(heading.replace("_", " "), vocabulary)

    def read(text: str) -> float | None:
        match = _SPAN.fullmatch(plain(text)) if len(text) < 100 else None
        number = numbers.read(match["most"] if match else text)
        length = _days_in(match["unit"], vocabulary) if match and match["unit"] else usual or 1
        if number is None or length is None:
            if vocabulary.is_placeholder(text):
                return None
            if heading == COLUMN:
                raise ValueError(f"{quoted(text)} is not a number of days.")
            unread.append(text)
            return None
        if match and match["least"]:
            report.note("Of a range of lead times, the longest is kept")
        if length != 1:
            report.note("Lead times in weeks, months or working days are kept in calendar days")
        elif usual is None and not (match and match["unit"]):
            report.note(
                f"{heading!r} is read as days. If it is in weeks, head it 'Lead Time (weeks)'"
            )
        return round(number * length, 9)

    unread: list[str] = []
    days = read_distinct(frame, COLUMN, read, report)
    rows = frame.filter(pl.col(COLUMN).is_in(unread))[ROW].to_list()
    report.note("A lead time is not a length of time, and is read as blank", rows)
    return frame.with_columns(looked_up(pl.col(COLUMN), days, pl.Float64))


def _days_in(text: str, vocabulary: Vocabulary) -> float | None:
    return next((days for unit, days in _DAYS_IN.items() if vocabulary.search(unit, text)), None)
