"""Convexity and the hazard-rate and likelihood-ratio orders, for curves with no jumps.

Each says that some vectors along a curve (g, f) only turn left: its chords, or its points. They do
if its tangents, or its points, stay in a half-plane and their slope never falls.
"""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

from verify._core.shapes.convex import Turn
from verify._core.shapes.goals import Goal
from verify._evaluate.balls.calculus import differentiate
from verify._evaluate.balls.cells import Cell
from verify._evaluate.balls.forms import Form
from verify._evaluate.balls.functions import power
from verify._evaluate.balls.lines import Point, hull, meets
from verify._evaluate.balls.points import spread
from verify._semantics.budget import Unsupported

if TYPE_CHECKING:
    from verify._evaluate.balls.scope import Scope

_UNCLEAR = "a curve's turns could not be told from its slopes"


def solve(scope: Scope, goal: Goal, shape: Turn) -> Point | None:
    """A point that meets the goal, or None if there is none."""
    of_chords = len(shape.points) == 3

    def curve(at: Scope, x: Form) -> tuple[Form, Form]:
        at = at.bound(goal.point, x)
        return at.real(shape.g), at.real(shape.f)

    def survey(at: Scope, x: Form) -> tuple[tuple[Form, Form], int, Form | None]:
        """The curve, the way that its vector turns, and that vector's slope if it points right."""
        g, f = position = curve(at, x)
        if of_chords:
            g, f = (differentiate(each, at.cell.symbol) for each in position)
        way = at.sign(g * differentiate(f, at.cell.symbol) - f * differentiate(g, at.cell.symbol))
        return position, way, f * power(g, -1) if way >= 0 and at.sign(g) > 0 else None

    lower, upper = hull(scope, goal)
    slopes: list[tuple[Cell, Form]] = []
    is_clear = of_chords or not shape.strict
    for cell, (position, way, slope) in scope.sweep(lower, upper, survey):
        if way < shape.strict:
            for values in spread(cell.lower, cell.upper, len(shape.points)):
                if meets(scope, goal, point := dict(zip(shape.points, values, strict=True))):
                    return point
        if slope is None or way < shape.strict:
            is_clear = False
        elif is_clear:
            slopes.append((cell, slope))
            for side, end in ((1, cell.lower), (-1, cell.upper)):
                for form, value in zip(position, curve(scope, end), strict=True) if end else ():
                    is_clear &= scope.order(scope.approach(cell, side).limit(form), value) == 0
    if not is_clear:
        raise Unsupported(_UNCLEAR)
    for (before, first), (after, second) in pairwise(slopes):
        limits = scope.approach(before, -1).limit(first), scope.approach(after, 1).limit(second)
        if scope.order(*limits) not in (-1, 0):
            raise Unsupported(_UNCLEAR)
    return None
