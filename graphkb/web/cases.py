"""Routes for case bases."""

from typing import Any

from pydantic import Field, StrictBool

from graphkb.api import GraphKB
from graphkb.results.cases import (
    CaseBase,
    CaseChanges,
    CaseMatch,
    CaseScore,
    CaseWeights,
    Weighting,
)
from graphkb.services.arguments import MAX_TOP
from graphkb.web.access import Permission
from graphkb.web.routes import Arguments, TableArguments, route

MAX_REQUESTS = 1000
MAX_BATCH_TOP = 100
Row = dict[str, StrictBool | int | float | str | None]


class AnyBase(Arguments):
    base: str | None = Field(None, description="Give only this base.")


class OneBase(Arguments):
    base: str = Field(description="The case base.")


class BaseTable(OneBase, TableArguments):
    pass


class Matching(BaseTable):
    top: int = Field(10, ge=1, le=MAX_BATCH_TOP, description="How many cases to give.")
    distinct: bool = Field(False, description="List identical cases once.")
    decimal: str | None = Field(None, description="The decimal mark, where 1,500 could be either.")

    def options(self) -> dict[str, Any]:
        return self.model_dump(include={"top", "distinct", "decimal"})


class OneRequest(Matching):
    top: int = Field(10, ge=1, le=MAX_TOP, description="How many cases to give.")
    require: list[str] = Field(description="Such as `width=1.5m` or `load>=500kg`.")
    weights: Weighting = "default"


class Weights(Arguments):
    weights: Weighting | dict[str, float] = Field(description="A method, or one by attribute.")


class Requests(Weights):
    weights: Weighting | dict[str, float] = "default"
    requests: list[Row] = Field(
        min_length=1, max_length=MAX_REQUESTS, description="Values by attribute, such as `>=500kg`."
    )


class Solved(Arguments):
    case: Row = Field(description="Requirements and solutions, and perhaps `id` and `item`.")
    revise: bool = Field(False, description="Change the case of this id.")


class Retaining(OneBase):
    clear_blanks: bool = Field(False, description="A blank text clears the stored value.")


class SomeCases(OneBase):
    id: list[str]


class Folds(BaseTable):
    folds: int = Field(5, description="How many parts to hold out in turn.")
    group: str | None = Field(None, description="A column whose groups are held out whole.")


@route("GET", "/cases/bases", Permission.READ)
def case_bases(kb: GraphKB, arguments: AnyBase) -> list[CaseBase]:
    """The case bases, with their columns' types, units, ranges and choices."""
    return kb.cases.bases(arguments.base)


@route("GET", "/cases/match", Permission.READ)
def match_case(kb: GraphKB, arguments: OneRequest) -> list[CaseMatch]:
    """The past cases nearest to some requirements, and a proposal."""
    base, weights = arguments.base, arguments.weights
    return [kb.cases.match(base, arguments.require, weights=weights, **arguments.options())]


@route("POST", "/cases/match", Permission.READ)
def match_cases(kb: GraphKB, arguments: Matching, body: Requests) -> list[CaseMatch]:
    """The same for each of several requests, in order. It writes nothing."""
    base, weights = arguments.base, body.weights
    return kb.cases.match_all(base, body.requests, weights=weights, **arguments.options())


@route("POST", "/cases/retain", Permission.WRITE)
def retain_case(kb: GraphKB, arguments: Retaining, body: Solved) -> CaseChanges:
    """Add a solved case."""
    return kb.cases.retain(
        arguments.base, body.case, revise=body.revise, clear_blanks=arguments.clear_blanks
    )


@route("GET", "/cases/weights", Permission.READ)
def case_weights(kb: GraphKB, arguments: BaseTable) -> CaseWeights:
    """Each attribute's weight by each method."""
    return kb.cases.weights(arguments.base)


@route("PUT", "/cases/weights", Permission.WRITE)
def set_case_weights(kb: GraphKB, arguments: OneBase, body: Weights) -> CaseWeights:
    """Choose the weights that a base uses."""
    return kb.cases.set_weights(arguments.base, body.weights)


@route("POST", "/cases/learn", Permission.WRITE)
def learn_cases(kb: GraphKB, arguments: OneBase) -> CaseWeights:
    """Learn the weights again now."""
    return kb.cases.learn(arguments.base)


@route("GET", "/cases/evaluate", Permission.READ)
def evaluate_cases(kb: GraphKB, arguments: Folds) -> list[CaseScore]:
    """Cross-validate each weighting and the proposal. It takes some seconds."""
    return kb.cases.evaluate(arguments.base, folds=arguments.folds, group=arguments.group)


@route("DELETE", "/cases", Permission.WRITE)
def delete_cases(kb: GraphKB, arguments: SomeCases) -> CaseChanges:
    """Delete cases. The items that they led to stay."""
    return kb.cases.delete(arguments.base, *arguments.id)


@route("DELETE", "/cases/bases", Permission.WRITE)
def delete_case_base(kb: GraphKB, arguments: OneBase) -> CaseChanges:
    """Delete a base and all its cases."""
    return kb.cases.delete_base(arguments.base)
