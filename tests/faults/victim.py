"""A graphkb process that stops in the middle of a transaction, so that a test can harm it there.

python victim.py NUMBER TEXT WORD...

It runs the command, with tiny batches, and counts the write transactions whose Cypher contains
TEXT. Just before the one of that number commits, it prints `paused` and waits for a line.
`stream FILE` sends events one by one, and prints each receipt.
"""

import itertools
import json
import sys
from functools import partial
from pathlib import Path

from graphkb import GraphKB
from graphkb.cli import main
from graphkb.services import edges, event_loading
from graphkb.store import batches, database, lease

BATCH = 40


class RecordingTransaction:
    def __init__(self, tx):
        self.tx, self.statements = tx, []

    def run(self, cypher, /, **parameters):
        self.statements.append(cypher)
        return self.tx.run(cypher, **parameters)

    read = run


def pause_before_commit(number, text):
    write, counter = database.Database.write, itertools.count(1)

    def run_and_pause(work, tx):
        result = work(recorded := RecordingTransaction(tx))
        if any(text in cypher for cypher in recorded.statements) and next(counter) == number:
            print("paused", flush=True)
            sys.stdin.readline()
        return result

    database.Database.write = lambda db, work, *x: write(db, partial(run_and_pause, work), *x)


def stream(path):
    with GraphKB() as kb:
        for line in Path(path).read_text().splitlines():
            print(kb.users.record(json.loads(line))[0].id, flush=True)


if __name__ == "__main__":
    batches.batches.__defaults__ = (BATCH,)
    edges.ROWS_PER_WRITE = event_loading._EVENTS_PER_WRITE = BATCH
    lease.writing.__wrapped__.__defaults__ = (lambda other: None, 4.0)
    pause_before_commit(int(sys.argv.pop(1)), sys.argv.pop(1))
    stream(sys.argv[2]) if sys.argv[1] == "stream" else main()
