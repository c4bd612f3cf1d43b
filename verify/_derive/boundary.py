"""The only rules that drop a boundary term. Each says what allows it."""

import sympy as sp

from verify._derive.bridge import Expr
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
    """A continuous cost has no fee and no jump, and its one-sided limits are its values."""
    used: list[str] = []
    changes = {}

    def is_continuous(each: Expr, person: Expr) -> bool:
        return is_own_cost(each, person) and each.cost_owner in scope.facts.continuous

    for jumps in in_order(expr.atoms(Jumps)):
        sources = in_order(sources_of_jumps(jumps.jumping, jumps.variable))
        if all(is_continuous(each, jumps.variable) for each in sources):
            changes[jumps] = sp.S.Zero
            used += [scope.facts.continuous[each.cost_owner] for each in sources]
    said = ["no jumps"] if changes else []
    for limit in in_order(expr.atoms(sp.Limit)):
        cost, l, point, _ = limit.args
        # Continuity is assumed only above the bottom of the span.
        if is_continuous(cost, l) and point != scope.lo:
            is_fee = point == cost.args[1]
            changes[limit] = sp.S.Zero if is_fee else cost.xreplace({l: point})
            used.append(scope.facts.continuous[cost.cost_owner])
            said.insert(0, "no fee for the smallest move" if is_fee else "no jumps")
    remark = f"A continuous cost has {' and '.join(sorted(set(said)))}."
    result = expr.xreplace(changes)
    result = result.xreplace({x: sp.S.Zero for x in result.atoms(sp.Derivative) if x.expr == 0})
    result = collected(result, scope) if changes else expr
    return Move("Continuity of the cost", result, remark, tuple(used))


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
