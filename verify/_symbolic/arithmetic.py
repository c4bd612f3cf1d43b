"""The language's arithmetic in a region.

A value is `oo`, `-oo`, `nan` for undefined, or a smooth expression: one whose denominators are
nonzero, and whose logarithms and fractional powers have positive arguments, all over the region.
Each operation asks for the signs that decide which it is, so sympy never meets a singularity.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

import sympy as sp

from verify._core.functions import FUNCTIONS, X
from verify._core.terms import Relation
from verify._semantics.budget import Unsupported
from verify._semantics.extended import Arithmetic
from verify._symbolic.bridge import RECORDS, Expr, symbol, to_sympy
from verify._symbolic.facts import NOT_NEGATIVE, NOT_ZERO, POSITIVE, RELATIONS
from verify._symbolic.normal import factored, normal, primes
from verify._symbolic.region import Region

_LARGEST_EXPONENT = 2000


@dataclass(frozen=True)
class SymbolicArithmetic(Arithmetic[Expr]):
    """Each operation asks only for the signs that it needs, so that few cases are made."""

    region: Region

    not_finite = (type(sp.oo), type(-sp.oo), type(sp.nan))
    zero, one = sp.S.Zero, sp.S.One

    @classmethod
    def from_float(cls, value: float) -> Expr:
        return sp.Float(value)

    def number(self, value: Fraction) -> Expr:
        return sp.Rational(value)

    def rational(self, value: Expr) -> Fraction | None:
        return Fraction(number.p, number.q) if (number := normal(value)).is_Rational else None

    def sign(self, value: Expr) -> int:
        return self.region.sign(value)

    def finite_order(self, left: Expr, right: Expr) -> int:
        return self.region.sign(left - right)

    def finite_holds(self, relation: Relation, left: Expr, right: Expr) -> bool:
        return self.region.holds(right - left, RELATIONS[relation])

    def is_below(self, left: Expr, right: Expr) -> bool:
        rise = gap(left, right)
        return self.region.surely(rise, NOT_NEGATIVE) or not self.region.holds(-rise, NOT_NEGATIVE)

    @staticmethod
    def finite_sum(values: Sequence[Expr]) -> Expr:
        return sp.Add(*values)

    def finite_product(self, values: Sequence[Expr]) -> Expr:
        return sp.Mul(*values)

    def quotient(self, top: Expr, bottom: Expr) -> Expr | None:
        return top * (1 / bottom) if self.region.holds(bottom, NOT_ZERO) else None

    def whole_power(self, base: Expr, exponent: int) -> Expr | None:
        _require_low_degree(sp.Integer(exponent))
        return base**exponent if exponent >= 0 else self.quotient(self.one, base**-exponent)

    def positive_power(self, base: Expr, exponent: Expr) -> Expr:
        _require_low_degree(exponent := normal(exponent))
        powers: dict[Expr, Expr] = {}
        for factor, n in _positive_factors(self.region, base):
            powers[factor] = powers.get(factor, 0) + n
        return sp.Mul(*(_raised(factor, n * exponent) for factor, n in powers.items()))

    def elementary(self, name: str, argument: Expr) -> Expr:
        """An elementary function at a finite argument."""
        region, record = self.region, FUNCTIONS[name]
        if name == "log":
            if not region.holds(argument, POSITIVE):
                return sp.nan
            return sp.Add(*(n * sp.log(base) for base, n in _positive_factors(region, argument)))
        if name == "abs":
            return argument if region.holds(argument, NOT_NEGATIVE) else -argument
        if name == "exp":
            return _exponential(argument)
        x = normal(argument)
        if name == "gamma":
            if not region.holds(x, POSITIVE) or (x.is_Rational and x > _LARGEST_EXPONENT):
                raise Unsupported("gamma is out of its range")
            return sp.gamma(sp.expand(x))
        if not (record.is_analytic_on_line and record.sympy):
            raise Unsupported(f"{name} is not known to be analytic")
        if record.definition:
            return restate(region, to_sympy(record.definition), {symbol(X.name): x})
        return getattr(sp, record.sympy)(x)


add, is_finite = SymbolicArithmetic.add, SymbolicArithmetic.is_finite


def is_infinite(value: Expr) -> bool:
    return value is sp.oo or value is sp.S.NegativeInfinity


def gap(left: Expr, right: Expr) -> Expr:
    """A value whose sign says how far `right` is above `left`. Equal infinities are equal."""
    return sp.S.Zero if is_infinite(left) and left is right else add([right, -left])


def _require_low_degree(exponent: Expr) -> None:
    if exponent.is_Rational and abs(exponent) > _LARGEST_EXPONENT:
        raise Unsupported("the degree is too high")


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


def _exponential(value: Expr) -> Expr:
    """exp(e*log(b)) is written b^e, so that each has one spelling."""
    if not value.has(sp.log):
        return sp.exp(normal(value))
    factors = []
    for part in sp.Add.make_args(sp.expand(value)):
        logs = [each for each in sp.Mul.make_args(part) if isinstance(each, sp.log)]
        factors.append(logs[0].args[0] ** (part / logs[0]) if len(logs) == 1 else sp.exp(part))
    return sp.Mul(*factors)


def restate(region: Region, expr: Expr, values: Mapping[Expr, Expr] | None = None) -> Expr:
    """The value in the region of a sympy expression, which need not be smooth there.

    With `values`, the expression is a smooth one, and only what depends on them is looked at again.
    """
    numbers = SymbolicArithmetic(region)

    def visit(part: Expr) -> Expr:
        if values is not None and part.free_symbols.isdisjoint(values):
            return part
        if part.is_Symbol:
            return values[part] if values else part
        if part.is_Rational or part in (sp.pi, sp.E):
            return part
        arguments = [visit(argument) for argument in part.args]
        if part.is_Add:
            return add(arguments)
        if part.is_Mul:
            return numbers.multiply(arguments)
        if part.is_Pow:
            return numbers.power(*arguments)
        if part.func not in RECORDS:
            raise Unsupported(f"the language has no {type(part).__name__}")
        [argument] = arguments
        if is_infinite(argument):
            raise Unsupported("a function is taken at infinity")
        name = RECORDS[part.func].name
        return argument if argument is sp.nan else numbers.elementary(name, argument)

    return visit(expr)
