"""`verify derive`, and how its formulas are printed."""

import json

import pytest
import sympy as sp
from math_core import LatexToMathML

from verify._check import derivations
from verify._check.derivations import derive
from verify._cli.main import main
from verify._derive.printing import formula
from verify._language import expression, load, loads
from verify._report.derivation_text import rendered
from verify._symbolic.bridge import symbol, to_sympy

FAMILY = "parameters = ['alpha > 0']\ncost = 'alpha*(t - l)'\npopulation = 'Uniform(0, 1)'"
l, t = symbol("l"), symbol("t")


@pytest.fixture
def family(tmp_path):
    (path := tmp_path / "family.toml").write_text(FAMILY)
    return str(path)


def test_a_library_entry_shows_the_burden_by_parts_and_the_gaps_derivative(capsys):
    assert main(["derive", "theorem-4-1"]) == 0
    printed = capsys.readouterr().out
    assert "Continuity  (by no_jumps)" in printed
    assert "= c_t(t⁻, t)·D(t) − ∫(0, t) c_lt(l, t)·D(l) dl" in printed
    assert "\x1b" not in printed


def test_json_with_a_model_and_a_value(family, capsys):
    arguments = ["derive", "theorem-3-1", "B(t)", "--model", family, "--set", "alpha=3", "--json"]
    assert main(arguments) == 0
    value, slope = json.loads(capsys.readouterr().out)["derivations"]
    assert value["steps"][-1]["right"] == {"text": "t^3", "latex": "t^{3}"}
    assert slope["steps"][-1]["right"]["text"] == "3·t^2"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["increasing(B)"], "statement"),
        (["B(t"], "column"),
        (["--set", "alpah=1"], "Did you mean alpha"),
        (["--set", "alpha=-1"], "isn't met"),
    ],
)
def test_bad_input_exits_2(family, capsys, words, message):
    assert main(["derive", family, *words]) == 2
    assert message in capsys.readouterr().err


def test_a_feature_space_is_refused(capsys):
    assert main(["derive", "lemma-2-1"]) == 2
    assert "feature space" in capsys.readouterr().err
    assert derive(load("lemma-2-1")) == ()


def test_running_out_of_time_exits_3(family, capsys):
    assert main(["derive", family, "--timeout", "0.001", "--json"]) == 3
    assert "stopped" in json.loads(capsys.readouterr().out)["unknown"]


def test_the_steps_still_come_when_the_closed_form_kills_its_worker(patch_workers):
    def exhausted(*_):
        raise MemoryError

    patch_workers("verify._derive.steps.closed_form", exhausted)
    value, _ = derivations.derivations(loads(FAMILY), "B(t)", {}, timeout=300)
    assert (value.steps[-1].rule, value.result.text) == ("No closed form", "alpha·∫(0, t) F(l) dl")


def test_lines_fit_the_terminal():
    lines = rendered(derive(load("theorem-4-1-printed")), 80)
    assert max(len(each) for line in lines for each in line.plain.split("\n")) <= 80


def test_every_formula_is_mathematics_that_can_be_typeset():
    claim = loads(
        "functions = ['phi(x)']\ndefine = ['my_own(t) = E_pos(phi(min(c(l, t), 1)))']\n[b]"
    )
    sides = [side for x in derive(claim) for step in x.steps for side in (step.left, step.right)]
    convert = LatexToMathML().convert_with_local_state
    assert all("<math" in convert(side.latex, displaystyle=True) for side in sides)


@pytest.mark.parametrize(
    "expr",
    [
        -(1 - 2 * t) * l / 3,
        -2 * (l - t) ** 3 / (t * (1 + l)),
        (t / 2) ** sp.Rational(3, 2) - 1 / sp.sqrt(t) + 2 ** (-t),
        l / (2 * t) - (t - l) ** (t - 1) * sp.exp(-(t**2)) + sp.pi * sp.Abs(l - t),
        sp.Piecewise((-t, (t < l) | (l >= 2)), (sp.Min(t, 1), (l > 0) & (t < 1)), (1 - t, True)),
    ],
)
def test_the_text_of_an_explicit_formula_reads_back_as_itself(expr):
    back = to_sympy(expression(loads(""), formula(expr).text))
    for point in ({l: sp.Rational(1, 3), t: sp.Rational(4, 5)}, {l: 3, t: 5}, {l: 1, t: 2}):
        assert abs((back - expr).subs(point).n(30)) < 1e-20
