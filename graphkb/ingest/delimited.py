"""Text as a sheet, whether its cells are separated by a character or lined up in columns."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise

import numpy as np
import polars as pl

from graphkb.ingest import limits
from graphkb.ingest.report import Report
from graphkb.ingest.sheets import Cells, Sheet, check_lines, frame_of, make_sheet

Recognise = Callable[[Cells], int]
"""How many of a row's cells are known headings."""

ALIGNED = "spaces"

_SEPARATORS = (",", ";", "\t", "|")
_DECLARED = re.compile(r'"?sep=(.)"?[^\w\r\n]*(?=[\r\n])', re.IGNORECASE)
_PHRASE = re.compile(r"\S+(?: \S+)*")
_SAMPLE_LENGTH = 200_000


def read_delimited(text: str, recognise: Recognise, report: Report) -> Sheet:
    """The separator is the one that makes the most headings recognisable.

    Counting separators is not enough, since designator lists hold more commas than the table has
    columns.
    """
    check_lines(text, report)
    if declared := _DECLARED.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _choose_separator(text[:_SAMPLE_LENGTH], recognise)
    if separator == ALIGNED:
        sheet = make_sheet(frame_of(_split_aligned(text, recognise), report), report)
    elif len(text) > _SAMPLE_LENGTH and (frame := split_regular(text, separator)) is not None:
        sheet = make_sheet(frame, report)
    else:
        rows = split_any(text, separator, report)
        sheet = make_sheet(frame_of(rows, report), report, widths=[len(row) for row in rows])
    return replace(sheet, separator=separator)


def split_regular(text: str, separator: str) -> pl.DataFrame | None:
    """The quick way, for text that follows RFC 4180 and has no row wider than its first.

    It gives None for any other text, which polars would split differently from `split_any`.
    """
    content = text.encode()
    if text[0] in "\r\n" or not separator.isascii() or not _is_regular(content, separator):
        return None
    # polars spends much memory on each column, before their number could be checked.
    if io.BytesIO(content).readline().count(separator.encode()) >= limits.COLUMNS:
        return None
    try:
        return pl.read_csv(content, has_header=False, separator=separator, infer_schema=False)
    except pl.exceptions.PolarsError:
        return None


def _is_regular(content: bytes, separator: str) -> bool:
    """Whether quotes only open and close cells or come doubled, and no line ends in a bare CR."""
    codes = np.frombuffer(b"\n" + content + b"\n", np.uint8)
    quotes = np.flatnonzero(codes == ord('"'))
    outside = np.concatenate([codes[quotes[::2] - 1], codes[quotes[1::2] + 1]])
    return (
        len(quotes) % 2 == 0
        and bool(np.isin(outside, list(f'"\r\n{separator}'.encode())).all())
        and content.count(b"\r") == content.count(b"\r\n")
    )


def split_any(text: str, separator: str, report: Report) -> list[list[str]]:
    """Split as a spreadsheet does, but refuse a stray quote that would swallow whole rows."""
    lines = list(io.StringIO(text, newline=""))
    # Spaces after a separator are kept where they can be, since they may be indentation.
    spaced = f'{separator} "' in text
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=spaced)
    rows: list[list[str]] = []
    start = 0
    try:
        for row in reader:
            if reader.line_num > start + 1:
                spanned = lines[start : reader.line_num]
                list(csv.reader(spanned, delimiter=separator, skipinitialspace=spaced, strict=True))
            rows.append(row)
            start = reader.line_num
    except csv.Error:
        report.refuse(
            'a quote (") opens a cell and is not closed, or the cell is longer than the limit of '
            f"{limits.CELL_LENGTH:,} bytes.",
            len(rows) + 1,
        )
    return rows


def _choose_separator(sample: str, recognise: Recognise) -> str:
    def merit(separator: str) -> tuple[int, int]:
        rows = list(_sample_rows(sample, separator))
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return max(map(recognise, rows), default=0), max(widths.values(), default=0)

    merits = {separator: merit(separator) for separator in _SEPARATORS if separator in sample}
    best = max(merits, key=merits.__getitem__, default=",")
    known = merits.get(best, (0, 0))[0]
    if known > 1:
        return best
    lines = sample.expandtabs().splitlines()[: limits.ROWS_ABOVE_HEADER]
    aligned = max((_aligned_headings(line, recognise) for line in lines), default=0)
    return ALIGNED if aligned > 1 else best


def _aligned_headings(line: str, recognise: Recognise) -> int:
    """Narrow columns are only one space apart, so a line that is mostly headings counts too."""
    words = line.split()
    known_words = recognise(words) if "  " in line else 0
    return max(recognise(_PHRASE.findall(line)), known_words if known_words * 2 > len(words) else 0)


def _sample_rows(sample: str, separator: str) -> Iterator[list[str]]:
    lines = islice(io.StringIO(sample, newline=""), limits.ROWS_ABOVE_HEADER)
    try:
        yield from csv.reader(lines, delimiter=separator, skipinitialspace=True)
    except csv.Error:
        return


def _split_aligned(text: str, recognise: Recognise) -> list[list[str]]:
    lines = [line.expandtabs() for line in re.split(r"\r\n?|\n", text)]
    top = range(min(len(lines), limits.ROWS_ABOVE_HEADER))
    header = max(top, key=lambda place: _aligned_headings(lines[place], recognise))
    body = [line for line in lines[header + 1 :][: limits.ROWS_ABOVE_HEADER] if line.strip()]
    starts = _column_starts(lines[header], body, recognise)
    return [[line] for line in lines[:header]] + [_cut(line, starts) for line in lines[header:]]


def _column_starts(header: str, body: Sequence[str], recognise: Recognise) -> list[int]:
    """Two spaces part two headings. One does too, if the rows below have a gap there."""
    starts = []
    for phrase in _PHRASE.finditer(header):
        starts.append(phrase.start())
        if recognise([phrase[0]]):
            continue
        for gap in re.finditer(r" (?=\w)", phrase[0]):
            place = phrase.start() + gap.start()
            if sum(not line[place : place + 1].strip() for line in body) >= 0.9 * len(body):
                starts.append(place + 1)
    return [0, *starts[1:]]


def _cut(line: str, starts: Sequence[int]) -> list[str]:
    """A word that lies across a column's edge stays whole, on the side where most of it is."""
    edges = [0]
    for start in starts[1:]:
        edge = start
        if line[start - 1 : start].strip() and line[start : start + 1].strip():
            left = line.rfind(" ", 0, start) + 1
            right = f"{line} ".find(" ", start)
            stands_apart = left > edges[-1] and line[left - 2 : left] == "  "
            edge = left if stands_apart and start - left <= right - start else _gap(line, start)
        edges.append(max(edge, edges[-1]))
    return [line[left:right] for left, right in pairwise([*edges, len(line)])]


def _gap(line: str, start: int) -> int:
    return f"{line}  ".find("  ", start)
