import pytest

from graphkb import ConflictError, Decision
from graphkb.services.progress import silent
from graphkb.services.workspace import Workspace
from graphkb.store.journal import read_head
from tests.graphs import bom, described, everything, ids, rows

NUTS = described(N1="Hex nut M6 A2", N2="NUT, HEX, M6, A2", N3="Hex nut M8 A2")


def groups(kb, **options):
    return [(group.status, group.ids) for group in kb.duplicates(**options).results]


def test_groups_go_by_usage_then_spend_and_keep_the_most_used_part(kb):
    texts = {"A": "Grommet 20 mm", "B": "Hex nut M6", "C": "Flat washer M6"}
    costs = {"A": 1, "B": 5, "C": 0.1}
    kb.load(
        "items",
        [
            {"id": f"{id}{n}", "description": texts[id], "cost": costs[id]}
            for id in texts
            for n in (1, 2)
        ],
    )
    kb.load("bom", bom("X>A2 2", "X>B1 3", "X>C2", "Y>C2", "Z>C1"))
    answer = kb.duplicates(top=2)
    found = [(group.ids, group.used_in, group.spend) for group in answer.results]
    assert (answer.total, found) == (3, [(["C2", "C1"], 3, 0.3), (["B1", "B2"], 1, 15)])


def test_an_obsolete_part_is_not_the_one_to_keep(kb):
    kb.load("items", [NUTS[0] | {"lifecycle": "obsolete"}, NUTS[1]])
    kb.load("bom", bom("X>N1"))
    assert kb.duplicates().results[0].survivor == "N2"


def test_a_proposed_part_is_offered_the_existing_one_first(kb):
    kb.load("items", [NUTS[0], NUTS[2]])
    answer = kb.exists("NUT, HEX, M6, A2")
    assert (answer.verdict, ids(answer)[0]) == ("match", "N1")


def test_a_confirmation_survives_a_reload_and_a_rebuild_and_can_be_undone(kb):
    kb.load("items", NUTS)
    assert groups(kb) == [("open", ["N2", "N1"])]
    assert kb.confirm_duplicates("N1", "N2") == [Decision("N2", "N1", "same")]
    before = everything(kb)
    kb.confirm_duplicates("N1", "N2")
    assert everything(kb) == before
    kb.load("items", described(N2="Nut, six-sided"))
    kb.build(full=True)
    assert (groups(kb), groups(kb, status="open")) == ([("confirmed", ["N1", "N2"])], [])
    assert kb.undo_duplicates("N2") == [Decision("N2", "N1", "same")]
    assert (groups(kb), rows(kb, "MATCH ()-[r:SAME_AS]->() RETURN r")) == ([], [])


def test_a_rejected_pair_is_not_offered_again(kb):
    kb.load("items", NUTS)
    kb.reject_duplicates("N2", "N1")
    assert groups(kb) == []
    kb.undo_duplicates("N1", "N2")
    assert len(groups(kb)) == 1


def test_a_new_copy_reopens_a_confirmed_group_at_once(kb):
    kb.load("items", NUTS)
    kb.confirm_duplicates("N1", "N2")
    assert groups(kb, status="open") == []
    kb.load("items", described(N4="M6 hexagon nut, A2"))
    [(status, members)] = groups(kb)
    assert (status, members[0], sorted(members)) == ("open", "N1", ["N1", "N2", "N4"])


def test_conflicting_values_are_similar_but_not_duplicates(kb):
    makers = {"A": ("Acme", "12 V"), "B": ("Borg", "18 V")}
    regulators = [
        {
            "id": id,
            "description": "Regulator",
            "manufacturer": maker,
            "mpn": "LD33",
            "voltage": volts,
        }
        for id, (maker, volts) in makers.items()
    ]
    kb.load("items", regulators + described(G20="Grommet 20 mm", G25="Grommet 25 mm"))
    assert groups(kb) == groups(kb, ignore_brand=True) == []
    for id, other, values in (("A", "B", ("12 V", "18 V")), ("G20", "G25", ("20 mm", "25 mm"))):
        [hit] = kb.similar(id)
        assert hit.id == other
        assert all(value in " ".join(hit.reasons) for value in values)
    with pytest.raises(ConflictError, match="voltage 12 V and 18 V"):
        kb.confirm_duplicates("A", "B")
    assert kb.confirm_duplicates("A", "B", force=True)


