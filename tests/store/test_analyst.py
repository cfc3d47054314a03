import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

import neo4j
import pytest

from graphkb import GraphKB, InvalidRequestError, QueryError, StoreError, UnknownIdError
from graphkb.store import analyst
from graphkb.store.analyst_parameters import MAX_BYTES
from graphkb.store.analyst_text import check_text
from graphkb.store.folder import READER, Folder
from tests.graphs import bom, described, everything

WRITES = [
    "CREATE (:Item {id: 'new'})",
    "MATCH (i:Item) SET i.description = 'changed'",
    "MATCH (i:Item) DETACH DELETE i",
    "MATCH (i:Item) CALL (i) { REMOVE i.kind } RETURN 1",
    "mErGe(:Other{id:'x'})",
    "DROP CONSTRAINT graphkb_item_id",
]
ENDLESS = """
    UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b UNWIND range(1, 100000) AS c
    WITH a, b, c WHERE a + b + c < 0 RETURN count(*) AS endless
"""
NESTED_LOOPS = [
    "RETURN reduce(a = 0, x IN range(1, 100000) | a + reduce(b = 0, y IN range(1, 20000) | "
    "b + y % 7)) AS endless",
    "RETURN reduce(a = 0, x IN range(1, 1500) | a + reduce(b = 0, y IN range(1, 1500) | "
    "b + reduce(c = 0, z IN range(1, 1500) | c + z % 7))) AS endless",
    "RETURN [x IN range(1, 100000) WHERE any(y IN range(1, 20000) WHERE x + y < 0)] AS endless",
]
OTHER_LANGUAGES = [
    "SELECT FROM Item",
    "{sql}DELETE FROM Item",
    "{js}1 + 1",
    "{java}java.lang.Math::random",
]
ADMINISTRATION = [
    "USE system SHOW DATABASES",
    "use `neo4j` MATCH (n) RETURN n",
    "CALL () { USE neo4j RETURN 1 AS n } RETURN n",
    "RETURN 1 AS n UNION USE graph.byName('neo4j') RETURN 1 AS n",
    "SHOW DATABASES",
    "CYPHER 25 SHOW /* comment */ DEFAULT DATABASE",
    "SHOW ALIASES FOR DATABASE",
    "SHOW ALL ROLES",
    "SHOW CURRENT USER",
    "SHOW SUPPORTED PRIVILEGES",
    "STOP DATABASE missing",
]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.fixture
def listener():
    """A web server on loopback, and the paths that it has been asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}/parts.csv", asked
        server.shutdown()


def disable_checks(monkeypatch):
    monkeypatch.setattr(analyst, "check_text", lambda text: None)
    monkeypatch.setattr(analyst, "translate_query", lambda text: (text, None))


def endless_queries(kb):
    running = kb._db.read("SHOW TRANSACTIONS YIELD currentQuery RETURN currentQuery")
    return [text for (text,) in running if "AS endless" in (text or "")]


def test_rows_come_back_by_column_name_as_plain_values(kb):
    kb.load("bom", bom("A>B 2", valid_from="2020-01-31"))
    answer = kb.cypher(
        "MATCH (:Item {id: $id})-[r:CONTAINS]->(b) WHERE r.valid_from < date() "
        "RETURN b AS child, r.quantity AS quantity, r.valid_from AS since",
        {"id": "A"},
    )
    assert answer.columns == ["child", "quantity", "since"]
    assert answer.results == [
        {"child": {"id": "B", "kind": "part"}, "quantity": 2, "since": "2020-01-31"}
    ]


def test_a_huge_answer_is_cut_at_the_limit(kb):
    kb.load("items", [{"id": str(number)} for number in range(300)])
    answer = kb.cypher("MATCH (a:Item), (b:Item), (c:Item), (d:Item) RETURN a.id", limit=3)
    assert (len(answer.results), answer.truncated) == (3, True)


@pytest.mark.parametrize("text", WRITES)
def test_writes_are_refused_by_their_text(text):
    with pytest.raises(QueryError, match="only reads"):
        check_text(text)


def test_writes_change_nothing_even_past_the_text_check(kb, monkeypatch):
    kb.load("items", described(A="a"))
    before = everything(kb), kb.cypher("SHOW CONSTRAINTS")
    disable_checks(monkeypatch)
    for text in WRITES:
        try:
            assert kb.cypher(text).results in ([], [{"1": 1}])
        except QueryError as error:
            assert "only reads" in str(error)
    assert (everything(kb), kb.cypher("SHOW CONSTRAINTS")) == before


@pytest.mark.parametrize(
    "text",
    [
        "LOAD CSV FROM 'file:///parts.csv' AS row RETURN row",
        "load /* apart */\ncsv from $where as row return row",
        "WITH 1 AS a$ LOAD CSV FROM $where AS row RETURN row",
        "WITH 1 AS a$ CALL dbms.listConfig() YIELD name RETURN name",
        "RETURN size((apoc.text.repeat('a', 2)))",
        "RETURN [1, 2][..apoc.coll.sum([1])]",
        "SHOW TRANSACTIONS",
        "SHOW USERS",
        "RETURN 1 /* never closed",
        "// only a comment",
        "RETURN 'a\\u0027' AS text",
        "CALL apoc.load.json($where)",
        "CALL `dbms`.`listConfig`",
        "RETURN apoc . cypher . runFirstColumnSingle($query, {})",
        "RETURN `sql.eval`($text)",
        "TERMINATE TRANSACTIONS 'neo4j-transaction-1'",
        "",
    ],
)
def test_files_the_network_and_other_sessions_are_out_of_reach(text):
    with pytest.raises(QueryError):
        check_text(text)


def test_such_words_are_fine_as_text_or_names(kb):
    text = """
        // create a set
        WITH {set: 'LOAD CSV', call: "it's DELETE"} AS row
        CALL (row) { RETURN date.truncate('month', date('2020-02-20')) AS month }
        RETURN row.set AS set, row.call AS `drop`, month
    """
    expected = {"set": "LOAD CSV", "drop": "it's DELETE", "month": "2020-02-01"}
    assert kb.cypher(text).results == [expected]


def test_a_syntax_error_is_reported_with_the_servers_words(kb):
    with pytest.raises(QueryError, match=r"The query failed: .*line 1"):
        kb.cypher("MATCH (n RETURN n")


def test_no_file_or_address_is_read_even_past_the_text_check(kb, file, listener, monkeypatch):
    url, asked = listener
    disable_checks(monkeypatch)
    for where in (url, file("parts.csv", "private").as_uri()):
        for text in (
            "LOAD CSV FROM $where AS row RETURN row",
            "RETURN COLLECT { LOAD CSV FROM $where AS row RETURN row } AS rows",
        ):
            with pytest.raises(QueryError):
                kb.cypher(text, {"where": where})
    assert asked == []


def test_neo4js_plan_is_held_to_the_list_of_procedures(open_empty, monkeypatch):
    kb = open_empty("neo4j")
    monkeypatch.setattr(analyst, "check_text", lambda text: None)
    assert kb.cypher("CALL db.labels()").columns == ["label"]
    for text in ("CALL dbms.listConfig()", "SHOW SETTINGS", "SHOW TRANSACTIONS", "SHOW USERS"):
        with pytest.raises(QueryError, match="not allowed here"):
            kb.cypher(text)


def test_a_query_is_stopped_on_the_server_at_its_time_limit(kb):
    with pytest.raises(QueryError, match=r"time limit is 0\.5 s"):
        kb.cypher(ENDLESS, timeout=0.5)
    wait_until(lambda: endless_queries(kb) == [])
    for timeout in (0, 61, float("nan"), "1"):
        with pytest.raises(InvalidRequestError, match="at most 60 seconds"):
            kb.cypher("RETURN 1", timeout=timeout)


@pytest.mark.parametrize("item_count", [0, 1])
def test_nested_loops_are_terminated_and_others_are_served(kb, item_count):
    if item_count:
        kb.load("items", described(A="a"))
    for text in NESTED_LOOPS:
        with pytest.raises(QueryError, match="time limit is 1 s"):
            kb.cypher(text, timeout=1)
    assert kb.cypher("RETURN 1 AS one").results == [{"one": 1}]
    kb.load("items", described(B="bolt"))
    assert [row["id"] for row in kb.query("find-items", text="bolt").results] == ["B"]
    wait_until(lambda: endless_queries(kb) == [])


def test_many_running_queries_do_not_block_others(kb):
    kb.load("items", described(A="a"))
    # The embedded server's default is to run this many statements at once.
    query_count = max(4, 2 * os.cpu_count())
    with ExitStack() as stack:
        for _ in range(query_count):
            tx = stack.enter_context(kb._db.analyst_transaction(60))
            assert tx.run("UNWIND range(1, 1000000) AS n RETURN n").peek()["n"] == 1
        assert kb.cypher("RETURN 1 AS one", timeout=20).results == [{"one": 1}]


def test_checkpoints_change_no_value_or_column_name(kb):
    expression = "[x IN [1, 2] | reduce(n = 0, y IN [x, 10] | n + y)]"
    assert kb.cypher(f"RETURN {expression}").results == [{expression: [11, 12]}]
    text = f"UNWIND [1, 2] AS k WITH k, count(*) + size({expression}) AS n RETURN n LIMIT 1"
    assert kb.cypher(text).results == [{"n": 3}]


def test_only_an_analysts_query_has_a_timeout_on_the_embedded_server(tmp_path):
    directory = Folder(tmp_path / "store")
    directory.create()
    script = "from graphkb.store import supervisor as s; s.TIMEOUT_SECONDS = 1; s.main()"
    with subprocess.Popen([sys.executable, "-c", script, directory.path, "60"]) as supervisor:
        try:
            wait_until(directory.read_address)
            with GraphKB(directory.path) as kb, ThreadPoolExecutor() as pool:
                own_text = ENDLESS.replace("RETURN", "CREATE (:Item) RETURN") + " // own"
                own_statement = pool.submit(kb._db.write, lambda tx: tx.run(own_text))
                try:
                    wait_until(lambda: endless_queries(kb))
                    # This transaction has no client-side timer, like one whose client has died.
                    with (
                        pytest.raises(StoreError, match=r"(?i)terminated"),
                        kb._db.analyst_transaction(60) as tx,
                    ):
                        tx.run(ENDLESS).values()
                    assert endless_queries(kb) == [own_text]
                    assert not own_statement.done()
                finally:
                    supervisor.kill()
        finally:
            supervisor.kill()


def test_the_embedded_servers_reader_cannot_write_or_use_other_languages(open_empty):
    kb = open_empty("embedded")
    kb.load("items", described(A="a"))
    before = everything(kb), kb.cypher("SHOW CONSTRAINTS")
    address = kb._db.embedded.running()
    with neo4j.GraphDatabase.driver(
        address.uri, auth=(READER, address.passwords[READER])
    ) as driver:
        assert driver.execute_query("MATCH (i:Item) RETURN i.id").records[0][0] == "A"
        for text in [*WRITES, *OTHER_LANGUAGES]:
            with pytest.raises(neo4j.exceptions.Neo4jError), driver.session() as session:
                session.run(text).values()
    assert (everything(kb), kb.cypher("SHOW CONSTRAINTS")) == before


def test_other_languages_are_rejected(kb):
    for text in OTHER_LANGUAGES:
        with pytest.raises(QueryError):
            kb.cypher(text)


def test_cyphers_namespaced_functions_are_allowed(kb):
    expected = {
        "coll.sort([2, 1])": [1, 2],
        "coll.max([1, 3])": 3,
        "coll.zip([1], ['a'])": [[1, "a"]],
        "string.join(['a', 'b'], '-')": "a-b",
        "string.indexOf('bolt', 'l')": 2,
        "string.regexReplace('M6x20', '[0-9]+', '#')": "M#x#",
        "vector.similarity.cosine([1, 0], [0, 1])": 0.5,
        "vector.similarity.euclidean([1, 0], [0, 1])": pytest.approx(1 / 3),
    }
    assert kb.cypher(f"RETURN {', '.join(expected)}").results == [expected]


def test_every_built_in_function_of_neo4j_passes_the_text_check(open_empty):
    functions = open_empty("neo4j").cypher("SHOW BUILT IN FUNCTIONS YIELD name").results
    rejected = set()
    for name in (row["name"] for row in functions):
        try:
            check_text(f"RETURN {name}(1)")
        except QueryError:
            rejected.add(name)
    # These two select another database.
    assert rejected == {"graph.byElementId", "graph.byName"}


def test_other_databases_and_administration_are_rejected(kb):
    for text in ADMINISTRATION:
        with pytest.raises(QueryError, match="not allowed here"):
            kb.cypher(text)
    assert kb.cypher("SHOW INDEXES YIELD name").columns == ["name"]
    text = (
        "WITH 1 AS use, 2 AS show, 3 AS start WHERE use IS NOT NULL RETURN use + show + start AS n"
    )
    assert kb.cypher(text).results == [{"n": 6}]


def test_invalid_input_is_a_query_error(kb):
    nested = []
    for _ in range(1000):
        nested = [nested]
    for text, parameters in [
        ("RETURN $value", {"value": "x" * (MAX_BYTES + 1)}),
        ("RETURN $value", {"value": [0] * (MAX_BYTES // 8)}),
        ("RETURN $value", {"value": nested}),
        ("RETURN $value", {"value": {1: 2}}),
        ("RETURN $value", {1: 2}),
        ("RETURN $value", [1]),
        ("RETURN $missing", {}),
        ("RETURN 1 LIMIT $value", {"value": "a\0"}),
        ("RETURN date($value)", {"value": "\0" * 100_000}),
        ("RETURN '\ud800'", {}),
        ("RETURN \0 +", {}),
        ("RETURN " + "(" * 20_000 + "1" + ")" * 20_000, {}),
        (None, {}),
    ]:
        with pytest.raises(QueryError):
            kb.cypher(text, parameters)


def test_long_text_and_nul_are_ordinary_parameter_values(kb):
    kb.load("items", described(A="a"))
    for value in ("a\0b", "x" * 1_000_000):
        text = "OPTIONAL MATCH (i:Item {id: $value}) RETURN i.id AS id, size($value) AS size"
        assert kb.cypher(text, {"value": value}).results == [{"id": None, "size": len(value)}]
        for name, parameter in [("find-items", "text"), ("used-in", "id")]:
            with suppress(InvalidRequestError, UnknownIdError):
                assert kb.query(name, {parameter: value}).results == []


def test_an_answer_is_cut_at_its_size(kb):
    text = "UNWIND range(1, 100) AS n RETURN $text AS t"
    answer = kb.cypher(text, {"text": "é" * 100}, max_bytes=1000)
    assert (len(answer.results), answer.truncated) == (4, True)
    assert not kb.cypher(text, {"text": ""}, limit=100).truncated
    with pytest.raises(QueryError, match="first row alone"):
        kb.cypher(text, {"text": "x" * 1000}, max_bytes=1000)


def test_values_that_cannot_travel_are_the_querys_fault(kb):
    for value in (2**70, object(), "\ud800"):
        with pytest.raises(QueryError, match="cannot be sent"):
            kb.cypher("RETURN $value", {"value": value})
    with pytest.raises(QueryError, match="cannot be read"):
        kb.cypher("RETURN date('+99999-01-01')")


def test_labels_and_types_are_listed_if_in_use_or_indexed(kb, edit):
    kb.load("bom", [{"parent": "A", "child": "B", "quantity": 1}])
    edit("CREATE (:Audit), (:Removed)-[:REMOVED_LINK]->(:Removed)")
    edit("MATCH (n:Removed) DETACH DELETE n")
    labels = ["Audit", "Build", "Capability", "CaseBase", "Change", "DesignCase", "Import", "Item"]
    labels += ["Meta", "Supplier", "Tag", "Topic", "User"]
    expected_values = {
        "CALL db.labels()": labels,
        "CALL db.labels() YIELD *": labels,
        "CALL db.labels() YIELD label AS name WHERE name < 'C' RETURN name": ["Audit", "Build"],
        "CALL db.relationshipTypes()": ["CONTAINS", "INTERACTED"],
        "MATCH (i:Item) CALL db.labels() YIELD label RETURN count(label)": [26],
    }
    for query, expected in expected_values.items():
        assert sorted(x for row in kb.cypher(query).results for x in row.values()) == expected
