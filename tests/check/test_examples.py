"""A claim's own example, and blanks that no statement uses."""

import pytest

from verify._check import inquiry
from verify._check.claim import check
from verify._check.repairs import _with
from verify._check.settings import Settings
from verify._core.errors import InputError
from verify._core.printing import show
from verify._language import applied, dump, loads, with_values

QUICK = Settings(examples=12, jobs=1)
# No generator and no basis has a fifth power.
QUINTIC = """
functions = ["f(x)"]
parameters = ["k > 0"]
[assume]
shape = "forall 0 <= x <= 1: f(x) == k*x^5"
[conclude]
it = "{}"
"""
EXAMPLE = '[example]\nfunctions = ["f(z) = k*z^5"]\nat = { k = 2 }'


def test_a_proof_with_no_model_is_shown_and_an_example_completes_it(monkeypatch):
    for budget in "_FOR_A_MODEL", "_SHORT", "_LONG":
        monkeypatch.setattr(inquiry, budget, 100)
    text = QUINTIC.format("f(1) > 0")
    verdict = check(loads(text), Settings(examples=1)).verdict
    assert (verdict.word, len(verdict.proofs)) == ("unknown", 1)
    assert "[example]" in verdict.advice
    verdict = check(loads(text + EXAMPLE), QUICK).verdict
    assert (verdict.word, show(verdict.model.functions["f"].body)) == ("proved", "2*x^5")


def test_an_example_may_refute_its_claim_and_is_not_saved():
    claim = loads(QUINTIC.format("f(1) < 1") + EXAMPLE)
    found = check(claim, QUICK).verdict.counterexample
    assert "example" not in dump(claim, found.model, found.failure)


def test_what_an_example_leaves_out_is_searched():
    claim = """
    rate = "any"
    [assume]
    odd = "c(1/4, 1) == exp(1) and base_rate_a > base_rate_b"
    [conclude]
    it = "B(1) >= 0"
    [example]
    cost = "exp(1)"
    rate = "l^2"
    a = { positives = "Atom(0.9)", share = "1/7" }
    """
    model = check(loads(claim), QUICK).verdict.model
    assert (show(model.costs[""]), show(model.values["share_a"])) == ("exp(1)", "1/7")


def test_an_example_is_set_aside_where_the_claim_is_changed():
    claim = loads(QUINTIC.format("f(1) > 0") + EXAMPLE)
    assert claim.example
    others = (
        with_values(claim, {"k": "3"}),
        applied(claim, loads('cost = "1"')),
        _with(claim, ["k < 1"]),
    )
    assert [each.example for each in others] == [None] * 3


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('cost = "1 + t - l"', "example: it breaks the assumption cheap at t = "),
        ('cost = "l - t"', "example.cost: .*never be negative"),
        ('cost = "(t - l)/l if l < 1/2 else 0"', "outside the class.*bounded"),
        ('positives = "Uniform(0, 1)"', "example: no population has these positives"),
        ('population = "Atom(2)"', "example.population: .*Atom"),
        ('functions = ["f(x) = 1/x"]', "f is locally bounded"),
        ("at = { k = -1 }", "example.at: the range .* isn't met by k = -1"),
        ("at = { j = 1 }", "example.at.j: j is no parameter"),
        ('cost = "k*(t - l)"', "example.cost: it uses k, so at must first"),
        ('cost = "f(t)"', "can't use a cost, a mean or a declared function"),
        ('functions = ["g(x) = x"]', "g is no unknown function"),
        ('functions = ["f(x, z) = x"]', r"the form f\(x\) = "),
        ('rate = "l"', "example.rate: the claim doesn't leave this open"),
        ('a = { cost = "1" }', "example.a: the claim has no groups"),
        ('cots = "1"', "unknown key cots"),
    ],
)
def test_a_bad_example_is_refused(lines, message):
    claim = f"""
    parameters = ["k > 0"]
    functions = ["f(x)"]
    [assume]
    cheap = "forall 1/2 < t <= 1: c(1/2, t) < 1"
    [conclude]
    it = "k*B(1) + E(f(l))^2 >= 0"
    [example]
    {lines}
    """
    with pytest.raises(InputError, match=message):
        check(loads(claim), QUICK)


@pytest.mark.parametrize(
    ("statement", "word"),
    [
        ("forall x > -1: exp(-x) <= 1/(1 + x)", "proved"),
        ("forall 2 < x < 50, 2 < z < 50: log(x)/x + log(z)/z <= 0.999*2/exp(1)", "refuted"),
    ],
)
@pytest.mark.parametrize("needless", ["", 'cost = "t - l"', 'parameters = ["k > 0"]\nrate = "l^2"'])
def test_blanks_that_nothing_uses_leave_one_model(statement, word, needless):
    result = check(loads(f'{needless}\n[conclude]\nit = "{statement}"'), QUICK)
    assert (result.verdict.word, result.coverage.models) == (word, 1)
