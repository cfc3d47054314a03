import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import neo4j
import pytest

from graphkb import BusyError, CycleError, GraphKB
from graphkb.store import lease
from graphkb.store.journal import record
from graphkb.store.lease import current_writer, writing
from graphkb.store.write_lock import acquire_write_lock
from tests.graphs import bom, described, events, ids, lines, rows


def test_a_second_writer_is_told_who_holds_the_lease_and_readers_go_on(kb):
    kb.load("items", described(P1="hex nut"))
    with writing(kb._db, "a long build", wait=0), GraphKB(wait=0) as other:
        with pytest.raises(BusyError, match="a long build"):
            other.load("items", described(P2="washer"))
        assert ids(other.search("nut")) == ["P1"]
        assert "a long build" in other.status().writer
    assert kb.status().writer is None


def test_a_second_writer_waits_its_turn(kb):
    is_waiting = threading.Event()
    with GraphKB(progress=lambda *_: is_waiting.set()) as other, ThreadPoolExecutor() as pool:
        with writing(kb._db, "first", wait=0):
            second = pool.submit(other.load, "items", described(P1="nut"))
            assert is_waiting.wait(60)
            assert kb.status().items == 0
        assert second.result()[0].items_created == 1


def test_only_one_of_many_contenders_holds_the_lease_at_a_time(kb):
    inside, overlaps = [], []

    def contend(number):
        with GraphKB() as own:
            for _ in range(4):
                with writing(own._db, "contender", wait=120):
                    inside.append(number)
                    time.sleep(0.01)
                    overlaps.append(len(inside))
                    inside.remove(number)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(contend, range(6)))
    assert overlaps == [1] * 24


def test_a_living_holder_keeps_the_lease_past_its_length(kb):
    with (
        writing(kb._db, "slow", wait=0, seconds=2),
        pytest.raises(BusyError),
        writing(kb._db, "impatient", wait=3),
    ):
        pass


def test_the_lease_of_a_dead_holder_expires(kb, edit):
    kb.load("items", described(P1="nut"))
    edit(
        "MATCH (m:Meta {id: 'graphkb:lease'}) SET m.holder = 'dead' CREATE (:GraphkbHeartbeat "
        "{holder: 'dead', purpose: 'a killed load', expires: timestamp() + 500})"
    )
    assert kb.load("items", described(P2="washer"))[0].items_created == 1


def test_a_holder_that_was_replaced_commits_nothing(kb, edit):
    with writing(kb._db, "stalled", wait=0) as writer:
        edit("MATCH (m:Meta {id: 'graphkb:lease'}) SET m.holder = 'successor'")
        with pytest.raises(BusyError, match="took over"):
            writer.commit(lambda tx: tx.run("CREATE (:Item {id: 'late'})"))
    assert kb.status().items == 0


def test_two_loads_that_would_together_make_a_cycle_do_not_both_land(kb):
    def load(line):
        with GraphKB() as own:
            try:
                return bool(own.load("bom", bom(line)))
            except CycleError:
                return False

    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(load, ["A>B", "B>A"])) == [False, True]
    assert len(lines(kb)) == 1


def wait_for_heartbeats(kb, count):
    """Return once the lease has been renewed `count` times."""
    expiry_times, deadline = set(), time.monotonic() + 120
    while len(expiry_times) <= count:
        assert time.monotonic() < deadline
        expiry_times.add(kb._db.read("MATCH (h:GraphkbHeartbeat) RETURN h.expires")[0][0])
        time.sleep(0.01)


def test_a_transaction_longer_than_the_lease_commits_at_the_first_attempt(kb):
    kb.load("items", described(P1="nut"))
    attempts = []

    def work(tx):
        attempts.append(record(tx, "items", ["P1"]))
        wait_for_heartbeats(kb, 7)

    with writing(kb._db, "slow", wait=0, seconds=1) as writer:
        writer.commit(work)
    assert (len(attempts), kb.status().sequences["items"], current_writer(kb._db)) == (1, 2, None)


def test_a_live_event_waits_for_a_long_transaction_and_neither_fails(kb):
    kb.load("items", described(P1="nut"))
    receipts = []

    def work(tx):
        record(tx, "events", None)
        receipts.append(pool.submit(kb.users.record, events("u P1")))
        wait_for_heartbeats(kb, 5)

    with ThreadPoolExecutor() as pool, writing(kb._db, "slow", wait=0, seconds=1) as writer:
        writer.commit(work)
    assert [future.result()[0].repeat for future in receipts] == [False]
    assert kb.status().sequences["events"] == 2


def test_conflicts_are_retried_past_the_drivers_own_limit(kb, monkeypatch):
    """Two transactions update two nodes in opposite orders, and the driver does not retry."""
    kb.load("items", described(A="nut", B="bolt"))
    create_driver = neo4j.GraphDatabase.driver
    monkeypatch.setattr(
        neo4j.GraphDatabase,
        "driver",
        lambda uri, **x: create_driver(uri, **x | {"max_transaction_retry_time": 0}),
    )
    barrier, attempts = threading.Barrier(2), []
    increment = "MATCH (i:Item {id: $id}) SET i.n = coalesce(i.n, 0) + 1"

    def work(order, tx):
        attempts.append(order)
        tx.run(increment, id=order[0])
        if attempts.count(order) == 1:
            barrier.wait(60)
        tx.run(increment, id=order[1])

    with GraphKB() as own, ThreadPoolExecutor() as pool:
        list(pool.map(own._db.write_concurrently, [partial(work, "AB"), partial(work, "BA")]))
    assert len(attempts) > 2
    assert rows(kb, "MATCH (i:Item) RETURN i.n") == [(2,), (2,)]


def test_a_live_write_outwaits_a_lease_holder_but_not_a_suspended_process(open_empty, monkeypatch):
    kb = open_empty("embedded")
    kb.load("items", described(P1="nut"))
    monkeypatch.setattr(lease, "LEASE_SECONDS", 0.1)
    with ThreadPoolExecutor() as pool, writing(kb._db, "slow", wait=0, seconds=3):
        with acquire_write_lock(kb._db.embedded.folder, 60):
            receipts = pool.submit(kb.users.record, events("u P1"))
            wait_for_heartbeats(kb, 3)
        assert len(receipts.result()) == 1
    with acquire_write_lock(kb._db.embedded.folder, 60):
        for write in (lambda: kb.users.record(events("v P1")), kb.build):
            with pytest.raises(BusyError, match="suspended"):
                write()
