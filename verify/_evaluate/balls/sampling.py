"""Certified evaluation at chosen points, for a statement that could not be decided throughout."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice, pairwise, product

from verify._core.shapes.goals import Goal, refutations
from verify._core.terms import Mean, Node, Statement
from verify._core.tree import binding, children, free
from verify._evaluate.balls.budget import spend
from verify._evaluate.balls.forms import Form
from verify._evaluate.balls.points import enclosed
from verify._evaluate.balls.scope import Scope
from verify._evaluate.rationals import intricacy, simplest
from verify._semantics.budget import Exhausted, GaveUp, Unsupported

_MOST_BREAKS = 12
_CLOSER = (2, 3, 4, 6, 9)


def sample(scope: Scope, statement: Statement, most: int) -> dict[str, Form] | int:
    """A point at which the statement is false, or else the number at which it certainly held."""
    held: list[int] = []
    points = _points(scope, statement)
    for goal in refutations(statement):
        held.append(0)
        with suppress(Exhausted):
            for values in islice(_tuples(scope, goal, points), most):
                at = scope.formula(**values)
                with suppress(Unsupported):
                    if not at.has(False, goal.conditions):
                        return values
                    held[-1] += 1
    return min(held, default=0)


def _breaks(scope: Scope, node: Mean, variable: str) -> list[Form]:
    """Where a mean's formula changes inside the span."""
    pieces = scope.sweep(*scope.span, lambda at, x: at.bound(variable, x).term(node))
    return [cell.lower for cell, _ in pieces if cell.lower][1:]


def _means(node: Node) -> Iterator[Mean]:
    if isinstance(node, Mean):
        yield from [node] * (len(free(node)) == 1)
    else:
        for part in children(node):
            yield from _means(part)


def _points(scope: Scope, statement: Statement) -> list[Fraction]:
    """The most telling first: the ends, break points, points between them, then near them."""
    lo, hi = scope.model.span
    found: set[Fraction] = set()
    with suppress(GaveUp):
        for mean in dict.fromkeys(_means(statement)):
            for cut in _breaks(scope, mean, *free(mean)):
                value = enclosed(cut, 12)
                is_exact = value.lower == value.upper
                found.add(Fraction(value.lower) if is_exact else simplest(value.lower, value.upper))
    cuts = sorted([lo, hi, *sorted(found, key=intricacy)[:_MOST_BREAKS]])
    middles = [simplest(*pair) for pair in pairwise(cuts) if pair[0] < pair[1]]
    grid = [lo + (hi - lo) * Fraction(step, 16) for step in (8, 4, 12, 2, 14, 6, 10, *range(1, 16))]
    near = [
        [cut + side * (hi - lo) / 10**power for cut in (hi, lo, *cuts) for side in (-1, 1)]
        for power in _CLOSER
    ]
    ends = [each for layer in near for each in layer[:4]]
    ordered = [
        *cuts,
        *middles,
        *grid[:7],
        *ends,
        *grid,
        *(each for layer in near for each in layer),
    ]
    inside = [each for each in dict.fromkeys(ordered) if lo <= each <= hi]
    return [*inside, 2 * hi - lo, 2 * lo - hi]


def _tuples(scope: Scope, goal: Goal, points: Sequence[Fraction]) -> Iterator[dict[str, Form]]:
    """Values in the goal's ranges, with each further point tried among all those before it."""
    ranges = [each for each in goal.conditions[:-1] if not _is_costly(each)]
    forms, size = [Form.number(each) for each in points], len(goal.variables)
    if not size:
        return
    for newest in range(len(forms)):
        for indices in product(range(newest + 1), repeat=size):
            if newest in indices:
                spend()
                values = dict(zip(goal.variables, (forms[i] for i in indices), strict=True))
                with suppress(Unsupported):
                    if not scope.formula(**values).has(False, ranges):
                        yield values


def _is_costly(node: Node) -> bool:
    return bool(binding(node)[0] and free(node)) or any(map(_is_costly, children(node)))
