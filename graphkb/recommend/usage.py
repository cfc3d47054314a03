"""What all users' events say about the items."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from graphkb.recommend.lists import Lists
from graphkb.recommend.log import Rows
from graphkb.similarity.texts import Arrays, Texts

_LISTS = ("co_used", "used_around", "in_group")
_PLAIN = ("trends", "ranking", "people", "newcomers", "times")


@dataclass(frozen=True, slots=True)
class Usage:
    """`co_used` lists what the people who chose an item also chose, and `used_around` what they
    chose just before or after it. `in_group` lists what each of `groups` favours.

    `trends` has a row for each item, and a last one for items that are newer. `ranking` orders all
    items by trend. `people` counts who chose each, and `newcomers` who first did so recently.
    `times` is an even sample of the events' times, in order.
    """

    co_used: Lists
    used_around: Lists
    in_group: Lists
    groups: Texts
    trends: NDArray[np.float32]
    ranking: Rows
    people: Rows
    newcomers: Rows
    times: NDArray[np.int64]

    @classmethod
    def restore(cls, arrays: Arrays) -> Usage:
        plain = {name: arrays[name] for name in _PLAIN}
        plain["trends"] = plain["trends"].reshape(len(plain["people"]), -1)
        lists = {name: Lists.restore(arrays, name) for name in _LISTS}
        return cls(groups=Texts.restore(arrays, "groups"), **lists, **plain)  # type: ignore[arg-type]

    def arrays(self) -> Arrays:
        arrays = {name: getattr(self, name).ravel() for name in _PLAIN}
        for name in (*_LISTS, "groups"):
            arrays |= getattr(self, name).arrays(name)
        return arrays

    def group_rows(self, tags: Sequence[str]) -> Rows:
        return np.array([row for row in map(self.groups.find, tags) if row is not None], np.int32)


def ages(times: NDArray[np.int64], among: NDArray[np.int64]) -> NDArray[np.float64]:
    """The share of the sorted `among` that is later than each time.

    Age is counted in events rather than days, so a busy site forgets sooner than a quiet one, and
    one event with a wrong year changes nothing.
    """
    return (len(among) - among.searchsorted(times, "right")) / max(len(among), 1)
