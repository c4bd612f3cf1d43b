import itertools
import math
import tomllib
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest

from verify import _evaluate, _symbolic
from verify._core import build
from verify._core.printing import show
from verify._core.tree import substitute
from verify._language import expression, from_document, loads
from verify._symbolic import closed_form, integrals

FORMULAS = Path(__file__).parents[3] / "shared" / "acceptance" / "formulas.toml"
MATH = {name: getattr(math, name) for name in ["sqrt", "exp", "log", "erf", "gamma", "sin", "cos"]}
UNIFORM = {"population": "Uniform(0, 1)"}
PAIR = {"a": {"population": "Density(2*l)"}, "b": {"population": "Uniform(0, 1)"}}


def model(ranges, cost, laws):
    return from_document({"parameters": ranges.split(", ") if ranges else [], "cost": cost, **laws})


def form_of(claim, text, **options):
    return closed_form(expression(claim, text), claim, **options)


def as_float(text, point):
    return eval(text.replace("^", "**"), {**MATH, "pi": math.pi}, dict(point))


@pytest.mark.skipif(
    not FORMULAS.exists(), reason="the acceptance cases are not beside the checkout"
)
def test_the_acceptance_formulas():
    for case in tomllib.loads(FORMULAS.read_text())["case"]:
        for text, expected in case["formulas"].items():
            found = show(form_of(loads(case["file"]), text).term)
            for numbers in itertools.product(*case["at"].values()):
                point = dict(zip(case["at"], numbers, strict=True))
                assert as_float(found, point) == pytest.approx(as_float(expected, point), rel=1e-8)


@pytest.mark.parametrize(
    ("ranges", "cost", "laws", "text", "expected"),
    [
        ("k > 0", "k*(t - l)", PAIR, "G'(t)", "k*t^2*(1 - t)"),
        ("k > 0", "k*(t - l)", UNIFORM, "tau_star", "1 if k < 2 else 1/2 + 1/k"),
        ("k > 0", "k*(t - l)", UNIFORM, "tau_N", "1 if k < 1 else (k + 1)/(2*k)"),
        ("k > 0", "k*(t - l)", UNIFORM, "diff(B(u) - B(t), k)", "u^3/3 - t^3/3"),
        ("k > 0", "k*log(t/l)", UNIFORM, "tau_star", "1 if k < 1/log(2) else exp(1/k)/2"),
        ("p > 0", "log(t/l)", {"positives": "Beta(p, 1)"}, "B'(t)", "t^(p - 1)"),
        ("p > 0, q > 0", "t - l", {"population": "Beta(p, q)"}, "B(1)", "q/(p + q + 1)"),
        ("", "t - l", {"positives": "Beta(4/3, 3/2)"}, "B(1)", "9/17"),
        ("", "sqrt(t - l)", {"positives": "Density(1/sqrt(l))"}, "B(3/4)", "3*pi/16"),
        ("", "sqrt(t - l)", {"positives": "Density(-log(1 - l))"}, "B(1)", "4/9"),
        ("", "t - l", {"positives": "Density(abs(sin(4*pi*l)))"}, "B(1)", "1/2"),
        ("", "sqrt(t^2 - l^2)", {"positives": "Uniform(0, 1)"}, "B(t)", "pi*t^2/4"),
        # A formula is kept apart from a point where the function is something else.
        ("", "t - l", UNIFORM, "B(t)/B(t)", "0/0 if t == 0 else 1"),
        ("", "1", {"positives": "Atom(1/2)"}, "B(t)", "0 if t <= 1/2 else 1"),
        ("", "1", {"positives": "Atom(1/2)"}, "F(t)", "0 if t < 1/2 else 1"),
        ("", "1", {"positives": "Atom(1/2)"}, "B'(t)", "0/0 if t == 1/2 else 0"),
        (
            "q > 0",
            "1/l^q - 1/t^q",
            UNIFORM,
            "B(t)",
            "0 if t == 0 else q*t^(2 - q)/(2 - q) if q < 2 else oo",
        ),
    ],
)
def test_a_form_is_short_and_right(ranges, cost, laws, text, expected):
    form = form_of(model(ranges, cost, laws), text)
    assert (show(form.term), form.trusted) == (expected, True)


