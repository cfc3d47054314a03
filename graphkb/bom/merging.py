"""What a parent's lines become when a file gives its BOM again."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date, timedelta
from typing import Any

from graphkb.bom.lines import Line, by_child
from graphkb.bom.units import unit_of

INHERITED_FIELDS = (
    "unit",
    "description",
    "designators",
    "batch_size",
    "fitted",
    "alternates",
    "valid_from",
    "valid_to",
)
_DAY = timedelta(days=1)


def merge(
    stored: Sequence[Line],
    given: Sequence[Line],
    stated: Collection[str],
    clearing_fields: Sequence[Collection[str]],
    today: date,
) -> list[Line]:
    """A file with dates replaces all the lines; one without replaces those in force today.

    `stated` names the file's columns. Where a given line has no value, it keeps that of the stored
    line for the same child, except in its entry of `clearing_fields`.
    """
    if not stored:
        return list(given)
    is_dated = "valid_from" in stated or "valid_to" in stated
    replaced = [line for line in stored if is_dated or line.valid_on(today)]
    kept = [line for line in stored if not is_dated and not line.valid_on(today)]
    earlier, other_days, later = by_child(replaced), by_child(kept), by_child(given)
    predecessors = {
        child: iter(_paired(earlier.get(child, []), later[child], stated)) for child in later
    }
    lines = []
    for line, clearing in zip(given, clearing_fields, strict=True):
        merged = _inheriting(line, next(predecessors[line.child]), clearing)
        lines.append(_between(merged, other_days.get(line.child, []), today))
    return list(stored) if lines == replaced else kept + lines


def changes(before: Sequence[Line], after: Sequence[Line]) -> tuple[list[str], ...]:
    """The children that were added, those that were removed, and those whose lines changed."""
    old, new = by_child(before), by_child(after)
    return (
        [child for child in new if child not in old],
        [child for child in old if child not in new],
        [child for child in new if child in old and old[child] != new[child]],
    )


def pair_lines(
    before: Sequence[Line], after: Sequence[Line]
) -> Iterator[tuple[str, Line | None, Line | None]]:
    """Yield the child, old line and new line of each line that was changed, added or removed."""
    old_lines, new_lines = by_child(before), by_child(after)
    for child in new_lines | old_lines:
        removed, changed = list(old_lines.get(child, ())), []
        for line in new_lines.get(child, ()):
            if line in removed:
                removed.remove(line)
            else:
                changed.append(line)
        predecessors = _paired(removed, changed, ("designators", "valid_from"))
        for old, new in zip(predecessors, changed, strict=True):
            if old is not None:
                removed.remove(old)
            yield child, old, new
        yield from ((child, old, None) for old in removed)


def _paired(stored: list[Line], given: list[Line], stated: Collection[str]) -> list[Line | None]:
    """The stored line that each given line of one child continues.

    Lines pair by designators or first day where the file has them, then by quantity, and what is
    left pairs in order. A file that only lists them in another order then changes nothing.
    """
    if len(stored) == len(given) == 1:
        return [stored[0]]
    unpaired = dict(enumerate(stored))
    pairs: list[Line | None] = [None] * len(given)
    marks = [name for name in ("designators", "valid_from") if name in stated]
    for fields in filter(None, ([*marks, "quantity"], marks, ["quantity"], ["child"])):
        waiting: dict[tuple[Any, ...], list[int]] = {}
        for place, line in reversed(unpaired.items()):
            waiting.setdefault(tuple(getattr(line, name) for name in fields), []).append(place)
        for at, line in enumerate(given):
            key = tuple(getattr(line, name) for name in fields)
            if pairs[at] is None and waiting.get(key):
                pairs[at] = unpaired.pop(waiting[key].pop())
    return pairs


def _inheriting(line: Line, old: Line | None, clearing: Collection[str]) -> Line:
    if old is None or old == line:
        return line
    is_quantity_blank = line.quantity is None and line.quantity_text is None
    # The stored quantity would be wrong for another unit, batch size or list of designators.
    has_same_basis = (
        (line.unit is None or unit_of(line.unit) == unit_of(old.unit))
        and line.batch_size in (None, old.batch_size or 1)
        and len(line.designators) in (0, len(old.designators) or old.quantity)
    )
    if is_quantity_blank and has_same_basis and "quantity" not in clearing:
        line = line._replace(quantity=old.quantity, quantity_text=old.quantity_text)
    inherited = {
        name: getattr(old, name)
        for name in INHERITED_FIELDS
        if name not in clearing and getattr(line, name) == Line._field_defaults[name]
    }
    if line.quantity != old.quantity:
        # The old designators would no longer add up to the quantity.
        inherited.pop("designators", None)
    attributes = {name: value for name, value in old.attributes.items() if name not in clearing}
    return line._replace(**inherited, attributes={**attributes, **line.attributes})


def _between(line: Line, others: Sequence[Line], today: date) -> Line:
    """Fit an undated line between its child's ended and future lines, lest both count on a day."""
    ends = [other.valid_to for other in others if other.valid_to and other.valid_to < today]
    starts = [other.valid_from for other in others if other.valid_from and other.valid_from > today]
    if ends and line.valid_from is None:
        line = line._replace(valid_from=max(ends) + _DAY)
    if starts and line.valid_to is None:
        line = line._replace(valid_to=min(starts) - _DAY)
    return line
