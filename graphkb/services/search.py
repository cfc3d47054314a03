"""`search`. It is worked out on request, so it needs no build."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from graphkb.errors import InvalidRequestError
from graphkb.results.search import SearchHit
from graphkb.results.similarity import Kind, Method
from graphkb.services.arguments import MAX_TOP, check_choice, check_count, check_text
from graphkb.services.workspace import Workspace
from graphkb.similarity.filters import Filter
from graphkb.similarity.item_index import ItemIndex, Ranking
from graphkb.similarity.normaliser import Wording
from graphkb.similarity.queries import Query
from graphkb.similarity.reasons import Explanation, explain, explain_words
from graphkb.similarity.segment import KINDS
from graphkb.similarity.words import code
from graphkb.store import items
from graphkb.store.items import Properties
from graphkb.store.journal import Head, read_head
from graphkb.store.usage import with_usage, with_usage_and_head

MAX_FILTERS = 20


@dataclass(frozen=True, slots=True)
class Scope:
    """Which items may be answers. Each of `filters` is written like `voltage>=50V`.

    With `ignore_brand`, any maker's version of a part is as good as the one that was named.
    """

    kind: Kind | None = None
    filters: Sequence[str] = ()
    ignore_brand: bool = False

    def kinds(self) -> tuple[Kind, ...]:
        if self.kind is None:
            return KINDS
        check_choice("kind", self.kind, Kind)
        return (self.kind,)

    def conditions(self) -> list[Filter]:
        filters = [self.filters] if isinstance(self.filters, str) else self.filters
        check_count("The number of filters", len(filters), MAX_FILTERS, least=0)
        return [Filter.parse(check_text("filter", text)) for text in filters]


class _LastSearch:
    """The head as a search last saw it. A memory of the workspace."""

    def __init__(self, workspace: Workspace) -> None:
        self.head: Head | None = None


def search(
    workspace: Workspace,
    text: str,
    top: int = 10,
    scope: Scope | None = None,
    method: Method = "default",
) -> list[SearchHit]:
    text, scope = check_text("search text", text), scope or Scope()
    check_count("top", top, MAX_TOP)
    check_choice("method", method, Method)
    kinds, conditions = scope.kinds(), scope.conditions()
    if method == "paper" and (conditions or scope.ignore_brand):
        raise InvalidRequestError(
            "The paper's method only compares words. Filters and ignoring the brand need the "
            "default method."
        )

    def ranked(index: ItemIndex) -> tuple[Query | None, Ranking]:
        query = None if method == "paper" else _query(workspace, index, text, scope.ignore_brand)
        return query, index.search(query or text, top, kinds, conditions)

    # Items seldom change between two searches, so the head is checked when the hits are read. A
    # filter cannot wait for that, since an older index would refuse the name of a new column.
    last = workspace.memory(_LastSearch)
    head = last.head if last.head and not conditions else read_head(workspace.db)
    query, ranking = ranked(index := workspace.indexes.items(method, head))
    head, found = with_usage_and_head(workspace.db, [id for id, _ in ranking], date.today())
    if (current := workspace.indexes.items(method, head)) is not index:
        query, ranking = ranked(index := current)
        found = with_usage(workspace.db, [id for id, _ in ranking], date.today())
    last.head = head
    hits = []
    for id, score in ranking:
        if id in found:
            item, used_in = found[id]
            why = explain(query, item, index.normaliser.read(item)) if query else None
            hits.append(as_hit(item, score, why or explain_words(text, item), used_in))
    return hits


def _query(workspace: Workspace, index: ItemIndex, text: str, ignore_brand: bool) -> Query:
    query = index.text_query(text)
    if not ignore_brand:
        return query
    wording = index.without_brands(query.wording)
    if named := _named_item(workspace, index, query):
        # A part number belongs to one maker, so it stands for what that part is.
        described = index.without_brands(named)
        wording = described._replace(codes=()) if described.terms else wording
    return index.query(wording)._replace(corrections=query.corrections)


def _named_item(workspace: Workspace, index: ItemIndex, query: Query) -> Wording | None:
    """The item whose id or MPN is in the query."""
    for number in filter(None, (query.whole, *query.numbers)):
        for id, item in items.fetch(workspace.db, index.with_code(number, 20, True)).items():
            wording = index.normaliser.read(item)
            if number in (wording.mpn, code(id)):
                return wording
    return None


def as_hit(item: Properties, score: float, why: Explanation, used_in: int) -> SearchHit:
    usage = [f"used in {used_in:,} BOM{'s' * (used_in > 1)}"] if used_in else []
    return SearchHit(
        id=item["id"],
        score=score,
        reasons=[*why.reasons, *usage],
        kind=item.get("kind", "part"),
        description=item.get("description"),
        mpn=item.get("mpn"),
        manufacturer=item.get("manufacturer"),
        lifecycle=item.get("lifecycle"),
        matched=why.matched,
        conflicts=why.conflicts,
        lacking=why.lacking,
        used_in=used_in,
    )
