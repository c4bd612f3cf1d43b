"""Statements as written, and lowered trees, as LaTeX."""

import pytest
from math_core import LatexToMathML

from verify._core import library
from verify._core.latex_notation import clauses, symbol, unbroken
from verify._language import expression, load, loads
from verify._language.parser import parse
from verify._report.document.statements import StatementWriter
from verify._report.typeset import lowered, surface
from verify._report.typeset.inline import Math, spans

CLAIM = loads('[conclude]\ngrows = "increasing(G)"')


def squeezed(latex):
    return unbroken(latex).replace(r"\,", "").replace(r"\;", "").replace(" ", "").replace("{}", "")


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("a - (b - c)", "a-(b-c)"),
        ("a + -b", "a+(-b)"),
        ("a*(b + c)", "a(b+c)"),
        ("2*3", r"2\cdot3"),
        ("2*(1/2)", r"2\cdot\tfrac{1}{2}"),
        ("a/b*c", r"\frac{a}{b}c"),
        ("a/(b*c)", r"\frac{a}{bc}"),
        ("(-a)^2", "(-a)^{2}"),
        ("-a^2", "-a^{2}"),
        ("(a^b)^c", "(a^{b})^{c}"),
        ("(1/2)^q", r"(\tfrac{1}{2})^{q}"),
        ("tau_star^2", r"(\tau^{*})^{2}"),
        ("1e-3", r"1\times10^{-3}"),
        ("a > b >= c", r"a>b\geqc"),
        ("not (a < b)", r"\neg(a<b)"),
        ("(p implies q) implies r", r"(p\Rightarrowq)\Rightarrowr"),
        ("p and (q or r)", r"p\wedge(q\veer)"),
        ("(forall 0 < x: p) and q", r"(\forall0<x{:}p)\wedgeq"),
        ("E_pos_b(1 if l <= x else 0)", r"\mathbb{E}^{+}_{b}[\mathbf{1}[l\leqx]]"),
        ("B_a'(t)", "B_{a}'(t)"),
        ("integral(x + 1, x, 0, t)", r"\int_{0}^{t}(x+1)\mathrm{d}x"),
        ("argmax(0 <= t <= 1: U(t))", r"\arg\max_{0\leqt\leq1}U(t)"),
    ],
)
def test_a_formula_keeps_its_grouping(text, latex):
    assert squeezed(surface.latex(text)) == latex


@pytest.mark.parametrize(
    ("name", "latex"),
    [
        ("kappa", r"\kappa"),
        ("κ", r"\kappa"),
        ("tau_star_b", r"\tau^{*}_{b}"),
        ("B_all_a", r"B_{\mathrm{all},a}"),
        ("base_rate_a", r"\mathrm{base\_rate}_{a}"),
        ("input", r"\mathrm{input}"),
        ("_x_", r"\mathrm{\_x\_}"),
        ("é", r"\mathrm{U00E9}"),
    ],
)
def test_a_name_never_becomes_a_command(name, latex):
    assert squeezed(symbol(name)) == latex


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("G(u) - G(t)", "G(u)-G(t)"),
        ("G'(t)", "G'(t)"),
        (
            "forall 0 <= t < u <= 1: B_a(t) <= B_a(u)",
            r"\forall0\leqt<u\leq1{:}B_{a}(t)\leqB_{a}(u)",
        ),
        ("E_pos_a(c(l, t)^2)", r"\mathbb{E}^{+}_{a}[c(l,t)^{2}]"),
        ("1 - 2*x - (x + z)", "1-2x-(x+z)"),
    ],
)
def test_a_lowered_tree_says_its_names_again(text, latex):
    assert squeezed(lowered.latex(expression(CLAIM, text), CLAIM.labels)) == latex


def test_a_claims_own_name_gets_no_built_in_sign():
    claim = loads('define = ["P(x) = x", "B(x) = 2"]\n[conclude]\nc1 = "P(1) < B(1)"')
    reader = StatementWriter.of(claim)
    assert squeezed(reader.latex(parse("P(1)"))) == "P(1)"
    assert reader.meaning("B") is None


def test_default_payoffs_are_written_in_and_set_ones_are_not():
    def accuracy(keys):
        reader = StatementWriter.of(loads(f'{keys}\n[conclude]\nc1 = "U(1) <= 1"'))
        return squeezed(reader.definition(reader.definitions["U"]))

    assert r"y&\text{if}c(l,t)\leq1\\1-y&" in accuracy("")
    assert "benefit" in accuracy("benefit = 2")


def test_a_statement_in_words():
    text = "positive_cost_b implies increasing(G)"
    claim = loads(f'[b]\ncost = "any"\n[conclude]\nit = "{text}"')
    words = spans(StatementWriter.of(claim).words(parse(text)))
    assert squeezed(
        "".join(f"${x.latex}$" if isinstance(x, Math) else x for x in words)
    ) == squeezed(
        r"if ($c_{b}(l, t) > 0$ for all $0 < l < t \leq 1$), "
        r"then $G$ is strictly increasing on $[0, 1]$"
    )


def test_every_piece_of_the_library_is_a_formula_of_its_own():
    converter, count = LatexToMathML(), 0
    for claim in map(load, list(library.entries())[::3]):
        reader = StatementWriter.of(claim)
        formulas = [reader.definition(each) for each in reader.definitions.values()]
        for each in (*claim.assumptions, *claim.conclusions):
            formulas += [
                reader.latex(parse(each.text)),
                lowered.latex(each.statement, claim.labels),
            ]
        for piece in (piece for x in formulas for clause in clauses(x) for piece in clause):
            assert converter.convert_with_local_state(piece, displaystyle=False).startswith("<math")
            count += 1
    assert count > 100
