import pytest

from tests.evaluate.drawing import STANDARD_PAIR, given
from verify._core.build import num
from verify._core.evidence import Fails, Holds, Undecided
from verify._core.terms import Num
from verify._core.tree import instantiate
from verify._evaluate import decide, exact
from verify._language import with_values

TWO_ATOMS = {"cost": "4*(t - l)", "population": "1/2*Atom(1/4) + 1/2*Atom(1)"}
CUBIC = {"cost": "3*(t - l) + 5*(t^3 - l^3)", "population": "Beta(2, 2)"}
STEP = {"cost": "4*(t - l) if t < 3/4 else 8*(t - l)"}
KINKED = {"cost": "max(2*(t - l), 6*(t - l) - 1)"}
DIFFERS = "forall 0 <= t < u <= 1: U(t) != U(u) implies {0}(t) != {0}(u)"
ATTAINED = "exists 0 <= t <= 1: forall 0 <= u <= 1: U(u) <= U(t)"
FALLS_TO = "sup(0 <= w <= 1: forall 0 <= x < z <= w: (x - {0})^2 > (z - {0})^2)"
BENT = "(forall 0 <= x < z < w <= 1: (w - x)*({0}*z^2) <= (w - z)*({0}*x^2) + (z - x)*({0}*w^2))"
TOUCHING = {
    "a": {"positives": "Beta(2, 2)"},
    "b": {"positives": "Cdf(3*l^2 - 2*l^3 + l^2*(1 - l)^2*(l^2 - 1/2)^2)"},
}


@pytest.mark.parametrize(
    ("keys", "text", "truth"),
    [
        (STANDARD_PAIR, "increasing(G)", True),
        ({"cost": "1/l^2 - 1/t^2"}, "forall 0 < t < u <= 1: F(0)*(B(t) - B(u)) <= 0", False),
        (STANDARD_PAIR, "forall 1 >= z > x >= 0: G(z) - G(x) > 0", True),
        (STANDARD_PAIR, "forall 0 <= t < u <= 1: G(u) - G(t) <= 4/27*(u - t)", True),
        (STANDARD_PAIR, "forall 0 <= t < u <= 1: G(u) - G(t) <= (u - t)/7", False),
        (STANDARD_PAIR, "hazard_rate_order and likelihood_ratio_order", True),
        ({**STANDARD_PAIR, "cost": "1/10^6 + t - l"}, "increasing(G)", False),
        (TOUCHING, "first_order_dominance and increasing(G)", True),
        (TOUCHING, "disadvantaged_in_features", False),
        (TWO_ATOMS, DIFFERS.format("B"), True),
        (TWO_ATOMS, DIFFERS.format("S"), False),
        (TWO_ATOMS, "nondecreasing(F) and convex(B)", True),
        (TWO_ATOMS, "increasing(F)", False),
        (TWO_ATOMS, "atomless", False),
        (TWO_ATOMS, "convex(F)", False),
        (CUBIC, "quasiconcave(U) and " + DIFFERS.format("S"), True),
        (CUBIC, "forall 0 <= t <= 1: nash(t) iff tau_N <= t <= tau_star", True),
        (CUBIC, "forall 0 <= t <= 1: nash(t) iff tau_N < t <= tau_star", False),
        (CUBIC, "forall 0 <= t <= 1: U(t) <= U(tau_star)", True),
        (CUBIC, "forall 0 <= t <= 1: U(t) < U(tau_star)", False),
        (CUBIC, "forall 0 < t <= 1: B(t) == -integral(diff(c(x, t), x)*F(x), x, 0, t)", True),
        (CUBIC, ATTAINED, True),
        (CUBIC, "continuous(U)", True),
        (STEP, ATTAINED, False),
        (STEP, "outcome_monotonic and likelihood_condition", True),
        (STEP, "continuous(c)", False),
        (STEP, "exists 0 <= t <= 1: U(t) >= 3/4", False),
        (STEP, "exists 0 <= t <= 1: U(t) >= 3/4 - 1/10^20", True),
        (KINKED, "outcome_monotonic and likelihood_condition and continuous(c)", True),
        (KINKED, "forall 0 < l < t < u <= 1: diff(c(l, u), l) >= diff(c(l, t), l)", False),
        (KINKED, "forall 0 < l < t < u <= 1: diff(c(l, u), l) < diff(c(l, t), l)", False),
        ({"cost": "1/2 + t - l"}, "continuous(c)", False),
        ({"cost": "t - l + (1 if l == 1/2 else 0)"}, "cost_falls_with_l", False),
        ({"cost": "2*(t - l) - (t - l)^2"}, "outcome_monotonic", True),
        ({"cost": "min(t - l, 1/2) + max(t, 3/4) - max(l, 3/4)"}, "cost_rises_with_t", False),
        ({"cost": "min(t - l, 1/2) + max(t - l - 1/2, 0)"}, "cost_rises_with_t", True),
        ({"cost": "t - l + (1/(1 - t) if t < 1 else oo)"}, "cost_falls_with_l", False),
        ({"cost": "1/l - 1/t"}, "outcome_monotonic and continuous(c)", True),
        ({"cost": "sqrt(t - l)"}, "outcome_monotonic and continuous(c)", True),
        ({"cost": "sqrt(t - l)"}, "likelihood_condition", False),
        ({"cost": "1/l^2 - 1/t^2"}, DIFFERS.format("B"), False),
        ({"cost": "1/l^2 - 1/t^2"}, "nondecreasing(B)", True),
        ({"cost": "1/l^2 - 1/t^2"}, "forall 0 <= t < u <= 1: B(u) - B(t) >= 0", False),
        ({}, "forall 0 <= t <= 1: B(t)/B(t) == 1", False),
        ({}, "forall 0 <= t <= 1: not (B(t)/B(t) != 1)", True),
        ({}, "forall 0 <= t < u < v <= 1: (v - t)*B(u) < (v - u)*B(t) + (u - t)*B(v)", True),
        ({}, "forall 0 <= t <= 1, 0 <= u <= 1: B((t + u)/2) <= (B(t) + B(u))/2", True),
        ({}, "forall 0 <= x < z <= 1: E(1 if x < l <= z else 0) == z - x", True),
        ({}, f"forall 0 <= t < u <= 1: {FALLS_TO.format('t')} < {FALLS_TO.format('u')}", True),
        ({}, f"forall -1 <= t < u <= 0: {BENT.format('u')} implies {BENT.format('t')}", False),
        ({}, "forall x > 0: exists z > 0: z*z == x", True),
        ({}, "forall x > 0, z > 0: x*x + z*z >= 2*x*z", True),
        ({}, "forall x > 0, z > 0: x*x + z*z > 2*x*z", False),
        (
            {},
            "forall 0 < x < 3, 0 < z < 3: (x == 1 or x == 2) and (z == x or z == 2) implies x <= z",
            True,
        ),
        (
            {},
            "forall 0 < x < 3, 0 < z < 3: (x == 1 or x == 2) and (z == 1 or z == 2) implies x <= z",
            False,
        ),
    ],
)
def test_decisions(keys, text, truth):
    drawn = given(**keys)
    statement = drawn.lowered(text)
    decision = exact.decide(statement, drawn.afresh())
    if truth:
        assert decision == Holds()
    else:
        assert isinstance(decision, Fails)
        assert exact.decide(instantiate(statement, decision.at), drawn.afresh()) == Fails()


