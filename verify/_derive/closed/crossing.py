"""Where a smooth function changes sign along an open interval: from formulas for its roots, or from
the sign of its derivative and its limits at the ends."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial

import sympy as sp

from verify._derive.bridge import Expr
from verify._derive.closed import arithmetic
from verify._derive.closed.arithmetic import is_finite
from verify._derive.closed.effort import Obstacle, Stuck
from verify._derive.closed.limits import Approach
from verify._derive.closed.normal import collected, factored, normal
from verify._derive.closed.region import ANY, NOT_NEGATIVE, Cut, Knowledge, Region

_MOST_DERIVATIVES = 7


@dataclass(frozen=True)
class Stretch:
    """The interval of `x` that is the innermost level of `region`."""

    region: Region
    x: Expr
    lower: Expr
    upper: Expr

    def linear(self, slope: Expr, start: Expr) -> Knowledge:
        region, ends = self.region, (self.lower, self.upper)
        if all(map(is_finite, ends)):
            left, right = (region.knowledge(slope * end + start).sign for end in ends)
            if left is not None and right is not None and left * right >= 0:
                return Knowledge.of(left or right)
        if not (sign := region.sign(slope)):
            return region.knowledge(start)

        def end(side: int) -> Expr:
            point = self.lower if side > 0 else self.upper
            return sign * (slope * point + start) if is_finite(point) else point

        if kept := _kept_by_rising(region, end):
            return Knowledge.of(sign * kept)
        raise Cut(region, normal(-start / slope))

    def quadratic(self, factor: Expr) -> Knowledge | None:
        """For a factor of degree 2 in `x`, or in one function of it."""
        region, groups = self.region, collected(factor, frozenset([self.x]), powers=True)
        y = next((y for y in groups if y != 1 and set(groups) - {1} == {y, y**2}), None)
        if y is None:
            return None
        a, b, c = (groups.get(kernel, sp.S.Zero) for kernel in (y**2, y, sp.S.One))
        if not region.sign(a):
            return region.knowledge(b * y + c)
        if region.sign(b**2 - 4 * a * c) < 0:
            return region.knowledge(a)
        root = arithmetic.power(region, b**2 - 4 * a * c, sp.S.Half)
        first, second = (region.knowledge(2 * a * y + b + side * root) for side in (1, -1))
        return region.knowledge(a) * first * second

    def squared(self, factor: Expr) -> Knowledge | None:
        """For p + q*sqrt(r): the term with the larger square wins."""
        region, groups = self.region, collected(factor, frozenset([self.x]), powers=False)
        match [kernel for kernel in groups if kernel != 1]:
            case [sp.Pow(exp=sp.S.Half) as root] if len(groups) == 2:
                p, q = groups[sp.S.One], groups[root]
                if region.sign(p) * region.sign(q) >= 0:
                    return Knowledge.of(region.sign(p) or region.sign(q))
                return region.knowledge(p) * region.knowledge(p**2 - q**2 * root.base)
        return None

    def by_derivative(self, factor: Expr) -> Knowledge:
        """Rolle's theorem: between two zeros of the derivative there is at most one of its own."""
        region, effort = self.region, self.region.effort
        if effort.depth >= _MOST_DERIVATIVES:
            raise Stuck("a sign is not known")
        effort.depth += 1
        try:
            divisor = self._divisor(factor)
            scaled = sp.Add(*(part / divisor for part in sp.Add.make_args(factor)))
            slope = region.knowledge(scaled.diff(self.x))
            return region.knowledge(divisor) * self._from_slope(
                cache(partial(self._limit, scaled)), slope
            )
        finally:
            effort.depth -= 1

    def _limit(self, expr: Expr, side: int) -> Expr:
        """At the lower end, which is approached from side 1, or at the upper."""
        if not is_finite(point := self.lower if side > 0 else self.upper):
            raise Stuck("a limit at infinity")
        return Approach(self.region, self.x, point, side).limit(expr)

    def _divisor(self, factor: Expr) -> Expr:
        """A nonzero part of the hardest term: with it divided out, that term's derivative is simpler."""
        groups = collected(factor, frozenset([self.x]), powers=False)
        kernel = max(groups, key=lambda k: (k.has(sp.erf), k.has(sp.log), k == 1))
        if len(groups) == 1:
            return sp.S.One
        parts = factored(kernel * groups[kernel] if kernel.has(sp.erf, sp.log) else kernel).factors
        return sp.Mul(
            *(
                part**n
                for part, n in parts
                if self.x in part.free_symbols
                and not part.has(sp.erf, sp.log)
                and self.region.knowledge(part).sign
            )
        )

    def _from_slope(self, end: Callable[[int], Expr], slope: Knowledge) -> Knowledge:
        region = self.region
        changes = slope.changes if slope.along is region else ()
        if slope.sign == 0:
            return region.knowledge(end(1))
        if not (first := slope.sign or (changes[0] if len(changes) == 2 else 0)):
            raise slope.obstacle or Stuck("a sign is not known")
        # With the signs turned over if need be, it rises, or rises and then falls.
        if slope.sign:
            kept = _kept_by_rising(region, lambda side: first * end(side))
            found: tuple[int, ...] = (kept,) if kept else (-1, 1)
        else:
            left, right = (region.holds(first * end(side), NOT_NEGATIVE) for side in (1, -1))
            if not (left or right):
                raise Stuck("the height of a peak is not known")
            found = (1,) if left and right else (1, -1) if left else (-1, 1)
        if len(found) == 1:
            return Knowledge.of(first * found[0])
        unnamed = Stuck("a root has no closed form")
        return Knowledge(ANY, unnamed, tuple(first * sign for sign in found), region)


def _kept_by_rising(region: Region, end: Callable[[int], Expr]) -> int:
    """The one sign of a strictly rising function with these limits, or 0 if it changes sign."""
    for side in (1, -1):
        with suppress(Obstacle):
            if region.surely(side * end(side), NOT_NEGATIVE):
                return side
    return next((side for side in (1, -1) if region.holds(side * end(side), NOT_NEGATIVE)), 0)
