"""A value doesn't depend on where or how it is written, and nothing is proved by having none."""

import pytest

from verify._core.errors import InputError
from verify._language import dump, loads
from verify._report import terminal

UNIFORM = 'cost = "2*(t - l)"\npopulation = "Uniform(0, 1)"\n'
DEARER = """cost = "5*(t - l)"
%s
a = { population = "Beta(1, 1)" }
b = { population = "same", cost = "3*c(l, t)" }"""
FALLING = 'cost = "t - l"\nrate = "3/4 if l < 1/4 or l >= 3/4 else 1/4"\npopulation = "%s"'
SPACE = "[features]\nlikelihoods = [0.2, 0.8]\ncosts = [[0, 3], [0, 0]]\naccepts = [true, true]"
STEEP = 'parameters = ["k > 0"]\ncost = "k*(t - l)"\npopulation = "Uniform(0, 1)"\n'
KINK = 'cost = "t - l"\npositives = "Atom(1/2)"'
INFINITE = 'cost = "(t - l)/l"\npositives = "Uniform(0, 1)"'
RISES = "(1 if B'(t) >= 0 else 0)"
OWN_RATES = """cost = "(t - l)/%s"
a = { population = "Atom(1)", rate = "l^2" }
b = { population = "Atom(1/2)", rate = "l^2" }"""


def claim(conclusion, keys=""):
    return f'{keys}\n[conclude]\nit = "{conclusion}"\n'


