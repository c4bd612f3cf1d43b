"""Make a point that meets a goal as simple as it can be."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product
from math import gcd, inf

from flint import fmpq

from verify._core import build
from verify._core.shapes.goals import Goal
from verify._evaluate.exact import quantifiers, ring
from verify._evaluate.exact.algebraic import Real
from verify._evaluate.exact.interpreter import Interpreter
from verify._evaluate.exact.setting import Setting
from verify._evaluate.exact.space import Space
from verify._evaluate.rationals import intricacy
from verify._semantics.budget import Budget, GaveUp

_ROUNDS = 2
_STEPS_A_VARIABLE = 500
_MOST_TRIED = 2500


def simplified(setting: Setting, goal: Goal, point: dict[str, Real]) -> dict[str, Real]:
    point = _one_by_one(setting, goal, point)
    if len(point) > 1:
        run, worst = setting.start(), max(_intricacy(value)[0] for value in point.values())
        with suppress(GaveUp):
            for values in islice(_plainer(len(point), worst), _MOST_TRIED):
                at = dict(zip(goal.variables, values, strict=True))
                if all(run.truth(each, at) for each in goal.conditions):
                    return _one_by_one(setting, goal, at)
    return point


def _one_by_one(setting: Setting, goal: Goal, point: dict[str, Real]) -> dict[str, Real]:
    """Move each variable in turn to the simplest value at which the goal is still met."""
    statement = build.all_of(goal.conditions)
    irrational_first = sorted(goal.variables, key=lambda name: isinstance(point[name], fmpq))
    for name in irrational_first * min(_ROUNDS, len(goal.variables)):
        if _intricacy(point[name])[0] > 2:
            others = {other: value for other, value in point.items() if other != name}
            run = Interpreter(setting, Space(Budget(_STEPS_A_VARIABLE)))
            with suppress(GaveUp):
                for found in quantifiers.rational_members(run, name, statement, others):
                    point = {**point, name: min(point[name], found, key=_intricacy)}
    return point


def _plainer(count: int, than: float) -> Iterator[tuple[Real, ...]]:
    """Tuples of fractions in [0, 1], by their largest denominator."""
    fractions: list[fmpq] = []
    bottom = 1
    while bottom < than:
        fractions += [fmpq(top, bottom) for top in range(bottom + 1) if gcd(top, bottom) == 1]
        for values in product(fractions, repeat=count):
            if any(each.q == bottom for each in values):
                yield values
        bottom += 1


def _intricacy(value: Real) -> tuple[float, int]:
    return intricacy(ring.fraction(value)) if isinstance(value, fmpq) else (inf, 0)
