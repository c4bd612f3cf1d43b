"""Algebraic numbers and functions: quotients of polynomials in variables and in real roots.

Arithmetic here is formal. Whoever divides must know that the bottom is not 0, and whoever makes a
`Root` must know that its equation keeps its real roots apart; `Space` does both.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import TypeAlias

from flint import arb, ctx, fmpq

from verify._evaluate.exact import ring
from verify._evaluate.exact.limits import Budget, TooHard
from verify._evaluate.exact.ring import GENERATORS, RING, UNKNOWN, Poly

_UNIT = RING.constant(1)
_LARGEST_NORM = 600


@dataclass(frozen=True, eq=False)
class Root:
    """The real root with this index, counting from the least, of an irreducible equation."""

    equation: Poly
    index: int

    @cached_property
    def name(self) -> tuple[str, int]:
        return str(self.equation / self.equation.leading_coefficient()), self.index

    @cached_property
    def variables(self) -> list[int]:
        return ring.slots(self.equation)[1:]

    @cached_property
    def _moved(self) -> dict[int, Poly]:
        return {}

    def equation_in(self, slot: int) -> Poly:
        if slot not in self._moved:
            self._moved[slot] = ring.renamed(self.equation, {UNKNOWN: slot})
        return self._moved[slot]

    def value(self) -> Surd:
        return Surd(GENERATORS[0], _UNIT, (self,))

    def ball(self, point: Sequence[fmpq], precision: int) -> arb:
        equation = self.equation.subs({slot: point[slot] for slot in self.variables})
        return ring.real_roots(ring.univariate(equation, UNKNOWN), precision)[self.index]


@dataclass(frozen=True, eq=False)
class Surd:
    """`top/bottom`, in which slot i stands for `roots[i]`."""

    top: Poly
    bottom: Poly
    roots: tuple[Root, ...]

    def __add__(self, other: Real) -> Real:
        top, bottom, roots = self._beside(other)
        if bottom == self.bottom:
            return surd(self.top + top, bottom, roots)
        return surd(self.top * bottom + top * self.bottom, self.bottom * bottom, roots)

    def __mul__(self, other: Real) -> Real:
        top, bottom, roots = self._beside(other)
        return surd(self.top * top, self.bottom * bottom, roots)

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

    def _beside(self, other: Real) -> tuple[Poly, Poly, tuple[Root, ...]]:
        """The other's top and bottom, in slots for a list of roots that extends this one's."""
        if not isinstance(other, Surd):
            return _UNIT * other, _UNIT, self.roots
        roots = {root.name: root for root in (*self.roots, *other.roots)}
        if len(roots) > UNKNOWN:
            raise TooHard("it has too many different algebraic numbers")
        moves = {slot: list(roots).index(root.name) for slot, root in enumerate(other.roots)}
        if all(old == new for old, new in moves.items()):
            return other.top, other.bottom, tuple(roots.values())
        top, bottom = ring.renamed(other.top, moves), ring.renamed(other.bottom, moves)
        return top, bottom, tuple(roots.values())


Real: TypeAlias = fmpq | Poly | Surd
"""A finite number, which may depend on the variables that are being swept."""

Quantity: TypeAlias = Real | float
"""The only floats are `inf`, its negative, and `nan` for undefined."""


def surd(top: Poly, bottom: Poly, roots: tuple[Root, ...] = ()) -> Real:
    """The quotient in lowest terms, with only the roots that it needs."""
    for slot, root in enumerate(roots):
        top, bottom = top % root.equation_in(slot), bottom % root.equation_in(slot)
    if not bottom.is_constant():
        common = top.gcd(bottom)
        top, bottom = top / common, bottom / common
    if (scale := bottom.leading_coefficient()) != 1:
        top, bottom = top / scale, bottom / scale
    used = {*ring.slots(top), *ring.slots(bottom)} if roots else set()
    kept = [slot for slot in range(len(roots)) if slot in used]
    if kept and kept[-1] >= len(kept):
        moves = {old: new for new, old in enumerate(kept)}
        top, bottom = ring.renamed(top, moves), ring.renamed(bottom, moves)
    if kept or not bottom.is_one():
        return Surd(top, bottom, tuple(roots[slot] for slot in kept))
    return plain(top)


def plain(value: Real) -> Real:
    """A constant polynomial as a rational."""
    if isinstance(value, Poly) and value.is_constant():
        return value.leading_coefficient() if value else ring.ZERO
    return value


def as_surd(value: Real) -> Surd:
    return value if isinstance(value, Surd) else Surd(_UNIT * value, _UNIT, ())


def quotient(top: Real, bottom: Real) -> Real:
    if isinstance(bottom := plain(bottom), fmpq):
        return top * (1 / bottom)
    divisor = as_surd(bottom)
    return Surd(divisor.bottom, divisor.top, divisor.roots) * top


def variables(value: Quantity) -> set[int]:
    """The slots of the swept variables on which a value depends."""
    if isinstance(value, Poly):
        return set(ring.slots(value))
    if not isinstance(value, Surd):
        return set()
    own = {slot for part in (value.top, value.bottom) for slot in ring.slots(part)}
    return own.difference(range(UNKNOWN + 1)).union(*(root.variables for root in value.roots))


def horner(coefficients: Sequence[Real], at: Real) -> Real:
    result: Real = ring.ZERO
    for coefficient in reversed(coefficients):
        result = result * at + coefficient
    return result


def norm(poly: Poly, roots: Sequence[Root], budget: Budget) -> Poly:
    """A polynomial without the roots that is 0 wherever this one is: the product of conjugates."""
    conjugates = prod(int(root.equation.degrees()[UNKNOWN]) for root in roots)
    if conjugates > _LARGEST_NORM:
        raise TooHard("its algebraic numbers are of too high a degree")
    for slot, root in enumerate(roots):
        if poly.degrees()[slot] > 0:
            poly = resultant(poly, root.equation_in(slot), slot, budget)
    return poly


def resultant(first: Poly, second: Poly, slot: int, budget: Budget) -> Poly:
    """It is paid for in advance, by a bound on its number of terms."""
    ours, theirs = first.degrees(), second.degrees()
    terms = prod(
        int(ours[slot] * their + theirs[slot] * our) + 1
        for other, (our, their) in enumerate(zip(ours, theirs, strict=True))
        if other != slot and (our or their)
    )
    budget.spend(1 + terms * int(min(ours[slot], theirs[slot])) ** 2 // 200)
    return first.resultant(second, slot)


def precisions() -> Iterator[int]:
    yield from (64 << doubling for doubling in range(12))
    raise TooHard("two of its algebraic numbers are too close to tell apart")


def ball(value: Real, point: Sequence[fmpq], precision: int) -> arb:
    """An enclosure of the value, with its variables at `point`. It may be infinitely wide."""
    number = as_surd(value)
    roots = [root.ball(point, precision) for root in number.roots]

    def enclosed(poly: Poly, slot: int = 0) -> arb:
        if slot == len(roots):
            return arb(poly(*point))
        result = arb(0)
        for coefficient in reversed(ring.coefficients(poly, slot)):
            result = result * roots[slot] + enclosed(coefficient, slot + 1)
        return result

    with ctx.workprec(precision):
        top = enclosed(number.top)
        return top if number.bottom.is_one() else top / enclosed(number.bottom)


def enclosures(value: Real, point: Sequence[fmpq]) -> Iterator[tuple[fmpq, fmpq]]:
    """Ever narrower rational bounds on the value at `point`."""
    for precision in precisions():
        if isinstance(value, fmpq):
            yield value, value
        elif isinstance(value, Poly):
            yield (exact := value(*point)), exact
        elif (enclosure := ball(value, point, precision)).is_finite():
            yield ring.ends(enclosure)
