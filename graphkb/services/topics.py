"""Topics: writing them in a build, and scoring them against known categories."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphkb.errors import InvalidRequestError
from graphkb.results.duplicates import TopicScore
from graphkb.results.similarity import Kind
from graphkb.services.edges import Building
from graphkb.services.last_build import LastBuild
from graphkb.services.progress import tracked
from graphkb.services.workspace import Workspace
from graphkb.similarity import topics
from graphkb.similarity.matrices import matrix_of, selector_of
from graphkb.similarity.segment import KINDS, Segment
from graphkb.similarity.texts import Texts
from graphkb.similarity.topics import Centre, Features
from graphkb.similarity.weights import DRIFT, Weights
from graphkb.similarity.words import keys_of
from graphkb.store import items
from graphkb.store import topics as stored_topics
from graphkb.store.batches import ROWS_PER_WRITE, ahead
from graphkb.store.items import Properties
from graphkb.store.journal import read_head

EXAMPLES = 30


class Placing(NamedTuple):
    """The topics that were `stored` and those that are wanted. Each item has its topic's place
    among the latter or -1, and its score."""

    stored: dict[str, Properties]
    topics: list[Properties]
    places: NDArray[np.intp]
    scores: NDArray[np.float64]


def place_in_topics(building: Building, segment: Segment, weights: Weights) -> Placing:
    """Topics stay as they are between full builds, and a new item joins the nearest. A kind's are
    fitted again with the word weights, or when its number of items has moved by a quarter."""
    workspace, count = building.workspace, len(segment.ids)
    features = _features(workspace, segment, weights)
    stored = {topic["id"]: topic for topic in stored_topics.read(workspace.db)}
    placing = Placing(stored, [], np.full(count, -1), np.zeros(count))
    for kind in KINDS:
        is_own = segment.kinds == KINDS.index(kind)
        rows = np.flatnonzero(is_own)
        own = features.of_rows(rows)
        known = [topic for topic in stored.values() if topic["kind"] == kind]
        if building.full or not _still_fit(known, weights, len(rows)):
            workspace.progress(f"Finding {kind} topics", 0, 1)
            known = list(_fitted(workspace, kind, own, segment.ids.kept(is_own), weights))
            workspace.progress(f"Finding {kind} topics", 1, 1)
        nearest, scores = topics.assign(own, [_centre(topic) for topic in known])
        placing.places[rows] = np.where(nearest < 0, -1, nearest + len(placing.topics))
        placing.scores[rows] = scores.astype(float).round(2)
        sizes = np.bincount(nearest[nearest >= 0], minlength=len(known)).tolist()
        placing.topics.extend(x | {"size": size} for x, size in zip(known, sizes, strict=True))
    return placing


def write_topics(building: Building, ids: Texts, placing: Placing, last: LastBuild) -> None:
    writer, names = building.writer, [topic["id"] for topic in placing.topics]
    if changed := [topic for topic in placing.topics if topic != placing.stored.get(topic["id"])]:
        writer.commit(lambda tx: stored_topics.upsert(tx, changed))
    is_stale = last.differing("topics", keys_of([*names, ""])[placing.places])
    is_stale |= last.differing("topic_scores", placing.scores) | last.changed
    rows = np.flatnonzero(is_stale)

    def compare(start: int) -> tuple[int, list[str], dict[str, list[list[object]]]]:
        some = rows[start : start + ROWS_PER_WRITE]
        batch = [ids[row] for row in some.tolist()]
        stored = stored_topics.memberships(writer.db, batch) if placing.stored else {}
        left: list[str] = []
        joined: dict[str, list[list[object]]] = {}
        places, scores = placing.places[some].tolist(), placing.scores[some].tolist()
        for id, at, score in zip(batch, places, scores, strict=True):
            if stored.get(id) != ((names[at], score) if at >= 0 else None):
                left += [id] * (id in stored)
                if at >= 0:
                    joined.setdefault(names[at], []).append([id, score])
        return start + len(some), left, joined

    for done, left, joined in ahead(map(compare, range(0, len(rows), ROWS_PER_WRITE))):
        if left or joined:
            writer.commit(
                partial(stored_topics.move, left=left, joined=joined, build=building.number)
            )
        building.workspace.progress("Writing topics", done, len(rows))
    if unused := sorted(placing.stored.keys() - set(names)):
        writer.commit(lambda tx: stored_topics.delete(tx, unused))


def _features(workspace: Workspace, segment: Segment, weights: Weights) -> Features:
    head = read_head(workspace.db)
    forest = workspace.indexes.forest(head)
    normaliser = workspace.indexes.items("default", head).normaliser
    makers = (normaliser.read({"manufacturer": x}) for x in segment.values_of("manufacturer"))
    brands = {word for maker in makers for word in maker.brand}
    lines, size = forest.in_force(date.today()), len(forest.ids)
    children = matrix_of(
        np.ones(lines.sum()), forest.parents[lines], forest.children[lines], (size, size)
    )
    selector = selector_of(forest.ids, segment.ids)
    return topics.with_contents(
        topics.features_of(segment, weights, brands), (selector.T @ children @ selector).tocsr()
    )


def _still_fit(known: Sequence[Properties], weights: Weights, count: int) -> bool:
    return bool(known) and all(
        x["_basis"] == weights.version and abs(count - x["_items"]) <= DRIFT * x["_items"]
        for x in known
    )


def _fitted(
    workspace: Workspace, kind: Kind, features: Features, ids: Texts, weights: Weights
) -> Iterator[Properties]:
    normaliser = workspace.indexes.items("default", read_head(workspace.db)).normaliser
    centres = topics.fit(features)
    nearest, _ = topics.assign(features, centres)
    used = sorted(np.unique(nearest[nearest >= 0]).tolist(), key=lambda at: -(nearest == at).sum())
    members = [np.flatnonzero(nearest == at) for at in used]
    examples = [[ids[row] for row in rows[:: -(-len(rows) // EXAMPLES)]] for rows in members]
    found = items.stream(workspace.db, [id for some in examples for id in some])
    texts = {x["id"]: str(x.get("description") or x.get("category") or "") for x in found}
    wordings = [[normaliser.text(texts.get(id, "")) for id in some] for some in examples]
    labels = topics.labels([centres[at] for at in used], wordings)
    for number, (at, label, some) in enumerate(zip(used, labels, examples, strict=True), 1):
        yield {
            "id": f"{kind} topic {number}",
            "kind": kind,
            "number": number,
            "label": label or f"like {some[0]}",
            "_keys": centres[at].keys.astype("<u8").tobytes(),
            "_values": centres[at].values.astype("<f4").tobytes(),
            "_basis": weights.version,
            "_items": len(ids),
        }


def _centre(topic: Properties) -> Centre:
    return Centre(np.frombuffer(topic["_keys"], "<u8"), np.frombuffer(topic["_values"], "<f4"))


def evaluate_topics(workspace: Workspace) -> list[TopicScore]:
    """Fit topics with each item's category hidden, in its description too, and score them."""
    normaliser = workspace.indexes.items("default", read_head(workspace.db)).normaliser
    ids = items.all_ids(workspace.db)
    categories: dict[str, str] = {}

    def blinded(item: Properties) -> Properties:
        if category := item.pop("category", None):
            categories[item["id"]] = category = str(category)
            text = item.get("description", "")
            item["description"] = re.sub(re.escape(category), " ", text, flags=re.IGNORECASE)
        return item

    found = tracked(items.stream(workspace.db, ids), workspace.progress, "Reading items", len(ids))
    segment = Segment.of(map(blinded, found), "default", normaliser)
    if not categories:
        raise InvalidRequestError("No item has a category, so there is nothing to score against.")
    features, ids = _features(workspace, segment, segment.fit_weights()), segment.ids.tolist()
    scores = []
    for kind in KINDS:
        rows = np.flatnonzero(segment.kinds == KINDS.index(kind))
        own = features.of_rows(rows)
        centres = topics.fit(own)
        nearest: Any = topics.assign(own, centres)[0][[ids[row] in categories for row in rows]]
        if known := [categories[ids[row]] for row in rows if ids[row] in categories]:
            shuffled = np.random.default_rng(0).permutation(nearest)
            shares = (round(topics.purity(x.tolist(), known), 4) for x in (nearest, shuffled))
            scores.append(TopicScore(kind, len(known), len(set(known)), len(centres), *shares))
    return scores
