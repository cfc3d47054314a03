"""A source of any format as sheets of text."""

import os
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import charset_normalizer

from graphkb.ingest import limits
from graphkb.ingest.delimited import Recognise, read_delimited
from graphkb.ingest.records import read_json, read_parquet, read_records
from graphkb.ingest.report import Report
from graphkb.ingest.sheets import Sheet
from graphkb.ingest.source import ReadOptions, Records, Source, Upload
from graphkb.ingest.workbooks import read_workbook

_ENCODINGS = ["utf_8", "utf_16", "cp1252", "gb18030"]
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FORMATS = "CSV, TSV, xlsx, xls, ods, Parquet or JSON Lines"


def name_of(source: Source) -> str:
    """The source as messages name it."""
    return source.name if isinstance(source, Upload | Records) else os.fspath(source)


def stem_of(source: Source) -> str:
    """The source's name without its folder, its extension and outer spaces."""
    if isinstance(source, Records):
        return source.name.strip()
    # An upload's name may come from a Windows client, whatever the server runs on.
    path = PureWindowsPath(source.name) if isinstance(source, Upload) else Path(source)
    return path.stem.strip()


def read_sheets(
    source: Source, options: ReadOptions, recognise: Recognise, report: Report
) -> list[Sheet]:
    """The sheets that hold something, or the one that `options` names."""
    if isinstance(source, Records):
        sheets = [read_records(source.rows, report, source.numbers)]
    else:
        sheets = _read_content(_content(source, report), options, recognise, report)
    sheets = [sheet for sheet in sheets if sheet.cells.height]
    if not sheets:
        report.refuse("it is empty.")
    if options.sheet is not None and sheets[0].name is None:
        report.note("--sheet was not used, since this is not a workbook")
    return [
        replace(sheet, blanks=replace(sheet.blanks, clear_blanks=options.clear_blanks))
        for sheet in sheets
    ]


def _content(source: str | os.PathLike[str] | Upload, report: Report) -> bytes:
    too_large = f"it is larger than the limit of {limits.FILE_BYTES:,} bytes."
    if isinstance(source, Upload):
        content = source.content
    else:
        try:
            if Path(source).stat().st_size > limits.FILE_BYTES:
                report.refuse(too_large)
            # A pipe has no size, so the read itself is bounded too.
            with Path(source).open("rb") as file:
                content = (
                    file.read() if Path(source).is_file() else file.read(limits.FILE_BYTES + 1)
                )
        except (OSError, ValueError) as error:
            report.refuse(f"it cannot be read: {getattr(error, 'strerror', None) or error}.")
    if len(content) > limits.FILE_BYTES:
        report.refuse(too_large)
    return content


def _read_content(
    content: bytes, options: ReadOptions, recognise: Recognise, report: Report
) -> list[Sheet]:
    # The first bytes decide before the extension does, since ERP systems save text as ".xls".
    if content.startswith(_WORKBOOK_SIGNATURES):
        return read_workbook(content, options.sheet, report)
    suffix = Path(report.file).suffix.lower()
    if content.startswith(b"PAR1") and (suffix == ".parquet" or content.endswith(b"PAR1")):
        return [read_parquet(content, report)]
    if content.startswith((b"%PDF", b"\x1f\x8b", b"\x89PNG", b"\xff\xd8\xff")):
        report.refuse(f"it is not a table. Give {_FORMATS}.")
    text, encoding = _decode(content, options.encoding, report)
    start = text[:200].lstrip().lower()
    if start.startswith(("<?xml", "<!doctype", "<html", "<table", "mime-version")):
        report.refuse(f"it holds XML or HTML. Open it in a spreadsheet and save it as {_FORMATS}.")
    if suffix in (".jsonl", ".ndjson", ".json") or start.startswith('{"'):
        return [replace(read_json(text, report), encoding=encoding)]
    return [replace(read_delimited(text, recognise, report), encoding=encoding)]


def _decode(content: bytes, encoding: str | None, report: Report) -> tuple[str, str]:
    if encoding is None:
        # Engineering text is full of symbols, which the library's default threshold takes for
        # garbling. Bytes are not valid UTF-8 by chance, so that reading wins where there is one.
        matches = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=1)
        match = min(matches, key=lambda found: found.encoding != "utf_8", default=None)
        if match is None:
            report.refuse(
                f"its encoding is not clear. Name it with --encoding, or give {_FORMATS}."
            )
        text, encoding = str(match), match.encoding
        if encoding in ("cp1252", "gb18030"):
            report.note(
                f"The encoding was guessed as {encoding}. If text looks wrong, use --encoding"
            )
    else:
        try:
            text = content.decode(encoding)
        except UnicodeError as error:
            report.refuse(f"it is not {encoding} text: {error}. Check --encoding.")
        except LookupError, ValueError:
            report.refuse(f"--encoding {encoding!r} is not an encoding.")
    if text.count("\0", 0, 1000) * 4 > len(text[:1000]):
        report.refuse(f"it is not {encoding} text. Name its encoding with --encoding.")
    return text.removeprefix("\ufeff"), encoding.replace("_", "-")
