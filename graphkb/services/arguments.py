"""Checks on arguments, shared by the Python API, the CLI and HTTP."""

import math
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from typing import Any, get_args

from graphkb.errors import InvalidRequestError

EDGES_PER_PART = 5
EDGES_PER_ASSEMBLY = 10
MAX_EDGES = 100
TREE_ROWS = 10_000
QUERY_ROWS = 10_000
QUERY_SECONDS = 60
QUERY_BYTES = 256 * 2**20
MAX_TOP = 1000
MAX_PAGE = 10_000
MAX_ROWS = 1_000_000
MAX_TEXT = 2000
MAX_EVENTS = 1000


def check_count(name: str, value: int, most: int, least: int = 1) -> int:
    if not isinstance(value, int) or not least <= value <= most:
        raise InvalidRequestError(f"{name} must be from {least} to {most:,}, not {value!r}.")
    return value


def check_choice(name: str, value: str, literal: Any) -> None:
    if value not in get_args(literal):
        raise InvalidRequestError(
            f"{name} must be one of {', '.join(get_args(literal))}, not {value!r}."
        )


def check_text(name: str, value: str) -> str:
    """`value` without its outer spaces."""
    if not isinstance(value, str):
        raise InvalidRequestError(f"The {name} must be text, not {value!r}.")
    if not value.strip():
        raise InvalidRequestError(f"The {name} is empty.")
    if len(value) > MAX_TEXT:
        raise InvalidRequestError(f"The {name} may have at most {MAX_TEXT:,} characters.")
    if value.encode(errors="ignore").decode() != value:
        raise InvalidRequestError(f"The {name} is not valid Unicode.")
    return value.strip()


def check_quantity(id: str, value: float) -> float:
    if not isinstance(value, int | float) or not 0 < value < math.inf:
        raise InvalidRequestError(f"The quantity of {id} must be above 0, not {value!r}.")
    return float(value)


def paired_quantities(ids: Sequence[str], quantities: Sequence[float] | None) -> dict[str, float]:
    """One quantity is for every id; several go with the ids in order."""
    given = list(quantities or [1])
    if len(given) not in (1, len(ids)):
        raise InvalidRequestError(
            f"Give one quantity, or one for each of the {len(ids)} ids, not {len(given)}."
        )
    build = dict.fromkeys(ids, 0.0)
    for id, quantity in zip(ids, given * (len(ids) // len(given)), strict=True):
        build[id] += check_quantity(id, quantity)
    return build


def check_day(value: date | str | None) -> date:
    """Today, unless another day is asked for."""
    if isinstance(value, date):
        return value.date() if isinstance(value, datetime) else value
    try:
        return date.today() if value is None else date.fromisoformat(value)
    except TypeError, ValueError:
        raise InvalidRequestError(f"A date is written as 2027-01-31, not {value!r}.") from None


def pairs(option: str, given: Iterable[str] | None) -> dict[str, str]:
    """The values of a repeated NAME=VALUE option."""
    found = {}
    for pair in given or ():
        name, equals, value = pair.partition("=")
        if not equals or not name.strip():
            raise InvalidRequestError(f"{option} takes NAME=VALUE, not {pair!r}.")
        found[name.strip()] = value
    return found
