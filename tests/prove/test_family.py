from dataclasses import replace
from fractions import Fraction

import pytest

from verify import _evaluate
from verify._core.evidence import Fails
from verify._core.printing import show, show_prose
from verify._language import from_document, loads
from verify._prove.family import breaking_values, holding_set, prove_family
from verify._prove.family.proofs import attempt, by_cells, by_signs, pointwise

PAIR = {"a": {"population": "Density(2*l)"}, "b": {"population": "Uniform(0, 1)"}}
UNIFORM = {"population": "Uniform(0, 1)"}
POWER, LINEAR, POLE = "(t - l)^q", "q*(t - l)", "1/l^q - 1/t^q"
CONDITIONS = "outcome_monotonic and continuous(c) and likelihood_condition"


def positives(a, b):
    return {"a": {"positives": a}, "b": {"positives": b}}


def family(ranges, cost, laws, conclusion, **assume):
    parameters = ranges.split(", ") if ranges else []
    document = {"parameters": parameters, "cost": cost, **laws, "conclude": {"it": conclusion}}
    return from_document(document | {"assume": assume})


def proves(method, claim):
    return bool(attempt(claim, claim.conclusions[0], method, budget=3000))


def dented(dent):
    return positives("Beta(2, 2)", f"Cdf(3*l^2 - 2*l^3 + l^2*(1 - l)^2*({dent})/4)")


TRUE = [
    ("q >= 1", POWER, PAIR, "increasing(G)"),
    ("q >= 1", POWER, PAIR, "forall 0 <= x < z <= 1: G(z) - G(x) > 0"),
    ("q > 0", POWER, PAIR, "quasiconcave(G)"),
    ("q > 0", POWER, UNIFORM, "forall 0 < t <= 1: diff(B(t), q) < 0"),
    (
        "q > 0",
        POWER,
        UNIFORM,
        "forall 0 < t <= 1: B(t) == -integral(diff(c(x, t), x)*F(x), x, 0, t)",
    ),
    ("q >= 1", POWER, UNIFORM, CONDITIONS),
    ("q > 0", "q*log(t/l)", UNIFORM, CONDITIONS),
    ("q > 0", "exp(q*(t - l)) - 1", PAIR, "increasing(G)"),
    ("0 < p < r", "log(t/l)", positives("Beta(r, 1)", "Beta(p, 1)"), "increasing(G)"),
    ("q > 0", LINEAR, UNIFORM, "forall 0 <= t <= 1: U(t) <= U(tau_star)"),
    ("q >= 2", LINEAR, UNIFORM, "forall 0 <= t <= 1: nash(t) iff tau_N <= t <= tau_star"),
    ("0 < q < 1", "t - l", {"positives": "1/2*Uniform(0, 1) + 1/2*Atom(q)"}, "convex(B)"),
    ("q > 0", POLE, UNIFORM, "nondecreasing(B)"),
    ("", "sqrt(t - l)", PAIR, "forall 0 <= t <= 1: G(t) <= G(5/6)"),
    ("", "t - l", positives("Normal(0.6, 0.2)", "Normal(0.4, 0.2)"), "increasing(G)"),
    ("0 < p < r", "t - l", UNIFORM, "p^5 + p*r < r^5 + r^2 + 1/10"),
    (
        "alpha > 0, beta >= 0, 0 < p < 1",
        "alpha*(t - l)^3 + beta*(t^2 - l^2)",
        positives("p*Beta(5, 2) + (1 - p)*Beta(4, 2)", "p*Beta(2, 5) + (1 - p)*Beta(2, 4)"),
        "increasing(G) and forall 0 < t <= 1: G(t) > 0",
    ),
]

