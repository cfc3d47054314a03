"""A build as a job: it runs in a thread, and callers ask how far it is."""

import json
import logging
import threading
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from typing import Any

from graphkb.errors import BusyError, GraphKBError, StoreError, UnknownJobError
from graphkb.results.store import BuildReport, EdgeChanges, Job
from graphkb.services.arguments import check_text
from graphkb.services.workspace import Workspace
from graphkb.store import history, jobs
from graphkb.store.journal import read_head
from graphkb.store.lease import current_writer

# A job's record is saved this often. One that has been silent for much longer has lost its process.
BEAT_SECONDS, SILENCE_SECONDS = 1, 60
_LOST = "Its process stopped. Start the build again to finish it."


class Jobs:
    """A memory of the workspace. It runs one job at a time."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._lock = threading.Lock()
        self._running: tuple[str, object] | None = None

    def start(self, settings: object, work: Callable[[], BuildReport]) -> Job:
        """Asking again for the job that is running gives that job."""
        with self._lock:
            if self._running and self._running[1] != settings:
                raise BusyError(f"The job {self._running[0]} is building with other settings.")
            if not self._running:
                self._workspace.prepare_live_writes(read_head(self._workspace.db))
                id = uuid.uuid4().hex
                self._workspace.write_live(jobs.drop_old)
                self._save(id, {"state": "running", "started": history.now()})
                self._running = id, settings
                threading.Thread(target=self._watch, args=(id, work), daemon=True).start()
            id = self._running[0]
        return job(self._workspace, id)

    def _watch(self, id: str, work: Callable[[], BuildReport]) -> None:
        values: dict[str, Any] = {}

        def listen(stage: str, done: int, total: int | None) -> None:
            values.update(stage=stage, done=done, total=total)

        def run() -> None:
            try:
                with self._workspace.as_job(listen):
                    values.update(state="finished", report=json.dumps(asdict(work())))
            except GraphKBError as error:
                values.update(state="failed", error=str(error))
            except Exception:
                logging.getLogger("graphkb").exception("A build failed.")
                values.update(state="failed", error="An unexpected error: see the server's log.")

        worker = threading.Thread(target=run, daemon=True)
        worker.start()
        while worker.is_alive():
            with suppress(StoreError, BusyError):
                self._save(id, {name: values.get(name) for name in ("stage", "done", "total")})
            worker.join(BEAT_SECONDS)
        with self._lock, suppress(StoreError, BusyError):
            self._running = None
            self._save(
                id, values | {"stage": None, "done": None, "total": None, "finished": history.now()}
            )

    def _save(self, id: str, values: dict[str, Any]) -> None:
        self._workspace.write_live(partial(jobs.save, id=id, values=values))


def job(workspace: Workspace, id: str) -> Job:
    read_head(workspace.db)
    if (found := jobs.read(workspace.db, id := check_text("job's id", id))) is None:
        raise UnknownJobError(id)
    values, silence = found
    # On the embedded server, a writer's long transaction also delays the job's record.
    is_silent = silence > SILENCE_SECONDS and not current_writer(workspace.db)
    if values["state"] == "running" and is_silent:
        values |= {"state": "failed", "error": _LOST}
    if "report" in values:
        report = json.loads(values["report"])
        values["report"] = BuildReport(
            **report | {"edges": [EdgeChanges(**x) for x in report["edges"]]}
        )
    del values["touched"], values["id"]
    return Job(id, **values)
