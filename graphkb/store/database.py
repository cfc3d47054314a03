"""The connection: one driver and one Cypher, whichever server is behind them."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import neo4j
from neo4j import exceptions

from graphkb.errors import (
    AuthenticationError,
    BusyError,
    InvalidRequestError,
    StoreError,
    UnavailableError,
)
from graphkb.store.embedded import EmbeddedServer
from graphkb.store.folder import DATABASE, READER, WRITER, Folder
from graphkb.store.write_lock import acquire_write_lock

DEFAULT_FOLDER = ".graphkb"
SCHEMES = ("neo4j", "neo4j+s", "neo4j+ssc", "bolt", "bolt+s", "bolt+ssc")
# How long a write waits for another's transaction, or is retried after conflicts with it.
CONFLICT_TIMEOUT_SECONDS = 600

Rows = list[list[Any]]
_LOST = (exceptions.ServiceUnavailable, exceptions.SessionExpired)
# The embedded server reports each of its page conflicts as a deadlock.
_CONFLICT_CODES = frozenset(
    f"Neo.TransientError.Transaction.{title}"
    for title in ("DeadlockDetected", "LockAcquisitionTimeout", "Outdated", "ConstraintsChanged")
)

# The driver logs each retry as a warning, which Python would print for want of a handler.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class Transaction:
    """An open write transaction."""

    def __init__(self, managed: neo4j.ManagedTransaction) -> None:
        self._managed = managed

    def run(self, cypher: str, /, **parameters: Any) -> Rows:
        return self._managed.run(cypher, parameters).values()

    # With this, a function that only reads takes a database or a transaction.
    read = run


class Database:
    """A Neo4j server or an embedded one, reached on first use. Threads may share it."""

    def __init__(
        self,
        target: str | os.PathLike[str] | None = None,
        username: str | None = None,
        password: str | None = None,
        name: str | None = None,
    ) -> None:
        self.location = os.fspath(target or os.environ.get("GRAPHKB_DB") or DEFAULT_FOLDER)
        self.embedded: EmbeddedServer | None = None
        self._name = name or os.environ.get("NEO4J_DATABASE")
        self._username = username or os.environ.get("NEO4J_USERNAME") or "neo4j"
        self._password = password or os.environ.get("NEO4J_PASSWORD")
        # If set, `read_head` calls this for a store of an older format, instead of raising.
        self.migrate_on_first_use: Callable[[], object] | None = None
        self._driver: neo4j.Driver | None = None
        self._lock = threading.Lock()
        if "://" in self.location:
            _check_uri(self.location)
        else:
            self.embedded = EmbeddedServer(Folder(Path(self.location).expanduser().resolve()))
            self.location, self._name = str(self.embedded.folder.path), DATABASE

    def read(self, cypher: str, /, **parameters: Any) -> Rows:
        """Run one query. It goes to a cluster's leader, so it sees every acknowledged write."""
        with self._explained():
            driver = self._shared_driver()
            try:
                return self._values(driver, cypher, parameters)
            except (*_LOST, exceptions.DatabaseUnavailable):
                # An embedded server comes back on another port, so its driver is of no more use.
                if self.embedded:
                    self._forget(driver)
                return self._values(self._shared_driver(), cypher, parameters)

    def write[Result](
        self, work: Callable[[Transaction], Result], lock_timeout: float = CONFLICT_TIMEOUT_SECONDS
    ) -> Result:
        """Run `work` in one transaction. It may be run again, so it must not keep state.

        `lock_timeout` is the longest wait for the embedded server's write lock, in seconds.
        """
        if not self.embedded:
            return self.write_concurrently(work)
        with self._explained():
            # Connecting creates the directory that holds the lock.
            self._shared_driver()
        with acquire_write_lock(self.embedded.folder, lock_timeout):
            return self.write_concurrently(work)

    def write_concurrently[Result](self, work: Callable[[Transaction], Result]) -> Result:
        """Like `write`, without the embedded server's write lock.

        The driver's own retries end after a few seconds, which suits a server that is down.
        Conflicts last as long as another's transaction, so they are retried for longer.
        """
        deadline = None
        while True:
            with self._explained(), self._shared_driver().session(database=self._name) as session:
                try:
                    return session.execute_write(lambda managed: work(Transaction(managed)))
                except exceptions.TransientError as error:
                    if error.code not in _CONFLICT_CODES:
                        raise
                    deadline = deadline or time.monotonic() + CONFLICT_TIMEOUT_SECONDS
                    if time.monotonic() > deadline:
                        raise BusyError(
                            f"This write conflicted with others for {CONFLICT_TIMEOUT_SECONDS} s. "
                            "Run the command again."
                        ) from error

    @contextmanager
    def analyst_transaction(self, seconds: float) -> Iterator[neo4j.Transaction]:
        """A transaction with the fewest rights that the server can give. It never commits.

        It ends by hanging up a connection of its own, because the embedded server answers a
        rollback by first computing all the rows that nobody has asked for.
        """
        with self._explained():
            bookmarks = None if self.embedded else self._get_leader_bookmarks()
            with self._lock:
                driver = self._connect(READER)
            session = driver.session(
                database=self._name, default_access_mode="READ", bookmarks=bookmarks
            )
            try:
                yield session.begin_transaction(timeout=seconds)
            finally:
                driver.close()
                with suppress(exceptions.DriverError):
                    session.close()

    def close(self) -> None:
        self._forget(self._driver)
        if self.embedded:
            self.embedded.leave()

    def _get_leader_bookmarks(self) -> neo4j.Bookmarks:
        """Return the leader's position, which a cluster's follower must reach before it reads."""
        with self._shared_driver().session(database=self._name) as session:
            session.run("RETURN 1").consume()
            return session.last_bookmarks()

    def _values(self, driver: neo4j.Driver, cypher: str, parameters: dict[str, Any]) -> Rows:
        with driver.session(database=self._name, fetch_size=-1) as session:
            return session.run(cypher, parameters).values()

    def _shared_driver(self) -> neo4j.Driver:
        with self._lock:
            self._driver = self._driver or self._connect(WRITER)
            return self._driver

    def _forget(self, driver: neo4j.Driver | None) -> None:
        with self._lock:
            if driver and driver is self._driver:
                self._driver = None
                driver.close()

    def _connect(self, role: str) -> neo4j.Driver:
        uri = self.location
        auth = (self._username, self._password) if self._password else None
        if self.embedded:
            address = self.embedded.join()
            uri, auth = address.uri, (role, address.passwords[role])
        return neo4j.GraphDatabase.driver(
            uri,
            auth=auth,
            connection_timeout=10,
            # Waiting does not bring the embedded server back, and its writers seldom conflict.
            max_transaction_retry_time=3 if self.embedded else 10,
            initial_retry_delay=0.02,
            notifications_min_severity="OFF",
            telemetry_disabled=True,
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except exceptions.AuthError:
            cause = (
                f"refused the password of user {self._username!r}"
                if self._password
                else "needs a password"
            )
            raise AuthenticationError(
                f"Neo4j at {self.location} {cause}. Check NEO4J_USERNAME and NEO4J_PASSWORD."
            ) from None
        except (*_LOST, exceptions.DatabaseUnavailable) as error:
            hint = (
                f"See {self.embedded.folder.log}, and run the command again."
                if self.embedded
                else "Check that it is running, and that the address and its scheme are right."
            )
            raise UnavailableError(
                f"The database at {self.location} does not answer. {hint}"
            ) from error
        except exceptions.Neo4jError as error:
            raise StoreError(f"The database at {self.location} says: {error.message}") from error
        except exceptions.DriverError as error:
            raise StoreError(f"Cannot use the database at {self.location}: {error}") from error


def _check_uri(uri: str) -> None:
    # The URI is never repeated here, because it may hold a password.
    if "@" in uri:
        raise InvalidRequestError(
            "The database URI must not hold a user or a password. "
            "Set NEO4J_USERNAME and NEO4J_PASSWORD."
        )
    try:
        parts = urlsplit(uri)
        is_usable = parts.scheme in SCHEMES and parts.hostname and parts.port != 0
    except ValueError:
        is_usable = False
    if not is_usable:
        raise InvalidRequestError(
            "The database must be a folder or a URI such as neo4j://host:7687. "
            f"The schemes are {', '.join(SCHEMES)}."
        )
