"""Uploading a file: see how it is read, correct that, then load it."""

import hashlib
import json
from contextlib import suppress
from pathlib import PureWindowsPath
from typing import Any

from flask import render_template, request
from flask.typing import ResponseReturnValue

from graphkb.errors import ConflictError, GraphKBError, InputError, InvalidRequestError
from graphkb.ingest.source import CHOICES, Upload
from graphkb.results.browsing import Outline
from graphkb.results.loading import LoadKind, LoadReport
from graphkb.services.arguments import check_choice
from graphkb.web.access import Permission, require
from graphkb.web.pages import staging
from graphkb.web.pages.blueprint import chosen, go, kb, pages, refuse_if_busy, text, texts, whole
from graphkb.web.pages.signing_in import accept_uploads, form_token
from graphkb.web.problems import status_of
from graphkb.web.routes import MAX_UPLOAD_BYTES

KINDS: dict[LoadKind, tuple[str, str]] = {
    "bom": ("Bill of materials", "A CAD, ECAD or ERP export, or parent, child, quantity"),
    "items": ("Item master", "id, with description, MPN, manufacturer, cost and so on"),
    "suppliers": ("Suppliers", "id, name and capabilities"),
    "supply": ("Who supplies what", "supplier, item, with price and lead time"),
    "links": ("Ties between suppliers", "source, target"),
    "cases": ("Past designs", "A row for each order: its requirements and its solution"),
    "users": ("Users", "id, with title and factory"),
    "events": ("Activity", "user, item, time, with the type of event"),
    "abbreviations": ("Abbreviations", "abbreviation, meaning"),
}
_TEXT_OPTIONS = ("sheet", "parent", "plant", "encoding", "base", *CHOICES)
_LONGEST_NAME = 200


@pages.route("/upload", methods=["GET", "POST"])
@require(Permission.WRITE)
@accept_uploads
def upload() -> ResponseReturnValue:
    if request.method != "POST":
        staging.sweep()
        return render_template("upload.html", kinds=KINDS, limit=MAX_UPLOAD_BYTES)
    check_choice("kind", kind := text("kind"), LoadKind)
    file = request.files.get("file")
    if file is None or not file.filename:
        raise InvalidRequestError("Choose a file to upload.")
    name = PureWindowsPath(file.filename[-_LONGEST_NAME:])
    ticket = staging.keep(file.stream, form_token())
    base = name.stem if kind == "cases" else None
    clear_blanks = text("clear_blanks") or None
    return go(
        ".review", ticket=ticket, name=name.name, kind=kind, base=base, clear_blanks=clear_blanks
    )


@pages.route("/upload/review", methods=["GET", "POST"])
@require(Permission.WRITE)
def review() -> ResponseReturnValue:
    """Only what has been previewed is loaded: if a choice has changed since, it previews again."""
    kind: Any = text("kind")
    check_choice("kind", kind, LoadKind)
    action = request.form.get("action")
    if action == "cancel":
        staging.discard(text("ticket"), form_token())
        return go(".upload")
    file = Upload(text("name") or "upload", staging.fetch(text("ticket"), form_token()))
    report, error, stamp = None, None, None
    try:
        options = _options()
        stamp = hashlib.sha256(json.dumps([kind, file.name, options]).encode()).hexdigest()
        is_confirmed = action == "load" and text("previewed") == stamp
        if is_confirmed:
            refuse_if_busy()
        [report] = kb().load(kind, file, dry_run=not is_confirmed, **options)
        if is_confirmed:
            staging.discard(text("ticket"), form_token())
            return render_template("loaded.html", report=report)
    except (InputError, InvalidRequestError, ConflictError) as refusal:
        error = refusal
    html = render_template(
        "review.html",
        kind=kind,
        label=KINDS[kind][0],
        report=report,
        error=error,
        stamp=stamp,
        has_changed=action == "load" and not error,
        outline=_outline(kind, file, report),
        choices=CHOICES,
    )
    return html, status_of(error) if error else 200


def _options() -> dict[str, Any]:
    columns: dict[str, str] = {}
    for heading, column in chosen("map.").items():
        if columns.setdefault(column, heading) != heading:
            raise InvalidRequestError(
                f"{columns[column]!r} and {heading!r} are both set to {column}. Choose one."
            )
    return {name: text(name) or None for name in _TEXT_OPTIONS} | {
        "columns": dict(sorted(columns.items())),
        "header_row": whole("header_row", 0) or None,
        "solution": texts("solution"),
        "types": chosen("type."),
        "replace": bool(text("replace")),
        "clear_blanks": bool(text("clear_blanks")),
    }


def _outline(kind: LoadKind, file: Upload, report: LoadReport | None) -> Outline | None:
    """The headings that the load found or, if it refused the file, the likeliest ones."""
    with suppress(GraphKBError):
        sheet, row = text("sheet") or None, whole("header_row", 0) or None
        if report:
            sheet, row = report.reading.sheet, report.reading.header_row
        encoding = text("encoding") or None
        return kb().browse.outline(kind, file, sheet=sheet, header_row=row, encoding=encoding)
    return None
