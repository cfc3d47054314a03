import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from graphkb import GraphKB, InputError, InvalidRequestError, UnknownUserError
from graphkb.store import events as stored_events
from tests.graphs import described, events, everything, ids, rows

COUNT = "MATCH (:User)-[e:INTERACTED]->(:Item) RETURN count(e)"


@pytest.fixture
def shop(kb):
    kb.load("items", described(A="hex nut", B="ball bearing", C="drive belt"))
    return kb


def user_edges(kb, type):
    query = f"MATCH (u:User)-[r:{type}]->(x) RETURN u.id AS u, x.id AS x, r.score ORDER BY u, x"
    return rows(kb, query)


def test_events_that_differ_in_time_are_two_and_a_retry_is_none(shop):
    first, second = events("u A", "u A")
    assert [x.repeat for x in shop.users.record([first, second])] == [False, False]
    assert [x.repeat for x in shop.users.record(second)] == [True]
    assert rows(shop, COUNT) == [(2,)]


def test_a_file_is_loaded_once_and_knows_live_events(shop):
    log = events("u A", "v B use", "v C")
    shop.users.record(log[0])
    [report] = shop.load("events", [*log, log[2]])
    assert (report.events_added, report.events_repeated, report.created_ids) == (2, 2, ["v"])
    before = everything(shop)
    assert shop.load("events", log)[0].events_added == 0
    assert everything(shop) == before


def test_stored_events_are_all_found_when_read_a_few_at_a_time(shop, monkeypatch):
    monkeypatch.setattr(stored_events, "EVENTS_PER_READ", 2)
    log = events("u A", "u B", "u C", "v A", "w B", "x C", "y A")
    shop.load("events", log[:-1])
    [report] = shop.load("events", log)
    assert (report.events_added, report.events_repeated, shop.status().events) == (1, 6, 7)
    found = stored_events.up_to(shop._db, [*"uvwxyz"], 0)
    assert {user: len(own) for user, own in found} == {"u": 3, "v": 1, "w": 1, "x": 1, "y": 1}


def test_a_dry_run_writes_nothing(shop):
    assert shop.load("events", events("u A"), dry_run=True)[0].events_added == 1
    assert shop.status().users == 0


def test_an_id_with_another_body_is_refused_whoever_it_names(shop):
    mine, theirs, other = events("u A", "v B", "v C")
    shop.users.record(mine | {"id": "e1"})
    assert shop.users.record(mine | {"id": "e1"})[0].repeat
    with pytest.raises(InputError, match="row 2, column 'id': a stored event has the id 'e1'"):
        shop.users.record([other, theirs | {"id": "e1"}])
    with pytest.raises(InputError, match="same user, item, type and time"):
        shop.load("events", [other | {"dwell_seconds": 1}, other | {"dwell_seconds": 2}])
    assert rows(shop, COUNT) == [(1,)]


def test_an_unknown_item_refuses_the_whole_batch(shop):
    with pytest.raises(InputError, match="row 2, column 'item': There is no item 'NOPE'"):
        shop.users.record(events("u A", "u NOPE"))
    with pytest.raises(InvalidRequestError, match="1,000"):
        shop.users.record(events(*["u A"] * 1001))
    assert shop.status().users == 0


def test_an_event_is_a_time_with_its_attributes_in_the_graph(shop):
    shop.users.record(events("u A")[0] | {"dwell_seconds": 4, "screen": "BOM'}) DELETE"})
    query = "MATCH ()-[e:INTERACTED]->() RETURN e.type, e.time.year, e.dwell_seconds, e.screen"
    assert rows(shop, query) == [("view", 2026, 4.0, "BOM'}) DELETE")]


def test_senders_that_race_store_each_event_once(shop):
    log = [x | {"id": f"e{n}"} for n, x in enumerate(events(*["u A", "v B", "w C"] * 4))]

    def send(_):
        with GraphKB() as own:
            return sum(not own.users.record(event)[0].repeat for event in log)

    with ThreadPoolExecutor(3) as pool:
        assert sum(pool.map(send, range(3))) == 12
    assert rows(shop, COUNT) == [(12,)]


def test_an_event_does_not_wait_for_a_load(shop):
    with shop._workspace.writing("a long load"), GraphKB(wait=0) as other:
        assert not other.users.record(events("u A"))[0].repeat


