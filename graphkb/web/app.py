"""The Flask application: its routes, who may call them, and the log of requests."""

import logging
import time
from importlib.metadata import version
from urllib.parse import quote

from apiflask import APIFlask
from flask import Response, g, request
from werkzeug.routing import PathConverter

from graphkb.api import GraphKB
from graphkb.errors import GraphKBError, StoreError
from graphkb.web import analysts, boms, cases, items, loading, pages, recommending, store, suppliers
from graphkb.web.access import Keys, Permission, check_declarations, grant_role, require
from graphkb.web.openapi import describe
from graphkb.web.problems import graphkb_problem, http_problem, problem
from graphkb.web.routes import MAX_BODY_BYTES, PREFIX, api

# Importing the modules of routes is what adds them.
__all__ = [
    "analysts",
    "boms",
    "cases",
    "create_app",
    "items",
    "loading",
    "recommending",
    "store",
    "suppliers",
]

requests_log = logging.getLogger("graphkb.requests")


class _AnyText(PathConverter):
    """An id may begin with a slash, or hold two in a row."""

    regex = "(?s:.+)"
    part_isolating = False


def create_app(kb: GraphKB, api_key: str, read_key: str | None = None) -> APIFlask:
    """A WSGI application over `kb`. `api_key` grants every permission, and `read_key` READ."""
    keys = Keys(api_key, read_key)
    # The stock documentation page loads scripts from other hosts.
    app = APIFlask(__name__, title="graphkb", version=version("graphkb"), docs_path=None)
    app.config.update(OPENAPI_VERSION="3.1.0", MAX_CONTENT_LENGTH=MAX_BODY_BYTES)
    app.url_map.converters["path"] = _AnyText
    app.url_map.merge_slashes = False
    app.extensions["graphkb"] = kb
    app.extensions["graphkb.keys"] = keys
    app.register_blueprint(api)
    pages.register(app)
    app.spec_processor(describe)  # type: ignore[arg-type]
    app.error_processor(http_problem)
    app.register_error_handler(GraphKBError, graphkb_problem)
    app.after_request(_finish)

    @app.before_request
    def check_key() -> Response | None:
        g.started = time.perf_counter()
        if not request.path.startswith(PREFIX):
            return None
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        role = keys.role_of(token.encode("latin-1")) if scheme.lower() == "bearer" else None
        grant_role(role)
        if role:
            return None
        refusal = problem(401, "Send the API key in the header `Authorization: Bearer KEY`.")
        refusal.headers["WWW-Authenticate"] = "Bearer"
        return refusal

    @app.get("/health")
    @require(Permission.PUBLIC)
    def health() -> dict[str, str]:
        """Whether this process is up. It needs no key."""
        return {"status": "ok"}

    @app.get("/ready")
    @require(Permission.PUBLIC)
    def ready() -> Response | dict[str, str]:
        """Whether the database can be used. It needs no key."""
        try:
            kb.check()
        except StoreError:
            return problem(503, "The database cannot be used. /api/v1/status says why.")
        return {"status": "ready"}

    check_declarations(app)
    return app


def _finish(response: Response) -> Response:
    """The log has neither the query nor any header, since those may hold a key."""
    response.headers["X-Content-Type-Options"] = "nosniff"
    if requests_log.isEnabledFor(logging.INFO):
        took = (time.perf_counter() - g.get("started", time.perf_counter())) * 1000
        what = (
            request.remote_addr,
            request.method,
            quote(request.path[:200]),
            response.status_code,
        )
        requests_log.info("%s %s %s %d %.1f ms", *what, took)
    return response
