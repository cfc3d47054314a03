"""Users' decisions about duplicates: `SAME_AS` from a duplicate to the part that is kept, and
`DISTINCT_FROM`. Two items have at most one between them."""

from collections.abc import Sequence

from graphkb.results.duplicates import Decision
from graphkb.store.batches import collect
from graphkb.store.database import Database, Transaction
from graphkb.store.history import now

_TYPES = {"same": "SAME_AS", "distinct": "DISTINCT_FROM"}


def read(db: Database) -> list[Decision]:
    return [
        Decision(id, other, decision)  # type: ignore[arg-type]
        for decision, type in _TYPES.items()
        for id, other in sorted(db.read(f"MATCH (a:Item)-[:{type}]->(b:Item) RETURN a.id, b.id"))
    ]


def among(db: Database, ids: Sequence[str]) -> list[str]:
    """Those of `ids` that a decision is about."""
    cypher = """
        UNWIND $ids AS id MATCH (:Item {id: id})-[:SAME_AS|DISTINCT_FROM]-(:Item)
        RETURN collect(DISTINCT id)
    """
    return list(collect(db, cypher, ids))


def remove(tx: Transaction, decisions: Sequence[Decision]) -> None:
    tx.run(
        """
        UNWIND $pairs AS pair
        MATCH (:Item {id: pair[0]})-[old:SAME_AS|DISTINCT_FROM]->(other:Item)
        WHERE other.id = pair[1] DELETE old
        """,
        pairs=[[decision.id, decision.other] for decision in decisions],
    )


def add(tx: Transaction, decisions: Sequence[Decision]) -> None:
    for name, type in _TYPES.items():
        tx.run(
            f"""
            UNWIND $pairs AS pair MATCH (a:Item {{id: pair[0]}}) MATCH (b:Item {{id: pair[1]}})
            CREATE (a)-[:{type} {{decided: $now}}]->(b)
            """,
            pairs=[[made.id, made.other] for made in decisions if made.decision == name],
            now=now(),
        )
