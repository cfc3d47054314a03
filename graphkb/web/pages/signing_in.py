"""Who is at the browser: a key is swapped for a signed cookie, and every form carries a token."""

import hashlib
import hmac
import json
import secrets
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from flask import Flask, abort, current_app, render_template, request, session
from flask.sessions import SecureCookieSessionInterface
from flask.typing import ResponseReturnValue

from graphkb.web.access import (
    Keys,
    Permission,
    check_permission,
    get_required_permission,
    grant_role,
    has_permission,
    require,
)
from graphkb.web.pages.blueprint import go, go_back, here, pages, text
from graphkb.web.routes import MAX_UPLOAD_BYTES, PREFIX

SESSION_DAYS = 30


class _Sessions(SecureCookieSessionInterface):
    digest_method = staticmethod(hashlib.sha256)  # type: ignore[assignment]

    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure or super().get_cookie_secure(app)


def keep_sessions(app: Flask) -> None:
    """Processes with the same keys agree on the secret, and a new key signs everybody out."""
    keys: Keys = app.extensions["graphkb.keys"]
    # The hash is slow, so that a cookie is of little help in guessing a weak key.
    secret = hashlib.pbkdf2_hmac(
        "sha512", json.dumps([keys.write, keys.read]).encode(), b"graphkb sessions", 50_000
    )
    app.secret_key = secret[:32]
    app.session_interface = _Sessions()
    app.before_request(_grant_session_role)
    app.config.update(
        # Browsers send a host's cookies to all its ports, so each server needs its own name.
        SESSION_COOKIE_NAME=f"graphkb-{secret[32:36].hex()}",
        SESSION_COOKIE_HTTPONLY=True,
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=timedelta(SESSION_DAYS),
    )


def _grant_session_role() -> None:
    """This runs for unknown addresses too, whose error page has the navigation."""
    if not request.path.startswith(PREFIX):
        grant_role(session.get("role"))


@pages.app_template_global()
def can_access(page_name: str) -> bool:
    """Whether the visitor may use a page, so that templates can omit its links and forms."""
    return has_permission(get_required_permission(f"pages.{page_name}"))


@pages.app_template_global()
def is_read_only() -> bool:
    return not has_permission(Permission.WRITE)


def accept_uploads[View: Callable[..., Any]](view: View) -> View:
    """Declare that a view takes bodies of up to `MAX_UPLOAD_BYTES`."""
    view.accepts_uploads = True  # type: ignore[attr-defined]
    return view


@pages.app_template_global()
def form_token() -> str:
    return str(session.setdefault("token", secrets.token_urlsafe(24)))


@pages.before_request
def guard() -> ResponseReturnValue | None:
    is_post, endpoint = request.method == "POST", str(request.endpoint)
    permission = get_required_permission(endpoint)
    if permission and "role" not in session:
        return go(".sign_in", next=None if is_post or request.path == "/" else here())
    check_permission(permission)
    if is_post:
        if hasattr(current_app.view_functions[endpoint], "accepts_uploads"):
            request.max_content_length = MAX_UPLOAD_BYTES
        if not hmac.compare_digest(request.form.get("token", "").encode(), form_token().encode()):
            abort(403, "This form is out of date, or is from another site. Reload it and retry.")
    return None


@pages.route("/sign-in", methods=["GET", "POST"])
@require(Permission.PUBLIC)
def sign_in() -> ResponseReturnValue:
    if "key" not in request.values:
        return render_template("sign_in.html"), 401 if "wrong" in request.args else 200
    keys: Keys = current_app.extensions["graphkb.keys"]
    if (role := keys.role_of(text("key").encode())) is None:
        # A wrong key leaves the address bar too, as it may be the right one for another server.
        return go(".sign_in", wrong=1, next=text("next") or None)
    # Signing in again as the same role must not spoil the forms that are open in other tabs.
    if session.get("role") != role:
        session.pop("token", None)
    session["role"], session.permanent = role, True
    form_token()
    return go_back()


@pages.post("/sign-out")
@require(Permission.READ)
def sign_out() -> ResponseReturnValue:
    session.clear()
    return go(".sign_in")
