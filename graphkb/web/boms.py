"""Routes for questions about BOMs, and for deleting."""

from pydantic import Field

from graphkb.api import GraphKB
from graphkb.results.bom import BomDiff, BomTree, Deletion, FlatBom, Impact, SingleSource, WhereUsed
from graphkb.services.arguments import TREE_ROWS, paired_quantities
from graphkb.web.access import Permission
from graphkb.web.routes import Arguments, AsOf, TableArguments, route

MAX_IDS = 1000
MAX_TREE_ROWS = 100_000


class Dated(TableArguments):
    as_of: AsOf = None


class Counted(Dated):
    flat: bool = Field(False, description="Give the leaves' totals instead of levels.")
    through_bought: bool = Field(False, description="Count what is inside bought items instead.")


class Explode(Counted):
    id: list[str] = Field(max_length=MAX_IDS, description="What to build. Repeat it for several.")
    quantity: list[float] = Field([], description="How many: once for all, or once for each id.")
    depth: int | None = Field(None, ge=1, description="The most levels of the tree.")
    limit: int = Field(TREE_ROWS, ge=1, le=MAX_TREE_ROWS, description="The most rows of the tree.")


class OneItem(Dated):
    id: str


class Diff(Counted):
    before: str = Field(description="The first item.")
    after: str = Field(description="The second, which may be the same item.")
    since: AsOf = Field(None, description="Take the first BOM as of this day.")


class Loss(Dated):
    id: list[str] = Field([], max_length=MAX_IDS, description="Items that can no longer be had.")
    supplier: list[str] = Field([], max_length=MAX_IDS, description="Suppliers that are lost.")


class Forced(Arguments):
    force: bool = Field(False, description="Delete it even if another BOM uses the item.")


@route("GET", "/explode", Permission.READ)
def explode(kb: GraphKB, arguments: Explode) -> BomTree | FlatBom:
    """All that a build needs, as a tree or flat, with its cost."""
    build = paired_quantities(arguments.id, arguments.quantity)
    options = arguments.model_dump(exclude={"id", "quantity", "flat", "format"})
    return kb.explode(build, flat=arguments.flat, **options)


@route("GET", "/where-used", Permission.READ)
def where_used(kb: GraphKB, arguments: OneItem) -> WhereUsed:
    """What uses an item, up to the end products, with quantities and paths."""
    return kb.where_used(arguments.id, as_of=arguments.as_of)


@route("GET", "/diff", Permission.READ)
def diff(kb: GraphKB, arguments: Diff) -> BomDiff:
    """How two BOMs differ, level by level or flat."""
    return kb.diff(**arguments.model_dump(exclude={"format"}))


@route("GET", "/impact", Permission.READ)
def impact(kb: GraphKB, arguments: Loss) -> Impact:
    """What cannot be built without some items or suppliers; by default, the obsolete items."""
    return kb.impact(*arguments.id, suppliers=arguments.supplier, as_of=arguments.as_of)


@route("GET", "/single-source", Permission.READ)
def single_source(kb: GraphKB, arguments: Dated) -> list[SingleSource]:
    """The items that have one supplier, and the end products that would stop without each."""
    return kb.single_source(as_of=arguments.as_of)


@route("DELETE", "/items/<path:id>", Permission.WRITE)
def delete_item(kb: GraphKB, id: str) -> list[Deletion]:
    """Delete an item, with its own BOM, supply rows and events. Refused while a BOM uses it."""
    return kb.delete_items(id)


@route("DELETE", "/boms/<path:id>", Permission.WRITE)
def delete_bom(kb: GraphKB, id: str, arguments: Forced) -> list[Deletion]:
    """Delete an item's BOM. The item stays."""
    return kb.delete_bom(id, force=arguments.force)
