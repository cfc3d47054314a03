"""What the loads of all kinds share: reading first, and the record of a load under way."""

import os
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from graphkb.errors import InputError, InvalidRequestError, Problem
from graphkb.ingest.source import ReadOptions, Records, Source, Upload
from graphkb.services.workspace import Workspace
from graphkb.store import history
from graphkb.store.database import Transaction
from graphkb.store.journal import read_head
from graphkb.store.lease import Writer

# An upload has no path, so two of one name cannot be taken for the same file.
UPLOADED = "upload/"
Work = Callable[[Transaction], None]


def read_all[Table](
    read: Callable[[Source, ReadOptions], Table], sources: Sequence[Source], options: ReadOptions
) -> list[Table]:
    """Every file's table, or one error with the problems of them all."""
    if not sources:
        raise InvalidRequestError("There is nothing to load: name at least one file.")
    tables: list[Table] = []
    problems: list[Problem] = []
    for source in sources:
        try:
            tables.append(read(source, options))
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(problems)
    return tables


def origin(source: Source) -> str:
    """What tells one file from another of the same name."""
    if isinstance(source, Upload | Records):
        return UPLOADED * isinstance(source, Upload) + source.name
    return os.fsencode(Path(source).resolve()).decode(errors="backslashreplace")


def rows_by_origin(sources: Sequence[Source], counts: Iterable[int]) -> dict[str, int]:
    return dict(zip(map(origin, sources), counts, strict=True))


class Load:
    """The transactions of one load. In a dry run there is no writer, and they are not run.

    The first one marks each file's `Import` as unfinished, so that `status` can tell of a load
    that was cut short. A load that changes nothing leaves no `Import`.
    """

    def __init__(self, writer: Writer | None, kind: str, rows: dict[str, int]) -> None:
        self._writer = writer
        self._kind = kind
        self._rows = rows
        self._has_begun = False

    def commit(self, work: Work) -> None:
        if self._writer:
            self._writer.commit(work if self._has_begun else lambda tx: self._begin(tx, work))
            self._has_begun = True

    def finish(self) -> None:
        if not self._writer:
            return
        ids = [
            id
            for id, kind, source in history.unfinished_imports(self._writer.db)
            if kind == self._kind and source in self._rows
        ]
        if ids:
            self._writer.commit(lambda tx: history.finish_imports(tx, ids))

    def _begin(self, tx: Transaction, work: Work) -> None:
        for source, rows in self._rows.items():
            history.begin_import(tx, uuid.uuid4().hex, self._kind, source, rows=rows)
        work(tx)


@contextmanager
def loading(workspace: Workspace, kind: str, rows: dict[str, int], dry_run: bool) -> Iterator[Load]:
    """A load of files with so many `rows` each, by origin."""
    if dry_run:
        read_head(workspace.db)
        yield Load(None, kind, rows)
        return
    with workspace.writing(f"load {kind}") as writer:
        load = Load(writer, kind, rows)
        yield load
        load.finish()
