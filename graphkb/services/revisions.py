"""Which revisions of an item there are, and which is the latest."""

from collections.abc import Iterable, Mapping
from functools import partial

from graphkb.bom.revision_order import sort_revision_ids
from graphkb.results.loading import LISTED
from graphkb.services.loading import Load
from graphkb.store import events, items, suppliers
from graphkb.store.batches import batches
from graphkb.store.database import Database, Transaction
from graphkb.store.items import Properties
from graphkb.store.journal import record


class Revisions:
    """The stored revisions of some items, and then those that a load adds.

    `known` lists each item's, oldest first. `new` has the properties that make each added one a
    revision. An item that is stored without a revision becomes its first, so that the BOMs which
    use it follow: `adopted` gives its new id.
    """

    def __init__(self, db: Database, ids: Iterable[str]) -> None:
        self._db = db
        self._load_orders = items.fetch_revision_load_orders(db, list(dict.fromkeys(ids)))
        self.known = {id: sort_revision_ids(id, x.items()) for id, x in self._load_orders.items()}
        self.new: dict[str, Properties] = {}
        self.adopted: dict[str, str] = {}

    def latest(self, id: str) -> str:
        return self.known[id][-1] if id in self.known else id

    def add(self, pairs: Iterable[tuple[str, str]]) -> None:
        """Add one file's pairs of base id and revision. Their order is their load order."""
        named: dict[str, list[str]] = {}
        for id, revision in dict.fromkeys(pairs):
            named.setdefault(id, []).append(revision)
        first = {}
        for id, revisions in named.items():
            load_orders = self._load_orders.setdefault(id, {})
            added = [revision for revision in revisions if f"{id}@{revision}" not in load_orders]
            for order, revision in enumerate(added, max(load_orders.values(), default=0) + 1):
                load_orders[f"{id}@{revision}"] = order
                self.new[f"{id}@{revision}"] = {
                    "base_id": id,
                    "revision": revision,
                    "_revision_order": order,
                }
            self.known[id] = sort_revision_ids(id, load_orders.items())
            if len(added) == len(load_orders):
                first[id] = self.known[id][0]
        stored = items.fetch(self._db, [*first, *first.values()])
        self.adopted |= {id: new for id, new in first.items() if id in stored and new not in stored}

    def adopt(self, load: Load) -> None:
        """Give each adopted item its first revision."""

        def rename(renamed: dict[str, str], tx: Transaction) -> None:
            record(tx, "boms", items.rename(tx, renamed))
            items.update(tx, [self.new[id] | {"id": id} for id in renamed.values()])
            record(tx, "items", [*renamed, *renamed.values()])
            record(tx, "decisions", renamed)
            if events.count_by_item(tx, list(renamed.values())):
                record(tx, "events", None)
            suppliers.record_renamed(tx, list(renamed.values()))

        for batch in batches(self.adopted.items(), lambda pair: 10):
            load.commit(partial(rename, dict(batch)))


def adoption_notes(adopted: Mapping[str, str]) -> list[str]:
    return [f"{old} had no revision, and is now {new}." for old, new in adopted.items()][:LISTED]
