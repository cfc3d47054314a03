"""What every service works with."""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from graphkb.services.progress import Progress
from graphkb.services.saved import Saved
from graphkb.store.database import Database, Transaction
from graphkb.store.journal import Head, read_head
from graphkb.store.lease import Writer, write_without_lease, writing
from graphkb.store.schema import ensure_schema

if TYPE_CHECKING:
    from graphkb.services.indexes import Indexes


class Workspace:
    """A database, its indexes, and the caller's wishes about waiting and being told."""

    def __init__(self, db: Database, progress: Progress, wait: float) -> None:
        self.db = db
        self._progress = progress
        self.saved = Saved(db)
        self._indexes: Indexes | None = None
        self._opening = threading.Lock()
        self._wait = wait
        self._thread = threading.local()
        self._live = threading.Lock()
        self._memories: dict[type[Any], Any] = {}
        self._verified_store: str | None = None
        if db.embedded:
            db.migrate_on_first_use = self._migrate

    @property
    def indexes(self) -> Indexes:
        """Imported on first use, since they bring all the reading of text with them."""
        if not self._indexes:
            from graphkb.services.indexes import Indexes

            with self._opening:
                self._indexes = self._indexes or Indexes(self.db, self.saved, self.progress)
        return self._indexes

    def progress(self, stage: str, done: int, total: int | None) -> None:
        (getattr(self._thread, "job", None) or self._progress)(stage, done, total)

    @contextmanager
    def as_job(self, progress: Progress) -> Iterator[None]:
        """This thread's work reports to `progress`, and outwaits any other writer."""
        self._thread.job = progress
        try:
            yield
        finally:
            self._thread.job = None

    def memory[Memory](self, kind: type[Memory]) -> Memory:
        """This workspace's one instance of a class in which a service keeps what it has learnt."""
        if kind not in self._memories:
            self._memories.setdefault(kind, kind(self))  # type: ignore[call-arg]
        found: Memory = self._memories[kind]
        return found

    def write_live[Result](self, work: Callable[[Transaction], Result]) -> Result:
        """One transaction that needs no lease, and that can be run again."""
        with self._live:
            return write_without_lease(self.db, work)

    def prepare_live_writes(self, head: Head) -> None:
        """Verify the schema, once for each store. A write under the lease always verifies it."""
        if not head["store"] or head["store"]["uuid"] != self._verified_store:
            ensure_schema(self.db)
            self._verified_store = head["store"].get("uuid")

    def _migrate(self) -> None:
        from graphkb.services.migrating import migrate

        migrate(self)

    @contextmanager
    def writing(self, purpose: str, any_format: bool = False) -> Iterator[Writer]:
        """Hold the writer's lease. A service that holds it may call others that ask for it.

        With `any_format`, a store of an older format is neither migrated nor rejected.
        """
        if held := getattr(self._thread, "writer", None):
            yield held
            return
        if not any_format:
            read_head(self.db)
        waited: list[str] = []

        def announce(other: str) -> None:
            waited.append(f"Waiting for {other}")
            self.progress(waited[-1], 0, None)

        wait = math.inf if getattr(self._thread, "job", None) else self._wait
        with writing(self.db, purpose, wait, announce) as writer:
            for stage in waited:
                self.progress(stage, 1, 1)
            self._thread.writer = writer
            try:
                yield writer
            finally:
                self._thread.writer = None
