"""Regions of one variable, given the outer ones: an open interval, or one side of a point."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, pairwise
from typing import Generic, TypeAlias, TypeVar

import sympy as sp

from verify._core.tree import fresh
from verify._semantics.budget import Unsupported
from verify._symbolic import arithmetic
from verify._symbolic.arithmetic import is_finite
from verify._symbolic.bridge import Expr, symbol
from verify._symbolic.constants import is_positive
from verify._symbolic.domain import Domain
from verify._symbolic.facts import ANY, NOT_ZERO, POSITIVE, ZERO, Fact, Signs, relevant
from verify._symbolic.limits import Approach
from verify._symbolic.normal import line
from verify._symbolic.region import Cut, Knowledge, Region, attempt
from verify._symbolic.rolle import Slope, by_slope, easiest_first, slopes
from verify._symbolic.signs import (
    BISECTION,
    SignsAlong,
    by_bisection,
    same_sign,
    sign_by_coefficients,
)
from verify._symbolic.solver import possible_signs
from verify._symbolic.trigonometry import fourier_form

R = TypeVar("R", covariant=True)
RegionCurve: TypeAlias = Callable[[Region, Expr], Expr]
"""A function of one variable: its value in a region, at an expression."""
Method: TypeAlias = Callable[[Expr], Knowledge | None]

_MOST_REORDERS = 2
_SHARE = 0.6
LINEAR = "it is linear"
_FROM_SLOPE = "from its derivative"
_STEPS_AN_EVALUATION = 300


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

    @property
    def line(self) -> SignsAlong:
        return SignsAlong(self, self.x, self.lower, self.upper)

    def ends(self) -> Iterator["Beside"]:
        """The parts of the interval that are near its two ends."""
        yield Beside(Approach(self.outside, self.x, self.lower, 1), self.upper)
        yield Beside(Approach(self.outside, self.x, self.upper, -1), self.lower)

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
            if reason and found.signs != ANY and not best.signs <= found.signs:
                further = found.reasons if reason.startswith(_FROM_SLOPE) else ()
                found = found.because(factor, reason, further)
            if found.sign is not None:
                return found
            best = best.refined(found)
            if best.sign is not None:
                break
            if isinstance(found.obstacle, Cut):
                return replace(best, obstacle=found.obstacle)
        return best

    def _methods(self, factor: Expr) -> Iterator[tuple[Method, str, bool]]:
        """Methods for a sign, each with its reason and whether it may divide an outer region.
        Those that can only show one sign are left out if both are seen at sample points."""
        x, methods = self.x, self.line
        positivity = "with each range mapped onto (0, oo), its coefficients have one sign"
        solver = self._by_solver, "by the solver", False
        if straight := line(factor, x):
            yield lambda _: methods.linear(*straight), f"{LINEAR} in {x}", True
            if (
                self.knowledge(straight[0]).sign is None
                and self.boxes.seen_signs(factor) != NOT_ZERO
            ):
                yield from ((self._by_coefficients, positivity, False), solver)
            return
        yield self._as_waves, "by the product-to-sum formulas", True
        yield self._inverted, "by inverting monotone functions" * factor.is_Add, True
        seen, algebraic = self.boxes.seen_signs(factor), factor.is_polynomial(x)
        if seen != NOT_ZERO:
            if not factor.is_polynomial():
                yield self._by_enclosure, "by interval arithmetic", False
            yield self._by_coefficients, positivity, False
            yield solver if algebraic else (methods.termwise, "term by term", False)
        yield methods.quadratic, "by the formula for its roots", True
        yield methods.squared, "by squaring", True
        trials: list[tuple[Method, str, bool]] = []
        if not algebraic:
            trials.append((methods.guessed_root, "", True))
        if len(seen) == 1 and not self._vanishes_at_an_end(factor):
            trials.append((partial(by_bisection, self), BISECTION, False))
        stages = [trials, self._by_derivatives(factor, seen)]
        yield from chain(*stages[:: -1 if len(seen) == 1 and self._has_a_tail(factor) else 1])
        if seen != NOT_ZERO and not algebraic:
            yield solver
        if len(seen) == 1 and factor.free_symbols == {x}:
            yield partial(self._by_evaluator, min(seen)), BISECTION, False

    def _has_a_tail(self, factor: Expr) -> bool:
        """Whether it has an erf on an unbounded interval, where derivatives do best."""
        is_bounded = is_finite(self.lower) and is_finite(self.upper)
        return not is_bounded and any(self.x in each.free_symbols for each in factor.atoms(sp.erf))

    def _vanishes_at_an_end(self, factor: Expr) -> bool:
        ends = (end for end in (self.lower, self.upper) if is_finite(end))
        return any(self.boxes.may_vanish(factor.xreplace({self.x: end})) for end in ends)

    def _by_derivatives(self, factor: Expr, seen: Signs) -> Iterator[tuple[Method, str, bool]]:
        """In this variable, and also in the others if the factor seems to keep one sign."""
        effort, found = self.effort, []
        with suppress(Unsupported):
            found += slopes(self, factor, self.x, 1 if effort.depth else 2)
            may_reorder = factor not in effort.reordered and len(effort.reordered) < _MOST_REORDERS
            if len(seen) == 1 and may_reorder:
                for y in sorted(factor.free_symbols - {self.x}, key=sp.default_sort_key):
                    found += slopes(self, factor, y, 1)
                found = easiest_first(self, found)

        def shared(slope: Slope, _: Expr) -> Knowledge:
            with effort.share(1 if slope is found[-1] else _SHARE):
                if slope.x == self.x:
                    return by_slope(self.line, slope)
                return _reordered(self, factor, slope.x, ZERO | seen)

        for slope in found:
            if slope.x != self.x:
                yield partial(shared, slope), f"from where it rises and falls in {slope.x}", False
            else:
                reason = f"{_FROM_SLOPE} in {self.x} and its limits at the ends"
                yield partial(shared, slope), reason, True

    def _by_enclosure(self, factor: Expr) -> Knowledge:
        return Knowledge(self.boxes.possible_signs(factor))

    def _by_evaluator(self, sign: int, factor: Expr) -> Knowledge | None:
        """With no other variable, the evaluator has certified series at the ends and at a tie."""
        if self.effort.depth or self.lower.free_symbols or self.upper.free_symbols:
            return None
        self.effort.spend(_STEPS_AN_EVALUATION)
        strictly = is_positive(sign * factor, self.x, self.lower, self.upper)
        return Knowledge.of(sign) if strictly else None

    def _as_waves(self, factor: Expr) -> Knowledge | None:
        waves = fourier_form(factor)
        return None if waves is None else self.knowledge(waves)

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
        self.approach = approach

    def examine(self, factor: Expr) -> Knowledge:
        return self.knowledge(self.approach.leading(factor).size)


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


def _reordered(region: Region, factor: Expr, last: Expr, hoped: Signs) -> Knowledge:
    """The factor's signs if they are all hoped for, from sweeping the same points with another
    variable innermost."""
    effort, facts = region.effort, relevant(factor.free_symbols, region.facts())
    used = factor.free_symbols.union(*(fact.free_symbols for fact, _ in facts))
    order = [*(x for x in region.boxes.variables if x in used and x != last), last]

    def below(values: dict[Expr, Expr], part: Region, value: Expr) -> Signs:
        values = {**values, (x := order[len(values)]): value}
        for fact, signs in facts:
            if x in fact.free_symbols and fact.free_symbols <= values.keys():
                there = arithmetic.restate(part, fact, values)
                if not (is_finite(there) and part.holds(there, signs)):
                    return frozenset()
        if x != last:
            return swept(values, part)
        if not is_finite(there := arithmetic.restate(part, factor, values)):
            raise Unsupported("a sign is not known")
        source: Expr = region.sources.get(factor, factor)
        is_same = there == factor and source.free_symbols <= used
        if is_same and is_finite(restated := arithmetic.restate(part, source, values)):
            part.sources[factor] = restated
        if not part.holds(there, hoped):
            raise Unsupported("a sign is not known")
        return part.knowledge(there).signs

    def swept(values: dict[Expr, Expr], outer: Region) -> Signs:
        pieces = along(outer, order[len(values)].name, partial(below, values))
        return frozenset[int]().union(*(piece.result for piece in pieces))

    before, effort.reordered = effort.reordered, (*effort.reordered, factor)
    try:
        return Knowledge(swept({}, Domain.of([], effort)) or hoped)
    finally:
        effort.reordered = before


def are_equal(region: Region, left: Expr, right: Expr) -> bool:
    """Whether two values are finite and the same."""
    return is_finite(left) and is_finite(right) and region.holds(left - right, ZERO)


def end_value(piece: Piece[Expr], side: int) -> Expr:
    """The limit at a piece's lower end, approached from side 1, or at its upper."""
    if piece.region is None:
        return piece.result
    point = piece.lower if side > 0 else piece.upper
    return Approach(piece.region.outside, piece.region.x, point, side).limit(piece.result)


def junctions(pieces: Sequence[Piece[Expr]]) -> Iterator[tuple[Expr, Expr, Expr]]:
    """Where each piece meets the next: the place, the value on its left and that on its right."""
    for before, after in pairwise(pieces):
        yield after.lower, end_value(before, -1), end_value(after, 1)
