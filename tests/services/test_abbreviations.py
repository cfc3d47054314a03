import pytest

from graphkb.errors import InputError
from graphkb.ingest.source import Upload
from graphkb.store import abbreviations


def load(kb, rows, **options):
    source = Upload("short.csv", f"abbreviation,meaning\n{rows}\n".encode())
    [report] = kb.load("abbreviations", source, **options)
    return report.entries_added, report.entries_changed, report.entries_removed


def ids(kb, text):
    return [hit.id for hit in kb.search(text)]


def test_an_abbreviation_applies_at_once_in_every_client_until_it_is_removed(kb):
    kb.load("items", [{"id": "A", "description": "GRMT 20"}, {"id": "B", "description": "Gasket"}])
    assert ids(kb, "grommet") == []
    with type(kb)() as other:
        assert load(other, "grmt,Grommet") == (1, 0, 0)
    assert ids(kb, "grommet") == ["A"]
    kb.load("items", [{"id": "C", "description": "Grmt"}])
    with type(kb)() as other:
        assert ids(other, "grommets") == ["C", "A"]
    assert load(kb, "GRMT,", clear_blanks=True) == (0, 0, 1)
    assert ids(kb, "grommet") == []


def test_loads_add_up_and_a_dry_run_writes_nothing(kb):
    load(kb, "a1,first\nb1,second")
    assert load(kb, "a1,first") == (0, 0, 0)
    assert load(kb, "b1,other\nc1,third", dry_run=True) == (1, 1, 0)
    assert abbreviations.read(kb._db) == {"a1": "first", "b1": "second"}


def test_a_faulty_file_is_refused_whole(kb):
    with pytest.raises(InputError) as refusal:
        load(kb, "ok,fine\n??,nothing\nOK,other")
    assert [problem.row for problem in refusal.value.problems] == [3, 4]
    assert abbreviations.read(kb._db) == {}
