"""The pages, through Flask's test client. What needs a browser is in test_browser.py."""

import csv
import html
import io
import os
import re
import zipfile
from urllib.parse import urlencode

import pytest

from graphkb import GraphKB, UnavailableError
from graphkb.web.app import create_app
from graphkb.web.pages import signing_in, staging
from tests.graphs import bom, described, everything, lines, rows

KEY, READ_KEY = "a key for tests", "a key for readers"
ODD = "泵/A #1&x=%2F"
MARKUP = "<script>alert(1)</script>"


class Visitor:
    def __init__(self, app, key=KEY):
        self.client = app.test_client()
        self.arrival = self.client.get("/sign-in", query_string={"key": key})

    def get(self, path, headers=None, **arguments):
        query = {"query_string": arguments} if arguments else {}
        return self.client.get(path, headers=headers, buffered=True, **query)

    def read(self, path, **arguments):
        return words_of(self.get(path, **arguments))

    def post(self, path, **fields):
        token = field_of(self.get("/sign-in"), "token")
        data = {"token": token} | fields
        return self.client.post(path, data=data, follow_redirects=True, buffered=True)

    def upload(self, kind, name, content):
        return self.post("/upload", kind=kind, file=(io.BytesIO(content.encode()), name))

    def review(self, preview, action, **fields):
        kept = {name: field_of(preview, name) for name in ("ticket", "name", "kind", "previewed")}
        return self.post("/upload/review", action=action, **kept, **fields)


def words_of(response, status=200):
    assert (response.status_code, response.mimetype) == (status, "text/html"), response.text
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", response.text)).split())


def field_of(response, name):
    found = re.search(f'name="{name}" value="([^"]*)"', response.text)
    return html.unescape(found[1]) if found else ""


@pytest.fixture
def app(kb):
    return create_app(kb, KEY, READ_KEY)


@pytest.fixture
def visitor(app):
    return Visitor(app)


@pytest.fixture
def apart():
    """An application for requests that never reach the database."""
    return create_app(GraphKB(), KEY, READ_KEY)


def rules_of(app, method):
    rules = (x for x in app.url_map.iter_rules() if x.endpoint.startswith("pages."))
    return [x.rule for x in rules if method in x.methods and not x.arguments]


def test_no_page_but_the_docs_opens_without_signing_in(apart):
    client = apart.test_client()
    for method in ("GET", "POST"):
        for path in set(rules_of(apart, method)) - {"/sign-in", "/docs"}:
            assert client.open(path, method=method).location.startswith("/sign-in"), path
    assert client.get("/item?id=A%2F1").location == "/sign-in?next=/item?id%3DA%252F1"
    wrong = client.get("/sign-in?key=guess")
    assert "guess" not in wrong.location
    assert "That key is not right" in words_of(client.get(wrong.location), 401)


def test_the_key_becomes_a_cookie_that_only_servers_with_the_same_keys_accept(apart):
    visitor = Visitor(apart)
    header = visitor.arrival.headers["Set-Cookie"]
    assert visitor.arrival.location == "/"
    assert "HttpOnly" in header and "SameSite=Lax" in header and "Secure" not in header
    with visitor.client.session_transaction() as session:
        assert set(session) == {"role", "token", "_permanent"}
    value = header.split(";")[0].split("=", 1)[1]
    for keys, accepts in (((KEY, READ_KEY), True), (("new", READ_KEY), False), ((KEY,), False)):
        other = create_app(GraphKB(), *keys)
        client = other.test_client()
        client.set_cookie(other.config["SESSION_COOKIE_NAME"], value)
        assert ("Sign out" in client.get("/docs").text) == accepts
    assert visitor.get("/api/v1/status").status_code == 401
    over_tls = apart.test_client().get("https://localhost/sign-in", query_string={"key": KEY})
    assert "Secure" in over_tls.headers["Set-Cookie"]


@pytest.mark.parametrize("away", ["//a.example", "https://a.example", "/\\a.example", "/\t/a"])
def test_signing_in_leads_only_to_our_own_pages(apart, away):
    for asked, given in ((away, "/"), ("/item?id=A", "/item?id=A")):
        arrival = apart.test_client().get("/sign-in", query_string={"key": KEY, "next": asked})
        assert arrival.location == given


