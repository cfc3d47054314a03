"""All BOM lines as arrays."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphkb.similarity.texts import Arrays, Texts

_PLAIN_ARRAYS = ("parents", "children", "quantities", "units", "first_days", "last_days")
_ALWAYS = (date.min.toordinal(), date.max.toordinal())


@dataclass(frozen=True, slots=True)
class Forest:
    """One entry per fitted line, of any date, in an order that depends only on the lines.

    `parents` and `children` are places in `ids`, and `units` in `unit_names`. A quantity is for
    one parent, and NaN where it is not known. Days are ordinals.
    """

    ids: Texts
    unit_names: Texts
    parents: NDArray[np.int32]
    children: NDArray[np.int32]
    quantities: NDArray[np.float64]
    units: NDArray[np.int32]
    first_days: NDArray[np.int32]
    last_days: NDArray[np.int32]

    @classmethod
    def of(cls, lines: Iterable[Sequence[Any]]) -> Forest:
        """Each line is parent, child, quantity, unit, and its first and last day as ISO text."""
        nothing = np.empty(0, np.int32)
        empty = cls(Texts.of([]), Texts.of([]), nothing, nothing, np.empty(0), *[nothing] * 3)
        return empty.replaced((), lines)

    @classmethod
    def restore(cls, arrays: Arrays) -> Forest:
        texts = (Texts.restore(arrays, "ids"), Texts.restore(arrays, "unit_names"))
        return cls(*texts, *(arrays[name] for name in _PLAIN_ARRAYS))

    def arrays(self) -> Arrays:
        plain = {name: getattr(self, name) for name in _PLAIN_ARRAYS}
        return {**self.ids.arrays("ids"), **self.unit_names.arrays("unit_names"), **plain}

    def replaced(self, parents: Collection[str], lines: Iterable[Sequence[Any]]) -> Forest:
        """Without the lines of `parents`, and with `lines`."""
        ids = {id: place for place, id in enumerate(self.ids.tolist())}
        units = {name: place for place, name in enumerate(self.unit_names.tolist())}
        kept = ~np.isin(self.parents, [ids[id] for id in parents if id in ids])
        added = np.fromiter(
            (
                (
                    ids.setdefault(parent, len(ids)),
                    ids.setdefault(str(child), len(ids)),
                    np.nan if quantity is None else quantity,
                    units.setdefault(str(unit or ""), len(units)),
                    _ordinal(first) if first else _ALWAYS[0],
                    _ordinal(last) if last else _ALWAYS[1],
                )
                for parent, child, quantity, unit, first, last in lines
            ),
            [(name, getattr(self, name).dtype) for name in _PLAIN_ARRAYS],
        )
        new = {n: np.concatenate([getattr(self, n)[kept], added[n]]) for n in _PLAIN_ARRAYS}
        id_texts, place = _in_use(list(ids), np.concatenate([new["parents"], new["children"]]))
        new["parents"], new["children"] = place[new["parents"]], place[new["children"]]
        unit_texts, place = _in_use(list(units), new["units"])
        new["units"] = place[new["units"]]
        order = np.lexsort(list(new.values())[::-1])
        return Forest(id_texts, unit_texts, *(array[order] for array in new.values()))

    def counted_as(self, kept: Mapping[str, str]) -> Forest:
        """With each part that is a confirmed duplicate replaced by the one that is kept.

        Items with a BOM stay as they are, since they are compared by their contents anyway.
        """
        ids = self.ids.tolist()
        parents = {ids[place] for place in np.unique(self.parents).tolist()}
        names = [id if {id, kept.get(id)} & parents else kept.get(id, id) for id in ids]
        merged = sorted(set(names))
        places = {id: place for place, id in enumerate(merged)}
        new = np.array([places[id] for id in names], np.int32)
        return replace(
            self, ids=Texts.of(merged), parents=new[self.parents], children=new[self.children]
        )

    def in_force(self, day: date) -> NDArray[np.bool_]:
        today = day.toordinal()
        dated = (self.first_days <= today) & (today <= self.last_days)
        needed: NDArray[np.bool_] = self.quantities != 0
        return dated & needed

    def period(self, day: date) -> tuple[date, date]:
        """The first and last day of the stretch around `day` in which no line starts or ends."""
        changes = np.concatenate([self.first_days, self.last_days + 1])
        is_past = changes <= day.toordinal()
        first = changes[is_past].max(initial=_ALWAYS[0])
        last = changes[~is_past].min(initial=_ALWAYS[1] + 1) - 1
        return date.fromordinal(int(first)), date.fromordinal(int(last))


@lru_cache(maxsize=4096)
def _ordinal(day: str) -> int:
    return date.fromisoformat(day[:10]).toordinal()


def _in_use(texts: list[str], places: NDArray[np.int32]) -> tuple[Texts, NDArray[np.int32]]:
    """The texts that `places` refers to, sorted, and the new place of each old one."""
    used = sorted(np.unique(places).tolist(), key=texts.__getitem__)
    new_place = np.zeros(len(texts), np.int32)
    new_place[used] = np.arange(len(used))
    return Texts.of(texts[place] for place in used), new_place
