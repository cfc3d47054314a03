"""Changing a base's cases, and learning from them when that is due. The caller holds the lease."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from graphkb.errors import ConflictError
from graphkb.ingest.blanks import Update
from graphkb.results.cases import CaseChanges
from graphkb.results.loading import LISTED
from graphkb.services.case_bases import Base, Setup, keep, read_all
from graphkb.services.case_tables import CaseTable
from graphkb.services.loading import Work
from graphkb.services.progress import stepping
from graphkb.services.value_changes import ChangeLog, apply_change, compute_change
from graphkb.services.workspace import Workspace
from graphkb.store import cases as store
from graphkb.store import items
from graphkb.store.batches import batches
from graphkb.store.database import Transaction
from graphkb.store.items import Properties
from graphkb.store.journal import record

# Single cases count at once without new weights, so those wait until this share has changed.
RELEARN_SHARE = 0.1
Commit = Callable[[Work], object]


@dataclass(slots=True)
class Plan:
    """What is to differ in one base. `nodes` are the cases that change, as they will be. All the
    keys are nodes' ids. `value_changes` has each updated case's stored values and its change.
    """

    setup: Setup
    before: Base | None
    nodes: dict[str, Properties] = field(default_factory=dict)
    updates: dict[str, Properties] = field(default_factory=dict)
    links: dict[str, str | None] = field(default_factory=dict)
    removed: list[str] = field(default_factory=list)
    value_changes: dict[str, tuple[Properties, Properties]] = field(default_factory=dict)

    def add(
        self, workspace: Workspace, given: dict[str, Update], links: dict[str, str | None]
    ) -> dict[str, str]:
        """Plan for these cases, and say of each whether it is created, updated or unchanged."""
        db, ids = workspace.db, list(given) if self.before else []
        stored = {node["id"]: node for node in store.stream(db, ids)}
        linked = store.items_of(db, ids) if links else {}
        self.links |= {id: item for id, item in links.items() if linked.get(id) != item}
        outcomes = {}
        for id, update in given.items():
            old = stored.get(id, {})
            if change := compute_change(old, update):
                self.nodes[id] = apply_change(old, change)
            if change and old:
                self.updates[id] = change | {"id": id}
            if old and id in self.links:
                self.value_changes[id] = (
                    old | {"item": linked.get(id)},
                    change | {"item": links[id]},
                )
            elif old and change:
                self.value_changes[id] = old, change
            is_same = not change and id not in self.links
            outcomes[id] = "unchanged" if is_same else "updated" if id in stored else "created"
        return outcomes

    def remove(self, workspace: Workspace, ids: list[str]) -> None:
        for id in store.with_foreign_relationships(workspace.db, ids):
            raise ConflictError(
                f"The case {id} has relationships that graphkb did not make. Remove them first. "
                "Nothing was deleted."
            )
        self.removed = ids

    def carry_out(self, workspace: Workspace, commit: Commit | None, learning: bool) -> Base:
        """The base as it will be. Without `commit`, nothing is learnt or written.

        It learns if it is told to and has anything new, or if enough has changed by now.
        """
        before, setup = self.before, self.setup
        touched = sorted({*self.nodes, *self.links, *self.removed})
        if before and not touched and setup.model and setup.node() == before.setup.node():
            return before
        changed = setup.changed + len(self.nodes) + len(self.removed)
        has_items = bool(before and before.has_items) or any(self.links.values())
        base = Base(replace(setup, changed=changed), self._table(workspace), has_items)
        if commit is None:
            return base
        if not setup.model or changed >= (1 if learning else RELEARN_SHARE * setup.learnt_from):
            base = _learnt(workspace, base)
        advance = stepping(workspace.progress, "Writing cases", len(touched))
        groups = list(batches(touched, lambda id: items.weight(self.nodes.get(id, {})))) or [[]]
        for number, ids in enumerate(groups):
            commit(partial(self._write, None if number else base.setup.node(), ids))
            advance(len(ids))
        keep(workspace, base)
        return base

    def summary(self, base: Base, outcomes: dict[str, str], removed: int) -> CaseChanges:
        told, log = list(outcomes.values()), ChangeLog()
        for id in (id for id in outcomes if id in self.value_changes):
            log.record(id.partition(store.JOINER)[2], *self.value_changes[id])
        return CaseChanges(
            base.described(),
            [id.partition(store.JOINER)[2] for id in list(outcomes or self.removed)[:LISTED]],
            told.count("created"),
            told.count("updated"),
            told.count("unchanged"),
            removed,
            base.setup.model is not self.setup.model and base is not self.before,
            **log.get_report_fields(),
        )

    def _table(self, workspace: Workspace) -> CaseTable:
        columns, gone = self.setup.columns, {*self.nodes, *self.removed}
        if self.before and self.before.setup.columns == columns:
            dropped = {id.partition(store.JOINER)[2] for id in gone}
            return self.before.table.patched(dropped, CaseTable.of(columns, self.nodes.values()))
        stored = read_all(workspace, self.setup.name) if self.before else []
        kept = [node for node in stored if node["id"] not in gone]
        return CaseTable.of(columns, [*kept, *self.nodes.values()])

    def _write(self, node: Properties | None, ids: list[str], tx: Transaction) -> None:
        """A case and its link share a transaction. The base goes first, so no case is without."""
        if node:
            store.write_base(tx, node)
        written = [id for id in ids if id in self.nodes]
        store.create(tx, [self.nodes[id] for id in written if id not in self.updates])
        store.update(tx, [self.updates[id] for id in written if id in self.updates])
        store.link(tx, {id: self.links[id] for id in ids if id in self.links})
        store.delete(tx, [id for id in ids if id not in self.nodes and id not in self.links])
        record(tx, "cases", ids)


def _learnt(workspace: Workspace, base: Base) -> Base:
    from graphkb.cases.learning import learn

    advance = stepping(workspace.progress, "Learning weights", 1)
    setup = replace(base.setup, model=learn(base.cases), learnt_from=len(base.table.ids), changed=0)
    advance(1)
    return Base(setup, base.table, base.has_items)
