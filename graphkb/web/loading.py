"""Routes that load: rows in a JSON body, or an uploaded file."""

from typing import Annotated, Any, Literal

from pydantic import Field

from graphkb.api import GraphKB
from graphkb.errors import InvalidRequestError
from graphkb.ingest.source import Records, Upload
from graphkb.results.loading import LoadKind, LoadReport
from graphkb.services.arguments import pairs
from graphkb.web.access import Permission
from graphkb.web.routes import FILLED, Arguments, Id, route

MAX_ROWS = 10_000
Row = dict[str, str | bool | int | float | list[str] | None]
Rows = Annotated[list[Annotated[Row, FILLED]], Field(min_length=1, max_length=MAX_ROWS)]
_IDS = ("id", "revision", "parent", "child", "supplier", "item", "source", "target")
_KEPT = "A missing key or a blank text keeps the stored value, and null clears it."


class Trial(Arguments):
    dry_run: bool = Field(False, description="Report what would change, but write nothing.")
    clear_blanks: bool = Field(False, description="A blank cell or text clears the stored value.")


class Adding(Trial):
    replace: bool = Field(False, description="Drop what these rows no longer list.")


class Personal(Trial):
    personal_data: bool = Field(False, description="Store users' age and gender, and use them.")


class IntoBase(Adding):
    base: Id | None = Field(None, description="The case base.")
    solution: list[Id] = Field([], description="The column or columns to propose.")
    attribute: list[Id] = Field([], description="Match by these columns only.")
    type: list[Id] = Field([], description="Corrects a column's type, as in `colour=ignore`.")


class Reading(Arguments):
    map: list[Id] = Field([], description="Says which heading is a column: `quantity=Qty`.")
    sheet: Id | None = Field(None, description="The worksheet to read.")
    header_row: int | None = Field(None, ge=1, le=10_000, description="The row of the headings.")
    encoding: Id | None = Field(None, description="The text encoding, such as cp1251.")
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark.")


class FileOptions(Reading, IntoBase, Personal):
    parent: Id | None = Field(None, description="The root of a BOM that names none.")
    plant: Id | None = Field(None, description="The plant whose BOMs to read.")
    date_order: Literal["dmy", "mdy"] | None = Field(None, description="How to read 01/02/2027.")
    shape: Literal["parent-child", "level-column", "dotted-outline", "flat"] | None = None
    quantities: Literal["per-parent", "total"] | None = None


class ItemRows(Arguments):
    items: Rows = Field(description=f"Each has an `id`. {_KEPT}")


class BomLines(Arguments):
    lines: Rows = Field(description="Each has a `parent`, a `child` and a `quantity`.")


class OwnLines(Arguments):
    lines: Rows = Field(description="Each has a `child` and a `quantity`.")


class UserRows(Arguments):
    users: Rows = Field(description=f"Each has an `id`. {_KEPT}")


class SupplierRows(Arguments):
    suppliers: Rows = Field(description=f"Each has an `id`, and may have `capabilities`. {_KEPT}")


class SupplyRows(Arguments):
    supply: Rows = Field(description=f"Each has a `supplier` and an `item`. {_KEPT}")


class LinkRows(Arguments):
    links: Rows = Field(description="Each has a `source` and a `target`.")


class CaseRows(Arguments):
    cases: Rows = Field(description="Requirements and solutions, and perhaps `id` and `item`.")


def options_of(arguments: Arguments, *without: str) -> dict[str, Any]:
    """The arguments under the names that the Python API has for them."""
    options = arguments.model_dump(exclude=set(without))
    for name, own in (("map", "columns"), ("type", "types")):
        if name in options:
            options[own] = pairs(name, options.pop(name))
    if "attribute" in options:
        options["attributes"] = options.pop("attribute")
    return options


def _load(kb: GraphKB, kind: LoadKind, rows: list[Row], arguments: Arguments) -> list[LoadReport]:
    for number, row in enumerate(rows, 1):
        # A fraction has lost its spelling by now: 1.10 would overwrite 1.1.
        for name in (name for name in _IDS if isinstance(row.get(name), float | bool)):
            raise InvalidRequestError(f"Row {number}: `{name}` must be text or a whole number.")
        # A file's line would go to the parent above it, or to one named after the file.
        if kind == "bom" and not _parent_of(row):
            raise InvalidRequestError(f"Row {number} has no `parent`.")
    return kb.load(kind, Records(rows, kind), **options_of(arguments))


def _parent_of(line: Row) -> str:
    return "" if line.get("parent") is None else str(line["parent"]).strip()


@route("POST", "/load/<kind>", Permission.WRITE)
def load(
    kb: GraphKB, kind: LoadKind, arguments: FileOptions, files: list[Upload]
) -> list[LoadReport]:
    """Load files, as the command does. The report says how each was read, and what changed."""
    return kb.load(kind, *files, **options_of(arguments))


@route("POST", "/items", Permission.WRITE)
def upsert_items(kb: GraphKB, arguments: Trial, body: ItemRows) -> list[LoadReport]:
    """Create or change items."""
    return _load(kb, "items", body.items, arguments)


@route("POST", "/boms", Permission.WRITE)
def upsert_boms(kb: GraphKB, arguments: Trial, body: BomLines) -> list[LoadReport]:
    """Replace the BOM of each parent in the lines. Unknown items are created."""
    return _load(kb, "bom", body.lines, arguments)


@route("PUT", "/boms/<path:id>", Permission.WRITE)
def replace_bom(kb: GraphKB, id: str, arguments: Trial, body: OwnLines) -> list[LoadReport]:
    """Replace one item's BOM."""
    for number, line in enumerate(body.lines, 1):
        if _parent_of(line) not in ("", id.strip()):
            raise InvalidRequestError(f"Row {number} has another `parent`. Use POST /boms.")
    return _load(kb, "bom", [line | {"parent": id} for line in body.lines], arguments)


@route("POST", "/users", Permission.WRITE | Permission.PEOPLE)
def upsert_users(kb: GraphKB, arguments: Personal, body: UserRows) -> list[LoadReport]:
    """Create or change users."""
    return _load(kb, "users", body.users, arguments)


@route("POST", "/suppliers", Permission.WRITE)
def upsert_suppliers(kb: GraphKB, arguments: Adding, body: SupplierRows) -> list[LoadReport]:
    """Create or change suppliers, and add to their capabilities."""
    return _load(kb, "suppliers", body.suppliers, arguments)


@route("POST", "/supply", Permission.WRITE)
def upsert_supply(kb: GraphKB, arguments: Adding, body: SupplyRows) -> list[LoadReport]:
    """Say who supplies which item, and on what terms."""
    return _load(kb, "supply", body.supply, arguments)


@route("POST", "/links", Permission.WRITE)
def upsert_links(kb: GraphKB, arguments: Adding, body: LinkRows) -> list[LoadReport]:
    """Add observed ties between suppliers."""
    return _load(kb, "links", body.links, arguments)


@route("POST", "/cases", Permission.WRITE)
def upsert_cases(kb: GraphKB, arguments: IntoBase, body: CaseRows) -> list[LoadReport]:
    """Create a case base, or add cases to one and change those of the same id."""
    return _load(kb, "cases", body.cases, arguments)
