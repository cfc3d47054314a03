"""`restore`: check an export from end to end, then write it into an empty store."""

import hashlib
import json
from collections.abc import Iterator
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from graphkb.bom.structure import LoopError, children_first
from graphkb.errors import ConflictError, CycleError, FormatError, InputError, Problem
from graphkb.results.store import FactFile
from graphkb.services.exporting import MANIFEST, get_export_path, get_file_name, get_file_names
from graphkb.services.loading import Load, loading, origin
from graphkb.services.progress import tracked
from graphkb.services.workspace import Workspace
from graphkb.store import facts, history, items
from graphkb.store.batches import batches
from graphkb.store.database import Database, Transaction
from graphkb.store.journal import FORMAT, read_head, record, set_meta
from graphkb.store.migrations import get_migrations


def restore(workspace: Workspace, folder: Path) -> list[FactFile]:
    """Write the export's facts, and migrate them if it has an older format.

    A restore that was cut short is finished by the same command.
    """
    format, files = _read_manifest(folder)
    _check_contents(workspace, folder, format)
    node_kinds, link_kinds = facts.get_kinds(format)
    digest = hashlib.sha256("".join(file.sha256 for file in files).encode()).hexdigest()
    rows = {origin(folder): sum(file.rows for file in files)}
    with (
        workspace.writing("restore") as writer,
        loading(workspace, "restore", rows, dry_run=False) as load,
    ):
        _check_target(workspace.db, digest)
        load.commit(lambda tx: set_meta(tx, "store", restored_from=digest, demo=None))
        for nodes in node_kinds:
            _restore_nodes(workspace, load, folder, nodes)
        for links in link_kinds:
            _restore_links(workspace, load, folder, links)
        for migration in get_migrations(format):
            migration.run(writer)
    return files


def _read_manifest(folder: Path) -> tuple[int, list[FactFile]]:
    """Return the export's format and files, after verifying their checksums."""
    path = get_export_path(folder, MANIFEST)
    try:
        manifest = json.loads(path.read_bytes())
        names = get_file_names(manifest["format"])
        if manifest["format"] > FORMAT or set(manifest["files"]) - set(names):
            raise FormatError(
                f"The export in {folder} is from a later release of graphkb. Upgrade graphkb."
            )
        listed = manifest["files"]
        files = [
            FactFile(name, int(listed[name]["rows"]), listed[name]["sha256"]) for name in names
        ]
        for file in files:
            with (path := get_export_path(folder, file.file)).open("rb") as content:
                if hashlib.file_digest(content, "sha256").hexdigest() != file.sha256:
                    message = f"it has changed since the export: its SHA-256 is not {MANIFEST}'s."
                    raise InputError([Problem(str(path), message)])
    except OSError as error:
        raise InputError([Problem(str(path), f"it cannot be read: {error.strerror}.")]) from error
    except (ValueError, KeyError, TypeError) as error:
        raise InputError([Problem(str(path), "it is not an export's manifest.")]) from error
    return manifest["format"], files


def _get_path(directory: Path, kind: facts.Nodes | facts.Links) -> Path:
    return get_export_path(directory, get_file_name(kind))


def _rows(workspace: Workspace, path: Path, verb: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each row's number, and its values as the driver takes them."""
    with path.open("rb") as file:
        for number, line in enumerate(tracked(file, workspace.progress, f"{verb} {path.name}"), 1):
            try:
                row = json.loads(line)
                if "id" in row:
                    yield number, facts.decoded(row)
                else:
                    ends = {end: str(row[end]) for end in ("source", "target")}
                    yield number, ends | {"link": facts.decoded_link(row["properties"])}
            except (ValueError, KeyError, TypeError, AttributeError) as error:
                problem = Problem(str(path), f"it is not a row of an export: {error}.", number)
                raise InputError([problem]) from error


def _check_contents(workspace: Workspace, folder: Path, format: int) -> None:
    """The checksums catch damage. This catches an export that a script has rewritten wrongly."""
    node_kinds, link_kinds = facts.get_kinds(format)
    ids: dict[str, set[str]] = {}
    for nodes in node_kinds:
        known = ids[nodes.label] = set()
        for number, row in _rows(workspace, path := _get_path(folder, nodes), "Checking"):
            id = row.get("id")
            if not isinstance(id, str) or id in known or id != (nodes.only or id):
                raise InputError(
                    [Problem(str(path), "it needs a text id of its own.", number, "id")]
                )
            known.add(id)
    children: dict[str, list[str]] = {}
    for links in link_kinds:
        previous = ""
        for number, row in _rows(workspace, path := _get_path(folder, links), "Checking"):
            for end, label in (("source", links.source), ("target", links.target)):
                if row.get(end) not in ids[label]:
                    message = f"the export has no {label} {row.get(end)!r}."
                    raise InputError([Problem(str(path), message, number, end)])
            if row["source"] < previous:
                raise InputError(
                    [Problem(str(path), "the rows are not in order.", number, "source")]
                )
            previous = row["source"]
            if links.area == "boms":
                children.setdefault(previous, []).append(row["target"])
    try:
        children_first(children, children)
    except LoopError as loop:
        raise CycleError(loop.path, str(folder)) from None


def _check_target(db: Database, digest: str) -> None:
    is_resumed = read_head(db)["store"].get("restored_from") == digest and any(
        kind == "restore" for _, kind, _ in history.unfinished_imports(db)
    )
    if facts.count_facts(db) and not is_resumed:
        raise ConflictError(
            f"{db.location} already holds facts, and a restore never mixes with them. "
            "Restore into a new folder or an empty database, with --db."
        )


def _restore_nodes(workspace: Workspace, load: Load, folder: Path, kind: facts.Nodes) -> None:
    def write(batch: list[items.Properties], tx: Transaction) -> None:
        facts.write_nodes(tx, kind, batch)
        record(tx, kind.area, None)

    rows = (row for _, row in _rows(workspace, _get_path(folder, kind), "Restoring"))
    for batch in batches(rows, items.weight):
        load.commit(partial(write, batch))


def _restore_links(workspace: Workspace, load: Load, folder: Path, kind: facts.Links) -> None:
    """A source's links share a transaction, so no BOM is ever half there."""

    def write(batch: list[tuple[str, list[list[Any]]]], tx: Transaction) -> None:
        facts.write_links(tx, kind, dict(batch))
        record(tx, kind.area, None)

    rows = (row for _, row in _rows(workspace, _get_path(folder, kind), "Restoring"))
    groups = (
        (source, [[row["target"], *row["link"]] for row in links])
        for source, links in groupby(rows, lambda row: row["source"])
    )
    for batch in batches(groups, lambda group: sum(items.weight(x[1]) - 2 for x in group[1])):
        load.commit(partial(write, batch))
