import pytest

from graphkb.sourcing.capability_names import normalize_capability


@pytest.mark.parametrize(
    "names",
    [
        ("Laser cutting", "laser_cutting", " LASER-CUTTING ", "laser  cutting"),
        ("5-axis milling", "5 Axis_Milling"),
        ("ISO-9001", "iso 9001", "ＩＳＯ　９００１"),
        ("Schweißen", "SCHWEISSEN"),
        ("Décolletage", "De\u0301colletage"),
    ],
)
def test_spellings_of_one_capability_have_one_key(names):
    assert len(set(map(normalize_capability, names))) == 1


@pytest.mark.parametrize(
    "names",
    [
        ("C++", "C", "C#"),
        ("1.5 mm", "15 mm", "1-5 mm", "1 5 mm"),
        ("test at -40 C", "test at 40 C"),
        ("10² Pa", "102 Pa"),
        ("grade A-", "grade A"),
    ],
)
def test_names_that_differ_in_meaning_have_different_keys(names):
    assert len(set(map(normalize_capability, names))) == len(names)
