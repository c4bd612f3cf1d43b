"""Curves follow the term, and break where it jumps."""

from math import exp, log

import pytest

from tests.evaluate.drawing import given
from verify._inspect.curves import curve


def arcs(model, text):
    return curve(model.lowered(text), "t", model.claim.model, points=40)


def ends(found):
    return [(arc.closed_left, arc.xs[0], arc.xs[-1], arc.closed_right) for arc in found]


@pytest.mark.parametrize(
    ("cost", "burden"),
    [
        ("min(t - l, 1/2)", lambda t: (t**2 - max(t - 0.5, 0) ** 2) / 2),
        ("exp(t - l) - 1", lambda t: exp(t) - 1 - t),
        ("(t - l)^(1/5)", lambda t: t**1.2 / 1.2),
    ],
)
def test_a_continuous_term_is_one_closed_arc(cost, burden):
    [arc] = arcs(given(cost, positives="Uniform(0, 1)"), "B(t)")
    assert ends([arc]) == [(True, 0, 1, True)]
    assert len(arc.xs) > 40 and list(arc.xs) == sorted(set(arc.xs))
    assert arc.ys == pytest.approx([burden(t) for t in arc.xs], abs=1e-6)


@pytest.mark.parametrize(
    ("cost", "reach"), [("4*(t - l)", 1 / 4), ("exp(3*(t - l)) - 1", log(2) / 3)]
)
def test_an_atom_dropping_out_is_a_jump(cost, reach):
    before, after = found = arcs(given(cost, "1/2*Uniform(0, 1) + 1/2*Atom(1/4)"), "U(t)")
    jump = pytest.approx(1 / 4 + reach)
    assert ends(found) == [(True, 0, jump, True), (False, jump, 1, True)]
    assert after.ys[0] - before.ys[-1] == pytest.approx(1 / 4, abs=1e-6)


def test_a_lone_value_is_an_arc_of_one_point():
    found = arcs(given(), "1 if t == 1/2 else 0")
    assert ends(found) == [(True, 0, 0.5, False), (True, 0.5, 0.5, True), (False, 0.5, 1, True)]


def test_only_finite_values_are_drawn():
    [arc] = arcs(given(), "1/(t - 1/2)^2 + log(t - 1/2)")
    assert arc.xs[0] > 0.5 and not arc.closed_left and max(arc.ys) < 1e4
    assert ends(arcs(given("1/l^2 - 1/t^2"), "B(t)")) == [(True, 0, 0, True)]


@pytest.mark.parametrize("cost", ["(t - l)/10", "log(1 + (t - l)/10)/log(2)"])
def test_a_table_is_drawn_on_its_own_scale(cost, tmp_path):
    (path := tmp_path / "scores.csv").write_text("score,label\n10,0\n25,0\n40,1\n")
    found = arcs(given(cost, data=str(path)), "U(t)")
    assert ends(found) == [(True, 10, 20, True), (False, 20, 35, True), (False, 35, 40, True)]
    assert [arc.ys[0] for arc in found] == pytest.approx([1 / 3, 2 / 3, 1])
