"""The methods of `GraphKB` for analysts."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphkb.services.arguments import QUERY_BYTES, QUERY_ROWS, QUERY_SECONDS
from graphkb.services.workspace import Workspace

if TYPE_CHECKING:
    from graphkb.results.queries import NamedQuery, Perspective
    from graphkb.results.store import QueryResult


class Querying:
    _workspace: Workspace

    def cypher(
        self,
        text: str,
        parameters: Mapping[str, Any] | None = None,
        *,
        limit: int = QUERY_ROWS,
        max_bytes: int = QUERY_BYTES,
        timeout: float = QUERY_SECONDS,
    ) -> QueryResult:
        """Run a query that only reads, for up to `timeout` seconds.

        The answer is `truncated` after `limit` rows, or when their JSON would pass `max_bytes`.
        """
        from graphkb.services import querying

        limits = querying.checked_limits(limit, max_bytes, timeout)
        return querying.run_cypher(self._workspace, text, parameters or {}, limits)

    def queries(self, *names: str) -> list[NamedQuery]:
        """These named queries, or all of them, each with its parameters and its text."""
        from graphkb.services import query_files, querying

        return [querying.find_query(name) for name in names or query_files.named_queries()]

    def query(
        self,
        name: str,
        parameters: Mapping[str, Any] | None = None,
        /,
        *,
        limit: int = QUERY_ROWS,
        max_bytes: int = QUERY_BYTES,
        timeout: float = QUERY_SECONDS,
        **more: Any,
    ) -> QueryResult:
        """Run a named query, within the limits of `cypher`. Parameters may also be keywords."""
        from graphkb.services import querying

        limits = querying.checked_limits(limit, max_bytes, timeout)
        return querying.run_named(self._workspace, name, {**(parameters or {}), **more}, limits)

    def bloom(self, file: str | os.PathLike[str]) -> Perspective:
        """Write the perspective for Neo4j Bloom to a .json file."""
        from graphkb.services import query_files

        return query_files.write_perspective(Path(file))
