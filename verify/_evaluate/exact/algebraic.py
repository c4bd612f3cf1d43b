"""Algebraic numbers and functions: quotients of polynomials in variables and in real roots.

Arithmetic here is formal. Whoever divides must know that the bottom is not 0, and whoever makes a
`Root` must know that its equation keeps its roots apart; `Space` does both.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import TypeAlias

from flint import arb, ctx, fmpq

from verify._evaluate.exact import ring
from verify._evaluate.exact.ring import GENERATORS, UNIT, UNKNOWN, Poly
from verify._evaluate.exact.roots import Root
from verify._semantics.budget import Budget, Exhausted

_ORIGIN = [ring.ZERO] * len(GENERATORS)


@dataclass(frozen=True, eq=False)
class Surd:
    """`top/bottom`, in which slot i stands for `roots[i]`. A root's parent comes after it."""

    top: Poly
    bottom: Poly
    roots: tuple[Root, ...]

    @staticmethod
    def of(root: Root) -> Surd:
        return Surd(GENERATORS[0], UNIT, (root, root.parent) if root.parent else (root,))

    @cached_property
    def variables(self) -> frozenset[int]:
        own = {
            slot for part in (self.top, self.bottom) for slot in ring.slots(part) if slot > UNKNOWN
        }
        return frozenset(own.union(*(root.variables for root in self.roots)))

    @cached_property
    def bounds(self) -> tuple[fmpq, fmpq]:
        """Rationals on either side of a constant."""
        return next(_enclosures(self, _ORIGIN))

    def __add__(self, other: Real) -> Real:
        if not isinstance(other, Surd):
            return Surd(self.top + self.bottom * other, self.bottom, self.roots)
        first, second = _together(self, other)
        if first.bottom == second.bottom:
            return surd(first.top + second.top, first.bottom, first.roots)
        top = first.top * second.bottom + second.top * first.bottom
        return surd(top, first.bottom * second.bottom, first.roots)

    def __mul__(self, other: Real) -> Real:
        if not isinstance(other, Surd):
            if other and (isinstance(other, fmpq) or self.bottom.is_one()):
                return Surd(self.top * other, self.bottom, self.roots)
            return surd(self.top * other, self.bottom, self.roots)
        first, second = _together(self, other)
        return surd(first.top * second.top, first.bottom * second.bottom, first.roots)

    def __neg__(self) -> Surd:
        return Surd(-self.top, self.bottom, self.roots)

    def __sub__(self, other: Real) -> Real:
        return self + -other

    def __rsub__(self, other: Real) -> Real:
        return -self + other

    def __pow__(self, exponent: int) -> Real:
        return surd(self.top**exponent, self.bottom**exponent, self.roots)

    __radd__ = __add__
    __rmul__ = __mul__


Real: TypeAlias = fmpq | Poly | Surd
"""A finite number, which may depend on the variables that are being swept."""

Quantity: TypeAlias = Real | float
"""The only floats are `inf`, its negative, and `nan` for undefined."""


def _together(first: Surd, second: Surd) -> tuple[Surd, Surd]:
    """Both, written over the same roots."""
    if first.roots == second.roots:
        return first, second
    distinct = {root.name: root for root in (*first.roots, *second.roots)}
    if len(distinct) > UNKNOWN:
        raise Exhausted("it has too many different algebraic numbers")
    roots = tuple(sorted(distinct.values(), key=lambda root: root.parent is None))
    return _over(first, roots), _over(second, roots)


def _over(value: Surd, roots: tuple[Root, ...]) -> Surd:
    new = {root.name: slot for slot, root in enumerate(roots)}
    moves = {old: new.get(root.name, old) for old, root in enumerate(value.roots)}
    return Surd(ring.renamed(value.top, moves), ring.renamed(value.bottom, moves), roots)


def surd(top: Poly, bottom: Poly, roots: tuple[Root, ...] = ()) -> Real:
    """The quotient in lowest terms, with only the roots that it needs."""
    is_whole = bottom.is_one()
    for slot, root in enumerate(roots):
        equation = root.equation_among(roots, slot)
        top, bottom = top % equation, bottom if is_whole else bottom % equation
    if not is_whole:
        common = top.gcd(bottom)
        common = common * (bottom / common).leading_coefficient()
        top, bottom = top / common, bottom / common
    value = Surd(top, bottom, roots)
    if roots:
        degrees = top.degrees() if is_whole else [*map(max, top.degrees(), bottom.degrees())]
        used = [root for slot, root in enumerate(roots) if degrees[slot] > 0]
        if len(used) < len(roots):
            names = {each.name for root in used for each in (root, root.parent) if each}
            value = _over(value, tuple(root for root in roots if root.name in names))
    return value if value.roots or not bottom.is_one() else plain(top)


