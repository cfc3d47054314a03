import random

import pytest

from graphkb.similarity import cosine
from graphkb.similarity.item_index import ItemIndex
from graphkb.similarity.segment import KINDS, Segment

WORDS = [f"w{first}{second}" for first in "abcdefgh" for second in "abcdefgh"]


@pytest.mark.parametrize("method", ["default", "paper"])
@pytest.mark.parametrize("left_out", [0.15, 0.5])
def test_leaving_common_words_for_later_changes_no_ranking(monkeypatch, method, left_out):
    chance, odds = random.Random(0), [1 / rank**1.3 for rank in range(1, len(WORDS) + 1)]

    def item(number):
        words = chance.choices(WORDS, odds, k=chance.randrange(40))
        return {"id": f"P{number}", "description": " ".join(words), "kind": chance.choice(KINDS)}

    items = [item(number) for number in range(1500)]
    segment = Segment.of(items, method)
    index = ItemIndex.of(segment, segment.fit_weights(), method)
    index = index.updated({"P1": None, "P2": item(2), "NEW": items[3] | {"id": "NEW"}})
    asked = [(x, chance.choice([1, 10, 200]), KINDS[: chance.randint(1, 3)]) for x in items[:200]]
    whole = [index.similar(*question) for question in asked]

    second_passes, products = [], cosine._products
    monkeypatch.setattr(cosine, "_products", lambda *x: second_passes.append(1) or products(*x))
    monkeypatch.setattr(cosine, "_WORTHWHILE", 0)
    monkeypatch.setattr(cosine, "_LOOKUP_COST", 0)
    monkeypatch.setattr(cosine, "_MOST_LEFT_OUT", left_out)
    assert [index.similar(*question) for question in asked] == whole
    assert len(second_passes) > 30
