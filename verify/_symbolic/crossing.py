"""Where a smooth function changes sign along an open interval: from formulas for its roots, or from
the sign of its derivative and its limits at the ends."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice

import sympy as sp

from verify._semantics.budget import Unsupported
from verify._symbolic import arithmetic
from verify._symbolic.arithmetic import is_finite
from verify._symbolic.bridge import Expr
from verify._symbolic.limits import Approach
from verify._symbolic.normal import coefficients, collected, factored, length, normal
from verify._symbolic.region import (
    ANY,
    NOT_NEGATIVE,
    OBSTACLES,
    Cut,
    Knowledge,
    Region,
    attempt,
)

_MOST_DERIVATIVES = 7
_STEPS_A_DERIVATIVE = 10
_LONGEST_ROOT = 120
_NO_ROOT = "a root has no closed form"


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
        root = normal(-start / slope)
        obstacle = Cut(region, root) if length(root) <= _LONGEST_ROOT else Unsupported(_NO_ROOT)
        return Knowledge(ANY, obstacle, (-sign, sign), region)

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

    def termwise(self, factor: Expr) -> Knowledge | None:
        """The terms with some other variable and those without may each have the same sign."""
        for other in sorted(factor.free_symbols - {self.x}, key=sp.default_sort_key):
            having = sp.Add(*(part for part in factor.args if other in part.free_symbols))
            if factor.is_Add and having != factor:
                first = self.region.knowledge(having).sign
                if first and self.region.surely(first * (factor - having), NOT_NEGATIVE):
                    return Knowledge.of(first)
        return None

    def by_derivative(self, factor: Expr) -> Knowledge:
        """Rolle's theorem: between two zeros of the derivative there is at most one of its own."""
        region, effort = self.region, self.region.effort
        if effort.depth >= _MOST_DERIVATIVES:
            raise Unsupported("a sign is not known")

        def divided(divisor: Expr) -> Knowledge:
            effort.spend(_STEPS_A_DERIVATIVE + length(factor) // 3)
            scaled = sp.Add(*(part / divisor for part in sp.Add.make_args(factor)))
            slope = region.knowledge(scaled.diff(self.x))
            ends = cache(partial(self._limit, scaled))
            return region.knowledge(divisor) * self._from_slope(ends, slope)

        attempts = []
        effort.depth += 1
        try:
            for divisor in islice(self._divisors(factor), 2 if effort.depth == 1 else 1):
                attempts.append(found := attempt(partial(divided, divisor)))
                if found.sign is not None or found.changes:
                    return found
        finally:
            effort.depth -= 1
        return min(attempts, key=lambda each: isinstance(each.obstacle, Unsupported))

    def _limit(self, expr: Expr, side: int) -> Expr:
        """At the lower end, which is approached from side 1, or at the upper."""
        if not is_finite(point := self.lower if side > 0 else self.upper):
            raise Unsupported("a limit at infinity")
        return Approach(self.region, self.x, point, side).limit(expr)

    def _divisors(self, factor: Expr) -> Iterator[Expr]:
        """Nonzero parts of terms. With one divided out, derivatives soon remove that term."""
        groups = collected(factor, frozenset([self.x]), powers=False)

        def hardness(kernel: Expr) -> tuple[bool, bool, int, bool]:
            degree = len(coefficients(groups[kernel], self.x) or ())
            return kernel.has(sp.erf), kernel.has(sp.log), -degree, kernel == 1

        for kernel in sorted(groups, key=hardness, reverse=True):
            form = factored(kernel * groups[kernel] if kernel.has(sp.erf, sp.log) else kernel)
            parts = ((f, n) for f, n in form.factors if self.x in f.free_symbols)
            plain = ((f, n) for f, n in parts if not f.has(sp.erf, sp.log))
            yield sp.Mul(*(f**n for f, n in plain if self.region.knowledge(f).sign))

    def _from_slope(self, end: Callable[[int], Expr], slope: Knowledge) -> Knowledge:
        region = self.region
        changes = slope.changes if slope.along is region else ()
        if slope.sign == 0:
            return region.knowledge(end(1))
        if not (first := slope.sign or (changes[0] if len(changes) == 2 else 0)):
            raise slope.obstacle or Unsupported("a sign is not known")
        # With the signs turned over if need be, it rises, or rises and then falls.
        if slope.sign:
            kept = _kept_by_rising(region, lambda side: first * end(side))
            found: tuple[int, ...] = (kept,) if kept else (-1, 1)
        else:
            left, right = (region.holds(first * end(side), NOT_NEGATIVE) for side in (1, -1))
            if not (left or right):
                raise slope.obstacle or Unsupported(_NO_ROOT)
            found = (1,) if left and right else (1, -1) if left else (-1, 1)
        if len(found) == 1:
            return Knowledge.of(first * found[0])
        return Knowledge(ANY, Unsupported(_NO_ROOT), tuple(first * sign for sign in found), region)


def _kept_by_rising(region: Region, end: Callable[[int], Expr]) -> int:
    """The one sign of a strictly rising function with these limits, or 0 if it changes sign."""
    for side in (1, -1):
        with suppress(*OBSTACLES):
            if region.surely(side * end(side), NOT_NEGATIVE):
                return side
    return next((side for side in (1, -1) if region.holds(side * end(side), NOT_NEGATIVE)), 0)
