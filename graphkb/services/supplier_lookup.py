"""Finding suppliers and capabilities by id, with the near ones where there is none."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from graphkb.errors import UnknownSupplierError
from graphkb.results.sourcing import Offer
from graphkb.services.arguments import check_text
from graphkb.services.lookup import NEAR_IDS
from graphkb.sourcing.capability_names import normalize_capability
from graphkb.store import suppliers
from graphkb.store.database import Database
from graphkb.store.items import Properties

if TYPE_CHECKING:
    from graphkb.sourcing.network import Network

_TERMS = ("price", "price_unit", "currency", "lead_time_days")


def find_suppliers(db: Database, ids: Sequence[str]) -> list[str]:
    """The ids as stored. An unknown one is refused with the ids or names most like it."""
    ids = [check_text("supplier's id", id) for id in ids]
    found = suppliers.fetch(db, ids)
    for id in ids:
        if id not in found:
            raise unknown_supplier(id, dict(suppliers.names(db)))
    return ids


def row_of_supplier(network: Network, id: str) -> int:
    id = check_text("supplier's id", id)
    if (row := network.row(id)) is None:
        raise unknown_supplier(id, network.labels)
    return row


def unknown_supplier(id: str, names: Mapping[str, str | None]) -> UnknownSupplierError:
    from rapidfuzz import fuzz, process, utils

    labels = {other: f"{other} {name or ''}" for other, name in names.items()}
    alike = process.extract(
        id,
        labels,
        scorer=fuzz.partial_ratio,
        processor=utils.default_process,
        limit=NEAR_IDS,
        score_cutoff=75,
    )
    return UnknownSupplierError(id, [other for _, _, other in alike])


def spelled_as_loaded(network: Network, capabilities: Sequence[str]) -> dict[str, list[str]]:
    """Map each distinct capability, under its stored spelling if it has one, to its nodes' ids."""
    spellings: dict[str, list[str]] = {}
    for name in network.capabilities:
        spellings.setdefault(normalize_capability(name), []).append(name)
    meant = {}
    for name in (check_text("capability", name) for name in capabilities):
        found = spellings.get(key := normalize_capability(name), [])
        meant[key] = (name if name in found or not found else found[0], found)
    return dict(meant.values())


def near_names(name: str, known: Sequence[str]) -> list[str]:
    from rapidfuzz import process

    found = process.extract(
        name, known, processor=normalize_capability, limit=NEAR_IDS, score_cutoff=80
    )
    return [other for other, _, _ in found]


def as_offer(item: str, terms: Properties) -> Offer:
    return Offer(item, *map(terms.get, _TERMS))
