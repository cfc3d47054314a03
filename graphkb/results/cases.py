"""Case bases, and the answers that come from them."""

from dataclasses import dataclass, field
from typing import Literal

from graphkb.results.changes import ValueChange

ColumnType = Literal["number", "choice", "yes-no", "ignore"]
Weighting = Literal[
    "default",
    "tuned",
    "sensitivity",
    "activity",
    "saliency",
    "relevance",
    "combined",
    "equal",
    "own",
]
Value = bool | float | str | None


@dataclass(frozen=True, slots=True)
class CaseColumn:
    """`low` and `high` span the cases' numbers, in `unit`. `missing` counts the cases without a
    value. `reason` says why an ignored column is kept only to be shown."""

    name: str
    type: ColumnType
    unit: str | None = None
    low: float | None = None
    high: float | None = None
    choices: list[str] = field(default_factory=list)
    missing: int | None = None
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class CaseBase:
    """`weighting` is the one that a request gets unless it names another."""

    name: str
    cases: int
    attributes: list[CaseColumn]
    solutions: list[CaseColumn]
    ignored: list[CaseColumn]
    weighting: str | None


@dataclass(frozen=True, slots=True)
class CaseChanges:
    """What a write did, and the base as it left it. `ids` names the first of the cases given.

    `value_changes`, `values_changed` and `values_cleared` are as in `LoadReport`.
    """

    base: CaseBase
    ids: list[str]
    created: int = 0
    updated: int = 0
    unchanged: int = 0
    removed: int = 0
    learnt: bool = False
    value_changes: list[ValueChange] = field(default_factory=list)
    values_changed: int = 0
    values_cleared: int = 0


@dataclass(frozen=True, slots=True)
class AttributeDifference:
    """`difference` is the case's number less the wanted one. `share` is the attribute's part of
    the squared distance, and `weight` its part of the weights of what was asked."""

    attribute: str
    wanted: Value
    found: Value
    difference: float | None
    unit: str | None
    weight: float
    share: float


@dataclass(frozen=True, slots=True)
class CaseHit:
    """A past case. `score` is 1 / (1 + `distance`), and `values` has all its other columns.

    `item` is what was built, and `cost` is today's cost of its BOM. That is `cost_incomplete` if
    it leaves out parts with no cost or quantity. `identical` counts the other cases with the same
    requirements and solutions.
    """

    id: str
    score: float
    reasons: list[str]
    distance: float
    solution: dict[str, Value]
    differences: list[AttributeDifference]
    values: dict[str, Value]
    identical: int
    item: str | None = None
    description: str | None = None
    cost: float | None = None
    currency: str | None = None
    cost_incomplete: bool = False


@dataclass(frozen=True, slots=True)
class ProposalRange:
    """From `low` to `high`, or one of `choices`. Ranges made in this way held the share
    `coverage` of the base's own cases, when those were held out."""

    coverage: float
    low: float | None = None
    high: float | None = None
    choices: list[Value] = field(default_factory=list)
    unit: str | None = None


@dataclass(frozen=True, slots=True)
class CaseMatch:
    """The answer to one request. `outside` names the attributes in which it is beyond all past
    cases, and `warnings` says how."""

    query: str
    proposal: dict[str, Value]
    ranges: dict[str, ProposalRange]
    outside: list[str]
    warnings: list[str]
    weighting: str
    results: list[CaseHit]


@dataclass(frozen=True, slots=True)
class AttributeWeight:
    """An attribute's weight by each method. `default` repeats the one in use."""

    attribute: str
    default: float
    tuned: float
    sensitivity: float
    activity: float
    saliency: float
    relevance: float
    combined: float
    equal: float
    own: float | None = None


@dataclass(frozen=True, slots=True)
class CaseWeights:
    """`errors` are cross-validated, as multiples of the error of equal weights. `changed` counts
    the cases written or deleted since the weights were learnt from `learnt_from` of them."""

    results: list[AttributeWeight]
    base: str
    weighting: str
    chosen_by: Literal["cross-validation", "user", "default"]
    errors: dict[str, float]
    learnt_from: int
    changed: int


@dataclass(frozen=True, slots=True)
class CaseScore:
    """One method on one solution. `error` is the mean absolute error, or the share of wrong
    choices, and `relative` divides it by that of equal weights. For the proposal, `coverage` is
    the share of held-out cases within a range that stated `stated_coverage`."""

    solution: str
    method: str
    error: float
    relative: float | None
    cases: int
    stated_coverage: float | None = None
    coverage: float | None = None