def test_a_witness_is_as_plain_as_can_be():
    drawn = given("1/2 + t - l", **STANDARD_PAIR)
    assert decide(drawn.lowered("increasing(G)"), drawn.afresh()).at == {
        "t": num(1, 2),
        "u": num(1),
    }


def test_a_quick_witness_is_rational_unless_it_is_a_tie():
    drawn = given("(t - l)*(2 - (t - l))", **STANDARD_PAIR)
    at = decide(drawn.lowered("increasing(G)"), drawn.afresh(), quick=True).at
    assert [type(value) for value in at.values()] == [Num, Num]


def test_what_is_too_hard_is_sampled():
    drawn = given(**CUBIC)
    text = "forall 0 < t < u < v <= 1: U(t)*U(u) + U(t*v) {} U(v)/2 + U(u/2)*U(t + u - t*u)"
    held = exact.decide(drawn.lowered(text.format("> -1 +")), drawn.afresh(), quick=True)
    assert isinstance(held, Undecided)
    assert held.samples >= 10
    assert isinstance(
        exact.decide(drawn.lowered(text.format("<")), drawn.afresh(), quick=True), Fails
    )


def test_remembered_decisions_tell_parameters_apart():
    drawn = given("t - l + k", population="Beta(1, p)", parameters=["k >= 0", "p > 0"])
    statements = [drawn.lowered(text) for text in ("continuous(c)", "base_rate == 1/2")]
    for k, p in [("0", "1"), ("1", "1"), ("0", "2")]:
        model = with_values(drawn.claim, {"k": k, "p": p}).model
        assert [decide(each, model) == Holds() for each in statements] == [k == "0", p == "1"]
