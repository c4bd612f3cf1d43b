"""A real root of a polynomial equation, which may move with the swept variables."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from flint import arb, arb_poly, ctx, fmpq, fmpq_poly

from verify._evaluate.exact import ring
from verify._evaluate.exact.ring import UNKNOWN, Poly
from verify._evaluate.submodels import Memory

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
    def factor(each: Poly) -> Factor:
        coefficients, equation = ring.coefficients(each, slot), ring.renamed(each, {slot: UNKNOWN})
        return Factor(coefficients, tuple(Root(equation, i) for i in range(len(coefficients) - 1)))

    return _FACTORS.get((str(poly), slot), lambda: [factor(each) for each, _ in poly.factor()[1]])


_FACTORS: Memory[list[Factor]] = Memory(512)


def constant_roots(irreducible: fmpq_poly) -> tuple[Root, ...]:
    return _constant_roots(tuple(map(int, irreducible.numer().coeffs())))


@lru_cache(maxsize=512)
def _constant_roots(integers: tuple[int, ...]) -> tuple[Root, ...]:
    poly = fmpq_poly(list(integers))
    equation = ring.in_slot(poly, UNKNOWN)
    return tuple(Root(equation, index) for index in range(len(ring.real_roots(poly, 64))))
