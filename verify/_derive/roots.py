"""Solving for the likelihood at which a given cost passes a level."""

from itertools import islice

import sympy as sp
from sympy.core.function import AppliedUndef

from verify._derive.linearity import collected
from verify._derive.printing import text
from verify._derive.sample_values import sample_points
from verify._derive.symbols import LevelCrossing, Rewrite, Symbols
from verify._derive.translation import price
from verify._symbolic.bridge import Expr

_SAMPLES, _LONGEST = 20, 24
_UNREADABLE = (sp.Piecewise, sp.RootOf, sp.LambertW, sp.I, sp.nan, sp.re, sp.im)
_DIGITS, _TOLERANCE = 30, 1e-20


def solved(expr: Expr, symbols: Symbols) -> Rewrite:
    """The expression with a formula in place of each root that has a short one."""
    equations = []
    for point, root in symbols.roots.items():
        if expr.has(point) and (formula := _formula(root, symbols)) is not None:
            expr = _put_in(expr, point, formula)
            equations.append(f"{text(point)} = {text(formula)}")
    remark = f"With the given cost, {' and '.join(equations)}."
    return Rewrite("Solving", collected(expr, symbols) if equations else expr, remark)


def _formula(root: LevelCrossing, symbols: Symbols) -> Expr | None:
    """The one solution that lies between the lowest likelihood and the threshold at sample points.
    That there is a root, and only one, is a proviso of the split."""
    threshold, distance = root.cost.args[1], sp.Dummy(positive=True)
    excess = price(root.cost, symbols) - root.level
    if excess.atoms(AppliedUndef):
        return None
    equation = excess.xreplace({symbols.person: threshold - distance}).rewrite(sp.Piecewise)
    try:
        distances = sp.solve(equation, distance, cubics=False, quartics=False, quintics=False)
    except (NotImplementedError, TypeError, ValueError):
        return None
    formulas = [threshold - each for each in distances]
    if any(each.has(sp.Piecewise) for each in formulas):
        return None
    samples = [
        {symbols.symbol(name): sp.Rational(value) for name, value in at.items()}
        for at in islice(sample_points(symbols), _SAMPLES)
    ]

    def is_root(formula: Expr, at: dict[Expr, Expr]) -> bool:
        there = formula.xreplace(at).n(_DIGITS)
        if not (there.is_Number and there.is_finite):
            return False
        if not symbols.lo <= there < threshold.xreplace(at):
            return False
        rest = excess.xreplace({**at, symbols.person: there}).n(_DIGITS)
        return bool(rest.is_Number and rest.is_finite and abs(rest) < _TOLERANCE)

    if any(threshold.xreplace(at).atoms(sp.Symbol, AppliedUndef) for at in samples):
        return None
    match [each for each in formulas if any(is_root(each, at) for at in samples)]:
        case [only] if not only.has(*_UNREADABLE) and sp.count_ops(only) <= _LONGEST:
            return only
    return None


def _put_in(expr: Expr, point: Expr, formula: Expr) -> Expr:
    """Substitute so that a derivative at the root stays one at that point."""
    x, replaced = sp.Dummy(real=True), {point: formula}
    for each in expr.atoms(sp.Derivative):
        if each.expr == point:
            replaced[each] = formula.diff(*each.variables)
        elif point in each.variables:
            replaced[each] = sp.Subs(each.xreplace({point: x}), x, formula)
    return expr.xreplace(replaced)
