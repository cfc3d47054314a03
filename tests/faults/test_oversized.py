"""Input that is far too large is refused by a command whose memory the kernel caps."""

import io
import os
import subprocess
import sys
import zipfile

import polars as pl
import pytest
import xlsxwriter

from graphkb.ingest import limits

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_DATA")

CAP = 768 * 2**20
# Unlike RLIMIT_AS, this limit leaves out the addresses that allocators reserve and never use.
CAPPED = f"import resource; resource.setrlimit(resource.RLIMIT_DATA, ({CAP}, {CAP})); "
# Each thread's stack and buffers count, so the cap would otherwise depend on the number of cores.
THREADS = dict.fromkeys(("POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS"), "2")
ROWS = "rows, and the limit is 10,000,000"
SHEET, TEXTS = "xl/worksheets/sheet2.xml", "xl/sharedStrings.xml"


def capped(code, *arguments):
    command = [sys.executable, "-c", CAPPED + code, *arguments]
    environment = os.environ | THREADS
    return subprocess.run(command, capture_output=True, text=True, timeout=120, env=environment)


def parquet_rows():
    pl.select(id=pl.repeat("A", limits.ROWS + 1)).write_parquet(content := io.BytesIO())
    return content.getvalue()


def levels():
    return b"Level,Part Number,Qty\n" + b"".join(b"%d,P%d,1\n" % (n, n) for n in range(999))


def workbook(*cells):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        for cell in ((0, 0, "id"), (1, 0, "A"), *cells):
            sheet.write(*cell)
    return content.getvalue()


def packed(name, size, declared=None):
    """A workbook with one part of `size` spaces, which its directory may understate."""
    content = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook())) as plain,
        zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for other in sorted(set(plain.namelist()) - {name}):
            archive.writestr(other, plain.read(other))
        with archive.open(name, "w", force_zip64=True) as part:
            for _ in range(size // 2**24):
                part.write(b" " * 2**24)
        archive.getinfo(name).file_size = declared or size
    return content.getvalue()


def repeating(rows, columns):
    """An ods file says how often a row or a cell is repeated, instead of repeating it."""
    cell = f'table:number-columns-repeated="{columns}" office:value-type="float" office:value="1"'
    row = f'<table:table-row table:number-rows-repeated="{rows}"><table:table-cell {cell}/>'
    table = f'<table:table table:name="A">{row}</table:table-row></table:table>'
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", table)
    return content.getvalue()


OVERSIZED = {
    "rows": ("items", lambda: b"id\n" + b"1\n" * (limits.ROWS + 1), ROWS),
    "long rows": ("items", lambda: b"id,name\n" + b"1,Hex nut M6 DIN 934 A2\n" * 10_000_001, ROWS),
    "rows ended by CR": ("items", lambda: b"id\r" + b"1\r" * (limits.ROWS + 1), ROWS),
    "rows of JSON": ("items", lambda: b'{"id":1}\n' * (limits.ROWS + 2), ROWS),
    "rows of Parquet": ("items", parquet_rows, ROWS),
    "columns": ("items", lambda: b"id" + b",x" * 10**7 + b"\n1", "columns, and the limit is 5,000"),
    "levels": ("bom", levels, "deeper than the limit of 100 levels"),
    "a far corner": ("items", lambda: workbook((1_048_575, 16_383, "x")), "and the limit is"),
    "a packed sheet": ("items", lambda: packed(SHEET, CAP), "unpacks to more than"),
    "an understated size": ("items", lambda: packed(TEXTS, CAP, 1000), "unpacks to more than"),
    "repeated cells": ("items", lambda: repeating(1_000_000, 90), "cells, and the limit is"),
}


@pytest.mark.parametrize(("kind", "make", "words"), OVERSIZED.values(), ids=OVERSIZED)
def test_oversized_input_is_refused_under_a_cap_on_memory(tmp_path, kind, make, words):
    (path := tmp_path / "file.csv").write_bytes(make())
    done = capped("from graphkb.cli import main; main()", "load", kind, str(path))
    path.unlink()
    assert (done.returncode, done.stderr[:7]) == (1, "Error: "), done.stderr[-500:]
    assert words in done.stderr


@pytest.mark.parametrize("greed", ["bytearray({})", "pl.int_range({} // 8, eager=True)"])
def test_the_cap_binds_both_python_and_polars(greed):
    small, large = (capped("import polars as pl; " + greed.format(x)) for x in (CAP // 100, CAP))
    assert small.returncode == 0, small.stderr
    assert "memory" in large.stderr.lower()
