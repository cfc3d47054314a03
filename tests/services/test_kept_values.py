"""A value that a blank cell keeps is never given another meaning by the cells beside it."""

import pytest

from graphkb import InputError
from tests.graphs import described, ids, rows

LINE = "MATCH ()-[r:CONTAINS]->(:Item {id: 'X'}) RETURN r.quantity, r.batch_size"


def test_a_new_quantity_beside_a_blank_batch_size_is_rejected(kb, file):
    template = "parent,child,quantity,batch_size\nA,X,{},{}\nB,Y,1,2\n"
    kb.load("bom", file("a.csv", template.format(10, 4)))
    kb.load("bom", file("a.csv", template.format(10, "")))
    with pytest.raises(InputError, match=r"row 2.*stored batch size is 4"):
        kb.load("bom", file("a.csv", template.format(2.5, "")))
    assert rows(kb, LINE) == [(10, 4)]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [(",4,R1 R2", (2, 4)), (",8,R1 R2", (None, 8)), (",4,R1 R2 R3", (None, 4))],
)
def test_a_blank_quantity_is_kept_only_on_the_same_basis(kb, file, cells, expected):
    template = "parent,child,quantity,batch_size,designators\nA,X,{}\nB,Y,1,2,C1\n"
    kb.load("bom", file("a.csv", template.format("2,4,R1 R2")))
    kb.load("bom", file("a.csv", template.format(cells)))
    assert rows(kb, LINE) == [expected]


def test_a_missing_key_keeps_a_lines_date(kb):
    x, y = ({"parent": "A", "child": child, "quantity": 1} for child in "XY")
    kb.load("bom", [x | {"valid_to": "2020-01-31"}, y])
    kb.load("bom", [x, y | {"valid_to": "2021-01-31"}])
    dates = "MATCH ()-[r:CONTAINS]->(c) RETURN c.id AS id, r.valid_to ORDER BY id"
    assert rows(kb, dates) == [("X", "2020-01-31"), ("Y", "2021-01-31")]


def test_a_blank_cost_keeps_the_unit_that_it_is_for(kb, file):
    kb.load("items", file("a.csv", "id,unit,cost\nWIRE,m,2\n"))
    [report] = kb.load("items", file("a.csv", "id,unit,cost\nWIRE,mm,\n"))
    assert rows(kb, "MATCH (i:Item) RETURN i.unit, i.cost") == [("m", 2)]
    assert "unit are kept too: WIRE" in report.notes[0]


@pytest.mark.parametrize("heading", ["price_unit", "price_per"])
def test_a_price_for_a_bare_count_clears_the_price_unit(kb, file, heading):
    kb.load("items", described(P="screw"))
    kb.load("supply", file("a.csv", "supplier,item,price,price_unit\nS,P,5,kg\n"))
    kb.load("supply", file("a.csv", f"supplier,item,price,{heading}\nS,P,4,100\n"))
    assert rows(kb, "MATCH ()-[r:SUPPLIES]->() RETURN r.price, r.price_unit") == [(0.04, None)]


def test_match_and_complete_read_an_error_value_as_blank(kb, file):
    kb.load("items", described(P1="hex nut M6", P2="washer M6"))
    lines = [{"parent": x, "child": y, "quantity": 1} for x in "AB" for y in ("P1", "P2")]
    kb.load("bom", lines)
    path = file("list.csv", "id,description,quantity,stock\nP1,hex nut M6,1,#N/A\n")
    assert ids(kb.match(path)[0])[0] == "P1"
    assert ids(kb.complete(file=path))[0] == "P2"
