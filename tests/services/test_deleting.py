import pytest

from graphkb import ConflictError, Deletion, InvalidRequestError
from tests.graphs import bom, described, edges, everything, ids, lines


def test_an_item_that_any_line_names_is_not_deleted(kb):
    kb.load("items", described(SPARE="unused"))
    kb.load("bom", bom("A>X", alternates="Y") + bom("A>OLD", valid_to="2020-01-01"))
    before = everything(kb)
    for id in ("X", "Y", "OLD"):
        with pytest.raises(ConflictError, match=f"{id} is used by A"):
            kb.delete_items("SPARE", id)
    assert everything(kb) == before


def test_an_item_takes_its_own_bom_supply_and_edges_with_it(kb):
    kb.load("items", described(TOP="pump kit", SUB="pump head"))
    kb.load("bom", bom("TOP>SUB", "SUB>X"))
    kb.load("supply", [{"supplier": "ACME", "item": "TOP"}])
    kb.build()
    assert ids(kb.similar("SUB")) == ["TOP"]
    assert kb.delete_items("TOP") == [Deletion("TOP", True, 1, 1)]
    assert (lines(kb), edges(kb), kb.item("SUB").kind) == ([("SUB", "X", 1)], [], "product")
    assert (ids(kb.search("pump")), kb.similar("SUB")) == (["SUB"], [])


def test_a_parent_and_its_children_can_go_together(kb):
    kb.load("bom", bom("A>X"))
    kb.delete_items("X", "A")
    assert kb.status().items == 0


def test_somebody_elses_relationship_keeps_an_item(kb, edit):
    kb.load("items", described(X="nut"))
    edit("MATCH (i:Item) CREATE (:Purchase {id: 'O1'})-[:ORDERS]->(i)")
    with pytest.raises(ConflictError, match="ORDERS"):
        kb.delete_items("X")


def test_a_bom_that_is_in_use_goes_only_by_force(kb):
    kb.load("bom", bom("TOP>SUB", "SUB>X"))
    with pytest.raises(ConflictError, match="SUB is used by TOP"):
        kb.delete_bom("SUB")
    assert kb.delete_bom("SUB", force=True) == [Deletion("SUB", False, 1)]
    assert (lines(kb), kb.item("SUB").kind) == ([("TOP", "SUB", 1)], "part")
    with pytest.raises(InvalidRequestError, match="no BOM for SUB"):
        kb.delete_bom("SUB")


def test_a_revision_is_deleted_only_by_its_full_id(kb):
    kb.load("items", [{"id": "P", "revision": name} for name in "AB"])
    with pytest.raises(InvalidRequestError, match="P@B"):
        kb.delete_items("P")
    kb.delete_items("P@B")
    assert kb.item("P").id == "P@A"


def test_an_unordered_revision_loaded_after_deletions_is_the_latest(kb):
    kb.load("items", [{"id": "P", "revision": name} for name in ("draft", "proto", "pilot")])
    kb.delete_items("P@draft", "P@proto")
    kb.load("items", [{"id": "P", "revision": "final"}])
    assert kb.item("P").id == "P@final"
