"""What the last build found for each item, so that the next need not work it all out again, nor
read it all back. Without the cache, every item is compared with the graph."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphkb.services.edges import Building
from graphkb.similarity.texts import Texts
from graphkb.store.cache import Arrays
from graphkb.store.journal import Position, changed_between, read_head

Mask = NDArray[np.bool_]
_SAVED = "written"


class LastBuild:
    """`rows` has the row that each of `ids` had in the `old` arrays, or -1.

    `changed` marks those that were written to since. One of those may have been deleted and made
    again, which leaves it without edges, and the lists that had it shorter.
    """

    def __init__(self, building: Building, ids: Texts) -> None:
        self._workspace, self._number, self._ids = building.workspace, building.number, ids
        self._head = read_head(self._workspace.db)
        self.new: dict[str, NDArray[Any]] = {}
        self.old: Arrays = {}
        self.rows = np.full(len(ids), -1)
        self.changed = np.ones(len(ids), np.bool_)
        last = building.before["similarity"]
        saved = None if building.full or last.get("running") else self._load(last)
        if saved:
            then, now = saved[0], self._head.position("items")
            changed = changed_between(self._workspace.db, "items", then, now, len(ids) // 4 + 100)
            if changed is not None:
                self.old = saved[1]
                self.rows = Texts.restore(self.old, "ids").rows_of(ids)
                self.changed = self.rows < 0
                self.changed[[row for row in map(ids.find, changed) if row is not None]] = True

    def differing(self, name: str, values: NDArray[Any]) -> Mask:
        """The items whose value of this name is not what it was. The values are remembered."""
        self.new[name] = values
        differs = self.rows < 0
        if name in self.old:
            differs[~differs] = values[~differs] != self.old[name][self.rows[~differs]]
            return differs
        return np.ones(len(values), np.bool_)

    def save(self) -> None:
        stamp = [self._number, self._head.position("items")]
        self._workspace.saved.save(
            self._head, _SAVED, stamp, {**self._ids.arrays("ids"), **self.new}
        )

    def _load(self, last: dict[str, object]) -> tuple[Position, Arrays] | None:
        saved = self._workspace.saved.load(self._head, _SAVED)
        if not saved or [saved[0][0], saved[0][1][1]] != [last.get("number"), last.get("items")]:
            return None
        return Position(*saved[0][1]), saved[1]
