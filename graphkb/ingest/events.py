"""Events, from a file or from a program, each with its identity."""

import hashlib
import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache, lru_cache
from itertools import permutations
from sys import intern
from typing import Any, NamedTuple, get_args

import polars as pl

from graphkb.ingest import columns, dates
from graphkb.ingest.error_values import describe_error_value, is_error_value
from graphkb.ingest.header import ATTRIBUTE, attributes_of
from graphkb.ingest.headings import Matcher, remark_in
from graphkb.ingest.numbers import Numbers, numbers_of, plain
from graphkb.ingest.profiles import Vocabulary, vocabulary_for
from graphkb.ingest.report import Report, listed, quoted
from graphkb.ingest.source import ReadOptions, Source
from graphkb.ingest.storable import check_key_lengths
from graphkb.ingest.times import day_of, has_time_of_day, read_time
from graphkb.ingest.users import is_personal, without_personal_data
from graphkb.results.activity import EventType
from graphkb.results.reading import Reading

REQUIRED = ("user", "item", "time")
COLUMNS = (*REQUIRED, "type", "id", "dwell_seconds", "rating")
LONGEST_TEXT = 2000
MOST_ATTRIBUTES = 50
_NOT_ON_EVENTS = "An event never keeps it: use `load users --personal-data`"
_MIDNIGHT = "T00:00:00.000000+00:00"
_SECONDS_PER = {"dwell_milliseconds": 0.001, "dwell_minutes": 60}


class Event(NamedTuple):
    """`time` is ISO text in UTC. `values` has the dwell time, the rating and the attributes, if
    there are any. `digest` stands for all but the id. `is_named` means that the id was given."""

    id: str
    user: str
    item: str
    type: str
    time: str
    values: dict[str, Any] | None
    digest: int
    is_named: bool
    row: int


@dataclass(frozen=True, slots=True)
class EventTable:
    """An event may be there twice, but no two that differ have one id."""

    file: str
    reading: Reading
    events: list[Event]


def read_events(source: Source, options: ReadOptions) -> EventTable:
    header, frame, vocabulary, report = columns.read_kind("events", COLUMNS, 3, source, options)
    check_key_lengths(frame, "id", report)
    frame = without_personal_data(frame, vocabulary, report, _NOT_ON_EVENTS)
    frame = _with_whole_times(frame, vocabulary, report)
    if header.sheet.name is not None:
        frame = _strip_workbook_midnights(frame)
    measured = frame.select(name for name in ("dwell_seconds", "rating") if name in frame)
    numbers = numbers_of(header.sheet, options.decimal, measured)
    others = frame["time"].filter(~frame["time"].str.contains(r"^\d{4}")).unique()
    order = options.date_order or dates.order_shown(map(day_of, others))
    reading = columns.reading_of(header, frame, report)
    frame, rows = columns.finished(frame.filter(pl.all_horizontal(pl.col(REQUIRED).is_not_null())))
    cells = zip(rows, frame.iter_rows(named=True), strict=True)
    events = _Reader(vocabulary, numbers, order, report, is_live=False).events(cells)
    return EventTable(report.file, reading, events)


def _with_whole_times(frame: pl.DataFrame, vocabulary: Vocabulary, report: Report) -> pl.DataFrame:
    """Join the day and the time of day, where each has a column of its own."""
    for name in (x for x in attributes_of(frame) if vocabulary.means("day_or_clock", x)):
        for day, clock in permutations(("time", ATTRIBUTE + name)):
            # A spreadsheet gives a day with its midnight, and a time with its calendar's first day.
            days = frame[day].str.strip_suffix(" 00:00:00")
            clocks = frame[clock].str.replace(r"^1899-12-3[01] ?", "")
            if clocks.str.contains(r"^\d\d?:\d\d").any() and not days.str.contains(":").any():
                headings = listed([report.headings["time"], name])
                report.note(f"The time is read from two columns: {headings}")
                whole = pl.concat_str(
                    pl.lit(days), pl.lit(clocks), separator=" ", ignore_nulls=True
                )
                whole = pl.when(pl.col("time").is_not_null()).then(whole.str.strip_chars())
                return frame.with_columns(time=whole).drop(ATTRIBUTE + name)
    return frame


def _strip_workbook_midnights(frame: pl.DataFrame) -> pl.DataFrame:
    """A workbook's date cell reads as midnight, so a column with no other time holds dates."""
    days = frame["time"].str.strip_suffix(" 00:00:00")
    return frame if days.str.contains(":").any() else frame.with_columns(time=days)


def live_events(rows: Sequence[Mapping[str, Any]]) -> EventTable:
    """A program's events have graphkb's own keys, so nothing about them is guessed."""
    report, vocabulary = Report("events"), vocabulary_for("events")
    cells = []
    for number, row in enumerate(rows, 1):
        if not isinstance(row, Mapping) or len(row) > len(COLUMNS) + MOST_ATTRIBUTES:
            report.refuse(
                f"it must be an object with at most {MOST_ATTRIBUTES} attributes.", number
            )
        texts = {str(name): _text(str(name), value, number, report) for name, value in row.items()}
        for name in (name for name in REQUIRED if not texts.get(name)):
            report.problem("it is missing.", number, name)
        for name in (name for name in texts if name not in COLUMNS):
            if is_personal(name, vocabulary):
                report.problem(f"it is personal data. {_NOT_ON_EVENTS}.", number, name)
            elif texts[name] and (own := _own_key(name)) and not texts.get(own):
                report.problem(f"if it is the event's {own}, its key is {own!r}.", number, name)
        cells.append((number, texts))
    report.check()
    reader = _Reader(vocabulary, Numbers(".", None, set), None, report, is_live=True)
    reading = Reading(mapping={name: name for name in COLUMNS}, attributes=[])
    return EventTable(report.file, reading, reader.events(cells))


