import json
import subprocess
import sys
import time

import psutil
import pytest

from graphkb import GraphKB, StoreError
from tests.graphs import described


@pytest.fixture
def folder(tmp_path):
    path = tmp_path / "new store"
    yield path
    GraphKB(path).db_stop()


def has_ended(pid, seconds=60):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False


def test_commands_started_at_once_on_a_new_folder_all_work(folder, file):
    files = [file(f"{n}.csv", f"id,description\nP{n},part {n}\n") for n in range(3)]
    commands = [["load", "items", path] for path in files] + [["status"]]
    running = [
        subprocess.Popen(
            [sys.executable, "-m", "graphkb", *words, "--db", folder, "--json"],
            stdout=subprocess.PIPE,
        )
        for words in commands
    ]
    assert all(json.loads(process.communicate()[0])["results"] for process in running)
    with GraphKB(folder) as kb:
        assert (kb.status().items, kb.status().sequences["items"]) == (3, 3)


def test_the_server_outlives_its_idle_time_only_while_it_has_a_client(folder, monkeypatch):
    monkeypatch.setenv("GRAPHKB_IDLE_SECONDS", "0.2")
    with GraphKB(folder) as kb:
        kb.status()
        pid = kb.db_status().pid
        assert not has_ended(pid, seconds=1.5)
    assert has_ended(pid)
    assert not GraphKB(folder).db_status().running


def test_a_client_that_was_killed_does_not_keep_the_server_up(folder, monkeypatch):
    monkeypatch.setenv("GRAPHKB_IDLE_SECONDS", "0.2")
    script = (
        "import graphkb, os, sys; kb = graphkb.GraphKB(sys.argv[1]); kb.status();"
        "print(kb.db_status().pid, flush=True); os._exit(9)"
    )
    done = subprocess.run([sys.executable, "-c", script, folder], capture_output=True)
    assert has_ended(int(done.stdout))


@pytest.mark.parametrize("how", ["stopped", "terminated", "killed"])
def test_an_open_client_gets_the_server_back_with_its_data(folder, how):
    with GraphKB(folder) as kb:
        kb.load("items", described(P1="hex nut"))
        process = psutil.Process(kb.db_status().pid)
        if how == "stopped":
            assert GraphKB(folder).db_stop()
        elif how == "terminated":
            process.terminate()
        else:
            process.kill()
        assert has_ended(process.pid)
        kb.load("items", described(P2="washer"))
        assert kb.status().items == 2


def test_asking_about_the_server_does_not_start_it(folder):
    kb = GraphKB(folder)
    assert (kb.db_status().running, kb.db_stop(), folder.exists()) == (False, False, False)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_the_store_is_private_to_its_owner(embedded_folder):
    process = psutil.Process(GraphKB(embedded_folder).db_status().pid)
    passwords = json.loads((embedded_folder / "run" / "server.json").read_text())["passwords"]
    listening = {c.laddr.ip for c in process.net_connections() if c.status == psutil.CONN_LISTEN}
    assert embedded_folder.stat().st_mode & 0o777 == 0o700
    assert not any(password in " ".join(process.cmdline()) for password in passwords.values())
    assert listening <= {"127.0.0.1", "::ffff:127.0.0.1"}


def test_a_folder_of_other_files_is_not_taken_over(file):
    notes = file("documents/notes.txt", "mine")
    with pytest.raises(StoreError, match="not a graphkb store"), GraphKB(notes.parent) as kb:
        kb.status()
    assert list(notes.parent.iterdir()) == [notes]


def test_a_server_that_cannot_start_points_to_its_log(folder, monkeypatch):
    monkeypatch.setenv("GRAPHKB_HEAP", "lots")
    with pytest.raises(StoreError, match=r"did not start.*server\.log"), GraphKB(folder) as kb:
        kb.status()
    assert "heap" in (folder / "server.log").read_text()
