"""The option that clears stored values, and the text of a write's old and new values."""

from collections.abc import Iterator, Sequence
from typing import Annotated

import typer

from graphkb.cli.text import printable
from graphkb.results.changes import ValueChange

_MAX_LINES = 20

ClearBlanks = Annotated[
    bool, typer.Option("--clear-blanks", help="A blank cell clears the stored value.")
]


def format_value_changes(changes: Sequence[ValueChange], total_count: int) -> Iterator[str]:
    for change in changes[:_MAX_LINES]:
        yield printable(f"  {change.format_subject()}: {change.field} {change.format_values()}")
    if total_count > _MAX_LINES:
        yield f"  and {total_count - _MAX_LINES:,} more; --json lists the first {len(changes):,}"
