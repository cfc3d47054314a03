"""`kb.cases`: from a customer's requirements to past designs."""

from collections.abc import Mapping, Sequence
from typing import Any

from graphkb.api.sources import Rows, as_source
from graphkb.ingest.source import ReadOptions, Source
from graphkb.results.cases import (
    CaseBase,
    CaseChanges,
    CaseMatch,
    CaseScore,
    CaseWeights,
    Weighting,
)
from graphkb.services.workspace import Workspace

Weights = Weighting | Mapping[str, float]


class Cases:
    """The case bases of one graph. `kb.load("cases", file, base=…, solution=…)` makes one."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def bases(self, base: str | None = None) -> list[CaseBase]:
        """Every base, or one, with its columns' types, units, ranges and choices."""
        from graphkb.services.case_bases import list_bases

        return list_bases(self._workspace, base)

    def match(
        self,
        base: str,
        requirements: Mapping[str, Any] | Sequence[str] | str,
        *,
        top: int = 10,
        weights: Weights = "default",
        distinct: bool = False,
        decimal: str | None = None,
    ) -> CaseMatch:
        """The nearest cases and a proposal, for `["load>=500kg", "mobile=yes"]` or
        `{"load": ">=500kg", "mobile": True}`.

        `weights` is a method, or your own by attribute. `distinct` lists identical cases once.
        """
        from graphkb.services import case_bases, case_matching, case_requests

        opened = case_bases.open_base(self._workspace, base)
        mark = ReadOptions(decimal=decimal).decimal
        asked = case_requests.from_requirements(opened, requirements, mark)
        wishes = case_matching.Wishes(top, weights, distinct)
        return case_matching.match(self._workspace, opened, [asked], wishes)[0]

    def match_all(
        self,
        base: str,
        source: Source | Rows,
        *,
        top: int = 10,
        weights: Weights = "default",
        distinct: bool = False,
        **options: Any,
    ) -> list[CaseMatch]:
        """The same for each row of a table, in order. `options` are as for `load`."""
        from graphkb.services import case_bases, case_matching, case_requests

        opened = case_bases.open_base(self._workspace, base)
        requests = case_requests.from_file(opened, as_source(source), ReadOptions(**options))
        wishes = case_matching.Wishes(top, weights, distinct)
        return case_matching.match(self._workspace, opened, requests, wishes)

    def retain(
        self,
        base: str,
        case: Mapping[str, Any],
        *,
        revise: bool = False,
        decimal: str | None = None,
        clear_blanks: bool = False,
    ) -> CaseChanges:
        """Add a solved case, which may name its `id` and `item`. `revise` may change one.

        None clears a stored value, and so does a blank text with `clear_blanks`.
        """
        from graphkb.services.case_loading import retain

        options = ReadOptions(decimal=decimal, clear_blanks=clear_blanks)
        return retain(self._workspace, base, case, revise, options)

    def weights(self, base: str) -> CaseWeights:
        """Each attribute's weight by each method, and which method is in use."""
        from graphkb.services.case_bases import open_base
        from graphkb.services.case_upkeep import weights_of

        return weights_of(open_base(self._workspace, base))

    def set_weights(self, base: str, weights: Weights) -> CaseWeights:
        """Use a method or your own weights from now on. `default` lets cross-validation choose."""
        from graphkb.services.case_upkeep import set_weights

        return set_weights(self._workspace, base, weights)

    def learn(self, base: str) -> CaseWeights:
        """Learn the weights again now. Loads do that by themselves."""
        from graphkb.services.case_upkeep import learn

        return learn(self._workspace, base)

    def evaluate(self, base: str, *, folds: int = 5, group: str | None = None) -> list[CaseScore]:
        """Cross-validate each weighting and the proposal. A `group` column keeps cases together."""
        from graphkb.services.case_upkeep import evaluate

        return evaluate(self._workspace, base, folds, group)

    def delete(self, base: str, *ids: str) -> CaseChanges:
        """Delete these cases. Their items stay."""
        from graphkb.services.case_upkeep import delete_cases

        return delete_cases(self._workspace, base, ids)

    def delete_base(self, base: str) -> CaseChanges:
        """Delete a base with all its cases. The answer describes it as it was."""
        from graphkb.services.case_upkeep import delete_base

        return delete_base(self._workspace, base)