# Each is false, and only just: with the set on which it holds.
FALSE = [
    ("q > 0", POWER, PAIR, "increasing(G)", "[1, oo)"),
    ("q >= 0.9999", POWER, PAIR, "increasing(G)", "[1, oo)"),
    ("q >= 1", POWER, PAIR, "forall 0 < t <= 1: G'(t) > 0", "(1, oo)"),
    ("q > 0", POWER, UNIFORM, "likelihood_condition", "[1, oo)"),
    ("q > 0", POWER, {"positives": "Beta(1/2, 1)"}, "convex(B)", "[1/2, oo)"),
    ("q > 0", POWER, PAIR, "G(1) <= 1/12", "(0, (sqrt(73) - 7)/2] [1, oo)"),
    ("q >= 0", "q + t - l", PAIR, "increasing(G)", "[0, 0]"),
    ("q >= 0", "q + t - l", UNIFORM, "continuous(c)", "[0, 0]"),
    ("q >= 0", LINEAR, UNIFORM, "increasing(B)", "(0, oo)"),
    ("q > 0", LINEAR, UNIFORM, "nondecreasing(U)", "(0, 2]"),
    ("q > 0", LINEAR, UNIFORM, "forall 0 <= t <= 1: B(t)/B(t) == 1", ""),
    ("q > 0", LINEAR, UNIFORM, "(q - 1)/(q - 1) == 1", "(0, 1) (1, oo)"),
    ("q > 0", POLE, UNIFORM, "increasing(B)", "(0, 2)"),
    ("q > 0", POLE, UNIFORM, "B(1) - B(1/2) > 0", "(0, 2)"),
    ("0 <= q <= 1", "t - l + (1 if t >= q else 0)", UNIFORM, "continuous(B)", "[0, 0]"),
    (
        "0 < q < 1",
        "t - l",
        dented("(l - 3/5)^2*(1 + l^2) + (q - 37/100)^2 - 1/10^10"),
        "increasing(G)",
        "(0, 36999/100000] [37001/100000, 1)",
    ),
]


@pytest.mark.parametrize("case", TRUE, ids=lambda case: f"{case[1]}: {case[3]}")
def test_a_true_claim_is_proved(case):
    proof = prove_family(family(*case))["it"]
    assert proof.assumptions == ()
    assert proof.steps[-1].uses == tuple(range(1, len(proof.steps)))


@pytest.mark.parametrize("case", FALSE, ids=lambda case: f"{case[0]}, {case[1]}: {case[3]}")
def test_a_near_miss_is_not_proved_and_its_values_are_found(case):
    claim = family(*case[:4])
    assert prove_family(claim) == {}
    written = (
        "(["[each.lower_closed]
        + f"{show(each.lower.exact)}, {show(each.upper.exact)}"
        + ")]"[each.upper_closed]
        for each in holding_set(claim)
    )
    assert " ".join(written) == case[4]
    model = replace(claim.model, values=next(breaking_values(claim)))
    assert isinstance(_evaluate.decide(claim.conclusions[0].statement, model), Fails)


@pytest.mark.parametrize("method", [by_signs, pointwise])
def test_the_other_ways_of_dividing_prove_the_truth_and_no_near_miss(method):
    assert proves(method, family("q > 0", POWER, PAIR, "forall 0 < t <= 1: G(t) > 0"))
    assert [case for case in FALSE[:-1] if proves(method, family(*case[:4]))] == []


def test_a_range_that_cannot_be_solved_is_divided_by_signs():
    claim = family("0 < p < 1 - p^5", "t - l", UNIFORM, "p*B(1) < 0.26")
    assert prove_family(claim) and not proves(by_cells, claim)
    assert prove_family(family("0 < p < 1 - p^5", "t - l", UNIFORM, "p*B(1) < 0.25")) == {}


def test_the_steps_give_the_formula_and_the_sign_of_its_derivative():
    steps = prove_family(family("q > 1", POWER, PAIR, "increasing(G)"))["it"].steps
    assert [step.rule for step in steps] == [
        "closed form",
        "sign of the derivative",
        "one-sided limits",
        "all cases",
    ]
    assert "G(t) == 2*t^(q + 2)*(q - 3*t + 3)/((q + 1)*(q + 2)*(q + 3))" in show_prose(
        steps[0].text
    )
    assert "/((q + 1)*(q + 2)), which is positive" in show_prose(steps[1].text)


def test_a_proof_names_the_assumptions_that_it_needs_and_fails_without_them():
    assume = {"spare": "outcome_monotonic", "needed": "likelihood_condition"}
    claim = family("q > 0", POWER, PAIR, "increasing(G)", **assume)
    spare, needed = claim.assumptions
    assert prove_family(claim)["it"].assumptions == ("needed",)
    assert prove_family(replace(claim, assumptions=(needed,)))
    assert not prove_family(replace(claim, assumptions=(spare,)))


def test_a_condition_on_the_cost_needs_no_law():
    conclude = {"cost": CONDITIONS, "burden": "nondecreasing(B)"}
    claim = from_document({"parameters": ["q >= 1"], "cost": POWER, "conclude": conclude})
    assert list(prove_family(claim)) == ["cost"]


def test_only_the_true_conclusion_gets_a_proof():
    conclude = {"positive": "forall 0 < t <= 1: G(t) > 0", "grows": "increasing(G)"}
    claim = from_document({"parameters": ["q > 0"], "cost": POWER, **PAIR, "conclude": conclude})
    assert list(prove_family(claim)) == ["positive"]


