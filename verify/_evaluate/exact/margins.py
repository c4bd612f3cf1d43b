"""How near a statement is to failing, on a small grid. Only searches use it, so floats do."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import lru_cache
from math import inf, isfinite
from typing import TypeAlias

from flint import fmpq

from verify._core.shapes.goals import as_function, conditions
from verify._core.terms import And, Compare, Exists, Forall, Implies, Not, Or, Statement, Term
from verify._core.tree import free
from verify._evaluate.exact import ring, splines
from verify._evaluate.exact.algebraic import Quantity
from verify._evaluate.exact.constants import roughly
from verify._evaluate.exact.context import ExactContext, Setting
from verify._evaluate.submodels import submodel_for

_GRID = [fmpq(2, 11), fmpq(5, 13), fmpq(4, 7), fmpq(7, 9), fmpq(16, 17), fmpq(1)]
_MOST_VARIABLES = 3
_Places: TypeAlias = dict[str, int]


@dataclass
class Slack:
    """A comparison's slack is the gap between its sides as a share of their sizes, and is negative
    if it fails. Whatever can't be measured so is `oo` if it is true and `-oo` if not."""

    run: ExactContext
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
                return self.slack(consequence, at) if _placed(self.run, at).truth(premise) else inf
            case Forall(names, limits, body) | Exists(names, limits, body):
                if len(names) + len(at) > _MOST_VARIABLES:
                    return inf
                part = self.run.setting.part(submodel_for(limits, self.run.model))
                points = _points(part, names, limits, tuple(at.items()))
                slacks = [self.slack(body, each) for each in points]
                return (min if isinstance(statement, Forall) else max)(slacks, default=inf)
        return inf if _placed(self.run, at).truth(statement) else -inf

    def _value(self, term: Term, at: _Places, names: list[str]) -> Quantity:
        run = _placed(self.run, at)
        if len(names) == 1 and (spline := splines.spline_of(self.run, term, names[0])):
            return spline(_on_grid(run, at[names[0]]))
        return run.value(term)

    def _number(self, term: Term, at: _Places) -> float:
        names = [name for name in at if name in free(term)]
        key = as_function(term, names[0]) if len(names) == 1 else term, *map(at.get, names)
        if key not in self._numbers:
            value = self._value(term, at, names)
            self._numbers[key] = (
                value if isinstance(value, float) else roughly(self.run.space, value)
            )
        return self._numbers[key]


def _on_grid(run: ExactContext, place: int) -> fmpq:
    lo, hi = map(ring.rational, run.model.span.window)
    return lo + (hi - lo) * _GRID[place]


def _placed(run: ExactContext, at: _Places) -> ExactContext:
    return run.at({name: _on_grid(run, place) for name, place in at.items()})


@lru_cache(maxsize=1024)
def _points(
    setting: Setting, names: tuple[str, ...], limits: Statement, at: tuple[tuple[str, int], ...]
) -> list[_Places]:
    """The ways to place more variables on the grid within their limits."""
    run, points = setting.start(), [dict(at)]
    for index, name in enumerate(names):
        ready = [each for each in conditions(limits) if free(each).isdisjoint(names[index + 1 :])]
        further = ({**each, name: place} for each in points for place in range(len(_GRID)))
        points = [each for each in further if not _placed(run, each).any_is(False, ready)]
    return points
