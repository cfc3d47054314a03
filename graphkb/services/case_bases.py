"""Opening a case base: from memory, from the cache, or by catching up with the graph."""

import hashlib
import json
from dataclasses import astuple, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from graphkb.cases.model import Model
from graphkb.cases.reasoning import Cases, Reasoner
from graphkb.cases.space import Floats, Table, shares
from graphkb.errors import UnknownBaseError
from graphkb.results.cases import CaseBase, CaseColumn
from graphkb.services.arguments import check_text
from graphkb.services.case_columns import Column, choice_key, near_names
from graphkb.services.case_tables import CaseTable, as_array
from graphkb.services.progress import tracked
from graphkb.services.workspace import Workspace
from graphkb.store import cases as store
from graphkb.store.cache import Arrays
from graphkb.store.items import Properties
from graphkb.store.journal import Head, Position, changed_between, read_head

OWN = "own"
_CATCH_UP = 20_000


@dataclass(frozen=True, slots=True)
class Setup:
    """All that a `CaseBase` node holds. `columns` has the attributes, then the solutions, then
    the ignored ones. `own` are the user's weights, and `pinned` the weighting that they chose."""

    name: str
    columns: list[Column]
    model: Model | None = None
    learnt_from: int = 0
    changed: int = 0
    own: dict[str, float] = field(default_factory=dict)
    pinned: str | None = None

    @classmethod
    def from_node(cls, node: Properties) -> Setup:
        return cls(
            node["id"],
            [Column(*column) for column in json.loads(node["_columns"])],
            Model.from_text(node["_model"]),
            node["learnt_from"],
            node["changed"],
            json.loads(node["_own"]),
            node.get("_pinned"),
        )

    def node(self) -> Properties:
        """The weights are also there as lists beside `attributes`, for analysts to read."""
        assert self.model
        weights = self.model.weights | {"default": self.weights(self.weighting)}
        return {
            "id": self.name,
            "attributes": [column.name for column in self.attributes],
            "solutions": [column.name for column in self.solutions],
            "weighting": self.weighting,
            **{f"weights_{name}": values.tolist() for name, values in weights.items()},
            "learnt_from": self.learnt_from,
            "changed": self.changed,
            "_columns": json.dumps(list(map(astuple, self.columns))),
            "_model": self.model.to_text(),
            "_own": json.dumps(self.own),
            "_pinned": self.pinned,
        }

    @property
    def attributes(self) -> list[Column]:
        return [x for x in self.columns if x.type != "ignore" and not x.is_solution]

    @property
    def solutions(self) -> list[Column]:
        return [column for column in self.columns if column.is_solution]

    @property
    def weighting(self) -> str:
        return self.pinned or (self.model.default if self.model else "")

    def weights(self, weighting: str) -> Floats:
        return (
            self.as_weights(self.own)
            if weighting == OWN or not self.model
            else self.model.weights[weighting]
        )

    def as_weights(self, given: dict[str, float]) -> Floats:
        """An attribute that the user does not name weighs 1."""
        return shares(np.array([given.get(column.name, 1.0) for column in self.attributes]))


