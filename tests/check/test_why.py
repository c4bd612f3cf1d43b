import pytest

from verify._check.batch import check_all
from verify._check.proving import DisagreementError
from verify._check.repairs import _conditions, _is_refuted
from verify._check.settings import Settings
from verify._check.why import explanations, why
from verify._core.evidence import Coverage, Proof
from verify._core.verdict import Proved, Repair, Result, Tested
from verify._language import from_document, load, loads


@pytest.fixture(scope="module")
def theorem():
    return why(load("theorem-4-1"), Settings())


def test_positivity_needs_no_likelihood_condition_and_growth_needs_everything(theorem):
    needs = theorem.needs
    answers = {(each.conclusion, each.assumption): each.answer for each in needs}
    assert answers.pop(("positive", "likelihood")) == "not needed"
    assert answers.pop(("positive", "no_jumps")) == "not needed"
    assert len(answers) == 6
    assert set(answers.values()) == {"needed"}


def test_a_proof_serves_for_what_it_does_not_use_and_a_counterexample_wherever_it_applies(theorem):
    without = {(each.conclusion, each.assumption): each.without for each in theorem.needs}
    assert without["positive", "likelihood"].proofs[0] is theorem.result.proofs[0]
    first, second = (without[name, "dominance"] for name in ("positive", "grows"))
    assert first.verdict.counterexample.model == second.verdict.counterexample.model
    assert (second.verdict.counterexample.failure.name, second.coverage.drawn) == ("grows", 0)


def test_a_counterexample_is_not_reused_for_a_conclusion_that_it_meets():
    text = """
    parameters = ["k"]
    assume = { small = "abs(k) < 1" }
    conclude = { below = "k < 2", above = "k > -2", square = "k^2 >= 0" }
    """
    needs = why(loads(text), Settings()).needs
    assert [each.answer for each in needs] == ["needed", "needed", "not needed"]
    values = [each.without.verdict.counterexample.model.values["k"].value for each in needs[:2]]
    assert values[0] >= 2 and values[1] <= -2


def test_claims_that_are_explained_together_get_their_own_answers():
    text = 'parameters = ["k"]\nassume = {{ big = "k > 1" }}\nconclude = {{ it = "{}" }}'
    claims = [loads(text.format(each)) for each in ("k > 0", "k^2 >= 0", "k > 2")]
    found = explanations(list(check_all(claims, Settings())), Settings())
    assert [[x.answer for x in each.needs] for each in found] == [["needed"], ["not needed"], []]


def test_continuity_repairs_the_printed_theorem():
    repairs = why(load("theorem-4-1-printed"), Settings()).repairs
    assert (repairs[0].conditions, repairs[0].result.verdict.word) == (("continuous(c)",), "proved")
    assert all("continuous(c)" not in each.conditions for each in repairs[1:])


def _on_costs(conclusion, **more):
    document = {"assume": {"monotonic": "outcome_monotonic"}, "conclude": {"it": conclusion}}
    return from_document({**document, **more}, file="claim.toml")


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_counterexample_serves_another_claim_that_drops_the_same_assumption(jobs):
    claims = [
        _on_costs("c(1/2, 1) > 0"),
        _on_costs("k*c(1/2, 1) + 0*E(l) > 0", parameters=["k > 0"]),
        _on_costs("c(1/2, 1) > 0", cost="k*(t - l)", parameters=["k >= 0"]),
    ]
    settings = Settings(jobs=jobs)
    found = explanations(list(check_all(claims, settings)), settings, briefly=True)
    assert [each.needs[0].answer for each in found] == ["needed"] * 3
    drawn = [each.needs[0].without.coverage.drawn for each in found]
    assert sorted(map(bool, drawn[:2])) == [False, True]
    given = found[2].needs[0].without.verdict.counterexample.model
    assert given.costs == claims[2].model.costs


def test_a_report_stops_at_the_first_kind_of_repair_that_is_proved():
    [result] = check_all([load("theorem-4-1-printed")], Settings())
    [found] = explanations([result], Settings(), briefly=True)
    assert [each.conditions for each in found.repairs] == [("continuous(c)",)]


def test_no_condition_on_a_given_cost_is_tried_as_a_repair():
    given = _conditions(_on_costs("B(1) > 1/2", cost="t - l"))
    assert given == ["atomless", "full_support"]
    with_parameter = _on_costs("B(1) > 1/2", cost="k*(t - l)", parameters=["k > 0"])
    assert "c(tau_0, hi) >= benefit" in _conditions(with_parameter)


def test_a_tested_repair_is_withdrawn_when_a_later_counterexample_meets_it():
    [refuted] = check_all([_on_costs("c(1/2, 1) > 1")], Settings())
    tested = Repair(("atomless",), Result(refuted.claim, Tested(Coverage()), {"it": "tested"}))
    assert _is_refuted(tested, {"atomless", "full_support"}, refuted)
    assert not _is_refuted(tested, {"full_support"}, refuted)
    proved = Result(refuted.claim, Proved((Proof("it", (), ()),), None), {"it": "proved"})
    with pytest.raises(DisagreementError):
        _is_refuted(Repair(("atomless",), proved), {"atomless"}, refuted)
