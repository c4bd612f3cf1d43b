"""Functions and laws that the engines know only from their records, from claim to verdict."""

from fractions import Fraction

import mpmath as mp
import pytest
import sympy as sp

import verify

UNIFORM = "Uniform(0, 1)"


def mean(function, density):
    return mp.quad(lambda l: function(l) * density(l), [0, 1]) / mp.quad(density, [0, 1])


@pytest.mark.parametrize(
    ("law", "text", "expected"),
    [
        (UNIFORM, "E(atan(5*l))", lambda: mean(lambda l: mp.atan(5 * l), lambda _: 1)),
        (UNIFORM, "E(atan(1/l))", lambda: mp.pi / 4 + mp.log(2) / 2),
        (UNIFORM, "E(atan(1000*(l - 1/2)) + 1)", lambda: 1),
        (UNIFORM, "E(tanh(3*l))", lambda: mp.log(mp.cosh(3)) / 3),
        (UNIFORM, "atan(oo) + tanh(-oo)", lambda: mp.pi / 2 - 1),
        (UNIFORM, "sup(0 <= x <= 5: atan(x) <= 1)", lambda: mp.tan(1)),
        ("Logistic(1/4, 1/2)", "E(l)", lambda: mean(lambda l: l, lambda l: mp.sech(l - 0.25) ** 2)),
        ("Exponential(2)", "E(l^2)", lambda: mean(lambda l: l**2, lambda l: mp.exp(-2 * l))),
    ],
)
def test_a_value(law, text, expected):
    found = verify.evaluate(verify.Model(cost="t - l", population=law), text)
    assert float(found) == pytest.approx(float(expected()), rel=1e-12)
    assert found.upper - found.lower < Fraction(1, 10**12)


GIVEN = {"cost": "atan(5*(t - l))", "population": "Logistic(1/2, 1/10)"}


def family(cost="t - l", law=UNIFORM):
    return {"parameters": ["k > 0"], "cost": cost, "population": law}


@pytest.mark.parametrize(
    ("keys", "true", "false"),
    [
        (GIVEN, "increasing(B) and continuous(c)", "B(1) > 3/2"),
        (family("tanh(k*(t - l))"), "outcome_monotonic and continuous(c)", "c(0, 1) < 9/10"),
        (family(), "atan(k) < k", "atan(k) < 3/2"),
        (family(law="Exponential(k)"), "E(l) < 1/2", "E(l) > 1/4"),
        (family(law="Logistic(1/2, k)"), "F_all(1/2) == 1/2", "F_all(1/4) < 1/5"),
        ({}, "forall 0 <= t <= 1: 0 <= atan(B(t)) <= B(t)", "atan(B(1)) < 1/2"),
        ({}, "forall 0 <= t <= 1: E(tanh(c(l, t))) <= B_all(t)", "tanh(B(1)) >= B(1)"),
    ],
)
def test_a_verdict(keys, true, false):
    claims = (verify.Claim(**keys, conclude={"it": each}) for each in (true, false))
    assert [verify.check(claim).verdict for claim in claims] == ["proved", "refuted"]


def test_a_closed_form_and_a_derivation():
    model, t = verify.Model(cost="atan(t - l)", population=UNIFORM), sp.Symbol("t")
    assert sp.expand(verify.formula(model, "B_all(t)") - sp.integrate(sp.atan(t), t)) == 0
    rough = verify.Model(cost="tanh(t - l)", population="Exponential(2)")
    assert not [step for step in verify.derive(rough, "B'(t)").steps if "evaluator" in step.remark]


@pytest.mark.parametrize("law", ["Exponential(0)", "Logistic(1/2, -1)", "Logistic(oo, 1)"])
def test_a_law_outside_its_condition_is_refused(law):
    with pytest.raises(verify.InputError, match="needs a"):
        verify.evaluate(verify.Model(cost="t - l", population=law), "E(l)")


@pytest.mark.parametrize(
    ("keys", "statement"),
    [
        ({"define": ["atan(x) = 3*x"]}, "atan(1) == 3"),
        ({"parameters": ["tanh > 1"]}, "tanh > 0"),
        ({}, "forall atan > 0, tan > 0: atan + tan > 0"),
        ({"parameters": ["Beta > 0"], "population": "1/2*Beta(1, 1) + 1/2*Atom(1)"}, "E(l) == 3/4"),
        (
            {
                "parameters": ["0 < Logistic < 1"],
                "population": "Logistic*Atom(1/2) + (1 - Logistic)*Atom(1)",
            },
            "E(l) == 1 - Logistic/2",
        ),
    ],
)
@pytest.mark.filterwarnings("ignore:.*hides the built-in")
def test_a_claims_own_name_hides_the_built_in_one(keys, statement):
    assert verify.check(verify.Claim(**keys, conclude={"it": statement})).verdict == "proved"
