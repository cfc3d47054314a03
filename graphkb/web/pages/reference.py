"""The OpenAPI document as a page. It holds no data, so it needs no sign-in."""

import json
import shlex
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, urlencode

from flask import current_app, render_template, request
from flask.typing import ResponseReturnValue

from graphkb.web.access import Permission, require
from graphkb.web.pages.blueprint import pages

Json = dict[str, Any]
_METHODS = ("get", "post", "put", "patch", "delete")


@pages.get("/docs")
@require(Permission.PUBLIC)
def reference() -> ResponseReturnValue:
    # APIFlask makes the document anew each time that it is asked for, which is slow.
    if "graphkb.spec" not in current_app.extensions:
        current_app.extensions["graphkb.spec"] = current_app.spec  # type: ignore[attr-defined]
    spec: Json = current_app.extensions["graphkb.spec"]
    groups: dict[str, list[Json]] = {tag["name"]: [] for tag in spec.get("tags", ())}
    for method in _METHODS:
        for path, entry in sorted(x for x in spec["paths"].items() if method in x[1]):
            given = [*entry.get("parameters", ()), *entry[method].get("parameters", ())]
            operation = {"security": spec.get("security")} | entry[method]
            operation |= {"path": path, "method": method.upper()}
            operation["parameters"] = [_resolved(spec, x) for x in given]
            operation["requestBody"] = _resolved(spec, operation.get("requestBody", {}))
            responses = operation.get("responses", {})
            operation["responses"] = {k: _resolved(spec, v) for k, v in responses.items()}
            operation["curl"] = _curl(operation)
            groups.setdefault((operation.get("tags") or ["Other"])[0], []).append(operation)
    return render_template("reference.html", spec=spec, groups=groups, examples=_examples_as_text)


def _resolved(spec: Json, part: Json) -> Json:
    if "$ref" not in part:
        return part
    for step in part["$ref"].split("/")[1:]:
        spec = spec[step]
    return spec


def _examples(part: Json) -> Iterator[Any]:
    """Those of a parameter or a media type, wherever OpenAPI allows them to be."""
    for holder in (part, part.get("schema", {})):
        if "example" in holder:
            yield holder["example"]
        several = holder.get("examples", ())
        if isinstance(several, dict):
            several = [x["value"] for x in several.values() if "value" in x]
        yield from several


def _examples_as_text(part: Json, indent: int | None = None) -> list[str]:
    texts = (json.dumps(x, ensure_ascii=False, indent=indent) for x in _examples(part))
    return list(dict.fromkeys(texts))


def _curl(operation: Json) -> str:
    path, query = operation["path"], []
    for parameter in operation["parameters"]:
        name = parameter["name"]
        value: Any = next(_examples(parameter), name.upper() if parameter.get("required") else [])
        for one in value if isinstance(value, list) else [value]:
            spelled = one if isinstance(one, str) else json.dumps(one)
            if parameter["in"] == "path":
                path = path.replace(f"{{{name}}}", quote(spelled, safe=""))
            elif parameter["in"] == "query":
                query.append((name, spelled))
    address = request.url_root.rstrip("/") + path + (f"?{urlencode(query)}" if query else "")
    verb = "" if operation["method"] == "GET" else f"-X {operation['method']} "
    lines = [f"curl {verb}{shlex.quote(address)}"]
    if operation["security"]:
        lines.append('-H "Authorization: Bearer $GRAPHKB_API_KEY"')
    for media, body in list(operation["requestBody"].get("content", {}).items())[:1]:
        if media == "multipart/form-data":
            lines.append("-F file=@FILE")
        else:
            example = _examples_as_text(body) if media.endswith("json") else []
            lines.append(f"-H {shlex.quote(f'Content-Type: {media}')}")
            lines.append(f"--data-binary {shlex.quote(example[0]) if example else '@FILE'}")
    return " \\\n  ".join(lines)
