"""A normal form for smooth expressions: a rational times powers of irreducible factors."""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

import sympy as sp

from verify._semantics.budget import Unsupported
from verify._symbolic.bridge import Expr
from verify._symbolic.ring import Polynomial, Ring

# Past this, factoring is slow and only the common monomial is taken out.
_FACTORED_TERMS, _FACTORED_DEGREE = 3000, 150


@dataclass(frozen=True)
class Factored:
    number: Expr
    factors: tuple[tuple[Expr, int], ...]


@lru_cache(maxsize=20_000)
def factored(expr: Expr) -> Factored:
    if expr.is_Rational:
        return Factored(expr, ())
    ring, top, bottom = _reduced(expr)
    if top.is_zero():
        return Factored(sp.S.Zero, ())
    number, factors = sp.S.One, []
    for polynomial, side in ((top, 1), (bottom, -1)):
        for factor, n in _factors(polynomial):
            if factor.is_constant():
                number *= ring.expression(factor) ** (n * side)
            else:
                factors.append((ring.expression(factor), n * side))
    return Factored(number, tuple(factors))


def _reduced(expr: Expr) -> tuple[Ring, Polynomial, Polynomial]:
    """Writing a polynomial out again lets sympy turn sqrt(b)^2 into b."""
    for _ in range(3):
        ring = Ring([expr])
        top, bottom = ring.quotient(expr)
        if not (ring.may_simplify(top) or ring.may_simplify(bottom)):
            break
        expr = ring.expression(top) / ring.expression(bottom)
    return ring, top, bottom


def _factors(polynomial: Polynomial) -> list[tuple[Polynomial, int]]:
    content = polynomial.term_content()
    found = []
    for part in (content, polynomial / content):
        if len(part) == 1 or (
            len(part) <= _FACTORED_TERMS and part.total_degree() <= _FACTORED_DEGREE
        ):
            number, factors = part.factor()
            found += [(part.context().constant(number), 1), *((f, int(n)) for f, n in factors)]
        else:
            lead = part.leading_coefficient()
            found += [(part.context().constant(lead), 1), (part / lead, 1)]
    return found


@lru_cache(maxsize=50_000)
def length(expr: Expr) -> int:
    """The number of nodes, as a measure of the work that an expression makes."""
    return 1 + sum(map(length, expr.args))


def normal(expr: Expr) -> Expr:
    form = factored(expr)
    return sp.Mul(form.number, *(factor**n for factor, n in form.factors))


def is_zero(expr: Expr) -> bool:
    """Whether the expression cancels to nothing. False doesn't mean that it is ever nonzero."""
    return bool(factored(expr).number == 0)


@lru_cache(maxsize=5000)
def collected(expr: Expr, variables: frozenset[Expr], *, powers: bool) -> dict[Expr, Expr]:
    """The expression as a sum of kernels times coefficients.

    A kernel is a product of the atoms that depend on the variables, which may include e. Whole
    powers of the variables themselves are in the kernel if `powers` is set, and else in the
    coefficient.
    """
    ring, top, bottom = _reduced(expr)
    inside = [
        bool({*atom.free_symbols, atom.as_base_exp()[0]} & variables)
        and (powers or not atom.is_Symbol)
        for atom in ring.atoms
    ]

    def part(monomial: tuple[int, ...], *, kernel: bool) -> tuple[int, ...]:
        return tuple(n if it == kernel else 0 for n, it in zip(monomial, inside, strict=True))

    under = part(bottom.term_content().monoms()[0], kernel=True)
    bottom = ring.expression(bottom / ring.context.term(exp_vec=under))
    groups = defaultdict(list)
    for monomial, number in top.terms():
        key = tuple(n - m for n, m in zip(part(monomial, kernel=True), under, strict=True))
        groups[ring.monomial(key)].append(ring.monomial(part(monomial, kernel=False), number))
    return {kernel: sp.Add(*terms) / bottom for kernel, terms in groups.items()}


def coefficients(expr: Expr, x: Expr) -> list[Expr] | None:
    """Those of 1, x, x^2 and so on, if the expression is a polynomial in the variable."""
    found: dict[int, Expr] = {}
    for kernel, coefficient in collected(expr, frozenset([x]), powers=True).items():
        base, n = (x, sp.S.Zero) if kernel == 1 else kernel.as_base_exp()
        if base != x or not n.is_Integer or n < 0 or x in coefficient.free_symbols:
            return None
        found[int(n)] = coefficient
    if max(found, default=0) > 1000:
        raise Unsupported("the degree is too high")
    return [found.get(n, sp.S.Zero) for n in range(max(found, default=0) + 1)]


def line(expr: Expr, x: Expr) -> tuple[Expr, Expr] | None:
    """The slope and the value at 0 of an expression of degree 1 in the variable."""
    match coefficients(expr, x):
        case [start, slope]:
            return slope, start
    return None
