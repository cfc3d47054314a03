"""The default recommender: candidates, the blend, and the reason for each pick."""

from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from graphkb.recommend.blend import Blend
from graphkb.recommend.catalogue import Catalogue, Pick, Wish
from graphkb.recommend.log import RECENT_DAYS, Rows
from graphkb.recommend.signals import (
    FEATURES,
    POPULAR,
    SIGNALS,
    TRENDS,
    VIEWS,
    Candidates,
    Profile,
    candidates_for,
)
from graphkb.recommend.usage import Usage
from graphkb.results import wording
from graphkb.results.activity import Strategy
from graphkb.results.similarity import Kind

REASONS = 2
DECIMALS = 6
_STRATEGIES: tuple[Strategy, ...] = (
    "co-use",
    "content",
    "bom",
    "colleagues",
    "followed",
    "popular",
)
_STRATEGY_OF = np.array([0, 0, 1, 2, 3, 4])
_POPULAR = _STRATEGIES.index("popular")
_OWNERS = np.full(FEATURES, -1)
_OWNERS[: TRENDS.stop] = [*_STRATEGY_OF.repeat(VIEWS), *[_POPULAR] * (TRENDS.stop - TRENDS.start)]
# For each strategy, the features that remain when it is taken away.
_WITHOUT = (np.arange(len(_STRATEGIES))[:, None] != _OWNERS)[:, None, :]
_UNFITTED = Blend.unfitted()


