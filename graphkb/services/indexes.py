"""Indexes that follow the graph.

Each is kept in memory and on disk with the position that it reflects. Before every answer the
position is compared with the graph's, and only what changed in between is read. An index depends
on nothing but the graph, so every process gives the same answers.
"""

import gc
import threading
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass, replace
from datetime import date
from itertools import batched
from typing import TYPE_CHECKING, Any

import numpy as np

from graphkb.results.duplicates import Decision
from graphkb.results.similarity import Method
from graphkb.services.progress import Progress, tracked
from graphkb.services.saved import Saved
from graphkb.similarity.forest import Forest
from graphkb.similarity.item_index import ItemIndex
from graphkb.similarity.normaliser import Normaliser
from graphkb.similarity.segment import Segment
from graphkb.similarity.texts import Texts
from graphkb.similarity.weights import Weights, still_suits
from graphkb.store import abbreviations, boms, cache, decisions, items, similar
from graphkb.store.database import Database
from graphkb.store.journal import (
    AREAS,
    SIMILARITY_AREAS,
    Head,
    Position,
    changed_between,
    read_head,
)

if TYPE_CHECKING:
    from graphkb.similarity.assembly_index import AssemblyIndex

# Past this many changed items or writes, they are merged into the index that is saved.
RECENT_ITEMS = 2000
RECENT_WRITES = 100


@dataclass(frozen=True, slots=True)
class _Items:
    """`saved` is where the index's base stands, and `position` where its recent items do.
    `fitted` is where its weights were fitted, unless they are those of a build."""

    index: ItemIndex
    saved: Position
    position: Position
    fitted: Position


@dataclass(frozen=True, slots=True)
class _Lines:
    """`edition` changes when the lines do, or an item that they name."""

    forest: Forest
    positions: tuple[Position, ...]
    edition: str


