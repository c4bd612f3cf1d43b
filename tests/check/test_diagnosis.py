"""What `check` adds when a table breaks a claim."""

import re
from fractions import Fraction as Q
from random import Random

import pandas as pd
import pytest

import verify
from verify._check.claim import can_elaborate, check, elaborate
from verify._check.settings import Settings
from verify._report import as_json, terminal

pytestmark = pytest.mark.filterwarnings("ignore:.*doesn't rise")


def model(rows, cost="t - l", **keys):
    frame = pd.DataFrame(rows, columns=["score", "label", "group"])
    return verify.Model(data=frame, cost=cost, a={"name": "x"}, b={"name": "y"}, **keys)


def diagnosed(claim, data):
    claim = verify.load(claim) if isinstance(claim, str) else claim
    result = check(claim.on(data)._claim, Settings())
    assert can_elaborate(result)
    return elaborate(result, Settings())


def said(result):
    return " ".join(terminal.as_text(result).split())


def people(x, y, copies):
    """Each group has two negatives at the bottom, and positives at these scores."""
    rows = [(s, 0, g) for s in (1, 2) for g in "xy"]
    rows += [(s, 1, g) for g, scores in (("x", x), ("y", y)) for s in scores]
    return [(s + Q(k, copies), label, g) for s, label, g in rows for k in range(copies)]


@pytest.mark.parametrize("copies", [1, 50], ids=["few scores", "many scores"])
@pytest.mark.parametrize(
    ("cost", "weaker"), [("t - l", "theorem-4-1-weak"), ("sqrt(t - l)", "theorem-4-1-sign")]
)
def test_ties_below_the_lowest_positive_lead_to_the_weak_form(cost, weaker, copies):
    result = diagnosed("theorem-4-1", model(people([4, 5, 6], [3, 4, 5], copies), cost))
    [breach] = result.diagnosis.breaches
    # The lowest score is outside the open range, and has one person of each group.
    assert (breach.worst.upper, breach.share) == (0, Q(4 * copies - 2, 10 * copies))
    assert result.verdict.word == "vacuous"
    assert f"{weaker} applies" in terminal.line(result, 0).plain
    assert "dominance fails only where its sides are equal" in said(result)


@pytest.mark.parametrize("copies", [1, 50], ids=["few scores", "many scores"])
def test_a_crossing_is_given_by_its_size_and_its_people(copies):
    result = diagnosed("theorem-4-1-weak", model(people([3, 4, 8], [5, 6, 7], copies)))
    [breach] = result.diagnosis.breaches
    assert (breach.worst.lower, breach.is_exact) == (Q(2, 3), True)
    assert breach.share == Q(4 * copies - 1, 10 * copies)
    assert re.search(r"fails by 0.667 at worst, at the scores of [\d.]+% of the", said(result))
    assert "No weaker result applies" in said(result)
    entry = as_json.claim_entry(result)["diagnosis"]
    assert entry["weaker"] == {"theorem-4-1-sign": False}
    assert entry["breaches"][0]["worst"]["exact"] == "2/3"


def test_an_assumption_about_two_scores_is_measured_at_some_of_them():
    claim = verify.Claim(assume={"order": "hazard_rate_order"}, conclude={"gap": "G(hi) >= 0"})
    result = diagnosed(claim, model(people([3, 4, 8], [5, 6, 7], 1)))
    [breach] = result.diagnosis.breaches
    assert (breach.worst.lower, breach.is_exact) == (Q(2, 3), False)
    assert "at the worst of the scores tried" in said(result)


def noisy(rate):
    draw = Random(0)
    scores = [draw.randrange(3000, 8500) / 10 for _ in range(2000)]
    return [(s, int(draw.random() < rate((s - 300) / 550)), draw.choice("xy")) for s in scores]


@pytest.mark.parametrize(("better", "rate"), [("higher", lambda x: x), ("lower", lambda x: 1 - x)])
def test_the_step_that_is_named_for_a_wiggle_makes_the_theorem_hold(better, rate):
    data = model(noisy(rate), "(t - l)/50", better=better)
    result = diagnosed("theorem-3-1", data)
    [step] = re.findall(r"score_step = ([\d.]+) it never falls", said(result))
    rounded = verify.load("theorem-3-1").on(data.replace(score_step=step))
    assert (result.verdict.word, check(rounded._claim, Settings()).verdict.word) == (
        "refuted",
        "proved",
    )


def test_a_falling_outcome_names_the_key_that_turns_the_scores_round():
    [warning] = model(noisy(lambda x: 1 - x)).warnings
    assert 'set better = "lower"' in warning
    assert model(noisy(lambda x: 1 - x), better="lower").warnings == ()


def test_a_weaker_result_must_be_in_the_library():
    with pytest.raises(verify.InputError, match="Did you mean theorem-4-1-weak"):
        verify.Claim(conclude={"it": "1 > 0"}, hints={"weaker": ["theorem-4-1-week"]})
