"""Rules for what every cost meets, and for the parts of a model that are given."""

from verify._core.build import FALSE, ZERO, up_to
from verify._core.terms import Apply, Cost, Defined, Statement, Term
from verify._prove.kernel import calculus, evaluation, side_conditions
from verify._prove.kernel.context import Context, require
from verify._prove.kernel.notation import both, eq, forall, given, le, lt


def never_negative(context: Context, cost: Cost) -> Statement:
    """0 ≤ c(l, t).

    Needs: l and t are in the span. For a given cost, l > lo, and the cost is shown or assumed to be
    in the class.
    """
    return given(_is_priced(context, cost), then=le(ZERO, cost))


def never_falls(context: Context, cost: Cost, higher: Term) -> Statement:
    """c(l, t) ≤ c(l, u) for t ≤ u.

    Needs: as for `never_negative`, and u ≤ hi.
    """
    limits = both(_is_priced(context, cost), le(cost.t, higher), up_to(higher, context.hi))
    return given(limits, then=le(cost, Cost(cost.owner, cost.l, higher)))


def _is_priced(context: Context, cost: Cost) -> Statement:
    if not context.grants("cost", cost.owner):
        return FALSE
    unknown = context.model.costs[cost.owner] is None
    lowest = up_to(context.lo, cost.l) if unknown else lt(context.lo, cost.l)
    return both(lowest, up_to(cost.l, context.hi), context.in_span(cost.t))


def definition(context: Context, term: Cost | Apply) -> Statement:
    """A given cost or function equals its formula.

    Needs: the formula is defined, and for a cost l < t in the span.
    """
    applies, formula = calculus.unfolded(context, term)
    return given(applies, Defined(formula), then=eq(term, formula))


def compactness(context: Context, owner: str) -> Statement:
    """A given cost is bounded.

    Needs: its formula is continuous on lo ≤ l ≤ t ≤ hi; a bounded span; no table.
    """
    l, t = context.bound("l t")
    _, formula = calculus.unfolded(context, Cost(owner, l, t))
    triangle = both(le(context.lo, l), le(l, t), le(t, context.hi))
    is_continuous = side_conditions.continuous(context, formula, {l.name, t.name})
    require(not context.has_table and context.model.span.is_bounded)
    return given(
        forall((l, t), triangle, is_continuous),
        then=side_conditions.cost_is_bounded(context, owner),
    )


def evaluated(context: Context, statement: Statement) -> Statement:
    """A statement about given parts only is true.

    Needs: the evaluator certifies it.
    """
    require(evaluation.certifies(context, statement))
    return statement


def closed_form(context: Context, hypotheses: tuple[Statement, ...], goal: Statement) -> Statement:
    """An implication about given parts and parameters only is true.

    Needs: it has a proof from [closed forms](#families).
    """
    require(evaluation.by_closed_forms(context, hypotheses, goal))
    return given(*hypotheses, then=goal)
