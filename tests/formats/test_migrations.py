import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import psutil
import pytest

from graphkb import ConflictError, FormatError, GraphKB, StoreError
from graphkb.store import facts
from graphkb.store.journal import FORMAT
from graphkb.store.migrations import MIGRATIONS
from tests.faults.processes import run_until_paused
from tests.formats.fixtures import (
    assert_store_is_whole,
    extract_archive,
    read_fact_files,
    read_neo4j_dump,
)
from tests.graphs import described, ids, rows


@pytest.fixture
def old_directory(tmp_path):
    yield (directory := extract_archive("embedded", tmp_path / "store"))
    GraphKB(directory).db_stop()


def assert_is_original(directory, scratch_directory):
    """Assert that the embedded store in `directory` is the recorded one, not migrated."""
    with GraphKB(directory) as kb:
        kb.export(export := scratch_directory / "of-backup")
        kb.db_stop()
    assert json.loads((export / "graphkb-export.json").read_text())["format"] == 1
    original = extract_archive("export", scratch_directory / "original")
    assert read_fact_files(export) == read_fact_files(original)


def test_each_format_after_the_first_has_one_migration():
    assert [migration.format for migration in MIGRATIONS] == list(range(2, FORMAT + 1))


def test_migrate_keeps_every_fact_and_derived_edge(old_store, cli, tmp_path):
    [report] = cli.results("migrate")
    assert (report["old_format"], report["format"], len(report["steps"])) == (1, 2, 1)
    assert_store_is_whole(old_store, tmp_path)
    assert rows(old_store, "MATCH (:Audit)-[r:COVERS]->(c) RETURN r.year, c.id") == [
        (2026, "Welding")
    ]
    recorded = Counter(row[2] for row in read_neo4j_dump()["relationships"])
    stored = Counter(type for (type,) in rows(old_store, "MATCH ()-[r]->() RETURN type(r)"))
    assert set(recorded - stored) <= {"HAS_CAPABILITY", "LIKELY_HAS"}
    assert "already has the current format" in cli.text("migrate")

    old_store.load("items", described(NEW="Grommet 12 mm"))
    assert not old_store.build().up_to_date
    assert (ids(old_store.search("GRMT 12 mm"))[0], old_store.status().behind) == ("NEW", None)


def test_first_use_backs_up_and_migrates_an_embedded_store(old_directory, tmp_path):
    with GraphKB(old_directory) as kb:
        assert kb.item("P0").description == "Hex nut M4"
        assert_store_is_whole(kb, tmp_path)
    [backup] = (old_directory / "backups").iterdir()
    assert_is_original(backup, tmp_path)


def test_concurrent_first_uses_migrate_once(old_directory):
    command = [sys.executable, "-m", "graphkb", "status", "--json", "--db", old_directory]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(4)]
    results = [json.loads(process.communicate()[0])["results"][0] for process in processes]
    assert {(result["format"], result["items"]) for result in results} == {(2, 15)}
    assert len(list((old_directory / "backups").iterdir())) == 1


def test_a_failed_backup_leaves_the_store_unmigrated(old_directory, tmp_path):
    (old_directory / "backups").mkdir()
    (old_directory / "backups" / "incomplete").write_text("not a directory")
    with GraphKB(old_directory) as kb, pytest.raises(StoreError, match="Cannot back up"):
        kb.status()
    assert_is_original(old_directory, tmp_path)


def test_only_an_embedded_store_migrates_unasked(old_store, server, tmp_path):
    old_store.export(backup := tmp_path / "backup")
    assert read_fact_files(backup) == read_fact_files(extract_archive("export", tmp_path / "old"))
    event = {"user": "u1", "item": "P1", "time": "2026-05-01"}
    for use in (old_store.status, old_store.build, lambda: old_store.users.record(event)):
        if server == "embedded":
            assert use()
        else:
            with pytest.raises(FormatError, match=r"has format 1.*graphkb migrate"):
                use()


def test_a_store_of_a_later_format_is_rejected(kb, edit, tmp_path):
    kb.load("items", described(P1="nut"))
    edit("MATCH (m:Meta {id: 'graphkb:store'}) SET m.format = $format", format=FORMAT + 1)
    for use in (kb.status, kb.migrate, kb.build, lambda: kb.export(tmp_path / "export")):
        with pytest.raises(FormatError, match="Upgrade graphkb"):
            use()


def test_restore_migrates_a_format_1_export(kb, tmp_path):
    kb.restore(extract_archive("export", tmp_path / "export"))
    assert_store_is_whole(kb, tmp_path)


def test_an_old_export_lacks_the_files_of_later_kinds_of_fact(kb, tmp_path, monkeypatch):
    later_kind = facts.Links("offers", "Supplier", "OFFERS", "Item", "suppliers", first_format=2)
    monkeypatch.setattr(facts, "LINKS", (*facts.LINKS, later_kind))
    kb.restore(extract_archive("export", tmp_path / "export"))
    assert "offers.jsonl" in [file.file for file in kb.export(tmp_path / "new")]


def test_a_format_1_export_is_replaced_only_with_overwrite(kb, tmp_path):
    export = extract_archive("export", tmp_path / "export")
    kb.load("items", described(P1="nut"))
    with pytest.raises(ConflictError, match=r"does not say which store.*--overwrite"):
        kb.export(export)


# Just after the backup, between two groups of capabilities, and before the format number is set.
@pytest.mark.parametrize(
    ("number", "cypher"), [(1, "m += $values"), (2, "DETACH DELETE old"), (2, "m += $values")]
)
def test_a_killed_migration_is_resumed(old_store, server, number, cypher, tmp_path):
    with run_until_paused(["migrate"], number, cypher) as (victim, _):
        victim.kill()
        if server == "embedded" and "DELETE" in cypher:
            psutil.Process(old_store.db_status().pid).kill()
    report = old_store.migrate()
    assert report.old_format == 1
    assert_store_is_whole(old_store, tmp_path)
    if server == "embedded":
        assert_is_original(Path(report.backup), tmp_path)


def test_a_restore_killed_while_it_migrates_is_resumed(kb, tmp_path):
    export = extract_archive("export", tmp_path / "export")
    with run_until_paused(["restore", export], 2, "DETACH DELETE old") as (victim, _):
        victim.kill()
    assert [load.kind for load in kb.status().unfinished_loads] == ["restore"]
    kb.restore(export)
    assert_store_is_whole(kb, tmp_path)
