"""Routes for an analyst's own Cypher, and for the named queries."""

from typing import Any

from flask import Response, after_this_request
from pydantic import Field

from graphkb.api import GraphKB
from graphkb.results.queries import NamedQuery
from graphkb.results.store import QueryResult
from graphkb.services.arguments import QUERY_ROWS, QUERY_SECONDS, pairs
from graphkb.web.access import Permission, check_permission, has_permission
from graphkb.web.routes import Arguments, TableArguments, route

# These are lower than Python's, since a server holds the answers of all its threads at once.
MAX_ROWS = 100_000
MAX_BYTES = 16 * 2**20


class Bounded(TableArguments):
    limit: int = Field(QUERY_ROWS, ge=1, le=MAX_ROWS, description="The most rows to give.")
    timeout: float = Field(
        QUERY_SECONDS, gt=0, le=QUERY_SECONDS, description="The most seconds to run."
    )

    def limits(self) -> dict[str, Any]:
        return {"limit": self.limit, "timeout": self.timeout, "max_bytes": MAX_BYTES}


class Statement(Arguments):
    text: str = Field(description="A query that only reads.")
    parameters: dict[str, Any] = Field({}, description="Values for its `$names`.")


class Named(Bounded):
    name: str = Field(description="One that /queries lists.")
    param: list[str] = Field([], description="NAME=VALUE. Repeat it for each parameter.")


@route("POST", "/cypher", Permission.CYPHER | Permission.PEOPLE)
def cypher(kb: GraphKB, arguments: Bounded, body: Statement) -> QueryResult:
    """Run a Cypher query that only reads."""
    return _flagged(kb.cypher(body.text, body.parameters, **arguments.limits()))


@route("GET", "/queries", Permission.READ)
def queries(kb: GraphKB, arguments: TableArguments) -> list[NamedQuery]:
    """The named queries that this key may run, with their parameters and their text."""
    return [x for x in kb.queries() if has_permission(_get_query_permission(x))]


@route("GET", "/query", Permission.READ, may_require=Permission.PEOPLE)
def query(kb: GraphKB, arguments: Named) -> QueryResult:
    """Run a named query."""
    # This precedes the lookup of parameters, whose 404 suggests similar user ids.
    check_permission(_get_query_permission(*kb.queries(arguments.name)))
    parameters = pairs("param", arguments.param)
    return _flagged(kb.query(arguments.name, parameters, **arguments.limits()))


def _get_query_permission(query: NamedQuery) -> Permission:
    return Permission.PEOPLE if query.reads_people else Permission.READ


def _flagged(answer: QueryResult) -> QueryResult:
    """CSV has no place to say that rows are missing, so a header does."""

    @after_this_request
    def flag(response: Response) -> Response:
        response.headers["Graphkb-Truncated"] = str(answer.truncated).lower()
        return response

    return answer
