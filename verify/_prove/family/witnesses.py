"""Guesses, from sample points of a region: witnesses for `exists`, and points where a claim fails.

The evaluator tries each guess at a few points. No proof rests on that.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, islice, product

import sympy as sp

from verify import _evaluate
from verify._core import build
from verify._core.claim import Claim
from verify._core.dependencies import needs
from verify._core.evidence import Decision, Fails, Holds
from verify._core.shapes.goals import Goal, bounds, conditions
from verify._core.terms import Exists, Forall, Num, Statement, Term, Var
from verify._core.tree import free, instantiate, substitute, walk
from verify._semantics.budget import Unsupported
from verify._symbolic.bridge import Expr, Inexpressible, from_sympy
from verify._symbolic.enclosures import Box
from verify._symbolic.facts import Signs
from verify._symbolic.interpreter import SymbolicInterpreter

_MOST_GUESSES = 24
_STEPS_AN_EVALUATION = 25
_STEPS_A_SEARCH = 50
_LARGEST_BOTTOM = 10**6


def guesses(scope: SymbolicInterpreter, statement: Exists) -> Iterator[tuple[str, Term]]:
    """Values for one of the variables with which the statement holds at the outermost samples."""
    samples = scope.region.boxes.samples
    sides = product(range(len(scope.region.boxes.variables)), (max, min))
    outermost = [pick(samples, key=lambda at: at[index]) for index, pick in sides if samples]
    points = [_values(scope, at) for at in dict.fromkeys(map(tuple, outermost or samples[:1]))]
    for name, term in islice(_candidates(scope, statement, points), _MOST_GUESSES):
        rest = substitute(without(statement, name), {name: term})
        if points and all(isinstance(_decide(scope, rest, at), Holds) for at in points):
            yield name, term


def without(statement: Exists, name: str) -> Statement:
    """What the statement says once one of its variables has a value."""
    if rest := tuple(each for each in statement.variables if each != name):
        return Exists(rest, statement.range, statement.body)
    return build.all_of([statement.range, statement.body])


def _candidates(
    scope: SymbolicInterpreter, statement: Exists, points: list[dict[str, Term]]
) -> Iterator[tuple[str, Term]]:
    """The statement's constants, the least round first, then its other names, the ends of the
    range, midpoints, and the witness at one sample."""
    goal = Goal(statement.variables, conditions(statement.range))
    numbers = {each.value for each in walk(statement.body) if isinstance(each, Num)}
    constants = [Num(x) for x in sorted(numbers, key=lambda x: (-x.denominator, x))]
    others = [Var(name) for name in sorted(free(statement))]

    def of(name: str) -> Iterator[Term]:
        lower, upper = ([each.term for each in bounds(goal, name, side)] for side in (-1, 1))
        own = build.all_of(each for each in goal.conditions if free(each) == {name})
        inside = [each for each in constants if substitute(own, {name: each}) != build.FALSE]
        pairs = [*product(lower, upper), *combinations(others, 2)]
        middles = [build.mul(build.HALF, build.add(*pair)) for pair in pairs]
        yield from dict.fromkeys([*inside[:6], *others, *lower, *upper, *middles])

    ranked = [(n, name, term) for name in goal.variables for n, term in enumerate(of(name))]
    yield from ((name, term) for _, name, term in sorted(ranked, key=lambda each: each[0]))
    denial = Forall(statement.variables, statement.range, build.negate(statement.body))
    if points and isinstance(found := _decide(scope, denial, points[0]), Fails):
        yield from found.at.items()


def _values(scope: SymbolicInterpreter, point: Box) -> dict[str, Term]:
    """The value of each name at a fraction near the point."""
    near = (sp.Rational(Fraction(x).limit_denominator(_LARGEST_BOTTOM)) for x, _ in point)
    at = dict(zip(scope.region.boxes.variables, near, strict=True))
    try:
        return {name: from_sympy(value.xreplace(at)) for name, value in scope.names.items()}
    except Inexpressible:
        raise Unsupported("a sample is too near an end") from None


def _decide(scope: SymbolicInterpreter, statement: Statement, at: Mapping[str, Term]) -> Decision:
    if needs(statement, scope.model):
        raise Unsupported("it has a part that is unknown")
    scope.region.effort.spend(_STEPS_AN_EVALUATION)
    values = {name: at[name] for name in scope.parameters}
    own = {name: value for name, value in at.items() if name not in values}
    model = replace(scope.model, values=values)
    return _evaluate.decide(substitute(statement, own), model, quick=True)


def breaks(
    claim: Claim, goal: Statement, scope: SymbolicInterpreter, gap: Expr, allowed: Signs
) -> bool:
    """Whether the claim is seen to fail at a point where the gap's sign is not an allowed one."""
    boxes = scope.region.boxes
    with suppress(Unsupported):
        point = next((at for at, sign in boxes.sampled(gap) if sign not in allowed), None)
        if point is None and len(signs := allowed - {0}) == 1:
            point = boxes.exception(gap, min(signs), _STEPS_A_SEARCH)
        if point is not None:
            at = _values(scope, point)
            own = {name: value for name, value in at.items() if name not in claim.parameters}
            given = build.all_of([claim.ranges, *(each.statement for each in claim.assumptions)])
            is_false = isinstance(_decide(scope, instantiate(goal, own), at), Fails)
            return is_false and isinstance(_decide(scope, given, at), Holds)
    return False
