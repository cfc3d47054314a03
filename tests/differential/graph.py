"""A small graph with graphkb's schema, identical on both servers.

It has missing properties, parallel relationships, a cycle, integers beside floats, and non-ASCII
text. Every relationship has a unique `_number`, so that its properties identify it.
"""

import random
from datetime import date

from graphkb.store.schema import ensure_schema

DESCRIPTIONS = [
    "Hex bolt M6",
    "hex nut M6",
    " Washer 6 mm ",
    "Bearing 6204-2RS",
    "Größe 10 µF",
    "电阻 10k",
    "",
    "2024-02-29",
    "P1D",
    "10:30",
    "#1:0",
    None,
]
BOM_LINES = (
    "WB-1>A-1 WB-1>A-2 WB-1>P-100 WB-2>A-2 WB-2>A-3 A-1>A-3 A-1>P-100 A-1>P-100 A-1>P-101 "
    "A-2>A-3 A-2>P-102 A-2>P-103 A-3>P-100 A-3>P-104 A-3>P-105 WB-2>7"
)
SIMILAR_PAIRS = "P-100>P-101 P-101>P-100 P-101>P-102 P-102>P-100 A-1>A-2 P-104>P-105"


def generate_nodes(rng):
    kinds = {
        "product": ["WB-1", "WB-2"],
        "assembly": ["A-1", "A-2", "A-3"],
        "part": [*(f"P-{number}" for number in range(100, 108)), "7", "R1@A", "R1@B"],
    }
    items = [
        {
            "id": id,
            "kind": kind,
            "description": rng.choice(DESCRIPTIONS),
            "cost": rng.choice([0.0, 0.25, 1.5, 2.0, 2.5, 3.75, 12.0, 100.5, None, None]),
            "category": rng.choice(["Fixings", "Bearings", "fixings", None]),
            "mpn": rng.choice(["HB-6", "10", "2.5", None]),
            "unit": rng.choice(["kg", "m", None, None]),
            "lifecycle": rng.choice(["active", "obsolete", None]),
            "base_id": id.partition("@")[0] if "@" in id else None,
        }
        for kind, ids in kinds.items()
        for id in ids
    ]
    return {
        "Item": items,
        "Supplier": [{"id": f"S{n}", "name": x} for n, x in enumerate(["Acme", "Bolt Co", None], 1)]
        + [{"id": "S4", "name": "Acme"}],
        "Capability": [{"id": name} for name in ("welding", "plating", "casting")],
        "User": [{"id": f"u{n}", "factory": x} for n, x in enumerate(["N", "S", "N", None], 1)],
        "Topic": [{"id": f"T{n}", "label": f"topic {n}", "size": 3 * n} for n in (1, 2)],
        "DesignCase": [
            {"id": f"b:{n}", "case_base": "b", "case_id": str(n), "load": load}
            for n, load in enumerate([100, 250.5, 100.0, "heavy", True, None])
        ],
    }


def generate_relationships(rng, nodes):
    """Return (type, start label, end label, [(start id, end id, properties)]) tuples."""
    days = [date(2020, 1, 31), date(2024, 2, 29), date(2025, 12, 31), None, None]
    values = {
        "line": ["10", "20", "100"],
        "quantity": [1, 2, 4, 0.5, 2.0, 10, None],
        "fitted": [False, True, None, None],
        "alternates": [["P-106"], ["P-107", "P-101"], None, None],
        "valid_from": days,
        "valid_to": days,
        "price": [0.5, 1.25, 2.0, 8.0, None],
        "currency": ["EUR", "USD", None],
        "lead_time_days": [0, 3, 7, 14, 45, None],
        "score": [0.25, 0.5, 0.875, 1.0],
        "type": ["view", "use", "search"],
        "rating": [1, 3, 5, None],
        "time": ["2025-01-01T00:00:00Z", "2025-03-30T23:30:15.250Z", "2026-06-15T08:05:00Z"],
    }

    def create(type, start, end, pairs, names=""):
        if isinstance(pairs, int):
            ids = [[rng.choice(nodes[x])["id"] for x in (start, end)] for _ in range(pairs)]
        else:
            ids = [pair.split(">") for pair in pairs.split()]
        rows = [(*pair, {x: rng.choice(values[x]) for x in names.split()}) for pair in ids]
        return type, start, end, rows

    line_properties = "line quantity fitted alternates valid_from valid_to"
    return [
        create("CONTAINS", "Item", "Item", BOM_LINES, line_properties),
        create("SIMILAR_TO", "Item", "Item", SIMILAR_PAIRS, "score"),
        create("SUPPLIES", "Supplier", "Item", 12, "price currency lead_time_days"),
        create("HAS_CAPABILITY", "Supplier", "Capability", "S1>welding S1>plating S2>welding"),
        create("LINKED_TO", "Supplier", "Supplier", "S1>S2 S2>S3 S1>S3"),
        create("INTERACTED", "User", "Item", 12, "type rating time"),
        create("IN_TOPIC", "Item", "Topic", "P-100>T1 P-101>T1 P-102>T2 A-1>T2", "score"),
        create("RESULTED_IN", "DesignCase", "Item", "b:0>WB-1 b:1>WB-1 b:2>WB-2"),
    ]


def create_graph(db):
    """Write the graph to an empty database."""
    rng = random.Random(1)
    nodes = generate_nodes(rng)
    relationships = generate_relationships(rng, nodes)

    def write_graph(tx):
        for label, rows in nodes.items():
            tx.run(f"UNWIND $rows AS row CREATE (n:{label}) SET n = row", rows=rows)
        for type, start, end, rows in relationships:
            tx.run(
                f"UNWIND $rows AS row MATCH (a:{start} {{id: row[0]}}), (b:{end} {{id: row[1]}}) "
                f"CREATE (a)-[r:{type}]->(b) SET r = row[2]",
                rows=[
                    [a, b, {**properties, "_number": f"{type} {index}"}]
                    for index, (a, b, properties) in enumerate(rows)
                ],
            )
        tx.run("MATCH ()-[event:INTERACTED]->() SET event.time = datetime(event.time)")

    ensure_schema(db)
    db.write(write_graph)
    # graphkb's own records hold a random store id, which would differ between the servers.
    db.write(lambda tx: tx.run("MATCH (n:Meta) SET n.uuid = 'differential'"))
