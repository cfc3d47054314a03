"""Reading and writing case bases, their cases, and the items that the cases resulted in."""

from collections.abc import Iterator, Mapping, Sequence

from graphkb.store.batches import collect
from graphkb.store.database import Database, Transaction
from graphkb.store.items import Properties

# A base's name cannot hold this, so a case's node id is unique across bases.
JOINER = ":"
OWN_PROPERTIES = ("id", "case_base", "case_id")


def node_id(base: str, case: str) -> str:
    return f"{base}{JOINER}{case}"


def identity(base: str, case: str) -> Properties:
    return dict(zip(OWN_PROPERTIES, (node_id(base, case), base, case), strict=True))


def base_names(db: Database) -> list[str]:
    rows = db.read("MATCH (b:CaseBase) WHERE b._columns IS NOT NULL RETURN b.id")
    return sorted(name for (name,) in rows)


def read_base(db: Database, name: str) -> Properties | None:
    found = db.read(
        "MATCH (b:CaseBase {id: $id}) WHERE b._columns IS NOT NULL RETURN properties(b)", id=name
    )
    return found[0][0] if found else None


def write_base(tx: Transaction, base: Properties) -> None:
    """None clears a property."""
    tx.run("MERGE (b:CaseBase {id: $base.id}) SET b += $base", base=base)


def delete_base(tx: Transaction, name: str) -> None:
    tx.run("MATCH (b:CaseBase {id: $id}) DETACH DELETE b", id=name)


def ids_in(db: Database, base: str) -> list[str]:
    rows = db.read("MATCH (c:DesignCase {case_base: $base}) RETURN c.id", base=base)
    return [id for (id,) in rows if isinstance(id, str) and id.startswith(node_id(base, ""))]


def stream(db: Database, ids: Sequence[str]) -> Iterator[Properties]:
    """Those of these nodes that exist."""
    cypher = "UNWIND $ids AS id MATCH (c:DesignCase {id: id}) RETURN collect(properties(c))"
    return collect(db, cypher, ids)


def any_items(db: Database, base: str) -> bool:
    cypher = "MATCH (:DesignCase {case_base: $base})-[:RESULTED_IN]->(:Item) RETURN 1 LIMIT 1"
    return bool(db.read(cypher, base=base))


def items_of(db: Database, ids: Sequence[str]) -> dict[str, str]:
    cypher = """
        UNWIND $ids AS id MATCH (:DesignCase {id: id})-[:RESULTED_IN]->(i:Item)
        RETURN collect([id, i.id])
    """
    return dict(sorted(collect(db, cypher, ids)))


def resulting_in(db: Database, item_ids: Sequence[str]) -> list[str]:
    cypher = """
        UNWIND $ids AS id MATCH (:Item {id: id})<-[:RESULTED_IN]-(c:DesignCase)
        RETURN collect(c.id)
    """
    return sorted(collect(db, cypher, item_ids))


def with_foreign_relationships(db: Database, ids: Sequence[str]) -> list[str]:
    cypher = """
        UNWIND $ids AS id MATCH (:DesignCase {id: id})-[r]-() WHERE type(r) <> 'RESULTED_IN'
        RETURN collect(DISTINCT id)
    """
    return sorted(collect(db, cypher, ids))


def create(tx: Transaction, cases: Sequence[Properties]) -> None:
    if cases:
        tx.run("UNWIND $rows AS row CREATE (c:DesignCase {id: row.id}) SET c += row", rows=cases)


def update(tx: Transaction, changes: Sequence[Properties]) -> None:
    """Each change has an `id`. None clears a property."""
    if changes:
        tx.run("UNWIND $rows AS row MATCH (c:DesignCase {id: row.id}) SET c += row", rows=changes)


def link(tx: Transaction, items: Mapping[str, str | None]) -> None:
    """Give each case its one item, or none."""
    if not items:
        return
    tx.run(
        "UNWIND $ids AS id MATCH (:DesignCase {id: id})-[r:RESULTED_IN]->(:Item) DELETE r",
        ids=list(items),
    )
    tx.run(
        """
        UNWIND $rows AS row MATCH (c:DesignCase {id: row[0]}) MATCH (i:Item {id: row[1]})
        CREATE (c)-[:RESULTED_IN]->(i)
        """,
        rows=[pair for pair in items.items() if pair[1] is not None],
    )


def delete(tx: Transaction, ids: Sequence[str]) -> None:
    if ids:
        tx.run("UNWIND $ids AS id MATCH (c:DesignCase {id: id}) DETACH DELETE c", ids=ids)


def count(db: Database) -> int:
    return int(db.read("MATCH (c:DesignCase) RETURN count(c)")[0][0])
