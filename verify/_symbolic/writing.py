"""Smooth expressions as short terms of the language."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import sympy as sp

from verify._core import build
from verify._core.printing import show
from verify._core.terms import Statement, Term
from verify._symbolic.arithmetic import is_finite
from verify._symbolic.bridge import Expr, from_sympy
from verify._symbolic.domain import Domain
from verify._symbolic.normal import coefficients, collected, factored

_HIGHEST_RECENTRED = 8


def written(expr: Expr, centres: Sequence[tuple[Expr, Expr]] = ()) -> Term:
    """The shortest of a few equal forms, some in powers of x - r for a centre (x, r)."""
    if not is_finite(expr):
        return from_sympy(expr)
    recentred = (form for x, point in centres for form in _recentred(expr, x, point))
    return from_sympy(_shortest(_tidy(expr), *_by_denominator(expr), *recentred))


def _shortest(*forms: Expr) -> Expr:
    return min(dict.fromkeys(forms), key=lambda form: len(show(from_sympy(form))))


def _tidy(expr: Expr) -> Expr:
    form = factored(expr)
    sums = [(f, n) for f, n in form.factors if f.is_Add]
    rest = sp.Mul(*(f**n for f, n in form.factors if not f.is_Add))
    if not any(f.has(sp.exp) for f, _ in sums):
        whole = _product(form.number, [rest, *(_sum(f) ** n for f, n in sums)])
        return _shortest(whole, *_sums(expr)) if any(n > 0 for _, n in sums) else whole
    # Clearing denominators gives exp(large)*(...), which is long, and overflows as a float.
    parts = []
    for f, n in sorted(sums, key=lambda each: (each[1] > 0, len(each[0].args))):
        scales = [sp.S.One, *(_exponentials(part) for part in f.args)]
        scale = min(dict.fromkeys(scales), key=lambda s: _exponential_length(f, s, rest * s**n))
        parts.append(_sum(f / scale) ** n)
        rest *= scale**n
    whole = _product(form.number, [rest, *parts])
    return (
        whole if any(f.has(sp.exp) and n < 0 for f, n in sums) else _shortest(whole, *_sums(expr))
    )


def _exponentials(product: Expr) -> Expr:
    parts = sp.Mul.make_args(product)
    return sp.Mul(*(part for part in parts if part.as_base_exp()[0] in (sp.E, sp.pi)))


def _exponential_length(total: Expr, scale: Expr, outside: Expr) -> int:
    """How many exponents are written, with more weight on those beside an erf or outside."""
    kinds = [(_exponentials(part) / scale, 10 if part.has(sp.erf) else 1) for part in total.args]
    kinds.append((_exponentials(outside), 2))
    return sum(weight * len(sp.Mul.make_args(kind)) for kind, weight in set(kinds) if kind != 1)


def _sum(total: Expr) -> Expr:
    return _shortest(*[total] * total.is_Add, *_sums(total))


def _sums(expr: Expr) -> Iterator[Expr]:
    """A term for each product of exponentials and the like; then for each power of t too."""
    last = max(expr.free_symbols, key=lambda x: (x.name == "t", x.name), default=None)
    for groups in (
        collected(expr, frozenset([*expr.free_symbols, sp.E]), powers=False),
        collected(expr, frozenset([last, sp.E]), powers=True),
    ):
        yield sp.Add(*(_factors(coefficient, kernel) for kernel, coefficient in groups.items()))


def _by_denominator(expr: Expr) -> Iterator[Expr]:
    """Two groups' measures are shorter side by side than over both of their normalising masses."""
    groups = defaultdict(list)
    for part in sp.Add.make_args(expr):
        factors = factored(part).factors
        groups[tuple(f for f, n in factors if n < 0 and f.is_Add)].append(part)
    if len(groups) > 1:
        yield sp.Add(*(_tidy(sp.Add(*parts)) for parts in groups.values()))


def _recentred(expr: Expr, x: Expr, point: Expr) -> Iterator[Expr]:
    if expr.is_polynomial(x):
        numbers = coefficients(expr.xreplace({x: x + point}), x) or []
        if 2 < len(numbers) <= _HIGHEST_RECENTRED + 1:
            step = x - _tidy(point)
            yield sp.Add(*(_factors(c, step**n) for n, c in enumerate(numbers)))


def _factors(expr: Expr, *others: Expr) -> Expr:
    form = factored(expr)
    return _product(form.number, [*(factor**n for factor, n in form.factors), *others])


def _product(number: Expr, factors: Sequence[Expr]) -> Expr:
    """With powers of one base joined, few minus signs, and nothing multiplied out."""
    exponents: dict[Expr, Expr] = defaultdict(lambda: sp.S.Zero)
    for factor in (part for each in factors for part in sp.Mul.make_args(each)):
        if factor.is_Rational:
            number *= factor
        else:
            base, n = factor.as_base_exp()
            exponents[base] += n

    def turned(base: Expr) -> Expr:
        exponents[-base] += (n := exponents.pop(base))
        return (-1) ** n

    for base in [base for base in exponents if base.is_Add and exponents[base].is_Integer]:
        if exponents[base].is_Integer and (-base in exponents or _minus_signs(base) > sp.S.Half):
            number *= turned(base)
    odd = [base for base, n in exponents.items() if n.is_Integer and n % 2 and _minus_signs(base)]
    if number < 0 and odd:
        number *= turned(max(odd, key=lambda base: (_minus_signs(base), exponents[base])))
    rest = sp.Mul(*(base ** _exponent(n) for base, n in exponents.items()))
    if rest.is_Add and abs(number) != 1:
        return sp.Mul(number, rest, evaluate=False)
    return number * rest


def _minus_signs(total: Expr) -> Expr:
    """The share of a sum's terms that have one."""
    parts = sp.Add.make_args(total)
    return sp.Rational(sum(bool(part.as_coeff_Mul()[0] < 0) for part in parts), len(parts))


def _exponent(n: Expr) -> Expr:
    return _shortest(n, _factors(n)) if n.is_Add else n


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
