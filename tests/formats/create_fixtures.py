"""Record the stored format of the installed graphkb, as fixtures for later releases.

python tests/formats/create_fixtures.py OUTPUT_DIRECTORY

Run it from a release's root directory, in that release's environment. It loads the same invented
facts into both servers and writes:

  embedded.tar.xz  the embedded store's directory
  neo4j.json.xz    the Neo4j database: its schema, nodes and relationships
  export.tar.xz    an export of the embedded store
  results.json     what the release answered to `get_results`
"""

import base64
import json
import lzma
import sys
import tarfile
import tempfile
from pathlib import Path

from graphkb import GraphKB

DESCRIPTIONS = [f"{name} M{size}" for name in ("Hex nut", "Washer", "Bolt") for size in (4, 6, 8)]
CAPABILITIES = {
    "S1": "Welding;Laser cutting",
    "S2": "welding;laser_cutting;plating",
    "S3": "WELDING;Welding",
    "S4": "Welding;milling",
}


def run_cypher(kb, cypher):
    return kb._db.write(lambda tx: tx.run(cypher))


def load_facts(kb):
    """Load some facts of every kind, an analyst's additions and the derived edges."""
    parts = [{"id": f"P{n}", "description": x, "cost": n + 0.5} for n, x in enumerate(DESCRIPTIONS)]
    kb.load("items", [*parts, {"id": "007/ü 甲", "description": "Hex nut M4", "bin": "A 1"}])
    for revision in "AC":
        kb.load("items", [{"id": "R1", "revision": revision, "description": "Bracket"}])
    lines = [("TOP", "SUB", 2), ("TOP", "R1", 1), ("SUB", "P0", 4), ("SUB", "P3", 8)]
    kb.load("bom", [dict(zip(("parent", "child", "quantity"), x, strict=True)) for x in lines])
    dated = {"parent": "KIT", "child": "P1", "quantity": 3, "valid_from": "2025-01-01"}
    kb.load("bom", [dated | {"alternates": "P2"}])
    kb.load("abbreviations", [{"abbreviation": "GRMT", "meaning": "grommet"}])
    kb.load("suppliers", [{"id": id, "capabilities": x} for id, x in CAPABILITIES.items()])
    kb.load("supply", [{"supplier": "S1", "item": "P0", "price": 0.04, "currency": "EUR"}])
    kb.load("links", [{"source": "S1", "target": "S2"}])
    kb.load("users", [{"id": "u1", "title": "designer", "factory": "North"}])
    events = [
        {"user": f"u{n % 3}", "item": f"P{n}", "type": "use", "time": f"2026-03-0{n + 1}T10:00:00Z"}
        for n in range(8)
    ]
    kb.load("events", events)
    kb.users.record({"id": "e1", "user": "u1", "item": "P8", "time": "2026-04-01T08:00:00Z"})
    kb.users.follow("u1", "P2", tags=["keyword:nut"])
    cases = [{"id": f"C{n}", "load": 100 * n, "price": 50 * n, "item": "TOP"} for n in range(1, 7)]
    kb.load("cases", cases, base="benches", solution=["price"])
    kb.confirm_duplicates("P0", "007/ü 甲")
    kb.reject_duplicates("P3", "P4")
    kb.build()
    run_cypher(kb, "MATCH (i:Item {id: 'P1'}) SET i.checked = date('2026-02-03'), i.bins = [1, 2]")
    run_cypher(
        kb,
        "MATCH (c:Capability {id: 'welding'}) SET c.standard = 'ISO 3834' "
        "CREATE (:Audit {id: 'audit-1'})-[:COVERS {year: 2026}]->(c)",
    )


def get_results(kb):
    """Return results that depend on each kind of fact, as JSON values."""
    status = kb.status()
    return {
        "counts": [status.items, status.bom_lines, status.users, status.events, status.cases],
        "explode": [[x.id, x.quantity] for x in kb.explode("TOP", flat=True).results],
        "latest_revision": kb.item("R1").id,
        "search": [hit.id for hit in kb.search("washer M6", top=1)],
        "follows": [follow.id for follow in kb.users.follows("u1")],
        "sources": [source.id for source in kb.suppliers.for_item("P0", top=1).results],
        "case": kb.cases.match("benches", {"load": 300}).results[0].id,
    }


def encode_value(value):
    if isinstance(value, bytes | bytearray):
        return {"bytes": base64.b64encode(value).decode()}
    return {type(value).__name__.lower(): value.iso_format()}


def dump_neo4j(kb):
    read = kb._db.read
    statements = read("SHOW CONSTRAINTS YIELD createStatement")
    statements += read(
        "SHOW INDEXES YIELD createStatement, type, owningConstraint "
        "WHERE type <> 'LOOKUP' AND owningConstraint IS NULL RETURN createStatement"
    )
    return {
        "schema": [statement for (statement,) in statements],
        "nodes": read("MATCH (n) RETURN labels(n)[0], properties(n)"),
        "relationships": read(
            "MATCH (a)-[r]->(b) RETURN labels(a)[0], a.id, type(r), labels(b)[0], b.id, "
            "properties(r)"
        ),
    }


def write_archive(path, directory, names):
    with tarfile.open(path, "w:xz") as archive:
        for name in names:
            archive.add(directory / name, name)


def main():
    sys.path.insert(0, str(Path.cwd()))
    from tests.servers.neo4j_server import Neo4jServer

    output_directory = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as name:
        store, export, home = (Path(name) / x for x in ("store", "export", "neo4j"))
        with GraphKB(store) as kb:
            load_facts(kb)
            results = get_results(kb)
            kb.export(export)
            kb.db_stop()
        write_archive(output_directory / "embedded.tar.xz", store, ["graphkb-store", "databases"])
        export_files = sorted(path.name for path in export.iterdir())
        write_archive(output_directory / "export.tar.xz", export, export_files)
        with Neo4jServer(home) as server, GraphKB(server.uri, password=server.password) as kb:
            load_facts(kb)
            assert get_results(kb) == results
            dump = json.dumps(dump_neo4j(kb), default=encode_value)
    (output_directory / "neo4j.json.xz").write_bytes(lzma.compress(dump.encode()))
    (output_directory / "results.json").write_text(json.dumps(results) + "\n")


if __name__ == "__main__":
    main()
