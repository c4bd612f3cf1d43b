"""Interval arithmetic on rationals and infinities. A result holds every value that is defined."""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import TypeAlias

from verify._core.evidence import Extended

Extent: TypeAlias = tuple[Extended, Extended]
_ZERO, _ONE = Fraction(0), Fraction(1)
ANYWHERE: Extent = (-math.inf, math.inf)
NOT_NEGATIVE: Extent = (_ZERO, math.inf)
UNIT: Extent = (_ZERO, _ONE)
PI: Extent = (Fraction(314, 100), Fraction(315, 100))
_LARGEST_POWER = 16


def inside(inner: Extent, outer: Extent) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def hull(*parts: Extent) -> Extent:
    return min(low for low, _ in parts), max(high for _, high in parts)


def meet(*parts: Extent) -> Extent:
    return max(low for low, _ in parts), min(high for _, high in parts)


def total(parts: Iterable[Extent]) -> Extent:
    lows, highs = zip((_ZERO, _ZERO), *parts, strict=True)
    return _sum(lows, -math.inf), _sum(highs, math.inf)


def _sum(ends: tuple[Extended, ...], outwards: float) -> Extended:
    return outwards if float in map(type, ends) else sum(ends, _ZERO)


def product(left: Extent, right: Extent) -> Extent:
    corners = [_times(x, y) for x in left for y in right]
    return min(corners), max(corners)


def _times(x: Extended, y: Extended) -> Extended:
    if not x or not y:
        return _ZERO
    if isinstance(x, float) or isinstance(y, float):
        return math.inf if (x > 0) == (y > 0) else -math.inf
    return x * y


def reciprocal(x: Extent) -> Extent:
    def over(end: Extended, at_zero: float) -> Extended:
        return _ZERO if isinstance(end, float) else 1 / end if end else at_zero

    return ANYWHERE if x[0] < 0 < x[1] else (over(x[1], -math.inf), over(x[0], math.inf))


def power(base: Extent, exponent: Extent) -> Extent:
    n = exponent[0] if exponent[0] == exponent[1] else None
    if isinstance(n, Fraction) and n < 0:
        return reciprocal(power(base, (-n, -n)))
    if isinstance(n, Fraction) and n.denominator == 1 and 0 < n <= _LARGEST_POWER:
        low, high = base
        if low < 0 and not n % 2:
            low, high = meet(hull(base, (-base[1], -base[0])), NOT_NEGATIVE)
        return low ** int(n), high ** int(n)
    if isinstance(n, Fraction) and 0 < n < 1:
        # The root lies between the weighted harmonic and arithmetic means of the base and 1.
        low, high = max(base[0], _ZERO), max(base[1], _ZERO)
        return (
            low / (low - n * (low - 1)) if isinstance(low, Fraction) else _ONE,
            1 + n * (high - 1) if isinstance(high, Fraction) else high,
        )
    if base[0] < 0:
        return ANYWHERE
    if exponent[0] >= 0 and (base[1] <= 1 or base[0] >= 1):
        return UNIT if base[1] <= 1 else (_ONE, math.inf)
    return NOT_NEGATIVE
