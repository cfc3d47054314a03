"""xlsx, xls and ods files as sheets of text."""

import io
import re
import sys
import zipfile
import zlib
from copy import copy
from dataclasses import replace

import fastexcel

from graphkb.ingest import limits
from graphkb.ingest.report import Report, listed
from graphkb.ingest.sheets import Sheet, check_size, make_sheet
from graphkb.ingest.workbook_errors import (
    convert_error_cells,
    find_xls_error_cells,
    insert_error_cells,
)

_CELL_COLUMN = re.compile(rb'<(?:\w+:)?c [^>]*?r="([A-Z]{1,3})\d')
_ROW_NUMBER = re.compile(rb'<(?:\w+:)?row [^>]*?r="(\d{1,9})"')
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)(?=[\s/>])([^<>]*)")
_ODS_REPEATS = re.compile(rb"""-repeated=["'](\d{1,18})""")
_WIDEST_SHEET = 16_384
_CHUNK = 2**20


def read_workbook(content: bytes, wanted: str | None, report: Report) -> list[Sheet]:
    """The sheet named `wanted`, or else every visible one."""
    try:
        if is_archive := content.startswith(b"PK"):
            _check_archive(content, report)
            content = convert_error_cells(content)
        workbook = fastexcel.read_excel(content)
        names = workbook.sheet_names
        if wanted is not None:
            names = [_find_sheet(names, wanted, report)]
        xls_content = None if is_archive else content
        sheets = [
            _read_sheet(workbook, name, wanted is not None, xls_content, report) for name in names
        ]
    except (
        fastexcel.FastExcelError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
    ) as error:
        cause = str(error).partition("\n")[0]
        report.refuse(f"it is not a workbook that can be read; is it damaged or locked? ({cause})")
    return [sheet for sheet in sheets if sheet]


def _find_sheet(names: list[str], wanted: str, report: Report) -> str:
    found = [name for name in names if name.strip().casefold() == wanted.strip().casefold()]
    if not found:
        report.refuse(f"there is no sheet {wanted!r}. Its sheets are {listed(names, 30)}.")
    return wanted if wanted in found else found[0]


def _read_sheet(
    workbook: fastexcel.ExcelReader,
    name: str,
    asked_for: bool,
    xls_content: bytes | None,
    report: Report,
) -> Sheet | None:
    # Without skip_rows=0, blank rows at the top are dropped and every row number is off.
    loaded = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
    if loaded.visible != "visible" and not asked_for:
        report.note(f"The hidden sheet {name!r} was not read")
        return None
    check_size(loaded.height, loaded.width, report)
    cells = loaded.to_polars()
    if xls_content is not None and cells.height:
        try:
            cells = insert_error_cells(cells, find_xls_error_cells(xls_content, name))
        # xlrd raises many exception types for a malformed file that fastexcel can still read.
        except Exception:
            report.note(f"Error cells in the sheet {name!r}, if any, were read as blank cells")
    return replace(make_sheet(cells, report), name=name)


def _check_archive(content: bytes, report: Report) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        _check_unpacked(archive, len(content), report)
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                _check_extent(archive.read(name), report)
            elif name == "content.xml":
                _check_repeats(archive.read(name), report)


def _check_unpacked(archive: zipfile.ZipFile, packed: int, report: Report) -> None:
    """The parts are unpacked to be measured, since the sizes that they declare may be false."""
    by_ratio = max(packed * limits.UNPACKED_RATIO, limits.UNPACKED_AT_ANY_RATIO)
    left = limit = min(by_ratio, limits.UNPACKED_BYTES)
    for entry in map(copy, archive.infolist()):
        entry.file_size = sys.maxsize
        with archive.open(entry) as part:
            while chunk := part.read(_CHUNK):
                if (left := left - len(chunk)) < 0:
                    report.refuse(
                        f"it unpacks to more than the limit of {limit:,} bytes for its size. "
                        "If it is a real table, save it as CSV."
                    )


def _check_extent(xml: bytes, report: Report) -> None:
    """A sheet is held as a full grid, so one stray cell in a far corner would exhaust memory."""
    last_value = max(xml.rfind(b"v>"), xml.rfind(b"is>"), 0)
    height = max(map(int, _ROW_NUMBER.findall(xml, 0, last_value)), default=0)
    if height * _WIDEST_SHEET > limits.CELLS:
        widest = max(set(_CELL_COLUMN.findall(xml)), key=lambda c: (len(c), c), default=b"")
        width = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(widest)))
        if height * width > limits.CELLS:
            check_size(height, width, report)


def _check_repeats(xml: bytes, report: Report) -> None:
    """An ods file may repeat a row or a cell by a number, and so fill any grid from a few bytes."""
    grids: list[tuple[int, int]] = [(0, 0)]
    row = column = 0
    for tag in _ODS_TAG.finditer(xml):
        times = int(found[1]) if (found := _ODS_REPEATS.search(tag[2])) else 1
        if tag[1] == b"table":
            grids.append((row := 0, 0))
        elif tag[1] == b"table-row":
            row, column = row + times, 0
        else:
            column += times
            if b"value" in tag[2]:
                grids[-1] = row, max(column, grids[-1][1])
    cells = sum(height * width for height, width in grids)
    if cells > (limit := limits.CELLS_FROM_REPEATS + len(xml)):
        report.refuse(f"its repeats make {cells:,} cells, and the limit is {limit:,}.")
