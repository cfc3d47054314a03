"""An item's pages, and two items side by side."""

from dataclasses import asdict
from typing import Any

from flask import render_template, request
from flask.typing import ResponseReturnValue

from graphkb.errors import InvalidRequestError
from graphkb.results.similarity import Item
from graphkb.web.access import Permission, require
from graphkb.web.pages import picture
from graphkb.web.pages.blueprint import ROWS, download, is_download, kb, pages, text, whole
from graphkb.web.pages.people import get_session_user, note_view

TREE_ROWS = 1000
DOWNLOADED_TREE_ROWS = 100_000
HITS = 10
# What fewer of the like BOMs have is no omission.
LEAST_SHARE = 0.1


@pages.get("/item")
@require(Permission.READ)
def item() -> ResponseReturnValue:
    found = kb().item(text("id"))
    around = kb().browse.neighbourhood(found.id, top=picture.PER_RELATION)
    return _tab("item.html", found, facts=_facts(found), picture=picture.draw(around))


@pages.get("/item/bom")
@require(Permission.READ)
def bom() -> ResponseReturnValue:
    found = kb().item(text("id"))
    try:
        build = {found.id: float(text("quantity") or 1)}
    except ValueError:
        raise InvalidRequestError("The quantity must be a number, such as 25.") from None
    is_flat = text("view") == "flat"
    answer = kb().explode(
        build,
        flat=is_flat,
        as_of=text("as_of") or None,
        depth=1 if text("view") == "level" else None,
        limit=DOWNLOADED_TREE_ROWS if is_download() else TREE_ROWS,
    )
    if is_download():
        return download(answer, f"{found.id} {'parts' if is_flat else 'bom'}")
    has_lines = any(row.id != found.id for row in answer.results)
    return _tab("bom.html", found, bom=answer, flat=is_flat, has_lines=has_lines)


@pages.get("/item/missing")
@require(Permission.READ)
def missing() -> ResponseReturnValue:
    """It is apart from the BOM, which should not wait for the recommender to be trained."""
    found = kb().item(text("id"))
    usual = [hit for hit in kb().complete(bom=found.id, top=HITS) if hit.score >= LEAST_SHARE]
    return _hits("missing.html", found, usual)


@pages.get("/item/where-used")
@require(Permission.READ)
def where_used() -> ResponseReturnValue:
    found = kb().item(text("id"))
    return _hits("where_used.html", found, kb().where_used(found.id))


@pages.get("/item/similar")
@require(Permission.READ)
def similar() -> ResponseReturnValue:
    found = kb().item(text("id"))
    return _hits("similar.html", found, kb().similar(found.id, top=whole("top", HITS, 100)))


@pages.get("/item/suppliers")
@require(Permission.READ)
def sources() -> ResponseReturnValue:
    found = kb().item(text("id"))
    return _hits("sources.html", found, kb().suppliers.for_item(found.id, top=2 * HITS))


@pages.get("/compare")
@require(Permission.READ)
def compare() -> ResponseReturnValue:
    a, b = kb().item(text("a")), kb().item(text("b"))
    has_boms = (a.kind, b.kind) != ("part", "part")
    diff = kb().diff(a.id, b.id, flat=text("view") == "flat") if has_boms else None
    if diff and is_download():
        return download(diff, f"{a.id} to {b.id}")
    left, right = ({"Description": x.description, **_facts(x)} for x in (a, b))
    rows = [(name, left.get(name), right.get(name)) for name in left | right]
    changes = diff.results[:ROWS] if diff else []
    replaced = kb().browse.descriptions(*(x.before_id for x in changes if x.before_id))
    return render_template("compare.html", a=a, b=b, rows=rows, diff=diff, replaced=replaced)


def _hits(template: str, found: Item, answer: Any) -> ResponseReturnValue:
    if is_download():
        return download(answer, f"{found.id} {request.path.rpartition('/')[2]}")
    return _tab(template, found, answer=answer)


def _tab(template: str, found: Item, **values: Any) -> str:
    user = get_session_user()
    follows = kb().users.follows(user) if user else []
    is_followed = any((x.type, x.id) == ("item", found.id) for x in follows)
    if request.method == "GET":
        note_view(found.id)
    return render_template(template, item=found, is_followed=is_followed, **values)


def _facts(found: Item) -> dict[str, Any]:
    own = {
        "MPN" if name == "mpn" else name.capitalize(): value
        for name, value in asdict(found).items()
        if value is not None and name not in ("id", "description", "attributes")
    }
    return own | {f"{k} (attribute)" if k in own else k: v for k, v in found.attributes.items()}
