"""A plain `build` picks up each kind of fact that was edited in Cypher, in every process."""

import shutil

import pytest

from graphkb import GraphKB
from tests.graphs import bom, described, edges, events, ids, rows


@pytest.fixture
def reader(kb):
    """A second client, which has indexed the built store."""
    kb.load("items", described(A="hex nut M8", B="washer M8", C="hex nut M8 thin", D="pump"))
    kb.load("bom", bom("X>A", "X>B", "Y>A", "Y>B"))
    kb.build()
    with GraphKB() as other:
        assert ids(other.search("nut")) == ["A", "C"]
        assert other.similar("X")[0].score == 1
        yield other


@pytest.mark.parametrize(
    ("cypher", "expected"),
    [
        ("CREATE (:Item {id: 'N', description: 'Hex nut M6'})", {"A", "C", "N"}),
        ("MATCH (i:Item {id: 'C'}) SET i.description = 'hose'", {"A"}),
        ("MATCH (i:Item {id: 'C'}) SET i.id = 'E'", {"A", "E"}),
        ("MATCH (i:Item {id: 'C'}) DETACH DELETE i", {"A"}),
    ],
)
@pytest.mark.parametrize("keeps_cache", [True, False])
def test_build_indexes_edited_items(kb, reader, edit, tmp_path, cypher, expected, keeps_cache):
    edit(cypher)
    if not keeps_cache:
        shutil.rmtree(tmp_path / "cache")
    assert not kb.build().up_to_date
    assert set(ids(reader.search("nut"))) == expected
    assert expected - {"A"} <= {target for source, target, _ in edges(kb) if source == "A"}
    assert kb.build().up_to_date


def test_build_sees_a_loaded_value_that_was_set_back(kb, reader, edit):
    kb.load("items", described(D="wing nut"))
    assert "D" in ids(reader.search("nut"))
    edit("MATCH (i:Item {id: 'D'}) SET i.description = 'pump'")
    kb.build()
    assert ids(reader.search("nut")) == ["A", "C"]


def test_build_sees_edited_bom_lines_and_corrects_kinds(kb, reader, edit):
    edit("MATCH (:Item {id: 'Y'})-[r:CONTAINS]->(:Item {id: 'A'}) SET r.quantity = 9.0")
    kb.build()
    assert reader.similar("X")[0].score < 1
    edit("MATCH (d:Item {id: 'D'}), (x:Item {id: 'X'}) CREATE (d)-[:CONTAINS {quantity: 1.0}]->(x)")
    kb.build()
    assert [kb.item(id).kind for id in "DX"] == ["product", "assembly"]
    assert kb.build().up_to_date


def test_build_sees_an_edited_decision(kb, reader, edit):
    edit("MATCH (a:Item {id: 'A'}), (c:Item {id: 'C'}) CREATE (c)-[:SAME_AS]->(a)")
    kb.build()
    [group] = reader.duplicates(status="confirmed").results
    assert set(ids(group.members)) == {"A", "C"}


def test_build_sees_edited_events(kb, reader, edit):
    kb.load("events", events("u A", "u B", "v A"))
    kb.build()
    assert "B" in ids(reader.recommend("v"))
    edit(
        "MATCH (u:User {id: 'v'}), (i:Item {id: 'B'}) "
        "CREATE (u)-[:INTERACTED {id: 'e', type: 'dismiss', time: datetime()}]->(i)"
    )
    kb.build()
    assert "B" not in ids(reader.recommend("v"))
    assert (reader.status().events, kb.build().up_to_date) == (4, True)


def test_build_sees_edited_suppliers(kb, reader, edit):
    capabilities = {"S1": "welding;milling", "S2": "welding;plating", "S3": "casting"}
    kb.load("suppliers", [{"id": id, "capabilities": x} for id, x in capabilities.items()])
    kb.build()
    assert ids(reader.suppliers.similar("S1"))[0] == "S2"
    edit("MATCH (:Supplier {id: 'S3'})-[r:HAS_CAPABILITY]->() DELETE r")
    edit(
        "MATCH (:Supplier {id: 'S1'})-[:HAS_CAPABILITY]->(c) MATCH (s:Supplier {id: 'S3'}) "
        "CREATE (s)-[:HAS_CAPABILITY]->(c)"
    )
    kb.build()
    assert ids(reader.suppliers.similar("S1"))[0] == "S3"
    assert ("S3",) in rows(kb, "MATCH (:Supplier {id: 'S1'})-[:SIMILAR_SUPPLIER]->(s) RETURN s.id")


def test_build_sees_edited_cases(kb, reader, edit):
    cases = [{"id": f"C{n}", "load": 100 * n, "price": 50 * n} for n in range(1, 7)]
    kb.load("cases", cases, base="benches", solution=["price"])
    kb.build()
    assert ids(reader.cases.match("benches", {"load": 620}))[0] == "C6"
    edit("MATCH (c:DesignCase {case_id: 'C2'}) SET c.load = 620")
    kb.build()
    assert ids(reader.cases.match("benches", {"load": 620}))[0] == "C2"
