"""Translating an analyst's Cypher so that the embedded server gives Neo4j's result.

Only the syntax that `cypher_parser` accepts and the functions in `embedded_functions` run. Forms
that the server evaluates differently are rewritten into equivalents, or rejected.
`tests/differential` compares the outcome with a real Neo4j.
"""

from typing import NamedTuple

from graphkb.errors import QueryError
from graphkb.store.cypher_checkpoints import add_checkpoints
from graphkb.store.cypher_parser import parse_query
from graphkb.store.cypher_rewriting import RESERVED_PREFIX
from graphkb.store.cypher_tokens import ParseError, split_tokens
from graphkb.store.embedded_expressions import correct_expressions
from graphkb.store.embedded_names import get_columns, normalize_names
from graphkb.store.embedded_procedures import rewrite_procedures
from graphkb.store.embedded_projections import rewrite_projections
from graphkb.store.embedded_rules import check_tree
from graphkb.store.embedded_scopes import check_patterns, check_variables


class Translation(NamedTuple):
    """`columns` is None if only the server knows them. It names none for an empty result."""

    text: str
    columns: list[str] | None


def translate_query(text: str) -> Translation:
    if RESERVED_PREFIX in text:
        raise QueryError(f"Names that start with {RESERVED_PREFIX} are reserved.")
    words = [token.text.upper() for token in split_tokens(text)]
    # SHOW describes the server itself. Without parentheses it has no aggregate and no function.
    if words[:1] == ["SHOW"] and "(" not in words:
        return Translation(text, None)
    try:
        query = parse_query(text)
        check_tree(query)
        check_patterns(query)
        columns = get_columns(query)
        text = rewrite_procedures(text, query)
        text = normalize_names(text, parse_query(text))
        text = rewrite_projections(text, parse_query(text))
        check_variables(parse_query(text))
        text = add_checkpoints(text)
        return Translation(correct_expressions(text, parse_query(text)), columns)
    except ParseError as error:
        raise QueryError(
            f"The query failed: {error}. It is a syntax error, or syntax that the embedded server "
            "does not support. The manual's page for analysts lists the alternatives."
        ) from None
