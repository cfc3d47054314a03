"""Finding items by id."""

from collections.abc import Iterable
from dataclasses import fields

from graphkb.errors import UnknownItemError
from graphkb.results.similarity import Item
from graphkb.services.arguments import check_text
from graphkb.services.workspace import Workspace
from graphkb.store import items
from graphkb.store.database import Database
from graphkb.store.journal import Head, item_with_head, read_head

NEAR_IDS = 5
_OWN = tuple(field.name for field in fields(Item) if field.name != "attributes")


def resolve(db: Database, ids: Iterable[str]) -> dict[str, items.Properties]:
    """The item that each id stands for: itself, or the latest of its revisions."""
    ids = list(ids)
    found = items.fetch(db, ids)
    revisions = items.revisions(db, [id for id in ids if id not in found])
    latest = items.fetch(db, [known[-1] for known in revisions.values()])
    return found | {id: latest[known[-1]] for id, known in revisions.items() if known[-1] in latest}


def find(workspace: Workspace, id: str) -> items.Properties:
    id = check_text("id", id)
    if found := resolve(workspace.db, [id]):
        return found[id]
    raise UnknownItemError(id, near_ids(workspace, id))


def find_with_head(workspace: Workspace, id: str) -> tuple[Head, items.Properties]:
    """An id that is an item's own takes one round trip."""
    head, item = item_with_head(workspace.db, check_text("id", id))
    return head, item or find(workspace, id)


def near_ids(workspace: Workspace, id: str) -> list[str]:
    """Ids that are spelled much like `id`, then items whose id or MPN begins with it."""
    from rapidfuzz import fuzz, process, utils

    index = workspace.indexes.items("default", read_head(workspace.db))
    alike = process.extract(
        id,
        index.ids(),
        scorer=fuzz.ratio,
        processor=utils.default_process,
        limit=NEAR_IDS,
        score_cutoff=65,
    )
    searched = index.search(id, NEAR_IDS, ("part", "assembly", "product"))
    near = [(score / 100, found) for found, score, _ in alike]
    near += [(score, found) for found, score in searched if score >= 0.5]
    near.sort(key=lambda pair: (-pair[0], pair[1]))
    return list(dict.fromkeys(found for _, found in near))[:NEAR_IDS]


def as_item(properties: items.Properties) -> Item:
    attributes = {
        name: str(value)
        for name, value in sorted(properties.items())
        if name not in (*_OWN, "base_id") and not name.startswith("_")
    }
    own = {name: properties.get(name) for name in _OWN} | {"kind": properties.get("kind", "part")}
    return Item(**own, attributes=attributes)  # type: ignore[arg-type]
