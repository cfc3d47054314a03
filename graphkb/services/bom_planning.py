"""What the files of a load of BOMs would change, worked out before anything is written."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from graphkb.bom import merging
from graphkb.bom.lines import Line, by_parent, ids_in
from graphkb.bom.units import PIECE, unit_of
from graphkb.errors import InputError, Problem
from graphkb.ingest.tables import BomTable
from graphkb.results.loading import LISTED, BomChange, LoadReport
from graphkb.results.wording import first_few
from graphkb.services.bom_draft import Draft
from graphkb.services.bom_identity import Identities, owner_of, roots_of, row_of
from graphkb.services.loading import UPLOADED
from graphkb.services.value_changes import ChangeLog
from graphkb.similarity.words import has_digit
from graphkb.store import boms
from graphkb.store.database import Database
from graphkb.store.items import Properties

# A BOM that disagrees with the graph on these would give other totals, so the report says so.
_COUNTED = ("cost", "procurement")
_NOT_INHERITED = ("id", "kind", "revision", "lifecycle")


class Plan:
    """`tables` has the file that last gave each parent's BOM."""

    def __init__(self, db: Database, tables: Sequence[BomTable], origins: Sequence[str]) -> None:
        self.draft = Draft(db)
        self.tables: dict[str, BomTable] = {}
        identities = Identities(self.draft, tables)
        self.revisions = identities.revisions
        self.reports = []
        for table, origin in zip(tables, origins, strict=True):
            report = self._add(identities.identified(table, origin), origin)
            self.reports.append(replace(report, notes=(report.notes + identities.notes)[:LISTED]))

    def _add(self, table: BomTable, origin: str) -> LoadReport:
        given, owner, ids = by_parent(table.lines), owner_of(table, origin), ids_in(table.lines)
        created = [id for id in ids if not self.draft.item(id)]
        notes: list[str] = []
        log = ChangeLog()
        updated = sum(
            self._update(table, id, owner, notes, log) for id in ids if self.draft.item(id)
        )
        for id in created:
            self.draft.new_items[id] = self._new_item(table, id, owner)
        changes, first_boms = [], 0
        clearing_fields: dict[str, list[frozenset[str]]] = {}
        for line, fields in zip(table.lines, table.clearing_fields, strict=True):
            clearing_fields.setdefault(line.parent, []).append(fields)
        kept_parents = []
        for parent, lines in given.items():
            before = self.draft.lines(parent)
            after = merging.merge(
                before, lines, table.stated, clearing_fields[parent], date.today()
            )
            if before and after != lines:
                all_fields = [table.stated] * len(lines)
                if after != merging.merge(before, lines, table.stated, all_fields, date.today()):
                    kept_parents.append(parent)
            if parent == table.named_root:
                self._claim_root(table, origin, is_replacing=bool(before) and after != before)
            if after != before:
                first_boms += not before
                changes.append(BomChange(parent, *merging.changes(before, after)))
            if before and after != before:
                notes += self._replacing(parent, owner)
                notes += self._kept_units(table, lines, before, after)
                _check_kept_batch_sizes(table, lines, before, after)
                _record_lines(log, parent, before, after)
            self.draft.boms[parent], self.tables[parent] = after, table
        if kept_parents:
            notes.append(
                f"Lines of {first_few(kept_parents, 8)} keep stored values where this file has "
                "none. With --clear-blanks, a blank cell clears its value."
            )
        return LoadReport(
            table.file,
            "bom",
            dry_run=False,
            rows=table.line_count,
            reading=table.reading,
            items_created=len(created),
            items_updated=updated,
            items_unchanged=len(ids) - len(created) - updated,
            created_ids=created[:LISTED],
            quantity_sum=table.quantity_sum,
            roots=roots_of(table.lines)[:LISTED],
            boms_created=first_boms,
            boms_changed=len(changes) - first_boms,
            boms_unchanged=len(given) - len(changes),
            changes=changes[:LISTED],
            notes=[*notes, *self._emptied([id for id in ids if id not in given], owner)],
            **log.get_report_fields(),
        )

    def _new_item(self, table: BomTable, id: str, owner: str) -> Properties:
        """A new revision starts from what is known of the one before it."""
        told = table.items.get(id, {})
        item: Properties = {"kind": "part", "id": id}
        if revision := self.revisions.new.get(id):
            earlier = self.revisions.known[revision["base_id"]]
            self.draft.read(earlier)
            known = self.draft.item(earlier[earlier.index(id) - 1])
            item |= {k: v for k, v in known.items() if k not in _NOT_INHERITED and k[0] != "_"}
            item |= revision
        if told or table.reading.shape != "parent-child":
            item["_told_by"] = owner
        marks = {"_kind_declared": "kind" in told, "_generated": id in table.generated}
        return item | told | {name: True for name, is_set in marks.items() if is_set}

    def _update(
        self, table: BomTable, id: str, owner: str, notes: list[str], log: ChangeLog
    ) -> bool:
        """A BOM fills blanks, and corrects an item that nothing but it has described."""
        known, told = self.draft.item(id), dict(table.items.get(id, {}))
        if "cost" in told and "unit" not in told and unit_of(known.get("unit")) != PIECE:
            notes.append(f"{id} is kept by the {known['unit']}, so its cost for one was not used.")
            del told["cost"]
        is_own = known.get("_told_by") == owner
        if "cost" in known and not is_own:
            told.pop("currency", None)
        changes = {k: v for k, v in told.items() if k not in known or (is_own and known[k] != v)}
        notes += [
            f"{id} keeps its {name} {known[name]}, though this file says {told[name]}."
            for name in _COUNTED
            if name in told and name not in changes and known[name] != told[name]
        ]
        if changes:
            log.record(id, known, changes)
            self.draft.change(id, changes)
        return bool(changes)

    def _replacing(self, parent: str, owner: str) -> Iterator[str]:
        if other := self.tables.get(parent):
            yield f"{other.file} gives another BOM for {parent}; this one stands."
        elif (teller := self.draft.item(parent).get("_told_by", owner)) not in (owner, parent):
            yield f"The BOM of {parent} came with {teller}, and changes there too."
        elif not has_digit(parent) and parent != owner:
            users = sorted(boms.parents_of(self.draft.db, [parent]))
            if len(users) > 1:
                yield f"{parent} changes in all that use it: {', '.join(users[:10])}."

    def _kept_units(
        self, table: BomTable, given: list[Line], before: list[Line], after: list[Line]
    ) -> Iterator[str]:
        """A new quantity without a unit takes the stored line's, unless the item has another."""
        unitless = {x[:3] for x in given if not x.unit} - {x[:3] for x in before}
        for line in (line for line in after if line.unit and line[:3] in unitless):
            parent, own = line.parent, self.draft.item(line.child).get("unit")
            if own and unit_of(own) != unit_of(line.unit):
                message = (
                    f"{parent} uses {line.child} by the {line.unit}, the item is kept by the "
                    f"{own}, and this new quantity has no unit. Give it one."
                )
                raise InputError([Problem(table.file, message, row_of(table, line.child))])
            if unit_of(line.unit) != PIECE:
                yield f"{parent} > {line.child} has no unit here, and keeps its {line.unit}."

    def _emptied(self, leaves: list[str], owner: str) -> list[str]:
        """A file may list only its top level, so it never empties a sub-assembly."""
        told = [id for id in leaves if self.draft.item(id).get("_told_by") == owner]
        return [
            f"{id} has no lines here, and keeps its BOM. `graphkb delete bom` removes one."
            for id in told
            if self.draft.item(id).get("kind") == "assembly"
        ]

    def _claim_root(self, table: BomTable, origin: str, is_replacing: bool) -> None:
        """A root that is named after its file belongs to that path: many files are `BOM.csv`."""
        root = table.named_root or ""
        claimed = self.draft.item(root).get("_source")
        if any(line.child == root for line in table.lines):
            message = f"the file names no root, and {root!r} is one of its parts. Add --parent ID."
            raise InputError([Problem(table.file, message, row_of(table, root))])
        if is_replacing and (claimed != origin or origin.startswith(UPLOADED)):
            message = (
                f"the file names no root, and {root!r} already has another BOM"
                f"{f', from {claimed}' if claimed else ''}. Name this one with --parent ID, "
                f"or replace that one with --parent {root!r}."
            )
            raise InputError([Problem(table.file, message)])
        if claimed is None and root not in self.draft.stored_lines:
            self.draft.change(root, {"_source": origin})


