"""What the derivations say: their formulas, what each step rests on, and where they stop."""

import pickle

import pytest
import sympy as sp

from verify._check.derivations import derive
from verify._core.errors import InputError
from verify._language import expression, loads, with_values
from verify._symbolic.bridge import symbol

TWO = "[a]\n[b]\n"
CONTINUOUS = "[assume]\nsmooth = 'continuous(c)'\n"
STANDARD_PAIR = "[a]\npopulation = 'Density(2*l)'\n[b]\npopulation = 'Uniform(0, 1)'\n"
FEE, JUMPS = "c(t⁻, t)·F(t⁻)", "Σ[jumps"


def derived(file, text):
    claim = loads(file)
    return derive(claim, (text, expression(claim, text)))[0]


def rights(derivation):
    return [step.right.text for step in derivation.steps]


def provisos(derivation):
    return [each for step in derivation.steps for each in step.provisos]


def test_the_main_measures_of_two_groups():
    found = derive(loads(TWO + CONTINUOUS))
    assert {each.steps[0].left.text: each.result.text for each in found} == {
        "B_a(t)": "−∫(0, t) c_l(l, t)·F_a(l) dl",
        "G(t)": "−∫(0, t) c_l(l, t)·D(l) dl",
        "G(u) − G(t)": "∫(0, t) (c_l(l, t) − c_l(l, u))·D(l) dl − ∫(t, u) c_l(l, u)·D(l) dl",
        "G′(t)": "c_t(t⁻, t)·D(t) − ∫(0, t) c_lt(l, t)·D(l) dl",
        "U′(t)": "(2·m − 1)·c_t(m, t)·H′(m)/c_l(m, t)",
    }
    assert pickle.loads(pickle.dumps(found)) == found


def test_the_gaps_derivative_comes_in_both_forms_with_the_fee():
    steps = rights(derived(TWO, "G'(t)"))
    assert any(each.startswith("c(t⁻, t)·D′(t) + ∫(0, t) c_t(l, t) dD(l)") for each in steps)
    assert all(part in steps[-1] for part in ("c(t⁻, t)·D′(t)", "c_t(t⁻, t)·D(t)", "c_lt(l, t)"))


@pytest.mark.parametrize("cost", ["any", "alpha*(t - l)"])
def test_a_multiple_of_the_cost_on_the_same_law(cost):
    file = f"parameters = ['kappa > 1', 'alpha > 0']\ncost = '{cost}'\n"
    file += "[b]\npopulation = 'same'\ncost = 'kappa*c(l, t)'"
    assert derived(file, "G(t)").result.text == "(kappa − 1)·B_a(t)"


def test_boundary_terms_stay_until_something_is_assumed():
    derivation = derived("", "B(t)")
    assert FEE in derivation.result.text and JUMPS in derivation.result.text
    assert derivation.assumptions == ()
    assert "nothing assumes continuous(c)" in derivation.steps[-1].remark


@pytest.mark.parametrize(
    "assume",
    [
        "continuous = 'outcome_monotonic'",
        "no_fee = 'continuous(c) or positive_cost'",
        "no_fee = 'not continuous(c)'",
        "no_fee = 'continuous(B)'",
        "no_fee = 'positive_cost implies continuous(c)'",
    ],
)
def test_an_assumption_counts_by_its_shape_and_not_its_name(assume):
    assert FEE in derived(f"[assume]\n{assume}", "B(t)").result.text


def test_continuity_is_found_inside_a_definition_and_a_conjunction():
    file = "define = ['nice = positive_cost and continuous(c)']\n[assume]\nzebra = 'nice'"
    derivation = derived(file, "B(t)")
    assert FEE not in derivation.result.text
    assert [step.assumptions for step in derivation.steps if step.assumptions] == [("zebra",)]


def test_one_groups_continuity_says_nothing_of_the_others():
    result = derived("[b]\ncost = 'any'\n" + CONTINUOUS, "G(t)").result.text
    assert "c_b(t⁻, t)" in result and "c(t⁻, t)" not in result


