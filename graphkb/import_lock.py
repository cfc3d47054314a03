"""A process-wide lock that lets only one thread at a time import modules.

Python locks each module separately. Two threads that enter an import cycle at different modules
therefore get a `_DeadlockError` or a partially initialized module. numba, scipy and torch have such
cycles and import lazily, so the lock is installed in importlib, where it covers them too.
"""

import importlib._bootstrap
from _thread import RLock
from typing import Any

STALL_TIMEOUT_SECONDS = 5.0
# importlib enters one of these around each module that it loads. Extending them, unlike wrapping
# `__import__`, adds no stack frame and costs nothing for a module that is already loaded.
_LOCK_MANAGER_NAMES = ("_ModuleLockManager", "_HierarchicalLockManager")


class ImportLock:
    """A reentrant lock that is replaced when its owner stalls.

    The body of a module may wait for another thread that imports. If the owner starts no import
    for `STALL_TIMEOUT_SECONDS`, a waiting thread continues with a new lock instead of deadlocking.
    """

    def __init__(self) -> None:
        self._lock = RLock()
        self._acquisition_count = 0

    def acquire(self) -> RLock:
        """Return the acquired lock, which the caller must release."""
        while True:
            lock, acquisition_count = self._lock, self._acquisition_count
            if lock.acquire(timeout=STALL_TIMEOUT_SECONDS):
                if lock is self._lock:
                    self._acquisition_count += 1
                    return lock
                lock.release()
                continue
            replacement = RLock()
            if lock is self._lock and acquisition_count == self._acquisition_count:
                self._lock = replacement


import_lock = ImportLock()


def install_import_lock() -> None:
    """Make every later import in this process hold `import_lock`. It is idempotent."""
    for name in _LOCK_MANAGER_NAMES:
        # The names are private to CPython, so graphkb must still import where they are absent.
        manager = getattr(importlib._bootstrap, name, None)
        if manager and manager.__module__ != __name__:
            setattr(importlib._bootstrap, name, _extend_lock_manager(manager))


def _extend_lock_manager(manager: Any) -> type:
    class SerializedLockManager(manager):  # type: ignore[misc]
        def __enter__(self) -> None:
            self._process_lock = import_lock.acquire()
            try:
                super().__enter__()
            except BaseException:
                self._process_lock.release()
                raise

        def __exit__(self, *exception_info: object) -> None:
            try:
                super().__exit__(*exception_info)
            finally:
                self._process_lock.release()

    return SerializedLockManager
