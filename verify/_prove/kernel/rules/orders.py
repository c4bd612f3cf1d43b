"""Rules that carry an order between two laws over to their means."""

from collections.abc import Callable

from verify._core.build import HALF, ZERO, add, choose, mul, neg, sub, up_to
from verify._core.laws import WithDensity
from verify._core.model import Mixture
from verify._core.terms import Call, Statement, Term, Var
from verify._prove.kernel.context import Context, MisuseError, require
from verify._prove.kernel.notation import (
    Curve,
    Law,
    Length,
    Products,
    Sum,
    average,
    both,
    finite,
    forall,
    given,
    le,
    lt,
)


def never_rises(context: Context, h: Sum | Curve, top: Term) -> Statement:
    k, l = context.bound("k l", h, top)
    return forall((k, l), both(context.is_likelihood(k), lt(k, l), up_to(l, top)), le(h(l), h(k)))


def is_ahead(context: Context, high: Law, low: Law, slack: Term = ZERO) -> Statement:
    context.require_scores(high, low)
    (x,) = context.bound("x", slack)
    # Distribution functions are continuous from the right, so this covers a table's lo too.
    inside = both(lt(context.lo, x), lt(x, context.hi))
    return forall((x,), inside, le(high.up_to(x), add(low.up_to(x), slack)))


def is_ahead_in_ratio(context: Context, high: Law, low: Law) -> Statement:
    context.require_scores(high, low)
    x, z, w = context.bound("x z w")
    chain = both(up_to(context.lo, x), lt(x, z), lt(z, w), up_to(w, context.hi))
    (a_first, a_next), (b_first, b_next) = (
        [sub(law.up_to(end), law.up_to(start)) for start, end in ((x, z), (z, w))]
        for law in (high, low)
    )
    return forall((x, z, w), chain, le(mul(a_first, b_next), mul(a_next, b_first)))


def _dominates(context: Context, high: Law, low: Law, h: Sum, slack: Term = ZERO) -> Statement:
    means = both(h.is_finite_over(high), h.is_finite_over(low))
    return both(means, is_ahead(context, high, low, slack), never_rises(context, h, context.hi))


def _for_pairs(
    context: Context, inside: object, body: Callable[[Var, Var], Statement]
) -> Statement:
    k, l = context.bound("k l", inside)
    return forall(
        (k, l), both(context.is_likelihood(k), lt(k, l), up_to(l, context.hi)), body(k, l)
    )


def dominance(
    context: Context, high: Law, low: Law, h: Sum, slack: Term = ZERO, fall: Term = ZERO
) -> Statement:
    """The mean of h is no higher under the law that is ahead in first order. If that law's F may be
    higher by ε, and h falls by at most M in all, then the mean is higher by at most ε·M.

    Needs: its F is nowhere higher than that on (lo, hi), h never rises, and ε, M ≥ 0.
    """
    needs = _dominates(context, high, low, h, slack)
    if slack != ZERO:
        little = _for_pairs(context, (h, fall), lambda k, l: le(h(k), add(h(l), fall)))
        needs = both(needs, finite(slack, fall), le(ZERO, slack), le(ZERO, fall), little)
    excess = ZERO if slack == ZERO else mul(slack, fall)
    return given(needs, then=le(h.over(high), add(h.over(low), excess)))


def strict_dominance(context: Context, high: Law, low: Law, h: Sum, x: Term) -> Statement:
    """The mean of h is lower under the law that is ahead.

    Needs: as for `dominance`, and at some x its F is lower and h(l) < h(x) for all l > x.

    F is continuous from the right, so the gap lasts to the right of x. One step down is not enough.
    """
    (l,) = context.bound("l", h, x)
    drops = forall((l,), both(lt(x, l), up_to(l, context.hi)), lt(h(l), h(x)))
    gap = both(context.is_likelihood(x), lt(high.up_to(x), low.up_to(x)))
    return given(_dominates(context, high, low, h), gap, drops, then=lt(h.over(high), h.over(low)))


