"""One page of a long list, and the cursors that lead from page to page."""

import base64
import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from graphkb.errors import InvalidRequestError

_MARK_BYTES = 5
_BAD_CURSOR = "The cursor is not one that this list gave out."


class Identified(Protocol):
    @property
    def id(self) -> str: ...


@dataclass(frozen=True)
class Page[Row]:
    """Send `next_cursor` as `cursor`, with the same question, until it is null."""

    results: list[Row]
    next_cursor: str | None


def cursor_after(id: str) -> str:
    """For a list in the order of its ids."""
    return _encoded(b"i" + id.encode())


def id_before(cursor: str | None) -> str:
    try:
        return _decoded(cursor, b"i").decode()
    except UnicodeDecodeError:
        raise InvalidRequestError(_BAD_CURSOR) from None


def ranked_page[Ranked: Identified](
    rank: Callable[[int], Sequence[Ranked]], top: int, cursor: str | None, most: int
) -> Page[Ranked]:
    """The best `top` that no earlier page had, as far as the `most` that can be ranked.

    A new item can move every score, so no score can mark the place. The cursor has a short hash of
    each id that was given out.
    """
    marks = _decoded(cursor, b"r")
    seen = {marks[at : at + _MARK_BYTES] for at in range(0, len(marks), _MARK_BYTES)}
    ranked = rank(min(len(seen) + top, most))
    page = [(mark, hit) for hit in ranked if (mark := _mark(hit.id)) not in seen][:top]
    has_more = len(page) == top and len(seen) + top < most
    following = _encoded(b"r" + marks + b"".join(mark for mark, _ in page))
    return Page([hit for _, hit in page], following if has_more else None)


def _mark(id: str) -> bytes:
    return hashlib.blake2b(id.encode(), digest_size=_MARK_BYTES).digest()


def _encoded(content: bytes) -> str:
    return base64.urlsafe_b64encode(content).decode().rstrip("=")


def _decoded(cursor: str | None, kind: bytes) -> bytes:
    if not cursor:
        return b""
    try:
        content = base64.b64decode(cursor + "=" * (-len(cursor) % 4), b"-_", validate=True)
    except ValueError:
        content = b""
    if content[:1] != kind:
        raise InvalidRequestError(_BAD_CURSOR)
    return content[1:]
