"""An analyst's query gives Neo4j's result on the embedded server, or is rejected."""

import json
from collections import Counter
from datetime import datetime
from pathlib import Path

import pytest

from graphkb import QueryError
from tests.differential.comparison import AGREE, REJECTED, WRONG, compare_servers, read_queries
from tests.differential.expressions import PARAMETERS
from tests.differential.generator import generate_query
from tests.differential.graph import create_graph

PERSPECTIVE = Path(__file__).parents[2] / "cypher" / "bloom-perspective.json"
# A query that Neo4j runs, and a part of the embedded server's rejection.
REJECTIONS = {
    "MATCH (i:Item) WITH *, count(*) AS n RETURN i.id, n": "Name the grouping keys",
    "MATCH (a:Item) CALL (a) { MATCH (a)-->(b) WITH count(b) AS n MATCH (a)<--(c) "
    "RETURN count(c) AS m } RETURN m": "loses the variable a",
    "MATCH (a:Item) RETURN COUNT { MATCH (a)-->(b) WITH b MATCH (b)--(a) RETURN b }": "loses",
    "MATCH (:Item)-[r:CONTAINS WHERE r.quantity > 1]->+() RETURN count(*)": r"\(\(\)-\[r\]",
    "MATCH (:Item)-[:!CONTAINS]->{1,2}() RETURN count(*)": "List the types",
    "OPTIONAL MATCH (a:Missing) MATCH (a) RETURN count(*)": "IS NOT NULL",
    "OPTIONAL MATCH ()-[r:MISSING]->() MATCH ()-[r]->() RETURN count(*)": "startNode",
    "MATCH p = shortestPath((:Item {id: 'WB-1'})-[r*]->(:Item {id: 'A-1'})) RETURN r": "types",
    "RETURN 'at ' + datetime('2020-01-01T00:00Z')": "toString",
    "RETURN toInteger('0x1F')": "0x1F",
    "RETURN toStringOrNull([1])": "only scalars",
    "UNWIND [[1], 'a'] AS x RETURN x[0..1]": "substring",
    "RETURN valueType([1, 'a'])": "not verified",
}
INVALID_QUERIES = [
    "MATCH (i:Item) RETURN i.kind, i.cost + count(*)",
    "MATCH (i:Item) WHERE count(*) > 1 RETURN i",
    "MATCH (i:Item) WHERE i.description RETURN count(*)",
    "MATCH (i:Item) WHERE size((i)-->()) > 1 RETURN count(*)",
    "MATCH (i:Item) WHERE exists(i.cost) RETURN count(*)",
    "MATCH (i:Item) WHERE (i)-->(j) RETURN count(*)",
    "MATCH (i:Item) WITH DISTINCT i.kind AS kind WHERE i.cost > 2 RETURN kind",
    "MATCH (i:Item) WITH i.id RETURN 1",
    "RETURN length('abc')",
    "RETURN round(15, -1)",
    "RETURN vector.similarity.cosine([0, 0], [1, 2])",
]


@pytest.fixture
def servers(open_empty):
    clients = [open_empty(server) for server in ("neo4j", "embedded")]
    for client in clients:
        create_graph(client._db)
    return clients


def compare_queries(servers, queries):
    return [compare_servers(*servers, query, PARAMETERS) for query in queries]


def test_generated_queries_agree_or_are_rejected(servers):
    comparisons = compare_queries(servers, map(generate_query, range(25)))
    assert [str(x) for x in comparisons if x.outcome == WRONG] == []
    assert Counter(x.outcome for x in comparisons)[AGREE] >= 22


def test_realistic_queries_agree_but_for_three_rejections(servers):
    comparisons = compare_queries(servers, read_queries("realistic.cypher"))
    others = [x for x in comparisons if x.outcome != AGREE]
    assert [x.outcome for x in others] == [REJECTED] * 3, "\n".join(map(str, others))


def test_known_differences_are_corrected(servers):
    comparisons = compare_queries(servers, read_queries("differences.cypher"))
    assert [str(x) for x in comparisons if x.outcome != AGREE] == []


def test_other_differences_are_rejected_with_an_alternative(servers):
    neo4j, embedded = servers
    for query, message in REJECTIONS.items():
        assert neo4j.cypher(query).results
        with pytest.raises(QueryError, match=message):
            embedded.cypher(query)
    for value in (float("nan"), [datetime(2020, 1, 1)]):
        assert neo4j.cypher("RETURN $value", {"value": value}).results
        with pytest.raises(QueryError, match="parameter value holds"):
            embedded.cypher("RETURN $value", {"value": value})


def test_invalid_queries_are_rejected(kb):
    create_graph(kb._db)
    for query in INVALID_QUERIES:
        with pytest.raises(QueryError):
            kb.cypher(query)


def test_bloom_phrases_agree(servers):
    parameters = {"id": "P-100", "capability": "welding", "user": "u1"}
    for phrase in json.loads(PERSPECTIVE.read_text(encoding="utf-8"))["templates"]:
        comparison = compare_servers(*servers, phrase["cypher"], parameters)
        assert comparison.outcome == AGREE, str(comparison)
