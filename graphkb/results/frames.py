"""A query's rows as a polars data frame."""

import json
from typing import TYPE_CHECKING, Any

from graphkb.results.store import QueryResult

if TYPE_CHECKING:
    import polars as pl


def to_frame(answer: QueryResult) -> pl.DataFrame:
    """Each column has the type of all its values. Where they share none, it holds their JSON.

    A node or a map becomes a struct. Dates and times stay ISO text.
    """
    import polars as pl

    return pl.DataFrame(
        {name: _column([row[name] for row in answer.results]) for name in answer.columns}
    )


def _column(values: list[Any]) -> pl.Series:
    """polars would take the type from the first values, and drop or refuse what does not fit."""
    import polars as pl

    def shared(values: list[Any]) -> Any:
        known = [value for value in values if value is not None]
        types = frozenset(map(type, known))
        if types == {list}:
            return pl.List(shared([member for value in known for member in value]))
        if types == {dict} and (names := dict.fromkeys(name for x in known for name in x)):
            return pl.Struct({name: shared([x.get(name) for x in known]) for name in names})
        if types == {int, float}:
            return pl.Float64
        (only,) = types or {type(None)}
        return scalars[only]

    scalars = {str: pl.String, bool: pl.Boolean, int: pl.Int64, float: pl.Float64}
    scalars[type(None)] = pl.Null
    try:
        dtype = shared(values)
    except KeyError, ValueError:
        texts = [None if x is None else json.dumps(x, ensure_ascii=False) for x in values]
        return pl.Series(texts, dtype=pl.String)
    return pl.Series(values, dtype=dtype, strict=False)
