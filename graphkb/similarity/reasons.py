"""Why an item is among the results, in the words of its own description."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from graphkb.results.search import Conflict
from graphkb.results.similarity import Method, PartComparison
from graphkb.similarity.normaliser import Normaliser, Wording
from graphkb.similarity.queries import SHORTEST_PREFIX, Query
from graphkb.similarity.segment import Item
from graphkb.similarity.specifications import compare
from graphkb.similarity.terms import Term
from graphkb.similarity.words import code, details

_WORDS_SHOWN = 12
_PARTS_SHOWN = 3
_DETAILS_SHOWN = 4


class Explanation(NamedTuple):
    """`matched` and `lacking` are pieces of the query, as they were typed."""

    reasons: list[str]
    matched: list[str]
    conflicts: list[Conflict]
    lacking: list[str]


def explain(query: Query, hit: Item, wording: Wording) -> Explanation:
    """What the `hit`, which reads as `wording`, has of the query, and what it has instead."""
    written = {term.word: term.text for term in wording.details + wording.terms}
    words, numbers = wording.counts(), (code(hit["id"]), wording.mpn, *wording.codes)
    named = _named(query, hit)
    found: dict[str, bool] = {}
    shown: dict[str, str] = {}
    for term, ways, start in query.clauses:
        word = next((word for word in ways if word in words), None)
        has_code = bool(start) and any(number.startswith(start) for number in numbers)
        found[term.text] = found.get(term.text, True) and (word is not None or has_code)
        other = written.get(word or "", term.text)
        if (term.values or word != term.word) and code(term.text) not in code(other):
            shown[term.text] = f"{term.text} ({other})"
    matched = [text for text, is_found in found.items() if is_found]
    unmet = {x for x, is_found in found.items() if not is_found and not _is_within(x, named)}
    conflicts = _conflicts(query, wording, unmet)
    disputed = [f" {conflict.asked} " for conflict in conflicts]
    lacking = [x for x in found if x in unmet and not any(f" {x} " in y for y in disputed)]
    rest = [shown.get(x, x) for x in matched if not _is_within(x, named)]
    reasons = [*named.values(), *_lines(matches=rest), *map(str, conflicts), *_lines(lacks=lacking)]
    reasons += [
        f"{typed} is taken for {word}" for typed, word in query.corrections if word in words
    ]
    return Explanation(reasons, matched, conflicts, lacking)


def _is_within(text: str, numbers: Iterable[str]) -> bool:
    return any(code(text) in number for number in numbers)


def _conflicts(query: Query, wording: Wording, unmet: set[str]) -> list[Conflict]:
    """A bare number is a conflict only if nothing met it, and the hit has just one of its own."""
    if not unmet and not any(clause.term.role for clause in query.clauses):
        return []
    return [
        Conflict(name, asked, found)
        for name, asked, found in compare(query.wording, wording).conflicts
        if name != "number" or (asked in unmet and " " not in found)
    ]


def _named(query: Query, hit: Item) -> dict[str, str]:
    """A sentence for each number in the query that is the hit's id or MPN, or its beginning."""
    found: dict[str, str] = {}
    for name, label in (("id", "id"), ("mpn", "MPN")):
        spelling = code(str(hit.get(name) or ""))
        for typed in filter(None, (query.whole, *query.numbers)):
            if spelling == typed:
                found.setdefault(typed, f"its {label} is {hit[name]}")
                break
            if len(typed) >= SHORTEST_PREFIX and spelling.startswith(typed):
                found.setdefault(typed, f"its {label} {hit[name]} begins that way")
                break
    return found


def explain_words(text: str, hit: Item) -> Explanation:
    """The paper's account: a word is there, exactly as typed, or it is not."""
    matched, lacking = _split(_as_typed({"description": text}), _as_typed(hit))
    return Explanation(_lines(matches=matched, lacks=lacking), matched, [], lacking)


def text_reasons(
    item: Item, hits: Iterable[Item], method: Method, normaliser: Normaliser
) -> list[list[str]]:
    """For each of `hits`, how its description and its details differ from those of `item`."""
    if method == "paper":
        return [_description_reasons(_as_typed(item), _as_typed(hit)) for hit in hits]
    wording, own = normaliser.read(item), details(item)
    found = []
    for hit in hits:
        other = normaliser.read(hit)
        same, changes = _compare_details(own, details(hit), normaliser)
        conflicts = (str(Conflict(*pair)) for pair in compare(wording, other).conflicts)
        changes = list(dict.fromkeys([*conflicts, *changes]))[:_DETAILS_SHOWN]
        agreed = [f"same {', '.join(same)}"] if same else []
        found.append([*_description_reasons(wording, other), *agreed, *changes])
    return found


def _description_reasons(item: Wording, hit: Wording) -> list[str]:
    (shared, lacking), (_, added) = _split(item, hit), _split(hit, item)
    if shared and not lacking and not added:
        return ["same words in the description"]
    return _lines(shares=shared, has=added, lacks=lacking)


def _compare_details(
    own: dict[str, str], other: dict[str, str], normaliser: Normaliser
) -> tuple[list[str], list[str]]:
    """The names of the details that are the same, and a phrase for each that differs."""
    both = sorted(own.keys() & other.keys())
    same = [name for name in both if _is_same(name, own[name], other[name], normaliser)]
    return same, [f"{name} {other[name]}, not {own[name]}" for name in both if name not in same]


def _is_same(name: str, text: str, other: str, normaliser: Normaliser) -> bool:
    if text == other:
        return True
    if name == "mpn":
        return code(text) == code(other)
    own, theirs = ({term.word for term in normaliser.attribute(name, x)} for x in (text, other))
    return own == theirs


def _as_typed(item: Item) -> Wording:
    return Wording(tuple(Term(word, word) for word in str(item.get("description") or "").split()))


def _split(item: Wording, other: Wording) -> tuple[list[str], list[str]]:
    """The pieces of `item`'s description that `other` has too, and those that it lacks."""
    known = other.counts()
    lacking = {term.text: None for term in item.terms if term.word not in known}
    shared = {term.text: None for term in item.terms if term.text not in lacking}
    return list(shared), list(lacking)


def _lines(**pieces: Sequence[str]) -> list[str]:
    return [f"{verb} {_listed(texts)}" for verb, texts in pieces.items() if texts]


def parts_reasons(
    shared_count: int, differing: Sequence[PartComparison], differing_count: int
) -> list[str]:
    parts = "1 part" if shared_count == 1 else f"{shared_count:,} parts"
    if not differing_count:
        return [f"the same {parts}, in the same quantities"]
    changes = [_change(part) for part in differing[:_PARTS_SHOWN]]
    if differing_count > _PARTS_SHOWN:
        changes.append(f"{differing_count:,} differences in all")
    return [f"shares {parts}", *changes]


def _change(part: PartComparison) -> str:
    name = f"{part.id} ({part.description})" if part.description else part.id
    if part.quantity == 0:
        return f"adds {name}"
    if part.other_quantity == 0:
        return f"lacks {name}"
    if part.quantity is None or part.other_quantity is None:
        return f"may use another quantity of {name}"
    unit = f" {part.unit}" if part.unit else ""
    return f"uses {part.other_quantity:g}{unit} of {name}, not {part.quantity:g}"


def _listed(pieces: Sequence[str]) -> str:
    return " ".join([*pieces[:_WORDS_SHOWN], *["…"] * (len(pieces) > _WORDS_SHOWN)])
