"""Reading and writing suppliers, their capabilities, and what they supply."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from graphkb.store.batches import collect, read_ids
from graphkb.store.database import Database, Transaction
from graphkb.store.derived import EdgeKind
from graphkb.store.items import Properties
from graphkb.store.journal import record


class LinkKind(NamedTuple):
    type: str
    label: str


CAPABILITIES = LinkKind("HAS_CAPABILITY", "Capability")
SUPPLY = LinkKind("SUPPLIES", "Item")
# A link has no direction. It is stored once, the way round that it was first loaded.
LINKS = LinkKind("LINKED_TO", "Supplier")

SIMILAR_SUPPLIER = EdgeKind("Supplier", "SIMILAR_SUPPLIER", "Supplier")
PREDICTED_LINK = EdgeKind("Supplier", "PREDICTED_LINK", "Supplier")
LIKELY_HAS = EdgeKind("Supplier", "LIKELY_HAS", "Capability")
COULD_SUPPLY = EdgeKind("Supplier", "COULD_SUPPLY", "Item")


def fetch(db: Database, ids: Sequence[str]) -> dict[str, Properties]:
    cypher = "UNWIND $ids AS id MATCH (s:Supplier {id: id}) RETURN collect(properties(s))"
    return {supplier["id"]: supplier for supplier in collect(db, cypher, ids)}


def names(db: Database) -> list[list[Any]]:
    return db.read("MATCH (s:Supplier) RETURN s.id AS id, s.name ORDER BY id")


def all_ids(db: Database) -> list[str]:
    return read_ids(db, "Supplier")


def capability_ids(db: Database) -> set[str]:
    return set(read_ids(db, "Capability"))


def attribute(db: Database, name: str) -> dict[str, Any]:
    """The value of each supplier that has one: under `name`, or else under it in another case."""
    cypher = """
        MATCH (s:Supplier) UNWIND keys(s) AS key WITH s, key WHERE toLower(key) = toLower($name)
        RETURN key, s.id, s[key]
    """
    found = sorted(db.read(cypher, name=name), key=lambda x: (x[0] == name, x[0]))
    return {id: value for _, id, value in found}


def profiles(db: Database, ids: Sequence[str]) -> dict[str, list[Any]]:
    """Each supplier's name, and the ids of its capabilities, its items and its stored links."""
    cypher = "UNWIND $ids AS id MATCH (s:Supplier {id: id}) RETURN collect([id, toString(s.name)])"
    found = {id: [name] for id, name in collect(db, cypher, ids)}
    for kind in (CAPABILITIES, SUPPLY, LINKS):
        cypher = f"""
            UNWIND $ids AS id MATCH (:Supplier {{id: id}})-[:{kind.type}]->(target:{kind.label})
            WITH id, collect(target.id) AS targets RETURN collect([id, targets])
        """
        targets = dict(collect(db, cypher, ids))
        for id, facts in found.items():
            facts.append([target for target in targets.get(id, ()) if isinstance(target, str)])
    return found


def linked_from(db: Database, ids: Sequence[str]) -> dict[str, list[str]]:
    """For each supplier, those whose stored links lead to it."""
    return _sources(db, LINKS, ids)


def terms_for(db: Database, item_id: str) -> dict[str, Properties]:
    cypher = "MATCH (:Item {id: $id})<-[terms:SUPPLIES]-(s:Supplier) RETURN s.id, properties(terms)"
    return {id: terms for id, terms in db.read(cypher, id=item_id) if isinstance(id, str)}


def foreign_relationships(db: Database, ids: Sequence[str]) -> dict[str, list[str]]:
    """The types of each supplier's relationships that are not graphkb's to delete with it."""
    cypher = """
        UNWIND $ids AS id MATCH (:Supplier {id: id})-[r]-()
        WHERE r._build IS NULL AND NOT type(r) IN $own
        WITH id, collect(DISTINCT type(r)) AS types RETURN collect([id, types])
    """
    own = [kind.type for kind in (CAPABILITIES, SUPPLY, LINKS)]
    return {id: sorted(types) for id, types in collect(db, cypher, ids, own=own)}


def count(db: Database) -> int:
    return int(db.read("MATCH (s:Supplier) RETURN count(s)")[0][0])


