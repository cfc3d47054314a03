"""Splitting Cypher into tokens, and a cursor over them for the parser."""

import re
from typing import NamedTuple, NoReturn

from graphkb.errors import QueryError

# Neo4j allows `$` anywhere in a name, so it is never a token of its own.
_TOKEN = re.compile(
    r"""(?P<skipped>\s+ | //[^\r\n]* | /\*.*?\*/)
      | (?P<string>'(?:[^'\\]|\\.)*' | "(?:[^"\\]|\\.)*")
      | (?P<number>(?:0x[0-9a-fA-F]+ | (?:[0-9]+(?:\.[0-9]+)? | \.[0-9]+)(?:[eE][+-]?[0-9]+)?)
                   (?![\w$]))
      | (?P<parameter>\$`(?:[^`]|``)*` | \$[\w$]*)
      | (?P<name>`(?:[^`]|``)*` | [\w$]+)
      | (?P<unclosed>/\* | ['"`])
      | (?P<symbol>\.\. | <= | >= | <> | =~ | :: | \|\| | .)""",
    re.VERBOSE | re.DOTALL,
)
_CLOSING_BRACKETS = {"(": ")", "[": "]", "{": "}"}


class Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int


class ParseError(QueryError):
    """The text is not valid Cypher, or uses syntax that the parser does not support."""


def split_tokens(text: str) -> list[Token]:
    """Return the tokens of `text`, without whitespace and comments."""
    tokens = []
    for match in _TOKEN.finditer(text):
        if match["unclosed"]:
            line = text.count("\n", 0, match.start()) + 1
            raise QueryError(f"The {match[0]} in line {line} of the query is never closed.")
        if not match["skipped"]:
            tokens.append(Token(match.lastgroup or "", match[0], *match.span()))
    return tokens


def quote_name(name: str) -> str:
    """Return `name` as a Cypher identifier. Neo4j reads the escape of a backtick as a backtick."""
    return "`" + name.replace(r"\u0060", "`").replace("`", "``") + "`"


class TokenCursor:
    """A position in the tokens of a query. Keywords are matched in upper case."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = [*split_tokens(text), Token("end", "", len(text), len(text))]
        self.token_texts = [token.text for token in self.tokens]
        self.index = 0
        self._closing_indexes: dict[int, int] = {}
        open_indexes = []
        for index, token in enumerate(self.tokens):
            if token.text in _CLOSING_BRACKETS:
                open_indexes.append(index)
            elif token.text in _CLOSING_BRACKETS.values() and open_indexes:
                self._closing_indexes[open_indexes.pop()] = index

    def peek_token(self, offset: int = 0) -> Token:
        return self.tokens[min(self.index + offset, len(self.tokens) - 1)]

    def peek_text(self, offset: int = 0) -> str:
        return self.peek_token(offset).text.upper()

    def get_closing_offset(self) -> int:
        """Return the offset of the bracket that closes the current one."""
        return self._closing_indexes.get(self.index, len(self.tokens)) - self.index

    def is_at(self, words: str, offset: int = 0) -> bool:
        return all(self.peek_text(n) == word for n, word in enumerate(words.split(), offset))

    def accept_words(self, *alternatives: str) -> str:
        """Consume and return the first of `alternatives` that comes next, or return ""."""
        for words in alternatives:
            if self.is_at(words):
                self.index += len(words.split())
                return words
        return ""

    def expect_words(self, *alternatives: str) -> str:
        return self.accept_words(*alternatives) or self.raise_error()

    def expect_token(self, kind: str) -> str:
        if (token := self.peek_token()).kind != kind:
            self.raise_error()
        self.index += 1
        return token.text

    def expect_name(self) -> str:
        name = self.expect_token("name")
        return name[1:-1].replace("``", "`") if name.startswith("`") else name

    def raise_error(self) -> NoReturn:
        token = self.peek_token()
        line = self.text.count("\n", 0, token.start) + 1
        column = token.start - self.text.rfind("\n", 0, token.start)
        found = token.text[:40] or "end of the query"
        raise ParseError(f"unexpected {found} at line {line}, column {column}")
