"""`load`: from a kind of file to the service that loads it."""

from collections.abc import Sequence
from dataclasses import replace

from graphkb.errors import InvalidRequestError
from graphkb.ingest.source import ReadOptions, Source
from graphkb.results.loading import LoadKind, LoadReport
from graphkb.services.abbreviations import load_abbreviations
from graphkb.services.arguments import check_choice
from graphkb.services.bom_loading import load_boms
from graphkb.services.case_loading import load_cases
from graphkb.services.event_loading import load_events
from graphkb.services.item_loading import load_items
from graphkb.services.supplier_loading import load_links, load_suppliers, load_supply
from graphkb.services.user_loading import load_users
from graphkb.services.workspace import Workspace
from graphkb.store.journal import read_head

_LOADERS = {
    "items": load_items,
    "bom": load_boms,
    "users": load_users,
    "events": load_events,
    "abbreviations": load_abbreviations,
}
_ADDING = {
    "suppliers": load_suppliers,
    "supply": load_supply,
    "links": load_links,
    "cases": load_cases,
}
_DEMO_NOTE = "This store also holds the demo's invented data. Keep real data in another, with --db."


def load(
    workspace: Workspace,
    kind: str,
    sources: Sequence[Source],
    options: ReadOptions,
    dry_run: bool = False,
    replacing: bool = False,
) -> list[LoadReport]:
    check_choice("kind", kind, LoadKind)
    if options.parent is not None and (kind != "bom" or len(sources) > 1):
        raise InvalidRequestError("--parent names the root of one BOM file.")
    of_cases = options.base or options.solution or options.attributes or options.types
    if of_cases and kind != "cases":
        raise InvalidRequestError("--base, --solution, --attribute and --type are for cases.")
    if replacing and kind not in _ADDING:
        raise InvalidRequestError(
            "--replace is for suppliers, supply, links and cases. A BOM always replaces."
        )
    if kind in _ADDING:
        reports = _ADDING[kind](workspace, sources, options, dry_run, replacing)
    else:
        reports = _LOADERS[kind](workspace, sources, options, dry_run)
    if read_head(workspace.db)["store"].get("demo"):
        return [replace(report, notes=[*report.notes, _DEMO_NOTE]) for report in reports]
    return reports