def test_the_docs_show_every_route_and_name_no_other_host(apart):
    response = apart.test_client().get("/docs")
    text, spec = words_of(response), apart.spec
    assert [p for p, x in spec["paths"].items() for m in x if f"{m.upper()} {p}" not in text] == []
    assert not set(spec["paths"]) & set(rules_of(apart, "GET"))
    assert set(re.findall('(?:src|href)="(..)', response.text)) <= {
        '/"',
        "/a",
        "/d",
        "/o",
        "#m",
        "#s",
    }
    assert "default-src 'none'" in response.headers["Content-Security-Policy"]


def test_an_unknown_address_is_a_page_for_browsers_but_not_under_the_api(apart):
    client, browser = apart.test_client(), {"Accept": "text/html"}
    assert "There is no page" in words_of(client.get("/nothing", headers=browser), 404)
    assert client.get("/api/v1/nothing", headers=browser).mimetype == "application/problem+json"


def test_a_form_needs_its_token_and_a_reader_changes_nothing(kb, app, visitor):
    kb.load("bom", bom("A>B"))
    before, reader = everything(kb), Visitor(app, READ_KEY)
    for path in rules_of(app, "POST"):
        assert "out of date" in words_of(visitor.post(path, token="é"), 403), path
    for path in set(rules_of(app, "POST")) - {"/sign-in", "/sign-out"}:
        assert "read-only key" in words_of(reader.post(path, item="A"), 403), path
    assert "Follow" not in reader.read("/item", id="A")
    assert everything(kb) == before
    reader.post("/sign-out")
    assert reader.get("/item", id="A").status_code == 303


def test_an_empty_store_says_what_to_do_next(visitor):
    visitor.post("/name", user="desk-1")
    for path in ("/", "/search?q=nut", "/suppliers", "/designs"):
        assert "Upload a file" in visitor.read(path), path
    assert "Nothing to recommend yet Search" in visitor.read("/for-you")
    assert "Nothing to review" in visitor.read("/duplicates")
    assert "Nothing has been built yet" in visitor.read("/status")


def test_odd_ids_lead_somewhere_and_text_stays_text(kb, visitor):
    kb.load("items", [{"id": "=1+1", "description": f"nut {MARKUP}", MARKUP: MARKUP}])
    kb.load("bom", [{"parent": x, "child": "=1+1", "quantity": 2} for x in (ODD, MARKUP)])
    kb.load("suppliers", [{"id": ODD, "name": MARKUP, "capabilities": MARKUP}])
    kb.load("supply", [{"supplier": ODD, "item": "=1+1"}])
    visitor.post("/name", user=MARKUP)
    waiting, seen = ["/for-you", "/search?q=nut"], set()
    while waiting:
        response = visitor.get(address := waiting.pop())
        assert response.status_code == 200, address
        if response.mimetype == "text/html":
            assert "<script>" not in response.text, address
            links = map(html.unescape, re.findall('<a [^>]*href="(/[^"]*)"', response.text))
            found = {x for x in links if not re.search("/docs|next=|view=.*format=", x)} - seen
            waiting += found
            seen |= found
    paths = {address.split("?")[0] for address in seen}
    assert {"/item/bom", "/compare", "/supplier/risk", "/suppliers/teams"} <= paths
    table = visitor.get("/item/bom", id=ODD, view="flat", quantity=5, format="csv")
    [row] = csv.DictReader(io.StringIO(table.data.decode("utf-8-sig")))
    assert (row["id"], row["quantity"]) == ("'=1+1", "10.0")
    assert "%E6%B3%B5-A-1" in table.headers["Content-Disposition"]
    with zipfile.ZipFile(io.BytesIO(visitor.get("/item/bom", id=ODD, format="xlsx").data)) as book:
        assert b"=1+1" in book.read("xl/sharedStrings.xml")
        assert b"<f>" not in book.read("xl/worksheets/sheet1.xml")


