"""`load cases` and `cases retain`: from a table of text to typed cases in a base."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from graphkb.errors import ConflictError, InputError, InvalidRequestError, UnknownAttributeError
from graphkb.ingest.blanks import CLEAR, Update
from graphkb.ingest.cases import CaseFile, read_cases
from graphkb.ingest.columns import ColumnTable
from graphkb.ingest.report import listed, quoted
from graphkb.ingest.sheets import ROW
from graphkb.ingest.source import ReadOptions, Records, Source
from graphkb.results.cases import CaseChanges, ColumnType
from graphkb.results.loading import LoadReport
from graphkb.services.arguments import check_choice, check_text
from graphkb.services.case_bases import Base, Setup, open_base
from graphkb.services.case_columns import Column, find_name, near_names, need_name, pair_headings
from graphkb.services.case_typing import EMPTY, Cells, note_merged_spellings
from graphkb.services.case_writing import Plan
from graphkb.services.known_items import known_items
from graphkb.services.loading import loading, read_all, rows_by_origin
from graphkb.services.workspace import Workspace
from graphkb.store import cases as store

MOST_ATTRIBUTES = 200
MOST_SOLUTIONS = 20
_LONGEST_NAME = 100


def load_cases(
    workspace: Workspace,
    sources: Sequence[Source],
    options: ReadOptions,
    dry_run: bool,
    replacing: bool,
) -> list[LoadReport]:
    """With `replacing`, the base's columns and cases become those of the files."""
    name = _checked_name(options.base)
    for type in options.types.values():
        check_choice("A column's type", type, ColumnType)
    earlier = _existing(workspace, name)
    expected = [*_solutions(options), *options.attributes, *options.types]
    expected += [column.name for column in earlier.setup.columns] if earlier else []
    files = read_all(
        lambda s, o: read_cases(s, o, expected, store.OWN_PROPERTIES), sources, options
    )
    rows = rows_by_origin(sources, (file.frame.height for file in files))
    with loading(workspace, "cases", rows, dry_run) as load:
        draft = _Draft(workspace, name, _existing(workspace, name), options, replacing)
        given = [draft.add(file) for file in files]
        plan, outcomes = draft.plan()
        base = plan.carry_out(workspace, None if dry_run else load.commit, learning=True)
    reports = []
    for file, ids in zip(files, given, strict=True):
        removed_count = len(plan.removed) * (file is files[0])
        summary = plan.summary(base, {id: outcomes[id] for id in ids}, removed_count)
        reports.append(
            LoadReport(
                file.report.file,
                "cases",
                dry_run,
                file.frame.height,
                file.reading,
                cases=summary,
                value_changes=summary.value_changes,
                values_changed=summary.values_changed,
                values_cleared=summary.values_cleared,
            )
        )
    return reports


def retain(
    workspace: Workspace, name: str, case: Mapping[str, Any], revise: bool, options: ReadOptions
) -> CaseChanges:
    """Add one solved case. Unlike a load, it takes no new column and overwrites only if told to."""
    open_base(workspace, name)
    with workspace.writing("cases retain") as writer:
        before = open_base(workspace, name)
        names = [column.name for column in before.setup.columns]
        file = read_cases(Records([case], "the case"), options, names, store.OWN_PROPERTIES)
        for heading in file.headings:
            need_name(heading, names)
        draft = _Draft(workspace, before.setup.name, before, options, replacing=False)
        [id] = draft.add(file)
        plan, outcomes = draft.plan()
        if outcomes[id] == "updated" and not revise:
            raise ConflictError(
                f"The case {file.ids()[0]} is there with other values. Add --revise to change it."
            )
        for what, columns in (
            ("a solution", before.solutions),
            ("a requirement", before.attributes),
        ):
            wanted = [column.name for column in columns]
            if id in plan.nodes and plan.nodes[id].keys().isdisjoint(wanted):
                raise InvalidRequestError(f"A solved case needs {what}: {listed(wanted)}.")
        return plan.summary(plan.carry_out(workspace, writer.commit, learning=False), outcomes, 0)


