"""Integrals, cell by cell: exact where the antiderivative is rational, and else by quadrature."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from math import inf

import mpmath
from flint import arb, fmpq

from tests.meaning.reals import (
    OPAQUE,
    RING,
    ZERO,
    CantTell,
    Reals,
    Varying,
    infinite,
    known,
    midpoint,
    opaque,
)


@dataclass(frozen=True)
class Weight:
    """A smooth positive `shape` of `(x - centre)/width`, which is negligible beyond `reach`."""

    shape: Callable[[float], float]
    reach: int
    centre: fmpq
    width: fmpq

    def __call__(self, x):
        return self.shape(float((x - self.centre) / self.width)) / float(self.width)


class Integrals(Reals):
    def integral(self, function, low, high, weight=None):
        """The integral between ends in order, which ignores single points."""

        def inside(x):
            within = self.order(low, x) < 0 and self.order(x, high) < 0
            return self.signed(function(x)) if within else ZERO

        total = ZERO
        for cell in self.cells(inside):
            if not cell.is_point:
                total = self.add(total, self._area(cell, function, weight))
        return total

    def _area(self, cell, function, weight):
        found, index = known(cell.found), len(self.samples)
        if found is None or infinite(found) or (isinstance(found, fmpq) and not found):
            return found
        if opaque(found):
            if index:
                raise CantTell("an integral with no rational form, under a quantifier")
            return self._numerically(function, cell.low, cell.high, weight)
        if not isinstance(found, Varying) or not self._moves(found):
            if not weight:
                return self.multiply(found, self.subtract(cell.high, cell.low))
            return self.multiply(found, self._finite_area(lambda _: 1, cell, weight))
        if found.bottom.degrees()[index] and self._diverges(found, cell, weight):
            # The cell has no root of a result that went through `signed`.
            return inf if found.value > 0 else -inf
        if not weight and (whole := _antiderivative(found, index)):
            return self.subtract(self.limit(whole, cell.high), self.limit(whole, cell.low))
        if any(any(each.degrees()[:index]) for each in (found.top, found.bottom)):
            return OPAQUE
        return self._finite_area(partial(_at, found), cell, weight)

    def _diverges(self, found, cell, weight):
        moment = Varying(None, found.top * RING.gen(len(self.samples)), found.bottom)
        return any(
            (not weight and self.sign(self.limit(moment, end)))
            if infinite(end)
            else infinite(self.limit(found, end))
            for end in (cell.low, cell.high)
        )

    def _finite_area(self, function, cell, weight):
        if any(isinstance(end, Varying) or opaque(end) for end in (cell.low, cell.high)):
            return OPAQUE
        return self._numerically(function, cell.low, cell.high, weight)

    def _numerically(self, function, low, high, weight):
        def height(x):
            found = function(x)
            if not isinstance(found, int | fmpq | arb):
                raise CantTell("an integrand that isn't finite at a node")
            return float(arb(found)) * (weight(x) if weight else 1)

        low, high = (midpoint(x) if isinstance(x, arb) else x for x in (low, high))
        cuts = [ZERO] if infinite(low) and infinite(high) else []
        if weight:
            cuts = [weight.centre + n * weight.reach * weight.width for n in (-1, 0, 1)]
        cuts = [x for x in cuts if self.order(low, x) < 0 < self.order(high, x)]
        total = arb(0, 1e-9)
        for left, right in pairwise([low, *cuts, high]):
            if not (weight and (edge := self._beyond(left, right, weight))):
                self.spend(40)
                total += _quadrature(height, left, right)
            elif not abs(height(*edge)) < 1e-14:
                raise CantTell("a tail that the weight doesn't hold down")
        return total

    def _beyond(self, left, right, weight):
        """If the piece is out of the weight's reach, a point near its inner end."""
        reach = weight.reach * weight.width
        length = weight.width if infinite(left) or infinite(right) else right - left
        if self.order(left, weight.centre + reach) >= 0:
            return [left + min(length, weight.width) / 2]
        if self.order(right, weight.centre - reach) <= 0:
            return [right - min(length, weight.width) / 2]
        return []


def _at(found, x):
    """A quotient of polynomials in one variable, whichever that is."""
    point = [x] * RING.nvars()
    return found.top(*point) / found.bottom(*point)


def _antiderivative(found, index):
    """For a polynomial over a power of one linear factor, if it takes no logarithm."""
    top, bottom = found.top, found.bottom
    if not (power := bottom.degrees()[index]):
        return Varying(None, top.integral(index), bottom)
    (factor, _), *others = (x for x in bottom.factor()[1] if x[0].degrees()[index])
    slope = factor.derivative(index)
    if others or not slope.is_constant() or top.degrees()[index] > power - 2:
        return None
    terms = []
    for left in range(power - 1, 0, -1):  # By parts.
        top /= left * slope
        terms.append(-top * factor ** (power - 1 - left))
        top = top.derivative(index)
    return Varying(None, sum(terms), bottom / factor)


def _quadrature(height, low, high):
    """At most one end is infinite."""

    def stretched(u):
        u = midpoint(arb(u))
        if not 0 < u < 1:
            return 0
        if infinite(low) or infinite(high):
            x = high - (1 - u) / u if infinite(low) else low + (1 - u) / u
            return height(x) / float(u) ** 2
        return height(low + (high - low) * u) * float(high - low)

    with mpmath.workdps(10):
        area, error = mpmath.quad(stretched, [0, 1], error=True, maxdegree=5)
    if not (error <= 1e-9 and abs(area) < 1e9):
        raise CantTell("the quadrature doesn't settle")
    return arb(float(area), 1e-6 * (1 + abs(float(area))))
