"""`build`: run each stage whose facts have changed, and write the edges that differ."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from graphkb.results.similarity import Method
from graphkb.results.store import BuildReport, EdgeChanges
from graphkb.services.arguments import (
    EDGES_PER_ASSEMBLY,
    EDGES_PER_PART,
    MAX_EDGES,
    check_choice,
    check_count,
)
from graphkb.services.edges import Building
from graphkb.services.external_edits import record_external_edits
from graphkb.services.similar_edges import write_similar
from graphkb.services.sourcing_edges import write_sourcing
from graphkb.services.stages import STAGES, stage_behind
from graphkb.services.user_edges import write_recommendations
from graphkb.services.workspace import Workspace
from graphkb.store import history
from graphkb.store.database import Transaction
from graphkb.store.journal import read_head, set_meta

# The stages after the first, by their names in `STAGES`.
_LATER: dict[str, Callable[[Building], list[EdgeChanges]]] = {
    "recommendations": write_recommendations,
    "sourcing": write_sourcing,
}


def build(
    workspace: Workspace,
    full: bool = False,
    method: Method = "default",
    per_part: int = EDGES_PER_PART,
    per_assembly: int = EDGES_PER_ASSEMBLY,
) -> BuildReport:
    settings = checked_settings(method, per_part, per_assembly)
    with workspace.writing("build") as writer:
        started, clock = history.now(), time.perf_counter()
        written_before = writer.seconds_writing
        record_external_edits(workspace, writer, full)
        head = read_head(workspace.db)
        due = {stage for stage in STAGES if full or stage_behind(head, stage)}
        if not settings.items() <= head["similarity"].items():
            due |= STAGES.keys()
        if not due and not head["build"].get("running"):
            return BuildReport(method, up_to_date=True)
        building = Building(workspace, writer, head["build"].get("number", 0) + 1, full, head)
        writer.commit(partial(_begin, building, due))
        edges: list[EdgeChanges] = []
        for stage in filter(due.__contains__, STAGES):
            # Events do not wait for the lease, so a stage vouches only for what it began with.
            head = read_head(workspace.db)
            state: dict[str, Any] = {area: head.position(area).token for area in STAGES[stage]}
            if stage in _LATER:
                edges += _LATER[stage](building)
            else:
                changes, learnt = write_similar(building, method, per_part, per_assembly)
                edges.append(changes)
                state |= learnt | settings | {"number": building.number}
            writer.commit(partial(set_meta, name=stage, running=None, **state))
        last = read_head(workspace.db)["similarity"]
        counts = {name: last[name] for name in ("parts", "assemblies", "topics")} | {
            "edges_added": sum(changes.added for changes in edges),
            "edges_removed": sum(changes.removed for changes in edges),
            "edges_unchanged": sum(changes.unchanged for changes in edges),
        }

        def finish(tx: Transaction) -> None:
            set_meta(tx, "build", running=None, finished=history.now())
            history.record_build(tx, building.number, started, full=full, **settings, **counts)

        writer.commit(finish)
        seconds = round(time.perf_counter() - clock, 2)
        writing = round(writer.seconds_writing - written_before, 2)
        return BuildReport(
            method, False, **counts, edges=edges, seconds=seconds, seconds_writing=writing
        )


def checked_settings(method: Method, per_part: int, per_assembly: int) -> dict[str, Any]:
    check_choice("method", method, Method)
    return {
        "method": method,
        "per_part": check_count("per_part", per_part, MAX_EDGES, least=0),
        "per_assembly": check_count("per_assembly", per_assembly, MAX_EDGES, least=0),
    }


def _begin(building: Building, due: set[str], tx: Transaction) -> None:
    set_meta(tx, "build", number=building.number, running=True)
    for stage in due:
        set_meta(tx, stage, running=True)
