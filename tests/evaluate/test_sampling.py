"""The sampler, on each of the two interpreters."""

import pytest

from tests.evaluate.drawing import given
from verify._core.shapes.goals import refutations
from verify._evaluate import balls, exact
from verify._evaluate.balls.budget import allowing
from verify._evaluate.balls.interpreter import BallInterpreter
from verify._evaluate.exact.witnesses import ExactSampler

MODEL = given(population="1/2*Atom(5/17) + 1/2*Uniform(0, 1)")


@pytest.fixture(params=["exact", "balls"])
def sampled(request):
    def search(text):
        statement, model = MODEL.lowered(text), MODEL.claim.model
        [goal] = refutations(statement)
        if request.param == "exact":
            return ExactSampler(exact.setting_of(model), statement, 200).search(goal)
        with allowing(20_000):
            return balls._BallSampler(BallInterpreter.of(model), statement, 200).search(goal)

    return search


@pytest.mark.parametrize(
    "text",
    [
        "forall 0 <= t <= 1: P(l <= t) != 1/2 + 5/34",
        "forall 0 < t < 1: t*t > 1/10^12",
        "forall 10 < k < 20: k*k < 300",
        "forall k > 3: k*k < 20",
        "forall 1/3 < t < u < 1/3 + 1/1000: t*u < 1/9",
    ],
)
def test_it_tries_break_points_ends_and_ranges_off_the_span(sampled, text):
    assert isinstance(sampled(text), dict)


def test_it_counts_only_points_in_range(sampled):
    assert sampled("forall 0 < t < u <= 1: F(t) < F(u)") > 20
    assert sampled("forall 0 < t < 1: t*t > 2 implies F(t) < 0") == 0
