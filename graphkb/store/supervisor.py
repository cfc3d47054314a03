"""The embedded server's process: it runs ArcadeDB, and exits when it has no clients.

Run as `python -m graphkb.store.supervisor DIRECTORY IDLE_SECONDS` by a client that holds the gate.
"""

import os
import re
import signal
import socket
import sys
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path

from filelock import Timeout

from graphkb.store.analyst_watchdog import TIMEOUT_SECONDS, start_watchdog
from graphkb.store.folder import DATABASE, SALT_ITERATIONS, WRITER, Folder, is_locked, lock

POLL_SECONDS = 0.1
STOP_SECONDS = 60
_DEFAULT_HEAP = "-XX:MaximumHeapSizePercent=33"


def get_settings(bolt_port: int) -> dict[str, object]:
    """Return the ArcadeDB settings, without their `arcadedb.` prefix."""
    return {
        "server.defaultDatabases": f"{DATABASE}[]",
        "bolt.defaultDatabase": DATABASE,
        "server.plugins": "Bolt:com.arcadedb.bolt.BoltProtocolPlugin",
        "bolt.host": "127.0.0.1",
        "bolt.port": bolt_port,
        "bolt.maxMessageSize": 256 * 2**20,
        # Without this a commit is acknowledged before it is on the disk.
        "txWalFlush": 2,
        # By default a few slow queries fill the admission queue and block all other statements.
        "queryMaxConcurrent": 0,
        # A loop over one list cannot be terminated, so this bounds how long it can take.
        "queryMaxRangeSize": 10_000_000,
        # The default allows one second for all of a statement's regular expressions together.
        "command.regexTimeout": TIMEOUT_SECONDS * 1000,
        # This would refuse a list of a million ids. Queries stay limited to half of the heap.
        "queryMaxHeapElementsAllowedPerOp": -1,
        "opencypher.loadCsv.allowFileUrls": "false",
        "opencypher.loadCsv.allowRemoteUrls": "false",
        "server.saltIterations": SALT_ITERATIONS,
        "serverMetrics": "false",
        "server.healthCheck.enabled": "false",
    }


def configure_runtime(directory: Folder, settings: dict[str, object]) -> None:
    """Set the environment variables that the native library reads when it is loaded.

    `settings` become system properties, because the engine reads some of them, such as
    `txWalFlush`, only from its global configuration.
    """
    heap = os.environ.get("GRAPHKB_HEAP")
    if heap and not re.fullmatch(r"\d+[kmg]?", heap, re.IGNORECASE):
        raise ValueError(f"GRAPHKB_HEAP is {heap!r}; expected a heap size such as 4g.")
    arguments = [
        f"-Xmx{heap}" if heap else _DEFAULT_HEAP,
        # A smaller heap doubles the time of bulk writes. It is capped by the maximum, and is
        # committed only as it is used.
        "-Xms1g",
        "-XX:+ExitOnOutOfMemoryError",
        *(f"-Darcadedb.{name}={value}" for name, value in settings.items()),
    ]
    os.environ["ARCADEDB_NATIVE_ISOLATE_ARGS"] = " ".join(arguments)
    os.environ["ARCADEDB_LOG_DIR"] = str(directory.path / "log")


def run_server(directory: Folder, idle_seconds: float) -> None:
    """Serve the store in `directory` until it is stopped, or idle for `idle_seconds`."""
    directory.address.unlink(missing_ok=True)
    directory.stop_request.unlink(missing_ok=True)
    passwords = directory.write_users()
    bolt_port, http_port = _find_free_ports()
    configure_runtime(directory, settings := get_settings(bolt_port))
    import arcadedb

    # Production mode hides the text of errors, which analysts need.
    config = {"host": "127.0.0.1", "http_port": http_port, "mode": "development", **settings}
    server = arcadedb.create_server(str(directory.path), passwords[WRITER], config)
    server.start()
    try:
        directory.write_address({"pid": os.getpid(), "port": bolt_port, "passwords": passwords})
        start_watchdog(bolt_port, passwords[WRITER], TIMEOUT_SECONDS)
        _wait_until_unused(directory, idle_seconds)
    finally:
        directory.address.unlink(missing_ok=True)
        # A running query can block the shutdown. Commits are on the disk, so exiting is safe.
        shutdown = threading.Thread(target=server.stop, daemon=True)
        shutdown.start()
        shutdown.join(STOP_SECONDS)


def _wait_until_unused(directory: Folder, idle_seconds: float) -> None:
    """Return on a stop request, a deleted `directory`, or `idle_seconds` without a client."""
    last_used = time.monotonic()
    while directory.address.exists() and not directory.stop_request.exists():
        time.sleep(POLL_SECONDS)
        # Clients join under the gate, so under it an unlocked file is one that was left behind.
        with suppress(Timeout), lock(directory.gate).acquire(timeout=0):
            clients = list(directory.clients.iterdir())
            for client in clients:
                if not is_locked(client):
                    client.unlink(missing_ok=True)
            if clients:
                last_used = time.monotonic()
            elif time.monotonic() - last_used > idle_seconds:
                directory.address.unlink(missing_ok=True)


def _find_free_ports() -> tuple[int, int]:
    with socket.socket() as first, socket.socket() as second:
        first.bind(("127.0.0.1", 0))
        second.bind(("127.0.0.1", 0))
        return first.getsockname()[1], second.getsockname()[1]


def main() -> None:
    directory = Folder(Path(sys.argv[1]))
    signal.signal(signal.SIGTERM, lambda *_: directory.stop_request.touch())
    # Only the process's exit releases this lock, since the engine may have files open until then.
    alive = lock(directory.alive)
    alive.acquire()
    os.chdir(directory.path)
    try:
        run_server(directory, float(sys.argv[2]))
    except Exception:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


if __name__ == "__main__":
    main()
