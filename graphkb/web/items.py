"""Routes for items: lookup, search, similarity, matching, duplicates and topics."""

from typing import Annotated, Any

from pydantic import Field

from graphkb.api import GraphKB
from graphkb.ingest.source import Upload
from graphkb.results.duplicates import Decision, Duplicates, GroupStatus, Topic, TopicScore
from graphkb.results.pages import Page, ranked_page
from graphkb.results.search import Match, SearchHit
from graphkb.results.similarity import Item, Kind, Measure, Method, SimilarHit, SimilarityScore
from graphkb.services.arguments import MAX_PAGE, MAX_TEXT, MAX_TOP
from graphkb.web.access import Permission
from graphkb.web.loading import Reading, options_of
from graphkb.web.routes import FILLED, Arguments, AsOf, Cursor, Id, TableArguments, route

MAX_PARTS = 1000
MAX_GROUPS = 100_000


class Scope(TableArguments):
    top: int = Field(10, ge=1, le=MAX_TOP, description="How many results to give.")
    kind: Kind | None = Field(None, description="Give only items of this kind.")
    filter: list[str] = Field([], description="Such as `voltage>=50V` or `lifecycle=active`.")
    ignore_brand: bool = Field(False, description="Take any maker's version of the part.")

    def options(self) -> dict[str, Any]:
        return self.model_dump(include={"top", "kind", "ignore_brand"}) | {"filters": self.filter}


class Search(Scope):
    q: str = Field(min_length=1, max_length=MAX_TEXT, description="Words, an id, or an MPN.")
    method: Method = Field("default", description="graphkb's own method, or the paper's.")
    cursor: Cursor = None


class Listing(TableArguments):
    kind: Kind | None = Field(None, description="Give only items of this kind.")
    filter: list[str] = Field([], description="Such as `voltage>=50V` or `lifecycle=active`.")
    limit: int = Field(100, ge=1, le=MAX_PAGE, description="How many items to give.")
    cursor: Cursor = None


class Similar(TableArguments):
    id: Id = Field(description="The item to compare with.")
    top: int = Field(10, ge=1, le=MAX_TOP, description="How many results to give.")
    kind: Kind | None = Field(None, description="Give only items of this kind.")
    method: Method = Field("default", description="graphkb's own method, or the paper's.")
    by: Measure = Field("ensemble", description="What to rank assemblies by.")
    as_of: AsOf = None
    cursor: Cursor = None


class MatchedFile(Reading, Scope):
    pass


class Proposed(Scope):
    description: str | None = None
    mpn: str | None = None
    manufacturer: str | None = None


class Parts(Arguments):
    items: list[Annotated[dict[str, str | int | float | None], FILLED]] = Field(
        min_length=1, max_length=MAX_PARTS, description="Each has an item's columns."
    )


class Groups(TableArguments):
    top: int = Field(10, ge=1, le=MAX_GROUPS, description="How many groups to give.")
    status: GroupStatus | None = Field(None, description="Give only these groups.")
    ignore_brand: bool = Field(False, description="Also group other makers' equivalents.")


class Ids(Arguments):
    ids: list[Id] = Field(min_length=1, max_length=MAX_PARTS)


class Confirmation(Ids):
    force: bool = Field(False, description="Even if their values conflict.")


class OfKind(TableArguments):
    kind: Kind | None = None


@route("GET", "/items", Permission.READ)
def list_items(kb: GraphKB, arguments: Listing) -> Page[Item]:
    """One page of the items, in the order of their ids."""
    return kb.items(filters=arguments.filter, **arguments.model_dump(exclude={"filter", "format"}))


@route("GET", "/items/<path:id>", Permission.READ)
def item(kb: GraphKB, id: str) -> Item:
    """One item, by its exact id."""
    return kb.item(id)


@route("GET", "/similar", Permission.READ)
def similar(kb: GraphKB, arguments: Similar) -> Page[SimilarHit]:
    """The parts most like a part, or the assemblies most like an assembly, with reasons."""
    options = arguments.model_dump(exclude={"format", "top", "cursor"})
    return ranked_page(
        lambda top: kb.similar(top=top, **options), arguments.top, arguments.cursor, MAX_TOP
    )


@route("GET", "/search", Permission.READ)
def search(kb: GraphKB, arguments: Search) -> Page[SearchHit]:
    """Find items by what they are, however it is written, or by an id or MPN."""

    def rank(top: int) -> list[SearchHit]:
        options: dict[str, Any] = {**arguments.options(), "top": top}
        return kb.search(arguments.q, method=arguments.method, **options)

    return ranked_page(rank, arguments.top, arguments.cursor, MAX_TOP)


@route("GET", "/exists", Permission.READ)
def exists(kb: GraphKB, arguments: Proposed) -> Match:
    """Whether a part exists already. Ask before creating one."""
    part = arguments.model_dump(include={"description", "mpn", "manufacturer"})
    return kb.exists(part, **arguments.options())


@route("POST", "/match", Permission.READ)
def match(kb: GraphKB, arguments: Scope, body: Parts) -> list[Match]:
    """For each of some outside parts, our nearest ones and a verdict. It writes nothing."""
    return kb.match(body.items, **arguments.options())


@route("POST", "/match/file", Permission.READ)
def match_file(kb: GraphKB, arguments: MatchedFile, files: list[Upload]) -> list[Match]:
    """The same for each line of an uploaded list or BOM."""
    reading = options_of(arguments, *Scope.model_fields)
    return [match for file in files for match in kb.match(file, **arguments.options(), **reading)]


@route("GET", "/duplicates", Permission.READ)
def duplicates(kb: GraphKB, arguments: Groups) -> Duplicates:
    """Parts that were entered more than once, the most used first."""
    return kb.duplicates(**arguments.model_dump(exclude={"format"}))


@route("POST", "/duplicates/confirm", Permission.WRITE)
def confirm_duplicates(kb: GraphKB, body: Confirmation) -> list[Decision]:
    """Record that these are one part. The first is the one to keep."""
    return kb.confirm_duplicates(*body.ids, force=body.force)


@route("POST", "/duplicates/reject", Permission.WRITE)
def reject_duplicates(kb: GraphKB, body: Ids) -> list[Decision]:
    """Record that no two of these are one part."""
    return kb.reject_duplicates(*body.ids)


@route("POST", "/duplicates/undo", Permission.WRITE)
def undo_duplicates(kb: GraphKB, body: Ids) -> list[Decision]:
    """Remove the decisions between these parts or, given one, all the decisions about it."""
    return kb.undo_duplicates(*body.ids)


@route("GET", "/topics", Permission.READ)
def topics(kb: GraphKB, arguments: OfKind) -> list[Topic]:
    """The topics that the last build found."""
    return kb.topics(kind=arguments.kind)


@route("GET", "/evaluate/similarity", Permission.READ)
def evaluate_similarity(kb: GraphKB, arguments: TableArguments) -> list[SimilarityScore]:
    """Score structure, content and their ensemble against the items' categories."""
    return kb.evaluate_similarity()


@route("GET", "/evaluate/topics", Permission.READ)
def evaluate_topics(kb: GraphKB, arguments: TableArguments) -> list[TopicScore]:
    """Score topics against the items' categories."""
    return kb.evaluate_topics()
