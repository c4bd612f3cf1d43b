"""The reference reading, against values that were worked out by hand."""

from math import e, inf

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
    ],
)
def test_a_value(document, text, value):
    assert Reference(document, table=SCORES).value(text) == value


def test_a_mean_with_no_rational_form_is_enclosed():
    assert Reference(UNIFORM).value("E(exp(l))").contains(e - 1)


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
    ],
)
def test_a_statement(document, text, truth):
    assert Reference(document).holds(text) is truth


@pytest.mark.parametrize("text", ["F(2)", "c(-1, 1/2)", "1 if sqrt(2)^2 == 2 else 0"])
def test_it_does_not_guess(text):
    assert isinstance(Reference(UNIFORM).value(text), CantTell)
