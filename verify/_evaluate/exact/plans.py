"""How to look for a point that meets a goal. A plan depends on the tree alone, and is kept."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations
from typing import TypeAlias

from verify._core.build import all_of
from verify._core.shapes.convex import Turn, turn
from verify._core.shapes.goals import Bound, Goal, as_function, bound_in, bounds, options
from verify._core.shapes.monotone import Trend, trend
from verify._core.terms import Compare, Not, Num, Relation, Statement, Term
from verify._core.tree import free
from verify._evaluate.exact import ring
from verify._evaluate.exact.decomposition import Segment

_MOST_COMPARED = 4


@dataclass(frozen=True)
class Range:
    lower: tuple[Bound, ...]
    upper: tuple[Bound, ...]

    @cached_property
    def fixed(self) -> Segment | None:
        """The span, if it has just a number at each end."""
        match self.lower, self.upper:
            case [Bound(Num() as lower, open_below)], [Bound(Num() as upper, open_above)]:
                return Segment(
                    ring.number(lower), ring.number(upper), not open_below, not open_above
                )
        return None


@dataclass(frozen=True)
class Check:
    """Test the conditions that have none of the variables, and go on if any variable is left."""

    conditions: tuple[Statement, ...]
    rest: Goal | None


@dataclass(frozen=True)
class Choose:
    """Try each of finitely many values."""

    variable: str
    options: tuple[Term, ...]
    rest: Goal


@dataclass(frozen=True)
class Sweep:
    """Try each cell of a variable's range."""

    variable: str
    range: Range
    rest: Goal

    @cached_property
    def condition(self) -> Statement:
        return all_of(self.rest.conditions)


@dataclass(frozen=True)
class Monotonicity:
    """Use the monotone pieces of the functions that are compared at several points."""

    trend: Trend
    range: Range
    otherwise: Sweep


@dataclass(frozen=True)
class Extremum:
    """Ask whether a function of one variable gets above (`side` 1) or below (-1) a level, on the
    set where `conditions` hold. If `or_undefined`, it is enough that either has no value.
    `rival` is a variable at which the level is the same function."""

    function: Term
    level: Term
    side: int
    strict: bool
    or_undefined: bool
    conditions: tuple[Statement, ...]
    needs: frozenset[str]
    rival: str | None
    otherwise: Sweep


@dataclass(frozen=True)
class Convexity:
    """Check that a curve keeps turning one way, by its slopes."""

    turn: Turn
    range: Range
    otherwise: Sweep


Plan: TypeAlias = Check | Choose | Sweep | Monotonicity | Extremum | Convexity


@lru_cache(maxsize=8192)
def plan(goal: Goal) -> Plan:
    ready = tuple(each for each in goal.conditions if free(each).isdisjoint(goal.variables))
    if ready or not goal.variables:
        return Check(ready, goal.without((), ready) if goal.variables else None)
    for variable in goal.variables:
        for condition in goal.conditions:
            values = options(condition, variable)
            if values and all(free(each).isdisjoint(goal.variables) for each in values):
                return Choose(variable, values, goal.without([variable], [condition]))
    for count in range(min(len(goal.variables), _MOST_COMPARED), 1, -1):
        for compared in combinations(goal.variables, count):
            if trend(goal, compared):
                outer = [name for name in goal.variables if name not in compared]
                return sweep(goal, outer[0]) if outer else _monotonicity(goal)
    first = sweep(goal, goal.variables[0])
    if goal.conditions and (shape := turn(goal)):
        return Convexity(shape, _shared_range(goal), first)
    return _extremum(goal, first) or first


@lru_cache(maxsize=4096)
def sweep(goal: Goal, variable: str) -> Sweep:
    limits = Range(bounds(goal, variable, -1), bounds(goal, variable, 1))
    return Sweep(variable, limits, goal.without([variable], _implied(goal, variable, limits)))


def _implied(goal: Goal, variable: str, limits: Range) -> list[Statement]:
    """The conditions that a variable meets by being in the range."""
    return [
        condition
        for condition in goal.conditions
        for side, known in ((-1, limits.lower), (1, limits.upper))
        if (bound := bound_in(condition, variable, side))
        and any(each.term == bound.term and each.strict >= bound.strict for each in known)
    ]


def _shared_range(goal: Goal) -> Range:
    """A range in which all the variables lie."""

    def shared(side: int) -> tuple[Bound, ...]:
        each = [{b.term: b.strict for b in bounds(goal, name, side)} for name in goal.variables]
        terms = [term for term in each[0] if all(term in others for others in each)]
        return tuple(Bound(term, all(others[term] for others in each)) for term in terms)

    return Range(shared(-1), shared(1))


def _monotonicity(goal: Goal) -> Monotonicity:
    limits = _shared_range(goal)
    met = [each for variable in goal.variables for each in _implied(goal, variable, limits)]
    shape = trend(goal.without((), met), goal.variables)
    assert shape is not None
    return Monotonicity(shape, limits, sweep(goal, goal.variables[0]))


def _extremum(goal: Goal, otherwise: Sweep) -> Extremum | None:
    if len(goal.variables) > 1 or not otherwise.rest.conditions:
        return None
    variable, limits = otherwise.variable, otherwise.range
    *conditions, last = otherwise.rest.conditions
    negated = isinstance(last, Not)
    comparison = last.statement if isinstance(last, Not) else last
    if not isinstance(comparison, Compare):
        return None
    relation: Relation = comparison.relation
    side = 1 if variable in free(comparison.right) else -1
    level = comparison.left if side > 0 else comparison.right
    function = comparison.right if side > 0 else comparison.left
    if relation not in ("<", "<=") or variable in free(level):
        return None
    parts = [function, *conditions, *(bound.term for bound in (*limits.lower, *limits.upper))]
    needs = frozenset().union(*map(free, parts)) - {variable}
    side, strict = -side if negated else side, (relation == "<") != negated
    own = as_function(function, variable)
    rival = next((name for name in sorted(free(level)) if as_function(level, name) == own), None)
    return Extremum(
        function, level, side, strict, negated, tuple(conditions), needs, rival, otherwise
    )