class _Draft:
    """A base's columns and new cases, as the files so far give them."""

    def __init__(
        self,
        workspace: Workspace,
        name: str,
        before: Base | None,
        options: ReadOptions,
        replacing: bool,
    ) -> None:
        self._workspace, self._name, self._before = workspace, name, before
        self._options, self._replacing = options, replacing
        self._stored = {x.name: x for x in before.setup.columns} if before else {}
        self._columns = {} if replacing else dict(self._stored)
        self._spellings: dict[str, list[str]] = {}
        if before and not replacing:
            labels = zip(before.used, before.table.labels, strict=True)
            self._spellings = {x.name: list(known) for x, known in labels if x.type == "choice"}
        self._cases: dict[str, Update] = {}
        self._links: dict[str, str | None] = {}

    def add(self, file: CaseFile) -> list[str]:
        """The nodes' ids for the file's rows."""
        cells = Cells(file, self._options.decimal)
        values: dict[str, list[Any]] = {}
        for heading, column in self._columns_of(file, cells).items():
            spellings = self._spellings.setdefault(column.name, [])
            values[column.name] = cells.values(heading, column, spellings)
            if column.type == "choice":
                spellings += {x for x in values[column.name] if isinstance(x, str)}
                note_merged_spellings(file, heading, values[column.name])
            values[column.name] = self._mark_cleared(file, heading, column, values[column.name])
        cases = file.ids()
        ids = [store.node_id(self._name, case) for case in cases]
        for number, id, case, *row in zip(file.rows, ids, cases, *values.values(), strict=True):
            node = store.identity(self._name, case) | dict(zip(values, row, strict=True))
            if self._cases.setdefault(id, node) != node:
                file.report.problem(f"an earlier file has other values for {case}.", number, "id")
        file.report.check()
        self._links |= self._items(file, ids)
        return ids

    def plan(self) -> tuple[Plan, dict[str, str]]:
        columns = sorted(self._columns.values(), key=lambda x: (x.type == "ignore", x.is_solution))
        setup, before = Setup(self._name, columns), self._before
        _check_size(setup)
        if before:
            same = setup.attributes == before.attributes and setup.solutions == before.solutions
            setup = replace(
                before.setup, columns=columns, model=before.setup.model if same else None
            )
        plan = Plan(setup, before)
        if before and self._replacing:
            plan.remove(self._workspace, self._others(before))
            for id, node in self._cases.items():
                node |= {name: CLEAR for name in self._stored if node.get(name) is None}
                self._links.setdefault(id, None)
        elif before:
            self._check_retyped(before)
        return plan, plan.add(self._workspace, self._cases, self._links)

    def _mark_cleared(
        self, file: CaseFile, heading: str, column: Column, values: list[Any]
    ) -> list[Any]:
        """Replace with `CLEAR` each missing value that clears the stored one.

        So does a text such as `n/a` in a column whose type changes: it was stored as the old type.
        """
        is_retyped = self._stored.get(column.name, column).type != column.type
        get_clearing = file.report.blanks.get_clearing_columns
        return [
            CLEAR
            if value is None and (heading in get_clearing(row) or (is_retyped and text))
            else value
            for row, text, value in zip(
                file.rows, file.frame[heading].to_list(), values, strict=True
            )
        ]

    def _columns_of(self, file: CaseFile, cells: Cells) -> dict[str, Column]:
        """Each heading's column: the base's, unless it is new or the options say otherwise."""
        options = self._options
        solutions = [_heading(file, name, "--solution") for name in _solutions(options)]
        wanted = [_heading(file, name, "--attribute") for name in options.attributes]
        types = {_heading(file, name, "--type"): type for name, type in options.types.items()}
        roles = [x.name for x in self._stored.values() if x.is_solution]
        paired = pair_headings(file.headings, list(self._columns))
        absent = sorted(self._columns.keys() - paired.values())
        found: dict[str, Column] = {}
        for heading in file.headings:
            name = paired[heading] or heading
            old = self._columns.get(name)
            is_solution = heading in solutions or (
                name in roles and not (self._replacing and solutions)
            )
            type: Any = types.get(heading)
            if wanted and heading not in wanted and not is_solution:
                type = type or "ignore"
            if is_solution and type == "ignore":
                file.report.refuse("a solution cannot be ignored.", column=heading)
            is_needed = is_solution or heading in wanted or bool(old and old.type != "ignore")
            if old and type in (None, old.type) and not _is_revived(old, is_needed):
                column = replace(old, is_solution=is_solution)
            else:
                column = replace(cells.infer(heading, type, is_solution, is_needed), name=name)
            if name in (x.name for x in found.values()):
                file.report.refuse(f"another heading is {quoted(name)} too.", column=heading)
            if not old and (near := near_names(heading, absent)):
                file.report.note(f"{quoted(heading)} is a new column. The base has {listed(near)}")
            self._columns[name] = found[heading] = column
        return found

    def _items(self, file: CaseFile, ids: list[str]) -> dict[str, str | None]:
        if "item" not in file.own:
            return {}
        named = file.own.drop_nulls("item")
        table = ColumnTable(file.report.file, file.reading, named, named[ROW].to_list())
        try:
            items = dict(zip(table.rows, known_items(self._workspace, table, "item"), strict=True))
        except InputError as error:
            if len(error.problems) == file.frame.height > 1:
                hint = "if this column is no link to items, give it a type: --type item=ignore."
                file.report.refuse(
                    f"{error.problems[0].message} No other is known either: {hint}",
                    table.rows[0],
                    "item",
                )
            raise
        return {
            id: items.get(row)
            for id, row in zip(ids, file.rows, strict=True)
            if row in items or "item" in file.report.blanks.get_clearing_columns(row)
        }

    def _others(self, before: Base) -> list[str]:
        ids = (store.node_id(self._name, case) for case in before.table.ids.tolist())
        return [id for id in ids if id not in self._cases]

    def _check_retyped(self, before: Base) -> None:
        """Cases that the files leave out would keep values of the earlier type."""
        retyped = [
            name
            for name, old in self._stored.items()
            if self._columns[name].type not in (old.type, "ignore") and old.reason != EMPTY
        ]
        if retyped and (others := self._others(before)):
            raise ConflictError(
                f"The type of {listed(retyped)} cannot change while {len(others):,} of the base's "
                "cases are not in the file. Load them all together, or add --replace."
            )


