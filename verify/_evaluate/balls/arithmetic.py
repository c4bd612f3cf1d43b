"""Arithmetic and elementary functions on finite forms, given their signs on one cell."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from math import nan, prod

from verify._core.functions import FUNCTIONS
from verify._evaluate.balls import functions
from verify._evaluate.balls.forms import EXPANDED_DEGREE, ONE, PI, ZERO, Form, Quantity, total
from verify._semantics.budget import Unsupported
from verify._semantics.extended import Arithmetic


class BallArithmetic(Arithmetic[Quantity]):
    zero, one = ZERO, ONE

    def number(self, value: Fraction) -> Form:
        return Form.number(value)

    def rational(self, value: Form) -> Fraction | None:
        return value.rational

    def finite_order(self, left: Form, right: Form) -> int:
        return self.sign(left - right)

    @staticmethod
    def finite_sum(values: Sequence[Form]) -> Form:
        return total(values)

    def finite_product(self, values: Sequence[Form]) -> Form:
        return prod(values[1:], start=values[0])

    def quotient(self, top: Form, bottom: Form) -> Form | None:
        inverse = self.whole_power(bottom, -1)
        return inverse and top * inverse

    def whole_power(self, base: Form, exponent: int) -> Form | None:
        if 0 <= exponent <= EXPANDED_DEGREE:
            return base**exponent
        if not (side := self.sign(base)):
            return ZERO if exponent > 0 else None
        size = self.positive_power(base.scaled(side), Form.number(exponent))
        return size.scaled(side if exponent % 2 else 1)

    def positive_power(self, base: Form, exponent: Form) -> Form:
        if (number := exponent.rational) is None:
            return functions.exp(exponent * self._log(base)) if self.sign(exponent) else ONE
        parts = self._positive_factors(base)
        return prod((functions.power(each, times * number) for each, times in parts), start=ONE)

    def is_fractional(self, value: Form) -> bool:
        return super().is_fractional(value) or self.sign(functions.special("sin", PI * value)) != 0

    def elementary(self, name: str, argument: Form) -> Quantity:
        """An elementary function at a finite argument."""
        match name:
            case "abs":
                return argument.scaled(self.sign(argument))
            case "exp":
                return functions.exp(argument)
            case "log":
                return self._log(argument) if self.sign(argument) > 0 else nan
            case "gamma":
                if self.sign(argument) > 0:
                    return self._gamma(argument)
                reflected = [functions.special("sin", PI * argument), self._gamma(ONE - argument)]
                return self.divide(PI, self.multiply(reflected))
        if not FUNCTIONS[name].is_analytic_on_line:
            raise Unsupported(f"{name} is not known to be analytic")
        return functions.special(name, argument)

    def _gamma(self, value: Form) -> Quantity:
        """The pole at 0 is taken out as a quotient, where limits and series can see it."""
        if value.symbols:
            return self.divide(functions.special("gamma", value + ONE), value)
        return functions.special("gamma", value)

    def _positive_factors(self, form: Form) -> list[tuple[Form, int]]:
        """A positive form as a product of positive forms, so that sqrt(x^2) comes out as |x|."""
        if not form.symbols or len(form.terms) == 1 == form.evident_sign:
            return [(form, 1)]
        scale, found = functions.factors(form)
        return [(each.scaled(self.sign(each)), times) for each, times in ((scale, 1), *found)]

    def _log(self, form: Form) -> Form:
        return total(functions.log(x).scaled(times) for x, times in self._positive_factors(form))
