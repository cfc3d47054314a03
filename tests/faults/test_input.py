"""Input that is damaged at random."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphkb import GraphKBError, ReadOptions, Upload
from graphkb.ingest.boms import read_bom
from graphkb.ingest.events import read_events
from graphkb.ingest.items import read_items
from graphkb.ingest.suppliers import read_suppliers, read_supply
from graphkb.ingest.users import read_users
from graphkb.similarity.filters import Filter
from graphkb.similarity.normaliser import standard_normaliser
from graphkb.store.analyst import check_text

SAMPLES = [
    (read_items, "id,description,cost,kind,revision\nA,Nut M6,1.5,part,B\nB,Kit,€2,assembly,\n"),
    (read_bom, "parent,child,quantity,unit,valid_from\nA,B,2,m,2024-01-31\nB,C,1/2,ea,\n"),
    (read_bom, "Level;Part Number;Qty;Designator\n0;A;1;\n1;B;2,5;\n2;C;3;R1-R3\n"),
    (read_bom, "Item\tDescription\tQty\n1\tFrame\t1\n1.1\tTube\t4\n2\tBolt\t8 pcs\n"),
    (read_events, "user,item,time,type,rating\nu,A,14.03.2026 1:05 PM,rate,4\nv,B,1773493500,,\n"),
    (read_users, "id,title,age\nu,Buyer,41\nv,,\n"),
    (read_suppliers, "id,name,welding,cnc\nS,Works,1,0\nT,Mill,yes,no\n"),
    (read_supply, "supplier,item,price,price_unit,lead time\nS,A,$1.50,per 100,2 weeks\n"),
]
PIECES = [*",;\t\n\r\"'.-/:0 9eE%@\0\ufeff½٣²", "1e999", "nan", "9" * 30, "Total", "#REF!", "sep=;"]
TEXT = st.lists(st.sampled_from([*PIECES, *"MxµΩkV<>=~±", "mm", "uF", "1"]), max_size=12).map(
    "".join
)
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 6), st.sampled_from(["", *PIECES])), max_size=4
)


@pytest.mark.parametrize(("read", "text"), SAMPLES)
@given(EDITS)
@settings(max_examples=60)
def test_a_damaged_file_is_read_or_refused_but_crashes_nothing(read, text, edits):
    for share, length, piece in edits:
        at = int(share * len(text))
        text = text[:at] + piece + text[at + length :]
    try:
        assert read(Upload("file.csv", text.encode()), ReadOptions()).file == "file.csv"
    except GraphKBError as error:
        assert edits
        assert str(error).startswith("file.csv")


@given(TEXT)
@settings(max_examples=300)
def test_any_typed_text_is_understood_or_refused(text):
    assert standard_normaliser().text(text) == standard_normaliser().text(f" {text} ")
    for check in (check_text, lambda text: Filter.parse(f"voltage>={text}")):
        with suppress(GraphKBError):
            check(text)
