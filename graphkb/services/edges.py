"""Writing derived edges: only those that changed, and each node's list in one transaction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from graphkb.results.store import EdgeChanges
from graphkb.services.workspace import Workspace
from graphkb.store import derived
from graphkb.store.batches import ROWS_PER_WRITE, ahead
from graphkb.store.derived import Difference, Edge, EdgeKind
from graphkb.store.journal import Head
from graphkb.store.lease import Writer

SCORE_FLOOR = 0.1


@dataclass(frozen=True, slots=True)
class Building:
    """One run of `build`, as each of its stages sees it. `before` is the head that it found."""

    workspace: Workspace
    writer: Writer
    number: int
    full: bool
    before: Head = field(default_factory=lambda: Head({}))

    def write_edges(
        self,
        kind: EdgeKind,
        ids: Sequence[str],
        edges_of: Callable[[int], list[Edge]],
        usual_length: int = 10,
    ) -> EdgeChanges:
        """Give the node `ids[row]` the edges `edges_of(row)`, and no others of this kind."""
        db = self.workspace.db
        has_edges = derived.has_any(db, kind)
        step = ROWS_PER_WRITE // max(usual_length, 1)

        def compare(start: int) -> tuple[int, int, Difference]:
            batch = ids[start : start + step]
            stored = derived.edges_from(db, kind, batch) if has_edges else {}
            wanted = {id: edges_of(row) for row, id in enumerate(batch, start)}
            total = sum(map(len, wanted.values()))
            return start + len(batch), total, derived.difference(stored, wanted)

        added = removed = wanted = 0
        for done, total, changes in ahead(map(compare, range(0, len(ids), step))):
            if any(changes):
                self.writer.commit(
                    partial(derived.change, kind=kind, changes=changes, build=self.number)
                )
            lost, gained, updated = (sum(map(len, lists.values())) for lists in changes)
            added += gained + updated
            removed += lost + updated
            wanted += total
            self.workspace.progress(f"Writing {kind.type} edges", done, len(ids))
        return EdgeChanges(kind.type, added, removed, wanted - added)
