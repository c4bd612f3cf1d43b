"""Continuity: of one variable by limits at the breaks, and of a cost from how it is built."""

from collections.abc import Iterator
from typing import assert_never

from verify._core import build, terms
from verify._core.build import ZERO, L, T, all_of, compare
from verify._core.functions import FUNCTIONS
from verify._core.model import Model
from verify._core.terms import Continuous, Node, Statement, Term, Var
from verify._core.tree import children, free, rewrite, substitute
from verify._prove.family.notes import NoteTaker
from verify._semantics.budget import Unsupported
from verify._symbolic.arithmetic import is_finite
from verify._symbolic.bridge import Expr
from verify._symbolic.intervals import along, are_equal, junctions
from verify._symbolic.region import Region

_MAY_BREAK = "the cost may have a jump or a pole"


def is_continuous(scope: NoteTaker, statement: Continuous) -> bool:
    match statement:
        case Continuous((name,), body):
            found = _along_the_span(scope, name, body)
            how = "it is finite, and its limits agree with its values at the breaks and ends"
        case Continuous(names, terms.Cost(owner, Var(l), Var(t))) if names == (l, t):
            found = _of_cost(scope, owner)
            how = "its formula is built from continuous parts, and is 0 on the diagonal"
        case _:
            raise Unsupported("continuity in two variables is known only of costs")
    if found:
        scope.note("continuity", statement, f", as {how}")
    return found


def _along_the_span(scope: NoteTaker, name: str, body: Term) -> bool:
    lo, hi = scope.model.span.ends

    def value(region: Region, x: Expr) -> Expr | None:
        inner = scope.within(region, name, x)
        return inner.value(body) if inner.truth(build.between(lo, Var(name), hi)) else None

    pieces = [piece for piece in along(scope.region, name, value) if piece.result is not None]
    return all(is_finite(piece.result) for piece in pieces) and all(
        are_equal(scope.region, before, after) for _, before, after in junctions(pieces)
    )


def _of_cost(scope: NoteTaker, owner: str) -> bool:
    """If the formula is continuous for lo < l <= t <= hi, so is the cost iff it is 0 at l = t."""
    plain, (lo, hi) = scope.plain, scope.model.span.ends
    formula = _formula(scope.model, owner)
    triangle = all_of([compare("<", lo, L), compare("<=", L, T), compare("<=", T, hi)])
    if not plain.truth(terms.Forall(("l", "t"), triangle, all_of(_conditions(formula)))):
        raise Unsupported(_MAY_BREAK)
    inside = all_of([compare("<", lo, L), compare("<", L, hi)])
    return plain.truth(
        terms.Forall(("l",), inside, compare("==", substitute(formula, {"t": L}), ZERO))
    )


def _formula(model: Model, owner: str) -> Term:
    """With any call `c(l, t)` written out, which is right for l < t."""

    def written_out(node: Node) -> Node:
        if isinstance(node, terms.Cost) and (node.l, node.t) == (L, T):
            return _formula(model, node.owner)
        return node

    if (formula := model.costs[owner]) is None:
        raise Unsupported("a cost is unknown")
    return rewrite(formula, written_out)


def _conditions(term: Term) -> Iterator[Statement]:
    """If these hold all over a set, the term is finite and continuous on it."""
    if free(term).isdisjoint("lt"):
        yield compare("<", terms.Call("abs", term), build.OO)
        return
    match term:
        case terms.Div(_, bottom):
            yield compare("!=", bottom, ZERO)
        case terms.Call(function, argument):
            yield FUNCTIONS[function].is_continuous_at(argument)
        case terms.Pow(base, terms.Num(n)) if n.denominator == 1:
            yield compare("!=", base, ZERO) if n < 0 else build.TRUE
        case terms.Pow(base, n):
            touching = all_of([compare("==", base, ZERO), compare("<", ZERO, n)])
            yield build.any_of([compare("<", ZERO, base), touching])
        case terms.If(terms.Compare("<" | "<=", a, b), then, otherwise):
            yield build.implies(compare("==", a, b), compare("==", then, otherwise))
            yield from (each for part in (a, b, then, otherwise) for each in _conditions(part))
            return
        case Var() | terms.Add() | terms.Mul() | terms.Min() | terms.Max():
            pass
        case _ if isinstance(term, terms.Constant):
            pass
        case _ if isinstance(term, terms.If | terms.Cost | terms.Apply | terms.Rate | terms.Binder):
            raise Unsupported(_MAY_BREAK)
        case _:
            assert_never(term)
    for part in children(term):
        assert isinstance(part, Term)
        yield from _conditions(part)
