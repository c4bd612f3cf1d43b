"""Piecewise polynomials with rational knots, and a value of their own at each knot."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from operator import add, mul, sub
from typing import Any

from flint import fmpq, fmpq_poly

from verify._evaluate.exact import ring
from verify._evaluate.exact.context import Setting
from verify._evaluate.exact.measures import NOTHING, union
from verify._evaluate.exact.ring import ONE, ZERO
from verify._semantics.budget import Unsupported

_UNIT = NOTHING + 1


class NotSpline(Unsupported):
    """The fast path does not apply, and the general method is needed."""


def ends(setting: Setting) -> tuple[fmpq, fmpq]:
    """The ends of the span, which every spline has."""
    lo, hi = setting.span
    if isinstance(lo, float) or isinstance(hi, float):
        raise NotSpline
    return lo, hi


@dataclass(slots=True)
class Spline:
    knots: list[fmpq]
    points: list[fmpq]
    polys: list[fmpq_poly]

    @staticmethod
    def of(poly: fmpq_poly, lower: fmpq, upper: fmpq) -> Spline:
        return Spline([lower, upper], [poly(lower), poly(upper)], [poly])

    def __call__(self, at: fmpq) -> fmpq:
        index = bisect_left(self.knots, at)
        return self.points[index] if self.knots[index] == at else self.polys[index - 1](at)

    def __add__(self, other: Spline) -> Spline:
        return self._combined(add, other)

    def __mul__(self, other: Spline) -> Spline:
        return self._combined(mul, other)

    def __sub__(self, other: Spline) -> Spline:
        return self._combined(sub, other)

    def mapped(self, function: Callable[[Any], Any]) -> Spline:
        """The result of some arithmetic that suits numbers and polynomials alike."""
        return Spline(self.knots, [*map(function, self.points)], [*map(function, self.polys)])

    def extend(self, poly: fmpq_poly, knot: fmpq, point: fmpq) -> None:
        """Add a piece to a spline that is still being built."""
        self.polys.append(poly)
        self.knots.append(knot)
        self.points.append(point)

    def pieces(self) -> Iterator[tuple[fmpq, fmpq, fmpq_poly]]:
        return zip(self.knots, self.knots[1:], self.polys, strict=False)

    def jumps(self) -> list[int]:
        """The signs of the steps into each piece and out of it, from left to right."""
        signs: list[int] = []
        knots, points = self.knots, self.points
        for index, poly in enumerate(self.polys):
            into = poly(knots[index]) - points[index]
            out = points[index + 1] - poly(knots[index + 1])
            signs += ring.sign_of(into) if into else 0, ring.sign_of(out) if out else 0
        return signs

    def refined(self, knots: list[fmpq]) -> Spline:
        """The same function, on knots that include its own."""
        if len(knots) == len(self.knots):
            return self
        points, polys, index = [self.points[0]], [], 0
        for knot in knots[1:]:
            polys.append(poly := self.polys[index])
            if knot == self.knots[index + 1]:
                index += 1
                points.append(self.points[index])
            else:
                points.append(poly(knot))
        return Spline(knots, points, polys)

    def restricted(self, lower: fmpq, upper: fmpq) -> Spline:
        if lower == self.knots[0] and upper == self.knots[-1]:
            return self
        whole = self.refined(union([self.knots, [lower, upper]]))
        first, last = bisect_left(whole.knots, lower), bisect_left(whole.knots, upper) + 1
        return Spline(
            whole.knots[first:last], whole.points[first:last], whole.polys[first : last - 1]
        )

    def antiderivative(self) -> Spline:
        points, polys = [ZERO], []
        for start, stop, poly in self.pieces():
            integral = poly.integral()
            polys.append(integral + (points[-1] - integral(start)))
            points.append(polys[-1](stop))
        return Spline(self.knots, points, polys)

    def indicator(self, signs: Sequence[int]) -> Spline:
        """1 where the sign is one of these and 0 elsewhere, with no needless knot."""
        result = Spline(
            [self.knots[0]], [ONE if ring.sign_of(self.points[0]) in signs else ZERO], []
        )
        for (start, stop, poly), at_stop in zip(self.pieces(), self.points[1:], strict=True):
            for end, sign in _signs(poly, start, stop):
                inside = _UNIT if sign in signs else NOTHING
                if result.polys and result.polys[-1] is inside and result.points[-1] == inside[0]:
                    del result.knots[-1], result.points[-1], result.polys[-1]
                at_end = ring.sign_of(at_stop) if end is stop else 0
                result.extend(inside, end, ONE if at_end in signs else ZERO)
        return result

    def _combined(self, operation: Callable[[Any, Any], Any], other: Spline) -> Spline:
        first, second = aligned([self, other])
        points = [*map(operation, first.points, second.points)]
        return Spline(first.knots, points, [*map(operation, first.polys, second.polys)])


def aligned(splines: Sequence[Spline]) -> Sequence[Spline]:
    """Splines on one interval, with the same knots."""
    if len(splines) < 2:
        return splines
    knots = union([each.knots for each in splines if len(each.knots) > 2] or [splines[0].knots])
    return [each.refined(knots) for each in splines]


def _signs(poly: fmpq_poly, start: fmpq, stop: fmpq) -> list[tuple[fmpq, int]]:
    """The sign up to each root inside an interval, and then up to its end."""
    if (sign := ring.evident_sign(poly, start, stop)) or not poly:
        return [(stop, sign)]
    roots = []
    for factor, _ in poly.factor()[1]:
        if factor.degree() == 1:
            roots.append(-factor[0] / factor[1])
        elif not ring.evident_sign(factor, start, stop):
            raise NotSpline
    ends = [*sorted(root for root in roots if start < root < stop), stop]
    return [
        (b, ring.sign_of(poly((a + b) / 2))) for a, b in zip([start, *ends], ends, strict=False)
    ]