class Indexes:
    """The indexes of one database. Threads may share them."""

    def __init__(self, db: Database, saved: Saved, progress: Progress) -> None:
        self._db = db
        self._saved = saved
        self._progress = progress
        self._lock = threading.RLock()
        self._kept: dict[str, tuple[object, Any]] = {}

    def items(self, method: Method, head: Head) -> ItemIndex:
        state: _Items = self._current(f"items-{method}", head, self._refresh_items, method)
        return state.index

    def forest(self, head: Head) -> Forest:
        state: _Lines = self._current("lines", head, self._refresh_lines)
        return state.forest

    def assemblies(self, method: Method, day: date, head: Head) -> AssemblyIndex:
        name = f"assemblies-{method}"
        state: tuple[Any, AssemblyIndex] = self._current(
            name, head, self._refresh_assemblies, method, day
        )
        return state[1]

    def decided(self, head: Head) -> list[Decision]:
        """They are kept, since the embedded server visits every item to find them."""

        def make() -> cache.Arrays:
            found = decisions.read(self._db)
            return Texts.of(text for x in found for text in astuple(x)).arrays("texts")

        def opened(arrays: cache.Arrays) -> list[Decision]:
            texts: list[Any] = Texts.restore(arrays, "texts").tolist()
            return [Decision(*fields) for fields in batched(texts, 3, strict=True)]

        token = head.position("decisions").token
        return self._saved.get(head, "decisions", token, make, opened) if token else []

    def assemblies_stamp(self, method: Method, day: date, head: Head) -> list[str]:
        """It changes with anything that assemblies are compared by."""
        lines: _Lines = self._current("lines", head, self._refresh_lines)
        version = self.items(method, head).weights.version
        stamp = [lines.edition, version, lines.forest.period(day)[0].isoformat()]
        if method == "default" and (made := self.decided(head)):
            # A kept duplicate stands in for others, so its words count even if no line names it.
            decided = items.fetch(self._db, sorted({id for x in made for id in (x.id, x.other)}))
            words = repr([sorted(decided[id].items()) for id in sorted(decided)])
            stamp += [head.position("decisions").token, str(zlib.crc32(words.encode()))]
        return stamp

    def _current(self, name: str, head: Head, refresh: Callable[..., Any], *arguments: Any) -> Any:
        key, state = self._kept.get(name, (None, None))
        if key == (_key(head), arguments):
            return state
        with self._lock:
            # The head is read last, so that neither a saved file nor another thread is ahead of it.
            state = self._kept.get(name, (None, None))[1]
            saved = self._saved.load(head, name) if state is None else None
            head = read_head(self._db)
            state = refresh(name, head, state, saved, *arguments)
            if head["store"]:
                self._kept[name] = ((_key(head), arguments), state)
            return state

    def _refresh_items(
        self, name: str, head: Head, state: _Items | None, saved: Any, method: Method
    ) -> _Items:
        state = _restored_items(method, *saved) if saved else state
        position = head.position("items")
        if state and (index := self._caught_up(state, position)) is not None:
            is_behind = position.sequence - state.saved.sequence > RECENT_WRITES
            if len(index.recent) <= RECENT_ITEMS and not is_behind:
                state = replace(state, index=index, position=position)
                if _has_right_weights(state, head):
                    return state
                index = index.reweighted(self._weights(index, head))
                return self._saved_items(name, head, index, state.saved)
            segment, normaliser = index.whole(), index.normaliser
        else:
            # A change of abbreviations is journalled as a change of all items, so it leads here.
            normaliser = Normaliser(abbreviations.read(self._db))
            segment = self._index_all(method, normaliser.abbreviations)
        index = ItemIndex(method, segment, Weights(), np.empty(0, np.float32), normaliser)
        return self._saved_items(name, head, index.reweighted(self._weights(index, head)), position)

    def _saved_items(self, name: str, head: Head, index: ItemIndex, base: Position) -> _Items:
        """Save all but the recent items, which a reader finds through the journal."""
        position = head.position("items")
        is_stored = stored_weights_suit(head, len(index))
        state = _Items(index, base, position, Position() if is_stored else position)
        stamp = {
            "position": base,
            "fitted": state.fitted,
            "documents": index.weights.documents,
            "abbreviations": index.normaliser.abbreviations,
        }
        arrays = {
            **index.base.arrays(),
            "scales": index.scales,
            "weight_keys": index.weights.keys,
            "weight_frequency": index.weights.frequency,
        }
        self._saved.save(head, name, stamp, arrays)
        return state

    def _caught_up(self, state: _Items, position: Position) -> ItemIndex | None:
        limit = max(RECENT_ITEMS, len(state.index) // 2)
        ids = changed_between(self._db, "items", state.position, position, limit)
        if ids is None:
            return None
        return state.index.updated(dict.fromkeys(ids) | items.fetch(self._db, sorted(ids)))

    def _index_all(self, method: Method, meanings: dict[str, str]) -> Segment:
        ids = items.all_ids(self._db)
        found = tracked(items.stream(self._db, ids), self._progress, "Indexing items", len(ids))
        # This normaliser remembers every phrase of the catalogue, so it is not the one kept.
        with _collector_paused():
            return Segment.of(found, method, Normaliser(meanings))

    def _weights(self, index: ItemIndex, head: Head) -> Weights:
        """The weights of the last full build, or else those of the items as they are now."""
        if index.method == "paper":
            return Weights()
        if not stored_weights_suit(head, len(index)):
            return index.fit_weights()
        keys, frequency, documents = similar.read_weights(self._db)
        return Weights(np.frombuffer(keys, "<u8"), np.frombuffer(frequency, "<u4"), documents)

    def _refresh_lines(self, name: str, head: Head, state: _Lines | None, saved: Any) -> _Lines:
        if saved:
            positions = tuple(Position(*position) for position in saved[0]["positions"])
            state = _Lines(Forest.restore(saved[1]), positions, saved[0]["edition"])
        positions = tuple(map(head.position, AREAS))
        if state and state.positions == positions:
            return state
        edition = ":".join(position.token for position in positions)
        parents = self._stale_parents(state, positions) if state else None
        if state is None or parents is None:
            forest = Forest.of(self._lines(boms.all_parents(self._db)))
        elif parents:
            forest = state.forest.replaced(parents, self._lines(sorted(parents)))
        else:
            forest, edition = state.forest, state.edition
        self._saved.save(head, name, {"positions": positions, "edition": edition}, forest.arrays())
        return _Lines(forest, positions, edition)

    def _stale_parents(self, state: _Lines, positions: Sequence[Position]) -> set[str] | None:
        """The parents to read again. A changed item counts, since a line may take its unit."""
        limit = max(RECENT_ITEMS, len(state.forest.ids) // 10)
        changed_items, parents = (
            changed_between(self._db, area, known, current, limit)
            for area, known, current in zip(AREAS, state.positions, positions, strict=True)
        )
        if changed_items is None or parents is None:
            return None
        in_use = [id for id in changed_items if state.forest.ids.find(id) is not None]
        return parents | set(in_use) | boms.parents_of(self._db, in_use)

    def _lines(self, parents: Sequence[str]) -> Iterator[list[Any]]:
        return tracked(boms.fitted_quantities(self._db, parents), self._progress, "Reading BOMs")

    def _refresh_assemblies(
        self, name: str, head: Head, state: Any, saved: Any, method: Method, day: date
    ) -> tuple[Any, AssemblyIndex]:
        # These bring scipy with them, which a question about a part has no use for.
        from graphkb.similarity.assembly_index import AssemblyIndex

        stamp = self.assemblies_stamp(method, day, head)
        if state and state[0] == stamp:
            return stamp, state[1]
        if saved and saved[0] == stamp:
            return stamp, AssemblyIndex(method, saved[1])
        from graphkb.similarity.assembly_vectors import index_assemblies
        from graphkb.similarity.grouping import kept_parts

        kept = kept_parts(self.decided(head)) if method == "default" else {}
        index, forest = self.items(method, head), self.forest(head)
        forest = forest.counted_as(kept) if kept else forest
        assemblies = index_assemblies(forest, day, index.whole(), index.weights, method)
        self._saved.save(head, name, stamp, assemblies.arrays)
        return stamp, assemblies


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Indexing makes millions of objects and no cycles, and looking for some is slow."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def stored_weights_suit(head: Head, item_count: int) -> bool:
    return bool(head["weights"]) and still_suits(head["weights"]["version"], item_count)


def _restored_items(method: Method, stamp: Any, arrays: cache.Arrays) -> _Items:
    weights = Weights(arrays["weight_keys"], arrays["weight_frequency"], stamp["documents"])
    normaliser = Normaliser(stamp["abbreviations"])
    index = ItemIndex(method, Segment.restore(arrays), weights, arrays["scales"], normaliser)
    position = Position(*stamp["position"])
    return _Items(index, position, position, Position(*stamp["fitted"]))


def _has_right_weights(state: _Items, head: Head) -> bool:
    if state.index.method == "paper":
        return True
    if stored_weights_suit(head, len(state.index)):
        return bool(state.index.weights.version == head["weights"]["version"])
    return state.fitted == state.position


def _key(head: Head) -> object:
    return (*map(head.position, SIMILARITY_AREAS), head["weights"].get("version"))
