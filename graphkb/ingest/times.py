"""Moments as people and programs write them."""

import re
from contextlib import suppress
from datetime import UTC, datetime, time

from graphkb.ingest.dates import read_date
from graphkb.ingest.numbers import plain
from graphkb.ingest.profiles import Vocabulary
from graphkb.ingest.report import quoted

_EPOCH = re.compile(r"(?P<seconds>\d{9,10}(\.\d+)?)|(?P<milliseconds>[3-9]\d{11}|\d{13})", re.ASCII)
_COMPACT = re.compile(r"((?:19|20)\d{6})[T ]?(\d{4}(?:\d\d(?:\.\d+)?)?(?:Z|[-+][\d:]+)?)", re.ASCII)
_CLOCK = re.compile(
    r",?[T ](\d\d?)(:\d\d(?::\d\d(?:[.,]\d+)?)?) ?([AP]M)? ?(Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?$", re.I
)
_YEARS = range(1970, 2200)


def day_of(text: str) -> str:
    return _CLOCK.sub("", text)


def has_time_of_day(text: str) -> bool:
    """Return whether `text`, which `read_time` accepts, gives more than a date."""
    is_numeric_time = _EPOCH.fullmatch(text) or _COMPACT.fullmatch(text)
    return bool(is_numeric_time or re.search(r":|\dT\d", plain(text)))


def read_time(text: str, order: str | None, vocabulary: Vocabulary) -> datetime:
    """In UTC, which is also the zone of a time that names none. Raises ValueError."""
    moment = _moment(text, order, vocabulary)
    if moment.year not in _YEARS:
        raise ValueError(f"{quoted(text)} is not between the years 1970 and 2199.")
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _moment(text: str, order: str | None, vocabulary: Vocabulary) -> datetime:
    compact = _COMPACT.fullmatch(text)
    if compact or text[4:5] == "-":
        with suppress(ValueError):
            return datetime.fromisoformat("T".join(compact.groups()) if compact else text)
    if number := _EPOCH.fullmatch(text):
        return datetime.fromtimestamp(float(text) / (1 if number["seconds"] else 1000), UTC)
    written = plain(text)
    wrong = ValueError(f"{quoted(text)} is not a time. Write it as 2027-01-31T14:05:00Z.")
    clock = _CLOCK.search(written)
    if (day := read_date(day_of(written), order, vocabulary)) is None:
        raise wrong
    if not clock:
        return datetime.combine(day, time())
    hour, half, zone = int(clock[1]), (clock[3] or "").upper(), clock[4] or "Z"
    if half and hour <= 12:
        hour = hour % 12 + 12 * (half == "PM")
    try:
        offset = "Z" if zone.isalpha() else zone
        return datetime.combine(day, time.fromisoformat(f"{hour:02}{clock[2]}{offset}"))
    except ValueError:
        raise wrong from None
