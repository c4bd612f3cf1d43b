"""Random models: the evaluator against plain Python, against mpmath, and against itself."""

from fractions import Fraction as Q
from itertools import pairwise, product
from random import Random

import mpmath
import pytest

from tests.evaluate.drawing import TWELFTHS, draw
from verify._core.build import num
from verify._core.evidence import Fails, Holds
from verify._core.tree import instantiate, leading_variables, substitute
from verify._evaluate import exact, where
from verify._evaluate.exact import splines

MEASURES = {
    "F_a": (True, lambda l, t, cost: int(l <= t)),
    "B_a": (True, lambda l, t, cost: cost),
    "S_a": (True, lambda l, t, cost: max(1 - cost, 0)),
    "U_a": (False, lambda l, t, cost: l if cost <= 1 else 1 - l),
}
STATEMENTS = [
    "positive_cost",
    "cost_falls_with_l",
    "cost_rises_with_t",
    "likelihood_condition",
    "disadvantaged_in_features",
    "first_order_dominance",
    "second_order_dominance",
    "hazard_rate_order",
    "likelihood_ratio_order",
    "full_support",
    "increasing(G)",
    "nondecreasing(G)",
    "nonincreasing(S_a)",
    "convex(B_a)",
    "concave(F_b)",
    "quasiconcave(U_a)",
    "forall 0 < t <= 1: G(t) > 0",
    "forall 0 <= t <= 1: U_a(t) <= U_a(tau_star)",
    "forall 0 <= t <= 1: exists 0 <= u <= 1: U_b(u) > U_b(t)",
    "forall 0 <= t < u <= 1: U_a(t) != U_a(u) implies S_a(t) != S_a(u)",
    "forall 0 <= t < u <= 1: nash_a(t) and u <= tau_star implies nash_a(u)",
]


@pytest.mark.parametrize("seed", range(15))
def test_atoms_agree_with_plain_sums(seed):
    drawn = draw(seed, atomic=True)
    for (name, (positives, body)), t in product(MEASURES.items(), TWELFTHS):
        atoms = [(l, mass * (l if positives else 1)) for l, mass in drawn.laws["a"].atoms]
        total = sum(mass * body(l, t, drawn.cost(l, t)) for l, mass in atoms)
        assert drawn.value(f"{name}({t})").exact == num(total / sum(mass for _, mass in atoms))


