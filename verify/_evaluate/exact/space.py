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
from dataclasses import dataclass
from functools import cmp_to_key
from itertools import count, islice
from typing import Generic, TypeVar

from flint import fmpq

from verify._evaluate.exact import algebraic, ring
from verify._evaluate.exact.algebraic import Quantity, Real, Surd, plain
from verify._evaluate.exact.ring import GENERATORS, UNKNOWN, Poly
from verify._evaluate.exact.roots import Factor, constant_roots, factors
from verify._evaluate.exact.signs import Frame, OnBoundary, Signs
from verify._evaluate.rationals import simplest
from verify._semantics.budget import Exhausted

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
