"""What a load did, or would do."""

from dataclasses import dataclass, field
from typing import Literal

from graphkb.results.cases import CaseChanges
from graphkb.results.changes import ValueChange
from graphkb.results.reading import Reading

LoadKind = Literal[
    "items", "bom", "users", "events", "suppliers", "supply", "links", "cases", "abbreviations"
]

# Reports name at most this many items, BOMs and values; their counts are always complete.
LISTED = 1000


@dataclass(frozen=True, slots=True)
class BomChange:
    """The children that a parent gained and lost, and those whose lines changed."""

    parent: str
    added: list[str]
    removed: list[str]
    changed: list[str]


@dataclass(frozen=True, slots=True)
class LoadReport:
    """One file. For a BOM, `rows` counts component lines and `quantity_sum` adds their
    quantities as written, and `roots` are the parents that the file does not also use.

    `created_ids` names the new items, users or suppliers, by the kind of load. The entries
    are suppliers' capabilities, supply rows, or abbreviations.

    `value_changes` lists the old and new values of records that existed before the load.
    `values_changed` counts all such changes, and `values_cleared` those that remove a value.
    """

    file: str
    kind: LoadKind
    dry_run: bool
    rows: int
    reading: Reading
    items_created: int = 0
    items_updated: int = 0
    items_unchanged: int = 0
    created_ids: list[str] = field(default_factory=list)
    quantity_sum: float | None = None
    roots: list[str] = field(default_factory=list)
    boms_created: int = 0
    boms_changed: int = 0
    boms_unchanged: int = 0
    changes: list[BomChange] = field(default_factory=list)
    suppliers_created: int = 0
    suppliers_updated: int = 0
    users_created: int = 0
    users_updated: int = 0
    events_added: int = 0
    events_repeated: int = 0
    entries_added: int = 0
    entries_changed: int = 0
    entries_removed: int = 0
    cases: CaseChanges | None = None
    notes: list[str] = field(default_factory=list)
    value_changes: list[ValueChange] = field(default_factory=list)
    values_changed: int = 0
    values_cleared: int = 0