def links_of(db: Database, kind: LinkKind, ids: Sequence[str]) -> dict[str, dict[str, Properties]]:
    """Each supplier's capabilities or items, with the properties of the link to each."""
    cypher = f"""
        UNWIND $ids AS id MATCH (:Supplier {{id: id}})-[link:{kind.type}]->(target:{kind.label})
        WITH id, collect([target.id, properties(link)]) AS links RETURN collect([id, links])
    """
    return {id: dict(links) for id, links in collect(db, cypher, ids)}


def items_of(db: Database, ids: Sequence[str]) -> list[str]:
    return sorted({item for supply in links_of(db, SUPPLY, ids).values() for item in supply})


def sources_of(db: Database, item_ids: Sequence[str]) -> dict[str, list[str]]:
    return _sources(db, SUPPLY, item_ids)


def _sources(db: Database, kind: LinkKind, ids: Sequence[str]) -> dict[str, list[str]]:
    cypher = f"""
        UNWIND $ids AS id MATCH (:{kind.label} {{id: id}})<-[:{kind.type}]-(s:Supplier)
        WITH id, collect(DISTINCT s.id) AS sources RETURN collect([id, sources])
    """
    return {id: sorted(sources) for id, sources in collect(db, cypher, ids)}


def sole_sources(db: Database) -> dict[str, str]:
    """The supplier of each item that has exactly one."""
    rows = db.read(
        """
        MATCH (s:Supplier)-[:SUPPLIES]->(item:Item)
        WITH item.id AS id, count(DISTINCT s.id) AS source_count, min(s.id) AS source
        WHERE source_count = 1 RETURN id, source
        """
    )
    return dict(map(tuple, rows))


def upsert(tx: Transaction, changes: Sequence[Properties]) -> None:
    """Each change has an `id`. None clears a property."""
    tx.run("UNWIND $rows AS row MERGE (s:Supplier {id: row.id}) SET s += row", rows=changes)


def change_links(
    tx: Transaction, kind: LinkKind, changes: Mapping[str, Mapping[str, Properties | None]]
) -> None:
    """Give each supplier a link with these properties to each target. None removes the link."""
    targets = sorted({target for links in changes.values() for target in links})
    if kind == CAPABILITIES:
        tx.run("UNWIND $ids AS id MERGE (:Capability {id: id})", ids=targets)
    tx.run(
        f"""
        UNWIND $rows AS row MATCH (:Supplier {{id: row[0]}})-[old:{kind.type}]->(target)
        WHERE row[1][target.id] IS NOT NULL DELETE old
        """,
        rows=[[id, dict.fromkeys(links, True)] for id, links in changes.items()],
    )
    tx.run(
        f"""
        UNWIND $rows AS row MATCH (s:Supplier {{id: row[0]}})
        UNWIND row[1] AS new WITH s, new MATCH (target:{kind.label} {{id: new[0]}})
        CREATE (s)-[link:{kind.type}]->(target) SET link = new[1]
        """,
        rows=[
            [id, [p for p in links.items() if p[1] is not None]] for id, links in changes.items()
        ],
    )
    if kind == CAPABILITIES:
        lost = {target for links in changes.values() for target, x in links.items() if x is None}
        _delete_unused(tx, sorted(lost))


def delete(tx: Transaction, ids: Sequence[str], capabilities: Sequence[str]) -> None:
    """Those of their `capabilities` that nobody else lists go too."""
    tx.run("UNWIND $ids AS id MATCH (s:Supplier {id: id}) DETACH DELETE s", ids=ids)
    _delete_unused(tx, capabilities)


def record_renamed(tx: Transaction, item_ids: Sequence[str]) -> None:
    """These items have just been given their ids, which changes what their sources supply."""
    [[ids]] = tx.run(
        "UNWIND $ids AS id MATCH (:Item {id: id})<-[:SUPPLIES]-(s) RETURN collect(DISTINCT s.id)",
        ids=item_ids,
    )
    if ids:
        record(tx, "suppliers", ids)


def _delete_unused(tx: Transaction, capabilities: Sequence[str]) -> None:
    """A prediction does not keep a capability alive."""
    tx.run(
        """
        UNWIND $ids AS id MATCH (c:Capability {id: id})
        WHERE NOT EXISTS { MATCH (c)-[r]-() WHERE r._build IS NULL } DETACH DELETE c
        """,
        ids=capabilities,
    )
