"""Short ways to write BOMs, and to see a whole graph."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

WRITE_INPUTS = Path(__file__).parent / "data" / "writes"
_LINE = re.compile(r"(\S+)>(\S+)(?: ([\d.]+))?(?: (\S+))?")


def bom(*texts, **columns):
    """`A>B 2 mm` says that A uses 2 mm of B. The quantity is 1 if it is left out."""
    found = (_LINE.fullmatch(text).groups() for text in texts)
    return [
        {"parent": parent, "child": child, "quantity": quantity or "1", "unit": unit, **columns}
        for parent, child, quantity, unit in found
    ]


def described(**descriptions):
    return [{"id": id, "description": text} for id, text in descriptions.items()]


def rows(kb, cypher, **parameters):
    return [tuple(row.values()) for row in kb.cypher(cypher, parameters).results]


def lines(kb):
    return rows(
        kb,
        "MATCH (a:Item)-[r:CONTAINS]->(b:Item) RETURN a.id AS a, b.id AS b, r.quantity AS q "
        "ORDER BY a, b, q",
    )


def edges(kb):
    return rows(
        kb,
        "MATCH (a:Item)-[s:SIMILAR_TO]->(b:Item) RETURN a.id AS a, b.id AS b, s.score AS score "
        "ORDER BY a, score DESC, b",
    )


def everything(kb):
    """All nodes and relationships, but for the lease, which even a refused load takes."""
    nodes = rows(kb, "MATCH (n) WHERE n.id <> 'graphkb:lease' RETURN n ORDER BY n.id")
    links = rows(kb, "MATCH (a)-[r]->(b) RETURN a.id, type(r), b.id, r")
    return nodes, sorted((*link[:3], sorted(link[3].items())) for link in links)


def ids(results):
    return [result.id for result in getattr(results, "results", results)]


def events(*texts, day=1):
    """`u A` says that u viewed A, and `u A use` that u used it. They are a second apart."""
    start = datetime(2026, 1, day, tzinfo=UTC)
    return [
        {"user": user, "item": item, "type": type, "time": (start + timedelta(0, n)).isoformat()}
        for n, (user, item, type, *_) in enumerate([*text.split(), "view"] for text in texts)
    ]


def contents(kb):
    """The facts and the derived edges, without the bookkeeping that tells how they got there."""

    def plain(properties):
        return [(k, v) for k, v in sorted(dict(properties).items()) if not k.startswith("_")]

    nodes, links = everything(kb)
    kept = [plain(node) for (node,) in nodes if not node["id"].startswith("graphkb:")]
    return kept, sorted((*link[:3], plain(link[3])) for link in links)
