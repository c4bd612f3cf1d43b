"""Fractions for the search: the values of constants, and the plain numbers that are near them."""

from fractions import Fraction
from functools import lru_cache

from flint import fmpq

from verify._core.evidence import Value
from verify._core.model import Model
from verify._core.terms import Num, Term
from verify._evaluate import value
from verify._evaluate.rationals import simplest_ratio

DIGITS = 70
"""Of a number that isn't rational."""


def tiny(digits: int) -> fmpq:
    return fmpq(1, 10**digits)


def fraction(x: fmpq) -> Fraction:
    return Fraction(int(x.p), int(x.q))


def term(x: fmpq) -> Num:
    return Num(fraction(x))


def rational(x: Fraction) -> fmpq:
    return fmpq(x.numerator, x.denominator)


def number(constant: Term, model: Model, digits: int = DIGITS) -> fmpq | None:
    """The value or a fraction very near it, and None unless it is finite."""
    if isinstance(constant, Num):
        return rational(constant.value)
    return _number(constant, model, digits)


@lru_cache(maxsize=1024)
def _number(constant: Term, model: Model, digits: int) -> fmpq | None:
    match value(constant, model, digits=digits):
        case Value(exact=Num(x)) | Value(Fraction() as x, Fraction()):
            return rational(x)
    return None


def between(lower: fmpq, upper: fmpq) -> fmpq:
    """The fraction with the least denominator strictly between two others. Where that leaves a
    choice it is 0, or else a round number near the middle."""
    if (room := upper - lower) > 2 and not lower < 0 < upper:
        step = 10 ** (len(str((room / 2).floor())) - 1)
        return fmpq(((lower + upper) / (2 * step) + fmpq(1, 2)).floor() * step)
    return fmpq(*simplest_ratio(int(lower.p), int(lower.q), int(upper.p), int(upper.q)))


def near(x: fmpq, distance: fmpq) -> fmpq:
    return between(x - distance, x + distance)


def recognised(x: fmpq, digits: int) -> fmpq | None:
    """The fraction that a number stands for, if it agrees to far more digits than chance allows."""
    plain = near(x, tiny(digits))
    return plain if plain.q**2 * 10**4 <= 10**digits else None
