"""Exact numbers as enclosures and as constants in the language, and simple fractions in cells."""

from contextlib import suppress
from fractions import Fraction
from math import inf, nan
from typing import Any

from flint import fmpq, fmpq_poly, fmpz

from verify._core import build
from verify._core.evidence import Value
from verify._core.terms import Num, Sup, Term, Var
from verify._evaluate.exact import algebraic, ring
from verify._evaluate.exact.algebraic import Quantity, Real, Surd, plain
from verify._evaluate.exact.decomposition import Cell, Space
from verify._evaluate.exact.ring import GENERATORS, UNKNOWN
from verify._evaluate.rationals import simplest
from verify._semantics.budget import Exhausted

_X = Var("x")


def enclosed(space: Space, number: Quantity, digits: int = 15) -> Value:
    """A defined constant, to this many significant digits."""
    if isinstance(number, float):
        return Value(number, number, build.OO if number > 0 else build.neg(build.OO))
    exact = None
    with suppress(Exhausted):
        exact = written(space, number) if space.sign(number) else build.ZERO
    if isinstance(exact, Num):
        return Value(exact.value, exact.value, exact)
    bounds = algebraic.enclosures(number, space.point)
    low, high = next((a, b) for a, b in bounds if (b - a) * 10 ** (digits + 2) <= abs(a))
    return Value(ring.fraction(low), ring.fraction(high), exact)


def roughly(space: Space, number: Real) -> float:
    """A float near a constant, or `nan` if it is too large for one."""
    if not isinstance(number, fmpq):
        bounds = algebraic.enclosures(number, space.point)
        number = next(a for a, b in bounds if (b - a) * 10**12 <= 1 + abs(a))
    with suppress(OverflowError):
        return int(number.p) / int(number.q)
    return nan


def written(space: Space, number: Real) -> Term:
    """A fraction if it is one, else with a square root if that will do, else as a bound."""
    if not isinstance(number := plain(number), Surd):
        assert isinstance(number, fmpq)
        return Num(ring.fraction(number))
    equation, index = _minimal(space, number)
    match [int(each) for each in equation.numer().coeffs()]:
        case [constant, slope]:
            return build.num(-constant, slope)
        case [c, b, a]:
            outside, inside = _square_part(b * b - 4 * a * c)
            radical = build.power(build.num(inside), build.HALF)
            multiple = build.num(outside if index else -outside, 2 * a)
            return build.add(build.num(-b, 2 * a), build.mul(multiple, radical))
    return _as_bound(equation, index)


def _minimal(space: Space, number: Surd) -> tuple[fmpq_poly, int]:
    """The number's irreducible equation, and which of its real roots the number is."""
    norm = algebraic.norm(
        GENERATORS[UNKNOWN] * number.bottom - number.top, number.roots, space.budget
    )
    if not norm:
        raise Exhausted("a conjugate of one of its numbers is 0/0")
    factors = [factor for factor, _ in ring.univariate(norm, UNKNOWN).factor()[1]]
    for precision in algebraic.precisions():
        ball = algebraic.ball(number, space.point, precision)
        near = [
            (factor, index)
            for factor in factors
            for index, root in enumerate(ring.real_roots(factor, precision))
            if root.overlaps(ball)
        ]
        if len(near) == 1:
            break
    return near[0]


def _square_part(number: int) -> tuple[int, int]:
    """(a, b) with number = a^2*b, as far as small primes show."""
    outside = 1
    for prime, power in fmpz(number).factor_smooth(16):
        outside *= int(prime) ** (power // 2)
    return outside, number // outside**2


def _as_bound(equation: fmpq_poly, index: int) -> Term:
    """The end of the part of an interval, with no other root in it, where a polynomial is <= 0."""
    roots = [[*map(ring.fraction, ring.ends(ball))] for ball in ring.real_roots(equation, 64)]
    before = roots[index - 1][1] if index else -inf
    after = roots[index + 1][0] if index + 1 < len(roots) else inf
    low, high = roots[index]
    lower, upper = simplest(max(before, low - 1), low), simplest(high, min(after, high + 1))
    sign = ring.sign_of(equation(ring.rational(upper)))
    terms = [
        build.mul(
            Num(Fraction(sign * int(each))), build.power(_X, build.num(k)) if k else build.ONE
        )
        for k, each in enumerate(equation.numer().coeffs())
    ]
    inside = build.between(Num(lower), _X, Num(upper))
    return Sup(
        "x", build.all_of([inside, build.compare("<=", build.add(*terms[::-1]), build.ZERO)])
    )


def simplest_in(space: Space, cell: Cell[Any]) -> Real:
    """The fraction with the least denominator in a cell, or the point that the cell is."""
    if cell.is_point:
        assert not isinstance(cell.lower, float)
        return plain(cell.lower)
    start, stop = map(ring.fraction, space.gap(cell.lower, cell.upper))
    lower = -inf if isinstance(cell.lower, float) else start
    return ring.rational(simplest(lower, inf if isinstance(cell.upper, float) else stop))
