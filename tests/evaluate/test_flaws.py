import pytest

from tests.evaluate.drawing import given
from verify._inspect.flaws import flaw


@pytest.mark.parametrize(
    ("keys", "part", "words"),
    [
        ({"cost": "t - l - 1/4"}, "cost", "negative, but this one is -"),
        ({"cost": "(t - l)/(t - 1/2)^2*(t - 1/2)^2"}, "cost", "undefined at l = 1/3, t = 1/2"),
        ({"cost": "(t - l)*(1 - t)"}, "cost", "falls from"),
        ({"cost": "t - l + (1 if t == 1/2 else 0)"}, "cost", "at t = 1/2"),
        ({"population": "1/2*Uniform(0, 1) + 1/3*Atom(1/2)"}, "law", "sum to 5/6"),
        ({"population": "3/2*Uniform(0, 1) + (-1/2)*Atom(1/2)"}, "law", "negative"),
        ({"population": "Density(l - 1/4)"}, "law", "negative"),
        ({"population": "Density(1/l)"}, "law", "mass, but this one's is oo"),
        ({"population": "Density(0*l)"}, "law", "mass, but this one's is 0"),
        ({"population": "Cdf(3*l - 2*l^2)"}, "law", "never fall"),
        ({"population": "Cdf(l/2)"}, "law", "ends at 1/2"),
        ({"population": "Cdf((1 + l)/2)"}, "law", "starts from 1/2"),
        ({"population": "Atom(0)"}, "law", "Atom(0)"),
        ({"population": "Uniform(1/2, 3/2)"}, "law", "Uniform(1/2, 3/2)"),
        ({"population": "Beta(0, 1)"}, "law", "Beta(0, 1)"),
        ({"population": "Normal(1/2, 0)"}, "law", "spread"),
        ({"rate": "2*l"}, "rate", "2 at l = 1"),
    ],
)
def test_a_flaw_says_what_and_where(keys, part, words):
    found = flaw(given(**keys).afresh())
    assert found.part == part
    assert words in found.cause


@pytest.mark.parametrize(
    "keys",
    [
        {"cost": "0"},
        {"cost": "1/l - 1/t"},
        {"cost": "oo if t > 1/2 else 1"},
        {"population": "Cdf(0 if l <= 1/2 else 1)"},
        {"population": "1/2*Atom(1) + 1/2*Density((l - 1/2)^2)"},
        {"positives": "Uniform(0, 1)"},
    ],
)
def test_models_at_the_edge_of_the_class(keys):
    assert flaw(given(**keys).afresh()) is None


def test_a_flaw_names_the_group():
    drawn = given(a={"population": "Atom(1)"}, b={"population": "Atom(1)", "cost": "1 - c(l, t)"})
    found = flaw(drawn.afresh())
    assert (found.part, found.owner) == ("cost", "b")
