"""`demo`, `status`, `export`, `restore`, `migrate`, `serve` and `db`."""

import os
import secrets
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from graphkb.api import GraphKB
from graphkb.cli.command import STORE, View, app, command
from graphkb.cli.text import bold, dim, facts, table
from graphkb.demo.tour import COMPANY, TOUR
from graphkb.results.store import FactFile, Status
from graphkb.results.wording import count
from graphkb.store.database import DEFAULT_FOLDER

server = typer.Typer(help="The database server.", no_args_is_help=True)
app.add_typer(server, name="db", rich_help_panel=STORE)


@command()
def demo(kb: GraphKB) -> View:
    """Load and build an invented manufacturer, and show what to try on it."""
    state = kb.demo()
    usual = os.environ.get("GRAPHKB_DB") or DEFAULT_FOLDER
    is_usual = state.database in (usual, str(Path(usual).expanduser().resolve()))
    where = "" if is_usual else f" --db {shlex.quote(state.database)}"
    lines = [
        f"{bold(COMPANY)} is an invented maker of hydraulic and test equipment.",
        f"Its graph is in {state.database}:",
        f"{_contents(state)}, {count(state.bom_lines, 'BOM line')}, "
        f"{count(state.similar_edges, 'similarity edge')}.",
        "",
        "Try these next.",
    ]
    for question, words in TOUR:
        lines += ["", dim(f"# {question}"), f"graphkb {shlex.join(words)}{where}"]
    lines += ["", dim("# Keep your own data apart from the demo's, in another folder.")]
    return View(state, [*lines, "graphkb load bom my-bom.xlsx --db my-plant"])


@command()
def status(kb: GraphKB) -> View:
    """Show what the graph holds, and whether a build is due."""
    state = kb.status()
    summary = {
        "database": state.database + (" (the demo)" if state.demo else ""),
        "format": state.format,
        "items": _contents(state) if state.items else "none: run `graphkb load` or `graphkb demo`",
        "BOM lines": f"{state.bom_lines:,}",
        "users": f"{state.users:,}, with {count(state.events, 'event')}" if state.users else None,
        "suppliers": state.suppliers or None,
        "past designs": state.cases or None,
        "similarity edges": f"{state.similar_edges:,}",
        "last build": state.last_build,
        "behind": state.behind and f"{state.behind}: run `graphkb build`",
        "writing now": state.writer,
    }
    lines = list(facts(summary))
    for load in state.unfinished_loads:
        cause = "" if state.writer else " It was cut short: run the same command again."
        lines.append(f"The load of {load.kind} from {load.file} has not finished.{cause}")
    return View(state, lines)


def _contents(state: Status) -> str:
    assemblies = count(state.assemblies, "assembly", "assemblies")
    return f"{count(state.parts, 'part')}, {assemblies}, {count(state.products, 'product')}"


@command()
def export(
    kb: GraphKB,
    folder: Path,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace another store's export.")
    ] = False,
) -> View:
    """Write every fact to plain files: the backup, and the way to another server or release."""
    files = kb.export(folder, overwrite=overwrite)
    return View(files, [*_fact_files(files), "", f"Exported to {folder}."])


@command()
def restore(kb: GraphKB, folder: Path) -> View:
    """Put an export into a store that holds no facts."""
    files = kb.restore(folder)
    return View(
        files, [*_fact_files(files), "", "Restored. `graphkb build` writes the derived edges."]
    )


@command()
def migrate(kb: GraphKB) -> View:
    """Upgrade the stored format, and repair missing constraints and indexes."""
    report = kb.migrate()
    if not report.steps:
        return View(report, [f"{report.database} already has the current format, {report.format}."])
    lines = [f"Migrated {report.database} from format {report.old_format} to {report.format}:"]
    lines += [f"  {step}" for step in report.steps]
    if report.backup:
        lines.append(f"The backup is {report.backup}.")
    return View(report, lines)


def _fact_files(files: list[FactFile]) -> Iterator[str]:
    return table(["file", "rows"], [[file.file, file.rows] for file in files])


@command()
def serve(
    kb: GraphKB,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
) -> View:
    """Serve the web pages and the HTTP API.

    Callers send GRAPHKB_API_KEY as a bearer token, or GRAPHKB_READ_KEY if they only ask.
    """
    from graphkb.web.access import Keys
    from graphkb.web.server import WAIT_SECONDS, run_server

    given = os.environ.get("GRAPHKB_API_KEY", "").strip()
    key = given or secrets.token_urlsafe(24)
    keys = Keys(key, os.environ.get("GRAPHKB_READ_KEY", "").strip() or None)

    def announce(url: str) -> None:
        typer.echo(f"Serving on {url}. The API is described at {url}/docs.", err=True)
        if not given:
            typer.echo(f"GRAPHKB_API_KEY is not set, so the key for this run is {key}", err=True)
            typer.echo(f"Sign in at {url}/sign-in?key={key}", err=True)

    with GraphKB(kb.location, wait=WAIT_SECONDS) as served:
        run_server(served, keys, host, port, announce)
    return View([], ["Stopped."])


@command(server, "status")
def server_status(kb: GraphKB) -> View:
    """Say whether the database server is up, without starting it."""
    state = kb.db_status()
    if not state.embedded:
        line = f"Neo4j at {state.uri} {'answers' if state.running else 'does not answer'}."
    elif state.running:
        line = f"The embedded server of {state.database} is running, as process {state.pid}."
    else:
        line = f"The embedded server of {state.database} is stopped. It starts when it is needed."
    return View(state, [line])


@command(server, "stop")
def server_stop(kb: GraphKB) -> View:
    """Stop the embedded server now. Left alone, it stops soon after its last client."""
    line = "Stopped the embedded server." if kb.db_stop() else "The server was not running."
    return View(kb.db_status(), [line])
