"""Counting events and BOM lines into short lists for each item."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphkb.recommend.lists import Lists
from graphkb.recommend.log import DAY, RECENT_DAYS, Pairs, Rows
from graphkb.recommend.together import Values, together
from graphkb.recommend.usage import Usage, ages
from graphkb.similarity.texts import Texts

LENGTH = 50
WINDOW = 100
# Half-lives, as shares of all events: of an item's new users, and of all its users.
_NEWCOMER_LIVES = (0.015, 0.06, 0.3)
_USER_LIVES = (0.08, np.inf)
_NEARNESS = 0.7 ** np.abs(np.arange(-8, 9))
_FEWEST_IN_GROUP = 2
_SAME = np.ones(1)


def count_usage(pairs: Pairs, size: int, groups_of: Sequence[Sequence[str]]) -> Usage:
    """`pairs` are the liked ones, over `size` items. `groups_of` has each user's identity tags."""
    times = np.sort(pairs.times)
    age, first_age = ages(pairs.times, times), ages(pairs.firsts, times)

    def total(weights: NDArray[Any]) -> Values:
        return np.bincount(pairs.items, weights, size + 1).astype(float)

    totals = [total(0.5 ** (first_age / life)) for life in _NEWCOMER_LIVES]
    totals += [total(0.5 ** (age / life)) for life in _USER_LIVES]
    people = totals[-1]
    used = max(int(np.count_nonzero(people)), 1)
    trends = np.log([(x + 0.3) / (x.sum() / used + 0.3) for x in totals]).T
    steps = np.cumsum(np.diff(pairs.times, prepend=0) != 0)
    # Someone who has everything, or orders much at once, says less about any two items.
    broad = np.bincount(pairs.users)[pairs.users] ** -0.3 * 0.5 ** (age / 0.2)
    near = np.bincount(steps)[steps] ** -0.5 * 0.5 ** (age / 0.6)
    is_recent = pairs.firsts > times.max(initial=0) - RECENT_DAYS * DAY
    in_group, groups = _favourites(pairs, 0.5 ** (first_age / 0.3), size, groups_of)
    return Usage(
        _co_occurring(pairs.users, pairs.items, size, broad, steps * 0, _SAME),
        _co_occurring(pairs.users, pairs.items, size, near, steps, _NEARNESS),
        in_group,
        groups,
        trends.astype(np.float32, order="C"),
        np.argsort(-trends[:size].sum(axis=1), kind="stable")[:used].astype(np.int32),
        people.astype(np.int32),
        total(is_recent).astype(np.int32),
        times[::-1][:: max(len(times) // 1000, 1)][::-1],
    )


def count_boms(parents: Rows, children: Rows, size: int) -> tuple[Lists, Rows]:
    """What shares a BOM with each item, as a line or as its parent, and how many BOMs use it."""
    lines = np.unique(parents.astype(np.int64) << 32 | children)
    members = np.union1d(lines, np.unique(parents).astype(np.int64) * (2**32 + 1))
    boms, items = (members >> 32).astype(np.int32), members.astype(np.int32)
    weights = np.bincount(boms)[boms] ** -0.3
    lists = _co_occurring(boms, items, size, weights, np.zeros(len(boms), np.int64), _SAME)
    return lists, np.bincount(lines.astype(np.int32), minlength=size).astype(np.int32)


def _co_occurring(
    groups: Rows,
    items: Rows,
    size: int,
    weights: Values,
    steps: NDArray[np.int64],
    closeness: Values,
) -> Lists:
    """Nearly a cosine. It is shrunk where there is little evidence, and leans to the popular."""
    usual = weights.mean() if len(weights) else 1
    totals = np.bincount(items, weights, size) / usual + 2
    scales = (totals**-0.5 / usual, totals**-0.4)
    return together(groups, items, steps, weights, closeness, scales, WINDOW, LENGTH)


def _favourites(
    pairs: Pairs, weights: Values, size: int, groups_of: Sequence[Sequence[str]]
) -> tuple[Lists, Texts]:
    """What each group chooses more often than everyone does, by the share of it that does."""
    members: dict[str, list[int]] = {}
    for user in np.unique(pairs.users).tolist():
        for group in groups_of[user]:
            members.setdefault(group, []).append(user)
    names = sorted(name for name, users in members.items() if len(users) >= _FEWEST_IN_GROUP)
    starts = pairs.users.searchsorted(np.arange(len(groups_of) + 1))
    everyone = np.bincount(pairs.items, weights, size) / max(len(np.unique(pairs.users)), 1)
    rows, scores, counts = ([np.empty(0, kind)] for kind in ("i4", "f4", "u2"))
    for users in (members[name] for name in names):
        own = np.concatenate([np.arange(starts[user], starts[user + 1]) for user in users])
        items, places, people = np.unique(pairs.items[own], return_inverse=True, return_counts=True)
        excess = np.bincount(places, weights[own]) / (len(users) + 2) - everyone[items]
        excess *= people >= _FEWEST_IN_GROUP
        best = np.argsort(-excess, kind="stable")[: min(LENGTH, np.count_nonzero(excess > 0))]
        rows.append(items[best])
        scores.append(excess[best].astype("f4"))
        counts.append(people[best].clip(max=65535).astype("u2"))
    ends = np.cumsum(list(map(len, rows)))
    return Lists(ends, *map(np.concatenate, (rows, scores, counts))), Texts.of(names)