@pytest.mark.parametrize(
    ("keys", "statement"),
    [
        (DEARER % "", "E_b(tau_star) == tau_star and E_b(tau_star_b) < tau_star"),
        (DEARER % "", "P_b(c(l, tau_star) <= 1) < P_a(c(l, tau_star) <= 1)"),
        (DEARER % 'define = ["top = c(0, 1)"]', "E_b(top) == 5 and E_b(c(0, 1)) == 15"),
        (DEARER % 'define = ["pay(x) = c(x, 1)"]', "E_b(pay(1/2)) == 5/2 and E_b(pay(l)) == 15/2"),
        (DEARER % 'define = ["pay(x) = c(x, 1)"]', "E_b(pay(y)) == 15/2 and E_b(pay'(l)) == -15"),
        (DEARER % 'define = ["pay(x) = c(x, 1)", "mean(x) = E_a(pay(x))"]', "E_b(mean(l)) == 15/2"),
        (UNIFORM, "forall 0 <= t <= 1: E(c(l, 2*t) if l < t and t <= 1/2 else 0) >= 0"),
        (UNIFORM, "forall 0 <= t <= 1: E((c(l, 2*t) if t <= 1/2 else 0) if l < t else 0) >= 0"),
        (UNIFORM, "forall 0 <= t <= 1: E(c(l, t + 1/2) if l > 2*t else 0) >= 0"),
        (UNIFORM, "forall 1/2 < t <= 1: P(2*t <= 1 and c(l, 2*t) <= 1) == 0"),
        (UNIFORM, "minimum(3/4 <= t <= 1: E(c(l, t + 1/8) if l < t and t <= 7/8 else 0)) == 0"),
        (
            'functions = ["f(x) = 1/(1 - x)"]\npopulation = "1/3*Atom(3/4) + 2/3*Atom(1)"',
            "E_neg(f(l)) == 4",
        ),
        (
            'cost = "t - l"\npopulation = "Atom(1)"',
            "forall 0 <= t <= 1: E(0 if y == 1 else c(l, 2*t)) == 0",
        ),
        ('rate = "l*l/l"', "tau_0 == 1/2"),
        ('[a]\nrate = "l"\n[b]\nrate = "(l + l^2)/(1 + l)"', "tau_0 == 1/2"),
        ('rate = "l^2"\ncost = "max(t - max(l, tau_0), 0)"', "tau_0^2 == 1/2"),
        (FALLING % "Uniform(0, 1)", "tau_0 == 3/4"),
        (FALLING % "9/10*Uniform(0, 1/4) + 1/10*Uniform(1/4, 1)", "tau_0 == 0"),
        (FALLING % "1/2*Atom(1/2) + 1/2*Atom(7/8)", "tau_0 == 7/8"),
        (FALLING % "1/2*Atom(1/2) + 1/2*Uniform(3/4, 1)", "1/2 < tau_0 <= 3/4"),
        ('rate = "l/4"\npopulation = "Uniform(0, 1)"', "tau_0 == 1"),
        (f"false_positive_penalty = 3\n{SPACE}", "classifier_accuracy == -1/2 and U(0) == -1/2"),
        (SPACE, "likelihood(argmax(feature(x): move(x, 2))) == 1/5"),
        (SPACE, "forall feature(x), feature(z), x != z: likelihood(x) != likelihood(z)"),
        (f'functions = ["f(x) = x^2"]\n{SPACE}', "maximum(feature(x): f(x)) == 4"),
        (UNIFORM, "forall 0 <= t, u, v <= 1: 0 <= t*u*v <= 1"),
        (UNIFORM, "forall 1 >= t, u > 0: 0 < t*u <= 1"),
        (UNIFORM, "exists t >= 0, u <= 1: t + u > 5"),
        (UNIFORM, "exists 0 <= t, t < u <= 2: u > 1"),
        (UNIFORM, "forall 0 < tau0 < 1, 0 < e < 1, eps > 0, tau_1 > 0: tau0*e*eps*tau_1 > 0"),
        (KINK, "forall 0 <= t <= 1: B'(t) >= 0"),
        (KINK, "forall 0 <= t <= 1: B'(t) == 0 or B'(t) == 1"),
        (KINK, "forall 0 <= t <= 1: B'(t) > 0 iff t > 1/2"),
        (UNIFORM, "forall 0 < t < 1: diff(1/(t - 1/2), t) < 0"),
        (DEARER % 'define = ["pay(x) = c(x, 1)"]', "E_b(maximum(l <= z <= 1: pay(z))) == 15/2"),
        (f'define = ["f(k) = diff(B(1), k)"]\n{STEEP}', "f(k) == 1/3"),
        (SPACE, "not likelihood(argmin(feature(z), move(1, z) > 5: likelihood(z))) > 0"),
        ('functions = ["f(x)"]', "not f(inf(0 <= t <= 1: t > 2)) == f(inf(0 <= t <= 1: t > 2))"),
        (KINK, "forall 0 <= t <= 1: B'(t^2) >= 0 and B'(t/2 + 1/4) >= 0"),
        (f'parameters = ["0 <= s <= 1"]\n{UNIFORM}', "diff(B(s), s) == B'(s)"),
        (f'parameters = ["s >= 0"]\n{UNIFORM}', "diff(abs(s), s) == 1"),
        (INFINITE, f"forall 0 < t < 1: {RISES} == 0"),
        (INFINITE, f"forall 0 < t < 1: {RISES} == 0 or t > 2"),
        (INFINITE, f"exists 0 < t < 1: {RISES} == 0"),
        (INFINITE, f"exists 0 < t < 1: not {RISES} == 1"),
        (INFINITE, f"maximum(0 < t < 1: {RISES}) == 0 and argmax(t >= 1/4: {RISES}) == 1/4"),
        (INFINITE, "forall 0 < t < 1: sup(0 <= u <= 1: u < B'(t)) == -oo"),
        (UNIFORM, f"sup(t >= 1/4: {RISES} >= 0) == oo and inf(t >= 1/4: {RISES} == 0) == 1"),
        (KINK, f"forall 0 <= t <= 1: {RISES} == 1"),
        (KINK, f"forall 0 <= t <= 1: not {RISES} == 0"),
        (KINK, f"minimum(0 <= t <= 1: {RISES}) == 1 and argmin(0 < t < 1: {RISES}) == 0"),
        (KINK, "forall 0 <= t <= 1: P_pos(l > B'(t) - 1) == 1"),
        (KINK, f"forall 0 <= t <= 1: integral({RISES}, x, 0, 1) == 1"),
        (KINK, "minimum(0 <= k <= 1: 1 if k + B'(1/2) > 0 else k) == 0"),
        (OWN_RATES % "rate(l)", "B_b(1) == 2 and rate(1/2) == 1/4"),
        (f'rate = "l"\n{OWN_RATES % "rate_b(l)"}', "B_b(1) == 2 and E(rate(l)) == 5/8"),
    ],
)
def test_what_is_true_as_it_reads_is_proved(checked, keys, statement):
    assert checked(claim(statement, keys)).verdict.word == "proved"


