"""Look for a failure at well-chosen points, when a statement can't be settled for all of them."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise, takewhile

from flint import fmpq

from verify._core.shapes.goals import Goal
from verify._core.terms import Integral, Mean, Term
from verify._core.tree import free, walk
from verify._evaluate.exact import plans, quantifiers
from verify._evaluate.exact.algebraic import Real
from verify._evaluate.exact.interpreter import Env, Interpreter
from verify._evaluate.exact.setting import Setting
from verify._evaluate.exact.space import Space
from verify._semantics.budget import Budget, GaveUp

_STEPS_A_LINE = 300
_LINES_TO_GIVE_UP = 3
_MOST_FAILURES = 12


@dataclass
class Sampler:
    """All variables but the last are given values, and the last is swept exactly while that works,
    which finds the ties on each such line. `samples` counts those on which the goal isn't met."""

    setting: Setting
    goal: Goal
    lines: int
    samples: int = 0
    _failures: int = 0

    def search(self) -> dict[str, Real] | None:
        each = max(3, round(self.lines ** (1 / max(len(self.goal.variables) - 1, 1))))
        return self._visit(self.goal, {}, self._break_points(), each)

    @property
    def _has_patience(self) -> bool:
        """Where even single points are too hard, enclosures will do better."""
        return self._failures < _MOST_FAILURES and self.samples + self._failures < 4 * self.lines

    def _visit(
        self, goal: Goal, at: dict[str, Real], breaks: list[fmpq], each: int
    ) -> dict[str, Real] | None:
        is_line = len(goal.variables) == 1 and self._failures < _LINES_TO_GIVE_UP
        if not goal.variables or (is_line and at):
            try:
                run = Interpreter(self.setting, Space(Budget(_STEPS_A_LINE)))
                if witness := quantifiers.find(run, goal, at):
                    return {**at, **witness()}
                self.samples += 1
                return None
            except GaveUp:
                self._failures += 1
        if goal.variables and self._has_patience:
            plan = plans.sweep(goal, goal.variables[0])
            points = self._points(plan, at, breaks, each)
            for point in takewhile(lambda _: self._has_patience, points):
                if found := self._visit(plan.rest, {**at, plan.variable: point}, breaks, each):
                    return found
        return None

    def _points(self, plan: plans.Sweep, env: Env, breaks: list[fmpq], count: int) -> list[Real]:
        run = self.setting.start()
        with suppress(GaveUp):
            span = quantifiers.span_of(run, plan.range, env)
            if (order := run.space.compare(span.lower, span.upper)) > 0:
                return []
            ends = [(span.lower, span.lower_closed), (span.upper, span.upper_closed)]
            found: list[Real] = [
                end for end, closed in ends if closed and not isinstance(end, float)
            ]
            if order == 0:
                return found[1:]
            start, stop = run.space.gap(span.lower, span.upper)
            inside = [each for each in breaks if start < each < stop]
            inside = inside[:: 1 + 3 * len(inside) // count]
            rest = _ever_finer([start, *inside, stop])
            return [*found, *inside, *(next(rest) for _ in range(count - len(inside)))]
        return []

    def _break_points(self) -> list[fmpq]:
        """Rationals at or near the break points of the goal's functions of one variable."""
        found: set[fmpq] = set()
        for condition in self.goal.conditions:
            for part in walk(condition):
                if isinstance(part, Mean | Integral):
                    found.update(self._knots(part))
        return sorted(found)

    def _knots(self, term: Term) -> list[fmpq]:
        names = free(term) - self.setting.model.values.keys()
        with suppress(GaveUp):
            if len(names) == 1:
                return list(self.setting.start().profile(term, *names).near)
        return []


def _ever_finer(marks: list[fmpq]) -> Iterator[fmpq]:
    """Points between the marks, more and more of them, and ever closer to the two ends."""
    closeness = fmpq(1, 32)
    while True:
        width = (marks[-1] - marks[0]) * closeness
        yield from (marks[0] + width, marks[-1] - width)
        middles = [(left + right) / 2 for left, right in pairwise(marks)]
        yield from middles
        marks, closeness = sorted([*marks, *middles]), closeness**2
