"""All suppliers as matrices. Rows and columns are in the order of their ids."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from graphkb.sourcing.matrices import Keys, Matrix, Rows, adjacency, links_in, ones_at, owners

_MIX = np.uint64(0x9E3779B97F4A7C15)


class Profile(NamedTuple):
    """One supplier's facts. `links` are those stored with it as their source."""

    name: str | None = None
    capabilities: Sequence[str] = ()
    items: Sequence[str] = ()
    links: Sequence[str] = ()


@dataclass(frozen=True)
class Network:
    """`offers` is suppliers × capabilities, `supply` is suppliers × items, and `stated` has each
    link in the direction in which it is stored. A supplier without a name has an empty one."""

    ids: list[str]
    names: list[str]
    capabilities: list[str]
    items: list[str]
    offers: Matrix
    supply: Matrix
    stated: Matrix

    @classmethod
    def of(cls, profiles: Mapping[str, Profile]) -> Network:
        empty = ones_at(np.zeros(0), np.zeros(0), (0, 0))
        return cls([], [], [], [], empty, empty, empty).updated(profiles)

    def updated(self, changes: Mapping[str, Profile | None]) -> Network:
        """The network as if it had been made with these profiles. None removes a supplier."""
        fresh = {id: profile for id, profile in changes.items() if profile is not None}
        names = {id: n for id, n in zip(self.ids, self.names, strict=True) if id not in changes}
        names |= {id: profile.name or "" for id, profile in fresh.items()}
        ids = sorted(names)
        rows = {id: row for row, id in enumerate(ids)}
        moved = np.array([-1 if id in changes else rows[id] for id in self.ids], np.int64)

        def merged(old: Matrix, labels: list[str], part: str) -> tuple[list[str], Matrix]:
            lists = {rows[id]: getattr(profile, part) for id, profile in fresh.items()}
            return _merged(old, labels, moved, lists, len(ids), ids if part == "links" else None)

        capabilities, offers = merged(self.offers, self.capabilities, "capabilities")
        items, supply = merged(self.supply, self.items, "items")
        stated = merged(self.stated, self.ids, "links")[1]
        return Network(ids, [names[id] for id in ids], capabilities, items, offers, supply, stated)

    def with_links(self, graph: Matrix) -> Network:
        return replace(self, stated=graph)

    def __len__(self) -> int:
        return len(self.ids)

    def row(self, id: str) -> int | None:
        return place(self.ids, id)

    @cached_property
    def labels(self) -> dict[str, str]:
        return dict(zip(self.ids, self.names, strict=True))

    def name(self, row: int) -> str | None:
        return self.names[row] or None

    @cached_property
    def links(self) -> Matrix:
        """The observed links, without direction."""
        pairs = np.column_stack([owners(self.stated), self.stated.indices])
        return adjacency(pairs[pairs[:, 0] != pairs[:, 1]], len(self))

    @cached_property
    def sources(self) -> Matrix:
        """Items × suppliers."""
        return self.supply.T.tocsr()

    @cached_property
    def capability_keys(self) -> Keys:
        return keys_of(self.capabilities)

    @cached_property
    def facts(self) -> dict[str, Keys]:
        """A sorted key for each fact that models learn from, to tell how much has changed."""
        keys, links = keys_of(self.ids), links_in(self.links)
        offers = keys[owners(self.offers)] * _MIX + self.capability_keys[self.offers.indices]
        supply = keys[owners(self.supply)] * _MIX + keys_of(self.items)[self.supply.indices]
        return {
            "suppliers": np.sort(keys),
            "offers": np.sort(offers),
            "supply": np.sort(supply),
            "links": np.sort(keys[links[:, 0]] * _MIX + keys[links[:, 1]]),
        }


def place(ordered: Sequence[str], text: str) -> int | None:
    row = bisect_left(ordered, text)
    return row if row < len(ordered) and ordered[row] == text else None


def any_of(matrix: Matrix, labels: Sequence[str], groups: Sequence[Sequence[str]]) -> Matrix:
    """Suppliers × groups: who has at least one of a group's labels."""
    found = ((place(labels, x), column) for column, group in enumerate(groups) for x in group)
    rows, columns = np.array([x for x in found if x[0] is not None], int).reshape(-1, 2).T
    return (matrix @ ones_at(rows, columns, (len(labels), len(groups)))).sign()


def keys_of(texts: Sequence[str]) -> Keys:
    digests = (blake2b(text.encode(), digest_size=8).digest() for text in texts)
    return np.frombuffer(b"".join(digests), "<u8")


def _merged(
    old: Matrix,
    labels: list[str],
    moved: Rows,
    lists: Mapping[int, Sequence[str]],
    height: int,
    wanted: list[str] | None,
) -> tuple[list[str], Matrix]:
    """`old`'s rows at the places they have `moved` to, and `lists` for the others. The columns
    are those `wanted`, or else all that are in use."""
    rows = moved[owners(old)]
    rows, kept = rows[rows >= 0], old.indices[rows >= 0]
    added = [label for listed in lists.values() for label in listed]
    if wanted is None:
        wanted = sorted({labels[column] for column in np.unique(kept).tolist()}.union(added))
    places = {label: column for column, label in enumerate(wanted)}
    found = np.array([places.get(label, -1) for label in (*labels, *added)], np.int64)
    columns = np.concatenate([found[kept], found[len(labels) :]])
    rows = np.concatenate([rows, np.repeat(list(lists), list(map(len, lists.values())))])
    return wanted, ones_at(rows[columns >= 0], columns[columns >= 0], (height, len(wanted)))
