"""Applying a claim to a model changes what neither of them says."""

import pytest

from verify._check.claim import check
from verify._check.settings import Settings
from verify._core.errors import InputError
from verify._language import applied, loads

UNIFORM = 'population = "Uniform(0, 1)"\n'


def verdict(claim, model):
    return check(applied(loads(claim), loads(model)), Settings(examples=30, jobs=1)).verdict.word


@pytest.mark.parametrize(
    ("variable", "declaration"),
    [
        ("k", 'parameters = ["k > 1"]'),
        ("k", 'define = ["k = 2", "k_1 = 3"]'),
        ("λ", 'parameters = ["lambda > 1"]'),
        ("gamma", 'parameters = ["gamma > 1"]'),
        ("e", 'define = ["e = 2"]'),
    ],
)
def test_a_name_of_the_model_captures_no_variable_of_the_claim(variable, declaration):
    claim = f'[conclude]\nflat = "forall 0 <= t < {variable} <= 1: B({variable}) - B(t) < 1.e-1"'
    assert verdict(claim, f'{declaration}\ncost = "t - l"\n{UNIFORM}') == "refuted"


def test_a_name_of_the_claim_captures_no_variable_of_the_model():
    model = f'cost = "t - l"\n{UNIFORM}[assume]\nflat = "forall 0 <= t < k <= 1: B(t) == B(k)"'
    assert verdict('define = ["k = 2"]\n[conclude]\nx = "B(1) < k"', model) == "vacuous"


def test_a_parameter_that_both_declare_is_one():
    claim = 'parameters = ["k > 0"]\n[conclude]\nx = "B(1) == k/3"'
    assert verdict(claim, f'parameters = ["k > 1"]\ncost = "k*(t - l)"\n{UNIFORM}') == "proved"


@pytest.mark.parametrize(
    ("top", "of_b"),
    [('rate = "any"', ""), ("", 'rate = "any"'), ("", 'cost = "any"'), ("", 'share = "any"')],
)
def test_what_the_model_leaves_open_stays_open(top, of_b):
    model = loads(f'{top}\ncost = "t - l"\n[a]\n{UNIFORM}[b]\n{UNIFORM}{of_b}')
    assert not applied(loads('[conclude]\nx = "G(1) == 0"'), model).is_one_model


def test_no_assumption_is_lost_to_another_of_its_name():
    claim = 'cost = "t - l"\n[assume]\ncost_formula = "B(1) > 9"\n[conclude]\nx = "B(1) > 0"'
    assert verdict(claim, f'cost = "-l + t"\n{UNIFORM}') == "vacuous"


@pytest.mark.parametrize(
    ("claim", "model"),
    [
        ('[conclude]\nx = "increasing(U)"', 'define = ["U(t) = t"]'),
        ('[conclude]\nx = "B_a(1) > 0"', 'define = ["B(t) = E(t)"]'),
        ('[conclude]\nx = "tau_star >= tau_0"', 'parameters = ["0 < tau_0 < 1"]'),
        ('define = ["B(t) = -t"]', '[assume]\nx = "B(1) > 0"'),
    ],
)
def test_neither_file_may_hide_a_built_in_name_that_the_other_uses(claim, model):
    with pytest.raises(InputError, match="uses as a built-in name"):
        applied(loads(claim), loads(model))


def test_a_payoff_may_be_a_parameter_of_its_own_name():
    model = f'parameters = ["benefit > 0"]\nbenefit = "benefit"\ncost = "t - l"\n{UNIFORM}'
    assert verdict('[conclude]\nx = "S(0) == benefit"', model) == "proved"


@pytest.mark.parametrize(
    ("claim", "model"),
    [('rate = "l/2"', '[b]\nrate = "l"'), ('[a]\nrate = "l/2"', 'rate = "l"\n[a]\n[b]')],
)
def test_rates_that_differ_are_refused_wherever_they_are_written(claim, model):
    with pytest.raises(InputError, match="another rate"):
        applied(loads(claim), loads(model))


@pytest.mark.parametrize(("of_b", "word"), [("9*(t - l)", "vacuous"), ("any", "proved")])
def test_the_claims_cost_is_said_of_each_group(of_b, word):
    claim = 'cost = "t - l"\n[conclude]\nx = "G(1) == 0"'
    assert verdict(claim, f'[a]\n{UNIFORM}[b]\n{UNIFORM}cost = "{of_b}"') == word


@pytest.mark.parametrize(
    ("in_claim", "in_model", "word"),
    [('rate = "l^2"\n', 'rate = "l^2"', "proved"), ("", 'rate = "l/2"', "vacuous")],
)
def test_the_same_population_has_the_same_outcomes_only_with_one_rate(in_claim, in_model, word):
    claim = f'[b]\npopulation = "same"\n{in_claim}[conclude]\nx = "E_a(l) == E_b(l)"'
    assert verdict(claim, f'cost = "t - l"\n[a]\n{UNIFORM}[b]\n{UNIFORM}{in_model}') == word


def test_a_share_that_the_model_leaves_unknown_hides_no_built_in():
    claim = f'[a]\nshare = "2/3"\n[b]\n{UNIFORM}[conclude]\nx = "share_a == 2*share_b"'
    assert verdict(claim, f'cost = "t - l"\n[a]\n{UNIFORM}[b]') == "proved"


def test_same_means_the_first_group_of_its_own_file():
    laws = {"x": "Atom(1/2)", "w": "Atom(1)", "z": "same"}
    model = 'cost = "t - l"\n' + "".join(f'[groups.{x}]\npopulation = "{laws[x]}"\n' for x in laws)
    claim = '[groups.w]\n[groups.x]\n[groups.z]\n{}[conclude]\nalike = "E_z(l) == E_x(l)"'
    assert verdict(claim.format(""), model) == "proved"
    b_first = f'cost = "t - l"\n[groups.b]\n{UNIFORM}[groups.a]\npopulation = "same"'
    assert verdict('[conclude]\nalike = "G(1) == 0"', b_first) == "proved"
    with pytest.raises(InputError, match="put w first"):
        verdict(claim.format('population = "same"\n'), model)


def test_a_model_without_a_table_leaves_the_names_of_the_claims_groups(tmp_path):
    (tmp_path / "t.csv").write_text("score,label,group\n0,1,north\n1,1,south\n")
    groups = '[groups.x]\nname = "north"\n[groups.z]\nname = "south"\n'
    claim = f'data = "{(tmp_path / "t.csv").as_posix()}"\n{groups}[conclude]\nx = "B_x(1) == 1"'
    assert verdict(claim, 'cost = "t - l"\n[groups.x]\n[groups.z]') == "proved"
