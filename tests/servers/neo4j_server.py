"""A real Neo4j Community server for tests and benchmarks, fetched with Maven."""

import hashlib
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import neo4j
import platformdirs
from filelock import FileLock

POM = Path(__file__).with_name("pom.xml")
OPENED = ("java.nio", "java.io", "sun.nio.ch")


# The optimizing compiler costs a short-lived server more CPU time than it saves.
SHORT_RUN_OPTIONS = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")


class Neo4jMissingError(Exception):
    """This machine cannot run Neo4j."""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def fetch_jars():
    for program in ("java", "mvn"):
        if shutil.which(program) is None:
            raise Neo4jMissingError(f"`{program}` is not installed")
    name = hashlib.sha256(POM.read_bytes()).hexdigest()[:12]
    jars = platformdirs.user_cache_path("graphkb-tests", ensure_exists=True) / f"neo4j-{name}"
    # Parallel test processes share one download.
    with FileLock(jars.parent / "download.lock"):
        if not jars.is_dir():
            download_jars(jars)
    return jars


def download_jars(jars):
    draft = Path(tempfile.mkdtemp(dir=jars.parent))
    goal = ["dependency:copy-dependencies", f"-DoutputDirectory={draft}"]
    done = subprocess.run(
        [shutil.which("mvn"), "-B", "-q", "-f", POM, *goal], capture_output=True, text=True
    )
    if done.returncode:
        shutil.rmtree(draft)
        raise Neo4jMissingError(f"Maven could not fetch it: {done.stdout[-400:]}")
    draft.rename(jars)


class Neo4jServer:
    """Listens on loopback only, with a random password."""

    def __init__(self, home, heap="1g", page_cache="256m", java_options=SHORT_RUN_OPTIONS):
        self.java_options = java_options
        self.home = Path(home)
        self.heap = heap
        self.page_cache = page_cache
        self.port = free_port()
        self.uri = f"bolt://127.0.0.1:{self.port}"
        self.password = secrets.token_urlsafe(16)
        self.process = None

    def __enter__(self):
        is_new = not (self.home / "data").exists()
        self.home.mkdir(parents=True, exist_ok=True)
        settings = {
            "server.bolt.listen_address": f"127.0.0.1:{self.port}",
            "server.bolt.advertised_address": f"127.0.0.1:{self.port}",
            "server.http.enabled": "false",
            "server.memory.pagecache.size": self.page_cache,
            # As in the configuration that Neo4j ships.
            "db.query.default_language": "CYPHER_25",
            "db.tx_log.preallocate": "false",
            "dbms.usage_report.enabled": "false",
            "dbms.security.auth_enabled": "true",
            "dbms.security.auth_lock_time": "0s",
            "dbms.security.allow_csv_import_from_file_urls": "false",
        }
        text = "".join(f"{name}={value}\n" for name, value in settings.items())
        (self.home / "neo4j.conf").write_text(text)
        command = [
            "java",
            f"-Xmx{self.heap}",
            *self.java_options,
            *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in OPENED),
            *("-cp", str(fetch_jars() / "*"), "org.neo4j.server.Neo4jCommunity"),
            *(f"--home-dir={self.home}", f"--config-dir={self.home}", "--console-mode"),
        ]
        with (self.home / "console.log").open("wb") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log)
        try:
            self._wait_until_up(is_new)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def driver(self, password=None):
        return neo4j.GraphDatabase.driver(self.uri, auth=("neo4j", password or self.password))

    def _wait_until_up(self, is_new):
        deadline = time.monotonic() + 180
        while "Started." not in (log := (self.home / "console.log").read_text()):
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise Neo4jMissingError(f"it did not start (it needs Java 25): {log[-400:]}")
            time.sleep(0.2)
        if is_new:
            with self.driver("neo4j") as driver:
                driver.execute_query(
                    "ALTER CURRENT USER SET PASSWORD FROM 'neo4j' TO $password",
                    password=self.password,
                    database_="system",
                )
