"""Routes for the store as a whole: its state, builds, and the export."""

import tempfile
import zipfile
from dataclasses import replace
from pathlib import Path

from pydantic import Field

from graphkb.api import GraphKB
from graphkb.results.similarity import Method
from graphkb.results.store import Job, Status
from graphkb.services.arguments import EDGES_PER_ASSEMBLY, EDGES_PER_PART, MAX_EDGES
from graphkb.web.access import Permission, has_permission
from graphkb.web.routes import Archive, Arguments, route


class Settings(Arguments):
    full: bool = Field(False, description="Refit word weights and topics, and check every edge.")
    method: Method = Field("default", description="graphkb's own methods, or the paper's.")
    per_part: int = Field(EDGES_PER_PART, ge=0, le=MAX_EDGES, description="Edges for each part.")
    per_assembly: int = Field(
        EDGES_PER_ASSEMBLY, ge=0, le=MAX_EDGES, description="Edges for each assembly or product."
    )


@route("GET", "/status", Permission.READ)
def status(kb: GraphKB) -> Status:
    """What the graph holds, and whether a build is due."""
    return kb.status()


@route("POST", "/build", Permission.WRITE, status=202)
def start_build(kb: GraphKB, arguments: Settings) -> Job:
    """Start a build, or give the one that is running. Reads and events go on meanwhile."""
    return kb.start_build(**arguments.model_dump())


@route("GET", "/jobs/<id>", Permission.READ)
def job(kb: GraphKB, id: str) -> Job:
    """How far a build is. Ask until its `state` is no longer `running`."""
    return redact_job(kb.job(id))


def redact_job(job: Job) -> Job:
    """A build's error can quote the row that failed, which may be a user's."""
    if job.error and not has_permission(Permission.PEOPLE):
        return replace(job, error="The build failed. The full key shows the cause.")
    return job


@route("GET", "/export", Permission.WRITE | Permission.PEOPLE)
def export(kb: GraphKB) -> Archive:
    """Every fact, as a zip of the folder that `graphkb restore` takes. Writers wait meanwhile."""
    with tempfile.TemporaryDirectory() as scratch:
        kb.export(folder := Path(scratch) / "export")
        # The response closes this file once it has been sent, which deletes it.
        content = tempfile.TemporaryFile()  # noqa: SIM115
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for path in sorted(folder.iterdir()):
                archive.write(path, path.name)
    content.seek(0)
    return Archive("graphkb-export.zip", content)
