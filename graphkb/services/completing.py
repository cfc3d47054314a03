"""`complete`: what else a draft BOM usually needs."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphkb.errors import InvalidRequestError
from graphkb.ingest.source import ReadOptions, Source
from graphkb.recommend.catalogue import Mask
from graphkb.recommend.completion import Boms, complete
from graphkb.recommend.log import Rows
from graphkb.results.activity import Addition
from graphkb.services.activity import Activity, Trained
from graphkb.services.arguments import check_count, check_text
from graphkb.services.catalogues import forest_rows, lines_in_force
from graphkb.services.lookup import find, resolve
from graphkb.services.recommending import Request
from graphkb.services.workspace import Workspace
from graphkb.similarity.forest import Forest
from graphkb.similarity.segment import KINDS
from graphkb.store import items
from graphkb.store.journal import read_head

MAX_LINES = 5000
_NAMED = 500


@dataclass(frozen=True, slots=True)
class Draft:
    """A draft's lines are `items`, those of the stored `bom`, and those in `file`."""

    items: Sequence[str] = ()
    bom: str | None = None
    file: Source | None = None
    name: str | None = None


def complete_draft(
    workspace: Workspace, draft: Draft, request: Request, options: ReadOptions
) -> list[Addition]:
    if not (draft.items or draft.bom or draft.file or draft.name):
        raise InvalidRequestError("Give the draft's items, a stored BOM, a file or a name.")
    check_count("The number of lines", len(draft.items), MAX_LINES, least=0)
    head = read_head(workspace.db)
    given = [check_text("id", id) for id in draft.items]
    known = resolve(workspace.db, given)
    ids = [(known.get(id) or find(workspace, id))["id"] for id in given]
    parent = find(workspace, draft.bom) if draft.bom else {}
    if draft.file:
        root, lines = _lines_of(workspace, draft.file, options)
        ids, parent = ids + lines, parent or root
    trained = workspace.memory(Activity).trained(head)
    boms, places = _boms(workspace, trained)
    numbering, wish = trained.catalogue.ids, request.wish(trained)
    rows, own = numbering.rows_of(ids), numbering.find(parent.get("id", ""))
    if own is not None:
        rows = np.concatenate(
            [rows, boms.children[boms.parents == own][: MAX_LINES * bool(draft.bom)]]
        )
        wish = replace(wish, excluded=np.concatenate([wish.excluded, boms.above(own)]))
    name = check_text("name", draft.name) if draft.name else parent.get("description")
    index = workspace.indexes.items("default", head)
    like_name = index.similar({"id": "", "description": name}, _NAMED, KINDS) if name else []
    named = {row: score for id, score in like_name if (row := numbering.find(id)) is not None}
    found = complete(boms, trained.catalogue, np.unique(rows), named, own, wish)
    labels = trained.catalogue.labels.of(x.pick.row for x in found)
    forest = workspace.indexes.forest(trained.head)
    in_force, additions = forest.in_force(date.today()), []
    for (pick, line), shown in zip(found, labels, strict=True):
        rest: list[Any] = [*shown, pick.strategy, *_amount(forest, in_force, places[line])]
        additions.append(Addition(numbering[pick.row], pick.score, pick.reasons, *rest))
    return additions


def _amount(forest: Forest, in_force: Mask, place: int) -> tuple[float | None, str | None]:
    """The quantity and unit of a line's child, over all the lines that its parent has for it."""
    lines = np.flatnonzero(in_force & (forest.parents == forest.parents[place]))
    lines = lines[forest.children[lines] == forest.children[place]]
    if (forest.units[lines] != forest.units[place]).any():
        return None, None
    quantity, unit = float(forest.quantities[lines].sum()), int(forest.units[place])
    return quantity if math.isfinite(quantity) else None, forest.unit_names[unit] or None


def _boms(workspace: Workspace, trained: Trained) -> tuple[Boms, NDArray[np.intp]]:
    """The BOMs, and the place in the forest of each of their lines."""
    if Boms not in trained.notes:
        forest = workspace.indexes.forest(trained.head)
        parents, children, places = lines_in_force(forest, _forest_rows(workspace, trained, forest))
        first = np.unique(parents.astype(np.int64) << 32 | children, return_index=True)[1]
        trained.notes[Boms] = Boms(parents[first], children[first]), places[first]
    found: tuple[Boms, NDArray[np.intp]] = trained.notes[Boms]
    return found


def _forest_rows(workspace: Workspace, trained: Trained, forest: Forest) -> Rows:
    """These are saved, because finding them reads the id of every item."""
    ids = trained.catalogue.ids
    digest = hashlib.sha256(forest.ids.data.tobytes() + forest.ids.starts.tobytes()).hexdigest()
    return workspace.saved.get(
        trained.head,
        "forest-rows",
        [trained.base, ids.added, digest],
        lambda: {"rows": forest_rows(forest, ids)},
        lambda arrays: arrays["rows"],
    )


def _lines_of(
    workspace: Workspace, source: Source, options: ReadOptions
) -> tuple[items.Properties, list[str]]:
    """The root of a BOM file, and the stored items that its own lines name or match."""
    from graphkb.ingest.boms import read_bom
    from graphkb.services.bom_identity import roots_of
    from graphkb.services.matching import match_rows

    table = read_bom(source, options)
    root, *others = roots_of(table.lines)
    if others:
        raise InvalidRequestError(f"{table.file} has {len(others) + 1:,} BOMs, and a draft is one.")
    lines = {line.child: line.description for line in table.lines if line.parent == root}
    check_count("The number of lines", len(lines), MAX_LINES)
    known = resolve(workspace.db, [root, *lines])
    unknown = [
        {"description": text, **table.items.get(id, {}), "id": id}
        for id, text in lines.items()
        if id not in known
    ]
    matched = [x.results[0].id for x in match_rows(workspace, unknown, 1) if x.verdict == "match"]
    stored = [known[id]["id"] for id in lines if id in known]
    return known.get(root) or dict(table.items.get(root, {})), stored + matched