def second_order(context: Context, high: Law, low: Law, h: Sum) -> Statement:
    """The mean of h is no higher under the law that is ahead in second order.

    Needs: its E max(x − l, 0) is nowhere higher, and h never rises and is convex at midpoints.

    For a monotone function, convexity at midpoints is convexity.
    """
    context.require_scores(high, low)
    x, k, l = context.bound("x k l", h)
    ahead = forall((x,), context.in_span(x), le(high.shortfall(x), low.shortfall(x)))
    ordered = both(context.is_likelihood(k), lt(k, l), up_to(l, context.hi))
    chord = le(h(mul(HALF, add(k, l))), mul(HALF, add(h(k), h(l))))
    shape = both(never_rises(context, h, context.hi), forall((k, l), ordered, chord))
    means = both(h.is_finite_over(high), h.is_finite_over(low))
    return given(means, ahead, shape, then=le(h.over(high), h.over(low)))


def transport(context: Context, one: Law, other: Law, h: Sum, slope: Term, gap: Curve) -> Statement:
    """The means of h under two laws differ by at most K times the area between their Fs.

    Needs: h is Lipschitz with constant K ≥ 0. The area is the integral of any function that is at
    least the distance between the Fs.
    """
    context.require_scores(one, other)
    (x,) = context.bound("x", gap)
    apart = Call("abs", sub(one.up_to(x), other.up_to(x)))
    covers = forall((x,), both(lt(context.lo, x), lt(x, context.hi)), le(apart, gap(x)))
    gentle = _for_pairs(
        context, (h, slope), lambda k, l: le(Call("abs", sub(h(k), h(l))), mul(slope, sub(l, k)))
    )
    area = average(Length(context.lo, context.hi), gap)
    means = both(h.is_finite_over(one), h.is_finite_over(other), finite(slope, area))
    difference, most = sub(h.over(one), h.over(other)), mul(slope, area)
    within = both(le(neg(most), difference), le(difference, most))
    return given(means, le(ZERO, slope), covers, gentle, then=within)


def likelihood_ratio(context: Context, high: Law, low: Law, h: Products) -> Statement:
    """A sum of products h(p, q) has a mean of at least 0, if p is from the law that is ahead in
    likelihood ratio and q is independent of p.

    Needs: h(l, l) ≥ 0, and for k < l both h(l, k) ≥ 0 and h(l, k) + h(k, l) ≥ 0; no table.

    The order says that the pair (l, k) is at least as likely as (k, l).
    """
    require(not context.has_table)
    (x,) = context.bound("x", h)
    diagonal = forall((x,), context.is_likelihood(x), le(ZERO, h(x, x)))
    pairs = _for_pairs(
        context, h, lambda k, l: both(le(ZERO, h(l, k)), le(ZERO, add(h(l, k), h(k, l))))
    )
    needs = both(h.is_finite_over(high, low), is_ahead_in_ratio(context, high, low))
    return given(needs, diagonal, pairs, then=le(ZERO, h.over(high, low)))


def density(context: Context, law: Law) -> Curve:
    """A multiple of the density of a law that is given by one formula."""
    context.require_scores(law)
    population, span = context.model.populations[law.name], context.model.span.ends
    match population.law:
        case Mixture(((_, WithDensity() as shape),)) if law.positives >= population.of_positives:
            body, (start, end) = shape.density(span), shape.support(span)
        case _:
            raise MisuseError
    if law.positives != population.of_positives:
        body = mul(body, population.rate)
    if (start, end) != span:
        body = choose(both(le(start, Var("l")), le(Var("l"), end)), body, ZERO)
    return Curve("l", body)


def ratio_rises(
    context: Context, f: Curve, g: Curve, below: Callable[[Term, Term], Statement]
) -> Statement:
    x, z = context.bound("x z", f, g)
    pairs = both(lt(context.lo, x), lt(x, z), lt(z, context.hi))
    crossed = below(mul(f(x), g(z)), mul(f(z), g(x)))
    return forall((x, z), pairs, both(finite(f(x), g(x)), crossed))


def density_ratio(context: Context, high: Law, low: Law) -> Statement:
    """If the ratio of two given densities never falls, the upper law is ahead in likelihood ratio
    and in first order. If the ratio rises strictly, its F is lower all through (lo, hi).

    Needs: each law is one formula with a density.
    """
    f, g = density(context, high), density(context, low)
    (x,) = context.bound("x")
    weakly, strictly = (ratio_rises(context, f, g, below) for below in (le, lt))
    ahead = both(is_ahead(context, high, low), is_ahead_in_ratio(context, high, low))
    inside = both(lt(context.lo, x), lt(x, context.hi))
    lower = forall((x,), inside, lt(high.up_to(x), low.up_to(x)))
    return both(given(weakly, then=ahead), given(strictly, then=lower))
