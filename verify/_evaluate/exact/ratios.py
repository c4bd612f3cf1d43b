"""Quotients of polynomials in one variable, and the rational part of their antiderivatives."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

from flint import fmpq, fmpq_mat, fmpq_poly

from verify._evaluate.exact import ring
from verify._evaluate.exact.algebraic import Surd
from verify._evaluate.exact.ring import Poly
from verify._semantics.budget import Unsupported

_UNIT = fmpq_poly([1])
_MOST_DEGREE = 64


@dataclass(frozen=True, slots=True)
class Ratio:
    """In lowest terms, with a monic bottom that is not constant."""

    top: fmpq_poly
    bottom: fmpq_poly

    def __call__(self, at: fmpq) -> fmpq:
        if not (bottom := self.bottom(at)):
            raise Unsupported("one of its laws has a pole")
        return self.top(at) / bottom

    def derivative(self) -> Rational:
        top, bottom = self.top, self.bottom
        return ratio(top.derivative() * bottom - top * bottom.derivative(), bottom * bottom)


Rational: TypeAlias = fmpq_poly | Ratio


def ratio(top: fmpq_poly, bottom: fmpq_poly) -> Rational:
    common = top.gcd(bottom) * bottom[bottom.degree()]
    top, bottom = top // common, bottom // common
    return Ratio(top, bottom) if bottom.degree() else top


def _parts(function: Rational) -> tuple[fmpq_poly, fmpq_poly]:
    return (function.top, function.bottom) if isinstance(function, Ratio) else (function, _UNIT)


def plus(first: Rational, second: Rational) -> Rational:
    (a, b), (c, d) = _parts(first), _parts(second)
    return ratio(a * d + b * c, b * d)


def times(first: Rational, second: Rational) -> Rational:
    if isinstance(first, fmpq_poly) and isinstance(second, fmpq_poly):
        return first * second
    (a, b), (c, d) = _parts(first), _parts(second)
    return ratio(a * c, b * d)


def inverse(function: Rational) -> Rational:
    top, bottom = _parts(function)
    return ratio(bottom, top)


def in_slot(function: Rational, slot: int) -> Poly | Surd:
    if isinstance(function, Ratio):
        return Surd(ring.in_slot(function.top, slot), ring.in_slot(function.bottom, slot), ())
    return ring.in_slot(function, slot)


def antiderivative(top: Poly, bottom: fmpq_poly, slot: int) -> tuple[Poly, Poly, Poly]:
    """(a, b, rest) such that a/b is an antiderivative of top/bottom if `rest` is 0. If it isn't,
    every antiderivative has a logarithm or an arctangent. The bottom is monic."""
    if bottom.degree() > _MOST_DEGREE:
        raise Unsupported("it integrates a quotient of very high degree")
    key = tuple((int(each.p), int(each.q)) for each in bottom.coeffs())
    whole = rest = ring.UNIT * 0
    for power, coefficient in enumerate(ring.coefficients(top, slot)):
        if coefficient:
            own, left = _reduced(key, power, slot)
            whole, rest = whole + coefficient * own, rest + coefficient * left
    return whole, ring.in_slot(_system(key)[1], slot), rest


_Key: TypeAlias = tuple[tuple[int, int], ...]


@lru_cache(maxsize=2048)
def _reduced(key: _Key, power: int, slot: int) -> tuple[Poly, Poly]:
    """Ostrogradsky's a and rest for one power of the variable over the bottom."""
    bottom, repeated, solver = _system(key)
    quotient, proper = divmod(_UNIT.left_shift(power), bottom)
    size, count = bottom.degree(), repeated.degree()
    found = (solver * fmpq_mat(size, 1, [proper[k] for k in range(size)])).entries()
    own = fmpq_poly(found[:count]) + quotient.integral() * repeated
    return ring.in_slot(own, slot), ring.in_slot(fmpq_poly(found[count:]), slot)


@lru_cache(maxsize=256)
def _system(key: _Key) -> tuple[fmpq_poly, fmpq_poly, fmpq_mat]:
    """The bottom d, its repeated part b, and the map from a proper top p to the coefficients of
    a and r in p/d = (a/b)' + r/(d/b)."""
    bottom = fmpq_poly([fmpq(*each) for each in key])
    repeated = bottom.gcd(bottom.derivative())
    simple = bottom // repeated
    drag = repeated.derivative() * simple // repeated
    size = bottom.degree()
    powers = [_UNIT.left_shift(k) for k in range(size)]
    columns = [each.derivative() * simple - each * drag for each in powers[: repeated.degree()]]
    columns += [each * repeated for each in powers[: simple.degree()]]
    matrix = fmpq_mat(size, size, [each[k] for k in range(size) for each in columns])
    return bottom, repeated, matrix.inv()
