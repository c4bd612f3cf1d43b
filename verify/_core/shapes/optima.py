"""Recognise the bounds that are a function's maximum or minimum, or the first point at which it is
attained."""

from dataclasses import dataclass
from functools import lru_cache

from verify._core import build
from verify._core.shapes.goals import as_function
from verify._core.terms import Compare, Defined, Exists, Forall, Inf, Statement, Sup, Term, Var
from verify._core.tree import free


@dataclass(frozen=True)
class Optimum:
    """The supremum (`direction` 1) or infimum (-1) of `objective`, over the values of `variable`
    that meet `limits` and at which it is defined. With `place`, it is the infimum of the points
    that attain that."""

    variable: str
    limits: Statement
    objective: Term
    direction: int
    place: bool


@lru_cache(maxsize=1024)
def optimum(term: Sup | Inf) -> Optimum | None:
    return _value(term) or (_place(term) if isinstance(term, Inf) else None)


def _value(term: Sup | Inf) -> Optimum | None:
    """An optimum over several variables is one over the first, of that over the others."""
    direction = 1 if isinstance(term, Sup) else -1
    match term.condition:
        case Exists((name, *rest), limits, Compare("<=", left, right) as reached):
            level, objective = (left, right)[::direction]
        case _:
            return None
    if level != Var(term.variable) or term.variable in {
        name,
        *rest,
        *free(objective),
        *free(limits),
    }:
        return None
    if rest:
        later = [each for each in build.conjuncts(limits) if not free(each).isdisjoint(rest)]
        limits = build.all_of(each for each in build.conjuncts(limits) if each not in later)
        objective = type(term)(term.variable, Exists(tuple(rest), build.all_of(later), reached))
    return Optimum(name, limits, objective, direction, place=False)


def _place(term: Inf) -> Optimum | None:
    name = term.variable
    match build.conjuncts(term.condition):
        case (*own, Forall((rival,), rivals, Compare("<=", left, right))) if rival != name:
            limits = build.all_of(own)
        case _:
            return None
    if as_function(limits, name) != as_function(rivals, rival):
        return None
    for direction, objective, other in ((1, right, left), (-1, left, right)):
        is_apart = name not in free(other) | free(rivals) and rival not in free(objective)
        is_same = as_function(objective, name) == as_function(other, rival)
        if is_apart and is_same and Defined(objective) in own:
            return Optimum(name, limits, objective, direction, place=True)
    return None
