import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphkb import GraphKB, InputError, UnknownItemError
from tests.graphs import WRITE_INPUTS, bom, described, events, everything, lines, rows


def test_loading_again_changes_nothing(kb, file):
    path = file("items.csv", "id,description,cost,colour\nA,nut,0.1,red\nB,bolt,,\n")
    assert kb.load("items", path)[0].created_ids == ["A", "B"]
    before = everything(kb)
    [report] = kb.load("items", path)
    assert (report.rows, report.items_updated, report.items_unchanged) == (2, 0, 2)
    assert everything(kb) == before


def test_a_reload_undoes_an_edit_made_in_cypher(kb, edit):
    kb.load("items", described(A="nut"))
    edit("MATCH (i:Item) SET i.description = 'edited'")
    assert kb.load("items", described(A="nut"))[0].items_updated == 1


def test_ids_are_text_exactly_as_spelled(kb, file):
    kb.load(
        "items", file("items.csv", "id,description\nNA,a\n007,b\n7,c\n 12E3 ,d\nna,e\n#1:0,f\n")
    )
    found = [kb.item(id).description for id in ("NA", "007", "7", "12E3", "na", "#1:0")]
    assert found == list("abcdef")


TEXT = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=12)
TRICKY = st.sampled_from(["'}) DETACH DELETE i //", "$id", "`", "\\u0027", "#12:0", "[1]", "{}"])


@settings(max_examples=25)
@given(id=TEXT | TRICKY, text=TEXT | TRICKY)
def test_any_text_comes_back_as_it_went_in(kb, id, text):
    heading = f"note {text}"
    kb.load("items", [{"id": id, "description": f"<{text}>", heading: f"<{text}>"}])
    item = kb.item(id)
    assert (item.id, item.description, item.attributes[heading]) == (id, f"<{text}>", f"<{text}>")


def test_one_bad_file_keeps_all_the_files_out(kb, file):
    good, bad = file("good.csv", "id\nA\n"), file("bad.csv", "id,cost\nB,cheap\n")
    with pytest.raises(InputError, match=r"bad\.csv, row 2, column 'cost'"):
        kb.load("items", good, bad)
    assert everything(kb) == ([], [])


def test_a_dry_run_reports_and_writes_nothing(kb):
    [report] = kb.load("items", described(A="nut"), dry_run=True)
    assert (report.dry_run, report.items_created) == (True, 1)
    assert everything(kb) == ([], [])


def test_a_declared_kind_wins_until_it_is_cleared(kb):
    kb.load("items", [{"id": "MOTOR", "kind": "part"}])
    kb.load("bom", bom("MOTOR>COIL"))
    assert kb.item("MOTOR").kind == "part"
    kb.load("items", [{"id": "MOTOR", "kind": None}])
    assert kb.item("MOTOR").kind == "product"


def revision(name, description="bracket"):
    return {"id": "P", "revision": name, "description": description}


def test_each_revision_is_a_node_and_the_bare_id_means_the_highest(kb):
    kb.load("items", [revision("B")])
    kb.load("items", [revision("A", "older drawing")])
    kb.load("items", [{"id": "P", "cost": 2}])
    kb.load("bom", bom("TOP>P", "OLD>P@A"))
    assert (kb.item("P").id, kb.item("P").cost, kb.item("P@A").cost) == ("P@B", 2, None)
    assert lines(kb) == [("OLD", "P@A", 1), ("TOP", "P@B", 1)]


def test_boms_follow_an_item_to_its_first_revision(kb):
    kb.load("bom", [*bom("TOP>P", "P>RAW"), *bom("OTHER>Q", alternates="P")])
    [report] = kb.load("items", [revision("A")])
    assert report.notes == ["P had no revision, and is now P@A."]
    assert lines(kb) == [("OTHER", "Q", 1), ("P@A", "RAW", 1), ("TOP", "P@A", 1)]
    assert kb.load("bom", bom("OTHER>Q", alternates="P"))[0].boms_unchanged == 1


def test_within_one_file_the_latest_revision_is_the_highest(kb):
    kb.load("items", [revision("AA"), revision("C"), revision("B")])
    assert kb.item("P").id == "P@AA"


def test_two_rows_for_one_revision_are_refused(kb):
    with pytest.raises(InputError, match="both P@A"):
        kb.load("items", [revision("A"), revision(None, "the latest")])


def test_status_tells_of_a_load_cut_short_and_the_same_command_finishes_it(kb, file):
    path = file("many.csv", "id\n" + "".join(f"P{n}\n" for n in range(9000)))

    def interrupt(stage, done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), GraphKB(progress=interrupt) as stopped:
        stopped.load("items", path)
    assert 0 < kb.status().items < 9000
    assert [load.file for load in kb.status().unfinished_loads] == [str(path)]
    kb.load("items", path)
    assert (kb.status().items, kb.status().unfinished_loads) == (9000, [])


def test_an_unknown_id_comes_with_near_ones(kb):
    kb.load("items", [{"id": "PUMP-100", "mpn": "GP4/250"}, {"id": "VALVE-7", "mpn": None}])
    for typed in ("pump-100", "PUMP-10O", "GP4/250"):
        with pytest.raises(UnknownItemError) as caught:
            kb.item(typed)
        assert caught.value.near == ["PUMP-100"]


def test_loading_an_earlier_revision_does_not_change_the_bare_id(kb):
    kb.load("items", WRITE_INPUTS / "revision_c.csv")
    kb.load("items", WRITE_INPUTS / "revision_a.csv")
    assert (kb.item("R1").id, kb.item("R1").description) == ("R1@C", "Bracket new")
    kb.load("bom", bom("NEW>R1@C", "OLD>R1@A"))
    assert [row["id"] for row in kb.query("used-in", {"id": "R1"}).results] == ["NEW"]


def test_revisions_that_are_stored_in_load_order_are_read_in_natural_order(kb, edit):
    kb.load("items", described(X="nut"))
    edit(
        "UNWIND [['C', 1], ['A', 2]] AS row CREATE (:Item {id: 'P@' + row[0], base_id: 'P', "
        "revision: row[0], kind: 'part', _revision_order: row[1]})"
    )
    kb.load("items", [revision("B")])
    assert kb.item("P").id == "P@C"
    kb.load("events", events("u P@A follow", "u P unfollow"))
    assert rows(kb, "MATCH (:User)-[:FOLLOWS]->(i) RETURN i.id") == []


def test_revisions_without_a_natural_order_are_in_load_order(kb):
    for name in ("proto", "final", "proto"):
        kb.load("items", [revision(name)])
    assert kb.item("P").id == "P@final"