@pytest.mark.parametrize(
    ("statement", "a", "b"),
    [
        ("atomless", False, False),
        ("continuous(F)", False, False),
        ("atomless_a", False, True),
        ("continuous(F_b)", True, False),
        ("continuous(difference)", True, True),
        ("continuous(damped)", True, True),
        ("continuous(product)", True, True),
        ("full_support", True, True),
    ],
)
def test_atoms_go_only_where_the_assumption_rules_them_out(statement, a, b):
    file = "define = ['difference(x) = F_a(x) - F_b(x)', 'damped(x) = (x - 1/2)*F_a(x)', "
    file += f"'product(x) = F_a(x)*F_b(x)']\n{TWO}[assume]\nlaws = '{statement}'"
    kept = [f"F_{g}(t⁻)" in derived(file, f"B_{g}(t)").result.text for g in "ab"]
    assert kept == [a, b]


@pytest.mark.parametrize(
    ("file", "text"), [("cost = 'log(t/l)'", "B(t)"), (CONTINUOUS, "E_pos(c(l, t)/l)")]
)
def test_the_lower_end_stays_for_an_unbounded_integrand(file, text):
    derivation = derived(file, text)
    assert "lim[l → 0⁺]" in derivation.result.text
    assert any("finite" in each for each in provisos(derivation))


def test_an_unknown_function_may_jump_even_where_the_cost_does_not():
    # A cost may leave the span, on which alone phi is assumed continuous.
    file = f"functions = ['phi(x)']\n{CONTINUOUS}phi_too = 'continuous(phi)'"
    assert JUMPS in derived(file, "E_pos(phi(c(l, t)))").result.text


def test_a_separable_cost_has_no_boundary_terms_if_its_part_is_continuous():
    file = "functions = ['phi(x)']\ncost = 'phi(t) - phi(l)'\n"
    assert "(phi(t) − phi(t⁻))·F(t⁻)" in derived(file, "B(t)").result.text
    derivation = derived(file + "[assume]\nsmooth = 'continuous(phi)'", "B(t)")
    assert derivation.result.text == "∫(0, t) phi′(l)·F(l) dl"
    assert derivation.assumptions == ("smooth",)


def test_the_people_at_the_bottom_of_a_table_count(tmp_path):
    (tmp_path / "scores.csv").write_text("score,label\n300,1\n400,1\n500,0\n")
    claim = loads("data = 'scores.csv'", file=str(tmp_path / "table.toml"))
    burden, _ = derive(claim)
    assert rights(burden)[1] == "∫[300, t) c(l, t) dF(l)"
    assert "(c(300, t) − c(300⁺, t))·F(300)" in burden.result.text


def test_a_cost_that_jumps_only_with_the_threshold_has_no_jump_terms():
    file = "cost = '4*(t - l) if t < 3/4 else 8*(t - l)'"
    assert derived(file, "B(t)").result.text == "(4 if t < 3/4 else 8)·∫(0, t) F(l) dl"
    assert derived(file, "U'(t)").result.text == "(1 − 2·m)·F_all′(m)"


def test_the_second_form_of_a_derivative_is_left_out_where_it_would_be_infinite():
    assert derived("cost = 'sqrt(t - l)'", "B'(t)").steps[-1].rule == "Leibniz's rule"


def test_a_root_is_a_proviso_and_its_uniqueness_may_be_an_assumption():
    falls = "c(l, t) falls strictly as l rises"
    bare = derived("", "U'(t)")
    assert {falls, "0 < m < t ≤ 1"} <= set(provisos(bare))
    assert any("no atom" in each for each in provisos(bare))
    strictly = "[assume]\nx = 'forall 0 < p < q < r <= 1: c(q, r) < c(p, r)'"
    assert derived(strictly, "U'(t)").assumptions == ("x",)
    assert falls not in provisos(derived(strictly, "U'(t)"))
    for weaker in (strictly.replace("r) <", "r) <="), strictly.replace("<= 1", "<= 1/2")):
        assert falls in provisos(derived(weaker, "U'(t)"))


def test_a_claims_own_measures_go_through_the_same_rules():
    file = "define = ['C(t) = E_pos(c(l, t)^2)', 'small = 1/10', 'fine(t) = B(t) < 1']\n"
    *_, value, slope = derive(loads(file + CONTINUOUS))
    assert (value.title, slope.steps[0].left.text) == ("C(t)", "C′(t)")
    assert value.result.text == "−2·∫(0, t) c(l, t)·c_l(l, t)·F(l) dl"


