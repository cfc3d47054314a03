"""The folder that holds an embedded database, and the locks that coordinate its users."""

import base64
import hashlib
import json
import os
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout

from graphkb.errors import StoreError

DATABASE = "graphkb"
WRITER = "root"
READER = "analyst"
# The passwords are random, so stretching them further would only slow each connection.
SALT_ITERATIONS = 1000


@dataclass(frozen=True, slots=True)
class Folder:
    """Paths inside the folder. Locks are the system's own, so they die with their process."""

    path: Path

    @property
    def run(self) -> Path:
        return self.path / "run"

    @property
    def clients(self) -> Path:
        """One locked file for each process that is using the server."""
        return self.run / "clients"

    @property
    def gate(self) -> Path:
        """Locked while a client joins and while the server stops, so the two never cross."""
        return self.run / "gate.lock"

    @property
    def alive(self) -> Path:
        """Locked by the supervisor for as long as it lives."""
        return self.run / "server.lock"

    @property
    def address(self) -> Path:
        return self.run / "server.json"

    @property
    def stop_request(self) -> Path:
        return self.run / "stop"

    @property
    def log(self) -> Path:
        return self.path / "server.log"

    @property
    def config(self) -> Path:
        return self.path / "config"

    def exists(self) -> bool:
        return (self.path / "graphkb-store").is_dir()

    def create(self) -> None:
        """Make the folder, private to its owner, unless it already holds something else."""
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            # The listing comes first because a command started at the same moment adds the
            # marker before anything else.
            if any(self.path.iterdir()) and not self.exists():
                raise StoreError(
                    f"{self.path} holds other files and is not a graphkb store. "
                    "Name an empty or a new folder with --db."
                )
            (self.path / "graphkb-store").mkdir(exist_ok=True)
            self.path.chmod(0o700)
            self.clients.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StoreError(f"Cannot use {self.path} as a store: {error.strerror}.") from error

    def read_address(self) -> dict[str, Any] | None:
        """What the last server to start wrote about itself, unless it stopped cleanly."""
        try:
            address: dict[str, Any] = json.loads(self.address.read_text(encoding="utf-8"))
        except FileNotFoundError, ValueError:
            return None
        return address

    def write_address(self, address: dict[str, Any]) -> None:
        draft = self.address.with_suffix(".draft")
        descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            json.dump(address, file)
        draft.replace(self.address)

    def write_users(self) -> dict[str, str]:
        """Give the server a writer and a read-only user, and return their new passwords."""
        passwords = {WRITER: secrets.token_urlsafe(24), READER: secrets.token_urlsafe(24)}
        users = [
            {"name": WRITER, "password": _hashed(passwords[WRITER]), "databases": {"*": ["admin"]}},
            {
                "name": READER,
                "password": _hashed(passwords[READER]),
                "databases": {DATABASE: ["reader"]},
            },
        ]
        groups = {
            "admin": _group(
                ["updateSecurity", "updateSchema", "updateDatabaseSettings"],
                ["createRecord", "readRecord", "updateRecord", "deleteRecord"],
            ),
            "reader": _group([], ["readRecord"]),
        }
        self.config.mkdir(exist_ok=True)
        (self.config / "server-users.jsonl").write_text(
            "".join(json.dumps(user) + "\n" for user in users), encoding="utf-8"
        )
        (self.config / "server-groups.json").write_text(
            json.dumps({"version": 2, "databases": {"*": {"groups": groups}}}), encoding="utf-8"
        )
        return passwords


def lock(path: Path) -> BaseFileLock:
    """A lock that any thread may release."""
    return FileLock(path, thread_local=False)


def is_locked(path: Path) -> bool:
    try:
        with lock(path).acquire(timeout=0):
            return False
    except Timeout:
        return True


def _hashed(password: str) -> str:
    salt = base64.b64encode(secrets.token_bytes(32))
    digest = hashlib.pbkdf2_hmac("sha256", password.encode(), salt, SALT_ITERATIONS)
    parts = [
        "PBKDF2WithHmacSHA256",
        SALT_ITERATIONS,
        salt.decode(),
        base64.b64encode(digest).decode(),
    ]
    return "$".join(map(str, parts))


def _group(on_database: list[str], on_records: list[str]) -> dict[str, Any]:
    return {
        "access": on_database,
        "resultSetLimit": -1,
        "readTimeout": -1,
        "types": {"*": {"access": on_records}},
    }
