"""In a given model, a step is shown only if the evaluator bears it out."""

import pytest
import sympy as sp

from verify._check.derivations import derive
from verify._derive import by_parts, leibniz
from verify._language import expression, loads

SMOOTH = 'cost = "4*(t - l)"\npopulation = "Beta(2, 2)"'
ROUGH = """
parameters = ["k > 1"]
cost = "1/4 + k*t*(t - l) + (1/2 if t - l > 2/5 else 0)"
[a]
share = "1/3"
population = "1/2*Beta(2, 1) + 1/4*Atom(1/2) + 1/4*Atom(1)"
[b]
population = "Uniform(0, 1)"
"""


def derived(file, text, **options):
    claim = loads(file)
    subject = text, expression(claim, text)
    return derive(claim, subject, slope=False, **{"closed_forms": False, **options})[0]


def doubts(derivation):
    return [x.remark for x in derivation.steps if "evaluator" in x.remark or "left out" in x.remark]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        (SMOOTH, "diff(diff(E(abs(l - t)), t), t)"),
        (SMOOTH, "diff(diff(diff(E(abs(l - t)), t), t), t)"),
        (SMOOTH, "diff(diff(E(abs(sqrt(t) - l)), t), t)"),
        (SMOOTH, "diff(diff(E(abs(abs(l - t) - 1/4)), t), t)"),
        (SMOOTH, "diff(diff(E(min(c(l, t), 1)), t), t)"),
        (SMOOTH, "diff(diff(abs(F(t) - 1/2), t), t)"),
        (SMOOTH, "diff(E(1 if l^2 < t else 0), t)"),
        (ROUGH, "G(u) - G(t)"),
        (ROUGH, "G'(t)"),
        (ROUGH, "U'(t)"),
    ],
)
def test_every_step_is_compared_and_agrees(file, text):
    derivation = derived(file, text)
    assert len(derivation.steps) > 1
    assert doubts(derivation) == []
    assert not derivation.result.expression.has(sp.DiracDelta, sp.re, sp.im)


def test_a_rule_that_counts_a_jump_twice_is_caught(monkeypatch):
    monkeypatch.setattr(leibniz, "_of_integral", twice(leibniz._of_integral, leibniz.Jumps))
    derivation = derived(SMOOTH, "diff(diff(E(abs(l - t)), t), t)", closed_forms=True)
    assert [x.rule for x in derivation.steps] == ["Definition", "No rule applies", "Closed form"]
    assert "“Leibniz's rule” is left out, since it disagrees" in doubts(derivation)[0]
    assert derivation.result.text == "12·t·(1 − t)"


def twice(rule, kind):
    return lambda *given: (found := rule(*given)).xreplace({x: 2 * x for x in found.atoms(kind)})


def test_a_wrong_step_is_caught_on_a_long_table(tmp_path, monkeypatch):
    rows = "".join(f"{score},{int(score % 7 < score // 60)}\n" for score in range(400))
    (path := tmp_path / "scores.csv").write_text("score,label\n" + rows)
    file = f"cost = '(t - l)^2'\ndata = '{path}'"
    assert doubts(derived(file, "B(t)")) == []
    monkeypatch.setattr(by_parts, "_remainder", twice(by_parts._remainder, sp.Integral))
    assert "“Integration by parts” is left out" in doubts(derived(file, "B(t)"))[0]


def test_a_step_that_is_infinite_where_the_measure_is_not_is_left_out():
    derivation = derived(SMOOTH.replace("4*", "sqrt"), "diff(diff(B(t), t), t)")
    assert "“Leibniz's rule” is left out" in doubts(derivation)[0]


@pytest.mark.parametrize("cost", ["t - l", "2 + t - l", "2 if t - l > 1/4 else t - l"])
def test_no_formula_rests_on_a_crossing_that_the_cost_never_makes(cost):
    derivation = derived(SMOOTH.replace("4*(t - l)", cost), "U'(t)")
    assert "no sample point of this model meets its provisos" in doubts(derivation)[0]
    assert "m" not in derivation.result.text
    assert [each.text for each, _ in derivation.notation] == ["F_all(l)"]
