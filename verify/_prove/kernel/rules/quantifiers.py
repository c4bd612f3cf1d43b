"""Rules for quantified statements, and for `sup` and `inf`."""

from verify._core.build import OO, any_of, implies, neg, negate
from verify._core.terms import Exists, Forall, Inf, Statement, Sup, Term
from verify._core.tree import substitute
from verify._prove.kernel.phrases import both, eq, finite, given, le
from verify._prove.kernel.scope import APPROACHING, Near, Scope


def instance(_: Scope, whole: Forall | Exists, points: tuple[Term, ...]) -> Statement:
    at = dict(zip(whole.variables, points, strict=True))
    limits, body = both(finite(*points), substitute(whole.range, at)), substitute(whole.body, at)
    if isinstance(whole, Forall):
        return implies(whole, implies(limits, body))
    return implies(negate(whole), implies(limits, negate(body)))


def witness(scope: Scope, whole: Forall | Exists) -> Statement:
    at = {name: scope.choose(name, whole) for name in whole.variables}
    limits, body = substitute(whole.range, at), substitute(whole.body, at)
    if isinstance(whole, Forall):
        return implies(negate(whole), both(limits, negate(body)))
    return implies(whole, both(limits, body))


def _within(bound: Sup | Inf, x: Term) -> Statement:
    return le(x, bound) if isinstance(bound, Sup) else le(bound, x)


def of_nothing(bound: Sup | Inf) -> Term:
    return neg(OO) if isinstance(bound, Sup) else OO


def member(_: Scope, bound: Sup | Inf, x: Term) -> Statement:
    return given(
        finite(x), substitute(bound.condition, {bound.variable: x}), then=_within(bound, x)
    )


def approach(scope: Scope, bound: Sup | Inf) -> Statement:
    x = scope.choose("s", bound, APPROACHING, Near(bound))
    belongs = substitute(bound.condition, {bound.variable: x})
    return any_of([eq(bound, of_nothing(bound)), both(belongs, _within(bound, x))])