def test_breaking_values_for_two_parameters_meet_their_ranges():
    claim = family("0 < p < q < 1/100", "p + q*(t - l)", PAIR, "increasing(G)")
    values = {name: term.value for name, term in next(breaking_values(claim)).items()}
    assert 0 < values["p"] < values["q"] < Fraction(1, 100)
    assert holding_set(claim) is None


def test_with_no_closed_form_nothing_is_proved_but_values_are_proposed():
    claim = family("q > 0", "sqrt(t - l)", {"positives": "Beta(q, 1/3)"}, "increasing(B)")
    assert prove_family(claim) == {}
    assert holding_set(claim) is None
    assert len(list(breaking_values(claim))) > 5


@pytest.mark.parametrize(
    "case",
    [
        ("0 < p < 1", "t - l", UNIFORM, "forall -1 < x < 1: x^6 - x^3*p + p^2*x + 2*p^2 + p^5 > 0"),
        ("0 < p < 1 - p^5", "t - l", UNIFORM, "exp(p) > 1 + p"),
    ],
)
def test_cvc5_confirms_the_solver_steps(case):
    cvc5 = pytest.importorskip("cvc5")
    queries = prove_family(family(*case))["it"].queries
    assert queries
    for query in queries:
        solver = cvc5.Solver(cvc5.TermManager())
        parser = cvc5.InputParser(solver)
        parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, query, "query")
        answers = []
        while not (command := parser.nextCommand()).isNull():
            answers.append(command.invoke(solver, parser.getSymbolManager()))
        assert "".join(answers).strip() == "unsat"


def test_no_set_is_given_that_takes_in_values_with_no_model():
    text = (
        "cost = 't - l'\npopulation = 'p*Uniform(0, 1) + (1 - p)*Atom(1/2)'\n"
        "parameters = ['0 < p < {}']\n[conclude]\nspread = 'E(l^2) >= 0.3'\n"
    )
    assert holding_set(loads(text.format("1")))
    assert holding_set(loads(text.format("1.00001"))) is None


@pytest.mark.parametrize(
    ("limits", "true", "false"),
    [
        (
            "0 <= x < z < w <= 1",
            "(w - z)*B(x) + (z - x)*B(w) - (w - x)*B(z) >= 0",
            "(w - z)*B(x) + (z - x)*B(w) - (w - x)*B(z) <= 0",
        ),
        ("1 >= z > x >= 0", "2*B(z) - 2*B(x) > 0", "2*B(x) - 2*B(z) >= 0"),
        ("0 <= x < z < w <= 1", "max(B(w), B(x)) >= B(z)", "min(B(w), B(x)) >= B(z)"),
    ],
)
def test_a_shape_is_settled_by_derivatives_however_it_is_written(limits, true, false):
    def claim(body):
        return family("q > 0", "exp(q*(t - l)) - 1", UNIFORM, f"forall {limits}: {body}")

    assert any("derivative" in step.rule for step in prove_family(claim(true))["it"].steps)
    assert not prove_family(claim(false))


def test_the_set_of_a_claim_about_an_unknown_law_is_not_told():
    conclude = {"it": "exists 0 <= t < 1/2: B(t) - U(t) <= 0"}
    claim = from_document({"parameters": ["0 < alpha <= 4"], "conclude": conclude})
    assert holding_set(claim) is None


@pytest.mark.parametrize(
    ("ranges", "laws", "conclusion", "is_true"),
    [
        ("m, 0 < s < r", ("Normal(m, s)", "Normal(m, r)"), "G(t) > 0", True),
        ("m < n, s > 0", ("Normal(n, s)", "Normal(m, s)"), "G(t) > 0", True),
        ("m < n, s > 0", ("Logistic(n, s)", "Logistic(m, s)"), "F_b(t) > F_a(t)", True),
        ("m < n, s > 0", ("Normal(n, s)", "Normal(m, s)"), "G(t) < (n - m)/2", False),
        ("m < n, s > 0, r > 0", ("Normal(n, s)", "Normal(m, r)"), "G(t) >= 0", False),
        ("m > 1", ("Normal(m, 1)", "Normal(0, 3/4)"), "G(t) >= 0", False),
    ],
)
def test_families_on_the_line(ranges, laws, conclusion, is_true):
    keys = {"scores": ["-oo", "oo"], **positives(*laws)}
    claim = family(ranges, "t - l", keys, f"forall lo < t < hi: {conclusion}")
    assert bool(prove_family(claim)) == is_true
