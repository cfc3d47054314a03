"""Items together with how widely they are used."""

from collections.abc import Iterable, Sequence
from datetime import date

from graphkb.store.batches import collect
from graphkb.store.database import Database
from graphkb.store.items import Properties
from graphkb.store.journal import Head, read_head_with

Used = dict[str, tuple[Properties, int]]

_USAGE = """
UNWIND $ids AS item MATCH (i:Item {id: item})
OPTIONAL MATCH (i)<-[line:CONTAINS]-(parent:Item)
WHERE coalesce(toString(line.valid_from), $day) <= $day
  AND $day <= coalesce(toString(line.valid_to), $day)
WITH i, count(DISTINCT parent) AS used_in
"""


def with_usage(db: Database, ids: Sequence[str], day: date) -> Used:
    """Each item, and the number of BOMs that have a line for it on `day`."""
    cypher = f"{_USAGE} RETURN collect([properties(i), used_in])"
    return _by_id(collect(db, cypher, ids, day=day.isoformat()))


def with_usage_and_head(db: Database, ids: Sequence[str], day: date) -> tuple[Head, Used]:
    """The same for a few items, in the round trip that reads the head."""
    expression = f"COLLECT {{ {_USAGE} RETURN [properties(i), used_in] }}"
    head, rows = read_head_with(db, expression, ids=ids, day=day.isoformat())
    return head, _by_id(rows)


def _by_id(rows: Iterable[tuple[Properties, int]]) -> Used:
    return {item["id"]: (item, used_in) for item, used_in in rows}
