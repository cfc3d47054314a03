"""Sequence numbers: where each area of the graph stands, and what each write changed.

A write takes its area's next number and leaves a `Change` node that lists the ids it touched. A
reader that knows an earlier position asks for just those ids.
"""

import uuid
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, get_args

from graphkb.errors import FormatError
from graphkb.store.database import Database, Transaction
from graphkb.store.ownership import ID_PREFIX, check_ownership

FORMAT = 2
CHANGES_KEPT = 1000
Area = Literal["items", "boms", "suppliers", "decisions", "events", "cases"]
ALL_AREAS: tuple[Area, ...] = get_args(Area)
# The areas that the indexes follow, and those that similarity depends on.
AREAS: tuple[Area, ...] = ("items", "boms")
SIMILARITY_AREAS: tuple[Area, ...] = (*AREAS, "decisions")
_STAGES = ("similarity", "recommendations", "sourcing")
_RECORDS = ("store", "weights", "build", "fingerprints", *_STAGES, *ALL_AREAS)


class Position(NamedTuple):
    """`token` is random. It tells apart two histories that reached the same number, as happens
    when a database is put back from a backup and written to again."""

    sequence: int = 0
    token: str = ""


@dataclass(frozen=True, slots=True)
class Head:
    """graphkb's `Meta` records at one moment. All are empty before the first write."""

    records: dict[str, dict[str, Any]]

    def __getitem__(self, name: str) -> dict[str, Any]:
        return self.records.get(meta_id(name), {})

    def position(self, area: Area) -> Position:
        return Position(self[area].get("sequence", 0), self[area].get("token", ""))


def meta_id(name: str) -> str:
    return ID_PREFIX + name


_RECORD_IDS = [meta_id(name) for name in _RECORDS]


def read_head(db: Database) -> Head:
    """Every operation starts here, so this is where the store's owner and format are checked."""
    return read_head_with(db, "null")[0]


def read_head_with(db: Database, expression: str, **parameters: Any) -> tuple[Head, Any]:
    """The head, and the value of one of graphkb's own Cypher expressions, in one round trip."""
    head, value = _read_records(db, expression, parameters)
    if (format := head["store"].get("format", FORMAT)) == FORMAT:
        return head, value
    if not db.migrate_on_first_use:
        raise FormatError(
            f"The store at {db.location} has format {format}, and this release of graphkb needs "
            f"format {FORMAT}. Back it up with `graphkb export DIR`, then run `graphkb migrate`."
        )
    db.migrate_on_first_use()
    return _read_records(db, expression, parameters)


def read_any_format(db: Database) -> Head:
    """Like `read_head`, but accept an older format as it is."""
    return _read_records(db, "null", {})[0]


def _read_records(db: Database, expression: str, parameters: dict[str, Any]) -> tuple[Head, Any]:
    [[records, value]] = db.read(
        "UNWIND $meta AS id MATCH (m:Meta {id: id}) WITH collect(properties(m)) AS records "
        f"RETURN records, {expression}",
        meta=_RECORD_IDS,
        **parameters,
    )
    head = Head({record["id"]: record for record in records})
    if not head["store"]:
        check_ownership(db)
    elif head["store"]["format"] > FORMAT:
        raise FormatError(
            f"The store at {db.location} has format {head['store']['format']}, and this release "
            f"of graphkb reads formats up to {FORMAT}. Upgrade graphkb."
        )
    return head, value


def item_with_head(db: Database, id: str) -> tuple[Head, dict[str, Any] | None]:
    expression = "COLLECT { MATCH (i:Item {id: $item}) RETURN properties(i) }"
    head, found = read_head_with(db, expression, item=id)
    return head, found[0] if found else None


def set_meta(tx: Transaction, name: str, **values: Any) -> None:
    tx.run("MERGE (m:Meta {id: $id}) SET m += $values", id=meta_id(name), values=values)


def record(tx: Transaction, area: Area, ids: Collection[str] | None) -> Position:
    """Take the area's next position for a write to `ids`. None means that anything may differ."""
    token = uuid.uuid4().hex
    [[sequence, previous]] = tx.run(
        """
        MERGE (m:Meta {id: $id})
        SET m.sequence = coalesce(m.sequence, 0) + 1
        RETURN m.sequence, coalesce(m.token, '')
        """,
        id=meta_id(area),
    )
    tx.run(
        """
        MATCH (m:Meta {id: $id})
        SET m.token = $token
        CREATE (:Change {id: $change, previous: $previous, count: $count, ids: $ids})
        WITH m
        MATCH (expired:Change {id: $expired})
        DELETE expired
        """,
        id=meta_id(area),
        token=token,
        previous=previous,
        change=_change_id(area, sequence),
        expired=_change_id(area, sequence - CHANGES_KEPT),
        count=None if ids is None else len(ids),
        ids=None if ids is None else list(ids),
    )
    if ids is None:
        rebase(tx, area)
    return Position(sequence, token)


def advance(tx: Transaction, area: Area) -> int:
    """Take the area's next number, for a write that its readers find without the journal."""
    [[sequence]] = tx.run(
        """
        MERGE (m:Meta {id: $id}) SET m.sequence = coalesce(m.sequence, 0) + 1, m.token = $token
        RETURN m.sequence
        """,
        id=meta_id(area),
        token=uuid.uuid4().hex,
    )
    return int(sequence)


def sequence_of(tx: Transaction, area: Area) -> int:
    rows = tx.run("MATCH (m:Meta {id: $id}) RETURN m.sequence", id=meta_id(area))
    return int(rows[0][0]) if rows else 0


def rebase(tx: Transaction, area: Area) -> None:
    """Make the area's position its basis: the point up to which a model of it is trained."""
    tx.run(
        "MATCH (m:Meta {id: $id}) SET m.basis = m.token, m.basis_sequence = m.sequence, "
        "m.since_basis = 0",
        id=meta_id(area),
    )


def changed_between(
    db: Database, area: Area, known: Position, current: Position, limit: int
) -> set[str] | None:
    """The ids written or deleted after `known`, or None if the reader has to start afresh.

    That is also the answer for more than `limit` ids, when reading everything is as quick.
    """
    if known == current:
        return set()
    if not 0 < current.sequence - known.sequence <= CHANGES_KEPT:
        return None
    ids = [_change_id(area, n) for n in range(known.sequence + 1, current.sequence + 1)]
    found = db.read(
        "UNWIND $ids AS id MATCH (c:Change {id: id}) RETURN c.id, c.previous, c.count", ids=ids
    )
    counts = [count for _, _, count in found if count is not None]
    follows = [ids[0], known.token] in (row[:2] for row in found)
    if not follows or len(counts) < len(ids) or sum(counts) > limit:
        return None
    lists = db.read("UNWIND $ids AS id MATCH (c:Change {id: id}) RETURN c.ids", ids=ids)
    return {id for (changed,) in lists for id in changed} if len(lists) == len(ids) else None


def _change_id(area: Area, sequence: int) -> str:
    return meta_id(f"{area}:{sequence}")
