"""`search`, `match` and `exists`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from graphkb.api import GraphKB
from graphkb.cli.command import Top, View, command, pairs
from graphkb.cli.reading import Columns, Encoding, HeaderRow, Profile, Sheet
from graphkb.cli.similarity import KindOption, MethodOption, hit_lines
from graphkb.cli.text import Quantity, bold, table
from graphkb.results.search import Match
from graphkb.results.wording import count

Filters = Annotated[
    list[str] | None,
    typer.Option("--filter", "-f", help="Such as 'voltage>=50V' or lifecycle=active. Repeatable."),
]
Category = Annotated[str | None, typer.Option(help="Give only items of this category.")]
Manufacturer = Annotated[str | None, typer.Option(help="Give only this maker's items.")]
Lifecycle = Annotated[str | None, typer.Option(help="Give only items in this state.")]
IgnoreBrand = Annotated[
    bool, typer.Option("--ignore-brand", help="Take any maker's version of the part.")
]


@command(table=True)
def search(
    kb: GraphKB,
    text: Annotated[list[str], typer.Argument(help="Words and values, an id, or an MPN.")],
    top: Top = 10,
    kind: KindOption = None,
    filters: Filters = None,
    category: Category = None,
    manufacturer: Manufacturer = None,
    lifecycle: Lifecycle = None,
    ignore_brand: IgnoreBrand = False,
    method: MethodOption = "default",
) -> View:
    """Find items by what they are, however it is written, or by an id or MPN.

    Example: graphkb search "cap 0.1uF 0603" -f "voltage>=50V"
    """
    named = {"category": category, "manufacturer": manufacturer, "lifecycle": lifecycle}
    filters = [*(filters or ()), *(f"{name}={value}" for name, value in named.items() if value)]
    hits = kb.search(
        " ".join(text),
        top=top,
        kind=kind,
        filters=filters,
        ignore_brand=ignore_brand,
        method=method,
    )
    return View(hits, hit_lines(hits) if hits else ["No item fits."])


@command(table=True)
def match(
    kb: GraphKB,
    file: Annotated[Path, typer.Argument(help="A list of items, or a BOM.")],
    top: Top = 10,
    kind: KindOption = None,
    filters: Filters = None,
    ignore_brand: IgnoreBrand = False,
    columns: Columns = None,
    sheet: Sheet = None,
    header_row: HeaderRow = None,
    profile: Profile = None,
    encoding: Encoding = None,
) -> View:
    """For each line of an outside list or BOM, find our part, or say that there is none.

    Example: graphkb match customer-bom.xlsx --top 3 -o matches.xlsx
    """
    matches = kb.match(
        file,
        top=top,
        kind=kind,
        filters=filters or (),
        ignore_brand=ignore_brand,
        columns=pairs("--map", columns),
        sheet=sheet,
        header_row=header_row,
        profile=profile,
        encoding=encoding,
    )
    found = sum(row.verdict == "match" for row in matches)
    return View(
        matches, [*_best(matches), "", f"{found:,} of {count(len(matches), 'row')} matched."]
    )


def _best(matches: list[Match]) -> Iterator[str]:
    rows = []
    for row in matches:
        hit = row.results[0] if row.results else None
        about = [hit.id, hit.description, list(map(str, hit.conflicts))] if hit else [None] * 3
        rows.append([row.query, row.verdict, Quantity(row.confidence, decimals=2), *about])
    return table(["row", "verdict", "confidence", "nearest", "description", "conflicts"], rows)


@command(table=True)
def exists(
    kb: GraphKB,
    description: Annotated[list[str] | None, typer.Argument(help="What the part is.")] = None,
    mpn: str | None = None,
    manufacturer: str | None = None,
    attribute: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="Any other column.")
    ] = None,
    top: Top = 10,
    ignore_brand: IgnoreBrand = False,
) -> View:
    """Ask whether a part exists already, before creating it.

    Example: graphkb exists "NUT, HEX, M6, A2"
    """
    part = {"description": " ".join(description or ()), "mpn": mpn, "manufacturer": manufacturer}
    answer = kb.exists(part | pairs("--attribute", attribute), top=top, ignore_brand=ignore_brand)
    verdict = "It exists" if answer.verdict == "match" else "No match"
    lines = [f"{bold(verdict)} (confidence in the nearest: {answer.confidence:.2f})", ""]
    return View(answer, [*lines, *hit_lines(answer.results)])
