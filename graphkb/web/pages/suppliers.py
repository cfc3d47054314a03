"""Finding suppliers and teams of them, and one supplier's pages."""

from dataclasses import replace

from flask import render_template
from flask.typing import ResponseReturnValue

from graphkb.results.sourcing import Cover
from graphkb.services.arguments import MAX_ROWS
from graphkb.web.access import Permission, require
from graphkb.web.pages.blueprint import ROWS, download, is_download, kb, page_of, pages, text, texts

PER_PAGE = 50
CAPABILITIES_OFFERED = 1000
SOLVER_SECONDS = 3.0


@pages.get("/suppliers")
@require(Permission.READ)
def suppliers() -> ResponseReturnValue:
    wanted, rows = texts("capability"), slice(0, MAX_ROWS) if is_download() else page_of(PER_PAGE)
    found = kb().suppliers.find(
        text("q") or None, capabilities=wanted, limit=min(rows.stop, MAX_ROWS)
    )
    found = replace(found, results=found.results[rows])
    if is_download():
        return download(found, "suppliers")
    needs_team = len(wanted) > 1 and not found.total and not text("q")
    return render_template(
        "suppliers.html",
        found=found,
        rows=rows,
        wanted=wanted,
        capabilities=kb().suppliers.capabilities()[:CAPABILITIES_OFFERED],
        cover=_cover(wanted, []) if needs_team else None,
    )


@pages.get("/suppliers/teams")
@require(Permission.READ)
def teams() -> ResponseReturnValue:
    item = kb().item(text("id"))
    cover = _cover([], [item.id])
    if is_download():
        return download(cover, f"{item.id} suppliers")
    described = kb().browse.descriptions(*cover.uncovered[:ROWS])
    return render_template("teams.html", item=item, cover=cover, described=described)


@pages.get("/supplier")
@require(Permission.READ)
def supplier() -> ResponseReturnValue:
    found = kb().suppliers.show(text("id"))
    if is_download():
        return download(found.supplies, f"{found.id} supplies")
    rows = page_of(PER_PAGE)
    described = kb().browse.descriptions(*(offer.item for offer in found.supplies[rows]))
    return render_template("supplier.html", supplier=found, rows=rows, described=described)


@pages.get("/supplier/alternatives")
@require(Permission.READ)
def alternatives() -> ResponseReturnValue:
    found = kb().suppliers.show(text("id"))
    ranking = kb().suppliers.similar(found.id)
    if is_download():
        return download(ranking, f"{found.id} alternatives")
    missing = kb().suppliers.missing(found.id, top=5)
    return render_template("alternatives.html", supplier=found, ranking=ranking, missing=missing)


@pages.get("/supplier/risk")
@require(Permission.READ)
def risk() -> ResponseReturnValue:
    found = kb().suppliers.show(text("id"))
    impact = kb().impact(suppliers=found.id)
    if is_download():
        return download(impact, f"without {found.id}")
    return render_template("risk.html", supplier=found, impact=impact)


def _cover(capabilities: list[str], bom: list[str]) -> Cover:
    return kb().suppliers.cover(capabilities, bom=bom, seconds=SOLVER_SECONDS)
