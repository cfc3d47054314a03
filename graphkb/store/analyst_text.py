"""What an analyst's Cypher may say, judged from its text alone."""

import re
from itertools import accumulate

from graphkb.errors import QueryError
from graphkb.store.cypher_tokens import split_tokens

MAX_CHARACTERS = 100_000
# Deeper nesting keeps Neo4j's parser busy for minutes, and it cannot be terminated there.
MAX_BRACKET_DEPTH = 100
READ_ONLY = "This command only reads. Change the graph with `graphkb load`."
PROCEDURES = frozenset(
    f"db.{name}"
    for name in (
        "labels",
        "relationshiptypes",
        "propertykeys",
        "schema.visualization",
        "schema.nodetypeproperties",
        "schema.reltypeproperties",
        "index.fulltext.querynodes",
    )
)
# Cypher's own dotted functions. Any other, such as apoc's, may run further queries or read files.
NAMESPACES = frozenset(
    {"coll", "point", "string", "uuid", "vector.similarity"}
    | {"date", "datetime", "duration", "localdatetime", "localtime", "time"}
)
_KEYWORD = r"(?<![.:] )(?<!\S)"
_NAME = r"[^\s.(]\S*"
_DOTTED = rf"{_NAME}(?: \. {_NAME})*"
_NEVER = re.compile(r"\b(load csv|terminate transactions?)\b")
# A word that is followed by one of these, or by a symbol, is a variable and not a command.
_AFTER_VARIABLE = (
    "and|or|xor|is|in|as|contains|starts|ends|when|then|else|end|asc|ascending|desc|descending"
    "|where|order|skip|offset|limit|match|optional|unwind|with|return|call|let|filter|union|next"
)
_SCHEMA_LISTING = (
    r"(?:(?:all|range|text|point|lookup|fulltext|vector|node|rel|relationship|property|unique"
    r"|uniqueness|exist|existence|key|type|built in|user defined) )*"
    r"(?:index|indexes|constraints?|functions?|procedures?)(?!\S)"
)
_ADMINISTRATION = re.compile(
    rf"{_KEYWORD}(?<!\bas )(use|show(?! {_SCHEMA_LISTING})|grant|deny|revoke|rename|start|stop"
    rf"|enable|deallocate|reallocate|dryrun) (?!(?:{_AFTER_VARIABLE})(?!\S))[\w`(]"
)
_WRITE = re.compile(
    rf"{_KEYWORD}(?<!\bas )(create|merge|insert|set|delete|remove|drop|alter)(?!\S)(?! :)"
)
_PROCEDURE = re.compile(rf"{_KEYWORD}call (?![({{:])({_DOTTED})")
_CHAIN = re.compile(rf"(?<!\S)({_DOTTED})( \()?")


def check_text(text: str) -> None:
    """Refuse writes, and what read rights still allow: files, the network, others' sessions."""
    if not isinstance(text, str):
        raise QueryError(f"A query must be a string, not {type(text).__name__}.")
    if len(text) > MAX_CHARACTERS:
        raise QueryError(f"A query may have at most {MAX_CHARACTERS:,} characters.")
    # Neo4j decodes these before it reads the query, so one can end a string or spell a keyword.
    if re.search(r"\\[uU]", text):
        raise QueryError(r"A query cannot hold \u escapes. Type the character, or use a parameter.")
    tokens = _tokens(text)
    if not tokens:
        raise QueryError("The query is empty.")
    if tokens.startswith((": ", "profile ")):
        raise QueryError("PROFILE and commands such as :param work only in Neo4j's own tools.")
    _check_bracket_depth(tokens)
    if _WRITE.search(tokens):
        raise QueryError(READ_ONLY)
    if found := _NEVER.search(tokens):
        raise QueryError(f"{found[1].upper()} is not allowed here: queries only read the graph.")
    if found := _ADMINISTRATION.search(tokens):
        raise QueryError(
            f"{found[1].upper()} is not allowed here: queries only read the graph. SHOW is allowed "
            "for indexes, constraints, functions and procedures."
        )
    for match in _PROCEDURE.finditer(tokens):
        check_procedure(_bare(match[1]))
    # Each chain of names is passed over once. Going back into it would take quadratic time.
    for chain, is_called in _CHAIN.findall(tokens):
        name = _bare(chain)
        is_own = name in PROCEDURES or name.rpartition(".")[0] in NAMESPACES
        if is_called and "." in name and not is_own:
            raise QueryError(f"The function {name} is not allowed here: only Cypher's own are.")


def check_procedure(name: str) -> None:
    if name.lower() not in PROCEDURES:
        allowed = ", ".join(sorted(PROCEDURES))
        raise QueryError(f"The procedure {name} is not allowed here. These are: {allowed}.")


def _check_bracket_depth(tokens: str) -> None:
    steps = ((x in ("(", "[", "{")) - (x in (")", "]", "}")) for x in tokens.split(" "))
    if max(accumulate(steps)) > MAX_BRACKET_DEPTH:
        raise QueryError(f"A query may have at most {MAX_BRACKET_DEPTH} levels of brackets.")


def _tokens(text: str) -> str:
    """The words and signs in lower case, a space apart, without comments or what strings hold."""
    return " ".join(
        "''" if token.kind == "string" else "".join(token.text.lower().split())
        for token in split_tokens(text)
    )


def _bare(name: str) -> str:
    return name.replace(" ", "").replace("`", "")
