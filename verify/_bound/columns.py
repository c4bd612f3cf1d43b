"""The columns of a program: where a group may have mass, and the moments that this gives."""

from collections.abc import Sequence
from dataclasses import dataclass

from flint import fmpq

from verify._bound import numbers
from verify._bound.integrands import Integrand, rounded
from verify._core.laws import Atom, Shape, Uniform

FAR = -1
_NOTHING = fmpq(0)
_STEEP = 10**12
# The second is for what grows too fast to be computed at the first.
_DISTANCES = 10**130, 10**3
# Boole's rule, which is exact up to the fifth degree.
_QUADRATURE = tuple((fmpq(k, 4), fmpq(w, 90)) for k, w in enumerate((7, 32, 12, 32, 7)))


@dataclass(frozen=True)
class Column:
    """Mass at `x`, just to one `side` of it, or with `width` spread evenly from it. With a `cell`,
    it is the control point that lies on that side of x.

    A `tail` runs from x to infinity on that side. If it is `FAR`, the column is what a vanishing
    mass leaves behind as it escapes. Else it is the Taylor coefficient of that order at x, which is
    the tail's kind of control point: a polynomial curve lies in the cone of its coefficients.
    """

    group: str
    x: fmpq
    side: int = 0
    cell: tuple[fmpq, fmpq] | None = None
    tail: int = 0
    width: fmpq = _NOTHING

    @property
    def is_control(self) -> bool:
        return bool(self.cell) or self.tail > 0

    @property
    def place(self) -> fmpq:
        return self.x + self.side * (self.cell[1] - self.cell[0]) / 3 if self.cell else self.x

    @property
    def shape(self) -> Shape:
        ends = numbers.term(self.x), numbers.term(self.x + self.width)
        return Uniform(*ends) if self.width else Atom(ends[0])

    def entries(self, functions: Sequence[Integrand]) -> list[fmpq] | None:
        """The moments of a unit of it, or None if one of them isn't finite."""
        if self.tail == FAR:
            return self._far(functions)
        if self.tail:
            return _complete([f.coefficient(self.x, self.side, self.tail) for f in functions])
        return self._beside(functions) if self.side else self._at(functions)

    def _at(self, functions: Sequence[Integrand]) -> list[fmpq] | None:
        rule = _QUADRATURE if self.width else ((_NOTHING, fmpq(1)),)
        table = [[f(self.x + at * self.width) for at, _ in rule] for f in functions]
        if any(each is None for line in table for each in line):
            return None
        sums = (sum(w * (x or 0) for (_, w), x in zip(rule, line, strict=True)) for line in table)
        return [rounded(x) if x.q > 10**150 else x for x in map(fmpq, sums)]

    def _beside(self, functions: Sequence[Integrand]) -> list[fmpq] | None:
        limits = [each for f in functions if (each := f.limit(self.x, self.side))]
        if len(limits) < len(functions):
            return None
        step = self.place - self.x
        if self.cell and (steepest := max(abs(slope) for _, slope in limits)) > _STEEP:
            # The tangent is upright, so go along it as far as that integrand moves in the cell.
            index = [abs(slope) for _, slope in limits].index(steepest)
            other = functions[index].limit(self.x + 3 * step, -self.side) or limits[index]
            step = self.side * abs(other[0] - limits[index][0]) / steepest
            return [numbers.near(x + step * slope, numbers.tiny(30)) for x, slope in limits]
        return [x + step * slope for x, slope in limits]

    def _far(self, functions: Sequence[Integrand]) -> list[fmpq] | None:
        for distance in _DISTANCES:
            values = _complete([f(self.x + self.side * distance) for f in functions])
            if values and (size := max(map(abs, values))):
                return [rounded(each / size) for each in values]
        return None


def _complete(values: Sequence[fmpq | None]) -> list[fmpq] | None:
    known = [each for each in values if each is not None]
    return known if len(known) == len(values) else None
