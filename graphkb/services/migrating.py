"""`migrate`: upgrade a store to the current format."""

from contextlib import nullcontext
from datetime import UTC, datetime
from functools import partial

from graphkb.results.store import MigrationReport
from graphkb.services.workspace import Workspace
from graphkb.store.folder import lock
from graphkb.store.journal import FORMAT, read_any_format, set_meta
from graphkb.store.migrations import get_migrations
from graphkb.store.schema import ensure_schema


def migrate(workspace: Workspace) -> MigrationReport:
    """Run the outstanding steps, after a backup if the store is embedded, and repair the schema.

    The format number advances only after a whole step, so an interrupted run is resumed.
    """
    db = workspace.db
    if not read_any_format(db)["store"]:
        return MigrationReport(db.location, FORMAT, FORMAT)
    # The backup stops the server, so the lease cannot keep two migrations apart.
    with lock(db.embedded.folder.run / "migration.lock") if db.embedded else nullcontext():
        store = read_any_format(db)["store"]
        if not (migrations := get_migrations(store["format"])):
            ensure_schema(db)
            return MigrationReport(db.location, FORMAT, FORMAT)
        # Taking the lease fails on a broken schema. That must not cost a backup at each attempt.
        with workspace.writing("migrate", any_format=True):
            pass
        # A resumed run keeps the backup that was made before the first change.
        backup = store.get("migration_backup") or _create_backup(workspace, store["format"])
        with workspace.writing("migrate", any_format=True) as writer:
            writer.commit(partial(set_meta, name="store", migration_backup=backup))
            for migration in get_migrations(read_any_format(db)["store"]["format"]):
                stage = f"Migrating to format {migration.format}"
                workspace.progress(stage, 0, 1)
                migration.run(writer)
                pending_backup = backup if migration.format < FORMAT else None
                writer.commit(
                    partial(
                        set_meta,
                        name="store",
                        format=migration.format,
                        migration_backup=pending_backup,
                    )
                )
                workspace.progress(stage, 1, 1)
    steps = [migration.description for migration in migrations]
    path = str(db.embedded.backups / backup) if db.embedded and backup else None
    return MigrationReport(db.location, store["format"], FORMAT, steps, path)


def _create_backup(workspace: Workspace, format: int) -> str | None:
    """Copy an embedded store, and return the copy's name. Neo4j's backups are its operator's."""
    if not (server := workspace.db.embedded):
        return None
    name = f"format-{format}-{datetime.now(UTC):%Y%m%dT%H%M%S%f}"
    stage = f"Backing up to {server.backups / name}"
    workspace.progress(stage, 0, 1)
    server.create_backup(name)
    workspace.progress(stage, 1, 1)
    return name
