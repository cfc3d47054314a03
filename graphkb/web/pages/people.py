"""A person: their name, what they looked at, what they follow, and what to show them."""

import logging
import math
import threading
import time
from datetime import UTC, datetime
from functools import partial

from flask import after_this_request, current_app, flash, render_template, request, session
from flask.typing import ResponseReturnValue
from werkzeug import Response

from graphkb.api import GraphKB
from graphkb.errors import GraphKBError, InvalidRequestError
from graphkb.results.activity import EventType
from graphkb.web.access import Permission, has_permission, require
from graphkb.web.pages.blueprint import go_back, kb, pages, text, texts

RECOMMENDED = 12
LONGEST_NAME = 100
SITTING_SECONDS = 30 * 60
_REMEMBERED = 10_000


class _Seen:
    """Who has looked at what lately, so that reloads and an item's tabs make one event."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._times: dict[tuple[str, str], float] = {}

    def is_new(self, user: str, item: str) -> bool:
        now = time.monotonic()
        with self._lock:
            if now - self._times.get((user, item), -math.inf) < SITTING_SECONDS:
                return False
            self._times.pop((user, item), None)
            self._times[user, item] = now
            if len(self._times) > _REMEMBERED:
                del self._times[next(iter(self._times))]
            return True


def get_session_user() -> str | None:
    """The chosen user name. A cookie can keep one after its role has changed to read-only."""
    return session.get("user") if has_permission(Permission.PEOPLE) else None


def note_view(item: str) -> None:
    """The event is written after the page has gone, so it can neither delay nor spoil it."""
    user = get_session_user()
    purpose = request.headers.get("Sec-Purpose", "") + request.headers.get("Purpose", "")
    if not (user and has_permission(Permission.WRITE)) or "prefetch" in purpose:
        return
    if current_app.extensions.setdefault("graphkb.seen", _Seen()).is_new(user, item):
        record = partial(_record_quietly, kb(), _event(user, item, "view"))

        @after_this_request
        def later(response: Response) -> Response:
            response.call_on_close(record)
            return response


def _record_quietly(graph: GraphKB, event: dict[str, str]) -> None:
    try:
        graph.users.record(event)
    except GraphKBError as error:
        logging.getLogger("graphkb").warning("A view was not recorded: %s", error)


def _event(user: str, item: str, type: EventType) -> dict[str, str]:
    return {"user": user, "item": item, "type": type, "time": datetime.now(UTC).isoformat()}


def _user() -> str:
    if "user" not in session:
        raise InvalidRequestError("Choose your user name first, on the page “For you”.")
    return str(session["user"])


@pages.get("/for-you")
@require(Permission.PEOPLE)
def for_you() -> ResponseReturnValue:
    if not (user := session.get("user")):
        return render_template("for_you.html")
    hits = kb().recommend(user, top=RECOMMENDED, kind=text("kind") or None)  # type: ignore[arg-type]
    return render_template("for_you.html", hits=hits, follows=kb().users.follows(user))


@pages.post("/name")
@require(Permission.PEOPLE)
def choose_name() -> ResponseReturnValue:
    name = text("user")
    if len(name) > LONGEST_NAME or not name.isprintable():
        raise InvalidRequestError(f"A user name is one line of up to {LONGEST_NAME} characters.")
    session.pop("user", None)
    if name:
        session["user"] = name
    return go_back()


@pages.post("/follow")
@require(Permission.WRITE | Permission.PEOPLE)
def follow() -> ResponseReturnValue:
    if not (texts("item") or texts("tag")):
        raise InvalidRequestError("Name an item or a word to follow.")
    change = kb().users.unfollow if text("stop") else kb().users.follow
    change(_user(), *texts("item"), tags=texts("tag"))
    return go_back()


@pages.post("/dismiss")
@require(Permission.WRITE | Permission.PEOPLE)
def dismiss() -> ResponseReturnValue:
    id = kb().item(text("item")).id
    kb().users.record(_event(_user(), id, "dismiss"))
    flash(f"{id} will not be recommended to you again.")
    return go_back()