def _is_revived(old: Column, is_needed: bool) -> bool:
    return old.reason == EMPTY or (old.type == "ignore" and is_needed)


def _solutions(options: ReadOptions) -> list[str]:
    return [options.solution] if isinstance(options.solution, str) else list(options.solution)


def _heading(file: CaseFile, name: str, option: str) -> str:
    if (found := find_name(name, file.headings)) is None:
        cause = UnknownAttributeError(name, near_names(name, file.headings), file.headings)
        file.report.refuse(f"{option}: {cause}", file.reading.header_row)
    return found


def _existing(workspace: Workspace, name: str) -> Base | None:
    return open_base(workspace, name) if store.read_base(workspace.db, name) else None


def _checked_name(name: str | None) -> str:
    if name is None:
        raise InvalidRequestError("Name the case base that these cases belong to, with --base.")
    name = check_text("base's name", name)
    if (
        store.JOINER in name
        or len(name) > _LONGEST_NAME
        or not name.isprintable()
        or name == "graphkb"
    ):
        raise InvalidRequestError(
            f"A base's name is one line of up to {_LONGEST_NAME} characters without "
            f"{store.JOINER!r}, and is not 'graphkb'."
        )
    return name


def _check_size(setup: Setup) -> None:
    if not setup.solutions:
        raise InvalidRequestError(
            "Name the column that holds what was chosen or achieved, with --solution. "
            f"The columns are {listed((column.name for column in setup.columns), 40)}."
        )
    if not setup.attributes:
        raise InvalidRequestError(
            "No column is left to match requests by. Give one a type, as in --type NAME=choice."
        )
    if len(setup.attributes) > MOST_ATTRIBUTES or len(setup.solutions) > MOST_SOLUTIONS:
        raise InvalidRequestError(
            f"A base has at most {MOST_ATTRIBUTES} attributes and {MOST_SOLUTIONS} solutions. "
            "Choose among them with --attribute and --solution."
        )
