"""Variable scopes, and rejecting the uses of a variable that the embedded server mishandles.

Neo4j keeps a subquery's outer variables through every WITH. The embedded server drops them, and
then takes the name in a pattern for a new variable that matches any node. It can also read an
undefined variable as null.
"""

from collections.abc import Iterator, Sequence

from graphkb.errors import QueryError
from graphkb.store.cypher_parser import Node
from graphkb.store.embedded_functions import find_aggregates

type Names = frozenset[str]
# A node, the variables that both servers see there, and those that only Neo4j may see.
type ScopedNodes = Iterator[tuple[Node, Names, Names]]

_EMPTY: Names = frozenset()
_PATTERN_KINDS = ("pattern", "group", "node", "relationship")
_HINT = "List it in the preceding WITH, or as a grouping key."


def get_scope(clauses: Sequence[Node], scope: Names = _EMPTY) -> Names:
    """Return the variables that are defined after `clauses`."""
    for clause in clauses:
        if clause.kind in ("with", "return") and not clause.get_children("star"):
            scope = _EMPTY
        if clause.kind == "call":
            scope |= get_scope(clause.children[-1].children[0].children)
        scope |= _get_declared_names(clause)
    return scope


def check_variables(query: Node) -> None:
    """Call this after `rewrite_projections`, which replaces the uses of grouping keys."""
    for node, visible, _ in _walk_scopes(query, _EMPTY, _EMPTY):
        if node.kind == "variable" and node.value not in visible:
            raise QueryError(f"The variable {node.value} is not defined where it is used. {_HINT}")


def check_patterns(query: Node) -> None:
    for node, visible, lost in _walk_scopes(query, _EMPTY, _EMPTY):
        if node.kind == "pattern_predicate" and _get_declared_names(node) - visible - lost:
            raise QueryError("A pattern in a condition cannot add variables. Use `EXISTS { … }`.")
        if node.kind != "group":
            for pattern in node.get_children("pattern"):
                _check_pattern(pattern, visible, lost)


def _check_pattern(pattern: Node, visible: Names, lost: Names) -> None:
    if names := _get_declared_names(pattern) & lost:
        raise QueryError(
            f"The embedded server loses the variable {min(names)} before a pattern. {_HINT}"
        )
    # In these two positions, the embedded server matches a variable that is null.
    for relationship in pattern.get_children("relationship"):
        for name in _get_declared_names(relationship) & visible:
            raise QueryError(
                f"The embedded server cannot match the relationship {name} again. "
                f"Use startNode({name}) and endNode({name})."
            )
    if len(elements := pattern.get_children("node", "group")) == 1:
        for name in _get_declared_names(elements[0]) & visible:
            raise QueryError(
                f"The embedded server cannot match the node {name} again on its own. "
                f"Use `WITH * WHERE {name} IS NOT NULL AND …`."
            )


def _walk_scopes(node: Node, visible: Names, lost: Names) -> ScopedNodes:
    yield node, visible, lost
    if node.kind == "clauses":
        yield from _walk_clauses(node.children, visible, visible | lost)
    elif node.kind == "call" and not node.get_children("imports"):
        for branch in node.children[-1].children:
            imported = visible if branch.children[0].kind == "with" else _EMPTY
            yield from _walk_clauses(branch.children, imported, _EMPTY)
    elif node.kind == "call":
        imports, body = node.children
        names = visible | lost if imports.value else {child.value for child in imports.children}
        yield from _walk_scopes(imports, visible, lost)
        yield from _walk_scopes(body, visible & names, lost & names)
    else:
        inner_visible = visible | _get_declared_names(node)
        # A procedure's items name its outputs, and not variables.
        for child in node.get_children("where") if node.kind == "procedure" else node.children:
            yield from _walk_scopes(child, inner_visible, lost)


def _walk_clauses(clauses: Sequence[Node], visible: Names, outer: Names) -> ScopedNodes:
    for clause in clauses:
        after = get_scope([clause], visible)
        if clause.kind in ("with", "return"):
            yield from _walk_projection(clause, visible, after, outer - visible)
        else:
            yield from _walk_scopes(clause, visible, outer - visible)
        visible = after


def _walk_projection(clause: Node, before: Names, after: Names, lost: Names) -> ScopedNodes:
    def walk_grouped(node: Node, visible: Names) -> ScopedNodes:
        aggregates = list(find_aggregates(node))
        if node in aggregates:
            yield from _walk_scopes(node, before, lost)
        elif aggregates:
            for child in node.children:
                yield from walk_grouped(child, visible | _get_declared_names(node))
        else:
            yield from _walk_scopes(node, visible, (lost | before) - visible)

    expressions = [item.children[0] for item in clause.get_children("item")]
    key_names = frozenset(x.value for x in expressions if x.kind == "variable")
    is_grouping = bool(clause.value)
    for expression in expressions:
        is_aggregating = any(find_aggregates(expression))
        is_grouping |= is_aggregating
        yield from walk_grouped(expression, key_names if is_aggregating else before)
    for part in clause.get_children("sort_key", "where"):
        # `rewrite_projections` replaces a repeated item with its alias.
        if not (is_grouping and any(part.children[0].tokens == x.tokens for x in expressions)):
            is_after_limit = part.kind == "where" and clause.get_children("skip", "limit")
            yield from walk_grouped(
                part, after if is_grouping or is_after_limit else after | before
            )


def _get_declared_names(node: Node) -> Names:
    names = frozenset(child.value for child in node.get_children("declaration", "item"))
    return names.union(*map(_get_declared_names, node.get_children(*_PATTERN_KINDS)))
