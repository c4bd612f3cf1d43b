"""Polynomials over the rationals, in one ring for the whole interpreter.

A variable is known by its slot. The first slots stand for algebraic roots, the next for the unknown
of a root's own equation, and the rest for bound variables, innermost first. The order is
lexicographic, so a remainder eliminates a root's high powers, or an inner variable.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate
from typing import Any, TypeAlias

from flint import arb, ctx, fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpq_poly, fmpz, fmpz_poly

from verify._core.terms import Add, Mul, Num, Pow, Term, Var
from verify._evaluate.exact import ring

_LARGEST_POWER = 200
Poly: TypeAlias = fmpq_mpoly
End: TypeAlias = fmpq | float
"""The end of an interval, which is a float if it is infinite."""

UNKNOWN = 5
OUTERMOST = 11
RING = fmpq_mpoly_ctx.get(("x", OUTERMOST + 1), "lex")
GENERATORS = RING.gens()
_ratio = lru_cache(maxsize=1024)(fmpq)
ZERO, ONE, UNIT = _ratio(0, 1), _ratio(1, 1), RING.constant(1)
_SHIFT = fmpz_poly([1, 1])


def rational(number: Fraction) -> fmpq:
    return _ratio(*number.as_integer_ratio())


def end(number: Fraction | float) -> End:
    return number if isinstance(number, float) else rational(number)


def is_before(first: End, second: End) -> bool:
    if isinstance(first, float):
        return first < (second if isinstance(second, float) else 0)
    return second > 0 if isinstance(second, float) else first < second


@lru_cache(maxsize=1024)
def number(term: Num) -> fmpq:
    return rational(term.value)


def fraction(number: fmpq) -> Fraction:
    return Fraction(int(number.p), int(number.q))


def sign_of(number: fmpq) -> int:
    top = number.p
    return 1 if top > 0 else -1 if top else 0


def innermost(poly: Poly) -> tuple[int, int]:
    """The first slot of a polynomial that is not constant, and its degree there."""
    for slot, degree in enumerate(poly.monomial(0)):
        if degree:
            return slot, int(degree)
    raise ValueError("a constant has no variable")


def slots(poly: Poly) -> list[int]:
    return [slot for slot, degree in enumerate(poly.degrees()) if degree] if poly else []


def coefficients(poly: Poly, slot: int) -> list[Poly]:
    """The polynomial's coefficients in one variable, lowest power first."""
    found = []
    while poly:
        poly, rest = divmod(poly, GENERATORS[slot])
        found.append(rest)
    return found


def height(poly: Poly) -> int:
    """The length in bits of the longest coefficient."""
    return max(map(fmpq.height_bits, poly.coeffs()))


def put(poly: Poly, values: dict[int, fmpq]) -> Poly:
    return poly.subs(dict(values.items())) if values else poly


def renamed(poly: Poly, moves: dict[int, int]) -> Poly:
    if poly.is_constant() or all(old == new for old, new in moves.items()):
        return poly
    return poly.compose(*[GENERATORS[moves.get(slot, slot)] for slot in range(OUTERMOST + 1)])


def univariate(poly: Poly, slot: int) -> fmpq_poly:
    """A polynomial whose only variable is `slot`."""
    terms = poly.coeffs()
    if len(terms) == poly.total_degree() + 1:
        return fmpq_poly(terms[::-1])
    dense = [ZERO] * (int(poly.total_degree()) + 1)
    for powers, coefficient in zip(poly.monoms(), terms, strict=True):
        dense[powers[slot]] = coefficient
    return fmpq_poly(dense)


def in_slot(poly: fmpq_poly, slot: int) -> Poly:
    result = RING.constant(0)
    for coefficient in reversed(poly.coeffs()):
        result = result * GENERATORS[slot] + coefficient
    return result


def common_sign(numbers: Sequence[fmpz] | Sequence[fmpq]) -> int:
    """The sign that all the numbers other than 0 share; 0 if they don't share one."""
    return 1 if min(numbers) >= 0 else -1 if max(numbers) <= 0 else 0


def evident_sign(poly: fmpq_poly, lower: fmpq, upper: fmpq) -> int:
    """The sign of a polynomial on an open interval, if Descartes' rule shows that it has
    no root there. Otherwise 0."""
    if poly.degree() < 1:
        return sign_of(poly[0])
    on_unit = poly(fmpq_poly([lower, upper - lower])).numer().coeffs()
    # The partial sums, the last for ever, are the series of q(x)/(1 - x). They often settle it.
    sums = [*accumulate(on_unit)]
    if (sign := common_sign(sums)) or sums[0] * sums[-1] < 0:
        return sign
    return common_sign(fmpz_poly(on_unit[::-1])(_SHIFT).coeffs())


def real_roots(poly: fmpq_poly, precision: int) -> tuple[arb, ...]:
    """Disjoint balls around the real roots of a square-free polynomial, in rising order."""
    return _real_roots(tuple(map(int, poly.numer().coeffs())), precision)


@lru_cache(maxsize=512)
def _real_roots(integers: tuple[int, ...], precision: int) -> tuple[arb, ...]:
    with ctx.workprec(precision):
        roots: list[Any] = fmpz_poly(list(integers)).complex_roots()
    return tuple(sorted((root.real for root, _ in roots if root.imag.is_zero()), key=arb.mid))


def ends(ball: arb) -> tuple[fmpq, fmpq]:
    """The ends of a finite ball, exactly."""
    middle, radius = _dyadic(ball.mid()), _dyadic(ball.rad())
    return middle - radius, middle + radius


def _dyadic(number: arb) -> fmpq:
    mantissa, exponent = number.man_exp()
    return fmpq(mantissa) * fmpq(2) ** int(exponent)


X = fmpq_poly([0, 1])


def polynomial(term: Term, variable: str) -> fmpq_poly | None:
    """The term, if it is written as a polynomial in this variable alone."""
    if not isinstance(term, Add):
        return _summand(term, variable)
    total = None
    for part in term.terms:
        if (poly := _summand(part, variable)) is None:
            return None
        total = poly if total is None else total + poly
    return total


@lru_cache(maxsize=4096)
def _summand(term: Term, variable: str) -> fmpq_poly | None:
    """A term of a sum as a polynomial. It is cached, since terms recur more often than sums."""
    match term:
        case Mul(factors):
            product = None
            for factor in factors:
                if (poly := polynomial(factor, variable)) is None:
                    return None
                product = poly if product is None else product * poly
            return product
        case Num():
            return fmpq_poly([ring.number(term)])
        case Var(name) if name == variable:
            return X
        case Pow(base, Num(n)) if n.denominator == 1 and 0 <= n <= _LARGEST_POWER:
            poly = polynomial(base, variable)
            return None if poly is None else poly**n.numerator
        case Add():
            return polynomial(term, variable)
    return None
