from fractions import Fraction

import pytest

from verify._core.build import between, num
from verify._core.evidence import Counterexample
from verify._core.terms import Var
from verify._evaluate import value
from verify._extremal import maxima
from verify._language import dump, expression, loads
from verify._search import Passes, Search, examine
from verify._search.examine import Examiner

LINEAR = 'cost = "t - l"'
UNIT = "forall 0 <= x <= 1: 0 <= f(x) <= 1"


def claim(head, assumptions, conclusion="0 < 1"):
    assumed = "".join(f'a{index} = "{text}"\n' for index, text in enumerate(assumptions))
    return loads(f'{head}\n[assume]\n{assumed}[conclude]\ngoal = "{conclusion}"\n')


def greatest(problem, text, *variables):
    *_, best = maxima(problem, expression(problem, text), *variables, seed=0, steps=8_000)
    assert isinstance(examine(problem, best.model), Passes)
    return best


def test_a_linear_problem_reaches_markovs_bound():
    problem = claim("", ["E(l) <= 1/4"])
    best = greatest(problem, "P(l >= 1/2)")
    assert best.value == pytest.approx(1 / 2, abs=2e-3)


def test_new_atoms_reach_a_maximum_that_is_on_no_grid():
    problem = claim("", [])
    best = greatest(problem, "E(l - l^3)")
    reached = value(expression(problem, "E(l - l^3)"), best.model).lower
    assert float(reached) == pytest.approx(2 / 27**0.5, abs=1e-6)


def test_a_free_variable_moves_with_the_law():
    limits = between(num(0), Var("t"), num(1))
    best = greatest(claim('cost = "(t - l)^3"', []), "base_rate*B(t)", ["t"], limits)
    assert (best.at["t"].value, best.value) == (Fraction(1), pytest.approx(27 / 256))


def test_an_unknown_cost_stays_bounded_on_the_line():
    problem = claim('scores = ["-oo", "oo"]', ["E_pos(l) == 0", "B(2) <= 1"])
    model = greatest(problem, "B(1)").model
    assert value(expression(problem, "maximum(lo < l < t < hi: c(l, t))"), model).upper < 10**9


def test_positives_keep_to_where_the_rate_is_not_zero():
    problem = claim(f'{LINEAR}\nrate = "1 if l >= 2/5 else 0"', ["E(l) == 1/4"])
    assert greatest(problem, "B(1)").value == pytest.approx(3 / 5, abs=2e-3)


TOO_TIGHT = [
    (f"scores = [300, 850]\n{LINEAR}", ["E_pos(l) == 700"], "B(750) <= 0.99*1350/11"),
    (f'scores = ["-oo", "oo"]\n{LINEAR}', ["E_pos(l) == 0", "Var_pos(l) == 1"], "B(3/4) <= 0.99"),
    (
        'cost = "k*(t - l)"\n[traits]\nk = "any"',
        ["E(k) <= 1/2", "E_pos(l) == 3/5"],
        "B(4/5) <= 0.158",
    ),
    (LINEAR, ["E_pos(l) == 1/2", "E_pos(l^2) == 3/10"], "B(3/5) <= 0.99*(1/10 + sqrt(6/100))/2"),
    ("", [], "forall 0 <= t <= 1, s > 0: P_pos(c(l, t) >= s) <= 0.99*B(t)/s"),
    ('parameters = ["s > 0"]', [], "E(exp(s*(l - base_rate))) <= exp(0.99*s^2/8)"),
    (
        'parameters = ["K > 0"]',
        ["forall 0 <= x <= 1, 0 <= t < u <= 1: c(x, u) - c(x, t) <= K*(u - t)"],
        "forall 0 <= t < u <= 1: abs(G(u) - G(t)) <= 0.99*K*(u - t)",
    ),
    (
        'functions = ["f(x)"]\nparameters = ["0 < d < 1/4"]',
        [UNIT, "nondecreasing(f)", "forall 0 <= x <= 1: abs(F_all_a(x) - F_all_b(x)) <= d"],
        "E_a(f(l)) - E_b(f(l)) <= 0.99*d",
    ),
    (
        'functions = ["T(x)"]\nparameters = ["0 < q < 1", "0 <= z <= 1"]',
        ["forall 0 <= x <= 1, 0 <= w <= 1: abs(T(x) - T(w)) <= q*abs(x - w)", "T(z) == z"],
        "forall 0 <= x <= 1: abs(x - z) <= 0.99*abs(T(x) - x)/(1 - q)",
    ),
    (
        'parameters = ["k > 1"]\ndefine = ["v = E(l^2) - E(l)^2"]',
        ["v > 0"],
        "P((l - E(l))^2 >= k*v) <= 0.99/k",
    ),
    (
        'parameters = ["0 < p < 1"]',
        [],
        "forall 0 < q < 1: p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)) >= 2.02*(p - q)^2",
    ),
]


@pytest.mark.parametrize("words", TOO_TIGHT)
def test_a_bound_that_is_one_percent_too_tight_is_refuted(words):
    false = claim(*words)
    found = Search(false, 0).solve_for_failure(false.conclusions, 90_000).counterexample
    assert isinstance(found, Counterexample)
    assert Examiner(false).obstacle(found.model) is None
    assert loads(dump(false, found.model, found.failure)).is_one_model


def test_the_sharp_bound_is_not_refuted():
    head, assumptions, conclusion = TOO_TIGHT[6]
    true = claim(head, assumptions, conclusion.replace("0.99*", ""))
    assert Search(true, 0).solve_for_failure(true.conclusions, 10_000).counterexample is None


@pytest.mark.parametrize(
    ("head", "assumptions"),
    [
        ('parameters = ["k > 0"]', ["k^3 + k == 1"]),
        ('parameters = ["k > 0"]\ncost = "k^2*(t - l)"\npopulation = "Beta(1, 1)"', ["B(1) == 1"]),
        ('parameters = ["k > 0", "m > 1"]', ["exp(-m*k) == k"]),
        ('functions = ["f(x)"]', ["f(0) == 0 and f(1) == 0 and f(1/3) == 5/7", "concave(f)"]),
        (
            'functions = ["g(x, z)", "R(x)"]\nparameters = ["m > 2"]',
            [
                "forall -oo < x < oo, -oo < p < q < oo: g(x, q) - g(x, p) >= m*(q - p)",
                "forall -oo < x < oo: g(x, R(x)) == 0",
                "R(1) > R(0)",
            ],
        ),
        (
            'parameters = ["0 < z < 1", "2 < w < 3"]',
            ["forall 0 <= x <= 1: x - w*x^3 <= z - w*z^3"],
        ),
        ("", ["E_a(l) == E_b(l)", "E_a(l^2) == E_b(l^2) + 1/7", "atomless_b"]),
        ('rate = "any"', ["rate(1/3) == 2/7", "base_rate == 5/9"]),
    ],
)
def test_hard_assumptions_get_a_model(head, assumptions):
    hard = claim(head, assumptions)
    example = Search(hard, 0).solve_for_models(1, 40_000).example
    assert example is not None
    assert isinstance(examine(hard, example), Passes)
