"""A client's side of the embedded server: join the one that is running, or start it."""

import importlib.util
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
import uuid
from dataclasses import dataclass, field
from pathlib import Path

from filelock import BaseFileLock

from graphkb.errors import InvalidRequestError, StoreError, UnavailableError
from graphkb.store.folder import Folder, is_locked, lock

IDLE_SECONDS = 30.0
# Recovery after a crash replays the log before the server answers, which can take minutes.
START_SECONDS = 600.0
_POLL_SECONDS = 0.02
_BOLT_HANDSHAKE = bytes.fromhex("6060b017 00000404") + bytes(12)


@dataclass(frozen=True, slots=True)
class Address:
    port: int
    pid: int
    passwords: dict[str, str] = field(repr=False)

    @property
    def uri(self) -> str:
        return f"bolt://127.0.0.1:{self.port}"


class EmbeddedServer:
    """The server of one folder, which every process that uses the folder shares."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.backups = folder.path / "backups"
        self._presence: BaseFileLock | None = None

    def running(self) -> Address | None:
        """The server's address, without starting it."""
        found = self.folder.read_address()
        if found is None or not is_locked(self.folder.alive):
            return None
        return Address(found["port"], found["pid"], found["passwords"])

    def join(self) -> Address:
        """Start the server if need be, and keep it up until `leave` or this process's end."""
        if importlib.util.find_spec("arcadedb") is None:
            raise StoreError(
                "The embedded database is not available here: it needs Linux with glibc 2.28, "
                "Windows x64 or Apple silicon. Otherwise give a Neo4j URI with --db or GRAPHKB_DB."
            )
        self.folder.create()
        with lock(self.folder.gate):
            self.leave()
            self._presence = lock(self.folder.clients / uuid.uuid4().hex)
            self._presence.acquire()
            address = self.running()
            return address if address and _answers(address) else self._start()

    def leave(self) -> None:
        if self._presence is not None:
            self._presence.release()
            self._presence = None

    def stop(self) -> bool:
        """Stop the server now, and say whether it was running."""
        if not self.folder.run.is_dir():
            return False
        with lock(self.folder.gate):
            return self._stop()

    def create_backup(self, name: str) -> None:
        """Copy the store to `backups/name`, which is then a store too.

        The server is stopped, so that its files are consistent. Clients wait at the gate.
        """
        draft = self.backups / "incomplete"
        with lock(self.folder.gate):
            self._stop()
            try:
                shutil.rmtree(draft, ignore_errors=True)
                for part in ("graphkb-store", "databases"):
                    shutil.copytree(self.folder.path / part, draft / part, copy_function=_copy_file)
                draft.rename(self.backups / name)
            except OSError as error:
                shutil.rmtree(draft, ignore_errors=True)
                raise StoreError(
                    f"Cannot back up {self.folder.path} before migrating it, so it is unchanged. "
                    f"Check the free disk space: {error}"
                ) from error

    def _stop(self) -> bool:
        was_running = is_locked(self.folder.alive)
        while is_locked(self.folder.alive):
            self.folder.stop_request.touch()
            time.sleep(_POLL_SECONDS)
        return was_running

    def _start(self) -> Address:
        # A server that is half-way up or down has to let go of the files first.
        self._stop()
        previous = self.folder.read_address()
        command = [sys.executable, "-P", "-m", "graphkb.store.supervisor"]
        with self.folder.log.open("wb") as log:
            supervisor = subprocess.Popen(
                [*command, str(self.folder.path), str(_idle_seconds())],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                # Its own session keeps a Ctrl-C in this terminal from stopping other clients.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        threading.Thread(target=supervisor.wait, daemon=True).start()
        deadline = time.monotonic() + START_SECONDS
        while supervisor.returncode is None and time.monotonic() < deadline:
            if self.folder.read_address() != previous:
                address = self.running()
                if address and _answers(address):
                    return address
            time.sleep(_POLL_SECONDS)
        raise UnavailableError(f"The embedded database did not start. See {self.folder.log}.")


def _copy_file(source: str, target: str) -> None:
    with Path(source).open("rb") as original, Path(target).open("wb") as copy:
        shutil.copyfileobj(original, copy)
        copy.flush()
        os.fsync(copy.fileno())


def _answers(address: Address) -> bool:
    """A process that was just killed still accepts connections, so this waits for a reply."""
    try:
        with socket.create_connection(("127.0.0.1", address.port)) as probe:
            probe.sendall(_BOLT_HANDSHAKE)
            return bool(probe.recv(4))
    except OSError:
        return False


def _idle_seconds() -> float:
    try:
        return float(os.environ.get("GRAPHKB_IDLE_SECONDS", IDLE_SECONDS))
    except ValueError:
        raise InvalidRequestError("GRAPHKB_IDLE_SECONDS must be a number.") from None
