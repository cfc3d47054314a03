"""`load suppliers`, `supply` and `links`. All add to what is there, unless told to replace it."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import chain
from typing import Any

from graphkb.errors import InputError, Problem
from graphkb.ingest.blanks import Update, merge_updates
from graphkb.ingest.columns import ColumnTable
from graphkb.ingest.source import ReadOptions, Source
from graphkb.ingest.suppliers import read_links, read_suppliers, read_supply
from graphkb.results.loading import LISTED, LoadKind, LoadReport
from graphkb.results.wording import first_few
from graphkb.services.known_items import known_items
from graphkb.services.loading import Load, loading, read_all, rows_by_origin
from graphkb.services.value_changes import (
    ChangeLog,
    apply_change,
    compute_change,
    drop_orphan_qualifiers,
)
from graphkb.services.workspace import Workspace
from graphkb.sourcing.capability_names import normalize_capability
from graphkb.store import suppliers
from graphkb.store.batches import CHARACTERS_PER_ROW, batches
from graphkb.store.database import Transaction
from graphkb.store.items import Properties
from graphkb.store.journal import record

# Each supplier's links, by capability, item or other supplier, with their properties.
Links = dict[str, dict[str, Properties]]
Changes = dict[str, dict[str, Properties | None]]
_PRICE_QUALIFIERS = ("currency", "price_unit")


def load_suppliers(
    workspace: Workspace,
    sources: Sequence[Source],
    options: ReadOptions,
    dry_run: bool,
    replacing: bool,
) -> list[LoadReport]:
    known = suppliers.capability_ids(workspace.db)
    tables = read_all(partial(read_suppliers, offered=known), sources, options)
    rows = rows_by_origin(sources, (t.row_count for t in tables))
    with loading(workspace, "suppliers", rows, dry_run) as load:
        plan = _Plan(workspace, suppliers.CAPABILITIES, [id for t in tables for id in t.suppliers])
        # Of several stored spellings, which only Cypher can create, the first in order is used.
        stored_names = sorted(suppliers.capability_ids(workspace.db), reverse=True)
        spellings = {normalize_capability(name): name for name in stored_names}
        reports = []
        for table in tables:
            links = _build_capability_links(table.capabilities, spellings)
            counts = plan.add(table.suppliers, links, links if replacing else table.cleared_ids)
            reports.append(
                LoadReport(
                    table.file, "suppliers", dry_run, table.row_count, table.reading, **counts
                )
            )
        plan.write(load)
        return reports


def load_supply(
    workspace: Workspace,
    sources: Sequence[Source],
    options: ReadOptions,
    dry_run: bool,
    replacing: bool,
) -> list[LoadReport]:
    tables = read_all(read_supply, sources, options)
    with loading(workspace, "supply", _row_counts(sources, tables), dry_run) as load:
        given = [_supply(workspace, table) for table in tables]
        plan = _Plan(workspace, suppliers.SUPPLY, [id for links in given for id in links])
        reports = []
        for table, links in zip(tables, given, strict=True):
            counts = plan.add({id: {"id": id} for id in links}, links, links if replacing else ())
            reports.append(_report(table, "supply", dry_run, counts))
        plan.write(load)
        return reports


def load_links(
    workspace: Workspace,
    sources: Sequence[Source],
    options: ReadOptions,
    dry_run: bool,
    replacing: bool,
) -> list[LoadReport]:
    """Replacing is for the suppliers in the `source` column, whichever end of a link they are."""
    tables = read_all(read_links, sources, options)
    with loading(workspace, "links", _row_counts(sources, tables), dry_run) as load:
        replaced = {id for table in tables for id in table.frame["source"]} if replacing else set()
        named = [sorted({*table.frame["source"], *table.frame["target"]}) for table in tables]
        inward = suppliers.linked_from(workspace.db, sorted(replaced)).values()
        plan = _Plan(workspace, suppliers.LINKS, list(chain(*named, *inward)))
        stored = plan.pairs()
        given = _oriented(tables, set(stored))
        listed = {(id, target) for links in given for id in links for target in links[id]}
        removed = plan.remove(x for x in sorted(stored - listed) if not replaced.isdisjoint(x))
        reports: list[LoadReport] = []
        for table, ids, links in zip(tables, named, given, strict=True):
            counts = plan.add({id: {"id": id} for id in ids}, links, replaced_ids=())
            counts["entries_removed"] = 0 if reports else removed
            reports.append(_report(table, "links", dry_run, counts))
        plan.write(load)
        return reports


def _build_capability_links(
    capabilities: Mapping[str, list[str]], spellings: dict[str, str]
) -> Links:
    """Give each capability its spelling in `spellings`, by key. New ones are added there."""

    @cache
    def get_spelling(name: str) -> str:
        return spellings.setdefault(normalize_capability(name), name)

    return {id: {get_spelling(name): {} for name in names} for id, names in capabilities.items()}


def _row_counts(sources: Sequence[Source], tables: Sequence[ColumnTable]) -> dict[str, int]:
    return rows_by_origin(sources, (len(table.rows) for table in tables))


def _report(
    table: ColumnTable, kind: LoadKind, dry_run: bool, counts: dict[str, Any]
) -> LoadReport:
    return LoadReport(table.file, kind, dry_run, len(table.rows), table.reading, **counts)


def _oriented(tables: Sequence[ColumnTable], pairs: set[tuple[str, str]]) -> list[Links]:
    """Each table's links, turned round where `pairs` or an earlier row has them the other way."""
    given: list[Links] = [{} for _ in tables]
    for table, links in zip(tables, given, strict=True):
        for row in table.iter_updates():
            pair = row.pop("source"), row.pop("target")
            source, target = pair[::-1] if pair not in pairs and pair[::-1] in pairs else pair
            pairs.add((source, target))
            links.setdefault(source, {}).setdefault(target, row)
    return given


