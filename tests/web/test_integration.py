"""What an MES or an ERP does, over HTTP alone."""

import io
import time
import zipfile
from urllib.parse import quote

import pytest

from graphkb import GraphKB
from graphkb.services import jobs
from graphkb.web.app import create_app
from graphkb.web.routes import MAX_BODY_BYTES
from tests.graphs import described, everything, ids

ODD = "泵/A #1"


class Erp:
    def __init__(self, kb, key="write"):
        self.client = create_app(kb, "write", "read").test_client()
        self.client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {key}"

    def send(self, method, path, body=None, file=None, **query):
        form = {"data": {"file": (io.BytesIO(file[1]), file[0])}} if file else {"json": body}
        return self.client.open(f"/api/v1/{path}", method=method, query_string=query, **form)

    def __call__(self, *request, **options):
        response = self.send(*request, **options)
        assert response.status_code in (200, 202), response.text
        return response.json["results"]

    def outcome(self, job):
        while job["state"] == "running":
            time.sleep(0.05)
            [job] = self("GET", f"jobs/{job['id']}")
        return job


@pytest.fixture
def erp(kb):
    return Erp(kb)


def test_an_integrators_day(kb, erp):
    master = "Part No;Description\nN6;Hex nut M6\nW6;Washer M6\nB6;Bolt M6x20\n".encode("utf-16")
    [preview] = erp("POST", "load/items", file=("master.csv", master), dry_run=True)
    assert (preview["reading"]["mapping"]["id"], kb.status().items) == ("Part No", 0)
    assert erp("POST", "load/items", file=("master.csv", master))[0]["items_created"] == 3
    erp("POST", "items", {"items": [{"id": ODD, "description": "Pump 齿轮泵"}]})
    lines = [{"child": "N6", "quantity": 4}, {"child": "B6", "quantity": 4}]
    erp("PUT", f"boms/{quote(ODD, safe='')}", {"lines": lines})
    assert [x["quantity"] for x in erp("GET", "explode", id=ODD, quantity=2, flat=True)] == [8, 8]

    job = erp.outcome(*erp("POST", "build"))
    assert (job["state"], job["report"]["parts"]) == ("finished", 3)
    assert erp("GET", "status")[0]["behind"] is None
    assert erp("GET", "search", q="m6 nut")[0]["id"] == "N6"

    event = {"user": 17, "item": "N6", "type": "use", "time": "2027-01-02T09:00:00Z"}
    assert [erp("POST", "events", {"events": [event]})[0]["repeat"] for _ in "12"] == [False, True]
    assert {hit["id"] for hit in erp("GET", "recommend", user="17", top=2)} == {"B6", ODD}
    with erp.send("GET", "export") as backup, zipfile.ZipFile(io.BytesIO(backup.data)) as archive:
        assert archive.read("events.jsonl").count(b"\n") == 1


def test_two_products_uploads_of_one_name_do_not_collide(kb, erp):
    pump, fan = (("BOM.csv", f"Part Number,Qty\n{id},1\n".encode()) for id in ("SEAL", "BLADE"))
    assert [erp("POST", "load/bom", file=pump)[0]["boms_unchanged"] for _ in "12"] == [0, 1]
    assert "already has another BOM" in erp.send("POST", "load/bom", file=fan).json["detail"]
    assert erp("POST", "load/bom", file=fan, parent="FAN")[0]["roots"] == ["FAN"]


def test_every_upsert_can_be_sent_again(kb, erp):
    writes = [
        ("items", {"items": described(A="nut", B="bolt")}, {}),
        ("boms", {"lines": [{"parent": "K", "child": "A", "quantity": 2}]}, {}),
        ("users", {"users": [{"id": "u", "title": "Buyer"}]}, {}),
        ("suppliers", {"suppliers": [{"id": "S", "capabilities": ["welding, TIG"]}]}, {}),
        ("supply", {"supply": [{"supplier": "S", "item": "A", "price": 1.125}]}, {}),
        ("links", {"links": [{"source": "S", "target": "T"}]}, {}),
        (
            "cases",
            {"cases": [{"x": n, "y": 2 * n} for n in (1, 5, 7)]},
            {"base": "b", "solution": "y"},
        ),
    ]
    states = []
    for _ in range(2):
        for path, body, query in writes:
            erp("POST", path, body, **query)
        states.append(everything(kb))
    assert states[0] == states[1]
    assert ids(kb.suppliers.capabilities()) == ["welding, TIG"]


