"""Terminating the analysts' queries that outlive their client on the embedded server.

The server's own timeouts do not fit. `command.timeout` also applies to graphkb's statements, and
a group's `readTimeout` does not stop UNWIND or a Cartesian product.
"""

import threading
import time
import traceback

from graphkb.store.folder import DATABASE, READER, WRITER

TIMEOUT_SECONDS = 60
_POLL_SECONDS = 2


def start_watchdog(bolt_port: int, password: str, timeout_seconds: float) -> None:
    arguments = (bolt_port, password, timeout_seconds)
    threading.Thread(target=_run_watchdog, args=arguments, daemon=True).start()


def _run_watchdog(bolt_port: int, password: str, timeout_seconds: float) -> None:
    # No query can be overdue yet, and the import would slow the server's start.
    time.sleep(timeout_seconds)
    import neo4j

    driver = neo4j.GraphDatabase.driver(f"bolt://127.0.0.1:{bolt_port}", auth=(WRITER, password))
    while True:
        try:
            with driver.session(database=DATABASE) as session:
                running = session.run(
                    "SHOW TRANSACTIONS YIELD transactionId, username, elapsedTime"
                )
                overdue_ids = [
                    id
                    for id, username, elapsed in running.values()
                    if username == READER and elapsed.seconds >= timeout_seconds
                ]
                if overdue_ids:
                    session.run("TERMINATE TRANSACTIONS $ids", ids=overdue_ids).consume()
        except neo4j.exceptions.GqlError:
            traceback.print_exc()
        time.sleep(_POLL_SECONDS)
