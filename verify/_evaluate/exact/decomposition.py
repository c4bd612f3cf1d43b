"""Cylindrical decomposition, found by watching a computation.

To sweep a variable over an interval, the computation is run once with the variable as a symbol.
Each sign that it asks for is read at a sample point, and the polynomial is *watched*. The result is
then right on the whole cell around the sample in which no watched polynomial has a root. The rest
of the interval is swept in the same way, and the cells' ends are put in exactly.

Sweeps nest. Finding and ordering an inner variable's roots asks for the signs of leading
coefficients, discriminants and resultants, which the outer variables watch in their turn.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cmp_to_key
from itertools import count, islice
from typing import Generic, TypeVar

from flint import fmpq

from verify._evaluate.exact import algebraic, ring
from verify._evaluate.exact.algebraic import (
    Factor,
    Quantity,
    Real,
    Root,
    Surd,
    constant_roots,
    factors,
    plain,
)
from verify._evaluate.exact.ring import GENERATORS, OUTERMOST, UNKNOWN, Poly
from verify._evaluate.rationals import simplest
from verify._semantics.budget import Budget, Exhausted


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
            if len(poly) > 400:
                return 0
            if lower is not None and upper is not None:
                top, bottom = lower + upper * symbol, symbol + 1
            elif lower is not None:
                top, bottom = lower + symbol, ring.UNIT
            elif upper is not None:
                top, bottom = upper - symbol, ring.UNIT
            else:
                return 0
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


T = TypeVar("T")


@dataclass(frozen=True)
class Segment:
    """An interval with finite or infinite ends. It may be empty."""

    lower: Quantity
    upper: Quantity
    lower_closed: bool = True
    upper_closed: bool = True


@dataclass(slots=True)
class Cell(Generic[T]):
    """An open interval or a single point, with what a computation gives there."""

    lower: Quantity
    upper: Quantity
    result: T
    is_point: bool = False


class Space(Signs):
    """Sweeps a variable, inside any that are being swept already."""

    def cells(
        self, lower: Quantity, upper: Quantity, compute: Callable[[Real], T], *, down: bool = False
    ) -> Iterator[Cell[T]]:
        """The open cells of an interval with `lower < upper`, in order."""
        whole = Frame(self.slot, lower, upper, self._hull(lower, 0), self._hull(upper, 1))
        pending: list[Cell[T] | tuple[Quantity, Quantity]] = [(lower, upper)]
        while pending:
            if isinstance(item := pending.pop(), Cell):
                yield item
                continue
            start, stop = item
            cell = self._cell(start, stop, whole, compute)
            before = [] if cell.lower is start else [(start, cell.lower)]
            after = [] if cell.upper is stop else [(cell.upper, stop)]
            pending += [*before, cell, *after] if down else [*after, cell, *before]

    def pieces(self, span: Segment, compute: Callable[[Real], T]) -> Iterator[Cell[T]]:
        """The open cells of a span and the points at their ends, in order."""

        def at(point: Quantity, included: bool = True) -> Iterator[Cell[T]]:
            if included and not isinstance(point, float):
                yield Cell(point, point, compute(point), is_point=True)

        order = self.compare(span.lower, span.upper)
        if order == 0:
            yield from at(span.lower, span.lower_closed and span.upper_closed)
        elif order < 0:
            yield from at(span.lower, span.lower_closed)
            for cell in self.cells(span.lower, span.upper, compute):
                yield cell
                yield from at(cell.upper, span.upper_closed or cell.upper is not span.upper)

    def beside(self, point: Real, side: int, compute: Callable[[Real], T]) -> Cell[T]:
        """The open cell just above (`side` 1) or just below (-1) a point."""
        lower, upper = (point, point + ring.ONE) if side > 0 else (point - ring.ONE, point)
        return next(self.cells(lower, upper, compute, down=side < 0))

    def roots(self, poly: Poly, slot: int, within: Frame | None = None) -> list[Real]:
        """The distinct real roots of a polynomial whose innermost variable is `slot`. Those that
        are outside a frame may be left out."""
        if poly.total_degree() == 1:
            root = GENERATORS[slot] - poly / poly.leading_coefficient()
            return [GENERATORS[GENERATORS.index(root)] if root in GENERATORS else plain(root)]
        if ring.slots(poly) == [slot]:
            return self._constant_roots(poly, slot, within)
        self.budget.spend(1 + len(poly) // 20)
        return [root for factor in factors(poly, slot) for root in self._factor_roots(factor)]

    def in_order(self, values: list[Real]) -> list[Real]:
        return sorted(values, key=cmp_to_key(self.compare))

    def locate(self, value: Real, knots: Sequence[Real], near: Sequence[fmpq]) -> int:
        """2i if the value is knot i, and 2i + 1 if it lies between that and the next. `near` has
        a rational near each knot, so that only the value's neighbours are compared with it."""
        index = bisect_right(near, next(algebraic.enclosures(value, self.point))[0]) - 1
        while index + 1 < len(knots) and self.compare(value, knots[index + 1]) >= 0:
            index += 1
        while index >= 0 and (order := self.compare(value, knots[index])) < 0:
            index -= 1
        return 2 * index + order if index >= 0 else -1

    def gap(self, lower: Quantity, upper: Quantity, refinements: int = 0) -> tuple[fmpq, fmpq]:
        """Two rationals, in order, in the closed interval as it is at the sample. Each refinement
        brings them nearer to an irrational end."""
        if isinstance(lower, fmpq) and isinstance(upper, fmpq) and lower < upper:
            return lower, upper
        if isinstance(lower, float):
            if isinstance(upper, float):
                return -ring.ONE, ring.ONE
            return self.gap(upper - ring.ONE, upper)
        if isinstance(upper, float):
            return self.gap(lower, lower + ring.ONE)
        below, above = (algebraic.enclosures(end, self.point) for end in (lower, upper))
        both = islice(zip(below, above, strict=True), refinements, None)
        return next((a, b) for (_, a), (b, _) in both if a < b)

    def _cell(
        self, lower: Quantity, upper: Quantity, whole: Frame, compute: Callable[[Real], T]
    ) -> Cell[T]:
        if (slot := self.slot) == UNKNOWN:
            raise Exhausted("it has too many variables to settle exactly")
        symbol = GENERATORS[slot]
        floor, ceiling = self._hull(lower, 0, whole.floor), self._hull(upper, 1, whole.ceiling)
        for sample in self._samples(lower, upper):
            self.budget.spend()
            frame = Frame(self.slot, lower, upper, floor, ceiling)
            self.point[slot], self._frames[slot], self._by_symbol[id(symbol)] = sample, frame, frame
            try:
                result = compute(symbol)
                break
            except OnBoundary as boundary:
                if boundary.slot != slot:
                    raise
                vanished = boundary.poly
            finally:
                del self._frames[slot], self._by_symbol[id(symbol)]
            # It may vanish for every sample, in which case an outer one is to blame.
            self.roots(vanished, slot, frame)
        roots = [root for poly in frame.watched for root in self.roots(poly, slot, frame)]
        for cut in (*frame.cuts, *roots):
            if self._is_above(cut, sample):
                upper = cut if self.compare(cut, upper) < 0 else upper
            elif self.compare(cut, lower) > 0:
                lower = cut
        if self._frames and (lower is not frame.lower or upper is not frame.upper):
            self.compare(lower, upper)  # The cell exists only while its ends stay in order.
        return Cell(lower, upper, result)

    def _samples(self, lower: Quantity, upper: Quantity) -> Iterator[fmpq]:
        """Points that are unlikely to be break points."""
        start, stop = self.gap(lower, upper)
        if isinstance(lower, Surd) or isinstance(upper, Surd):
            first, last = ring.fraction(start), ring.fraction(stop)
            middle = (first + last) / 2
            start, stop = map(ring.rational, (simplest(first, middle), simplest(middle, last)))
        for attempt in count(len(self._frames)):
            yield start + (stop - start) * fmpq(23 + attempt, 53 + 6 * attempt)

    def _is_above(self, root: Real, sample: fmpq) -> bool:
        if isinstance(root, fmpq):
            return root > sample
        bounds = algebraic.enclosures(root, self.point)
        return next(low > sample for low, high in bounds if not low <= sample <= high)

    def _hull(self, end: Quantity, side: int, otherwise: fmpq | None = None) -> fmpq | None:
        """A rational that is never inside an end, below it for `side` 0 and above it for 1."""
        if isinstance(end, fmpq):
            return end
        if frame := self._by_symbol.get(id(end)):
            return (frame.floor, frame.ceiling)[side]
        if isinstance(end, Surd) and not end.variables:
            return end.bounds[side]
        return otherwise

    def _constant_roots(self, poly: Poly, slot: int, within: Frame | None) -> list[Real]:
        floor, ceiling = (within.floor, within.ceiling) if within else (None, None)
        found: list[Real] = []
        self.budget.spend(len(poly) ** 2 * (64 + ring.height(poly)) // 10_000)
        for factor, _ in ring.univariate(poly, slot).factor()[1]:
            if factor.degree() == 1:
                found.append(-factor[0] / factor[1])
            elif floor is None or ceiling is None or not ring.evident_sign(factor, floor, ceiling):
                self.budget.spend(factor.degree() ** 2 // 16)
                found += map(Surd.of, constant_roots(factor))
        return found

    def _factor_roots(self, factor: Factor) -> list[Real]:
        """An irreducible polynomial's real roots are continuous and apart while its leading
        coefficient and its discriminant are not 0."""
        *rest, leading = factor.coefficients
        self.sign(leading)
        if len(rest) < 2:
            return [algebraic.quotient(-each, leading) for each in rest]
        first = factor.roots[0]
        self.budget.spend(algebraic.resultant_steps(first.equation, first.equation, UNKNOWN))
        self.sign(first.repeats / leading)
        return [*map(Surd.of, factor.roots[: first.real_count(self.point)])]
