"""Suppliers, what they supply, and the links between them, as checked tables."""

from collections.abc import Collection

import polars as pl

from graphkb.ingest import columns, prices
from graphkb.ingest.blanks import CLEAR, Update, merge_updates
from graphkb.ingest.cells import blank_placeholders, looked_up, read_distinct, texts_of
from graphkb.ingest.columns import ColumnTable
from graphkb.ingest.files import name_of
from graphkb.ingest.header import ATTRIBUTE, Header, attributes_of
from graphkb.ingest.headings import Claim, Matcher, Places
from graphkb.ingest.lead_times import with_days
from graphkb.ingest.money import with_money
from graphkb.ingest.numbers import Numbers, numbers_of
from graphkb.ingest.profiles import Vocabulary, vocabulary_for
from graphkb.ingest.quantities import read_quantity
from graphkb.ingest.report import Report, listed, quoted
from graphkb.ingest.sheets import ROW
from graphkb.ingest.source import ReadOptions, Source
from graphkb.ingest.storable import check_key_lengths
from graphkb.ingest.tables import SupplierTable
from graphkb.sourcing.capability_names import normalize_capability

SUPPLIER_COLUMNS = ("id", "name", "capabilities", "capability")
SUPPLY_COLUMNS = ("supplier", "item", "price", "price_unit", "currency", "lead_time_days")
LINK_COLUMNS = ("source", "target")
_IN_DOUBT = r"(?i)^(?:[-?]+|n/a)$"


def read_suppliers(
    source: Source, options: ReadOptions, offered: Collection[str] = ()
) -> SupplierTable:
    """A supplier may have several rows, as long as they agree on all but its capabilities.

    `offered` are the capabilities that are known already.
    """
    header, frame, vocabulary, report = columns.read_kind(
        "suppliers", SUPPLIER_COLUMNS, 1, source, options
    )
    frame = blank_placeholders(frame, SUPPLIER_COLUMNS[1:])
    check_key_lengths(frame, "capabilities", report, separator=";")
    check_key_lengths(frame, "capability", report)
    is_listed = "capabilities" in frame or "capability" in frame
    flags = [] if is_listed else _flag_columns(frame, offered, vocabulary, report)
    if "capabilities" in frame and not frame["capabilities"].str.contains(";").any():
        report.note(
            "A comma does not part capabilities. If these are lists, part them with ';'",
            frame[ROW].filter(frame["capabilities"].str.contains("[,，、]")).to_list(),
        )
    reading = columns.reading_of(header, frame.drop(ATTRIBUTE + name for name in flags), report)
    frame, rows = columns.finished(frame)
    table = SupplierTable(
        report.file, reading, len(rows), {}, _flagged(frame, flags, vocabulary), set()
    )
    capability_columns = {"capabilities", "capability", *flags}
    last_columns: dict[str, frozenset[str]] = {}
    for row, update in zip(rows, report.blanks.iter_updates(frame.drop(flags), rows), strict=True):
        id, present = update["id"], report.blanks.get_present_columns(row)
        if not capability_columns.isdisjoint(present):
            _move_capabilities(update, table)
        # Records with different keys apply in order, so only the others can disagree.
        if last_columns.get(id) == present:
            update = _reconcile_rows(table.suppliers[id], update, row, report)
        last_columns[id] = present
        table.suppliers[id] = merge_updates(table.suppliers.get(id, {}), update)
    report.check()
    table.cleared_ids.difference_update(id for id, names in table.capabilities.items() if names)
    return table


def _move_capabilities(update: Update, table: SupplierTable) -> None:
    """Remove the capability cells from one row's `update`, and add their names to `table`."""
    joined, single = update.pop("capabilities", None), update.pop("capability", None)
    if joined is CLEAR:
        table.cleared_ids.add(update["id"])
    names = [*(joined.split(";") if isinstance(joined, str) else ()), single]
    table.capabilities.setdefault(update["id"], []).extend(
        name.strip() for name in names if isinstance(name, str) and name.strip()
    )


def _reconcile_rows(earlier: Update, update: Update, row: int, report: Report) -> Update:
    """Return `update` without the columns that `earlier` gives. A different value is a problem."""
    given = {column: value for column, value in earlier.items() if isinstance(value, str)}
    for column, value in given.items():
        if update.get(column) not in (None, CLEAR, value):
            message = f"an earlier row of {update['id']} has {quoted(value)} here."
            report.problem(message, row, column)
    return {column: value for column, value in update.items() if column not in given}


def read_supply(source: Source, options: ReadOptions) -> ColumnTable:
    """`price` and `lead_time_days` are numbers.

    A supplier and an item appear together twice only in records with different keys.
    """
    header, frame, vocabulary, report = _supply_rows(source, options)
    frame = blank_placeholders(frame, ["price_unit", "currency"])
    measured = frame.select(name for name in ("price", "lead_time_days") if name in frame)
    numbers = numbers_of(header.sheet, options.decimal, measured)
    if "price" in frame:
        frame, signs = with_money(frame, "price", numbers, vocabulary, report)
        frame = prices.with_currency(frame, "price", signs, vocabulary, report)
        frame = _with_counts_out_of_units(frame, report)
        units = texts_of(frame, "price_unit")
        frame = prices.per_one(frame, "price", units, numbers, vocabulary, report)
    if "lead_time_days" in frame:
        frame = with_days(frame, numbers, vocabulary, report)
    frame = _without_price_breaks(frame, numbers, vocabulary, report)
    advice = " Keep one, or if they are price breaks, head their quantities 'Min Qty'."
    frame = columns.without_repeats(frame, ["supplier", "item"], report, advice, allow_partial=True)
    report.check()
    reading = columns.reading_of(header, frame, report)
    return ColumnTable(report.file, reading, *columns.finished(frame), report.blanks)


