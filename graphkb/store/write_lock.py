"""Serializes write transactions on the embedded server.

The server takes no locks: of two transactions that modify one page, it fails the one that commits
later. A stream of short transactions would therefore fail a long one on every attempt. All its
clients share a directory, so they queue on a file lock there instead.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from graphkb.errors import BusyError
from graphkb.store.folder import Folder

_POLL_SECONDS = 0.002


class WriteLockTimeoutError(BusyError):
    """Another process's transaction stayed open for the whole timeout."""


@contextmanager
def acquire_write_lock(directory: Folder, timeout: float) -> Iterator[None]:
    """Hold the store's write lock, or raise after about `timeout` seconds.

    The next waiter holds the queue lock, so a load cannot start its next batch ahead of it.
    """

    def create_lock(path: Path) -> FileLock:
        return FileLock(path, timeout, poll_interval=_POLL_SECONDS)

    with ExitStack() as stack:
        try:
            with create_lock(directory.run / "queue.lock"):
                stack.enter_context(create_lock(directory.run / "turn.lock"))
        except Timeout:
            raise WriteLockTimeoutError(
                f"Another process has had a transaction open on {directory.path} for over "
                f"{timeout:g} s. If that process is suspended, resume or end it."
            ) from None
        yield