@pytest.mark.parametrize(
    ("column", "values", "score"),
    [
        ("length", ("300", "450"), None),
        ("Farbe", ("schwarz", "natur"), None),
        ("teeth", ("20", "40"), None),
        ("bin", ("12A", "14A"), 0.95),
        ("on hand", ("5", "9"), 0.65),
    ],
)
def test_an_attribute_keeps_parts_apart_if_it_describes_them(kb, column, values, score):
    first, second = ({"description": "Spur gear 20 mm steel", column: value} for value in values)
    kb.load("items", [first | {"id": "A"}])
    assert kb.exists(second).verdict == ("match" if score else "no match")
    kb.load("items", [second | {"id": "B"}])
    assert [group.score for group in kb.duplicates().results] == [score] * bool(score)


@pytest.mark.parametrize(
    ("stored", "asked"),
    [
        ("Ball valve 1/2 NPT brass", "Repair kit ball valve 1/2 NPT brass"),
        ("Cable shielded 4x0.5mm2 grey", "Cable unshielded 4x0.5mm2 grey"),
        ("Motor 0.75kW 4 pole 400V B3", "Motor 0.75kW 4 pole 400V B5"),
        ("Tee reducing 22mm 22mm 15mm copper", "Tee reducing 22mm 15mm 15mm copper"),
        ("Hex nut M14 A2", "Hex nut M14 A2 LH"),
    ],
)
def test_a_variant_of_a_part_does_not_exist_already(kb, stored, asked):
    kb.load("items", described(A=stored))
    assert (kb.exists(stored).verdict, kb.exists(asked).verdict) == ("match", "no match")


def test_a_proposed_part_is_offered_the_duplicate_that_is_kept(kb):
    kb.load("items", described(N1="Hex nut M6 A2", N2="Hex nut M6 A2"))
    kb.confirm_duplicates("N2", "N1")
    kept, given_up = kb.exists("hex nut m6 a2").results
    assert (kept.id, given_up.reasons[-1]) == ("N2", "a confirmed duplicate: use N2")


def test_another_process_follows_each_decision(kb):
    kb.load("items", described(A="Hex nut M6 steel", B="Hex nut M6 steel", C="Hex nut M6 steel"))
    other = Workspace(kb._db, silent, 0)
    assert other.indexes.decided(read_head(kb._db)) == []
    made = kb.confirm_duplicates("B", "A") + kb.reject_duplicates("B", "C")
    for workspace in (other, Workspace(kb._db, silent, 0)):
        assert workspace.indexes.decided(read_head(kb._db)) == made
    kb.delete_items("C")
    assert other.indexes.decided(read_head(kb._db)) == made[:1]


def test_decisions_cannot_contradict_each_other(kb):
    kb.load("items", described(A="Hex nut M6", B="Hex nut M6", C="Hex nut M6"))
    kb.confirm_duplicates("A", "B")
    kb.reject_duplicates("B", "C")
    with pytest.raises(ConflictError, match="B and C cannot be both"):
        kb.confirm_duplicates("A", "C")
    kb.reject_duplicates("A", "B")
    assert groups(kb) == [("open", ["A", "C"])]


def test_revisions_of_one_part_are_not_duplicates(kb):
    kb.load("items", [NUTS[0] | {"revision": name} for name in "AB"])
    assert groups(kb) == []


def test_confirmed_duplicates_count_as_one_part_between_assemblies(kb):
    kb.load("items", described(X="Clip", Y="Retainer"))
    kb.load("bom", bom("A>X 2", "A>Z", "B>Y 2", "B>Z"))
    kb.build()
    assert kb.similar("A")[0].structure == 0.5
    kb.confirm_duplicates("X", "Y")
    assert [(hit.structure, hit.differing_count) for hit in kb.similar("A")] == [(1, 0)]
    assert "decisions" in kb.status().behind
    kb.delete_bom("B")
    kb.delete_items("Y")
    assert groups(kb) == []


def test_assemblies_of_equivalent_parts_under_other_numbers_are_similar(kb):
    spellings = {
        "1": ("Hex nut M6 A2", "CAP 0.1uF 50V"),
        "2": ("NUT, HEX, M6, A2", "Capacitor 100nF 50 V"),
    }
    spellings["3"] = ("Hex nut M8 A2", "CAP 10nF 50V")
    for number, (nut, capacitor) in spellings.items():
        kb.load("items", described(**{f"N{number}": nut, f"C{number}": capacitor}))
        kb.load("bom", bom(f"A{number}>N{number} 4", f"A{number}>C{number}"))
    assert [(hit.id, hit.structure) for hit in kb.similar("A1")] == [("A2", 0.9), ("A3", 0)]
