"""Carry out the plans: find a point that meets a goal, or the set of all that do."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import chain, combinations
from math import inf, nan
from typing import TYPE_CHECKING, Any, TypeAlias

from flint import fmpq

from verify._core.build import compare
from verify._core.shapes.goals import Bound, Goal, conditions, refutations
from verify._core.terms import Statement, Term
from verify._core.tree import free
from verify._evaluate import order_automaton
from verify._evaluate.exact import constants, piecewise, plans, ring, turns
from verify._evaluate.exact.algebraic import Quantity, Real, Surd, enclosures, plain
from verify._evaluate.exact.arithmetic import is_undefined
from verify._evaluate.exact.points import placed_points, simplest_in
from verify._evaluate.exact.space import Cell, Segment, Space
from verify._evaluate.exact.splines import NotSpline
from verify._evaluate.exact.stretches import (
    Extreme,
    Reading,
    Stretch,
    extreme,
    spline_stretches,
    stretches,
)
from verify._semantics.budget import Exhausted

if TYPE_CHECKING:
    from verify._evaluate.exact.interpreter import Env, Interpreter

Witness: TypeAlias = Callable[[], dict[str, Real]]
"""Gives a point that meets the goal. It may be called only while nothing is being swept."""

_EMPTY = Segment(inf, -inf)


def holds(run: Interpreter, statement: Statement, env: Env) -> bool:
    return not any(find(run, goal, env) for goal in refutations(statement))


def find(run: Interpreter, goal: Goal, env: Env) -> Witness | None:
    match plan := plans.plan(goal):
        case plans.Check(checked, rest):
            if not all(run.truth(each, env) for each in checked):
                return None
            return find(run, rest, env) if rest else dict
        case plans.Choose(variable, options, rest):
            for option in options:
                run.space.budget.spend()
                value = run.value(option, env)
                if not isinstance(value, float) and find(run, rest, {**env, variable: value}):
                    return partial(_completed, run, rest, env, variable, value)
            return None
        case plans.Sweep():
            return _sweep(run, plan, env)
        case plans.Follow():
            # For two points, where a function turns seldom matters, and it is costly to find.
            for rough in (True, False) if len(goal.variables) == 2 and not env else (False,):
                try:
                    return _follow(run, plan, env, rough)
                except order_automaton.Perhaps:
                    continue
        case plans.Steer():
            with suppress(turns.Unbounded):
                if not (suspects := _suspects(run, goal, plan, env)):
                    return None
                if run.space.slot == ring.OUTERMOST and (
                    found := _near(run, goal, plan, suspects, env)
                ):
                    return found.copy
        case plans.Reach(level=level, needs=needs):
            # Worth it only when the same function is held up to a level that varies.
            if needs.isdisjoint(env) and not free(level).isdisjoint(env) and not run.setting.varied:
                return partial(_again, run, plan, env) if _reaches(run, plan, env) else None
    return _sweep(run, plan.otherwise, env)


def members(
    run: Interpreter, variable: str, statement: Statement, env: Env
) -> Iterator[Cell[bool]]:
    """The cells, in order, on which a statement of one variable is true."""
    cells = _cells(run, _sweep_of(variable, statement), env)
    return (cell for cell in cells if cell.result)


@lru_cache(maxsize=1024)
def _sweep_of(variable: str, statement: Statement) -> plans.Sweep:
    return plans.sweep(Goal((variable,), conditions(statement)), variable)


def rational_members(
    run: Interpreter, variable: str, statement: Statement, env: Env
) -> Iterator[Real]:
    """The simplest fraction in each cell on which a statement is true, and that has one."""
    plan = _sweep_of(variable, statement)

    def meets(value: Real) -> bool:
        return not isinstance(value, Surd) and bool(find(run, plan.rest, {**env, variable: value}))

    cells = run.space.pieces(span_of(run, plan.range, env), meets)
    return (simplest_in(run.space, cell) for cell in cells if cell.result)


def span_of(run: Interpreter, limits: plans.Range, env: Env) -> Segment:
    return limits.fixed or _span_of(run, limits, env)


def _span_of(run: Interpreter, limits: plans.Range, env: Env) -> Segment:
    def tightest(bounds: Sequence[Bound], side: int) -> tuple[Quantity, bool] | None:
        end: Quantity = side * inf
        closed = False
        for bound in bounds:
            if is_undefined(value := run.value(bound.term, env)):
                return None
            if (order := side * run.space.compare(value, end)) <= 0:
                end = value if isinstance(value, float) else plain(value)
                closed = not bound.strict and (closed or order < 0)
        return end, closed

    lower, upper = tightest(limits.lower, -1), tightest(limits.upper, 1)
    return Segment(lower[0], upper[0], lower[1], upper[1]) if lower and upper else _EMPTY


def _cells(run: Interpreter, plan: plans.Sweep, env: Env) -> Iterator[Cell[bool]]:
    def meets(value: Real) -> bool:
        return find(run, plan.rest, {**env, plan.variable: value}) is not None

    span = span_of(run, plan.range, env)
    if not (env or plan.rest.variables or run.setting.varied):
        with suppress(NotSpline):
            ends = piecewise.ends(run.setting, span)
            truth = piecewise.indicator(run.setting, plan.condition, plan.variable)
            return piecewise.cells(truth.restricted(*ends), span)
    return run.space.pieces(span, meets)


def _sweep(run: Interpreter, plan: plans.Sweep, env: Env) -> Witness | None:
    cells = (cell for cell in _cells(run, plan, env) if cell.result)
    if (first := next(cells, None)) is None:
        return None

    def witness() -> dict[str, Real]:
        points = (simplest_in(run.space, cell) for cell in chain([first], cells))
        rational = (point for point in points if not isinstance(point, Surd))
        point = next(rational, simplest_in(run.space, first))
        return _completed(run, plan.rest, env, plan.variable, point)

    return witness


def _completed(run: Interpreter, rest: Goal, env: Env, name: str, value: Real) -> dict[str, Real]:
    witness = find(run, rest, {**env, name: value})
    assert witness is not None
    return {name: value, **witness()}


def _again(run: Interpreter, plan: plans.Reach, env: Env) -> dict[str, Real]:
    witness = _sweep(run, plan.otherwise, env)
    assert witness is not None
    return witness()


def _along(
    run: Interpreter,
    span: Segment,
    variable: str,
    labels: Sequence[Statement],
    functions: Sequence[Term],
    env: Env,
    rough: bool = False,
) -> Iterator[Stretch]:
    def read(point: Real) -> Reading:
        inner = {**env, variable: point}
        truths = tuple([run.truth(each, inner) for each in labels])
        return truths, [run.value(each, inner) for each in functions]

    if (labels or functions) and not (env or run.setting.varied):
        with suppress(NotSpline):
            setting, ends = run.setting, piecewise.ends(run.setting, span)
            curves = [piecewise.spline(setting, f, variable).restricted(*ends) for f in functions]
            truths = [piecewise.indicator(setting, s, variable).restricted(*ends) for s in labels]
            return spline_stretches(run.space, span, truths, curves, rough=rough)
    return stretches(run.space, span, read)


def _extreme(run: Interpreter, plan: plans.Reach) -> Extreme:
    def bound(apart: Interpreter) -> Extreme:
        span, variable = span_of(apart, plan.otherwise.range, {}), plan.otherwise.variable
        along = _along(apart, span, variable, plan.conditions, [plan.function], {})
        return extreme(apart.space, along, plan.side)

    return run.setting.remembered(plan.otherwise.rest, bound)


def against_bound(run: Interpreter, statement: Statement, variable: str) -> Statement:
    """`forall u: f(u) <= level` as `sup f <= level`, where only the level has the variable."""
    match [plans.plan(goal) for goal in refutations(statement)]:
        case [plans.Reach(strict=True, or_undefined=True) as plan] if variable not in plan.needs:
            found = _extreme(run, plan)
            if not found.has_gaps and isinstance(found.bound, fmpq | ring.Poly):
                bound = constants.written(run.space, found.bound)
                return compare("<=", *(bound, plan.level)[:: plan.side])
    raise NotSpline


def _reaches(run: Interpreter, plan: plans.Reach, env: Env) -> bool:
    found = _extreme(run, plan)
    if plan.or_undefined and found.has_gaps:
        return True
    if found.bound is None:
        return False
    if is_undefined(level := run.value(plan.level, env)):
        return plan.or_undefined
    if plan.rival and plan.strict and _is_in_range(run, plan, point := env.get(plan.rival, nan)):
        # Where the bound is reached is known, which spares a costly comparison with it.
        return not any(_contains(run.space, cell, point) for cell in found.attained)
    order = plan.side * run.space.compare(found.bound, level)
    return order > 0 or (order == 0 and bool(found.attained) and not plan.strict)


def _is_in_range(run: Interpreter, plan: plans.Reach, point: Quantity) -> bool:
    if isinstance(point, float):
        return False
    span = span_of(run, plan.otherwise.range, {})
    return (
        run.space.compare(span.lower, point) < span.lower_closed
        and run.space.compare(point, span.upper) < span.upper_closed
        and all(run.truth(each, {plan.otherwise.variable: point}) for each in plan.conditions)
    )


def _contains(space: Space, cell: Cell[Any], point: Quantity) -> bool:
    if cell.is_point:
        return space.compare(point, cell.lower) == 0
    return space.compare(cell.lower, point) < 0 < space.compare(cell.upper, point)


def _follow(run: Interpreter, plan: plans.Follow, env: Env, rough: bool) -> Witness | None:
    trend, span = plan.trend, span_of(run, plan.range, env)
    along = _along(run, span, trend.goal.point, trend.labels, trend.functions, env, rough)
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
            points = list(placed_points(run.space, seen, placed, closeness))
            at = dict(zip(trend.goal.variables, (points[r] for r in placed.ranks), strict=True))
            if is_anywhere or all(run.truth(each, {**env, **at}) for each in trend.goal.conditions):
                return at
        raise Exhausted("it fails only extremely near a jump")

    return witness


def _suspects(run: Interpreter, goal: Goal, plan: plans.Steer, env: Env) -> list[Quantity]:
    def position(point: Real) -> turns.Vector:
        g, f = (run.value(each, {**env, goal.point: point}) for each in (plan.turn.g, plan.turn.f))
        if isinstance(g, float) or isinstance(f, float):
            raise turns.Unbounded
        return g, f

    span = span_of(run, plan.range, env)
    return turns.doubts(run.space, plan.turn, lambda: run.space.pieces(span, position))


def _near(
    run: Interpreter, goal: Goal, plan: plans.Steer, suspects: list[Quantity], env: Env
) -> dict[str, Real] | None:
    """Try a few points ever closer around the places where a curve may turn the wrong way."""
    finite = (each for each in suspects if not isinstance(each, float))
    centres = {next(enclosures(each, run.space.point))[0] for each in finite}
    lo, hi = run.setting.span
    for closeness in range(1, 6):
        step = (hi - lo) / 2 ** (2**closeness + 2)
        points = sorted({centre + step * count for centre in centres for count in range(-2, 4)})
        for chosen in combinations(points, len(goal.variables)):
            at: dict[str, Real] = dict(zip(plan.turn.points, chosen, strict=True))
            if all(run.truth(each, {**env, **at}) for each in goal.conditions):
                return at
    return None


def _finite(stretch: Stretch) -> Stretch:
    if any(isinstance(formula, float) for formula in stretch[0].result):
        raise order_automaton.Perhaps
    return stretch
