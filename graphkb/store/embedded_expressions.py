"""Applying the corrections of `embedded_functions` to a query's expressions."""

import re

from graphkb.errors import QueryError
from graphkb.store.cypher_parser import COMPARISONS, LOGICAL_OPERATORS, QUANTIFIERS, Node
from graphkb.store.cypher_rewriting import RESERVED_PREFIX, rewrite_tree, splice_children
from graphkb.store.embedded_functions import (
    CORRECTIONS,
    QUANTIFIER_CORRECTIONS,
    REJECTIONS,
    REQUIRE_BOOLEAN,
    REQUIRE_LIST,
    VERIFIED_FUNCTIONS,
    is_aggregate,
)

_PREDICATES = (*COMPARISONS, "IN", "CONTAINS", "STARTS WITH", "ENDS WITH", "=~")
_TYPES_BY_SYNTAX = {
    **{("binary", name): "boolean" for name in (*LOGICAL_OPERATORS, *_PREDICATES)},
    **{("loop", name): "boolean" for name in QUANTIFIERS},
    **{("function", name): "boolean" for name in ("exists", "isempty", "isnan")},
    **{("function", name): "number" for name in ("size", "length", "round", "tofloat")},
    **{("function", name): "string" for name in ("tostring", "tolower", "toupper")},
    **{("function", name): "list" for name in ("nodes", "relationships", "range", "split")},
    ("constant", "TRUE"): "boolean",
    ("constant", "FALSE"): "boolean",
    ("unary", "NOT"): "boolean",
    ("subquery", "EXISTS"): "boolean",
}
_TYPES_BY_KIND = {
    **dict.fromkeys(("is", "has_label", "pattern_predicate"), "boolean"),
    **{name: name for name in ("string", "number", "list")},
}


def correct_expressions(text: str, query: Node) -> str:
    has_relationships = any(node.kind == "relationship" for node in query.walk_tree())

    def rewrite_node(node: Node, child_texts: list[str]) -> str:
        if subquery := _convert_to_subquery(node, child_texts):
            return subquery
        for index, check in _get_operand_checks(node):
            operand = [node.children[index]], [child_texts[index]]
            child_texts[index] = _expand_template(check, node, *operand)
        if node.kind == "loop" and node.value in QUANTIFIERS:
            variable, source, where = child_texts
            values = f"[{variable} IN {source} | ({where[len('WHERE') :]})]"
            return _expand_template(QUANTIFIER_CORRECTIONS[node.value], node, [node], [values])
        if has_relationships and node.value == "count" and is_aggregate(node):
            return _disable_count_shortcut(node, child_texts)
        if template := _get_correction(node):
            return _expand_template(template, node, list(node.children), child_texts)
        return splice_children(text, node, child_texts)

    return rewrite_tree(text, query, rewrite_node)


def find_rejection(server_message: str) -> str | None:
    """Return the reason, if the server failed on a template's `REJECT`."""
    match = re.search(rf"cannot parse '{RESERVED_PREFIX}_(\w+)'", server_message)
    return REJECTIONS.get(match[1]) if match else None


def _convert_to_subquery(node: Node, child_texts: list[str]) -> str | None:
    """Outside a subquery, a pattern ignores a loop's variables, and matches any node for null."""
    if node.kind == "pattern_predicate":
        return f" EXISTS {{ MATCH {child_texts[0]} }}"
    if node.kind == "pattern_comprehension":
        *match, body = child_texts
        value = f"{body.removeprefix('|')} AS {RESERVED_PREFIX}_element_{node.depth}"
        return f" COLLECT {{ MATCH {' '.join(match)} RETURN {value} }}"
    return child_texts[0] if (node.kind, node.value) == ("function", "exists") else None


def _disable_count_shortcut(node: Node, child_texts: list[str]) -> str:
    """The server counts some patterns from node degrees, and can then ignore a label."""
    if len(child_texts) > 1:
        raise QueryError("count() takes one argument.")
    argument = child_texts[0] if child_texts else "true"
    distinct = "DISTINCT " if node.kind == "distinct_function" else ""
    return f"count({distinct}coalesce({argument}, null))"


def _infer_type(node: Node) -> str | None:
    """Return the type that the syntax alone implies, which saves checks at run time."""
    if node.kind == "parentheses":
        return _infer_type(node.children[0])
    if (node.kind, node.value) == ("binary", "+"):
        types = {_infer_type(child) for child in node.children}
        return types.pop() if len(types) == 1 else None
    return _TYPES_BY_KIND.get(node.kind) or _TYPES_BY_SYNTAX.get((node.kind, node.value))


def _get_operand_checks(node: Node) -> list[tuple[int, str]]:
    """Return the index and the type check of each child whose type Neo4j checks."""
    if node.kind == "slice":
        return [] if _infer_type(node.children[0]) == "list" else [(0, REQUIRE_LIST)]
    is_logical = node.kind in ("binary", "unary") and node.value in LOGICAL_OPERATORS
    if is_logical or node.kind in ("where", "condition"):
        types = map(_infer_type, node.children)
        return [(index, REQUIRE_BOOLEAN) for index, name in enumerate(types) if name != "boolean"]
    return []


def _get_correction(node: Node) -> str | None:
    if node.kind not in ("binary", "function", "distinct_function"):
        return None
    template = CORRECTIONS.get((node.value, len(node.children)))
    if node.kind == "binary":
        types = [_infer_type(child) for child in node.children]
        is_safe = node.value == "+" and (all(types) or "number" in types or "list" in types)
        return None if is_safe else template
    if node.kind == "distinct_function" and template:
        raise QueryError(f"Use `WITH DISTINCT` instead of DISTINCT in {node.value}().")
    if not template and node.value not in VERIFIED_FUNCTIONS:
        raise QueryError(
            f"The function {node.value}() with {len(node.children)} argument(s) is not verified "
            "to give Neo4j's result on the embedded server. The manual's page for analysts lists "
            "those that are."
        )
    return template


def _is_repeatable(argument: Node, parent: Node) -> bool:
    """Return whether a template may repeat `argument`. Binding it would prevent an index seek."""
    if argument.kind == "property":
        return argument.children[0].kind == "variable"
    # The server rejects a literal of the wrong type even in a branch that is not taken.
    return argument.kind in ("variable", "parameter") or (
        argument.kind == "string" and parent.value == "+"
    )


def _expand_template(template: str, node: Node, arguments: list[Node], texts: list[str]) -> str:
    """Return `template` over the arguments, which are bound to variables unless repeatable."""
    # A node is deeper than its descendants, so nested templates have different variable names.
    prefix = f"{RESERVED_PREFIX}_{node.depth}_"
    values, bindings = {}, []
    for index, (argument, text) in enumerate(zip(arguments, texts, strict=True)):
        if is_aggregate(node):
            values[str(index)] = f"({text})"
        elif _is_repeatable(argument, node):
            values[str(index)] = text
        else:
            bindings.append(f"[{prefix}{index} IN [({text})] | ")
    body = re.sub(r"REJECT\((\w+)\)", rf"date('{RESERVED_PREFIX}_\1')", " ".join(template.split()))
    body = re.sub(r"\$(\w)", lambda match: values.get(match[1], prefix + match[1]), body)
    return f"({''.join(bindings)}{body}{'][0]' * len(bindings)})"
