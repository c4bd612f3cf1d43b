"""Regions of one variable, given the outer ones: an open interval, or one side of a point."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Generic, TypeAlias, TypeVar

import sympy as sp

from verify._core.tree import fresh
from verify._derive.bridge import Expr, symbol
from verify._derive.closed.arithmetic import is_finite
from verify._derive.closed.crossing import Stretch
from verify._derive.closed.effort import Obstacle, Stuck
from verify._derive.closed.inversion import same_sign
from verify._derive.closed.limits import Approach
from verify._derive.closed.normal import line
from verify._derive.closed.positivity import sign_by_coefficients
from verify._derive.closed.region import POSITIVE, Cut, Fact, Knowledge, Region
from verify._derive.closed.solver import possible_signs

R = TypeVar("R", covariant=True)
Curve: TypeAlias = Callable[[Region, Expr], Expr]
"""A function of one variable: its value in a region, at an expression."""


def new_variable(region: Region, name: str) -> Expr:
    return symbol(fresh(name, [x.name for level in region.levels() for x in level.variables]))


class Between(Region):
    """lower < x < upper, which is not empty at any point of the outer region."""

    def __init__(
        self, outer: Region, x: Expr, lower: Expr, upper: Expr, wider: Region | None = None
    ) -> None:
        super().__init__((x,), outer.effort, outer, wider)
        self.x, self.lower, self.upper, self.outside = x, lower, upper, outer

    def facts(self) -> list[Fact]:
        above = [self.x - self.lower] if is_finite(self.lower) else []
        below = [self.upper - self.x] if is_finite(self.upper) else []
        return [*self.outside.facts(), *((gap, POSITIVE) for gap in above + below)]

    def examine(self, factor: Expr) -> Knowledge:
        stretch = Stretch(self, self.x, self.lower, self.upper)
        if straight := line(factor, self.x):
            found = _attempt(lambda: stretch.linear(*straight))
            found = found.because(factor, f"it is linear in {self.x}")
            if found.sign is not None or self.knowledge(straight[0]).sign is not None:
                return found
            return self._by_coefficients(factor) or self._with_solver(factor, found)
        found = _attempt(lambda: self._inverted(factor))
        if found.sign is not None or isinstance(found.obstacle, Cut):
            return found
        if certain := self._by_coefficients(factor):
            return certain
        algebraic = factor.is_polynomial(self.x)
        if algebraic and (found := self._with_solver(factor, found)).sign is not None:
            return found
        for method, reason in (
            (stretch.quadratic, "by the formula for its roots"),
            (stretch.squared, "by squaring"),
            (stretch.by_derivative, f"from its derivative in {self.x} and its limits at the ends"),
        ):
            if found.sign is None and isinstance(found.obstacle, Stuck):
                more = _attempt(lambda: method(factor))  # noqa: B023
                signs = more.signs & found.signs or found.signs
                if more.sign is None and found.reasons:
                    found = replace(more, signs=signs, reasons=found.reasons)
                else:
                    found = replace(more, signs=signs).because(factor, reason)
        settled = algebraic or found.sign is not None or found.changes
        return found if settled else self._with_solver(factor, found)

    def _inverted(self, factor: Expr) -> Knowledge | None:
        if (simpler := same_sign(self, factor, self.x)) is None:
            return None
        found = self.knowledge(simpler)
        if simpler.is_Rational and not factor.is_Add:
            return found
        return found.because(factor, "by inverting monotone functions")

    def _by_coefficients(self, factor: Expr) -> Knowledge | None:
        intervals = [(r.x, r.lower, r.upper) for r in self.levels() if isinstance(r, Between)]
        self.effort.spend(2)
        if not (sign := sign_by_coefficients(self, factor, intervals)):
            return None
        reason = "with each range mapped onto (0, oo), its coefficients have one sign"
        return Knowledge.of(sign).because(factor, reason)

    def _with_solver(self, factor: Expr, found: Knowledge) -> Knowledge:
        signs = possible_signs(factor, self.facts(), self.effort) & found.signs
        if not signs or signs == found.signs:
            return found
        return replace(found, signs=signs).because(factor, "by the solver")


def _attempt(method: Callable[[], Knowledge | None]) -> Knowledge:
    try:
        return method() or Knowledge(obstacle=Stuck("a sign is not known"))
    except Obstacle as obstacle:
        return Knowledge(obstacle=obstacle)


class Beside(Between):
    """`x` is on one side of a point, as near to it as need be, and short of `reach`."""

    def __init__(self, approach: Approach, reach: Expr) -> None:
        ends = (approach.point, reach) if approach.side > 0 else (reach, approach.point)
        super().__init__(approach.region, approach.x, *ends)
        self._approach = approach

    def examine(self, factor: Expr) -> Knowledge:
        return self.knowledge(self._approach.leading(factor).size)


@dataclass(frozen=True)
class Piece(Generic[R]):
    """A result on an open interval of `x`, or, where `region` is None, at the one point `lower`."""

    region: Between | None
    lower: Expr
    upper: Expr
    result: R


def along(
    outer: Region,
    name: str,
    compute: Callable[[Region, Expr], R],
    lower: Expr = -sp.oo,
    upper: Expr = sp.oo,
    *,
    points: bool = True,
    backwards: bool = False,
) -> Iterator[Piece[R]]:
    """Cut the interval lower < x < upper, in order, until `compute` has one result on each piece.

    Without `points` the places of the cuts are left out.
    """
    x = new_variable(outer, name)
    pending: list[Between | Expr] = [Between(outer, x, lower, upper)]
    while pending:
        outer.effort.spend()
        if not isinstance(part := pending.pop(), Between):
            yield Piece(None, part, part, compute(outer, part))
            continue
        try:
            result = compute(part, x)
        except Cut as cut:
            if cut.region is not part:
                raise
            left = Between(outer, x, part.lower, cut.point, part)
            right = Between(outer, x, cut.point, part.upper, part)
            parts = [left, *[cut.point] * points, right]
            pending += parts if backwards else reversed(parts)
        else:
            yield Piece(part, part.lower, part.upper, result)
