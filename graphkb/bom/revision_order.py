"""The order of an item's revisions."""

import re
from collections.abc import Iterable

_PREFIX = re.compile(r"^(?:REV(?:ISION)?|VER(?:SION)?)[ ._-]*(?=\w)|^V(?=[0-9])")
_NUMBERS = r"[0-9]{1,18}(?:[._-][0-9]{1,18})*"
_LETTERS = r"[A-Z]{1,2}"
# The first pattern that matches gives the scheme. Revisions of one scheme are comparable.
_SCHEMES = {
    None: re.compile(r"[0-9]{1,2}[._-][0-9]{1,2}[._-][0-9]{4}"),  # day and month are ambiguous
    "number": re.compile(rf"{_NUMBERS}(?:[._-]?[A-Z])?"),
    "prototype": re.compile(rf"[PX]{_NUMBERS}"),
    "letter": re.compile(rf"-|{_LETTERS}(?:[ ._-]?{_NUMBERS})?"),
}
_TOKEN = re.compile(r"[0-9]+|[A-Z]+")

type _SortKey = list[tuple[int, str]]


def sort_revisions(revisions: Iterable[str]) -> list[str]:
    """Sort `revisions`, given in load order, from the earliest to the latest.

    Revisions of one scheme are in natural order: `9` < `10`, `1.9` < `1.10`, and
    `-` < `A` < `A1` < `Z` < `AA`. Schemes are in the load order of their highest revisions. A
    revision that matches no scheme, such as `draft`, is a scheme of its own.
    """
    schemes: dict[str | int, list[tuple[_SortKey, int, str]]] = {}
    for load_index, revision in enumerate(revisions):
        text = _PREFIX.sub("", revision.upper())
        scheme = next((name for name, pattern in _SCHEMES.items() if pattern.fullmatch(text)), None)
        key = _build_sort_key(text) if scheme else []
        schemes.setdefault(scheme or load_index, []).append((key, load_index, revision))
    groups = sorted(map(sorted, schemes.values()), key=lambda group: group[-1][1])
    return [revision for group in groups for _, _, revision in group]


def sort_revision_ids(base_id: str, load_orders: Iterable[tuple[str, int]]) -> list[str]:
    """Sort the ids of `base_id`'s revisions, each given with its `_revision_order`."""
    by_load_order = sorted(load_orders, key=lambda pair: (pair[1], pair[0]))
    ids = {id.removeprefix(f"{base_id}@"): id for id, _ in by_load_order}
    return [ids[revision] for revision in sort_revisions(ids)]


def _build_sort_key(text: str) -> _SortKey:
    tokens = _TOKEN.findall(text)
    return [(int(token), "") if token.isdigit() else (len(token), token) for token in tokens]
