"""What all routes share: the prefix, checking a request, and the forms of an answer."""

from collections.abc import Callable
from datetime import date
from functools import wraps
from typing import IO, Annotated, Any, Literal, NamedTuple, get_origin, get_type_hints

from apiflask import APIBlueprint, abort
from flask import Response, current_app, request, send_file
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from graphkb.errors import InvalidRequestError
from graphkb.ingest.source import Upload
from graphkb.results.formats import to_csv, to_json, to_xlsx
from graphkb.results.pages import Page
from graphkb.services.arguments import MAX_TEXT, check_day
from graphkb.web.access import Permission, check_permission, require

PREFIX = "/api/v1"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
MAX_BODY_BYTES = 8 * 2**20
MAX_UPLOAD_BYTES = 100 * 2**20

api = APIBlueprint("api", __name__, url_prefix=PREFIX)
Id = Annotated[str, Field(min_length=1, max_length=MAX_TEXT)]
# Left to itself, pydantic would take a number for a count of seconds.
AsOf = Annotated[
    date | None,
    BeforeValidator(check_day),
    Field(description="Use the BOM lines of this day, not today."),
]
Cursor = Annotated[str | None, Field(description="The `next_cursor` of the page before.")]


def _not_blank(row: dict[str, Any]) -> dict[str, Any]:
    if all(value is None or not str(value).strip() for value in row.values()):
        raise ValueError("the row has no values")
    return row


# Readers pass over a blank row, which would shift all the later answers of a batch.
FILLED = AfterValidator(_not_blank)


class Route(NamedTuple):
    hints: dict[str, Any]
    module: str
    permission: Permission
    may_require: Permission
    status: int

    @property
    def is_table(self) -> bool:
        return issubclass(self.hints.get("arguments", Arguments), TableArguments)


# By the function's name, which is also the operation's id.
routes: dict[str, Route] = {}


class Arguments(BaseModel):
    """A misspelt argument is refused, since ignoring it would answer another question."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class TableArguments(Arguments):
    format: Literal["json", "csv", "xlsx"] = Field("json", description="The form of the answer.")


class Archive(NamedTuple):
    """An answer that is a zip file."""

    name: str
    content: IO[bytes]


def route(
    method: str,
    path: str,
    permission: Permission,
    *,
    may_require: Permission = Permission.PUBLIC,
    status: int = 200,
) -> Callable[[Callable[..., Any]], None]:
    """Register a function of a `GraphKB`, path values, `arguments`, and a `body` or `files`.

    The annotations give the models of the query and of the JSON body, and the answer's schema.
    Every request needs `permission`. `may_require` documents what the function itself checks for
    some arguments.
    """

    def register(function: Callable[..., Any]) -> None:
        hints, module = get_type_hints(function), function.__module__.rpartition(".")[2]
        routes[function.__name__] = Route(hints, module, permission, may_require, status)
        model = hints.get("arguments", Arguments)
        fields = model.model_fields.items()
        lists = {name for name, field in fields if get_origin(field.annotation) is list}

        @require(permission)
        @wraps(function)
        def view(**values: Any) -> Response:
            check_permission(permission)
            # APIFlask's own parser keeps only the first value of a repeated argument.
            query = {k: v if k in lists or v[1:] else v[0] for k, v in request.args.lists()}
            arguments = _checked(model.model_validate, query)
            if "arguments" in hints:
                values["arguments"] = arguments
            if "body" in hints:
                check = hints["body"].model_validate_json
                values["body"] = _checked(check, request.get_data(), strict=True)
            if "files" in hints:
                values["files"] = _uploads()
            answer = function(current_app.extensions["graphkb"], **values)
            response = _respond(answer, getattr(arguments, "format", "json"), path)
            response.status_code = status
            return response

        api.route(path, methods=[method])(api.doc(operation_id=function.__name__)(view))

    return register


def _checked(check: Callable[..., Any], given: Any, **options: Any) -> Any:
    try:
        return check(given, **options)
    except ValidationError as error:
        faults = error.errors(include_input=False)[:10]
    if faults[0]["type"] == "json_invalid":
        abort(400, f"The body is not valid JSON: {faults[0]['ctx']['error']}.")
    named = (f"{'.'.join(map(str, x['loc'][:3])) or 'body'}: {x['msg']}" for x in faults)
    raise InvalidRequestError(f"{'; '.join(named)}.")


def _uploads() -> list[Upload]:
    request.max_content_length = MAX_UPLOAD_BYTES
    # A part without a name has the key None.
    if others := {name or "" for name in (*request.form, *request.files)} - {"file"}:
        raise InvalidRequestError(
            f"Options go in the query, not the form: {sorted(others)[0][:50]!r}."
        )
    if not (files := request.files.getlist("file")):
        raise InvalidRequestError("Send multipart/form-data with a `file`, as `curl -F` does.")
    return [Upload(file.filename or "upload", file.read()) for file in files]


def _respond(answer: Any, form: str, path: str) -> Response:
    if isinstance(answer, Archive):
        return send_file(answer.content, "application/zip", True, answer.name)
    if form == "json":
        return Response(to_json(answer), mimetype="application/json")
    rows = answer.results if isinstance(answer, Page) else answer
    if form == "csv":
        response = Response(to_csv(rows), mimetype="text/csv")
    else:
        response = Response(to_xlsx(rows), mimetype=XLSX)
    name = path.partition("<")[0].strip("/").replace("/", "-")
    response.headers["Content-Disposition"] = f"attachment; filename={name}.{form}"
    if cursor := getattr(answer, "next_cursor", None):
        response.headers["Next-Cursor"] = cursor
    return response
