"""The `graphkb` command.

Most of a question's time is Python starting, so a question imports only its own commands.
"""

import gc
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from typer import Typer

# Importing one of these is what adds its commands. The help lists them in this order.
MODULES = (
    "admin",
    "boms",
    "loading",
    "similarity",
    "cases",
    "duplicates",
    "querying",
    "recommending",
    "search",
    "suppliers",
    "suppliers_evaluation",
    "users",
)
# The commands that are usually over at once, and the module that has all of each.
QUESTIONS = {
    "status": "admin",
    **dict.fromkeys(("explode", "where-used", "diff", "impact"), "boms"),
    "cases": "cases",
    **dict.fromkeys(("cypher", "query"), "querying"),
    **dict.fromkeys(("recommend", "complete"), "recommending"),
    **dict.fromkeys(("search", "exists"), "search"),
    **dict.fromkeys(("item", "items", "similar"), "similarity"),
    "suppliers": "suppliers",
    "users": "users",
}
# Imports make about this many objects, and looking for garbage among them is time lost.
_IMPORTED_OBJECTS = 300_000
_INTERRUPTED = 130


def main() -> None:
    usual = gc.get_threshold()
    gc.set_threshold(_IMPORTED_OBJECTS)
    try:
        module = QUESTIONS.get(_command_in(sys.argv[1:]))
        app = _app_with([module] if module else MODULES)
        if not module:
            gc.freeze()
            gc.set_threshold(*usual)
        app(prog_name="graphkb")
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    finally:
        # This spares Python taking every module apart, which torch's extensions would call a leak.
        if "torch" not in sys.modules:
            gc.freeze()


def __getattr__(name: str) -> Typer:
    """`app` has every command."""
    if name != "app":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _app_with(MODULES)


def _app_with(modules: Iterable[str]) -> Typer:
    from graphkb.cli.command import app

    for module in modules:
        import_module(f"{__name__}.{module}")
    return app


def _command_in(arguments: Iterable[str]) -> str:
    """The first word that is not one of the options which may come before a command."""
    words = iter(arguments)
    for word in words:
        if word == "--db":
            next(words, None)
        elif word != "--json" and not word.startswith("--db="):
            return word
    return ""
