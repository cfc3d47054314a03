"""The trained recommender, and each user's events, kept current.

The recommender is trained on the events up to the journal's basis, so every process has the same
one. A user's own later events are read before each answer.
"""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import numpy as np

from graphkb.recommend.blend import Blend
from graphkb.recommend.catalogue import Catalogue, Numbering
from graphkb.recommend.default import Default
from graphkb.recommend.log import Events, Pairs, events_of, in_order, span_of
from graphkb.recommend.tags import identity_tags
from graphkb.recommend.usage import Usage
from graphkb.services.catalogues import Base, catalogue_of, current_base
from graphkb.services.progress import tracked
from graphkb.services.workspace import Workspace
from graphkb.similarity.texts import Arrays, Texts
from graphkb.store import events, users
from graphkb.store.items import Properties
from graphkb.store.journal import SIMILARITY_AREAS, Head, read_head

# Raise this when training changes, so that older models are passed over.
RECIPE = 1
SAVED = "recommender"
USERS_REMEMBERED = 20_000


@dataclass(frozen=True, slots=True)
class History:
    """One user, as far as the write with this `sequence` number."""

    sequence: int
    events: Events
    pairs: Pairs
    tags: list[str]


@dataclass(frozen=True, slots=True)
class Trained:
    """`log` has the events of `users` as far as the write with this `sequence` number.
    `base` is the token of the items' position at which the catalogue numbered them."""

    head: Head
    base: str
    default: Default
    users: Texts
    log: Events
    sequence: int
    histories: dict[str, History] = field(default_factory=dict)
    # What other services have worked out from this state, and that ends with it.
    notes: dict[Any, Any] = field(default_factory=dict)

    @property
    def catalogue(self) -> Catalogue:
        return self.default.catalogue


class Activity:
    """A memory of the workspace. Threads may share it."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._lock = threading.Lock()
        self._base: Base | None = None
        self._kept: tuple[object, Trained] | None = None

    def trained(self, head: Head) -> Trained:
        if (kept := self._kept) and kept[0] == _key(head):
            return kept[1]
        with self._lock:
            # The head is read again, so that a thread that has waited never goes back in time.
            key = _key(head := read_head(self._workspace.db))
            if not self._kept or self._kept[0] != key:
                self._kept = key, self._open(head)
            return self._kept[1]

    def history(self, trained: Trained, id: str, user: Properties | None) -> History:
        """`user` is the user's node as it is now."""
        sequence = user.get("_sequence", 0) if user else 0
        known = trained.histories.get(id)
        if known and known.sequence >= sequence:
            return known
        if known:
            own, since = known.events, known.sequence
        else:
            row = trained.users.find(id)
            own = trained.log[slice(0) if row is None else span_of(trained.log["user"], row)].copy()
            own["user"], since = 0, trained.sequence
        db, tags = self._workspace.db, []
        if user and sequence > since:
            later = events.after(db, user, since)
            rows = {item: trained.catalogue.ids.find(item) for item, *_ in later}
            own = in_order(np.concatenate([own, events_of(0, later, rows)]))
            # An item can be newer than the catalogue. Its event is then read again next time.
            if None in rows.values():
                sequence = -1
        if user and user.get("_follows_tags"):
            tags = [tag for tag, *_ in users.follows(db, "Tag", [id]).get(id, [])]
        history = History(max(sequence, since), own, Pairs.of(own), tags)
        if len(trained.histories) >= USERS_REMEMBERED:
            trained.histories.clear()
        if user and sequence >= 0:
            trained.histories[id] = history
        return history

    def _open(self, head: Head) -> Trained:
        workspace = self._workspace
        base, changed = current_base(workspace, head, self._base)
        self._base = base
        sequence = head["events"].get("basis_sequence", 0)

        def make() -> Arrays:
            return _train(workspace, catalogue_of(workspace, head, base, changed), sequence)

        stamp = [RECIPE, base.position.token, head["events"].get("basis")]
        stamp += [head["recommendations"].get("boms_trained")]
        arrays = workspace.saved.get(head, SAVED, stamp, make, lambda arrays: arrays)
        added = Texts.restore(arrays, "added").tolist()
        catalogue = catalogue_of(workspace, head, base, changed, added)
        default = Default(catalogue, Usage.restore(arrays), Blend.restore(arrays))
        log = arrays["log"].view(events_of(0, [], {}).dtype)
        people = Texts.restore(arrays, "users")
        return Trained(head, base.position.token, default, people, log, sequence)


def count_events(workspace: Workspace, head: Head) -> tuple[int, int]:
    """How many events there were at the basis, and how many have come since."""

    def count() -> Arrays:
        return {"count": np.array([events.count_at_basis(workspace.db)])}

    stamp = head["events"].get("basis")
    before = workspace.saved.get(head, "event-count", stamp, count, lambda x: int(x["count"][0]))
    return before, head["events"].get("since_basis", 0)


def read_log(workspace: Workspace, ids: Numbering, people: Sequence[str], sequence: int) -> Events:
    """The events of `people`, who are numbered in that order."""
    rows, numbers = ids.all_rows(), {id: number for number, id in enumerate(people)}
    found: Iterable[list[Any]] = events.up_to(workspace.db, people, sequence)
    found = tracked(found, workspace.progress, "Reading users' events", len(people), every=200)
    parts = [events_of(numbers[id], own, rows) for id, own in found]
    return in_order(np.concatenate([events_of(0, [], {}), *parts]))


def _train(workspace: Workspace, catalogue: Catalogue, sequence: int) -> Arrays:
    # Training brings numba and scipy with it.
    from graphkb.recommend.training import train

    people = users.everyone(workspace.db)
    ids = [user["id"] for user in people]
    log = read_log(workspace, catalogue.ids, ids, sequence)
    workspace.progress("Training the recommender", 0, 1)
    usage, blend = train(log, catalogue, list(map(identity_tags, people)))
    workspace.progress("Training the recommender", 1, 1)
    return {
        **usage.arrays(),
        **blend.arrays(),
        **Texts.of(ids).arrays("users"),
        **Texts.of(catalogue.ids.added).arrays("added"),
        "log": log.view(np.uint8),
    }


def _key(head: Head) -> object:
    built = head["recommendations"]
    tokens = [head[area].get("token") for area in SIMILARITY_AREAS]
    return (
        *tokens,
        head["events"].get("basis"),
        built.get("base"),
        built.get("boms_trained"),
        built.get("follows_moved"),
        head["similarity"].get("number"),
        date.today(),
    )