def _check_kept_batch_sizes(
    table: BomTable, given: list[Line], before: list[Line], after: list[Line]
) -> None:
    """Reject a new quantity beside a blank batch size, if the stored line has a batch size."""
    if "batch_size" not in table.stated:
        return
    ambiguous = {x[:3] for x in given if x.batch_size is None} - {x[:3] for x in before}
    for line in after:
        if line.batch_size not in (None, 1) and line[:3] in ambiguous:
            message = (
                f"{line.parent} > {line.child} has a new quantity and a blank batch size, and its "
                f"stored batch size is {line.batch_size:g}. Write that, or 1."
            )
            raise InputError([Problem(table.file, message, row_of(table, line.child))])


def _record_lines(log: ChangeLog, parent: str, before: list[Line], after: list[Line]) -> None:
    """Record every changed field of a line, and the quantity of an added or removed line."""
    for child, old, new in merging.pair_lines(before, after):
        values = [_get_line_values(line, is_whole=bool(old and new)) for line in (old, new)]
        log.record_replacement(parent, values[0], values[1], child)


def _get_line_values(line: Line | None, is_whole: bool) -> Properties:
    if line is None:
        return {}
    quantity = line.quantity_text if line.quantity is None else line.quantity
    values: Properties = {"quantity": quantity}
    if is_whole:
        values |= {name: getattr(line, name) for name in merging.INHERITED_FIELDS} | dict(
            line.attributes
        )
    return {name: value for name, value in values.items() if value not in (None, ())}
