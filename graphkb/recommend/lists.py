"""For each item, a short list of related items."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from graphkb.recommend.log import Rows
from graphkb.similarity.texts import Arrays

Scores = NDArray[np.float32]
_FIELDS = ("starts", "rows", "scores", "counts")


@dataclass(frozen=True, slots=True)
class Lists:
    """Item `i` leads to `rows[starts[i]:starts[i + 1]]`. `counts` says how many people or BOMs
    have both, and is empty for lists of like items."""

    starts: NDArray[np.int64]
    rows: Rows
    scores: Scores
    counts: NDArray[np.uint16]

    @classmethod
    def padded(cls, rows: Rows, scores: Scores) -> Lists:
        """From two arrays of items × length, where a score of 0 is padding."""
        kept = scores > 0
        starts = np.concatenate([[0], kept.sum(axis=1).cumsum()])
        return cls(starts, rows[kept], scores[kept], np.zeros(0, np.uint16))

    @classmethod
    def restore(cls, arrays: Arrays, name: str) -> Lists:
        return cls(*(arrays[f"{name}.{field}"] for field in _FIELDS))

    def arrays(self, name: str) -> Arrays:
        return {f"{name}.{field}": getattr(self, field) for field in _FIELDS}

    def patched(
        self, changed: NDArray[np.bool_], owners: Rows, rows: Rows, scores: Scores
    ) -> Lists:
        """Without the entries to and from `changed` items, and with those that are given."""
        size = len(changed)
        old_owners = np.arange(len(self.starts) - 1, dtype=np.int32).repeat(np.diff(self.starts))
        kept = ~(changed[old_owners] | changed[self.rows])
        old_owners, order = old_owners[kept], owners.argsort(kind="stable")
        at = old_owners.searchsorted(owners[order])
        lengths = np.bincount(old_owners, minlength=size) + np.bincount(owners, minlength=size)
        return Lists(
            np.concatenate([[0], lengths.cumsum()]),
            np.insert(self.rows[kept], at, rows[order]),
            np.insert(self.scores[kept], at, scores[order]),
            self.counts,
        )

    def places(self, items: Rows) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Where the entries of each item's list are, and how many each has.

        An item that is newer than the lists has none.
        """
        first = self.starts.take(items, mode="clip")
        lengths = self.starts.take(items + 1, mode="clip") - first
        ends = lengths.cumsum()
        return (first - ends + lengths).repeat(lengths) + np.arange(lengths.sum()), lengths
