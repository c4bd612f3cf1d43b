"""Statements about transcendental models, for all thresholds."""

import pytest

from tests.evaluate.balls.asking import decide
from tests.evaluate.drawing import STANDARD_PAIR, given
from verify._core.evidence import Fails, Flaw, Holds, Undecided
from verify._core.terms import Num
from verify._core.tree import instantiate, leading_variables
from verify._evaluate import balls
from verify._inspect.flaws import flaw

NORMALS = {"a": {"population": "Normal(0.6, 0.2)"}, "b": {"population": "Normal(0.4, 0.2)"}}
BETAS = {"a": {"population": "Beta(3/2, 1/2)"}, "b": {"population": "Beta(1/2, 1/2)"}}
SWAPPED = {"a": NORMALS["b"], "b": NORMALS["a"]}


def assert_decides(model, text, truth):
    decision = decide(model, text)
    assert isinstance(decision, Holds if truth else Fails), decision
    statement = model.lowered(text)
    if not truth:
        assert set(decision.at) == set(leading_variables(statement)) or " and " in text
        instance = instantiate(statement, decision.at)
        assert isinstance(balls.decide(instance, model.claim.model), Fails)
    return decision


@pytest.mark.parametrize(
    ("cost", "truths"),
    [
        ("exp(3*(t - l)) - 1", "TTTT"),
        ("(t - l)^(7/3)", "TTTT"),
        ("(t - l)^pi", "TTTT"),
        ("(t - l)^0.999", "TTTF"),
        ("sqrt(t - l)", "TTTF"),
        ("log(t/l)", "TTTT"),
        ("1/l^2 - 1/t^2", "TTTT"),
        ("log(1 + t - l) + (t - l)^2", "TTTT"),
        ("erf(t - l)", "TTTF"),
        ("1/10^9 + exp(t) - exp(l)", "TTFT"),
        ("min(exp(t - l) - 1, 1/2)", "FFTF"),
        ("sqrt(l)*(t - l)", "FTTF"),
        ("sqrt(t - l)*(1 if t < 3/4 else 2)", "TTFF"),
        ("(exp(t) - exp(l))*(2 if l == 1/2 else 1)", "FTFT"),
    ],
)
def test_cost_conditions(cost, truths):
    names = ["cost_falls_with_l", "cost_rises_with_t", "continuous(c)", "likelihood_condition"]
    for name, truth in zip(names, truths, strict=True):
        assert_decides(given(cost), name, truth == "T")


@pytest.mark.parametrize("laws", [NORMALS, BETAS])
@pytest.mark.parametrize(
    "text",
    [
        "disadvantaged_in_features",
        "second_order_dominance",
        "likelihood_ratio_order",
        "hazard_rate_order",
        "atomless and full_support",
        "forall 0 < t <= 1: G(t) > 0",
        "increasing(G)",
        "convex(B_a)",
        "quasiconcave(U)",
        "forall 0 <= t <= 1: U(t) <= U(tau_star)",
        "forall 0 <= t <= 1: nash(t) iff tau_N <= t <= tau_star",
        "forall 0 <= t < u <= 1: U(t) != U(u) implies B(t) != B(u)",
    ],
)
def test_the_theorems_hold_in_smooth_models(laws, text):
    assert_decides(given("exp(3*t) - exp(3*l)", **laws), text, True)


@pytest.mark.parametrize(
    "text",
    [
        "disadvantaged_in_features",
        "second_order_dominance",
        "likelihood_ratio_order",
        "nondecreasing(G)",
        "concave(B_a)",
        "nondecreasing(U)",
        "forall 0 <= t <= 1: U(t) < U(tau_star)",
        "forall 0 <= t <= 1: B(t) > 0",
        "forall 0 <= t <= 1: nash(t) iff tau_N <= t < tau_star",
    ],
)
def test_false_statements_get_a_witness(text):
    assert_decides(given("exp(3*(t - l)) - 1", **SWAPPED), text, False)


@pytest.mark.parametrize(("q", "grows"), [("1/2", False), ("0.999", False), ("1.001", True)])
def test_the_gap_grows_with_a_power_cost_from_one_on(q, grows):
    decision = assert_decides(given(f"(t - l)^({q})", **STANDARD_PAIR), "increasing(G)", grows)
    assert grows or all(isinstance(each, Num) for each in decision.at.values())


def test_means_are_monotone_person_by_person():
    model = given("3*sqrt(t - l)", "Beta(5/2, 1/2)")
    assert_decides(model, "increasing(B)", True)
    assert_decides(model, "nonincreasing(S)", True)
    assert_decides(model, "nondecreasing(S)", False)


