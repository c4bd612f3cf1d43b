"""A mean never falls if it never falls for anyone, which takes no integration to see."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from verify._core.build import ZERO, all_of, between, compare, negate
from verify._core.model import Table
from verify._core.terms import Add, Div, Forall, If, Mean, Mul, Num, Term, Undefined, Var
from verify._core.tree import free, substitute
from verify._evaluate.balls.errors import Unsettled

if TYPE_CHECKING:
    from verify._evaluate.balls.scope import Scope


def direction(scope: Scope, term: Term, variable: str) -> int | None:
    """1 if the term never falls where it is finite, -1 if it never rises, 0 if it is constant."""
    if variable not in free(term):
        return 0
    match term:
        case Var():
            return 1
        case If(_, inner, Undefined()):
            return direction(scope, inner, variable)
        case Add(parts):
            ways = {direction(scope, each, variable) for each in parts} - {0}
            return ways.pop() if len(ways) == 1 else None
        case Mul(parts) if len(moving := [each for each in parts if variable in free(each)]) == 1:
            fixed = [each for each in parts if variable not in free(each)]
            return _scaled(scope, direction(scope, moving[0], variable), fixed)
        case Div(top, bottom) if variable not in free(bottom):
            return _scaled(scope, direction(scope, top, variable), [bottom])
        case Mean():
            with suppress(Unsettled):
                return next((way for way in (1, -1) if _for_all(scope, term, variable, way)), None)
    return None


def _scaled(scope: Scope, way: int | None, factors: list[Term]) -> int | None:
    for factor in factors:
        way = way and way * scope.sign(scope.real(factor))
    return way


def _for_all(scope: Scope, mean: Mean, variable: str, way: int) -> bool:
    """Whether everyone's value goes this way, at all real values of the variable that give one."""
    lo, hi = map(Num, scope.model.span)
    person, earlier, later = (Var(f"{name}#{variable}") for name in ("l", "t", "u"))
    first, second = (
        substitute(mean.body, {mean.variable: person, variable: each})
        for each in (earlier, later)[::way]
    )
    limits = [between(lo, person, hi), compare("<", earlier, later)]
    if not isinstance(scope.model.populations[mean.law].law, Table):
        limits.append(compare("<", ZERO, person))
    names = (person.name, earlier.name, later.name)
    return scope.truth(Forall(names, all_of(limits), negate(compare("<", second, first))))
