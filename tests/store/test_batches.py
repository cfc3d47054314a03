import re

import pytest

from graphkb.store.batches import scan_nodes
from graphkb.store.database import Database
from tests.graphs import described

IDS = [f"P{n}" for n in range(12)]


@pytest.mark.parametrize("page_size", [2, 5, 12, 13])
def test_scan_nodes_yields_each_node_once(kb, edit, page_size):
    kb.load("items", described(**dict.fromkeys(IDS, "nut")))
    edit("CREATE (:Item {description: 'no id'})")
    scanned = scan_nodes(kb._db, "Item", "n.description", page_size)
    assert sorted(scanned) == sorted((id, "nut") for id in IDS)


def test_scan_nodes_misses_none_when_an_earlier_node_is_deleted(kb, edit):
    kb.load("items", described(**dict.fromkeys(IDS, "nut")))
    scan = scan_nodes(kb._db, "Item", page_size=5)
    first_page = [next(scan)[0] for _ in range(5)]
    edit("MATCH (i:Item) WHERE i.id IN $ids DELETE i", ids=first_page[:3])
    assert {*first_page, *(id for id, _ in scan)} == set(IDS)


def test_no_read_collects_a_whole_label(open_empty, monkeypatch, tmp_path):
    """Each `collect()` is over given ids, or over one page."""
    kb, read, queries = open_empty("embedded"), Database.read, set()

    def record_query(db, cypher, /, **parameters):
        queries.add(cypher)
        return read(db, cypher, **parameters)

    monkeypatch.setattr(Database, "read", record_query)
    kb.demo()
    kb.load("bom", [{"parent": "NEW", "mpn": "6204-2RSH", "quantity": 1}])
    kb.load("abbreviations", [{"abbreviation": "GRMT", "meaning": "grommet"}])
    for use in (kb.build, kb.impact, kb.single_source, kb.duplicates, kb.cases.bases):
        use()
    kb.export(tmp_path / "export")
    collecting = [cypher for cypher in queries if "collect(" in cypher]
    assert len(collecting) > 20
    assert [x for x in collecting if not re.search(r"\$(ids?|meta)\b|LIMIT \$size", x)] == []
