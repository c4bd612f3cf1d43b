"""Rules that bound a mean, or a product of means, through one or two typical points."""

from verify._core.build import ONE, ZERO, add, all_of, any_of, div, implies, mul, negate, power, sub
from verify._core.terms import Statement, Term
from verify._prove.kernel.context import Context
from verify._prove.kernel.notation import (
    Curve,
    Law,
    Measure,
    Products,
    Sum,
    average,
    both,
    finite,
    given,
    le,
    lt,
    mass,
)
from verify._prove.kernel.rules.averages import has_mass, pick


def cauchy_schwarz(context: Context, measure: Measure, m: Sum, a: Sum, b: Sum) -> Statement:
    """Either (E m)² ≤ E a·E b, or some typical point doesn't have 0 ≤ a, 0 ≤ b and m² ≤ a·b.

    Needs: for an integral, the ends are finite and in order.
    """
    p, lies = pick(context, measure, (m, a, b))
    there = both(le(ZERO, a(p)), le(ZERO, b(p)), le(mul(m(p), m(p)), mul(a(p), b(p))))
    middle, first, second = (each.over(measure) for each in (m, a, b))
    overall = both(le(ZERO, first), le(ZERO, second), le(mul(middle, middle), mul(first, second)))
    needs = both(has_mass(measure), *(each.is_finite_over(measure) for each in (m, a, b)))
    usual = all_of(each.is_finite_at(p) for each in (m, a, b))
    return both(lies, given(needs, then=both(usual, implies(there, overall))))


def holder(context: Context, measure: Measure, m: Sum, a: Sum, b: Sum, theta: Term) -> Statement:
    """Either E m ≤ (E a)^θ·(E b)^(1 − θ), or some typical point doesn't have 0 ≤ a, 0 ≤ b and
    m ≤ a^θ·b^(1 − θ).

    Needs: 0 < θ < 1. For an integral, the ends are finite and in order.
    """
    p, lies = pick(context, measure, (m, a, b, theta))

    def within(middle: Term, first: Term, second: Term) -> Statement:
        return both(
            le(ZERO, first), le(ZERO, second), le(middle, geometric_mean(first, second, theta))
        )

    sums = m, a, b
    there, overall = within(*(h(p) for h in sums)), within(*(h.over(measure) for h in sums))
    needs = both(has_mass(measure), *(h.is_finite_over(measure) for h in sums))
    usual = all_of(h.is_finite_at(p) for h in sums)
    bound = both(usual, implies(there, overall))
    return both(lies, given(needs, lt(ZERO, theta), lt(theta, ONE), then=bound))


def geometric_mean(first: Term, second: Term, theta: Term) -> Term:
    return mul(power(first, theta), power(second, sub(ONE, theta)))


def under_chord(phi: Curve, u: Term, v: Term, w: Term, is_convex: bool) -> Statement:
    """What convexity says of three points in order, or else concavity."""
    sides = mul(sub(w, u), phi(v)), add(mul(sub(w, v), phi(u)), mul(sub(v, u), phi(w)))
    return le(*sides) if is_convex else le(*reversed(sides))


def jensen(context: Context, measure: Measure, phi: Curve, f: Curve, is_convex: bool) -> Statement:
    """Either φ(E f) ≤ E φ(f), or there are typical points with f(p) < E f < f(q) at which φ is not
    under its chord; and likewise for concavity.

    Needs: both means are finite. For an integral, the ends are finite and in order, and a mean is
    per unit of length.

    By Carathéodory's theorem the point (E f, E φ(f)) is in a triangle of typical points of the
    graph, and so between two of its edges.
    """
    (l,) = context.bound("l", phi, f)
    (p, first), (q, second) = (pick(context, measure, (phi, f)) for _ in range(2))
    inner, outer = average(measure, f), average(measure, Curve(l.name, phi(f(l))))
    x, y = div(inner, mass(measure)), div(outer, mass(measure))
    holds = both(finite(phi(x)), le(phi(x), y) if is_convex else le(y, phi(x)))
    bent = under_chord(phi, f(p), x, f(q), is_convex)
    breaks = both(lt(f(p), x), lt(x, f(q)), any_of([negate(bent), negate(finite(phi(x)))]))
    usual = finite(f(p), f(q), phi(f(p)), phi(f(q)))
    needs = both(has_mass(measure), finite(inner, outer))
    return both(first, second, given(needs, then=both(usual, any_of([holds, breaks]))))


def independent(context: Context, first: Law, second: Law, h: Products) -> Statement:
    """There are typical people p and q for whom a sum of products f(p)·g(q) is at most the same sum
    of products of means.

    Needs: nothing more.
    """
    (p, one), (q, other) = pick(context, first, h), pick(context, second, h)
    low = both(h.is_finite_at(p, q), le(h(p, q), h.over(first, second)))
    return both(one, other, given(h.is_finite_over(first, second), then=low))
