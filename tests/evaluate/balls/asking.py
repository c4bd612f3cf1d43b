"""Questions put to the ball evaluator alone, in the language."""

from fractions import Fraction

import mpmath

from verify._core.evidence import Value
from verify._evaluate import balls


def value(model, text, digits=25):
    return balls.value(model.lowered(text), model.claim.model, digits=digits)


def decide(model, text, **options):
    return balls.decide(model.lowered(text), model.claim.model, **options)


def assert_encloses(found, expected, digits=25):
    """`expected` is a fraction, or a function that computes it with mpmath at spare precision."""
    assert isinstance(found, Value), found
    slack = 0
    if callable(expected):
        with mpmath.workdps(digits + 20):
            expected = Fraction(mpmath.nstr(expected(), digits + 15))
        slack = abs(expected) / 10 ** (digits + 8)
    assert found.lower - slack <= expected <= found.upper + slack
    assert found.upper - found.lower <= (abs(expected) or 1) / Fraction(10**digits)
