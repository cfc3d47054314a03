from datetime import date, timedelta

from hypothesis import given
from hypothesis import strategies as st

from graphkb.bom.lines import Line
from graphkb.bom.merging import merge

TODAY = date(2027, 6, 15)
DAY = timedelta(1)


def merge_keeping(stored, given_lines, stated):
    return merge(stored, given_lines, stated, [()] * len(given_lines), TODAY)


def test_a_line_keeps_the_values_that_the_file_does_not_give():
    stored = [Line("A", "W", 250, "mm", alternates=("V",), attributes={"note": "a", "bin": "7"})]
    [line] = merge_keeping(stored, [Line("A", "W", 300)], {"quantity", "note"})
    assert line == stored[0]._replace(quantity=300)


def test_an_empty_cell_clears_only_its_lines_clearing_fields():
    stored = [Line("A", child, 1, "mm", fitted=False) for child in "VW"]
    given_lines = [Line("A", "V", 1), Line("A", "W", 1)]
    merged = merge(stored, given_lines, {"unit", "fitted"}, [{"unit", "fitted"}, ()], TODAY)
    assert merged == [given_lines[0], stored[1]]


def test_a_blank_quantity_keeps_the_stored_one_only_in_the_same_unit():
    stored = [Line("A", "W", 250, "mm")]
    assert merge_keeping(stored, [Line("A", "W", None)], {"quantity"}) == stored
    in_metres = [Line("A", "W", None, "m")]
    assert merge_keeping(stored, in_metres, {"quantity", "unit"}) == in_metres


def test_designators_stay_only_while_they_match_the_quantity():
    stored = [Line("A", "R", 2, designators=("R1", "R2")), Line("A", "R", 1, designators=("R9",))]
    merged = merge_keeping(stored, [Line("A", "R", 1), Line("A", "R", 3)], {"quantity"})
    assert [line.designators for line in merged] == [("R9",), ()]


def test_an_undated_line_never_overlaps_its_parts_ended_or_future_lines():
    ended = Line("A", "X", 2, valid_to=TODAY - 5 * DAY)
    future = Line("A", "X", 4, valid_from=TODAY + 5 * DAY)
    assert merge_keeping([ended, future], [Line("A", "X", 3)], {"quantity"}) == [
        ended,
        future,
        Line("A", "X", 3, valid_from=TODAY - 4 * DAY, valid_to=TODAY + 4 * DAY),
    ]


def test_a_file_with_dates_replaces_history_too():
    stored = [Line("A", "X", 2, valid_to=TODAY - DAY)]
    given = [Line("A", "Y", 1, valid_from=TODAY)]
    assert merge_keeping(stored, given, {"valid_from", "valid_to"}) == given


DAYS = st.none() | st.integers(-3, 3).map(lambda days: TODAY + days * DAY)
PLAIN = st.tuples(st.sampled_from("XYZ"), st.integers(1, 3)).map(lambda x: Line("A", *x))
DATED = st.tuples(PLAIN, DAYS, DAYS, st.sampled_from([None, "m"])).map(
    lambda x: x[0]._replace(valid_from=x[1], valid_to=x[2], unit=x[3])
)


@given(st.lists(DATED, max_size=6), st.lists(PLAIN, min_size=1, max_size=5))
def test_todays_lines_become_the_files_and_merging_again_changes_nothing(stored, given_lines):
    merged = merge_keeping(stored, given_lines, {"quantity"})
    assert [line[:3] for line in merged if line.valid_on(TODAY)] == [x[:3] for x in given_lines]
    assert merge_keeping(merged, given_lines, {"quantity"}) == merged
