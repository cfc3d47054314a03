"""Rewriting WITH and RETURN into the forms that the embedded server evaluates correctly.

It can miss an aggregate inside another expression or in ORDER BY, so those are computed in a
WITH of their own. It also applies a WITH's WHERE before DISTINCT, SKIP and LIMIT.
The names must already be normalized.
"""

from graphkb.errors import QueryError
from graphkb.store.cypher_parser import Node
from graphkb.store.cypher_rewriting import RESERVED_PREFIX, rewrite_tree, splice_children
from graphkb.store.embedded_functions import find_aggregates, is_aggregate

# These can have the same tokens as an expression, without being one.
_NAME_KINDS = ("declaration", "selector", "entry", "pattern", "node", "source")
# These can rebind a variable, so nothing inside them is substituted.
_SCOPE_KINDS = ("subquery", "pattern_comprehension", "where", "body")
_AGGREGATE_HINT = (
    "Compute the aggregate first, as in `WITH i.kind AS kind, max(i.cost) AS highest "
    "RETURN kind, highest IS NULL`."
)


def rewrite_projections(text: str, query: Node) -> str:
    def rewrite_node(node: Node, child_texts: list[str]) -> str | None:
        if node.kind == "subquery":
            subquery_texts[node] = splice_children(text, node, child_texts)
        elif node.kind in ("with", "return"):
            return _Projection(text, node, subquery_texts).render_clause()
        elif node.kind in ("match", "unwind", "let", "filter", "procedure") and any(
            find_aggregates(node)
        ):
            raise QueryError(f"An aggregate is allowed only in WITH or RETURN. {_AGGREGATE_HINT}")
        return None

    subquery_texts: dict[Node, str] = {}
    return rewrite_tree(text, query, rewrite_node)


class _Projection:
    def __init__(self, text: str, clause: Node, subquery_texts: dict[Node, str]) -> None:
        self.text, self.clause, self.subquery_texts = text, clause, subquery_texts
        self.items = clause.get_children("item")
        self.grouping_items = [item for item in self.items if not any(find_aggregates(item))]
        self.is_aggregating = len(self.grouping_items) < len(self.items)
        # The variable that holds an expression's value, by the expression's tokens.
        self.variables: dict[tuple[str, ...], str] = {}
        self.first_stage_items: list[str] = []
        self.items_by_tokens = {item.children[0].tokens: item for item in self.items}
        self.hiding_aliases = frozenset(
            item.value
            for item in self.items
            if (item.children[0].kind, item.children[0].value) != ("variable", item.value)
        )
        self.has_first_stage = self._needs_first_stage()

    def render_clause(self) -> str:
        clause = self.clause
        if self.is_aggregating and clause.get_children("star"):
            raise QueryError(f"Name the grouping keys instead of `*`. {_AGGREGATE_HINT}")
        if self.has_first_stage:
            for item in self.grouping_items:
                self._add_to_first_stage(item.children[0])
        items = [
            "*" if part.kind == "star" else self._render_item(part)
            for part in clause.get_children("star", "item")
        ]
        pieces = [clause.kind.upper(), clause.value, ", ".join(items)]
        if sort_keys := clause.get_children("sort_key"):
            keys = (f"{self._render_after_items(x.children[0])} {x.value}" for x in sort_keys)
            pieces += ["ORDER BY", ", ".join(keys)]
        pieces += [self._render_unchanged(part) for part in clause.get_children("skip", "limit")]
        for where in clause.get_children("where"):
            pieces += ["WITH *"] if clause.value or clause.get_children("skip", "limit") else []
            pieces += ["WHERE", self._render_after_items(where.children[0])]
        first_stage = ["WITH", ", ".join(self.first_stage_items)] if self.first_stage_items else []
        return " ".join([*first_stage, *pieces])

    def _needs_first_stage(self) -> bool:
        if not self.is_aggregating:
            return False
        aliases = {item.value for item in self.items}
        return any(
            any(find_aggregates(item)) and not is_aggregate(item.children[0]) for item in self.items
        ) or any(
            any(find_aggregates(part)) or not _get_variables(part) <= aliases
            for part in self.clause.get_children("sort_key", "where")
            if not self._find_equal_item(part.children[0])
        )

    def _add_to_first_stage(self, expression: Node) -> str:
        key = expression.tokens
        if key not in self.variables:
            is_variable = expression.kind == "variable"
            name = expression.value if is_variable else f"{RESERVED_PREFIX}_{len(self.variables)}"
            self.variables[key] = name
            self.first_stage_items.append(
                f"{self._render_unchanged(expression, allows_aggregate=True)} AS {name}"
            )
        return self.variables[key]

    def _render_item(self, item: Node) -> str:
        expression = item.children[0]
        if self.has_first_stage:
            rendered = self._substitute_variables(expression, is_after_items=False)
        else:
            rendered = self._render_unchanged(expression, allows_aggregate=True)
        return f"{rendered} AS {item.value}"

    def _render_after_items(self, expression: Node) -> str:
        """Render an expression of ORDER BY or WHERE, in which an alias hides a variable."""
        if self.is_aggregating or self.clause.value:
            return self._substitute_variables(expression, is_after_items=True)
        return self._render_unchanged(expression)

    def _find_equal_item(self, expression: Node) -> Node | None:
        if _get_variables(expression) & self.hiding_aliases:
            return None
        return self.items_by_tokens.get(expression.tokens)

    def _substitute_variables(self, node: Node, is_after_items: bool) -> str:
        """Replace the subexpressions that an item or the first stage computes."""
        is_hidden = is_after_items and _get_variables(node) & self.hiding_aliases
        if node.kind not in _NAME_KINDS and not is_hidden:
            if is_after_items and node.tokens in self.items_by_tokens:
                return self.items_by_tokens[node.tokens].value
            if node.tokens in self.variables or (self.has_first_stage and is_aggregate(node)):
                return self._add_to_first_stage(node)
        if is_aggregate(node) or node.kind in _SCOPE_KINDS:
            return self._render_unchanged(node)
        child_texts = [self._substitute_variables(child, is_after_items) for child in node.children]
        return splice_children(self.text, node, child_texts)

    def _render_unchanged(self, node: Node, allows_aggregate: bool = False) -> str:
        if is_aggregate(node) and not allows_aggregate:
            source = self.text[node.start : node.end]
            raise QueryError(f"The aggregate {source} is not allowed there. {_AGGREGATE_HINT}")
        return self.subquery_texts.get(node) or splice_children(
            self.text, node, [self._render_unchanged(child) for child in node.children]
        )


def _get_variables(node: Node) -> set[str]:
    return {inner.value for inner in node.walk_tree() if inner.kind == "variable"}
