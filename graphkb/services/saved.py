"""Arrays that are worked out from the graph, kept in memory and on disk under a stamp."""

import threading
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from graphkb.similarity.words import RECIPE
from graphkb.store import cache
from graphkb.store.cache import Arrays
from graphkb.store.database import Database
from graphkb.store.journal import Head

# Raise this when what is saved changes, so that older files are passed over.
LAYOUT = 6


class Saved:
    """The cache of one database. Threads may share it. A stamp is made of JSON's types."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._kept: dict[str, tuple[Any, Any]] = {}
        self._locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    def get[Opened](
        self,
        head: Head,
        name: str,
        stamp: Any,
        make: Callable[[], Arrays],
        open: Callable[[Arrays], Opened],
    ) -> Opened:
        """`open` applied to the arrays with this `stamp`, which are made if none are kept."""
        key = (head["store"].get("uuid"), stamp)
        if (kept := self._kept.get(name)) is None or kept[0] != key:
            with self._locks[name]:
                if (kept := self._kept.get(name)) is None or kept[0] != key:
                    saved = self.load(head, name)
                    if saved is None or saved[0] != stamp:
                        saved = stamp, make()
                        self.save(head, name, *saved)
                    kept = self._kept[name] = key, open(saved[1])
        opened: Opened = kept[1]
        return opened

    def forget(self, head: Head, *names: str) -> None:
        for name in names:
            self._kept.pop(name, None)
            cache.remove(cache.cache_folder(self._db, head["store"]["uuid"]) / name)

    def load(self, head: Head, name: str) -> tuple[Any, Arrays] | None:
        """The stamp and the arrays on disk."""
        if not head["store"]:
            return None
        found = cache.load(cache.cache_folder(self._db, head["store"]["uuid"]) / name)
        return (found[0][1], found[1]) if found and found[0][0] == [LAYOUT, RECIPE] else None

    def save(self, head: Head, name: str, stamp: Any, arrays: Arrays) -> None:
        if head["store"]:
            path = cache.cache_folder(self._db, head["store"]["uuid"]) / name
            cache.save(path, [[LAYOUT, RECIPE], stamp], arrays)
