"""What formulas mean, read off their values in small models."""

from fractions import Fraction

import pytest

from verify._core.errors import InputError
from verify._core.evidence import Holds, NoValue
from verify._core.tree import free
from verify._evaluate import decide, value
from verify._language import expression, loads

ONE_GROUP = 'cost = "4*(t - l)"\npopulation = "Uniform(0, 1)"\n'
TWO_GROUPS = """cost = "t - l"
[a]
population = "Atom(1/2)"
share = 0.25
[b]
population = "Atom(1/4)"
cost = "2*c(l, t)"
"""


def found(text, model=ONE_GROUP):
    claim = loads(model)
    return value(expression(claim, text), claim.model)


def number(text, model=ONE_GROUP):
    return found(text, model).exact.value


def holds(text, model=ONE_GROUP):
    claim = loads(model)
    return isinstance(decide(expression(claim, text), claim.model), Holds)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-2^2", "-4"),
        ("2^3^2", "512"),
        ("2**-1", "1/2"),
        ("1 - 2 - 3", "-4"),
        ("12/2/3", "2"),
        ("0.1 + .2 + 1e-1", "2/5"),
        ("3 × 2 · 2 − 1", "11"),
        ("1 + 1 if 1 ≥ 2 else 3 if 1 ≠ 2 else 4", "3"),
        ("min(3, 1, 2)", "1"),
        ("P(l > 1/4)", "3/4"),
        ("P_pos(l <= 1/2)", "1/4"),
        ("E_neg(l)", "1/3"),
        ("E(y*l)", "1/3"),
        ("E((l - base_rate)^2)", "1/12"),
        ("B''(1/2)", "4"),
        ("integral(F(x), x, 0, 1)", "1/3"),
        ("maximum(0 <= t <= 1: U(t))", "3/4"),
        ("minimum(0 < t <= 1: B(t))", "0"),
        ("argmax(0 <= t <= 1: U(t))", "3/4"),
        ("argmin(0 <= t <= 1: U(t))", "0"),
        ("argmax(0 <= t <= 1: (1 - t)*t^2/t)", "1/2"),
        ("iterate(F, 1/2, 2)", "1/16"),
    ],
)
def test_value(text, expected):
    assert number(text) == Fraction(expected)


@pytest.mark.parametrize(
    "text", ["1/0", "oo - oo", "0*(1/0)", "B(2*tau_star)", "U(2*tau_star)", "c(1/2, 2*tau_star)"]
)
def test_undefined(text):
    assert isinstance(found(text), NoValue)
    assert not holds(f"{text} != 5")
    assert holds(f"not {text} == 5")


@pytest.mark.parametrize(
    "text",
    [
        "1 > 2 implies 1 > 2 implies 1 > 2",
        "not 1 > 2 and 1 < 2",
        "1 < 2 or 1 > 2 and 1 > 2",
        "1 > 2 and 1 < 2 iff 1 > 2",
        "not forall 0 < x < 1: x < 1/2 or 1 > 2",
        "forall 0 < l < 1: F(l) < 1",
        "forall 0 <= x <= 1: diff(abs(x - 1/2), x) != 0",
        "forall 0 <= x <= 1: exists 0 < z < 2: abs(diff(abs(x - 1/2), x)) == z",
        "exists 0 <= x <= 1: diff(abs(x - 1/2), x) > 5 or x == 1/2",
    ],
)
def test_true_statement(text):
    assert holds(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("E(l)", "5/16"),
        ("E(c(l, 1))", "5/4"),
        ("B(1)", "11/10"),
        ("c(1/4, 1)", "3/4"),
        ("c_b(1/4, 1)", "3/2"),
        ("E_b(l - base_rate)", "-1/16"),
        ("E_neg(l)", "13/44"),
    ],
)
def test_pooling(text, expected):
    assert number(text, TWO_GROUPS) == Fraction(expected)


def test_a_cost_inside_a_mean_is_the_persons_own_through_a_definition():
    model = 'define = ["pay(x) = c(x, 1)", "M = E(pay(l))"]\n' + TWO_GROUPS
    assert [number(each, model) for each in ("M", "M_a", "pay(1/4)")] == [1.25, 0.5, 0.75]


def test_built_ins_never_see_the_claims_names():
    model = 'define = ["hi = 1/2", "benefit = 7"]\n' + ONE_GROUP
    assert number("tau_star", model) == Fraction(3, 4)
    assert number("hi", model) == Fraction(1, 2)
    assert "hides the built-in hi" in loads(model).warnings[0]


def test_a_newer_built_in_yields_to_a_variable():
    assert not holds("forall 0 < benefit < 3: benefit == 1")
    assert holds("forall 0 < x < benefit: x < 2", "benefit = 2\n" + ONE_GROUP)


def test_an_outcome_that_cannot_happen_does_not_count():
    assert number("E(1/y)", 'cost = "t - l"\npopulation = "Atom(1)"') == 1
    assert isinstance(found("E(1/y)"), NoValue)


def test_payoffs_move_every_measure():
    model = "benefit = 2\nfalse_positive_penalty = 2\nfalse_negative_penalty = 3\n" + ONE_GROUP
    assert number("tau_0", model) == Fraction(2, 5)
    assert (
        number("tau_star", model) == number("argmax(0 <= t <= 1: U(t))", model) == Fraction(9, 10)
    )
    assert number("U(9/10)", model) == 1 - 2 * Fraction(9, 50) - 3 * Fraction(2, 25)
    assert number("S(0)", model) == 2
    assert number("tau_N", model) == Fraction(13, 20)


