"""Exact quantities that remember whether something was left out of them."""

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from graphkb.errors import InvalidRequestError

# Whole numbers stay ints, which are many times quicker than fractions.
Number = int | Fraction


@lru_cache(maxsize=8192)
def exact(number: float) -> Number:
    """The decimal that was written, so that 0.1 + 0.2 is 0.3."""
    return int(number) if number == int(number) else Fraction(str(number))


def as_float(number: Number) -> float:
    try:
        return float(number)
    except OverflowError:
        raise InvalidRequestError("A total is too large to be given as a number.") from None


@dataclass(frozen=True, slots=True)
class Amount:
    """At least `known`, and exactly that unless it is `incomplete`."""

    known: Number = 0
    incomplete: bool = False

    def __bool__(self) -> bool:
        return bool(self.known) or self.incomplete

    def __add__(self, other: Amount) -> Amount:
        return Amount(self.known + other.known, self.incomplete or other.incomplete)

    def __mul__(self, other: Amount) -> Amount:
        """None of an unknown quantity is exactly none."""
        is_incomplete = (self.incomplete or other.incomplete) and bool(self) and bool(other)
        return Amount(self.known * other.known, is_incomplete)

    def scaled(self, factor: Number) -> Amount:
        return self if factor == 1 else Amount(self.known * factor, self.incomplete)

    @property
    def value(self) -> float | None:
        return None if self.incomplete and not self.known else as_float(self.known)


NOTHING = Amount()
ONE = Amount(1)
UNKNOWN = Amount(0, incomplete=True)
