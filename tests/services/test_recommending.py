import shutil

import pytest

from graphkb import GraphKB, InvalidRequestError, UnknownItemError
from graphkb.services import event_loading
from tests.graphs import bom, described, events, ids, rows

FILLERS = {f"X{n:02}": f"filler{n}" for n in range(40)}


@pytest.fixture
def site(kb):
    kb.load("items", described(A="hex nut", B="ball bearing", C="drive belt", Z="zinc", **FILLERS))
    kb.load(
        "events", events("u1 A", "u2 A", "u2 B", "u3 A", "u3 B", *(f"o{n} Z" for n in range(50)))
    )
    return kb


def test_what_goes_with_my_item_beats_what_is_popular_and_a_newcomer_gets_the_popular(site):
    first, second, *_ = site.recommend("u1")
    assert (first.id, first.strategy, second.id) == ("B", "co-use", "Z")
    assert first.reasons[0].startswith("2 people who chose A")
    cold = site.recommend("u9")[0]
    assert (cold.id, cold.strategy, cold.reasons) == (
        "Z",
        "popular",
        ["popular: chosen by 50 people"],
    )


def test_the_papers_method_answers_the_same_case(site):
    # At θ = 0.4, u2 and u3 have too many other interests to be u1's nearest.
    [hit] = site.recommend("u1", method="paper", neighbours=52, exclude=["Z"])
    assert (hit.id, hit.strategy) == ("B", "collaborative")
    assert ids(site.recommend("u9", method="paper"))[0] == "Z"


def test_an_event_shows_in_the_next_answer_of_another_client_without_retraining(site, monkeypatch):
    monkeypatch.setattr(event_loading, "_is_time_to_train", lambda *_: False)
    with GraphKB() as other:
        assert ids(other.recommend("new"))[0] == "Z"
        site.users.record(events("new A", day=2))
        assert ids(other.recommend("new"))[0] == "B"
        site.users.record(events("new B dismiss", day=3))
        assert ids(other.recommend("new"))[0] == "Z"
        assert other.recommend("new") == site.recommend("new")


def test_live_events_alone_teach_the_recommender(kb):
    kb.load("items", described(A="nut", B="bearing", Z="zinc"))
    for event in events("o1 Z", "o2 Z", "o3 Z", "u1 A", "u2 A", "u2 B"):
        kb.users.record(event)
        kb.recommend("u1")
    assert ids(kb.recommend("u1")) == ["B", "Z"]


def test_what_is_left_out_and_how_to_get_it_back(site):
    site.load("items", [{"id": "Z", "lifecycle": "Obsolete"}])
    site.users.record(events("u1 B dismiss", day=2))

    def shown(**options):
        return set(ids(site.recommend("u1", top=100, **options))) - FILLERS.keys()

    assert shown() == {"C"}
    assert shown(include_seen=True) == {"A", "C"}
    assert shown(include_dismissed=True) == {"B", "C"}
    assert shown(include_obsolete=True, exclude=["C", "unknown"]) == {"Z"}
    assert shown(kind="assembly") == set()


def test_a_new_item_is_recommended_and_leads_to_others_at_once(site):
    site.recommend("u1")
    site.load("items", described(NEW="drive belt wide"))
    site.users.record(events("v C", "w NEW", day=2))
    assert [(x.id, x.strategy) for x in site.recommend("v", top=1, exclude=["Z"])] == [
        ("NEW", "content")
    ]
    assert ids(site.recommend("w", exclude=["Z"]))[0] == "C"


def test_only_the_latest_revision_and_the_kept_duplicate_are_recommended(kb):
    kb.load("items", [{"id": "R", "revision": "A"}, *described(K="nut", D="nut", **FILLERS)])
    kb.recommend("u")
    kb.load("items", [{"id": "R", "revision": "B"}])
    kb.confirm_duplicates("K", "D")
    assert set(ids(kb.recommend("u", top=100))) - FILLERS.keys() == {"R@B", "K"}


def test_without_events_the_boms_speak(kb):
    assert kb.recommend("u") == []
    kb.load("bom", bom("P>X", "P>Y", "Q>X", "Q>W"))
    first = kb.recommend("u")[0]
    assert (first.id, first.strategy, first.reasons) == ("X", "frequent", ["used in 2 BOMs"])
    kb.users.record(events("u Y"))
    assert {(x.id, x.strategy) for x in kb.recommend("u", top=2)} == {("P", "bom"), ("X", "bom")}


def test_a_followed_tag_and_colleagues_serve_a_new_user(site):
    site.load("users", [{"id": id, "title": "Designer"} for id in ("u2", "u3", "hire")])
    hit = next(x for x in site.recommend("hire") if x.id == "B")
    assert (hit.strategy, hit.reasons[0]) == (
        "colleagues",
        "chosen by 2 people with title Designer",
    )
    site.users.follow("hire", tags=["belt"])
    assert [(x.id, x.strategy) for x in site.recommend("hire", top=1)] == [("C", "followed")]


def test_the_edges_and_the_batch_are_what_recommend_answers(demo, tmp_path):
    batch = demo.recommend_all()
    stored = "MATCH (u:User)-[r:RECOMMENDED]->(i) RETURN u.id, i.id, r.score, r.strategy"
    assert set(rows(demo, stored)) == {
        (x.query, hit.id, hit.score, hit.strategy) for x in batch for hit in x.results
    }
    shutil.rmtree(tmp_path / "cache")
    with GraphKB() as other:
        assert [other.recommend(x.query) for x in batch] == [x.results for x in batch]


