"""The way through large tables, against the interpreters on small ones."""

from fractions import Fraction as Q
from math import isclose, sqrt
from random import Random

import pytest

from tests.evaluate.drawing import given
from verify import _evaluate
from verify._core.evidence import Fails, Holds, Undecided, Value
from verify._core.terms import Exists, Forall, Mean, Term
from verify._core.tree import free, instantiate, walk
from verify._evaluate import balls, decide, exact, submodels, tabular, value, where
from verify._inspect.curves import curve
from verify._semantics.budget import Unsupported

COSTS = [
    "(t - l)/3",
    "(t - l)^2/5",
    "sqrt(t - l)/2",
    "(t^2 - l^2)/50",
    "2*(sqrt(t) - sqrt(l))",
    "1/2 + (t - l)/6",
    "(t - l)/6 if t - l < 3 else t - l",
    "min((t - l)/2, 1)",
    "(t - l)/(l - 1)",
]
ASKED = [
    "quasiconcave(U)",
    "nondecreasing(U)",
    "nondecreasing(B)",
    "increasing(B_b)",
    "increasing(G)",
    "nondecreasing(G)",
    "forall lo < t <= hi: G(t) > 0",
    "forall 2 <= t <= hi: G(t) >= -1/5",
    "forall lo <= t <= hi: U(t) <= U(tau_star_a)",
    "forall lo <= t < u <= hi: U(t) != U(u) implies B(t) != B(u)",
    "disadvantaged_in_features",
    "first_order_dominance",
    "exists lo <= t <= hi: U_a(t) == U_b(t)",
    "argmax(lo <= t <= hi: U(t))",
    "argmin(lo < t < hi: abs(U_a(t) - U_b(t)))",
    "maximum(lo <= t <= hi: F_a(t) - F_b(t))",
    "minimum(3 < t <= hi: U(t))",
    "sup(lo <= t <= hi: nash(t))",
    "tau_N",
    "G(7/2)",
]


def model(folder, rows, cost, /, **b):
    path = folder / "scores.csv"
    path.write_text("\n".join(["score,label,group,weight", *(",".join(map(str, x)) for x in rows)]))
    return given(cost, data=str(path), a={"name": "x"}, b={"name": "y", **b})


def drawn_rows(random):
    if random.random() < 0.4:  # The outcome rises with the score, and y is at a disadvantage.
        return [(s, Q(s, 10), g, s if g == "x" else 1) for s in range(1, 10, 2) for g in "xy"]
    rows = [(1, random.randint(0, 1), "y", 1), (9, 1, "x", 1), (random.randint(1, 9), 1, "y", 1)]
    for score in random.choices(range(1, 10), k=6):
        rows.append((score, int(random.random() < score / 9), random.choice("xy"), 1))
    return rows


def answer(node, world):
    return value(node, world) if isinstance(node, Term) else decide(node, world)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("cost", COSTS)
def test_it_agrees_with_the_interpreters(tmp_path, monkeypatch, cost, seed):
    random = Random(f"{cost}{seed}")
    own = random.choice([{}, {}, {"cost": "2*c(l, t)"}, {"cost": "c(l, t)"}])
    drawn = model(tmp_path, drawn_rows(random), cost, **own)
    for text in ASKED:
        node = drawn.lowered(text)
        monkeypatch.setattr(submodels, "MANY_SCORES", 0)
        monkeypatch.setattr(_evaluate, "_decide_once", _evaluate._decide)
        ours = answer(node, drawn.afresh())
        monkeypatch.setattr(submodels, "MANY_SCORES", 100)
        if isinstance(ours, Fails) and ours.at:
            node = instantiate(node, ours.at)
        if not isinstance(theirs := answer(node, drawn.afresh()), Undecided):
            assert type(ours) is type(theirs), text
        if isinstance(theirs, Value):
            assert max(ours.lower, theirs.lower) <= min(ours.upper, theirs.upper), text


@pytest.fixture
def no_sweep_of_the_rows(monkeypatch):
    """The interpreters may answer about costs and constants, and no more."""

    def guarded(ask):
        def asked(node, world, **options):
            assert isinstance(node, Term) or not _has_rows_under_a_quantifier(node), node
            return ask(node, world, **options)

        return asked

    for module in (exact, balls):
        monkeypatch.setattr(module, "decide", guarded(module.decide))


