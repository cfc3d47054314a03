"""Checking an analyst's parameters, so that none can break the connection to the server."""

from collections.abc import Mapping
from typing import Any

from graphkb.errors import QueryError
from graphkb.store.embedded_rules import check_parameter_value

MAX_BYTES = 16 * 2**20
MAX_DEPTH = 32
_BYTES_PER_VALUE = 9


def check_parameters(parameters: Mapping[str, Any], is_embedded: bool) -> None:
    if not isinstance(parameters, Mapping):
        raise QueryError(f"parameters must be a mapping, not {type(parameters).__name__}.")
    byte_count = 0
    pending = [(str(name)[:100], x, 0) for name, value in parameters.items() for x in (name, value)]
    while pending:
        name, value, depth = pending.pop()
        byte_count += _BYTES_PER_VALUE
        if isinstance(value, str):
            byte_count += len(value.encode(errors="replace"))
        elif isinstance(value, bytes | bytearray):
            byte_count += len(value)
        elif isinstance(value, Mapping | list | tuple):
            members = [*value, *value.values()] if isinstance(value, Mapping) else value
            pending += ((name, member, depth + 1) for member in members)
        elif hasattr(value, "tolist"):
            # The driver also accepts NumPy's and pandas' arrays.
            pending.append((name, value.tolist(), depth + 1))
        elif is_embedded:
            check_parameter_value(name, value)
        if depth > MAX_DEPTH:
            raise QueryError(f"The parameter {name} has more than {MAX_DEPTH} levels of nesting.")
        if byte_count + len(pending) * _BYTES_PER_VALUE > MAX_BYTES:
            raise QueryError(f"The parameters take more than {MAX_BYTES:,} bytes, at {name}.")
