"""Splitting work into messages that both servers take well."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import Any

from graphkb.store.database import Database, Transaction

IDS_PER_READ = 20_000
ROWS_PER_WRITE = 20_000
# A row of this many characters weighs as much as one more row. Batches then stay far below the
# embedded server's message limit, past which it hangs the client.
CHARACTERS_PER_ROW = 400
NODES_PER_PAGE = 250_000
_READS_AT_ONCE = 3


def batches[Row](
    rows: Iterable[Row], weight: Callable[[Row], float], limit: int = ROWS_PER_WRITE
) -> Iterator[list[Row]]:
    """Consecutive rows whose weights add up to at most `limit`; a heavier row goes alone."""
    batch: list[Row] = []
    total = 0.0
    for row in rows:
        added = weight(row)
        if batch and total + added > limit:
            yield batch
            batch, total = [], 0.0
        batch.append(row)
        total += added
    if batch:
        yield batch


def ahead[Row](members: Iterable[Row]) -> Iterator[Row]:
    """The same members, each made in another thread while the caller works on the one before.

    Python then prepares a batch in the time that the server takes over the last.
    """
    source = iter(members)
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(list, islice(source, 1))
        while ready := coming.result():
            coming = pool.submit(list, islice(source, 1))
            yield ready[0]


def overlapped[Row, Answer](
    read: Callable[[Row], Answer], members: Iterable[Row]
) -> Iterator[Answer]:
    """`read` of each member in order, a few at once, which keeps the server's cores at work."""
    coming: deque[Future[Answer]] = deque()
    with ThreadPoolExecutor(_READS_AT_ONCE) as pool:
        for member in members:
            coming.append(pool.submit(read, member))
            if len(coming) > _READS_AT_ONCE:
                yield coming.popleft().result()
        while coming:
            yield coming.popleft().result()


def collect(
    db: Database | Transaction,
    cypher: str,
    ids: Sequence[Any],
    step: int = IDS_PER_READ,
    /,
    **parameters: Any,
) -> Iterator[Any]:
    """The members of the list that `cypher` returns for `$ids`, asked for a slice at a time.

    One collected list crosses the wire about three times as fast as the same rows one by one.
    """
    slices = (ids[start : start + step] for start in range(0, len(ids), step))
    answers = (db.read(cypher, ids=some, **parameters) for some in slices)
    for rows in ahead(answers) if len(ids) > step else answers:
        for (members,) in rows:
            yield from members


def scan_nodes(
    db: Database, label: str, expression: str = "null", page_size: int | None = None
) -> Iterator[tuple[str, Any]]:
    """Yield the id and the value of `expression` for each node `n` with `label` and a text id.

    Pages follow the order of storage, since the embedded server would sort all nodes for each
    ordered page. Each page begins with the last node of the page before. If it does not, a
    concurrent write has shifted the nodes, and the scan starts again, so an id may come twice.
    """
    cypher = (
        f"MATCH (n:{label}) WITH n SKIP $start LIMIT $size RETURN collect([n.id, {expression}])"
    )
    size, start, last_id = page_size or NODES_PER_PAGE, 0, None
    while True:
        [[page]] = db.read(cypher, start=start, size=size)
        if start and (not page or page[0][0] != last_id):
            start = 0
            continue
        yield from ((id, value) for id, value in page[bool(start) :] if isinstance(id, str))
        if len(page) < size:
            return
        start, last_id = start + size - 1, page[-1][0]


def read_ids(db: Database, label: str) -> list[str]:
    """Return the sorted ids. A node whose id is not text is not graphkb's, and is skipped."""
    return sorted({id for id, _ in scan_nodes(db, label)})
