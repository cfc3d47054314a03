"""The paper's tags: what each user is interested in, and who has the same interests."""

import math
import sys
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

THETA = 0.4
NEIGHBOURS = 4
KEYWORD_SHARE = 0.6526
IDENTITY = ("title", "factory", "age", "gender")
TAG_KINDS = ("topic", "keyword", "kind", *IDENTITY)
DECIMALS = 4
LONGEST_KEYWORD = 100
# `int` raises ValueError for a text of thousands of digits.
_MAX_AGE_DIGITS = 100


def parts_of(tag: str) -> tuple[str, str]:
    """A tag is written `kind:value`."""
    kind, _, value = tag.partition(":")
    return kind, value


def is_identity(tag: str) -> bool:
    return parts_of(tag)[0] in IDENTITY


def words_of(description: object) -> list[str]:
    """BOM words: the description split at spaces, in lower case."""
    return str(description or "").lower().split()


def keywords(descriptions: Iterable[object]) -> list[str]:
    """The top share of the words by TF-IDF, summed over all descriptions. Sorted."""
    counts: Counter[str] = Counter()
    frequency: Counter[str] = Counter()
    documents = 0
    for words in filter(None, map(words_of, descriptions)):
        counts.update(words)
        frequency.update(set(words))
        documents += 1
    ranked = sorted(
        (-n * math.log(documents / frequency[word]), word) for word, n in counts.items()
    )
    best = ranked[: math.ceil(KEYWORD_SHARE * len(ranked))]
    return sorted(word for _, word in best if len(word) <= LONGEST_KEYWORD)


def item_tags(
    description: object, kind: str | None, topic: str | None, chosen: Collection[str]
) -> tuple[str, ...]:
    """The topic comes first, if there is one. `chosen` are the keywords."""
    words = (f"keyword:{word}" for word in dict.fromkeys(words_of(description)) if word in chosen)
    # Many items have each tag, so one copy of it saves most of the memory.
    return tuple(
        map(sys.intern, (*[f"topic:{topic}"] * bool(topic), f"kind:{kind or 'part'}", *words))
    )


def identity_tags(user: Mapping[str, Any]) -> list[str]:
    values = {name: str(user[name]) for name in IDENTITY if user.get(name) is not None}
    if values.get("age", "").isdecimal() and len(values["age"]) <= _MAX_AGE_DIGITS:
        decade = int(values["age"]) // 10 * 10
        values["age"] = f"{decade}-{decade + 9}"
    return [f"{name}:{value}" for name, value in values.items()]


def preferences(
    history: Iterable[tuple[Sequence[str], float]], explicit: Iterable[str], least: float
) -> dict[str, float]:
    """LP: the share of a user's interactions that carry each tag, where it is at least `least`.

    `history` has each item's tags and its number of interactions. Identity tags and followed ones
    are `explicit`, and have a share of 1.
    """
    counts: Counter[str] = Counter()
    total = 0
    for tags, interactions in history:
        total += int(interactions)
        if interactions == 1:
            counts.update(tags)
        else:
            counts.update(dict.fromkeys(tags, int(interactions)))
    shares = {tag: round(n / total, DECIMALS) for tag, n in counts.items() if n / total >= least}
    return shares | dict.fromkeys(explicit, 1.0)


class Peers:
    """Users by their interest tags. `members` lists each tag's users, and `sizes` counts each
    user's tags."""

    def __init__(self, members: Mapping[str, Sequence[int]], sizes: Sequence[int]) -> None:
        self._members = {tag: np.array(users, np.intp) for tag, users in members.items()}
        self._sizes = np.array(sizes, float)

    @classmethod
    def of(cls, interests: Sequence[Collection[str]]) -> Peers:
        members: dict[str, list[int]] = {}
        for user, tags in enumerate(interests):
            for tag in tags:
                members.setdefault(tag, []).append(user)
        return cls(members, list(map(len, interests)))

    def nearest(self, tags: Collection[str], own: int | None, k: int) -> list[tuple[int, float]]:
        """The `k` others with the highest Jaccard index to `tags`. Ties go to the lower number."""
        lists = [self._members[tag] for tag in tags if tag in self._members]
        if not lists:
            return []
        shared = np.bincount(np.concatenate(lists), minlength=len(self._sizes))
        scores = (shared / np.maximum(len(tags) + self._sizes - shared, shared)).round(DECIMALS)
        if own is not None:
            scores[own] = 0
        cut = np.partition(scores, -k)[-k] if len(scores) > k else 0
        leaders = np.flatnonzero((scores >= cut) & (scores > 0))
        best = leaders[np.argsort(-scores[leaders], kind="stable")[:k]]
        return list(zip(best.tolist(), scores[best].tolist(), strict=True))

    def share_any(self, tags: Iterable[str], own: int | None) -> bool:
        return any(user != own for tag in tags for user in self._members.get(tag, ())[:2])