@pytest.mark.parametrize("seed", range(8))
def test_densities_agree_with_mpmath(seed):
    drawn, t = draw(seed), Random(seed).choice(TWELFTHS[4:])
    law = drawn.laws["a"]
    cuts = [Q(top, 12) for top in range(13)]
    for start, stop in pairwise(TWELFTHS):
        grid = [start + (stop - start) * Q(step, 10**9) for step in (1, 10**9 // 2, 10**9 - 1)]
        for low, high in pairwise(grid):
            if (side := drawn.cost(low, t) <= 1) != (drawn.cost(high, t) <= 1):
                for _ in range(60):
                    middle = (low + high) / 2
                    same = (drawn.cost(middle, t) <= 1) == side
                    low, high = (middle, high) if same else (low, middle)
                cuts.append(low)

    def integral(function):
        def integrand(l):
            return float(law.density(Q(float(l))) * function(Q(float(l))))

        ends = sorted(map(float, cuts))
        smooth = float(mpmath.quad(integrand, ends, method="gauss-legendre", maxdegree=2))
        return smooth + float(sum(mass * function(l) for l, mass in law.atoms))

    for name, (positives, body) in MEASURES.items():
        total = integral(lambda l, p=positives, f=body: l**p * f(l, t, drawn.cost(l, t)))
        expected = total / integral(lambda l, p=positives: l**p)
        assert float(drawn.value(f"{name}({t})").lower) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("seed", range(12))
def test_a_function_of_the_threshold_agrees_with_its_values_one_by_one(seed):
    drawn = draw(seed, atomic=seed % 3 == 0)
    for name in ("G", "U_a", "S_b", "F_b"):
        for t in Random(seed).sample([*TWELFTHS, Q(5, 7), Q(10, 11)], 4):
            level = drawn.value(f"{name}({t})").exact
            statement = substitute(drawn.lowered(f"{name}(t) == v and 0 <= t <= 1"), {"v": level})
            assert any(
                each.lower.lower < t < each.upper.upper
                or (each.lower_closed and each.lower.lower == t)
                or (each.upper_closed and each.upper.upper == t)
                for each in where(statement, "t", drawn.afresh())
            ), (name, t)


@pytest.mark.parametrize("seed", range(10))
def test_decisions_agree_with_values_at_points(seed):
    drawn, random = draw(seed, atomic=seed % 4 == 0), Random(seed)
    near = [t + Q(side, 1000) for t in TWELFTHS[1:-1] for side in (-1, 1)]
    deciding, checking = drawn.afresh(), drawn.afresh()
    for text in STATEMENTS:
        statement = drawn.lowered(text)
        names = leading_variables(statement)
        decision = exact.decide(statement, deciding)
        if isinstance(decision, Fails):
            assert set(decision.at) == set(names), text
            at_witness = instantiate(statement, decision.at)
            assert isinstance(exact.decide(at_witness, checking, quick=True), Fails), text
            continue
        assert decision == Holds(), text
        points = sorted([*TWELFTHS, *near])
        for start in random.sample(range(len(points) - len(names) + 1), 8):
            spread = sorted(random.sample(points, len(names)))
            for values in (points[start : start + len(names)], spread):
                at = dict(zip(names, map(num, values), strict=True))
                assert exact.decide(instantiate(statement, at), checking, quick=True) == Holds(), (
                    text,
                    at,
                )


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(
    "text",
    [
        "forall 0 <= t < u <= 1: G(t) < G(u) NOTHING",
        "forall 0 <= t < u <= 1: F_a(t) < F_a(u) NOTHING",
        "forall 0 < l < t < u <= 1: c(l, t) < c(l, u) NOTHING",
        "forall 0 < l < t < u <= 1: c(t, u) <= c(l, u) NOTHING",
        "forall 0 < l < t < u <= 1: diff(c(l, u), l) <= diff(c(l, t), l) NOTHING",
        "forall 0 <= t < u <= 1: (1 - F_a(t))*(1 - F_b(u)) <= (1 - F_a(u))*(1 - F_b(t)) NOTHING",
    ],
)
def test_a_shape_gives_what_the_general_method_gives(text, seed):
    drawn = draw(seed, atomic=seed % 3 == 0)
    plain, disguised = (
        exact.decide(drawn.lowered(text.replace("NOTHING", nothing)), drawn.afresh())
        for nothing in ("", "+ t*u*l - u*t*l" if "< l <" in text else "+ t*u - u*t")
    )
    assert type(plain) is type(disguised)
    assert isinstance(plain, Holds | Fails)


@pytest.mark.parametrize("seed", range(4))
def test_the_fast_path_changes_no_answer(monkeypatch, seed):
    drawn = draw(seed, atomic=seed % 3 == 0)

    def answers():
        model = drawn.afresh()
        decisions = [type(exact.decide(drawn.lowered(text), model)) for text in STATEMENTS[:16]]
        return decisions, exact.where(drawn.lowered("0 <= t <= 1 and G(t) > 0"), "t", model)

    fast = answers()
    monkeypatch.setattr(splines, "ENABLED", False)
    monkeypatch.setattr(splines, "building", None)
    monkeypatch.setattr(splines, "termwise", None)
    general = answers()
    assert general[0] == fast[0]
    assert [(x.lower.exact, x.upper.exact) for x in general[1]] == [
        (x.lower.exact, x.upper.exact) for x in fast[1]
    ]
