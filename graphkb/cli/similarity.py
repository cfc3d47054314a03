"""`build`, `similar`, `item`, `items` and `evaluate similarity`."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from graphkb.api import GraphKB
from graphkb.cli.command import FINDING, AsOf, Top, View, app, command
from graphkb.cli.text import bold, dim, facts, printable, shown, table
from graphkb.results.similarity import Hit, Kind, Measure, Method
from graphkb.results.wording import count
from graphkb.services.arguments import EDGES_PER_ASSEMBLY, EDGES_PER_PART

evaluate = typer.Typer(help="Measure graphkb's methods on your own data.", no_args_is_help=True)
app.add_typer(evaluate, name="evaluate", rich_help_panel=FINDING)

_REASONS_WIDTH = 90
MethodOption = Annotated[Method, typer.Option(help="graphkb's own method, or the paper's.")]
KindOption = Annotated[Kind | None, typer.Option(help="Give only items of this kind.")]


@command()
def build(
    kb: GraphKB,
    full: Annotated[
        bool, typer.Option("--full", help="Refit word weights and topics, and check every edge.")
    ] = False,
    method: MethodOption = "default",
    per_part: Annotated[int, typer.Option(help="Edges for each part.")] = EDGES_PER_PART,
    per_assembly: Annotated[
        int, typer.Option(help="Edges for each assembly or product.")
    ] = EDGES_PER_ASSEMBLY,
) -> View:
    """Write similar items, topics, recommendations and likely suppliers into the graph as edges."""
    report = kb.build(full=full, method=method, per_part=per_part, per_assembly=per_assembly)
    if report.up_to_date:
        return View(report, ["Nothing has changed since the last build."])
    rows = [[x.type, x.added, x.removed, x.unchanged] for x in report.edges]
    summary = (
        f"Built in {report.seconds:.1f} s: {count(report.parts, 'part')} and "
        f"{count(report.assemblies, 'assembly or product', 'assemblies and products')}, "
        f"in {count(report.topics, 'topic')}."
    )
    return View(report, [summary, "", *table(["edges", "added", "removed", "unchanged"], rows)])


@command(table=True)
def similar(
    kb: GraphKB,
    id: Annotated[str, typer.Argument(help="A part, an assembly or a product.")],
    top: Top = 10,
    kind: KindOption = None,
    method: MethodOption = "default",
    by: Annotated[Measure, typer.Option(help="What to rank assemblies by.")] = "ensemble",
    as_of: AsOf = None,
) -> View:
    """Find the parts most like a part, or the assemblies most like an assembly, and say why.

    Example: graphkb similar A-2101 --by structure
    """
    hits = kb.similar(id, top=top, kind=kind, method=method, by=by, as_of=as_of)
    asked = kb.item(id)
    title = f"Like {bold(printable(asked.id))}  {shown(asked.description)}".rstrip()
    return View(
        hits, [title, "", *(hit_lines(hits) if hits else ["Nothing has anything in common."])]
    )


@command()
def item(kb: GraphKB, id: str) -> View:
    """Show one item."""
    found = kb.item(id)
    columns = asdict(found)
    attributes = columns.pop("attributes")
    return View(found, facts(columns | attributes))


@command(table=True)
def items(
    kb: GraphKB,
    kind: KindOption = None,
    filters: Annotated[
        list[str] | None, typer.Option("--filter", help="Such as lifecycle=active.")
    ] = None,
    limit: Annotated[int, typer.Option(help="How many items to give.")] = 100,
    cursor: Annotated[str | None, typer.Option(help="Where the page before ended.")] = None,
) -> View:
    """List the items by id, a page at a time."""
    page = kb.items(kind=kind, filters=filters or (), limit=limit, cursor=cursor)
    rows = [[x.id, x.kind, x.description, x.lifecycle] for x in page.results]
    lines = table(["id", "kind", "description", "lifecycle"], rows) if rows else ["No items."]
    return View(
        page, lines, [f"For more, add --cursor {page.next_cursor}"] * bool(page.next_cursor)
    )


@command(evaluate, "similarity", table=True)
def evaluate_similarity(
    kb: GraphKB,
    families: Annotated[
        Path | None,
        typer.Option(help="A file with the columns id and family. Default: the items' category."),
    ] = None,
    as_of: AsOf = None,
) -> View:
    """Compare structure, content and their ensemble at finding families that you know."""
    scores = kb.evaluate_similarity(families, as_of=as_of)
    rows = [
        [s.method, s.measure, f"{s.nearest_in_family:.3f}", f"{s.r_precision:.3f}"] for s in scores
    ]
    lines = table(["method", "measure", "nearest in family", "R-precision"], rows)
    return View(scores, [*lines, "", f"Over the {scores[0].items:,} items that have a sibling."])


def hit_lines(hits: Sequence[Hit]) -> Iterator[str]:
    for hit in hits:
        maker = " ".join(filter(None, (hit.manufacturer, hit.mpn)))
        state = hit.lifecycle if (hit.lifecycle or "").lower() != "active" else None
        about = [shown(hit.description), *(f"[{shown(tag)}]" for tag in (maker, state) if tag)]
        yield f"{hit.score:.3f}  {bold(printable(hit.id))}  {' '.join(about)}".rstrip()
        together = "; ".join(hit.reasons)
        for reason in [together] if len(together) <= _REASONS_WIDTH else hit.reasons:
            yield dim(f"       {printable(reason)}")
