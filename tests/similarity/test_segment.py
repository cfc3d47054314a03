import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from graphkb.similarity.segment import Segment
from graphkb.similarity.texts import Texts

IDS = st.text("ab-é😀", min_size=1, max_size=3)
WORDS = st.lists(st.sampled_from(["nut", "M6", "10 mm", "LM358", "größe"]), max_size=3)
ITEMS = st.dictionaries(
    IDS,
    st.fixed_dictionaries(
        {"description": WORDS.map(" ".join)},
        optional={"mpn": IDS, "manufacturer": IDS, "kind": st.just("product")},
    ),
    max_size=8,
)


def segment_of(items):
    return Segment.of(({"id": id} | item for id, item in items.items()), "default")


@given(ITEMS, ITEMS, st.sets(IDS))
def test_a_merged_segment_is_the_one_made_from_its_items(old, new, deleted):
    kept = {id: item for id, item in old.items() if id not in deleted and id not in new}
    keep = np.array([id in kept for id in sorted(old)], bool)
    merged, fresh = segment_of(old).merged(keep, segment_of(new)), segment_of(kept | new)
    # A quantity that no item has any more stays listed, and matches nothing.
    assert set(merged.quantities.tolist()) >= set(fresh.quantities.tolist())
    for name, array in fresh.arrays().items():
        if not name.startswith("quantities"):
            assert merged.arrays()[name].tolist() == array.tolist(), name
            assert merged.arrays()[name].dtype == array.dtype, name


@given(st.sets(IDS).map(sorted), st.sets(IDS).map(sorted))
def test_texts_find_the_rows_of_others(own, wanted):
    rows = Texts.of(own).rows_of(Texts.of(wanted))
    assert rows.tolist() == [own.index(text) if text in own else -1 for text in wanted]
