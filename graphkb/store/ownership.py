"""Rejects a database in which another application uses graphkb's labels."""

import re
from functools import cache
from importlib import resources
from typing import NamedTuple

from graphkb.errors import StoreError
from graphkb.store.database import Database

ID_PREFIX = "graphkb:"
# Every node that graphkb makes under these labels has an id with `ID_PREFIX`.
_BOOKKEEPING_LABELS = ("Meta", "Change", "Import")


class SchemaRule(NamedTuple):
    """One statement of `schema.cypher`. `label` is a node label or a relationship type."""

    statement: str
    label: str
    property: str
    is_unique: bool


@cache
def get_schema_rules() -> list[SchemaRule]:
    text = resources.files("graphkb.cypher").joinpath("schema.cypher").read_text(encoding="utf-8")
    pattern = r"^(CREATE (CONSTRAINT|INDEX) [^;:]+:(\w+)[^;.]+\.(\w+)[^;]*)"
    return [
        SchemaRule(statement, label, property, kind == "CONSTRAINT")
        for statement, kind, label, property in re.findall(pattern, text, re.MULTILINE)
    ]


def get_labels() -> list[str]:
    """Return the node labels that graphkb constrains."""
    return sorted(rule.label for rule in get_schema_rules() if rule.is_unique)


def check_ownership(db: Database) -> None:
    """Raise `StoreError` if `db` has nodes under graphkb's labels, and no record of graphkb's.

    The records are read last, because a concurrent first load writes them before any other node.
    """
    labels = get_labels()
    [in_use] = db.read("RETURN " + ", ".join(f"EXISTS {{ MATCH (:{x}) }} AS {x}_" for x in labels))
    clashes = [label for label, is_used in zip(labels, in_use, strict=True) if is_used]
    if clashes and not any(_has_own_node(db, label) for label in _BOOKKEEPING_LABELS):
        raise create_clash_error(db, "nodes", clashes)


def create_clash_error(db: Database, contents: str, labels: list[str]) -> StoreError:
    return StoreError(
        f"The database at {db.location} holds another application's {contents} under labels that "
        f"graphkb uses: {', '.join(labels)}. Nothing was changed. Give graphkb a database of its "
        "own, with NEO4J_DATABASE or --db."
    )


def _has_own_node(db: Database, label: str) -> bool:
    cypher = f"MATCH (n:{label}) WHERE n.id STARTS WITH $prefix RETURN 1 LIMIT 1"
    return bool(db.read(cypher, prefix=ID_PREFIX))
