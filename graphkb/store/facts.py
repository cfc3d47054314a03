"""Every fact in the graph, whatever its kind, as plain JSON values and back.

Labels and types are written into the queries here, but they come only from the two tables below.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta, timezone, tzinfo
from operator import itemgetter
from typing import Any, NamedTuple

from neo4j import time

from graphkb.errors import ConflictError
from graphkb.store.batches import IDS_PER_READ, ahead, batches, scan_nodes
from graphkb.store.database import Database, Transaction
from graphkb.store.items import Properties
from graphkb.store.journal import Area, meta_id


class Nodes(NamedTuple):
    """`only` is the id of the one node with this label that is a fact, and `where` a condition
    that the facts among them meet."""

    name: str
    label: str
    area: Area
    only: str | None = None
    where: str = "true"
    first_format: int = 1


class Links(NamedTuple):
    name: str
    source: str
    type: str
    target: str
    area: Area
    first_format: int = 1


NODES = (
    Nodes("items", "Item", "items"),
    Nodes("users", "User", "events"),
    Nodes("tags", "Tag", "events", where="EXISTS { (n)<-[:FOLLOWS]-(:User) }"),
    Nodes("suppliers", "Supplier", "suppliers"),
    Nodes("capabilities", "Capability", "suppliers"),
    Nodes("case_bases", "CaseBase", "cases"),
    Nodes("cases", "DesignCase", "cases"),
    Nodes("abbreviations", "Meta", "items", only=meta_id("abbreviations")),
)
LINKS = (
    Links("bom_lines", "Item", "CONTAINS", "Item", "boms"),
    Links("alternates", "Item", "MAY_USE", "Item", "boms"),
    Links("events", "User", "INTERACTED", "Item", "events"),
    Links("followed_items", "User", "FOLLOWS", "Item", "events"),
    Links("followed_tags", "User", "FOLLOWS", "Tag", "events"),
    Links("supplier_capabilities", "Supplier", "HAS_CAPABILITY", "Capability", "suppliers"),
    Links("supply", "Supplier", "SUPPLIES", "Item", "suppliers"),
    Links("supplier_links", "Supplier", "LINKED_TO", "Supplier", "suppliers"),
    Links("same_as", "Item", "SAME_AS", "Item", "decisions"),
    Links("distinct_from", "Item", "DISTINCT_FROM", "Item", "decisions"),
    Links("resulted_in", "DesignCase", "RESULTED_IN", "Item", "cases"),
)
_TIMES: dict[str, Any] = {
    "date": time.Date,
    "datetime": time.DateTime,
    "time": time.Time,
    "duration": time.Duration,
}
_ZONED = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{9}[-+](0\d|1[0-4]):[0-5]\d", re.ASCII)
# Bookkeeping that would mean nothing in another store.
BOOKKEEPING = {"_sequence", "_previous", "_latest", "_tags", "_writes"}


def get_kinds(format: int) -> tuple[list[Nodes], list[Links]]:
    """Return the kinds of fact that a store or an export of `format` has."""
    return (
        [kind for kind in NODES if kind.first_format <= format],
        [kind for kind in LINKS if kind.first_format <= format],
    )


def count_facts(db: Database) -> int:
    return sum(_count(db, kind.label) for kind in NODES if not kind.only)


def read_nodes(db: Database, kind: Nodes) -> Iterator[Properties]:
    """In the order of their ids."""
    if kind.only:
        sizes = {kind.only: 1}
    else:
        sizes = {id: 1 for id, is_fact in scan_nodes(db, kind.label, kind.where) if is_fact}
    cypher = f"UNWIND $ids AS id MATCH (n:{kind.label} {{id: id}}) RETURN collect(properties(n))"
    for nodes in _in_order(db, cypher, sizes):
        yield from map(_encoded, sorted(nodes, key=itemgetter("id")))


def read_links(db: Database, kind: Links) -> Iterator[Properties]:
    """In an order that depends only on the facts."""
    for batch in read_link_batches(db, kind):
        rows = [(*row[:3], _encoded(row[3])) for row in batch if isinstance(row[2], str)]
        rows.sort(key=lambda row: (*row[:3], repr(row[3])))
        yield from ({"source": a, "target": b, "properties": values} for a, _, b, values in rows)


def read_link_batches(db: Database, kind: Links) -> Iterator[list[Any]]:
    """Yield rows of source id, line number, target id and properties, for consecutive sources."""
    if not db.read(f"MATCH ()-[r:{kind.type}]->() RETURN 1 LIMIT 1"):
        return iter(())
    degrees = db.read(
        f"MATCH (n:{kind.source}) WITH n, COUNT {{ (n)-[:{kind.type}]->() }} AS degree "
        "WHERE degree > 0 RETURN n.id, degree"
    )
    sizes = {id: degree for id, degree in degrees if isinstance(id, str)}
    # The driver takes longer over one time than over all the rest of an event, so it gets text.
    cypher = f"""
        UNWIND $ids AS id MATCH (:{kind.source} {{id: id}})-[r:{kind.type}]->(b:{kind.target})
        WITH id, r, b,
             CASE WHEN r.time IS :: ZONED DATETIME NOT NULL THEN toString(r.time) END AS time
        RETURN collect([id, coalesce(r.line, 0), b.id,
            CASE WHEN time ENDS WITH 'Z' THEN r {{.*, time: {{utc: time}}}} ELSE properties(r) END])
    """
    return _in_order(db, cypher, sizes)


def _in_order(db: Database, cypher: str, sizes: Mapping[str, int]) -> Iterator[list[Any]]:
    """What `cypher` collects for consecutive `$ids`, in messages of a bounded number of rows."""
    slices = batches(sorted(sizes), sizes.__getitem__, IDS_PER_READ)
    return ahead(db.read(cypher, ids=ids)[0][0] for ids in slices)


def _count(db: Database, label: str) -> int:
    return int(db.read(f"MATCH (n:{label}) RETURN count(n)")[0][0])


def write_nodes(tx: Transaction, kind: Nodes, nodes: Sequence[Properties]) -> None:
    tx.run(f"UNWIND $rows AS row MERGE (n:{kind.label} {{id: row.id}}) SET n = row", rows=nodes)


def write_links(tx: Transaction, kind: Links, links: Mapping[str, Sequence[list[Any]]]) -> None:
    """Replace each source's links of this kind with these, each a target and a `decoded_link`."""
    tx.run(
        f"UNWIND $ids AS id MATCH (:{kind.source} {{id: id}})-[r:{kind.type}]->(:{kind.target}) "
        "DELETE r",
        ids=list(links),
    )
    tx.run(
        f"UNWIND $rows AS row MATCH (a:{kind.source} {{id: row[0]}}) "
        f"UNWIND row[1] AS link WITH a, link MATCH (b:{kind.target} {{id: link[0]}}) "
        f"CREATE (a)-[r:{kind.type} {{time: datetime(link[2])}}]->(b) SET r += link[1]",
        rows=list(links.items()),
    )


