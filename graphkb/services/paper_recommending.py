"""Putting together what the paper's recommender needs."""

from collections.abc import Sequence
from datetime import date
from functools import cache, cached_property, lru_cache

from graphkb.recommend.catalogue import Pick
from graphkb.recommend.frequent import frequent_sets
from graphkb.recommend.log import Events, Pairs
from graphkb.recommend.paper import Paper
from graphkb.services.activity import Trained
from graphkb.services.catalogues import forest_rows, lines_in_force
from graphkb.services.interests import ItemTags, Shares, explicit_tags, shares_of
from graphkb.services.progress import tracked
from graphkb.services.similarity import BUILT_KINDS
from graphkb.services.workspace import Workspace
from graphkb.similarity.segment import KINDS
from graphkb.store import items, users

LEAST_THETA = 0.05
_NEAREST = 50


class PaperData:
    """The tags of the users who made `log`, who are numbered as `people` are."""

    def __init__(
        self, workspace: Workspace, trained: Trained, log: Events, people: Sequence[str]
    ) -> None:
        self._workspace, self._head, self._catalogue = workspace, trained.head, trained.catalogue
        self._log, self._people = log, people
        self._tags: dict[int, tuple[str, ...]] = {}
        self.similar = lru_cache(50_000)(self._similar)
        self.paper = lru_cache(4)(self._paper)
        self.frequent = cache(self._frequent)

    @classmethod
    def of(cls, workspace: Workspace, trained: Trained) -> PaperData:
        if cls not in trained.notes:
            trained.notes[cls] = cls(workspace, trained, trained.log, trained.users.tolist())
        data: PaperData = trained.notes[cls]
        return data

    @cached_property
    def pairs(self) -> Pairs:
        return Pairs.of(self._log)

    @cached_property
    def shares(self) -> list[Shares]:
        """Each user's tags, down to the least θ."""
        self.tags_of(sorted(set(self.pairs.items.tolist())))
        found = users.fetch(self._workspace.db, self._people)
        explicit = explicit_tags(self._workspace, [found.get(x, {"id": x}) for x in self._people])
        numbers = range(len(self._people))
        return [
            self.shares_of(self.pairs.of_user(user), explicit[user])
            for user in tracked(
                numbers, self._workspace.progress, "Finding interests", len(numbers)
            )
        ]

    def shares_of(self, pairs: Pairs, explicit: Sequence[str]) -> Shares:
        return shares_of(pairs, self.tags_of(pairs.items.tolist()), explicit, LEAST_THETA)

    def tags_of(self, rows: Sequence[int]) -> list[tuple[str, ...]]:
        if unread := [row for row in rows if row not in self._tags]:
            ids = [self._catalogue.ids[row] for row in unread]
            found = self._workspace.memory(ItemTags).of(self._head, ids)
            self._tags.update(zip(unread, found, strict=True))
        return [self._tags[row] for row in rows]

    def _paper(self, theta: float) -> Paper:
        interests = [above(shares, theta) for shares in self.shares]
        return Paper(
            self._catalogue, self.pairs, interests, self.similar, self.tags_of, self.frequent
        )

    def _similar(self, row: int) -> list[tuple[int, float]]:
        """By the paper's measures: word counts for a part, the ensemble for an item with a BOM."""
        ids, indexes = self._catalogue.ids, self._workspace.indexes
        id, ranking = ids[row], None
        if self._catalogue.kinds[row] > KINDS.index("part"):
            index = indexes.assemblies("paper", date.today(), self._head)
            if (own := index.ids.find(id)) is not None:
                nearest = index.nearest(own, _NEAREST, "ensemble", BUILT_KINDS)
                ranking = [(index.ids[other.row], other.score) for other in nearest]
        if ranking is None:
            item = items.fetch(self._workspace.db, [id]).get(id, {"id": id})
            ranking = indexes.items("paper", self._head).similar(item, _NEAREST, KINDS)
        return [(at, score) for other, score in ranking if (at := ids.find(other)) is not None]

    def _frequent(self) -> list[Pick]:
        forest = self._workspace.indexes.forest(self._head)
        parents, children, lines = lines_in_force(forest, forest_rows(forest, self._catalogue.ids))
        columns = (x.tolist() for x in (parents, children, forest.quantities[lines]))
        return frequent_sets(self._catalogue, self._log, zip(*columns, strict=True))


def above(shares: Shares, theta: float) -> list[str]:
    return [tag for tag, share in shares.items() if share >= theta]
