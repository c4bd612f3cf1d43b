"""Integration by parts, which keeps every boundary term, and the only rules that drop one."""

import sympy as sp
from sympy.core.function import AppliedUndef

from verify._derive.linearity import collected
from verify._derive.printing import text
from verify._derive.symbols import Rewrite, Symbols
from verify._derive.sympy_extensions import (
    Jumps,
    OneSided,
    Stieltjes,
    constant_factor,
    in_order,
    is_bounded,
    is_bounded_far_out,
    is_cost,
    is_finite_at,
    is_opaque,
    is_own_cost,
    one_sided,
    slope,
    sources_of_jumps,
    value_at,
)
from verify._symbolic.bridge import Expr


def integrate(expr: Expr, symbols: Symbols) -> Rewrite:
    """Integrate by parts a body that is continuously differentiable between finitely many jumps."""
    l = symbols.person
    results, provisos = {}, []
    for integral in in_order(expr.atoms(Stieltjes)):
        if is_opaque(integral.body, l) or integral.upper.is_infinite:
            continue
        jumps = _jumps(integral, symbols) if sources_of_jumps(integral.body, l) else 0
        results[integral] = _ends(integral, symbols) - _remainder(integral, symbols) - jumps
        if _starts_at_the_bottom(integral, symbols):
            results[integral] -= OneSided(integral.body * integral.cdf(l), l, symbols.lo, "+")
        if not stays_bounded(integral):
            provisos.append(f"{text(integral.body)} and every term here are finite")
    result = collected(expr.xreplace(results), symbols) if results else expr
    return Rewrite("Integration by parts", result, provisos=tuple(provisos))


def integrate_again(expr: Expr, symbols: Symbols) -> Rewrite:
    """Integrate by parts a body that came from Leibniz's rule. Its regularity becomes a proviso."""
    l = symbols.person
    results, provisos = {}, []
    for integral in in_order(expr.atoms(Stieltjes)):
        sources = sources_of_jumps(integral.body, l)
        of_costs = all(
            is_own_cost(each.expr if isinstance(each, sp.Derivative) else each, l)
            for each in sources
        )
        if of_costs and is_bounded(integral.body, l, sources) and not integral.upper.is_infinite:
            results[integral] = _ends(integral, symbols, sources) - _remainder(integral, symbols)
            if integral.lower.is_infinite and not sources:
                provisos.append(f"{text(integral)} is finite")
            if sources:
                stretch = f"{text(integral.lower)} < {l} < {text(integral.upper)}"
                regular = "is bounded, continuous and piecewise smooth"
                provisos.append(f"{text(integral.body)} {regular} for {stretch}")
    result = collected(expr.xreplace(results), symbols) if results else expr
    return Rewrite("Integration by parts", result, provisos=tuple(provisos))


def _starts_at_the_bottom(integral: Expr, symbols: Symbols) -> bool:
    return bool(integral.lower == symbols.lo) and not symbols.includes_lo


def _ends(integral: Expr, symbols: Symbols, finite: set[Expr] | None = None) -> Expr:
    """h(b−)·F(b−) − h(a+)·F(a), and h times the atom at each end that is included."""
    h, l, cdf = integral.body, symbols.person, integral.cdf
    lower, upper = integral.lower, integral.upper
    total = one_sided(h, l, upper, "-", finite or ()) * symbols.below(cdf, upper)
    if not _starts_at_the_bottom(integral, symbols):
        total -= one_sided(h, l, lower, "+", finite or ()) * symbols.up_to(cdf, lower)
    for end, closed in (lower, integral.lower_closed), (upper, integral.upper_closed):
        if closed:
            total += value_at(h, l, end) * (symbols.up_to(cdf, end) - symbols.below(cdf, end))
    return total


def _remainder(integral: Expr, symbols: Symbols) -> Expr:
    l = symbols.person
    constant, rest = constant_factor(slope(integral.body, l), l)
    return constant * sp.Integral(rest * integral.cdf(l), (l, integral.lower, integral.upper))


def _jumps(integral: Expr, symbols: Symbols) -> Expr:
    """The sum over break points x. The step into x is weighted by F(x−), and the step out by
    F(x)."""
    h, l, x, cdf = integral.body, symbols.person, symbols.jump, integral.cdf
    before, there, after = (
        one_sided(h, l, x, "-"),
        value_at(h, l, x),
        one_sided(h, l, x, "+"),
    )
    steps = (there - before) * symbols.below(cdf, x) + (after - there) * cdf(x)
    return Jumps(steps, x, integral.lower, integral.upper, there)


