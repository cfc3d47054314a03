"""Events, which are `INTERACTED` relationships.

A live event and its user carry `_sequence`, the number of the write that made it, so a reader can
ask for just a user's new events. `_digest` stands for an event's body. `_key` repeats an id that
its sender gave, and is indexed; a generated id is found among its own user's events.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from graphkb.bom.revision_order import sort_revision_ids
from graphkb.store.batches import ahead, batches, collect
from graphkb.store.database import Database, Transaction
from graphkb.store.journal import meta_id

EVENTS_PER_READ = 100_000
_MOST_LATEST = 10
# An item's id, the time in milliseconds, the type, the dwell time and the rating.
_FIELDS = "[i.id, e.time.epochMillis, e.type, e.dwell_seconds, e.rating]"
_EVENTS = "-[e:INTERACTED]->(i:Item)"
# The embedded server answers this without visiting each event.
_DEGREE = "COUNT { (u)-[:INTERACTED]->() }"


def count_at_basis(db: Database) -> int:
    """This visits each user, so callers keep it."""
    rows = db.read(
        f"""
        MATCH (u:User) WITH {_DEGREE} AS own WITH sum(own) AS events MATCH (m:Meta {{id: $id}})
        RETURN events - coalesce(m.since_basis, 0)
        """,
        id=meta_id("events"),
    )
    return int(rows[0][0]) if rows else 0


def count_by_item(db: Database | Transaction, ids: Sequence[str]) -> dict[str, int]:
    cypher = """
        UNWIND $ids AS id MATCH (:Item {id: id})<-[e:INTERACTED]-(:User)
        WITH id, count(e) AS events RETURN collect([id, events])
    """
    return dict(collect(db, cypher, ids))


def up_to(db: Database, users: Sequence[str], sequence: int) -> Iterator[list[Any]]:
    """Each user's id, and the fields of their events, as far as that write."""
    cypher = f"""
        UNWIND $ids AS id MATCH (:User {{id: id}}){_EVENTS} WHERE coalesce(e._sequence, 0) <= $last
        WITH id, collect({_FIELDS}) AS events RETURN collect([id, events])
    """
    return _of_users(db, cypher, {id: id for id in users}, last=sequence)


def _of_users(
    db: Database | Transaction, cypher: str, users: Mapping[str, Any], **parameters: Any
) -> Iterator[Any]:
    """What `cypher` collects for the users' values, as `$ids`, for so many events at a time."""
    if len(users) <= 1:
        return collect(db, cypher, list(users.values()), **parameters)
    degrees = f"UNWIND $ids AS id MATCH (u:User {{id: id}}) RETURN collect([id, {_DEGREE}])"
    sizes = dict(collect(db, degrees, list(users)))
    slices = batches(filter(sizes.get, users), lambda id: sizes[id], EVENTS_PER_READ)
    answers = (db.read(cypher, ids=[users[id] for id in ids], **parameters) for ids in slices)
    return (member for [[members]] in ahead(answers) for member in members)


def after(db: Database, user: Mapping[str, Any], sequence: int) -> list[list[Any]]:
    """The fields of the events that this user's node has had since the write `sequence`."""
    if "_latest" in user and user["_previous"] <= sequence:
        return list(json.loads(user["_latest"]))
    cypher = f"""
        MATCH (:User {{id: $id}}){_EVENTS} WHERE e._sequence > $known AND e._sequence <= $last
        RETURN collect({_FIELDS})
    """
    return list(db.read(cypher, id=user["id"], known=sequence, last=user["_sequence"])[0][0])


def announce(tx: Transaction, latest: Mapping[str, list[list[Any]]], sequence: int) -> None:
    """Put the fields of live events on their users, so that a reader need not look for them."""
    tx.run(
        """
        MATCH (m:Meta {id: $id}) SET m.since_basis = coalesce(m.since_basis, 0) + $count
        WITH m UNWIND $rows AS row MATCH (u:User {id: row[0]})
        SET u._previous = coalesce(u._sequence, 0) SET u._sequence = $sequence, u._latest = row[1]
        """,
        id=meta_id("events"),
        count=sum(map(len, latest.values())),
        rows=[[id, json.dumps(x) if len(x) <= _MOST_LATEST else None] for id, x in latest.items()],
        sequence=sequence,
    )


def digests(
    db: Database | Transaction, spans: Mapping[str, tuple[str, str]], keys: Sequence[str]
) -> dict[str, int]:
    """The digest of each event that has one of `keys`, or is in its user's span of time."""
    # Times of one instant differ if their zones are spelled differently, as after a restore.
    of_users = """
        UNWIND $ids AS span MATCH (u:User {id: span[0]})
        WITH u, datetime(span[1]) AS early, datetime(span[2]) AS late
        WITH u, early.epochMillis AS first, late.epochMillis AS last
        MATCH (u)-[e:INTERACTED]->()
        WHERE e.time.epochMillis >= first AND e.time.epochMillis <= last
        RETURN collect([e.id, e._digest])
    """
    named = "MATCH ()-[e:INTERACTED]->() WHERE e._key IN $ids RETURN collect([e.id, e._digest])"
    found = dict(_of_users(db, of_users, {user: [user, *span] for user, span in spans.items()}))
    found.update(collect(db, named, keys, 1000))
    return found


def create(
    tx: Transaction, by_user: Mapping[str, Sequence[list[Any]]], sequence: int | None
) -> int:
    """Each event is its item, id, type, time, digest, key or None, and further values or None.

    The answer is how many were made, which leaves out those whose item is gone.
    """
    cypher = """
        UNWIND $rows AS row MATCH (u:User {id: row[0]})
        UNWIND row[1] AS event MATCH (i:Item {id: event[0]})
        CREATE (u)-[e:INTERACTED {id: event[1], type: event[2], time: datetime(event[3]),
                                  _digest: event[4], _key: event[5], _sequence: $sequence}]->(i)
    """
    # On the embedded server, even setting nothing adds a quarter to the time.
    if any(event[6] for own in by_user.values() for event in own):
        cypher += "SET e += coalesce(event[6], {}) "
    [[made]] = tx.run(
        cypher + "RETURN count(e)",
        rows=list(by_user.items()),
        sequence=sequence,
    )
    return int(made)


def following(
    db: Database | Transaction, items_by_user: Mapping[str, Sequence[str]]
) -> dict[tuple[str, str], tuple[int, str]]:
    """The time and type of the last follow or unfollow of each item, and of its other revisions.

    Of two at once, it is the unfollow. An unfollow counts for earlier revisions too, since a bare
    id names the latest.
    """
    rows = db.read(
        f"""
        UNWIND $ids AS id MATCH (:User {{id: id}}){_EVENTS} WHERE e.type IN ['follow', 'unfollow']
        RETURN id, coalesce(i.base_id, i.id), coalesce(i._revision_order, 0), i.id,
               e.time.epochMillis, e.type
        """,
        ids=list(items_by_user),
    )
    families: dict[tuple[str, str], list[Any]] = {}
    for user, family, *event in rows:
        families.setdefault((user, family), []).append(event)
    wanted = {(user, item) for user, ids in items_by_user.items() for item in ids}
    last = {}
    for (user, base_id), own in families.items():
        ids = sort_revision_ids(base_id, {(item, order) for order, item, *_ in own})
        for index, item in enumerate(ids) if any((user, id) in wanted for id in ids) else ():
            last[user, item] = max(
                (time, type)
                for _, other, time, type in own
                if other == item or (type == "unfollow" and other in ids[index:])
            )
    return last
