"""Differentiation: under the integral sign, at its moving ends, and of a root."""

from collections.abc import Iterator
from itertools import product

import sympy as sp
from sympy.core.function import AppliedUndef

from verify._core.model import Model
from verify._core.tree import free
from verify._derive.by_parts import stays_bounded
from verify._derive.linearity import collected
from verify._derive.printing import text
from verify._derive.symbols import Rewrite, Symbols
from verify._derive.sympy_extensions import (
    Indicator,
    Jumps,
    Stieltjes,
    in_order,
    is_cost,
    is_opaque,
    one_sided,
    slope,
    sources_of_jumps,
    tidy,
    value_at,
)
from verify._derive.translation import price
from verify._symbolic.bridge import Expr

_CASES = (sp.Min, sp.Max, sp.Abs, sp.sign, sp.Piecewise, Indicator)


def is_pending(expr: Expr) -> bool:
    """Whether this is a derivative that a rule has yet to carry out."""
    done = AppliedUndef | Jumps | sp.Limit | sp.Subs
    return isinstance(expr, sp.Derivative) and not isinstance(expr.expr, done)


def leibniz(expr: Expr, symbols: Symbols) -> Rewrite | None:
    """Carry out the derivatives. None if an opaque name hides how the integrand depends on the
    person or on a parameter."""
    pending = expr.find(is_pending)
    if is_opaque(expr, symbols.person):
        return None
    if any(_is_hidden(x, expr, symbols) for each in pending for x in each.variables):
        return None
    provisos: list[str] = []

    def carried_out(derivative: Expr) -> Expr:
        result = derivative.expr
        for variable in derivative.variables:
            provisos.extend(_provisos(result, variable, symbols))
            result = _derivative(result, variable, symbols)
        return result

    rule = "Leibniz's rule" if any(each.has(Stieltjes) for each in pending) else "Differentiation"
    result = collected(expr.replace(is_pending, carried_out), symbols) if pending else expr
    return Rewrite(rule, result, provisos=tuple(provisos))


def implicit(expr: Expr, symbols: Symbols) -> Rewrite:
    """Implicit differentiation: c(m, t) = K throughout, so m′ = −(c − K)_t / c_l."""
    l, speeds, provisos = symbols.person, {}, []
    for speed in in_order(expr.atoms(sp.Derivative)):
        if (root := symbols.roots.get(speed.expr)) and speed.derivative_count == 1:
            excess, point = price(root.cost, symbols) - root.level, speed.expr
            across, along = (value_at(slope(excess, x), l, point) for x in (l, *speed.variables))
            ratio = -sp.signsimp(tidy(along)) / sp.signsimp(tidy(across))
            speeds[speed] = sp.powsimp(sp.piecewise_fold(ratio))
            cost, where = text(root.cost), f"{l} = {text(point)}"
            provisos.append(f"{cost} is smooth near {where}, and its slope in {l} is not 0 there")
    points = " and ".join(dict.fromkeys(text(speed.expr) for speed in speeds))
    remark = f"Differentiate both sides of the equation that defines {points}."
    result = collected(expr.xreplace(speeds), symbols) if speeds else expr
    return Rewrite("Implicit differentiation", result, remark, provisos=tuple(provisos))


def _is_hidden(variable: Expr, expr: Expr, symbols: Symbols) -> bool:
    if variable.name not in symbols.claim.parameters:
        return False
    model = symbols.claim.model
    laws = Model({}, model.populations).formulas()
    given_cost = any(model.costs[each.cost_owner] is not None for each in expr.find(is_cost))
    return (
        any(variable.name in free(formula) for formula in laws)
        or given_cost
        or bool(symbols.opaque)
    )


def _derivative(expr: Expr, variable: Expr, symbols: Symbols) -> Expr:
    """sympy applies the chain rule around the integrals, and Leibniz's rule gives theirs."""
    moving = (each for each in expr.find(symbols.is_below) if each.args[2].has(variable))
    expr = expr.xreplace({each: each.args[0].func(each.args[2]) for each in moving})
    integrals = in_order(expr.atoms(Stieltjes))
    named = {x: sp.Function(f"#{index}", real=True)(variable) for index, x in enumerate(integrals)}
    back = {name: integral for integral, name in named.items()}
    slopes = {name.diff(variable): _of_integral(x, variable, symbols) for x, name in named.items()}
    return slope(expr.xreplace(named), variable).xreplace({**slopes, **back})


def _of_integral(integral: Expr, variable: Expr, symbols: Symbols) -> Expr:
    h, l, x, cdf = integral.body, symbols.person, symbols.jump, integral.cdf
    lower, upper = integral.lower, integral.upper
    total = integral.of(slope(h, variable))
    if upper.has(variable):
        total += one_sided(h, l, upper, "-") * slope(cdf(upper), variable)
    if lower.has(variable):
        total -= one_sided(h, l, lower, "+") * slope(cdf(lower), variable)
    if any(source.has(variable) for source in sources_of_jumps(h, l)):
        fall = one_sided(h, l, x, "-") - one_sided(h, l, x, "+")
        total += Jumps(fall * cdf(x).diff(x) * symbols.speed(x), x, lower, upper, value_at(h, l, x))
        symbols.moving.add(variable)
        symbols.notation[symbols.speed(x)] = (
            f"the speed at which a jump at {x} moves with {variable}"
        )
    return total


def _provisos(expr: Expr, variable: Expr, symbols: Symbols) -> Iterator[str]:
    l = symbols.person
    integrals = in_order(expr.atoms(Stieltjes))
    points = [each.cdf(end) for each in integrals for end in (each.lower, each.upper)]
    points += [each.args[0].func(each.args[2]) for each in in_order(expr.find(symbols.is_below))]
    points += in_order(expr.atoms(*symbols.measures)) if symbols.measures else []
    for value in (each for each in points if each.has(variable)):
        symbols.without_atom.add(value)
        yield f"{value.func} has a derivative at {text(value.args[0])}, and so no atom there"
    for each in integrals:
        # An end that crosses a fixed jump meets a different value on each side.
        fixed = [x for x in in_order(sources_of_jumps(each.body, l)) if not x.has(variable)]
        for source, end in product(fixed, (each.lower, each.upper)):
            if end.has(variable):
                yield f"{text(source)} has no jump at {l} = {text(end)}"
    for integral in (each for each in integrals if each.body.has(variable)):
        h = integral.body
        if sources_of_jumps(h, l) or h.has(*_CASES):
            yield f"the people for whom {text(h)} has a kink or a jump at {variable} have no mass"
        if not stays_bounded(integral):
            yield f"{text(h)} may be differentiated under the integral sign"
    outside = expr.xreplace({each: sp.Dummy(real=True) for each in integrals})
    if outside.has(*_CASES):
        yield f"{variable} is not a point at which the formula changes from one case to another"
