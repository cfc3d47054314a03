"""The methods of `GraphKB` that recommend."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from graphkb.api.sources import Rows, as_source
from graphkb.ingest.source import LookupReadOptions, Source
from graphkb.recommend.tags import NEIGHBOURS, THETA
from graphkb.services.workspace import Workspace

if TYPE_CHECKING:
    from graphkb.results.activity import (
        Addition,
        Recommendation,
        Recommendations,
        Recommender,
        RecommenderEvaluation,
    )
    from graphkb.results.similarity import Kind


class Recommending:
    _workspace: Workspace

    def recommend(
        self,
        user: str,
        *,
        top: int = 10,
        kind: Kind | None = None,
        exclude: Sequence[str] = (),
        include_seen: bool = False,
        include_dismissed: bool = False,
        include_obsolete: bool = False,
        method: Recommender = "default",
        neighbours: int = NEIGHBOURS,
        theta: float = THETA,
    ) -> list[Recommendation]:
        """What a user is likely to want next, and why. An unknown user is a new one.

        `neighbours` and `theta` are the k and θ of the paper's methods.
        """
        from graphkb.services.recommending import Request, recommend

        included = (include_seen, include_dismissed, include_obsolete)
        request = Request(top, kind, exclude, *included, method, neighbours, theta)
        return recommend(self._workspace, user, request)

    def recommend_all(self, **options: Any) -> list[Recommendations]:
        """The same for every user, by id. `options` are those of `recommend`."""
        from graphkb.services.recommending import Request, recommend_all

        return recommend_all(self._workspace, Request(**options))

    def complete(
        self,
        *items: str,
        bom: str | None = None,
        file: Source | Rows | None = None,
        name: str | None = None,
        top: int = 10,
        kind: Kind | None = None,
        exclude: Sequence[str] = (),
        include_obsolete: bool = False,
        **options: Any,
    ) -> list[Addition]:
        """What usually goes with a draft BOM: some `items`, a stored `bom`, or a `file`.

        `name` says what the draft is to be. `options` say how to read the file, as for `load`.
        """
        from graphkb.services.completing import Draft, complete_draft
        from graphkb.services.recommending import Request

        draft = Draft(items, bom, None if file is None else as_source(file), name)
        request = Request(top, kind, exclude, include_obsolete=include_obsolete)
        return complete_draft(self._workspace, draft, request, LookupReadOptions(**options))

    def evaluate_recommend(
        self, *, top: int = 10, held_out: float = 0.15, users: int = 2000, sweeps: bool = True
    ) -> RecommenderEvaluation:
        """Score each method on the latest `held_out` share of the events, for up to `users`."""
        from graphkb.services.recommender_evaluation import evaluate_recommend

        return evaluate_recommend(self._workspace, top, held_out, users, sweeps)
