"""A failure is shown by the comparisons that cause it."""

import pytest

from tests.evaluate.drawing import STANDARD_PAIR, given
from verify._core.build import num
from verify._core.evidence import Fails, NoValue
from verify._inspect.explain import explain


def failure(model, text, **at):
    return explain("claim", model.lowered(text), model.claim.model, Fails(at))


def sides(found):
    return [(each.left_value.exact, each.right_value.exact, each.holds) for each in found.readings]


def test_the_two_numbers_that_break_a_conclusion():
    model = given("1/2 + t - l", **STANDARD_PAIR)
    found = failure(model, "increasing(G)", t=num(1, 2), u=num(1))
    assert sides(found) == [(num(17, 192), num(1, 12), False)]
    assert found.exactly


def test_an_implication_shows_its_premise():
    text = "forall 0 <= t <= 1, 0 <= u <= 1: U(t) < U(u) implies B(t) < B(u)"
    found = failure(given("4*(t - l)"), text, t=num(1), u=num(3, 4))
    assert sides(found) == [(num(11, 16), num(3, 4), True), (num(4, 3), num(9, 16), False)]


@pytest.mark.parametrize(
    ("text", "truths"),
    [
        ("E(l) < 1 and E(l) > 1 and E(l) > 2", [False]),
        ("E(l) > 1 or E(l) > 2", [False, False]),
        ("not (E(l) > 1 or E(l) < 1)", [True]),
        ("E(l) < 1 iff E(l) > 1", [True, False]),
        ("E(l) < 1 implies forall 0 <= t <= 1: B(t) < 1/10", [True, False]),
        ("not (exists 0 <= t <= 1: B(t) > 1/10)", [True]),
    ],
)
def test_only_the_parts_that_matter_are_shown(text, truths):
    assert [each.holds for each in failure(given(), text).readings] == truths


def test_variables_that_the_witness_leaves_out_are_filled_in():
    found = failure(given("4*(t - l)"), "nondecreasing(U)", t=num(3, 4))
    assert found.at["t"] == num(3, 4) and found.at["u"].value > num(3, 4).value


def test_close_sides_get_enough_digits_to_differ():
    [reading] = failure(given(), "exp(1) + 1/10^25 <= exp(1)").readings
    assert reading.right_value.upper < reading.left_value.lower


def test_an_undefined_side_is_marked():
    [reading] = failure(given(population="Atom(1)"), "E(l)/(1 - base_rate) >= 0").readings
    assert isinstance(reading.right_value, NoValue)


@pytest.mark.parametrize(
    ("keys", "text", "across"),
    [
        ({"population": "Atom(2/5)"}, "atomless", ["F_all(0.399999)", "F_all(2/5)"]),
        ({"cost": "1/2 + t - l"}, "continuous(c)", ["c(1/2, 1/2)", "c(1/2, 0.500001)"]),
        (
            {"cost": "(1/l - 1/t)*(2 if l < 1/3 else 1)"},
            "continuous(c)",
            ["c(0.333332, 1/2)", "c(1/3, 1/2)"],
        ),
        (
            {"cost": "5*(t - l)*exp(t)", "population": "Atom(2/5)"},
            "continuous(U)",
            ["U(0.51902)", "U(0.519022)"],
        ),
        (
            {"define": ["f(x) = x^(1/9) + (1/10^8 if x > 1/2 else 0)"]},
            "continuous(f)",
            ["f(1/2)", "f(0.500001)"],
        ),
    ],
)
def test_a_jump_is_shown_by_the_values_across_it(keys, text, across):
    model = given(**keys)
    [reading] = failure(model, text).readings
    for found, side in zip((reading.left_value, reading.right_value), across, strict=True):
        expected = model.value(side)
        assert found.lower <= expected.upper and expected.lower <= found.upper


def test_a_point_where_the_statement_holds_is_refused():
    with pytest.raises(ValueError, match="not certainly false"):
        failure(given("4*(t - l)"), "nondecreasing(U)", t=num(1, 2), u=num(3, 4))
