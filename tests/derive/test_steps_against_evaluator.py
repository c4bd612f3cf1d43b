"""Derive with the cost and laws unknown, put a model into every step, and ask the evaluator."""

from functools import cache

import pytest

from tests.derive.reading import Cost, Law, Reading, mp, real
from verify._check.derivations import derive
from verify._core.errors import Place
from verify._evaluate import value
from verify._language import constant, expression, loads


def crossing(t):
    return t - 1 / (4 * t)


COSTS = {
    "smooth": Cost("4*t*(t - l)", lambda l, t: 4 * t * (t - l), lambda t: [crossing(t)]),
    "fee": Cost("1/2 + 2*t*(t - l)", lambda l, t: 0.5 + 2 * t * (t - l), lambda t: [crossing(t)]),
    "jump": Cost(
        "4*t*(t - l) + (1/2 if t - l > 2/5 else 0)",
        lambda l, t: 4 * t * (t - l) + (0.5 if t - l > real("2/5") + 1e-80 else 0),
        lambda t: [crossing(t), t - real("2/5")],
    ),
    "fee and closed jump": Cost(
        "1/2 + 2*t*(t - l) + (1/2 if t - l >= 2/5 else 0)",
        lambda l, t: 0.5 + 2 * t * (t - l) + (0.5 if t - l > real("2/5") - 1e-80 else 0),
        lambda t: [crossing(t), t - real("2/5")],
    ),
    "kink": Cost(
        "max(4*t*(t - l), 8*(t - l) - 2)",
        lambda l, t: max(4 * t * (t - l), 8 * (t - l) - 2),
        lambda t: [crossing(t), t - 1 / (4 - 2 * t)],
    ),
}
SMOOTH = {"a": Law(1), "b": Law(0)}
# At t = 4/5 there is an atom at the threshold and one on the jump; at t = 1, one where c = 1.
LUMPY = {"a": Law(1, ("2/5", "3/4", "1")), "b": Law(0, ("1/4", "4/5"))}
VALUES = [
    "B_a(t)",
    "G(t)",
    "G(u) - G(t)",
    "S_a(t)",
    "U(t)",
    "B(t)",
    "E_pos_b(c(l, t)^2)",
    "E_pos_a(min(c(l, t), 1))",
    "E_pos_a(phi(c(l, t)))",
    "E_pos_a(c(l, u) - c(l, t))",
    "E_b(l*c(l, t) if l <= 1/4 else l^2)",
    "E_a(l if c(l, t) < 1 else 2 if c(l, t) == 1 else 0)",
]
SLOPES = [
    "B_a'(t)",
    "G'(t)",
    "U'(t)",
    "S_b'(t)",
    "diff(E_pos_b(c(l, t)^2), t)",
    "diff(E_pos_a(min(c(l, t), 1)), t)",
    "diff(E_pos_a(phi(c(l, t))), t)",
    "diff(B_a(t)*B_b(t), t)",
]


@cache
def derived(text, assumed=(), cost="any", b=""):
    lines = "".join(f"{each.split('(')[0]} = '{each}'\n" for each in assumed)
    claim = loads(
        f"parameters = ['kappa > 1']\nfunctions = ['phi(x)']\ncost = '{cost}'\n"
        f"[a]\nshare = '1/3'\n[b]\n{b}\n[assume]\n{lines}"
    )
    return derive(claim, (text, expression(claim, text)))[0]


@cache
def model(cost, law_a, law_b, b):
    law = "" if "same" in b else f"population = '{law_b}'"
    return loads(
        f"define = ['kappa = 3']\nfunctions = ['phi(x) = x^2 + x + 1']\ncost = '{cost}'\n"
        f"[a]\nshare = '1/3'\npopulation = '{law_a}'\n[b]\n{law}\n{b}"
    )


def errors(derivation, text, cost, laws, t, b=""):
    """How far each step's right side is from the evaluator's value."""
    given = model(cost.text, laws["a"].text, laws["b"].text, b)
    at = {"t": t, "u": "9/10"}

    @cache
    def evaluated(text):
        points = {name: constant(given, Place(text=each)) for name, each in at.items()}
        return real(value(expression(given, text, points), given.model).lower)

    def burden(t):
        reading = Reading(derived("B_a(t)"), cost, laws, {})
        return reading(derived("B_a(t)").steps[0].right.expression, {"t": t})

    names = {
        "phi": lambda x: x**2 + x + 1,
        "kappa": lambda _: mp.mpf(3),
        "c_b": lambda l, t: 3 * cost.formula(l, t) if l < t else mp.zero,
        "B_a": burden,
        "base_rate_a": lambda _: evaluated("base_rate_a"),
        "base_rate_b": lambda _: evaluated("base_rate_b"),
    }
    reading, truth = Reading(derivation, cost, laws, names), evaluated(text)
    points = {name: real(each) for name, each in at.items()}
    return [float(abs(reading(step.right.expression, points) - truth)) for step in derivation.steps]


