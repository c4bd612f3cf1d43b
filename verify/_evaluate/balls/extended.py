"""The core's arithmetic on forms, infinities and the undefined, on one cell."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from verify._core.build import RELATIONS
from verify._core.functions import FUNCTIONS
from verify._core.terms import Relation
from verify._evaluate.balls import functions
from verify._evaluate.balls.calculus import Sign
from verify._evaluate.balls.forms import EXPANDED_DEGREE, ONE, PI, ZERO, Form, total
from verify._evaluate.balls.limits import Beyond, Quantity, at_infinity
from verify._semantics.budget import Unsupported

ABOVE, BELOW, UNDEFINED = Beyond.ABOVE, Beyond.BELOW, Beyond.UNDEFINED


def side(value: Quantity, sign: Sign) -> int:
    return sign(value) if isinstance(value, Form) else value.value


def add(values: Sequence[Quantity]) -> Quantity:
    if beyond := {each for each in values if isinstance(each, Beyond)}:
        return beyond.pop() if len(beyond) == 1 else UNDEFINED
    return total(each for each in values if isinstance(each, Form))


def multiply(values: Sequence[Quantity], sign: Sign) -> Quantity:
    forms = [each for each in values if isinstance(each, Form)]
    if len(forms) == len(values):
        return prod(forms[1:], start=forms[0])
    if UNDEFINED in values:
        return UNDEFINED
    direction = prod(side(each, sign) for each in values)
    return Beyond(direction) if direction else ZERO


def divide(top: Quantity, bottom: Quantity, sign: Sign) -> Quantity:
    if isinstance(bottom, Beyond):
        return ZERO if isinstance(top, Form) and bottom is not UNDEFINED else UNDEFINED
    return multiply([top, power(bottom, -ONE, sign)], sign)


def power(base: Quantity, exponent: Quantity, sign: Sign) -> Quantity:
    if base is UNDEFINED or exponent is UNDEFINED:
        return UNDEFINED
    number = exponent.rational if isinstance(exponent, Form) else None
    is_whole = number is not None and number.denominator == 1
    if (
        isinstance(base, Form)
        and number is not None
        and is_whole
        and 0 <= number <= EXPANDED_DEGREE
    ):
        return base ** int(number)
    if not (direction := side(exponent, sign)):
        return ONE
    if not (base_side := side(base, sign)):
        return ZERO if direction > 0 else UNDEFINED
    if base_side < 0 and not is_whole:
        return _negative_power(exponent, sign)
    parity = base_side if number and number % 2 else 1
    if isinstance(base, Beyond):
        return Beyond(parity) if direction > 0 else ZERO
    if isinstance(exponent, Beyond):
        growth = sign(base - ONE) * direction
        return ABOVE if growth > 0 else ZERO if growth < 0 else UNDEFINED
    if number is None:
        return functions.exp(exponent * _log(base, sign))
    parts = _positive_factors(base.scaled(base_side), sign)
    powers = (functions.power(each, times * number) for each, times in parts)
    return prod(powers, start=Form.number(parity))


def _negative_power(exponent: Quantity, sign: Sign) -> Quantity:
    """A negative number has only whole powers, so the exponent must be seen not to be whole."""
    is_plain = isinstance(exponent, Beyond) or exponent.rational is not None
    if not is_plain and not side(call("sin", multiply([PI, exponent], sign), sign), sign):
        raise Unsupported("a negative number has an exponent that is whole in disguise")
    return UNDEFINED


def _positive_factors(form: Form, sign: Sign) -> list[tuple[Form, int]]:
    """A positive form as a product of positive forms, so that sqrt(x^2) comes out as |x|."""
    if not form.symbols or len(form.terms) == 1 == form.evident_sign:
        return [(form, 1)]
    scale, found = functions.factors(form)
    return [(each.scaled(sign(each)), times) for each, times in ((scale, 1), *found)]


def _log(form: Form, sign: Sign) -> Form:
    return total(functions.log(each).scaled(times) for each, times in _positive_factors(form, sign))


def call(name: str, value: Quantity, sign: Sign) -> Quantity:
    if isinstance(value, Beyond):
        return value if value is UNDEFINED else at_infinity(name, value.value)
    match name:
        case "abs":
            return value.scaled(sign(value))
        case "exp":
            return functions.exp(value)
        case "log":
            return _log(value, sign) if sign(value) > 0 else UNDEFINED
        case "gamma":
            if sign(value) > 0:
                return _gamma(value, sign)
            reflected = multiply(
                [functions.special("sin", PI * value), _gamma(ONE - value, sign)], sign
            )
            return divide(PI, reflected, sign)
    if not FUNCTIONS[name].is_analytic_on_line:
        raise Unsupported(f"{name} is not known to be analytic")
    return functions.special(name, value)


def _gamma(value: Form, sign: Sign) -> Quantity:
    """The pole at 0 is taken out as a quotient, where limits and series can see it."""
    if value.symbols:
        return divide(functions.special("gamma", value + ONE), value, sign)
    return functions.special("gamma", value)


def order(left: Quantity, right: Quantity, sign: Sign) -> int | None:
    """The sign of left - right, where oo equals oo, or None if either is undefined."""
    if isinstance(left, Form) and isinstance(right, Form):
        return sign(left - right)
    if left is UNDEFINED or right is UNDEFINED:
        return None
    first, second = (each.value if isinstance(each, Beyond) else 0 for each in (left, right))
    return (first > second) - (first < second)


def holds(relation: Relation, difference: int | None) -> bool:
    return difference is not None and bool(RELATIONS[relation](difference, 0))
