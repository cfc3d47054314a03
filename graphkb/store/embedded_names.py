"""Rewriting a query's names for the embedded server, which mishandles some backticks.

Afterwards each variable is a plain identifier, and each column has one as its alias. The caller
gets the columns' original names from `get_columns`.
"""

import re

from graphkb.errors import QueryError
from graphkb.store.cypher_parser import Node
from graphkb.store.cypher_rewriting import RESERVED_PREFIX, rewrite_tree
from graphkb.store.cypher_tokens import quote_name
from graphkb.store.embedded_rules import PROCEDURE_COLUMNS
from graphkb.store.embedded_scopes import get_scope

_IDENTIFIER = re.compile(r"(?!(?i:null|true|false|not|case|distinct|where)$)[A-Za-z_][A-Za-z0-9_]*")


def get_columns(query: Node) -> list[str]:
    *clauses, last = query.children[0].children
    if last.kind not in ("return", "procedure"):
        raise QueryError("The query failed: it must end with RETURN.")
    names = [*_get_star_names(clauses, last), *(item.value for item in last.get_children("item"))]
    return names if names or last.kind == "return" else [PROCEDURE_COLUMNS[last.value]]


def normalize_names(text: str, query: Node) -> str:
    star_texts = {
        star: " " + ", ".join(map(_encode_name, _get_star_names(clauses, last)))
        for *clauses, last in (branch.children for branch in query.children)
        for star in last.get_children("star")
    }

    def rewrite_node(node: Node, child_texts: list[str]) -> str | None:
        if node.kind in ("variable", "declaration"):
            name = _encode_name(node.value)
            # Backticks also separate a name from the keywords around it.
            return f" {name} " if text[node.start] == "`" else name
        if node.kind == "item":
            return f"{child_texts[0]} AS {_encode_name(node.value)} "
        if node.kind == "property" and not _IDENTIFIER.fullmatch(node.value):
            key = node.value.replace("\\", "\\\\").replace("'", "\\'")
            return f"{child_texts[0]}['{key}']"
        if node.kind == "map_projection":
            entries = (
                f"{quote_name(child.value)}: {entry}" if child.kind == "variable" else entry
                for child, entry in zip(node.children[1:], child_texts[1:], strict=True)
            )
            return f"{child_texts[0]} {{{', '.join(entries)}}}"
        return star_texts.get(node)

    return rewrite_tree(text, query, rewrite_node)


def _encode_name(name: str) -> str:
    if _IDENTIFIER.fullmatch(name):
        return name
    return f"{RESERVED_PREFIX}_x{name.encode(errors='surrogatepass').hex()}"


def _get_star_names(clauses: list[Node], last: Node) -> list[str]:
    """Return the variables of `*` in the clause `last`, sorted by name as Neo4j sorts them."""
    if not last.get_children("star"):
        return []
    return sorted(get_scope(clauses) - {item.value for item in last.get_children("item")})
