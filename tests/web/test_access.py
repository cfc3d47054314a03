"""What the read-only key can reach, over every route and page."""

import io
import re
from urllib.parse import quote

import pytest

from graphkb import GraphKB
from graphkb.demo import cases
from graphkb.demo.plant import tables
from graphkb.errors import StoreError
from graphkb.services.jobs import Jobs
from graphkb.services.query_scope import may_read_people
from graphkb.web.access import check_declarations
from graphkb.web.app import create_app
from graphkb.web.openapi import examples
from graphkb.web.routes import PREFIX
from tests.graphs import everything
from tests.web.test_integration import Erp
from tests.web.test_openapi import operations
from tests.web.test_pages import KEY, READ_KEY, Visitor

READER_HEADERS = {"Authorization": f"Bearer {READ_KEY}"}
PEOPLE_QUERIES = {"also-chosen", "popular-items", "recommended-for"}
# Every route and page is in exactly one of these, so a new one needs a decision here.
PUBLIC = """
GET /health /ready /openapi.json /docs /sign-in /assets/<path:filename> /static/<path:filename>
POST /sign-in
"""
READABLE_PAGES = """
GET / /search /status /build /compare /designs /duplicates /item /item/bom /item/missing
GET /item/where-used /item/similar /item/suppliers /suppliers /suppliers/teams /supplier
GET /supplier/alternatives /supplier/risk
POST /sign-out
"""
FORBIDDEN_PAGES = """
GET /for-you /upload /upload/review
POST /name /follow /dismiss /duplicates /build /upload /upload/review
"""
READABLE_ROUTES = """
GET /status /jobs/<id> /queries /query /items /items/<path:id> /similar /search /exists /topics
GET /duplicates /evaluate/similarity /evaluate/topics /explode /where-used /diff /impact
GET /single-source /cases/bases /cases/match /cases/weights /cases/evaluate /suppliers
GET /suppliers/show /suppliers/capabilities /suppliers/similar /suppliers/links /suppliers/for
GET /suppliers/missing /suppliers/missing-all /suppliers/cover /suppliers/graph /suppliers/evaluate
POST /match /match/file /complete /cases/match /suppliers/score
"""
FORBIDDEN_ROUTES = """
GET /export /recommend /recommend/all /evaluate/recommend /follows /users/<path:id>
POST /cypher /build /events /follow /unfollow /load/<kind> /items /boms /users /suppliers /supply
POST /links /cases /cases/retain /cases/learn /duplicates/confirm /duplicates/reject
POST /duplicates/undo
PUT /boms/<path:id> /cases/weights
DELETE /items/<path:id> /boms/<path:id> /users/<path:id> /suppliers /cases /cases/bases
"""


def parse_table(table, prefix=""):
    lines = map(str.split, table.strip().splitlines())
    return {(method, prefix + path) for method, *paths in lines for path in paths}


@pytest.fixture
def app(kb):
    return create_app(kb, KEY, READ_KEY)


def test_the_tables_list_every_route_and_page():
    rules = create_app(GraphKB(), KEY).url_map.iter_rules()
    registered = [(method, x.rule) for x in rules for method in x.methods - {"HEAD", "OPTIONS"}]
    expected = [
        *(x for table in (PUBLIC, READABLE_PAGES, FORBIDDEN_PAGES) for x in parse_table(table)),
        *(x for table in (READABLE_ROUTES, FORBIDDEN_ROUTES) for x in parse_table(table, PREFIX)),
    ]
    assert sorted(registered) == sorted(expected)


def test_a_view_without_a_declared_permission_is_rejected():
    app = create_app(GraphKB(), KEY)
    app.add_url_rule("/new", "new_page", lambda: "")
    with pytest.raises(TypeError, match="new_page"):
        check_declarations(app)


