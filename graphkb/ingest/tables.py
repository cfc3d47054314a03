"""Checked tables: what the readers return."""

from dataclasses import dataclass, field

from graphkb.bom.lines import Line
from graphkb.ingest.blanks import Update
from graphkb.ingest.columns import ColumnTable
from graphkb.results.reading import Reading


@dataclass(frozen=True, slots=True)
class ItemTable(ColumnTable):
    """The items of one file.

    `frame` has `id`, those of graphkb's columns that the file has, and the attributes. `cost` is
    Float64, and all else is String. `kind` and `procurement` hold graphkb's own values. An
    (`id`, `revision`) appears twice only in records with different keys.
    """


@dataclass(frozen=True, slots=True)
class SupplierTable:
    """Each supplier's properties, and its capabilities in the order of the file.

    `capabilities` lacks a supplier whose rows have no column for them. `cleared_ids` are the
    suppliers whose `capabilities` cell clears the stored list.
    """

    file: str
    reading: Reading
    row_count: int
    suppliers: dict[str, Update]
    capabilities: dict[str, list[str]]
    cleared_ids: set[str]


@dataclass(frozen=True, slots=True)
class BomTable:
    """The BOMs of one file.

    `lines` are in the file's order, and `rows` is the file's row number for each. A sub-assembly
    that the file spells out twice has its lines once, but `line_count` and `quantity_sum` are
    control totals of the component lines as written.

    `stated` names the fields of `Line`, and the attributes, that the file has a column for.
    `clearing_fields` names, for each line, those in which an empty cell clears the stored value.
    `items` holds what the file says about the items themselves, by id and then by item column or
    attribute. `generated` lists the ids that were made up for rows without a part number.
    `named_root` is the root's id where it was taken from the file's name. Where the file
    gives an item a revision, its id here is `ID@REV`, and `revised` has the two parts.
    """

    file: str
    reading: Reading
    lines: list[Line]
    rows: list[int]
    line_count: int
    quantity_sum: float
    stated: frozenset[str]
    clearing_fields: list[frozenset[str]]
    items: dict[str, dict[str, str | float]]
    generated: frozenset[str] = frozenset()
    named_root: str | None = None
    revised: dict[str, tuple[str, str]] = field(default_factory=dict)
