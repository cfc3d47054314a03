"""`Topic` nodes and `IN_TOPIC` relationships. graphkb's own carry `_basis` and `_build`."""

from collections.abc import Mapping, Sequence

from graphkb.store.batches import collect
from graphkb.store.database import Database, Transaction
from graphkb.store.items import Properties


def read(db: Database) -> list[Properties]:
    rows = db.read("MATCH (t:Topic) WHERE t._basis IS NOT NULL RETURN properties(t)")
    return sorted((topic for (topic,) in rows), key=lambda topic: (topic["kind"], topic["number"]))


def memberships(db: Database, ids: Sequence[str]) -> dict[str, tuple[str, float]]:
    cypher = """
        UNWIND $ids AS id MATCH (:Item {id: id})-[r:IN_TOPIC]->(t:Topic) WHERE r._build IS NOT NULL
        RETURN collect([id, t.id, r.score])
    """
    return {id: (topic, score) for id, topic, score in collect(db, cypher, ids)}


def upsert(tx: Transaction, topics: Sequence[Properties]) -> None:
    tx.run("UNWIND $rows AS row MERGE (t:Topic {id: row.id}) SET t += row", rows=topics)


def delete(tx: Transaction, ids: Sequence[str]) -> None:
    tx.run("UNWIND $ids AS id MATCH (t:Topic {id: id}) DETACH DELETE t", ids=ids)


def move(
    tx: Transaction, left: Sequence[str], joined: Mapping[str, list[list[object]]], build: int
) -> None:
    """`left` leave their topics. `joined` gives each topic's new items with their scores."""
    tx.run(
        """
        UNWIND $ids AS id MATCH (:Item {id: id})-[r:IN_TOPIC]->(:Topic)
        WHERE r._build IS NOT NULL DELETE r
        """,
        ids=left,
    )
    tx.run(
        """
        UNWIND $rows AS row MATCH (t:Topic {id: row[0]})
        UNWIND row[1] AS member WITH t, member MATCH (i:Item {id: member[0]})
        CREATE (i)-[:IN_TOPIC {score: member[1], _build: $build}]->(t)
        """,
        rows=list(joined.items()),
        build=build,
    )
