"""Finds facts that were edited directly in Cypher, and adds them to the journal.

Each build hashes all facts and compares them with the hashes from the build before. The store has
a digest for each area, and the cache a hash for each id. Without that, a whole area is journalled.
"""

from functools import partial
from itertools import batched

import numpy as np

from graphkb.services.progress import stepping
from graphkb.services.workspace import Workspace
from graphkb.similarity.texts import Texts
from graphkb.store import items
from graphkb.store.batches import ROWS_PER_WRITE
from graphkb.store.database import Transaction
from graphkb.store.fingerprints import KINDS, Fingerprints, get_digest, read_fingerprints
from graphkb.store.journal import (
    AREAS,
    Area,
    Head,
    Position,
    changed_between,
    meta_id,
    read_head,
    record,
    set_meta,
)
from graphkb.store.lease import Writer

_RECORD = "fingerprints"
# Above this many changed ids and a quarter of all, readers are quicker to start afresh.
_MIN_LISTED_IDS = 1000


def record_external_edits(workspace: Workspace, writer: Writer, full: bool) -> None:
    """Journal all that may differ from what readers have indexed, or with `full` everything."""
    changed_areas = _record_changes(workspace, writer, full)
    if changed_areas & set(AREAS) and _refresh_kinds(writer):
        _record_changes(workspace, writer, full=False)


def _record_changes(workspace: Workspace, writer: Writer, full: bool) -> set[Area]:
    head = read_head(workspace.db)
    advance = stepping(workspace.progress, "Checking for edits made in Cypher", len(KINDS))
    changed_areas = set()
    for area, fingerprints in read_fingerprints(workspace.db, partial(advance, 1)).items():
        digest, cache_name = get_digest(fingerprints), f"{_RECORD}-{area}"
        is_changed = (digest, head.position(area)) != _get_last_scan(head, area)
        if is_changed or (full and head[area]):
            ids = None if full else _find_changed_ids(workspace, head, area, fingerprints)
            writer.commit(partial(_record_area, area, ids, digest))
            changed_areas.add(area)
            if area in AREAS:
                hashes = np.fromiter(fingerprints.values(), np.uint64)
                arrays = {**Texts.of(fingerprints).arrays("ids"), "hashes": hashes}
                workspace.saved.save(head, cache_name, digest, arrays)
    return changed_areas


def _get_last_scan(head: Head, area: Area) -> tuple[str, Position]:
    """Return the area's digest and journal position as the last build left them."""
    digest, sequence, token = head[_RECORD].get(area, (get_digest({}), "0", ""))
    return digest, Position(int(sequence), token)


def _find_changed_ids(
    workspace: Workspace, head: Head, area: Area, fingerprints: Fingerprints
) -> set[str] | None:
    """Return the ids to journal, or None for all.

    Ids that were journalled since the last scan are included even if their hash is as it was: a
    reader may have indexed a loaded value that an analyst then set back.
    """
    digest, position = _get_last_scan(head, area)
    cached = workspace.saved.load(head, f"{_RECORD}-{area}")
    if not cached or cached[0] != digest:
        return None
    limit = max(_MIN_LISTED_IDS, len(fingerprints) // 4)
    ids = changed_between(workspace.db, area, position, head.position(area), limit)
    if ids is None:
        return None
    old_ids, old_hashes = Texts.restore(cached[1], "ids").tolist(), cached[1]["hashes"].tolist()
    old = dict(zip(old_ids, old_hashes, strict=True))
    ids.update(id for id, _ in old.items() ^ fingerprints.items())
    return None if len(ids) > limit or meta_id("abbreviations") in ids else ids


def _record_area(area: Area, ids: set[str] | None, digest: str, tx: Transaction) -> None:
    batches = [None] if ids is None else list(batched(ids, ROWS_PER_WRITE, strict=False)) or [()]
    for batch in batches:
        position = record(tx, area, batch)
    # A list property has members of one type.
    set_meta(tx, _RECORD, **{area: [digest, str(position.sequence), position.token]})


def _refresh_kinds(writer: Writer) -> bool:
    """Correct the kinds of items whose BOMs were edited, and return whether any was wrong."""

    def refresh(ids: tuple[str, ...], tx: Transaction) -> bool:
        if changed := items.refresh_kinds(tx, ids):
            record(tx, "items", changed)
        return bool(changed)

    batches = batched(items.unsettled_ids(writer.db), ROWS_PER_WRITE, strict=False)
    return sum(writer.commit(partial(refresh, ids)) for ids in batches) > 0
