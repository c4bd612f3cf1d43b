"""Goals that ask whether the curve (f, g) ever turns the wrong way.

Convexity and the likelihood-ratio order compare the chords between three points, and the
hazard-rate order the positions of two, by the sign of a determinant. If the vectors in question
stay in a half-plane and their slopes never fall, then no later one is to the right of an earlier
one; and the chords are positive sums of the curve's tangents and jumps.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise, permutations
from typing import TypeAlias

from verify._core import build
from verify._core.shapes.goals import Goal, as_function
from verify._core.terms import Add, Compare, Mul, Node, Not, Num, Term, Var
from verify._core.tree import free, substitute

_Monomial: TypeAlias = frozenset[tuple[str, Node]]
_Sum: TypeAlias = dict[_Monomial, Fraction]


@dataclass(frozen=True)
class Turn:
    """The goal can't be met if (g, f) always turns left, or if `strict` does so strictly. `points`
    are in rising order, and with three of them it is the chords that turn. The functions are
    written in the goal's `point`."""

    points: tuple[str, ...]
    f: Term
    g: Term
    strict: bool


def turn(goal: Goal) -> Turn | None:
    match goal.conditions[-1]:
        case Not(Compare("<" | "<=" as relation, left, right)) if len(goal.variables) in (2, 3):
            functions: dict[Node, Term] = {}
            found = _expanded(build.sub(right, left), goal, functions)
        case _:
            return None
    points = next((each for each in permutations(goal.variables) if _rise(goal, each)), None)
    if not found or not points or len(functions) != 2:
        return None
    for g, f in permutations(functions):
        # The determinant of two points is g1*f2 - f1*g2. That of three is its sum round them.
        pairs = list(pairwise([*points, points[0]])) if len(points) == 3 else [points]
        signs = {frozenset([(x, g), (z, f)]): 1 for x, z in pairs}
        signs |= {frozenset([(x, f), (z, g)]): -1 for x, z in pairs}
        scales = {found.get(monomial, 0) * sign for monomial, sign in signs.items()}
        if len(found) == len(signs) and len(scales) == 1 and min(scales) > 0:
            return Turn(points, functions[f], functions[g], relation == "<")
    return None


def _rise(goal: Goal, points: Sequence[str]) -> bool:
    return all(Compare("<", Var(x), Var(z)) in goal.conditions for x, z in pairwise(points))


def _expanded(term: Term, goal: Goal, functions: dict[Node, Term]) -> _Sum | None:
    """The term as a sum of products of functions, each at a different point."""
    names = [name for name in goal.variables if name in free(term)]
    if isinstance(term, Mul) and isinstance(number := term.factors[0], Num):
        rest = _expanded(build.mul(*term.factors[1:]), goal, functions)
        return rest and {monomial: each * number.value for monomial, each in rest.items()}
    if len(names) == 1:
        key = as_function(term, names[0])
        functions.setdefault(key, substitute(term, {names[0]: Var(goal.point)}))
        return {frozenset([(names[0], key)]): Fraction(1)}
    if not names or not isinstance(term, Add | Mul):
        return None
    parts = term.terms if isinstance(term, Add) else term.factors
    groups: dict[object, list[Term]] = {}
    for index, part in enumerate(parts):
        own = [name for name in names if name in free(part)]
        groups.setdefault(index if len(own) > 1 else own[0] if own else None, []).append(part)
    if None in groups and (single := next((name for name in names if name in groups), None)):
        groups[single] = [*groups.pop(None), *groups[single]]
    join = build.add if isinstance(term, Add) else build.mul
    if len(groups) == 1 and len(parts) > 1:
        return None
    total: _Sum = {} if isinstance(term, Add) else {frozenset(): Fraction(1)}
    for group in groups.values():
        if (part_sum := _expanded(join(*group), goal, functions)) is None:
            return None
        if isinstance(term, Add):
            terms = [*total.items(), *part_sum.items()]
        elif any(ours & theirs for ours in total for theirs in part_sum):
            return None
        else:
            terms = [(a | b, x * y) for a, x in total.items() for b, y in part_sum.items()]
        total = {}
        for monomial, coefficient in terms:
            total[monomial] = total.get(monomial, Fraction(0)) + coefficient
    return {monomial: each for monomial, each in total.items() if each}
