"""`suppliers …` and `delete suppliers`."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, astuple
from pathlib import Path
from typing import Annotated

import typer

from graphkb.api import GraphKB
from graphkb.cli.command import AsOf, Top, View, app, command, delete, pairs
from graphkb.cli.reading import Columns, Encoding, HeaderRow, Sheet
from graphkb.cli.text import Quantity, bold, dim, facts, printable, shown, some, table
from graphkb.errors import InvalidRequestError
from graphkb.results.sourcing import (
    SOLVER_SECONDS,
    TEAMS,
    THRESHOLD,
    CapabilityMethod,
    Cover,
    MissingCapabilities,
    Objective,
    PairMethod,
    SourceHit,
    SupplierGraph,
    SupplierHit,
    SupplierMeasure,
    SupplierRanking,
)
from graphkb.results.wording import count

suppliers = typer.Typer(help="Find out who can make it.", no_args_is_help=True)
app.add_typer(suppliers, name="suppliers", rich_help_panel="Find suppliers")

Id = Annotated[str, typer.Argument(help="A supplier's id.")]
Method = Annotated[PairMethod, typer.Option(help="graphkb's own method, or one of the paper's.")]
Graph = Annotated[
    SupplierGraph | None, typer.Option(help="The links that GraphSAGE or a baseline works on.")
]
Threshold = Annotated[float, typer.Option(help="The least similarity that links two suppliers.")]


@command(suppliers, "list", table=True)
def list_suppliers(
    kb: GraphKB,
    text: Annotated[str | None, typer.Argument(help="Part of an id or a name.")] = None,
    capability: Annotated[
        list[str] | None, typer.Option(help="Only those that list it. Repeat it for several.")
    ] = None,
    limit: Annotated[int, typer.Option(help="The most rows to give.")] = 100,
    cursor: Annotated[str | None, typer.Option(help="Where the page before ended.")] = None,
) -> View:
    """List suppliers."""
    page = kb.suppliers.find(text, capabilities=capability or (), limit=limit, cursor=cursor)
    rows = [[x.id, x.name, x.link_count, x.item_count, some(x.capabilities)] for x in page.results]
    lines = [*table(["id", "name", "links", "items", "capabilities"], rows)]
    more = f"These are {len(rows):,} of {page.total:,}. For more, add --cursor {page.next_cursor}"
    return View(page, lines or ["There is no such supplier."], [more] * bool(page.next_cursor))


@command(suppliers)
def show(kb: GraphKB, id: Id) -> View:
    """Show one supplier: its capabilities, its links and what it supplies."""
    found = kb.suppliers.show(id)
    own = {name: getattr(found, name) for name in ("id", "name", "capabilities", "links")}
    supply = table(["item", "price", "per", "currency", "days"], [*map(astuple, found.supplies)])
    return View(found, [*facts(found.attributes | own), *[""] * bool(found.supplies), *supply])


@command(suppliers, table=True)
def capabilities(kb: GraphKB) -> View:
    """List the capabilities, with how many suppliers have each."""
    found = kb.suppliers.capabilities()
    lines = [*table(["capability", "suppliers"], [*map(astuple, found)])]
    return View(found, lines or ["No supplier lists a capability."])


@command(suppliers, table=True)
def similar(
    kb: GraphKB,
    id: Id,
    top: Top = 10,
    method: Method = "default",
    graph: Graph = None,
    threshold: Threshold = THRESHOLD,
) -> View:
    """Find alternatives to a supplier, and say what they have in common.

    Example: graphkb suppliers similar FENNIMORE
    """
    found = kb.suppliers.similar(id, top=top, method=method, graph=graph, threshold=threshold)
    return _ranking("Alternatives to", found)


@command(suppliers, table=True)
def links(
    kb: GraphKB,
    id: Id,
    top: Top = 10,
    method: Method = "default",
    graph: Graph = None,
    threshold: Threshold = THRESHOLD,
) -> View:
    """Predict a supplier's links that were not loaded."""
    found = kb.suppliers.links(id, top=top, method=method, graph=graph, threshold=threshold)
    return _ranking("Predicted links of", found)


@command(suppliers, "for", table=True)
def for_item(
    kb: GraphKB,
    item: Annotated[str, typer.Argument(help="An item's id.")],
    top: Top = 10,
    only_new: Annotated[bool, typer.Option("--new", help="Leave out the known sources.")] = False,
) -> View:
    """Find sources for an item: those known, then those that supply similar items.

    Example: graphkb suppliers for P-1089
    """
    found = kb.suppliers.for_item(item, top=top, only_new=only_new)
    lines = [*_hit_lines(found.results)] or ["Nobody supplies anything like it."]
    return View(found, [f"Sources for {bold(printable(found.query))}", "", *lines], found.notes)


@command(suppliers, table=True)
def missing(
    kb: GraphKB,
    id: Annotated[str | None, typer.Argument(help="A supplier's id.")] = None,
    everyone: Annotated[bool, typer.Option("--all", help="Answer for every supplier.")] = False,
    top: Top = 10,
    method: Annotated[
        CapabilityMethod, typer.Option(help="graphkb's own method, or a baseline.")
    ] = "default",
) -> View:
    """Predict the capabilities that a supplier's profile omits."""
    if everyone == (id is not None):
        raise InvalidRequestError("Name one supplier, or give --all.")
    if id is not None:
        found = kb.suppliers.missing(id, top=top, method=method)
        return View(found, _missing_lines([found]), found.notes)
    batch = kb.suppliers.missing_all(top=top, method=method)
    return View(
        batch, _missing_lines(batch), batch[0].notes if batch else ["No supplier is loaded."]
    )