def test_mistakes_are_pages_that_name_them(kb, visitor):
    kb.load("bom", bom("PUMP-100>B"))
    missing = visitor.get("/item/bom", id="PUMP-10", view="flat")
    assert "There is no item PUMP-10" in words_of(missing, 404)
    assert 'href="/item/bom?id=PUMP-100&amp;view=flat"' in missing.text
    for address, message in {
        "/item": "The id is empty",
        "/item/bom?id=PUMP-100&quantity=many": "must be a number",
        "/item/bom?id=PUMP-100&quantity=nan": "must be above 0",
        "/item/bom?id=PUMP-100&as_of=soon": "A date is written",
        "/item/bom?id=PUMP-100&format=pdf": "csv or xlsx",
        "/search?q=b&top=999999": "top must be from 1 to 200",
        "/duplicates?page=-1": "whole number",
    }.items():
        assert message in words_of(visitor.get(address), 422)


def test_long_lists_are_cut_and_downloads_are_whole(kb, visitor):
    kb.load("bom", bom(*(f"A{n:03}>NUT" for n in range(230))))
    assert "Used in · 5 of 230" in visitor.read("/item", id="NUT")
    text = visitor.read("/item/where-used", id="NUT")
    assert "the first 200 of 230" in text and "A199" in text and "A200" not in text
    assert len(visitor.get("/item/where-used", id="NUT", format="csv").text.splitlines()) == 231


def test_the_neighbourhood_is_todays(kb):
    kb.load("bom", bom("OLD>A", valid_to="2020-01-01") + bom("TOP>A", "A>B", "A>C"))
    kb.load("items", described(B="hex nut M6", D="hex nut M6"))
    kb.confirm_duplicates("B", "D")
    around = {x.relation: (x.results[0].id, x.total) for x in kb.browse.neighbourhood("A", top=1)}
    assert around == {"used in": ("TOP", 1), "contains": ("B", 2)}
    [same] = kb.browse.neighbourhood("D")
    assert (same.relation, same.results[0].label) == ("same as", "hex nut M6")


def test_a_view_is_one_event_however_often_it_is_loaded(kb, visitor, monkeypatch, caplog):
    kb.load("bom", bom("A>B", "A>C"))
    visitor.read("/item", id="C")
    visitor.post("/name", user="desk-1")
    for path in ("/item", "/item", "/item/bom"):
        visitor.read(path, id="A")
    visitor.get("/item", {"Sec-Purpose": "prefetch"}, id="B")
    visitor.client.head("/item?id=B", buffered=True)
    found = "MATCH (u:User)-[e:INTERACTED]->(i:Item) RETURN u.id, e.type, i.id"
    assert rows(kb, found) == [("desk-1", "view", "A")]

    def fail(events):
        raise UnavailableError("It is down.")

    monkeypatch.setattr(kb.users, "record", fail)
    assert "Overview" in visitor.read("/item", id="B")
    assert "A view was not recorded" in caplog.text


def test_a_decision_is_refused_at_once_while_another_write_runs(kb, visitor):
    kb.load("items", described(A="hex nut M6", B="hex nut M8"))
    decision = {"id": ["A", "B"], "keep": "A", "decision": "same"}
    with kb._workspace.writing("load items"):
        assert "Another write is running" in words_of(visitor.post("/duplicates", **decision), 409)
    assert "Even if their values differ" in words_of(visitor.post("/duplicates", **decision), 409)
    assert "as one" in words_of(visitor.post("/duplicates", force=1, **decision))
    assert kb.duplicates(status="confirmed").results[0].ids == ["A", "B"]


def test_only_what_was_previewed_is_loaded_and_only_by_its_sender(kb, app, visitor, tmp_path):
    preview = visitor.upload("bom", "../exports/泵.csv", "Part No,Qty,Spare\nB,2,7\n")
    assert "Quantities add up to 2" in words_of(preview)
    assert "Upload it again" in words_of(Visitor(app).review(preview, "load"), 422)
    twice = visitor.review(preview, "preview", **{"map.Spare": "quantity", "map.Qty": "quantity"})
    assert "are both set to quantity" in words_of(twice, 422)
    changed = visitor.review(preview, "load", **{"map.Spare": "quantity"})
    assert "not loaded yet" in words_of(changed) and lines(kb) == []
    assert "is loaded" in words_of(visitor.review(changed, "load", **{"map.Spare": "quantity"}))
    assert lines(kb) == [("泵", "B", 7)]
    assert list((tmp_path / "cache" / "uploads").iterdir()) == []


