import pytest

from graphkb import InputError
from tests.graphs import WRITE_INPUTS, described, everything, ids, rows

OFFERS = "MATCH (s:Supplier)-[:HAS_CAPABILITY]->(c) RETURN s.id AS s, c.id AS c ORDER BY s, c"
SUPPLY = "MATCH (s:Supplier)-[t:SUPPLIES]->(i) RETURN s.id AS s, i.id AS i, t ORDER BY s, i"
LINKS = "MATCH (a)-[r:LINKED_TO]->(b) RETURN a.id AS a, b.id AS b, r ORDER BY a, b"


@pytest.mark.parametrize(
    "text",
    [
        "id,name,capabilities\nA,Acme,milling; welding\nB,Borg,welding\n",
        "id,name,capability\nA,Acme,milling\nB,Borg,welding\nA,,welding\n",
        "id,name,milling,welding\nA,Acme,1,1\nB,Borg,0,1\n",
    ],
)
def test_the_three_ways_to_list_capabilities_give_one_graph(kb, file, text):
    kb.load("suppliers", path := file("suppliers.csv", text))
    before = everything(kb)
    kb.load("suppliers", path, replace=True)
    assert everything(kb) == before
    assert rows(kb, OFFERS) == [("A", "milling"), ("A", "welding"), ("B", "welding")]
    assert rows(kb, "MATCH (s:Supplier {id: 'A'}) RETURN s") == [({"id": "A", "name": "Acme"},)]


def test_columns_of_marks_stay_capabilities_where_they_are_blank_or_in_doubt(kb, file):
    kb.load("suppliers", file("a.csv", "id,milling,welding,casting\nA,x,?,\nB,,x,x\n"))
    assert rows(kb, OFFERS) == [("A", "milling"), ("B", "casting"), ("B", "welding")]
    kb.load("suppliers", file("b.csv", "id,milling,welding,casting\nC,x,,\n"))
    kb.load("suppliers", file("c.csv", "id,milling,welding,casting\nB,,,\n"), replace=True)
    kb.load("suppliers", [{"id": "A", "approved": "yes"}])
    assert rows(kb, OFFERS) == [("A", "milling"), ("C", "milling")]


def test_capabilities_add_unless_they_replace(kb):
    def load(id, capability, **options):
        return kb.load("suppliers", [{"id": id, "capability": capability}], **options)[0]

    load("A", "milling"), load("A", "welding"), load("B", "welding")
    kb.load("suppliers", [{"id": "A", "name": "Acme"}], replace=True)
    assert len(rows(kb, OFFERS)) == 3
    report = load("A", "casting", replace=True)
    assert (report.entries_added, report.entries_removed) == (1, 2)
    assert rows(kb, OFFERS) == [("A", "casting"), ("B", "welding")]
    assert rows(kb, "MATCH (c:Capability) RETURN count(c)") == [(2,)]


def test_rows_of_one_supplier_must_agree(kb, file):
    with pytest.raises(InputError, match="row 3, column 'name'"):
        kb.load("suppliers", file("s.csv", "id,name,capability\nA,Acme,x\nA,Borg,y\n"))


def test_supply_keeps_absent_terms_and_creates_unknown_suppliers(kb, file):
    kb.load("items", described(X="nut", Y="bolt"))
    text = "Vendor;Part No;Unit Price;lead_time_days\nA;X;1,50 €;5\nA;Y;2 €;\n"
    assert kb.load("supply", file("a.csv", text))[0].created_ids == ["A"]
    [report] = kb.load("supply", [{"supplier": "A", "item": "X", "price": 1.4}], replace=True)
    assert (report.entries_changed, report.entries_removed) == (1, 1)
    assert rows(kb, SUPPLY) == [("A", "X", {"price": 1.4, "currency": "€", "lead_time_days": 5})]


def test_supply_of_an_unknown_item_is_refused_with_near_ids(kb, file):
    kb.load("items", described(NUT6="nut"))
    before = everything(kb)
    with pytest.raises(InputError, match=r"row 3, column 'item'.*Did you mean 'NUT6'"):
        kb.load("supply", file("a.csv", "supplier,item\nA,NUT6\nA,NUT7\n"))
    assert everything(kb) == before


def linked(*texts):
    return [{"source": text[0], "target": text[1]} for text in texts]


def test_a_link_is_stored_once_whichever_way_round_it_is_given(kb, file):
    path = file("links.csv", "From,To,since\nA,B,2020\nB,A,2020\nC,C,\nA,B,2020\nB,007,\n")
    [report] = kb.load("links", path)
    assert (report.entries_added, report.created_ids) == (2, ["007", "A", "B"])
    assert [skipped.row for skipped in report.reading.skipped] == [4, 5]
    assert rows(kb, LINKS) == [("A", "B", {"since": "2020"}), ("B", "007", {})]
    before = everything(kb)
    (
        kb.load("links", path),
        kb.load("links", linked("BA")),
        kb.load("links", linked("XY"), dry_run=True),
    )
    assert everything(kb) == before


def test_links_are_replaced_for_the_sources_whichever_end_they_were(kb):
    kb.load("links", linked("AB", "CA", "DA", "BE"))
    [report] = kb.load("links", linked("AD", "AF"), replace=True)
    assert (report.entries_added, report.entries_removed) == (1, 2)
    assert rows(kb, LINKS) == [("A", "F", {}), ("B", "E", {}), ("D", "A", {})]


def test_a_link_without_an_end_is_refused(kb, file):
    with pytest.raises(InputError, match=r"links\.csv, row 3, column 'target': it is blank"):
        kb.load("links", file("links.csv", "source,target\nA,B\nC,\nD,E\n"))
    assert kb.status().suppliers == 0


def test_1500_columns_of_capabilities(kb):
    kb.load(
        "suppliers", [{"id": n} | {f"c{x}": int(x % 2 == n) for x in range(1500)} for n in (0, 1)]
    )
    assert [len(row.capabilities) for row in kb.suppliers.find().results] == [750, 750]


def test_spellings_of_a_capability_are_one_node_with_the_first_spelling(kb, file):
    kb.load("suppliers", WRITE_INPUTS / "capability_case.csv")
    kb.load("suppliers", file("a.csv", "id,PLATING\nS4,x\n"))
    assert kb.load("suppliers", [{"id": "S1", "capability": "WELDING"}])[0].entries_added == 0
    assert rows(kb, OFFERS) == [
        *((id, name) for id in ("S1", "S2") for name in ("Laser cutting", "Welding")),
        ("S3", "plating"),
        ("S4", "plating"),
    ]
    assert sorted(ids(kb.suppliers.capabilities())) == ["Laser cutting", "Welding", "plating"]
    assert ids(kb.suppliers.find(capabilities=["LASER-CUTTING"])) == ["S1", "S2"]
    assert kb.suppliers.cover(["welding", "Welding"]).needed == ["Welding"]
