import logging
import re
from pathlib import Path

import pytest

from graphkb import ConflictError, GraphKB, StoreError
from graphkb.store.ownership import get_schema_rules
from graphkb.store.schema import find_missing_rules
from tests.formats.fixtures import drop_schema
from tests.graphs import described, events

OTHER_APPLICATION = Path(__file__).parents[1] / "data" / "writes" / "other_application.cypher"
ALL_NODES = "MATCH (n) RETURN labels(n), properties(n) ORDER BY n.id"


@pytest.fixture
def bare_neo4j(open_empty, neo4j_server):
    """A client of a Neo4j database that has no nodes and no schema."""
    kb = open_empty("neo4j")
    with neo4j_server.driver() as driver:
        drop_schema(driver)
        yield kb
        drop_schema(driver)


def test_every_statement_of_the_schema_file_is_a_rule():
    text = (Path(__file__).parents[2] / "cypher" / "schema.cypher").read_text()
    statements = re.findall(r"^(CREATE .*);", text, re.MULTILINE)
    assert [rule.statement for rule in get_schema_rules()] == statements
    assert get_schema_rules()[-1][1:] == ("INTERACTED", "_key", False)


@pytest.mark.parametrize("write", ["load", "event", "migrate"])
def test_a_write_recreates_dropped_constraints_and_indexes(kb, edit, write):
    kb.load("items", described(P1="nut"))
    edit("DROP CONSTRAINT graphkb_item_id")
    edit("DROP INDEX graphkb_event_key")
    assert [rule.label for rule in find_missing_rules(kb._db)] == ["Item", "INTERACTED"]
    {
        "load": lambda: kb.load("items", described(P2="bolt")),
        "event": lambda: kb.users.record(events("u P1")),
        "migrate": kb.migrate,
    }[write]()
    assert find_missing_rules(kb._db) == []
    assert kb.item("P1").description == "nut"
    with pytest.raises(StoreError):
        edit("CREATE (:Item {id: 'P1'})")


def test_duplicates_that_block_a_repair_are_named(kb, edit):
    kb.load("items", described(P1="nut"))
    edit("DROP CONSTRAINT graphkb_item_id")
    edit("CREATE (:Item {id: 'P1', copy: true})")
    with pytest.raises(ConflictError, match=r"Item\.id is missing.*'P1'"):
        kb.load("items", described(P2="bolt"))
    edit("MATCH (i:Item {copy: true}) DELETE i")
    assert kb.load("items", described(P2="bolt"))[0].items_created == 1


def test_another_applications_nodes_are_neither_read_nor_changed(bare_neo4j, tmp_path):
    kb, db = bare_neo4j, bare_neo4j._db
    db.write(lambda tx: tx.run(OTHER_APPLICATION.read_text()))
    before = db.read(ALL_NODES)
    for use in (
        lambda: kb.load("items", described(P1="nut")),
        lambda: kb.load("users", [{"id": "user-1"}], dry_run=True),
        lambda: kb.users.record(events("user-1 sku-1")),
        lambda: kb.users.follow("user-1", tags=["nut"]),
        lambda: kb.users.show("user-1"),
        lambda: kb.users.erase("user-1"),
        lambda: kb.item("sku-1"),
        lambda: kb.cypher("MATCH (u:User) RETURN u"),
        lambda: kb.query("popular-items"),
        lambda: kb.export(tmp_path / "export"),
        *(kb.build, kb.start_build, kb.demo, kb.migrate, kb.status, kb.check),
    ):
        with pytest.raises(
            StoreError, match=r"uses: Build, Capability, Change, Import, Item, Tag, Topic, User\."
        ):
            use()
    assert (db.read(ALL_NODES), db.read("SHOW CONSTRAINTS")) == (before, [])
    assert not (tmp_path / "export").exists()


def test_another_applications_constraint_is_a_clash(bare_neo4j):
    db = bare_neo4j._db
    db.write(lambda tx: tx.run("CREATE CONSTRAINT FOR (u:User) REQUIRE u.id IS UNIQUE"))
    with pytest.raises(StoreError, match=r"constraints under labels that graphkb uses: User\."):
        bare_neo4j.load("items", described(P1="nut"))
    assert len(db.read("SHOW CONSTRAINTS")) == 1


def test_other_labels_and_a_schema_created_in_advance_are_accepted(bare_neo4j):
    db = bare_neo4j._db
    db.write(lambda tx: tx.run(get_schema_rules()[4].statement))
    db.write(lambda tx: tx.run("CREATE (:Order {id: 'o1'})"))
    assert bare_neo4j.load("items", described(P1="nut"))[0].items_created == 1
    assert find_missing_rules(db) == []


def test_an_analysts_query_waits_for_another_clients_write(open_empty, caplog):
    """A follower honours the bookmark. One server can only show that the latest one is sent."""
    caplog.set_level(logging.DEBUG, "neo4j.io")
    open_empty("neo4j").load("items", described(P1="nut"))
    committed = re.findall(r"SUCCESS \{'bookmark': '([^']+)'", caplog.text)[-1]
    caplog.clear()
    with GraphKB() as other:
        other.cypher("MATCH (i:Item) RETURN i.id")
    [begin] = [x for x in caplog.messages if "C: BEGIN" in x and "'mode': 'r'" in x]
    assert committed in begin
