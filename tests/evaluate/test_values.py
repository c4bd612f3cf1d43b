from fractions import Fraction as Q
from math import inf

import pytest

from tests.evaluate.drawing import STANDARD_PAIR, given
from verify._core.build import num
from verify._core.errors import InputError
from verify._core.evidence import NoValue
from verify._core.printing import show
from verify._evaluate import exact, margin, where
from verify._evaluate.rationals import simplest
from verify._language import with_values

WITH_ATOM = {"cost": "3*(t - l)", "population": "1/2*Uniform(0, 1) + 1/2*Atom(1/3)"}
TWO_ATOMS = {"cost": "4*(t - l)", "population": "1/2*Atom(1/4) + 1/2*Atom(1)"}
CUBIC = {"cost": "3*(t - l) + 5*(t^3 - l^3)", "population": "Beta(2, 2)"}


@pytest.mark.parametrize(
    ("keys", "text", "expected"),
    [
        ({"cost": "4*(t - l)"}, "B(3/4)", "9/16"),
        ({"cost": "4*(t - l)"}, "S(1/2)", "41/48"),
        ({"cost": "4*(t - l)"}, "B'(1)", "4"),
        ({"cost": "4*(t - l)"}, "maximum(0 <= t <= 1: U(t))", "3/4"),
        ({"cost": "4*(t - l)"}, "argmax(0 <= t <= 1: U(t))", "3/4"),
        ({"cost": "4*(t - l)", **STANDARD_PAIR}, "tau_N", "1/8 + sqrt(141)/24"),
        ({"cost": "4*(t - l)", **STANDARD_PAIR}, "S(1/2)", "405/448"),
        ({"cost": "1/2 + t - l", **STANDARD_PAIR}, "G'(1)", "-1/2"),
        ({"cost": "5/4*(t - l)", "population": "Beta(1, 2)"}, "tau_N", "oo"),
        (WITH_ATOM, "U(2/3)", "19/36"),
        (WITH_ATOM, "F_all(1/3) - E(1 if l < 1/3 else 0)", "1/2"),
        (WITH_ATOM, "E(E(l^2))", "2/9"),
        (TWO_ATOMS, "U(1/2)", "5/8"),
        (TWO_ATOMS, "U(1/2 + 1/10^30)", "7/8"),
        (CUBIC, "U(tau_star)", "11/16"),
        (CUBIC, "c(1/2, tau_star)", "1"),
        ({"cost": "8*(t - l)^2"}, "tau_star", "1/2 + sqrt(2)/4"),
        ({"cost": "2*sqrt(t - l)"}, "U(1/2)", "11/16"),
        ({"cost": "1/l^2 - 1/t^2"}, "B(1/2)", "oo"),
        ({"cost": "1/l - 1/t"}, "B(1/2)", "1/2"),
        ({"cost": "1/l - 1/t"}, "c(0, 1/2)", "oo"),
        ({"cost": "(t - l)/(1 - t)"}, "c(1/2, 1)", "oo"),
        ({"population": "Cdf(l/2 if l <= 1/2 else l)"}, "E(1 if l == 1/2 else 0)", "1/4"),
        ({"population": "Cdf(l/2 if l < 1 else 1)"}, "base_rate", "3/4"),
        ({"population": "Density(abs(l - 1/2))"}, "F_all(1/4)", "3/8"),
        ({"population": "1/2*Density(l) + 1/2*Atom(1/2)"}, "base_rate", "7/12"),
        ({"positives": "Beta(3, 1)"}, "E(l)", "2/3"),
        ({"positives": "1/2*Atom(1/2) + 1/2*Atom(1)"}, "F_all(1/2)", "2/3"),
        ({"rate": "l^2"}, "F(1/2)", "1/8"),
        ({}, "integral(abs(x), x, 1, -2)", "-5/2"),
        ({}, "integral(1/x^2, x, 1, 2)", "1/2"),
        ({}, "integral(-1/x, x, 0, 1)", "-oo"),
        ({}, "sup(0 <= x <= 1: x > 2)", "-oo"),
        ({}, "sup(x > 0: x*x > 2)", "oo"),
        ({}, "minimum(x > 0: 1 + 1/x)", "1"),
        ({}, "sqrt(2)*sqrt(3) - sqrt(6)", "0"),
        ({}, "0*oo + 0^0 + 1/oo", "1"),
    ],
)
def test_exact_values(keys, text, expected):
    drawn = given(**keys)
    assert show(exact.value(drawn.lowered(text), drawn.afresh()).exact) == expected