def test_evaluation_scores_each_method_and_sweeps_the_papers(demo, cli, tmp_path):
    found = cli.results("evaluate", "recommend", "--plot", "sweeps.svg")
    ndcg = {x["method"]: x["ndcg"] for x in found if not x["sweep"]}
    assert list(ndcg) == ["popular", "content", "collaborative", "paper", "default"]
    assert ndcg["default"] > 2 * ndcg["popular"]
    assert {x["sweep"] for x in found} == {None, "neighbours", "theta"}
    assert "method by θ" in (tmp_path / "sweeps.svg").read_text(encoding="utf-8")


def test_evaluation_without_events_says_why(kb):
    with pytest.raises(InvalidRequestError, match="nothing to evaluate"):
        kb.evaluate_recommend()


@pytest.fixture
def bikes(kb):
    names = {"RED": "frame red", "BLUE": "frame blue", "P1": "pedal road", "P2": "pedal hill"}
    kb.load("items", described(**names, NEW="blue bike", OLD="red bike"))
    kb.load("bom", bom("OLD>RED", "OLD>P1", "OLD>CHAIN 2 m", "OLD>SEAT", "NEW>SEAT", "NEW>P2"))
    kb.load(
        "bom", bom("SET>NEW", "SET>SEAT", *(f"T{n}>{x}" for n in range(5) for x in ("GLUE", n)))
    )
    return kb


def test_a_draft_gets_what_like_boms_have_before_what_is_common(bikes):
    found = bikes.complete("RED", "P1")
    assert set(ids(found)[:2]) == {"CHAIN", "SEAT"}
    chain = found[ids(found).index("CHAIN")]
    assert (chain.quantity, chain.unit) == (2, "m")
    assert chain.reasons == ["in 1 BOM like the draft, the nearest being OLD"]
    assert found[ids(found).index("GLUE")].strategy == "frequent"


def test_a_stored_draft_gets_the_variant_that_suits_its_name_and_no_second_pedal(bikes):
    ranked = ids(bikes.complete(bom="NEW", top=100))
    assert ranked.index("CHAIN") < ranked.index("P1")
    assert ranked.index("BLUE") < ranked.index("GLUE")
    assert not {"NEW", "SET", "SEAT", "P2"} & set(ranked)


def test_a_new_process_completes_a_draft_alike_as_items_and_boms_change(bikes, tmp_path):
    for kind, table in (("items", described(A1="bell")), ("bom", bom("T0>A1", "T0>A0", "T0>RED"))):
        bikes.complete("RED")
        bikes.load(kind, table)
        with GraphKB() as other:
            found = other.complete("RED")
        [saved] = (tmp_path / "cache").rglob("forest-rows")
        saved.unlink()
        with GraphKB() as other:
            assert other.complete("RED") == found == bikes.complete("RED")
    assert {"A0", "A1", "CHAIN"} <= set(ids(found))


def test_a_draft_may_be_a_file_whose_parts_go_by_description(bikes, file, cli):
    draft = file("draft.csv", "Description,Qty\nFrame red,1\nPedal road,2\n")
    assert {x["id"] for x in cli.results("complete", "--file", draft, "--top", 2)} == {
        "CHAIN",
        "SEAT",
    }
    with pytest.raises(UnknownItemError):
        bikes.complete("NOPE")


def test_a_childs_lines_in_one_bom_add_up_unless_their_units_differ(kb):
    kb.load("bom", bom("P>NUT 2", "P>NUT 3", "P>WIRE 2 m", "P>WIRE 1 kg", "P>FRAME"))
    found = {x.id: (x.quantity, x.unit) for x in kb.complete("FRAME")}
    assert found == {"NUT": (5, None), "WIRE": (None, None)}


def revisions_shown(kb, user, **options):
    return [id for id in ids(kb.recommend(user, top=100, **options)) if "@" in id]


def test_deleting_the_latest_revision_brings_back_the_one_before(site):
    site.load("items", [{"id": "C", "revision": name} for name in "AB"])
    site.build()
    site.delete_items("C@B")
    assert revisions_shown(site, "u1") == ["C@A"]


def test_a_dismissal_holds_for_later_revisions_until_one_is_used(site):
    site.users.record(events("u1 B dismiss", day=2))
    site.load("items", [{"id": "B", "revision": name} for name in "AB"])
    assert revisions_shown(site, "u1") == []
    assert revisions_shown(site, "u1", include_dismissed=True) == ["B@B"]
    site.users.record(events("u1 B use", day=3))
    site.load("items", [{"id": "B", "revision": "C"}])
    assert revisions_shown(site, "u1") == ["B@C"]


def test_a_followed_topic_stays_the_same_items_when_topics_are_numbered_again(kb):
    def family(words, count):
        return described(**{f"{words[:3]}{n}": f"{words} {n}" for n in range(count)})

    kb.load("items", family("ball bearing sealed", 20) + family("hex nut zinc", 10))
    kb.build()
    [old] = rows(kb, "MATCH (:Item {id: 'hex1'})-[:IN_TOPIC]->(t) RETURN t.id")[0]
    kb.users.follow("u", tags=[f"topic:{old}"])
    kb.load("items", family("drive belt toothed", 40) + family("relay coil", 30))
    kb.build()
    assert {id[:3] for id in ids(kb.recommend("u", top=3))} == {"hex"}
    [followed] = kb.users.follows("u")
    assert followed.id != f"topic:{old}"
    assert "nut" in followed.label.lower()
    assert kb.status().behind is None
