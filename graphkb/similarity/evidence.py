"""The signs that a proposed item and an existing one are the same thing, or different ones."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA, Prefix

from graphkb.similarity.differences import may_be_one_maker, other_numbers, variant_marks
from graphkb.similarity.normaliser import SHORTEST_CODE, Wording
from graphkb.similarity.sides import Side
from graphkb.similarity.specifications import compare
from graphkb.similarity.words import code

# How telling a part number is: 1 if at most one item has it, and less the more do.
Rarity = Callable[[str], float]

_DIGITS = re.compile(r"\d+")
_ALIKE = 0.6
_TELLING = 0.7
_SHORT_NAME = 5


class Evidence(NamedTuple):
    """Each sign is from 0 to 1. A number here is a part number, and a figure a bare 5 or 1.6.

    The signs from `other_suffix` on speak against a match.
    """

    row_covered: float
    item_covered: float
    all_covered: float
    cosine: float
    text_overlap: float
    rare_word: float
    agreed: float
    all_agreed: float
    same_number: float
    number_overlap: float
    same_model: float
    has_rows_mpn: float
    has_items_mpn: float
    other_suffix: float
    sibling_number: float
    other_numbers: float
    missing_number: float
    other_mpn: float
    other_maker: float
    other_lead: float
    other_colour: float
    missing_figures: float
    missing_share: float
    unconfirmed: float
    swapped_word: float
    other_figure: float
    conflict: float

    @property
    def rules_out(self) -> bool:
        """However much else agrees, one of these makes it another part."""
        return bool(self.conflict or self.other_figure or self.swapped_word)


class _Numbers(NamedTuple):
    """`same` are spelled by both items, and `shared` adds those that are inside a longer one.
    `own` are the row's others, and `theirs` the item's."""

    same: list[str]
    shared: list[str]
    own: list[str]
    theirs: list[str]

    @classmethod
    def of(cls, row: Side, item: Side) -> _Numbers:
        sought = [(x, other) for side, other in ((row, item), (item, row)) for x in side.numbers]
        same = [x for x, other in sought if other.spells(x)]
        shared = same + [x for x, other in sought if len(x) > SHORTEST_CODE and x in other.letters]
        own, theirs = (
            [x for x in side.numbers if not any(x in y or y in x for y in shared)]
            for side in (row, item)
        )
        return cls(same, shared, own, theirs)


def evidence(row: Side, item: Side, rarity: Rarity) -> Evidence:
    numbers = _Numbers.of(row, item)
    signs = _number_signs(row, item, numbers, rarity)
    has_mpn = row.wording.mpn or item.wording.mpn
    is_wordy = not (numbers.own or numbers.theirs or has_mpn) and signs["same_number"] < _TELLING
    return Evidence(
        **signs,
        **_word_signs(row, item, numbers, is_wordy),
        **_specification_signs(row, item, numbers, is_wordy),
    )


def _number_signs(row: Side, item: Side, numbers: _Numbers, rarity: Rarity) -> dict[str, float]:
    same, shared, own, theirs = numbers
    mpns = row.wording.mpn, item.wording.mpn
    suffix, sibling, slip = _kinship(
        *([x for x in s.numbers if x not in same] for s in (row, item))
    )
    overlaps = (item.overlap(number) * min(len(number) / 8, 1) for number in row.numbers)
    return {
        "same_number": max(map(rarity, same), default=0),
        "number_overlap": max(overlaps, default=0),
        "same_model": not row.models.isdisjoint(item.models),
        "has_rows_mpn": mpns[0] in same,
        "has_items_mpn": mpns[1] in same,
        "other_suffix": suffix,
        "sibling_number": sibling,
        "other_numbers": bool(own and theirs) * (1 - max(suffix, slip)),
        "missing_number": max(map(rarity, own), default=0),
        "other_mpn": all(mpns) and not any(mpn in shared for mpn in mpns),
    }


def _word_signs(row: Side, item: Side, numbers: _Numbers, is_wordy: bool) -> dict[str, float]:
    row_covered, lacks = _coverage(row, item, numbers.shared)
    item_covered, adds = _coverage(item, row, numbers.shared)
    in_both = [w for x, w in row.weights.items() if x in item.known or (x[4:] and item.spells(x))]
    figures = [piece for piece in row.pieces if piece.isdigit() and piece not in item.letters]
    # Without part numbers, one word of a short name is all that tells a lock nut from a hex nut.
    brevity = is_wordy * min(_SHORT_NAME / max(len(row.weights), len(item.weights), 1), 1) ** 2
    return {
        "row_covered": row_covered,
        "item_covered": item_covered,
        "all_covered": row_covered == 1,
        "cosine": math.hypot(*in_both) ** 2 / (row.norm * item.norm),
        "text_overlap": len(row.grams & item.grams) / (len(row.grams) or 1),
        "rare_word": min(max(in_both, default=0), 1) ** 2,
        "other_maker": _is_other_maker(row.wording, item.wording),
        "other_lead": _lacks_lead(row, item),
        "missing_figures": min(len(figures) / 2, 1) * (row_covered < 1),
        "missing_share": max(1 - row_covered, 0) ** 0.5 * brevity,
        "swapped_word": bool(lacks and adds) and brevity > 0.5,
    }


def _specification_signs(
    row: Side, item: Side, numbers: _Numbers, is_wordy: bool
) -> dict[str, float]:
    found = compare(row.wording, item.wording)
    # The 8W of MCR100-8W is no power rating, once the whole is known to be a part number.
    disputed = {
        dimension
        for dimension, *texts in found.conflicts
        if not any(
            x.endswith(code(text)) and x != code(text) for x in numbers.same for text in texts
        )
    }
    typed = [pair for pair in found.agreed if pair.dimension not in ("number", "colour")]
    is_met = not (found.only_first or found.conflicts)
    return {
        "agreed": min(len(found.agreed) / 4, 1),
        "all_agreed": is_met and not row.numbers and len(typed) > 1,
        "unconfirmed": min(len(found.only_first) / 2, 1),
        "other_colour": "colour" in disputed,
        "other_figure": "number" in disputed and is_wordy,
        "conflict": bool(disputed - {"colour", "number"})
        or _is_variant(row, item, disputed, is_wordy),
    }


def _is_variant(row: Side, item: Side, disputed: set[str], is_wordy: bool) -> bool:
    """With no part number to go by, another colour or figure is enough to make another part."""
    wordings = row.wording, item.wording
    if is_wordy:
        # Sellers add to and drop from part numbers, and those have signs of their own.
        is_other = not (row.numbers or item.numbers) and other_numbers(*wordings)
        return "colour" in disputed or bool(variant_marks(*wordings) or is_other)
    has_one_mpn = row.wording.mpn and row.wording.mpn == item.wording.mpn
    return not has_one_mpn and bool(variant_marks(*wordings, is_numbered=True))


def _coverage(side: Side, other: Side, shared_numbers: list[str]) -> tuple[float, int]:
    """The weighted share of `side`'s words that `other` has, and how many plain ones it lacks.

    A specification is there or it is not. Any other word may be there in part.
    """
    lacking, plain = 0.0, 0
    for word, weight in side.weights.items():
        if word in other.known or word in other.figures or any(word in x for x in shared_numbers):
            continue
        is_loose = word not in side.specified and len(word) >= 4
        if is_loose and (word in other.letters or _is_slip(word, other)):
            continue
        lacking += weight * (1 - (other.overlap(word) if is_loose and len(word) > 4 else 0))
        plain += word.isalpha() and word not in side.wording.brand
    return (1 - lacking / sum(side.weights.values()) if side.weights else 0), plain


def _is_slip(word: str, other: Side) -> bool:
    is_long = len(word) > 4 and word.isalpha()
    return is_long and any(
        x[0] == word[0] and OSA.distance(word, x, score_cutoff=1) <= 1 for x in other.weights
    )


def _kinship(own: list[str], theirs: list[str]) -> tuple[float, float, float]:
    """How near the unshared numbers come: the same but for their last letters, alike but with
    other digits, or alike as a slip of the pen is."""
    suffix = sibling = slip = 0.0
    for first, second in ((a, b) for a in own for b in theirs if a not in b and b not in a):
        start, ratio = first[: Prefix.similarity(first, second)], fuzz.ratio(first, second) / 100
        has_same_digits = _DIGITS.findall(first) == _DIGITS.findall(second)
        if has_same_digits and len(start) >= SHORTEST_CODE and not start.isalpha():
            suffix = 1
        elif ratio < _ALIKE:
            continue
        elif has_same_digits or (len(first) != len(second) and OSA.distance(first, second) == 1):
            slip = max(slip, ratio)
        else:
            sibling = max(sibling, ratio)
    return suffix, sibling, slip


def _is_other_maker(first: Wording, second: Wording) -> bool:
    """One MPN outlasts a takeover."""
    if first.mpn and first.mpn == second.mpn:
        return False
    return not may_be_one_maker(first.brand, second.brand)


def _lacks_lead(row: Side, item: Side) -> bool:
    """A description begins with its maker or with what the thing is."""
    if row.wording.brand or not row.wording.terms or not row.pieces:
        return False
    return row.wording.terms[0].word not in item.known and row.pieces[0] not in item.letters
