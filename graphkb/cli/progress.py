"""Progress bars."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

import typer

from graphkb.cli.text import printable
from graphkb.services.progress import Progress

if TYPE_CHECKING:
    import rich.progress


@contextmanager
def progress_on_stderr() -> Iterator[Progress]:
    """Bars on a terminal, from the first stage that is not over at once. A log gets only the
    news that the command is waiting."""
    tasks: dict[str, Any] = {}
    bars = None

    def show(stage: str, done: int, total: int | None) -> None:
        nonlocal bars
        if not sys.stderr.isatty():
            if total is None and not done:
                typer.echo(printable(stage), err=True)
        elif stage in tasks or done != total:
            bars = bars or stack.enter_context(_bars())
            if stage not in tasks:
                tasks[stage] = bars.add_task(printable(stage), total=total)
            bars.update(tasks[stage], completed=done, total=total)
            if done == total:
                bars.remove_task(tasks.pop(stage))

    with ExitStack() as stack:
        yield show


def _bars() -> rich.progress.Progress:
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
