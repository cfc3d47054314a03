"""`export`: every fact as JSON Lines files, with a manifest that vouches for them."""

import hashlib
import json
import os
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from graphkb.errors import ConflictError, InvalidRequestError
from graphkb.results.store import FactFile
from graphkb.services.progress import tracked
from graphkb.services.workspace import Workspace
from graphkb.store import facts
from graphkb.store.items import Properties
from graphkb.store.journal import ALL_AREAS, FORMAT, Head, read_any_format

MANIFEST = "graphkb-export.json"
# A complete new export, whose files are moved from here over those of the earlier one.
_PENDING = ".graphkb-pending"
_DRAFT_PREFIX = ".graphkb-draft-"


def export(workspace: Workspace, folder: Path, overwrite: bool = False) -> list[FactFile]:
    """Export the store in the format that it has. `folder` always holds one whole export."""
    directory, db = folder.resolve(), workspace.db
    try:
        _check_replaceable(directory, read_any_format(db), overwrite)
        if not facts.count_facts(db):
            raise InvalidRequestError(f"{db.location} holds no facts, so nothing was exported.")
        with workspace.writing("export", any_format=True) as writer:
            head = read_any_format(db)
            directory.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix=_DRAFT_PREFIX, dir=directory) as scratch:
                (draft := Path(scratch) / "export").mkdir()
                files = _write_draft(workspace, head, draft)
                # This raises if the lease was lost, in which case the facts may have changed.
                writer.commit(lambda tx: None)
                # Another store may have been exported here in the meantime.
                _check_replaceable(directory, head, overwrite)
                _move_pending(directory)
                draft.rename(directory / _PENDING)
            _move_pending(directory)
            for abandoned in directory.glob(f"{_DRAFT_PREFIX}*"):
                shutil.rmtree(abandoned, ignore_errors=True)
    except OSError as error:
        raise InvalidRequestError(f"Cannot export to {directory}: {error.strerror}.") from error
    return files


def get_file_name(kind: facts.Nodes | facts.Links) -> str:
    return f"{kind.name}.jsonl"


def get_file_names(format: int) -> list[str]:
    return [get_file_name(kind) for kinds in facts.get_kinds(format) for kind in kinds]


def get_export_path(directory: Path, name: str) -> Path:
    """Return the path of an export's file, also where the export was killed while it moved in."""
    pending = directory / _PENDING / name
    return pending if pending.exists() else directory / name


def _get_sequences(head: Head) -> dict[str, int]:
    return {area: head.position(area).sequence for area in ALL_AREAS}


def _check_replaceable(directory: Path, head: Head, overwrite: bool) -> None:
    path = get_export_path(directory, MANIFEST)
    if not path.exists():
        if names := [
            name for name in sorted(get_file_names(FORMAT)) if (directory / name).exists()
        ]:
            raise InvalidRequestError(
                f"{directory} is not an earlier export, but has files that an export would "
                f"overwrite: {', '.join(names)}. Name another folder."
            )
    elif not overwrite and head["store"] and (reason := _get_mismatch(path, head)):
        raise ConflictError(
            f"{directory} holds an export that {reason}. Name another folder, or replace that "
            "export with --overwrite."
        )


def _get_mismatch(path: Path, head: Head) -> str | None:
    """Return why the manifest at `path` is not of an earlier state of this store, if it is not."""
    try:
        manifest = json.loads(path.read_bytes())
        if manifest["store"] != head["store"]["uuid"]:
            return "is of another store"
        sequences = _get_sequences(head)
        if any(number > sequences[area] for area, number in manifest["sequences"].items()):
            return "has later changes than this store has"
    except ValueError, KeyError, TypeError, AttributeError:
        return "does not say which store it is of"
    return None


def _write_draft(workspace: Workspace, head: Head, draft: Path) -> list[FactFile]:
    """Live events take no lease. One whose user or tag is newer than its node file is left out."""
    ids_by_label: defaultdict[str, set[str]] = defaultdict(set)

    def read_nodes(kind: facts.Nodes) -> Iterator[Properties]:
        for node in facts.read_nodes(workspace.db, kind):
            ids_by_label[kind.label].add(node["id"])
            yield node

    def read_links(kind: facts.Links) -> Iterator[Properties]:
        sources, targets = ids_by_label[kind.source], ids_by_label[kind.target]
        for link in facts.read_links(workspace.db, kind):
            if link["source"] in sources and link["target"] in targets:
                yield link

    node_kinds, link_kinds = facts.get_kinds(head["store"]["format"])
    rows = [*map(read_nodes, node_kinds), *map(read_links, link_kinds)]
    files = [
        _write(draft / name, tracked(file_rows, workspace.progress, f"Writing {name}"))
        for name, file_rows in zip(get_file_names(head["store"]["format"]), rows, strict=True)
    ]
    manifest = {
        "format": head["store"]["format"],
        "store": head["store"]["uuid"],
        "sequences": _get_sequences(head),
        "files": {file.file: {"rows": file.rows, "sha256": file.sha256} for file in files},
    }
    _write(draft / MANIFEST, [manifest], indent=2)
    return files


def _write(path: Path, rows: Iterable[Any], indent: int | None = None) -> FactFile:
    digest, count = hashlib.sha256(), 0
    encode = json.JSONEncoder(ensure_ascii=False, indent=indent).encode
    with path.open("wb") as file:
        for row in rows:
            line = encode(row).encode() + b"\n"
            file.write(line)
            digest.update(line)
            count += 1
        file.flush()
        os.fsync(file.fileno())
    return FactFile(path.name, count, digest.hexdigest())


def _move_pending(directory: Path) -> None:
    """Move the pending export's files into `directory`, which keeps its other files."""
    if (pending := directory / _PENDING).exists():
        for path in list(pending.iterdir()):
            path.replace(directory / path.name)
        pending.rmdir()
