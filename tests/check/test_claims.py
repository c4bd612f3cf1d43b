import tomllib
from dataclasses import replace
from fractions import Fraction

import pytest

from verify._check import all_models, inquiry
from verify._check.batch import check_all
from verify._check.claim import check
from verify._check.proving import DisagreementError
from verify._check.settings import CAMPAIGN, Settings
from verify._core.build import neg
from verify._core.errors import InputError
from verify._core.evidence import Coverage, Proof, Step
from verify._core.model import Function
from verify._core.terms import Apply, Var
from verify._core.verdict import Exhibited, Impossible
from verify._language import applied, dump, load, loads, with_values
from verify._search import Findings

QUICK = Settings(examples=30, jobs=1)
PAIR = '[a]\npopulation = "Density(2*l)"\n[b]\npopulation = "Uniform(0, 1)"\n'
GROWS = '[conclude]\ngrows = "increasing(G)"\n'
FEE = 'cost = "1/2 + t - l"\n' + PAIR


def verdict(text):
    return check(loads(text), QUICK).verdict


def replayed(result):
    found = result.verdict.counterexample
    text = dump(result.claim, found.model, found.failure)
    again = check(loads(text), QUICK)
    assert again.claim.is_one_model
    assert (again.verdict.word, again.outcome) == ("refuted", "expected")
    return tomllib.loads(text)


def test_one_model_is_decided_for_all_thresholds():
    assert verdict('cost = "t - l"\n' + PAIR + GROWS).word == "proved"
    assert verdict('cost = "1/10^6 + t - l"\n' + PAIR + GROWS).word == "refuted"


def test_a_counterexample_keeps_the_claim_and_fills_every_blank():
    text = """parameters = ["0 < k < 2"]
functions = ["phi(x)"]
define = ["H(t) = phi(G(t))"]
rate = "any"
[b]
cost = "k*c(l, t)"
[conclude]
x = "forall 0 <= t <= 1: H(t) >= 0"
"""
    saved, given = replayed(check(loads(text), QUICK)), tomllib.loads(text)
    assert all(saved[key] == given[key] for key in ("parameters", "define", "conclude"))
    assert saved["b"]["cost"] == "k*c(l, t)"
    assert saved["functions"][0].startswith("phi(x) = ")
    assert {"share", "population"} <= saved["a"].keys()


@pytest.mark.parametrize(
    ("extra", "at", "why"),
    [
        ("", 't = "1/4", u = "1/2"', "grows is true there"),
        ("", 't = "1", u = "1/2"', "grows is true there"),
        ("", 't = "1/0"', "not a finite number"),
        (
            '[assume]\nsmooth = "continuous(c)"\n',
            't = "1/2", u = "1"',
            "breaks the assumption smooth",
        ),
    ],
)
def test_a_false_witness_is_bad_input(extra, at, why):
    with pytest.raises(InputError, match=why):
        verdict(f'{FEE}{extra}{GROWS}[witness]\nconclusion = "grows"\nat = {{ {at} }}')


def test_what_a_witness_leaves_out_is_decided_again():
    head = 'parameters = ["fee >= 0"]\ncost = "fee + t - l"\n' + PAIR + GROWS
    found = verdict(head + '[witness]\nconclusion = "grows"\nat = { t = "3/4" }').counterexample
    assert found.failure.at["t"].value == Fraction(3, 4) < found.failure.at["u"].value
    with pytest.raises(InputError, match="range"):
        verdict(head + '[witness]\nconclusion = "grows"\nat = { fee = -1 }')


def test_a_campaign_that_ends_at_once_leaves_the_verdict(monkeypatch):
    stopped = Findings(None, None, Coverage(), "a worker died")
    monkeypatch.setattr("verify._check.campaign.campaign", lambda *_: stopped)
    claim = loads('[conclude]\nx = "B(1) >= 0"')
    [result] = check_all([claim], replace(QUICK, examples=CAMPAIGN))
    assert result.verdict.word == "proved"
    assert result.warnings == ("the campaign ended early: a worker died",)


def test_a_model_outside_a_theorem_says_where_and_what_holds_anyway():
    found = check(applied(load("theorem-4-1"), loads(FEE)), QUICK).verdict
    assert [each.name for each in found.evidence] == ["no_jumps"]
    assert found.anyway["positive"] is True
    assert set(found.anyway["grows"].at) == {"t", "u"}


def test_a_failing_given_part_makes_an_open_claim_vacuous():
    found = check(
        applied(load("theorem-4-1"), loads('cost = "(t - l)*(2 - t + l)"')), QUICK
    ).verdict
    assert [each.name for each in found.evidence] == ["likelihood"]


def test_a_claims_given_keys_become_assumptions_about_the_model():
    def word(b, kappa="2"):
        model = loads(f'cost = "t - l"\n[a]\npopulation = "Beta(2, 2)"\n[b]\n{b}')
        claim = with_values(applied(load("theorem-4-2"), model), {"kappa": kappa})
        return check(claim, QUICK).verdict.word

    assert word('population = "Beta(2, 2)"\ncost = "2*(t - l)"') == "proved"
    assert word('population = "Beta(2, 2)"\ncost = "2*(t - l)"', kappa="3") == "vacuous"
    assert word('population = "Beta(2, 3)"\ncost = "2*(t - l)"') == "vacuous"


def test_a_premise_that_never_held_is_not_tested(monkeypatch):
    text = '[conclude]\nx = "forall 0 <= t <= 1: B(t) < 0 implies U(t) > 2"'
    assert "premise was never seen" in check(loads(text), QUICK).warnings[0]
    monkeypatch.setattr("verify._prove.prove", lambda *_: {})
    assert "premise" in verdict(text).reason


