"""Large writes commit while the heartbeat runs, at a twentieth of its usual interval."""

import pytest

from graphkb.services import workspace
from graphkb.store import lease
from tests.graphs import bom, described, events, rows


@pytest.fixture(autouse=True)
def _shorten_lease(monkeypatch):
    monkeypatch.setattr(workspace, "writing", lambda *x: lease.writing(*x, seconds=0.75))


def test_load_8000_boms_into_an_empty_store(kb):
    kb.load("bom", bom(*(f"A{n}>P{n}-{side}" for n in range(8000) for side in "LR")))
    status = kb.status()
    assert (status.items, status.bom_lines, status.unfinished_loads) == (24_000, 16_000, [])


def test_erase_a_user_with_50000_events(kb):
    kb.load("items", described(**{f"P{n}": "nut" for n in range(100)}))
    kb.load("events", events("other P0", *(f"busy P{n % 100}" for n in range(50_000))))
    assert kb.users.erase("busy")[0].events == 50_000
    assert (kb.status().users, kb.status().events) == (1, 1)


def test_delete_a_bom_of_20000_lines(kb):
    kb.load("bom", bom(*(f"TOP>P{n}" for n in range(20_000))))
    assert kb.delete_bom("TOP")[0].bom_lines == 20_000
    assert (kb.status().items, kb.status().bom_lines) == (20_001, 0)


def test_restore_a_node_with_20000_relationships(kb, open_empty, server, tmp_path):
    kb.load("items", described(P0="nut"))
    kb.load("events", events(*["busy P0"] * 20_000))
    kb.export(tmp_path / "export")
    (kb := open_empty(server)).restore(tmp_path / "export")
    assert kb.status().events == 20_000


def test_replace_20000_offers_of_one_supplier(kb):
    kb.load("items", described(**{f"P{n}": "nut" for n in range(20_000)}))
    for price in (1, 2):
        offers = [{"supplier": "S", "item": f"P{n}", "price": price} for n in range(20_000)]
        kb.load("supply", offers)
    assert rows(kb, "MATCH ()-[r:SUPPLIES]->() RETURN r.price, count(r)") == [(2, 20_000)]
