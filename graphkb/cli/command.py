"""What all commands share: the database, the output's form, progress, and how errors end them."""

import inspect
import io
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple, cast, get_args

import typer

from graphkb.api import GraphKB
from graphkb.cli.progress import progress_on_stderr
from graphkb.cli.text import printable
from graphkb.errors import GraphKBError, InvalidRequestError
from graphkb.results.charts import Chart, ChartFormat, draw
from graphkb.results.formats import to_csv, to_json, to_xlsx
from graphkb.services.arguments import pairs as pairs

app = typer.Typer(
    help="A manufacturing knowledge graph: parts, BOMs, engineers, suppliers and past designs.",
    epilog="New here? Run: graphkb demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
delete = typer.Typer(help="Delete items or BOMs that nothing uses.", no_args_is_help=True)

Db = Annotated[
    str | None,
    typer.Option(
        "--db",
        metavar="FOLDER|URI",
        help="A folder or a Neo4j URI. Default: GRAPHKB_DB, or ./.graphkb.",
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Csv = Annotated[bool, typer.Option("--csv", help="Print CSV.")]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", help="Write a .csv, .xlsx or .json file.")
]
Plot = Annotated[Path | None, typer.Option(help="Draw a chart into a .png, .svg or .pdf file.")]
Top = Annotated[int, typer.Option(help="How many results to give.")]
AsOf = Annotated[
    str | None, typer.Option(metavar="YYYY-MM-DD", help="Use the BOM lines of this day, not today.")
]
FINDING, BOMS, STORE = "Find what you have", "Load and question BOMs", "The store"
_PANELS = {"admin": STORE, "boms": BOMS, "loading": BOMS, "querying": "Cypher"}
_FILE_TYPES: dict[str, Callable[[Any], bytes]] = {
    # The byte-order mark is what makes Excel read the file as UTF-8.
    ".csv": lambda answer: to_csv(answer).encode("utf-8-sig"),
    ".json": lambda answer: to_json(answer, indent=2).encode(),
    ".xlsx": to_xlsx,
}


class View(NamedTuple):
    """A command's answer, and how it reads on a terminal.

    `warnings` go to standard error whatever the form, since CSV has no place for them.
    """

    answer: Any
    lines: Iterable[str]
    warnings: Iterable[str] = ()
    charts: Sequence[Chart] = ()


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        typer.echo(f"graphkb {version('graphkb')}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    context: typer.Context,
    db: Db = None,
    as_json: Json = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    context.obj = {"db": db, "as_json": as_json}


def command(
    group: typer.Typer = app,
    name: str | None = None,
    *,
    table: bool = False,
    plot: bool = False,
    is_default: bool = False,
) -> Callable[[Callable[..., View]], None]:
    """Register a function that takes a `GraphKB` first and returns a `View`.

    It gains `--db` and `--json` and, if its answer is a `table`, `--csv` and `--output`. With
    `plot` it gains `--plot`, which draws the view's charts. One that `is_default` runs when its
    group is named without a further command.
    """
    shared = {"db": (Db, None), "as_json": (Json, False)}
    if table:
        shared |= {"as_csv": (Csv, False), "output": (Output, None)}
    if plot:
        shared |= {"plot": (Plot, None)}

    def register(function: Callable[..., View]) -> None:
        def run(context: typer.Context, **arguments: Any) -> None:
            if context.invoked_subcommand:
                context.obj |= {key: arguments[key] for key in context.obj if arguments[key]}
                return
            chosen = {key: arguments.pop(key) or context.obj.get(key) for key in shared}
            try:
                _run(function, arguments, **chosen)
            except GraphKBError as error:
                typer.echo(f"Error: {printable(str(error), keep_lines=True)}", err=True)
                raise typer.Exit(1) from None

        keyword = inspect.Parameter.KEYWORD_ONLY
        parameters = [
            inspect.Parameter("context", keyword, annotation=typer.Context),
            *(p.replace(kind=keyword) for p in inspect.signature(function).parameters.values()),
            *(
                inspect.Parameter(k, keyword, annotation=t, default=d)
                for k, (t, d) in shared.items()
            ),
        ]
        del parameters[1]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        panel = (
            _PANELS.get(function.__module__.rpartition(".")[2], FINDING) if group is app else None
        )
        run.__doc__ = function.__doc__
        if is_default:
            group.callback(invoke_without_command=True)(run)
        else:
            group.command(name or function.__name__.replace("_", "-"), rich_help_panel=panel)(run)

    return register


def _run(
    function: Callable[..., View],
    arguments: dict[str, Any],
    db: str | None,
    as_json: bool,
    as_csv: bool = False,
    output: Path | None = None,
    plot: Path | None = None,
) -> None:
    picture = cast(ChartFormat, plot.suffix.lower()[1:] if plot else "png")
    if picture not in get_args(ChartFormat):
        raise InvalidRequestError("--plot must end in .png, .svg or .pdf.")
    if output and output.suffix.lower() not in _FILE_TYPES:
        raise InvalidRequestError(f"--output must end in one of {', '.join(_FILE_TYPES)}.")
    if sum(map(bool, (as_json, as_csv, output))) > 1:
        raise InvalidRequestError("Choose one of --json, --csv and --output.")
    with progress_on_stderr() as progress, GraphKB(db, progress=progress) as kb:
        view = function(kb, **arguments)
    if output:
        _save(_FILE_TYPES[output.suffix.lower()](view.answer), output)
    elif as_json or as_csv:
        text = to_csv(view.answer) if as_csv else to_json(view.answer, indent=2) + "\n"
        typer.echo(text.encode(), nl=False)
    else:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")
        typer.echo("\n".join(view.lines))
    if plot and view.charts:
        _save(draw(view.charts, picture), plot)
    for warning in view.warnings:
        typer.secho(printable(warning), fg="yellow", err=True)


def _save(content: bytes, path: Path) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        raise InvalidRequestError(f"Cannot write {path}: {error.strerror}.") from error
    typer.echo(f"Wrote {path}.", err=True)
