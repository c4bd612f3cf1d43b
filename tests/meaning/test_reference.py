"""The reference reading, against values that were worked out by hand."""

from math import e, erf, inf, log, pi, sqrt

import pytest
from flint import fmpq

from tests.meaning.reals import CantTell
from tests.meaning.reference import Reference

UNIFORM = {"cost": "4*(t - l)", "population": "Uniform(0, 1)"}
ATOMS = {"cost": "t - l", "population": "1/2*Atom(1/4) + 1/2*Atom(1)"}
STEEP = {"cost": "1/l - 1/t", "positives": "Uniform(0, 1)"}
GROUPS = {
    "cost": "2*(t - l)",
    "a": {"population": "Atom(1/2)", "share": "1/4"},
    "b": {"population": "Atom(1/4)", "cost": "3*c(l, t)", "rate": "1"},
}
SPACE = {
    "false_positive_penalty": 2,
    "features": {
        "likelihoods": ["1/4", "1"],
        "costs": [["0", "1/2"], ["0", "0"]],
        "accepts": [False, True],
    },
}
CUT_OFF = UNIFORM | {"cost": "3*(t - l)", "rate": "1 if l >= 2/5 else 0"}
CREDIT = {
    "scores": [300, 850],
    "cost": "(t - l)/50",
    "population": "Uniform(300, 850)",
    "rate": "(l - 300)/550",
}
LINE = {"scores": ["-oo", "oo"], "cost": "t - l", "rate": "1/2"}
HEAVY = LINE | {"population": "Density(1/(1 + abs(l))^2)"}
LIGHTER = LINE | {"population": "Density(1/(1 + abs(l))^3)"}
NORMAL = LINE | {"population": "Normal(0, 1)", "rate": "1 if l >= 0 else 0"}
THREE = {
    "cost": "t - l",
    "define": ["gap(g, h, t) = B_g(t) - B_h(t)"],
    "groups": {
        "high": {"population": "Density(2*l)", "share": "1/2"},
        "mid": {"population": "Uniform(0, 1)"},
        "very_low": {"population": "Density(2 - 2*l)"},
    },
}
BARREN = GROUPS | {"b": {"population": "same", "rate": "0"}}
TYPES = UNIFORM | {"cost": "2*k*(t - l)", "traits": {"k": "Uniform(1, 3)"}}
OWN_TYPES = TYPES | {
    "a": UNIFORM | {"cost": "c(l, t)"},
    "b": {"population": "same", "k": "Atom(0)"},
}
SCORES = "score,label,weight\n10,0.25,2\n20,0.75,1\n30,1,1\n"


@pytest.mark.parametrize(
    ("document", "text", "value"),
    [
        (UNIFORM, "B(1/2)", fmpq(1, 6)),
        (UNIFORM, "B'(1/2)", 1),
        (UNIFORM, "tau_star", fmpq(3, 4)),
        (UNIFORM, "argmax(0 <= t <= 1: U(t))", fmpq(3, 4)),
        (UNIFORM, "integral(F(x), x, 0, 1)", fmpq(1, 3)),
        (UNIFORM, "B(2)", None),
        (UNIFORM, "0*oo + 0^0", 1),
        (UNIFORM, "oo - oo", None),
        (UNIFORM, "sup(0 <= t <= 1: B(t) < 0)", -inf),
        (UNIFORM | {"rate": "1 - l/2 if l < 1/2 else 1/10"}, "tau_0", 1),
        (ATOMS, "B(1)", fmpq(3, 20)),
        (ATOMS, "E_neg(1/(1 - l))", fmpq(4, 3)),
        (ATOMS, "E(1/(1 - l))", None),
        (ATOMS, "B'(1/4)", None),
        (ATOMS, "argmin(0 < t < 1: 1 if B'(t) >= 0 else 0)", 0),
        (ATOMS, "1 if B'(1/4) >= 0 else 0", 0),
        (STEEP, "B(1/2)", inf),
        (STEEP, "argmax(t >= 1/4: 1 if B'(t) > 0 else 0)", fmpq(1, 4)),
        ({"a": {"rate": "l^2"}, "b": {"rate": "l^2"}}, "rate(1/2)", fmpq(1, 4)),
        ({"population": "Cdf(l/2 if l < 1/2 else (1 + l)/2)"}, "P(l == 1/2)", fmpq(1, 2)),
        (GROUPS, "B(1)", fmpq(4)),
        (GROUPS, "E_b(c(l, 1)) - E_b(c_a(l, 1))", 3),
        (GROUPS | {"define": ["K = c(0, 1)"]}, "E_b(K)", 2),
        (SPACE, "classifier_accuracy", fmpq(1, 4)),
        (SPACE, "classifier_burden", fmpq(1, 10)),
        ({"data": "scores.csv", "cost": "t - l"}, "tau_0 + B(30)", 20 + fmpq(70, 9)),
        (UNIFORM, "E(ℓ² | y == 1)", fmpq(1, 2)),
        (UNIFORM, "P(y == 1 | l < τ₀)", fmpq(1, 4)),
        (UNIFORM, "E(l | l == 1/2)", None),
        (UNIFORM, "Var(l) + Cov(l, y)", fmpq(1, 6)),
        (UNIFORM, "quantile(F, 1/4)", fmpq(1, 2)),
        (UNIFORM, "sum(k^2, k, 1, 4) + sum(1, k, 2, 1)", 30),
        (CUT_OFF, "B(tau_star)", fmpq(5, 18)),
        (CUT_OFF, "U(2/5)", fmpq(2, 3)),
        (CREDIT, "tau_star", 625),
        (CREDIT, "B(700)", fmpq(512, 363)),
        (CREDIT | {"population": "Beta(2, 1)"}, "E(l)", fmpq(2000, 3)),
        (HEAVY, "F(1)", fmpq(3, 4)),
        (HEAVY, "B(0)", inf),
        (HEAVY, "E(l)", None),
        (HEAVY, "E(abs(l)*(2*y - 1))", None),
        (HEAVY, "quantile(F, 0)", -inf),
        (LIGHTER, "B(0)", fmpq(1, 2)),
        (LIGHTER, "Var(l)", inf),
        (LIGHTER, "Cov(l^2, y)", None),
        (LIGHTER, "B(oo)", None),
        (LINE | {"population": "Atom(0)", "rate": "3/4"}, "tau_0", -inf),
        ({"scores": [0, "oo"], "positives": "Cdf(l/(1 + l))"}, "F(3)", fmpq(3, 4)),
        (NORMAL, "tau_star", 1),
        (THREE, "B(1)", fmpq(4, 13)),
        (THREE, "gap(very_low, high, 1)", fmpq(1, 4)),
        (THREE, "maximum(group(g), g != very_low: B_g(1))", fmpq(1, 3)),
        (THREE, "sum(group(g): share_g*base_rate_g)", fmpq(13, 24)),
        (BARREN, "B_b(1)", None),
        (BARREN, "B(1)", 1),
        (TYPES, "B(1)", fmpq(4, 3)),
        (TYPES, "Cov(k*l, k)", fmpq(1, 6)),
        (OWN_TYPES, "E(k) + B_b(1)", 1),
        (HEAVY | {"traits": {"k": "Uniform(-1, 1)"}}, "E(k*abs(l))", None),
        (UNIFORM | {"traits": {"k": "Uniform(-1, 2)"}}, "E(k/l)", None),
    ],
)
def test_a_value(document, text, value):
    assert Reference(document, table=SCORES).value(text) == value


