"""Make a point that meets a goal as simple as it can be."""

from contextlib import suppress
from math import inf

from flint import fmpq

from verify._core import build
from verify._evaluate.exact import quantifiers, ring
from verify._evaluate.exact.algebraic import Real
from verify._evaluate.exact.limits import Inexact
from verify._evaluate.exact.setting import Setting
from verify._evaluate.goals import Goal
from verify._evaluate.rationals import intricacy

_ROUNDS = 2


def simplified(setting: Setting, goal: Goal, point: dict[str, Real]) -> dict[str, Real]:
    """Move each variable in turn to the simplest value at which the goal is still met."""
    statement = build.all_of(goal.conditions)
    for name in goal.variables[::-1] * min(_ROUNDS, len(goal.variables)):
        if _intricacy(point[name])[0] > 2:
            run = setting.start()
            with suppress(Inexact):
                others = {other: value for other, value in point.items() if other != name}
                found = quantifiers.rational_members(run, name, statement, others)
                point = {**point, name: min([point[name], *found], key=_intricacy)}
    return point


def _intricacy(value: Real) -> tuple[float, int]:
    return intricacy(ring.fraction(value)) if isinstance(value, fmpq) else (inf, 0)
