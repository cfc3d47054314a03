"""`cypher`, `query` and `bloom`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from graphkb.api import GraphKB
from graphkb.cli.command import View, command
from graphkb.cli.text import dim, table
from graphkb.errors import InvalidRequestError
from graphkb.results.store import QueryResult
from graphkb.results.wording import count
from graphkb.services.arguments import QUERY_BYTES, QUERY_ROWS, QUERY_SECONDS, pairs

Limit = Annotated[int, typer.Option(help="The most rows to give.")]
Timeout = Annotated[float, typer.Option(help=f"The most seconds to run, up to {QUERY_SECONDS}.")]


@command(table=True)
def cypher(
    kb: GraphKB,
    text: Annotated[str, typer.Argument(help="A query that only reads.")],
    param: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="A text parameter. NAME:=VALUE takes JSON."),
    ] = None,
    limit: Limit = QUERY_ROWS,
    timeout: Timeout = QUERY_SECONDS,
) -> View:
    """Run a read-only Cypher query.

    Example: graphkb cypher 'MATCH (i:Item {id: $id}) RETURN i.description' --param id=P-1001
    """
    parameters = dict(_parameter(name, value) for name, value in pairs("--param", param).items())
    return _rows(kb.cypher(text, parameters, limit=limit, timeout=timeout), limit)


def _parameter(name: str, value: str) -> tuple[str, Any]:
    try:
        return (name[:-1], json.loads(value)) if name.endswith(":") else (name, value)
    except ValueError:
        raise typer.BadParameter(f"{value!r} is not JSON.", param_hint="--param") from None


@command(table=True)
def query(
    kb: GraphKB,
    name: Annotated[str | None, typer.Argument(help="Without one, they are listed.")] = None,
    param: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="One of its parameters.")
    ] = None,
    show: Annotated[
        bool, typer.Option("--show", help="Print its text, to paste into Neo4j Browser.")
    ] = False,
    limit: Limit = QUERY_ROWS,
    timeout: Timeout = QUERY_SECONDS,
) -> View:
    """List the named Cypher queries, or run one.

    Example: graphkb query used-in --param id=P-1089 --param as_of=2026-06-30
    """
    if name is None:
        if param or show:
            raise InvalidRequestError("Name a query. `graphkb query` alone lists them.")
        known = kb.queries()
        rows = [[x.subject, x.name, " ".join(map(str, x.parameters)), x.summary] for x in known]
        hint = "Run one: graphkb query NAME --param NAME=VALUE. Read one: graphkb query NAME --show"
        return View(
            known, [*table(["subject", "name", "parameters", "gives"], rows), "", dim(hint)]
        )
    if show:
        if param:
            raise InvalidRequestError("--show takes no --param: change the :param lines it prints.")
        return View(found := kb.queries(name), found[0].text.splitlines())
    return _rows(kb.query(name, pairs("--param", param), limit=limit, timeout=timeout), limit)


def _rows(answer: QueryResult, limit: int) -> View:
    rows = [[_cell(row[name]) for name in answer.columns] for row in answer.results]
    cause = (
        f"There are more than {count(limit, 'row')}: raise --limit."
        if len(rows) == limit
        else f"The answer was cut after {count(len(rows), 'row')}, at {QUERY_BYTES >> 20} MiB."
    )
    lines = table(answer.columns, rows, keep_empty=True) if rows else ["No rows."]
    return View(answer, lines, [cause] * answer.truncated)


def _cell(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value


@command()
def bloom(
    kb: GraphKB,
    file: Annotated[Path, typer.Argument(help="The file to write.")] = Path("graphkb-bloom.json"),
) -> View:
    """Write a perspective for Neo4j Bloom: categories, styles and search phrases."""
    written = kb.bloom(file)
    intro = f"Wrote {written.file}. Import it among Bloom's perspectives, then search for:"
    return View(written, [intro, *(f"  {phrase}" for phrase in written.phrases)])
