"""`load`."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from graphkb.api import GraphKB
from graphkb.cli.case_text import load_lines
from graphkb.cli.command import View, command, pairs
from graphkb.cli.reading import (
    Columns,
    Decimal,
    Encoding,
    HeaderRow,
    Profile,
    Sheet,
    reading_choice,
    reading_option,
)
from graphkb.cli.text import bold, facts, printable, shown, some
from graphkb.cli.value_changes import ClearBlanks, format_value_changes
from graphkb.results.loading import BomChange, LoadKind, LoadReport
from graphkb.results.reading import Reading
from graphkb.results.wording import count

_CHANGES_SHOWN = 10


def _cases(help: str, name: str, metavar: str) -> Any:
    return typer.Option(name, help=help, metavar=metavar, rich_help_panel="For cases")


@command()
def load(
    kb: GraphKB,
    kind: Annotated[LoadKind, typer.Argument(help="What the files hold.")],
    files: Annotated[
        list[Path], typer.Argument(help="CSV, TSV, xlsx, xls, ods, Parquet or JSON Lines.")
    ],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, but write nothing.")] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace capabilities, supply, links or cases.")
    ] = False,
    clear_blanks: ClearBlanks = False,
    personal_data: Annotated[
        bool, typer.Option("--personal-data", help="Store users' age and gender, and use them.")
    ] = False,
    parent: Annotated[str | None, reading_option("The root of a BOM that names none.")] = None,
    plant: Annotated[str | None, reading_option("The plant whose BOMs to read.")] = None,
    columns: Columns = None,
    sheet: Sheet = None,
    header_row: HeaderRow = None,
    profile: Profile = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    date_order: Annotated[
        str | None, reading_choice("date_order", "How to read 01/02/2027")
    ] = None,
    shape: Annotated[str | None, reading_choice("shape", "How a BOM shows its levels")] = None,
    quantities: Annotated[
        str | None, reading_choice("quantities", "What a BOM's levels count")
    ] = None,
    base: Annotated[str | None, _cases("The case base to load into.", "--base", "NAME")] = None,
    solution: Annotated[
        list[str] | None, _cases("A column to propose. Repeat for more.", "--solution", "COLUMN")
    ] = None,
    attributes: Annotated[
        list[str] | None, _cases("Match by these columns only.", "--attribute", "COLUMN")
    ] = None,
    types: Annotated[
        list[str] | None, _cases("number, choice, yes-no or ignore.", "--type", "COLUMN=TYPE")
    ] = None,
) -> View:
    """Load files into the graph. All are checked before anything is written.

    Example: graphkb load bom pump.xlsx --parent PUMP-100 --dry-run
    """
    reports = kb.load(
        kind,
        *files,
        dry_run=dry_run,
        replace=replace,
        clear_blanks=clear_blanks,
        personal_data=personal_data,
        parent=parent,
        plant=plant,
        columns=pairs("--map", columns),
        sheet=sheet,
        header_row=header_row,
        profile=profile,
        encoding=encoding,
        decimal=decimal,
        date_order=date_order,
        shape=shape,
        quantities=quantities,
        base=base,
        solution=solution or (),
        attributes=attributes or (),
        types=pairs("--type", types),
    )
    lines = [line for report in reports for line in ("", *_report(report))][1:]
    return View(reports, [*lines, *["", "This was a dry run: nothing was written."] * dry_run])


def _report(report: LoadReport) -> Iterator[str]:
    totals = count(report.rows, "line" if report.kind == "bom" else "row")
    if report.quantity_sum is not None:
        totals += f", whose quantities add up to {shown(report.quantity_sum)}"
    yield f"{bold(printable(report.file))}: {totals}"
    reading = report.reading
    summary = {
        "read as": _how(reading),
        "columns": [n if n == h else f"{n} = {h}" for n, h in reading.mapping.items()],
        "attributes": some(reading.attributes) * (not report.cases),
        "skipped": _skipped(reading),
        "roots": some(report.roots),
        "BOMs": _tally(
            new=report.boms_created, changed=report.boms_changed, unchanged=report.boms_unchanged
        ),
        "items": _tally(
            new=report.items_created, updated=report.items_updated, unchanged=report.items_unchanged
        ),
        "events": _tally(new=report.events_added, known=report.events_repeated),
        "users": _tally(new=report.users_created, updated=report.users_updated),
        "new users": some(report.created_ids, report.users_created) * (report.kind == "events"),
        "suppliers": _tally(new=report.suppliers_created, updated=report.suppliers_updated),
        "capabilities" if report.kind == "suppliers" else "entries": _tally(
            added=report.entries_added,
            changed=report.entries_changed,
            removed=report.entries_removed,
        ),
        "cases": report.cases
        and _tally(
            new=report.cases.created,
            updated=report.cases.updated,
            unchanged=report.cases.unchanged,
            removed=report.cases.removed,
        ),
        "values": _tally(
            changed=report.values_changed - report.values_cleared, cleared=report.values_cleared
        ),
        "new suppliers": some(report.created_ids, report.suppliers_created)
        * (report.kind in ("supply", "links")),
        "new items": some(report.created_ids, report.items_created) if report.kind == "bom" else "",
    }
    yield from (f"  {line}" for line in facts(summary))
    if report.boms_changed:
        yield from (f"  {_change(change)}" for change in report.changes[:_CHANGES_SHOWN])
    yield from format_value_changes(report.value_changes, report.values_changed)
    for note in (*reading.notes, *report.notes):
        yield f"  Note: {printable(note)}"
    if report.cases:
        yield from load_lines(report.cases)


def _how(reading: Reading) -> list[str]:
    choices = (
        reading.shape,
        reading.sheet and f"sheet {reading.sheet!r}",
        reading.header_row and f"headings in row {reading.header_row}",
        reading.encoding,
        reading.separator and f"separated by {reading.separator!r}",
    )
    return [str(choice) for choice in choices if choice]


def _skipped(reading: Reading) -> str:
    rows = defaultdict(list)
    for skipped in reading.skipped:
        rows[skipped.reason].append(str(skipped.row))
    return "; ".join(f"row {some(numbers)}: {reason}" for reason, numbers in rows.items())


def _tally(**counts: int) -> list[str]:
    return [f"{number:,} {state}" for state, number in counts.items() if number]


def _change(change: BomChange) -> str:
    listed = (("added", change.added), ("removed", change.removed), ("changed", change.changed))
    what = "; ".join(f"{verb} {some(ids, most=5)}" for verb, ids in listed if ids)
    return f"{printable(change.parent)}: {what or 'the order of the lines changed'}"