def test_the_gap_follows_dominance_where_integrals_have_no_formula():
    assert_decides(given("(t - l)^(3/2)", **BETAS), "increasing(G)", True)
    assert_decides(given("(t - l)^(3/2)", **SWAPPED), "nonincreasing(G)", True)
    assert_decides(given("(t - l)^(3/2)", **SWAPPED), "nondecreasing(G)", False)
    assert isinstance(decide(given("(t - l)^(1/3)", **NORMALS), "increasing(G)", quick=True), Fails)


def test_two_infinite_burdens_are_equal():
    text = "forall 0 <= t < u <= 1: U(t) != U(u) implies B(t) != B(u)"
    assert_decides(given("1/l^2 - 1/t^2"), text, False)


def test_sums_of_infinities_are_not_read_as_differences():
    model = given(define=["f(t) = oo if t > 1/2 else t", "g(t) = oo if t > 1/2 else 0"])
    assert_decides(model, "exists 0 <= t < u <= 1: f(u) + g(t) <= f(t) + g(u)", True)


@pytest.mark.parametrize("rest", ["1 + x", "exp(x)", "x - 1/2"])
def test_a_root_whose_equation_may_lose_it_in_the_limit(rest):
    model = given(define=[f"f(t) = sup(0 <= x <= 1: x == 0 or t*log(x) + {rest} < 0)"])
    assert_decides(model, "continuous(f)", True)


def test_jumps_at_atoms():
    model = given("exp(4*(t - l)) - 1", "1/2*Normal(0.5, 0.2) + 1/2*Atom(2/5)")
    for text, truth in [("continuous(B)", True), ("continuous(U)", False), ("atomless", False)]:
        assert_decides(model, text, truth)


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("forall 0 < x < 1: sin(x) < x", True),
        ("forall 0 < x < 1: sin(x) > x - x^3/6", True),
        ("forall 0 < x < 1: sin(x) > x - x^3/6.0001", False),
        ("forall 0 < x < 1: 1 + cos(2*pi*x) > 0", False),
        ("forall 0 < x < 1: 1 + cos(2*pi*x) >= 0", True),
        ("forall x > 0: log(x) <= x - 1", True),
        ("forall x < 0: exp(x) > 1 + x", True),
        ("forall x > 0: exp(x) > x^3", False),
        ("forall 0 < x < 1: 1 - 2*exp(-10^12*(x - 0.31)^2) > 0", False),
        ("forall 0 < x < 1: exists 0 < z < 1: z*exp(z) == x", True),
    ],
)
def test_plain_inequalities(text, truth):
    assert_decides(given(), text, truth)


def test_multiplying_out_powers_draws_on_the_budget():
    model = given("(t - l)/(l + 1/977)^60", "Beta(60, 60)")
    assert decide(model, "B(1/2) > 0", quick=True) == Undecided("it takes too many steps")


def test_an_undecided_statement_is_sampled():
    held = decide(given(), "forall 0 < x <= 1: x*sin(1/x) < 1/(1 + x^2) + sin(1/x)^2", quick=True)
    assert isinstance(held, Undecided) and held.samples > 10
    assert_decides(given(), "forall 0 < x <= 1: sin(1/x) > -1/2", False)


@pytest.mark.parametrize(
    ("keys", "word"),
    [
        ({"cost": "log(t - l)"}, "negative"),
        ({"cost": "sin(4*(t - l))^2"}, "fall"),
        ({"cost": "sqrt(t - l - 1/4)"}, "value"),
        ({"population": "Density(cos(2*l))"}, "negative"),
        ({"population": "Density(1/l)"}, "Density"),
        ({"population": "Density(1/sin(l))"}, "Density"),
        ({"population": "Cdf(sin(2*l)/sin(2))"}, "Cdf"),
        ({"population": "Cdf(exp(l - 1))"}, "Cdf"),
        ({"rate": "exp(l - 1/2)"}, "rate"),
    ],
)
def test_models_outside_the_class(keys, word):
    found = flaw(given(**keys).claim.model)
    assert isinstance(found, Flaw) and word in found.cause


@pytest.mark.parametrize(
    "keys",
    [
        {"cost": "1/(1 - t) - 1/(1 - l)", "population": "Density(l^(-99/100))"},
        {"cost": "(t - l)^(3/7)*exp(t)", "population": "Density(abs(sin(4*pi*l)))"},
        {"cost": "log(t/l)", "population": "Density(-log(1 - l))"},
        {"cost": "1 - exp(-5*(t - l))", "population": "Cdf(sin(pi*l/2))"},
        {"cost": "erf(t - l)", "population": "Cdf((1 - exp(-3*l))/(1 - exp(-3)))"},
        {"cost": "sqrt(t^2 - l^2)", "population": "Cdf(1 - (1 - l^(3/7))^(5/2))"},
        {"cost": "t*log(t/l) - t + l", "population": "Cdf(l*(1 - log(l)))"},
    ],
)
def test_models_in_the_class(keys):
    assert flaw(given(**keys).claim.model) is None
