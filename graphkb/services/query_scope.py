"""Deciding from a named query's text whether it may read users' details or activity.

The check is an allowlist: a label, a relationship type or a syntax that it does not recognize
counts as reading people, so a new query is restricted by default.
"""

import re

_NON_PERSONAL_LABELS = ("Item", "Topic", "Supplier", "Capability", "DesignCase", "CaseBase")
# Both ends of each of these have one of the labels above.
_NON_PERSONAL_TYPES = (
    "CONTAINS",
    "MAY_USE",
    "SAME_AS",
    "DISTINCT_FROM",
    "SIMILAR_TO",
    "IN_TOPIC",
    "SUPPLIES",
    "COULD_SUPPLY",
    "HAS_CAPABILITY",
    "LIKELY_HAS",
    "LINKED_TO",
    "SIMILAR_SUPPLIER",
    "PREDICTED_LINK",
    "RESULTED_IN",
)

_COMMENT_OR_STRING = re.compile(
    r"""//[^\r\n]*|/\*.*?\*/|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""", re.DOTALL
)
# The patterns below match text that has no whitespace next to punctuation.
_SPACE_AT_PUNCTUATION = re.compile(r" ?([^\w ]) ?")
_LABEL = f"(?:{'|'.join(_NON_PERSONAL_LABELS)})"
_TYPE = f"(?:{'|'.join(_NON_PERSONAL_TYPES)})"
_PROPERTIES = r"(?:\{[^{}]*\})?"
_RELATIONSHIP = rf"<?-\[\w*:{_TYPE}(?:\|{_TYPE})*(?:\*[\d.]*)?{_PROPERTIES}\]->?"
_NODE = rf"\(\w*(?::{_LABEL})?{_PROPERTIES}\)"
_LABELLED_NODE = rf"\(\w*:{_LABEL}{_PROPERTIES}\)"
_PATH = rf"(?:\w+=)?(?:{_NODE}(?:{_RELATIONSHIP}{_NODE})+|{_LABELLED_NODE})"
_CLAUSE = r"(?i:where|with|return|match|optional|unwind|call)\b"
_RELATIONSHIP_START = re.compile(r"-[\[-]")
_ALLOWED_RELATIONSHIP = re.compile(_RELATIONSHIP)
_PATTERN_PREFIX = re.compile(rf"(?i)\bmatch\b ?|\b(?:exists|count|collect)\{{(?!{_CLAUSE})")
_ALLOWED_PATTERN = re.compile(rf"{_PATH}(?:,{_PATH})*(?:{_CLAUSE}|\}})")
_OPAQUE_SYNTAX = re.compile(r"(?i)`|[^\x00-\x7f]|\b(?:call|use|show) \w")


def may_read_people(cypher: str) -> bool:
    """False only if every pattern in `cypher` is confined to non-personal labels and types."""
    text = " ".join(_COMMENT_OR_STRING.sub(" ", cypher).split())
    text = _SPACE_AT_PUNCTUATION.sub(r"\1", text)
    return not (
        _OPAQUE_SYNTAX.search(text) is None
        and all(_ALLOWED_PATTERN.match(text, x.end()) for x in _PATTERN_PREFIX.finditer(text))
        and all(
            _ALLOWED_RELATIONSHIP.match(text, x.start()) for x in _RELATIONSHIP_START.finditer(text)
        )
    )
