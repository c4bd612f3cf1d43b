from fractions import Fraction

import pytest
import sympy as sp

from verify._core import build
from verify._core.build import L, T
from verify._core.errors import InputError
from verify._core.printing import show
from verify._core.terms import Apply, Cost, Forall, Integral, Mean, Var
from verify._symbolic.bridge import (
    cost_function,
    from_sympy,
    statement_from_sympy,
    symbol,
    to_sympy,
)

l, t, q = map(symbol, "ltq")


@pytest.mark.parametrize(
    ("expr", "text"),
    [
        (t - l, "t - l"),
        (3 * t**2 / 4 - t / 2, "3*t^2/4 - t/2"),
        (2 * t ** (q + 1) / ((q + 1) * (q + 2)), "2*t^(q + 1)/((q + 1)*(q + 2))"),
        (1 - sp.exp(-t) / sp.sqrt(l), "1 - exp(-t)/sqrt(l)"),
        (sp.Max(t - l, 0), "max(t - l, 0)"),
        (sp.Piecewise((t, l < t), (sp.pi, True)), "t if l < t else pi"),
        (sp.E * sp.erf(t) + sp.Abs(l), "abs(l) + exp(1)*erf(t)"),
    ],
)
def test_an_expression_reads_well_and_comes_back_the_same(expr, text):
    term = from_sympy(expr)
    assert show(term) == text
    assert to_sympy(term) == expr


@pytest.mark.parametrize(
    "term",
    [
        Cost("b", L, T),
        Apply("c", (L, T)),
        Mean("a", True, "l", Cost("", L, T)),
        Integral("l", Cost("", L, T), build.ZERO, T),
    ],
)
def test_unknowns_survive_the_round_trip(term):
    assert from_sympy(to_sympy(term)) == term


def test_a_mean_follows_a_substitution():
    burden = to_sympy(Mean("", True, "l", Cost("", L, T)))
    assert from_sympy(burden.subs(t, q)) == Mean("", True, "l", Cost("", L, Var("q")))


def test_a_derivative_at_a_point():
    slope = cost_function("")(l, t).diff(l).subs(l, t / 2)
    assert show(from_sympy(slope)) == "(diff(c(l, t), l) at l = t/2)"


def test_a_float_is_the_decimal_that_it_prints_as():
    assert from_sympy(sp.Float(0.1)) == from_sympy(0.1) == build.num(Fraction(1, 10))


def test_functions_that_the_language_lacks_are_spelled_out():
    assert to_sympy(from_sympy(sp.beta(t, q))) == sp.gamma(t) * sp.gamma(q) / sp.gamma(t + q)


def test_a_comparison_with_an_undefined_side_is_false():
    assert to_sympy(build.compare("!=", build.UNDEFINED, T)) is sp.false


def test_conditions_are_stored_with_the_smaller_side_first():
    assert statement_from_sympy(t > l) == build.compare("<", L, T)


@pytest.mark.parametrize("expr", ["__import__('os')", sp.besselj(1, t), sp.I, sp.Integral(t, t)])
def test_what_cannot_be_written_is_bad_input(expr):
    with pytest.raises(InputError):
        from_sympy(expr)


def test_a_quantifier_has_no_sympy_form():
    with pytest.raises(InputError, match="forall"):
        to_sympy(Forall(("t",), build.TRUE, build.compare("<", T, L)))
