"""Storing events, from files and as they happen. An event that is sent again counts once.

Live events do not wait for the writer's lease. Each such write first takes the area's next sequence
number, so they follow one another. A batch of a file locks only its own users, and its events carry
no number: readers find them when the load ends and moves the basis.
"""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from graphkb.errors import ConflictError, InputError, InvalidRequestError, Problem
from graphkb.ingest.events import (
    Event,
    EventTable,
    check_identities,
    clash,
    live_events,
    read_events,
)
from graphkb.ingest.report import Report
from graphkb.ingest.source import ReadOptions, Source
from graphkb.results.activity import Receipt
from graphkb.results.loading import LISTED, LoadReport
from graphkb.services.activity import count_events
from graphkb.services.arguments import MAX_EVENTS
from graphkb.services.interests import refresh_users
from graphkb.services.known_items import stored_ids
from graphkb.services.loading import loading, read_all, rows_by_origin
from graphkb.services.workspace import Workspace
from graphkb.store import events, users
from graphkb.store.batches import CHARACTERS_PER_ROW, batches
from graphkb.store.database import Database, Transaction
from graphkb.store.history import iso
from graphkb.store.journal import advance, read_head, rebase, record, sequence_of

# Live events retrain the recommender after each write while there are few, and then each time that
# they have grown by a share. Past the last number that takes long, and is left to `build`.
FEW_EVENTS, GROWTH, MANY_EVENTS = 1000, 1.05, 100_000
# A live event may have to wait for one batch, so these are smaller than other loads'.
_EVENTS_PER_WRITE = 5000


def load_events(
    workspace: Workspace, sources: Sequence[Source], options: ReadOptions, dry_run: bool
) -> list[LoadReport]:
    tables = read_all(read_events, sources, options)
    if len(tables) > 1:
        files = [(Report(x.file, x.reading.mapping), x.events) for x in tables]
        check_identities(files)
        for report, _ in files:
            report.check()
    rows = rows_by_origin(sources, (len(x.events) for x in tables))
    with loading(workspace, "events", rows, dry_run) as load:
        sequence = read_head(workspace.db).position("events").sequence
        seen: set[str] = set()
        fresh = [_fresh(workspace, table, seen) for table in tables]
        reports = _reports(workspace.db, tables, fresh, dry_run)
        ordered = sorted((event for some in fresh for event in some), key=lambda x: x.user)
        done = 0
        for batch in batches(() if dry_run else ordered, _weight, _EVENTS_PER_WRITE):
            done += len(batch)
            load.commit(partial(_write_batch, batch, sequence, done == len(ordered)))
            workspace.progress("Writing events", done, len(ordered))
    return reports


def record_events(workspace: Workspace, rows: Sequence[Mapping[str, Any]]) -> list[Receipt]:
    """All are stored, or none. Once the store is built, their users' edges follow at once."""
    if not isinstance(rows, Sequence) or not 0 < len(rows) <= MAX_EVENTS:
        raise InvalidRequestError(f"Send from 1 to {MAX_EVENTS:,} events at once, or load a file.")
    table, db = live_events(rows), workspace.db
    head = read_head(db)
    fresh = _fresh(workspace, table, set())
    written: set[int] = set()
    if fresh:
        workspace.prepare_live_writes(head)
        before, since = count_events(workspace, head)

        def write(tx: Transaction) -> set[int]:
            sequence = advance(tx, "events")
            users.lock(tx, list(_by_user(fresh)))
            stored = _write(tx, fresh, sequence, is_stale=True)
            latest = {user: list(map(_fields, own)) for user, own in _by_user(stored).items()}
            events.announce(tx, latest, sequence)
            if _is_time_to_train(before, before + since + len(fresh)):
                rebase(tx, "events")
            return {event.row for event in stored}

        written = workspace.write_live(write)
    # A sender that tries again may have been cut off before this step.
    refresh_users(workspace, head, sorted({event.user for event in table.events}))
    return [Receipt(event.id, event.row not in written) for event in table.events]