def test_a_measure_called_B_is_derived_from_its_own_definition():
    found = derive(loads("define = ['B(t) = E_pos(2*c(l, t))']\n" + CONTINUOUS))
    assert [x.result.text for x in found if x.title == "B(t)"] == ["−2·∫(0, t) c_l(l, t)·F(l) dl"]
    assert "The social burden" not in [each.title for each in found]


def test_new_symbols_avoid_the_claims_names():
    file = "parameters = ['D > 0', 'x > 0']\n" + TWO
    result = derived(file, "D*x*G(t)").result.text
    assert "D_1(l)" in result and "jumps 0 < x_1 < t" in result


def test_a_parameter_of_a_law_is_not_differentiated_as_if_the_law_were_fixed():
    file = "parameters = ['p > 0']\npositives = 'Beta(p, 1)'"
    assert derived(file, "diff(B(t), p)").result.text == "∂/∂p (∫(0, t) c(l, t) dF(l))"


def test_a_quotient_needs_a_bottom_that_is_not_zero():
    assert "B(t) is finite and not 0" in provisos(derived("", "B(t)/B(t)"))


@pytest.mark.parametrize("text", ["tau_star", "B(t) if nash(t) else 0", "integral(B(z), z, 0, t)"])
def test_it_says_when_no_rule_applies(text):
    assert [step.rule for step in derived("", text).steps] == ["No rule applies"]


def test_a_statement_is_refused():
    with pytest.raises(InputError, match="statement"):
        derived("", "B(t) > 0")


def test_a_family_goes_on_to_closed_forms():
    claim = loads("parameters = ['fee > 0']\ncost = 'fee + t - l'\n" + STANDARD_PAIR)
    t = symbol("t")
    for each, fee in [
        (claim, sp.Symbol("fee", positive=True)),
        (with_values(claim, {"fee": "2"}), 2),
    ]:
        gap, slope = derive(each, ("G(t)", expression(each, "G(t)")))
        expected = fee * (t**2 - t**3) + t**3 / 3 - t**4 / 4
        assert gap.steps[-1].rule == slope.steps[-1].rule == "Closed form"
        assert sp.expand(gap.result.expression - expected) == 0
        assert sp.expand(slope.result.expression - expected.diff(t)) == 0


def test_without_a_closed_form_the_integral_stays():
    file = "cost = 't - l'\npopulation = 'Uniform(0, 1)'"
    *_, before, last = derived(file, "E(t*gamma(1 + l))").steps
    assert (last.rule, last.right) == ("No closed form", before.right)


def test_a_derivative_at_a_parameter_does_not_vary_the_parameter():
    family = "cost = 'alpha*(t - l)'\nparameters = ['0 < alpha < 1']\n"
    assert rights(derived(family, "B'(alpha)")) == ["B′(alpha)"]
    assert derived(family, "diff(B(alpha), alpha)").result.text.startswith("alpha·F(alpha) + ∫")


def test_a_moving_end_may_not_meet_a_jump_of_the_rate():
    assert "rate(l) has no jump at l = m" in provisos(derived("rate = 'any'\n", "U'(t)"))


@pytest.mark.parametrize(
    ("ranges", "order"),
    [
        ("'k > 1', '0 < j < 1'", "0 < j ≤ 1 < k"),
        ("'0 < k < 1/2', '1/2 < j < 1'", "0 < k < j ≤ 1"),
        ("'0 < j < 1/2', '1/2 < k < 1'", "0 < j < k ≤ 1"),
    ],
)
def test_the_order_of_the_cuts_is_one_that_the_ranges_allow(ranges, order):
    derivation = derived(f"parameters = [{ranges}]", "E(l if l < k else 2 if l < j else 0)")
    assert provisos(derivation) == [order]


def test_the_point_at_which_a_given_cost_reaches_the_benefit_is_solved_for():
    [step] = (x for x in derived('cost = "4*(t - l)"', "U'(t)").steps if x.rule == "Solving")
    assert "m = t − 1/4" in step.remark
