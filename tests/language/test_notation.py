"""What people type from habit is read as on paper, or refused with advice that works."""

import pytest

from verify._core.errors import InputError
from verify._core.tree import canonical
from verify._language import expression, from_document

CLAIM = from_document({"parameters": ["p > 0", "q > 0"], "a": {}})


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("for all t in [0, 1): B(t) >= 0", "forall 0 <= t < 1: B(t) >= 0"),
        ("∀ t, u ∈ (0, 1]: B(t) ⩽ B(u)", "forall 0 < t <= 1, 0 < u <= 1: B(t) <= B(u)"),
        ("¬(∃ t ∈ [0, 1]: B(t) == ∞)", "not (exists 0 <= t <= 1: B(t) == oo)"),
        (
            "p > 1 ∧ q ⩾ 1 ∨ p < q ⇒ p > 0 ⇔ q > 0",
            "p > 1 and q >= 1 or p < q implies p > 0 iff q > 0",
        ),
        ("p > 1 => q in (p, oo)", "p > 1 implies p < q < oo"),
        ("maximum(t in [0, τ₀]: B(t))", "maximum(0 <= t <= tau_0: B(t))"),
        (
            "forall 0 <= t <= τ_star, τ₀ <= u <= 1: c(t, τ_star) <= c(τ₀, u)",
            "forall 0 <= t <= tau_star, tau_0 <= u <= 1: c(t, tau_star) <= c(tau_0, u)",
        ),
        ("forall 0 < x < π: sin(x) <= π - x", "forall 0 < x < pi: sin(x) <= pi - x"),
        ("forall τ_0 <= t <= 1: B(t) >= B(τ₀_a)", "forall tau_0 <= t <= 1: B(t) >= B(tau_0_a)"),
        ("√p*q² + √(p + q)³ + p⁻¹²", "sqrt(p)*q^2 + sqrt((p + q)^3) + p^(-12)"),
        ("E(diff(c(ℓ, 1), ℓ))", "E(diff(c(l, 1), l))"),
        ("E(ℓ²) + ln(p) + Φ(q)", "E(l^2) + log(p) + Phi(q)"),
        ("sum(k*p^k, k, -1, 1) + sum(k, k, 1, 0)", "-p^(-1) + 0*p^0 + p"),
    ],
)
def test_notation_means_what_the_plain_words_do(typed, plain):
    assert canonical(expression(CLAIM, typed)) == canonical(expression(CLAIM, plain))


@pytest.mark.parametrize("name", ["π", "τ₀", "ℓ", "ln", "Var", "sum", "share", "in", "quantile"])
def test_a_claims_own_name_hides_a_new_one(name):
    def lowered(own, where):
        statement = f"E(l*{own}) <= {own}"
        if where == "parameter":
            claim = from_document({"parameters": [f"0 < {own} < 1"], "conclude": {"x": statement}})
            return claim.parameters == (own,) and str(claim.conclusions[0].statement).count(own)
        claim = from_document({"conclude": {"x": f"forall 0 < {own} < 1: {statement}"}})
        return canonical(claim.conclusions[0].statement)

    assert lowered(name, "parameter")
    assert lowered(name, "range") == lowered("z", "range")


def test_parameters_may_share_an_interval():
    claim = from_document({"parameters": ["p, q in (0, 1]", "r in [p, oo)"]})
    plain = from_document({"parameters": ["0 < p <= 1", "0 < q <= 1", "p <= r < oo"]})
    assert (claim.parameters, claim.ranges) == (plain.parameters, plain.ranges)


def concluding(text):
    return {"conclude": {"x": text}}


@pytest.mark.parametrize(
    ("habit", "advice", "followed"),
    [
        ({"parameters": ["p, q > 0"]}, '"p > 0", "q > 0"', {"parameters": ["p > 0", "q > 0"]}),
        (
            concluding("forall p, q > 0: p*q > 0"),
            "p > 0 or -oo < p < oo",
            concluding("forall p > 0, q > 0: p*q > 0"),
        ),
        (
            {"cost": "Piecewise((t - l, l < 1/2), (2*(t - l), True))"},
            "t - l if l < 1/2 else 2*(t - l)",
            {"cost": "t - l if l < 1/2 else 2*(t - l)"},
        ),
        (
            concluding("integral(B(x), (x, 0, 1)) >= 0"),
            "integral(e, x, from, to)",
            concluding("integral(B(x), x, 0, 1) >= 0"),
        ),
        (concluding("increasing(B(t))"), "write B with no arguments", concluding("increasing(B)")),
        (
            concluding("increasing(B(t) - t)"),
            'define = ["h(t) = B(t) - t"]',
            {"define": ["h(t) = B(t) - t"], **concluding("increasing(h)")},
        ),
        (
            concluding("argmax(U) >= 1/2"),
            "argmax(lo <= t <= hi: U(t))",
            concluding("argmax(lo <= t <= hi: U(t)) >= 1/2"),
        ),
        ({"cost": "(t - l)_+"}, "max(x, 0)", {"cost": "max(t - l, 0)"}),
        ({"cost": "(t - l)^+ + 1"}, "max(x, 0)", {"cost": "max(t - l, 0) + 1"}),
        (concluding("B(1) > 0 AND U(1) > 0"), "and in small", concluding("B(1) > 0 and U(1) > 0")),
        (
            concluding("if B(1) > 0 then U(1) > 0"),
            "(B(1) > 0) implies (U(1) > 0)",
            concluding("(B(1) > 0) implies (U(1) > 0)"),
        ),
        (
            {"cost": "if l < 1/2 then t - l else 1"},
            "t - l if l < 1/2 else 1",
            {"cost": "t - l if l < 1/2 else 1"},
        ),
        ({"cost": "c(l, t) = t - l"}, "right-hand side, t - l", {"cost": "t - l"}),
        (concluding("E[l] > 0"), "as in E(l)", concluding("E(l) > 0")),
        (
            concluding("forall x in R: x^2 >= 0"),
            "(-oo, oo)",
            concluding("forall x in (-oo, oo): x^2 >= 0"),
        ),
    ],
)
def test_a_refused_habit_gets_advice_that_works(habit, advice, followed):
    with pytest.raises(InputError) as refusal:
        from_document(habit)
    assert advice in refusal.value.cause
    assert from_document(followed)
