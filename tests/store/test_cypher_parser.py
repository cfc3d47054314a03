"""Properties of the parser and of the rewrites that are built on it."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphkb import QueryError
from graphkb.store.analyst_text import check_text
from graphkb.store.cypher_checkpoints import add_checkpoints, remove_checkpoints
from graphkb.store.cypher_parser import parse_query
from graphkb.store.cypher_rewriting import rewrite_tree
from graphkb.store.cypher_tokens import split_tokens
from graphkb.store.embedded_cypher import translate_query
from tests.differential.comparison import read_queries
from tests.differential.generator import generate_query

QUERIES = st.integers(0, 10**9).map(generate_query) | st.sampled_from(
    [*read_queries("realistic.cypher"), *read_queries("differences.cypher")]
)


@st.composite
def mutate_queries(draw):
    """Replace a few runs of a query's tokens with other tokens of it, or with arbitrary text."""
    tokens = [token.text for token in split_tokens(draw(QUERIES))]
    replacements = st.lists(st.sampled_from(list(tokens)) | st.text(max_size=2), max_size=2)
    for _ in range(draw(st.integers(1, 2))):
        start = draw(st.integers(0, len(tokens)))
        tokens[start : start + draw(st.integers(0, 3))] = draw(replacements)
    return " ".join(tokens)


@given(QUERIES)
def test_a_tree_reproduces_its_text(query):
    with suppress(QueryError):
        assert rewrite_tree(query, parse_query(query), lambda *_: None) == query
    assert remove_checkpoints(add_checkpoints(query)) == query


@given(st.integers(0, 10**9).map(generate_query))
def test_whitespace_and_comments_do_not_change_the_tree(query):
    spaced = " /* ' */\n// )\n".join(token.text for token in split_tokens(query))
    expected, actual = (
        [(node.kind, node.tokens) for node in parse_query(text).walk_tree()]
        for text in (query, spaced)
    )
    assert actual == expected


@settings(max_examples=500)
@given(mutate_queries() | st.text())
def test_any_text_is_rejected_or_translated_to_a_query_that_only_reads(text):
    try:
        check_text(text)
        translation = translate_query(text)
    except QueryError:
        return
    # The correction of `string.regexReplace` calls the embedded server's own function.
    check_text(translation.text.replace("text.regexReplace", "replace"))


@pytest.mark.parametrize(
    "expression",
    ["(" * 5000 + "1" + ")" * 5000, "[" * 5000, "1" + " + 1" * 5000, "NOT " * 5000 + "true"],
    ids=["parentheses", "brackets", "sum", "negation"],
)
def test_deep_nesting_is_rejected(expression):
    with pytest.raises(QueryError, match="levels of nesting"):
        translate_query(f"RETURN {expression}")
