"""Inverse document frequencies: the rarer a word, the more it says."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from graphkb.similarity.words import RECIPE

# Weights are fitted again once the number of items has moved by this share, since weights from a
# small trial load would rank a whole catalogue badly.
DRIFT = 0.25


@dataclass(frozen=True)
class Weights:
    """How many of `documents` had each word, by sorted word key. With none, every weight is 1.

    A word that is not listed counts as having been seen once. That keeps the table small, since
    most words are part numbers, and gives a new word the weight that it would have had.
    """

    keys: NDArray[np.uint64] = field(default_factory=lambda: np.empty(0, np.uint64))
    frequency: NDArray[np.uint32] = field(default_factory=lambda: np.empty(0, np.uint32))
    documents: int = 1

    @classmethod
    def fit(cls, keys: NDArray[np.uint64], frequency: NDArray[np.int64], documents: int) -> Weights:
        shared = frequency > 1
        return cls(keys[shared], frequency[shared].astype(np.uint32), max(documents, 1))

    @cached_property
    def version(self) -> str:
        digest = hashlib.blake2b(self.keys.tobytes() + self.frequency.tobytes(), digest_size=8)
        return f"{RECIPE}:{self.documents}:{digest.hexdigest()}"

    def of(self, keys: NDArray[np.uint64]) -> NDArray[np.float64]:
        rows, known = locate(self.keys, keys)
        frequency = np.ones(len(keys))
        frequency[known] = self.frequency[rows[known]]
        return smoothed_idf(frequency, self.documents)


def smoothed_idf(frequency: NDArray[np.number], documents: int) -> NDArray[np.float64]:
    idf: NDArray[np.float64] = np.log((1 + documents) / (1 + frequency)) + 1
    return idf


def still_suits(version: str, items: int) -> bool:
    """Whether weights of this `version` are good for a graph that now has `items` items."""
    recipe, documents, _ = version.split(":")
    return int(recipe) == RECIPE and abs(items - int(documents)) <= DRIFT * int(documents)


def locate(
    sorted_keys: NDArray[np.uint64], keys: NDArray[np.uint64]
) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Where each of `keys` is in `sorted_keys`, and whether it is there at all."""
    rows = np.searchsorted(sorted_keys, keys)
    known = rows < len(sorted_keys)
    known[known] = sorted_keys[rows[known]] == keys[known]
    return rows, known
