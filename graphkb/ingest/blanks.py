"""What an empty cell means for a stored value.

A frame holds a null for three different inputs, which `Blanks` tells apart:

- a key that a record lacks, which always keeps the stored value;
- a blank cell, which keeps it unless `clear_blanks` is set;
- an explicit null in JSON or in Python rows, which always clears it.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cache
from typing import Any, Final

import polars as pl


class _Marker(Enum):
    CLEAR = "clear"


CLEAR: Final = _Marker.CLEAR

type Update = dict[str, Any]
"""One row's values by column. None is a blank cell, and `CLEAR` clears the stored value."""


@dataclass(frozen=True, slots=True)
class Blanks[Column]:
    """`columns` are all the source's columns: indexes in a sheet, and names in a table.

    By row number, `present` has the columns of each record that lacks some, and `nulls` has the
    columns that hold an explicit null.
    """

    columns: frozenset[Column] = frozenset()
    present: Mapping[int, frozenset[Column]] = field(default_factory=dict)
    nulls: Mapping[int, frozenset[Column]] = field(default_factory=dict)
    clear_blanks: bool = False

    def name_columns(
        self: Blanks[int], indexes: Sequence[tuple[str, Collection[int]]]
    ) -> Blanks[str]:
        """Return these blanks by column name. `indexes` gives the sheet columns of each name."""

        @cache
        def get_names(columns: frozenset[int]) -> frozenset[str]:
            return frozenset(name for name, own in indexes if not columns.isdisjoint(own))

        return Blanks(
            frozenset(name for name, _ in indexes),
            {row: get_names(columns) for row, columns in self.present.items()},
            {row: get_names(columns) for row, columns in self.nulls.items()},
            self.clear_blanks,
        )

    def add_nulls(self, column: Column, rows: Iterable[int]) -> Blanks[Column]:
        """Return these blanks with an explicit null in `column` of each of `rows`."""
        nulls, present = dict(self.nulls), dict(self.present)
        for row in rows:
            nulls[row] = nulls.get(row, frozenset()) | {column}
            present[row] = self.get_present_columns(row) | {column}
        return replace(self, nulls=nulls, present=present)

    def get_present_columns(self, row: int) -> frozenset[Column]:
        return self.present.get(row, self.columns)

    def get_clearing_columns(self, row: int) -> frozenset[Column]:
        """Return the columns in which an empty cell of `row` clears the stored value."""
        if self.clear_blanks:
            return self.get_present_columns(row)
        return self.nulls.get(row, frozenset())

    def iter_updates(
        self: Blanks[str], frame: pl.DataFrame, rows: Sequence[int]
    ) -> Iterator[Update]:
        """Yield an update for each row of `frame`, without the keys that its record lacks."""
        if not (self.clear_blanks or self.present or self.nulls):
            yield from frame.iter_rows(named=True)
            return
        for row, values in zip(rows, frame.iter_rows(named=True), strict=True):
            present, clearing = self.get_present_columns(row), self.get_clearing_columns(row)
            yield {
                name: CLEAR if value is None and name in clearing else value
                for name, value in values.items()
                if value is not None or name in present
            }


def merge_updates(earlier: Update, later: Update) -> Update:
    """Return the update that has the effect of `earlier` followed by `later`."""
    return later | earlier | {name: value for name, value in later.items() if value is not None}
