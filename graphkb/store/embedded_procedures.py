"""Replaces `db.labels` and `db.relationshipTypes` with subqueries.

Neo4j lists the names that are in use or indexed. The embedded server would list all it has seen.
"""

from graphkb.store.cypher_parser import Node
from graphkb.store.cypher_rewriting import RESERVED_PREFIX, rewrite_tree
from graphkb.store.embedded_rules import PROCEDURE_COLUMNS
from graphkb.store.ownership import get_labels, get_schema_rules

_ENTITY = f"{RESERVED_PREFIX}_entity"


def _build_listing(procedure: str) -> str:
    """Return a subquery with the procedure's rows. A `Meta` node implies the schema."""
    labels = get_labels()
    if procedure == "db.labels":
        scan, indexed = f"MATCH ({_ENTITY}) UNWIND labels({_ENTITY})", labels
    else:
        scan = f"MATCH ()-[{_ENTITY}]->() WITH type({_ENTITY})"
        indexed = [rule.label for rule in get_schema_rules() if rule.label not in labels]
    output = "AS {0} RETURN {0}".format(PROCEDURE_COLUMNS[procedure])
    return f"CALL () {{ {scan} {output} UNION MATCH (:Meta) UNWIND {indexed} {output} }}"


def rewrite_procedures(text: str, query: Node) -> str:
    last_clause = query.children[0].children[-1]

    def rewrite_call(node: Node, child_texts: list[str]) -> str | None:
        if node.kind != "procedure":
            return None
        items = [text[x.start : x.end] for x in node.get_children("item")]
        outputs = ", ".join(items) or PROCEDURE_COLUMNS[node.value]
        clauses = [f"CALL () {{ {_build_listing(node.value)} RETURN {outputs} }}"]
        if node.get_children("where"):
            clauses.append(f"WITH * {child_texts[-1]}")
        return " ".join([*clauses, "RETURN *"] if node is last_clause else clauses)

    return rewrite_tree(text, query, rewrite_call)
