"""Following items and tags, looking at a user, and erasing one."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache, partial

from graphkb.errors import InvalidRequestError, UnknownUserError
from graphkb.recommend.tags import TAG_KINDS, parts_of
from graphkb.results.activity import Erasure, Follow, Scored, User
from graphkb.services import activity
from graphkb.services.arguments import MAX_EVENTS, check_count, check_text
from graphkb.services.interests import add_tags, refresh_neighbours, refresh_users
from graphkb.services.lookup import NEAR_IDS, find, resolve
from graphkb.services.workspace import Workspace
from graphkb.similarity.segment import KINDS
from graphkb.store import derived, events, topics, users
from graphkb.store import items as stored_items
from graphkb.store.database import Database, Transaction
from graphkb.store.history import iso, now
from graphkb.store.items import Properties
from graphkb.store.journal import advance, read_head, record, set_meta
from graphkb.store.lease import Writer

# A followed topic is known again by this many of its most typical items.
_EXAMPLES = 9


def follows(workspace: Workspace, user: str) -> list[Follow]:
    """Someone who is not in the graph follows nothing."""
    id, db = check_text("user's id", user), workspace.db
    read_head(db)
    labels = cache(lambda: {f"topic:{x['id']}": x["label"] for x in topics.read(db)})
    return [
        Follow(
            target,
            "item" if label == "Item" else "tag",
            text if label == "Item" else labels().get(target),
            None if since is None else iso(since),
        )
        for label in ("Item", "Tag")
        for target, text, since in users.follows(db, label, [id]).get(id, [])
    ]


def set_following(
    workspace: Workspace, user: str, items: Sequence[str], tags: Sequence[str], wanted: bool
) -> list[Follow]:
    """Follow or unfollow. What is so already is left alone, so a request can be sent again."""
    from graphkb.services.event_loading import record_events

    id, tags = check_text("user's id", user), [tags] if isinstance(tags, str) else tags
    check_count("The number of items and tags", len(items) + len(tags), MAX_EVENTS)
    before = {(follow.type, follow.id) for follow in follows(workspace, id)}
    item_ids = {x if ("item", x) in before else find(workspace, x)["id"] for x in items}
    if not wanted:
        bare = [x.strip() for x in items]
        item_ids.update(*stored_items.revisions(workspace.db, bare).values())
    tag_ids = {x if ("tag", x) in before else _tag(workspace.db, x) for x in tags}
    if changing := sorted(x for x in item_ids if (("item", x) in before) != wanted):
        # The last event decides, so this one must come after any other, whatever the clocks say.
        last = events.following(workspace.db, {id: changing}).values()
        moment = iso(max([round(time.time() * 1000), *(when + 1 for when, _ in last)]))
        type = "follow" if wanted else "unfollow"
        rows = [{"user": id, "item": item, "type": type, "time": moment} for item in changing]
        record_events(workspace, rows)
    if changing := sorted(x for x in tag_ids if (("tag", x) in before) != wanted):
        workspace.prepare_live_writes(read_head(workspace.db))
        examples = {
            (id, tag): users.topic_members(workspace.db, parts_of(tag)[1], _EXAMPLES)
            for tag in changing
            if wanted and parts_of(tag)[0] == "topic"
        }
        since = now() if wanted else None
        workspace.write_live(partial(_follow_tags, id, changing, since, examples))
        refresh_users(workspace, read_head(workspace.db), [id])
    return follows(workspace, id)


def keep_to_topics(workspace: Workspace, writer: Writer, build: int) -> None:
    """A new fit numbers the topics afresh. A follow goes where most of its examples went."""
    db = workspace.db
    ended: dict[tuple[str, str], str | None] = {}
    begun, moved = ended.copy(), dict[tuple[str, str], list[str]]()
    for user, old, since, examples in users.followed_topics(db):
        found = users.tag_sources(db, [item["id"] for item in resolve(db, examples).values()])
        votes = Counter(sorted(f"topic:{topic}" for *_, topic in found if topic))
        if votes and votes[new := max(votes, key=votes.__getitem__)] > votes[old]:
            ended[user, old], begun[user, new], moved[user, new] = None, iso(since), examples

    def move(tx: Transaction) -> None:
        add_tags(sorted({tag for _, tag in begun}), tx)
        users.set_follows(tx, "Tag", ended | begun)
        users.set_examples(tx, moved)
        set_meta(tx, "recommendations", follows_moved=build)

    if moved:
        writer.commit(move)


def describe(workspace: Workspace, user: str) -> User:
    db = workspace.db
    read_head(db)
    found = find_user(db, user)
    id = found["id"]
    interests, neighbours = (
        [Scored(*x) for x in sorted(edges.get(id, []), key=lambda x: (-x[1], x[0]))]
        for edges in (
            derived.edges_from(db, x, [id]) for x in (users.INTERESTED_IN, users.SIMILAR_USER)
        )
    )
    attributes = {k: str(v) for k, v in sorted(found.items()) if k != "id" and k[0] != "_"}
    return User(id, users.count_events(db, id), attributes, interests, neighbours)


def erase(workspace: Workspace, given: Sequence[str]) -> list[Erasure]:
    """Delete users with their events and follows, and forget all that was learnt from them.

    Those who had one as a neighbour get another. Everyone's `RECOMMENDED` edges rest partly on the
    erased events, so they are worked out again too, where a build has written them.
    """
    from graphkb.services.edges import Building
    from graphkb.services.user_edges import write_recommendations

    db = workspace.db
    check_count("The number of users", len(given), MAX_EVENTS)
    with workspace.writing("erase users") as writer:
        head = read_head(db)
        ids = list(dict.fromkeys(find_user(db, id)["id"] for id in given))
        erased = [Erasure(x, users.count_events(db, x), len(follows(workspace, x))) for x in ids]
        left, tags = users.neighbours_of(db, ids), users.tags_of(db, ids)

        def delete(tx: Transaction) -> None:
            record(tx, "events", None)
            users.erase(tx, ids)
            users.drop_unused_tags(tx, tags)
            if left:
                refresh_neighbours(left, head["build"].get("number", 0), tx)

        writer.commit(delete)
        workspace.saved.forget(head, activity.SAVED)
        if derived.has_any(db, users.RECOMMENDED) and head["similarity"].get("method"):
            write_recommendations(Building(workspace, writer, head["build"]["number"], full=False))
    return erased


def find_user(db: Database, user: str) -> Properties:
    id = check_text("user's id", user)
    if found := users.fetch(db, [id]):
        return found[id]
    from rapidfuzz import fuzz, process

    others = [other["id"] for other in users.everyone(db)]
    near = process.extract(id, others, scorer=fuzz.ratio, limit=NEAR_IDS, score_cutoff=70)
    raise UnknownUserError(id, [other for other, *_ in near])


def _tag(db: Database, given: str) -> str:
    """A bare word is a keyword. A topic goes by its id or its label."""
    text = check_text("tag", given)
    kind, name = parts_of(text)
    kind, name = (kind, name.strip()) if kind in TAG_KINDS else ("keyword", text)
    if kind == "topic":
        known = topics.read(db)
        for topic in (x for x in known if name.lower() in (x["id"], x["label"].lower())):
            return f"topic:{topic['id']}"
        raise InvalidRequestError(f"There is no topic {name!r}. `graphkb topics` lists them.")
    if (
        not name
        or (kind == "keyword" and len(name.split()) > 1)
        or (kind == "kind" and name not in KINDS)
    ):
        raise InvalidRequestError(
            f"{text!r} is not a tag. Write one word, or a tag such as keyword:bearing, "
            "kind:assembly, factory:North or topic:part topic 3."
        )
    return f"{kind}:{name.lower() if kind == 'keyword' else name}"


def _follow_tags(
    user: str,
    tags: list[str],
    since: str | None,
    examples: Mapping[tuple[str, str], list[str]],
    tx: Transaction,
) -> None:
    sequence = advance(tx, "events")
    users.upsert(tx, [{"id": user, "_sequence": sequence, "_latest": None, "_follows_tags": True}])
    add_tags(tags, tx)
    users.set_follows(tx, "Tag", dict.fromkeys(((user, tag) for tag in tags), since))
    users.set_examples(tx, examples)
    users.drop_unused_tags(tx, tags)
