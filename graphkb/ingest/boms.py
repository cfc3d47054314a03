"""A BOM file, in graphkb's own columns or as a tool exported it, as a checked table."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache

import polars as pl

from graphkb.bom.lines import Line
from graphkb.ingest import identity, limits
from graphkb.ingest.blanks import Blanks
from graphkb.ingest.bom_columns import OWN, bom_matcher
from graphkb.ingest.bom_frame import bom_frame, names_parents
from graphkb.ingest.bom_lines import LineValues, make_lines, read_values
from graphkb.ingest.bom_tables import Table, find_tables
from graphkb.ingest.cells import texts_of
from graphkb.ingest.columns import reading_of
from graphkb.ingest.counted import counted_lines
from graphkb.ingest.demand import NOT_CONSUMED
from graphkb.ingest.files import name_of, read_sheets, stem_of
from graphkb.ingest.fitted import read_fitted
from graphkb.ingest.header import ATTRIBUTE, attributes_of, check_ids
from graphkb.ingest.item_facts import Facts, descriptions_of, item_facts, note_disagreements
from graphkb.ingest.namesakes import with_names_from_above
from graphkb.ingest.numbers import Numbers, numbers_of
from graphkb.ingest.prices import with_line_costs
from graphkb.ingest.profiles import Vocabulary
from graphkb.ingest.report import Report
from graphkb.ingest.revisions import revise
from graphkb.ingest.sheets import ROW
from graphkb.ingest.source import ReadOptions, Source
from graphkb.ingest.structure import (
    Structure,
    Tree,
    check_product_quantities,
    find_tree,
    link,
    per_parent,
)
from graphkb.ingest.tables import BomTable
from graphkb.results.reading import Reading


def read_bom(source: Source, options: ReadOptions) -> BomTable:
    """Read a BOM of any shape, or raise InputError with all that is wrong with it."""
    report = Report(name_of(source), rejects_error_values=options.rejects_error_values)
    matcher = bom_matcher(options)
    matcher.check_names(report)
    sheets = read_sheets(source, options, matcher.recognise, report)
    tables = find_tables(sheets, matcher, options, report)
    frame = bom_frame(tables, matcher, options.plant, report)
    return _Reader(tables, matcher.vocabulary, options, report).read(frame, stem_of(source))


class _Reader:
    """Takes the component rows of one file to its lines and items."""

    def __init__(
        self, tables: Sequence[Table], vocabulary: Vocabulary, options: ReadOptions, report: Report
    ) -> None:
        self.tables, self.vocabulary, self.options, self.report = (
            tables,
            vocabulary,
            options,
            report,
        )
        self.in_pairs = names_parents(tables[0])

    def read(self, frame: pl.DataFrame, stem: str) -> BomTable:
        report, vocabulary = self.report, self.vocabulary
        # Marks such as DNP are a habit of circuit boards, and could mean anything elsewhere.
        by_marks = "designators" in frame and not self.in_pairs
        frame, fitting = read_fitted(frame, vocabulary, by_marks, report)
        numbers = self._numbers(frame)
        strict = self.in_pairs or "parent_key" in frame
        values = read_values(frame, numbers, self.options.date_order, vocabulary, strict, report)
        frame = with_names_from_above(self._with_checked_ids(frame), report)
        frame = frame.with_columns(_description=descriptions_of(frame))
        frame = with_line_costs(frame, values.units, numbers, vocabulary, report)
        ids = identity.identify(frame, values.designators, vocabulary, report)
        tree = None if self.in_pairs else find_tree(frame, self.options, report)
        report.check()

        written = [quantity.number for quantity in values.quantities]
        quantities = self._per_parent(frame, written, tree)
        structure = self._structure(frame, tree, ids, quantities, stem)
        revised = revise(frame, structure, tree.above if tree else None, report)
        lines = make_lines(
            frame, structure.parents, structure.children, quantities, fitting.fitted, values
        )
        lines, rows, has_ends = counted_lines(
            frame, lines, tree, structure, fitting.left_off, report
        )
        report.check()

        counted = [q for place, q in enumerate(written) if place not in structure.roots]
        generated = _generated(frame, structure)
        items = self._items(frame, structure, generated)
        stated = _stated(frame, values, lines, by_marks, has_ends)
        return BomTable(
            file=report.file,
            reading=self._reading(frame, tree),
            lines=lines,
            rows=rows,
            line_count=len(counted),
            quantity_sum=float(f"{math.fsum(filter(None, counted)):.15g}"),
            stated=stated,
            clearing_fields=_find_clearing_fields(stated, rows, report.blanks),
            items=items,
            generated=generated,
            named_root=structure.named_root,
            revised=revised,
        )

    def _numbers(self, frame: pl.DataFrame) -> Numbers:
        own = frame.select(column for column in ("quantity", "batch_size") if column in frame)
        # Outline numbers and revisions look like decimals, and would mislead.
        others = frame.select(
            ATTRIBUTE + name
            for name in attributes_of(frame)
            if self.vocabulary.search("measured", name)
        )
        return numbers_of(self.tables[0].header.sheet, self.options.decimal, own, others)

    def _with_checked_ids(self, frame: pl.DataFrame) -> pl.DataFrame:
        if not self.in_pairs and frame["child"].count():
            frame = identity.without_quantity_suffixes(frame, self.report)
            frame = identity.without_false_ids(frame, self.vocabulary, self.report)
        for column in ("parent", "child"):
            if column in frame:
                check_ids(frame, column, self.report)
        return frame

    def _per_parent(
        self, frame: pl.DataFrame, written: list[float | None], tree: Tree | None
    ) -> list[float | None]:
        chosen = self.options.quantities
        if chosen == "per-parent" or not (chosen or "total_quantity" in self.report.headings):
            if tree is not None and not chosen:
                check_product_quantities(tree, written, frame[ROW].to_list(), self.report)
            return written
        if tree is not None:
            return per_parent(written, tree.above, frame[ROW].to_list(), not chosen, self.report)
        if frame["child"].is_in(frame["parent"].implode()).any():
            self.report.refuse(
                "totals for the product cannot be divided among parents in a parent-child file. "
                "If each quantity is for one of its parent, say --quantities per-parent.",
                column="quantity",
            )
        return written

    def _structure(
        self,
        frame: pl.DataFrame,
        tree: Tree | None,
        ids: list[str],
        quantities: Sequence[float | None],
        stem: str,
    ) -> Structure:
        if tree is None:
            if self.options.parent is not None:
                self.report.note("--parent was not used, since the file names its own parents")
            return Structure(frame["parent"].to_list(), ids)
        structure = link(frame, tree, ids, quantities, stem, self.options, self.report)
        name = (self.options.parent or "").strip() or structure.named_root
        if name is not None and not (0 < len(name) <= limits.ID_LENGTH and name.isprintable()):
            self.report.refuse(f"{name!r} cannot be the product's id. Name it with --parent.")
        for place in sorted(structure.roots):
            self.report.skip(frame[ROW][place], "the product itself")
        return structure

    def _items(
        self, frame: pl.DataFrame, structure: Structure, generated: Collection[str]
    ) -> Facts:
        ids = structure.children
        items = item_facts(frame, ids, generated, self.vocabulary)
        if not self.in_pairs:
            note_disagreements(frame, ids, self.report)
        if "parent_name" in frame:
            for parent, name in zip(structure.parents, texts_of(frame, "parent_name"), strict=True):
                if parent and name:
                    items.setdefault(parent, {}).setdefault("description", name)
        return items

    def _reading(self, frame: pl.DataFrame, tree: Tree | None) -> Reading:
        first = frame[ROW][0]
        header = next(t.header for t in reversed(self.tables) if (t.header.row or 0) < first)
        reading = reading_of(header, frame, self.report, tree.shape if tree else "parent-child")
        mapping = {name: h for name, h in reading.mapping.items() if name != "total_quantity"}
        return replace(reading, mapping=mapping)


def _generated(frame: pl.DataFrame, structure: Structure) -> frozenset[str]:
    """A root that was named by the user or after the file has a real id."""
    places = frame["child"].is_null().arg_true()
    named = structure.roots if len(structure.roots) == 1 else ()
    return frozenset(structure.children[place] for place in places if place not in named)


def _find_clearing_fields(
    stated: frozenset[str], rows: Sequence[int], blanks: Blanks[str]
) -> list[frozenset[str]]:
    """Return, for each of `rows`, the `stated` fields in which an empty cell clears.

    A blank date and a blank fitted or DNP cell are values: open-ended, and fitted.
    """

    @cache
    def find_fields(present: frozenset[str], clearing: frozenset[str]) -> frozenset[str]:
        absent = blanks.columns - present
        fields = stated - absent if blanks.clear_blanks else stated & clearing
        has_fitted_cell = absent.isdisjoint(("fitted", "not_fitted"))
        meaningful = {"valid_from", "valid_to", *["fitted"] * has_fitted_cell} - absent
        return fields | (stated & meaningful)

    return [
        find_fields(blanks.get_present_columns(row), blanks.get_clearing_columns(row))
        for row in rows
    ]


def _stated(
    frame: pl.DataFrame, values: LineValues, lines: Sequence[Line], by_marks: bool, has_ends: bool
) -> frozenset[str]:
    implied = {
        "quantity_text": True,
        "parent": True,
        "unit": any(values.units),
        "description": "name" in frame or "value" in frame,
        "fitted": by_marks or "not_fitted" in frame or NOT_CONSUMED in frame,
        "valid_to": has_ends,
        "alternates": "alternate_group" in frame or any(line.alternates for line in lines),
    }
    own = (column for column in OWN if column in frame)
    return frozenset(
        (*own, *(name for name, is_so in implied.items() if is_so), *attributes_of(frame))
    )
