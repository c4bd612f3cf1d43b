"""Ends on other spans, with many groups, with traits and with rates that vanish. Each expected
value is a classical bound, or that of the two-point law which is plainly extreme."""

from dataclasses import replace
from fractions import Fraction

import pytest

from verify._bound.weighing import proof_by_weights
from verify._check.bounds import question_of
from verify._check.ends import find_end, replayed
from verify._check.limits import tends_to
from verify._check.settings import Settings
from verify._core.bounds import EPS, Path
from verify._core.build import HALF, ONE, ZERO, L, T, add, div, num, sub
from verify._core.evidence import Proof
from verify._core.laws import Atom, Uniform
from verify._core.model import Mixture, Model
from verify._core.printing import show
from verify._core.terms import Min
from verify._language import loads

LINEAR = 'cost = "t - l"\n'
CREDIT = 'scores = [300, 850]\ncost = "(t - l)/50"\n'
HALF_LINE, LINE = f'scores = [0, "oo"]\n{LINEAR}', f'scores = ["-oo", "oo"]\n{LINEAR}'
THREE = f"{LINEAR}[groups.x]\n[groups.w]\n[groups.z]\n"
CUT = f'{LINEAR}rate = "1 if l >= 2/5 else 0"\n'
TYPES = 'cost = "k*(t - l)"\n[traits]\n'
MEAN, STANDARD = ["E_pos(l) == 3/5"], ["E_pos(l) == 0", "Var_pos(l) == 1"]
MEANS = ["E_pos_x(l) == 1/2", "E_pos_w(l) == 3/5", "E_pos_z(l) == 7/10"]

# A ~ marks an end that no model attains.
ENDS = [
    (CREDIT, ["E_pos(l) == 700"], "B(750)", "1", "~27/11"),
    (CREDIT, ["E_pos(l) == 700"], "B(t)", "0", "3"),
    (CREDIT, ["E_pos(l) == 700", "Var_pos(l) == 1600"], "B(730)", "3/5", "4/5"),
    (CREDIT, ["second_order_dominance"], "G(750)", "0", "~9"),
    (CREDIT, ["integral(abs(F_a(x) - F_b(x)), x, lo, hi) <= 25"], "G(750)", "-1/2", "1/2"),
    (THREE, MEANS, "maximum(group(g): B_g(4/5))", "3/10", "~2/5"),
    (THREE, MEANS, "B(4/5)", "~1/10", "~2/5"),
    (CUT, MEAN, "B(4/5)", "1/5", "4/15"),
    (CUT, ["E(l) == 1/2", "base_rate == 1/2"], "B(4/5)", "0", "~4/15"),
    (f'{LINEAR}rate = "max(0, 2*l - 1)"\n', ["E_pos(l) == 3/4"], "B(4/5)", "1/20", "~3/20"),
    (HALF_LINE, ["E_pos(l) <= 1"], "P_pos(l >= 4)", "0", "~1/4"),
    (HALF_LINE, ["E_pos(l) == 1"], "E_pos(l^2)", "1", "oo"),
    (HALF_LINE, ["E_pos(l) >= 2"], "E_pos(l^2)", "4", "oo"),
    (HALF_LINE, ["E_pos(l) == 4"], "E_pos(sqrt(l))", "~0", "2"),
    (f'scores = ["-oo", 0]\n{LINEAR}', ["E_pos(l) == -2"], "B(-1)", "1", "~2"),
    (LINE, STANDARD, "P_pos(l >= 2)", "0", "1/5"),
    (LINE, STANDARD, "B(3/4)", "3/4", "1"),
    (LINE, STANDARD, "B(0)", "~0", "1/2"),
    (LINE, STANDARD, "B(t)", "0", "~oo"),
    (LINE, STANDARD, "E_pos(l^3)", "-oo", "oo"),
    (LINE, ["E_pos(l) == 700", "Var_pos(l) == 1600"], "B(730)", "30", "40"),
    (LINE, ["E_pos(l) == 0"], "B(1)", "1", "~oo"),
    (LINE, ["E_pos(abs(l)) <= 2", "E_pos(l) == 0"], "B(1)", "1", "~2"),
    (LINE, ["E_pos((l - 10)^2) <= 1"], "E_pos(l)", "9", "11"),
    (LINE, ["forall lo < x < hi: abs(F_b(x) - F_a(x)) <= 1/5"], "S_a(1) - S_b(1)", "-1/5", "1/5"),
    (f'{TYPES}k = "Uniform(1, 3)"\n', MEAN, "B(4/5)", "2/5", "~16/25"),
    (f'{TYPES}k = "any"\n', [*MEAN, "E(k) == 1/2"], "B(4/5)", "1/10", "~4/25"),
    (f'scores = [300, 850]\n{TYPES}k = "any"\n', ["E(k) == 1/2"], "E(k^2)", "1/4", "~1/2"),
    ('[traits]\nn = "Uniform(-1/10, 1/10)"\n', MEAN, "P_pos(l + n >= 4/5)", "0", "~2/3"),
]


