"""Choosing fractions that a person can read."""

from fractions import Fraction
from math import floor, inf

from verify._core.evidence import Extended


def simplest(lower: Extended, upper: Extended) -> Fraction:
    """The fraction with the least denominator strictly between the ends, and nearest to 0."""
    if lower < 0 < upper:
        return Fraction(0)
    if upper <= 0:
        return -simplest(-upper, -lower)
    # The ends share the start of their continued fractions; `top/bottom` is that part.
    top, bottom, last_top, last_bottom = 1, 0, 0, 1
    while (whole := floor(lower)) + 1 >= upper:
        top, last_top = whole * top + last_top, top
        bottom, last_bottom = whole * bottom + last_bottom, bottom
        lower, upper = 1 / (upper - whole), 1 / (lower - whole) if lower > whole else inf
    return Fraction((whole + 1) * top + last_top, (whole + 1) * bottom + last_bottom)


def intricacy(number: Fraction) -> tuple[int, int]:
    """A key that sorts the simpler fraction first."""
    return number.denominator, abs(number.numerator)