def _supply(workspace: Workspace, table: ColumnTable) -> Links:
    links: Links = {}
    last_rows: dict[tuple[str, str], int] = {}
    get_columns = table.blanks.get_present_columns
    items = known_items(workspace, table, "item")
    for item, terms, row in zip(items, table.iter_updates(), table.rows, strict=True):
        supplier = terms.pop("supplier")
        del terms["item"]
        earlier = links.setdefault(supplier, {}).setdefault(item, terms)
        if earlier != terms:
            if get_columns(last_rows[supplier, item]) == get_columns(row):
                message = f"an earlier row gives this supplier other terms for {item}."
                raise InputError([Problem(table.file, message, row, table.reading.mapping["item"])])
            links[supplier][item] = merge_updates(earlier, terms)
        last_rows[supplier, item] = row
    return links


class _Plan:
    """The suppliers as the files so far would leave them, and what must be written for that."""

    def __init__(self, workspace: Workspace, kind: suppliers.LinkKind, ids: list[str]) -> None:
        self._kind = kind
        ids = list(dict.fromkeys(ids))
        self._suppliers = suppliers.fetch(workspace.db, ids)
        self._stored = suppliers.links_of(workspace.db, kind, ids)
        self._links = {id: dict(links) for id, links in self._stored.items()}
        self._changed: dict[str, Properties] = {}
        self._seen: set[str] = set()
        self._log = ChangeLog()

    def pairs(self) -> set[tuple[str, str]]:
        return {(id, target) for id, links in self._links.items() for target in links}

    def remove(self, pairs: Iterable[tuple[str, str]]) -> int:
        """Remove links and return their count. The next `add` reports their values."""
        removed = [(id, target, self._links[id].pop(target)) for id, target in pairs]
        for id, target, terms in removed:
            self._log.record(id, terms, dict.fromkeys(terms), target)
        return len(removed)

    def add(
        self, given: Mapping[str, Update], links: Links, replaced_ids: Collection[str]
    ) -> dict[str, Any]:
        """Plan one file, and return its report's fields.

        The suppliers in `replaced_ids` lose the links that no file of this load lists.
        """
        counts: Counter[str] = Counter()
        created = dict.fromkeys(id for id in given if id not in self._suppliers)
        for id, update in given.items():
            stored = self._suppliers.get(id, {})
            if change := compute_change(stored, update):
                self._suppliers[id] = apply_change(stored, change)
                self._changed.setdefault(id, {"id": id}).update(change)
                counts["suppliers_created" if id in created else "suppliers_updated"] += 1
                if id not in created:
                    self._log.record(id, stored, change)
        kept_offers = []
        for id, listed in links.items():
            before = self._links.get(id, {})
            is_replaced = id in replaced_ids and id not in self._seen
            after = self._links[id] = {} if is_replaced else dict(before)
            self._seen.add(id)
            for target, terms in listed.items():
                stored = before.get(target, self._stored.get(id, {}).get(target, {}))
                if drop_orphan_qualifiers(stored, terms, "price", _PRICE_QUALIFIERS):
                    kept_offers.append(f"{id} > {target}")
                after[target] = apply_change(stored, compute_change(stored, terms))
                counts["entries_added"] += target not in before
                counts["entries_changed"] += before.get(target, after[target]) != after[target]
            counts["entries_removed"] += len(before.keys() - after.keys())
            if id not in created and before != after:
                self._record_links(id, before, after)
        kept = first_few(kept_offers, 8)
        note = f"The price is blank, so its currency and unit are kept too: {kept}."
        log, self._log = self._log, ChangeLog()
        return {
            **counts,
            **log.get_report_fields(),
            "created_ids": list(created)[:LISTED],
            "notes": [note] if kept_offers else [],
        }

    def _record_links(
        self, id: str, before: dict[str, Properties], after: dict[str, Properties]
    ) -> None:
        if self._kind == suppliers.CAPABILITIES:
            old, new = ({"capabilities": sorted(names) or None} for names in (before, after))
            self._log.record(id, old, new)
            return
        for target, terms in before.items():
            self._log.record_replacement(id, terms, after.get(target, {}), target)

    def write(self, load: Load) -> None:
        """All that changes about one supplier changes in one transaction."""
        changes: Changes = {}
        for id, after in self._links.items():
            before = self._stored.get(id, {})
            if before != after:
                targets = sorted(before.keys() | after.keys())
                changes[id] = {t: after.get(t) for t in targets if before.get(t) != after.get(t)}

        def commit(ids: list[str], tx: Transaction) -> None:
            suppliers.upsert(tx, [self._changed[id] for id in ids if id in self._changed])
            suppliers.change_links(tx, self._kind, {id: changes[id] for id in ids if id in changes})
            record(tx, "suppliers", ids)

        if self._kind == suppliers.LINKS:
            # Both ends of a link must be there before it is.
            self._create(load)
        touched = sorted(self._changed.keys() | changes.keys())

        def get_weight(id: str) -> float:
            links = changes.get(id, {})
            character_count = len(str(self._changed.get(id))) + len(str(links))
            return 3 + len(links) + character_count / CHARACTERS_PER_ROW

        for batch in batches(touched, get_weight):
            load.commit(partial(commit, batch))

    def _create(self, load: Load) -> None:
        def commit(rows: list[Properties], tx: Transaction) -> None:
            suppliers.upsert(tx, rows)
            record(tx, "suppliers", [row["id"] for row in rows])

        for batch in batches(self._changed.values(), lambda _: 3):
            load.commit(partial(commit, batch))
        self._changed = {}
