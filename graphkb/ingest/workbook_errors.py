"""Recovering a workbook's error cells as text. fastexcel reads them as blank cells."""

import io
import re
import zipfile

import polars as pl
import xlrd

_XLSX_ERROR_TYPE = re.compile(rb"""(<(?:\w+:)?c\s[^<>]*?\bt=["'])e(?=["'])""")
_ODS_ERROR_CELL = re.compile(rb"""<table:table-cell\s[^<>]*?value-type=["']error["'][^<>]*""")
_ODS_VALUE = re.compile(rb"""\s(?:office|calcext):[\w-]*value(?:-type)?=(?:"[^"]*"|'[^']*')""")

type ErrorCells = dict[int, dict[int, str]]
"""The text of each error cell of a sheet, by column index and then by row index."""


def convert_error_cells(content: bytes) -> bytes:
    """Return an xlsx or ods archive in which each error cell is a text cell."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        converted = {}
        for name in archive.namelist():
            if name == "content.xml" or (
                name.startswith("xl/worksheets/") and name.endswith(".xml")
            ):
                xml = archive.read(name)
                if (new_xml := _convert_sheet_xml(xml)) != xml:
                    converted[name] = new_xml
        if not converted:
            return content
        output = io.BytesIO()
        with zipfile.ZipFile(output, "w") as copy:
            for name in dict.fromkeys(archive.namelist()):
                copy.writestr(name, converted.get(name) or archive.read(name))
    return output.getvalue()


def _convert_sheet_xml(xml: bytes) -> bytes:
    # The substring tests spare a sheet without errors the slower substitutions.
    if b't="e"' in xml or b"t='e'" in xml:
        xml = _XLSX_ERROR_TYPE.sub(rb"\1str", xml)
    if b'="error"' in xml or b"='error'" in xml:
        xml = _ODS_ERROR_CELL.sub(_convert_ods_cell, xml)
    return xml


def _convert_ods_cell(tag: re.Match[bytes]) -> bytes:
    """Without a value attribute, a string cell's value is its displayed text."""
    name, attributes = re.split(rb"(?=\s)", tag.group(), maxsplit=1)
    return name + b' office:value-type="string"' + _ODS_VALUE.sub(b"", attributes)


def find_xls_error_cells(content: bytes, sheet_name: str) -> ErrorCells:
    """Return the error cells of one sheet of an xls file, with fastexcel's column indexes."""
    errors: ErrorCells = {}
    with xlrd.open_workbook(
        file_contents=content,
        logfile=io.StringIO(),
        on_demand=True,
        ragged_rows=True,
        ignore_workbook_corruption=True,
    ) as workbook:
        sheet = workbook.sheet_by_name(sheet_name)
        # fastexcel drops the empty columns to the left of the first cell.
        first_column = sheet.ncols
        for row in range(sheet.nrows):
            for column, cell_type in enumerate(sheet.row_types(row)):
                if cell_type != xlrd.XL_CELL_EMPTY:
                    first_column = min(first_column, column)
                if cell_type == xlrd.XL_CELL_ERROR:
                    text = xlrd.error_text_from_code.get(sheet.cell_value(row, column), "#N/A")
                    errors.setdefault(column, {})[row] = text
    return {column - first_column: texts for column, texts in errors.items()}


def insert_error_cells(frame: pl.DataFrame, errors: ErrorCells) -> pl.DataFrame:
    return frame.with_columns(
        frame.to_series(column).scatter(list(texts), list(texts.values()))
        for column, texts in errors.items()
    )
