"""How near a statement is to failing, on a small grid. It only steers searches, so floats do."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from math import inf, isfinite
from typing import TypeAlias

from flint import fmpq

from verify._core.shapes.goals import as_function, conditions
from verify._core.terms import And, Compare, Exists, Forall, Implies, Not, Or, Statement, Term
from verify._core.tree import free
from verify._evaluate.exact import piecewise
from verify._evaluate.exact.algebraic import Quantity
from verify._evaluate.exact.constants import roughly
from verify._evaluate.exact.interpreter import Interpreter
from verify._evaluate.exact.splines import NotSpline
from verify._evaluate.submodels import Memory, context, mentions

_GRID = [fmpq(2, 11), fmpq(5, 13), fmpq(4, 7), fmpq(7, 9), fmpq(16, 17), fmpq(1)]
_MOST_VARIABLES = 3
_Places: TypeAlias = dict[str, int]
_POINTS: Memory[list[_Places]] = Memory(1024)


@dataclass
class Gauge:
    """A comparison's slack is the gap between its sides as a share of their sizes, and is negative
    if it fails. Whatever can't be measured so is `oo` if it is true and `-oo` if not."""

    run: Interpreter
    _numbers: dict[Hashable, float] = field(default_factory=dict)

    def slack(self, statement: Statement, at: _Places) -> float:
        """`at` has each variable's place on the grid."""
        match statement:
            case Compare(relation, left, right) if relation != "==":
                first, second = self._number(left, at), self._number(right, at)
                if isfinite(first - second) and first != second:
                    # Against 0 every share would be 1, so the number itself has to do.
                    gap = (second - first) / (abs(first) + abs(second) + (0 in (first, second)))
                    return abs(gap) if relation == "!=" else gap
            case And(parts) | Or(parts):
                return (min if isinstance(statement, And) else max)(
                    self.slack(p, at) for p in parts
                )
            case Not(inner):
                return -self.slack(inner, at)
            case Implies(premise, consequence):
                return (
                    self.slack(consequence, at) if self.run.truth(premise, self._env(at)) else inf
                )
            case Forall(names, limits, body) | Exists(names, limits, body):
                if len(names) + len(at) > _MOST_VARIABLES:
                    return inf
                slacks = [self.slack(body, each) for each in self._points(names, limits, at)]
                return (min if isinstance(statement, Forall) else max)(slacks, default=inf)
        return inf if self.run.truth(statement, self._env(at)) else -inf

    def _points(self, names: tuple[str, ...], limits: Statement, at: _Places) -> list[_Places]:
        def found() -> list[_Places]:
            points = [at]
            for index, name in enumerate(names):
                ready = [c for c in conditions(limits) if free(c).isdisjoint(names[index + 1 :])]
                further = ({**each, name: place} for each in points for place in range(len(_GRID)))
                points = [p for p in further if all(self.run.truth(c, self._env(p)) for c in ready)]
            return points

        costs, laws = mentions(limits)
        model = context(self.run.setting.model, costs=costs, laws=laws, names=free(limits))
        return _POINTS.get((names, limits, *at.items(), model), found)

    def _env(self, at: _Places) -> dict[str, fmpq]:
        lo, hi = self.run.setting.span
        return {name: lo + (hi - lo) * _GRID[place] for name, place in at.items()}

    def _value(self, term: Term, env: dict[str, fmpq]) -> Quantity:
        if len(names := [name for name in env if name in free(term)]) == 1:
            with suppress(NotSpline):
                return piecewise.spline(self.run.setting, term, names[0])(env[names[0]])
        return self.run.value(term, env)

    def _number(self, term: Term, at: _Places) -> float:
        names = [name for name in at if name in free(term)]
        key = as_function(term, names[0]) if len(names) == 1 else term, *map(at.get, names)
        if key not in self._numbers:
            value = self._value(term, self._env(at))
            self._numbers[key] = (
                value if isinstance(value, float) else roughly(self.run.space, value)
            )
        return self._numbers[key]
