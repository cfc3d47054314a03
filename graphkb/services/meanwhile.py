"""Computing in a second thread while the database writes."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from queue import SimpleQueue

from graphkb.services.workspace import Workspace


@contextmanager
def meanwhile[Result](
    workspace: Workspace, work: Callable[[], Result]
) -> Iterator[Callable[[], Result]]:
    """Start `work`, which must not write, and give the function to call once for its result.

    Its progress is reported by the thread that waits. Leaving early stops it at its next report.
    """
    reports: SimpleQueue[tuple[str, int, int | None] | None] = SimpleQueue()
    left = threading.Event()

    def report(stage: str, done: int, total: int | None) -> None:
        if left.is_set():
            raise CancelledError
        reports.put((stage, done, total))

    def run() -> Result:
        try:
            with workspace.as_job(report):
                return work()
        finally:
            reports.put(None)

    def result() -> Result:
        for state in iter(reports.get, None):
            workspace.progress(*state)
        return future.result()

    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(run)
        try:
            yield result
        finally:
            left.set()
