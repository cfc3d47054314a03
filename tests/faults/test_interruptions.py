"""A load, a build and a stream of events, each harmed in the middle of a transaction.

The whole graph is then compared with a model: the same work, done without harm.
"""

import json
import random
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from graphkb import GraphKB
from tests.faults.processes import run_until_paused
from tests.graphs import bom, contents, events, lines, rows
from tests.servers.neo4j_server import Neo4jServer

pytestmark = pytest.mark.skipif(
    sys.platform != "linux", reason="it needs Linux's signals and limits"
)

PARTS = [{"id": f"P{n}", "description": f"screw m{n % 7} x{n % 5}"} for n in range(60)]
EVENTS = [x | {"id": f"e{n}"} for n, x in enumerate(events(*(f"u{n % 3} P{n}" for n in range(9))))]


def boms(seed):
    chance = random.Random(seed)
    return bom(*(f"A{n}>P{x} {seed}" for n in range(20) for x in chance.sample(range(60), 8)))


class Server:
    """A server of this module's own, since it will be killed."""

    def __init__(self, kind, folder):
        self.neo4j = Neo4jServer(folder / "neo4j").__enter__() if kind == "neo4j" else None
        self.location = self.neo4j.uri if self.neo4j else str(folder / "store")
        self.password = self.neo4j.password if self.neo4j else ""
        self.models = {}

    def open(self):
        return GraphKB(self.location, password=self.password)

    def process(self):
        return psutil.Process(self.neo4j.process.pid if self.neo4j else self.open().db_status().pid)

    def kill(self):
        process = self.process()
        process.kill()
        process.wait(30)

    def start(self):
        """The embedded one starts by itself."""
        if self.neo4j:
            self.neo4j.__exit__()
            self.neo4j.__enter__()

    def stop(self):
        self.neo4j.__exit__() if self.neo4j else self.open().db_stop()


@pytest.fixture(scope="module")
def servers():
    started = {}
    yield started
    for own in started.values():
        own.stop()


@pytest.fixture
def own(server, servers, request, tmp_path_factory, monkeypatch, file):
    if server not in servers:
        if server == "neo4j":
            # This skips the test where there is no Neo4j.
            request.getfixturevalue("neo4j_server")
        servers[server] = Server(server, tmp_path_factory.mktemp("faults"))
    monkeypatch.setenv("GRAPHKB_DB", servers[server].location)
    monkeypatch.setenv("NEO4J_PASSWORD", servers[server].password)
    file("bom.jsonl", "\n".join(map(json.dumps, boms(2))))
    file("events.jsonl", "\n".join(map(json.dumps, EVENTS)))
    return servers[server]


WORK = {
    "load": (["load", "bom", "bom.jsonl"], lambda kb: kb.load("bom", "bom.jsonl")),
    "build": (["build"], lambda kb: kb.build()),
    "events": (["stream", "events.jsonl"], lambda kb: kb.users.record(EVENTS)),
}


def prepare(own):
    with own.open() as kb:
        kb._db.write(lambda tx: tx.run("MATCH (n) DETACH DELETE n"))
        kb.load("items", PARTS)
        kb.load("bom", boms(1))


def paused(words):
    """Pause in the fourth event, or else after some BOMs or edges have been committed."""
    if words[0] == "stream":
        return run_until_paused(words, 4)
    return run_until_paused(words, 3, "CREATE (parent)" if words[0] == "load" else "SIMILAR_TO")


def harm(fault, own, victim):
    if fault == "client killed":
        victim.kill()
    elif fault == "Ctrl-C":
        victim.send_signal(signal.SIGINT)
    elif fault == "server killed":
        own.kill()
        if own.neo4j:
            # The client would wait a while for a server that is not coming.
            victim.kill()
    else:
        # No file of the server's can be written to any more, which is worse than a full disk.
        own.process().rlimit(psutil.RLIMIT_FSIZE, (1, 1))
    output, errors = victim.communicate("\n", timeout=120)
    if fault == "disk full":
        with suppress(psutil.NoSuchProcess):
            own.kill()
    if fault in ("server killed", "disk full"):
        own.start()
    return output.split(), errors


def by_parent(found):
    return {parent: {x for x in found if x[0] == parent} for parent, *_ in found}


@pytest.mark.parametrize("fault", ["client killed", "Ctrl-C", "server killed", "disk full"])
@pytest.mark.parametrize("name", WORK)
def test_nothing_is_lost_or_half_done_and_the_same_command_finishes(own, name, fault):
    words, work = WORK[name]
    if name not in own.models:
        prepare(own)
        with own.open() as kb:
            before = by_parent(lines(kb))
            work(kb)
            own.models[name] = before, by_parent(lines(kb)), contents(kb)
    before, after, model = own.models[name]
    prepare(own)
    with own.open() as keeper, paused(words) as (victim, acknowledged):
        keeper.check()
        more, errors = harm(fault, own, victim)
    with own.open() as kb:
        found = by_parent(lines(kb))
        assert all(found[parent] in (before[parent], after[parent]) for parent in before)
        if name == "events":
            stored = {id for (id,) in rows(kb, "MATCH ()-[e:INTERACTED]->() RETURN e.id")}
            assert len(acknowledged) == 3
            assert stored >= {*acknowledged, *more}
        else:
            assert "Traceback" not in errors
            state = kb.status()
            if victim.returncode:
                assert state.unfinished_loads if name == "load" else "not finished" in state.behind
        work(kb)
        assert contents(kb) == model
        assert not kb.status().unfinished_loads


def test_reads_go_on_during_a_build_and_a_second_build_finds_nothing_to_do(own):
    prepare(own)
    with own.open() as kb, paused(["build"]) as (victim, _):
        assert kb.search("screw m3") and kb.similar("A1") and kb.explode("A1", flat=True).results
        assert str(victim.pid) in kb.status().writer
        with ThreadPoolExecutor() as pool:
            second = pool.submit(kb.build)
            _, errors = victim.communicate("\n", timeout=120)
        assert (victim.returncode, second.result().up_to_date) == (0, True), errors
