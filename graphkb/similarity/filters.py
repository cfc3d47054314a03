"""Conditions on items: `voltage>=50V`, `manufacturer=Murata`, `lifecycle!=obsolete`."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphkb.errors import InvalidRequestError
from graphkb.similarity.abbreviations import key_of
from graphkb.similarity.normaliser import Normaliser
from graphkb.similarity.quantities import DIMENSIONS, base_unit
from graphkb.similarity.segment import KINDS, SEPARATOR, UNFILTERED, Segment
from graphkb.similarity.specifications import COMPARED
from graphkb.similarity.terms import Term
from graphkb.similarity.words import keys_of

Mask = NDArray[np.bool_]

_FORM = re.compile(r"([^<>=!≥≤≠]+)(>=|<=|!=|==|[<>=≥≤≠])([^<>=].*)", re.DOTALL)
_SIGNS = {"≥": ">=", "≤": "<=", "≠": "!=", "==": "="}


class Filter(NamedTuple):
    """`name` is a column, or a dimension that descriptions and attributes may give."""

    name: str
    sign: str
    value: str

    @classmethod
    def parse(cls, text: str) -> Filter:
        match = _FORM.fullmatch(text.strip())
        if not match or not match[1].strip():
            raise InvalidRequestError(
                f"{text!r} is not a filter. Write a name, one of = != < <= > >=, and a value, "
                "as in voltage>=50V."
            )
        return cls(match[1].strip(), _SIGNS.get(match[2], match[2]), match[3].strip())

    def __str__(self) -> str:
        return "".join(self)

    def admits(self, low: float, high: float, wanted: float) -> bool:
        """A range passes if any value in it does."""
        outcomes = {
            ">=": high >= wanted,
            ">": high > wanted,
            "<=": low <= wanted,
            "<": low < wanted,
        }
        return outcomes.get(self.sign, low <= wanted <= high)


def check_name(condition: Filter, segments: list[Segment]) -> None:
    """Refuse a name that no item has, since a misspelled one would just find nothing."""
    columns = {name for segment in segments for name in _columns(segment)}
    known = {"kind", "category", "manufacturer", "lifecycle", "cost", *columns}
    if key_of(condition.name) not in {key_of(name) for name in (*known, *COMPARED)}:
        hint = "Put it in the search text" if condition.name in UNFILTERED else "No item has it"
        raise InvalidRequestError(
            f"There is no filter {condition.name!r}. {hint}. Use a dimension, such as voltage, "
            f"length or thread, or one of {', '.join(sorted(known))}."
        )


def passing(condition: Filter, segment: Segment, normaliser: Normaliser) -> Mask:
    """An item's own column of that name decides. Without one, its specifications do."""
    name, test = key_of(condition.name), _Test(condition, normaliser)
    dimension = next((known for known in COMPARED if key_of(known) == name), None)
    mask = np.zeros(len(segment.ids), np.bool_)
    if name == ("kind",):
        mask = np.isin(segment.kinds, [n for n, kind in enumerate(KINDS) if test.passes(kind)])
    elif dimension:
        mask = _specifying(test, dimension, segment)
    for column in (column for column in _columns(segment) if key_of(column) == name):
        span = segment.facets.texts.starting_with(column + SEPARATOR)
        values = (text[len(column) + 1 :] for text in segment.facets.texts.within(span))
        outcomes = np.fromiter(map(test.passes, values), np.bool_)
        lengths = np.diff(segment.facets.starts[span.start : span.stop + 1])
        mask[segment.facets.rows_of(span)] = np.repeat(outcomes, lengths)
    return ~mask if condition.sign == "!=" else mask


def makers_items(word: str, written: str, segment: Segment, normaliser: Normaliser) -> int:
    """How many items have `word` in their manufacturer's name."""
    span = segment.facets.texts.starting_with("manufacturer" + SEPARATOR)
    names = (text.partition(SEPARATOR)[2] for text in segment.facets.texts.within(span))
    return sum(
        len(segment.facets.rows_of(slice(at, at + 1)))
        for at, name in enumerate(names, span.start)
        if written.casefold() in name.casefold()
        and word in normaliser.read({"manufacturer": name}).brand
    )


class _Test:
    """A filter's value, read once, against the texts of a column."""

    def __init__(self, condition: Filter, normaliser: Normaliser) -> None:
        self.condition, self._normaliser = condition, normaliser
        self.terms = self._read(condition.value)
        self.number = _number(condition.value)
        self.quantity = next((term for term in self.terms if len(term.values) == 1), None)
        self.is_ordered = condition.sign not in ("=", "!=")
        if self.is_ordered and self.number is None and not self.quantity:
            raise InvalidRequestError(f"{condition} needs a number or a value with a unit.")

    def passes(self, text: str) -> bool:
        if self.number is not None and (found := _number(text)) is not None:
            return self.condition.admits(found, found, self.number)
        terms = self._read(text)
        if self.quantity:
            return any(
                self.condition.admits(term.values[0], term.values[-1], self.quantity.values[0])
                for term in terms
                if term.dimension.removesuffix(" range") == self.quantity.dimension
            ) or (not self.is_ordered and self._has_words(terms))
        return not self.is_ordered and self._has_words(terms)

    def _has_words(self, terms: tuple[Term, ...]) -> bool:
        return bool(self.terms) and {x.word for x in self.terms} <= {x.word for x in terms}

    def _read(self, text: str) -> tuple[Term, ...]:
        return self._normaliser.attribute(self.condition.name, text)


def _specifying(test: _Test, dimension: str, segment: Segment) -> Mask:
    """The items whose description or attributes give a value of `dimension` that passes."""
    if dimension not in DIMENSIONS:
        words = [term.word for term in test.terms if term.dimension == dimension]
        words = [] if test.is_ordered else words or [term.word for term in test.terms[:1]]
    elif test.quantity and test.quantity.dimension == dimension:
        span = segment.quantities.starting_with(dimension + SEPARATOR)
        listed = (text.split(SEPARATOR) for text in segment.quantities.within(span))
        wanted = test.quantity.values[0]
        words = [x[3] for x in listed if test.condition.admits(float(x[1]), float(x[2]), wanted)]
    elif any(key_of(column) == key_of(dimension) for column in _columns(segment)):
        words = []
    else:
        raise InvalidRequestError(
            f"{test.condition} needs one value with a unit of {dimension}, "
            f"such as 10{base_unit(dimension)}."
        )
    mask = np.zeros(len(segment.ids), np.bool_)
    for span in segment.spans(keys_of(words)):
        mask[segment.rows[span]] = True
    return mask


def _columns(segment: Segment) -> Iterator[str]:
    texts, at = segment.facets.texts, 0
    while at < len(texts):
        yield (name := texts[at].partition(SEPARATOR)[0])
        at = max(texts.starting_with(name + SEPARATOR).stop, at + 1)


def _number(text: str) -> float | None:
    try:
        value = float(text)
    except ValueError:
        return None
    return value if math.isfinite(value) else None
