"""Verdicts on other scales, with many groups, with traits, and where the rate is 0."""

import pytest

from verify._check.claim import check
from verify._check.settings import Settings
from verify._core.errors import InputError
from verify._language import applied, loads
from verify._report.wording import rests_on

LINE = 'scores = ["-oo", "oo"]\n'
THREE = "[groups.low]\n[groups.mid]\n[groups.high]\n"
TYPES = 'cost = "k*(t - l)"\n[traits]\nk = "any"\n'
OWN_TYPES = 'cost = "k*(t - l)"\n[traits]\nk = "Uniform(1, 2)"\n[b]\nk = "Uniform(3, 4)"\n'
ABILITIES = 'cost = "(t - l)/k"\n[traits]\nk = "any"\n'
ORDERED = 'cost = "t - l"\n[assume]\norder = "disadvantaged_in_features"\n'
FINITE_MEANS = 'finite = "E_pos_a(abs(l)) < oo and E_pos_b(abs(l)) < oo"'
SPREAD = '[assume]\nspread = "E(l^2) <= 1"'
CUT = 'rate = "1 if l >= 1/2 else 0"\n'


def result(keys, conclusion, model=None):
    claim = loads(f'{keys}\n[conclude]\nx = "{conclusion}"')
    return check(applied(claim, loads(model)) if model else claim, Settings(examples=100))


@pytest.mark.parametrize(
    ("keys", "conclusion", "word"),
    [
        (LINE, "E(l) < oo", "refuted"),
        (LINE, "E(l) - E(l) == 0", "refuted"),
        (LINE, "forall lo < t < hi: B(t) < oo", "proved"),
        (LINE + 'cost = "t - l"', "B(0) < oo", "refuted"),
        (LINE, "exists lo < t < hi: F(t) == 1", "refuted"),
        ('scores = [0, "oo"]\ncost = "t - l"', "forall t >= 0: B(t) <= t", "proved"),
        ("scores = [300, 850]", "E(l) <= 1", "refuted"),
        ("scores = [300, 850]", "300 < E_pos(l) <= 850", "proved"),
        ("scores = [0, 1]", "base_rate == E(l)", "refuted"),
        (CUT, "base_rate > 0", "refuted"),
        (CUT, "E_pos(l) >= 1/2", "proved"),
        (CUT, "E_pos(1/y)*base_rate == 1", "refuted"),
        (CUT + 'population = "Uniform(0, 1/2)"', "E_pos(l) >= 1/2", "vacuous"),
        (CUT + 'positives = "Uniform(1/2, 1)"', "E(l) >= 1/2", "vacuous"),
        (
            'population = "Uniform(0, 1)"\n[traits]\nk = "Uniform(0, 1)"',
            "E(1/k - 1/l) > 0",
            "refuted",
        ),
        (OWN_TYPES + 'cost = "2*c(l, t)"', "forall t in [0, 1]: k*t <= 2", "refuted"),
        (OWN_TYPES, "forall 0 < l < t <= 1: c_a(l, t) <= 2", "proved"),
        ("[a]\n" + CUT + '[b]\npositives = "same"', "E_a(l) <= 1", "proved"),
        (CUT + '[b]\npositives = "same"', "E_a(l) == E_b(l)", "vacuous"),
        (
            'scores = [0, "oo"]\nparameters = ["r > 0"]\npositives = "Exponential(r)"',
            "E(l) <= 1/r",
            "refuted",
        ),
        (LINE + 'functions = ["phi(x)"]', "phi(0) <= 0", "refuted"),
        (
            LINE + 'functions = ["phi(x)"]\n[assume]\nm = "forall 0 <= x < z: phi(x) < phi(z)"',
            "increasing(phi)",
            "refuted",
        ),
        ("[a]\nshare = 0.25", "forall share_a < x < 1: x > share_a/2", "proved"),
        ('[assume]\nhigh = "E(l) > 3/4"', "1 < 0", "refuted"),
        (THREE, "sum(group(g): share_g) == 1", "proved"),
        (THREE, "share_low <= 1/2", "refuted"),
        (THREE, "exists group(g), group(h), g != h: base_rate_g <= base_rate_h", "proved"),
        (TYPES, "B(1) <= E_pos(1 - l)", "proved"),
        (
            'parameters = ["0 < p < 1"]\n' + TYPES.replace("any", "p*Atom(1/2) + (1 - p)*Atom(1)"),
            "B(1) == E_pos(1 - l)",
            "refuted",
        ),
        (TYPES, "B(1) == E_pos(1 - l)", "refuted"),
        (ABILITIES, "B(1) < oo", "refuted"),
        (ABILITIES, "B(0) == 0", "proved"),
        (TYPES, "continuous(c)", "proved"),
        (TYPES.replace("t - l", "t - l + 1"), "continuous(c)", "refuted"),
        (LINE + ORDERED + 'both = "E_pos_a(l^2) + E_pos_b(l^2) < oo"', "G(0) < 0", "refuted"),
        (LINE + ORDERED + FINITE_MEANS, "increasing(G)", "proved"),
        (LINE + ORDERED, "increasing(G)", "refuted"),
        (LINE + SPREAD, "forall t > 0: P(abs(l) >= t) <= 1/t^2", "proved"),
        (LINE + SPREAD, "forall t < 0: P(abs(l) >= -t) <= 1/t", "refuted"),
        ('[traits]\nk = "Uniform(1, 3)"', "E(k) <= 1", "refuted"),
        ('[traits]\nk = "Uniform(-1, 3)"', "E(k*l) == E(l)", "proved"),
        ('cost = "k*(t - l)"\n[traits]\nk = "Uniform(0, 3)"', "outcome_monotonic", "proved"),
    ],
)
def test_the_verdict(keys, conclusion, word):
    assert result(keys, conclusion).verdict.word == word