@pytest.mark.parametrize("name", ["jump", "fee and closed jump"])
@pytest.mark.parametrize("text", VALUES)
def test_with_nothing_assumed_every_step_holds_with_fees_jumps_and_atoms(text, name):
    assert max(errors(derived(text), text, COSTS[name], LUMPY, "4/5")) < 1e-9


@pytest.mark.parametrize("text", [each for each in VALUES if "u" not in each])
def test_every_step_holds_at_the_top_threshold(text):
    assert max(errors(derived(text), text, COSTS["fee"], LUMPY, "1")) < 1e-9


@pytest.mark.parametrize("name", ["fee", "jump"])
@pytest.mark.parametrize("text", SLOPES)
def test_every_step_of_a_derivative_holds_away_from_atoms(text, name):
    found = errors(derived(text), text, COSTS[name], LUMPY, "7/10")
    if name == "jump" and ("^2" in text or "*" in text):
        # These integrands still jump after differentiation, which the second form rules out.
        found = found[: [step.rule for step in derived(text).steps].index("Integration by parts")]
    assert max(found) < 1e-9


@pytest.mark.parametrize("body", ["abs(l - t)", "t*abs(l - t)", "max(l - t, 0)"])
def test_a_second_derivative_counts_the_jump_of_the_first_once(body):
    text = f"diff(diff(E_a({body}), t), t)"
    at_t = Cost("t - l", lambda l, t: t - l, lambda t: [t])
    assert max(errors(derived(text), text, at_t, LUMPY, "7/10")) < 1e-9


@pytest.mark.parametrize("text", VALUES + SLOPES)
def test_continuity_leaves_a_true_formula(text):
    derivation = derived(text, ("continuous(c)",))
    t = "4/5" if text in VALUES else "7/10"
    assert max(errors(derivation, text, COSTS["smooth"], LUMPY, t)) < 1e-9


@pytest.mark.parametrize("text", VALUES[:5])
def test_no_atoms_leave_a_true_formula(text):
    derivation = derived(text, ("atomless",))
    assert "atomless" in derivation.assumptions
    assert max(errors(derivation, text, COSTS["fee and closed jump"], SMOOTH, "4/5")) < 1e-9


@pytest.mark.parametrize("name", list(COSTS))
@pytest.mark.parametrize("text", ["G(t)", "G'(t)", "U'(t)"])
def test_a_given_cost_is_put_in(text, name):
    derivation, t = derived(text, cost=COSTS[name].text), "4/5" if text == "G(t)" else "7/10"
    assert "c(" not in derivation.result.text
    assert max(errors(derivation, text, COSTS[name], LUMPY, t)) < 1e-9


@pytest.mark.parametrize("law", ["", "population = 'same'"])
@pytest.mark.parametrize("text", ["G(t)", "G'(t)"])
def test_a_dearer_group(text, law):
    b = f"{law}\ncost = 'kappa*c(l, t)'"
    assert max(errors(derived(text, b=b), text, COSTS["fee"], LUMPY, "7/10", b)) < 1e-9


@pytest.mark.parametrize(
    ("text", "assumption", "name", "rule"),
    [
        ("G(t)", "continuous(c)", "fee", "Continuity"),
        ("G(t)", "continuous(c)", "jump", "Continuity"),
        ("G(t)", "atomless", "fee", "No atoms"),
    ],
)
def test_a_model_that_breaks_an_assumption_breaks_the_step_that_uses_it(
    text, assumption, name, rule
):
    derivation = derived(text, (assumption,))
    found = errors(derivation, text, COSTS[name], LUMPY, "4/5")
    first_wrong = next(x for x, error in zip(derivation.steps, found, strict=True) if error > 1e-9)
    assert first_wrong.rule == rule
    assert first_wrong.assumptions == (assumption.split("(")[0],)


def test_a_kink_breaks_only_the_step_whose_proviso_rules_it_out():
    derivation = derived("G'(t)", ("continuous(c)",))
    found = errors(derivation, "G'(t)", COSTS["kink"], SMOOTH, "7/10")
    first_wrong = next(x for x, error in zip(derivation.steps, found, strict=True) if error > 1e-9)
    assert first_wrong.provisos == (
        "c_t(l, t) is bounded, continuous and piecewise smooth for 0 < l < t",
    )
