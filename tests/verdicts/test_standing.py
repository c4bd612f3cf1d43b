"""What a claim assumes by silence is printed, named in the headline, and kept under a model."""

import pytest

from verify._core.errors import InputError
from verify._report import terminal
from verify._report.wording import rests_on

UNIFORM = 'population = "Uniform(0, 1)"\n'
TWO = f"[a]\n{UNIFORM}%s\n[b]\n{UNIFORM}%s\n"
NOBODY = "score,label,group\n1,1,east\n2,0,east\n3,1,east\n1,0,west\n3,0,west\n"
EAST_WEST = 'data = "people.csv"\n%s\n[a]\nname = "east"\n[b]\nname = "west"\n'


def claim(conclusion, keys=""):
    return f'{keys}\n[conclude]\nit = "{conclusion}"\n'


@pytest.mark.parametrize(
    ("text", "word", "named"),
    [
        (claim("B(1) < oo"), "proved", "c is bounded"),
        (claim("B_b(1) < oo", '[b]\ncost = "any"'), "proved", "c_b is bounded"),
        (claim("E(f(l)) < oo", 'functions = ["f(x)"]'), "proved", "f is locally bounded"),
        (claim("forall 0 <= t <= 1: B'(t) == B'(t)"), "proved", "c is bounded"),
        (claim("E((2*y - 1)*c(l, 1)) == E((2*l - 1)*c(l, 1))"), "proved", "c is bounded"),
        (claim("B(1) == oo", 'models = "some"'), "refuted", "c is bounded"),
        (claim("B(1) < 0", '[assume]\nhuge = "B(1) == oo"'), "vacuous", "c is bounded"),
        (claim("B_b(1) >= 0", '[b]\ncost = "c(l, t) - 1/4"'), "proved", "b.cost"),
        (claim("B(1) >= 0", 'functions = ["f(x)"]\ncost = "f(t - l)"'), "proved", "cost stays"),
        (claim("E_b(y) <= 1", '[b]\npopulation = "same"\nrate = "any"'), "proved", "b.rate"),
    ],
)
def test_the_headline_names_what_a_proof_took_for_granted(checked, text, word, named):
    result = checked(text)
    assert result.verdict.word == word
    assert named in rests_on(result)


@pytest.mark.parametrize(
    "text",
    [
        claim("U(1) <= 1"),
        claim("B(1) >= 0", 'parameters = ["k > 0"]\ncost = "k*(t - l)^2"'),
        claim(
            "c_b(1/2, 1) >= 0", 'parameters = ["k > 0"]\ncost = "t - l"\n[b]\ncost = "k*c(l, t)"'
        ),
    ],
)
def test_the_headline_is_silent_on_what_was_shown_or_not_used(checked, text):
    result = checked(text)
    assert result.verdict.word == "proved"
    assert "assuming" not in rests_on(result)


def test_the_details_list_every_standing_assumption(checked):
    text = terminal.as_text(checked(claim("U(1) <= 1 and G(1) < oo")))
    listed = " ".join(text.partition("\n    standing  ")[2].split())
    for name in ("bounded", "one cost", "default rate", "benefit", "false_negative_penalty"):
        assert f"({name})" in listed


@pytest.mark.parametrize(
    ("keys", "conclusion", "cause"),
    [
        (
            'parameters = ["0 < k < 0.5003"]\ncost = "(t - l)*(1 - k*(t - l))"',
            "c(1/10000, 1/2) <= c(1/10000, 1)",
            "must not fall",
        ),
        ('parameters = ["0 < k < 1.0001"]\nrate = "k*l"', "base_rate <= 1", "rate must lie"),
        (
            'parameters = ["0 < k < 1.0001"]\npopulation = "Uniform(0, k)"',
            "E(l) <= 1",
            "needs 0 <= a < b <= 1",
        ),
    ],
)
def test_a_sliver_of_values_that_leave_the_class_is_bad_input(checked, keys, conclusion, cause):
    with pytest.raises(InputError, match=cause):
        checked(claim(conclusion, keys))


def test_a_group_with_no_positives_has_no_burden(checked):
    text = claim("k^3 != 3 or B_b(hi) >= 0", EAST_WEST % 'parameters = ["k > 0"]')
    result = checked(text, table=NOBODY)
    assert (result.verdict.word, rests_on(result)) == ("vacuous", "the model breaks b.positives")
    assert checked(claim("B_a(hi) >= 0", EAST_WEST % ""), table=NOBODY).verdict.word == "proved"


