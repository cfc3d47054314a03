"""`load items`: bring the item master in line with a file, writing only what differs."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import polars as pl

from graphkb.bom.units import unit_of
from graphkb.errors import InputError, Problem
from graphkb.ingest.blanks import CLEAR, Update, merge_updates
from graphkb.ingest.items import read_items
from graphkb.ingest.source import ReadOptions, Source
from graphkb.ingest.tables import ItemTable
from graphkb.results.loading import LISTED, LoadReport
from graphkb.results.wording import first_few
from graphkb.services.loading import Load, loading, read_all, rows_by_origin
from graphkb.services.revisions import Revisions, adoption_notes
from graphkb.services.value_changes import ChangeLog, compute_change, drop_orphan_qualifiers
from graphkb.services.workspace import Workspace
from graphkb.store import items
from graphkb.store.batches import ahead, batches, overlapped
from graphkb.store.database import Database, Transaction
from graphkb.store.items import Packed, Properties
from graphkb.store.journal import record

_Read = Callable[[list[str]], dict[str, Properties]]


class _Comparison(NamedTuple):
    """A batch of `item_count` items. `changed` pairs each stored item with its change."""

    item_count: int
    new: list[Packed]
    changed: list[tuple[Properties, Properties]]
    kept_qualifier_ids: list[str]


def load_items(
    workspace: Workspace, sources: Sequence[Source], options: ReadOptions, dry_run: bool
) -> list[LoadReport]:
    tables = read_all(read_items, sources, options)
    rows = rows_by_origin(sources, (len(table.rows) for table in tables))
    with loading(workspace, "items", rows, dry_run) as load:
        is_empty = not items.any_items(workspace.db)
        ids = (id for table in tables for id in table.frame["id"].to_list())
        revisions = Revisions(workspace.db, () if is_empty else ids)
        targets = [_targets(table, revisions) for table in tables]
        revisions.adopt(load)
        # A dry run has renamed nothing, so it must look for adopted items under their old ids.
        former = {new: old for old, new in revisions.adopted.items() if dry_run}

        def read(ids: list[str]) -> dict[str, Properties]:
            if is_empty and len(tables) == 1:
                return {}
            return _stored(workspace.db, former, revisions, ids)

        reports = [
            _load(workspace, load, table, _build_updates(table, ids, revisions), read, dry_run)
            for table, ids in zip(tables, targets, strict=True)
        ]
    reports[0].notes.extend(adoption_notes(revisions.adopted))
    return reports


def _targets(table: ItemTable, revisions: Revisions) -> list[str]:
    """The node that each row is about."""
    given = table.frame.get_column("revision", default=pl.Series([None] * len(table.rows)))
    ids = table.frame["id"].to_list()
    revisions.add((id, revision) for id, revision in zip(ids, given, strict=True) if revision)
    if not revisions.known:
        return ids
    targets, problems = [], []
    last_rows: dict[str, int] = {}
    get_columns = table.blanks.get_present_columns
    for id, revision, row in zip(ids, given, table.rows, strict=True):
        target = f"{id}@{revision}" if revision else revisions.latest(id)
        if target in last_rows and get_columns(last_rows[target]) == get_columns(row):
            message = (
                f"this row and row {last_rows[target]} are both {target}: give each a revision."
            )
            problems.append(Problem(table.file, message, row, table.reading.mapping["id"]))
        last_rows[target] = row
        targets.append(target)
    if problems:
        raise InputError(problems)
    return targets


def _stored(
    db: Database, former: dict[str, str], revisions: Revisions, ids: list[str]
) -> dict[str, Properties]:
    found = items.fetch(db, [former.get(id, id) for id in ids])
    if not former:
        return found
    # Report the same changes as a real load, which renames an adopted item first.
    return {
        id: found[former.get(id, id)] | revisions.new.get(id, {}) | {"id": id}
        for id in ids
        if former.get(id, id) in found
    }


def _build_updates(table: ItemTable, ids: list[str], revisions: Revisions) -> Iterator[Update]:
    """Yield one update for each distinct id. `ids` has the node id of each row."""
    updates: Iterable[tuple[str, Update]] = zip(ids, table.iter_updates(), strict=True)
    if table.blanks.present:
        merged: dict[str, Update] = {}
        for id, update in updates:
            merged[id] = merge_updates(merged[id], update) if id in merged else update
        updates = merged.items()
    for id, update in updates:
        update.pop("revision", None)
        if (kind := update.pop("kind", None)) is CLEAR:
            update["_kind_declared"] = CLEAR
        elif kind is not None:
            update.update(kind=kind, _kind_declared=True)
        update.update(revisions.new.get(id, ()), id=id)
        yield update


def _load(
    workspace: Workspace,
    load: Load,
    table: ItemTable,
    updates: Iterator[Update],
    read: _Read,
    dry_run: bool,
) -> LoadReport:
    counts: Counter[str] = Counter()
    created_ids: list[str] = []
    kept_qualifier_ids: list[str] = []
    log = ChangeLog()
    may_clear = table.blanks.clear_blanks or bool(table.blanks.nulls)
    compare = partial(_compare, read=read, may_clear=may_clear)
    for batch in ahead(overlapped(compare, batches(updates, items.weight))):
        if batch.new or batch.changed:
            changes = [change | {"id": stored["id"]} for stored, change in batch.changed]
            load.commit(partial(_write, new=batch.new, changed=changes))
        for stored, change in batch.changed:
            is_kind_cleared = change.get("_kind_declared", True) is None
            log.record(stored["id"], stored, change | {"kind": None} if is_kind_cleared else change)
        counts.update(created=len(batch.new), updated=len(batch.changed), seen=batch.item_count)
        created_ids += [item[0] for item in batch.new[: LISTED - len(created_ids)]]
        kept_qualifier_ids += batch.kept_qualifier_ids
        workspace.progress(f"Loading {table.file}", counts["seen"], len(table.rows))
    kept = first_few(kept_qualifier_ids, 8)
    notes = [f"The cost is blank, so its currency and unit are kept too: {kept}."]
    return LoadReport(
        table.file,
        "items",
        dry_run,
        len(table.rows),
        table.reading,
        items_created=counts["created"],
        items_updated=counts["updated"],
        items_unchanged=counts["seen"] - counts["created"] - counts["updated"],
        created_ids=created_ids,
        notes=notes if kept_qualifier_ids else [],
        **log.get_report_fields(),
    )


def _compare(updates: list[Update], read: _Read, may_clear: bool) -> _Comparison:
    """`may_clear` is false if no update holds `CLEAR`, which spares new items a pass."""
    stored_items = read([update["id"] for update in updates])
    comparison = _Comparison(len(updates), [], [], [])
    for update in updates:
        if (stored := stored_items.get(update["id"])) is None:
            item = compute_change({}, update) if may_clear else update
            comparison.new.append(items.packed(item))
            continue
        qualifiers = ("currency", "unit") if _changes_unit(stored, update) else ("currency",)
        if drop_orphan_qualifiers(stored, update, "cost", qualifiers):
            comparison.kept_qualifier_ids.append(update["id"])
        if "_told_by" in stored:
            # Once the item master has described an item, no BOM corrects it.
            update["_told_by"] = CLEAR
        if change := compute_change(stored, update):
            comparison.changed.append((stored, change))
    return comparison


def _changes_unit(stored: Properties, update: Update) -> bool:
    """Another spelling of the stored unit is no change."""
    old, new = stored.get("unit"), update.get("unit")
    return isinstance(old, str) and isinstance(new, str) and unit_of(old) != unit_of(new)


def _write(tx: Transaction, new: list[Packed], changed: list[Properties]) -> None:
    items.create_packed(tx, new)
    items.update(tx, changed)
    items.refresh_kinds(tx, [item["id"] for item in changed if "_kind_declared" in item])
    record(tx, "items", [*(item[0] for item in new), *(item["id"] for item in changed)])
