"""An integrand as a sum of products that a table of antiderivatives can recognise."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import sympy as sp

from verify._semantics.budget import Unsupported
from verify._symbolic.bridge import Expr
from verify._symbolic.intervals import Between
from verify._symbolic.normal import collected, factored, normal


@dataclass(frozen=True)
class Product:
    """polynomial * exp(exponent) * the powers * the calls. Each base is positive."""

    polynomial: Expr
    exponent: Expr
    powers: tuple[tuple[Expr, Expr], ...]
    calls: tuple[Expr, ...]

    @property
    def expr(self) -> Expr:
        powers = (base**n for base, n in self.powers)
        return sp.Mul(self.polynomial, sp.exp(self.exponent), *powers, *self.calls)

    def without_calls(self) -> "Product":
        return replace(self, calls=())


def products(integrand: Expr, interval: Between) -> Iterator[Product]:
    for kernel, coefficient in collected(integrand, frozenset([interval.x]), powers=False).items():
        yield _product(kernel, coefficient, interval)


def _product(kernel: Expr, coefficient: Expr, interval: Between) -> Product:
    x, exponent, calls = interval.x, sp.S.Zero, []
    powers: dict[Expr, Expr] = defaultdict(lambda: sp.S.Zero)
    form = factored(coefficient)
    polynomial = form.number
    for factor in sp.Mul.make_args(kernel):
        base, n = factor.as_base_exp()
        if x not in factor.free_symbols:
            polynomial *= factor
        elif x not in base.free_symbols:
            exponent += n * sp.log(base)
        elif x in n.free_symbols:
            raise Unsupported("the variable is in both a base and its exponent")
        elif base.is_Function and n.is_Integer and n > 0:
            calls += [base] * int(n)
        else:
            powers[base] += n
    for factor, n in form.factors:
        base = next((base for base in powers if base in (factor, -factor)), None)
        if x in factor.free_symbols and (n < 0 or base is not None):
            sign = interval.sign(factor)
            powers[sign * factor] += n
            polynomial *= sp.Integer(sign) ** n
        else:
            polynomial *= factor**n
    bases = sorted(powers, key=sp.default_sort_key)
    return Product(polynomial, exponent, tuple((b, normal(powers[b])) for b in bases), tuple(calls))