def read_pairs(source: Source, options: ReadOptions) -> ColumnTable:
    """Every row, in order."""
    return columns.read_columns(source, LINK_COLUMNS, options, kind="links")


def read_links(source: Source, options: ReadOptions) -> ColumnTable:
    """A supplier's link to itself says nothing, and is skipped."""
    header, frame, _, report = columns.read_kind("links", LINK_COLUMNS, 2, source, options)
    is_loop = (frame["source"] == frame["target"]).fill_null(False)
    for row in frame[ROW].filter(is_loop):
        report.skip(row, "a link from a supplier to itself")
    advice = " Two suppliers have one link, so keep one of the rows."
    frame = columns.without_repeats(frame.filter(~is_loop), LINK_COLUMNS, report, advice)
    report.check()
    reading = columns.reading_of(header, frame, report)
    return ColumnTable(report.file, reading, *columns.finished(frame), report.blanks)


def _supply_rows(
    source: Source, options: ReadOptions
) -> tuple[Header, pl.DataFrame, Vocabulary, Report]:
    """As `read_kind`, with a column that may say how many a price is for."""
    names, required = SUPPLY_COLUMNS, SUPPLY_COLUMNS[:2]
    report = Report(name_of(source))
    vocabulary = vocabulary_for("supply", options.profile)
    matcher = Matcher([*names, "price_per"], names, vocabulary, options.columns)
    header = columns.find_header(source, required, matcher, options, report)
    claims = matcher.claims(header.headings)

    def fits(claim: Claim, _: Places) -> bool:
        return claim.column != "price_per" or prices.is_basis(header, claim, claims)

    frame = columns.read_rows(header, required, matcher, names, report, fits)
    return header, frame, vocabulary, report


def _flag_columns(
    frame: pl.DataFrame, offered: Collection[str], vocabulary: Vocabulary, report: Report
) -> list[str]:
    """Columns of yes and no are capabilities, unless there is only one, such as `approved`.

    One that is named after a known capability needs no second, and may be blank.
    """
    flags, offered_keys = [], set(map(normalize_capability, offered))
    for name in attributes_of(frame):
        cells = frame[ATTRIBUTE + name].drop_nulls().unique()
        texts = cells.filter(~cells.str.contains(_IN_DOUBT)).to_list()
        are_flags = all(vocabulary.means("yes", x) or vocabulary.means("no", x) for x in texts)
        if are_flags and (texts or normalize_capability(name) in offered_keys):
            flags.append(name)
    if len(flags) < 2:
        flags = [name for name in flags if normalize_capability(name) in offered_keys]
    if flags:
        report.note(f"The columns of yes and no are read as capabilities: {listed(flags)}")
    return flags


def _flagged(frame: pl.DataFrame, flags: list[str], vocabulary: Vocabulary) -> dict[str, list[str]]:
    """Column by column, since a wide table is nearly all noes."""
    found: dict[str, list[str]] = {}
    for name in flags:
        texts = frame[name].drop_nulls().unique()
        is_yes = frame[name].is_in([text for text in texts if vocabulary.means("yes", text)])
        for id in frame["id"].filter(is_yes).to_list():
            found.setdefault(id, []).append(name)
    return found


def _with_counts_out_of_units(frame: pl.DataFrame, report: Report) -> pl.DataFrame:
    """A price unit such as `100` or `100 m` also says how many the price is for.

    A bare count is in the item's own unit, so beside a price it clears a stored price unit.
    """
    if ("price_unit" in frame) == ("price_per" in frame):
        return frame
    count = r"^(\d[\d.,]*) ?"
    unit = pl.col("price_unit" if "price_unit" in frame else "price_per")
    unit = unit.str.replace("^(?i)per ", "")
    frame = frame.with_columns(
        price_unit=unit.str.replace(count, "").replace("", None), price_per=unit.str.extract(count)
    )
    is_bare = pl.all_horizontal(pl.col("price", "price_per").is_not_null())
    bare_rows = frame.filter(is_bare & pl.col("price_unit").is_null())[ROW]
    report.blanks = report.blanks.add_nulls("price_unit", bare_rows)
    return frame


def _without_price_breaks(
    frame: pl.DataFrame, numbers: Numbers, vocabulary: Vocabulary, report: Report
) -> pl.DataFrame:
    """An offer has one price, so of several breaks it keeps that for the smallest order."""
    names = [name for name in attributes_of(frame) if vocabulary.means("price_break", name)]
    offer = ("supplier", "item")
    if not names or not frame.select(offer).is_duplicated().any():
        return frame
    column = ATTRIBUTE + names[0]
    written = frame.select(ROW, pl.col(column).alias(names[0]))
    sizes = read_distinct(written, names[0], lambda t: read_quantity(t, numbers).number, report)
    size = looked_up(pl.col(column), sizes, pl.Float64)
    size = pl.when(pl.col(column).is_null()).then(0).otherwise(size)
    is_larger = (size > size.min().over(offer)).fill_null(False)
    for row in frame.filter(is_larger)[ROW]:
        report.skip(row, "a price for a larger order; that for the smallest is kept")
    return frame.filter(~is_larger)
