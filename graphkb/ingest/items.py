"""An item master as a checked table."""

from collections.abc import Sequence
from functools import partial

import polars as pl

from graphkb.ingest import columns, prices
from graphkb.ingest.cells import blank_placeholders, looked_up, read_distinct, texts_of
from graphkb.ingest.files import name_of
from graphkb.ingest.header import ATTRIBUTE, Header, attributes_of, check_ids
from graphkb.ingest.headings import Claim, Matcher, Places, Tier
from graphkb.ingest.money import with_money
from graphkb.ingest.numbers import numbers_of
from graphkb.ingest.profiles import Vocabulary, vocabulary_for
from graphkb.ingest.report import Report, listed, quoted
from graphkb.ingest.source import ReadOptions, Source
from graphkb.ingest.tables import ItemTable

ITEM_COLUMNS = (
    *("id", "description", "kind", "mpn", "manufacturer", "category", "unit", "cost"),
    *("lifecycle", "procurement", "revision"),
)
RESERVED = (*ITEM_COLUMNS, "base_id", "currency")
_TEXT_COLUMNS = ("description", "mpn", "manufacturer", "category", "unit", "lifecycle")
OWN_VALUES = {"kind": ("part", "assembly", "product"), "procurement": ("make", "buy")}


def read_items(source: Source, options: ReadOptions) -> ItemTable:
    """Read an item master, or raise InputError with all that is wrong with it."""
    report = Report(name_of(source), rejects_error_values=options.rejects_error_values)
    vocabulary = vocabulary_for("items", options.profile)
    matcher = Matcher((*ITEM_COLUMNS, *prices.COLUMNS), ITEM_COLUMNS, vocabulary, options.columns)
    header = columns.find_header(source, ["id"], matcher, options, report)
    claims = matcher.claims(header.headings)
    fits = partial(_fits, header, claims, vocabulary)
    frame = columns.read_rows(header, ["id"], matcher, RESERVED, report, fits)
    frame = blank_placeholders(frame, _TEXT_COLUMNS)
    prices.note_unread_costs(header, claims, matcher.assign(claims, fits), report)
    for column in OWN_VALUES:
        if column in frame:
            frame = _with_own_values(frame, column, vocabulary, report)
    if "revision" in frame:
        check_ids(frame, "revision", report)
    if "cost" in frame:
        others = frame.select(ATTRIBUTE + name for name in attributes_of(frame))
        numbers = numbers_of(header.sheet, options.decimal, frame.select("cost"), others)
        frame, signs = with_money(frame, "cost", numbers, vocabulary, report)
        frame = prices.with_currency(frame, "cost", signs, vocabulary, report)
        frame = prices.per_one(frame, "cost", texts_of(frame, "unit"), numbers, vocabulary, report)
    if "currency" in frame:
        if "currency" not in report.headings:
            report.note("The costs' currency is kept as the attribute 'currency'")
        frame = frame.rename({"currency": f"{ATTRIBUTE}currency"})
    key = [column for column in ("id", "revision") if column in frame]
    frame = columns.without_repeats(frame, key, report, allow_partial=True)
    report.check()
    frame = frame.select(*(c for c in ITEM_COLUMNS if c in frame), pl.exclude(ITEM_COLUMNS))
    reading = columns.reading_of(header, frame, report)
    return ItemTable(report.file, reading, *columns.finished(frame), report.blanks)


def own_value(column: str, text: str, vocabulary: Vocabulary) -> str | None:
    """graphkb's word for a `kind` or a `procurement` as the file spells it."""
    return next((own for own in OWN_VALUES[column] if vocabulary.means(own, text)), None)


def _fits(
    header: Header, claims: Sequence[Claim], vocabulary: Vocabulary, claim: Claim, _: Places
) -> bool:
    """`Type` is the kind only if its cells are kinds, and `Price` may be what an item sells for."""
    if claim.column == "price_per":
        return prices.is_basis(header, claim, [c for c in claims if c.tier < Tier.MAYBE])
    if claim.column == "cost":
        return claim.tier < Tier.MAYBE
    if claim.column not in OWN_VALUES or claim.tier == Tier.OWN:
        return True
    texts = header.sheet.cells.to_series(claim.place).slice(header.start).drop_nulls().unique()
    return bool(len(texts)) and all(own_value(claim.column, text, vocabulary) for text in texts)


def _with_own_values(
    frame: pl.DataFrame, column: str, vocabulary: Vocabulary, report: Report
) -> pl.DataFrame:
    def read(text: str) -> str | None:
        value = own_value(column, text, vocabulary)
        if value is None and not vocabulary.is_placeholder(text):
            raise ValueError(f"{quoted(text)} is not one of {listed(OWN_VALUES[column])}.")
        return value

    values = read_distinct(frame, column, read, report)
    return frame.with_columns(looked_up(pl.col(column), values, pl.String))
