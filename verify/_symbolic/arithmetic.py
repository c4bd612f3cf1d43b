"""The language's arithmetic in a region.

A value is `oo`, `-oo`, `nan` for undefined, or a smooth expression: one whose denominators are
nonzero, and whose logarithms and fractional powers have positive arguments, all over the region.
Each operation asks for the signs that decide which it is, so sympy never meets a singularity.
"""

from collections.abc import Iterator, Mapping

import sympy as sp

from verify._core.functions import FUNCTIONS, X
from verify._semantics.budget import Unsupported
from verify._symbolic.bridge import RECORDS, Expr, symbol, to_sympy
from verify._symbolic.normal import factored, normal
from verify._symbolic.region import NOT_NEGATIVE, NOT_ZERO, POSITIVE, Region
from verify._symbolic.ring import primes

_LARGEST_EXPONENT = 2000


def is_infinite(value: Expr) -> bool:
    return value is sp.oo or value is sp.S.NegativeInfinity


def is_finite(value: Expr) -> bool:
    return value is not sp.nan and not is_infinite(value)


def add(*values: Expr) -> Expr:
    return sp.Add(*([value for value in values if not is_finite(value)] or values))


def gap(left: Expr, right: Expr) -> Expr:
    """A value whose sign says how far `right` is above `left`. Equal infinities are equal."""
    return sp.S.Zero if is_infinite(left) and left is right else add(right, -left)


def extreme(region: Region, left: Expr, right: Expr, *, greatest: bool) -> Expr:
    if (rise := gap(left, right)) is sp.nan:
        return rise
    rising = region.surely(rise, NOT_NEGATIVE) or not region.holds(-rise, NOT_NEGATIVE)
    return right if rising == greatest else left


def multiply(region: Region, *values: Expr) -> Expr:
    if all(map(is_finite, values)):
        return sp.Mul(*values)
    if sp.nan in values:
        return sp.nan
    sign = sp.Mul(*map(region.sign, values))
    return sign and sign * sp.oo


def divide(region: Region, top: Expr, bottom: Expr) -> Expr:
    if top is sp.nan or bottom is sp.nan:
        return sp.nan
    if is_infinite(bottom):
        return sp.nan if is_infinite(top) else sp.S.Zero
    return multiply(region, top, 1 / bottom) if region.holds(bottom, NOT_ZERO) else sp.nan


def power(region: Region, base: Expr, exponent: Expr) -> Expr:
    if base is sp.nan or exponent is sp.nan:
        return sp.nan
    if base is sp.oo and is_finite(exponent) and region.holds(exponent, POSITIVE):
        return base
    if is_infinite(base) or is_infinite(exponent):
        raise Unsupported("a power of an infinity")
    exponent = normal(exponent)
    if exponent.is_Rational and abs(exponent) > _LARGEST_EXPONENT:
        raise Unsupported("the degree is too high")
    if exponent.is_Integer:
        return base**exponent if exponent >= 0 else divide(region, sp.S.One, base**-exponent)
    match region.sign(base):
        case 1:
            parts = _positive_factors(region, base)
            return sp.Mul(*(_raised(factor, n * exponent) for factor, n in parts))
        case 0:
            return {1: sp.S.Zero, 0: sp.S.One, -1: sp.nan}[region.sign(exponent)]
    if exponent.is_Rational:
        return sp.nan
    raise Unsupported("a power of a negative number")


def _raised(base: Expr, exponent: Expr) -> Expr:
    return _exponential(exponent) if base is sp.E else base ** normal(exponent)


def _positive_factors(region: Region, value: Expr) -> Iterator[tuple[Expr, Expr]]:
    """A positive value as a product of powers of positive bases that are not powers themselves."""
    form = factored(value)
    yield from primes(abs(form.number)).items()
    for factor, n in form.factors:
        if not (sign := region.sign(factor)):
            raise Unsupported("the region is empty")
        base, exponent = (sign * factor).as_base_exp()
        if exponent != 1 and region.sign(base) != 1:
            yield sign * factor, n
        else:
            yield base, exponent * n


def logarithm(region: Region, value: Expr) -> Expr:
    if value is sp.nan or not region.holds(value, POSITIVE):
        return sp.nan
    if value is sp.oo:
        return value
    return sp.Add(*(n * sp.log(base) for base, n in _positive_factors(region, value)))


def _exponential(value: Expr) -> Expr:
    """exp(e*log(b)) is written b^e, so that each has one spelling."""
    if not value.has(sp.log):
        return sp.exp(normal(value))
    factors = []
    for part in sp.Add.make_args(sp.expand(value)):
        logs = [each for each in sp.Mul.make_args(part) if isinstance(each, sp.log)]
        factors.append(logs[0].args[0] ** (part / logs[0]) if len(logs) == 1 else sp.exp(part))
    return sp.Mul(*factors)


def call(region: Region, name: str, value: Expr) -> Expr:
    """One of the language's elementary functions."""
    record = FUNCTIONS[name]
    if name == "log" or value is sp.nan:
        return logarithm(region, value)
    if is_infinite(value):
        if record.limits is None:
            raise Unsupported(f"{name} of an infinity")
        return to_sympy(record.limits[value is sp.oo])
    if name == "abs":
        return value if region.holds(value, NOT_NEGATIVE) else -value
    if name == "exp":
        return _exponential(value)
    value = normal(value)
    if name == "gamma":
        if not region.holds(value, POSITIVE) or (value.is_Rational and value > _LARGEST_EXPONENT):
            raise Unsupported("gamma is out of its range")
        return sp.gamma(sp.expand(value))
    if not (record.is_analytic_on_line and record.sympy):
        raise Unsupported(f"{name} is not known to be analytic")
    if record.definition:
        return restate(region, to_sympy(record.definition), {symbol(X.name): value})
    return getattr(sp, record.sympy)(value)


def restate(region: Region, expr: Expr, values: Mapping[Expr, Expr] | None = None) -> Expr:
    """The value in the region of a sympy expression, which need not be smooth there.

    With `values`, the expression is a smooth one, and only what depends on them is looked at again.
    """

    def visit(part: Expr) -> Expr:
        if values is not None and part.free_symbols.isdisjoint(values):
            return part
        if part.is_Symbol:
            return values[part] if values else part
        if part.is_Rational or part in (sp.pi, sp.E):
            return part
        arguments = [visit(argument) for argument in part.args]
        if part.is_Add:
            return add(*arguments)
        if part.is_Mul:
            return multiply(region, *arguments)
        if part.is_Pow:
            return power(region, *arguments)
        if part.func not in RECORDS:
            raise Unsupported(f"the language has no {type(part).__name__}")
        return call(region, RECORDS[part.func].name, *arguments)

    return visit(expr)
