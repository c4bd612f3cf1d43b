from verify._check.settings import Settings
from verify._check.why import why
from verify._language import load


def test_positivity_needs_no_likelihood_condition_and_growth_needs_everything():
    needs = why(load("theorem-4-1"), Settings()).needs
    answers = {(each.conclusion, each.assumption): each.answer for each in needs}
    assert answers.pop(("positive", "likelihood")) == "not needed"
    assert answers.pop(("positive", "no_jumps")) == "not needed"
    assert len(answers) == 6
    assert set(answers.values()) == {"needed"}


def test_continuity_repairs_the_printed_theorem():
    repairs = why(load("theorem-4-1-printed"), Settings()).repairs
    assert (repairs[0].conditions, repairs[0].result.verdict.word) == (("continuous(c)",), "proved")
    assert all("continuous(c)" not in each.conditions for each in repairs[1:])
