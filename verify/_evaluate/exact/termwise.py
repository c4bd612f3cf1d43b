"""Conditions that a sum of costs meets if its terms do. This can only show that one holds."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from verify._core import build
from verify._core.model import Model
from verify._core.terms import (
    Compare,
    Continuous,
    Cost,
    Defined,
    Derivative,
    Forall,
    Num,
    Statement,
    Term,
    Var,
)
from verify._core.tree import free
from verify._evaluate.exact.summands import alone, summands
from verify._evaluate.memory import Memory

_HELD: Memory[bool] = Memory(32768)


@dataclass(frozen=True)
class _Linear:
    """It is enough that every term meets `weak` and that one meets the statement itself."""

    owner: str
    weak: Statement


def holds(statement: Statement, model: Model, test: Callable[[Statement, Model], bool]) -> bool:
    if (linear := _linear(statement)) is None:
        return False
    if not (terms := summands(model, linear.owner)) or (
        len(terms) == 1 and model.costs[linear.owner] == terms[0][1]
    ):
        return False
    span = tuple(end.as_integer_ratio() for end in model.span)

    def meets(condition: Statement, term: Term) -> bool:
        key = condition, term, span
        return _HELD.get(key, lambda: test(condition, alone(term, linear.owner, model.span)))

    strict = next((term for _, term in terms if meets(statement, term)), None)
    return strict is not None and all(
        term is strict or meets(linear.weak, term) for _, term in terms
    )


@lru_cache(maxsize=1024)
def _linear(statement: Statement) -> _Linear | None:
    if free(statement):
        return None
    match statement:
        case Continuous(_, Cost(owner, Var(), Var())):
            return _Linear(owner, statement)
        case Forall(variables, limits, Compare("<" | "<=" as relation, left, right)):
            sides = [side for side in (left, right) if side != build.ZERO]
            order = [each for each in build.conjuncts(limits) if each not in [*map(Defined, sides)]]
            if relation == "<=" and _are_slopes(sides, order):
                sides = [side.body for side in sides if isinstance(side, Derivative)]
            owners = {
                side.owner for side in sides if _is_plain_cost(side) and isinstance(side, Cost)
            }
            if len(owners) == 1 and all(map(_is_plain_cost, sides)) and all(map(_is_order, order)):
                return _Linear(min(owners), Forall(variables, limits, Compare("<=", left, right)))
    return None


def _is_plain_cost(term: Term) -> bool:
    return (
        isinstance(term, Cost) and isinstance(term.l, Var | Num) and isinstance(term.t, Var | Num)
    )


def _is_order(condition: Statement) -> bool:
    match condition:
        case Compare("<" | "<=", Var() | Num(), Var() | Num()):
            return True
    return False


def _are_slopes(sides: list[Term], order: list[Statement]) -> bool:
    """Whether all the sides are derivatives at one variable, which has an open range and is not
    otherwise used. Kinks may cancel in a sum, so that it has a derivative where its terms have
    none; but that is then the limit of those nearby, and a weak inequality passes to it."""
    slopes = [side for side in sides if isinstance(side, Derivative)]
    if not slopes or slopes != sides or not isinstance(at := slopes[0].at, Var):
        return False
    limits = [each for each in order if at.name in free(each)]
    return all(isinstance(each, Compare) and each.relation == "<" for each in limits) and all(
        each.at == at and at.name not in free(each.body) - {each.variable} for each in slopes
    )
