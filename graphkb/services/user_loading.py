"""`load users`."""

from collections.abc import Sequence
from functools import partial

from graphkb.ingest.blanks import Update, merge_updates
from graphkb.ingest.source import ReadOptions, Source
from graphkb.ingest.users import read_users
from graphkb.results.loading import LISTED, LoadReport
from graphkb.services.loading import loading, read_all, rows_by_origin
from graphkb.services.value_changes import ChangeLog, apply_change, compute_change
from graphkb.services.workspace import Workspace
from graphkb.store import items, users
from graphkb.store.batches import batches
from graphkb.store.database import Transaction
from graphkb.store.items import Properties
from graphkb.store.journal import record


def load_users(
    workspace: Workspace, sources: Sequence[Source], options: ReadOptions, dry_run: bool
) -> list[LoadReport]:
    tables = read_all(read_users, sources, options)
    rows = rows_by_origin(sources, (len(x.rows) for x in tables))
    with loading(workspace, "users", rows, dry_run) as load:
        known = users.fetch(workspace.db, sorted({id for x in tables for id in x.frame["id"]}))
        changes: dict[str, Properties] = {}
        reports = []
        for table in tables:
            updates: dict[str, Update] = {}
            for update in table.iter_updates():
                updates[update["id"]] = merge_updates(updates.get(update["id"], {}), update)
            created, updated, log = [id for id in updates if id not in known], 0, ChangeLog()
            for id, update in updates.items():
                stored = known.get(id, {})
                if change := compute_change(stored, update):
                    if stored:
                        updated += 1
                        log.record(id, stored, change)
                    known[id] = apply_change(stored, change)
                    changes.setdefault(id, {"id": id}).update(change)
            reports.append(
                LoadReport(
                    table.file,
                    "users",
                    dry_run,
                    len(table.rows),
                    table.reading,
                    created_ids=created[:LISTED],
                    users_created=len(created),
                    users_updated=updated,
                    **log.get_report_fields(),
                )
            )
        for batch in batches(changes.values(), items.weight):
            load.commit(partial(_write, batch))
    return reports


def _write(changes: list[Properties], tx: Transaction) -> None:
    record(tx, "events", None)
    users.upsert(tx, changes)