@pytest.mark.parametrize(
    ("cost", "laws", "text"),
    [
        ("exp(k*(t - l)) - 1", {"population": "Normal(0.6, 0.2)"}, "B(t)"),
        ("log(1 + k*(t - l))", {"population": "Beta(2, 2)"}, "B'(t)"),
        ("k*(t - l)/(1 + t - l)", UNIFORM, "S(t)"),
        ("k*sqrt(t - l)", {"positives": "Density(exp(l))"}, "B(t)"),
        ("k*sin(t - l)", {"positives": "Density(1 + cos(2*l))"}, "B(t)"),
        ("k*(t - l)^2 + (t - l)", UNIFORM, "U(t)"),
        ("k*log(t/l)^2", {"population": "Cdf(l/2 if l < 1/2 else l)"}, "B(t)"),
        ("(t - l)^k", {"positives": "Beta(1/2, 2)"}, "B(t)"),
        ("log(t/l)^k", {"positives": "Beta(3, 2)"}, "B(t)"),
        ("k*(t - l)", {"population": "1/2*Uniform(1/4, 1) + 1/2*Atom(1/4)"}, "U(t)"),
        ("k*(t - l)", {"population": "Uniform(0, 1)", "rate": "l^2"}, "S(t)"),
    ],
)
def test_a_form_holds_at_the_ends_and_the_breaks(cost, laws, text):
    claim = model("k > 0", cost, laws)
    term, found = expression(claim, text), show(form_of(claim, text).term)
    for k, t in itertools.product([2, 4], [0, Fraction(1, 4), Fraction(1, 2), Fraction(3, 4), 1]):
        at = replace(claim.model, values={"k": build.num(k)})
        value = _evaluate.value(substitute(term, {"t": build.num(t)}), at, digits=12)
        ours = as_float(found, {"k": float(k), "t": float(t)})
        assert ours == pytest.approx(float(value.lower), rel=1e-8, abs=1e-11)


def test_a_small_table(tmp_path):
    (tmp_path / "scores.csv").write_text("score,label\n300,0\n400,1\n400,0\n600,1\n")
    document = {"data": "scores.csv", "parameters": ["k > 0"], "cost": "k*(t - l)"}
    claim = from_document(document, file=str(tmp_path / "claim.toml"))
    found = show(form_of(claim, "B(t)").term)
    assert [as_float(found, {"k": 2, "t": t}) for t in (300, 400, 500, 600)] == [0, 0, 100, 200]


def test_a_fixed_parameter_is_still_differentiated_in():
    claim = model("k > 0", "k^2*(t - l)", UNIFORM)
    claim = replace(claim, model=replace(claim.model, values={"k": build.num(3)}))
    assert show(form_of(claim, "diff(B(t), k)").term) == "2*t^3"


@pytest.mark.parametrize(
    ("cost", "laws"),
    [("any", UNIFORM), ("t - l", {}), ("t - l", {"positives": "Beta(4/3, 3/2)"})],
)
def test_what_has_no_closed_form_gets_none(cost, laws):
    assert form_of(model("", cost, laws), "B(t)") is None


def test_a_definite_integral_from_sympy_is_shown_but_not_trusted():
    claim = model("", "t - l", UNIFORM)
    form = form_of(claim, "integral(1/sqrt(1 + x^2), x, 0, 1)")
    assert (show(form.term), form.trusted) == ("log(1 + sqrt(2))", False)
    assert form_of(claim, "integral(1/sqrt(1 + x^2), x, 0, 1)", quick=True) is None


def test_a_wrong_antiderivative_is_caught_by_differentiation(monkeypatch):
    right = integrals.antiderivative
    monkeypatch.setattr(integrals, "antiderivative", lambda *given: 2 * right(*given))
    assert form_of(model("", "t - l", UNIFORM), "B_all(t)", quick=True) is None


def test_a_form_that_is_wrong_at_one_break_is_caught_by_the_evaluator(monkeypatch):
    claim = model("", "1", {"positives": "Atom(1/2)"})
    monkeypatch.setattr(_symbolic, "joined", lambda *_: expression(claim, "0 if t < 1/2 else 1"))
    assert form_of(claim, "F(t)") is not None
    assert form_of(claim, "B(t)") is None


@pytest.mark.parametrize(
    ("keys", "text", "expected"),
    [
        ({"population": "Normal(m, s)"}, "Var(l)", "s^2"),
        ({"population": "Normal(m, s)"}, "E(Phi(l))", "(1 + erf(m/sqrt(2 + 2*s^2)))/2"),
        ({"population": "Logistic(m, s)"}, "B(t)", "s*log(1 + exp((t - m)/s))"),
        ({"population": "Exponential(s)"}, "E(sqrt(l))", "sqrt(pi/s)/2"),
        ({"population": "Density(1/(s^2 + l^2))"}, "F(t)", "1/2 + atan(t/s)/pi"),
        (
            {"population": "Normal(m, s)", "traits": {"noise": "Normal(0, 1)"}},
            "E(l if l + noise >= m else 0)",
            "m/2 + s^2/sqrt(2*pi*(1 + s^2))",
        ),
    ],
)
def test_forms_on_the_line(keys, text, expected):
    claim = model("m, s > 0", "t - l", {"scores": ["-oo", "oo"], "rate": "1", **keys})
    form, point = form_of(claim, text, quick=True), {"m": -0.7, "s": 1.3, "t": 0.4}
    point |= {"atan": math.atan}
    assert form.trusted
    assert as_float(show(form.term), point) == pytest.approx(as_float(expected, point))
