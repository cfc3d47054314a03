"""Spreading heavy work over the processor's cores."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager


@contextmanager
def threads(count: int | None = None) -> Iterator[ThreadPoolExecutor]:
    """By default one for each core. Leaving early, as on Ctrl-C, drops the work not yet begun."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    pool = ThreadPoolExecutor(count or cores or 1)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
