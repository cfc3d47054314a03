import io
import zipfile

import pytest
import xlsxwriter

from graphkb.ingest.source import Records, Upload
from tests.graphs import WRITE_INPUTS
from tests.ingest.reading import bom, edges, items, problems, workbook

ERRORS = [
    *("#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"),
    *("#GETTING_DATA", "#ERROR!", "#NV", "#WERT!", "#BEZUG!", "#ÜBERLAUF!", "#VALEUR!", "#NOM?"),
    *("#¡VALOR!", "#¿NOMBRE?", "#N/D", "#ЗНАЧ!", "#ДЕЛ/0!", "#Н/Д", "Err:502"),
]
ODS_CONTENT = """<?xml version="1.0"?>
<office:document-content xmlns:office="o" xmlns:table="t" xmlns:text="x" xmlns:calcext="c">
<office:body><office:spreadsheet><table:table table:name="Items"><table:table-row>
<table:table-cell office:value-type="string"><text:p>id</text:p></table:table-cell>
<table:table-cell office:value-type="string"><text:p>cost</text:p></table:table-cell>
</table:table-row><table:table-row>
<table:table-cell office:value-type="string"><text:p>A</text:p></table:table-cell>
<table:table-cell table:formula="of:=1/0" office:value-type="string" office:string-value=""
 calcext:value-type="error"><text:p>#DIV/0!</text:p></table:table-cell>
</table:table-row></table:table></office:spreadsheet></office:body></office:document-content>
""".replace(">\n<", "><")


def locate_errors(read, content):
    found = problems(read, content)
    assert all("spreadsheet's error value" in problem.message for problem in found)
    return [(problem.row, problem.column) for problem in found]


def build_archive(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


@pytest.mark.parametrize("error", ERRORS)
def test_an_error_value_is_rejected_as_text_in_any_format(error):
    assert locate_errors(items, f"id,Colour\nA,red\nB,{error}\n") == [(3, "Colour")]
    assert locate_errors(items, Records([{"id": "A", "cost": error}])) == [(1, "cost")]
    assert locate_errors(items, workbook({"S": [["id", "mpn"], [error, "X"]]})) == [(2, "id")]


@pytest.mark.parametrize("text", ["#10-32 screw", "#1", "#FF0000", "#A1", "#2?", "was #N/A once"])
def test_other_text_with_a_number_sign_is_a_value(text):
    assert items(f"id,description\nA,{text}\n").frame["description"].to_list() == [text]


@pytest.mark.parametrize("error", ["#N/A", "#DIV/0!", "#SPILL!"])
def test_an_xlsx_error_cell_is_rejected(error):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        sheet.write_row(1, 1, ["id", "description"])
        sheet.write(2, 1, "A")
        sheet.write_formula(2, 2, "=NA()", None, "#N/A")
    with zipfile.ZipFile(content) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members = {name: xml.replace(b"#N/A", error.encode()) for name, xml in members.items()}
    assert locate_errors(items, Upload("a.xlsx", build_archive(members))) == [(3, "description")]


def test_an_ods_error_cell_is_rejected():
    members = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": ODS_CONTENT,
    }
    assert locate_errors(items, Upload("a.ods", build_archive(members))) == [(2, "cost")]


def test_an_xls_error_cell_is_rejected():
    upload = Upload("a.xls", (WRITE_INPUTS / "error_cell.xls").read_bytes())
    assert locate_errors(items, upload) == [(4, "cost")]


def test_an_error_in_a_bom_line_is_rejected():
    text = "Part Number,Qty,Description\nA-1,#REF!,nut\nB-1,2,#N/A\n"
    assert locate_errors(bom, text) == [(2, "Qty"), (3, "Description")]
    line = {"parent": "P", "child": "A", "quantity": 1, "alternates": ["B", "#N/A"]}
    assert locate_errors(bom, Records([line])) == [(1, "alternates")]


def test_an_error_outside_the_loaded_rows_is_ignored():
    rows = [["Part Number", "Qty", "Amount"], ["A-1", 2, 5], [None, None, "#N/A"]]
    rows.append(["Total", None, "#VALUE!"])
    upload = workbook({"BOM": rows, "Prices": [["Rate"], ["#REF!"]]})
    assert edges(bom(upload)) == [("rig", "A-1", 2)]


def test_nan_is_a_blank_cell_but_no_id():
    assert items(Records([{"id": "A", "cost": float("nan")}])).frame["cost"].to_list() == [None]
    [problem] = problems(items, Records([{"id": float("nan")}]))
    assert "not an id" in problem.message
