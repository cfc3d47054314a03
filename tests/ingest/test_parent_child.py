from datetime import date

import pytest

from graphkb.bom.lines import Line
from graphkb.ingest.source import Records
from tests.ingest.reading import bom, edges, noted, problems, refusal, skipped

HEADER = "parent,child,quantity\n"


def test_every_own_column_reaches_the_line():
    table = bom(
        "parent,child,quantity,unit,description,designators,batch_size,fitted,alternates,"
        "valid_from,valid_to,station\n"
        "A,X,2,ea,Bolt,B1 B2,4,no,Y; Z,2024-01-31,2024-12-31,7\n"
    )
    dates = (date(2024, 1, 31), date(2024, 12, 31))
    expected = ("A", "X", 2, "ea", "Bolt", ("B1", "B2"), 4, False, ("Y", "Z"), *dates)
    assert table.lines == [Line(*expected, None, {"station": "7"})]
    assert table.stated == {*Line._fields, "station"} - {"attributes"}
    assert table.items == {"X": {"description": "Bolt"}}
    assert (table.named_root, table.rows, table.reading.shape) == (None, [2], "parent-child")


def test_only_the_columns_of_the_file_are_stated():
    assert bom(HEADER + "A,B,1").stated == {"parent", "child", "quantity", "quantity_text"}


def test_a_part_on_two_lines_stays_on_two_lines():
    table = bom("parent,child,quantity,designators\nPCB,R10K,2,R1 R2\nPCB,R10K,1,R9\n")
    assert [line.designators for line in table.lines] == [("R1", "R2"), ("R9",)]
    assert (table.line_count, table.quantity_sum) == (2, 3)


def test_the_order_of_the_rows_does_not_matter():
    assert set(edges(bom(HEADER + "SUB,BOLT,4\nTOP,SUB,2"))) == set(
        edges(bom(HEADER + "TOP,SUB,2\nSUB,BOLT,4"))
    )


def test_commas_in_designators_and_decimals_do_not_split_a_semicolon_file():
    table = bom("parent;child;qty;refs\nA;C1;4;C1,C2,C3,C4\nA;GLUE;0,5;\n")
    assert edges(table) == [("A", "C1", 4), ("A", "GLUE", 0.5)]
    assert table.lines[0].designators == ("C1", "C2", "C3", "C4")


def test_one_report_names_every_faulty_row_and_column():
    found = problems(bom, HEADER + "A,C,1\nA,,2\nA,D,1\nA,B,two\n")
    assert [(p.file, p.row, p.column) for p in found] == [
        ("rig.csv", 3, "child"),
        ("rig.csv", 5, "quantity"),
    ]


@pytest.mark.parametrize(
    "id", ["XY99,215", "000417", "12E3", "N/A-1", "NA", "null", "1.10", "Total"]
)
def test_an_id_stays_as_spelled(id):
    assert edges(bom(HEADER + f'A," {id} ",1\n"{id}",B,1')) == [("A", id, 1), (id, "B", 1)]


@pytest.mark.parametrize("text", ["two", "-1", "nan", "inf", "1e999", "1..2", "3 apples"])
def test_a_bad_quantity_is_refused(text):
    assert f"row 2, column 'quantity': {text!r} is not" in refusal(bom, HEADER + f"A,B,{text}")


@pytest.mark.parametrize("text", ["AR", "A/R", "tbd", "REF", "若干", None])
def test_an_open_quantity_is_kept_and_noted(text):
    table = bom(HEADER + f"A,B,{text or ''}\nA,C,2")
    assert (table.lines[0].quantity, table.lines[0].quantity_text) == (None, text)
    assert (table.line_count, table.quantity_sum) == (2, 2)
    assert noted(table, "no usable quantity")