@lru_cache(maxsize=1024)
def _own_key(name: str) -> str | None:
    """The column that a file's heading of this name would be."""
    claims = Matcher(COLUMNS, COLUMNS, vocabulary_for("events"), {}).claims([name])
    return min(claims).column if claims else None


def _text(name: str, value: object, row: int, report: Report) -> str | None:
    text = "" if value is None else str(value).strip()
    if not name[:1].isalpha() or not name.isprintable() or len(name) > 100:
        report.problem(
            f"the key {quoted(name)} must be a short name that starts with a letter.", row
        )
    elif not isinstance(value, str | int | float | datetime | None):
        report.problem("it must be text or a number.", row, name)
    elif len(text) > LONGEST_TEXT or text.encode(errors="ignore").decode() != text:
        report.problem(f"it must be valid text of at most {LONGEST_TEXT:,} characters.", row, name)
    elif is_error_value(text):
        report.problem(describe_error_value(text), row, name)
    return text or None


class _Reader:
    def __init__(
        self,
        vocabulary: Vocabulary,
        numbers: Numbers,
        order: str | None,
        report: Report,
        is_live: bool,
    ) -> None:
        self._report, self._is_live = report, is_live
        self._occurrences: Counter[str] = Counter()
        unit = remark_in(report.headings.get("dwell_seconds", "")) or ""
        seconds = next((x for name, x in _SECONDS_PER.items() if vocabulary.means(name, unit)), 1)
        self._readers: dict[str, Callable[[str], Any]] = {
            "time": lambda text: read_time(text, order, vocabulary).isoformat("T", "microseconds"),
            "type": cache(lambda text: _type(text, vocabulary)),
            "dwell_seconds": cache(
                lambda text: round(seconds * _number(text, numbers, 0, math.inf), 6)
            ),
            "rating": cache(lambda text: _number(text, numbers, 1, 5)),
        }

    def events(self, rows: Iterable[tuple[int, dict[str, Any]]]) -> list[Event]:
        events = [event for row, cells in rows if (event := self._event(row, cells))]
        check_identities([(self._report, events)])
        self._report.check()
        return events

    def _event(self, row: int, cells: dict[str, Any]) -> Event | None:
        values = {name: text for name, text in cells.items() if text is not None}
        for name, read in self._readers.items():
            if name in values:
                try:
                    values[name] = read(values[name])
                except ValueError as error:
                    self._report.problem(str(error), row, name)
                    return None
        type = values.pop("type", "rate" if "rating" in values else "view")
        if type == "rate" and "rating" not in values:
            self._report.problem("an event of the type rate needs a rating.", row, "rating")
        user, item, time = map(values.pop, REQUIRED)
        given = values.pop("id", None)
        # This recipe is frozen: a stored event is known again by it.
        identity = "\x1f".join((user, item, type, time))
        is_date_only = time.endswith(_MIDNIGHT) and not has_time_of_day(cells["time"])
        if is_date_only and not given and not self._is_live:
            # Each row of a day is an event. The first keeps the identity without a suffix.
            self._occurrences[identity] += 1
            if (occurrence := self._occurrences[identity]) > 1:
                identity += f"\x1f{occurrence}"
        body = "".join(f"\x1f{name}\x1f{values[name]}" for name in sorted(values))
        id = given or f"E-{_hash(identity, 10).hex()}"
        digest = int.from_bytes(_hash(identity + body, 6))
        # A log names each user and item many times, and one copy of the text will do.
        user, item = intern(user), intern(item)
        return Event(id, user, item, type, time, values or None, digest, bool(given), row)


def check_identities(files: Iterable[tuple[Report, Sequence[Event]]]) -> None:
    """Report each event that has an earlier one's id, and another body."""
    first: dict[str, tuple[Report, Event]] = {}
    for report, events in files:
        for event in events:
            earlier, same = first.setdefault(event.id, (report, event))
            if same.digest != event.digest:
                place = f"row {same.row}" + f" of {earlier.file}" * (earlier is not report)
                report.problem(clash(event, place), event.row, "id" if event.is_named else "time")


def clash(event: Event, other: str) -> str:
    if event.is_named:
        return f"{other} has the id {quoted(event.id)} too, with other values."
    return (
        f"{other} has the same user, item, type and time, with other values. "
        "If they are two events, give each an id."
    )


def _hash(text: str, size: int) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=size).digest()


def _type(text: str, vocabulary: Vocabulary) -> str:
    names: tuple[str, ...] = get_args(EventType)
    for name in names:
        if vocabulary.means(f"event_{name}", text):
            return name
    raise ValueError(f"{quoted(text)} is not one of {', '.join(names)}.")


def _number(text: str, numbers: Numbers, least: float, most: float) -> float:
    number = numbers.read(plain(text))
    if number is None or not least <= number <= most:
        wanted = f"from {least} to {most}" if most < math.inf else "of seconds"
        raise ValueError(f"{quoted(text)} is not a number {wanted}.")
    return number
