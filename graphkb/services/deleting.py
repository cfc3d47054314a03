"""Deleting items and BOMs, unless something still uses them."""

from collections.abc import Sequence

from graphkb.errors import ConflictError, InvalidRequestError
from graphkb.results.bom import Deletion
from graphkb.results.wording import first_few
from graphkb.services.lookup import find
from graphkb.services.workspace import Workspace
from graphkb.store import boms, cases, decisions, events, items, suppliers
from graphkb.store.database import Database, Transaction
from graphkb.store.journal import record

_NAMED = 10


def delete_items(workspace: Workspace, ids: Sequence[str]) -> list[Deletion]:
    """An item takes its BOM, supply rows, events, decisions and derived edges. All go, or none.

    The cases that resulted in it stay, without their link.
    """
    db = workspace.db
    with workspace.writing("delete items") as writer:
        found = _exact_ids(workspace, ids)
        _refuse_if_used(db, found, "Change or delete those BOMs first.")
        for id, kinds in items.foreign_relationships(db, found).items():
            raise ConflictError(
                f"{id} has relationships that graphkb did not make: {first_few(kinds, _NAMED)}. "
                "Remove them first. Nothing was deleted."
            )
        lines, sources = boms.lines_of(db, found), suppliers.sources_of(db, found)
        children, activity = _children(db, found), events.count_by_item(db, found)
        decided = decisions.among(db, found)
        unlinked = cases.resulting_in(db, found)

        def delete(tx: Transaction) -> None:
            items.delete(tx, found)
            record(tx, "items", [*found, *items.refresh_kinds(tx, children)])
            if decided:
                record(tx, "decisions", decided)
            if unlinked:
                record(tx, "cases", unlinked)
            if lines:
                record(tx, "boms", lines)
            if activity:
                record(tx, "events", None)
            if sources:
                record(tx, "suppliers", {id for names in sources.values() for id in names})

        writer.commit(delete)
    return [
        Deletion(id, True, len(lines.get(id, ())), len(sources.get(id, ())), activity.get(id, 0))
        for id in found
    ]


def delete_boms(workspace: Workspace, ids: Sequence[str], force: bool) -> list[Deletion]:
    """Delete all of each item's lines, of any date. The items stay."""
    db = workspace.db
    with workspace.writing("delete bom") as writer:
        found = _exact_ids(workspace, ids)
        lines = boms.lines_of(db, found)
        if bare := [id for id in found if id not in lines]:
            raise InvalidRequestError(
                f"There is no BOM for {first_few(bare, _NAMED)}. Nothing was deleted."
            )
        if not force:
            _refuse_if_used(db, found, "To make it a plain part there, add --force.")
        children = _children(db, found)

        def delete(tx: Transaction) -> None:
            boms.replace(tx, dict.fromkeys(found, ()))
            # The file that a root was named after no longer has a claim on the name.
            items.update(tx, [{"id": id, "_source": None} for id in found])
            record(tx, "boms", found)
            record(tx, "items", {*found, *items.refresh_kinds(tx, [*found, *children])})

        writer.commit(delete)
    return [Deletion(id, False, len(lines[id])) for id in found]


def _exact_ids(workspace: Workspace, ids: Sequence[str]) -> list[str]:
    """A bare id is refused, since sending the request again would delete the next revision."""
    if not ids:
        raise InvalidRequestError("Name at least one item.")
    for id in ids:
        if (stored := find(workspace, id)["id"]) != id.strip():
            raise InvalidRequestError(f"{id} has revisions. Name one, such as {stored}.")
    return list(dict.fromkeys(id.strip() for id in ids))


def _refuse_if_used(db: Database, ids: list[str], remedy: str) -> None:
    """Lines of any date count, since BOMs can be asked for as of a past day."""
    for id in ids if boms.parents_of(db, ids) - set(ids) else ():
        if users := sorted(boms.parents_of(db, [id]) - set(ids)):
            raise ConflictError(
                f"{id} is used by {first_few(users, _NAMED)}. {remedy} Nothing was deleted."
            )


def _children(db: Database, ids: list[str]) -> list[str]:
    return sorted({id for children in boms.children_of(db, ids).values() for id in children})
