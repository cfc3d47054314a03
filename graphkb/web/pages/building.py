"""The status line, what the graph holds, and running a build."""

from flask import render_template
from flask.typing import ResponseReturnValue

from graphkb.errors import StoreError
from graphkb.results.browsing import Freshness
from graphkb.web.access import Permission, require
from graphkb.web.pages.blueprint import go, kb, pages, text
from graphkb.web.store import redact_job

REFRESH_SECONDS = 2


@pages.app_template_global()
def freshness() -> Freshness | None:
    """A page that has its answer is still worth showing without the status line."""
    try:
        return kb().browse.freshness()
    except StoreError:
        return None


@pages.get("/status")
@require(Permission.READ)
def status() -> ResponseReturnValue:
    return render_template("status.html", status=kb().status())


@pages.post("/build")
@require(Permission.WRITE)
def start_build() -> ResponseReturnValue:
    return go(".build", id=kb().start_build().id)


@pages.get("/build")
@require(Permission.READ)
def build() -> ResponseReturnValue:
    if not text("id"):
        return go(".status")
    job = redact_job(kb().job(text("id")))
    headers = {"Refresh": str(REFRESH_SECONDS)} if job.state == "running" else {}
    return render_template("build.html", job=job), headers
