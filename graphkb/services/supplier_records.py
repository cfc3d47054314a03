"""Showing, listing and deleting suppliers, and listing capabilities."""

from collections.abc import Sequence

import numpy as np

from graphkb.errors import ConflictError, InvalidRequestError, UnknownCapabilityError
from graphkb.results.pages import cursor_after, id_before
from graphkb.results.sourcing import (
    Capability,
    Supplier,
    SupplierDeletion,
    SupplierList,
    SupplierRow,
)
from graphkb.services.arguments import MAX_ROWS, check_count, check_text
from graphkb.services.sourcing_models import Models
from graphkb.services.supplier_lookup import as_offer, find_suppliers, near_names, spelled_as_loaded
from graphkb.services.workspace import Workspace
from graphkb.sourcing.matrices import holders, row_of, sizes
from graphkb.sourcing.network import any_of
from graphkb.store import suppliers
from graphkb.store.database import Database, Transaction
from graphkb.store.journal import read_head, record


def show(db: Database, id: str) -> Supplier:
    read_head(db)
    return _stored(db, find_suppliers(db, [id]))[0]


def listing(
    workspace: Workspace,
    text: str | None,
    capabilities: Sequence[str],
    limit: int,
    cursor: str | None,
) -> SupplierList:
    check_count("limit", limit, MAX_ROWS)
    network = Models.current(workspace).network
    wanted = spelled_as_loaded(network, capabilities)
    for name in (name for name, spellings in wanted.items() if not spellings):
        raise UnknownCapabilityError(name, near_names(name, network.capabilities))
    offered = any_of(network.offers, network.capabilities, list(wanted.values()))
    rows = np.flatnonzero(sizes(offered) == len(wanted)).tolist()
    if text:
        part = check_text("text", text).casefold()
        rows = [x for x in rows if part in f"{network.ids[x]} {network.names[x]}".casefold()]
    after = id_before(cursor)
    rest = [row for row in rows if network.ids[row] > after]
    links, supplied = sizes(network.links).tolist(), sizes(network.supply).tolist()
    page = [
        SupplierRow(
            network.ids[row],
            network.name(row),
            [network.capabilities[column] for column in row_of(network.offers, row)],
            links[row],
            supplied[row],
        )
        for row in rest[:limit]
    ]
    return SupplierList(page, len(rows), cursor_after(page[-1].id) if rest[limit:] else None)


def all_capabilities(workspace: Workspace) -> list[Capability]:
    network = Models.current(workspace).network
    found = map(Capability, network.capabilities, holders(network.offers).tolist(), strict=True)
    return sorted(found, key=lambda capability: -capability.suppliers)


def delete_suppliers(workspace: Workspace, ids: Sequence[str]) -> list[SupplierDeletion]:
    """A supplier takes its capabilities, links, supply rows and derived edges. All go, or none."""
    if not ids:
        raise InvalidRequestError("Name at least one supplier.")
    db = workspace.db
    with workspace.writing("delete suppliers") as writer:
        found = list(dict.fromkeys(find_suppliers(db, ids)))
        for id, types in suppliers.foreign_relationships(db, found).items():
            raise ConflictError(
                f"{id} has relationships that graphkb did not make: {', '.join(types)}. "
                "Remove them first. Nothing was deleted."
            )
        gone = _stored(db, found)

        def delete(tx: Transaction) -> None:
            suppliers.delete(tx, found, sorted({name for x in gone for name in x.capabilities}))
            record(tx, "suppliers", {*found, *(other for x in gone for other in x.links)})

        writer.commit(delete)
    return [
        SupplierDeletion(x.id, len(x.capabilities), len(x.links), len(x.supplies)) for x in gone
    ]


def _stored(db: Database, ids: list[str]) -> list[Supplier]:
    found, inward = suppliers.fetch(db, ids), suppliers.linked_from(db, ids)
    kinds = (suppliers.CAPABILITIES, suppliers.LINKS, suppliers.SUPPLY)
    offered, outward, supplied = (suppliers.links_of(db, kind, ids) for kind in kinds)
    return [
        Supplier(
            id,
            found.get(id, {}).get("name"),
            sorted(offered.get(id, ())),
            sorted({*outward.get(id, ()), *inward.get(id, ())}),
            [as_offer(*entry) for entry in sorted(supplied.get(id, {}).items())],
            {
                name: str(value)
                for name, value in sorted(found.get(id, {}).items())
                if name not in ("id", "name") and not name.startswith("_")
            },
        )
        for id in ids
    ]
