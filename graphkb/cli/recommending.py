"""`recommend`, `complete` and `evaluate recommend`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from graphkb.api import GraphKB
from graphkb.cli.command import Top, View, command, pairs
from graphkb.cli.reading import Columns, Encoding, HeaderRow, Profile, Sheet
from graphkb.cli.similarity import KindOption, evaluate, hit_lines
from graphkb.cli.text import bold, printable, shown, table
from graphkb.errors import InvalidRequestError, UnknownUserError
from graphkb.recommend.tags import NEIGHBOURS, THETA
from graphkb.results.activity import Recommendation, Recommender, RecommenderEvaluation
from graphkb.results.charts import Bars, Chart, Lines
from graphkb.results.wording import count

Exclude = Annotated[list[str] | None, typer.Option(metavar="ID", help="Leave this item out.")]
Obsolete = Annotated[bool, typer.Option("--include-obsolete", help="Also outdated items.")]


@command(table=True)
def recommend(
    kb: GraphKB,
    user: Annotated[str | None, typer.Argument(help="An engineer's id.")] = None,
    everyone: Annotated[bool, typer.Option("--all", help="For every user.")] = False,
    top: Top = 10,
    kind: KindOption = None,
    exclude: Exclude = None,
    include_seen: Annotated[bool, typer.Option("--include-seen", help="Also seen items.")] = False,
    include_dismissed: Annotated[
        bool, typer.Option("--include-dismissed", help="Also dismissed items.")
    ] = False,
    include_obsolete: Obsolete = False,
    method: Annotated[
        Recommender, typer.Option(help="graphkb's blend, the paper's switch, or one strategy.")
    ] = "default",
    neighbours: Annotated[int, typer.Option(help="The paper's k.")] = NEIGHBOURS,
    theta: Annotated[float, typer.Option(help="The paper's interest threshold.")] = THETA,
) -> View:
    """Recommend parts and assemblies to an engineer, and say why.

    Example: graphkb recommend hydraulics-1 --kind assembly
    """
    if everyone == (user is not None):
        raise InvalidRequestError("Name one user, or give --all.")
    options: dict[str, Any] = {
        "top": top,
        "kind": kind,
        "exclude": exclude or (),
        "include_seen": include_seen,
        "include_dismissed": include_dismissed,
        "include_obsolete": include_obsolete,
        "method": method,
        "neighbours": neighbours,
        "theta": theta,
    }
    if user is None:
        batch = kb.recommend_all(**options)
        lines = (line for x in batch for line in (*_listed(f"For {x.query}", x.results), ""))
        return View(batch, lines if batch else ["There are no users. Load users or events."])
    hits = kb.recommend(user, **options)
    return View(hits, _listed(f"For {user}", hits), _if_unknown(kb, user))


@command(table=True)
def complete(
    kb: GraphKB,
    items: Annotated[list[str] | None, typer.Argument(help="What the draft has so far.")] = None,
    bom: Annotated[
        str | None, typer.Option(metavar="ID", help="A stored BOM as the draft.")
    ] = None,
    file: Annotated[Path | None, typer.Option(help="A BOM file as the draft.")] = None,
    name: Annotated[str | None, typer.Option(help="What the draft is to be.")] = None,
    top: Top = 10,
    kind: KindOption = None,
    exclude: Exclude = None,
    include_obsolete: Obsolete = False,
    columns: Columns = None,
    sheet: Sheet = None,
    header_row: HeaderRow = None,
    profile: Profile = None,
    encoding: Encoding = None,
) -> View:
    """What else does this BOM need? Suggest the parts and sub-assemblies that usually go with it.

    Example: graphkb complete --file draft.xlsx
    """
    additions = kb.complete(
        *(items or ()),
        bom=bom,
        file=file,
        name=name,
        top=top,
        kind=kind,
        exclude=exclude or (),
        include_obsolete=include_obsolete,
        columns=pairs("--map", columns),
        sheet=sheet,
        header_row=header_row,
        profile=profile,
        encoding=encoding,
    )
    amounts = (f"{shown(x.quantity)} {x.unit or ''}".strip() for x in additions)
    hits = [
        replace(x, reasons=[*x.reasons, f"quantity there: {amount}"] if x.quantity else x.reasons)
        for x, amount in zip(additions, amounts, strict=True)
    ]
    return View(additions, _listed("Usually goes with it", hits))


@command(evaluate, "recommend", table=True, plot=True)
def evaluate_recommend(
    kb: GraphKB,
    top: Annotated[int, typer.Option(help="The length of the lists.")] = 10,
    held_out: Annotated[float, typer.Option(help="The share of events to foresee.")] = 0.15,
    users: Annotated[int, typer.Option(help="The most users to score.")] = 2000,
    sweeps: Annotated[bool, typer.Option(help="Also vary the paper's k and θ.")] = True,
) -> View:
    """Compare the recommenders on your own events, split by time."""
    found = kb.evaluate_recommend(top=top, held_out=held_out, users=users, sweeps=sweeps)
    return View(found, _evaluation(found), found.notes, _charts(found))


def _listed(title: str, hits: Sequence[Recommendation]) -> Iterator[str]:
    yield bold(printable(title))
    labelled = [
        hit
        if hit.reasons[0].startswith(hit.strategy)
        else replace(hit, reasons=[f"{hit.strategy}: {hit.reasons[0]}", *hit.reasons[1:]])
        for hit in hits
    ]
    yield from hit_lines(labelled) if hits else ["There is nothing to suggest."]


def _if_unknown(kb: GraphKB, user: str) -> list[str]:
    try:
        kb.users.show(user)
    except UnknownUserError as error:
        return [f"{error} This is what a new user gets."]
    return []


def _evaluation(found: RecommenderEvaluation) -> Iterator[str]:
    headings = ["method", "k", "θ", f"recall@{found.top}", f"NDCG@{found.top}", "coverage", "MAE"]
    for sweep in dict.fromkeys(score.sweep for score in found.results):
        rows = [
            [
                x.method,
                x.neighbours,
                x.theta,
                *(f"{v:.3f}" for v in (x.recall, x.ndcg, x.coverage, x.mae)),
            ]
            for x in found.results
            if x.sweep == sweep
        ]
        yield from (*table(headings, rows), "")
    yield (
        f"Learnt from {count(found.earlier_events, 'event')} before {found.split[:16]} UTC, and "
        f"scored on the items that were new to {count(found.users, 'user')} after."
    )


def _charts(found: RecommenderEvaluation) -> list[Chart]:
    plain = [score for score in found.results if not score.sweep]
    methods: list[str] = [score.method for score in plain]
    ranking = {"recall": [x.recall for x in plain], "NDCG": [x.ndcg for x in plain]}
    first: list[Chart] = [Bars("Ranking", f"at {found.top}", methods, ranking)]
    second: list[Chart] = [Bars("Rating error", "MAE", methods, {"MAE": [x.mae for x in plain]})]
    for sweep, name in (("neighbours", "k"), ("theta", "θ")):
        if swept := [(getattr(x, sweep), x) for x in found.results if x.sweep == sweep]:
            title = f"The paper's method by {name}"
            curves = {
                "recall": [(value, x.recall) for value, x in swept],
                "NDCG": [(value, x.ndcg) for value, x in swept],
            }
            first.append(Lines(title, name, f"at {found.top}", curves))
            second.append(Lines(title, name, "MAE", {"MAE": [(v, x.mae) for v, x in swept]}))
    return first + second
