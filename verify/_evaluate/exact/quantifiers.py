"""Carry out the plans: find a point that meets a goal, or the set of all that do."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import chain, combinations, groupby
from math import inf, nan
from typing import Any, TypeAlias

from flint import fmpq

from verify._core.build import compare
from verify._core.shapes.goals import Bound, Goal, conditions, refutations
from verify._core.terms import Statement, Term
from verify._core.tree import free
from verify._evaluate import order_automaton
from verify._evaluate.exact import constants, monotone_pieces, plans, ring, splines
from verify._evaluate.exact.algebraic import Quantity, Real, Surd, enclosures, plain
from verify._evaluate.exact.constants import simplest_in
from verify._evaluate.exact.context import ExactContext
from verify._evaluate.exact.decomposition import Cell, Segment, Space
from verify._evaluate.exact.monotone_pieces import Extreme, MonotonePiece, Reading, extreme
from verify._evaluate.rationals import simplest_ratio
from verify._semantics.budget import Exhausted

Witness: TypeAlias = Callable[[], dict[str, Real]]
"""Gives a point that meets the goal. It may be called only while nothing is being swept."""

_EMPTY = Segment(inf, -inf)


def _no_variables() -> dict[str, Real]:
    return {}


def holds(run: ExactContext, statement: Statement) -> bool:
    return not any(find(run, goal) for goal in refutations(statement))


def find(run: ExactContext, goal: Goal) -> Witness | None:
    match plan := plans.plan(goal):
        case plans.Check(checked, rest):
            if not all(map(run.truth, checked)):
                return None
            return find(run, rest) if rest else _no_variables
        case plans.Choose(variable, options, rest):
            for option in options:
                run.space.budget.spend()
                value = run.value(option)
                if not isinstance(value, float) and find(run.bound(variable, value), rest):
                    return partial(_completed, run, rest, variable, value)
            return None
        case plans.Sweep():
            return _sweep(run, plan)
        case plans.Monotonicity():
            # For two points, where a function turns seldom matters, and it is costly to find.
            for rough in (True, False) if len(goal.variables) == 2 and not run.env else (False,):
                try:
                    return _by_monotonicity(run, plan, rough)
                except order_automaton.Perhaps:
                    continue
        case plans.Convexity():
            with suppress(monotone_pieces.Unbounded):
                if not (suspects := _suspects(run, goal, plan)):
                    return None
                if run.space.slot == ring.OUTERMOST and (
                    found := _witness_near(run, goal, plan, suspects)
                ):
                    return found.copy
        case plans.Extremum(level=level, needs=needs):
            # Finding the extremum pays only if it is then compared with many levels.
            is_fixed = needs.isdisjoint(run.env) and not run.setting.varied
            if is_fixed and not free(level).isdisjoint(run.env):
                return partial(_swept_witness, run, plan) if _reaches(run, plan) else None
    return _sweep(run, plan.otherwise)


def members(run: ExactContext, variable: str, statement: Statement) -> Iterator[Cell[bool]]:
    """The cells, in order, on which a statement of one variable is true."""
    cells = _cells(run, _sweep_of(variable, statement))
    return (cell for cell in cells if cell.result)


@lru_cache(maxsize=1024)
def _sweep_of(variable: str, statement: Statement) -> plans.Sweep:
    return plans.sweep(Goal((variable,), conditions(statement)), variable)


def rational_members(run: ExactContext, variable: str, statement: Statement) -> Iterator[Real]:
    """The simplest fraction in each cell on which a statement is true, and that has one."""
    plan = _sweep_of(variable, statement)

    def meets(value: Real) -> bool:
        return not isinstance(value, Surd) and bool(find(run.bound(variable, value), plan.rest))

    cells = run.space.pieces(span_of(run, plan.range), meets)
    return (simplest_in(run.space, cell) for cell in cells if cell.result)


def span_of(run: ExactContext, limits: plans.Range) -> Segment:
    return limits.fixed or _span_of(run, limits)


def _span_of(run: ExactContext, limits: plans.Range) -> Segment:
    def tightest(bounds: Sequence[Bound], side: int) -> tuple[Quantity, bool] | None:
        end: Quantity = side * inf
        closed = False
        for bound in bounds:
            if run.is_undefined(value := run.value(bound.term)):
                return None
            if (order := side * run.space.compare(value, end)) <= 0:
                end = value if isinstance(value, float) else plain(value)
                closed = not bound.strict and (closed or order < 0)
        return end, closed

    lower, upper = tightest(limits.lower, -1), tightest(limits.upper, 1)
    return Segment(lower[0], upper[0], lower[1], upper[1]) if lower and upper else _EMPTY


def _cells(run: ExactContext, plan: plans.Sweep) -> Iterator[Cell[bool]]:
    def meets(value: Real) -> bool:
        return find(run.bound(plan.variable, value), plan.rest) is not None

    span = span_of(run, plan.range)
    cells = None if plan.rest.variables else splines.cells(run, span, plan.condition, plan.variable)
    return cells or run.space.pieces(span, meets)


def _sweep(run: ExactContext, plan: plans.Sweep) -> Witness | None:
    cells = (cell for cell in _cells(run, plan) if cell.result)
    if (first := next(cells, None)) is None:
        return None

    def witness() -> dict[str, Real]:
        points = (simplest_in(run.space, cell) for cell in chain([first], cells))
        rational = (point for point in points if not isinstance(point, Surd))
        point = next(rational, simplest_in(run.space, first))
        return _completed(run, plan.rest, plan.variable, point)

    return witness


def _completed(run: ExactContext, rest: Goal, name: str, value: Real) -> dict[str, Real]:
    witness = find(run.bound(name, value), rest)
    assert witness is not None
    return {name: value, **witness()}


def _swept_witness(run: ExactContext, plan: plans.Extremum) -> dict[str, Real]:
    witness = _sweep(run, plan.otherwise)
    assert witness is not None
    return witness()


def _along(
    run: ExactContext,
    span: Segment,
    variable: str,
    labels: Sequence[Statement],
    functions: Sequence[Term],
    rough: bool = False,
) -> Iterator[MonotonePiece]:
    def read(point: Real) -> Reading:
        inner = run.bound(variable, point)
        return tuple(map(inner.truth, labels)), [*map(inner.value, functions)]

    pieces = splines.pieces(run, span, variable, labels, functions, rough=rough)
    return pieces or monotone_pieces.pieces_of(run.space, span, read)


def _extreme(run: ExactContext, plan: plans.Extremum) -> Extreme:
    def bound(apart: ExactContext) -> Extreme:
        span, variable = span_of(apart, plan.otherwise.range), plan.otherwise.variable
        along = _along(apart, span, variable, plan.conditions, [plan.function])
        return extreme(apart.space, along, plan.side)

    return run.setting.remembered(plan.otherwise.rest, bound)


def against_bound(run: ExactContext, statement: Statement, variable: str) -> Statement | None:
    match [plans.plan(goal) for goal in refutations(statement)]:
        case [plans.Extremum(strict=True, or_undefined=True) as plan] if variable not in plan.needs:
            found = _extreme(run, plan)
            if not found.has_gaps and isinstance(found.bound, fmpq | ring.Poly):
                bound = constants.written(run.space, found.bound)
                sides = (bound, plan.level) if plan.side > 0 else (plan.level, bound)
                return compare("<=", *sides)
    return None


def _reaches(run: ExactContext, plan: plans.Extremum) -> bool:
    found = _extreme(run, plan)
    if plan.or_undefined and found.has_gaps:
        return True
    if found.bound is None:
        return False
    if run.is_undefined(level := run.value(plan.level)):
        return plan.or_undefined
    if (
        plan.rival
        and plan.strict
        and _is_in_range(run, plan, point := run.env.get(plan.rival, nan))
    ):
        # Where the bound is reached is known, which spares a costly comparison with it.
        return not any(_contains(run.space, cell, point) for cell in found.attained)
    order = plan.side * run.space.compare(found.bound, level)
    return order > 0 or (order == 0 and bool(found.attained) and not plan.strict)


def _is_in_range(run: ExactContext, plan: plans.Extremum, point: Quantity) -> bool:
    if isinstance(point, float):
        return False
    bare = run.formula()
    span = span_of(bare, plan.otherwise.range)
    return (
        run.holds("<=" if span.lower_closed else "<", span.lower, point)
        and run.holds("<=" if span.upper_closed else "<", point, span.upper)
        and not bare.bound(plan.otherwise.variable, point).any_is(False, plan.conditions)
    )


def _contains(space: Space, cell: Cell[Any], point: Quantity) -> bool:
    if cell.is_point:
        return space.compare(point, cell.lower) == 0
    return space.compare(cell.lower, point) < 0 < space.compare(cell.upper, point)


def _by_monotonicity(run: ExactContext, plan: plans.Monotonicity, rough: bool) -> Witness | None:
    trend, span = plan.trend, span_of(run, plan.range)
    along = _along(run, span, trend.goal.point, trend.labels, trend.functions, rough)
    seen = order_automaton.can_meet(trend, map(_finite, along) if trend.subtracted else along)
    if seen is None:
        return None

    def witness() -> dict[str, Real]:
        irrational = (
            i for i, (c, _) in enumerate(seen) if c.is_point and isinstance(c.lower, Surd)
        )
        behaviours = tuple(behaviour for _, behaviour in seen)
        placed = order_automaton.placement(trend, behaviours, frozenset(irrational))
        is_anywhere = not any(site for _, site in placed.places)
        for closeness in range(1, 12):
            points = list(_placed_points(run.space, seen, placed, closeness))
            at = dict(zip(trend.goal.variables, (points[r] for r in placed.ranks), strict=True))
            if is_anywhere or not run.at(at).any_is(False, trend.goal.conditions):
                return at
        raise Exhausted("it fails only extremely near a jump")

    return witness


def _suspects(run: ExactContext, goal: Goal, plan: plans.Convexity) -> list[Quantity]:
    def position(point: Real) -> monotone_pieces.Vector:
        g, f = (run.bound(goal.point, point).value(each) for each in (plan.turn.g, plan.turn.f))
        if isinstance(g, float) or isinstance(f, float):
            raise monotone_pieces.Unbounded
        return g, f

    span = span_of(run, plan.range)
    return monotone_pieces.wrong_turns(
        run.space, plan.turn, lambda: run.space.pieces(span, position)
    )


def _witness_near(
    run: ExactContext, goal: Goal, plan: plans.Convexity, suspects: list[Quantity]
) -> dict[str, Real] | None:
    """Try a few points ever closer around the places where a curve may turn the wrong way."""
    finite = (each for each in suspects if not isinstance(each, float))
    centres = {next(enclosures(each, run.space.point))[0] for each in finite}
    lo, hi = map(ring.rational, run.model.span.window)
    for closeness in range(1, 6):
        step = (hi - lo) / 2 ** (2**closeness + 2)
        points = sorted({centre + step * count for centre in centres for count in range(-2, 4)})
        for chosen in combinations(points, len(goal.variables)):
            at: dict[str, Real] = dict(zip(plan.turn.points, chosen, strict=True))
            if not run.at(at).any_is(False, goal.conditions):
                return at
    return None


def _finite(piece: MonotonePiece) -> MonotonePiece:
    if any(isinstance(formula, float) for formula in piece[0].result):
        raise order_automaton.Perhaps
    return piece


def _placed_points(
    space: Space, seen: list[MonotonePiece], placed: order_automaton.Placement, closeness: int
) -> Iterator[Real]:
    """A point for each place, in order. Those near an end get nearer as `closeness` grows."""
    for (index, site), same in groupby(placed.places):
        cell, _ = seen[index]
        if cell.is_point:
            yield simplest_in(space, cell)
            continue
        start, stop = space.gap(cell.lower, cell.upper, max(closeness - 4, 0))
        near = (stop - start) / (2 ** (2**closeness) if site else 4)
        lower = start if site < 0 else stop - near if site else start + near
        upper = stop if site > 0 else start + near if site else stop - near
        ratio = int(lower.p), int(lower.q)
        for _ in same:
            ratio = simplest_ratio(*ratio, int(upper.p), int(upper.q))
            yield fmpq(*ratio)
