"""What plain Cypher and sparse_dot_topn do with the same work."""

import os
from itertools import pairwise
from statistics import median

import polars as pl

from benchmarks.clients import milliseconds
from graphkb import GraphKB
from graphkb.services.arguments import EDGES_PER_PART
from graphkb.store.schema import ensure_schema

FLAT = """
MATCH path = (:Item {id: $id})-[:CONTAINS*]->(leaf:Item) WHERE NOT EXISTS { (leaf)-[:CONTAINS]->() }
WITH leaf, reduce(total = 1.0, line IN relationships(path) | total * line.quantity) AS quantity
RETURN leaf.id, sum(quantity)
"""
USED = """
MATCH path = (user:Item)-[:CONTAINS*]->(:Item {id: $id})
WITH user, reduce(total = 1.0, line IN relationships(path) | total * line.quantity) AS quantity
RETURN user.id, sum(quantity)
"""
MERGE = "UNWIND $rows AS row MERGE (n:Item {id: row.id}) SET n += row"
LEVELS = 15
WARMING_ITEMS = 5000


def merge(items, new_store):
    """`load items` and plain MERGE, each from the file, in this process and on a new store.

    Each store first has both of them for some items, so that Python and the server are warm.
    """
    found = []
    for load in (_load_items, _merge_items):
        with new_store() as folder:
            items.write_parquet(path := folder / "items.parquet")
            items.head(WARMING_ITEMS).write_parquet(few := folder / "few.parquet")
            for warm in (_load_items, _merge_items):
                with GraphKB() as kb:
                    ensure_schema(kb._db)
                    warm(kb, few)
                    warm(kb, few)
                    kb._db.write(lambda tx: tx.run("MATCH (n) DETACH DELETE n"))
            with GraphKB() as kb:
                ensure_schema(kb._db)
                found.append([milliseconds(load, kb, path) / 1000 for _ in range(2)])
    for name, own, plain in zip(("first", "unchanged"), *found, strict=True):
        print(f"Plain MERGE ÷ `load items`, {name}: {plain:.1f} s ÷ {own:.1f} = {plain / own:.1f}×")


def _load_items(kb, path):
    kb.load("items", path)


def _merge_items(kb, path):
    for batch in pl.read_parquet(path).iter_slices(1000):
        kb._db.write(lambda tx, rows=batch.to_dicts(): tx.run(MERGE, rows=rows))  # noqa: B008


def neighbours(items, build_seconds):
    """The peer finds the parts' neighbours and no more, from vectors that are ready."""
    from benchmarks.neighbours import exact_scores, vectors_of

    _, seconds = exact_scores(vectors_of(items), os.cpu_count(), EDGES_PER_PART)
    ratio = f"{seconds:.1f} s ÷ {build_seconds:.1f} = {seconds / build_seconds:.1f}×"
    print(f"sparse_dot_topn's neighbours ÷ the whole first build: {ratio}")


def shared_levels(kb):
    """Both assemblies of each level use both of the next, so the paths double with each."""
    levels = [["DEEP"], *([f"DEEP-A{n}", f"DEEP-B{n}"] for n in range(LEVELS)), ["DEEP-LEAF"]]
    steps = pairwise(levels)
    kb.load(
        "bom",
        [{"parent": a, "child": b, "quantity": 1} for up, down in steps for a in up for b in down],
    )
    for name, ours, cypher, id in (
        ("explode", lambda: kb.explode("DEEP", flat=True), FLAT, "DEEP"),
        ("where-used", lambda: kb.where_used("DEEP-LEAF"), USED, "DEEP-LEAF"),
    ):
        pairs = [(milliseconds(ours), milliseconds(kb._db.read, cypher, id=id)) for _ in range(5)]
        own, plain = map(median, zip(*pairs, strict=True))
        print(
            f"{name}, {LEVELS} shared levels: {own:.0f} ms against {plain:.0f}: {plain / own:.1f}×"
        )
