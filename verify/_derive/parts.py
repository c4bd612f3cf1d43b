"""Integration by parts, which keeps every boundary term."""

import sympy as sp

from verify._derive.calculus import (
    Jumps,
    OneSided,
    Stieltjes,
    constant_factor,
    in_order,
    is_bounded,
    is_opaque,
    is_own_cost,
    one_sided,
    slope,
    sources_of_jumps,
    value_at,
)
from verify._derive.linearity import collected
from verify._derive.printing import text
from verify._derive.scope import Move, Scope
from verify._symbolic.bridge import Expr


def by_parts(expr: Expr, scope: Scope) -> Move:
    """For a body that is continuously differentiable between finitely many jumps."""
    l = scope.person
    results, provisos = {}, []
    for integral in in_order(expr.atoms(Stieltjes)):
        if is_opaque(integral.body, l):
            continue
        jumps = _jumps(integral, scope) if sources_of_jumps(integral.body, l) else 0
        results[integral] = _ends(integral, scope) - _remainder(integral, scope) - jumps
        if _starts_at_the_bottom(integral, scope):
            results[integral] -= OneSided(integral.body * integral.cdf(l), l, scope.lo, "+")
        if not is_bounded(integral.body, l):
            provisos.append(f"{text(integral.body)} and every term here are finite")
    result = collected(expr.xreplace(results), scope) if results else expr
    return Move("Integration by parts", result, provisos=tuple(provisos))


def by_parts_again(expr: Expr, scope: Scope) -> Move:
    """For a body that came from Leibniz's rule, whose regularity no assumption speaks of."""
    l = scope.person
    results, provisos = {}, []
    for integral in in_order(expr.atoms(Stieltjes)):
        sources = sources_of_jumps(integral.body, l)
        of_costs = all(
            is_own_cost(each.expr if isinstance(each, sp.Derivative) else each, l)
            for each in sources
        )
        if of_costs and is_bounded(integral.body, l, sources):
            results[integral] = _ends(integral, scope, sources) - _remainder(integral, scope)
            if sources:
                stretch = f"{text(integral.lower)} < {l} < {text(integral.upper)}"
                regular = "is bounded, continuous and piecewise smooth"
                provisos.append(f"{text(integral.body)} {regular} for {stretch}")
    result = collected(expr.xreplace(results), scope) if results else expr
    return Move("Integration by parts", result, provisos=tuple(provisos))


def _starts_at_the_bottom(integral: Expr, scope: Scope) -> bool:
    return bool(integral.lower == scope.lo) and not scope.includes_lo


def _ends(integral: Expr, scope: Scope, finite: set[Expr] | None = None) -> Expr:
    """h(b−)·F(b−) − h(a+)·F(a), and h times the atom at each end that is included."""
    h, l, cdf = integral.body, scope.person, integral.cdf
    lower, upper = integral.lower, integral.upper
    total = one_sided(h, l, upper, "-", finite or ()) * scope.below(cdf, upper)
    if not _starts_at_the_bottom(integral, scope):
        total -= one_sided(h, l, lower, "+", finite or ()) * scope.up_to(cdf, lower)
    for end, closed in (lower, integral.lower_closed), (upper, integral.upper_closed):
        if closed:
            total += value_at(h, l, end) * (scope.up_to(cdf, end) - scope.below(cdf, end))
    return total


def _remainder(integral: Expr, scope: Scope) -> Expr:
    l = scope.person
    constant, rest = constant_factor(slope(integral.body, l), l)
    return constant * sp.Integral(rest * integral.cdf(l), (l, integral.lower, integral.upper))


def _jumps(integral: Expr, scope: Scope) -> Expr:
    """The step into each break point x weighs F(x−), and the step out of it F(x)."""
    h, l, x, cdf = integral.body, scope.person, scope.jump, integral.cdf
    before, there, after = one_sided(h, l, x, "-"), value_at(h, l, x), one_sided(h, l, x, "+")
    steps = (there - before) * scope.below(cdf, x) + (after - there) * cdf(x)
    return Jumps(steps, x, integral.lower, integral.upper, there)
