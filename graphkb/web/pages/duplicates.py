"""Reviewing duplicates."""

from flask import flash, render_template
from flask.typing import ResponseReturnValue

from graphkb.errors import InvalidRequestError
from graphkb.results.duplicates import GroupStatus
from graphkb.services.arguments import MAX_ROWS
from graphkb.web.access import Permission, require
from graphkb.web.pages.blueprint import (
    download,
    go,
    is_download,
    kb,
    page_of,
    pages,
    refuse_if_busy,
    text,
    texts,
)

GROUPS = 10
MEMBERS = 30


@pages.get("/duplicates")
@require(Permission.READ)
def duplicates() -> ResponseReturnValue:
    status: GroupStatus = "confirmed" if text("status") == "confirmed" else "open"
    rows = page_of(GROUPS)
    top = MAX_ROWS if is_download() else rows.stop
    found = kb().duplicates(top=top, status=status, ignore_brand=bool(text("any_brand")))
    if is_download():
        return download(found, "duplicates")
    return render_template(
        "duplicates.html",
        groups=found.results[rows],
        total=found.total,
        rows=rows,
        status=status,
        most=MEMBERS,
        decided=texts("decided"),
    )


@pages.post("/duplicates")
@require(Permission.WRITE)
def decide() -> ResponseReturnValue:
    ids, decision, keep = texts("id"), text("decision"), text("keep")
    if len(ids) < 2:
        raise InvalidRequestError("Tick at least two parts.")
    refuse_if_busy()
    if decision == "same":
        if keep not in ids:
            raise InvalidRequestError("The part to keep must be one of those that are ticked.")
        others = [id for id in ids if id != keep]
        kb().confirm_duplicates(keep, *others, force=bool(text("force")))
        flash(f"Recorded {len(ids)} parts as one. {keep} is the one to keep.")
    elif decision == "different":
        kb().reject_duplicates(*ids)
        flash(f"Recorded {len(ids)} parts as different.")
    elif decision == "undo":
        kb().undo_duplicates(*ids)
        flash("The decision is undone.")
    else:
        raise InvalidRequestError("The decision must be same, different or undo.")
    view = {name: text(name) or None for name in ("status", "page", "any_brand")}
    return go(".duplicates", decided=None if decision == "undo" else ids, **view)