def decoded_link(properties: Mapping[str, Any]) -> tuple[Properties, str | None]:
    """A link's properties, and apart from them its time as text: the driver sends times slowly."""
    match properties.get("time"):
        case {"datetime": str(text), **others} if not others and _ZONED.fullmatch(text):
            # This raises ValueError for a day or an hour that does not exist.
            datetime.fromisoformat(text)
            return decoded({k: value for k, value in properties.items() if k != "time"}), text
    return decoded(properties), None


def decoded(properties: Mapping[str, Any]) -> Properties:
    """The values that the driver takes. Raises ValueError for one that no property can hold."""
    return {name: _decoded(value) for name, value in properties.items()}


class _NamedOffset(tzinfo):
    """The embedded server drops the offset of a time that it is sent, but keeps a named zone. The
    driver sends `key` as the name, and both servers read a name like +02:00 as that offset."""

    def __init__(self, offset: timedelta) -> None:
        self._offset = offset
        self.key = timezone(offset).tzname(None).removeprefix("UTC") or "Z"

    def utcoffset(self, _: datetime | None) -> timedelta:
        return self._offset

    def dst(self, _: datetime | None) -> None:
        return None

    def tzname(self, _: datetime | None) -> str:
        return self.key


def _decoded(value: Any) -> Any:
    if isinstance(value, str | float) or (isinstance(value, int) and abs(value) < 2**63):
        return value
    if isinstance(value, list) and len(set(map(type, value))) <= 1 and list not in map(type, value):
        return list(map(_decoded, value))
    if isinstance(value, dict) and len(value) == 1:
        [(name, text)] = value.items()
        if name in _TIMES and isinstance(text, str):
            found = _TIMES[name].from_iso_format(text)
            is_zoned = name == "datetime" and found.tzinfo is not None
            return found.replace(tzinfo=_NamedOffset(found.utcoffset())) if is_zoned else found
    raise ValueError(f"{value!r} is not a value that a property can hold")


def _encoded(properties: Properties) -> Properties:
    """A property is never a map, so a time can be written as one: {"date": "2027-01-31"}."""
    return {
        name: _encoded_value(name, properties[name])
        for name in sorted(properties.keys() - BOOKKEEPING)
    }


def _encoded_value(name: str, value: Any) -> Any:
    if type(value) in (str, float, int, bool):
        return value
    if type(value) is list:
        return [_encoded_value(name, member) for member in value]
    if type(value) is dict and value.keys() == {"utc"}:
        # A server leaves out the seconds and the decimals that are zero.
        text = value["utc"].removesuffix("Z")
        return {"datetime": text + "0000-00-00T00:00:00.000000000+00:00"[len(text) :]}
    for tag, kind in _TIMES.items():
        if isinstance(value, kind):
            return {tag: value.iso_format()}
    raise ConflictError(
        f"The property {name!r} holds a {type(value).__name__}, which has no export."
    )
