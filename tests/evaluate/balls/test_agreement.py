"""Random models: balls against exact arithmetic, and one precision against another."""

from random import Random

import pytest

from tests.evaluate.balls.asking import decide, value
from tests.evaluate.drawing import TWELFTHS, draw, given
from verify._core.evidence import Fails, Holds, Undecided, Value
from verify._core.tree import instantiate
from verify._evaluate import exact

STATEMENTS = [
    "cost_falls_with_l",
    "likelihood_condition",
    "continuous(c)",
    "continuous(B)",
    "first_order_dominance",
    "second_order_dominance",
    "likelihood_ratio_order",
    "increasing(G)",
    "convex(B_a)",
    "forall 0 < t <= 1: G(t) > 0",
]
COSTS = ["exp(3*(t - l)) - 1", "3*(t - l)^(2/3)", "2*log(t/l)", "1/4 + 5*(t^(3/2) - l^(3/2))"]
LAWS = ["Normal(0.3, 0.1)", "Beta(1/3, 5/2)", "1/2*Beta(7/2, 2/3) + 1/2*Atom(1/3)", "Cdf(l^(2/3))"]


@pytest.mark.parametrize("seed", range(12))
def test_values_agree_with_exact_arithmetic(seed):
    drawn, random = draw(seed), Random(seed)
    texts = [f"{name}({random.choice(TWELFTHS)})" for name in ("B", "U", "S_a", "G'", "U_a'")]
    for text in [*texts, "tau_star", "tau_N_a"]:
        ours, theirs = value(drawn, text), exact.value(drawn.lowered(text), drawn.afresh())
        assert type(ours) is type(theirs), text
        if isinstance(ours, Value):
            assert ours.lower <= theirs.upper and theirs.lower <= ours.upper, text


@pytest.mark.parametrize("seed", range(12))
def test_decisions_agree_with_exact_arithmetic(seed):
    drawn, compared = draw(seed), 0
    for text in Random(seed).sample(STATEMENTS, 4):
        statement = drawn.lowered(text)
        ours, theirs = decide(drawn, text, quick=True), exact.decide(statement, drawn.afresh())
        if not isinstance(ours, Undecided) and not isinstance(theirs, Undecided):
            compared += 1
            assert isinstance(ours, Holds) == isinstance(theirs, Holds), text
        if isinstance(ours, Fails):
            assert not isinstance(
                exact.decide(instantiate(statement, ours.at), drawn.afresh()), Holds
            )
    assert compared >= 3


@pytest.mark.parametrize("seed", range(8))
def test_a_finer_enclosure_overlaps_a_coarser_one(seed):
    random = Random(seed)
    model, t = given(random.choice(COSTS), random.choice(LAWS)), random.choice(TWELFTHS[5:-1])
    for name in ("B", "U", "S", "B'"):
        coarse, fine = (value(model, f"{name}({t})", digits) for digits in (6, 40))
        assert coarse.lower <= fine.upper and fine.lower <= coarse.upper
        assert (fine.upper - fine.lower) * 10**40 <= abs(fine.upper)


@pytest.mark.parametrize("text", ["B(450)", "U(500)", "S(500)", "B'(425)", "tau_star", "tau_N"])
def test_tables_agree_with_exact_arithmetic(text, table):
    model = table("(t - l)/100")
    ours, theirs = value(model, text), exact.value(model.lowered(text), model.afresh())
    assert ours.exact == theirs.exact is not None


def test_a_table_with_a_transcendental_cost(table):
    model = table("log(1 + (t - l)/100)/log(2)")
    assert value(model, "E(1 if c(l, 500) == 1 else 0)").exact == model.lowered("3/10")
    for text, truth in [("nondecreasing(B)", True), ("nondecreasing(U)", False)]:
        assert isinstance(decide(model, text), Holds if truth else Fails)
    assert isinstance(decide(model, "forall lo <= t <= hi: U(t) <= U(tau_star)"), Holds)


def test_a_table_whose_slope_has_a_denominator_for_each_row(tmp_path):
    path = tmp_path / "scores.csv"
    rows = [f"{300 + 7 * i},0.5,{1 + i % 3}\n" for i in range(20)]
    path.write_text("".join(["score,label,weight\n", *rows]))
    # From 420 on, the least slope of B is 0.0684, just before the last score.
    for slope, truth in [("0.068", True), ("0.069", False)]:
        model = given("sqrt(t - l)", data=str(path), define=[f"net(t) = B(t) - {slope}*t"])
        decision = decide(model, "forall 420 <= t < u <= hi: net(t) < net(u)")
        assert isinstance(decision, Holds if truth else Fails)


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "scores.csv"
    path.write_text("score,label,weight\n300,0,2\n400,0.25,3\n500,0.75,2\n650,0.8,1\n800,1,2\n")
    return lambda cost: given(cost, data=str(path))
