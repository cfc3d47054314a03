"""`cases` and `evaluate cases`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from graphkb.api import GraphKB
from graphkb.cli.case_text import base_lines, match_lines
from graphkb.cli.command import FINDING, Top, View, app, command, pairs
from graphkb.cli.reading import Columns, Decimal, Encoding, HeaderRow, Sheet
from graphkb.cli.similarity import evaluate
from graphkb.cli.text import Quantity, printable, table
from graphkb.cli.value_changes import ClearBlanks, format_value_changes
from graphkb.errors import InvalidRequestError
from graphkb.results.cases import CaseChanges, CaseWeights
from graphkb.results.charts import Bars
from graphkb.results.wording import count

cases = typer.Typer(help="Map a customer's requirements to past designs.", no_args_is_help=True)
app.add_typer(cases, name="cases", rich_help_panel=FINDING)

Base = Annotated[str, typer.Option(metavar="NAME", help="The case base.")]
_METHODS = ("tuned", "sensitivity", "activity", "saliency", "relevance", "combined", "equal", "own")
_WEIGHTS_HELP = f"One of default, {', '.join(_METHODS)}; or ATTRIBUTE=WEIGHT, repeated."


@command(cases, table=True)
def match(
    kb: GraphKB,
    base: Base,
    requirements: Annotated[
        list[str] | None,
        typer.Argument(help="Targets such as load=500kg, and limits with >= <= > < == or !=."),
    ] = None,
    file: Annotated[Path | None, typer.Option(help="A table with a request in each row.")] = None,
    top: Top = 10,
    weights: Annotated[list[str] | None, typer.Option(help=_WEIGHTS_HELP)] = None,
    distinct: Annotated[
        bool, typer.Option("--distinct", help="List identical cases once.")
    ] = False,
    details: Annotated[bool, typer.Option("--details", help="Show every difference.")] = False,
    columns: Columns = None,
    sheet: Sheet = None,
    header_row: HeaderRow = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
) -> View:
    """Find the past cases nearest to some requirements, and propose a solution.

    Example: graphkb cases match --base workbenches 'load>=450kg' width=1.5m mobile=yes
    """
    if requirements and file:
        raise InvalidRequestError("Give requirements or --file, not both.")
    wishes: dict[str, Any] = {
        "top": top,
        "weights": _weights(weights),
        "distinct": distinct,
        "decimal": decimal,
    }
    if file:
        reading: dict[str, Any] = {"sheet": sheet, "header_row": header_row, "encoding": encoding}
        found = kb.cases.match_all(base, file, columns=pairs("--map", columns), **reading, **wishes)
    else:
        found = [kb.cases.match(base, requirements or [], **wishes)]
    [described] = kb.cases.bases(base)
    lines = (
        line
        for number, answer in enumerate(found)
        for line in (*[""] * bool(number), *match_lines(answer, described, details))
    )
    shared = set.intersection(*(set(answer.warnings) for answer in found))
    warnings = (x if x in shared else f"{a.query}: {x}" for a in found for x in a.warnings)
    return View(found, lines, dict.fromkeys(warnings))


@command(cases)
def bases(
    kb: GraphKB, base: Annotated[str | None, typer.Option(help="Show only this base.")] = None
) -> View:
    """List the case bases, with their columns' types, units, ranges and choices."""
    found = kb.cases.bases(base)
    lines = [line for each in found for line in ("", *base_lines(each))][1:]
    return View(found, lines or ["There is no case base yet. See: graphkb load --help"])


@command(cases)
def retain(
    kb: GraphKB,
    base: Base,
    values: Annotated[
        list[str], typer.Argument(help="NAME=VALUE for requirements, solutions, id and item.")
    ],
    revise: Annotated[bool, typer.Option("--revise", help="Change the case of this id.")] = False,
    clear_blanks: ClearBlanks = False,
    decimal: Decimal = None,
) -> View:
    """Add a solved case. The next request can find it.

    Example: graphkb cases retain --base workbenches id=Q-77 load=650kg price=4100 item=WB-1000
    """
    done = kb.cases.retain(
        base, pairs("retain", values), revise=revise, decimal=decimal, clear_blanks=clear_blanks
    )
    what = "added" if done.created else "changed" if done.updated else "there already"
    changes = format_value_changes(done.value_changes, done.values_changed)
    return View(done, [f"{printable(done.ids[0])} is {what}. {_left(done)}", *changes])


