"""`explode`, `where-used`, `diff`, `impact` and `delete`."""

from collections.abc import Iterator, Sequence
from typing import Annotated

import typer

from graphkb.api import GraphKB
from graphkb.cli.command import BOMS, AsOf, View, app, command, delete
from graphkb.cli.text import Quantity, bold, printable, shown, some, table
from graphkb.errors import InvalidRequestError
from graphkb.results.bom import BomTree, Deletion, Difference, FlatBom, Impact, RollUp, Use
from graphkb.results.wording import count
from graphkb.services.arguments import TREE_ROWS, paired_quantities

app.add_typer(delete, name="delete", rich_help_panel=BOMS)

ThroughBought = Annotated[
    bool, typer.Option("--through-bought", help="Count what is inside bought items instead.")
]


@command(table=True)
def explode(
    kb: GraphKB,
    ids: Annotated[list[str], typer.Argument(help="What to build.")],
    quantity: Annotated[
        list[float] | None,
        typer.Option("--quantity", "-q", help="How many: once for all the ids, or once for each."),
    ] = None,
    flat: Annotated[bool, typer.Option("--flat", help="Give each leaf's total.")] = False,
    as_of: AsOf = None,
    through_bought: ThroughBought = False,
    depth: Annotated[int | None, typer.Option(help="The most levels of the tree.")] = None,
    limit: Annotated[int, typer.Option(help="The most rows of the tree.")] = TREE_ROWS,
) -> View:
    """List all that a build needs, as a tree or flat, with its cost.

    Example: graphkb explode WB-500 PU-30 -q 10 -q 5 --flat -o purchase.xlsx
    """
    answer = kb.explode(
        paired_quantities(ids, quantity),
        flat=flat,
        as_of=as_of,
        through_bought=through_bought,
        depth=depth,
        limit=limit,
    )
    lines = _flat(answer) if isinstance(answer, FlatBom) else _tree(answer)
    return View(answer, [*lines, *_roll_up(answer.cost)], answer.warnings)


def _flat(answer: FlatBom) -> Iterator[str]:
    rows = [
        [
            r.id,
            r.description,
            Quantity(r.quantity, r.incomplete),
            r.unit,
            r.unit_cost,
            _money(r.cost),
        ]
        for r in answer.results
    ]
    return table(["id", "description", "quantity", "unit", "unit cost", "cost"], rows)


def _tree(answer: BomTree) -> Iterator[str]:
    rows = []
    for row in answer.results:
        notes = [
            "" if row.fitted else "not fitted",
            some(row.designators, most=4),
            f"or {shown(row.alternates)}" if row.alternates else "",
        ]
        quantity = Quantity(row.quantity, row.incomplete)
        cells = [
            row.description,
            quantity,
            row.unit,
            _money(row.cost),
            "; ".join(filter(None, notes)),
        ]
        rows.append(["  " * row.level + row.id, *cells])
    return table(["id", "description", "quantity", "unit", "cost", "notes"], rows)


def _money(cost: float | None) -> Quantity | None:
    return None if cost is None else Quantity(cost, decimals=2)


def _roll_up(cost: RollUp) -> list[str]:
    if not cost.by_currency:
        return []
    totals = " + ".join(f"{n:,.2f} {printable(c)}".strip() for c, n in cost.by_currency.items())
    lines = ["", f"Cost: {'at least ' * cost.incomplete}{bold(totals)}"]
    return lines + [f"Without a cost: {some(cost.without_cost, most=20)}"] * bool(cost.without_cost)


@command(table=True)
def where_used(kb: GraphKB, id: str, as_of: AsOf = None) -> View:
    """List what uses an item, up to the end products, with quantities and paths."""
    answer = kb.where_used(id, as_of=as_of)
    rows = [
        [u.level, u.id, u.description, Quantity(u.quantity, u.incomplete), u.unit, *_about(u)]
        for u in answer.results
    ]
    lines = table(["level", "id", "description", "quantity", "unit", "notes", "path"], rows)
    unused = f"Nothing uses {printable(answer.id)} on {answer.as_of}."
    return View(answer, lines if rows else [unused], answer.warnings)


def _about(use: Use) -> tuple[list[str], str]:
    flags = {
        "end product": use.end_product,
        "alternate": use.alternate,
        "not fitted": not use.fitted,
    }
    others = f" (and {use.path_count - 1:,} more)" if use.path_count > 1 else ""
    return [name for name, is_set in flags.items() if is_set], " > ".join(use.paths[0]) + others