@pytest.mark.parametrize(
    ("keys", "statement"),
    [
        (UNIFORM, "exists 0 <= t, u <= 1: t - u > 1"),
        (UNIFORM, "forall 0 <= t <= 1: U(t + 1/2) >= 0"),
        (INFINITE, "forall 0 < t < 1: B'(t) >= 0"),
        (INFINITE, "not exists 0 < t < 1: not B'(t) >= 0"),
        (f'parameters = ["k > 0"]\n{INFINITE}', "forall 0 < t < 1: k*B'(t) < 0"),
        (UNIFORM, "forall 0 <= t <= 1: diff(sqrt(t - 1/2), t) > 0"),
        (UNIFORM, "forall 0 <= t <= 1: diff(B(2*t), t) >= 0"),
        (KINK, "forall 0 <= t <= 1: B'(t) >= 0 and t != 1/2"),
        (KINK, "forall 1/2 <= t <= 1: B'(min(t, 1/2)) > 9"),
        (f'define = ["f(x, t) = diff(c(x, t), t)"]\n{KINK}', "forall 0 < x < 1: f(x, x) == 0"),
        (f'parameters = ["s >= 0"]\n{UNIFORM}', "s != 1 or diff(min(s, 1), s) == 1"),
        (KINK, "forall 0 <= t <= 1: t != 1/2 or (B'(t) > 0 and t > 1)"),
        (f'define = ["f(x, k) = diff(k*abs(x), x)"]\n{KINK}', "forall k > 0: f(0, k) > 100"),
        (INFINITE, f"forall 0 < t < 1: {RISES} == 1"),
        (INFINITE, f"forall 0 < t < 1: not {RISES} == 0"),
        (KINK, f"exists 0 <= t <= 1: {RISES} == 0"),
        (KINK, f"exists 0 <= t <= 1: {RISES} == 0 or t > 2"),
        (f'functions = ["f(x) = min(x, 1)^2"]\n{SPACE}', "convex(f) and f(5/4) > 0"),
    ],
)
def test_what_is_false_as_it_reads_is_refuted(checked, keys, statement):
    assert checked(claim(statement, keys)).verdict.word == "refuted"


def test_a_parameter_may_have_any_name(checked):
    keys = 'parameters = ["1 <= x <= 1", "1 <= k <= 1"]\ncost = "(k*x + k^2)*(t - l)"\n'
    keys += 'population = "Uniform(0, 1)"\ndefine = ["g(t) = diff(B(t), k)"]'
    found = checked(claim("g(base_rate) != 1/8", keys))
    assert found.verdict.word == "refuted"


def test_a_witness_stays_still_under_a_derivative(checked):
    text = claim("forall 0 < t <= 1: diff(B(t), k) > 0", STEEP)
    with pytest.raises(InputError, match="true there"):
        checked(f'{text}[witness]\nconclusion = "it"\nat = {{ k = 3, t = "tau_star" }}')


def test_a_range_of_nothing_but_kinks_proves_nothing(checked):
    assert checked(claim("forall 1/2 <= t <= 1/2: B'(t) == 9", KINK)).verdict.word == "unknown"


@pytest.mark.parametrize(
    ("body", "call", "word"),
    [
        ("z if x > 1 else 0", "f(1/2, 1)", "proved"),
        ("z if x > 1 else 0", "f(2, 1)", "refuted"),
        ("z if x > 0 else 0", "f(1/2, 1)", "refuted"),
    ],
)
def test_continuity_in_two_arguments_covers_the_domain(checked, body, call, word):
    text = claim(f"continuous(f) and {call} >= 0", f'functions = ["f(x, z) = {body}"]')
    assert checked(text).verdict.word == word


def test_a_table_with_everyone_at_its_lowest_score_has_an_atom(checked):
    keys = 'data = "people.csv"\n[a]\nname = "p"\n[b]\nname = "q"'
    table = "score,label,group\n1,1,p\n2,1,p\n1,1,q\n"
    assert checked(claim("atomless_b", keys), table=table).verdict.word == "refuted"


def test_tau_0_is_the_same_whether_a_rate_is_given_or_filled_in(checked):
    plain = "forall 0 < x <= 1: rate_a(x) == x == rate_b(x)"
    keys = f'[a]\nrate = "any"\n[b]\nrate = "any"\n[assume]\nplain = "{plain}"'
    assert checked(claim("tau_0 == 1/2", keys)).verdict.word in ("proved", "tested")


@pytest.mark.parametrize(
    ("keys", "call", "domain"),
    [
        ("", "E(f(l))", "[lo, hi]"),
        ('cost = "f(t - l)"', "B(1)", "[lo, hi]"),
        ('cost = "t - l"', "f(B(1))", "[lo, hi]"),
        ("", "E(f(l - 1/2) if l >= 1/2 else 0)", "[lo, hi]"),
        ("", "f(tau_star)", "[lo, hi]"),
        ('cost = "2*(t - l)"', "f(B(1))", "[0, oo)"),
        ("", "E(f(c(l, 1)))", "[0, oo)"),
        ('parameters = ["k > 0"]', "f(k)", "[0, oo)"),
        ("", "E(f(l - 1/2))", "(-oo, oo)"),
        ("", "f(f(1/2))", "(-oo, oo)"),
    ],
)
def test_a_shape_covers_every_argument_that_the_claim_can_give(keys, call, domain):
    text = claim(f"{call} > 0", f'functions = ["f(x)"]\n{keys}\n[assume]\nup = "increasing(f)"')
    assert loads(text).domains == {"f": domain}


