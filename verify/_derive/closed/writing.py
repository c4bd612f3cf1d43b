"""Smooth expressions as short terms of the language."""

import sympy as sp

from verify._core import build
from verify._core.terms import Statement, Term
from verify._core.text import show
from verify._derive.bridge import Expr, from_sympy
from verify._derive.closed.arithmetic import is_finite
from verify._derive.closed.domain import Domain
from verify._derive.closed.normal import collected, factored


def written(expr: Expr) -> Term:
    """The shortest of a few equal forms."""
    return from_sympy(tidy(expr) if is_finite(expr) else expr)


def tidy(expr: Expr) -> Expr:
    form = factored(expr)
    whole = [_product(form.number, [_shortest(f, _grouped(f)) ** n for f, n in form.factors])]
    sums = [f for f, n in form.factors if f.is_Add and n > 0]
    return _shortest(*whole, *([_grouped(expr), _spread(expr)] if sums else []))


def _shortest(*forms: Expr) -> Expr:
    return min(forms, key=lambda form: len(show(from_sympy(form))))


def _product(number: Expr, factors: list[Expr]) -> Expr:
    """With powers of one base joined, a minus sign moved into a sum, and nothing multiplied out."""
    exponents: dict[Expr, Expr] = {}
    for factor in (part for each in factors for part in sp.Mul.make_args(each)):
        base, n = factor.as_base_exp()
        exponents[base] = exponents.get(base, 0) + n
    for base in [base for base in exponents if base.is_Add and -base in exponents]:
        if -base in exponents and (n := exponents[base]).is_Integer:
            exponents[-base] += exponents.pop(base)
            number *= (-1) ** n
    odd = [base for base, n in exponents.items() if base.is_Add and n.is_Integer and n % 2]
    if number < 0 and odd:
        base = max(odd, key=lambda base: (_minus_signs(base), exponents[base]))
        number, exponents[-base] = -number, exponents.pop(base)
    rest = sp.Mul(*(base ** _exponent(n) for base, n in exponents.items()))
    return sp.Mul(number, rest, evaluate=False) if rest.is_Add and number != 1 else number * rest


def _minus_signs(total: Expr) -> Expr:
    return sp.Rational(
        sum(bool(part.as_coeff_Mul()[0] < 0) for part in total.args), len(total.args)
    )


def _exponent(n: Expr) -> Expr:
    return n if n.is_Atom or not n.is_Add else _shortest(n, _factors(n))


def _factors(expr: Expr) -> Expr:
    form = factored(expr)
    return _product(form.number, [factor**n for factor, n in form.factors])


def _grouped(expr: Expr) -> Expr:
    """A sum with one term for each product of powers, exponentials and the like."""
    groups = collected(expr, frozenset(expr.free_symbols), powers=False)
    return sp.Add(*(_factors(kernel * coefficient) for kernel, coefficient in groups.items()))


def _spread(expr: Expr) -> Expr:
    """The same, with a term for each power of the threshold too."""
    last = max(expr.free_symbols, key=lambda x: (x.name == "t", x.name), default=None)
    groups = collected(expr, frozenset([last]), powers=True)
    return sp.Add(*(_factors(kernel * coefficient) for kernel, coefficient in groups.items()))


def condition(domain: Domain, test: Expr, signs: frozenset[int]) -> Statement:
    """That the test has one of the signs, solved for a variable if that can be done."""
    if solved := domain.solved(test):
        x, root, slope = solved
        left, right = from_sympy(x), written(root)
        signs = frozenset(slope * sign for sign in signs)
    else:
        negative = sp.Add(*(part for part in sp.Add.make_args(test) if part.as_coeff_Mul()[0] < 0))
        left, right = written(test - negative), written(-negative)
    if signs in ({0}, {-1, 1}):
        return build.compare("==" if 0 in signs else "!=", left, right)
    left, right = (left, right) if -1 in signs else (right, left)
    return build.compare("<=" if 0 in signs else "<", left, right)
