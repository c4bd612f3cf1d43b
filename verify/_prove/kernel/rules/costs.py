"""Rules for what every cost meets, and for the parts of a model that are given."""

from verify._core.build import FALSE, ZERO
from verify._core.terms import Apply, Cost, Defined, Statement, Term
from verify._prove.kernel import calculus, conditions, evaluation
from verify._prove.kernel.phrases import both, eq, forall, given, le, lt
from verify._prove.kernel.scope import Scope, require


def never_negative(scope: Scope, cost: Cost) -> Statement:
    """0 ≤ c(l, t).

    Needs: l and t are in the span. For a given cost, l > lo, and the cost is shown or assumed to be
    in the class.
    """
    return given(_is_priced(scope, cost), then=le(ZERO, cost))


def never_falls(scope: Scope, cost: Cost, higher: Term) -> Statement:
    """c(l, t) ≤ c(l, u) for t ≤ u.

    Needs: as for `never_negative`, and u ≤ hi.
    """
    limits = both(_is_priced(scope, cost), le(cost.t, higher), le(higher, scope.hi))
    return given(limits, then=le(cost, Cost(cost.owner, cost.l, higher)))


def _is_priced(scope: Scope, cost: Cost) -> Statement:
    if not scope.grants("cost", cost.owner):
        return FALSE
    unknown = scope.model.costs[cost.owner] is None
    lowest = le(scope.lo, cost.l) if unknown else lt(scope.lo, cost.l)
    return both(lowest, le(cost.l, scope.hi), scope.in_span(cost.t))


def definition(scope: Scope, term: Cost | Apply) -> Statement:
    """A given cost or function equals its formula.

    Needs: the formula is defined, and for a cost l < t in the span.
    """
    applies, formula = calculus.unfolded(scope, term)
    return given(applies, Defined(formula), then=eq(term, formula))


def compactness(scope: Scope, owner: str) -> Statement:
    """A given cost is bounded.

    Needs: its formula is continuous on lo ≤ l ≤ t ≤ hi; no table.
    """
    l, t = scope.bound("l t")
    _, formula = calculus.unfolded(scope, Cost(owner, l, t))
    triangle = both(le(scope.lo, l), le(l, t), le(t, scope.hi))
    is_continuous = conditions.continuous(scope, formula, {l.name, t.name})
    require(not scope.has_table)
    return given(
        forall((l, t), triangle, is_continuous), then=conditions.cost_is_bounded(scope, owner)
    )


def evaluated(scope: Scope, statement: Statement) -> Statement:
    """A statement about given parts only is true.

    Needs: the evaluator certifies it.
    """
    require(evaluation.certifies(scope, statement))
    return statement
