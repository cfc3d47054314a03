"""Permissions: which a key grants, and which a route or page requires."""

import hmac
from collections.abc import Callable
from dataclasses import dataclass
from enum import Flag, auto
from functools import partial
from typing import Any, Literal

from flask import Flask, abort, current_app, g

from graphkb.errors import InvalidRequestError

Role = Literal["write", "read"]


class Permission(Flag):
    """A view requires all the flags that it declares. `PUBLIC` requires no key."""

    PUBLIC = 0
    READ = auto()
    PEOPLE = auto()
    CYPHER = auto()
    WRITE = auto()


ROLE_PERMISSIONS: dict[Role, Permission] = {"write": ~Permission.PUBLIC, "read": Permission.READ}
_ACTIONS = {
    Permission.READ: "read the graph",
    Permission.PEOPLE: "access users' details or activity",
    Permission.CYPHER: "run free Cypher",
    Permission.WRITE: "write, build or export",
}
# Flask and APIFlask register these views, which serve no data from the graph.
_FRAMEWORK_ENDPOINTS = ("static", "pages.static", "openapi.spec")
_ATTRIBUTE = "required_permission"


@dataclass(frozen=True, slots=True, repr=False)
class Keys:
    write: str
    read: str | None = None

    def __post_init__(self) -> None:
        if not self.write.strip():
            raise InvalidRequestError("The API key is empty, and the API is never left open.")
        if self.read == self.write:
            raise InvalidRequestError("The read-only key must differ from the API key.")

    def role_of(self, token: bytes) -> Role | None:
        if hmac.compare_digest(token.strip(), self.write.encode()):
            return "write"
        if self.read and hmac.compare_digest(token.strip(), self.read.encode()):
            return "read"
        return None


def require[View: Callable[..., Any]](permission: Permission) -> Callable[[View], View]:
    """Declare the `permission` that a view requires."""

    def declare_permission(view: View) -> View:
        setattr(view, _ATTRIBUTE, permission)
        return view

    return declare_permission


def check_declarations(app: Flask) -> None:
    """Raise `TypeError` if a view of `app` declares no permission."""
    views = app.view_functions
    for endpoint in views.keys() & _FRAMEWORK_ENDPOINTS:
        views[endpoint] = require(Permission.PUBLIC)(partial(views[endpoint]))
    if undeclared := [name for name, view in views.items() if not hasattr(view, _ATTRIBUTE)]:
        raise TypeError(f"These views lack @require(permission): {', '.join(undeclared)}.")


def get_required_permission(endpoint: str) -> Permission:
    permission: Permission = getattr(current_app.view_functions[endpoint], _ATTRIBUTE)
    return permission


def grant_role(role: Role | None) -> None:
    """Give the current request the permissions of `role`."""
    g.permissions = ROLE_PERMISSIONS[role] if role else Permission.PUBLIC


def has_permission(permission: Permission) -> bool:
    return permission in g.get("permissions", Permission.PUBLIC)


def check_permission(permission: Permission) -> None:
    """Abort with 403 unless the current request has `permission`."""
    if not has_permission(permission):
        abort(403, describe_denial(permission))


def describe_denial(permission: Permission) -> str:
    denied = permission & ~ROLE_PERMISSIONS["read"]
    return f"The read-only key cannot {', nor '.join(_ACTIONS[flag] for flag in denied)}."
