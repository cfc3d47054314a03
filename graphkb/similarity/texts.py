"""A sorted list of strings held in two arrays, so that it opens from disk without being parsed."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

Arrays = Mapping[str, NDArray[Any]]


@dataclass(frozen=True, slots=True)
class Texts:
    data: NDArray[np.uint8]
    starts: NDArray[np.int64]

    @classmethod
    def of(cls, texts: Iterable[str]) -> Texts:
        encoded = [text.encode() for text in texts]
        starts = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
        return cls(np.frombuffer(b"".join(encoded), np.uint8), starts)

    @classmethod
    def restore(cls, arrays: Arrays, name: str) -> Texts:
        return cls(arrays[f"{name}.data"], arrays[f"{name}.starts"])

    def arrays(self, name: str) -> Arrays:
        return {f"{name}.data": self.data, f"{name}.starts": self.starts}

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, row: int) -> str:
        return self._bytes(row).decode()

    def tolist(self) -> list[str]:
        return self.within(slice(0, len(self)))

    def within(self, span: slice) -> list[str]:
        edges = self.starts[span.start : span.stop + 1]
        data = self.data[edges[0] : edges[-1]].tobytes()
        spans = pairwise((edges - edges[0]).tolist())
        if data.isascii():
            text = data.decode()
            return [text[start:stop] for start, stop in spans]
        return [data[start:stop].decode() for start, stop in spans]

    def find(self, text: str) -> int | None:
        row = self._place(text.encode(errors="surrogatepass"), 0)
        return row if row < len(self) and self[row] == text else None

    def rows_of(self, wanted: Texts) -> NDArray[np.intp]:
        """The row of each of `wanted`, or -1."""
        if np.array_equal(self.starts, wanted.starts) and np.array_equal(self.data, wanted.data):
            return np.arange(len(self))
        rows = dict(zip(wanted.tolist(), range(len(wanted)), strict=True))
        places = np.fromiter(map(rows.get, self.tolist(), repeat(-1)), np.intp, len(self))
        found = np.full(len(wanted) + 1, -1)
        found[places] = np.arange(len(self))
        return found[:-1]

    def kept(self, keep: NDArray[np.bool_]) -> Texts:
        lengths = np.diff(self.starts)
        return Texts(self.data[np.repeat(keep, lengths)], np.append(0, np.cumsum(lengths[keep])))

    def merged(self, other: Texts) -> tuple[Texts, NDArray[np.intp], NDArray[np.intp]]:
        """The texts of both, each once, and the new rows of this one's and of `other`'s."""
        texts = [text.encode() for text in other.tolist()]
        places = np.array([self._place(text, 0) for text in texts], np.intp)
        pairs = zip(places.tolist(), texts, strict=True)
        is_new = np.array([at == len(self) or self._bytes(at) != x for at, x in pairs], np.bool_)
        added, before = other.kept(is_new), places[is_new]
        lengths = np.diff(added.starts)
        data = np.insert(self.data, np.repeat(self.starts[before], lengths), added.data)
        starts = np.append(0, np.cumsum(np.insert(np.diff(self.starts), before, lengths)))
        shifts = np.cumsum(np.bincount(before, minlength=len(self) + 1))[:-1]
        return Texts(data, starts), np.arange(len(self)) + shifts, places + is_new.cumsum() - is_new

    def starting_with(self, prefix: str) -> slice:
        encoded = prefix.encode(errors="surrogatepass")
        first = self._place(encoded, 0)
        if first == len(self) or not self._bytes(first).startswith(encoded):
            return slice(first, first)
        return slice(first, self._place(encoded + b"\xff", first))

    def _bytes(self, row: int) -> bytes:
        return self.data[self.starts[row] : self.starts[row + 1]].tobytes()

    def _place(self, encoded: bytes, first: int) -> int:
        """UTF-8 sorts as its text does, and plain views are quicker to index than arrays."""
        data, starts = self.data.data, self.starts.data
        return bisect_left(
            range(len(self)),
            encoded,
            first,
            key=lambda row: data[starts[row] : starts[row + 1]].tobytes(),
        )
