"""Input that a database server cannot store is rejected before it reaches the server."""

import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphkb import InputError, Upload
from graphkb.ingest import limits
from graphkb.web.app import create_app
from tests.graphs import everything

ROWS = {
    "items": {"id": "I", "description": "nut", "cost": "1", "revision": "A"},
    "bom": {"parent": "P", "child": "A", "quantity": "1", "valid_to": "2030-01-01"},
    "users": {"id": "u", "title": "Buyer", "factory": "North", "age": "30", "gender": "x"},
    "events": {"user": "u", "item": "A", "time": "2026-01-01", "id": "e", "dwell_seconds": "1"},
    "suppliers": {"id": "U", "name": "Works", "capabilities": "welding", "capability": "cnc"},
    "supply": {"supplier": "S", "item": "A", "price": "1", "lead_time_days": "1"},
    "links": {"source": "S", "target": "T"},
    "abbreviations": {"abbreviation": "zn", "meaning": "zinc"},
    "cases": {"id": "c", "size": "1", "price": "2"},
}
OPTIONS = {"users": {"personal_data": True}, "cases": {"base": "tanks", "solution": "price"}}
# The kind, the column, and the prefix that the stored key adds to the value.
KEY_COLUMNS = [
    ("events", "id", ""),
    ("suppliers", "capabilities", ""),
    ("suppliers", "capability", ""),
    *(("users", column, f"{column}:") for column in ("title", "factory", "age", "gender")),
]
TEXTS = st.sampled_from(
    [
        *("x" * 9000, "😀" * 2100, "9" * 5000, "a\0b", "\0", "a\ud800b", "", "^a.*$", "*", "a`b"),
        *("@rid", "@type", "@in", "_key", "1e999", "1e308", "nan"),
        *("0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-14:00"),
    ]
)
VALUES = TEXTS | st.sampled_from(
    [2**63, -(10**400), float("nan"), float("inf"), json.loads("[" * 150 + "]" * 150)]
)


@pytest.fixture
def client(kb):
    kb.load("items", [{"id": "A", "description": "hex nut M6"}])
    kb.load("suppliers", [{"id": "S"}, {"id": "T"}])
    client = create_app(kb, "key").test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = "Bearer key"
    return client


def upload_row(client, kind, row):
    file = (io.BytesIO(json.dumps(row).encode()), "rows.jsonl")
    return client.post(f"/api/v1/load/{kind}", query_string=OPTIONS.get(kind), data={"file": file})


def get_problem_locations(response):
    assert response.status_code == 422, response.text
    return [(problem["row"], problem["column"]) for problem in response.json["problems"]]


def make_text(byte_count):
    return "é" * (byte_count // 2) + "x" * (byte_count % 2)


def test_a_key_is_stored_up_to_the_byte_limit_and_rejected_beyond_it(kb, client):
    before = everything(kb)
    for kind, column, prefix in KEY_COLUMNS:
        row = ROWS[kind] | {column: make_text(limits.KEY_BYTES - len(prefix) + 1)}
        assert get_problem_locations(upload_row(client, kind, row)) == [(1, column)]
    assert everything(kb) == before
    for number, (kind, column, prefix) in enumerate(KEY_COLUMNS):
        row = ROWS[kind] | {"id": number, column: make_text(limits.KEY_BYTES - len(prefix))}
        assert upload_row(client, kind, row).status_code == 200
    kb.build()
    query = "MATCH (t:Tag) RETURN t.id AS id"
    lengths = [len(row["id"].encode()) for row in kb.cypher(query).results]
    assert lengths.count(limits.KEY_BYTES) == 4


def test_the_limit_applies_to_each_capability_of_a_list(kb):
    names = [f"{number} {'x' * 1000}" for number in range(10)]
    kb.load("suppliers", [{"id": "S", "capabilities": names}])
    assert sorted(kb.suppliers.show("S").capabilities) == names


def test_nul_in_a_heading_is_rejected_for_every_kind(kb, client):
    before = everything(kb)
    for kind, row in ROWS.items():
        response = upload_row(client, kind, row | {"no\0te": "x"})
        assert get_problem_locations(response) == [(None, "no\0te")], kind
    with pytest.raises(InputError, match=r"row 1.*NUL"):
        kb.load("items", Upload("items.csv", b"id,description,no\0te\nB,hex nut M6 zinc,x\n"))
    assert everything(kb) == before


def test_a_row_over_the_byte_limit_is_rejected(kb):
    column_count = limits.ROW_BYTES // limits.CELL_LENGTH + 1
    row = dict.fromkeys(map("note {}".format, range(column_count)), "x" * limits.CELL_LENGTH)
    with pytest.raises(InputError, match="row 2: it is longer than the limit"):
        kb.load("items", [{"id": "A"}, {"id": "B"} | row])
    assert kb.status().items == 0


def test_extreme_values_that_were_stored_do_not_break_later_builds(kb, client):
    upload_row(client, "users", ROWS["users"] | {"age": "9" * 5000})
    upload_row(client, "events", ROWS["events"] | {"dwell_seconds": "1e308"})
    kb.build()
    status = kb.status()
    assert (status.users, status.events, status.behind) == (1, 1, None)


def test_a_case_heading_that_looks_like_a_regular_expression_is_rejected(client):
    response = upload_row(client, "cases", ROWS["cases"] | {"^a.*$": "x"})
    assert get_problem_locations(response) == [(None, "^a.*$")]


@given(data=st.data())
@settings(max_examples=60)
def test_a_generated_row_is_stored_or_rejected_without_a_server_error(kb, client, data):
    kind = data.draw(st.sampled_from(list(ROWS)))
    row = ROWS[kind] | data.draw(
        st.dictionaries(st.sampled_from(list(ROWS[kind])), VALUES, min_size=1, max_size=1)
        | st.dictionaries(TEXTS, VALUES, min_size=1, max_size=1)
    )
    sequences = kb.status().sequences
    if kind != "abbreviations" and data.draw(st.booleans()):
        path, key = ("boms", "lines") if kind == "bom" else (kind, kind)
        response = client.post(f"/api/v1/{path}", query_string=OPTIONS.get(kind), json={key: [row]})
    else:
        response = upload_row(client, kind, row)
    assert response.status_code in (200, 400, 404, 409, 422), response.text
    assert response.status_code == 200 or kb.status().sequences == sequences