def test_an_unquoted_decimal_comma_is_refused():
    assert "row 3: it has more cells than the header" in refusal(bom, HEADER + "A,B,1\nA,C,0,5")


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("parent,child,note", "there is no 'quantity' column"),
        ("parent,child,qantity", "Did you mean 'qantity'?"),
        ("parent,chlid,quantity,description", "no 'child' column. Did you mean 'chlid'?"),
        ("parent,chlid,quantity,mpn", "no 'child' column"),
        ("parent,description,quantity", "no 'child' column"),
        ("parnet,child,quantity", "no 'parent' column. Did you mean 'parnet'?"),
        ("owner,child,quantity", "no 'parent' column"),
        ("Parent Widget,Part Number,Qty", "no 'parent' column"),
    ],
)
def test_half_a_header_is_never_read_as_another_shape(header, message):
    row = ",".join(["A", "B", "2", "x"][: header.count(",") + 1])
    assert message in refusal(bom, f"{header}\n{row}")


def test_the_parent_may_be_only_on_the_first_row_of_its_block():
    table = bom("parent,child,quantity,batch_size\nA,B,1,4\n,C,2,\nD,,,\n,E,3,\n")
    assert edges(table) == [("A", "B", 1), ("A", "C", 2), ("D", "E", 3)]
    assert [line.batch_size for line in table.lines] == [4, 4, None]


def test_a_stray_blank_parent_is_not_filled_in():
    assert "row 4, column 'parent'" in refusal(bom, HEADER + "A,B,1\nA,C,1\n,D,1\n")


def test_a_row_for_the_product_itself_is_not_a_line():
    table = bom(HEADER + ",A,1\nA,B,1\nA,C,2\nTotal,,3\nExported on a Monday\n")
    assert (edges(table), skipped(table)) == ([("A", "B", 1), ("A", "C", 2)], [2, 5, 6])


def test_cycles_are_passed_on():
    assert edges(bom(HEADER + "A,A,1\nA,B,1\nB,A,1")) == [
        ("A", "A", 1),
        ("A", "B", 1),
        ("B", "A", 1),
    ]


def test_a_row_with_only_an_mpn_gets_a_generated_id():
    table = bom("parent,child,mpn,quantity\nA,,AB-123,2\nA,P-1,,1\n")
    (generated,) = table.generated
    assert [line.child for line in table.lines] == [generated, "P-1"]
    assert table.items == {generated: {"mpn": "AB-123"}}


def test_an_explosion_lists_a_shared_assembly_once():
    table = bom(HEADER + "T,S,1\nS,X,2\nT,U,1\nU,S,3\nS,X,2\n")
    assert edges(table) == [("T", "S", 1), ("S", "X", 2), ("T", "U", 1), ("U", "S", 3)]
    assert (table.line_count, table.quantity_sum) == (5, 9)


def test_a_line_that_is_simply_written_twice_counts_twice():
    assert edges(bom(HEADER + "T,S,1\nS,X,2\nS,X,2\n"))[1:] == [("S", "X", 2)] * 2


def test_an_alternate_may_hold_a_comma():
    rows = [{"parent": "A", "child": "X", "quantity": 1, "alternates": ["XY99,215"]}]
    assert bom(Records(rows)).lines[0].alternates == ("XY99,215",)
    assert bom('parent,child,qty,alternates\nA,X,1,"Y, Z"').lines[0].alternates == ("Y", "Z")


@pytest.mark.parametrize(
    ("column", "text"), [("batch_size", "0"), ("fitted", "maybe"), ("valid_to", "2024-02-30")]
)
def test_a_bad_value_names_its_column(column, text):
    message = refusal(bom, f"parent,child,quantity,{column}\nA,B,1,{text}")
    assert f"column {column!r}: {text!r}" in message


def test_a_line_cannot_end_before_it_starts():
    text = "parent,child,quantity,valid_from,valid_to\nA,B,1,2024-02-01,2024-01-01"
    assert "before the start" in refusal(bom, text)


def test_attributes_never_take_reserved_names():
    table = bom("parent,child,quantity,line,_seq,@x,op,op,revision\nA,B,1,a,b,c,d,e,f")
    expected = {"line 2": "a", "seq": "b", "x": "c", "op": "d", "op 2": "e", "revision": "f"}
    assert table.lines[0].attributes == expected
    assert noted(table, "'line' is kept as 'line 2'")


def test_columns_that_describe_the_child_are_kept_on_the_line_too():
    table = bom("parent,child,quantity,description,name,mpn\nA,B,1,Bolt,b1,M-1")
    assert table.lines[0].description == "Bolt"
    assert table.lines[0].attributes == {"name": "b1", "mpn": "M-1"}