@pytest.mark.parametrize(
    "text",
    [
        "oo - oo",
        "1/(F(1) - 1)",
        "B(2*F(1))",
        "sqrt(B(0) - 1)",
        "F'(1/3)",
        "B'(1/3)",
        "min(1, B(0)/B(0))",
    ],
)
def test_undefined_values(text):
    assert isinstance(given(**WITH_ATOM).value(text), NoValue)


def test_an_irrational_constant_reads_back_as_itself():
    drawn = given(**CUBIC)
    found = drawn.value("tau_star")
    assert found.upper - found.lower < Q(1, 10**25)
    costs = (3 * (t - Q(1, 2)) + 5 * (t**3 - Q(1, 8)) for t in (found.lower, found.upper))
    assert next(costs) < 1 < next(costs)
    assert drawn.value(f"{show(found.exact)} - tau_star").exact == num(0)


def test_a_derivative_in_a_parameter_reaches_into_the_cost():
    drawn = given("k^2*(t - l)", parameters=["k > 0"])
    drawn.claim = with_values(drawn.claim, {"k": "3"})
    assert drawn.value("diff(B(1), k)").exact == num(2)


def test_a_derivative_in_a_parameter_leaves_a_definitions_argument_alone():
    define = ["D(t) = diff(B(t), k)", "kinked(t) = diff(abs(k - 4)*t, k)"]
    drawn = given("k*(t - l)", parameters=["k > 0"], define=define)
    drawn.claim = with_values(drawn.claim, {"k": "4"})
    for threshold in ("3/4", "tau_star", "3*k/16"):
        assert drawn.value(f"D({threshold})").exact == num(9, 64)
    assert drawn.value("diff(B(tau_star), k)").exact == num(0)
    assert isinstance(drawn.value("kinked(k)"), NoValue)


def test_positives_with_no_population_behind_them():
    drawn = given(positives="Uniform(0, 1)")
    assert drawn.value("B(1)").exact == num(1, 2)
    with pytest.raises(InputError, match="positives"):
        drawn.value("U(1/2)")


@pytest.mark.parametrize(
    ("keys", "text", "expected"),
    [
        (WITH_ATOM, "0 <= t <= 1 and nash(t)", [(Q(2, 3), Q(5, 6), False, True)]),
        ({"cost": "4*(t - l)"}, "0 <= t <= 1 and nash(t)", [(Q(5, 8), Q(3, 4), True, True)]),
        ({}, "t != 1/2 and t < 1", [(-inf, Q(1, 2), False, False), (Q(1, 2), 1, False, False)]),
        ({}, "(t - 1/3)^2 <= 0", [(Q(1, 3), Q(1, 3), True, True)]),
    ],
)
def test_sets_have_open_and_closed_ends(keys, text, expected):
    drawn = given(**keys)
    found = where(drawn.lowered(text), "t", drawn.afresh())
    assert [
        (i.lower.lower, i.upper.upper, i.lower_closed, i.upper_closed) for i in found
    ] == expected


def test_the_margin_shrinks_towards_a_failure():
    models = [given(f"{fee} + t - l", **STANDARD_PAIR) for fee in ("0", "1/100", "1/2")]
    safe, nearer, failing = (margin(m.lowered("increasing(G)"), m.afresh()) for m in models)
    assert safe > nearer > 0 > failing


def test_simplest_is_the_first_fraction_by_denominator():
    fractions = sorted({Q(p, q) for q in range(1, 7) for p in range(-8, 9)})
    for lower, upper in zip(fractions, fractions[2:], strict=False):
        bottom = next(q for q in range(1, 20) if (lower * q) // 1 + 1 < upper * q)
        assert lower < simplest(lower, upper) < upper
        assert simplest(lower, upper).denominator == bottom
    assert simplest(Q(7, 2), inf) == 4