@pytest.mark.parametrize(
    ("keys", "text"),
    [
        ('rate = "l^2"\ncost = "rate(t) - rate(l)"', "c(1/2, 1) == 3/4"),
        ('rate = "2*l/3"\ncost = "tau_0*(t - l)"', "c(1/2, 1) == 3/8"),
        ('rate = "l^2"\nfunctions = ["phi(x) = rate(x)"]', "phi(1/2) == 1/4"),
        ('benefit = "2*false_negative_penalty"\nfalse_negative_penalty = 3', "benefit == 6"),
        ('[a]\nrate = "rate_b(l)/2"\n[b]\nrate = "l^2"', "rate_a(1/2) == 1/8"),
        ('rate = "l^2"\n[a]\nrate = "rate(l)/2"', "rate_a(1/2) == 1/8"),
    ],
)
def test_a_part_of_the_model_sees_the_payoffs_and_rates_that_are_given(keys, text):
    assert holds(text, keys)


def test_a_parameters_range_sees_the_payoffs_that_are_given():
    ranges = loads('parameters = ["s > tau_0"]\nfalse_positive_penalty = 3').ranges
    assert ranges == loads('parameters = ["s > 3/4"]').ranges


def test_a_rate_changes_the_positives_and_tau_0():
    model = 'rate = "l^2"\n' + ONE_GROUP
    assert number("base_rate", model) == Fraction(1, 3)
    assert number("F(1/2)", model) == Fraction(1, 8)
    assert holds("tau_0^2 == 1/2", model)


@pytest.mark.parametrize(
    ("key", "same", "differs"), [("population", "F_all", "F"), ("positives", "F", "F_all")]
)
def test_same_names_the_law_that_is_shared_when_rates_differ(key, same, differs):
    model = f'cost = "t - l"\n[a]\npopulation = "Beta(3, 1)"\n[b]\n{key} = "same"\nrate = "l^2"'
    assert number(f"{same}_a(1/2) - {same}_b(1/2)", model) == 0
    assert number(f"{differs}_a(1/2) - {differs}_b(1/2)", model) != 0


def test_the_orders_are_ever_weaker():
    orders = [
        "likelihood_ratio_order",
        "hazard_rate_order",
        "first_order_dominance",
        "second_order_dominance",
    ]

    def met(a, b):
        laws = (
            " + ".join(f"{w}/{sum(ws)}*Atom({i}/4)" for i, w in enumerate(ws, 1)) for ws in (a, b)
        )
        model = 'cost = "t - l"\n[a]\npositives = "{}"\n[b]\npositives = "{}"'.format(*laws)
        return [holds(each, model) for each in orders]

    assert met((1, 2, 3), (3, 2, 1)) == [True, True, True, True]
    assert met((2, 1, 7), (4, 4, 2)) == [False, True, True, True]
    assert met((1, 6, 3), (6, 1, 3)) == [False, False, True, True]
    assert met((0, 1, 0), (1, 0, 1)) == [False, False, False, True]


GAP = 'define = ["gap(g, h, t) = B_g(t) - B_h(t)"]\n'


def test_a_and_b_are_groups_where_one_is_wanted():
    assert number("gap(b, a, 1)", GAP + TWO_GROUPS) == 1
    assert number("sum(group(g), g != a: share_g)", TWO_GROUPS) == Fraction(3, 4)
    assert number("K", 'define = ["K = maximum(group(g), g != b: B_g(1))"]\n' + TWO_GROUPS) == 0.5
    assert free(expression(loads(GAP + TWO_GROUPS), "B(a) + b")) == {"a", "b"}


def test_a_forall_over_groups_covers_every_value_of_a_trait():
    model = TWO_GROUPS.replace('"t - l"', '"k*(t - l)"') + '[traits]\nk = "Uniform(1, 3)"'
    assert holds("forall group(g): c_g(1/2, 1) > 1/2", model)
    # It is the nearest forall, so the negation is about some value, and not about each.
    assert holds("forall 1/2 < t <= 1: not (forall group(g): c_g(1/2, t) > 2*(t - 1/2))", model)


@pytest.mark.parametrize(
    ("model", "body"),
    [
        ('scores = [0, "oo"]\npopulation = "Density(1/(1 + l)^2)"', "l"),
        ('population = "Atom(1)"\n[traits]\nk = "Density(1/k^2 if k > 1 else 0)"', "k"),
    ],
)
def test_the_two_outcomes_do_not_cancel_infinite_parts(model, body):
    model = f'rate = "1/2"\n{model}'
    assert isinstance(found(f"E({body}*(2*y - 1))", model), NoValue)
    assert holds(f"E({body} - y) == oo", model)
    assert number(f"E(min({body}, 1)*(2*y - 1))", model) == 0


def test_a_definition_that_the_file_does_not_use_may_have_a_trait():
    model = 'define = ["pay(x) = c(x, 1)"]\n' + ONE_GROUP.replace("4*", "k*")
    model += '[traits]\nk = "Uniform(1, 3)"'
    assert number("E(pay(l))", model) == 1
    with pytest.raises(InputError, match="depends on the trait k"):
        number("pay(0)", model)
