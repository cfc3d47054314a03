"""Hashes of the stored facts, which show changes that were made without the journal."""

from collections.abc import Callable
from functools import partial
from hashlib import blake2b
from itertools import chain

from graphkb.store import facts
from graphkb.store.batches import overlapped, scan_nodes
from graphkb.store.database import Database
from graphkb.store.journal import ALL_AREAS, Area

# For each node's id, a 64-bit hash of its properties and its outgoing relationships in one area.
Fingerprints = dict[str, int]
_MODULUS = 2**64
_NODES_PER_PAGE = 50_000


def read_fingerprints(db: Database, on_kind_read: Callable[[], None]) -> dict[Area, Fingerprints]:
    """Read every fact. `on_kind_read` is called once for each member of `KINDS`."""
    by_area: dict[Area, Fingerprints] = {area: {} for area in ALL_AREAS}
    for kind, hashes in zip(KINDS, overlapped(partial(_hash_kind, db), KINDS), strict=True):
        merged = by_area[kind.area]
        for id, value in hashes.items():
            merged[id] = (merged.get(id, 0) + value) % _MODULUS
        on_kind_read()
    return by_area


def get_digest(fingerprints: Fingerprints) -> str:
    return f"{sum(fingerprints.values()) % _MODULUS:x}"


def _hash_kind(db: Database, kind: facts.Nodes | facts.Links) -> Fingerprints:
    hashes: Fingerprints = {}
    if isinstance(kind, facts.Links):
        for row in chain.from_iterable(facts.read_link_batches(db, kind)):
            hashes[row[0]] = hashes.get(row[0], 0) + _hash_value(kind.name, row)
        return hashes
    if kind.only:
        return {x["id"]: _hash_value(kind.name, x) for x in facts.read_nodes(db, kind)}
    for id, properties in scan_nodes(db, kind.label, "properties(n)", _NODES_PER_PAGE):
        for name in facts.BOOKKEEPING.intersection(properties):
            del properties[name]
        hashes[id] = _hash_value(kind.name, sorted(properties.items()))
    return hashes


def _hash_value(kind_name: str, value: object) -> int:
    """If a server reorders a relationship's properties, that only causes one needless rebuild."""
    return int.from_bytes(blake2b(f"{kind_name}{value!r}".encode(), digest_size=8).digest())


# A tag is a fact only while it is followed, and the relationship says all that there is to say.
KINDS: list[facts.Nodes | facts.Links] = [
    *(kind for kind in facts.NODES if kind.label != "Tag"),
    *facts.LINKS,
]
