"""The state of the store, and what a build or a query gave."""

from dataclasses import dataclass, field
from typing import Any, Literal

from graphkb.results.similarity import Method


@dataclass(frozen=True, slots=True)
class EdgeChanges:
    """What a build did to the derived edges of one type. One whose score changed counts as both
    removed and added."""

    type: str
    added: int
    removed: int
    unchanged: int


@dataclass(frozen=True, slots=True)
class BuildReport:
    """`up_to_date` means that nothing had changed, so nothing was computed.

    `edges` has each type whose facts had changed, and the three counts are their totals. Of the
    `seconds`, the database spent `seconds_writing` on graphkb's writes.
    """

    method: Method
    up_to_date: bool
    parts: int = 0
    assemblies: int = 0
    edges_added: int = 0
    edges_removed: int = 0
    edges_unchanged: int = 0
    topics: int = 0
    edges: list[EdgeChanges] = field(default_factory=list)
    seconds: float = 0
    seconds_writing: float = 0


@dataclass(frozen=True, slots=True)
class Job:
    """A build in the background. While it runs, it has `done` so much of the `total` of a `stage`.

    It ends with a `report` or an `error`.
    """

    id: str
    state: Literal["running", "finished", "failed"]
    started: str
    finished: str | None = None
    stage: str | None = None
    done: int | None = None
    total: int | None = None
    report: BuildReport | None = None
    error: str | None = None


@dataclass(frozen=True, slots=True)
class UnfinishedLoad:
    """A load that is running or was cut short. The same command finishes it."""

    kind: str
    file: str


@dataclass(frozen=True, slots=True)
class Status:
    """`behind` says why the derived edges do not reflect the facts, and is None when they do.

    `format` is None before the first write. `writer` is whatever holds the writer's lease.
    """

    database: str
    format: int | None
    items: int
    parts: int
    assemblies: int
    products: int
    bom_lines: int
    users: int
    events: int
    suppliers: int
    cases: int
    similar_edges: int
    sequences: dict[str, int]
    last_build: str | None
    behind: str | None
    unfinished_loads: list[UnfinishedLoad]
    writer: str | None
    demo: bool


@dataclass(frozen=True, slots=True)
class ServerStatus:
    """Whether the database server is up. `pid` is the embedded server's process."""

    database: str
    embedded: bool
    running: bool
    uri: str | None = None
    pid: int | None = None


@dataclass(frozen=True, slots=True)
class QueryResult:
    """Rows by column name. `truncated` means that the query had more rows than the limit."""

    columns: list[str]
    results: list[dict[str, Any]] = field(default_factory=list)
    truncated: bool = False


@dataclass(frozen=True, slots=True)
class FactFile:
    """One file of an export."""

    file: str
    rows: int
    sha256: str


@dataclass(frozen=True, slots=True)
class MigrationReport:
    """`steps` describes each step that ran. `backup` is the embedded store's copy from before."""

    database: str
    old_format: int
    format: int
    steps: list[str] = field(default_factory=list)
    backup: str | None = None
