"""The steps from each stored format to the next. They upgrade stores and restored exports alike.

To change the format, raise `journal.FORMAT` and append a step. Give a new kind of fact its
`first_format` in `facts`. A step may commit several transactions and may be killed between any two,
so it must finish correctly when it is run again.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from graphkb.sourcing.capability_names import normalize_capability
from graphkb.store.cypher_tokens import quote_name
from graphkb.store.database import Transaction
from graphkb.store.journal import record
from graphkb.store.lease import Writer


class Migration(NamedTuple):
    """`run` brings the facts from the format before `format` to `format`."""

    format: int
    description: str
    run: Callable[[Writer], None]


def get_migrations(source_format: int) -> list[Migration]:
    """Return the steps from `source_format` to the current format, in order."""
    return [migration for migration in MIGRATIONS if migration.format > source_format]


def _merge_capabilities(writer: Writer) -> None:
    """Merge the capabilities whose names have one key, into the one that most suppliers list."""
    rows = writer.db.read("MATCH (c:Capability) RETURN c.id, COUNT { (c)<-[:HAS_CAPABILITY]-() }")
    groups: dict[str, list[str]] = {}
    for _, name in sorted((-count, name) for name, count in rows if isinstance(name, str)):
        groups.setdefault(normalize_capability(name), []).append(name)
    for canonical, *duplicates in groups.values():
        if duplicates:
            writer.commit(partial(_merge_capability_group, canonical, duplicates))


def _merge_capability_group(canonical: str, duplicates: list[str], tx: Transaction) -> None:
    """Move the duplicates' relationships and properties, including analysts', to `canonical`."""
    nodes = "MATCH (kept:Capability {id: $canonical}) MATCH (old:Capability {id: $duplicate})"
    for duplicate in duplicates:
        run = partial(tx.run, canonical=canonical, duplicate=duplicate)
        run(
            f"{nodes} MATCH (old)<-[r:HAS_CAPABILITY]-(supplier)-[same:HAS_CAPABILITY]->(kept) "
            "SET r += properties(same) SET same += properties(r) DELETE r"
        )
        # Derived edges are dropped. The next build writes them for the merged capability.
        facts = "WHERE r._build IS NULL"
        for (type,) in run(f"{nodes} MATCH (old)-[r]-() {facts} RETURN DISTINCT type(r)"):
            for arrow in ("<-[{}:{}]-", "-[{}:{}]->"):
                old, new = (arrow.format(name, quote_name(type)) for name in ("r", "moved"))
                run(
                    f"{nodes} MATCH (old){old}(other) {facts} "
                    f"CREATE (kept){new}(other) SET moved = properties(r)"
                )
        [[inherited, own]] = run(f"{nodes} RETURN keys(old), keys(kept)")
        for key in map(quote_name, set(inherited) - set(own)):
            run(f"{nodes} SET kept.{key} = old.{key}")
        run(f"{nodes} DETACH DELETE old")
    record(tx, "suppliers", None)


MIGRATIONS = (
    Migration(2, "Merge capabilities that differ only in case or separators", _merge_capabilities),
)
