"""Making nested list loops interruptible.

Neither server checks for termination inside `reduce`, a list comprehension or a quantifier such
as `any`. Both check when they read the graph, so each inner loop is made to read one node first.
"""

from graphkb.store.cypher_parser import Node, parse_query
from graphkb.store.cypher_rewriting import splice_children
from graphkb.store.cypher_tokens import ParseError

# The condition is always true.
_BEFORE = "CASE WHEN EXISTS { MATCH () } IS NOT NULL THEN /*checkpoint*/ "
_AFTER = " /*checkpoint*/ END"


def add_checkpoints(text: str) -> str:
    """Return an equivalent query, or `text` itself if it cannot be parsed."""
    try:
        query = parse_query(text)
    except ParseError:
        return text

    def rewrite_node(node: Node, loop_depth: int) -> str:
        # Neo4j allows no subquery in these.
        if node.kind in ("skip", "limit"):
            return text[node.start : node.end]
        if node.kind == "source" and loop_depth:
            return _BEFORE + rewrite_node(node.children[0], loop_depth) + _AFTER
        body_depth = loop_depth + (node.kind == "loop" and not _is_path_loop(node))
        child_texts = [
            rewrite_node(child, body_depth if child.kind in ("where", "body") else loop_depth)
            for child in node.children
        ]
        return splice_children(text, node, child_texts)

    return text[: query.start] + rewrite_node(query, 0) + text[query.end :]


def remove_checkpoints(column: str) -> str:
    """Return the original name of a column that is named by its expression's text."""
    return column.replace(_BEFORE, "").replace(_AFTER, "")


def _is_path_loop(loop: Node) -> bool:
    """Such a loop is short, and a subquery in it would keep Neo4j from pruning paths with it."""
    source = loop.get_children("source")[0].children[0]
    return source.kind == "function" and source.value in ("nodes", "relationships")