def _has_rows_under_a_quantifier(node):
    quantifiers = (each for each in walk(node) if isinstance(each, Forall | Exists))
    return any(isinstance(x, Mean) and free(x) for each in quantifiers for x in walk(each))


ORDERED = [(Q(s, 600), Q(s, 600), g, s if g == "x" else 1) for s in range(1, 601) for g in "xy"]


@pytest.mark.parametrize(
    ("cost", "grows"),
    [
        ("4*(t - l)", Holds),
        ("8*(t - l)^2", Holds),
        ("2*sqrt(t - l)", Fails),
        ("4*(sqrt(t) - sqrt(l))", Holds),
        ("exp(3*(t - l)) - 1", Holds),
    ],
)
def test_the_main_theorems_are_decided_from_the_cost_s_shape(
    tmp_path, no_sweep_of_the_rows, cost, grows
):
    drawn = model(tmp_path, ORDERED, cost)
    for text in (
        "quasiconcave(U)",
        "forall lo <= t <= hi: U(t) <= U(tau_star)",
        "nondecreasing(B)",
        "forall lo <= t < u <= hi: U(t) != U(u) implies B(t) != B(u)",
        "forall lo < t <= hi: G(t) > 0",
    ):
        assert isinstance(decide(drawn.lowered(text), drawn.afresh()), Holds), text
    assert isinstance(decide(drawn.lowered("increasing(G)"), drawn.afresh()), grows)


@pytest.mark.parametrize(("level", "expected"), [("0", Holds), ("1/2", Fails)])
def test_a_gap_is_bounded_where_dominance_ends(tmp_path, no_sweep_of_the_rows, level, expected):
    drawn = model(tmp_path, [*ORDERED, (1, 1, "y", 10)], "2*sqrt(t - l)")
    statement = drawn.lowered(f"forall 1/2 <= t <= hi: G(t) > {level}")
    assert isinstance(decide(statement, drawn.afresh()), expected)


def test_values_sets_and_curves_agree_with_the_rows(tmp_path):
    random = Random(0)
    rows = [(s / 10**6, int(random.random() < s / 10**6), "xy"[s % 2], 1)
            for s in sorted(random.sample(range(10**6), 1500))]  # fmt: skip
    positives = [score for score, label, _, _ in rows if label]

    def burden(t):
        return sum(sqrt(max(t - score, 0)) for score in positives) / len(positives)

    drawn = model(tmp_path, rows, "sqrt(t - l)")
    assert isclose(drawn.value("B(3/4)").lower, burden(0.75), rel_tol=1e-12)
    [arc] = curve(drawn.lowered("B(t)"), "t", drawn.afresh())
    assert all(isclose(y, burden(x)) for x, y in list(zip(arc.xs, arc.ys, strict=True))[::40])
    [upper] = where(drawn.lowered("lo <= t <= hi and F(t) >= 1/2"), "t", drawn.afresh())
    assert (float(upper.lower.lower), upper.lower_closed) == (
        positives[(len(positives) - 1) // 2],
        True,
    )

    # The best threshold is just above the one that the last person to be rejected can reach.
    def right(first):
        return sum(label == (index >= first) for index, (_, label, _, _) in enumerate(rows))

    best = model(tmp_path, rows, "8*(t - l)^2").value("argmax(lo <= t <= hi: U(t))")
    reachable = [index for index, row in enumerate(rows) if row[0] + sqrt(1 / 8) < rows[-1][0]]
    last = max(reachable, key=lambda index: right(index + 1))
    assert isclose(best.lower, rows[last][0] + sqrt(1 / 8), rel_tol=1e-12)


def test_a_cost_that_is_level_at_the_benefit_is_declined(tmp_path):
    drawn = model(tmp_path, ORDERED, "min(4*(t - l), 1)")
    with pytest.raises(Unsupported):
        tabular.decide(drawn.lowered("quasiconcave(U)"), _evaluate.sample_of(drawn.afresh()))
