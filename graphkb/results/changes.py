"""A stored value before and after a load."""

from dataclasses import dataclass

StoredValue = str | bool | float | list[str] | None

_MONEY_FIELDS = ("cost", "price")


@dataclass(frozen=True, slots=True)
class ValueChange:
    """`field` of `id` changed from `old` to `new`, where None means no value.

    For a relationship, `id` is the parent or the supplier, and `target` is the child, the
    supplied item or the linked supplier.
    """

    id: str
    field: str
    old: StoredValue
    new: StoredValue
    target: str | None = None

    def format_subject(self) -> str:
        return self.id if self.target is None else f"{self.id} > {self.target}"

    def format_values(self) -> str:
        """Return the old and the new value, as in `3.75 → 3.80`."""
        return f"{self._format_value(self.old)} → {self._format_value(self.new)}"

    def _format_value(self, value: StoredValue) -> str:
        if value is None:
            return "(none)"
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, list):
            return "; ".join(value)
        if isinstance(value, str):
            return value
        is_in_cents = self.field in _MONEY_FIELDS and round(value, 2) == value
        return f"{value:.2f}" if is_in_cents else f"{value:.15g}"