def test_a_long_transaction_survives_a_stream_of_events_on_its_nodes(shop):
    def slow(tx):
        tx.run("MATCH (u:User {id: 'u'}) SET u.title = 'Buyer'")
        time.sleep(0.3)

    log = iter(events(*["u A"] * 10_000))
    shop.users.record(next(log))
    with (
        shop._workspace.writing("load") as writer,
        GraphKB() as other,
        ThreadPoolExecutor() as pool,
    ):
        load = pool.submit(writer.commit, slow)
        while not load.done():
            other.users.record(next(log))
        load.result()
    assert shop.users.show("u").attributes == {"title": "Buyer"}


def test_the_last_follow_or_unfollow_by_time_decides(shop):
    follow, unfollow, again = events("u A follow", "u A unfollow", "u A follow")
    shop.users.record(unfollow)
    shop.users.record(follow)
    assert shop.users.follows("u") == []
    shop.load("events", [again])
    assert ids(shop.users.follows("u")) == ["A"]


def test_following_can_be_sent_again_and_undone(shop):
    shop.users.record({"user": "u", "item": "B", "type": "follow", "time": "2100-01-01"})
    for _ in range(2):
        found = shop.users.follow("u", "A", tags=["Bearing", "kind:assembly"])
    assert ids(found) == ["A", "B", "keyword:bearing", "kind:assembly"]
    assert rows(shop, COUNT) == [(2,)]
    assert ids(shop.users.unfollow("u", "B", tags=["keyword:bearing"])) == ["A", "kind:assembly"]
    assert rows(shop, "MATCH (t:Tag) RETURN t.id") == [("kind:assembly",)]
    with pytest.raises(InvalidRequestError, match="not a tag"):
        shop.users.follow("u", tags=["two words"])


def test_an_event_updates_only_its_users_edges_as_a_build_would(demo):
    types = ("INTERESTED_IN", "SIMILAR_USER")
    before = [user_edges(demo, type) for type in types]
    demo.users.record(events(*["machines-1 P-1089 use"] * 40))
    after = [user_edges(demo, type) for type in types]
    for old, new in zip(before, after, strict=True):
        assert {edge[0] for edge in set(old) ^ set(new)} == {"machines-1"}
    assert "keyword:bearing" in ids(demo.users.show("machines-1").interests)
    assert "events" in demo.status().behind
    demo.build()
    for live, type in zip(after, types, strict=True):
        own = [
            [x for x in found if x[0] == "machines-1"] for found in (live, user_edges(demo, type))
        ]
        assert own[0] == own[1]


def test_erasing_a_user_leaves_no_trace(shop, tmp_path):
    shop.load("users", [{"id": "leaver", "title": "Sole title"}])
    shop.load("events", events("leaver A", "leaver C", "stayer A", "third A"))
    shop.users.follow("leaver", "B", tags=["secret"])
    shop.build()
    assert shop.recommend("stayer")[0].strategy == "co-use"
    [erased] = shop.users.erase("leaver")
    assert (erased.events, erased.follows) == (3, 2)
    saved = b"".join(x.read_bytes() for x in (tmp_path / "cache").glob("*/*"))
    for word in ("leaver", "Sole title", "secret", "co-use"):
        assert word not in str(everything(shop))
        assert word.encode() not in saved
    assert {hit.strategy for hit in shop.recommend("stayer")} == {"typical"}
    assert ids(shop.users.show("stayer").neighbours) == ["third"]
    with pytest.raises(UnknownUserError):
        shop.users.erase("leaver")


def test_a_deleted_item_takes_its_events(shop):
    shop.load("events", events("u A", "u B", "v A"))
    assert ids(shop.recommend("v"))[0] == "B"
    assert shop.delete_items("B")[0].events == 1
    assert ids(shop.recommend("v")) == ["C"]


def test_unfollowing_a_bare_id_ends_the_follow_of_an_earlier_revision(shop):
    shop.load("items", [{"id": "A", "revision": "1"}])
    shop.users.record(events("u A follow", "v A follow", "w A follow", "v B follow"))
    shop.load("items", [{"id": "A", "revision": "2"}])
    assert shop.users.unfollow("u", "A") == []
    shop.users.record(events("v A unfollow", "w A follow", "w A@1 unfollow", day=2))
    assert [ids(shop.users.follows(user)) for user in "vw"] == [["B"], ["A@2"]]


def test_a_restored_event_is_still_known_when_it_comes_again(shop, edit, tmp_path):
    log = [*events("u A", "u B"), {"user": "v", "item": "A", "time": "2026-02-01T10:00:00.123456"}]
    shop.load("events", log)
    shop.export(tmp_path / "export")
    edit("MATCH (n) DETACH DELETE n")
    shop.restore(tmp_path / "export")
    assert shop.load("events", log)[0].events_added == 0
    assert all(shop.users.record(event)[0].repeat for event in log)
