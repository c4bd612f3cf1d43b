import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verify._core.errors import InputError
from verify._core.evidence import Holds
from verify._evaluate import decide
from verify._inspect.flaws import flaw
from verify._language import expression, from_document
from verify.strategies import costs, dominated_pairs, populations

quick = settings(max_examples=15, derandomize=True, database=None, deadline=None)


def holds(statement, **document):
    claim = from_document({"cost": "t - l", **document})
    assert flaw(claim.model) is None
    return isinstance(decide(expression(claim, statement), claim.model), Holds)


@pytest.mark.parametrize(
    ("options", "statement"),
    [
        ({"outcome_monotonic": False}, "nondecreasing(B)"),
        ({}, "outcome_monotonic"),
        ({"continuous": True}, "continuous(c)"),
        ({"likelihood_condition": True}, "likelihood_condition"),
    ],
)
@quick
@given(data=st.data())
def test_costs_meet_what_is_asked(options, statement, data):
    cost = data.draw(costs(**options).filter(lambda text: "sqrt" not in text))
    assert holds(statement, cost=cost, population="Uniform(0, 1)")


@quick
@given(populations(atomless=True), populations(full_support=True))
def test_populations_meet_what_is_asked(smooth, everywhere):
    assert holds("atomless", population=smooth)
    assert holds("full_support", population=everywhere)


@pytest.mark.parametrize(
    ("order", "among", "statement"),
    [
        ("strict", "positives", "disadvantaged_in_features"),
        ("weak", "positives", "first_order_dominance"),
        ("second order", "positives", "second_order_dominance"),
        ("likelihood ratio", "positives", "likelihood_ratio_order"),
        ("strict", "everyone", "forall 0 < x < 1: F_all_b(x) > F_all_a(x)"),
        ("second order", "everyone", "forall 0 < x <= 1: E_b(max(x - l, 0)) >= E_a(max(x - l, 0))"),
    ],
)
@quick
@given(data=st.data())
def test_pairs_are_in_their_order(order, among, statement, data):
    a, b = data.draw(dominated_pairs(order=order, among=among))
    assert holds(statement, a={"population": a}, b={"population": b})


@pytest.mark.parametrize("scores", [(300, 850), (0, "oo"), ("-oo", 1), ("-oo", "oo")])
@settings(quick, max_examples=4)
@given(data=st.data())
def test_the_guarantees_hold_on_other_scales(scores, data):
    cost = data.draw(costs(scores=scores).filter(lambda text: "sqrt" not in text))
    a, b = data.draw(dominated_pairs(scores=scores))
    spread = data.draw(populations(full_support=True, scores=scores))
    keys = {"scores": scores, "rate": "1"}
    pair = {"a": {"positives": a}, "b": {"positives": b}}
    assert holds("disadvantaged_in_features", **keys, **pair)
    assert holds("full_support and outcome_monotonic", **keys, cost=cost, population=spread)


def test_an_unknown_order_is_refused_at_once():
    with pytest.raises(InputError, match="'second order'"):
        dominated_pairs(order="second")