class Base:
    """A base at one moment. Threads may share it."""

    def __init__(self, setup: Setup, table: CaseTable, has_items: bool) -> None:
        self.setup, self.table, self.has_items = setup, table, has_items
        self.attributes, self.solutions = setup.attributes, setup.solutions
        self.used = [*self.attributes, *self.solutions]
        self.places = {column.name: at for at, column in enumerate(self.used)}

    @classmethod
    def restore(cls, arrays: Arrays) -> Base:
        node, has_items = json.loads(arrays["setup"].tobytes())
        return cls(Setup.from_node(node), CaseTable.restore(arrays), has_items)

    def arrays(self) -> Arrays:
        return {**self.table.arrays(), "setup": as_array([self.setup.node(), self.has_items])}

    @cached_property
    def cases(self) -> Cases:
        is_number = np.array([column.type == "number" for column in self.used])
        values, split = self.table.values, len(self.attributes)
        return Cases(
            Table(values[:, :split], is_number[:split]),
            Table(values[:, split:], is_number[split:]),
            self.table.twins,
        )

    @cached_property
    def reasoner(self) -> Reasoner:
        assert self.setup.model
        return Reasoner(self.cases, self.setup.model)

    @cached_property
    def codes(self) -> list[dict[Any, int]]:
        """Each column's codes, by flag or by the key of a choice."""
        return [
            {choice_key(x) if isinstance(x, str) else x: code for code, x in enumerate(labels)}
            for labels in self.table.labels
        ]

    @cached_property
    def spans(self) -> list[list[float]]:
        """Each column's least and greatest value, which are NaN if it has none."""
        ends = [x.reduce(self.table.values, initial=np.nan) for x in (np.fmin, np.fmax)]
        spans: list[list[float]] = np.transpose(ends).tolist()
        return spans

    def described(self) -> CaseBase:
        missing = np.isnan(self.table.values).sum(0).tolist()
        used = []
        for at, column in enumerate(self.used):
            has_span = column.type == "number" and missing[at] < len(self.table.ids)
            low, high = self.spans[at] if has_span else (None, None)
            choices = list(self.table.labels[at]) if column.type == "choice" else []
            used.append(
                CaseColumn(column.name, column.type, column.unit, low, high, choices, missing[at])
            )
        ignored = self.setup.columns[len(used) :]
        return CaseBase(
            self.setup.name,
            len(self.table.ids),
            used[: len(self.attributes)],
            used[len(self.attributes) :],
            [CaseColumn(column.name, "ignore", reason=column.reason) for column in ignored],
            self.setup.weighting or None,
        )


def open_base(workspace: Workspace, name: str) -> Base:
    name, head = check_text("base's name", name), read_head(workspace.db)
    return workspace.saved.get(
        head,
        _file(name),
        list(head.position("cases")),
        lambda: _caught_up(workspace, head, name).arrays(),
        Base.restore,
    )


def keep(workspace: Workspace, base: Base) -> None:
    """Save a reader the trouble of fetching what the holder of the lease has just written."""
    head = read_head(workspace.db)
    workspace.saved.save(head, _file(base.setup.name), list(head.position("cases")), base.arrays())


def list_bases(workspace: Workspace, name: str | None = None) -> list[CaseBase]:
    read_head(workspace.db)
    names = store.base_names(workspace.db) if name is None else [name]
    return [open_base(workspace, name).described() for name in names]


def read_all(workspace: Workspace, name: str) -> list[Properties]:
    ids = store.ids_in(workspace.db, name)
    return list(tracked(store.stream(workspace.db, ids), workspace.progress, "Reading", len(ids)))


def _caught_up(workspace: Workspace, head: Head, name: str) -> Base:
    db = workspace.db
    if (node := store.read_base(db, name)) is None:
        names = store.base_names(db)
        raise UnknownBaseError(name, near_names(name, names) or names[:5])
    setup, changed = Setup.from_node(node), None
    if saved := workspace.saved.load(head, _file(name)):
        earlier = Base.restore(saved[1])
        if earlier.setup.columns == setup.columns:
            known = Position(*saved[0])
            changed = changed_between(db, "cases", known, head.position("cases"), _CATCH_UP)
    if changed is None:
        table = CaseTable.of(setup.columns, read_all(workspace, name))
    else:
        prefix = store.node_id(name, "")
        ids = [id for id in changed if id.startswith(prefix)]
        added = CaseTable.of(setup.columns, store.stream(db, ids))
        table = earlier.table.patched({id.removeprefix(prefix) for id in ids}, added)
    return Base(setup, table, store.any_items(db, name))


def _file(name: str) -> str:
    return f"cases-{hashlib.sha256(name.encode()).hexdigest()[:24]}"