@command(cases, table=True, plot=True)
def weights(kb: GraphKB, base: Base) -> View:
    """Show how much each attribute counts, by each method."""
    return _weights_view(kb.cases.weights(base))


@command(cases, table=True, plot=True)
def set_weights(
    kb: GraphKB, base: Base, weights: Annotated[list[str], typer.Argument(help=_WEIGHTS_HELP)]
) -> View:
    """Choose the weights that a base uses. An attribute that you do not name weighs 1.

    Example: graphkb cases set-weights --base workbenches load=5 colour=0
    """
    return _weights_view(kb.cases.set_weights(base, _weights(weights)))


@command(cases, table=True, plot=True)
def learn(kb: GraphKB, base: Base) -> View:
    """Learn the weights again now, from the cases as the graph has them."""
    return _weights_view(kb.cases.learn(base))


@command(cases)
def delete(kb: GraphKB, base: Base, ids: list[str]) -> View:
    """Delete cases. The items that they led to stay."""
    done = kb.cases.delete(base, *ids)
    return View(done, [f"Deleted {count(done.removed, 'case')}. {_left(done)}"])


@command(cases)
def delete_base(kb: GraphKB, base: Base) -> View:
    """Delete a base and all its cases."""
    done = kb.cases.delete_base(base)
    return View(done, [f"Deleted {printable(base)} and its {count(done.removed, 'case')}."])


@command(evaluate, "cases", table=True, plot=True)
def evaluate_cases(
    kb: GraphKB,
    base: Base,
    folds: Annotated[int, typer.Option(help="How many parts to hold out in turn.")] = 5,
    group: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Hold out whole groups, such as makers.")
    ] = None,
) -> View:
    """Cross-validate each weighting, by its five nearest cases, and the proposal."""
    scores = kb.cases.evaluate(base, folds=folds, group=group)
    rows = [
        [x.solution, x.method, float(f"{x.error:.4g}"), Quantity(x.relative, decimals=3), x.cases]
        + [None if s is None else f"{s:.1%}" for s in (x.stated_coverage, x.coverage)]
        for x in scores
    ]
    headings = ["solution", "method", "error", "× equal", "cases", "range states", "range holds"]
    series: dict[str, list[float]] = {}
    for score in scores:
        series.setdefault(score.solution, []).append(score.relative or 0)
    methods = list(dict.fromkeys(score.method for score in scores))
    chart = Bars(f"Error on held-out {base}", "× the error of equal weights", methods, series)
    return View(scores, table(headings, rows), charts=[chart])


def _weights(given: list[str] | None) -> Any:
    if not given or (len(given) == 1 and "=" not in given[0]):
        return given[0] if given else "default"
    try:
        return {name: float(text) for name, text in pairs("A weight", given).items()}
    except ValueError:
        raise InvalidRequestError("A weight is a number, as in load=2.5.") from None


def _weights_view(found: CaseWeights) -> View:
    series = {name: [getattr(row, name) for row in found.results] for name in _METHODS}
    series = {name: values for name, values in series.items() if None not in values}
    names = [row.attribute for row in found.results]
    rows: list[list[Any]] = [
        [name, *(Quantity(values[at], decimals=3) for values in series.values())]
        for at, name in enumerate(names)
    ]
    if found.errors:
        rows.append(["error × equal", *(Quantity(found.errors.get(x), decimals=3) for x in series)])
    summary = (
        f"In use: {found.weighting}, chosen by {found.chosen_by}. "
        f"Learnt from {count(found.learnt_from, 'case')}; {found.changed:,} changed since."
    )
    charts = [
        Bars(f"In use: {found.weighting}", "weight", names, {"": series[found.weighting]}),
        Bars("From the network", "weight", names, {name: series[name] for name in _METHODS[1:5]}),
    ]
    return View(found, [*table(["attribute", *series], rows), "", summary], charts=charts)


def _left(done: CaseChanges) -> str:
    learnt = " Its weights were learnt again." * done.learnt
    return f"{printable(done.base.name)} has {count(done.base.cases, 'case')}.{learnt}"
