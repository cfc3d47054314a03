"""The relationships that graphkb derives.

graphkb's own carry `_build`. Others of the same type are never read or deleted. Labels, types and
property names are written into the queries here, but they come only from graphkb's own constants.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from graphkb.store.batches import collect
from graphkb.store.database import Database, Transaction

# The target's id, and then a value for each of the kind's properties. None leaves one out.
Edge = tuple[Any, ...]


class EdgeKind(NamedTuple):
    source: str
    type: str
    target: str
    properties: tuple[str, ...] = ("score",)

    @property
    def outward(self) -> str:
        return f"-[r:{self.type}]->(other:{self.target})"


class Difference(NamedTuple):
    """The targets that each source loses, the edges that it gains, and those with new values."""

    removed: dict[str, list[str]]
    added: dict[str, list[Edge]]
    updated: dict[str, list[Edge]]


def count(db: Database, kind: EdgeKind) -> int:
    """Neo4j knows this at once. The embedded server visits each relationship."""
    return int(db.read(f"MATCH ()-[r:{kind.type}]->() RETURN count(r)")[0][0])


def has_any(db: Database, kind: EdgeKind) -> bool:
    return bool(db.read(f"MATCH ()-[r:{kind.type}]->() RETURN 1 LIMIT 1"))


def edges_from(
    db: Database | Transaction, kind: EdgeKind, ids: Sequence[str]
) -> dict[str, list[Edge]]:
    values = ", ".join(f"r.{name}" for name in kind.properties)
    cypher = f"""
        UNWIND $ids AS id MATCH (:{kind.source} {{id: id}}){kind.outward}
        WHERE r._build IS NOT NULL
        WITH id, collect([other.id, {values}]) AS edges RETURN collect([id, edges])
    """
    return {id: list(map(tuple, edges)) for id, edges in collect(db, cypher, ids)}


def difference(stored: Mapping[str, list[Edge]], wanted: Mapping[str, list[Edge]]) -> Difference:
    changes = Difference({}, {}, {})
    for id, new in wanted.items():
        if not (old := stored.get(id)):
            if new:
                changes.added[id] = new
            continue
        # An event and a build that meet can each write the same edge. Both copies then go.
        had = [edge[0] for edge in old]
        staying = {edge[0] for edge in new if had.count(edge[0]) == 1}
        if gone := [target for target in had if target not in staying]:
            changes.removed[id] = gone
        if fresh := [edge for edge in new if edge[0] not in staying]:
            changes.added[id] = fresh
        if altered := [edge for edge in new if edge[0] in staying and edge not in old]:
            changes.updated[id] = altered
    return changes


def change(tx: Transaction, kind: EdgeKind, changes: Difference, build: int) -> None:
    source = f"UNWIND $rows AS row MATCH (source:{kind.source} {{id: row[0]}})"
    own = f"{source}{kind.outward} WHERE r._build IS NOT NULL"
    values = ", ".join(f"{name}: edge[{at}]" for at, name in enumerate(kind.properties, 1))
    values = f"{{{values}, _build: $build}}"
    if changes.removed:
        tx.run(f"{own} AND other.id IN row[1] DELETE r", rows=list(changes.removed.items()))
    if changes.updated:
        tx.run(
            f"{own} UNWIND row[1] AS edge WITH r, other, edge WHERE edge[0] = other.id "
            f"SET r += {values}",
            rows=list(changes.updated.items()),
            build=build,
        )
    if changes.added:
        tx.run(
            f"""
            {source} UNWIND row[1] AS edge WITH source, edge
            MATCH (other:{kind.target} {{id: edge[0]}})
            CREATE (source)-[:{kind.type} {values}]->(other)
            """,
            rows=list(changes.added.items()),
            build=build,
        )