def test_a_key_that_a_row_leaves_out_keeps_its_value_and_null_clears_it(kb, erp):
    kb.load("items", [{"id": id, "description": "old", "cost": 1} for id in "ABC"])
    rows = [{"id": "A", "cost": 2}, {"id": "B", "description": None}, {"id": "C", "cost": "x"}]
    refusal = erp.send("POST", "items", {"items": rows})
    assert (refusal.status_code, refusal.json["problems"][0]["row"]) == (422, 3)
    assert kb.item("A").cost == 1
    [report] = erp("POST", "items", {"items": rows[:2]})
    assert (report["rows"], report["items_updated"]) == (2, 2)
    assert [(x.description, x.cost) for x in kb.items().results[:2]] == [("old", 2), (None, 1)]


def test_a_blank_keeps_its_value_unless_clear_blanks_is_set(kb, erp):
    kb.load("items", [{"id": "A", "description": "nut", "mpn": "N6"}])
    body, upload = {"items": [{"id": "A", "mpn": ""}]}, ("a.csv", b"id,description\nA,\n")
    assert erp("POST", "items", body)[0]["items_unchanged"] == 1
    assert erp("POST", "load/items", file=upload)[0]["items_unchanged"] == 1
    [report] = erp("POST", "items", body, clear_blanks=True)
    assert report["value_changes"] == [
        {"id": "A", "field": "mpn", "old": "N6", "new": None, "target": None}
    ]
    erp("POST", "load/items", file=upload, clear_blanks=True)
    assert (kb.item("A").description, kb.item("A").mpn) == (None, None)
    rejection = erp.send("POST", "items", {"items": [{"id": "A", "mpn": "#REF!"}]})
    assert (rejection.status_code, rejection.json["problems"][0]["column"]) == (422, "mpn")


@pytest.mark.parametrize(
    "last",
    [
        {"id": "Total", "description": None},
        {"id": "Hex nut M6", "description": None},
        {"id": "id", "description": "description"},
        {"id": "---", "description": "***"},
    ],
)
def test_no_row_of_json_is_taken_for_a_total_a_remark_or_a_heading(kb, erp, last):
    body = {"items": [*described(A="nut"), last]}
    assert erp("POST", "items", body)[0]["created_ids"] == ["A", last["id"]]
    assert len(erp("POST", "match", body)) == 2


def test_rows_of_one_id_apply_in_order_whatever_their_keys(kb, erp):
    rows = [
        {"id": "Z", "cost": 1},
        {"id": "Q", "cost": 2, "unit": "m"},
        {"id": "Q", "cost": 3},
        {"id": "V", "revision": "A", "cost": 1},
        {"id": "V", "revision": "B"},
        {"id": "V", "revision": "C", "cost": 2},
    ]
    for _ in range(2):
        erp("POST", "items", {"items": rows})
        assert (kb.item("Q").cost, kb.item("Q").unit, kb.item("V").id) == (3, "m", "V@C")


def test_a_supplier_keeps_the_keys_that_a_row_of_yes_and_no_leaves_out(kb, erp):
    kb.load("suppliers", [{"id": id, "name": "old", "capabilities": "casting"} for id in "STU"])
    rows = [{"id": "S", "welding": True}, {"id": "T", "milling": 1}, {"id": "U", "name": "new"}]
    erp("POST", "suppliers", {"suppliers": rows}, replace=True)
    assert [(x.name, x.capabilities) for x in map(kb.suppliers.show, "STU")] == [
        ("old", ["welding"]),
        ("old", ["milling"]),
        ("new", ["casting"]),
    ]


def test_rows_that_would_be_stored_under_another_id_are_refused(kb, erp):
    line = {"child": "A", "quantity": 1}
    for method, path, body, cause in [
        ("POST", "items", {"items": [{"id": 1}, {"id": 1.10}]}, "Row 2: `id`"),
        ("POST", "items", {"items": [{"id": "A", "revision": 1.0}]}, "Row 1: `revision`"),
        ("POST", "boms", {"lines": [line]}, "Row 1 has no `parent`"),
        ("POST", "boms", {"lines": [line | {"parent": 0}, line]}, "Row 2 has no `parent`"),
        ("PUT", "boms/P", {"lines": [line | {"parent": "Q"}]}, "another `parent`"),
    ]:
        response = erp.send(method, path, body)
        assert (response.status_code, cause in response.text) == (422, True), cause
    assert kb.status().items == 0


def test_a_long_whole_number_keeps_its_digits(kb, erp):
    id = 2**53 + 1
    kb.load("cases", [{"x": n, "y": 2 * n} for n in (1, 5, 7)], base="b", solution="y")
    erp("POST", "cases/retain", {"case": {"id": id, "x": 3, "y": 6}}, base="b")
    assert erp("GET", "cases/match", base="b", require="x=3")[0]["results"][0]["id"] == str(id)
    assert erp("POST", "match", {"items": [{"id": id, "mpn": "X"}]})[0]["query"] == str(id)