@command(suppliers, table=True)
def score(
    kb: GraphKB,
    file: Annotated[Path, typer.Argument(help="A table with the columns source and target.")],
    method: Method = "default",
    graph: Graph = None,
    threshold: Threshold = THRESHOLD,
    columns: Columns = None,
    sheet: Sheet = None,
    header_row: HeaderRow = None,
    encoding: Encoding = None,
) -> View:
    """Score how likely a link is between each pair of suppliers in a file."""
    found = kb.suppliers.score(
        file,
        method=method,
        graph=graph,
        threshold=threshold,
        columns=pairs("--map", columns),
        sheet=sheet,
        header_row=header_row,
        encoding=encoding,
    )
    rows = [
        [
            x.source,
            x.target,
            Quantity(x.score, decimals=3),
            _standing(x.known),
            "; ".join(x.reasons),
        ]
        for x in found.results
    ]
    return View(found, table(["source", "target", "score", "link", "evidence"], rows), found.notes)


@command(suppliers, table=True)
def cover(
    kb: GraphKB,
    capabilities: Annotated[list[str] | None, typer.Argument(help="What is needed.")] = None,
    bom: Annotated[
        list[str] | None,
        typer.Option(metavar="ITEM", help="Also all that is bought to build this."),
    ] = None,
    without: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Leave this supplier out.")
    ] = None,
    by: Annotated[
        Objective, typer.Option(help="The smallest team, or that whose worst member is best.")
    ] = "size",
    rating: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="What holds the ratings. Default: rating.")
    ] = None,
    lower_is_better: Annotated[
        bool, typer.Option("--lower-is-better", help="The lowest rating is the best.")
    ] = False,
    top: Top = TEAMS,
    seconds: Annotated[float, typer.Option(help="The solver's time limit.")] = SOLVER_SECONDS,
    as_of: AsOf = None,
) -> View:
    """Find teams of suppliers that together offer some capabilities, or supply a BOM.

    Example: graphkb suppliers cover machining plating "gear cutting" --by rating
    """
    found = kb.suppliers.cover(
        capabilities or (),
        bom=bom or (),
        without=without or (),
        by=by,
        rating=rating,
        lower_is_better=lower_is_better,
        top=top,
        seconds=seconds,
        as_of=as_of,
    )
    gaps = [f"Nobody is known to cover: {some(found.uncovered, most=20)}."] * bool(found.uncovered)
    gaps += [f"For {x}, did you mean {shown(near)}?" for x, near in found.near.items()]
    gaps += [f"Predicted for {x}, from similar items: {shown(y)}." for x, y in found.leads.items()]
    return View(found, _team_lines(found), [*gaps, *found.notes])


@command(suppliers, table=True)
def graph(
    kb: GraphKB,
    measure: Annotated[SupplierMeasure, typer.Option(help="How to compare profiles.")] = "jaccard",
    threshold: Threshold = THRESHOLD,
) -> View:
    """Count the edges of the graph that links suppliers with similar capabilities."""
    found = kb.suppliers.graph(measure, threshold=threshold)
    return View(found, facts({name.replace("_", " "): x for name, x in asdict(found).items()}))


@command(delete, "suppliers")
def delete_suppliers(kb: GraphKB, ids: list[str]) -> View:
    """Delete suppliers, with their capabilities, links and supply rows."""
    gone = kb.suppliers.delete(*ids)
    lines = (
        f"{printable(x.id)}: deleted, with {count(x.capabilities, 'capability', 'capabilities')}, "
        f"{count(x.links, 'link')} and {count(x.supply_rows, 'supply row')}."
        for x in gone
    )
    return View(gone, lines)


def _ranking(title: str, found: SupplierRanking) -> View:
    lines = [*_hit_lines(found.results)] or ["No other supplier has anything in common with it."]
    return View(found, [f"{title} {bold(printable(found.query))}", "", *lines], found.notes)


def _hit_lines(hits: Sequence[SupplierHit | SourceHit]) -> Iterator[str]:
    for hit in hits:
        about = [shown(hit.name), *(_terms(hit) if isinstance(hit, SourceHit) else ())]
        yield "  ".join([f"{hit.score:.3f}", bold(printable(hit.id)), *filter(None, about)])
        yield from (dim(f"       {printable(reason)}") for reason in hit.reasons)


def _terms(hit: SourceHit) -> Iterator[str]:
    yield f"[{_standing(hit.known)}]"
    if hit.price is not None:
        per = hit.price_unit and f"per {hit.price_unit}"
        yield " ".join(filter(None, map(shown, (hit.price, hit.currency, per))))
    if hit.lead_time_days is not None:
        yield f"{shown(hit.lead_time_days)} days"


def _standing(is_known: bool) -> str:
    return "known" if is_known else "predicted"


def _missing_lines(batch: Sequence[MissingCapabilities]) -> Iterator[str]:
    for at, found in enumerate(batch):
        yield from [""] * bool(at)
        yield f"Predicted for {bold(printable(found.query))}, which does not list them"
        rows = [[Quantity(x.score, decimals=3), x.id, "; ".join(x.reasons)] for x in found.results]
        yield from table(["score", "capability", "evidence"], rows) if rows else ["Nothing."]


def _team_lines(found: Cover) -> Iterator[str]:
    yield f"{len(found.needed) - len(found.uncovered):,} of {len(found.needed):,} can be covered."
    for number, team in enumerate(found.results, 1):
        proof = "proved best" if number == 1 else "proved next best"
        proof = proof if team.proved_best else "not proved best"
        yield from ("", f"Team {number}: {count(team.size, 'supplier')}, {proof}")
        rows = [[x.id, x.name, x.rating, some(x.covers)] for x in team.members]
        yield from table(["supplier", "name", "rating", "covers"], rows)
        yield from (dim(printable(reason)) for reason in team.reasons[team.size :])
