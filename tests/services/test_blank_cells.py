"""A default load keeps stored values. Null and `clear_blanks` clear them."""

import io
import json

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphkb import InputError, Upload, ValueChange
from tests.graphs import WRITE_INPUTS, contents, described, everything, lines, rows

# For each kind: the key columns, the other columns, and the query for the stored properties.
RECORDS = {
    "items": (
        {"id": "A"},
        {"description": "nut", "manufacturer": "SKF", "cost": 2.5, "unit": "m", "bin": "B7"},
        "MATCH (n:Item {id: 'A'}) RETURN n",
    ),
    "users": (
        {"id": "u"},
        {"title": "buyer", "factory": "Ulm", "age": "41", "gender": "f", "desk": "D4"},
        "MATCH (n:User) RETURN n",
    ),
    "suppliers": ({"id": "S"}, {"name": "Acme", "city": "Ulm"}, "MATCH (n:Supplier) RETURN n"),
    "supply": (
        {"supplier": "S", "item": "X"},
        {"price": 2.5, "currency": "EUR", "price_unit": "m", "lead_time_days": 5, "terms": "net"},
        "MATCH ()-[r:SUPPLIES]->() RETURN r",
    ),
    "links": (
        {"source": "S", "target": "T"},
        {"since": "2020", "role": "plating"},
        "MATCH ()-[r:LINKED_TO]->() RETURN r",
    ),
    "bom": (
        {"parent": "P", "child": "X"},
        {
            "quantity": 1,
            "unit": "pcs",
            "description": "left",
            "designators": "R1",
            "batch_size": 10,
            "alternates": "Y",
            "step": "glue",
        },
        "MATCH ()-[r:CONTAINS]->() RETURN r",
    ),
    "cases": (
        {"id": "Q1"},
        {"width": 1500, "top": "steel", "price": 900},
        "MATCH (n:DesignCase {case_id: 'Q1'}) RETURN n",
    ),
}
OPTIONS = {"users": {"personal_data": True}, "cases": {"base": "benches", "solution": "price"}}
ABSENT = object()


def load_rows(kb, kind, source, **options):
    return kb.load(kind, source, **OPTIONS.get(kind, {}), **options)[0]


def store_record(kb, kind):
    """Store the record of `kind`, and return its key, values and a reader of its properties."""
    key, values, query = RECORDS[kind]
    kb.load("items", described(X="wire", Y="cord"))
    load_rows(kb, kind, [key | values])
    return key, values, lambda: rows(kb, query)[0][0]


def encode_rows(records, suffix):
    if suffix == "rows":
        return records
    if suffix == "json":
        return Upload("a.json", json.dumps(records).encode())
    frame, content = pl.DataFrame(records), io.BytesIO()
    getattr(frame, f"write_{suffix}")(content)
    return Upload(f"a.{suffix}", content.getvalue())


def test_blank_cells_keep_their_values_and_the_report_has_the_old_and_new_cost(kb, cli):
    kb.load("items", WRITE_INPUTS / "items.csv")
    arguments = ("load", "items", WRITE_INPUTS / "blank_cells.csv")
    assert "P-200: cost 3.75 → 3.80" in cli.text(*arguments, "--dry-run")
    [report] = cli.results(*arguments)
    assert report["value_changes"] == [
        {"id": "P-200", "field": "cost", "old": 3.75, "new": 3.8, "target": None}
    ]
    item = kb.item("P-200")
    assert (item.description, item.manufacturer, item.cost) == ("Ball bearing 6204", "SKF", 3.8)
    assert "manufacturer SKF → (none)" in cli.text(*arguments, "--clear-blanks")
    assert (kb.item("P-200").description, kb.item("P-200").mpn) == (None, "6204-2RSH")


@pytest.mark.parametrize("kind", RECORDS)
@settings(max_examples=20)
@given(data=st.data(), suffix=st.sampled_from(["rows", "json", "csv", "parquet"]))
def test_no_default_load_of_blank_or_absent_cells_changes_the_graph(kb, kind, data, suffix):
    key, values, _ = store_record(kb, kind)
    before = contents(kb)
    blanks = ["", " \t", *[None] * (suffix in ("csv", "parquet"))]
    record = dict(key)
    for name, value in values.items():
        is_required = (kind, name) in (("bom", "quantity"), ("cases", "price"))
        cell = data.draw(st.sampled_from([value, *blanks, *[ABSENT] * (not is_required)]))
        if cell is not ABSENT:
            record[name] = cell
    report = load_rows(kb, kind, encode_rows([record], suffix))
    assert (contents(kb), report.value_changes) == (before, [])