@pytest.mark.parametrize("function", ["f(x)", "f(x) = x^2"])
@pytest.mark.parametrize(
    ("call", "domain"),
    [
        ("E(f(l)) > 0", "[lo, hi]"),
        ("f(5/4) > 0", "[0, oo)"),
        ("E(f(l - 1/2)) > 0", "(-oo, oo)"),
        ("f(move(1, 2)) > 0", "[0, oo)"),
        ("exists feature(x): f(x) > 0", "[0, oo)"),
        ("forall feature(x): f(x) > 0", "[0, oo)"),
    ],
)
def test_a_shape_covers_every_argument_in_a_feature_space(function, call, domain):
    text = claim(f"increasing(f) implies {call}", f'functions = ["{function}"]\n{SPACE}')
    assert loads(text).domains == {"f": domain}


@pytest.mark.parametrize("rate", ["1/2", "1/3"])
def test_accuracy_is_undefined_beyond_the_span_at_any_rate(checked, rate):
    keys = f'rate = "{rate}"\npopulation = "Uniform(0, 1)"\ncost = "t - l"'
    assert checked(claim("forall t >= 1: U(t) == U(t)", keys)).verdict.word == "refuted"
    with pytest.raises(InputError, match="outside the span"):
        loads(claim("minimum(600 <= t <= 700: U(t)) == 2", keys))


def test_a_shape_reaches_beyond_the_span(checked):
    keys = 'functions = ["f(x)"]\n[assume]\nshape = "%s(f)"'
    assert checked(claim("f(B(1)) < f(B(1) + 1)", keys % "increasing")).verdict.word == "proved"
    result = checked(claim("f(B_all(1)) >= E(f(c(l, 1)))", keys % "concave"))
    assert result.verdict.word in ("proved", "tested")
    assert "derivatives of f are read on" in " ".join(terminal.as_text(result).split())


@pytest.mark.parametrize(
    ("body", "statement", "word"),
    [
        ("min(x, 2)", "increasing(f) and f(1) > 0", "proved"),
        ("min(x, 2)", "increasing(f) and f(3) > 0", "refuted"),
        ("x if x < 2 else 5", "continuous(f) and f(3) > 0", "refuted"),
        ("x if x >= 0 else 5", "continuous(f) and f(3) > 0", "proved"),
        ("x if x >= 0 else 5", "continuous(f) and f(-3) > 0", "refuted"),
        ("min(x, 1)", "f'(1) == 1", "proved"),
        ("min(x, 1)", "f'(1) == 1 and f(3) > 0", "refuted"),
        ("abs(x)", "f'(0) == 1 and f(3) > 0", "proved"),
        ("abs(x)", "f'(0) == 1 and f(-3) > 0", "refuted"),
    ],
)
def test_a_given_function_has_the_same_domain(checked, body, statement, word):
    assert checked(claim(statement, f'functions = ["f(x) = {body}"]')).verdict.word == word


def test_a_counterexample_and_a_model_keep_the_domain(checked):
    text = claim("f(B(1)) >= f(0) implies nondecreasing(f)", 'functions = ["f(x)"]')
    result = checked(text)
    found = result.verdict.counterexample
    assert loads(dump(result.claim, found.model, found.failure)).domains == {"f": "[0, oo)"}
    model = 'functions = ["f(x) = x*(2 - x)"]\ncost = "t - l"\npopulation = "Atom(1/2)"'
    assert checked(text, model).verdict.word == "refuted"


@pytest.mark.parametrize(
    ("condition", "cost"),
    [
        ("positive_cost", "0 if l == 1 else t - l"),
        ("cost_falls_with_l", "(t - l)/10 if l == 1 else t - l"),
        ("cost_rises_with_t", "9 if l == 1 else t - l"),
        ("continuous(c)", "2*(t - l) if l == 1 else t - l"),
    ],
)
def test_a_condition_on_a_cost_covers_a_tables_lowest_score(checked, condition, cost):
    table, keys = "score,label\n1,0\n2,1\n4,1\n", 'data = "people.csv"\ncost = "%s"'
    assert checked(claim(condition, keys % cost), table=table).verdict.word == "refuted"
    for fine in ("t - l", "sqrt(t - l)"):
        assert checked(claim(condition, keys % fine), table=table).verdict.word == "proved"


def test_the_details_give_each_range_as_it_was_read(checked):
    text = terminal.as_text(checked(claim("forall 0 <= t, u <= 1: exists k > t: k > u", UNIFORM)))
    assert "where 0 <= t <= 1 and 0 <= u <= 1" in text
    assert "where t < k, and k has no upper limit" in text
