"""The forms that are rejected on the embedded server, because no rewrite gives Neo4j's result."""

import math
from collections.abc import Iterator
from datetime import datetime, time
from typing import Any

from graphkb.errors import QueryError
from graphkb.store.cypher_parser import LOGICAL_OPERATORS, Node

PROCEDURE_COLUMNS = {"db.labels": "label", "db.relationshiptypes": "relationshipType"}
_CONDITION_KINDS = ("where", "condition", "parentheses")
_SEARCHES = ("SHORTESTPATH", "ALLSHORTESTPATHS")
_SELF_NAMED = ("variable", "map_projection")


def check_tree(query: Node) -> None:
    for node in query.walk_tree():
        for reason in (*_check_clause(node), *_check_patterns(node), *_check_expression(node)):
            raise QueryError(reason)


def check_parameter_value(name: str, value: Any) -> None:
    """Reject a scalar that the embedded server compares differently from Neo4j."""
    if isinstance(value, float) and math.isnan(value):
        raise QueryError(f"The parameter {name} holds NaN. On the embedded server, pass null.")
    if isinstance(value, time) or (isinstance(value, datetime) and value.utcoffset() is None):
        raise QueryError(
            f"The parameter {name} holds {value}. On the embedded server, pass a date or a "
            "datetime with a time zone."
        )


def _check_clause(node: Node) -> Iterator[str]:
    if node.kind == "procedure" and node.value not in PROCEDURE_COLUMNS:
        yield (
            f"The procedure {node.value} does not give Neo4j's result on the embedded server. "
            "Use a query such as `MATCH (n) UNWIND keys(n) AS key RETURN DISTINCT labels(n), key`."
        )
    if node.kind in ("with", "return"):
        names = [item.value for item in node.get_children("item")]
        if len(set(names)) < len(names):
            yield "Two columns have the same name. Rename one with AS."
    projections = [node] if node.kind == "with" else []
    if node.kind == "call":
        projections = [branch.children[-1] for branch in node.children[-1].children]
    for item in (item for clause in projections for item in clause.get_children("item")):
        if item.end == item.children[0].end and item.children[0].kind not in _SELF_NAMED:
            yield f"The expression {item.value} needs an alias. Add AS and a name."


def _check_patterns(node: Node) -> Iterator[str]:
    is_repeated = node.kind == "relationship" and node.get_children("length", "quantifier")
    if is_repeated and node.get_children("where"):
        yield (
            "The embedded server ignores WHERE in a repeated relationship. "
            "Use `(a) (()-[r]->() WHERE …)+ (b)`."
        )
    if (is_repeated or node.kind == "group" or node.value in _SEARCHES) and any(
        {"!", "&", "%"} & set(labels.tokens)
        for inner in node.walk_tree()
        if inner.kind == "relationship"
        for labels in inner.get_children("labels")
    ):
        yield "List the types of a repeated relationship, as in `-[:CONTAINS|MAY_USE*]->`."
    for pattern in node.get_children("pattern"):
        if pattern.value:
            yield from _check_shortest_path(pattern, node.get_children("where"))


def _check_shortest_path(pattern: Node, conditions: list[Node]) -> Iterator[str]:
    relationships = pattern.get_children("relationship")
    parts = [part for relationship in relationships for part in relationship.children]
    if len(relationships) != 1 or not all(
        part.kind == "labels" or (part.kind == "length" and _is_search_length(part.value))
        for part in parts
    ):
        yield (
            "A shortest path takes one relationship with only types and a length from 0 or 1, "
            "such as `-[:CONTAINS*..8]->`. Read its relationships with relationships(p)."
        )
    names = {declaration.value for declaration in pattern.get_children("declaration")}
    if any(x.kind == "variable" and x.value in names for c in conditions for x in c.walk_tree()):
        yield (
            "The embedded server applies a WHERE on a shortest path after the search, and Neo4j "
            "during it. Use `MATCH p = (a)-[*..8]->(b) WHERE … RETURN p ORDER BY length(p) "
            "LIMIT 1`, or filter afterwards with `WITH p WHERE …`."
        )


def _is_search_length(bounds: str) -> bool:
    return bounds.partition("..")[0] in ("", "0", "1")


def _check_expression(node: Node) -> Iterator[str]:
    has_pattern = bool(node.get_children("pattern_predicate"))
    if (node.kind, node.value) == ("function", "exists"):
        if not has_pattern or len(node.children) > 1:
            yield "exists() takes one pattern. Use `IS NOT NULL` for a property."
    elif has_pattern and node.kind not in _CONDITION_KINDS and node.value not in LOGICAL_OPERATORS:
        yield "A pattern is not a value. Use `EXISTS { (a)-->() }` or `COUNT { (a)-->() }`."
    if node.kind in ("property", "selector", "entry") and node.value.startswith("@"):
        yield f"The embedded server reserves property names that start with @: {node.value}."
