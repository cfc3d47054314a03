"""Fresh, empty stores for benchmarks, on either server."""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psutil

from graphkb import GraphKB
from tests.servers.neo4j_server import Neo4jServer

SERVERS = ("embedded", "neo4j")


@contextmanager
def fresh_store(server, parts=0):
    """Point this process and its commands at a new store. Yields a scratch folder.

    Neo4j is given memory for a plant of so many `parts`.
    """
    before = dict(os.environ)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["GRAPHKB_CACHE"] = str(folder / "cache")
        try:
            if server == "neo4j":
                heap, page_cache = (f"{least + parts // 700_000}g" for least in (2, 1))
                with Neo4jServer(folder / "neo4j", heap, page_cache, java_options=()) as neo4j:
                    os.environ.update(GRAPHKB_DB=neo4j.uri, NEO4J_PASSWORD=neo4j.password)
                    yield folder
            else:
                os.environ["GRAPHKB_DB"] = str(folder / "store")
                try:
                    yield folder
                finally:
                    GraphKB().db_stop()
        finally:
            os.environ.clear()
            os.environ.update(before)


def database_pid(kb):
    """The process of the newest store's server, or None while that is stopped."""
    if (status := kb.db_status()).embedded:
        return status.pid
    servers = (child for child in psutil.Process().children() if child.name() == "java")
    return max(servers, key=psutil.Process.create_time).pid