@pytest.mark.parametrize(
    ("keys", "conclusion", "gloss"),
    [
        (CUT, "E_pos(l) >= 1/2", "there are positives"),
        (LINE, "B(0) < oo", "c is bounded"),
        ('[traits]\nk = "any"\n[a]\ncost = "k*c(l, t)"', "B_a(1) < oo", "c is bounded"),
    ],
)
def test_a_proof_names_what_it_takes_for_granted(keys, conclusion, gloss):
    assert gloss in rests_on(result(keys, conclusion))


@pytest.mark.parametrize(
    ("keys", "conclusion", "model"),
    [
        ("", "E(l) <= 1", 'scores = [300, 850]\npopulation = "Atom(400)"\nrate = "1/2"'),
        ('rate = "any"', "base_rate > 0", CUT + 'population = "Atom(1/4)"'),
        ('[traits]\nk = "any"', "E(k) <= 1", 'population = "Atom(1)"\n[traits]\nk = "Atom(2)"'),
        (
            "",
            "P(c(l, 1) <= 1)*P(c(l, 1) > 1) == 0 or Var(l) > 0",
            'population = "Atom(1/2)"\ncost = "k*(t - l)"\n[traits]\nk = "Uniform(1, 3)"',
        ),
    ],
)
def test_a_model_outside_the_claims_class_does_not_refute_it(keys, conclusion, model):
    assert result(keys, conclusion, model).verdict.word == "vacuous"


@pytest.mark.parametrize(
    ("keys", "conclusion", "cause"),
    [
        (TYPES, "tau_star <= 1", "depends on the trait k"),
        (TYPES, "c(1/2, 1) <= 1", "depends on the trait k"),
        (TYPES, "E(1 if l > tau_star else 0) <= 1", "depends on the trait k"),
        (TYPES, "forall t in [0, 1]: c(1/2, t) <= 1 implies U(t) > 0", "depends on the trait k"),
        ('cost = "k*(t - l)"\n[traits]\nk = "Normal(1, 1)"', "B(1) >= 0", "never be negative"),
        (OWN_TYPES, "forall 0 < l < t <= 1: c_b(l, t) <= c_a(l, t)", "different laws"),
        (TYPES.replace("any", "Cdf(0 if k < -1 else 1)"), "B(1) >= 0", "never be negative"),
        ('[traits]\nk = "Density(exp(-(k - l)^2))"', "E(k) > 0", "unknown name l"),
        (
            'define = ["pay(x) = c(x, 1)"]\n' + TYPES,
            "P(forall 0 < x < 1: pay(x) <= 1) > 0",
            "depends on the trait k",
        ),
        (LINE, "forall hi <= t <= lo: B(t) < 0", "range is empty"),
        (LINE, "B(hi) >= 0", "outside the span"),
        ("scores = [850, 300]", "1 > 0", "lower end comes first"),
        ("scores = [0]", "1 > 0", "give the two ends"),
        (THREE, "G(1) >= 0", "groups are low, mid, high"),
        ("", "forall group(g): B_g(1) >= 0", "lists no groups"),
        ("[groups.all]\n[groups.some]", "1 > 0", "two meanings"),
        ('[groups."in work"]\n[groups.other]', "1 > 0", "only letters"),
        (CUT + 'positives = "Uniform(0, 1)"', "E_pos(l) > 0", "where the rate is 0"),
    ],
)
def test_the_claim_is_refused(keys, conclusion, cause):
    with pytest.raises(InputError, match=cause):
        result(keys, conclusion)


def test_a_models_one_law_for_a_trait_is_every_groups():
    claim = '[a]\ntraits = { k = "any" }\n[b]\ntraits = { k = "any" }'
    model = '[traits]\nk = "Uniform(0, 1/2)"\n[a]\npopulation = "Atom(1)"\n[b]\npopulation = "same"'
    assert result(claim, "E_a(k) == 1/4", model).verdict.word == "proved"
