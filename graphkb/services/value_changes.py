"""Comparing a load's rows with stored values, and recording the differences for its report."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from graphkb.ingest.blanks import CLEAR, Update
from graphkb.results.changes import StoredValue, ValueChange
from graphkb.results.loading import LISTED
from graphkb.store.items import Properties


def compute_change(stored: Mapping[str, Any], update: Update) -> Properties:
    """Return the properties in which `update` differs from `stored`. None removes a property."""
    return {
        name: None if value is CLEAR else value
        for name, value in update.items()
        if value is not None and (name in stored if value is CLEAR else stored.get(name) != value)
    }


def apply_change(stored: Mapping[str, Any], change: Properties) -> Properties:
    return {name: value for name, value in {**stored, **change}.items() if value is not None}


def drop_orphan_qualifiers(
    stored: Mapping[str, Any], update: Update, amount: str, qualifiers: Collection[str]
) -> bool:
    """Remove from `update` the `qualifiers`, such as a currency, of an `amount` that is blank.

    They would relabel the stored amount: 10 EUR would become 10 USD. Return whether any did.
    """
    if amount not in update or update[amount] is not None or amount not in stored:
        return False
    orphans = [
        name
        for name in qualifiers
        if name in stored and update.get(name) not in (None, CLEAR, stored[name])
    ]
    for name in orphans:
        del update[name]
    return bool(orphans)


@dataclass(slots=True)
class ChangeLog:
    """The first `LISTED` changes to stored values, and the counts of all of them."""

    changes: list[ValueChange] = field(default_factory=list)
    changed_count: int = 0
    cleared_count: int = 0

    def record(
        self, id: str, stored: Mapping[str, Any], change: Properties, target: str | None = None
    ) -> None:
        """Record `change`, as `compute_change` returns it, except for internal properties."""
        for name, value in change.items():
            if not name.startswith("_"):
                self.changed_count += 1
                self.cleared_count += value is None
                if len(self.changes) < LISTED:
                    old, new = _to_stored_value(stored.get(name)), _to_stored_value(value)
                    self.changes.append(ValueChange(id, name, old, new, target))

    def record_replacement(
        self, id: str, old: Properties, new: Properties, target: str | None = None
    ) -> None:
        """Record that the properties `old` became exactly `new`."""
        self.record(id, old, compute_change(old, dict.fromkeys(old, CLEAR) | new), target)

    def get_report_fields(self) -> dict[str, Any]:
        return {
            "value_changes": self.changes,
            "values_changed": self.changed_count,
            "values_cleared": self.cleared_count,
        }


def _to_stored_value(value: Any) -> StoredValue:
    """Convert to text what JSON cannot hold: dates, and any type that was written in Cypher."""
    if isinstance(value, list | tuple):
        return [str(member) for member in value]
    if isinstance(value, str | int | None) or (isinstance(value, float) and math.isfinite(value)):
        return value
    return str(value)
