"""Algebraic numbers and functions: quotients of polynomials in variables and in real roots.

Arithmetic here is formal. Whoever divides must know that the bottom is not 0, and whoever makes a
`Root` must know that its equation keeps its roots apart; `Space` does both.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from math import prod
from typing import TypeAlias

from flint import arb, arb_poly, ctx, fmpq, fmpq_poly

from verify._evaluate.exact import ring
from verify._evaluate.exact.ring import GENERATORS, UNIT, UNKNOWN, Poly
from verify._semantics.budget import Budget, Exhausted

_BALLS_KEPT = 16


@dataclass(frozen=True, eq=False)
class Root:
    """The real root with this index, counting from the least, of an equation in the unknown whose
    roots are simple and whose leading coefficient is not 0.

    The equation is irreducible, unless there is a `parent`: an algebraic number, in slot 0, that
    was put in for its one variable. Such a tower keeps the degrees far smaller.
    """

    equation: Poly
    index: int
    parent: Root | None = None
    _moved: dict[tuple[int, int], Poly] = field(default_factory=dict)
    _balls: dict[tuple[int, ...], arb] = field(default_factory=dict)

    @cached_property
    def name(self) -> Hashable:
        monic = self.equation / self.equation.leading_coefficient()
        return str(monic), self.index, self.parent and self.parent.name

    @cached_property
    def variables(self) -> list[int]:
        return [slot for slot in ring.slots(self.equation) if slot > UNKNOWN]

    @cached_property
    def repeats(self) -> Poly:
        """A polynomial that is 0 where roots meet or escape to infinity."""
        return self.equation.resultant(self.equation.derivative(UNKNOWN), UNKNOWN)

    def equation_among(self, roots: Sequence[Root], slot: int) -> Poly:
        """The equation that this root meets, when it stands in `slot` among these."""
        names = [root.name for root in roots] if self.parent else []
        key = slot, names.index(self.parent.name) if self.parent else 0
        if key not in self._moved:
            self._moved[key] = ring.renamed(self.equation, {UNKNOWN: slot, 0: key[1]})
        return self._moved[key]

    def ball(self, point: Sequence[fmpq], precision: int) -> arb:
        """An enclosure of the root with its variables at `point`. It may be infinitely wide."""
        values = {slot: point[slot] for slot in self.variables}
        key = precision, *(int(part) for each in values.values() for part in (each.p, each.q))
        if (found := self._balls.get(key)) is None:
            if len(self._balls) > _BALLS_KEPT:
                self._balls.clear()
            found = (
                self._over(self.parent, precision) if self.parent else self._at(values, precision)
            )
            self._balls[key] = found
        return found

    def real_count(self, point: Sequence[fmpq]) -> int:
        """How many real roots its equation has at a point."""
        return len(self._all({slot: point[slot] for slot in self.variables}, 64))

    def _all(self, values: dict[int, fmpq], precision: int) -> tuple[arb, ...]:
        return ring.real_roots(ring.univariate(ring.put(self.equation, values), UNKNOWN), precision)

    def _at(self, values: dict[int, fmpq], precision: int) -> arb:
        return self._all(values, precision)[self.index]

    def _over(self, parent: Root, precision: int) -> arb:
        """Across the parent's ball the root is continuous, so it stays between two values at which
        the equation is never 0."""
        around = parent.ball((), 2 * precision)

        def is_never_zero(poly: Poly) -> bool:
            return bool(arb_poly(ring.univariate(poly, 0))(around) != 0)

        with ctx.workprec(2 * precision):
            if is_never_zero(self.repeats):
                near = self._at({0: ring.ends(around)[0]}, 2 * precision)
                wider = near + arb(0, fmpq(1, 2**precision))
                if all(
                    is_never_zero(self.equation.subs({UNKNOWN: end})) for end in ring.ends(wider)
                ):
                    return wider
        return arb("nan")


@dataclass(frozen=True)
class Factor:
    """An irreducible factor, by its coefficients in one variable, with all the roots in that
    variable that may be real."""

    coefficients: list[Poly]
    roots: tuple[Root, ...]


def factors(poly: Poly, slot: int) -> list[Factor]:
    return _factors(str(poly), slot)


@lru_cache(maxsize=512)
def _factors(printed: str, slot: int) -> list[Factor]:
    """FLINT's polynomials have no hash, so the key is the polynomial's text."""

    def factor(each: Poly) -> Factor:
        coefficients, equation = ring.coefficients(each, slot), ring.renamed(each, {slot: UNKNOWN})
        return Factor(coefficients, tuple(Root(equation, i) for i in range(len(coefficients) - 1)))

    return [factor(each) for each, _ in Poly(printed, ring.RING).factor()[1]]


def constant_roots(irreducible: fmpq_poly) -> tuple[Root, ...]:
    return _constant_roots(tuple(map(int, irreducible.numer().coeffs())))


@lru_cache(maxsize=512)
def _constant_roots(integers: tuple[int, ...]) -> tuple[Root, ...]:
    poly = fmpq_poly(list(integers))
    equation = ring.in_slot(poly, UNKNOWN)
    return tuple(Root(equation, index) for index in range(len(ring.real_roots(poly, 64))))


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
    """The steps to charge for a resultant, from bounds on its number of terms and their length."""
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
