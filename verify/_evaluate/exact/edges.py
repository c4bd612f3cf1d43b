"""What one straight break in a mean's body adds to the mean, for every threshold."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import zip_longest
from operator import add

from flint import fmpq, fmpq_poly

from verify._evaluate.exact import ring
from verify._evaluate.exact.measures import NOTHING, Measure
from verify._evaluate.exact.ring import ZERO
from verify._evaluate.exact.splines import Spline


@dataclass(slots=True)
class Edge:
    """Along l = line(t), for t between two ends: how much the body is more just below the line,
    and on it, than just above it. `below` has the coefficients in l, each a polynomial in t.
    `key` is the same for the same stretch of the same line."""

    start: fmpq
    stop: fmpq
    closed: tuple[bool, bool]
    line: fmpq_poly
    below: Sequence[fmpq_poly]
    on: fmpq_poly
    key: str = ""

    def __add__(self, other: Edge) -> Edge:
        """The sum with another that has the same key."""
        pairs = zip_longest(self.below, other.below, fillvalue=NOTHING)
        below = [x + y if x and y else x or y for x, y in pairs]
        on = self.on + other.on if other.on else self.on
        return Edge(self.start, self.stop, self.closed, self.line, below, on, self.key)

    def times(self, weight: fmpq) -> Edge:
        return replace(self, below=[each * weight for each in self.below], on=self.on * weight)

    def mean(self, measure: Measure, lo: fmpq, hi: fmpq) -> Spline:
        is_whole = self.line.is_gen() and self.start == lo and self.stop == hi
        if is_whole and measure.knots[0] == lo and measure.knots[-1] == hi:
            return self._on_diagonal(measure)
        result = self._between_ends(measure)
        if self.stop != hi:
            result.extend(NOTHING, hi, ZERO)
        if self.start == lo:
            return result
        return Spline([lo, *result.knots], [ZERO, *result.points], [NOTHING, *result.polys])

    def _on_diagonal(self, measure: Measure) -> Spline:
        """The common case, l = t from end to end, in which the knots are the measure's own."""
        shares = [
            map(column.__mul__, measure.moment(power).between)
            for power, column in enumerate(self.below)
            if column
        ]
        knots, nothing = measure.knots, [NOTHING] * len(measure.densities)
        polys = [*reduce(partial(map, add), shares)] if shares else nothing
        points = [ZERO, *map(fmpq_poly.__call__, polys, knots[1:])]
        if self.on:
            at_atoms = zip(points, measure.masses, knots, strict=True)
            points = [y + mass * self.on(t) for y, mass, t in at_atoms]
        for end, is_closed in zip((0, -1), self.closed, strict=True):
            points[end] = points[end] if is_closed else ZERO
        return Spline(knots, points, polys)

    def _between_ends(self, measure: Measure) -> Spline:
        """The line's position among the knots is 2i at knot i, and 2i + 1 between that and the
        next."""
        knots, masses, line = measure.knots, measure.masses, self.line
        moments = [(each, measure.moment(power)) for power, each in enumerate(self.below) if each]

        def formula(position: int) -> fmpq_poly:
            index, is_between = divmod(position, 2)
            result = NOTHING if is_between else self.on * masses[index]
            for column, moment in moments:
                result += column * (
                    moment.between[index](line) if is_between else moment.below[index]
                )
            return result

        def position(t: fmpq) -> int:
            index = bisect_left(knots, x := line(t))
            return 2 * index if knots[index] == x else 2 * index - 1

        first, last = position(self.start), position(self.stop)
        result = Spline([self.start], [formula(first)(self.start) if self.closed[0] else ZERO], [])
        if self.start != self.stop:
            step = ring.sign_of(line[1])
            inside = first if first % 2 else first + step
            while (last - (reached := inside + step)) * step > 0:
                t, poly = (knots[reached // 2] - line[0]) / line[1], formula(inside)
                result.extend(poly, t, (formula(reached) if masses[reached // 2] else poly)(t))
                inside = reached + step
            poly = formula(inside)
            at_stop = formula(last) if last % 2 == 0 and masses[last // 2] else poly
            result.extend(poly, self.stop, at_stop(self.stop) if self.closed[1] else ZERO)
        return result
