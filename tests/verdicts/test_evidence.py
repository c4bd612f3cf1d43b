"""No verdict says more than its evidence does, and no evidence is thrown away."""

from pathlib import Path

import pytest

from verify._check import inquiry, replay
from verify._check.claim import check
from verify._check.settings import Settings
from verify._check.why import why
from verify._core.evidence import Coverage
from verify._core.terms import Num
from verify._core.verdict import Result, Tested
from verify._language import load, loads
from verify._report import terminal

QUICK = Settings(examples=20, jobs=1)
STEEP = 'parameters = ["k > 0"]\ncost = "k*(t - l)"\n'
UNDECIDED = '[assume]\nalways = "P(l < 1/4) == 0 or sin(1)^2 + cos(1)^2 == 1"\n'
NEVER_STARTS = '[conclude]\nit = "F(1/8) == 0"\n'


def passed_off_as_tested(claim):
    return Result(claim, Tested(Coverage()), {"it": "tested"})


def test_a_failure_at_an_algebraic_value_is_refuted(checked):
    result = checked(f'{STEEP}[conclude]\nit = "tau_star^2 != 3/4"')
    assert result.verdict.word == "refuted"
    assert not isinstance(result.verdict.counterexample.model.values["k"], Num)


def test_a_claim_that_is_false_in_closed_form_is_never_tested(checked, monkeypatch):
    for budget in "_SEARCHED", "_CANDIDATES", "_SHORT", "_LONG":
        monkeypatch.setattr(inquiry, budget, 0)
    verdict = checked(f'{STEEP}[conclude]\nit = "tau_star^2 != 3/4"').verdict
    assert (verdict.word, "false in closed form" in verdict.reason) == ("unknown", True)


def test_a_failure_behind_an_undecided_assumption_is_not_passed_over(checked):
    verdict = checked(UNDECIDED + NEVER_STARTS).verdict
    assert (verdict.word, "always could not be decided" in verdict.reason) == ("unknown", True)


def test_a_few_models_are_no_test_unless_there_are_no_more(monkeypatch):
    monkeypatch.setattr(inquiry, "quick_proofs", lambda _claim: {})
    monkeypatch.setattr(inquiry, "all_proofs", lambda _claim, _quick: {})
    text = 'parameters = ["k > 0"]\n[assume]\nfew = "%s"\n[conclude]\nit = "k < 9"'
    whole = check(loads(text % "k == 1 or k == 2"), Settings())
    assert (whole.verdict.word, whole.coverage.models) == ("tested", 2)
    part = check(loads(text % "k == 1 or (k < 9 and sin(k) == 1/3)"), Settings())
    assert (part.verdict.word, "too few" in part.verdict.reason) == ("unknown", True)


def test_a_proof_with_no_model_is_unknown_and_is_shown(checked):
    result = checked('[assume]\nrare = "E(l) == 1/pi"\n[conclude]\nit = "E(l) <= 1/pi"')
    assert result.verdict.word == "unknown"
    assert "Proof of it, using rare" in terminal.as_text(result)


def test_a_counterexample_that_does_not_replay_is_not_reported(checked, monkeypatch):
    text = '[conclude]\nit = "B(1) > 9"'
    assert checked(text).verdict.word == "refuted"
    dump = replay.dump
    monkeypatch.setattr(replay, "dump", lambda *found: dump(*found).replace("> 9", "> -9"))
    verdict = checked(text).verdict
    assert (verdict.word, "doesn't replay" in verdict.reason) == ("unknown", True)


def test_an_assumption_is_needed_only_if_the_counterexample_breaks_it():
    claim = loads(UNDECIDED + NEVER_STARTS)
    [need] = why(claim, QUICK, passed_off_as_tested(claim)).needs
    assert (need.without.verdict.word, need.answer) == ("refuted", "undecided")


def test_why_reports_a_counterexample_to_the_claim_itself():
    claim = loads('[assume]\nidle = "E(l) <= 1"\n[conclude]\nit = "E(l) < 1/2"')
    found = why(claim, QUICK, passed_off_as_tested(claim))
    assert (found.result.verdict.word, found.needs) == ("refuted", ())


def test_why_goes_on_past_an_assumption_that_keeps_a_formula_in_the_class():
    text = 'parameters = ["k"]\ncost = "k*(t - l)"\n[assume]\nsign = "k > 0"\ncap = "k < 5"\n'
    found = why(loads(text + '[conclude]\nit = "nondecreasing(B)"'), QUICK)
    assert [each.answer for each in found.needs] == ["undecided", "not needed"]


def test_a_repair_is_about_the_cost_that_the_claim_uses():
    found = why(loads('[b]\ncost = "any"\n[conclude]\nit = "c_b(1/4, 1) > c_b(1/2, 1)"'), QUICK)
    assert ("outcome_monotonic_b",) in [each.conditions for each in found.repairs]


def test_a_repair_holds_beyond_a_witnesss_values():
    text = (
        'parameters = ["k >= 0"]\n[conclude]\nit = "c(1/2, 1) > k"\n'
        '[witness]\nconclusion = "it"\nat = { k = "0" }'
    )
    found = why(loads(text), QUICK)
    assert (found.result.verdict.word, found.repairs) == ("refuted", ())


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).with_name("format-1").glob("*.toml")), ids=lambda p: p.stem
)
def test_a_file_of_format_1_keeps_its_verdict(path):
    claim = load(path)
    assert check(claim, Settings(jobs=1)).verdict.word == claim.expect
