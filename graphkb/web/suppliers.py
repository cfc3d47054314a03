"""Routes for suppliers. An id may hold a slash, so it is always in the query."""

from typing import Annotated, Any

from pydantic import Field

from graphkb.api import GraphKB
from graphkb.results.sourcing import (
    SOLVER_SECONDS,
    TEAMS,
    THRESHOLD,
    Capability,
    CapabilityMethod,
    Cover,
    Experiment,
    GraphStatistics,
    MissingCapabilities,
    Objective,
    PairMethod,
    PairScores,
    Sources,
    Supplier,
    SupplierDeletion,
    SupplierEvaluation,
    SupplierGraph,
    SupplierList,
    SupplierMeasure,
    SupplierRanking,
)
from graphkb.services.arguments import MAX_PAGE, MAX_TOP
from graphkb.web.access import Permission
from graphkb.web.routes import FILLED, Arguments, AsOf, Cursor, TableArguments, route

MAX_PAIRS = 10_000
MAX_SOLVER_SECONDS = 60


class OneSupplier(Arguments):
    id: str


class Wanted(TableArguments):
    q: str | None = Field(None, description="Part of an id or a name.")
    capability: list[str] = Field([], description="Only those that list it. Repeat it for several.")
    limit: int = Field(100, ge=1, le=MAX_PAGE)
    cursor: Cursor = None


class Ranked(TableArguments):
    top: int = Field(10, ge=1, le=MAX_TOP, description="How many results to give.")


class Thresholded(TableArguments):
    threshold: float = Field(THRESHOLD, description="The least similarity that links two.")


class Scoring(Thresholded):
    method: PairMethod = Field("default", description="graphkb's own, or one of the paper's.")
    graph: SupplierGraph | None = Field(None, description="What GraphSAGE or a baseline works on.")


class Alike(Ranked, Scoring):
    id: str = Field(description="A supplier.")


class ForItem(Ranked):
    id: str = Field(description="An item.")
    only_new: bool = Field(False, description="Leave out the known sources.")


class AllMissing(Ranked):
    method: CapabilityMethod = Field("default", description="graphkb's own, or a baseline.")


class Missing(AllMissing):
    id: str = Field(description="A supplier.")


class SupplierPairs(Arguments):
    pairs: list[Annotated[dict[str, str], FILLED]] = Field(
        min_length=1, max_length=MAX_PAIRS, description="Each has a `source` and a `target`."
    )


class Need(TableArguments):
    capability: list[str] = Field([], description="Repeat it for several.")
    bom: list[str] = Field([], description="Also all that is bought to build this item.")
    without: list[str] = Field([], description="Leave this supplier out.")
    by: Objective = Field("size", description="The smallest team, or the best worst member.")
    rating: str | None = Field(None, description="The attribute that holds the ratings.")
    lower_is_better: bool = False
    top: int = Field(TEAMS, description="How many teams to give.")
    seconds: float = Field(SOLVER_SECONDS, le=MAX_SOLVER_SECONDS, description="The time limit.")
    as_of: AsOf = None


class Measured(Thresholded):
    measure: SupplierMeasure = "jaccard"


class Trial(Measured):
    experiment: Experiment = Field(description="One at a time, since each trains models.")


def _options(arguments: TableArguments, *others: str) -> dict[str, Any]:
    return arguments.model_dump(exclude={"format", *others})


@route("GET", "/suppliers", Permission.READ)
def list_suppliers(kb: GraphKB, arguments: Wanted) -> SupplierList:
    """One page of suppliers."""
    page = _options(arguments, "q", "capability")
    return kb.suppliers.find(arguments.q, capabilities=arguments.capability, **page)


@route("DELETE", "/suppliers", Permission.WRITE)
def delete_supplier(kb: GraphKB, arguments: OneSupplier) -> list[SupplierDeletion]:
    """Delete a supplier, with its capabilities, links and supply rows."""
    return kb.suppliers.delete(arguments.id)


@route("GET", "/suppliers/show", Permission.READ)
def show_supplier(kb: GraphKB, arguments: OneSupplier) -> Supplier:
    """One supplier, with its capabilities, its links and what it supplies."""
    return kb.suppliers.show(arguments.id)


@route("GET", "/suppliers/capabilities", Permission.READ)
def list_capabilities(kb: GraphKB, arguments: TableArguments) -> list[Capability]:
    """Every capability, the commonest first."""
    return kb.suppliers.capabilities()


@route("GET", "/suppliers/similar", Permission.READ)
def similar_suppliers(kb: GraphKB, arguments: Alike) -> SupplierRanking:
    """Alternatives to a supplier."""
    return kb.suppliers.similar(**_options(arguments))


@route("GET", "/suppliers/links", Permission.READ)
def predicted_links(kb: GraphKB, arguments: Alike) -> SupplierRanking:
    """The likeliest links of a supplier that were not loaded."""
    return kb.suppliers.links(**_options(arguments))


@route("POST", "/suppliers/score", Permission.READ)
def score_pairs(kb: GraphKB, arguments: Scoring, body: SupplierPairs) -> PairScores:
    """How likely a link is for each pair. It writes nothing."""
    return kb.suppliers.score(body.pairs, **_options(arguments))


@route("GET", "/suppliers/for", Permission.READ)
def suppliers_for(kb: GraphKB, arguments: ForItem) -> Sources:
    """An item's known sources, and then who supplies similar items."""
    return kb.suppliers.for_item(**_options(arguments))


@route("GET", "/suppliers/missing", Permission.READ)
def missing_capabilities(kb: GraphKB, arguments: Missing) -> MissingCapabilities:
    """The capabilities that a supplier's profile most probably omits."""
    return kb.suppliers.missing(**_options(arguments))


@route("GET", "/suppliers/missing-all", Permission.READ)
def all_missing_capabilities(kb: GraphKB, arguments: AllMissing) -> list[MissingCapabilities]:
    """The same for every supplier."""
    return kb.suppliers.missing_all(**_options(arguments))


@route("GET", "/suppliers/cover", Permission.READ)
def cover(kb: GraphKB, arguments: Need) -> Cover:
    """Teams of suppliers that together offer some capabilities, or supply a BOM."""
    return kb.suppliers.cover(arguments.capability, **_options(arguments, "capability"))


@route("GET", "/suppliers/graph", Permission.READ)
def supplier_graph(kb: GraphKB, arguments: Measured) -> GraphStatistics:
    """The size of the graph that links suppliers with similar capabilities."""
    return kb.suppliers.graph(**_options(arguments))


@route("GET", "/suppliers/evaluate", Permission.READ)
def evaluate_suppliers(kb: GraphKB, arguments: Trial) -> SupplierEvaluation:
    """Hide some of what is known, and score each method at finding it. It takes many seconds."""
    swept = [] if arguments.experiment == "thresholds" else [arguments.threshold]
    return kb.suppliers.evaluate(
        arguments.experiment, measures=[arguments.measure], thresholds=swept
    )
