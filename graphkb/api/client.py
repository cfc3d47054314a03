"""`GraphKB`: one graph, and the questions about its items."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, overload

from graphkb.api.querying import Querying
from graphkb.api.recommending import Recommending
from graphkb.api.sources import Day, Rows, as_source
from graphkb.ingest.source import LookupReadOptions, ReadOptions, Source
from graphkb.services.arguments import (
    EDGES_PER_ASSEMBLY,
    EDGES_PER_PART,
    TREE_ROWS,
    check_day,
)
from graphkb.services.progress import Progress, silent
from graphkb.services.workspace import Workspace
from graphkb.store.database import Database
from graphkb.store.journal import read_head

if TYPE_CHECKING:
    from graphkb.api.browsing import Browsing
    from graphkb.api.cases import Cases
    from graphkb.api.suppliers import Suppliers
    from graphkb.api.users import Users
    from graphkb.results.bom import (
        BomDiff,
        BomTree,
        Deletion,
        FlatBom,
        Impact,
        SingleSource,
        WhereUsed,
    )
    from graphkb.results.duplicates import Decision, Duplicates, GroupStatus, Topic, TopicScore
    from graphkb.results.loading import LoadKind, LoadReport
    from graphkb.results.pages import Page
    from graphkb.results.search import Match, SearchHit
    from graphkb.results.similarity import Item, Kind, Measure, Method, SimilarHit, SimilarityScore
    from graphkb.results.store import (
        BuildReport,
        FactFile,
        Job,
        MigrationReport,
        ServerStatus,
        Status,
    )
    from graphkb.services.bom_questions import Build


class GraphKB(Recommending, Querying):
    """One manufacturing graph. Threads may share an instance.

    `db` is a Neo4j URI or a folder. It defaults to `GRAPHKB_DB`, then `./.graphkb`, and the
    credentials to `NEO4J_USERNAME`, `NEO4J_PASSWORD` and `NEO4J_DATABASE`. Nothing connects or
    starts until it is needed. A write waits up to `wait` seconds for another writer. `progress`
    is called with a stage's name, the amount done, and the total or None.
    """

    def __init__(
        self,
        db: str | os.PathLike[str] | None = None,
        *,
        username: str | None = None,
        password: str | None = None,
        database: str | None = None,
        progress: Progress | None = None,
        wait: float = 600,
    ) -> None:
        self._db = Database(db, username, password, database)
        self.location = self._db.location
        self._workspace = Workspace(self._db, progress or silent, wait)

    @cached_property
    def users(self) -> Users:
        from graphkb.api.users import Users

        return Users(self._workspace)

    @cached_property
    def suppliers(self) -> Suppliers:
        from graphkb.api.suppliers import Suppliers

        return Suppliers(self._workspace)

    @cached_property
    def cases(self) -> Cases:
        from graphkb.api.cases import Cases

        return Cases(self._workspace)

    @cached_property
    def browse(self) -> Browsing:
        from graphkb.api.browsing import Browsing

        return Browsing(self._workspace)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"GraphKB({self.location!r})"

    def close(self) -> None:
        """Disconnect. An embedded server stops by itself soon after its last client has."""
        self._db.close()

    def load(
        self,
        kind: LoadKind,
        *sources: Source | Rows,
        dry_run: bool = False,
        replace: bool = False,
        **options: Any,
    ) -> list[LoadReport]:
        """Load paths, `Upload`s or lists of rows, and report on each.

        All are checked before anything is written. `options` are the fields of `ReadOptions`.
        `replace` drops the capabilities or supply rows that a file no longer lists for a supplier,
        or the cases that it no longer lists for a base. A blank cell keeps the stored value unless
        `clear_blanks=True`, and None in a row clears it.
        """
        from graphkb.services.loads import load

        given = [as_source(source) for source in sources]
        return load(self._workspace, kind, given, ReadOptions(**options), dry_run, replace)

    def build(
        self,
        *,
        full: bool = False,
        method: Method = "default",
        per_part: int = EDGES_PER_PART,
        per_assembly: int = EDGES_PER_ASSEMBLY,
    ) -> BuildReport:
        """Write the derived edges. `full` refits word weights and topics, and checks each edge."""
        from graphkb.services.building import build

        return build(self._workspace, full, method, per_part, per_assembly)

    def start_build(
        self,
        *,
        full: bool = False,
        method: Method = "default",
        per_part: int = EDGES_PER_PART,
        per_assembly: int = EDGES_PER_ASSEMBLY,
    ) -> Job:
        """The same in a thread of this process. If that build is running already, it is given."""
        from graphkb.services import jobs
        from graphkb.services.building import checked_settings

        settings = checked_settings(method, per_part, per_assembly)
        settings["full"] = full
        return self._workspace.memory(jobs.Jobs).start(settings, lambda: self.build(**settings))

    def job(self, id: str) -> Job:
        """How far a job is, whichever process started it. Its record is kept for a week."""
        from graphkb.services import jobs

        return jobs.job(self._workspace, id)

    def demo(self) -> Status:
        """Load and build an invented manufacturer, unless the store holds anything else."""
        from graphkb.services.demo import load_demo

        load_demo(self._workspace)
        return self.status()

    def item(self, id: str) -> Item:
        """The item with this id. The bare id of an item with revisions means the latest."""
        from graphkb.services import lookup

        read_head(self._db)
        return lookup.as_item(lookup.find(self._workspace, id))

    def items(
        self,
        *,
        kind: Kind | None = None,
        filters: Sequence[str] = (),
        limit: int = 100,
        cursor: str | None = None,
    ) -> Page[Item]:
        """One page of the items, by id. `cursor` is the `next_cursor` of the page before."""
        from graphkb.services.listing import list_items
        from graphkb.services.search import Scope

        return list_items(self._workspace, Scope(kind, filters), limit, cursor)

    def search(
        self,
        text: str,
        *,
        top: int = 10,
        kind: Kind | None = None,
        filters: Sequence[str] = (),
        ignore_brand: bool = False,
        method: Method = "default",
    ) -> list[SearchHit]:
        """Items by what they are, or by an id or MPN. A filter is written like `voltage>=50V`."""
        from graphkb.services.search import Scope, search

        return search(self._workspace, text, top, Scope(kind, filters, ignore_brand), method)

    def exists(
        self,
        part: str | Mapping[str, Any],
        *,
        top: int = 10,
        kind: Kind | None = None,
        filters: Sequence[str] = (),
        ignore_brand: bool = False,
    ) -> Match:
        """Whether a part exists already. It is a description, or a mapping of an item's columns."""
        from graphkb.services.matching import match_part
        from graphkb.services.search import Scope

        return match_part(self._workspace, part, top, Scope(kind, filters, ignore_brand))

    def match(
        self,
        source: Source | Rows,
        *,
        top: int = 10,
        kind: Kind | None = None,
        filters: Sequence[str] = (),
        ignore_brand: bool = False,
        **options: Any,
    ) -> list[Match]:
        """The same for each line of an outside list or BOM. `options` are as for `load`."""
        from graphkb.services.matching import match_file
        from graphkb.services.search import Scope

        scope = Scope(kind, filters, ignore_brand)
        reading = LookupReadOptions(**options)
        return match_file(self._workspace, as_source(source), reading, top, scope)

    def duplicates(
        self, *, top: int = 10, status: GroupStatus | None = None, ignore_brand: bool = False
    ) -> Duplicates:
        """Groups of parts that are one part, the most used first, each with the one to keep."""
        from graphkb.services.duplicates import duplicates

        return duplicates(self._workspace, top, status, ignore_brand)

    def confirm_duplicates(self, *ids: str, force: bool = False) -> list[Decision]:
        """Record that these are one part; the first is kept. `force` overrules their values."""
        from graphkb.services.deciding import confirm

        return confirm(self._workspace, ids, force)

    def reject_duplicates(self, *ids: str) -> list[Decision]:
        """Record that no two of these are one part."""
        from graphkb.services.deciding import reject

        return reject(self._workspace, ids)

    def undo_duplicates(self, *ids: str) -> list[Decision]:
        """Remove the decisions between these parts or, given one, all the decisions about it."""
        from graphkb.services.deciding import undo

        return undo(self._workspace, ids)

    def topics(self, *, kind: Kind | None = None) -> list[Topic]:
        """The topics that the last build found."""
        from graphkb.services import status

        return status.topics_of(self._db, kind)

    def evaluate_topics(self) -> list[TopicScore]:
        """Score topics against the items' categories, which are hidden from them for this."""
        from graphkb.services.topics import evaluate_topics

        return evaluate_topics(self._workspace)

    def similar(
        self,
        id: str,
        *,
        top: int = 10,
        kind: Kind | None = None,
        method: Method = "default",
        by: Measure = "ensemble",
        as_of: Day = None,
    ) -> list[SimilarHit]:
        """Parts like a part, or assemblies and products like one of those, with reasons."""
        from graphkb.services import similarity

        return similarity.similar(self._workspace, id, top, kind, method, by, check_day(as_of))

    def evaluate_similarity(
        self, families: Source | Rows | None = None, *, as_of: Day = None
    ) -> list[SimilarityScore]:
        """Score each measure against a table of `id` and `family`, or else against categories."""
        from graphkb.services.evaluation import evaluate_similarity

        source = None if families is None else as_source(families)
        return evaluate_similarity(self._workspace, source, check_day(as_of))

    @overload
    def explode(self, build: Build, *, flat: Literal[True], **options: Any) -> FlatBom: ...
    @overload
    def explode(self, build: Build, *, flat: Literal[False] = False, **options: Any) -> BomTree: ...
    @overload
    def explode(self, build: Build, *, flat: bool, **options: Any) -> BomTree | FlatBom: ...

    def explode(  # type: ignore[misc]
        self,
        build: Build,
        *,
        flat: bool = False,
        as_of: Day = None,
        through_bought: bool = False,
        depth: int | None = None,
        limit: int = TREE_ROWS,
    ) -> BomTree | FlatBom:
        """All that is needed to build an id, several ids, or a mapping from ids to quantities.

        Counting stops at bought items unless `through_bought`. `depth` and `limit` cut the tree.
        """
        from graphkb.services import bom_questions

        day = check_day(as_of)
        return bom_questions.explode(
            self._workspace, build, day, through_bought, flat, depth, limit
        )

    def where_used(self, id: str, *, as_of: Day = None) -> WhereUsed:
        """What uses an item, up to the end products, with quantities and paths."""
        from graphkb.services import bom_questions

        return bom_questions.where_used(self._workspace, id, check_day(as_of))

    def diff(
        self,
        before: str,
        after: str,
        *,
        flat: bool = False,
        as_of: Day = None,
        since: Day = None,
        through_bought: bool = False,
    ) -> BomDiff:
        """How two BOMs differ. `since` takes the first one as of another day."""
        from graphkb.services import bom_questions

        sides = [(before, check_day(since or as_of)), (after, check_day(as_of))]
        return bom_questions.diff(self._workspace, sides, flat, through_bought)

    def impact(self, *ids: str, suppliers: str | Sequence[str] = (), as_of: Day = None) -> Impact:
        """What cannot be built without these items and suppliers; by default, obsolete items."""
        from graphkb.services import bom_questions

        lost = [suppliers] if isinstance(suppliers, str) else suppliers
        return bom_questions.impact(self._workspace, ids, lost, check_day(as_of))

    def single_source(self, *, as_of: Day = None) -> list[SingleSource]:
        """The items that have one supplier, those that would stop most end products first."""
        from graphkb.services import bom_questions

        return bom_questions.single_source(self._workspace, check_day(as_of))

    def delete_items(self, *ids: str) -> list[Deletion]:
        """Delete items with their own BOMs and supply rows, unless another BOM uses one."""
        from graphkb.services import deleting

        return deleting.delete_items(self._workspace, ids)

    def delete_bom(self, *ids: str, force: bool = False) -> list[Deletion]:
        """Delete these items' BOMs. Without `force`, not while another BOM uses the item."""
        from graphkb.services import deleting

        return deleting.delete_boms(self._workspace, ids, force)

    def export(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> list[FactFile]:
        """Write every fact to plain files in `folder`.

        This store's earlier export there is replaced. Another store's needs `overwrite`.
        """
        from graphkb.services.exporting import export

        return export(self._workspace, Path(folder), overwrite)

    def restore(self, folder: str | os.PathLike[str]) -> list[FactFile]:
        """Put an export into a store that holds no facts."""
        from graphkb.services.restoring import restore

        return restore(self._workspace, Path(folder))

    def migrate(self) -> MigrationReport:
        """Upgrade the stored format and repair the schema. An embedded store is backed up first."""
        from graphkb.services.migrating import migrate

        return migrate(self._workspace)

    def status(self) -> Status:
        """What the graph holds, and whether its derived edges are behind."""
        from graphkb.services import status

        return status.status(self._workspace)

    def check(self) -> None:
        """Raise a `StoreError` unless the database answers, and in a format that can be read."""
        read_head(self._db)

    def db_status(self) -> ServerStatus:
        """Whether the database server is up. Asking does not start it."""
        from graphkb.services import status

        return status.server_status(self._db)

    def db_stop(self) -> bool:
        """Stop the embedded server now, and say whether it was running."""
        from graphkb.services import status

        return status.stop_server(self._db)
