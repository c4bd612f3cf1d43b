"""What Arb lacks or gets too wide: signs, intervals, powers of wide balls, Taylor coefficients."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from flint import arb, arb_series, ctx

from verify._evaluate.balls.forms import Exponent, to_fmpq, to_fraction
from verify._semantics.budget import Unsupported

NAN = arb.nan()
_MOST_BITS = 1 << 17


def sign_of(ball: arb) -> int | None:
    """1 or -1 if all of the ball is on that side of 0."""
    return 1 if ball > 0 else -1 if ball < 0 else None


def is_wide(ball: arb) -> bool:
    return ball.rel_accuracy_bits() < 12


def raised(base: arb, exponent: Exponent) -> arb:
    """A power of a number that is known to be positive, though its ball may not show it."""
    if exponent == 1:
        return base
    power = arb(to_fmpq(exponent))
    if not is_wide(base):
        return base**power
    if not base.upper() > 0:
        return arb(0) if exponent > 0 and base.is_finite() else NAN
    lowest = base.lower() ** power if base > 0 else arb(0) if exponent > 0 else NAN
    return lowest.union(base.upper() ** power)


def whole_power(base: arb, times: int) -> arb:
    if times == 1:
        return base
    if times % 2:
        return whole_power(base, times - 1) * base
    return raised(abs(base), times)


def rising(function: Callable[[arb], arb], ball: arb) -> arb:
    """The range of a monotone function on a ball."""
    if is_wide(ball):
        return function(ball.lower()).union(function(ball.upper()))
    return function(ball)


def taylor(function: Callable[[Any], Any], at: arb, count: int) -> list[arb]:
    """The first Taylor coefficients of a function of power series, for all points of a ball."""
    cap, ctx.cap = ctx.cap, count
    try:
        found: list[arb] = function(arb_series([at, 1], prec=count)).coeffs()
    finally:
        ctx.cap = cap
    return found + [arb(0)] * (count - len(found))


def bounds(ball: arb) -> tuple[Fraction, Fraction]:
    """Rationals around a finite ball. An end too small to write out is rounded outwards."""
    return _exact(ball.lower(), -1), _exact(ball.upper(), 1)


def _exact(end: arb, outwards: int) -> Fraction:
    if not abs(end) < arb(2) ** _MOST_BITS:
        raise Unsupported("a number is too large to write out")
    if end.is_zero() or abs(end) > arb(2) ** -_MOST_BITS:
        return to_fraction(end.fmpq())
    return Fraction(outwards, 2**_MOST_BITS) if sign_of(end) == outwards else Fraction(0)
