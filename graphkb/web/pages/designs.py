"""The requirement form: from what a customer wants to past designs and a proposal."""

from flask import render_template
from flask.typing import ResponseReturnValue

from graphkb.errors import InvalidRequestError
from graphkb.web.access import Permission, require
from graphkb.web.pages.blueprint import chosen, download, is_download, kb, pages, text
from graphkb.web.problems import status_of

CASES = 8


@pages.get("/designs")
@require(Permission.READ)
def designs() -> ResponseReturnValue:
    bases = kb().cases.bases()
    if not bases:
        return render_template("designs.html")
    base = kb().cases.bases(text("base"))[0] if text("base") else bases[0]
    wanted = {name: text(f"how.{name}") + value for name, value in chosen("want.").items()}
    match, error = None, None
    try:
        if wanted or text("asked"):
            match = kb().cases.match(base.name, wanted, top=CASES, distinct=True)
    except InvalidRequestError as refusal:
        # The form comes back as it was filled in, so one slip does not cost the rest.
        error = refusal
    if match and is_download():
        return download(match, f"{base.name} designs")
    html = render_template(
        "designs.html", bases=bases, base=base, wanted=wanted, match=match, error=error
    )
    return html, status_of(error) if error else 200
