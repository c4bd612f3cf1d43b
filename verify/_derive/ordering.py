"""The order of a sum's terms and a product's factors, and where a minus sign goes."""

import sympy as sp
from sympy.core.function import AppliedUndef

from verify._derive.calculus import Jumps, Stieltjes
from verify._symbolic.bridge import Expr

_OPERATORS = (Stieltjes, sp.Integral, Jumps)


def is_negative(term: Expr) -> bool:
    """Whether the term is written with a minus sign in front."""
    return bool(term.as_coeff_Mul()[0].is_extended_negative)


def summands(total: Expr) -> list[Expr]:
    """Boundary terms, then integrals from left to right, then jumps. `t − l`, and not `−l + t`."""
    terms = sorted(total.as_ordered_terms(), key=_lateness)
    alike = [term for term in terms if _lateness(term) == _lateness(terms[0])]
    lead = next((term for term in alike if not is_negative(term)), terms[0])
    return [lead, *(term for term in terms if term != lead)]


def without_leading_minus(product: Expr) -> Expr | None:
    """`(2m − 1)·x` for `−(1 − 2m)·x`, if some factor is a difference."""
    for factor in sp.Mul.make_args(product):
        if factor.is_Add and any(map(is_negative, factor.args)):
            rest = (each for each in sp.Mul.make_args(-product) if each != factor)
            return sp.Mul(-factor, *rest, evaluate=False) if factor in (-product).args else None
    return None


def factors(product: Expr) -> tuple[list[Expr], list[Expr], list[Expr]]:
    """Those above the line, those below it, and the integrals and sums that follow."""
    top, bottom, operators = [], [], []
    for factor in sorted(product.as_ordered_factors(), key=_weight):
        if factor.is_Rational:
            top += [sp.Integer(factor.p)] * (factor.p != 1)
            bottom += [sp.Integer(factor.q)] * (factor.q != 1)
        elif factor.is_Pow and is_negative(factor.exp):
            bottom.append(factor.base**-factor.exp)
        elif isinstance(factor, _OPERATORS):
            operators.append(factor)
        else:
            top.append(factor)
    if any(each.has(*_OPERATORS) for each in bottom):
        return [*top, *operators], bottom, []
    return top, bottom, operators


def _lateness(term: Expr) -> tuple[object, ...]:
    starts = [each.lower for each in term.atoms(Stieltjes)]
    starts += [each.limits[0][1] for each in term.atoms(sp.Integral)]
    at_bottom = any(str(x.args[3]) == "+" and x.args[2].is_number for x in term.atoms(sp.Limit))
    further_up = not all(start.is_number for start in starts)
    subtracted = is_negative(term) and term.has(sp.Limit, *_OPERATORS)
    # The terms of G(u) stay together, and come before those of G(t).
    names = [x.name for each in term.atoms(Stieltjes) for x in each.free_symbols]
    threshold = [-ord(letter) for letter in max(names, default="")]
    return term.has(Jumps), bool(starts), further_up, at_bottom, threshold, subtracted


def _weight(factor: Expr) -> tuple[bool, bool, bool, bool]:
    """Numbers, then plain formulas, then costs, and distribution functions last."""
    calls = [each for each in factor.atoms(AppliedUndef) if not hasattr(each, "bare")]
    of_law = any(hasattr(each, "of_law") for each in calls)
    return not factor.is_number, of_law, bool(calls), bool(calls) and not factor.is_Pow
