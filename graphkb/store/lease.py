"""The writer's lease: one load or build at a time, across all processes and machines.

The lease is two nodes, so that the heartbeat never conflicts with the transaction that it guards:

- A `Meta` node names the holder. Each of the holder's transactions ends by locking and checking it,
  so a holder that stalled and was replaced commits nothing more.
- A `GraphkbHeartbeat` node has the expiry time, by the database's clock. The holder's heartbeat
  thread writes only this node. It has a label of its own because the embedded server detects
  conflicts by page, and the nodes of one label share pages.
"""

import os
import socket
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from graphkb.errors import BusyError, StoreError
from graphkb.store.database import Database, Transaction
from graphkb.store.journal import meta_id
from graphkb.store.schema import ensure_schema
from graphkb.store.write_lock import WriteLockTimeoutError

LEASE_SECONDS = 15.0
_POLL_SECONDS = 0.1

# Writing to the node before reading it takes its lock first.
_LOCK = "MERGE (m:Meta {id: $id}) SET m.touched = timestamp() RETURN m.holder"
_ACQUIRE = """
MATCH (m:Meta {id: $id}) SET m = {id: $id, holder: $holder}
CREATE (:GraphkbHeartbeat {id: $heartbeat, holder: $holder, purpose: $purpose,
                           expires: timestamp() + $milliseconds})
"""
_RENEW = "MATCH (h:GraphkbHeartbeat {holder: $holder}) SET h.expires = timestamp() + $milliseconds"
_DELETE_HEARTBEAT = "MATCH (h:GraphkbHeartbeat) DELETE h"


class Writer:
    """The right to write. Get one from `writing`."""

    def __init__(self, db: Database, purpose: str, seconds: float) -> None:
        self.db = db
        self.seconds_writing = 0.0
        self._parameters = {
            "id": meta_id("lease"),
            "heartbeat": meta_id("heartbeat"),
            "holder": uuid.uuid4().hex,
            "purpose": f"{purpose} (process {os.getpid()} on {socket.gethostname()})",
            "milliseconds": int(seconds * 1000),
        }

    def commit[Result](self, work: Callable[[Transaction], Result]) -> Result:
        """Run `work` in one transaction, which commits only if the lease is still held."""

        def run_fenced(tx: Transaction) -> Result:
            result = work(tx)
            if not self._lock_as_holder(tx):
                raise BusyError(
                    "This command stalled for so long that another writer took over. "
                    "Run it again to finish its work."
                )
            return result

        start = time.perf_counter()
        result = self.db.write(run_fenced)
        self.seconds_writing += time.perf_counter() - start
        return result

    def _lock_as_holder(self, tx: Transaction) -> bool:
        return tx.run(_LOCK, **self._parameters) == [[self._parameters["holder"]]]

    def _try_acquire(self, tx: Transaction) -> bool:
        if not self._lock_as_holder(tx) and current_writer(tx):
            return False
        tx.run(_DELETE_HEARTBEAT)
        tx.run(_ACQUIRE, **self._parameters)
        return True

    def _renew(self, tx: Transaction) -> None:
        tx.run(_RENEW, **self._parameters)

    def _release(self, tx: Transaction) -> None:
        if self._lock_as_holder(tx):
            tx.run(_DELETE_HEARTBEAT)
            tx.run("MATCH (m:Meta {id: $id}) REMOVE m.holder", **self._parameters)


def current_writer(db: Database | Transaction) -> str | None:
    """Return the purpose and process of the lease's holder, or None if the lease is free."""
    rows = db.read("MATCH (h:GraphkbHeartbeat) WHERE h.expires >= timestamp() RETURN h.purpose")
    return rows[0][0] if rows else None


def write_without_lease[Result](db: Database, work: Callable[[Transaction], Result]) -> Result:
    """Run `work` in one transaction, after a lease holder's transaction of any length.

    If the write lock stays taken although no heartbeat is running, its owner is suspended.
    """
    while True:
        with suppress(WriteLockTimeoutError):
            return db.write(work, LEASE_SECONDS)
        if not current_writer(db):
            return db.write(work, LEASE_SECONDS)


@contextmanager
def writing(
    db: Database,
    purpose: str,
    wait: float,
    on_wait: Callable[[str], None] = lambda other: None,
    seconds: float = LEASE_SECONDS,
) -> Iterator[Writer]:
    """Hold the lease, after waiting up to `wait` seconds for it."""
    ensure_schema(db)
    writer = Writer(db, purpose, seconds)
    _acquire(writer, wait, on_wait)
    done = threading.Event()

    def send_heartbeats() -> None:
        while not done.wait(seconds / 5):
            # A failure here is either transient, or the next commit meets it and reports it.
            with suppress(StoreError, BusyError):
                db.write_concurrently(writer._renew)

    heartbeat = threading.Thread(target=send_heartbeats, name="graphkb-lease", daemon=True)
    heartbeat.start()
    try:
        yield writer
    finally:
        done.set()
        heartbeat.join()
        # A lease that cannot be released expires. The read restarts an embedded server that died.
        with suppress(StoreError, BusyError):
            if current_writer(db):
                db.write(writer._release)


def _acquire(writer: Writer, wait: float, on_wait: Callable[[str], None]) -> None:
    deadline = time.monotonic() + wait
    announced = None
    # Waiting only reads, so that it never delays the holder's transactions.
    while (other := current_writer(writer.db)) or not write_without_lease(
        writer.db, writer._try_acquire
    ):
        if time.monotonic() >= deadline:
            raise BusyError(
                f"Another writer is at work: {other or 'it has just begun'}. "
                "Try again when it has finished."
            )
        if other and other != announced:
            on_wait(announced := other)
        time.sleep(_POLL_SECONDS)
