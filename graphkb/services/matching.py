"""`match`: for rows from outside, the existing items that they may be."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from typing import Any

from graphkb.bom.exposure import is_obsolete
from graphkb.errors import InputError, InvalidRequestError
from graphkb.ingest.source import ReadOptions, Source
from graphkb.results.search import Match, SearchHit, Verdict
from graphkb.services.arguments import MAX_TOP, check_count, check_text
from graphkb.services.search import Scope, as_hit
from graphkb.services.workspace import Workspace
from graphkb.similarity.grouping import kept_parts
from graphkb.similarity.matching import THRESHOLD, Proposal
from graphkb.similarity.reasons import explain
from graphkb.similarity.segment import Item
from graphkb.similarity.sides import Side
from graphkb.similarity.words import details
from graphkb.store.journal import read_head
from graphkb.store.usage import with_usage

MAX_COLUMNS = 200
_ROWS_PER_READ = 100
# A few more hits than were asked for are ranked, so that the usable one of a tie is among them.
_SPARE = 3
_NAMING = ("description", "mpn")


def match_file(
    workspace: Workspace,
    source: Source,
    options: ReadOptions | None = None,
    top: int = 10,
    scope: Scope | None = None,
) -> list[Match]:
    """One answer for each row of a list of items, or for each component of a BOM."""
    return match_rows(workspace, _rows_of(source, options or ReadOptions()), top, scope)


def match_part(
    workspace: Workspace, part: Mapping[str, Any] | str, top: int = 10, scope: Scope | None = None
) -> Match:
    """Does this exist already? `part` is a description, or the columns of an item."""
    given = {"description": part} if isinstance(part, str) else part
    check_count("The number of columns", len(given), MAX_COLUMNS, least=0)
    row = {
        check_text("name of a column", name): check_text(name, str(value))
        for name, value in given.items()
        if value is not None and str(value).strip()
    }
    if "description" not in row and not details(row):
        raise InvalidRequestError("Give the part a description, an MPN or attributes.")
    row.setdefault("id", next((row[name] for name in _NAMING if name in row), ""))
    return match_rows(workspace, [row], top, scope)[0]


def match_rows(
    workspace: Workspace, rows: Sequence[Item], top: int = 10, scope: Scope | None = None
) -> list[Match]:
    """Each row has an `id`, which names it in the answer."""
    check_count("top", top, MAX_TOP)
    scope = scope or Scope()
    kinds, conditions = scope.kinds(), scope.conditions()
    head = read_head(workspace.db)
    index = workspace.indexes.items("default", head)
    kept = kept_parts(workspace.indexes.decided(head))
    matches: list[Match] = []
    for start in range(0, len(rows), _ROWS_PER_READ):
        batch = rows[start : start + _ROWS_PER_READ]
        proposals = [Proposal(_described(row), index, scope.ignore_brand) for row in batch]
        candidates = [proposal.candidates(top, kinds, conditions) for proposal in proposals]
        wanted = sorted({id for ids in candidates for id in ids})
        found = with_usage(workspace.db, wanted, date.today())
        sides = {id: proposals[0].side_of(item) for id, (item, _) in found.items()}
        for row, proposal, ids in zip(batch, proposals, candidates, strict=True):
            own = {id: sides[id] for id in ids if id in sides}
            hits = _usable_first(_hits(proposal, own, found, top + _SPARE), kept)[:top]
            confidence = hits[0].score if hits else 0.0
            verdict: Verdict = "match" if confidence >= THRESHOLD else "no match"
            matches.append(Match(row["id"], verdict, confidence, hits))
        if len(rows) > _ROWS_PER_READ:
            workspace.progress("Matching", len(matches), len(rows))
    return matches


def _hits(
    proposal: Proposal, sides: dict[str, Side], found: Mapping[str, Any], top: int
) -> list[SearchHit]:
    hits = []
    for id, score in proposal.ranked(sides, top):
        item, used_in = found[id]
        hits.append(as_hit(item, score, explain(proposal.query, item, sides[id].wording), used_in))
    return hits


def _usable_first(hits: list[SearchHit], kept: Mapping[str, str]) -> list[SearchHit]:
    """Of equally likely items, one that was given up as a duplicate or is obsolete comes last."""
    given_up = {hit.id for hit in hits if kept.get(hit.id, hit.id) != hit.id}
    for hit in (hit for hit in hits if hit.id in given_up):
        hit.reasons.append(f"a confirmed duplicate: use {kept[hit.id]}")
    return sorted(hits, key=lambda x: (-x.score, x.id in given_up, is_obsolete(x.lifecycle)))


def _described(row: Item) -> Item:
    """An outside id may equal one of ours by chance, so it counts only if there is nothing else."""
    return row if row.get("description") or details(row) else {"mpn": row["id"]}


def _rows_of(source: Source, options: ReadOptions) -> list[Item]:
    """A list of items, or else a BOM, or else rows without ids, which go by their numbers."""
    # The readers bring polars with them, which a question about one part has no use for.
    from graphkb.ingest.boms import read_bom
    from graphkb.ingest.columns import read_columns
    from graphkb.ingest.items import read_items

    try:
        return list(read_items(source, options).frame.iter_rows(named=True))
    except InputError as error:
        problems = error.problems
    with suppress(InputError):
        bom = read_bom(source, options)
        described = {line.child: line.description for line in bom.lines}
        return [
            {"description": text, **bom.items.get(id, {}), "id": id}
            for id, text in described.items()
        ]
    for name in _NAMING:
        with suppress(InputError):
            others = [x for x in ("id", *_NAMING, "manufacturer", "category") if x != name]
            table = read_columns(source, [name], options, others, "items")
            rows = zip(table.frame.iter_rows(named=True), table.rows, strict=True)
            return [row | {"id": row.get("id") or f"row {number}"} for row, number in rows]
    raise InputError(problems)
