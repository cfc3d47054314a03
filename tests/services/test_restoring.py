import hashlib
import json
from pathlib import Path

import pytest

from graphkb import BusyError, ConflictError, FormatError, GraphKB, InputError, InvalidRequestError
from graphkb.services import restoring
from graphkb.store import batches, facts
from tests.graphs import bom, described, edges, events, everything, lines


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.jsonl")}


def rewrite(folder, name, change):
    """Edit an export's file as a script would, checksum and all."""
    content = change((folder / name).read_text(encoding="utf-8")).encode()
    (folder / name).write_bytes(content)
    manifest = json.loads((folder / "graphkb-export.json").read_text())
    manifest["files"][name]["sha256"] = hashlib.sha256(content).hexdigest()
    (folder / "graphkb-export.json").write_text(json.dumps(manifest))


@pytest.mark.parametrize("target", ["embedded", "neo4j"])
def test_facts_move_between_the_servers_unchanged(demo, edit, open_empty, target, tmp_path, file):
    demo.load(
        "items", [{"id": "007/ü 甲", "revision": r, "kind": "product", "x": "1"} for r in "BA"]
    )
    demo.load("bom", file("rig.csv", "Description,Quantity,Refs\nglue,TBD,\n10k,2,R1 R2\n"))
    edit("MATCH (i:Item {id: 'P-1001'}) SET i.checked = date('2026-02-03'), i.bins = [1, 2]")
    demo.load("abbreviations", [{"abbreviation": "GRMT", "meaning": "grommet"}])
    demo.confirm_duplicates("P-1024", "P-1103")
    demo.reject_duplicates("P-1029", "P-1104")
    demo.build(full=True)
    answers = [demo.explode("WB-500", as_of="2024-01-01"), demo.item("007/ü 甲"), edges(demo)]
    demo.export(tmp_path / "first")

    kb = open_empty(target)
    kb.restore(tmp_path / "first")
    kb.export(tmp_path / "second")
    assert contents(tmp_path / "second") == contents(tmp_path / "first")
    assert all(contents(tmp_path / "first").values())
    kb.build()
    assert [kb.explode("WB-500", as_of="2024-01-01"), kb.item("007/ü 甲"), edges(kb)] == answers


def test_small_pages_and_messages_give_the_same_export(demo, monkeypatch, tmp_path):
    demo.export(tmp_path / "whole")
    monkeypatch.setattr(batches, "NODES_PER_PAGE", 37)
    monkeypatch.setattr(facts, "IDS_PER_READ", 50)
    demo.export(tmp_path / "paged")
    assert contents(tmp_path / "paged") == contents(tmp_path / "whole")


def test_a_links_time_keeps_its_type_its_zone_and_its_digits(
    kb, edit, open_empty, server, tmp_path
):
    times = {
        "datetime('2026-03-01T10:00:00Z')": {"datetime": "2026-03-01T10:00:00.000000000+00:00"},
        "datetime('2026-03-01T10:00:07Z')": {"datetime": "2026-03-01T10:00:07.000000000+00:00"},
        "datetime('2026-03-01T10:00:00.12Z')": {"datetime": "2026-03-01T10:00:00.120000000+00:00"},
        "datetime('2026-03-01T10:00+02:00')": {"datetime": "2026-03-01T10:00:00.000000000+02:00"},
        "localdatetime('2026-03-01T10:00')": {"datetime": "2026-03-01T10:00:00.000000000"},
        "date('2026-03-01')": {"date": "2026-03-01"},
        "'LUNCH Z'": "LUNCH Z",
        "[1, 2]": [1, 2],
    }
    kb.load("bom", bom(*(f"A>B{n}" for n in range(len(times)))))
    for n, time in enumerate(times):
        edit(f"MATCH ()-[r:CONTAINS]->(:Item {{id: 'B{n}'}}) SET r.time = {time}")
    kb.export(first := tmp_path / "first")
    links = map(json.loads, contents(first)["bom_lines.jsonl"].splitlines())
    assert [line["properties"]["time"] for line in links] == list(times.values())
    (kb := open_empty(server)).restore(first)
    kb.export(tmp_path / "second")
    assert contents(tmp_path / "second") == contents(first)


def test_an_analysts_time_on_an_item_keeps_its_offset(kb, edit, open_empty, server, tmp_path):
    kb.load("items", described(A="nut"))
    edit("""MATCH (i:Item) SET i.east = datetime('2026-03-01T10:00+02:00'),
            i.west = datetime('2026-03-01T10:00-03:30'), i.utc = datetime('2026-03-01T10:00Z')""")
    asked = "MATCH (i:Item) RETURN [t IN [i.east, i.west, i.utc] | [toString(t), t.epochMillis]]"
    before = kb._db.read(asked)
    kb.export(tmp_path / "export")
    (kb := open_empty(server)).restore(tmp_path / "export")
    assert kb._db.read(asked) == before


@pytest.fixture
def exported(kb, open_empty, server, tmp_path):
    """An export, beside a store that has since been emptied."""
    kb.load("bom", bom("A>B", "B>C"))
    kb.export(tmp_path / "export")
    open_empty(server)
    return tmp_path / "export"


def test_a_restore_never_mixes_with_other_facts(kb, exported):
    kb.load("items", described(OTHER="nut"))
    with pytest.raises(ConflictError, match="already holds facts"):
        kb.restore(exported)