def bounded_end(expr: Expr, symbols: Symbols) -> Rewrite:
    """h·F tends to 0 at the bottom of the span if h stays bounded, since no mass lies there. At
    -oo it is enough that h is a polynomial with a finite mean."""
    l, vanishing, remarks = symbols.person, {}, []
    for limit in expr.atoms(sp.Limit):
        if limit.args[2] == symbols.lo and not symbols.includes_lo and limit.has(*symbols.measures):
            body, _ = limit.args[0].as_independent(*symbols.measures, as_Add=False)
            if why := _why_vanishing(body, l, symbols.lo):
                vanishing[limit] = sp.S.Zero
                remarks.append(why)
    remark = " ".join(dict.fromkeys(sorted(remarks)))
    return Rewrite("The lower end vanishes", expr.xreplace(vanishing), remark)


def _why_vanishing(body: Expr, l: Expr, lo: Expr) -> str:
    is_far = lo.is_infinite
    if is_bounded_far_out(body, l) if is_far else is_bounded(body, l) or is_finite_at(body, l, lo):
        near = f"The integrand is bounded near {text(lo)}"
        subject = "An unknown cost is bounded" if body.find(is_cost) else near
        return f"{subject}, and no mass lies at {text(lo)}."
    if is_far and body.is_polynomial(l) and not sources_of_jumps(body, l):
        return "Far out, the term is at most the tail of an integral that is finite."
    return ""


def stays_bounded(integral: Expr) -> bool:
    is_far = integral.lower.is_infinite or integral.upper.is_infinite
    return (is_bounded_far_out if is_far else is_bounded)(integral.body, integral.variable)


def continuity(expr: Expr, symbols: Symbols) -> Rewrite:
    """Remove the jumps of what is continuous, and replace its one-sided limits by its values. A
    continuous cost is 0 on the diagonal, so it has no fee."""
    changes, continuous = {}, []
    for jumps in in_order(expr.atoms(Jumps)):
        sources = in_order(sources_of_jumps(jumps.jumping, jumps.variable))
        found = [(each, _why_continuous(each, jumps.variable, symbols)) for each in sources]
        if all(assumption for _, assumption in found):
            changes[jumps] = sp.S.Zero
            continuous += found
    for limit in in_order(expr.atoms(sp.Limit)):
        body, l, point, _ = limit.args
        # A cost's continuity is assumed only above the bottom of the span.
        if (assumption := _why_continuous(body, l, symbols)) and point != symbols.lo:
            is_fee = is_cost(body) and point == body.args[1]
            changes[limit] = sp.S.Zero if is_fee else body.xreplace({l: point})
            continuous.append((body, assumption))
    result = expr.xreplace(changes)
    result = result.xreplace({x: sp.S.Zero for x in result.atoms(sp.Derivative) if x.expr == 0})
    remarks = (
        "A continuous cost has no jumps, and no fee for the smallest move."
        if is_cost(each)
        else f"{each.func} has no jumps."
        for each, _ in continuous
    )
    return Rewrite(
        "Continuity",
        collected(result, symbols) if changes else expr,
        " ".join(dict.fromkeys(remarks)),
        tuple(assumption for _, assumption in continuous if assumption),
    )


def _why_continuous(expr: Expr, person: Expr, symbols: Symbols) -> str | None:
    if is_own_cost(expr, person):
        return symbols.facts.continuous.get(expr.cost_owner)
    # A function is assumed continuous only on the span, which other arguments may leave.
    if isinstance(expr, AppliedUndef) and expr.args == (person,):
        return symbols.facts.continuous_functions.get(expr.name)
    return None


def no_atoms(expr: Expr, symbols: Symbols) -> Rewrite:
    """F(x−) is F(x) where there is no atom."""
    used: list[str] = []
    changes, remarks = {}, []
    for limit in in_order(expr.find(symbols.is_below)):
        cdf, point = limit.args[0].func, limit.args[2]
        laws = symbols.measures[cdf].laws
        if cdf(point) in symbols.without_atom:
            remarks.append("A distribution function has no jump where it has a derivative.")
        elif all(law in symbols.facts.atomless for law in laws):
            names = [symbols.facts.atomless[law] for law in laws]
            used += filter(None, names)
            remarks += ["The claim's formula for the law has no atom."] * (None in names)
        else:
            continue
        changes[limit] = symbols.up_to(cdf, point)
    result = expr.xreplace(changes).replace(
        lambda each: isinstance(each, Jumps),
        lambda each: Jumps(collected(each.body, symbols), *each.args[1:]),
    )
    remark = " ".join(dict.fromkeys(remarks))
    return Rewrite("No atoms", collected(result, symbols) if changes else expr, remark, tuple(used))
