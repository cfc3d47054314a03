"""The tables of a BOM as one frame, with a row for each component."""

from collections.abc import Sequence

import polars as pl

from graphkb.ingest import header as headers
from graphkb.ingest.bom_columns import ALSO_ATTRIBUTES, ITEM_FACTS, RESERVED
from graphkb.ingest.bom_rows import component_rows, with_counted_designators
from graphkb.ingest.bom_tables import Table
from graphkb.ingest.demand import of_one_plant, with_marks
from graphkb.ingest.designators import count_designators, expand_designators
from graphkb.ingest.error_values import blank_error_values, report_error_values
from graphkb.ingest.header import OVERFLOW
from graphkb.ingest.headings import Matcher
from graphkb.ingest.identity import without_placeholders
from graphkb.ingest.namesakes import without_ditto_marks
from graphkb.ingest.parent_child import parent_child_rows, with_bare_ids
from graphkb.ingest.prices import note_unread_costs
from graphkb.ingest.report import Report, listed
from graphkb.ingest.revisions import with_owned_revisions
from graphkb.ingest.sheets import ROW
from graphkb.ingest.structure import INDENT

_NAMES = ("child", "name", "description", "value", "mpn")


def names_parents(table: Table) -> bool:
    """Whether each row gives its parent's id."""
    keyed = "parent_key" in table.places and "child_key" in table.places
    return "parent" in table.places and not keyed


def bom_frame(
    tables: Sequence[Table], matcher: Matcher, plant: str | None, report: Report
) -> pl.DataFrame:
    """The frame has `quantity` and `child` whether or not the file does."""
    report.headings = _mapping(tables)
    headers.skip_titles(tables[0].header, report)
    for table in tables[1:]:
        report.skip(table.header.row or 0, "another header")
    last = tables[-1]
    for row in last.header.sheet.rows.slice(last.end):
        report.skip(row, "outside the table that --header-row names")
    frames = [_components(table, matcher, plant, report) for table in tables]
    frames = _without_summaries(tables, frames, report)
    if not frames:
        report.refuse("it has a header but no component lines.")
    frame = pl.concat(frames, how="diagonal")
    report.headings = _mapping([table for table in tables if _reaches(table, frame[ROW][0])])
    if "_counted" in frame:
        report.note("Where there are no quantities, each line's designators were counted")
    return frame


def _reaches(table: Table, row: int) -> bool:
    return bool(table.header.sheet.rows[table.end - 1] >= row)


def _mapping(tables: Sequence[Table]) -> dict[str, str]:
    mapping: dict[str, str] = {}
    for table in tables:
        for column, heading in table.header.mapping(table.places).items():
            mapping.setdefault(column, heading)
    if "total_quantity" in mapping:
        mapping.setdefault("quantity", mapping["total_quantity"])
    return mapping


def _components(table: Table, matcher: Matcher, plant: str | None, report: Report) -> pl.DataFrame:
    vocabulary = matcher.vocabulary
    kept = (*ALSO_ATTRIBUTES, *ITEM_FACTS, "level") if names_parents(table) else ALSO_ATTRIBUTES
    frame = headers.body(table.header, table.places, RESERVED, report, table.end, kept)
    note_unread_costs(table.header, matcher.claims(table.header.headings), table.places, report)
    if "total_quantity" in frame:
        frame = frame.rename({"total_quantity": "quantity"})
    # Error values must not make a total or an unused template row look like a component.
    all_rows = frame = blank_error_values(frame, ["parent", "child", "quantity", "batch_size"])
    frame = without_placeholders(without_ditto_marks(frame, vocabulary, report), vocabulary)
    has_designators = "designators" in frame and frame["designators"].count()
    if has_designators and ("quantity" not in frame or not frame["quantity"].count()):
        frame = with_counted_designators(frame, report)
    for column in ("child", "quantity"):
        if column not in frame:
            frame = frame.with_columns(pl.lit(None, pl.String).alias(column))
    profiles = matcher.profiles_for(table.header.headings)
    frame = with_marks(of_one_plant(frame, plant, report), profiles)
    for profile in profiles:
        if profile.id_pattern:
            frame = with_bare_ids(frame, profile.id_pattern)
    frame = with_owned_revisions(frame, table.places, names_parents(table), vocabulary, report)
    if names_parents(table):
        frame = parent_child_rows(frame, vocabulary, report)
    else:
        frame = component_rows(_with_indents(frame, table), vocabulary, report)
    _check_overflow(frame, table, report)
    used_rows = frame[ROW]
    if names_parents(table):
        # A block's first row may have no component, and still give its parent's revision.
        parent_rows = all_rows.filter(pl.col("parent").is_in(frame["parent"].implode()))[ROW]
        used_rows = pl.concat([used_rows, parent_rows])
    report_error_values(table.header.sheet, table.header.headings, used_rows, report)
    return frame


