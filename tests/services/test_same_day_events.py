from datetime import date

import pytest

from graphkb import InputError
from tests.graphs import WRITE_INPUTS, described, rows
from tests.ingest.reading import workbook

EVENT_IDS = "MATCH ()-[e:INTERACTED]->() RETURN e.id"
EVENT = {"user": "u", "item": "P-100", "type": "use", "time": "2026-03-05"}
# The id that format 1 stores have for EVENT.
FIRST_ID = "E-729151d17ed3fd7a7a09"


@pytest.fixture(autouse=True)
def _store_item(kb):
    kb.load("items", described(**{"P-100": "nut"}))


def test_each_date_only_row_is_an_event_and_a_reload_adds_none(kb):
    path = WRITE_INPUTS / "same_day_events.csv"
    assert [report.events_added for report in kb.load("events", path, path)] == [3, 0]
    [report] = kb.load("events", path)
    assert (report.events_added, report.events_repeated) == (0, 3)
    assert len(set(rows(kb, EVENT_IDS))) == 3


def test_a_live_retry_counts_once_and_is_the_files_first_occurrence(kb):
    kb.users.record([EVENT, EVENT])
    kb.users.record([EVENT])
    assert rows(kb, EVENT_IDS) == [(FIRST_ID,)]
    assert kb.load("events", WRITE_INPUTS / "same_day_events.csv")[0].events_added == 2


@pytest.mark.parametrize(
    ("cells", "expected_count"),
    [
        ({"time": "05.03.2026"}, 2),
        ({"time": "5 Mar 2026"}, 2),
        ({"time": "2026-03-05T00:00:00Z"}, 1),
        ({"time": "2026-03-05 09:30"}, 1),
        ({"time": "20260305000000"}, 1),
        ({"time": "1772668800"}, 1),
        ({"id": "E1"}, 1),
    ],
)
def test_only_rows_without_a_time_or_an_id_count_separately(kb, cells, expected_count):
    [report] = kb.load("events", [EVENT | cells] * 2, date_order="dmy")
    assert report.events_added == expected_count


def test_date_cells_of_a_workbook_have_no_time(kb):
    row = ["u", "P-100", date(2026, 3, 5)]
    upload = workbook({"Events": [["user", "item", "date"], row, row]})
    assert kb.load("events", upload)[0].events_added == 2


def test_an_error_value_rejects_an_event_from_any_source(kb):
    event = EVENT | {"station": "#REF!"}
    with pytest.raises(InputError, match="column 'station'"):
        kb.load("events", [event])
    with pytest.raises(InputError, match="column 'station'"):
        kb.users.record([event])
    assert rows(kb, EVENT_IDS) == []
