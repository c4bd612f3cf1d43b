"""Regions of one variable, given the outer ones: an open interval, or one side of a point."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Generic, TypeAlias, TypeVar

import sympy as sp

from verify._core.tree import fresh
from verify._semantics.budget import Unsupported
from verify._symbolic.arithmetic import is_finite
from verify._symbolic.bridge import Expr, symbol
from verify._symbolic.limits import Approach
from verify._symbolic.normal import line
from verify._symbolic.region import ANY, POSITIVE, ZERO, Cut, Fact, Knowledge, Region, attempt
from verify._symbolic.signs import SignsAlong, same_sign, sign_by_coefficients
from verify._symbolic.solver import possible_signs

R = TypeVar("R", covariant=True)
RegionCurve: TypeAlias = Callable[[Region, Expr], Expr]
"""A function of one variable: its value in a region, at an expression."""
Method: TypeAlias = Callable[[Expr], Knowledge | None]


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
        """Each method is tried until one gives the sign or a place to cut."""
        best = Knowledge(obstacle=Unsupported("a sign is not known"))
        for method, reason, divides in self._methods(factor):
            pointless = (
                not isinstance(best.obstacle, Unsupported) if divides else bool(best.changes)
            )
            if pointless:
                continue
            found = attempt(partial(method, factor))
            if reason and found.signs != ANY:
                found = found.because(factor, reason)
            if found.sign is not None or isinstance(found.obstacle, Cut):
                return found
            best = best.refined(found)
            if best.sign is not None:
                break
        return best

    def _methods(self, factor: Expr) -> Iterator[tuple[Method, str, bool]]:
        """Methods for a sign, each with its reason and whether it may divide an outer region."""
        x, methods = self.x, SignsAlong(self, self.x, self.lower, self.upper)
        positivity = "with each range mapped onto (0, oo), its coefficients have one sign"
        solver = self._by_solver, "by the solver", False
        if straight := line(factor, x):
            yield lambda _: methods.linear(*straight), f"it is linear in {x}", True
            if self.knowledge(straight[0]).sign is None:
                yield from ((self._by_coefficients, positivity, False), solver)
            return
        yield self._inverted, "by inverting monotone functions" * factor.is_Add, True
        yield self._by_coefficients, positivity, False
        algebraic = factor.is_polynomial(x)
        yield solver if algebraic else (methods.termwise, "term by term", False)
        yield methods.quadratic, "by the formula for its roots", True
        yield methods.squared, "by squaring", True
        yield methods.by_derivative, f"from its derivative in {x} and its limits at the ends", True
        if not algebraic:
            yield solver

    def _inverted(self, factor: Expr) -> Knowledge | None:
        simpler = same_sign(self, factor, self.x)
        return None if simpler is None else self.knowledge(simpler)

    def _by_coefficients(self, factor: Expr) -> Knowledge | None:
        intervals = [(r.x, r.lower, r.upper) for r in self.levels() if isinstance(r, Between)]
        sign = sign_by_coefficients(self, factor, intervals)
        return Knowledge.of(sign) if sign else None

    def _by_solver(self, factor: Expr) -> Knowledge:
        # With no sign left the outermost region is empty, and any answer is right.
        return Knowledge(possible_signs(factor, self.facts(), self.effort) or POSITIVE)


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


def are_equal(region: Region, left: Expr, right: Expr) -> bool:
    """Whether two values are finite and the same."""
    return is_finite(left) and is_finite(right) and region.holds(left - right, ZERO)


def end_value(piece: Piece[Expr], side: int) -> Expr:
    """The limit at a piece's finite lower end, approached from side 1, or at its upper."""
    if piece.region is None:
        return piece.result
    point = piece.lower if side > 0 else piece.upper
    return Approach(piece.region.outside, piece.region.x, point, side).limit(piece.result)


def junctions(pieces: Sequence[Piece[Expr]]) -> Iterator[tuple[Expr, Expr, Expr]]:
    """Where each piece meets the next: the place, the value on its left and that on its right."""
    for before, after in pairwise(pieces):
        yield after.lower, end_value(before, -1), end_value(after, 1)
