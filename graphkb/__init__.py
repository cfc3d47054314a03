"""A manufacturing knowledge graph: parts, BOMs, and what resembles what.

The names in `graphkb.api.public` are imported when the first is asked for, because every command
and the embedded server's supervisor pass through this module, and they need few of them.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from graphkb.import_lock import install_import_lock

install_import_lock()

if TYPE_CHECKING:
    from graphkb.api.public import *  # noqa: F403
else:

    def _names() -> dict[str, object]:
        public = vars(import_module("graphkb.api.public"))
        names = {name: value for name, value in public.items() if not name.startswith("_")}
        globals().update(names, __all__=list(names))
        return globals()

    def __getattr__(name: str) -> object:
        if name not in _names():
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        return list(_names())
