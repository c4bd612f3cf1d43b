"""Points that meet a goal: finding one by sampling, and making one simple."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice, product
from math import gcd, inf
from typing import Any

from flint import fmpq

from verify._core import build
from verify._core.shapes.goals import Goal
from verify._core.terms import Statement, Term
from verify._evaluate.exact import quantifiers, ring
from verify._evaluate.exact.algebraic import Real, enclosures
from verify._evaluate.exact.context import ExactContext, Setting
from verify._evaluate.exact.interpreter import profile
from verify._evaluate.rationals import intricacy
from verify._evaluate.sampling import Sampler
from verify._semantics.budget import GaveUp

_ROUNDS = 2
_STEPS_A_VARIABLE = 500
_MOST_TRIED = 2500
_STEPS_A_SAMPLE = 300
_LINES_TO_GIVE_UP = 3
_POINTS_A_LINE = 4


class ExactSampler(Sampler[Any]):
    """It first gives values to all variables but the last, and sweeps that one exactly, which finds
    the ties on each such line."""

    # Where even single points are too hard, enclosures will do better.
    patience = 12

    def __init__(self, setting: Setting, statement: Statement, most: int) -> None:
        super().__init__(statement, most)
        self.setting = setting

    def start(self) -> ExactContext:
        return self.setting.start(_STEPS_A_SAMPLE)

    def fraction_near(self, constant: Real) -> Fraction:
        return ring.fraction(next(enclosures(constant, self.start().space.point))[0])

    def break_points(self, term: Term, variable: str) -> Sequence[fmpq]:
        return profile(self.start(), term, variable).near

    def search(self, goal: Goal) -> Mapping[str, Real] | int:
        outer = goal.variables[:-1]
        line = goal.without(outer)

        def on_line(at: dict[str, Real]) -> dict[str, Real] | None:
            witness = quantifiers.find(self.start().at(at), line)
            return {**at, **witness()} if witness else None

        lines = list(islice(self.points(goal, len(outer)), self.most // _POINTS_A_LINE))
        found = self.first(lines, on_line, _LINES_TO_GIVE_UP)
        if not isinstance(found, int) or (lines and found == len(lines)):
            return found
        more = super().search(goal)
        return found + more if isinstance(more, int) else more


def simplified(setting: Setting, goal: Goal, point: dict[str, Real]) -> dict[str, Real]:
    """A point that meets the same goal, with denominators as small as could be found."""
    point = _one_by_one(setting, goal, point)
    if len(point) > 1:
        run, worst = setting.start(), max(_intricacy(value)[0] for value in point.values())
        with suppress(GaveUp):
            for values in islice(_plainer(len(point), worst), _MOST_TRIED):
                at = dict(zip(goal.variables, values, strict=True))
                if not run.at(at).any_is(False, goal.conditions):
                    return _one_by_one(setting, goal, at)
    return point


def _one_by_one(setting: Setting, goal: Goal, point: dict[str, Real]) -> dict[str, Real]:
    """Move each variable in turn to the simplest value at which the goal is still met."""
    statement = build.all_of(goal.conditions)
    irrational_first = sorted(goal.variables, key=lambda name: isinstance(point[name], fmpq))
    for name in irrational_first * min(_ROUNDS, len(goal.variables)):
        if _intricacy(point[name])[0] > 2:
            others = {other: value for other, value in point.items() if other != name}
            run = setting.start(_STEPS_A_VARIABLE).at(others)
            with suppress(GaveUp):
                for found in quantifiers.rational_members(run, name, statement):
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
