"""Euler's Beta and gamma integrals: the table rules for integrands with no antiderivative."""

import sympy as sp

from verify._symbolic import arithmetic
from verify._symbolic.bridge import Expr
from verify._symbolic.integrands import Product
from verify._symbolic.intervals import Between
from verify._symbolic.normal import coefficients, collected, is_zero, line, normal
from verify._symbolic.region import POSITIVE, Region
from verify._symbolic.table import in_powers_of


def _beta(region: Region, a: Expr, b: Expr) -> Expr:
    first, second, both = (arithmetic.call(region, "gamma", z) for z in (a, b, a + b))
    return first * second / both


def euler_integral(product: Product, interval: Between) -> Expr | None:
    """The integral over the whole interval, if it is one of Euler's and converges."""
    if product.calls or product.exponent != 0 or not product.powers:
        return None
    if coefficients(product.polynomial, interval.x) is None:
        return None
    if (found := _between_lines(product, interval)) is not None:
        return found
    return _from_zero(product, interval) if interval.lower == 0 else None


def _between_lines(product: Product, interval: Between) -> Expr | None:
    """For a polynomial times u^m * v^n, where the linear u and v vanish at the two ends.

    Over a width w, (x - lower)^(a - 1) * (upper - x)^(b - 1) gives w^(a + b - 1) * B(a, b).
    """
    x, region, ends = interval.x, interval.outside, {}
    for base, n in product.powers:
        for side, end in ((1, interval.lower), (-1, interval.upper)):
            if (straight := line(base, x)) and is_zero(straight[0] * end + straight[1]):
                ends[side] = side * straight[0], n
    if not len(ends) == len(product.powers) == 2:
        return None
    (rise, m), (fall, n), width = ends[1], ends[-1], interval.upper - interval.lower
    total = sp.S.Zero
    for k, c in in_powers_of(product.polynomial, x, sp.S.One, -interval.lower):
        a, b = m + k + 1, n + 1
        if not (region.holds(a, POSITIVE) and region.holds(b, POSITIVE)):
            return None
        total += c * arithmetic.power(region, width, a + b - 1) * _beta(region, a, b)
    return total * arithmetic.power(region, rise, m) * arithmetic.power(region, fall, n)


def _from_zero(product: Product, interval: Between) -> Expr | None:
    """For a polynomial times x^m * v^n on (0, w), where v vanishes at w.

    If v is s*(1 - (x/w)^k) then x^(a - 1) * v^n gives w^a * s^n * B(a/k, n + 1)/k.
    If v is s*log(w/x) then it gives w^a * s^n * gamma(n + 1)/a^(n + 1).
    """
    x, region = interval.x, interval.outside
    powers = dict(product.powers)
    m = powers.pop(x, sp.S.Zero)
    n = next(iter(powers.values()), sp.S.Zero)
    if n.is_Integer or not all(normal(e - n).is_Integer for e in powers.values()):
        return None
    n += min(normal(e - n) for e in powers.values())
    polynomial = sp.Mul(product.polynomial, *(base ** normal(e - n) for base, e in powers.items()))
    if not (shape := _falling_to_zero(sp.Mul(*powers), interval)):
        return None
    (s, k), total = shape, sp.S.Zero
    for j, c in in_powers_of(polynomial, x, sp.S.One, sp.S.Zero):
        if not (region.holds(a := m + j + 1, POSITIVE) and region.holds(n + 1, POSITIVE)):
            return None
        if k is None:
            size = arithmetic.call(region, "gamma", n + 1) / arithmetic.power(region, a, n + 1)
        else:
            size = _beta(region, a / k, n + 1) / k
        total += c * arithmetic.power(region, interval.upper, a) * size
    return total * arithmetic.power(region, s, n)


def _falling_to_zero(v: Expr, interval: Between) -> tuple[Expr, Expr | None] | None:
    """s and k > 0 if v is s*(1 - (x/w)^k) and not linear, or s and None if it is s*log(w/x)."""
    x, region = interval.x, interval.outside
    groups = collected(v, frozenset([x]), powers=True)
    kernels = [kernel for kernel in groups if kernel != 1]
    if len(kernels) != 1 or any(x in c.free_symbols for c in groups.values()):
        return None
    end = arithmetic.restate(region, v, {x: interval.upper})
    if not (arithmetic.is_finite(end) and is_zero(end)):
        return None
    if kernels[0] == sp.log(x):
        return -groups[kernels[0]], None
    base, k = kernels[0].as_base_exp()
    if base == x and k != 1 and x not in k.free_symbols and region.holds(k, POSITIVE):
        return groups[sp.S.One], k
    return None