def test_each_route_checks_the_key_as_its_description_says(kb, app):
    kb.load("items", [{"id": "A"}])
    client, before, paths = app.test_client(), everything(kb), app.spec["paths"]
    for table, is_forbidden in ((READABLE_ROUTES, False), (FORBIDDEN_ROUTES, True)):
        for method, rule in parse_table(table, PREFIX):
            path = re.sub("<.*>", "A", rule)
            assert client.open(path, method=method).status_code == 401, rule
            response = client.open(path, method=method, headers=READER_HEADERS)
            assert (response.status_code == 403) == is_forbidden, (method, rule)
            operation = paths[re.sub(r"<(?:path:)?(\w+)>", r"{\1}", rule)][method.lower()]
            is_documented = "403" in operation["responses"]
            assert is_documented == (is_forbidden or rule.endswith("/query")), (method, rule)
    assert everything(kb) == before


def test_each_page_checks_the_session_and_links_only_to_what_it_may_open(kb, app):
    kb.load("bom", [{"parent": "A", "child": "B", "quantity": 1}])
    before, reader, anonymous = everything(kb), Visitor(app, READ_KEY), app.test_client()
    for method, path in parse_table(PUBLIC):
        assert anonymous.open(path, method=method).location is None, path
    for method, path in parse_table(READABLE_PAGES + FORBIDDEN_PAGES.lstrip()):
        assert anonymous.open(path, method=method).location.startswith("/sign-in"), path
    for method, path in parse_table(FORBIDDEN_PAGES):
        response = reader.get(path) if method == "GET" else reader.post(path, item="A")
        assert response.status_code == 403 and "read-only key" in response.text, (method, path)
    for path in (path for method, path in parse_table(READABLE_PAGES) if method == "GET"):
        response = reader.get(path, id="A")
        assert response.status_code != 403, path
        targets = {("GET", x) for x in re.findall('href="([^"?]*)', response.text)}
        targets |= {("POST", x) for x in re.findall('"post" action="([^"?]*)', response.text)}
        assert not targets & parse_table(FORBIDDEN_PAGES), path
    assert everything(kb) == before
    assert 'href="/for-you"' in Visitor(app).get("/nothing", {"Accept": "text/html"}).text


