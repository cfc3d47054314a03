import pytest

from graphkb import GraphKB
from tests.formats.fixtures import extract_archive, write_neo4j_store


@pytest.fixture
def old_store(server, request, tmp_path, monkeypatch):
    """Point the environment at a store of format 1, and return a client that has not used it."""
    if server == "neo4j":
        write_neo4j_store(running := request.getfixturevalue("neo4j_server"))
        monkeypatch.setenv("GRAPHKB_DB", running.uri)
        monkeypatch.setenv("NEO4J_PASSWORD", running.password)
    else:
        monkeypatch.setenv("GRAPHKB_DB", str(extract_archive("embedded", tmp_path / "store")))
    with GraphKB() as kb:
        yield kb
        if server == "embedded":
            kb.db_stop()