def test_a_bad_file_is_refused_with_its_row_and_column(visitor):
    refusal = visitor.upload("items", "items.csv", "id,Unit Cost\nA,1\nB,-\x01x\nC,2\nA,3\n")
    assert "items.csv, row 5, column 'id'" in words_of(refusal, 422)
    assert 'value="load"' not in refusal.text
    assert "it is not a table" in words_of(visitor.upload("bom", "a.pdf", "%PDF-1.4"), 422)
    assert "Choose a file" in words_of(visitor.post("/upload", kind="bom"), 422)


def test_an_upload_shows_old_and_new_values_and_clears_blanks_only_on_request(kb, visitor):
    kb.load("items", [{"id": "Z9", "description": "nut", "cost": 3.75}])
    preview = visitor.upload("items", "items.csv", "id,description,cost\nZ9,,3.80\n")
    assert "cost 3.75 → 3.80" in words_of(preview) and "(none)" not in words_of(preview)
    clearing = visitor.review(preview, "preview", clear_blanks="1")
    assert "description nut → (none)" in words_of(clearing)
    assert "Values cleared 1" in words_of(visitor.review(clearing, "load", clear_blanks="1"))
    assert kb.item("Z9").description is None


def test_past_designs_are_uploaded_and_then_matched(visitor):
    table = "id,load [kg],price\n" + "".join(f"Q-{n},{n}00,{n}50\n" for n in range(1, 7))
    asked = visitor.upload("cases", "benches.csv", table)
    assert "“Solution”" in words_of(asked, 422)
    choices = {"base": field_of(asked, "base"), "solution": "price"}
    loaded = visitor.review(visitor.review(asked, "preview", **choices), "load", **choices)
    assert "New cases 6" in words_of(loaded)
    form = {"base": "benches", "want.load [kg]": "0.45 t", "how.load [kg]": ">="}
    assert re.findall(r"Q-\d", visitor.read(f"/designs?{urlencode(form)}")) == ["Q-5", "Q-6"]
    slip = visitor.get("/designs", **{"want.load [kg]": "heavy"})
    assert "load [kg]:" in words_of(slip, 422) and 'value="heavy"' in slip.text


def test_only_an_upload_may_be_large_and_only_up_to_its_limit(visitor, monkeypatch):
    # The test client would leave a larger body in a temporary file that it never closes.
    visitor.client.application.config["MAX_CONTENT_LENGTH"] = 2**12
    table = "id,description\n" + "".join(f"P{n},{'nut ' * 100}\n" for n in range(50))
    assert "New items 50" in words_of(visitor.upload("items", "items.csv", table))
    assert "too large" in words_of(visitor.post("/name", user=table), 413)
    monkeypatch.setattr(signing_in, "MAX_UPLOAD_BYTES", 2**13)
    assert "too large" in words_of(visitor.upload("items", "items.csv", table), 413)


def test_waiting_files_are_few_and_do_not_wait_for_ever(tmp_path):
    for _ in range(staging.KEPT_FILES + 3):
        ticket = staging.keep(io.BytesIO(b"id"), "owner")
    files = list((tmp_path / "cache" / "uploads").iterdir())
    assert len(files) == staging.KEPT_FILES and staging.fetch(ticket, "owner") == b"id"
    for path in files:
        os.utime(path, (0, 0))
    staging.sweep()
    assert not any(path.exists() for path in files)


def test_a_second_bom_of_one_file_name_needs_a_parent(visitor):
    first = visitor.upload("bom", "BOM.csv", "Part Number,Qty\nSEAL,1\n")
    visitor.review(first, "load")
    second = visitor.upload("bom", "BOM.csv", "Part Number,Qty\nBLADE,1\n")
    assert "already has another BOM" in words_of(second, 422)
    assert "BLADE" in words_of(visitor.review(second, "preview", parent="FAN"))


def test_a_team_says_which_alternates_it_relies_on(kb, visitor):
    kb.load("bom", bom("PUMP>SEAL", alternates="SPARE"))
    kb.load("supply", [{"supplier": "S", "item": "SPARE"}])
    assert "S supplies SPARE, an alternate for SEAL" in visitor.read("/suppliers/teams", id="PUMP")
