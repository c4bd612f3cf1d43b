"""What the methods share that lay all of a goal's variables along one line."""

from __future__ import annotations

from contextlib import suppress
from functools import reduce
from typing import TYPE_CHECKING, TypeAlias

from verify._core.shapes.goals import Goal, bounds
from verify._evaluate.balls.forms import Form
from verify._semantics.budget import Unsupported

if TYPE_CHECKING:
    from verify._evaluate.balls.scope import Scope

Point: TypeAlias = dict[str, Form]


def meets(scope: Scope, goal: Goal, point: Point) -> bool:
    """Whether the point certainly meets the goal."""
    for name, value in point.items():
        scope = scope.bound(name, value)
    with suppress(Unsupported):
        return not scope.has(False, goal.conditions)
    return False


def hull(scope: Scope, goal: Goal) -> tuple[Form | None, Form | None]:
    """A closed interval that holds all the goal's variables."""
    lower, upper = _hull(scope, goal, -1), _hull(scope, goal, 1)
    if lower and upper and scope.sign(upper - lower) <= 0:
        raise Unsupported("a range has no room in it")
    return lower, upper


def _hull(scope: Scope, goal: Goal, side: int) -> Form | None:
    ends: list[Form] = []
    for name in goal.variables:
        values = (scope.term(each.term) for each in bounds(goal, name, side))
        if (end := next((each for each in values if isinstance(each, Form)), None)) is None:
            return None
        ends.append(end)
    return reduce(lambda a, b: a if scope.sign(a - b) == side else b, ends)
