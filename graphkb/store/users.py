"""Users, what they follow, their tags, and the edges that are derived for them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

from graphkb.store.batches import collect, read_ids
from graphkb.store.database import Database, Transaction
from graphkb.store.derived import EdgeKind
from graphkb.store.items import Properties
from graphkb.store.journal import Head, read_head_with

INTERESTED_IN = EdgeKind("User", "INTERESTED_IN", "Tag")
SIMILAR_USER = EdgeKind("User", "SIMILAR_USER", "User")
RECOMMENDED = EdgeKind("User", "RECOMMENDED", "Item", ("score", "strategy", "reason"))
Followed = Literal["Item", "Tag"]


def count(db: Database) -> int:
    return int(db.read("MATCH (u:User) RETURN count(u)")[0][0])


def everyone(db: Database) -> list[Properties]:
    """Return all users, in the order of their ids."""
    return [user for _, user in sorted(fetch(db, read_ids(db, "User")).items())]


def fetch(db: Database, ids: Sequence[str]) -> dict[str, Properties]:
    cypher = "UNWIND $ids AS id MATCH (u:User {id: id}) RETURN collect(properties(u))"
    return {user["id"]: user for user in collect(db, cypher, ids)}


def with_head(db: Database, id: str) -> tuple[Head, Properties | None]:
    expression = "COLLECT { MATCH (u:User {id: $user}) RETURN properties(u) }"
    head, found = read_head_with(db, expression, user=id)
    return head, found[0] if found else None


def upsert(tx: Transaction, changes: Sequence[Properties]) -> None:
    """Each change has an `id`. None clears a property."""
    tx.run("UNWIND $rows AS row MERGE (u:User {id: row.id}) SET u += row", rows=changes)


def lock(tx: Transaction, ids: Sequence[str]) -> None:
    """Create or write to each user, so that no other writer of their events commits alongside."""
    tx.run(
        "UNWIND $ids AS id MERGE (u:User {id: id}) SET u._writes = coalesce(u._writes, 0) + 1",
        ids=ids,
    )


def update(tx: Transaction, changes: Sequence[Properties]) -> None:
    """Unlike `upsert`, this never brings back a user who has just been erased."""
    tx.run("UNWIND $rows AS row MATCH (u:User {id: row.id}) SET u += row", rows=changes)


def count_events(db: Database | Transaction, id: str) -> int:
    return int(db.read("MATCH (:User {id: $id})-[e:INTERACTED]->() RETURN count(e)", id=id)[0][0])


def erase(tx: Transaction, ids: Sequence[str]) -> None:
    tx.run("UNWIND $ids AS id MATCH (u:User {id: id}) DETACH DELETE u", ids=ids)


def neighbours_of(db: Database, ids: Sequence[str]) -> list[str]:
    """Those who have one of these users as a neighbour."""
    cypher = """
        UNWIND $ids AS id MATCH (:User {id: id})<-[:SIMILAR_USER]-(u:User) RETURN collect(u.id)
    """
    return sorted(set(collect(db, cypher, ids)) - set(ids))


def follows(
    db: Database | Transaction, label: Followed, ids: Sequence[str]
) -> dict[str, list[list[Any]]]:
    """For each user, the id and description of all that they follow, and since when."""
    cypher = f"""
        UNWIND $ids AS id MATCH (:User {{id: id}})-[f:FOLLOWS]->(x:{label})
        WITH id, collect([x.id, x.description, f.since.epochMillis]) AS found
        RETURN collect([id, found])
    """
    return {id: sorted(found, key=lambda x: x[0]) for id, found in collect(db, cypher, ids)}


def set_follows(
    tx: Transaction, label: Followed, changes: Mapping[tuple[str, str], str | None]
) -> None:
    """Each user follows each item or tag since that ISO time or, with None, does not."""
    rows = [[*pair, since] for pair, since in changes.items()]
    ends = f"UNWIND $rows AS row MATCH (u:User {{id: row[0]}}) MATCH (x:{label} {{id: row[1]}})"
    tx.run(f"{ends} MATCH (u)-[f:FOLLOWS]->(x) DELETE f", rows=rows)
    tx.run(
        f"{ends} CREATE (u)-[:FOLLOWS {{since: datetime(row[2])}}]->(x)",
        rows=[row for row in rows if row[2]],
    )


def set_examples(tx: Transaction, examples: Mapping[tuple[str, str], list[str]]) -> None:
    """Note, on each user's follow of a topic's tag, some items that the topic stands for."""
    tx.run(
        """
        UNWIND $rows AS row MATCH (:User {id: row[0]})-[f:FOLLOWS]->(t:Tag) WHERE t.id = row[1]
        SET f._examples = row[2]
        """,
        rows=[[*pair, ids] for pair, ids in examples.items()],
    )


def followed_topics(db: Database) -> list[list[Any]]:
    """The user, the tag, the time and the examples of each follow that has some."""
    found = db.read(
        """
        MATCH (u:User)-[f:FOLLOWS]->(t:Tag) WHERE f._examples IS NOT NULL
        RETURN u.id, t.id, f.since.epochMillis, f._examples
        """
    )
    return sorted(found)


def add_tags(tx: Transaction, tags: Sequence[tuple[str, str, str]]) -> None:
    """Each is an id, its kind and its name."""
    tx.run(
        "UNWIND $rows AS row MERGE (t:Tag {id: row[0]}) "
        "ON CREATE SET t.kind = row[1], t.name = row[2]",
        rows=list(map(list, tags)),
    )


def tags_of(db: Database, ids: Sequence[str]) -> list[str]:
    cypher = "UNWIND $ids AS id MATCH (:User {id: id})-->(t:Tag) RETURN collect(DISTINCT t.id)"
    return list(collect(db, cypher, ids))


def all_tags(db: Database) -> set[str]:
    return set(read_ids(db, "Tag"))


def drop_unused_tags(tx: Transaction, ids: Sequence[str]) -> None:
    tx.run(
        """
        UNWIND $ids AS id MATCH (t:Tag {id: id})
        WHERE t.id = t.kind + ':' + t.name AND NOT EXISTS { (t)--() } DELETE t
        """,
        ids=ids,
    )


def interested_in(db: Database | Transaction, tags: Sequence[str]) -> dict[str, list[list[Any]]]:
    """For each tag, the id of each user with that interest, and how many interests they have."""
    cypher = """
        UNWIND $ids AS id MATCH (:Tag {id: id})<-[r:INTERESTED_IN]-(u:User)
        WHERE r._build IS NOT NULL
        WITH id, collect([u.id, coalesce(u._tags, 1)]) AS users RETURN collect([id, users])
    """
    return dict(collect(db, cypher, tags))


def tag_sources(db: Database, ids: Sequence[str]) -> Iterator[list[Any]]:
    """Each item's id, description, kind and topic."""
    cypher = """
        UNWIND $ids AS id MATCH (i:Item {id: id}) OPTIONAL MATCH (i)-[:IN_TOPIC]->(t:Topic)
        RETURN collect([id, i.description, i.kind, t.id])
    """
    return collect(db, cypher, ids)


def topic_members(db: Database, topic: str, most: int) -> list[str]:
    """The most typical first."""
    cypher = """
        MATCH (:Topic {id: $id})<-[r:IN_TOPIC]-(i:Item)
        RETURN i.id AS id, r.score AS score ORDER BY score DESC, id LIMIT $most
    """
    return [id for id, _ in db.read(cypher, id=topic, most=most)]
