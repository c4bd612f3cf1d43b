"""Definite integrals, piece by piece.

A result is one of Euler's two integrals, or comes from the limits of an antiderivative that is
smooth on the piece and has been checked by differentiation. Only a patient effort takes sympy's
word for a definite integral.
"""

from contextlib import suppress

import sympy as sp

from verify._semantics.budget import Unsupported
from verify._symbolic import arithmetic
from verify._symbolic.arithmetic import is_finite
from verify._symbolic.bridge import Expr
from verify._symbolic.euler import euler_integral
from verify._symbolic.fallback import sympy_integral
from verify._symbolic.integrands import Product, products
from verify._symbolic.intervals import Between, Curve, along
from verify._symbolic.limits import Approach
from verify._symbolic.normal import is_zero, normal
from verify._symbolic.region import Region
from verify._symbolic.table import antiderivative


def integral(region: Region, name: str, body: Curve, lower: Expr, upper: Expr) -> Expr:
    if lower is sp.nan or upper is sp.nan:
        return sp.nan
    if not (is_finite(lower) and is_finite(upper)):
        raise Unsupported("an integral over an infinite range")
    if not (direction := region.sign(upper - lower)):
        return sp.S.Zero

    def piece(interval: Region, x: Expr) -> Expr:
        assert isinstance(interval, Between)
        return _of_smooth(value, interval) if is_finite(value := body(interval, x)) else value

    ends = (lower, upper)[::direction]
    pieces = along(region, name, piece, *ends, points=False)
    total = direction * arithmetic.add(*(each.result for each in pieces))
    return normal(total) if is_finite(total) else total


def _of_smooth(integrand: Expr, interval: Between) -> Expr:
    areas, primitives = [], []
    for product in products(integrand, interval):
        if (area := euler_integral(product, interval)) is not None:
            areas.append(area)
            continue
        try:
            primitives.append(_primitive(product, interval))
        except Unsupported:
            if _is_hopeless(product):
                raise
            areas.append(_unchecked(product.expr, interval))
    primitive, x = sp.Add(*primitives), interval.x
    first = Approach(interval.outside, x, interval.lower, 1).limit(primitive)
    last = Approach(interval.outside, x, interval.upper, -1).limit(primitive)
    return arithmetic.add(last, -first, *areas)


def _primitive(product: Product, interval: Between) -> Expr:
    with suppress(Unsupported):
        return _checked(antiderivative(product, interval), product, interval)
    if _is_hopeless(product):
        raise Unsupported("no rule of integration fits")
    found = sympy_integral(product.expr, interval.x, interval.effort)
    # sympy doesn't know the interval, and a logarithm's argument may have either sign there.
    found = found.replace(sp.log, lambda argument: sp.log(sp.Abs(argument, evaluate=False)))
    return _checked(found, product, interval)


def _checked(candidate: Expr, product: Product, interval: Between) -> Expr:
    primitive = arithmetic.restate(interval, candidate)
    integrand = arithmetic.restate(interval, product.expr)
    if is_finite(primitive) and is_zero(primitive.diff(interval.x) - integrand):
        return primitive
    raise Unsupported("no rule of integration fits")


def _unchecked(integrand: Expr, interval: Between) -> Expr:
    limits = interval.x, interval.lower, interval.upper
    found = arithmetic.restate(interval.outside, sympy_integral(integrand, limits, interval.effort))
    if not is_finite(found):
        raise Unsupported("no rule of integration fits")
    interval.effort.trusted = False
    return found


def _is_hopeless(product: Product) -> bool:
    """Whether it would need incomplete gamma or Beta functions, which the language lacks."""
    odd = [n for _, n in product.powers if not (2 * n).is_Integer]
    return bool(odd) and (len(product.powers) > 1 or product.exponent != 0)
