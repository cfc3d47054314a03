"""Events as arrays, and what they say about each pair of a user and an item."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from graphkb.results.activity import EventType

EVENT_TYPES: tuple[EventType, ...] = get_args(EventType)
EVENT = np.dtype(
    [
        ("user", "<i4"),
        ("item", "<i4"),
        ("time", "<i8"),
        ("type", "i1"),
        ("dwell", "<f4"),
        ("rating", "<f4"),
    ]
)
# `user` and `item` are row numbers, and `time` is in milliseconds. NaN means that none was given.
Events = NDArray[np.void]
Rows = NDArray[np.int32]

LOWEST_RATING, HIGHEST_RATING = 1, 5
# A rating below this is a dislike.
NEUTRAL_RATING = 3
_EVIDENCE = {"view": 1, "search": 0.5, "use": 3, "follow": 3, "rate": 1}
_WEIGHTS = np.array([_EVIDENCE.get(name, 0) for name in EVENT_TYPES])
_TYPE_NUMBERS: dict[str, int] = {name: number for number, name in enumerate(EVENT_TYPES)}
_DISMISS, _FOLLOW, _UNFOLLOW = (_TYPE_NUMBERS[x] for x in ("dismiss", "follow", "unfollow"))
_WELCOMING = np.array([name in ("use", "follow") for name in EVENT_TYPES])
_LONGEST_DWELL = 180
DAY = 86_400_000
RECENT_DAYS = 30


# A dwell time beyond float32 becomes infinity, which is capped like any long one.
@np.errstate(over="ignore")
def events_of(user: int, found: Sequence[Sequence[Any]], rows: Mapping[str, int | None]) -> Events:
    """One user's events, each an item's id, a time, a type, a dwell time and a rating.

    One that graphkb did not write may lack a time or a known item, and is passed over.
    """
    return np.array(
        [
            (user, row, time, _TYPE_NUMBERS.get(type, 0), dwell, rating)
            for item, time, type, dwell, rating in found
            if time is not None and (row := rows.get(item)) is not None
        ],
        EVENT,
    )


def in_order(events: Events) -> Events:
    """By user and time, in an order that depends only on the events."""
    return events[np.lexsort([events[name] for name in ("rating", "type", "item", "time", "user")])]


def split_by_time(events: Events, share: float) -> tuple[Events, Events]:
    """The earlier events, and the latest `share` of them with all that are as late."""
    if not len(events):
        return events, events
    is_late = events["time"] >= np.quantile(events["time"], 1 - share, method="higher")
    return events[~is_late], events[is_late]


@dataclass(frozen=True, slots=True)
class Pairs:
    """One entry for each user and item that have an event, by user and then by `times`.

    `firsts` and `times` are those of its first and last event. `counts` show interest.
    `ratings` is the last rating given, or else one that grows with the number, kind and dwell time
    of the events. A pair is `dismissed` until a later use or follow. It is `liked` if it shows
    interest, and is neither dismissed nor rated badly.
    """

    users: Rows
    items: Rows
    times: NDArray[np.int64]
    firsts: NDArray[np.int64]
    counts: NDArray[np.float64]
    ratings: NDArray[np.float64]
    dismissed: NDArray[np.bool_]
    liked: NDArray[np.bool_]
    followed: NDArray[np.bool_]

    @classmethod
    def of(cls, events: Events) -> Pairs:
        """`events` are `in_order`."""
        keys = events["user"].astype(np.int64) << 32 | events["item"]
        order = keys.argsort(kind="stable")
        keys, types, given = keys[order], events["type"][order], events["rating"][order]
        starts = np.flatnonzero(np.diff(keys, prepend=-1))
        places = np.arange(len(keys))

        def last(is_marked: NDArray[np.bool_]) -> NDArray[np.intp]:
            return np.maximum.reduceat(np.where(is_marked, places, -1), starts)

        dwell = np.minimum(np.fmax(events["dwell"][order], 0), _LONGEST_DWELL)
        evidence = np.add.reduceat(_WEIGHTS[types] * (1 + dwell / 60), starts)
        rated = last(given == given)
        dismissed = last(types == _DISMISS) > last(_WELCOMING[types])
        followed = last(types == _FOLLOW) > last(types == _UNFOLLOW)
        implicit = np.minimum(LOWEST_RATING + np.log2(1 + evidence), HIGHEST_RATING)
        ratings = np.where(dismissed, LOWEST_RATING, np.where(rated < 0, implicit, given[rated]))
        liked = (evidence > 0) & ~dismissed & ((rated < 0) | (ratings >= NEUTRAL_RATING))
        counts = np.add.reduceat(_WEIGHTS[types] > 0, starts, dtype=float)
        final = order[last(np.ones(len(keys), np.bool_))]
        by_time = final.argsort()
        final = final[by_time]
        values = (
            x[by_time]
            for x in (events["time"][order[starts]], counts, ratings, dismissed, liked, followed)
        )
        return cls(events["user"][final], events["item"][final], events["time"][final], *values)

    def __len__(self) -> int:
        return len(self.users)

    def __getitem__(self, chosen: Any) -> Pairs:
        return Pairs(*(getattr(self, name)[chosen] for name in self.__slots__))

    def of_user(self, user: int) -> Pairs:
        return self[span_of(self.users, user)]


def span_of(users: Rows, user: int) -> slice:
    """Where one user's entries are among sorted `users`."""
    # Unlike searchsorted, this does not first copy a column of a structured array.
    return slice(bisect_left(users, user), bisect_left(users, user + 1))