def plain(value: Real) -> Real:
    """A constant polynomial as a rational."""
    if isinstance(value, Poly) and value.is_constant():
        return value.leading_coefficient() if value else ring.ZERO
    return value


def as_surd(value: Real) -> Surd:
    return value if isinstance(value, Surd) else Surd(UNIT * value, UNIT, ())


def quotient(top: Real, bottom: Real) -> Real:
    if isinstance(bottom := plain(bottom), fmpq):
        return top * (1 / bottom)
    divisor = as_surd(bottom)
    return Surd(divisor.bottom, divisor.top, divisor.roots) * as_surd(top)


def variables(value: Quantity) -> frozenset[int]:
    """The slots of the swept variables on which a value depends."""
    if isinstance(value, Poly):
        return frozenset(ring.slots(value))
    return value.variables if isinstance(value, Surd) else frozenset()


def horner(coefficients: Sequence[Real], at: Real) -> Real:
    result: Real = ring.ZERO
    for coefficient in reversed(coefficients):
        result = result * at + coefficient
    return result


def without_first(poly: Poly, roots: tuple[Root, ...], budget: Budget) -> Real:
    """The product of the polynomial's values at all the conjugates of the first root, up to a
    factor that is not 0."""
    equation = roots[0].equation_among(roots, 0)
    if (constant := poly - GENERATORS[0]).is_constant():
        return surd(equation.subs({0: -constant(*_ORIGIN)}), UNIT, roots)
    budget.spend(resultant_steps(poly, equation, 0))
    return surd(poly.resultant(equation, 0), UNIT, roots)


def norm(poly: Poly, roots: tuple[Root, ...], budget: Budget) -> Poly:
    """A polynomial without the roots that is 0 wherever this one is."""
    value = as_surd(surd(poly, UNIT, roots))
    while value.roots:
        value = as_surd(without_first(value.top, value.roots, budget))
    return value.top


def resultant_steps(first: Poly, second: Poly, slot: int) -> int:
    """A resultant is paid for in advance, by bounds on its number of terms and their length."""
    ours, theirs = ([*map(int, each.degrees())] for each in (first, second))
    terms = prod(
        ours[slot] * their + theirs[slot] * our + 1
        for other, (our, their) in enumerate(zip(ours, theirs, strict=True))
        if other != slot
    )
    bits = theirs[slot] * ring.height(first) + ours[slot] * ring.height(second)
    return 1 + terms * min(ours[slot], theirs[slot]) ** 2 * (256 + bits) // 50_000


def precisions() -> Iterator[int]:
    yield from (64 << doubling for doubling in range(10))
    raise Exhausted("two of its algebraic numbers are too close to tell apart")


def ball(value: Surd, point: Sequence[fmpq], precision: int) -> arb:
    """An enclosure of the value, with its variables at `point`. It may be infinitely wide."""
    roots = [root.ball(point, precision) for root in value.roots]

    def enclosed(poly: Poly, slot: int = 0) -> arb:
        if slot == len(roots):
            return arb(poly(*point))
        result = arb(0)
        for coefficient in reversed(ring.coefficients(poly, slot)):
            result = result * roots[slot] + enclosed(coefficient, slot + 1)
        return result

    with ctx.workprec(precision):
        top = enclosed(value.top)
        return top if value.bottom.is_one() else top / enclosed(value.bottom)


def enclosures(value: Real, point: Sequence[fmpq]) -> Iterator[tuple[fmpq, fmpq]]:
    """Ever narrower rational bounds on the value at `point`."""
    if isinstance(value, Surd) and value.roots:
        if not value.variables:
            yield value.bounds
        yield from _enclosures(value, point)
    exact = value if isinstance(value, fmpq) else as_surd(value).top(*point)
    if isinstance(value, Surd):
        exact = exact / value.bottom(*point)
    yield from ((exact, exact) for _ in precisions())


def _enclosures(value: Surd, point: Sequence[fmpq]) -> Iterator[tuple[fmpq, fmpq]]:
    balls = (ball(value, point, precision) for precision in precisions())
    return (ring.ends(each) for each in balls if each.is_finite())
