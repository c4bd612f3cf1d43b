import json
from fractions import Fraction
from pathlib import Path

import pytest

MODEL = 'parameters = ["alpha > 0"]\ncost = "alpha*(t - l)"\npopulation = "{}"\n'


@pytest.fixture
def values(verify):
    def run(*words, law="Uniform(0, 1)"):
        Path("model.toml").write_text(MODEL.format(law))
        code, out, err = verify("eval", "model.toml", *words, "--json")
        return json.loads(out)["values"] if code == 0 else err

    return run


def test_the_contracts_example(values):
    expected = {"expression": "B(3/4)", "exact": "9/16", "lower": "0.5625", "upper": "0.5625"}
    assert values("B(3/4)", "--set", "alpha=4") == [expected]


def test_bounds_are_rounded_outwards(values):
    third, root, infinite = values("0 - 1/3", "sqrt(2)", "oo", "--digits", "3")
    assert (third["lower"], third["upper"]) == ("-0.334", "-0.333")
    assert Fraction(root["lower"]) ** 2 < 2 < Fraction(root["upper"]) ** 2
    assert infinite["exact"] == infinite["lower"] == "oo"


def test_free_variables_give_a_closed_form_that_reads_back(values):
    [form] = values("B(t)")
    assert form["lower"] is None
    assert values(form["exact"], "--set", "alpha=4", "--set", "t=3/4")[0]["exact"] == "9/16"


def test_a_value_for_one_expression_leaves_the_variables_of_another_alone(values):
    flat = "forall 0 <= t < u <= 1: B(u) - B(t) < 1"
    _, found = values("B(t)", flat, "--set", "alpha=4", "--set", "t=0.99")
    assert found["holds"] is False


def test_a_set_has_open_and_closed_ends(values):
    [found] = values("nash(t)", "--set", "alpha=3", law="1/2*Uniform(0, 1) + 1/2*Atom(1/3)")
    [interval] = found["set"]
    assert (interval["from"]["exact"], interval["to"]["exact"]) == ("2/3", "5/6")
    assert interval["closed"] == [False, True]


def test_an_undefined_value_has_no_bounds(values):
    [found] = values("U(t)/t", "--set", "alpha=1", "--set", "t=0")
    assert found["lower"] is None
    assert found["undefined"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["B(1)", "--set", "alhpa=1"], "Did you mean alpha?"),
        (["B(1)", "--set", "alpha=-1"], "0 < alpha"),
        (["B(1)", "--set", "alpha"], "NAME=VALUE"),
        (["λ", "--set", "λ=1", "--set", "lambda=2"], "lambda is set twice"),
        (["G(1)"], "two groups"),
        (["B(t) < 1"], "one parameter free: set t"),
    ],
)
def test_bad_arguments(values, words, message):
    assert message in values(*words)


def test_an_unknown_model_has_no_values(verify):
    code, _, err = verify("eval", "theorem-3-1", "B(1)")
    assert (code, "verify derive" in err) == (2, True)
