"""The first page, and search."""

from typing import Any

from flask import render_template
from flask.typing import ResponseReturnValue

from graphkb.services.arguments import MAX_TOP
from graphkb.web.access import Permission, require
from graphkb.web.pages.blueprint import ROWS, download, is_download, kb, pages, text, whole

HITS = 20
PRODUCTS = 12


@pages.get("/")
@require(Permission.READ)
def home() -> ResponseReturnValue:
    return render_template("home.html", products=kb().browse.products(top=PRODUCTS))


@pages.get("/search")
@require(Permission.READ)
def search() -> ResponseReturnValue:
    if not (query := text("q")):
        return home()
    scope: dict[str, Any] = {
        "kind": text("kind") or None,
        "filters": [x for x in map(str.strip, text("filter").split(";")) if x],
        "ignore_brand": bool(text("any_brand")),
    }
    if is_download():
        return download(kb().search(query, top=MAX_TOP, **scope), "search")
    top = whole("top", HITS, ROWS)
    hits = kb().search(query, top=top, **scope)
    match = kb().exists(query, top=1, **scope) if hits else None
    more = min(top * 3, ROWS) if len(hits) == top < ROWS else None
    return render_template("search.html", hits=hits, match=match, more=more)
