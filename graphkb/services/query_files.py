"""Reading what ships in `cypher/` for analysts.

A query's file begins with a `:param` line for each parameter, which Neo4j Browser runs. Its
comments follow: `Subject: summary`, any notes, and `$name (type[, required]): description`.
"""

import json
import re
from functools import cache
from importlib import resources
from pathlib import Path

from graphkb.errors import InvalidRequestError
from graphkb.results.queries import NamedQuery, Perspective, QueryParameter
from graphkb.services.query_scope import may_read_people

SUBJECTS = ("Parts", "BOMs", "Similarity", "Duplicates", "Topics", "Activity", "Suppliers", "Cases")
_FOLDER = "graphkb.cypher"
_PRESET = re.compile(r"^:param (\w+) => (.+);\n", re.MULTILINE)
_HEADING = re.compile(r"^// (\w+): (.+)$", re.MULTILINE)
_PARAMETER = re.compile(r"^// \$(\w+) \((\w+)(, required)?\): (.+)$", re.MULTILINE)


@cache
def named_queries() -> dict[str, NamedQuery]:
    """By subject, and then by name."""
    found = [
        _parsed(file.name.removesuffix(".cypher"), file.read_text(encoding="utf-8"))
        for file in resources.files(_FOLDER).iterdir()
        if file.name.endswith(".cypher") and file.name != "schema.cypher"
    ]
    found.sort(key=lambda query: (SUBJECTS.index(query.subject), query.name))
    return {query.name: query for query in found}


def statement_of(query: NamedQuery) -> str:
    """The part of the file that a server understands."""
    return _PRESET.sub("", query.text)


def _parsed(name: str, text: str) -> NamedQuery:
    presets = dict(_PRESET.findall(text))
    subject, summary = _HEADING.findall(text)[0]
    parameters = [
        QueryParameter(name, type, bool(required), presets[name], _sentence(description))
        for name, type, required, description in _PARAMETER.findall(text)
    ]
    return NamedQuery(name, subject, _sentence(summary), parameters, text, may_read_people(text))


def _sentence(text: str) -> str:
    return text[0].upper() + text[1:]


def write_perspective(path: Path) -> Perspective:
    content = resources.files(_FOLDER).joinpath("bloom-perspective.json").read_bytes()
    if path.suffix.lower() != ".json":
        raise InvalidRequestError(f"Bloom imports a .json file, and {path} is not one.")
    try:
        path.write_bytes(content)
    except OSError as error:
        raise InvalidRequestError(f"Cannot write {path}: {error.strerror}.") from error
    whole = json.loads(content)
    categories = [category["name"] for category in whole["categories"]]
    return Perspective(str(path), categories, [phrase["text"] for phrase in whole["templates"]])