def test_a_proof_of_a_false_claim_is_an_internal_error(monkeypatch):
    bogus = Proof("x", (Step("wish", ("it is so",)),), ())
    monkeypatch.setattr(inquiry, "quick_proofs", lambda claim: {"x": bogus})

    class BlindAtFirst(inquiry.Search):
        def draw(self, examples, most=0):
            if self.seed:
                return super().draw(examples, most)
            self.ledger.findings = inquiry.Findings(example=self.claim.model)
            return self.ledger.findings

    with pytest.raises(DisagreementError, match=r"(?s)it is so.*\[witness\]"):
        all_models.check_all_models(loads('[conclude]\nx = "B(1) < 0"'), QUICK, BlindAtFirst)


def test_a_claim_that_a_model_exists():
    some = 'models = "some"\n[conclude]\nx = "{}"'
    result = check(loads(some.format("G(1) < G(1/2)")), QUICK)
    assert isinstance(result.verdict, Exhibited)
    again = loads(dump(result.claim, result.verdict.model, None))
    assert again.is_one_model
    assert isinstance(check(again, QUICK).verdict, Exhibited)
    assert isinstance(verdict(some.format("B(1) < B(1/2)")), Impossible)


@pytest.mark.parametrize(("sign", "exists"), [("<", True), (">", False)])
def test_a_claim_that_a_feature_space_exists(sign, exists):
    found = verdict(f'models = "some"\nfeatures = "any"\n[conclude]\nx = "U(1/2) {sign} 1"')
    assert isinstance(found, Exhibited) == exists


@pytest.mark.parametrize(
    "text",
    [
        'rate = "any"\n[a]\nrate = "l"\n[b]\nrate = "l/2"\n[conclude]\nx = "G(1) == 0"',
        '[a]\n[b]\n[conclude]\nx = "share_a > 1/2"',
    ],
)
def test_a_counterexample_replays_with_a_blank_that_is_unused_or_named(text):
    replayed(check(loads(text), QUICK))


def test_a_function_that_was_built_on_another_is_saved_written_out():
    claim = loads('functions = ["g(x)", "h(x, z)"]')
    x, z = Var("x"), Var("z")
    functions = {"g": Function(("x",), neg(x)), "h": Function(("x", "z"), Apply("g", (z,)))}
    saved = tomllib.loads(dump(claim, replace(claim.model, functions=functions), None))
    assert saved["functions"] == ["g(x) = -x", "h(x, z) = -z"]


def test_each_conclusion_gets_its_own_verdict():
    [result] = check_all(
        [loads('[conclude]\nno = "increasing(B)"\nyes = "nondecreasing(B)"')], QUICK
    )
    assert result.conclusions == {"no": "refuted", "yes": "proved"}


def test_a_family_reports_where_it_holds():
    [result] = check_all(
        [loads('parameters = ["q > 0"]\ncost = "(t - l)^q"\n' + PAIR + GROWS)], QUICK
    )
    [holding] = result.holds_for
    assert (holding.lower.lower, holding.lower_closed, holding.upper.upper) == (
        1,
        True,
        float("inf"),
    )


SPACE = """[features]
likelihoods = [0.25, 0.5, 0.75]
costs = [[0, 0.5, 2], [0, 0, {}], [0, 0, 0]]
accepts = [false, true, false]
"""


def test_a_finite_feature_space():
    def lemma(cost):
        return check(applied(load("lemma-3-1"), loads(SPACE.format(cost))), QUICK).verdict

    assert lemma(1).word == "proved"
    [broken] = lemma(3).evidence
    assert {name: point.value for name, point in broken.at.items()} == {"x": 1, "w": 2, "z": 3}


def test_an_unknown_feature_space_may_have_a_single_point():
    claim = 'features = "any"\n[conclude]\nx = "exists feature(x), feature(z): x != z"'
    assert len(verdict(claim).counterexample.model.features.likelihoods) == 1


def test_the_other_blanks_are_searched_beside_an_unknown_feature_space():
    claim = 'features = "any"\nparameters = ["0 < p < 1"]\n[conclude]\nx = "p < 3/4"'
    assert verdict(claim).word == "refuted"


@pytest.mark.parametrize("at", ["", "at = {x = 2}"])
def test_a_witness_may_leave_its_feature_space_to_be_found(at):
    claim = 'features = "any"\n[conclude]\nlow = "forall feature(x): likelihood(x) < 1/2"\n'
    assert verdict(f'{claim}[witness]\nconclusion = "low"\n{at}').word == "refuted"


def test_a_rate_is_of_a_likelihood_and_a_move_is_between_points():
    concluding = SPACE.format(1) + '[conclude]\nx = "{}"'
    assert verdict(concluding.format("E(rate(l)) == base_rate")).word == "proved"
    with pytest.raises(InputError, match="number from 1 to 3"):
        loads(concluding.format("move(0, 1) >= 0"))


def test_an_unknown_feature_space_is_refuted_by_a_finite_one():
    assert not any(replayed(check(load("lemma-3-1-printed"), QUICK))["features"]["accepts"])


def test_a_threshold_beyond_the_data_is_bad_input(tmp_path):
    (tmp_path / "scores.csv").write_text("score,label\n300,0\n850,1\n")
    head = 'data = "scores.csv"\ncost = "t - l"\n[conclude]\nx = '
    for text in (
        "forall 0 < t <= 1: B(t) >= 0",
        "F(1/2) > 0",
        "forall lo <= t <= hi: B(t + 1) >= 0",
    ):
        with pytest.raises(InputError, match="300 to 850"):
            check(loads(f'{head}"{text}"', file=str(tmp_path / "claim.toml")), QUICK)