def collect_reader_responses(app):
    """The body of each API example, named query and page, as the read-only key gets it."""
    # The same browser chose a user name while it was signed in with the full key.
    reader = Visitor(app)
    reader.post("/name", user="canary-ann")
    reader.get("/sign-in", key=READ_KEY)
    bodies = {}
    for name, (method, template, _) in operations(app).items():
        query = dict(examples().get(name, {}))
        path = re.sub(r"{(\w+)}", lambda x, query=query: quote(query.pop(x[1]), safe=""), template)
        content = {"json": query.pop("body", None)}
        if name == "match_file":
            content = {"data": {"file": (io.BytesIO(b"id,description\nN1,hex nut\n"), "a.csv")}}
        # These train models for many seconds, on suppliers and cases only.
        if name not in ("evaluate_suppliers", "evaluate_cases"):
            options = {"method": method, "query_string": query, "headers": READER_HEADERS}
            bodies[name] = reader.client.open(path, **options, **content).text
    for query in app.extensions["graphkb"].queries():
        required = [x for x in query.parameters if x.required]
        values = [f"{x.name}={x.preset.strip("'")}" for x in required]
        response = reader.get(f"{PREFIX}/query", READER_HEADERS, name=query.name, param=values)
        assert response.status_code == (403 if query.name in PEOPLE_QUERIES else 200), query.name
        bodies[query.name] = response.text
    for path in (
        "users/canary-an",
        "items/canary-an",
        "search?q=canary",
        "follows?user=canary-an",
        "suppliers/show?id=canary-an",
        "query?name=Recommended_For.cypher&param=user=canary-an",
    ):
        bodies[path] = reader.get(f"{PREFIX}/{path}", READER_HEADERS).text
    for _, path in parse_table(READABLE_PAGES + FORBIDDEN_PAGES.lstrip()):
        id = "ASHGRAVE" if path.startswith("/supplier") else "WB-500"
        page = reader.get(path, {"Accept": "text/html"}, id=id, a=id, b="WB-1000", q="canary nut")
        bodies[path] = re.sub(r'name="token" value="[^"]*"', "", page.text)
    return bodies


def test_no_response_to_the_read_only_key_depends_on_users_or_their_activity(kb, app):
    rows = tables()
    for kind in (kind for kind in rows if kind not in ("users", "events")):
        options = {"base": cases.BASE, "solution": cases.SOLUTIONS} if kind == "cases" else {}
        kb.load(kind, rows[kind], **options)
    kb.build()
    without_people = collect_reader_responses(app)
    users = [
        {"id": id, "title": "canary-title", "factory": "canary-site", "badge": "canary-badge"}
        for id in ("canary-ann", "canary-bob")
    ]
    kb.load("users", users)
    event = {"id": None, "time": "2026-05-01T10:00:00Z", "type": "use", "note": "canary-note"}
    items = ("WB-500", "P-1089", "A-3001")
    kb.users.record([event | {"user": x["id"], "item": item} for x in users for item in items])
    kb.users.follow("canary-ann", "WB-500", tags=["keyword:valve"])
    kb.build()
    with_people = collect_reader_responses(app)
    assert "canary-badge" in Erp(kb).send("GET", "users/canary-ann").text
    canary = re.compile("canary-(ann|bob|title|site|badge|note)")
    assert [name for name, body in with_people.items() if canary.search(body)] == []
    changed = {name for name, body in with_people.items() if body != without_people[name]}
    assert changed == {"status", "/status"}


def test_the_read_only_key_lists_only_the_queries_that_it_may_run():
    full, read_only = (
        {query["name"] for query in Erp(GraphKB(), key)("GET", "queries")}
        for key in ("write", "read")
    )
    assert full - read_only == PEOPLE_QUERIES


def test_the_error_of_a_build_is_hidden_from_the_read_only_key(kb, app):
    def fail_build():
        raise StoreError("The tag title:canary is a duplicate.")

    started = kb._workspace.memory(Jobs).start({}, fail_build)
    assert "canary" in Erp(kb).outcome({"id": started.id, "state": "running"})["error"]
    [job] = Erp(kb, "read")("GET", f"jobs/{started.id}")
    assert job["state"] == "failed" and "canary" not in job["error"]
    assert "canary" not in Visitor(app, READ_KEY).read("/build", id=started.id)


@pytest.mark.parametrize(
    "cypher",
    [
        "MATCH (u:User) RETURN u",
        "match (n) return n",
        "MATCH (t:Tag) RETURN t",
        "MATCH (c:Change) RETURN c",
        "MATCH (a:Account) RETURN a",
        "MATCH (n:!Item) RETURN n",
        "MATCH (n:Item|User) RETURN n",
        "MATCH (n:$($label)) RETURN n",
        "MATCH (n:`User`) RETURN n",
        "MATCH (i:Item), (n) RETURN n",
        "MATCH (i:Item)<--(n) RETURN n",
        "MATCH (i:Item)<-[r]-(n) RETURN n",
        "MATCH (i:Item)<-[:CONTAINS|FOLLOWS]-(n) RETURN n",
        "MATCH (i:Item) RETURN [(i)<-[e:INTERACTED]-() | e.time]",
        "MATCH (i:Item) RETURN COUNT { (i) <- /* any */ - () }",
        "RETURN COUNT { (n) WHERE n.age > 50 }",
        "RETURN COLLECT { MATCH (n) RETURN n.id }",
        "MATCH (i:Item) WHERE i.id = '//' MATCH (n) RETURN n",
        "CALL db.propertyKeys()",
    ],
)
def test_a_query_that_can_reach_people_is_detected(cypher):
    assert may_read_people(cypher)


def test_comments_and_strings_do_not_restrict_a_query():
    assert not may_read_people("// (:User)\nMATCH (i:Item) WHERE i.id = '(:User)--()' RETURN i")