def test_a_blank_row_is_refused_rather_than_left_out_of_the_answer(erp):
    for path, name, rows in [
        ("items", "items", [{"id": "A"}, {"id": None}]),
        ("match", "items", [{"description": "nut"}, {"description": " "}]),
        ("suppliers/score", "pairs", [{"source": "S", "target": "T"}, {}]),
    ]:
        response = erp.send("POST", path, {name: rows})
        assert (response.status_code, f"{name}.1: " in response.text) == (422, True), path


@pytest.mark.parametrize("question", ["search?q=Washer&top=2", "items?limit=2"])
@pytest.mark.parametrize("newcomer", ["W0", "W35", "W9"])
def test_each_item_is_on_exactly_one_page_though_another_arrives(kb, erp, question, newcomer):
    washers = [f"W{n}" for n in range(1, 6)]
    kb.load("items", described(**dict.fromkeys(washers, "Washer")))
    seen, cursor = [], ""
    while cursor is not None:
        page = erp.client.get(f"/api/v1/{question}&cursor={cursor}").json
        seen, cursor = seen + [x["id"] for x in page["results"]], page["next_cursor"]
        kb.load("items", described(**{newcomer: "Washer"}))
    assert [id for id in seen if id != newcomer] == washers
    assert erp.client.get(f"/api/v1/{question}&cursor=nonsense").status_code == 422


def test_a_table_carries_its_cursor_in_a_header(kb, erp):
    kb.load("items", described(A="nut", B="bolt"))
    first = erp.send("GET", "items", limit=1, format="csv")
    assert ids(kb.items(cursor=first.headers["Next-Cursor"])) == ["B"]


def test_reads_and_events_go_on_while_a_job_waits_and_a_write_is_told_to_come_back(kb):
    kb.load("items", described(A="nut"))
    with GraphKB(wait=0) as served:
        erp = Erp(served)
        with kb._workspace.writing("a long load"):
            [job] = erp("POST", "build")
            assert erp("POST", "build")[0]["id"] == job["id"]
            assert erp.send("POST", "build", full=True).status_code == 409
            assert kb.job(job["id"]).state == "running"
            assert erp("GET", "search", q="nut")
            assert erp("POST", "events", {"user": "u", "item": "A", "time": "2027-01-02"})
            busy = erp.send("POST", "items", {"items": described(B="bolt")})
            assert (busy.status_code, busy.headers["Retry-After"]) == (409, "5")
        assert erp.outcome(job)["state"] == "finished"


def test_a_job_that_fails_or_loses_its_process_says_so(kb, erp, edit, monkeypatch):
    erp("POST", "boms", {"lines": [{"parent": "A", "child": "B", "quantity": 1}]})
    edit("MATCH (a:Item {id: 'A'}), (b:Item {id: 'B'}) CREATE (b)-[:CONTAINS]->(a)")
    job = erp.outcome(*erp("POST", "build", full=True))
    assert (job["state"], "A, B" in job["error"]) == ("failed", True)
    edit("MATCH (m:Meta) WHERE m.state = 'failed' SET m.state = 'running'")
    monkeypatch.setattr(jobs, "SILENCE_SECONDS", -1)
    assert "stopped" in kb.job(job["id"]).error


def test_requests_past_a_limit_are_refused_with_the_limit():
    erp = Erp(GraphKB())
    too_wide = [{"id": n, f"key {n}": "x"} for n in range(5000)]
    for response, status, limit in [
        (erp.send("POST", "items", {"items": too_wide}), 422, "limit is 5,000"),
        (erp.send("POST", "items", {"items": "x" * MAX_BODY_BYTES}), 413, "8,388,608"),
        (erp.send("POST", "items", {"items": [{"id": 1}] * 10_001}), 422, "10000"),
        (erp.send("GET", "search", q="nut", top=1001), 422, "1000"),
        (erp.client.post("/api/v1/items", data="[" * 100_000), 400, "recursion limit"),
        (erp.send("POST", "load/items", {}), 422, "multipart"),
        (erp.send("POST", "load/items", file=("a.csv", b"id"), encoding="\0"), 422, "encoding"),
    ]:
        assert (response.status_code, limit in response.json["detail"]) == (status, True)


def test_a_form_part_without_a_name_is_refused():
    form = b"--b\r\nContent-Disposition: form-data\r\n\r\nx\r\n--b--\r\n"
    response = Erp(GraphKB()).client.post(
        "/api/v1/load/items", data=form, content_type="multipart/form-data; boundary=b"
    )
    assert (response.status_code, "not the form" in response.text) == (422, True)


def test_the_server_recovers_when_its_database_is_back(open_empty):
    kb = open_empty("embedded")
    erp = Erp(kb)
    erp("POST", "items", {"items": described(A="nut")})
    GraphKB().db_stop()
    assert erp.client.get("/ready").status_code == 200
    assert erp("GET", "items/A")[0]["description"] == "nut"
