"""Formats that name their own columns: Parquet, JSON Lines and rows in memory."""

import io
import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import polars as pl

from graphkb.ingest.blanks import Blanks
from graphkb.ingest.error_values import NAN
from graphkb.ingest.report import Report
from graphkb.ingest.sheets import Sheet, check_lines, check_size, make_sheet

_SURROGATE = re.compile("[\ud800-\udfff]")


def read_records(
    records: Sequence[Mapping[str, Any]], report: Report, rows: Sequence[int] | None = None
) -> Sheet:
    """The sheet's `blanks` tell a missing key and a None from a blank cell."""
    rows = rows or range(1, len(records) + 1)
    keys: dict[str, None] = {}
    for row, record in zip(rows, records, strict=True):
        if isinstance(record, Mapping):
            keys.update(dict.fromkeys(record))
        else:
            report.problem("it is not an object with a value for each column.", row)
    report.check()
    check_size(len(records), len(keys), report)
    columns = {
        str(place): pl.Series([_text(record.get(key)) for record in records], dtype=pl.String)
        for place, key in enumerate(keys)
    }
    sheet = make_sheet(pl.DataFrame(columns), report, rows)
    headings = [(_text(key) or "").strip() for key in keys]
    return replace(sheet, headings=headings, blanks=_find_blanks(records, rows, list(keys)))


def _find_blanks(
    records: Sequence[Mapping[str, Any]], rows: Sequence[int], keys: Sequence[str]
) -> Blanks[int]:
    indexes = {key: index for index, key in enumerate(keys)}

    @cache
    def get_indexes(names: tuple[str, ...]) -> frozenset[int]:
        return frozenset(indexes[name] for name in names)

    present, nulls = {}, {}
    for row, record in zip(rows, records, strict=True):
        if len(record) < len(keys):
            present[row] = get_indexes(tuple(record))
        if null_keys := [key for key, value in record.items() if value is None]:
            nulls[row] = get_indexes(tuple(null_keys))
    return Blanks(frozenset(indexes.values()), present, nulls)


def read_json(text: str, report: Report) -> Sheet:
    """JSON Lines, or one JSON list of objects."""
    # Numbers stay text, so that an id such as 12E3 keeps its spelling.
    decoder = json.JSONDecoder(parse_float=str, parse_int=str)
    is_list = text.lstrip().startswith("[")
    if not is_list:
        check_lines(text, report)
    records, rows = [], []
    for row, line in enumerate([text] if is_list else re.split(r"\r\n?|\n", text), 1):
        try:
            if line.strip():
                records.append(decoder.decode(line))
                rows.append(row)
        except json.JSONDecodeError as error:
            report.problem(f"it is not JSON: {error.msg}.", row + error.lineno - 1)
        except RecursionError:
            report.problem("it is nested too deeply.", row)
    report.check()
    return read_records(records[0], report) if is_list else read_records(records, report, rows)


def read_parquet(content: bytes, report: Report) -> Sheet:
    try:
        scan = pl.scan_parquet(io.BytesIO(content))
        check_size(scan.select(pl.len()).collect().item(), len(scan.collect_schema()), report)
        frame = scan.collect()
        texts = pl.DataFrame([_texts(column) for column in frame])
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        cause = str(error).partition("\n")[0]
        report.refuse(f"it is not a Parquet file that can be read ({cause}).")
    return replace(make_sheet(texts, report), headings=[name.strip() for name in frame.columns])


def _texts(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested() or column.dtype in (pl.Duration, pl.Object):
        return pl.Series(column.name, [_text(value) for value in column.to_list()], pl.String)
    texts = column.cast(pl.String)
    if column.dtype.is_float():
        return texts.str.strip_suffix(".0").replace("NaN", NAN)
    return texts


def _text(value: object) -> str | None:
    if value is None:
        return None
    if isinstance(value, str):
        return value if value.isascii() else _SURROGATE.sub("\ufffd", value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        return NAN if math.isnan(value) else str(value).removesuffix(".0")
    if isinstance(value, list | tuple):
        # The closing semicolon keeps a comma within a single value from being read as a list.
        joined = "; ".join(text for text in map(_text, value) if text)
        return f"{joined};" if len(value) == 1 and "," in joined else joined
    if isinstance(value, Mapping):
        return _text(json.dumps(dict(value), ensure_ascii=False, default=str, skipkeys=True))
    return _text(str(value))
