"""Running an analyst's own Cypher, or a named query with its parameters checked."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from graphkb.errors import InvalidRequestError, UnknownQueryError
from graphkb.results.queries import NamedQuery, QueryParameter
from graphkb.results.store import QueryResult
from graphkb.services import following, lookup
from graphkb.services.arguments import MAX_ROWS, QUERY_BYTES, check_count, check_day, check_text
from graphkb.services.query_files import named_queries, statement_of
from graphkb.services.workspace import Workspace
from graphkb.store.analyst import MAX_SECONDS, Limits, run_query
from graphkb.store.journal import read_head


def checked_limits(limit: int, max_bytes: int, timeout: float) -> Limits:
    if not isinstance(timeout, int | float) or not 0 < timeout <= MAX_SECONDS:
        raise InvalidRequestError(
            f"timeout must be above 0 and at most {MAX_SECONDS} seconds, not {timeout!r}."
        )
    rows = check_count("limit", limit, MAX_ROWS)
    return Limits(rows, check_count("max_bytes", max_bytes, QUERY_BYTES), timeout)


def run_cypher(
    workspace: Workspace, text: str, parameters: Mapping[str, Any], limits: Limits
) -> QueryResult:
    read_head(workspace.db)
    return run_query(workspace.db, text, parameters, limits)


def find_query(name: str) -> NamedQuery:
    name, known = check_text("query's name", name), named_queries()
    plain = name.lower().replace("_", "-").removesuffix(".cypher")
    if plain not in known:
        from graphkb.services.case_columns import near_names

        raise UnknownQueryError(name, near_names(name, known))
    return known[plain]


def run_named(
    workspace: Workspace, name: str, given: Mapping[str, Any], limits: Limits
) -> QueryResult:
    """A value may be given as text, as on a command line. None stands for the default."""
    query = find_query(name)
    _check_names(query, given)
    values = {x.name: _typed(x, given.get(x.name)) for x in query.parameters}
    read_head(workspace.db)
    for parameter in query.parameters:
        values[parameter.name] = _as_stored(workspace, parameter, values)
    return run_query(workspace.db, statement_of(query), values, limits)


def _check_names(query: NamedQuery, given: Mapping[str, Any]) -> None:
    names = [parameter.name for parameter in query.parameters]
    if unknown := [name for name in given if name not in names]:
        raise InvalidRequestError(
            f"{query.name} has no parameter {unknown[0]!r}. It takes {', '.join(names) or 'none'}."
        )
    if missing := [x for x in query.parameters if x.required and given.get(x.name) is None]:
        examples = (f"{x.name}, such as {x.preset}: {x.description}" for x in missing)
        raise InvalidRequestError(f"{query.name} needs {' It needs '.join(examples)}")


def _typed(parameter: QueryParameter, value: Any) -> Any:
    if value is None:
        if parameter.preset == "null":
            return None
        value = check_day(None) if parameter.preset == "date()" else parameter.preset.strip("'")
    if parameter.type == "date":
        try:
            return check_day(value)
        except InvalidRequestError as error:
            raise InvalidRequestError(f"{parameter.name}: {error}") from None
    if parameter.type == "count":
        number = _number(parameter.name, value)
        return check_count(parameter.name, int(number) if number.is_integer() else value, MAX_ROWS)
    if parameter.type == "number":
        return _number(parameter.name, value)
    return check_text(f"parameter {parameter.name}", value)


def _number(name: str, value: Any) -> float:
    with suppress(OverflowError, TypeError, ValueError):
        if not isinstance(value, bool) and math.isfinite(float(value)):
            return float(value)
    raise InvalidRequestError(f"{name} must be a number, not {value!r}.")


def _as_stored(workspace: Workspace, parameter: QueryParameter, values: Mapping[str, Any]) -> Any:
    """An id that is not in the graph is refused, since no rows would look like an answer."""
    value = values[parameter.name]
    if parameter.type == "item":
        return lookup.find(workspace, value)["id"]
    if parameter.type == "user":
        return following.find_user(workspace.db, value)["id"]
    if parameter.type == "supplier":
        from graphkb.services.supplier_lookup import find_suppliers

        return find_suppliers(workspace.db, [value])[0]
    if parameter.type in ("base", "column"):
        from graphkb.services.case_bases import open_base
        from graphkb.services.case_columns import need_name

        setup = open_base(workspace, values["base"]).setup
        if parameter.type == "column":
            return need_name(value, [x.name for x in (*setup.attributes, *setup.solutions)])
    return value
