"""Choosing fractions that a person can read."""

from fractions import Fraction

from verify._core.evidence import Extended


def simplest(lower: Extended, upper: Extended) -> Fraction:
    """The fraction with the least denominator strictly between the ends, and nearest to 0."""
    return Fraction(*simplest_ratio(*_ratio(lower), *_ratio(upper)))


def simplest_ratio(a: int, b: int, c: int, d: int) -> tuple[int, int]:
    """The same between a/b and c/d, where a bottom is positive, or 0 at an infinite end."""
    if a < 0 < c:
        return 0, 1
    if c <= 0:
        top, bottom = simplest_ratio(-c, d, -a, b)
        return -top, bottom
    # The ends share the start of their continued fractions; `top/bottom` is that part.
    top, bottom, last_top, last_bottom = 1, 0, 0, 1
    while ((whole := a // b) + 1) * d >= c:
        top, last_top = whole * top + last_top, top
        bottom, last_bottom = whole * bottom + last_bottom, bottom
        a, b, c, d = d, c - whole * d, b, a - whole * b
    return (whole + 1) * top + last_top, (whole + 1) * bottom + last_bottom


def _ratio(end: Extended) -> tuple[int, int]:
    return (1 if end > 0 else -1, 0) if isinstance(end, float) else end.as_integer_ratio()


def intricacy(number: Fraction) -> tuple[int, int]:
    """A key that sorts the simpler fraction first."""
    return number.denominator, abs(number.numerator)