def _with_indents(frame: pl.DataFrame, table: Table) -> pl.DataFrame:
    places = [table.places[column][0] for column in _NAMES if column in table.places]
    if not places:
        return frame
    sheet = table.header.sheet
    raw = sheet.raw.to_series(places[0]).slice(table.header.start, table.height)
    indents = (raw.str.len_chars() - raw.str.strip_chars_start().str.len_chars()).cast(pl.Int64)
    rows = sheet.rows.slice(table.header.start, table.height)
    return frame.with_columns(indents.filter(rows.is_in(frame[ROW].implode())).alias(INDENT))


def _check_overflow(frame: pl.DataFrame, table: Table, report: Report) -> None:
    """A row with too many cells has shifted, which is harmless only to the right of its quantity.

    A bare number after the quantity may be its decimals, as in 0,5.
    """
    shifted = frame.filter(OVERFLOW)
    if shifted.height and "quantity" in table.places and not names_parents(table):
        sheet, place = table.header.sheet, table.places["quantity"][0]
        cells = sheet.cells.filter(sheet.rows.is_in(shifted[ROW].implode()))
        is_split = pl.nth(place + 1).str.contains(r"^\d+\b").fill_null(False)
        intact = cells.select(pl.nth(place).str.contains(r"^[\d.]+$") & ~is_split).to_series()
        rows = shifted[ROW].filter(intact).to_list()
        report.note("Cells beyond the last heading were left out; check the text before them", rows)
        shifted = shifted.filter(~intact.fill_null(False))
    headers.check_overflow(shifted, report)


def _without_summaries(
    tables: Sequence[Table], frames: Sequence[pl.DataFrame], report: Report
) -> list[pl.DataFrame]:
    """Stacked tables are one list, unless they list the same parts twice."""
    kept = [(t, f) for t, f in zip(tables, frames, strict=True) if f.height]
    if len(kept) < 2:
        return [frame for _, frame in kept]
    rows = [table.header.row or 0 for table, _ in kept]
    if len({(names_parents(table), "level" in table.places) for table, _ in kept}) > 1:
        report.refuse(
            f"the tables at rows {listed(rows)} differ in shape. Choose one with --header-row."
        )
    *earlier, last = (frame for _, frame in kept)
    if not names_parents(kept[0][0]):
        if _designators([last]) and _designators([last]) == _designators(earlier):
            for row in (row for frame in earlier for row in frame[ROW]):
                report.skip(row, f"listed again in the table at row {rows[-1]}")
            return [last]
        if len(_names([last])) > 2 and _names([last]) >= _names(earlier):
            report.refuse(
                f"the table at row {rows[-1]} lists all the parts above it again, and may be their "
                f"sum. Choose one of the rows {listed(rows)} with --header-row."
            )
    report.note(f"The tables below the headers at rows {listed(rows)} were read as one list")
    return [*earlier, last]


def _designators(frames: Sequence[pl.DataFrame]) -> set[str]:
    texts = (t for frame in frames if "designators" in frame for t in frame["designators"] if t)
    return {one for text in texts if count_designators(text) for one in expand_designators(text)}


def _names(frames: Sequence[pl.DataFrame]) -> set[str]:
    names = (
        frame.select(pl.coalesce(c for c in _NAMES if c in frame)).to_series() for frame in frames
    )
    return {name for column in names for name in column if name}
