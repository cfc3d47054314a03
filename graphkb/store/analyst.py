"""Running an analyst's Cypher so that it can only read the graph, and only for so long.

The text is checked first, and on Neo4j so is the server's plan for it. For the embedded server
it is translated. The server then runs it with read rights only: on Neo4j in a read transaction,
and on the embedded server as a read-only user. Last, the transaction is never committed.
"""

import base64
import json
import math
import threading
import uuid
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from typing import Any, NamedTuple

import neo4j
from neo4j import exceptions, graph, spatial, time

from graphkb.errors import QueryError, StoreError
from graphkb.results.store import QueryResult
from graphkb.store.analyst_parameters import check_parameters
from graphkb.store.analyst_text import READ_ONLY, check_procedure, check_text
from graphkb.store.analyst_watchdog import TIMEOUT_SECONDS
from graphkb.store.cypher_checkpoints import add_checkpoints, remove_checkpoints
from graphkb.store.database import Database
from graphkb.store.embedded_cypher import translate_query
from graphkb.store.embedded_expressions import find_rejection

MAX_SECONDS = TIMEOUT_SECONDS
_STOP_SECONDS = 5
_STOP_TRIES = 25
_WRITE_REFUSED = ("Neo.ClientError.Statement.AccessMode", "Neo.ClientError.Security.Forbidden")
_STOPPED = ("TransactionTimedOut", "Transaction.Terminated")
_FORBIDDEN_OPERATORS = (
    "AdministrationCommand",
    "LoadCSV",
    "ShowDatabases",
    "ShowSettings",
    "ShowTransactions",
    "TerminateTransactions",
)
_RUNNING = "SHOW TRANSACTIONS YIELD transactionId, connectionId, currentQuery"


class Limits(NamedTuple):
    """The most rows, the most bytes that they may take as JSON, and the longest wait."""

    rows: int
    size: int
    seconds: float


def run_query(
    db: Database, text: str, parameters: Mapping[str, Any], limits: Limits
) -> QueryResult:
    """The rows as JSON values. Those past the limits are left out."""
    check_text(text)
    check_parameters(parameters, is_embedded=bool(db.embedded))
    run = _Run(db, text, dict(parameters), limits)
    run.start()
    try:
        return run.answer.result(limits.seconds)
    except TimeoutError:
        raise _too_slow(limits) from None
    finally:
        # This is also the way out for Ctrl-C.
        if not run.answer.done():
            run.stop()


