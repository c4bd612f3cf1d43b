"""A normal form for smooth expressions: a rational times powers of irreducible factors.

An expression is read as a quotient of FLINT polynomials in *atoms*: variables, powers, exp, log and
so on. It is *smooth* on its region: each denominator is nonzero, and each logarithm, gamma and
fractional power has a positive argument. Only then do the laws of exponents hold.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, reduce
from math import prod
from typing import Any, TypeAlias

import sympy as sp
from flint import fmpq, fmpq_mpoly_ctx

from verify._semantics.budget import Unsupported
from verify._symbolic.bridge import Expr

_MOST_TERMS = 50_000
_HIGHEST_POWER = 400
# exp(x) and exp(k*x) are powers of one atom up to this k, and unrelated atoms beyond it.
_HIGHEST_MULTIPLE = 24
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


Polynomial: TypeAlias = Any
Quotient: TypeAlias = tuple[Polynomial, Polynomial]


class Ring:
    """The polynomials in the atoms of some expressions."""

    def __init__(self, exprs: Iterable[Expr]) -> None:
        leaves = {leaf for expr in exprs for leaf in _leaves(expr)}
        self._rewritten = _in_atoms(leaves)
        atoms = {
            part for parts in self._rewritten.values() for part, _, is_atom in parts if is_atom
        }
        self.atoms: list[Expr] = sorted(atoms, key=sp.default_sort_key)
        self.context = fmpq_mpoly_ctx.get(("x", len(self.atoms)), "lex")
        self._generators = dict(zip(self.atoms, self.context.gens(), strict=True))
        self._one = self.context.constant(1)

    def quotient(self, expr: Expr) -> Quotient:
        """The top and bottom, which have no common factor."""
        top, bottom = self._quotient(expr)
        common = top.gcd(bottom)
        return top / common, bottom / common

    def expression(self, polynomial: Polynomial) -> Expr:
        return sp.Add(*(self.monomial(*term) for term in polynomial.terms()))

    def monomial(self, powers: Iterable[int], number: Any = 1) -> Expr:
        number = fmpq(number)
        factors = (atom ** int(n) for atom, n in zip(self.atoms, powers, strict=True) if n)
        return sp.Mul(sp.Rational(int(number.p), int(number.q)), *factors)

    def may_simplify(self, polynomial: Polynomial) -> bool:
        """Whether it holds related powers, as sqrt(b)^2 and exp(x/7)*exp(9*x) are."""
        powers = [
            (atom.as_base_exp(), int(degree))
            for atom, degree in zip(self.atoms, polynomial.degrees(), strict=True)
            if degree > 0 and _is_power(atom)
        ]
        kinds = {(base, n.as_coeff_Mul()[1]) for (base, n), _ in powers}
        return len(kinds) < len(powers) or any(
            base is not sp.E and n.is_Rational and n * degree >= 1 for (base, n), degree in powers
        )

    def _quotient(self, expr: Expr) -> Quotient:
        if expr.is_Rational:
            return self.context.constant(fmpq(expr.p, expr.q)), self._one
        if expr.is_Add:
            return reduce(_plus, map(self._quotient, expr.args))
        if expr.is_Mul:
            return reduce(_times, map(self._quotient, expr.args))
        if expr.is_Pow and expr.exp.is_Integer:
            return _raised(self._quotient(expr.base), int(expr.exp))
        parts = (
            _raised((self._generators[part], self._one) if is_atom else self._quotient(part), n)
            for part, n, is_atom in self._rewritten[expr]
        )
        return reduce(_times, parts, (self._one, self._one))


def _plus(left: Quotient, right: Quotient) -> Quotient:
    if left[1] == right[1]:
        return left[0] + right[0], left[1]
    common = left[1].gcd(right[1])
    ours, theirs = left[1] / common, right[1] / common
    return product(left[0], theirs) + product(right[0], ours), product(ours, right[1])


def _times(left: Quotient, right: Quotient) -> Quotient:
    return product(left[0], right[0]), product(left[1], right[1])


def product(left: Polynomial, right: Polynomial) -> Polynomial:
    if len(left) * len(right) > 100 * _MOST_TERMS or len(result := left * right) > _MOST_TERMS:
        raise Unsupported("the formula is too long")
    return result


def _raised(quotient: Quotient, n: int) -> Quotient:
    top, bottom = quotient if n >= 0 else reversed(quotient)
    if bottom.is_zero():
        raise Unsupported("a division by zero")
    if len(top) <= 1 and len(bottom) == 1:
        return top ** abs(n), bottom ** abs(n)
    if abs(n) > _HIGHEST_POWER:
        raise Unsupported("the degree is too high")
    return reduce(_times, [(top, bottom)] * abs(n), (top**0, top**0))


def _leaves(expr: Expr) -> Iterator[Expr]:
    if expr.is_Add or expr.is_Mul:
        for part in expr.args:
            yield from _leaves(part)
    elif expr.is_Pow and expr.exp.is_Integer:
        yield from _leaves(expr.base)
    elif not expr.is_Rational:
        if expr in (sp.nan, sp.zoo, sp.oo, -sp.oo, sp.I):
            raise Unsupported("a value is not a finite real")
        yield expr
        if expr.is_Pow:
            yield from _leaves(expr.base)
        elif isinstance(expr, sp.gamma):
            yield from _leaves(expr.args[0])


def _in_atoms(leaves: set[Expr]) -> dict[Expr, list[tuple[Expr, int, bool]]]:
    """Each leaf as a product of whole powers: of atoms, and of expressions in other leaves."""
    powers = {leaf: list(_powers(leaf)) for leaf in leaves if _is_power(leaf)}
    multiples = defaultdict(list)
    for base, unit, times in (each for parts in powers.values() for each in parts):
        if times := times % 1 if _is_root(base, unit) else times:
            multiples[base, unit].append(abs(times))
    steps = {key: reduce(sp.gcd, found) for key, found in multiples.items()}

    def parts(base: Expr, unit: Expr, times: Expr) -> Iterator[tuple[Expr, int, bool]]:
        if _is_root(base, unit):
            yield base, int(times // 1), False
            times %= 1
        if times:
            step = steps[base, unit]
            step = step if max(multiples[base, unit]) <= _HIGHEST_MULTIPLE * step else abs(times)
            yield base ** (step * unit), int(times / step), True

    found = {leaf: [(leaf, 1, True)] for leaf in leaves}
    found |= {leaf: [p for each in them for p in parts(*each)] for leaf, them in powers.items()}
    return found | _gammas([leaf for leaf in leaves if isinstance(leaf, sp.gamma)])


def _is_power(leaf: Expr) -> bool:
    return bool(leaf.is_Pow or leaf is sp.E or isinstance(leaf, sp.exp))


def _is_root(base: Expr, unit: Expr) -> bool:
    return unit == 1 and base is not sp.E


def _powers(leaf: Expr) -> Iterator[tuple[Expr, Expr, Expr]]:
    """The power as a product of `base^(times*unit)`, where `times` is rational."""
    base, exponent = leaf.as_base_exp()
    for each, count in primes(base).items() if base.is_Rational else [(base, 1)]:
        for part in _summands(exponent):
            times, unit = part.as_coeff_Mul(rational=True)
            yield each, unit, times * count


@lru_cache(maxsize=5000)
def _summands(exponent: Expr) -> tuple[Expr, ...]:
    """Its terms, with the whole part of a quotient taken out: p/(p - 1) is 1 + 1/(p - 1)."""
    if not any(each.base.is_Add and each.exp.is_negative for each in exponent.atoms(sp.Pow)):
        return tuple(sp.Add.make_args(sp.expand(exponent)))
    ring = Ring([exponent])
    top, bottom = ring.quotient(exponent)
    top, bottom = top / bottom.leading_coefficient(), bottom / bottom.leading_coefficient()
    whole, rest = divmod(top, bottom)
    parts = (ring.monomial(*term) / ring.expression(bottom) for term in rest.terms())
    return (*sp.Add.make_args(ring.expression(whole)), *parts)


def primes(number: Expr) -> dict[Expr, int]:
    """A positive rational as powers of integers, which are prime unless they are large."""
    if number <= 0:
        raise Unsupported("a fractional power of a negative number")
    return {sp.Integer(p): int(n) for p, n in sp.factorrat(number, limit=1000).items()}


def _gammas(calls: list[Expr]) -> dict[Expr, list[tuple[Expr, int, bool]]]:
    """By gamma(x + 1) = x*gamma(x), from the least argument of each kind, which is positive."""
    kinds = defaultdict(list)
    for call in calls:
        shift, rest = call.args[0].as_coeff_Add()
        kinds[rest + shift % 1].append((shift // 1, call))
    found = {}
    for kind, members in kinds.items():
        least = 0 if kind.is_Rational else min(shift for shift, _ in members)
        for shift, call in members:
            if shift - least > _HIGHEST_POWER:
                raise Unsupported("the degree is too high")
            rising = prod((kind + n for n in range(least, shift)), start=sp.S.One)
            found[call] = [(sp.gamma(kind + least), 1, True), (rising, 1, False)]
    return found