def _is_time_to_train(trained_on: int, total: int) -> bool:
    return total <= FEW_EVENTS or GROWTH * trained_on <= total <= MANY_EVENTS


def _fields(event: Event) -> list[Any]:
    """As the store gives them."""
    time = datetime.fromisoformat(event.time) - datetime.fromtimestamp(0, UTC)
    values = map((event.values or {}).get, ("dwell_seconds", "rating"))
    return [event.item, time // timedelta(milliseconds=1), event.type, *values]


def _fresh(workspace: Workspace, table: EventTable, seen: set[str]) -> list[Event]:
    """The events that are neither stored nor `seen`, with their items' ids as stored."""
    given, mapping = table.events, table.reading.mapping
    rows = [event.row for event in given]
    items = stored_ids(workspace, [x.item for x in given], rows, table.file, mapping["item"])
    stored = _stored(workspace.db, given)
    if problems := [
        Problem(
            table.file, clash(x, "a stored event"), x.row, mapping["id" if x.is_named else "time"]
        )
        for x in given
        if stored.get(x.id, x.digest) != x.digest
    ]:
        raise InputError(problems)
    fresh = []
    for event, item in zip(given, items, strict=True):
        if event.id not in stored and event.id not in seen:
            seen.add(event.id)
            fresh.append(event if item == event.item else event._replace(item=item))
    return fresh


def _stored(db: Database | Transaction, given: Sequence[Event]) -> dict[str, int]:
    spans = {
        user: (min(x.time for x in own), max(x.time for x in own))
        for user, own in _by_user(given).items()
    }
    return events.digests(db, spans, [event.id for event in given if event.is_named])


def _reports(
    db: Database, tables: Sequence[EventTable], fresh: Sequence[list[Event]], dry_run: bool
) -> list[LoadReport]:
    known = set(users.fetch(db, sorted({event.user for some in fresh for event in some})))
    reports = []
    for table, own in zip(tables, fresh, strict=True):
        created = [id for id in dict.fromkeys(event.user for event in own) if id not in known]
        known.update(created)
        reports.append(
            LoadReport(
                table.file,
                "events",
                dry_run,
                len(table.events),
                table.reading,
                created_ids=created[:LISTED],
                users_created=len(created),
                events_added=len(own),
                events_repeated=len(table.events) - len(own),
            )
        )
    return reports


def _write_batch(batch: list[Event], checked_at: int, is_last: bool, tx: Transaction) -> None:
    users.lock(tx, list(_by_user(batch)))
    _write(tx, batch, None, sequence_of(tx, "events") != checked_at)
    if is_last:
        record(tx, "events", None)


def _write(
    tx: Transaction, fresh: list[Event], sequence: int | None, is_stale: bool
) -> list[Event]:
    """Return the events that were stored. If their check `is_stale`, some may be there by now."""
    if is_stale:
        stored = _stored(tx, fresh)
        for event in (x for x in fresh if stored.get(x.id, x.digest) != x.digest):
            raise ConflictError(f"Row {event.row}: {clash(event, 'an event sent meanwhile')}")
        fresh = [event for event in fresh if event.id not in stored]
    rows = {
        user: [
            [x.item, x.id, x.type, x.time, x.digest, x.id if x.is_named else None, x.values]
            for x in own
        ]
        for user, own in _by_user(fresh).items()
    }
    if events.create(tx, rows, sequence) != len(fresh):
        raise ConflictError("An item of these events has just been deleted. Nothing was written.")
    if changing := _by_user(x for x in fresh if x.type in ("follow", "unfollow")):
        last = events.following(tx, {id: [x.item for x in own] for id, own in changing.items()})
        since = {
            pair: iso(time) if type == "follow" else None for pair, (time, type) in last.items()
        }
        users.set_follows(tx, "Item", since)
    return fresh


def _by_user(given: Iterable[Event]) -> dict[str, list[Event]]:
    grouped: dict[str, list[Event]] = {}
    for event in given:
        grouped.setdefault(event.user, []).append(event)
    return grouped


def _weight(event: Event) -> float:
    return 1 + (len(str(event.values)) / CHARACTERS_PER_ROW if event.values else 0)