def test_a_restore_cut_short_is_finished_by_the_same_command(kb, exported, monkeypatch, tmp_path):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(restoring, "_restore_links", interrupt)
        kb.restore(exported)
    assert [load.kind for load in kb.status().unfinished_loads] == ["restore"]
    kb.restore(exported)
    kb.export(tmp_path / "again")
    assert (contents(tmp_path / "again"), kb.status().unfinished_loads) == (contents(exported), [])


def test_a_damaged_export_writes_nothing(kb, exported):
    (exported / "bom_lines.jsonl").write_text("")
    with pytest.raises(InputError, match=r"bom_lines\.jsonl: it has changed"):
        kb.restore(exported)
    (exported / "items.jsonl").unlink()
    with pytest.raises(InputError, match=r"items\.jsonl: it cannot be read"):
        kb.restore(exported)
    assert everything(kb) == ([], [])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"target": "C"', '"target": "Q"', "row 2, column 'target': the export has no Item 'Q'"),
        ('"target": "C"', '"target": "A"', "A > B > A"),
        ("true", "{}", "row 1: it is not a row of an export"),
    ],
)
def test_an_export_that_was_rewritten_wrongly_is_refused(kb, exported, old, new, message):
    rewrite(exported, "bom_lines.jsonl", lambda text: text.replace(old, new))
    with pytest.raises(InputError, match=message):
        kb.restore(exported)
    assert everything(kb) == ([], [])


def test_an_export_of_a_later_format_is_refused(exported):
    (exported / "graphkb-export.json").write_text('{"format": 99}')
    with pytest.raises(FormatError, match="later release"):
        GraphKB().restore(exported)


def test_an_empty_store_does_not_overwrite_a_backup(kb, exported):
    before = contents(exported)
    with pytest.raises(InvalidRequestError, match="holds no facts"):
        kb.export(exported)
    assert contents(exported) == before


def test_export_replaces_this_stores_earlier_export_and_keeps_other_files(kb, file):
    notes = file("bk/notes.txt", "mine")
    for id in ("OLD", "NEW"):
        kb.load("items", described(**{id: "nut"}))
        kb.export(notes.parent)
    assert b"NEW" in contents(notes.parent)["items.jsonl"]
    assert {x.suffix for x in notes.parent.iterdir()} == {".txt", ".json", ".jsonl"}


def test_export_never_replaces_files_that_are_not_an_export(kb, file):
    kb.load("items", described(NEW="nut"))
    mine = file("mine/items.jsonl", "precious")
    with pytest.raises(InvalidRequestError, match="not an earlier export"):
        kb.export(mine.parent, overwrite=True)
    assert mine.read_text() == "precious"


def test_another_stores_export_is_replaced_only_with_overwrite(kb, exported, cli):
    before = contents(exported)
    kb.load("items", described(NEW="nut"))
    assert "is of another store" in cli.error("export", exported)
    assert contents(exported) == before
    cli.text("export", exported, "--overwrite")
    assert b"NEW" in contents(exported)["items.jsonl"]


def test_a_store_that_was_rolled_back_does_not_replace_its_later_export(kb, edit, tmp_path):
    kb.load("items", described(A="nut"))
    kb.load("items", described(B="bolt"))
    kb.export(tmp_path / "bk")
    edit("MATCH (m:Meta {id: 'graphkb:items'}) SET m.sequence = 1")
    with pytest.raises(ConflictError, match="has later changes"):
        kb.export(tmp_path / "bk")


def test_an_export_interrupted_between_two_files_is_whole(
    kb, open_empty, server, tmp_path, monkeypatch
):
    kb.load("bom", bom("A>B"))
    kb.export(directory := tmp_path / "bk")
    kb.load("bom", bom("A>B", "A>C"))
    replace = Path.replace

    def interrupt_at_lines(path, target):
        if path.name == "bom_lines.jsonl":
            raise KeyboardInterrupt
        return replace(path, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", interrupt_at_lines)
        kb.export(directory)
    (kb := open_empty(server)).restore(directory)
    assert lines(kb) == [("A", "B", 1), ("A", "C", 1)]
    kb.export(directory, overwrite=True)
    assert not list(directory.glob(".*"))


def test_an_export_during_live_events_can_be_restored(kb, open_empty, server, tmp_path):
    kb.load("bom", bom("A>B"))
    kb.load("events", events("old A"))

    def send_events(stage, done, total):
        if stage == "Writing bom_lines.jsonl":
            kb.users.record(events("new A"))
            kb.users.follow("old", tags=["keyword:nut"])

    with GraphKB(progress=send_events) as exporter:
        exporter.export(tmp_path / "bk")
    assert kb.status().users == 2
    (kb := open_empty(server)).restore(tmp_path / "bk")
    assert (kb.status().users, kb.status().events) == (1, 1)


def test_an_export_that_lost_its_lease_keeps_the_earlier_one(kb, edit, tmp_path):
    kb.load("items", described(A="nut"))
    kb.export(directory := tmp_path / "bk")
    before = contents(directory)
    kb.load("items", described(B="bolt"))

    def take_over(*_):
        edit("MATCH (m:Meta {id: 'graphkb:lease'}) SET m.holder = 'successor'")

    with GraphKB(progress=take_over) as exporter, pytest.raises(BusyError, match="took over"):
        exporter.export(directory)
    assert contents(directory) == before
