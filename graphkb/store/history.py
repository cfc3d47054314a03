"""`Import` and `Build` nodes: what was loaded and computed, when, and with which settings."""

from datetime import UTC, datetime
from typing import Any

from graphkb.store.database import Database, Transaction
from graphkb.store.journal import meta_id


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def iso(milliseconds: int) -> str:
    return datetime.fromtimestamp(milliseconds / 1000, UTC).isoformat(timespec="milliseconds")


def begin_import(tx: Transaction, id: str, kind: str, source: str, **details: Any) -> None:
    tx.run(
        """
        CREATE (i:Import {id: $id, kind: $kind, source: $source, state: 'unfinished',
                          started: datetime($now)})
        SET i += $details
        """,
        id=meta_id(f"import:{id}"),
        kind=kind,
        source=source,
        now=now(),
        details=details,
    )


def finish_imports(tx: Transaction, ids: list[str]) -> None:
    tx.run(
        """
        UNWIND $ids AS id MATCH (i:Import {id: id})
        SET i.state = 'finished', i.finished = datetime($now)
        """,
        ids=[meta_id(f"import:{id}") for id in ids],
        now=now(),
    )


def unfinished_imports(db: Database) -> list[tuple[str, str, str]]:
    """The id, kind and source of each load that has begun to write and has not ended."""
    prefix = meta_id("import:")
    rows = db.read(
        """
        MATCH (i:Import {state: 'unfinished'}) WHERE i.id STARTS WITH $prefix
        RETURN i.id, i.kind, i.source ORDER BY i.source, i.id
        """,
        prefix=prefix,
    )
    return [(id.removeprefix(prefix), kind, source) for id, kind, source in rows]


def record_build(tx: Transaction, number: int, started: str, **details: Any) -> None:
    tx.run(
        """
        CREATE (b:Build {id: $id, number: $number, started: datetime($started),
                         finished: datetime($now)})
        SET b += $details
        """,
        id=meta_id(f"build:{number}"),
        number=number,
        started=started,
        now=now(),
        details=details,
    )


def import_sources(db: Database) -> set[str]:
    return {source for (source,) in db.read("MATCH (i:Import) RETURN DISTINCT i.source")}


def count_data_nodes(db: Database) -> int:
    """All the nodes, whoever made them, but for graphkb's topics, tags and bookkeeping."""
    [[count]] = db.read(
        """
        MATCH (n) WHERE NOT (n:Topic AND n._basis IS NOT NULL)
          AND NOT (n:Tag AND EXISTS { (n)<-[:INTERESTED_IN|FOLLOWS]-(:User) })
          AND NOT coalesce(toString(n.id), '') STARTS WITH $prefix
        RETURN count(n)
        """,
        prefix=meta_id(""),
    )
    return int(count)