class Default:
    """Threads may share one."""

    def __init__(self, catalogue: Catalogue, usage: Usage, blend: Blend) -> None:
        self.catalogue, self.usage, self._blend = catalogue, usage, blend
        self._trends: dict[tuple[Kind | None, bool], Rows] = {}
        self._orders: dict[tuple[Kind | None, bool], Rows] = {}

    def candidates(self, profile: Profile, wish: Wish) -> Candidates:
        fallback = self.fallback(wish, max(POPULAR, wish.top))
        return candidates_for(profile, self.catalogue, self.usage, fallback, wish)

    def picks(self, profile: Profile, wish: Wish) -> list[Pick]:
        """A score is the estimated chance that the item is the next of the candidates chosen."""
        found = self.candidates(profile, wish)
        if not len(found.rows):
            return []
        # The blend has learnt only from people with a history.
        blend = self._blend if profile.pairs.liked.any() else _UNFITTED
        scores = blend(found.features).astype(float)
        scores += 1e-3 * np.log1p(self.catalogue.uses[found.rows])
        chances = np.exp(scores - scores.max())
        chances = (chances / chances.sum()).round(DECIMALS)
        best = np.argsort(-scores, kind="stable")[: wish.top]
        ordinary = np.zeros(FEATURES, np.float32)
        ordinary[TRENDS] = found.features[:, TRENDS].mean(axis=0)
        effects = scores[best] - blend(np.where(_WITHOUT, found.features[best], ordinary))
        links = _strongest_links(found, best)
        picks = []
        for at, effect in zip(best.tolist(), effects.T.tolist(), strict=True):
            row, own = int(found.rows[at]), links[at]
            known = [*own, _POPULAR] if self._people(row) else list(own)
            known.sort(key=lambda strategy: -effect[strategy])
            told = known[:1] + [x for x in known[1:REASONS] if effect[x] > 0]
            reasons = [
                self._reason(found, own[x], profile) if x in own else self._standing(row)[1]
                for x in told
            ]
            lead = (_STRATEGIES[told[0]], reasons) if told else self._plain(row)
            picks.append(Pick(row, float(chances[at]), *lead))
        return picks

    def popular(self, wish: Wish) -> list[Pick]:
        """By the number of people who chose each item."""
        rows = self._by_people[wish.admits(self.catalogue, self._by_people)][: wish.top].tolist()
        most = self._people(int(self._by_people[0])) if rows else 1
        return [Pick(x, round(self._people(x) / most, DECIMALS), *self._plain(x)) for x in rows]

    def fallback(self, wish: Wish, count: int) -> Rows:
        """The items that trend, then those in most BOMs, then those most like others."""
        key, wanted = (wish.kind, wish.outdated), count + len(wish.excluded)
        if key not in self._trends:
            self._trends[key] = self._trending[self.catalogue.allowed(*key)[self._trending]]
        if len(self._trends[key]) >= wanted:
            return self._trends[key][:wanted]
        if key not in self._orders:
            self._orders[key] = self._order[self.catalogue.allowed(*key)[self._order]]
        return self._orders[key][:wanted]

    @cached_property
    def _trending(self) -> Rows:
        """The start of the order. It is usually enough, and the rest takes a sort of all items."""
        return self.usage.ranking[self.usage.people[self.usage.ranking] > 0].astype(np.int32)

    @cached_property
    def _order(self) -> Rows:
        place = np.full(len(self.catalogue.kinds), len(self.usage.ranking))
        trending = self._trending
        place[trending] = np.arange(len(trending))
        rest = np.flatnonzero(place == len(self.usage.ranking))
        likeness = np.diff(self.catalogue.alike.starts)[rest]
        order = np.argsort(-(self.catalogue.uses[rest] * 1024 + likeness), kind="stable")
        return np.concatenate([trending, rest[order]]).astype(np.int32)

    @cached_property
    def _by_people(self) -> Rows:
        rows = np.flatnonzero(self.usage.people).astype(np.int32)
        return rows[np.argsort(-self.usage.people[rows], kind="stable")]

    def _people(self, row: int) -> int:
        return int(self.usage.people[row]) if row < len(self.usage.people) else 0

    def _plain(self, row: int) -> tuple[Strategy, list[str]]:
        strategy, reason = self._standing(row)
        return strategy, [reason]

    def _standing(self, row: int) -> tuple[Strategy, str]:
        """What can be said for an item whoever asks."""
        if people := self._people(row):
            reason = f"popular: chosen by {wording.count(people, 'person', 'people')}"
            if 0 < (newcomers := int(self.usage.newcomers[row])) < people:
                reason += f", {newcomers:,} of them new to it in the {self._lately}"
            return "popular", reason
        if uses := int(self.catalogue.uses[row]):
            return "frequent", f"used in {wording.count(uses, 'BOM')}"
        return "typical", "from the catalogue: no event or BOM speaks for it yet"

    @cached_property
    def _lately(self) -> str:
        last = datetime.fromtimestamp(max(int(self.usage.times[-1]), 0) / 1000, UTC)
        return f"{RECENT_DAYS} days to {last.date()}"

    def _reason(self, found: Candidates, link: int, profile: Profile) -> str:
        signal, source, place = (
            SIGNALS[found.signals[link]],
            found.sources[link],
            found.places[link],
        )
        if signal == "followed":
            return f"goes with {list(profile.followed)[source]}, which you follow"
        if signal == "in_group":
            people = wording.count(int(self.usage.in_group.counts[place]), "person", "people")
            return f"chosen by {people} with {self.usage.groups[source].replace(':', ' ', 1)}"
        id = self.catalogue.ids[source]
        if signal == "alike":
            return (
                f"described like {id} ({self.catalogue.alike.scores[place]:.2f}), which you chose"
            )
        if signal == "built_with":
            boms = wording.count(int(self.catalogue.built_with.counts[place]), "BOM")
            return f"shares {boms} with {id}, which you chose"
        people = wording.count(int(getattr(self.usage, signal).counts[place]), "person", "people")
        when = " at about the same time" * (signal == "used_around")
        return f"{people} who chose {id}, as you did, also chose it{when}"


def unseen(wish: Wish, profile: Profile, seen: bool = False, dismissed: bool = False) -> Wish:
    """The wish, without what the user has seen or dismissed, unless those are wanted."""
    pairs = profile.pairs
    unwanted = np.where(pairs.dismissed, not dismissed, not seen)
    return replace(wish, excluded=np.concatenate([wish.excluded, pairs.items[unwanted]]))


def _strongest_links(found: Candidates, best: NDArray[np.intp]) -> dict[int, dict[int, int]]:
    """For each of the `best` candidates, the heaviest link of each strategy."""
    is_best = np.zeros(len(found.rows), np.bool_)
    is_best[best] = True
    links = np.flatnonzero(is_best[found.targets])
    links = links[found.weights[links].argsort(kind="stable")]
    strongest: dict[int, dict[int, int]] = {at: {} for at in best.tolist()}
    targets, strategies = found.targets[links], _STRATEGY_OF[found.signals[links]]
    for link, at, strategy in zip(
        links.tolist(), targets.tolist(), strategies.tolist(), strict=True
    ):
        strongest[at][strategy] = link
    return strongest
