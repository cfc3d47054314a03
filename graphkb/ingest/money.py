"""A column of costs or prices."""

import polars as pl

from graphkb.ingest.cells import looked_up, read_distinct
from graphkb.ingest.numbers import Numbers
from graphkb.ingest.profiles import Vocabulary
from graphkb.ingest.report import Report, quoted
from graphkb.ingest.sheets import ROW

# With a point, only the likes of 1.234 can be read in two ways.
_PLAIN_NUMBER = r"^[0-9]{1,15}(\.[0-9]+)?$"
_GROUPED_OR_NOT = r"^[1-9][0-9]{0,2}\.[0-9]{3}$"


def with_money(
    frame: pl.DataFrame, column: str, numbers: Numbers, vocabulary: Vocabulary, report: Report
) -> tuple[pl.DataFrame, pl.Series | None]:
    """The frame with `column` as numbers, and each row's currency sign if any row has one."""

    def read(text: str) -> tuple[float, str] | None:
        money = numbers.read_money(text)
        if money is None and not vocabulary.is_placeholder(text):
            raise ValueError(f"{quoted(text)} is not a {column}. Give a number, 0 or more.")
        return money

    cells = pl.col(column)
    is_plain = cells.str.contains(_PLAIN_NUMBER) & ~cells.str.contains(_GROUPED_OR_NOT)
    if numbers.chosen == ",":
        is_plain &= ~cells.str.contains(".", literal=True)
    written = frame.select(ROW, column).filter(~is_plain)
    read_ones = read_distinct(written, column, read, report)
    blanks = [text for text, money in read_ones.items() if money is None]
    blank_rows = written.filter(cells.is_in(blanks))[ROW].to_list()
    report.note(f"A {column} is not a number, and is read as blank", blank_rows)
    amounts = {text: money[0] for text, money in read_ones.items() if money}
    signs = {text: money[1] for text, money in read_ones.items() if money and money[1]}
    currencies = frame.select(looked_up(cells, signs, pl.String)).to_series() if signs else None
    plain = pl.when(is_plain).then(cells).cast(pl.Float64)
    return frame.with_columns(pl.coalesce(plain, looked_up(cells, amounts, pl.Float64))), currencies
