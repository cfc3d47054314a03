"""Which item each id in a BOM file stands for."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import PurePath

from graphkb.bom.lines import Line, by_parent, ids_in
from graphkb.errors import InputError, Problem
from graphkb.ingest.tables import BomTable
from graphkb.services.bom_draft import Draft
from graphkb.services.revisions import Revisions
from graphkb.similarity.differences import may_be_one_maker
from graphkb.similarity.words import WORD, code
from graphkb.store import items

# Those who have one MPN: each one's id, its maker, and whether its id was generated.
_Owners = list[tuple[str, tuple[str, ...], bool]]


class Identities:
    """Puts the graph's own ids into each file of a load in turn. `notes` tells of each choice."""

    def __init__(self, draft: Draft, tables: Sequence[BomTable]) -> None:
        self._draft = draft
        self._mpns = {_mpn(table, id) for table in tables for id in table.generated} - {""}
        bases = [base for table in tables for base, _ in table.revised.values()]
        ids = [id for table in tables for id in ids_in(table.lines)]
        draft.read(ids)
        self.revisions = Revisions(draft.db, [*bases, *set(ids) - draft.stored_items.keys()])
        for table in tables:
            self._add_revisions(table)
        self.notes: list[str] = []

    def identified(self, table: BomTable, origin: str) -> BomTable:
        self.notes = []
        table = _renamed(table, self._by_mpn(table))
        table = _renamed(table, self._root_name(table, origin))
        table = _renamed(table, self._by_revision(table))
        self._draft.read(ids_in(table.lines), by_parent(table.lines))
        while table.reading.shape != "parent-child" and (apart := self._namesakes(table, origin)):
            table = _renamed(table, apart)
            self._draft.read((), apart.values())
        return table

    @cached_property
    def _owners(self) -> dict[str, _Owners]:
        owners: dict[str, _Owners] = {mpn: [] for mpn in self._mpns}
        for id, mpn, maker, base_id, is_generated in items.part_numbers(self._draft.db):
            # All the revisions of an item are one owner, and its bare id means the latest.
            owner = (id if base_id is None else base_id, _name(maker), bool(is_generated))
            owners.get(_folded(mpn), []).append(owner)
        bases = {id for found in owners.values() for id, _, _ in found}
        self.revisions.known = items.revisions(self._draft.db, sorted(bases)) | self.revisions.known
        return owners

    def _by_mpn(self, table: BomTable) -> dict[str, str]:
        """A row with an MPN and no id is the master's item, or else one from another BOM."""
        matched, problems = {}, []
        for id in sorted(id for id in table.generated if _mpn(table, id)):
            owners = self._owners[_mpn(table, id)]
            maker = _name(table.items[id].get("manufacturer"))
            numbered, others = (
                _by_maker([x for x in owners if x[2] == g], maker) for g in (False, True)
            )
            if len(numbered) > 1:
                message = (
                    f"MPN {table.items[id]['mpn']} belongs to more than one item: "
                    f"{', '.join(numbered[:10])}. "
                    "Give this row a part number or a manufacturer that tells them apart."
                )
                column = table.reading.mapping.get("mpn")
                problems.append(Problem(table.file, message, row_of(table, id), column))
            elif numbered or (len(others) == 1 and not self._draft.item(id)):
                matched[id] = (numbered or others)[0]
            else:
                owners.append((id, maker, True))
        if problems:
            raise InputError(problems)
        self.notes += [f"MPN {table.items[id]['mpn']} is {matched[id]}." for id in matched]
        return matched

    def _root_name(self, table: BomTable, origin: str) -> dict[str, str]:
        """Where `board.csv` has given its name to a root, `board.xlsx` keeps its extension."""
        if not (root := table.named_root):
            return {}
        claimed = PurePath(self._draft.item(root).get("_source") or origin)
        if claimed.suffix.lower() == PurePath(origin).suffix.lower():
            return {}
        return {root: PurePath(origin).name}

    def _add_revisions(self, table: BomTable) -> None:
        """A BOM's revision always makes a node. A part's does if the graph has revisions of it
        or the file has two; otherwise it is only an attribute of the line."""
        parents, counts = by_parent(table.lines), Counter(x for x, _ in table.revised.values())
        pairs = (
            (base, revision)
            for id, (base, revision) in table.revised.items()
            if id in parents or counts[base] > 1 or base in self.revisions.known
        )
        self.revisions.add(pairs)

    def _by_revision(self, table: BomTable) -> dict[str, str]:
        ids = {
            id: base for id, (base, _) in table.revised.items() if base not in self.revisions.known
        }
        bare = [id for id in ids_in(table.lines) if id in self.revisions.known]
        ids |= {id: self.revisions.latest(id) for id in bare}
        # Until an adopted item has been given its new id, it goes by the old one.
        former = {new: old for old, new in self.revisions.adopted.items()}
        return former | {id: former.get(new, new) for id, new in ids.items()}

    def _namesakes(self, table: BomTable, origin: str) -> dict[str, str]:
        """CAD models are often just called `Frame`. Another product's is not this one's."""
        owner, given, apart = owner_of(table, origin), by_parent(table.lines), {}
        names = {x.child for x in table.lines if not any(map(str.isdigit, x.child))}
        names = {id for id in names - table.generated if not id.endswith(f" ({owner})")}
        self._draft.read(f"{id} ({owner})" for id in names)
        for id in sorted(names):
            known, told = self._draft.item(id), table.items.get(id, {})
            texts = [
                sorted(map(code, str(x.get("description", "")).split())) for x in (known, told)
            ]
            boms = [
                sorted(x[1:3] for x in lines if x.quantity)
                for lines in (self._draft.lines(id), given.get(id, []))
            ]
            differs = _differ(texts) or (_differ(boms) and not id.isupper())
            own = f"{id} ({owner})"
            if self._draft.item(own) or (differs and known.get("_told_by", owner) != owner):
                apart[id] = own
                self.notes.append(f"{id} is not the {id} of another BOM, so it is {own}.")
        return apart


