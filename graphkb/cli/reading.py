"""The options that say how to read a file."""

from pathlib import Path
from typing import Annotated, Any

import typer

from graphkb.ingest.source import CHOICES


def reading_option(help: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=help, metavar=metavar, rich_help_panel="How to read the file")


def reading_choice(name: str, help: str) -> Any:
    return reading_option(f"{help}: {' or '.join(map(repr, CHOICES[name]))}.")


Columns = Annotated[
    list[str] | None,
    reading_option("Say which heading is a column.", "--map", metavar="NAME=HEADING"),
]
Sheet = Annotated[str | None, reading_option("The worksheet to read.")]
HeaderRow = Annotated[int | None, reading_option("The row of the headings.")]
Profile = Annotated[Path | None, reading_option("A TOML file of your own column names.")]
Encoding = Annotated[str | None, reading_option("The text encoding, such as cp1251.")]
Decimal = Annotated[str | None, reading_choice("decimal", "The decimal mark")]
