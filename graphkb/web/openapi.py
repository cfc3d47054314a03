"""The OpenAPI document: each route's arguments, body, answers, errors and example."""

import tomllib
from collections.abc import Iterator
from dataclasses import fields
from functools import cache
from importlib import resources
from types import UnionType
from typing import Any, get_args, get_origin

from pydantic import BaseModel, TypeAdapter

from graphkb.web import problems
from graphkb.web.access import ROLE_PERMISSIONS, describe_denial
from graphkb.web.routes import PREFIX, XLSX, Archive, Route, routes

DESCRIPTION = (
    "Parts, BOMs, engineers' activity, suppliers and past designs. Send the key as "
    "`Authorization: Bearer KEY`. An answer has its list under `results`, and an error follows "
    "RFC 9457. Every write can be sent again. The examples work on the demo's data."
)
_SCHEMAS = "#/components/schemas/{model}"
_FAILURES = {
    "400": "The request cannot be parsed.",
    "401": "The key is missing or wrong.",
    "404": "An id is unknown. `near` lists similar ones.",
    "409": "What is in the graph rules this out. With `Retry-After`, another writer is at work.",
    "413": "The body is too large.",
    "422": "An argument or a row cannot be used. Nothing was written.",
    "431": "The query and the headers are too large.",
    "503": "The database does not answer. Try again after `Retry-After`.",
}
_FILE = {"type": "string", "format": "binary"}
_UPLOAD = {
    "type": "object",
    "properties": {"file": _FILE},
    "required": ["file"],
    "additionalProperties": False,
}
_UNKNOWN = {
    "type": "about:blank",
    "title": "Not Found",
    "status": 404,
    "detail": "There is no item 'WB-50'. Did you mean 'WB-500'?",
    "near": ["WB-500"],
}


@cache
def examples() -> dict[str, dict[str, Any]]:
    """By operation: values for the path and the query, and a `body`."""
    text = resources.files("graphkb.web").joinpath("examples.toml").read_text(encoding="utf-8")
    return tomllib.loads(text)


def describe(spec: dict[str, Any]) -> dict[str, Any]:
    """Fill in APIFlask's bare list of routes."""
    spec["info"]["description"] = DESCRIPTION
    schemas = {"Problem": problems.Problem.model_json_schema() | {"examples": [_UNKNOWN]}}
    problem = {problems.MIMETYPE: {"schema": {"$ref": _SCHEMAS.format(model="Problem")}}}
    failures = {code: {"description": why, "content": problem} for code, why in _FAILURES.items()}
    for path, operations in spec["paths"].items():
        for operation in operations.values():
            if path.startswith(PREFIX):
                known = routes[operation["operationId"]]
                _describe_route(operation, known, schemas)
                responses = operation["responses"] | failures
                if denial := _describe_forbidden(known):
                    responses["403"] = {"description": denial, "content": problem}
                operation["responses"] = dict(sorted(responses.items()))
            else:
                operation["tags"] = ["store"]
                operation["responses"] |= {"503": failures["503"]} if path == "/ready" else {}
    names = {operation["tags"][0] for each in spec["paths"].values() for operation in each.values()}
    spec["tags"] = [{"name": name} for name in sorted(names)]
    bearer = {"bearer": {"type": "http", "scheme": "bearer"}}
    spec["components"] = {"schemas": schemas, "securitySchemes": bearer}
    return spec


def _describe_forbidden(route: Route) -> str | None:
    """When `route` returns 403, or None if it never does."""
    if route.permission not in ROLE_PERMISSIONS["read"]:
        return describe_denial(route.permission)
    if route.may_require not in ROLE_PERMISSIONS["read"]:
        return f"For some arguments. {describe_denial(route.may_require)}"
    return None


def _describe_route(operation: dict[str, Any], known: Route, schemas: dict[str, Any]) -> None:
    hints, example = known.hints, examples().get(operation["operationId"], {})
    operation |= {"tags": [known.module], "security": [{"bearer": []}]}
    parameters = operation.setdefault("parameters", [])
    for parameter in parameters:
        parameter["schema"] = {"minLength": 1} | TypeAdapter(hints[parameter["name"]]).json_schema()
    parameters += _parameters(hints["arguments"]) if "arguments" in hints else ()
    for parameter in (x for x in parameters if x["name"] in example):
        parameter["example"] = example[parameter["name"]]
    if "body" in hints:
        body = {"schema": _schema(hints["body"], schemas), "example": example.get("body", {})}
        operation["requestBody"] = {"required": True, "content": {"application/json": body}}
    if "files" in hints:
        upload = {"multipart/form-data": {"schema": _UPLOAD}}
        operation["requestBody"] = {"required": True, "content": upload}
    content: dict[str, Any] = {"application/zip": {}}
    if (answer := hints["return"]) is not Archive:
        each = get_args(answer) if get_origin(answer) is UnionType else (answer,)
        forms = [_answer_schema(form, schemas) for form in each]
        content = {"application/json": {"schema": {"anyOf": forms} if forms[1:] else forms[0]}}
        content |= {form: {} for form in ("text/csv", XLSX) if known.is_table}
    operation["responses"] = {str(known.status): {"description": "The answer.", "content": content}}


def _parameters(model: type[BaseModel]) -> Iterator[dict[str, Any]]:
    whole = model.model_json_schema()
    for name, schema in whole["properties"].items():
        # A query cannot say null: an optional argument is just left out.
        plain = {k: v for k, v in schema.items() if k not in ("anyOf", "title") and v is not None}
        yield {
            "name": name,
            "in": "query",
            "required": name in whole.get("required", ()),
            "description": plain.pop("description", ""),
            "schema": plain | schema.get("anyOf", [{}])[0],
        }


def _schema(kind: Any, schemas: dict[str, Any]) -> dict[str, Any]:
    schema = TypeAdapter(kind).json_schema(ref_template=_SCHEMAS)
    for name, part in schema.pop("$defs", {}).items():
        if schemas.setdefault(name, part) != part:
            raise TypeError(f"Two types are named {name}.")
    return schema


def _answer_schema(answer: Any, schemas: dict[str, Any]) -> dict[str, Any]:
    is_list = get_origin(answer) is list
    if not is_list and any(x.name == "results" for x in fields(get_origin(answer) or answer)):
        return _schema(answer, schemas)
    results = _schema(answer if is_list else list[answer], schemas)
    return {"type": "object", "properties": {"results": results}, "required": ["results"]}
