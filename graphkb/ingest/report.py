"""What a reader finds while it works through one file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NoReturn

from graphkb.errors import InputError, Problem
from graphkb.ingest.blanks import Blanks
from graphkb.results.reading import SkippedRow

_SHOWN = 8
_QUOTED_LENGTH = 60


@dataclass(slots=True)
class Report:
    """Problems are gathered rather than raised, so that one message can name them all.

    `headings` gives the file's heading for each of graphkb's columns, so that a problem names
    the column as the user sees it. `blanks` is set once the columns have their names.
    """

    file: str
    headings: dict[str, str] = field(default_factory=dict)
    rejects_error_values: bool = field(default=True, kw_only=True)
    problems: list[Problem] = field(default_factory=list)
    skipped: list[SkippedRow] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    blanks: Blanks[str] = field(default_factory=Blanks)
    _rejected_cells: set[tuple[int, str]] = field(default_factory=set)

    def problem(self, message: str, row: int | None = None, column: str | None = None) -> None:
        heading = self.headings.get(column, column) if column else None
        if (row, heading) not in self._rejected_cells:
            self.problems.append(Problem(self.file, message, row, heading))

    def reject_cell(self, message: str, row: int, heading: str) -> None:
        """Add a problem, and suppress any later problem with the same cell."""
        self.problems.append(Problem(self.file, message, row, heading))
        self._rejected_cells.add((row, heading))

    def refuse(self, message: str, row: int | None = None, column: str | None = None) -> NoReturn:
        """Stop at a problem that leaves nothing more to check."""
        self.problem(message, row, column)
        raise self._error()

    def check(self) -> None:
        """Raise if any problem was found."""
        if self.problems:
            raise self._error()

    def skip(self, row: int, reason: str) -> None:
        self.skipped.append(SkippedRow(row, reason))

    def note(self, message: str, rows: Sequence[int] | None = None) -> None:
        """Tell the user of a choice. A note about rows is dropped if there are none."""
        if rows is not None:
            if not rows:
                return
            message = f"{message} ({'row' if len(rows) == 1 else 'rows'} {listed(rows)})"
        if f"{message}." not in self.notes:
            self.notes.append(f"{message}.")

    def skipped_in_order(self) -> list[SkippedRow]:
        return sorted(self.skipped, key=lambda skipped: skipped.row)

    def _error(self) -> InputError:
        return InputError(sorted(self.problems, key=lambda problem: problem.row or 0))


def quoted(text: str) -> str:
    """A cell as a message shows it."""
    return repr(text if len(text) <= _QUOTED_LENGTH else f"{text[:_QUOTED_LENGTH]}…")


def listed(values: Iterable[int | str], most: int = _SHOWN) -> str:
    """The first few of some row numbers or names."""
    found = list(values)
    shown = ", ".join(quoted(v) if isinstance(v, str) else str(v) for v in found[:most])
    return shown if len(found) <= most else f"{shown} and {len(found) - most:,} more"
