"""The recommenders' view of the items, kept current.

Finding every item's likes takes a while, so that is saved as a base. The few items that have
changed since are laid over it, and each build starts a new base.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from graphkb.recommend.catalogue import GONE, Catalogue, Labels, Mask, Numbering
from graphkb.recommend.lists import Lists
from graphkb.recommend.log import Rows
from graphkb.services.progress import stepping, tracked
from graphkb.services.workspace import Workspace
from graphkb.similarity.forest import Forest
from graphkb.similarity.segment import KINDS
from graphkb.similarity.texts import Arrays, Texts
from graphkb.store import items
from graphkb.store.journal import Head, Position, changed_between

CHANGES_LAID_OVER = 200
# Each item keeps this many likes, or fewer where there would be more than `_ENTRIES` in all.
_MOST_LIKES, _FEWEST_LIKES, _ENTRIES = 50, 10, 6_000_000


@dataclass(frozen=True, slots=True)
class Base:
    position: Position
    ids: Texts
    kinds: NDArray[np.int8]
    outdated: Mask
    alike: Lists
    labels: Texts


def current_base(workspace: Workspace, head: Head, kept: Base | None) -> tuple[Base, list[str]]:
    """A base, and the items that have changed since."""
    position = head.position("items")
    oldest = head["recommendations"].get("base", 0)
    for is_saved in (False, True):
        if is_saved and (saved := workspace.saved.load(head, "catalogue")):
            kept = _restored(Position(*saved[0]), saved[1])
        if kept and kept.position.sequence >= oldest:
            limit = min(CHANGES_LAID_OVER, len(kept.ids) // 10)
            changed = changed_between(workspace.db, "items", kept.position, position, limit)
            if changed is not None:
                return kept, sorted(changed)
    arrays = _base_arrays(workspace, head)
    workspace.saved.save(head, "catalogue", position, arrays)
    return _restored(position, arrays), []


def catalogue_of(
    workspace: Workspace, head: Head, base: Base, changed: Sequence[str], first: Sequence[str] = ()
) -> Catalogue:
    """`first` are ids that the base lacks, and that a trained model has numbered already."""
    ids = Numbering(base.ids, [*first, *(id for id in changed if base.ids.find(id) is None)])
    kinds = np.concatenate([base.kinds, np.full(len(ids.added), GONE, np.int8)])
    outdated = np.concatenate([base.outdated, np.zeros(len(ids.added), np.bool_)])
    alike, labels = base.alike, {}
    if changed or ids.added:
        from graphkb.bom.exposure import is_obsolete

        found = items.fetch(workspace.db, changed)
        kinds[ids.rows_of(changed)] = GONE
        kinds[ids.rows_of(found)] = [KINDS.index(x.get("kind", "part")) for x in found.values()]
        # A deleted revision has no node to ask, and may have made another the latest again.
        bases = sorted({base_id for id in changed for base_id in bare_ids(id)})
        families = items.revisions(workspace.db, bases).values()
        for id, item in (found | items.fetch(workspace.db, [x[-1] for x in families])).items():
            outdated[ids.rows_of([id])] = is_obsolete(item.get("lifecycle"))
        for revisions in families:
            outdated[ids.rows_of(revisions[:-1])] = True
        labels = dict(
            zip(ids.rows_of(found).tolist(), map(Labels.text_of, found.values()), strict=True)
        )
        alike = _with_changes(workspace, head, base, ids, changed, found)
    if head["decisions"]:
        from graphkb.similarity.grouping import kept_parts

        kept = kept_parts(workspace.indexes.decided(head))
        outdated[ids.rows_of(id for id, other in kept.items() if id != other)] = True
    built_with, uses = _bom_lists(workspace, head, base, ids)
    return Catalogue(ids, kinds, outdated, alike, built_with, uses, Labels(base.labels, labels))


def bare_ids(id: str) -> list[str]:
    """The ids of which this one could be a revision."""
    return [id[:at] for at, character in enumerate(id) if character == "@"]


def forest_rows(forest: Forest, ids: Numbering) -> Rows:
    """The row of each of the forest's ids, or -1."""
    known = ids.all_rows() if len(forest.ids) else {}
    return np.array([known.get(id, -1) for id in forest.ids.tolist()], np.int32)


