"""`load abbreviations`: a site's own short forms, which every search and comparison then reads."""

from collections.abc import Sequence

from graphkb.errors import InputError, Problem
from graphkb.ingest.blanks import CLEAR
from graphkb.ingest.columns import ColumnTable, read_columns
from graphkb.ingest.source import ReadOptions, Source
from graphkb.results.loading import LoadReport
from graphkb.services.loading import loading, read_all, rows_by_origin
from graphkb.services.value_changes import ChangeLog, compute_change
from graphkb.services.workspace import Workspace
from graphkb.similarity.abbreviations import key_of
from graphkb.store import abbreviations

MAX_ABBREVIATIONS = 20_000
MAX_WORDS = 8


def load_abbreviations(
    workspace: Workspace, sources: Sequence[Source], options: ReadOptions, dry_run: bool
) -> list[LoadReport]:
    """Add to the stored ones. Clearing a `meaning` removes the abbreviation."""
    tables = read_all(_read, sources, options)
    rows = rows_by_origin(sources, (len(table.rows) for table in tables))
    with loading(workspace, "abbreviations", rows, dry_run) as load:
        before = abbreviations.read(workspace.db)
        known = {key_of(short): (short, meaning) for short, meaning in before.items()}
        reports = [_apply(table, known, dry_run) for table in tables]
        if (after := dict(sorted(known.values()))) != before:
            load.commit(lambda tx: abbreviations.replace(tx, after))
    return reports


def _read(source: Source, options: ReadOptions) -> ColumnTable:
    table = read_columns(source, ["abbreviation"], options, ["meaning"])
    if "meaning" not in table.frame:
        raise InputError([Problem(table.file, "it has no column 'meaning'.")])
    problems = []
    first: dict[tuple[str, ...], tuple[int, str | None]] = {}
    for (short, meaning), row in zip(_pairs(table), table.rows, strict=True):
        for column, text in (("abbreviation", short), ("meaning", meaning)):
            if text is not None and not 0 < len(key_of(text)) <= MAX_WORDS:
                message = f"it must have from 1 to {MAX_WORDS} words."
                problems.append(Problem(table.file, message, row, column))
        earlier, known = first.setdefault(key_of(short), (row, meaning))
        if known != meaning:
            message = f"{short!r} has another meaning on row {earlier}."
            problems.append(Problem(table.file, message, row, "meaning"))
    if problems:
        raise InputError(problems)
    return table


def _pairs(table: ColumnTable) -> list[tuple[str, str | None]]:
    return table.frame.select("abbreviation", "meaning").rows()


def _apply(
    table: ColumnTable, known: dict[tuple[str, ...], tuple[str, str]], dry_run: bool
) -> LoadReport:
    before, log = dict(known), ChangeLog()
    for update in table.iter_updates():
        short, meaning = update["abbreviation"], update.get("meaning")
        if (key := key_of(short)) in known:
            stored = {"meaning": known[key][1]}
            log.record(short, stored, compute_change(stored, {"meaning": meaning}))
        if meaning is CLEAR:
            known.pop(key, None)
        elif meaning is not None:
            known[key] = (short, meaning)
    if len(known) > MAX_ABBREVIATIONS:
        message = f"a store holds at most {MAX_ABBREVIATIONS:,} abbreviations."
        raise InputError([Problem(table.file, message)])
    return LoadReport(
        table.file,
        "abbreviations",
        dry_run,
        len(table.rows),
        table.reading,
        entries_added=len(known.keys() - before.keys()),
        entries_changed=sum(known[key] != before[key] for key in known.keys() & before.keys()),
        entries_removed=len(before.keys() - known.keys()),
        **log.get_report_fields(),
    )
