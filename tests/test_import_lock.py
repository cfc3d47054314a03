"""Threads that import at once. Each script runs in a new process, in `tmp_path`."""

import subprocess
import sys

import pytest

# Each module waits for the other thread to enter the cycle, which forces the failing interleaving
# unless that thread is blocked by the import lock.
CYCLE_MODULE = """
import importlib, __main__
__main__.entered["{name}"].set()
__main__.entered["{other}"].wait(0.5)
{statement}
"""
CYCLE_SCRIPT = """
import importlib, threading
from concurrent.futures import ThreadPoolExecutor
import graphkb

entered = {"first": threading.Event(), "second": threading.Event()}
with ThreadPoolExecutor(2) as pool:
    futures = [pool.submit(importlib.import_module, "first")]
    entered["first"].wait()
    futures.append(pool.submit(importlib.import_module, "second"))
print([future.result().VALUE for future in futures])
"""


def run_script(script):
    command = [sys.executable, "-c", script]
    process = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert process.returncode == 0, process.stderr
    return process.stdout.strip()


@pytest.mark.parametrize("statement", ["importlib.import_module('{}')", "import {}"])
def test_two_threads_can_enter_an_import_cycle_at_different_modules(file, statement):
    first = f"{statement.format('second')}\nfrom second import VALUE"
    second = f"{statement.format('first')}\nVALUE = 7"
    file("first.py", CYCLE_MODULE.format(name="first", other="second", statement=first))
    file("second.py", CYCLE_MODULE.format(name="second", other="first", statement=second))
    assert run_script(CYCLE_SCRIPT) == "[7, 7]"


def test_a_module_body_can_wait_for_a_thread_that_imports(file):
    file("inner.py", "VALUE = 7")
    file(
        "outer.py",
        "from concurrent.futures import ThreadPoolExecutor\n"
        "with ThreadPoolExecutor(1) as pool:\n"
        "    VALUE = pool.submit(__import__, 'inner').result().VALUE",
    )
    script = (
        "from graphkb import import_lock\n"
        "import_lock.STALL_TIMEOUT_SECONDS = 0.1\n"
        "import outer; print(outer.VALUE)"
    )
    assert run_script(script) == "7"


def test_a_failed_import_releases_the_lock(file):
    file("broken.py", "raise ValueError")
    file("inner.py", "VALUE = 7")
    script = (
        "import contextlib; from concurrent.futures import ThreadPoolExecutor\n"
        "from graphkb import import_lock\n"
        "import_lock.STALL_TIMEOUT_SECONDS = 3600\n"
        "with contextlib.suppress(ValueError): import broken\n"
        "print(ThreadPoolExecutor(1).submit(__import__, 'inner').result().VALUE)"
    )
    assert run_script(script) == "7"


def test_an_import_warning_still_names_the_importing_module(file):
    file("deprecated.py", "import warnings; warnings.warn('deprecated', stacklevel=2)")
    script = (
        "import warnings, graphkb\n"
        "with warnings.catch_warnings(record=True) as caught: import deprecated\n"
        "print(caught[0].filename)"
    )
    assert run_script(script) == "<string>"
