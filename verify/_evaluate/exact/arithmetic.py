"""Arithmetic with infinite and undefined values, as the core defines it."""

from collections.abc import Iterable, Sequence
from math import inf, nan

from flint import fmpq

from verify._evaluate.exact import calculus, ring
from verify._evaluate.exact.algebraic import Quantity, Real, plain, quotient
from verify._evaluate.exact.space import Space
from verify._semantics.budget import Unsupported

_LARGEST_POWER = 5000
_LARGEST_RADICAL = 4


def is_undefined(value: Quantity) -> bool:
    return isinstance(value, float) and value != value


def total(values: Iterable[Quantity]) -> Quantity:
    finite: Real | None = None
    infinite = 0.0
    for value in values:
        if isinstance(value, float):
            infinite += value
        else:
            finite = value if finite is None else finite + value
    return infinite or (ring.ZERO if finite is None else finite)


def product(space: Space, values: Sequence[Quantity]) -> Quantity:
    result: Real | None = None
    for value in values:
        if isinstance(value, float):
            return _infinite_product(space, values)
        result = value if result is None else result * value
    return ring.ONE if result is None else result


def _infinite_product(space: Space, values: Sequence[Quantity]) -> Quantity:
    if any(map(is_undefined, values)):
        return nan
    signs = [space.sign(value) for value in values]
    return ring.ZERO if 0 in signs else inf * (-1) ** signs.count(-1)


def divide(space: Space, top: Quantity, bottom: Quantity) -> Quantity:
    if isinstance(bottom, float):
        return nan if isinstance(top, float) or is_undefined(bottom) else ring.ZERO
    if not (sign := space.sign(bottom)):
        return nan
    return top * sign if isinstance(top, float) else quotient(top, bottom)


def power(space: Space, base: Quantity, exponent: Quantity) -> Quantity:
    if is_undefined(base) or is_undefined(exponent):
        return nan
    if isinstance(exponent, float) or not isinstance(exponent := plain(exponent), fmpq):
        raise Unsupported("it has a power whose exponent is not a rational constant")
    top, bottom = int(exponent.p), int(exponent.q)
    if abs(top) > _LARGEST_POWER:
        raise Unsupported("it has a very high power")
    if bottom > 1:
        if (sign := space.sign(base)) < 0:
            return nan
        if sign > 0 and not isinstance(base, float):
            base = _radical(space, base, bottom)
    raised = base ** abs(top) if top else ring.ONE
    return raised if top >= 0 else divide(space, ring.ONE, raised)


def _radical(space: Space, base: Real, degree: int) -> Real:
    if degree > _LARGEST_RADICAL:
        raise Unsupported("it has a power whose exponent is not a simple fraction")
    return calculus.solve(space, ring.GENERATORS[ring.UNKNOWN] ** degree - base)[-1]