@command(table=True)
def diff(
    kb: GraphKB,
    before: Annotated[str, typer.Argument(help="The first item.")],
    after: Annotated[str, typer.Argument(help="The second, which may be the same item.")],
    flat: Annotated[bool, typer.Option("--flat", help="Compare the leaves' totals.")] = False,
    as_of: AsOf = None,
    since: Annotated[
        str | None, typer.Option(metavar="YYYY-MM-DD", help="Take the first BOM as of this day.")
    ] = None,
    through_bought: ThroughBought = False,
) -> View:
    """Show how two BOMs differ, level by level or flat.

    Example: graphkb diff WB-500 WB-500 --since 2025-01-01 --flat
    """
    answer = kb.diff(
        before, after, flat=flat, as_of=as_of, since=since, through_bought=through_bought
    )
    headings = ["in", "change", "id", "description", "before", "after", "unit", "details"]
    lines = table(headings, [_difference(row) for row in answer.results])
    return View(answer, lines if answer.results else ["They do not differ."], answer.warnings)


def _difference(row: Difference) -> list[object]:
    details = "; ".join([f"was {row.before_id}"] * bool(row.before_id) + row.details)
    sides = (Quantity(side, row.incomplete and side != 0) for side in (row.before, row.after))
    return [" > ".join(row.path), row.change, row.id, row.description, *sides, row.unit, details]


@command(table=True)
def impact(
    kb: GraphKB,
    ids: Annotated[
        list[str] | None, typer.Argument(help="Items that can no longer be had.")
    ] = None,
    supplier: Annotated[list[str] | None, typer.Option(help="A supplier that is lost.")] = None,
    single_source: Annotated[
        bool, typer.Option("--single-source", help="List the items that have one supplier.")
    ] = False,
    as_of: AsOf = None,
) -> View:
    """Show what cannot be built without some items or suppliers, and what an alternate covers.

    With neither named, this is about all the items whose lifecycle is obsolete.
    """
    if not single_source:
        answer = kb.impact(*ids or (), suppliers=supplier or (), as_of=as_of)
        return View(answer, _impact(answer))
    if ids or supplier:
        raise InvalidRequestError("--single-source takes neither items nor suppliers.")
    found = kb.single_source(as_of=as_of)
    rows = [
        [r.id, r.description, r.supplier, r.exposed_count, some(r.exposed, r.exposed_count, 4)]
        for r in found
    ]
    lines = table(["id", "description", "supplier", "would stop", "end products"], rows)
    return View(found, lines if rows else ["No item has just one supplier."])


def _impact(answer: Impact) -> Iterator[str]:
    yield f"Lost: {some(answer.lost, most=20) or 'nothing'}"
    if answer.other_sources:
        yield f"Still to be had from others: {some(list(answer.other_sources), most=20)}"
    rows = [
        [r.id, r.description, r.end_product, r.status, some(r.through), some(r.covered_by)]
        for r in answer.results
    ]
    headings = ["id", "description", "end product", "status", "through", "covered by"]
    yield from ["", *table(headings, rows)] if rows else ["No BOM is affected."]


@command(delete, "items")
def delete_items(kb: GraphKB, ids: list[str]) -> View:
    """Delete items, with their own BOMs, supply rows and events. Refused while a BOM uses one."""
    return _deleted(kb.delete_items(*ids))


@command(delete, "bom")
def delete_bom(
    kb: GraphKB,
    ids: list[str],
    force: Annotated[bool, typer.Option("--force", help="Even if another BOM uses it.")] = False,
) -> View:
    """Delete the BOMs of these items. The items stay."""
    return _deleted(kb.delete_bom(*ids, force=force))


def _deleted(deletions: Sequence[Deletion]) -> View:
    lines = []
    for gone in deletions:
        what = [
            "the item" * gone.item_deleted,
            count(gone.bom_lines, "BOM line") * bool(gone.bom_lines),
            count(gone.supply_rows, "supply row") * bool(gone.supply_rows),
            count(gone.events, "event") * bool(gone.events),
        ]
        lines.append(f"{printable(gone.id)}: deleted {', '.join(filter(None, what))}.")
    return View(list(deletions), lines)
