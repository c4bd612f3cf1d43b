"""Rules that only rearrange: collect integrals, and give a name to what is left of them."""

from collections.abc import Callable, Iterator
from itertools import combinations, pairwise

import sympy as sp

from verify._core.folding import fold
from verify._core.terms import Apply, Mean
from verify._core.tree import walk
from verify._derive.calculus import Jumps, Stieltjes, constant_factor, in_order, tidy
from verify._derive.cells import split
from verify._derive.definition import by_name, written_out
from verify._derive.printing import text
from verify._derive.scope import Move, Scope
from verify._symbolic.bridge import Expr

Combination = dict[Expr, Expr]
"""The coefficient of each part that depends on a law. The rest is the coefficient of 1."""


def collected(
    expr: Expr, scope: Scope, change: Callable[[Combination], Combination] = dict
) -> Expr:
    """The expression with like parts added up, and with `change` made to each linear stretch."""

    def weighty(each: Expr) -> bool:
        return bool(scope.measures) and bool(each.has(*scope.measures))

    def parts(each: Expr) -> Iterator[tuple[Expr, Expr]]:
        heavy = [factor for factor in each.args if weighty(factor)]
        if not weighty(each):
            yield sp.S.One, each
        elif each.is_Add:
            yield from (part for term in each.args for part in parts(term))
        elif each.is_Mul and len(heavy) == 1:
            rest = sp.Mul(*(factor for factor in each.args if factor not in heavy))
            yield from ((part, rest * coefficient) for part, coefficient in parts(heavy[0]))
        elif isinstance(each, Stieltjes | Jumps | sp.Integral | sp.Limit | sp.Subs):
            yield each, sp.S.One
        else:
            inner = (
                collected(x, scope, change) if isinstance(x, sp.Expr) and weighty(x) else x
                for x in each.args
            )
            yield each.func(*inner), sp.S.One

    grouped: dict[Expr, list[Expr]] = {}
    for part, coefficient in parts(expr):
        grouped.setdefault(part, []).append(coefficient)
    totals = change({part: _total(coefficients) for part, coefficients in grouped.items()})
    return sp.Add(*(coefficient * part for part, coefficient in totals.items()))


def _total(coefficients: list[Expr]) -> Expr:
    total = sp.Add(*coefficients)
    return tidy(sp.expand_mul(total, deep=False)) if len(coefficients) > 1 else total


def linearity(expr: Expr, scope: Scope) -> Move:
    """Two groups' integrals of one body become one, against a difference or a mixture."""

    def merged(parts: Combination) -> Combination:
        integrals = sorted(
            (x for x in in_order(parts) if isinstance(x, Stieltjes)), key=lambda x: x.cdf.__name__
        )
        for first, second in combinations(integrals, 2):
            if first.against(second.cdf) != second or first not in parts or second not in parts:
                continue
            a, b = parts[first], parts[second]
            if (a / b).could_extract_minus_sign():
                weights = [(-sp.S.One, first.cdf), (sp.S.One, second.cdf)]
                gap = scope.combined("D", weights, "the difference between the two laws")
                del parts[second]
                parts |= {first.against(gap): b, first: _total([a, b])}
            elif sp.cancel(a + b) == 1 and not a.free_symbols & scope.variables:
                pooled = scope.combined("H", [(a, first.cdf), (b, second.cdf)], "the pooled law")
                del parts[first], parts[second]
                parts[first.against(pooled)] = sp.S.One
        return parts

    return Move("Linearity", collected(expr, scope, merged))


def recognition(expr: Expr, scope: Scope) -> Move:
    """Say the name of a measure that is left over once several means have been added up."""
    means = [each for each in walk(scope.term) if isinstance(each, Mean)]
    forms: dict[Expr, list[tuple[Expr, Mean]]] = {}
    for mean in means if len(means) > 1 else ():
        if mean not in scope.opaque and (cases := split(written_out(mean, scope), scope)):
            factor, integral = cases.result.as_independent(Stieltjes, as_Add=False)
            forms.setdefault(integral, []).append((factor, mean))
    has_gap = any(measure.mass == 0 for measure in scope.measures.values())

    def named(parts: Combination) -> Combination:
        for integral in [x for x in parts if x in forms and (has_gap or len(forms[x]) > 1)]:
            factor, mean = min(forms[integral], key=lambda form: len(form[0].free_symbols))
            ratio = sp.cancel(parts[integral] / factor)
            if sp.denom(ratio).is_number and isinstance(fold(mean, scope.claim.labels), Apply):
                del parts[integral]
                scope.recognised[mean] = by_name(mean, scope)
                parts[scope.recognised[mean]] = tidy(ratio)
        return parts

    return Move("Definition", collected(expr, scope, named))


def masses(expr: Expr, scope: Scope) -> Move:
    """The integral of 1 is the mass of its interval."""

    def mass(integral: Expr) -> Expr:
        top = scope.up_to if integral.upper_closed else scope.below
        bottom = scope.below if integral.lower_closed else scope.up_to
        return top(integral.cdf, integral.upper) - bottom(integral.cdf, integral.lower)

    plain = {each: mass(each) for each in expr.atoms(Stieltjes) if each.body == 1}
    return Move("Mass of an interval", collected(expr.xreplace(plain), scope) if plain else expr)


def additivity(expr: Expr, scope: Scope) -> Move:
    """Integrals from the bottom to two thresholds share the stretch below the lower one."""
    provisos: list[str] = []
    order: list[Expr] = []

    def joined(parts: Combination) -> Combination:
        spans = [x for x in parts if isinstance(x, sp.Integral) and x.limits[0][1] == scope.lo]
        tops = in_order({x.limits[0][2] for x in spans})
        if len(tops) < 2 or not all(top in scope.variables for top in tops):
            return parts
        provisos.append(" < ".join(map(text, tops)))
        order.extend(sp.Lt(*pair, evaluate=False) for pair in pairwise(tops))
        bodies = [(x.limits[0][2], parts.pop(x) * x.function) for x in spans]
        for index, ends in enumerate(pairwise([scope.lo, *tops])):
            body = sp.Add(*(body for top, body in bodies if top in tops[index:]))
            constant, rest = constant_factor(body, scope.person)
            parts[sp.Integral(rest, (scope.person, *ends))] = constant
        return parts

    result = collected(expr, scope, joined)
    return Move(
        "Additivity", result if provisos else expr, provisos=tuple(provisos), order=tuple(order)
    )