def owner_of(table: BomTable, origin: str) -> str:
    """What speaks for the items that a file creates: its one root, or else the file itself."""
    roots = roots_of(table.lines)
    return roots[0] if len(roots) == 1 else origin


def roots_of(lines: Sequence[Line]) -> list[str]:
    children = {line.child for line in lines}
    return [parent for parent in dict.fromkeys(x.parent for x in lines) if parent not in children]


def row_of(table: BomTable, id: str) -> int | None:
    places = zip(table.lines, table.rows, strict=True)
    return next((row for line, row in places if id in ids_in([line])), None)


def _differ(sides: Sequence[Sequence[object]]) -> bool:
    return all(sides) and sides[0] != sides[1]


def _by_maker(owners: _Owners, maker: tuple[str, ...]) -> list[str]:
    """Prefer the same manufacturer. Else take one that is unnamed, or may be the same one."""
    same = {id for id, other, _ in owners if maker and other == maker}
    return sorted(same or {id for id, other, _ in owners if may_be_one_maker(maker, other)})


def _name(maker: object) -> tuple[str, ...]:
    return tuple(WORD.findall(str(maker or "").casefold()))


def _mpn(table: BomTable, id: str) -> str:
    return _folded(table.items.get(id, {}).get("mpn", ""))


def _folded(mpn: object) -> str:
    """Other marks stay, because SMAJ7.5A is not SMAJ75A."""
    return "".join(str(mpn).casefold().replace("-", "").split())


def _renamed(table: BomTable, new_ids: Mapping[str, str]) -> BomTable:
    if not new_ids:
        return table
    lines = [
        line._replace(
            parent=new_ids.get(line.parent, line.parent),
            child=new_ids.get(line.child, line.child),
            alternates=tuple(new_ids.get(id, id) for id in line.alternates),
        )
        for line in table.lines
    ]
    return replace(
        table,
        lines=lines,
        items={new_ids.get(id, id): item for id, item in table.items.items()},
        generated=table.generated - new_ids.keys(),
        named_root=table.named_root and new_ids.get(table.named_root, table.named_root),
    )
