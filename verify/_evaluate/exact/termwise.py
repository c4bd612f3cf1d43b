"""Conditions that a sum of costs meets if its terms do. This can only show that one holds."""

from dataclasses import dataclass
from functools import lru_cache

from verify._core import build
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
from verify._core.tree import canonical, free
from verify._evaluate.exact.setting import Setting
from verify._evaluate.exact.summands import summands
from verify._evaluate.submodels import Memory
from verify._semantics.budget import GaveUp

_HELD: Memory[bool] = Memory(2048)
# The same for every question, so that what is known of a term serves them all.
_STEPS = 2_000


@dataclass(frozen=True)
class _Linear:
    """It is enough that every term meets `weak` and that one meets `strong`, which implies it."""

    owner: str
    weak: Statement
    strong: Statement


def holds(setting: Setting, statement: Statement) -> bool:
    if (linear := _linear(statement)) is None or not (
        terms := summands(setting.model, linear.owner)
    ):
        return False

    def meets(condition: Statement, term: Term) -> bool:
        def test() -> bool:
            try:
                return setting.alone(linear.owner, term, _STEPS).start().truth(condition, {})
            except GaveUp:
                return False

        return _HELD.get((condition, term, setting.span_key), test)

    strong = next((term for _, term in terms if meets(linear.strong, term)), None)
    return strong is not None and all(
        term is strong or meets(linear.weak, term) for _, term in terms
    )


@lru_cache(maxsize=1024)
def _linear(statement: Statement) -> _Linear | None:
    if free(statement):
        return None
    match statement:
        case Continuous(_, Cost(owner, Var(), Var())):
            return _Linear(owner, statement, statement)
        case Forall(variables, limits, Compare("<" | "<=" as relation, left, right)):
            sides = [side for side in (left, right) if side != build.ZERO]
            order = [each for each in build.conjuncts(limits) if each not in [*map(Defined, sides)]]
            if relation == "<=" and _are_slopes(sides, order):
                sides = [side.body for side in sides if isinstance(side, Derivative)]
            owners = {
                side.owner for side in sides if _is_plain_cost(side) and isinstance(side, Cost)
            }
            if len(owners) == 1 and all(map(_is_plain_cost, sides)) and all(map(_is_order, order)):
                weak = Forall(variables, limits, Compare("<=", left, right))
                return _Linear(min(owners), canonical(weak), canonical(statement))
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
        each.at == at
        and each.variable in free(each.body)
        and at.name not in free(each.body) - {each.variable}
        for each in slopes
    )