@pytest.mark.parametrize("kind", RECORDS)
@pytest.mark.parametrize(
    ("suffix", "cell", "options"),
    [("rows", None, {}), ("json", None, {}), ("csv", "", {"clear_blanks": True})],
)
def test_null_and_clear_blanks_clear_each_value_and_report_it(kb, kind, suffix, cell, options):
    # A BOM without quantities counts its designators.
    for name in sorted(RECORDS[kind][1].keys() - {"quantity"}):
        key, values, read_stored = store_record(kb, kind)
        before = read_stored()
        source = encode_rows([key | values | {name: cell}], suffix)
        preview = load_rows(kb, kind, source, dry_run=True, **options)
        report = load_rows(kb, kind, source, **options)
        assert before.keys() - read_stored().keys() == {name}
        assert preview.value_changes == report.value_changes
        [change] = report.value_changes
        assert (change.field, change.old, change.new) == (name, before[name], None)
        assert (report.values_changed, report.values_cleared) == (1, 1)


def test_clear_blanks_leaves_a_key_that_a_record_lacks(kb):
    kb.load("items", [{"id": id, "description": "nut", "cost": 1} for id in "AB"])
    kb.load("items", [{"id": "A", "cost": ""}, {"id": "B", "description": ""}], clear_blanks=True)
    assert [(x.description, x.cost) for x in kb.items().results] == [("nut", None), (None, 1)]


@pytest.mark.parametrize("placeholder", ["-", "n/a", float("nan")])
def test_a_placeholder_keeps_the_stored_value(kb, placeholder):
    values = {"description": "nut", "mpn": "N6", "cost": 2, "kind": "product", "procurement": "buy"}
    kb.load("items", [{"id": "A"} | values])
    terms = {"price": 2, "currency": "EUR", "lead_time_days": 5}
    kb.load("supply", [{"supplier": "S", "item": "A"} | terms])
    before = contents(kb)
    kb.load("items", [{"id": "A"} | dict.fromkeys(values, placeholder)])
    kb.load("supply", [{"supplier": "S", "item": "A"} | dict.fromkeys(terms, placeholder)])
    assert contents(kb) == before


def test_a_blank_kind_stays_declared(kb, file):
    kb.load("items", [{"id": "MOTOR", "kind": "part"}])
    kb.load("items", file("a.csv", "id,kind\nMOTOR,\n"))
    kb.load("bom", [{"parent": "MOTOR", "child": "COIL", "quantity": 1}])
    assert kb.item("MOTOR").kind == "part"


def test_a_price_and_its_currency_stay_together(kb):
    key, _, read_stored = store_record(kb, "supply")
    kb.load("supply", [key | {"price": 3, "currency": "", "price_unit": ""}])
    [report] = kb.load("supply", [key | {"price": "", "currency": "USD", "price_unit": "kg"}])
    assert [read_stored()[name] for name in ("price", "currency", "price_unit")] == [3, "EUR", "m"]
    assert report.notes == ["The price is blank, so its currency and unit are kept too: S > X."]
    kb.load("supply", [key | {"currency": "CHF"}])
    assert read_stored()["currency"] == "CHF"
    kb.load("items", [{"id": "X", "cost": 2, "currency": "EUR"}])
    kb.load("items", [{"id": "X", "cost": "", "currency": "USD"}])
    assert kb.item("X").attributes == {"currency": "EUR"}


def test_blank_dates_and_dnp_cells_of_a_bom_line_are_values(kb, file):
    header = "parent,child,quantity,valid_to,DNP,alternates\n"
    kb.load("bom", file("a.csv", header + "P,A,1,2099-01-31,yes,C\nP,B,4,,,\n"))
    [report] = kb.load("bom", file("a.csv", header + "P,A,2,,,\n"))
    assert report.value_changes == [
        ValueChange("P", "quantity", 1, 2, "A"),
        ValueChange("P", "fitted", False, True, "A"),
        ValueChange("P", "valid_to", "2099-01-31", None, "A"),
        ValueChange("P", "quantity", 4, None, "B"),
    ]
    assert any("Lines of P keep stored values" in note for note in report.notes)


