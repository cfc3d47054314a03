"""The named queries, and the Bloom perspective."""

from dataclasses import dataclass
from typing import Literal

ParameterType = Literal[
    "text", "count", "number", "date", "item", "supplier", "user", "base", "column"
]


@dataclass(frozen=True, slots=True)
class QueryParameter:
    """`preset` is the Cypher of its `:param` line: the default or, if `required`, an example."""

    name: str
    type: ParameterType
    required: bool
    preset: str
    description: str

    def __str__(self) -> str:
        return self.name if self.required else f"[{self.name}]"


@dataclass(frozen=True, slots=True)
class NamedQuery:
    """`text` is the whole file, as it is pasted into Neo4j Browser.

    `reads_people` means that it may read users' details or activity.
    """

    name: str
    subject: str
    summary: str
    parameters: list[QueryParameter]
    text: str
    reads_people: bool


@dataclass(frozen=True, slots=True)
class Perspective:
    """A file for Neo4j Bloom to import, with the names of its categories and search phrases."""

    file: str
    categories: list[str]
    phrases: list[str]
