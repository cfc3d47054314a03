import itertools
import threading

import pytest

from graphkb.services.meanwhile import meanwhile
from graphkb.services.workspace import Workspace


def test_progress_is_reported_by_the_thread_that_waits(kb):
    heard = []
    workspace = Workspace(kb._db, lambda *state: heard.append((state, threading.get_ident())), 0)
    with meanwhile(workspace, lambda: workspace.progress("Counting", 1, 1) or 7) as result:
        assert result() == 7
    assert heard == [(("Counting", 1, 1), threading.get_ident())]


def test_a_failure_reaches_the_thread_that_waits(kb):
    with meanwhile(kb._workspace, lambda: 1 / 0) as result, pytest.raises(ZeroDivisionError):
        result()


def test_ctrl_c_stops_work_that_would_never_end(kb):
    def count():
        for done in itertools.count():
            kb._workspace.progress("Counting", done, None)

    with pytest.raises(KeyboardInterrupt), meanwhile(kb._workspace, count):
        raise KeyboardInterrupt
