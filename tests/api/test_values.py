"""Values, truths, sets, formulas, curves and derivations."""

import math
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp

import verify

l, t = sp.symbols("l t")
alpha = sp.Symbol("alpha", positive=True)
FAMILY = verify.Model(cost=alpha * (t - l), parameters=[alpha], population="Uniform(0, 1)")
FEE = verify.Model(cost="1/2 + t - l", positives="1/2*Uniform(0, 1) + 1/2*Atom(1/2)")


def test_a_value_is_exact_undefined_or_infinite():
    value = verify.evaluate(FAMILY, "B(t)", at={alpha: 2, "t": Fraction(1, 2)})
    assert (value.exact, value.reason, float(value)) == (sp.Rational(1, 12), None, 1 / 12)
    assert value.lower <= Fraction(1, 12) <= value.upper
    assert r"\tfrac{1}{12}" in value._repr_latex_()
    undefined = verify.evaluate(FEE, "1/B(0)")
    assert (undefined.exact, undefined.lower) == (sp.nan, None)
    assert undefined.reason and math.isnan(float(undefined))
    steep = verify.Model(cost="1/l^2 - 1/t^2", population="Uniform(0, 1)")
    assert float(verify.evaluate(steep, "B(1/2)")) == math.inf


def test_a_formula_is_in_the_users_own_symbols():
    assert verify.formula(FAMILY, "B(t)") == alpha * t**3 / 3
    x = sp.Symbol("t", positive=True)
    assert verify.formula(FAMILY, sp.Function("B")(x), at={alpha: 3}) == x**3
    assert verify.formula(FAMILY, "B(1)", at={alpha: 3}) == 1


def test_truths_and_sets():
    assert verify.holds(FEE, "increasing(B)") is True
    assert verify.holds(FEE, "continuous(B)") is False
    half_open = verify.Model(cost="3*(t - l)", population="1/2*Uniform(0, 1) + 1/2*Atom(1/3)")
    (nash,) = verify.where(half_open, "nash(t)")
    assert (nash.lower.exact, nash.upper.exact) == (sp.Rational(2, 3), sp.Rational(5, 6))
    assert (nash.lower_closed, nash.upper_closed) == (False, True)


def test_a_curve_breaks_at_a_jump():
    x, y = verify.curve(FEE, "B(t)", points=20)
    (gap,) = np.flatnonzero(np.isnan(y))
    assert x[gap] == 0.5 and y[gap + 1] - y[gap - 1] == pytest.approx(1 / 4)
    assert y[:gap] == pytest.approx((x[:gap] + x[:gap] ** 2) / 4)


def test_a_derivation_comes_back_as_sympy():
    derivation = verify.derive(FAMILY, "B'(t)")
    assert derivation.result == alpha * t**2
    assert derivation.steps[0].left == sp.Function("B")(t).diff(t)
    assert "Leibniz's rule" in repr(derivation) and "<math" in derivation._repr_html_()


def test_simplifying_a_derived_formula_keeps_its_fee():
    result = verify.derive(verify.Model(), "B(t)").result
    assert not result.doit().has(sp.Function("c")(t, t))
    assert r"\sum" in sp.latex(result)
    assert result.subs(t, sp.Rational(1, 2)).free_symbols == set()


def test_time_limits_never_give_an_answer():
    brief = {"timeout": 1e-4}
    slow = verify.Model(cost="sqrt(t - l)", population="Normal(1/2, 1/100)")
    value = verify.evaluate(slow, "U(3/4) + B(3/4)", digits=5000, **brief)
    assert (value.lower, value.exact) == (None, None) and "stopped" in value.reason
    with pytest.raises(TimeoutError):
        verify.derive(slow, "U'(t)", **brief)
    with pytest.raises(TimeoutError):
        verify.curve(slow, "B(t)", points=10**5, **brief)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: verify.evaluate(FAMILY, "B(t)"), "set alpha and t"),
        (lambda: verify.evaluate(FEE, "B(1) > 0"), r"verify\.holds"),
        (lambda: verify.evaluate(FEE, "B(1)", digits=0), "digits"),
        (lambda: verify.evaluate(FEE, "B(1)", timeout=-1), "timeout"),
        (lambda: verify.evaluate(FEE, "B(t)", at=[1]), "dict"),
        (lambda: verify.evaluate("fee.toml", "B(1)"), r"verify\.load"),
        (lambda: verify.evaluate(verify.Model(), "B(1)"), "unknown"),
        (lambda: verify.evaluate(FEE.replace(cost="l - t"), "B(1)"), "negative"),
        (lambda: verify.holds(FEE, "B(1)"), r"verify\.evaluate"),
        (lambda: verify.holds(FEE, "B(t) > 0"), r"verify\.where"),
        (lambda: verify.where(FEE, "B(1) > 0"), r"verify\.holds"),
        (lambda: verify.curve(FAMILY, "B(t)"), "set alpha"),
        (lambda: verify.curve(verify.Model(), "B(t)"), "given"),
        (lambda: verify.derive(FEE, "increasing(B)"), "statement"),
    ],
)
def test_a_wrong_call_says_what_to_do(call, message):
    with pytest.raises(verify.InputError, match=message):
        call()