def test_a_blank_quantity_keeps_the_stored_one_and_null_clears_it(kb):
    for quantity, expected in ((4, 4), ("", 4), (None, None)):
        kb.load("bom", [{"parent": "P", "child": "A", "quantity": quantity}])
        assert lines(kb) == [("P", "A", expected)]


def test_a_case_keeps_its_item_unless_it_is_cleared(kb, cli):
    store_record(kb, "cases")
    query = "MATCH (c:DesignCase)-[:RESULTED_IN]->(i) RETURN c.top, i.id"
    done = kb.cases.retain("benches", {"id": "Q1", "item": "X", "width": 900}, revise=True)
    assert [change.format_values() for change in done.value_changes] == ["1500 → 900", "(none) → X"]
    kb.cases.retain("benches", {"id": "Q1", "item": "", "top": "n/a"}, revise=True)
    assert rows(kb, query) == [("steel", "X")]
    retain = ("cases", "retain", "--base", "benches", "id=Q1", "--revise")
    assert "top steel → (none)" in cli.text(*retain, "top=", "--clear-blanks")
    kb.cases.retain("benches", {"id": "Q1", "item": None, "width": 900}, revise=True)
    assert rows(kb, query) == []


def test_an_abbreviation_is_removed_only_when_its_meaning_is_cleared(kb, file):
    kb.load("abbreviations", [{"abbreviation": "brg", "meaning": "bearing"}])
    blank = file("a.csv", "abbreviation,meaning\nbrg,\n")
    assert kb.load("abbreviations", blank)[0].entries_removed == 0
    [report] = kb.load("abbreviations", blank, clear_blanks=True)
    assert report.value_changes == [ValueChange("brg", "meaning", "bearing", None)]
    assert report.entries_removed == 1


def test_capabilities_are_cleared_by_null_but_not_by_a_blank(kb):
    kb.load("suppliers", [{"id": id, "capabilities": "milling"} for id in "ST"])
    [report] = kb.load(
        "suppliers", [{"id": "S", "capabilities": ""}, {"id": "T", "capabilities": None}]
    )
    assert report.value_changes == [ValueChange("T", "capabilities", ["milling"], None)]
    assert [row.capabilities for row in kb.suppliers.find().results] == [["milling"], []]


def test_a_blank_in_a_suppliers_second_row_does_not_clear_the_first_rows_value(kb, file):
    path = file("a.csv", "id,name,capability\nS,Acme,milling\nS,,welding\n")
    kb.load("suppliers", path, clear_blanks=True)
    assert kb.suppliers.show("S").name == "Acme"


@pytest.mark.parametrize("kind", ["items", "users", "suppliers", "supply"])
def test_records_of_one_id_with_different_keys_apply_in_order(kb, kind):
    key, _, read_stored = store_record(kb, kind)
    records = [{"x": "a"}, {"x": "b", "y": "b"}, {"x": "c"}, {"x": "", "y": None, "z": "d"}]
    load_rows(kb, kind, [key | record for record in records])
    assert [read_stored().get(name) for name in "xyz"] == ["c", None, "d"]
    with pytest.raises(InputError, match="row 3"):
        load_rows(kb, kind, [key | {"y": "a"}, key | {"x": "a"}, key | {"x": "b"}])


def test_the_listing_is_bounded_and_the_count_is_complete(kb, cli, file):
    kb.load("items", [{"id": f"P{number}", "cost": 1} for number in range(1200)])
    path = file("a.csv", "id,cost\n" + "".join(f"P{number},2\n" for number in range(1200)))
    assert "and 1,180 more" in cli.text("load", "items", path, "--dry-run")
    [report] = kb.load("items", path)
    assert (len(report.value_changes), report.values_changed) == (1000, 1200)


def test_an_error_cell_rejects_the_file(kb):
    kb.load("items", WRITE_INPUTS / "items.csv")
    before = everything(kb)
    with pytest.raises(InputError, match=r"error_cell\.xlsx, row 2, column 'cost': '#DIV/0!'"):
        kb.load("items", WRITE_INPUTS / "error_cell.xlsx")
    assert everything(kb) == before


@pytest.mark.parametrize("kind", RECORDS)
def test_an_error_value_in_any_column_rejects_the_rows(kb, kind):
    key, values, _ = store_record(kb, kind)
    before = everything(kb)
    for name in key | values:
        with pytest.raises(InputError, match=f"row 1, column '{name}': '#N/A' is a spreadsheet"):
            load_rows(kb, kind, encode_rows([key | values | {name: "#N/A"}], "json"))
    assert everything(kb) == before
