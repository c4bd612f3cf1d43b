"""Rules that only rearrange: collect integrals, and give a name to what is left of them."""

from collections.abc import Callable, Iterator
from itertools import combinations, pairwise

import sympy as sp

from verify._core.definition_folding import fold
from verify._core.terms import Apply, Mean
from verify._core.tree import walk
from verify._derive.printing import text
from verify._derive.splitting import split
from verify._derive.symbols import Rewrite, Symbols
from verify._derive.sympy_extensions import Jumps, Stieltjes, constant_factor, in_order, tidy
from verify._derive.translation import by_name, written_out
from verify._symbolic.bridge import Expr

Combination = dict[Expr, Expr]
"""The coefficient of each part that depends on a law. The rest is the coefficient of 1."""


def collected(
    expr: Expr, symbols: Symbols, change: Callable[[Combination], Combination] = dict
) -> Expr:
    """The expression with like parts added up, and `change` applied to each linear combination."""

    def has_law(each: Expr) -> bool:
        return bool(symbols.measures) and bool(each.has(*symbols.measures))

    def parts(each: Expr) -> Iterator[tuple[Expr, Expr]]:
        of_laws = [factor for factor in each.args if has_law(factor)]
        if not has_law(each):
            yield sp.S.One, each
        elif each.is_Add:
            yield from (part for term in each.args for part in parts(term))
        elif each.is_Mul and len(of_laws) == 1:
            rest = sp.Mul(*(factor for factor in each.args if factor not in of_laws))
            yield from ((part, rest * coefficient) for part, coefficient in parts(of_laws[0]))
        elif isinstance(each, Stieltjes | Jumps | sp.Integral | sp.Limit | sp.Subs):
            yield each, sp.S.One
        else:
            inner = (
                collected(x, symbols, change) if isinstance(x, sp.Expr) and has_law(x) else x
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


def linearity(expr: Expr, symbols: Symbols) -> Rewrite:
    """Several groups' integrals of one body become one, against a difference or a mixture."""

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
                gap = symbols.combined("D", weights, "the difference between the two laws")
                del parts[second]
                parts |= {first.against(gap): b, first: _total([a, b])}
                continue
            alike = [x for x in integrals if x in parts and first.against(x.cdf) == x]
            weights = [(parts[each], each.cdf) for each in alike]
            shares = sp.Tuple(*(weight for weight, _ in weights))
            if sp.cancel(sum(shares)) == 1 and not shares.free_symbols & symbols.variables:
                pooled = symbols.combined("H", weights, "the pooled law")
                parts = {x: weight for x, weight in parts.items() if x not in alike}
                parts[first.against(pooled)] = sp.S.One
        return parts

    return Rewrite("Linearity", collected(expr, symbols, merged))


def recognition(expr: Expr, symbols: Symbols) -> Rewrite:
    """Replace an integral that is left after adding several means by its measure's name."""
    means = [each for each in walk(symbols.term) if isinstance(each, Mean)]
    forms: dict[Expr, list[tuple[Expr, Mean]]] = {}
    for mean in means if len(means) > 1 else ():
        if mean not in symbols.opaque and (cases := split(written_out(mean, symbols), symbols)):
            factor, integral = cases.result.as_independent(Stieltjes, as_Add=False)
            forms.setdefault(integral, []).append((factor, mean))
    has_gap = any(measure.mass == 0 for measure in symbols.measures.values())

    def named(parts: Combination) -> Combination:
        for integral in [x for x in parts if x in forms and (has_gap or len(forms[x]) > 1)]:
            factor, mean = min(forms[integral], key=lambda form: len(form[0].free_symbols))
            ratio = sp.cancel(parts[integral] / factor)
            if sp.denom(ratio).is_number and isinstance(fold(mean, symbols.claim.labels), Apply):
                del parts[integral]
                symbols.recognised[mean] = by_name(mean, symbols)
                parts[symbols.recognised[mean]] = tidy(ratio)
        return parts

    return Rewrite("Definition", collected(expr, symbols, named))


def masses(expr: Expr, symbols: Symbols) -> Rewrite:
    """The integral of 1 is the mass of its interval."""

    def mass(integral: Expr) -> Expr:
        top = symbols.up_to if integral.upper_closed else symbols.below
        bottom = symbols.below if integral.lower_closed else symbols.up_to
        return top(integral.cdf, integral.upper) - bottom(integral.cdf, integral.lower)

    plain = {each: mass(each) for each in expr.atoms(Stieltjes) if each.body == 1}
    return Rewrite(
        "Mass of an interval", collected(expr.xreplace(plain), symbols) if plain else expr
    )


def additivity(expr: Expr, symbols: Symbols) -> Rewrite:
    """Split integrals from the bottom of the span to several thresholds into adjacent intervals."""
    provisos: list[str] = []
    order: list[Expr] = []

    def joined(parts: Combination) -> Combination:
        spans = [x for x in parts if isinstance(x, sp.Integral) and x.limits[0][1] == symbols.lo]
        tops = in_order({x.limits[0][2] for x in spans})
        if len(tops) < 2 or not all(top in symbols.variables for top in tops):
            return parts
        provisos.append(" < ".join(map(text, tops)))
        order.extend(sp.Lt(*pair, evaluate=False) for pair in pairwise(tops))
        bodies = [(x.limits[0][2], parts.pop(x) * x.function) for x in spans]
        for index, ends in enumerate(pairwise([symbols.lo, *tops])):
            body = sp.Add(*(body for top, body in bodies if top in tops[index:]))
            constant, rest = constant_factor(body, symbols.person)
            parts[sp.Integral(rest, (symbols.person, *ends))] = constant
        return parts

    result = collected(expr, symbols, joined)
    return Rewrite(
        "Additivity", result if provisos else expr, provisos=tuple(provisos), order=tuple(order)
    )
