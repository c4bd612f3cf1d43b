"""Definite integrals, piece by piece.

A result is one of Euler's two integrals or a normal mean of an erf, or comes from the limits of an
antiderivative that is smooth on the piece and has been checked by differentiation. Only a patient
effort takes sympy's word for a definite integral.
"""

import sys
from contextlib import suppress
from typing import Any

import sympy as sp
from sympy.core.cache import clear_cache

from verify._semantics.budget import Unsupported
from verify._symbolic import arithmetic
from verify._symbolic.antiderivatives import Product, antiderivative, in_powers_of, products
from verify._symbolic.arithmetic import SymbolicArithmetic, is_finite
from verify._symbolic.bridge import Expr
from verify._symbolic.facts import POSITIVE
from verify._symbolic.intervals import Between, RegionCurve, along
from verify._symbolic.limits import Approach
from verify._symbolic.normal import coefficients, collected, is_zero, line, normal
from verify._symbolic.region import Effort, Region

_CALLS = 800_000
_CALLS_A_STEP = 1000


def integral(region: Region, name: str, body: RegionCurve, lower: Expr, upper: Expr) -> Expr:
    """The integral over lower < upper."""

    def piece(interval: Region, x: Expr) -> Expr:
        assert isinstance(interval, Between)
        return _of_smooth(value, interval) if is_finite(value := body(interval, x)) else value

    pieces = along(region, name, piece, lower, upper, points=False)
    total = arithmetic.add([each.result for each in pieces])
    return normal(total) if is_finite(total) else total


def _of_smooth(integrand: Expr, interval: Between) -> Expr:
    areas, primitives = [], []
    for product in products(integrand, interval):
        if (area := euler_integral(product, interval)) is None:
            area = _smoothed_step(product, interval)
        if area is not None:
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
    return arithmetic.add([last, -first, *areas])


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


def _beta(region: Region, a: Expr, b: Expr) -> Expr:
    first, second, both = (SymbolicArithmetic(region).elementary("gamma", z) for z in (a, b, a + b))
    return first * second / both


def euler_integral(product: Product, interval: Between) -> Expr | None:
    """The integral over the whole interval, if it is one of Euler's and converges."""
    if product.calls or not product.powers or coefficients(product.polynomial, interval.x) is None:
        return None
    if not is_finite(interval.upper):
        return _to_infinity(product, interval) if is_finite(interval.lower) else None
    if product.exponent != 0 or not is_finite(interval.lower):
        return None
    if (found := _between_lines(product, interval)) is not None:
        return found
    return _from_zero(product, interval) if interval.lower == 0 else None


def _to_infinity(product: Product, interval: Between) -> Expr | None:
    """For a polynomial times u^m * exp(c - b*u), where the linear u vanishes at the lower end.

    Over u > 0, u^(a - 1) * exp(-b*u) gives gamma(a)/b^a.
    """
    x, region, [(u, m), *others] = interval.x, interval.outside, product.powers
    straight, decay = line(u, x), line(product.exponent, x)
    if others or not (straight and decay and is_zero(straight[0] * interval.lower + straight[1])):
        return None
    numbers, b, total = SymbolicArithmetic(region), normal(-decay[0] / straight[0]), sp.S.Zero
    for k, c in in_powers_of(product.polynomial, x, *straight):
        if not (region.holds(a := m + k + 1, POSITIVE) and region.holds(b, POSITIVE)):
            return None
        total += c * numbers.elementary("gamma", a) / numbers.power(b, a)
    return total * numbers.elementary("exp", decay[0] * interval.lower + decay[1]) / straight[0]


def _smoothed_step(product: Product, interval: Between) -> Expr | None:
    """The integral over the line of exp(a*x^2 + b*x + c) * erf(p*x + q) times a polynomial.

    With mean m and variance v, the bell's mean of the erf is erf((p*m + q)/sqrt(1 + 2*p^2*v)). The
    derivative of that integral in b is the same with one more factor x.
    """
    x, region = interval.x, interval.outside
    if is_finite(interval.lower) or is_finite(interval.upper) or product.powers:
        return None
    match product.calls, coefficients(product.exponent, x), coefficients(product.polynomial, x):
        case [sp.erf() as step], [c, b, a], [*weights] if straight := line(step.args[0], x):
            (p, q), numbers = straight, SymbolicArithmetic(region)
        case _:
            return None
    if not region.holds(-a, POSITIVE):
        return None
    slope, total = sp.Dummy(real=True), sp.S.Zero
    spread = numbers.power(normal(1 - p**2 / a), sp.S.Half)
    area = sp.sqrt(sp.pi) / numbers.power(-a, sp.S.Half) * sp.exp(c - slope**2 / (4 * a))
    area *= sp.erf((q - p * slope / (2 * a)) / spread)
    for weight in weights:
        total, area = total + weight * area, area.diff(slope)
    return arithmetic.restate(region, total, {slope: b})


def _between_lines(product: Product, interval: Between) -> Expr | None:
    """For a polynomial times u^m * v^n, where the linear u and v vanish at the two ends.

    Over a width w, (x - lower)^(a - 1) * (upper - x)^(b - 1) gives w^(a + b - 1) * B(a, b).
    """
    x, region, ends = interval.x, interval.outside, {}
    power = SymbolicArithmetic(region).power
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
        total += c * power(width, a + b - 1) * _beta(region, a, b)
    return total * power(rise, m) * power(fall, n)


def _from_zero(product: Product, interval: Between) -> Expr | None:
    """For a polynomial times x^m * v^n on (0, w), where v vanishes at w.

    If v is s*(1 - (x/w)^k) then x^(a - 1) * v^n gives w^a * s^n * B(a/k, n + 1)/k.
    If v is s*log(w/x) then it gives w^a * s^n * gamma(n + 1)/a^(n + 1).
    """
    x, region = interval.x, interval.outside
    powers, numbers = dict(product.powers), SymbolicArithmetic(region)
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
            size = numbers.elementary("gamma", n + 1) / numbers.power(a, n + 1)
        else:
            size = _beta(region, a / k, n + 1) / k
        total += c * numbers.power(interval.upper, a) * size
    return total * numbers.power(s, n)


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


class _Interrupted(BaseException):
    """Not an `Exception`, so that sympy doesn't catch it."""


def sympy_integral(integrand: Expr, limits: Expr, effort: Effort) -> Expr:
    """`sympy.integrate`, which may be wrong or never return, under a budget of Python calls.
    `limits` is a variable, or a variable and two ends.

    Counting calls needs no signal, thread or clock, so it works in any worker on any machine.
    """
    if not effort.patient:
        raise Unsupported("no rule of integration fits")
    calls = 0

    def count(*_: Any) -> None:
        nonlocal calls
        calls += 1
        if calls > _CALLS:
            raise _Interrupted

    # The count must not depend on what sympy happens to remember.
    clear_cache()
    previous = sys.gettrace()
    sys.settrace(count)
    try:
        found = sp.integrate(integrand, limits, conds="none")
    except (_Interrupted, Exception):  # sympy gives up with errors of every type
        found = None
    finally:
        sys.settrace(previous)
    effort.spend(calls // _CALLS_A_STEP)
    if found is None or found.has(sp.Integral):
        raise Unsupported("no rule of integration fits")
    return found
