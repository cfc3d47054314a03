"""Rewriting a query's text through its syntax tree. Text outside the replaced nodes is kept."""

from collections.abc import Callable, Sequence

from graphkb.store.cypher_parser import Node

# The prefix of the variables that rewrites introduce.
RESERVED_PREFIX = "__graphkb"


def splice_children(text: str, node: Node, child_texts: Sequence[str]) -> str:
    """Return the text of `node`, with its children replaced by `child_texts`."""
    pieces, offset = [], node.start
    for child, child_text in zip(node.children, child_texts, strict=True):
        pieces += [text[offset : child.start], child_text]
        offset = child.end
    return "".join([*pieces, text[offset : node.end]])


def rewrite_tree(text: str, node: Node, rewrite: Callable[[Node, list[str]], str | None]) -> str:
    """Call `rewrite(node, child_texts)` bottom-up. It returns None to keep a node."""
    child_texts = [rewrite_tree(text, child, rewrite) for child in node.children]
    return rewrite(node, child_texts) or splice_children(text, node, child_texts)