def lines_in_force(forest: Forest, rows: Rows) -> tuple[Rows, Rows, NDArray[np.intp]]:
    """The parent and the child of today's lines, as `forest_rows`, and each line's place."""
    parents, children = rows[forest.parents], rows[forest.children]
    lines = np.flatnonzero(forest.in_force(date.today()) & (parents >= 0) & (children >= 0))
    return parents[lines], children[lines], lines


def _base_arrays(workspace: Workspace, head: Head) -> Arrays:
    from graphkb.bom.exposure import is_obsolete

    index = workspace.indexes.items("default", head)
    segment = index.whole()
    size = len(segment.ids)
    alike = Lists.padded(np.zeros((size, 0), np.int32), np.zeros((size, 0), np.float32))
    if size > 1:
        from graphkb.similarity.neighbours import nearest

        advance = stepping(workspace.progress, "Finding each item's likes", size)
        alike = Lists.padded(
            *nearest(segment.vectors(index.weights), _likes(size), advance=advance)
        )
    ids, gone, labels = segment.ids.tolist(), items.superseded_ids(workspace.db), {}
    for item in tracked(items.stream(workspace.db, ids), workspace.progress, "Reading items", size):
        labels[item["id"]] = Labels.text_of(item)
        if is_obsolete(item.get("lifecycle")):
            gone.add(item["id"])
    outdated = np.array([id in gone for id in ids], np.bool_)
    shown = Texts.of(labels.get(id) or Labels.text_of({}) for id in ids)
    plain = {"kinds": segment.kinds, "outdated": outdated}
    return {**segment.ids.arrays("ids"), **shown.arrays("labels"), **plain, **alike.arrays("alike")}


def _likes(size: int) -> int:
    return max(min(_MOST_LIKES, _ENTRIES // max(size, 1)), _FEWEST_LIKES)


def _restored(position: Position, arrays: Arrays) -> Base:
    ids, alike = Texts.restore(arrays, "ids"), Lists.restore(arrays, "alike")
    return Base(
        position, ids, arrays["kinds"], arrays["outdated"], alike, Texts.restore(arrays, "labels")
    )


def _with_changes(
    workspace: Workspace,
    head: Head,
    base: Base,
    ids: Numbering,
    changed: Sequence[str],
    found: dict[str, items.Properties],
) -> Lists:
    """A changed item gets its likes afresh, and joins the list of each of them."""
    index = workspace.indexes.items("default", head)
    links: dict[tuple[int | None, int | None], float] = {}
    for id, item in found.items():
        row = ids.find(id)
        for other, score in index.similar(item, _likes(len(base.ids)), KINDS):
            if (other_row := ids.find(other)) is not None:
                links[row, other_row] = links[other_row, row] = score
    is_changed = np.zeros(len(ids), np.bool_)
    is_changed[ids.rows_of(changed)] = True
    ends = np.array(list(links), np.int32).reshape(-1, 2)
    return base.alike.patched(is_changed, ends[:, 0], ends[:, 1], np.fromiter(links.values(), "f4"))


def _bom_lists(workspace: Workspace, head: Head, base: Base, ids: Numbering) -> tuple[Lists, Rows]:
    forest = workspace.indexes.forest(head)
    in_boms = [[row, id] for row, id in enumerate(ids.added) if forest.ids.find(id) is not None]
    first_day = forest.period(date.today())[0].isoformat()
    stamp = [base.position.token, head.position("boms").token, first_day, in_boms]

    def make() -> Arrays:
        from graphkb.recommend.counting import count_boms

        lists, uses = count_boms(*lines_in_force(forest, forest_rows(forest, ids))[:2], len(ids))
        return {**lists.arrays("built_with"), "uses": uses}

    arrays = workspace.saved.get(head, "built-with", stamp, make, lambda arrays: arrays)
    uses = np.zeros(len(ids), np.int32)
    uses[: len(arrays["uses"])] = arrays["uses"][: len(ids)]
    return Lists.restore(arrays, "built_with"), uses
