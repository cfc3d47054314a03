"""How long work reports on itself."""

from collections.abc import Callable, Iterable, Iterator

# Called with the stage's name, how much of it is done, and its total where that is known.
Progress = Callable[[str, int, int | None], None]


def silent(stage: str, done: int, total: int | None) -> None:
    """The progress of a caller that does not ask for it."""


def stepping(progress: Progress, stage: str, total: int) -> Callable[[float], None]:
    """A function to call with each further amount of the stage that is done."""
    done = 0.0

    def advance(step: float) -> None:
        nonlocal done
        done += step
        progress(stage, round(done), total)

    advance(0)
    return advance


def tracked[Member](
    members: Iterable[Member],
    progress: Progress,
    stage: str,
    total: int | None = None,
    every: int = 5000,
) -> Iterator[Member]:
    done = 0
    for done, member in enumerate(members, 1):
        yield member
        if done % every == 0:
            progress(stage, done, total)
    if done:
        progress(stage, done, done)