@pytest.mark.parametrize(
    ("general", "model", "broken"),
    [
        ("theorem-4-2", 'cost = "log(t/l)/l"\npositives = "Uniform(0, 1)"', "bounded"),
        ("theorem-4-2", TWO % ('cost = "3*(t - l)"', 'cost = "t - l"'), None),
        (
            "theorem-3-1",
            f'cost = "5*(t - l)"\n{UNIFORM}rate = "9/10 if l < 1/3 else 1/5"',
            None,
        ),
        (
            claim("B_a(1) == B_b(1)", '[b]\npositives = "same"'),
            TWO % ('cost = "t"', 'cost = "2"'),
            "one cost",
        ),
        (claim("base_rate == E(l)"), f'{UNIFORM}rate = "l^2"', "default rate"),
        (claim("S(0) == 1"), f'cost = "t - l"\n{UNIFORM}benefit = 3', "benefit"),
        (claim("tau_0 == 1/2"), f"{UNIFORM}false_positive_penalty = 3", "false_positive_penalty"),
        (claim("c(0, 1) == 1", 'cost = "t - l"'), 'cost = "t - l if l > 0 else 2"', "cost_formula"),
        (
            claim(
                "convex(f)", 'functions = ["f(x)"]\n[assume]\nis = "forall 0 <= x <= 1: f(x) == x"'
            ),
            'functions = ["f(x) = min(x, 1)"]\ncost = "f(3*(t - l))"',
            None,
        ),
        (claim("c(0, 1) >= 0"), 'cost = "t - l if l > 0 else -1"', "cost at lo"),
        (
            claim("E(f(l)) < oo", 'functions = ["f(x)"]'),
            f'functions = ["f(x) = 1/x if x > 0 else 0"]\n{UNIFORM}',
            "bounded f",
        ),
        (
            claim("E(l) == 1/2", '[a]\npopulation = "Atom(1/4)"\n[b]\npopulation = "Atom(3/4)"'),
            "[a]\nshare = 0.1",
            "share",
        ),
        (
            claim("E_a(y) == E_b(y)", 'rate = "any"\n[b]\npopulation = "same"'),
            f'[a]\n{UNIFORM}[b]\npopulation = "same"\nrate = "l/2"',
            "one rate",
        ),
    ],
)
def test_a_model_never_refutes_what_is_proved(checked, general, model, broken):
    assert checked(general).verdict.word == "proved"
    result = checked(general, model)
    assert result.verdict.word in (["vacuous"] if broken else ["vacuous", "proved"])
    assert not broken or f"breaks {broken}" in rests_on(result)


def test_a_model_may_not_take_a_parameter_from_under_a_derivative(checked):
    text = claim("diff(B(1), k) > 0", f'parameters = ["k > 0"]\ncost = "k*(t - l)"\n{UNIFORM}')
    with pytest.raises(InputError, match="derivative in k"):
        checked(text, 'cost = "3*(t - l)"')
    model = f'parameters = ["k > 0"]\ncost = "k*(t - l)"\n{UNIFORM}'
    result = checked(claim("diff(B(1), k) == 0", 'parameters = ["k > 0"]'), model)
    assert (result.verdict.word, "free of k" in rests_on(result)) == ("vacuous", True)


def test_what_holds_in_a_model_is_proved_whatever_that_breaks(checked):
    model = 'cost = "1/l - 1/t"\npositives = "Beta(3, 1)"\nbenefit = 2'
    assert checked(claim("nondecreasing(B) and S(0) > 0"), model).verdict.word == "proved"


def test_a_family_is_refuted_where_it_meets_the_standing_assumptions(checked):
    model = f'parameters = ["k >= 1"]\nbenefit = "k"\ncost = "t - l"\n{UNIFORM}'
    result = checked(claim("S(0) == 5"), model)
    assert result.verdict.word == "refuted"
    assert str(result.verdict.counterexample.model.values["k"].value) == "1"


def test_a_tables_own_rates_refute_and_the_headline_says_so(checked):
    table = "score,label\n1,1\n2,0\n3,0\n"
    result = checked(claim("E_pos(l) >= E(l)"), 'data = "people.csv"\ncost = "t - l"', table)
    assert result.verdict.word == "refuted"
    assert "this table" in rests_on(result)
