"""The sign of a value at a sample point, and what must be watched for it to stay the same."""

from __future__ import annotations

from dataclasses import dataclass, field

from flint import fmpq

from verify._evaluate.exact import algebraic, ring
from verify._evaluate.exact.algebraic import Quantity, Real, Surd
from verify._evaluate.exact.ring import GENERATORS, OUTERMOST, UNKNOWN, Poly
from verify._evaluate.exact.roots import Root
from verify._semantics.budget import Budget


@dataclass(slots=True)
class Frame:
    """A variable between two ends, and so between two rationals where those are known. The cell
    around its sample ends at any of the `cuts`, and at any root of a `watched` polynomial."""

    slot: int
    lower: Quantity
    upper: Quantity
    floor: fmpq | None
    ceiling: fmpq | None
    watched: list[Poly] = field(default_factory=list)
    cuts: list[Real] = field(default_factory=list)

    def cut(self, at: Real, side: int) -> int:
        """Note that the sample is on one side of a point, if it is."""
        if side and not any(at is each for each in self.cuts):
            self.cuts.append(at)
        return side


class OnBoundary(Exception):
    """The sample of a variable is a root of a watched polynomial, so it stands for no cell."""

    def __init__(self, slot: int, poly: Poly) -> None:
        self.slot, self.poly = slot, poly


class Signs:
    """The variables that are being swept, with their samples."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.point = [ring.ZERO] * (OUTERMOST + 1)
        self._frames: dict[int, Frame] = {}
        self._by_symbol: dict[int, Frame] = {}

    @property
    def slot(self) -> int:
        """The slot of the next variable to be swept, in which a sweep's results are written."""
        return OUTERMOST - len(self._frames)

    def sign(self, value: Quantity) -> int:
        """The sign of a defined value, which is the same all over the cell being found."""
        if isinstance(value, fmpq):
            return ring.sign_of(value)
        if isinstance(value, Poly):
            return self._polynomial_sign(value)
        if isinstance(value, float):
            return 1 if value > 0 else -1
        top = self._algebraic_sign(value.top, value.roots)
        return (
            top if value.bottom.is_one() else top * self._algebraic_sign(value.bottom, value.roots)
        )

    def compare(self, left: Quantity, right: Quantity) -> int:
        """The sign of `left - right`, for defined values. Equal infinities give 0."""
        if left is right:
            return 0
        if isinstance(left, float) or isinstance(right, float):
            first, second = (each if isinstance(each, float) else 0 for each in (left, right))
            return (first > second) - (first < second)
        if isinstance(left, fmpq) and isinstance(right, fmpq):
            return 1 if left > right else -1 if left != right else 0
        return self._evident(left, right) or -self._evident(right, left) or self.sign(left - right)

    def _evident(self, value: Real, other: Real) -> int:
        """The sign of `value - other` if it can be had without arithmetic, and otherwise 0."""
        if isinstance(other, fmpq):
            low = high = other
        elif isinstance(other, Surd) and not other.variables:
            low, high = other.bounds
        else:
            return self._against_outer(value, other)
        if isinstance(value, Surd) and not value.variables:
            return 1 if value.bounds[0] > high else -1 if value.bounds[1] < low else 0
        if (frame := self._by_symbol.get(id(value))) is None:
            return 0
        if other is frame.lower or (frame.floor is not None and high <= frame.floor):
            return 1
        if other is frame.upper or (frame.ceiling is not None and low >= frame.ceiling):
            return -1
        sample = self.point[frame.slot]
        return frame.cut(other, 1 if high < sample else -1 if low > sample else 0)

    def _against_outer(self, value: Real, other: Real) -> int:
        if (frame := self._by_symbol.get(id(value))) is None:
            return 0
        if other is frame.lower or other is frame.upper:
            return 1 if other is frame.lower else -1
        if (outer := self._by_symbol.get(id(other))) and outer.slot > frame.slot:
            return frame.cut(other, ring.sign_of(self.point[frame.slot] - self.point[outer.slot]))
        return 0

    def _polynomial_sign(self, poly: Poly) -> int:
        if (degree := poly.total_degree()) < 1:
            return ring.sign_of(poly.leading_coefficient()) if poly else 0
        if degree > 1 and (evident := self._certified_sign(poly)):
            return evident
        slot, _ = ring.innermost(poly)
        if not (sign := ring.sign_of(poly(*self.point))):
            raise OnBoundary(slot, poly)
        if poly not in (watched := self._frames[slot].watched):
            watched.append(poly)
        return sign

    def _certified_sign(self, poly: Poly) -> int:
        """Map each variable's interval onto (0, oo), and look for coefficients of one sign."""
        used = ring.slots(poly)
        frame = self._frames[used[0]]
        if len(used) == 1 and frame.floor is not None and frame.ceiling is not None:
            return ring.evident_sign(ring.univariate(poly, used[0]), frame.floor, frame.ceiling)
        for slot in range(used[0], OUTERMOST + 1):
            if len(coefficients := ring.coefficients(poly, slot)) < 2:
                continue
            frame, symbol = self._frames[slot], GENERATORS[slot]
            lower = frame.lower if isinstance(frame.lower, Poly) else frame.floor
            upper = frame.upper if isinstance(frame.upper, Poly) else frame.ceiling
            if lower is None or upper is None or len(poly) > 400:
                return 0
            top, bottom = lower + upper * symbol, symbol + 1
            poly, power = coefficients.pop(), bottom
            for coefficient in reversed(coefficients):
                poly, power = poly * top + coefficient * power, power * bottom
        return ring.common_sign(poly.coeffs()) if poly else 0

    def _algebraic_sign(self, poly: Poly, roots: tuple[Root, ...]) -> int:
        value = algebraic.surd(poly, ring.UNIT, roots)
        if not isinstance(value, Surd):
            return self.sign(value)
        self.budget.spend(2 + len(poly) // 10)
        if not value.variables and (value.bounds[0] > 0 or value.bounds[1] < 0):
            return ring.sign_of(value.bounds[0])
        conjugates = algebraic.without_first(value.top, value.roots, self.budget)
        least = ring.ZERO if self.sign(conjugates) else self._least_size(value)
        for low, high in algebraic.enclosures(value, self.point):
            if low > 0 or high < 0:
                return ring.sign_of(low)
            if -least < low and high < least:
                break
        return 0

    def _least_size(self, value: Surd) -> fmpq:
        """A bound that the value, unless it is 0, exceeds in size at the sample.

        The value is a root of z^k*M(z). While M(0) is not 0, it can't pass between 0 and a root
        of M, so it is 0 either all over the cell or nowhere in it. The bound is Cauchy's.
        """
        shifted = GENERATORS[UNKNOWN] - value.top
        equation = algebraic.as_surd(algebraic.without_first(shifted, value.roots, self.budget))
        coefficients = [
            algebraic.surd(each, ring.UNIT, equation.roots)
            for each in ring.coefficients(equation.top, UNKNOWN)
        ]
        lowest = algebraic.enclosures(next(filter(self.sign, coefficients)), self.point)
        size = next(min(abs(low), abs(high)) for low, high in lowest if low > 0 or high < 0)
        ends = (
            end for each in coefficients for end in next(algebraic.enclosures(each, self.point))
        )
        return size / (size + max(map(abs, ends)))
