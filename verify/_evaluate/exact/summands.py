"""A cost as a sum of simple costs with positive weights, each of which is studied once.

Means and most conditions on a cost are linear in it, and a search draws its costs from a few
terms with many weights.
"""

from collections.abc import Mapping
from functools import lru_cache

from flint import fmpq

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
from verify._core.tree import children
from verify._evaluate.exact import ring
from verify._evaluate.exact.tables import Ends


def summands(model: Model, owner: str) -> list[tuple[fmpq, Term]] | None:
    """Weights and formulas, if each formula is piecewise polynomial in l and t alone."""
    formula = model.costs[owner]
    assert formula is not None
    found: list[tuple[fmpq, Term]] = []
    for term in formula.terms if isinstance(formula, Add) else (formula,):
        weight, rest = _weighed(term, model.values)
        if isinstance(rest, Cost) and (rest.l, rest.t) == (build.L, build.T):
            if (inner := summands(model, rest.owner)) is None:
                return None
            found += [(weight * each, part) for each, part in inner]
        elif simple := _simple(rest):
            found.append((weight, simple))
        else:
            return None
    return found


@lru_cache(maxsize=4096)
def alone(formula: Term, owner: str, span: Ends) -> Model:
    """A model with just this cost."""
    return Model({owner: formula}, {}, span=span)


@lru_cache(maxsize=8192)
def _simple(term: Term) -> Term | None:
    """The term if it is simple, and always the same copy of it, which is quick to look up."""
    return term if _is_simple(term) else None


def _weighed(term: Term, values: Mapping[str, Term]) -> tuple[fmpq, Term]:
    if isinstance(term, If) and term.otherwise == build.ZERO:
        weight, then = _weighed(term.then, values)
        return weight, If(term.test, then, build.ZERO)
    weight, rest = ring.ONE, []
    for factor in term.factors if isinstance(term, Mul) else (term,):
        number = values.get(factor.name) if isinstance(factor, Var) else factor
        if isinstance(number, Num) and number.value:
            weight = weight * ring.rational(number.value)
        else:
            rest.append(factor)
    if weight.p < 0:
        weight, rest = -weight, [build.num(-1), *rest]
    return weight, rest[0] if len(rest) == 1 else build.mul(*rest)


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
