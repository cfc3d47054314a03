"""From a text, or its beginning, to the rows that have it."""

from array import array
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from graphkb.similarity.texts import Arrays, Texts

Rows = NDArray[np.int32]


@dataclass(frozen=True, slots=True)
class Lookup:
    """`texts[t]` belongs to `rows[starts[t]:starts[t + 1]]`."""

    texts: Texts
    starts: NDArray[np.int32]
    rows: Rows

    @classmethod
    def restore(cls, arrays: Arrays, name: str) -> Lookup:
        return cls(Texts.restore(arrays, name), arrays[f"{name}.first"], arrays[f"{name}.rows"])

    def arrays(self, name: str) -> Arrays:
        return {**self.texts.arrays(name), f"{name}.first": self.starts, f"{name}.rows": self.rows}

    def rows_of(self, span: slice) -> Rows:
        return self.rows[self.starts[span.start] : self.starts[span.stop]]

    def beginning_with(self, start: str) -> tuple[Rows, NDArray[np.float32]]:
        """The rows with a text that begins so, and what share of that text `start` is."""
        span = self.texts.starting_with(start)
        if span.start == span.stop:
            return self.rows[:0], np.empty(0, np.float32)
        edges = slice(span.start, span.stop + 1)
        shares = len(start.encode()) / np.diff(self.texts.starts[edges])
        return self.rows_of(span), np.repeat(shares.astype(np.float32), np.diff(self.starts[edges]))

    def merged(self, rows: Rows, other: Lookup, other_rows: Rows) -> Lookup:
        """Both under new row numbers. A negative one drops the row."""
        texts, places, other_places = self.texts.merged(other.texts)
        entries = np.concatenate([rows[self.rows], other_rows[other.rows]])
        sizes = np.concatenate([np.diff(self.starts), np.diff(other.starts)])
        order, counts = listed(np.concatenate([places, other_places]), sizes, entries, len(texts))
        starts = np.append(0, np.cumsum(counts[counts > 0])).astype(np.int32)
        return Lookup(texts.kept(counts > 0), starts, entries[order])


def listed(
    lists: NDArray[np.intp], sizes: NDArray[np.integer], rows: Rows, count: int
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """`rows` comes in runs of those `sizes`, which belong to those of `count` `lists`. Gives the
    order of the rows by list and row, without negative ones, and each list's length."""
    owners = np.repeat(lists, sizes)
    kept = np.flatnonzero(rows >= 0)
    owners = owners[kept]
    # This kind of sort makes use of stretches that are sorted already.
    order = np.argsort(owners << 32 | rows[kept], kind="stable")
    return kept[order], np.bincount(owners, minlength=count)


def union(lists: list[Rows]) -> Rows:
    """Sorted, and each row once."""
    rows = np.concatenate([np.empty(0, np.int32), *lists])
    rows.sort()
    is_first = np.ones(len(rows), np.bool_)
    is_first[1:] = rows[1:] != rows[:-1]
    return rows[is_first]


class LookupBuilder:
    def __init__(self) -> None:
        self._places: dict[str, int] = {}
        self._texts, self._rows = array("i"), array("i")

    def add(self, text: str, row: int) -> None:
        self._texts.append(self._places.setdefault(text, len(self._places)))
        self._rows.append(row)

    def build(self, new_rows: Rows) -> Lookup:
        names = list(self._places)
        counts = np.bincount(np.asarray(self._texts), minlength=len(names))
        order = sorted(range(len(names)), key=names.__getitem__)
        ranks = np.zeros(len(names), np.int64)
        ranks[order] = np.arange(len(order))
        rows = new_rows[np.asarray(self._rows)]
        by_text = np.argsort(ranks[np.asarray(self._texts)] * len(new_rows) + rows)
        starts = np.concatenate([[0], np.cumsum(counts[order])]).astype(np.int32)
        return Lookup(Texts.of(names[place] for place in order), starts, rows[by_text])