class _Run(threading.Thread):
    """A query has a thread of its own, so that its caller can leave whatever the server does."""

    def __init__(self, db: Database, text: str, parameters: dict[str, Any], limits: Limits) -> None:
        super().__init__(daemon=True)
        self.db, self.text, self.parameters, self.limits = db, text, parameters, limits
        self.answer: Future[QueryResult] = Future()
        self._connection: str | None = None
        self._is_wanted = True

    def run(self) -> None:
        try:
            with self.db.analyst_transaction(self.limits.seconds) as tx:
                result = self._ask(tx)
            self.answer.set_result(result)
        except Exception as error:
            self.answer.set_exception(error)

    def stop(self) -> None:
        """Neo4j enforces the transaction's timeout. The embedded server needs a TERMINATE."""
        self._is_wanted = False
        for _ in range(_STOP_TRIES):
            if self._connection:
                _terminate(self.db, self._connection)
            self.join(_STOP_SECONDS / _STOP_TRIES)
            if not self.is_alive():
                return

    def _ask(self, tx: neo4j.Transaction) -> QueryResult:
        try:
            if self.db.embedded:
                text, columns = translate_query(self.text)
                self._connection = _connection_of(tx)
            else:
                _check_plan(tx.run(f"EXPLAIN {self.text}", self.parameters).consume().plan or {})
                text, columns = self._add_checkpoints_for_neo4j(), None
            # A query that is started after its caller has left would never be terminated.
            if not self._is_wanted:
                raise _too_slow(self.limits)
            result = tx.run(text, self.parameters)
            return self._rows(result, columns or list(map(remove_checkpoints, result.keys())))
        except exceptions.DatabaseUnavailable:
            raise
        except exceptions.Neo4jError as error:
            if any(word in (error.code or "") for word in _STOPPED):
                raise _too_slow(self.limits) from error
            if error.code in _WRITE_REFUSED:
                raise QueryError(READ_ONLY) from error
            reason = find_rejection(error.message or "") or f"The query failed: {error.message}"
            raise QueryError(reason) from error
        except (exceptions.BrokenRecordError, RecursionError) as error:
            raise QueryError(
                "The answer holds a value that cannot be read, such as a year past 9999."
            ) from error
        except (OverflowError, TypeError, ValueError) as error:
            raise QueryError(f"The query or a parameter cannot be sent: {error}.") from error

    def _add_checkpoints_for_neo4j(self) -> str:
        """Return the original text if Neo4j does not accept a subquery where one is added."""
        text = add_checkpoints(self.text)
        try:
            # A failed statement would end the analyst's transaction, so this runs outside it.
            if text != self.text:
                self.db.read(f"EXPLAIN {text}", **self.parameters)
        except StoreError:
            return self.text
        return text

    def _rows(self, result: neo4j.Result, columns: list[str]) -> QueryResult:
        rows: list[dict[str, Any]] = []
        room = self.limits.size
        for record in result:
            row = _plain(dict(zip(columns, record, strict=True)))
            room -= len(json.dumps(row, ensure_ascii=False).encode(errors="replace"))
            if room < 0 and not rows:
                raise QueryError(
                    f"The first row alone takes more than {self.limits.size:,} bytes. "
                    "Return rows instead of one long list."
                )
            if room < 0 or len(rows) == self.limits.rows or not self._is_wanted:
                return QueryResult(columns, rows, truncated=True)
            rows.append(row)
        return QueryResult(columns, rows)


def _too_slow(limits: Limits) -> QueryError:
    return QueryError(
        f"The query was stopped: its time limit is {limits.seconds:g} s. "
        "Start it from one id, or follow fewer paths."
    )


def _connection_of(tx: neo4j.Transaction) -> str | None:
    """The embedded server's name for this connection: the one that is asking for it."""
    mark = uuid.uuid4().hex
    names = tx.run(f"{_RUNNING} WHERE currentQuery CONTAINS '{mark}' RETURN connectionId").value()
    return str(names[0]) if names else None


def _terminate(db: Database, connection: str) -> None:
    running = db.read(f"{_RUNNING} WHERE connectionId = $id RETURN transactionId", id=connection)
    if running:
        db.read("TERMINATE TRANSACTIONS $ids", ids=[id for (id,) in running])


def _check_plan(plan: Mapping[str, Any]) -> None:
    """Read rights do not keep Neo4j off the network, so its own reading of the text is checked."""
    for step in _steps(plan):
        operator = step["operatorType"].partition("@")[0]
        if operator == "ProcedureCall":
            check_procedure(step["args"]["Details"].partition("(")[0])
        elif operator in _FORBIDDEN_OPERATORS:
            raise QueryError(f"{operator} is not allowed here: queries only read the graph.")


def _steps(plan: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    waiting = [plan] if plan else []
    while waiting:
        yield (step := waiting.pop())
        waiting += step.get("children", ())


def _plain(value: Any) -> Any:
    """A node or a relationship becomes its properties, and a time its ISO text."""
    if isinstance(value, graph.Path):
        steps = zip(value.relationships, value.nodes[1:], strict=True)
        return _plain([value.start_node, *(entity for step in steps for entity in step)])
    if isinstance(value, dict | graph.Entity):
        return {name: _plain(member) for name, member in value.items()}
    if isinstance(value, time.Date | time.Time | time.DateTime | time.Duration):
        return value.iso_format()
    if isinstance(value, list | spatial.Point):
        return [_plain(member) for member in value]
    if isinstance(value, bytes | bytearray):
        return base64.b64encode(value).decode()
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return value if isinstance(value, str | int | float | None) else str(value)
