"""The only rules that drop a boundary term. Each says what allows it."""

import sympy as sp
from sympy.core.function import AppliedUndef

from verify._derive.calculus import (
    Jumps,
    in_order,
    is_bounded,
    is_cost,
    is_finite_at,
    is_own_cost,
    sources_of_jumps,
)
from verify._derive.linearity import collected
from verify._derive.scope import Move, Scope
from verify._symbolic.bridge import Expr


def bounded_end(expr: Expr, scope: Scope) -> Move:
    """h·F tends to 0 at the bottom of the span if h stays bounded, since no mass lies there."""
    l, vanishing = scope.person, {}
    for limit in expr.atoms(sp.Limit):
        if limit.args[2] == scope.lo and not scope.includes_lo and limit.has(*scope.measures):
            body, _ = limit.args[0].as_independent(*scope.measures, as_Add=False)
            if is_bounded(body, l) or is_finite_at(body, l, scope.lo):
                vanishing[limit] = sp.S.Zero
    unknown = any(limit.find(is_cost) for limit in vanishing)
    subject = (
        "An unknown cost is bounded" if unknown else f"The integrand is bounded near {scope.lo}"
    )
    remark = f"{subject}, and no mass lies at {scope.lo}."
    return Move("The lower end vanishes", expr.xreplace(vanishing), remark)


def continuity(expr: Expr, scope: Scope) -> Move:
    """What is continuous has no jump, and its one-sided limits are its values. So a continuous
    cost, which is 0 on the diagonal, has no fee."""
    changes, continuous = {}, []
    for jumps in in_order(expr.atoms(Jumps)):
        sources = in_order(sources_of_jumps(jumps.jumping, jumps.variable))
        found = [(each, _why_continuous(each, jumps.variable, scope)) for each in sources]
        if all(assumption for _, assumption in found):
            changes[jumps] = sp.S.Zero
            continuous += found
    for limit in in_order(expr.atoms(sp.Limit)):
        body, l, point, _ = limit.args
        # A cost's continuity is assumed only above the bottom of the span.
        if (assumption := _why_continuous(body, l, scope)) and point != scope.lo:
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
    return Move(
        "Continuity",
        collected(result, scope) if changes else expr,
        " ".join(dict.fromkeys(remarks)),
        tuple(assumption for _, assumption in continuous if assumption),
    )


def _why_continuous(expr: Expr, person: Expr, scope: Scope) -> str | None:
    if is_own_cost(expr, person):
        return scope.facts.continuous.get(expr.cost_owner)
    # A function is assumed continuous only on the span, which other arguments may leave.
    if isinstance(expr, AppliedUndef) and expr.args == (person,):
        return scope.facts.continuous_functions.get(expr.name)
    return None


def no_atoms(expr: Expr, scope: Scope) -> Move:
    """F(x−) is F(x) where there is no atom."""
    used: list[str] = []
    changes, remarks = {}, []
    for limit in in_order(expr.find(scope.is_below)):
        cdf, point = limit.args[0].func, limit.args[2]
        laws = scope.measures[cdf].laws
        if cdf(point) in scope.without_atom:
            remarks.append("A distribution function has no jump where it has a derivative.")
        elif all(law in scope.facts.atomless for law in laws):
            names = [scope.facts.atomless[law] for law in laws]
            used += filter(None, names)
            remarks += ["The claim's formula for the law has no atom."] * (None in names)
        else:
            continue
        changes[limit] = scope.up_to(cdf, point)
    result = expr.xreplace(changes).replace(
        lambda each: isinstance(each, Jumps),
        lambda each: Jumps(collected(each.body, scope), *each.args[1:]),
    )
    remark = " ".join(dict.fromkeys(remarks))
    return Move("No atoms", collected(result, scope) if changes else expr, remark, tuple(used))
