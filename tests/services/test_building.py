from collections import Counter
from contextlib import suppress
from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphkb import ConflictError, GraphKB, UnknownItemError
from graphkb.services import stages
from graphkb.store.journal import read_head
from tests.graphs import bom, described, edges, everything, rows


def test_the_edges_are_the_head_of_what_similar_answers(demo):
    stored = {}
    for source, _, score in edges(demo):
        stored.setdefault(source, []).append(score)
    for id in list(stored)[::7]:
        length = 5 if demo.item(id).kind == "part" else 10
        scores = [hit.score for hit in demo.similar(id, top=length) if hit.score >= 0.1]
        assert stored[id] == pytest.approx(scores, abs=1.01e-4)


def test_both_servers_give_the_same_results(open_empty):
    answers = []
    for server in ("embedded", "neo4j"):
        kb = open_empty(server)
        kb.demo()
        answers.append(
            (edges(kb), kb.similar("WB-500M"), kb.search("nut"), kb.evaluate_similarity())
        )
    assert answers[0] == answers[1]


def test_building_unchanged_data_writes_no_edge(demo):
    before = everything(demo)
    assert demo.build().up_to_date
    assert everything(demo) == before
    report = demo.build(full=True)
    assert (report.edges_added, report.edges_removed) == (0, 0)
    assert everything(demo)[1] == before[1]


def test_one_new_part_moves_only_the_edges_near_it(demo):
    demo.load("items", described(NEW="Deep groove ball bearing 6204-2RS 20x47x14 mm sealed"))
    assert demo.status().behind == "items have changed since the last build"
    report = demo.build()
    assert 5 <= report.edges[0].added <= 15
    assert "NEW" in {target for _, target, _ in edges(demo)}
    assert demo.status().behind is None


def test_a_new_price_moves_no_edge(demo):
    demo.load("items", [{"id": "P-1001", "cost": 123}])
    report = demo.build()
    assert (report.edges[0].added, report.edges[0].removed) == (0, 0)
    assert 0 < report.seconds_writing <= report.seconds


def test_a_part_that_gains_and_loses_a_bom_has_the_edges_of_its_kind(kb):
    kb.load("items", described(**{f"P{n}": f"nut m{n % 3 + 6}" for n in range(30)}))
    kb.load("bom", bom("A>P1", "A>P2"))
    kb.build()
    before = edges(kb)
    kb.load("bom", bom("P0>P1", "P0>P2"))
    kb.build()
    assert {edge[:2] for edge in edges(kb) if "P0" in edge} == {("A", "P0"), ("P0", "A")}
    kb.delete_bom("P0")
    assert kb.build().edges[0].unchanged < len(before)
    assert edges(kb) == before


def test_lists_are_as_long_as_asked_and_shrink_again(demo):
    demo.build(per_part=1, per_assembly=2)
    lengths = Counter(source for source, _, _ in edges(demo))
    assert (lengths["P-1001"], lengths["WB-500"], max(lengths.values())) == (1, 2, 2)


def test_weights_from_a_small_trial_are_not_kept_for_a_large_load(kb):
    kb.load("items", described(A="nut", B="bolt"))
    kb.build()
    kb.load("items", [{"id": f"P{n}", "description": f"common word{n % 9}"} for n in range(90)])
    kb.build()
    assert kb.build(full=True).edges_added == 0


def test_other_peoples_edges_are_left_alone(kb, edit):
    kb.load("items", described(A="hex nut", B="hex nut"))
    edit("MATCH (a:Item {id: 'A'}), (b:Item {id: 'B'}) CREATE (a)-[:SIMILAR_TO {by: 'x'}]->(b)")
    kb.build()
    kb.load("items", described(B="washer"))
    kb.build()
    assert rows(kb, "MATCH ()-[s:SIMILAR_TO]->() RETURN s") == [({"by": "x"},)]


def test_a_cycle_made_in_cypher_is_named_and_a_load_mends_it(kb, edit):
    kb.load("bom", bom("A>B", "B>C"))
    edit("MATCH (a:Item {id: 'A'}), (b:Item {id: 'B'}) CREATE (b)-[:CONTAINS]->(a)")
    with pytest.raises(ConflictError, match="A, B"):
        kb.build()
    assert kb.status().behind == "the last build has not finished"
    kb.load("bom", bom("B>C"))
    assert kb.build().assemblies == 2


def test_edges_fall_behind_on_the_day_that_a_line_starts(kb, monkeypatch):
    tomorrow = date.today() + timedelta(1)
    kb.load("bom", bom("A>X", valid_from=None) + bom("A>Y", valid_from=tomorrow))
    kb.build()
    assert kb.status().behind is None
    monkeypatch.setattr(stages, "date", type("Later", (), {"today": lambda: tomorrow}))
    assert "dated BOM lines" in kb.status().behind


def test_an_empty_graph_builds(kb):
    assert (kb.build().edges_added, kb.search("nut")) == (0, [])


def test_progress_reaches_the_total_of_each_stage(kb):
    last = {}
    with GraphKB(progress=lambda stage, *amounts: last.update({stage: amounts})) as watched:
        watched.demo()
    assert {"Comparing parts", "Comparing assemblies", "Writing SIMILAR_TO edges"} <= last.keys()
    assert all(done == total for done, total in last.values())


WORDS = st.lists(st.sampled_from(["hex", "nut", "bolt", "steel", "m6", "m8"]), max_size=3)
STEPS = st.tuples(
    st.sampled_from(["describe", "renew", "delete", "bom"]), st.integers(0, 11), WORDS
)


@given(st.lists(st.lists(STEPS, min_size=1, max_size=3), min_size=2, max_size=3))
@settings(max_examples=5)
def test_builds_that_remember_leave_what_one_that_reads_everything_would(
    kb, edit, tmp_path, rounds
):
    edit("MATCH (n) DETACH DELETE n")
    texts = {f"P{n}": f"{'nut' if n % 2 else 'bolt'} m{n % 3 + 6}" for n in range(16)}
    kb.load("items", described(**texts))
    kb.load("bom", bom("A>P0", "A>P1", "B>P1", "B>P2", "C>P2"))
    kb.build()
    for steps in rounds:
        for step, number, words in steps:
            id = f"P{number}"
            if step in ("renew", "delete"):
                with suppress(ConflictError, UnknownItemError):
                    kb.delete_items(id)
            if step == "bom":
                kb.load("bom", bom(f"C>{id}"))
            elif step != "delete":
                kb.load(
                    "items", described(**{id: texts[id] if step == "renew" else " ".join(words)})
                )
        kb.build()
    [memory] = (tmp_path / "cache").glob(f"{read_head(kb._db)['store']['uuid']}/written")
    memory.unlink()
    before = everything(kb)[1]
    edit("MATCH (m:Meta {id: 'graphkb:similarity'}) SET m.items = 'unknown'")
    assert kb.build().edges[0].unchanged == len(edges(kb))
    assert everything(kb)[1] == before


def test_ten_rebuilds_of_unchanged_data_write_nothing(demo):
    before = everything(demo)
    assert all(demo.build().up_to_date for _ in range(10))
    assert everything(demo) == before
