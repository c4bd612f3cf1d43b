"""Rules that carry an order between two laws over to their means."""

from verify._core.build import HALF, add, mul
from verify._core.terms import Statement, Term
from verify._prove.kernel.context import Context
from verify._prove.kernel.notation import Curve, Law, Sum, both, forall, given, le, lt


def never_rises(context: Context, h: Sum | Curve, top: Term) -> Statement:
    k, l = context.bound("k l", h, top)
    return forall((k, l), both(context.is_likelihood(k), lt(k, l), le(l, top)), le(h(l), h(k)))


def _dominates(context: Context, high: Law, low: Law, h: Sum) -> Statement:
    (x,) = context.bound("x")
    # Distribution functions are continuous from the right, so this covers a table's lo too.
    inside = both(lt(context.lo, x), lt(x, context.hi))
    ahead = forall((x,), inside, le(high.up_to(x), low.up_to(x)))
    means = both(h.is_finite_over(high), h.is_finite_over(low))
    return both(means, ahead, never_rises(context, h, context.hi))


def dominance(context: Context, high: Law, low: Law, h: Sum) -> Statement:
    """The mean of h is no higher under the law that is ahead in first order.

    Needs: its F is nowhere higher on (lo, hi), and h never rises.
    """
    return given(_dominates(context, high, low, h), then=le(h.over(high), h.over(low)))


def strict_dominance(context: Context, high: Law, low: Law, h: Sum, x: Term) -> Statement:
    """The mean of h is lower under the law that is ahead.

    Needs: as for `dominance`, and at some x its F is lower and h(l) < h(x) for all l > x.

    F is continuous from the right, so the gap lasts to the right of x. One step down is not enough.
    """
    (l,) = context.bound("l", h, x)
    drops = forall((l,), both(lt(x, l), le(l, context.hi)), lt(h(l), h(x)))
    gap = both(context.is_likelihood(x), lt(high.up_to(x), low.up_to(x)))
    return given(_dominates(context, high, low, h), gap, drops, then=lt(h.over(high), h.over(low)))


def second_order(context: Context, high: Law, low: Law, h: Sum) -> Statement:
    """The mean of h is no higher under the law that is ahead in second order.

    Needs: its E max(x − l, 0) is nowhere higher, and h never rises and is convex at midpoints.

    For a monotone function, convexity at midpoints is convexity.
    """
    x, k, l = context.bound("x k l", h)
    ahead = forall((x,), context.in_span(x), le(high.shortfall(x), low.shortfall(x)))
    ordered = both(context.is_likelihood(k), lt(k, l), le(l, context.hi))
    chord = le(h(mul(HALF, add(k, l))), mul(HALF, add(h(k), h(l))))
    shape = both(never_rises(context, h, context.hi), forall((k, l), ordered, chord))
    means = both(h.is_finite_over(high), h.is_finite_over(low))
    return given(means, ahead, shape, then=le(h.over(high), h.over(low)))
