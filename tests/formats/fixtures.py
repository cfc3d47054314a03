"""Opens the stores and exports that `create_fixtures.py` recorded, and checks them for losses.

Those in `format_1` were recorded with commit 4107f04.
"""

import base64
import json
import lzma
import tarfile
from pathlib import Path

from neo4j import time

from tests.formats.create_fixtures import get_results
from tests.graphs import rows

DIRECTORY = Path(__file__).with_name("format_1")
DECODERS = {
    "bytes": base64.b64decode,
    "date": time.Date.from_iso_format,
    "datetime": time.DateTime.from_iso_format,
}
CAPABILITY_FILES = {"capabilities.jsonl", "supplier_capabilities.jsonl"}


def extract_archive(name, directory):
    with tarfile.open(DIRECTORY / f"{name}.tar.xz") as archive:
        archive.extractall(directory, filter="data")
    return directory


def decode_value(value):
    return next((DECODERS[tag](value[tag]) for tag in value.keys() & DECODERS.keys()), value)


def read_neo4j_dump():
    content = lzma.decompress((DIRECTORY / "neo4j.json.xz").read_bytes())
    return json.loads(content, object_hook=decode_value)


def drop_schema(driver):
    for kind, listing in (("CONSTRAINT", "CONSTRAINTS"), ("INDEX", "RANGE INDEXES")):
        for (name,) in driver.execute_query(f"SHOW {listing} YIELD name").records:
            driver.execute_query(f"DROP {kind} `{name}`")


def write_neo4j_store(neo4j_server):
    """Replace the server's schema and contents with the recorded ones, without graphkb."""
    dump = read_neo4j_dump()
    with neo4j_server.driver() as driver:
        driver.execute_query("MATCH (n) DETACH DELETE n")
        drop_schema(driver)
        for statement in dump["schema"]:
            driver.execute_query(statement)
        driver.execute_query(
            "UNWIND $rows AS row CREATE (n:$(row[0])) SET n = row[1]", rows=dump["nodes"]
        )
        driver.execute_query(
            "UNWIND $rows AS row MATCH (a:$(row[0]) {id: row[1]}) MATCH (b:$(row[3]) {id: row[4]}) "
            "CREATE (a)-[r:$(row[2])]->(b) SET r = row[5]",
            rows=dump["relationships"],
        )


def read_fact_files(directory):
    """Return each file's rows, without the values that come from the recording's clock."""

    def omit_times(row):
        is_follow_event = row.get("type") == "follow"
        omitted = {"since", "decided", *(("id", "time", "_digest") if is_follow_event else ())}
        return {name: value for name, value in row.items() if name not in omitted}

    return {
        path.name: [json.loads(x, object_hook=omit_times) for x in path.read_bytes().splitlines()]
        for path in directory.glob("*.jsonl")
    }


def assert_store_is_whole(kb, scratch_directory):
    """Assert that `kb` has every recorded fact, with the capabilities merged."""
    assert kb.status().format == 2
    assert get_results(kb) == json.loads((DIRECTORY / "results.json").read_text())
    kb.export(scratch_directory / "actual")
    actual = read_fact_files(scratch_directory / "actual")
    expected = read_fact_files(extract_archive("export", scratch_directory / "expected"))
    assert all(expected.values())
    for name in expected.keys() - CAPABILITY_FILES:
        assert actual[name] == expected[name], name
    assert [x["id"] for x in actual["capabilities.jsonl"]] == [
        "Laser cutting",
        "Welding",
        "milling",
        "plating",
    ]
    assert rows(kb, "MATCH (c:Capability {id: 'Welding'}) RETURN c.standard") == [("ISO 3834",)]
    assert [f"{x['source']} {x['target']}" for x in actual["supplier_capabilities.jsonl"]] == [
        *("S1 Laser cutting", "S1 Welding", "S2 Laser cutting", "S2 Welding", "S2 plating"),
        *("S3 Welding", "S4 Welding", "S4 milling"),
    ]