@pytest.mark.parametrize(
    ("document", "text", "value"),
    [
        (UNIFORM, "E(exp(l))", e - 1),
        (UNIFORM, "Phi(1) + ln(3)", (1 + erf(sqrt(0.5))) / 2 + log(3)),
        (NORMAL, "E_pos(l)", sqrt(2 / pi)),
        (LINE | {"population": "Logistic(1, 2)"}, "Var(l)", 4 * pi**2 / 3),
        ({"scores": [1, "oo"], "population": "Exponential(2)"}, "E(l)", 1.5),
        (LINE | {"population": "Density(1/(1 + l^2))"}, "F(1)", 0.75),
        (TYPES, "P(c(l, 1) <= 1)", log(3) / 4),
    ],
)
def test_a_value_with_no_rational_form_is_enclosed(document, text, value):
    found = Reference(document).value(text)
    assert abs(float(found) - value) <= found.rad() + 1e-12 < 1e-3


@pytest.mark.parametrize(
    ("document", "text", "truth"),
    [
        (UNIFORM, "increasing(B)", True),
        (UNIFORM, "concave(B)", False),
        (UNIFORM, "outcome_monotonic and continuous(c)", True),
        (UNIFORM, "forall 0 <= t <= 1: B(t) != 1/162", False),
        (UNIFORM, "exists 0 <= t, u <= 1: t + u > 2", False),
        (UNIFORM, "exists t >= 0, u <= 1: t + u > 2", True),
        (ATOMS, "forall 0 < t < 1: B'(t) >= 0", True),
        (ATOMS, "forall 0 < t < 1: not (1 if B'(t) >= 0 else 0) == 0", True),
        (ATOMS, "exists 0 < t < 1: (1 if B'(t) >= 0 else 0) == 0", False),
        (ATOMS, "atomless", False),
        (STEEP, "forall 0 < t < 1: (1 if B'(t) >= 0 else 0) == 0", True),
        (STEEP, "forall 0 < t < 1: B'(t) > 0", False),
        (HEAVY, "not (∃ t ∈ [lo, hi]: F(t) == 1)", True),
        (THREE, "exists group(g): forall group(h): B_h(1/2) <= B_g(1/2)", True),
        (THREE, "forall group(g), group(h), g != h: share_g != share_h", False),
        (TYPES, "outcome_monotonic and continuous(c)", True),
        (TYPES, "forall 0 < t <= 1: c(0, t) > 2*t", True),
        (TYPES, "forall 0 < t <= 1: c(0, t) != 3*t", False),
        (OWN_TYPES, "positive_cost_a and not positive_cost_b", True),
    ],
)
def test_a_statement(document, text, truth):
    assert Reference(document).holds(text) is truth


@pytest.mark.parametrize(
    ("document", "text"),
    [
        (UNIFORM, "F(2)"),
        (UNIFORM, "c(-1, 1/2)"),
        (UNIFORM, "1 if sqrt(2)^2 == 2 else 0"),
        (TYPES, "tau_star"),
        (OWN_TYPES, "1 if positive_cost else 0"),
        ({"scores": [0, 2], "population": "Atom(1)"}, "base_rate"),
        ({"positives": "Atom(1)", "rate": CUT_OFF["rate"]}, "E(l)"),
        (NORMAL, "E(exp(l^2))"),
    ],
)
def test_it_does_not_guess(document, text):
    assert isinstance(Reference(document).value(text), CantTell)


@pytest.mark.parametrize(
    ("model", "claim", "suits"),
    [
        (CUT_OFF, {"rate": "any"}, False),
        (CUT_OFF, CUT_OFF, True),
        (CREDIT, {"scores": [300, 850]}, True),
        (TYPES, {"traits": {"k": "any"}}, False),
        (TYPES | {"traits": {"k": "Atom(1)"}}, {"traits": {"k": "any"}}, True),
    ],
)
def test_an_unknown_part_has_a_narrower_class(model, claim, suits):
    assert Reference(model).suits(claim) is suits
