import random
import shutil

import pytest

from graphkb import GraphKB
from graphkb.services import indexes
from graphkb.store import items
from tests.graphs import bom, described, ids

WORDS = ["hex", "nut", "bolt", "washer", "steel", "brass", "m4", "m6", "m8", "zinc", "flat", "long"]


def test_what_one_process_loads_is_in_anothers_next_answer(demo):
    with GraphKB() as other:
        assert other.search("flange gasket")[0].id != "NEW"
        assert other.similar("A-1050")[0].structure < 1
        demo.load("items", described(NEW="Flange gasket graphite"))
        copy = demo.cypher(
            "MATCH (:Item {id: 'A-1050'})-[r:CONTAINS]->(c) RETURN 'COPY' AS parent, "
            "c.id AS child, r.quantity AS quantity, r.batch_size AS batch_size"
        )
        demo.load("bom", copy.results)
        assert other.search("flange gasket")[0].id == "NEW"
        assert [(hit.id, hit.structure) for hit in other.similar("A-1050", top=1)] == [("COPY", 1)]


def test_a_new_process_reads_only_what_changed_since_the_cache(demo, monkeypatch):
    demo.search("nut")
    demo.load("items", described(NEW="Flange gasket graphite"))
    monkeypatch.setattr(items, "all_ids", lambda db: pytest.fail("all the items were read"))
    with GraphKB() as other:
        assert other.search("graphite")[0].id == "NEW"


@pytest.mark.parametrize("damage", ["deleted", "garbled"])
def test_a_lost_cache_changes_no_answer(demo, tmp_path, damage):
    demo.load("items", described(NEW="Hex nut M6 brass"))
    before = demo.search("hex nut m6"), demo.similar("NEW"), demo.similar("WB-500")
    saved = [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]
    assert saved
    for path in saved:
        garbled = path.read_bytes()[::-1]
        path.unlink()
        path.write_bytes(garbled)
    if damage == "deleted":
        shutil.rmtree(tmp_path / "cache")
    with GraphKB() as other:
        assert (other.search("hex nut m6"), other.similar("NEW"), other.similar("WB-500")) == before


def test_an_index_that_followed_many_changes_answers_like_a_new_one(kb, monkeypatch, tmp_path):
    monkeypatch.setattr(indexes, "RECENT_ITEMS", 6)
    chance = random.Random(1)

    def text():
        return " ".join(chance.sample(WORDS, 4))

    def answers(client):
        return client.search("hex m6 steel"), client.similar("P0"), client.similar("A0")

    kb.load("items", [{"id": f"P{n}", "description": text()} for n in range(30)])
    for step in range(14):
        changed = chance.sample(range(36), 2)
        unit = chance.choice(["m", "mm"])
        kb.load("items", [{"id": f"P{n}", "description": text(), "unit": unit} for n in changed])
        used = chance.sample(range(10), 4)
        kb.load("bom", bom(*(f"A{step % 4}>P{n} {chance.randint(1, 3)}" for n in used)))
        if step == 4:
            kb.build()
        followed = answers(kb)
        with monkeypatch.context() as patch, GraphKB() as fresh:
            patch.setenv("GRAPHKB_CACHE", str(tmp_path / f"fresh {step}"))
            assert answers(fresh) == followed
    assert len(ids(followed[2])) == 3


def test_a_search_sees_what_another_client_wrote_since_the_last_one(demo):
    assert not demo.search("graphite")
    with GraphKB() as other:
        other.load("items", described(NEW="Flange gasket graphite"))
        assert ids(demo.search("graphite")) == ["NEW"]
        other.load("items", [{"id": "NEW", "grade": "pure"}])
        assert ids(demo.search("graphite", filters=["grade=pure"])) == ["NEW"]
        other.delete_items("NEW")
        assert not demo.search("graphite")
