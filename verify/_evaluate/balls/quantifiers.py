"""Quantifiers and bounds, by sweeping one variable after another."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from math import inf, nan
from typing import TypeAlias

from verify._core.shapes.convex import turn
from verify._core.shapes.goals import Goal, refutations
from verify._core.shapes.monotone import trend
from verify._core.shapes.optima import Optimum, optimum
from verify._core.terms import Inf, Statement, Sup
from verify._core.tree import free
from verify._evaluate.balls import shapes
from verify._evaluate.balls.budget import spend
from verify._evaluate.balls.calculus import differentiate, substitute
from verify._evaluate.balls.cells import Cell
from verify._evaluate.balls.context import BallContext
from verify._evaluate.balls.forms import Form, Quantity
from verify._evaluate.balls.functions import HALF
from verify._evaluate.balls.shapes import Point
from verify._semantics.budget import Unsupported, outcome

Region: TypeAlias = tuple[tuple[str, Cell | Form], ...]
"""For each variable in turn, an open interval or a point, given those before it."""


def counterexample(scope: BallContext, statement: Statement) -> Region | None:
    """Where the statement is false throughout, or None if it is true."""
    return _first(outcome(partial(_solve, scope, goal)) for goal in refutations(statement))


def _first(attempts: Iterator[Region | Unsupported | None]) -> Region | None:
    """The first region that is found. None is the answer only if no attempt gave up."""
    failure: Unsupported | None = None
    for found in attempts:
        if isinstance(found, Unsupported):
            failure = failure or found
        elif found is not None:
            return found
    if failure:
        raise failure
    return None


def _solve(scope: BallContext, goal: Goal) -> Region | None:
    if len(goal.variables) < 2:
        return _search(scope, goal)
    with suppress(Unsupported):
        if shape := trend(goal, goal.variables):
            return _region(shapes.solve_monotone(scope, shape))
        if bend := turn(goal):
            return _region(shapes.solve_convex(scope, goal, bend))
    with suppress(Unsupported):
        return _search(scope, goal)
    # Formulas are inverted and differentiated in the innermost variable, so the order matters.
    return _search(scope, replace(goal, variables=goal.variables[::-1]))


def _region(point: Point | None) -> Region | None:
    return None if point is None else tuple(point.items())


def _search(scope: BallContext, goal: Goal) -> Region | None:
    spend()
    ready = [each for each in goal.conditions if free(each).isdisjoint(goal.variables)]
    if scope.any_is(False, ready):
        return None
    if not goal.variables:
        return ()
    name = goal.variables[0]
    rest = goal.without([name], ready)

    def inner(at: BallContext, x: Form) -> Region | Unsupported | None:
        return outcome(partial(_search, at.bound(name, x), rest))

    def attempts() -> Iterator[Region | Unsupported | None]:
        # Intervals come before points, since they are sure to hold a fraction.
        cuts: list[Form] = []
        for cell, found in scope.sweep(None, None, inner):
            cuts += [cell.upper] if cell.upper else []
            yield ((name, cell), *found) if isinstance(found, tuple) else found
        for cut in cuts:
            found = inner(scope, cut)
            yield ((name, cut), *found) if isinstance(found, tuple) else found

    return _first(attempts())


def extremum(scope: BallContext, node: Sup | Inf) -> Quantity:
    """A supremum or infimum: the first place, coming from outside, where the condition holds."""
    if shape := optimum(node):
        with suppress(Unsupported):
            return _optimum(scope, shape)
    outwards = 1 if isinstance(node, Sup) else -1

    def test(at: BallContext, x: Form) -> bool:
        return at.bound(node.variable, x).truth(node.condition)

    for cell, holds in scope.sweep(None, None, test, backwards=outwards > 0):
        end = cell.upper if outwards > 0 else cell.lower
        if holds or (end and test(scope, end)):
            return end or inf * outwards
    return -inf * outwards


def _optimum(scope: BallContext, shape: Optimum) -> Quantity:
    """From the objective's values at its breaks, and its limit at the better end of each cell on
    which it is monotone."""

    def height(at: BallContext, x: Form) -> Quantity:
        at = at.bound(shape.variable, x)
        return at.value(shape.objective) if at.truth(shape.limits) else nan

    def course(at: BallContext, x: Form) -> tuple[Quantity, int]:
        form = height(at, x)
        return form, at.sign(differentiate(form, at.cell.symbol)) if isinstance(form, Form) else 0

    def peaks() -> Iterator[tuple[Quantity, Quantity | None]]:
        """Each height, with the infimum of the points that have it, if any does."""
        for cell, (form, slope) in scope.sweep(None, None, course):
            if not isinstance(form, Form):
                yield form, cell.lower or -inf
            elif slope:
                yield scope.approach(cell, -slope * shape.direction).limit(form), None
            else:
                yield substitute(form, {cell.symbol: cell.point(HALF)}), cell.lower or -inf
            if cell.upper:
                yield height(scope, cell.upper), cell.upper

    best: Quantity = -inf * shape.direction
    first: Quantity | None = None
    for level, place in peaks():
        if (order := scope.order(level, best)) == shape.direction:
            best, first = level, place
        elif order == 0 and first is None:
            first = place
    return best if not shape.place else inf if first is None else first
