"""A cost as a sum of simple costs with positive weights, each of which is studied once.

Means and most conditions on a cost are linear in it, and a search draws its costs from a few
terms with many weights.
"""

from functools import lru_cache
from typing import TypeAlias

from verify._core import build
from verify._core.model import Model
from verify._core.terms import (
    Add,
    And,
    Call,
    Compare,
    Cost,
    If,
    Max,
    Min,
    Mul,
    Node,
    Not,
    Num,
    Or,
    Pow,
    Term,
    Var,
)
from verify._core.tree import children, substitute

Summand: TypeAlias = tuple[Num, Term]
_MINUS = build.num(-1)


def summands(model: Model, owner: str) -> list[Summand] | None:
    """Weights and formulas, if each formula is piecewise polynomial in l and t alone."""
    formula = model.costs[owner]
    assert formula is not None
    if model.values:
        formula = substitute(formula, model.values)
    found: list[Summand] = []
    for term in formula.terms if isinstance(formula, Add) else (formula,):
        if (summand := _summand(term)) is None:
            return None
        weight, rest = summand
        if found and isinstance(rest, Mul) and rest.factors[0] is _MINUS:
            found[-1] = _joined(found[-1], summand)
        elif not isinstance(rest, Cost):
            found.append(summand)
        elif (inner := summands(model, rest.owner)) is None:
            return None
        else:
            found += [(Num(weight.value * each.value), part) for each, part in inner]
    return found


@lru_cache(maxsize=1024)
def _summand(term: Term) -> Summand | None:
    weight, rest = _weighed(term)
    is_cost = isinstance(rest, Cost) and (rest.l, rest.t) == (build.L, build.T)
    return (weight, rest) if is_cost or _is_simple(rest) else None


@lru_cache(maxsize=1024)
def _joined(first: Summand, second: Summand) -> Summand:
    """Sums are flat, but `t - l` is a cost where `-l` is none."""
    (weight, term), (other, subtracted) = first, second
    return weight, build.add(term, build.mul(Num(other.value / weight.value), subtracted))


def _weighed(term: Term) -> Summand:
    match term:
        case If(test, then, build.ZERO):
            weight, rest = _weighed(then)
            return weight, If(test, rest, build.ZERO)
        case Num(x) if x:
            return Num(abs(x)), build.num(1 if x > 0 else -1)
        case Mul((Num(x) as number, *others)) if x:
            weight, sign = _weighed(number)
            return weight, others[0] if x > 0 and len(others) == 1 else build.mul(sign, *others)
    return build.ONE, term


@lru_cache(maxsize=1024)
def _is_simple(node: Node) -> bool:
    """Such a formula is finite everywhere, so sums of them have no `oo - oo` or `oo < oo`."""
    match node:
        case Var(name):
            return name in ("l", "t")
        case Pow(base, Num(exponent)):
            return exponent.denominator == 1 and exponent >= 0 and _is_simple(base)
        case Num() | Add() | Mul() | Min() | Max() | If() | Call("abs"):
            return all(map(_is_simple, children(node)))
        case Compare() | And() | Or() | Not():
            return all(map(_is_simple, children(node)))
    return False
