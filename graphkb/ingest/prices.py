"""What a price is in and what it is for: its currency, and how many pieces it buys."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress

import polars as pl

from graphkb.bom.units import is_unit, unit_of
from graphkb.ingest.cells import blanked, looked_up, texts_of
from graphkb.ingest.header import Header
from graphkb.ingest.headings import Claim, Places
from graphkb.ingest.numbers import AmbiguousError, Numbers, numbers_of
from graphkb.ingest.profiles import Vocabulary
from graphkb.ingest.quantities import read_quantity
from graphkb.ingest.report import Report, quoted
from graphkb.ingest.sheets import ROW

COLUMNS = ("currency", "price_per")

_PER = re.compile(r"^(?:per\b|/) ?", re.IGNORECASE)
_BASIS = re.compile(r"\d+([.,' ]\d{3})*([.,]0+)?(?! ?[\d.,])")


def with_currency(
    frame: pl.DataFrame,
    column: str,
    signs: pl.Series | None,
    vocabulary: Vocabulary,
    report: Report,
) -> pl.DataFrame:
    """Fill the blanks of `currency` from the prices' own signs, and then from their heading."""
    frame = blanked(
        frame,
        "currency",
        lambda text: vocabulary.is_placeholder(text) and not vocabulary.search("currency", text),
    )
    sources = [pl.col("currency")] if "currency" in frame else []
    if signs is not None:
        sources.append(pl.lit(signs))
    if match := vocabulary.search("currency", report.headings[column]):
        sources.append(
            pl.when(pl.col(column).is_not_null()).then(pl.lit(match["currency"].upper()))
        )
    return frame.with_columns(currency=pl.coalesce(sources)) if sources else frame


def per_one(
    frame: pl.DataFrame,
    column: str,
    units: Sequence[str | None],
    numbers: Numbers,
    vocabulary: Vocabulary,
    report: Report,
) -> pl.DataFrame:
    """Divide the prices in `column` by the number that `price_per` or their heading gives.

    A price for something other than the row's unit, such as a pack, is read as blank.
    """
    match = vocabulary.search("price_per", report.headings[column])
    if "price_per" not in frame and not match:
        return frame
    usual = re.sub("[.,](?=000)", "", match["count"]) if match else None
    texts = [text or usual for text in texts_of(frame, "price_per")]
    counts = {
        (text, unit): _count(text, unit, numbers, vocabulary)
        for text, unit in set(zip(texts, units, strict=True))
    }
    divisors = pl.Series(
        [counts[pair] for pair in zip(texts, units, strict=True)], dtype=pl.Float64
    )
    rows, is_priced = frame[ROW], frame[column].is_not_null()
    report.note(
        f"A {column} is for several, and was divided by their number",
        rows.filter(is_priced & (divisors != 1)).to_list(),
    )
    report.note(
        f"A {column} is not for a number of the row's unit, and is read as blank",
        rows.filter(is_priced & divisors.is_null()).to_list(),
    )
    each = (frame[column] / divisors).round_sig_figs(12)
    kept = pl.when(divisors == 1).then(column).otherwise(each)
    return frame.with_columns(kept.alias(column)).drop("price_per", strict=False)


def with_line_costs(
    frame: pl.DataFrame,
    units: Sequence[str | None],
    numbers: Numbers,
    vocabulary: Vocabulary,
    report: Report,
) -> pl.DataFrame:
    """A BOM's `cost` as a number for one piece, with its `currency`.

    A cost that cannot be read is left out. Its text stays on the line, as an attribute.
    """
    if "cost" not in frame:
        return frame.drop("currency", strict=False)
    read = {text: _money(text, numbers) for text in frame["cost"].drop_nulls().unique()}
    amounts = {text: money[0] for text, money in read.items() if money and money[0]}
    signs = {text: money[1] for text, money in read.items() if money and money[1]}
    written = frame.select(looked_up(pl.col("cost"), signs, pl.String)).to_series()
    frame = with_currency(frame, "cost", written, vocabulary, report)
    # A price per metre and a line in millimetres would not mean the same unit.
    is_counted = pl.Series([unit_of(unit) == unit_of(None) for unit in units])
    frame = frame.with_columns(
        cost=pl.when(is_counted).then(looked_up(pl.col("cost"), amounts, pl.Float64))
    )
    return per_one(frame, "cost", units, numbers, vocabulary, report)


def is_basis(header: Header, claim: Claim, claims: Sequence[Claim]) -> bool:
    """`Price Unit` says how many a price is for, unless it is `Price/Unit`, the price itself."""
    texts = [_PER.sub("", text) for text in header.sample(claim.place) if text]
    has_price = any(c.column in ("cost", "price") and c.place != claim.place for c in claims)
    fitting = sum(bool(_BASIS.match(text)) or is_unit(text) for text in texts)
    is_ratio = "/" in (header.headings[claim.place] or "")
    return has_price and not is_ratio and fitting * 2 >= len(texts)


def is_for_one(header: Header, end: int | None, place: int, places: Places) -> bool:
    """Whether a BOM's `Price` is plainly that of one piece, rather than of the whole line.

    That shows in a column of totals, and makes no difference where every quantity is 1.
    """
    if "quantity" not in places:
        return False
    numbers = numbers_of(header.sheet, None, header.sheet.cells.select(pl.nth(place)))

    def amounts(at: int) -> list[float]:
        return [(_money(text or "", numbers) or (0, ""))[0] for text in header.sample(at, end)]

    prices, counts = amounts(place), amounts(places["quantity"][0])
    cells = header.sample(places["quantity"][0], end)
    priced = [row for row, price in enumerate(prices) if price and cells[row]]
    several = [row for row in priced if counts[row] != 1]
    if not several:
        return bool(priced) and (end or header.sheet.cells.height) - header.start <= len(cells)
    for other in set(range(len(header.headings))) - {place, places["quantity"][0]}:
        totals = amounts(other)
        agreeing = sum(
            counts[row] > 0 and math.isclose(totals[row], prices[row] * counts[row], rel_tol=0.01)
            for row in several
        )
        if agreeing >= 0.8 * len(several):
            return True
    return False


def note_unread_costs(
    header: Header, claims: Sequence[Claim], places: Places, report: Report
) -> None:
    """Tell of a heading that may hold the costs, but was not clearly enough so to be read."""
    unused = header.unused(places)
    for claim in claims if "cost" not in places else ():
        heading = header.headings[claim.place] or ""
        if claim.column == "cost" and heading in unused and any(header.sample(claim.place)):
            report.note(
                f"{heading!r} is only an attribute. If it is what one unit costs, say "
                f"--map {quoted(f'cost={heading}')}"
            )


def _money(text: str, numbers: Numbers) -> tuple[float, str] | None:
    with suppress(AmbiguousError):
        return numbers.read_money(text)
    return None


def _count(
    text: str | None, unit: str | None, numbers: Numbers, vocabulary: Vocabulary
) -> float | None:
    """How many of `unit` a basis such as `100`, `per 1,000 pcs` or `kg` is."""
    if text is None or vocabulary.is_placeholder(text):
        return 1
    text = _PER.sub("", text)
    with suppress(AmbiguousError):
        count, named, _ = (1.0, text, None) if is_unit(text) else read_quantity(text, numbers)
        basis, own = unit_of(named or unit), unit_of(unit)
        if count and basis.base == own.base:
            return float(count * basis.factor / own.factor)
    return None
