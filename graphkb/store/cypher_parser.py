"""A recursive-descent parser for the read-only Cypher that is verified on the embedded server.

It never backtracks. Any other syntax raises `ParseError`.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from graphkb.store.cypher_tokens import ParseError, TokenCursor

MAX_DEPTH = 100
QUANTIFIERS = ("ALL", "ANY", "NONE", "SINGLE")
LOGICAL_OPERATORS = ("AND", "OR", "XOR", "NOT")
COMPARISONS = ("=", "<>", "<", "<=", ">", ">=")
_NOT_PRECEDENCE, _PREDICATE_PRECEDENCE, _SIGN_PRECEDENCE = 4, 6, 10
_PRECEDENCES = {
    **{"OR": 1, "XOR": 2, "AND": 3},
    **dict.fromkeys(COMPARISONS, 5),
    **dict.fromkeys(("IS", "IN", "CONTAINS", "STARTS WITH", "ENDS WITH", "=~"), 6),
    **{"+": 7, "-": 7, "||": 7, "*": 8, "/": 8, "%": 8, "^": 9},
}
_TYPES = ("BOOLEAN", "STRING", "INTEGER", "FLOAT", "DATE", "ZONED DATETIME", "DURATION")
_RELATIONSHIP_STARTS = ("- [", "- - (", "- - >", "< - [", "< - - (", "< - - >")
_CLAUSE_STARTS = ("MATCH", "OPTIONAL", "UNWIND", "WITH", "RETURN", "CALL", "LET", "FILTER")


@dataclass(frozen=True, slots=True, eq=False)
class Node:
    """The syntax at `text[start:end]`. `value` is its name or operator, if it has one."""

    kind: str
    value: str
    children: tuple[Node, ...]
    start: int
    end: int
    depth: int
    tokens: tuple[str, ...]

    def get_children(self, *kinds: str) -> list[Node]:
        return [child for child in self.children if child.kind in kinds]

    def walk_tree(self) -> Iterator[Node]:
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.children)


def parse_query(text: str) -> Node:
    parser = _QueryParser(text)
    try:
        query = parser.parse_query()
    except RecursionError:
        raise ParseError(f"more than {MAX_DEPTH} levels of nesting") from None
    parser.accept_words(";")
    parser.expect_token("end")
    return query


class _Parser(TokenCursor):
    def create_node(self, kind: str, first: int, value: str = "", *children: Node) -> Node:
        """Return a node from the token at index `first` to the last consumed token."""
        depth = 1 + max((child.depth for child in children), default=0)
        if depth > MAX_DEPTH:
            raise ParseError(f"more than {MAX_DEPTH} levels of nesting")
        start, end = self.tokens[first].start, self.tokens[self.index - 1].end
        return Node(
            kind, value, children, start, end, depth, tuple(self.token_texts[first : self.index])
        )

    def parse_list(self, parse_member: Callable[[], Node], closing: str = "") -> list[Node]:
        if closing and self.accept_words(closing):
            return []
        members = [parse_member()]
        while self.accept_words(","):
            members.append(parse_member())
        if closing:
            self.expect_words(closing)
        return members

    def parse_name(self, kind: str) -> Node:
        first = self.index
        return self.create_node(kind, first, self.expect_name())

    def parse_dotted_name(self) -> str:
        names = [self.expect_name()]
        while self.accept_words("."):
            names.append(self.expect_name())
        return ".".join(names).lower()


class _ExpressionParser(_Parser):
    # In `[x IN list WHERE x:Item | x.id]`, the bar ends the label expression.
    comprehension_depth = 0

    def parse_query(self) -> Node:
        raise NotImplementedError

    def parse_pattern(self) -> Node:
        raise NotImplementedError

    def parse_prefixed(self, kind: str, *keywords: str) -> list[Node]:
        """Parse a keyword and its expression, if one of `keywords` comes next."""
        first = self.index
        if not self.accept_words(*keywords):
            return []
        return [self.create_node(kind, first, "", self.parse_expression())]

    def parse_expression(self, min_precedence: int = 0) -> Node:
        first = self.index
        if min_precedence <= _NOT_PRECEDENCE and self.accept_words("NOT"):
            left = self.create_node("unary", first, "NOT", self.parse_expression(_NOT_PRECEDENCE))
        elif sign := self.accept_words("-", "+"):
            left = self.create_node("unary", first, sign, self.parse_expression(_SIGN_PRECEDENCE))
        else:
            left = self._parse_postfix()
        while True:
            operator = self.peek_text() + (" WITH" if self.is_at("WITH", 1) else "")
            if _PRECEDENCES.get(operator, -1) < min_precedence:
                return left
            self.expect_words(operator)
            if operator == "IS":
                left = self.create_node("is", first, self._parse_is_predicate(), left)
                continue
            right = self.parse_expression(_PRECEDENCES[operator] + 1)
            # `a < b < c` is one chain, and a long `a OR b OR c` must not count as nesting.
            is_chain = left.kind == "binary" and (
                left.value == operator in ("AND", "OR")
                or (operator in COMPARISONS and left.value in COMPARISONS)
            )
            operands = left.children if is_chain else (left,)
            left = self.create_node("binary", first, operator, *operands, right)

    def _parse_is_predicate(self) -> str:
        self.accept_words("NOT")
        if self.accept_words("::", "TYPED"):
            name = self.expect_words(*_TYPES)
            self.accept_words("NOT NULL")
            return name
        return self.expect_words("NULL")

    def _parse_postfix(self) -> Node:
        first, node = self.index, self._parse_atom()
        while True:
            if self.accept_words("."):
                node = self.create_node("property", first, self.expect_name(), node)
            elif self.accept_words("["):
                start = [] if self.is_at("..") else [self.parse_expression()]
                is_slice = self.accept_words("..")
                end = [self.parse_expression()] if is_slice and not self.is_at("]") else []
                self.expect_words("]")
                kind = "slice" if is_slice else "index"
                node = self.create_node(kind, first, "", node, *start, *end)
            elif self.is_at(":"):
                labels = self.parse_labels(allows_bar=not self.comprehension_depth)
                return self.create_node("has_label", first, "", node, labels)
            else:
                return node

    def parse_labels(self, allows_bar: bool = True) -> Node:
        first = self.index
        self.expect_words(":")
        self._skip_label_expression(allows_bar)
        return self.create_node("labels", first)

    def _skip_label_expression(self, allows_bar: bool) -> None:
        while True:
            self.accept_words("!")
            if self.accept_words("("):
                self._skip_label_expression(allows_bar=True)
                self.expect_words(")")
            elif not self.accept_words("%"):
                self.expect_name()
            if not (self.accept_words(":", "&") or (allows_bar and self.accept_words("|"))):
                return

    def _parse_atom(self) -> Node:
        first, kind = self.index, self.peek_token().kind
        if kind in ("string", "number", "parameter"):
            return self.create_node(kind, first, self.expect_token(kind))
        if constant := self.accept_words("NULL", "TRUE", "FALSE"):
            return self.create_node("constant", first, constant)
        if self.is_at("{"):
            return self.parse_map()
        if self.is_at("["):
            return self._parse_brackets()
        if self._is_at_pattern():
            return self.create_node("pattern_predicate", first, "", self.parse_pattern())
        if self.accept_words("("):
            inner = self.parse_expression()
            self.expect_words(")")
            return self.create_node("parentheses", first, "", inner)
        return self._parse_named_atom()

    def _parse_named_atom(self) -> Node:
        first, word = self.index, self.peek_text()
        if self.accept_words("CASE"):
            return self._parse_case(first)
        if self.accept_words("EXISTS {", "COUNT {", "COLLECT {"):
            return self._parse_subquery_expression(first, word)
        if self.accept_words("REDUCE ("):
            accumulator = self.parse_name("declaration")
            self.expect_words("=")
            initial = self.parse_expression()
            self.expect_words(",")
            loop = self._parse_loop(")", "body")
            return self.create_node("loop", first, word, accumulator, initial, *loop)
        if word in QUANTIFIERS and self.accept_words(f"{word} ("):
            return self.create_node("loop", first, word, *self._parse_loop(")", "where"))
        offset = 1
        while self.is_at(".", offset) and self.peek_token(offset + 1).kind == "name":
            offset += 2
        if self.is_at("(", offset):
            return self._parse_function()
        variable = self.parse_name("variable")
        if self.accept_words("{"):
            entries = self.parse_list(self._parse_projection_entry, "}")
            return self.create_node("map_projection", first, "", variable, *entries)
        return variable

    def _parse_function(self) -> Node:
        first, name = self.index, self.parse_dotted_name()
        self.expect_words("(")
        if name == "count" and self.accept_words("* )"):
            return self.create_node("function", first, name)
        if name == "count" and self.is_at(")"):
            self.raise_error()
        kind = "distinct_function" if self.accept_words("DISTINCT") else "function"
        return self.create_node(kind, first, name, *self.parse_list(self.parse_expression, ")"))

    def _parse_subquery_expression(self, first: int, keyword: str) -> Node:
        outer_depth, self.comprehension_depth = self.comprehension_depth, 0
        if self.peek_text() in _CLAUSE_STARTS:
            body = self.parse_query()
        else:
            body_first, patterns = self.index, self.parse_list(self.parse_pattern)
            where = self.parse_prefixed("where", "WHERE")
            body = self.create_node("match", body_first, "", *patterns, *where)
        self.expect_words("}")
        self.comprehension_depth = outer_depth
        return self.create_node("subquery", first, keyword, body)

    def _parse_case(self, first: int) -> Node:
        subject = [] if self.is_at("WHEN") else [self.parse_expression()]
        branches = []
        while self.accept_words("WHEN"):
            branch_first, conditions = self.index - 1, self.parse_list(self.parse_expression)
            if not subject:
                conditions = [self.create_node("condition", branch_first + 1, "", *conditions)]
            self.expect_words("THEN")
            result = self.parse_expression()
            branches.append(self.create_node("when", branch_first, "", *conditions, result))
        default = self.parse_prefixed("else", "ELSE")
        self.expect_words("END" if branches else "WHEN")
        return self.create_node("case", first, "", *subject, *branches, *default)

    def _parse_brackets(self) -> Node:
        first = self.index
        self.expect_words("[")
        is_name = self.peek_token().kind == "name"
        if is_name and self.is_at("IN", 1) and self.peek_text() not in ("NULL", "TRUE", "FALSE"):
            return self.create_node("loop", first, "LIST", *self._parse_loop("]"))
        offset = 2 if is_name and self.is_at("=", 1) else 0
        self.index += offset
        is_pattern = self._is_at_pattern()
        self.index -= offset
        if is_pattern:
            parts = [self.parse_pattern(), *self._parse_loop_body("]")]
            if parts[-1].kind != "body":
                self.raise_error()
            return self.create_node("pattern_comprehension", first, "", *parts)
        return self.create_node("list", first, "", *self.parse_list(self.parse_expression, "]"))

    def _parse_loop(self, closing: str, only_part: str = "") -> list[Node]:
        variable = self.parse_name("declaration")
        self.expect_words("IN")
        first = self.index
        source = self.create_node("source", first, "", self.parse_expression())
        parts = self._parse_loop_body(closing)
        if only_part and [part.kind for part in parts] != [only_part]:
            self.index -= 1
            self.raise_error()
        return [variable, source, *parts]

    def _parse_loop_body(self, closing: str) -> list[Node]:
        self.comprehension_depth += closing == "]"
        where = self.parse_prefixed("where", "WHERE")
        self.comprehension_depth -= closing == "]"
        body = self.parse_prefixed("body", "|")
        self.expect_words(closing)
        return [*where, *body]

    def parse_map(self) -> Node:
        first = self.index
        self.expect_words("{")
        return self.create_node("map", first, "", *self.parse_list(self._parse_entry, "}"))

    def _parse_entry(self) -> Node:
        first, key = self.index, self.expect_name()
        self.expect_words(":")
        return self.create_node("entry", first, key, self.parse_expression())

    def _parse_projection_entry(self) -> Node:
        first = self.index
        if self.accept_words("."):
            return self.create_node("selector", first, self.accept_words("*") or self.expect_name())
        return self._parse_entry() if self.is_at(":", 1) else self.parse_name("variable")

    def _is_at_pattern(self) -> bool:
        offset = self.get_closing_offset() + 1
        return self.is_at("(") and any(self.is_at(x, offset) for x in _RELATIONSHIP_STARTS)


class _QueryParser(_ExpressionParser):
    def parse_query(self) -> Node:
        first, branches = self.index, [self._parse_clauses()]
        operator = ""
        while union := self.accept_words("UNION ALL", "UNION"):
            if operator not in ("", union):
                raise ParseError("UNION is mixed with UNION ALL")
            operator = union
            branches.append(self._parse_clauses())
        return self.create_node("query", first, operator, *branches)

    def _parse_clauses(self) -> Node:
        first, clauses = self.index, [self._parse_clause()]
        while clauses[-1].kind != "return" and self.peek_text() in _CLAUSE_STARTS:
            clauses.append(self._parse_clause())
        return self.create_node("clauses", first, "", *clauses)

    def _parse_clause(self) -> Node:
        first, optional = self.index, self.accept_words("OPTIONAL")
        if self.accept_words("MATCH"):
            patterns = self.parse_list(self.parse_pattern)
            where = self.parse_prefixed("where", "WHERE")
            return self.create_node("match", first, optional, *patterns, *where)
        if self.accept_words("CALL"):
            return self._parse_call(first, optional)
        if optional:
            self.raise_error()
        if self.accept_words("UNWIND"):
            source = self.parse_expression()
            self.expect_words("AS")
            return self.create_node("unwind", first, "", source, self.parse_name("declaration"))
        if self.accept_words("LET"):
            variable = self.parse_name("declaration")
            self.expect_words("=")
            return self.create_node("let", first, "", variable, self.parse_expression())
        if condition := self.parse_prefixed("where", "FILTER WHERE", "FILTER"):
            return self.create_node("filter", first, "", *condition)
        return self._parse_projection()

    def _parse_call(self, first: int, optional: str) -> Node:
        if self.peek_token().kind == "name":
            name = self.parse_dotted_name()
            self.accept_words("( )")
            items = self.parse_list(self._parse_item) if self.accept_words("YIELD") else []
            where = self.parse_prefixed("where", "WHERE")
            return self.create_node("procedure", first, name, *items, *where)
        imports, imports_first = [], self.index
        if self.accept_words("( * )"):
            imports = [self.create_node("imports", imports_first, "*")]
        elif self.accept_words("("):
            names = self.parse_list(lambda: self.parse_name("variable"), ")")
            imports = [self.create_node("imports", imports_first, "", *names)]
        self.expect_words("{")
        body = self.parse_query()
        self.expect_words("}")
        return self.create_node("call", first, optional, *imports, body)

    def _parse_projection(self) -> Node:
        first, keyword = self.index, self.expect_words("WITH", "RETURN")
        distinct = self.accept_words("DISTINCT")
        parts = self.parse_list(self._parse_item)
        if self.accept_words("ORDER BY"):
            parts += self.parse_list(self._parse_sort_key)
        parts += self.parse_prefixed("skip", "SKIP", "OFFSET")
        parts += self.parse_prefixed("limit", "LIMIT")
        if keyword == "WITH":
            parts += self.parse_prefixed("where", "WHERE")
        return self.create_node(keyword.lower(), first, distinct, *parts)

    def _parse_item(self) -> Node:
        """The item's value is its column name: the alias, or else the expression's text."""
        first = self.index
        if self.accept_words("*"):
            return self.create_node("star", first)
        expression = self.parse_expression()
        if self.accept_words("AS"):
            name = self.expect_name()
        elif expression.kind == "variable":
            name = expression.value
        elif expression.kind == "map_projection":
            name = expression.children[0].value
        else:
            name = self.text[expression.start : expression.end]
        return self.create_node("item", first, name, expression)

    def _parse_sort_key(self) -> Node:
        first, expression = self.index, self.parse_expression()
        direction = self.accept_words("ASC", "ASCENDING", "DESC", "DESCENDING")
        return self.create_node("sort_key", first, direction, expression)

    def parse_pattern(self) -> Node:
        first, variable = self.index, []
        if self.is_at("=", 1):
            variable = [self.parse_name("declaration")]
            self.expect_words("=")
        search = self.accept_words("SHORTESTPATH (", "ALLSHORTESTPATHS (")
        elements = [self._parse_node_or_group()]
        while self.is_at("(") or any(map(self.is_at, (*_RELATIONSHIP_STARTS, "- - {", "- - +"))):
            if not self.is_at("("):
                elements.append(self._parse_relationship())
            elements.append(self._parse_node_or_group())
        if search:
            self.expect_words(")")
        return self.create_node("pattern", first, search.removesuffix(" ("), *variable, *elements)

    def _parse_node_or_group(self) -> Node:
        first = self.index
        self.expect_words("(")
        if self.is_at("("):
            parts = [self.parse_pattern(), *self.parse_prefixed("where", "WHERE")]
            self.expect_words(")")
            return self.create_node("group", first, "", *parts, *self._parse_quantifier())
        return self.create_node("node", first, "", *self._parse_element(")"))

    def _parse_relationship(self) -> Node:
        first, left = self.index, self.accept_words("<")
        self.expect_words("-")
        parts = self._parse_element("]") if self.accept_words("[") else []
        self.expect_words("-")
        direction = left + self.accept_words(">")
        return self.create_node("relationship", first, direction, *parts, *self._parse_quantifier())

    def _parse_element(self, closing: str) -> list[Node]:
        parts = []
        if self.peek_token().kind == "name" and not self.is_at("WHERE"):
            parts.append(self.parse_name("declaration"))
        if self.is_at(":"):
            parts.append(self.parse_labels())
        first = self.index
        if closing == "]" and self.accept_words("*"):
            parts.append(self.create_node("length", first, self._parse_bounds("..")))
        if self.is_at("{"):
            parts.append(self.parse_map())
        parts += self.parse_prefixed("where", "WHERE")
        self.expect_words(closing)
        return parts

    def _parse_quantifier(self) -> list[Node]:
        first = self.index
        if self.accept_words("{"):
            bounds = self._parse_bounds(",")
            self.expect_words("}")
        elif not (bounds := self.accept_words("+", "*")):
            return []
        return [self.create_node("quantifier", first, bounds)]

    def _parse_bounds(self, separator: str) -> str:
        bounds = ""
        while self.peek_token().kind == "number" or self.is_at(separator):
            bounds += self.accept_words(separator) or self.expect_token("number")
        return bounds
