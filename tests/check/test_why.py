import pytest

from verify._check.batch import check_all
from verify._check.settings import Settings
from verify._check.why import explanations, why
from verify._language import load, loads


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
