"""Rules for derivatives, and for integrating by parts."""

from dataclasses import replace

from verify._core.build import (
    ONE,
    TRUE,
    ZERO,
    add,
    all_of,
    any_of,
    implies,
    is_infinite,
    is_polynomial,
    mul,
    neg,
    sub,
)
from verify._core.terms import (
    Add,
    Defined,
    Derivative,
    Exists,
    If,
    Integral,
    Mean,
    Statement,
    Term,
    Var,
)
from verify._core.tree import free
from verify._prove.kernel import calculus, side_conditions
from verify._prove.kernel.context import Context, require
from verify._prove.kernel.notation import Curve, Law, Sum, both, eq, finite, forall, given, le, lt
from verify._prove.kernel.rules.orders import never_rises
from verify._prove.kernel.side_conditions import Moving


def _slope(h: Sum, at: Term, one_sided: bool = True) -> Term:
    return add(*(mul(a, Derivative(g.variable, g.body, at, one_sided)) for a, g in h.parts))


def _unbroken(context: Context, g: Curve, x: Var, limits: Statement) -> Statement:
    require(side_conditions.is_smooth(context, g.body, {g.variable}))
    return forall((x,), limits, side_conditions.continuous(context, g(x), {x.name}))


def tangent(context: Context, near: Var, h: Sum, level: Term, one_sided: bool) -> Statement:
    """A strict inequality on a derivative at x holds for the chord to a point near x.

    Needs: the derivative exists, and the chord is in the span if it is one-sided.
    """
    x = context.centre(near)
    require(context.is_later(near, h, level))
    slope, rise, run = _slope(h, x, one_sided), sub(h(near), h(x)), mul(level, sub(near, x))
    allowed = both(context.in_span(x), context.in_span(near)) if one_sided else TRUE
    weights = finite(x, level, *(weight for weight, _ in h.parts))
    chords = (
        given(steeper, side, then=lt(run, rise) if agree else lt(rise, run))
        for steeper, up in ((lt(level, slope), True), (lt(slope, level), False))
        for side, agree in ((lt(x, near), up), (lt(near, x), not up))
    )
    return given(weights, allowed, then=all_of(chords))


def mean_value(context: Context, h: Sum, start: Term, end: Term) -> Statement:
    """What rises over an interval has a positive slope somewhere in it, and likewise for ≥.

    Needs: each part is continuous on the closed interval, and piecewise smooth by its shape, which
    a mean never is.
    """
    (z,) = context.bound("z", h, start, end)
    unbroken = (_unbroken(context, g, z, both(le(start, z), le(z, end))) for _, g in h.parts)
    slope = _slope(h, z)
    signs = implies(lt(h(start), h(end)), lt(ZERO, slope)), le(ZERO, slope)
    somewhere = Exists((z.name,), both(lt(start, z), lt(z, end)), both(*signs))
    needs = both(finite(start, end, *(a for a, _ in h.parts)), lt(start, end), le(h(start), h(end)))
    return given(needs, *unbroken, then=somewhere)


def differentiate(context: Context, whole: Derivative) -> Statement:
    """A derivative equals its formula in the table of derivatives.

    Needs: the parts' derivatives exist, and the point is no kink and no zero of a root.
    """
    applies, formula = calculus.derivative(context, whole)
    return given(applies, finite(formula), then=eq(whole, formula))


def leibniz(context: Context, whole: Derivative) -> Statement:
    """The derivative of a mean is the mean of the derivative.

    Needs: the integrand is Lipschitz by its shape, as a continuous polynomial cost is, and lacks a
    derivative on a set of no mass.
    """
    mean, x = whole.body, whole.variable
    require(isinstance(mean, Mean))
    assert isinstance(mean, Mean)
    require(mean.variable not in {x, *free(whole.at)})
    law, slope = Law(mean.law, mean.positives), replace(whole, body=mean.body)
    exists = eq(law.mean(Curve(mean.variable, If(Defined(slope), ZERO, ONE))), ZERO)
    bounded = side_conditions.lipschitz(
        context, slope, Moving.over(context, law.name, mean.variable)
    )
    inside = law.mean(Curve(mean.variable, slope))
    there = context.in_span(whole.at) if whole.one_sided else finite(whole.at)
    return given(bounded, there, exists, then=eq(whole, inside))


def area(context: Context, law: Law, x: Term) -> Statement:
    """The integral of F up to x is E max(x − l, 0).

    Needs: x is in the span. Both sides may be infinite.
    """
    context.require_scores(law)
    (z,) = context.bound("z")
    under = Integral(z.name, law.up_to(z), context.lo, x)
    return given(context.in_span(x), then=eq(under, law.shortfall(x)))


def by_parts(context: Context, law: Law, g: Curve, x: Term) -> Statement:
    """E(g if l ≤ x else 0) = g(x)·F(x) − ∫ g′·F.

    Needs: g is bounded, continuous, piecewise smooth, and monotone or a polynomial, so that g′ is
    integrable; no table.
    """
    require(not context.has_table)
    context.require_scores(law)
    # Only the scores up to x count. With no lowest one, the bound makes g·F vanish there.
    below = Moving.nearby(context, g.variable)
    below = replace(below, near=frozenset()) if is_infinite(context.lo) else below
    (z,) = context.bound("z", g, x)
    cut = law.mean(Curve(z.name, If(le(z, x), g(z), ZERO)))
    slope = Derivative(g.variable, g.body, z)
    rest = Integral(z.name, mul(slope, law.up_to(z)), context.lo, x)
    monotonic = (never_rises(context, each, x) for each in (g, Curve(g.variable, neg(g.body))))
    needs = both(
        context.is_likelihood(x),
        side_conditions.bounded(context, g.body, below),
        _unbroken(context, g, z, both(lt(context.lo, z), le(z, x))),
        TRUE if is_polynomial(g.body) else any_of(monotonic),
    )
    return given(needs, then=both(finite(rest), eq(Add((cut, rest)), mul(g(x), law.up_to(x)))))
