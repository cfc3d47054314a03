import pytest

from tests.ingest.reading import bom, edges, noted, refusal, skipped, workbook

HEADER = "Name,Size,Qty,Price\n"


def test_titles_sections_and_totals_are_skipped_and_reported():
    table = bom(
        "Test rig\nDrawn:,Monday\n\n" + HEADER + "Frame parts\nLeg,40 mm,4,2.50\n---,---,---,---\n"
        "Subtotal,,4,10\n" + HEADER + "Foot,M8,2,1\nShipping,,,5\n,,6,\nPrices exclude tax\n"
    )
    assert edges(table) == [("rig", "leg", 4), ("rig", "foot", 2)]
    assert (table.reading.header_row, table.rows) == (4, [6, 10])
    assert skipped(table) == [1, 2, 5, 7, 8, 9, 11, 12, 13]


@pytest.mark.parametrize(
    "label", ["Total", "TOTAL COST:", "Grand total", "合计", "Summe", "Frame total"]
)
def test_a_total_is_not_a_part(label):
    assert bom(HEADER + f"Leg,a,4,1\nFoot,b,2,1\n{label},,6,2\n").line_count == 2


def test_a_part_may_have_total_in_its_name():
    assert bom(HEADER + "Leg,a,4,1\nFoot,b,2,1\nTotal Flow meter,,1,90\n").line_count == 3


@pytest.mark.parametrize("text", ["some", "-1", "2-3", "325 mm long"])
def test_a_line_with_an_unusable_quantity_is_kept(text):
    table = bom(HEADER + f"Leg,a,4,1\nGlue,b,{text},1\n")
    assert (table.lines[1].quantity, table.lines[1].quantity_text) == (None, text)
    assert noted(table, "flagged in totals (row 3)")


def test_a_name_alone_is_a_part_in_a_list_of_names():
    assert edges(bom("Name,Qty\nLeg,4\nGlue,\nFoot,2\n"))[1] == ("rig", "glue", None)


def test_a_numbered_row_with_no_quantity_is_a_line():
    table = bom("No.,Name,Qty,Price\n1,Frame,,\n1.1,Leg,4,2\n2,Top,1,9\n")
    assert edges(table)[:2] == [("rig", "frame", None), ("frame", "leg", 4)]


def test_a_part_whose_maker_is_named_total_is_a_line():
    assert bom("Part Number,Manufacturer,Qty\n100200,Total,1\n").line_count == 1


def test_a_signature_block_is_not_a_part():
    table = bom(HEADER + "Leg,a,4,1\nFoot,b,2,1\n\nApproved,Date,,\n")
    assert (table.line_count, skipped(table)) == (2, [5])


def test_a_quantity_of_nothing_is_refused():
    assert "row 3: nothing says which part" in refusal(bom, HEADER + "Leg,a,4,1\n,,3,\nFoot,b,2,1")


def test_stacked_tables_with_their_own_headers_are_one_list():
    text = '名称,数量\n螺丝,12个\n导线,若干\n电路板：\n型号,位号,数量\n10k,"R1,R2",2\n'
    assert edges(bom(text)) == [("rig", "螺丝", 12), ("rig", "导线", None), ("rig", "10k", 2)]
    assert edges(bom(text, header_row=5)) == [("rig", "10k", 2)]


def test_a_table_that_may_sum_up_the_others_is_refused():
    rows = "Leg,1\nFoot,1\nCap,1\n"
    assert "--header-row" in refusal(bom, f"Name,Qty\n{rows}\nName,Total Qty\n{rows}")


def test_a_title_block_is_not_the_table():
    table = bom("Part Number,Qty\nRIG-1,1\n\nItem,Part Number,Description,Qty\n1,P-1,Leg,4\n")
    assert (edges(table), table.reading.header_row) == ([("rig", "P-1", 4)], 4)


def test_a_column_for_each_model_needs_a_choice():
    text = "Description,small,large\nLeg,3,4\n"
    message = refusal(bom, text)
    assert "--map quantity=HEADING" in message and "numbers: 'small', 'large'" in message
    assert edges(bom(text, columns={"quantity": "Large"})) == [("rig", "leg", 4)]


def test_a_row_that_shifted_before_its_quantity_is_refused():
    assert "more cells" in refusal(bom, "Name,Qty,Notes\nLeg,4,\nGlue,0,5,white\n")
    assert bom("Name,Qty,Notes\nLeg,4,oak, or ash\n").quantity_sum == 4


@pytest.mark.parametrize(
    ("cells", "column"),
    [(("1", "2"), "position"), (("A-100", "B-200"), "child"), (("Hex nut", "Leg"), "name")],
)
def test_a_loose_heading_is_settled_by_its_cells(cells, column):
    table = bom(f"Item,Description,Qty\n{cells[0]},a,1\n{cells[1]},b,2\n")
    assert table.reading.mapping[column] == "Item"


def test_number_is_a_quantity_only_if_it_does_not_count_the_rows():
    assert bom("Name,Number\nLeg,4\nFoot,4\nTop,1\n").quantity_sum == 9
    assert "no 'quantity' column" in refusal(bom, "Name,Number\nLeg,1\nFoot,2\nTop,3\n")


def test_the_sheet_is_chosen_only_for_a_reason():
    legs, feet = [["Name", "Qty"], ["Leg", 4]], [["Name", "Qty"], ["Foot", 2]]
    assert bom(workbook({"Notes": [["Hello"]], "Legs": legs})).reading.sheet == "Legs"
    assert bom(workbook({"Orders": feet, "BOM": legs})).reading.sheet == "BOM"
    assert bom(workbook({"Legs": legs, "Old": feet}, hidden=["Old"])).reading.sheet == "Legs"
    both = workbook({"Legs": legs, "Feet": feet})
    assert "--sheet" in refusal(bom, both)
    assert edges(bom(both, sheet="feet")) == [("rig", "foot", 2)]
    assert "Its sheets are 'Legs', 'Feet'" in refusal(bom, both, sheet="Arms")
