"""What can be loaded, and the options that settle how it is read."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from graphkb.errors import InvalidRequestError

CHOICES = {
    "decimal": (".", ","),
    "date_order": ("dmy", "mdy"),
    "shape": ("parent-child", "level-column", "dotted-outline", "flat"),
    "quantities": ("per-parent", "total"),
}


@dataclass(frozen=True, slots=True)
class Upload:
    """A file held in memory. `name` gives its type, as a path's name does."""

    name: str
    content: bytes


@dataclass(frozen=True, slots=True)
class Records:
    """Rows held in memory, each a mapping from heading to value. `name` appears in reports, and
    so do the rows' `numbers`, which count from 1 unless they are given."""

    rows: Sequence[Mapping[str, Any]]
    name: str = "records"
    numbers: Sequence[int] | None = None


Source = str | os.PathLike[str] | Upload | Records


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """Answers to what a file leaves open.

    `columns` maps graphkb's column names to the file's headings, `parent` names the root of a
    BOM that names none, and `profile` is a TOML file of further column names. `decimal` is the
    decimal mark, and `date_order` says whether 01/02/2024 starts with the day or the month.
    `quantities` says whether a multi-level list counts per parent or in total. `plant`
    chooses among the BOMs that an ERP holds for several plants. Users' age and gender are read
    only with `personal_data`. With `clear_blanks`, a blank cell clears the stored value instead of
    keeping it.

    Cases go into a `base`, and `solution` names the column or columns to propose. `attributes`
    are the only columns to match by, and `types` corrects the type given to a column.
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    sheet: str | None = None
    parent: str | None = None
    encoding: str | None = None
    profile: str | os.PathLike[str] | None = None
    header_row: int | None = None
    decimal: str | None = None
    date_order: str | None = None
    shape: str | None = None
    quantities: str | None = None
    plant: str | None = None
    personal_data: bool = False
    base: str | None = None
    solution: str | Sequence[str] = ()
    attributes: Sequence[str] = ()
    types: Mapping[str, str] = field(default_factory=dict)
    clear_blanks: bool = False
    rejects_error_values: ClassVar[bool] = True

    def __post_init__(self) -> None:
        for name, allowed in CHOICES.items():
            value = getattr(self, name)
            if value is not None and value not in allowed:
                option, choices = name.replace("_", "-"), ", ".join(map(repr, allowed))
                raise InvalidRequestError(f"--{option} is one of {choices}, not {value!r}.")
        if self.header_row is not None and self.header_row < 1:
            raise InvalidRequestError("--header-row counts from 1.")
        if self.parent is not None and not self.parent.strip():
            raise InvalidRequestError("--parent is blank.")


class LookupReadOptions(ReadOptions):
    """For a list of parts that is looked up and never stored. An error value there is blank."""

    rejects_error_values = False