def text(head, assumptions):
    return head + "[assume]\n" + "".join(f'a{i} = "{x}"\n' for i, x in enumerate(assumptions))


def question(head, assumptions, expression, side=1):
    return replace(question_of(loads(text(head, assumptions)), expression, {}), side=side)


def filled(asked, cost=None, **population):
    given = asked.claim.model
    laws = {"": replace(given.populations[""], **population)}
    return Path(given.overlaid(Model({"": cost} if cost else {}, laws)).plainly_filled())


@pytest.mark.parametrize(("head", "assumptions", "expression", "least", "greatest"), ENDS)
def test_both_ends_are_exact(head, assumptions, expression, least, greatest):
    found = [find_end(question(head, assumptions, expression, x), Settings()) for x in (-1, 1)]
    assert [x.exact and "~" * (x.attained is False) + show(x.exact) for x in found] == [
        least,
        greatest,
    ]
    assert [bool(x.attained) for x in found] == [
        x[0] != "~" and "oo" not in x for x in (least, greatest)
    ]


def test_an_irrational_end_on_the_line_is_bracketed():
    end = find_end(question(LINE, STANDARD, "B(1)"), Settings())
    assert end.is_sharp
    assert (2 * end.inner - 1) ** 2 <= 2 <= (2 * end.outer - 1) ** 2


def test_figures_that_break_markovs_inequality_are_contradictory():
    asked = question(HALF_LINE, ["E_pos(l) == 1", "P_pos(l >= 4) == 1/2"], "B(1)")
    assert isinstance(find_end(asked, Settings()), Proof)


@pytest.mark.parametrize(("most", "holds"), [("1/5", True), ("0.199", False)])
def test_weights_prove_cantellis_inequality_and_nothing_tighter(most, holds):
    claim = loads(f'{text(LINE, STANDARD)}[conclude]\ntail = "P_pos(l >= 2) <= {most}"\n')
    assert bool(proof_by_weights(claim, *claim.conclusions)) is holds


def test_a_cost_with_no_bound_does_not_fill_a_blank_on_the_line():
    asked, law = question('scores = ["-oo", "oo"]\n', [], "B(1)"), Mixture.of(Atom(num(-2)))
    assert replayed(asked, filled(asked, Min(sub(T, L), num(5)), law=law)).value.lower == 3
    assert replayed(asked, filled(asked, sub(T, L), law=law)) is None


def test_a_mean_over_everyone_has_no_limit_where_the_population_has_infinite_mass():
    asked = question(LINEAR, [], "E(l)", -1)
    inside, at_zero = (Mixture.of(Uniform(x, add(EPS, EPS))) for x in (EPS, ZERO))
    assert not tends_to(asked, filled(asked, law=at_zero, of_positives=True), HALF, ZERO)
    assert tends_to(asked, filled(asked, law=inside), HALF, ZERO)


def test_a_path_that_leaves_the_span_tends_to_nothing():
    for head, stays in ((HALF_LINE, True), (CREDIT, False)):
        asked = question(head, [], "E_pos(1/l)", -1)
        path = filled(asked, law=Mixture.of(Atom(div(ONE, EPS))))
        assert tends_to(asked, path, num(Fraction(1, 400)), ZERO) is stays
