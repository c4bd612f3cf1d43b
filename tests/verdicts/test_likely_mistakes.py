"""Text that would be read otherwise than it was meant is refused."""

import pytest

from verify._check.claim import check
from verify._check.settings import Settings
from verify._core.errors import InputError
from verify._language import expression, loads, with_values

GIVEN = 'cost = "3*(t - l)"\npopulation = "Beta(2, 3)"\n'
SPACE = "[features]\nlikelihoods = [0.2, 0.8]\ncosts = [[0, 3], [0, 0]]\naccepts = [false, true]"
STEEP = 'parameters = ["k > 0"]\ncost = "k*(t - l)"\n'
OWN_COSTS = '[a]\ncost = "t - l"\n[b]\ncost = "any"\n'
BOTH_CALL_C = '[a]\ncost = "2*c(l, t)"\n[b]\ncost = "c(l, t)"'
BOTH_RATES = '[a]\nrate = "{0}"\n[b]\nrate = "{0}"'
ANY_SPACE = 'features = "any"'


def claim(conclusion, keys=GIVEN):
    return f'{keys}\n[conclude]\nit = "{conclusion}"\n'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (claim("not B(3/2) > 0"), "outside the span"),
        (claim("forall 300 <= t <= 850: not U(t) < 0"), "outside the span"),
        (claim("minimum(1 < t <= 2: S(t)) > 9"), "outside the span"),
        (claim("not nash(-1)"), "outside the span"),
        (claim("not c(sqrt(2), 1) > 0"), "outside the span"),
        (claim("not B(k) > 0", 'parameters = ["k > 1"]'), "outside the span"),
        (claim("forall 3/4 <= t <= 1/4: B(t) < 0"), "range is empty"),
        (claim("forall hi < t <= 1: B(t) < 0"), "range is empty"),
        (claim("not exists 0 <= t < u <= 0: B(t) < u"), "range is empty"),
        (claim("minimum(pi <= t <= 3: t) > 9"), "range is empty"),
        (claim("forall 0 <= t <= 1, 2 <= u <= t: u < t"), "range is empty"),
        (claim("forall tau_str <= t <= 1: B(t) >= B(tau_str)"), "Did you mean tau_star"),
        (claim("forall 0 <= t <= tau0: t <= tau0"), "Did you mean tau_0"),
        (claim("forall 0 <= t <= taustar_b: t <= taustar_b", ""), "Did you mean tau_star_b"),
        (claim("forall 0 < x < e: x < e"), r"exp\(1\)"),
        (claim("forall 0 <= x <= benefit: x <= benefit"), "payoff"),
        (claim("B(1) > 0", 'define = ["c(l, t) = t - l"]'), r'cost = "c\(l, t\)"'),
        (claim("B(1) > 0", 'functions = ["c(x, z)"]'), r'cost = "c\(l, t\)"'),
        (claim("G(1) > 0", 'define = ["c(l, t) = t"]\n[b]\ncost = "c(l, t)/2"'), "set the key"),
        (
            claim("G(1) > 0", 'define = ["c(l, t) = t"]\ncost = "t - l"\n' + BOTH_CALL_C),
            "set the key",
        ),
        (claim("base_rate > 0", 'define = ["rate(x) = x^2"]'), r'rate = "rate\(l\)"'),
        (claim("S(0) == benefit", 'define = ["benefit = 2"]'), 'benefit = "benefit"'),
        (claim("S(0) <= benefit", 'parameters = ["benefit > 0"]'), 'benefit = "benefit"'),
        (claim("tau_0 > 0", 'define = ["false_positive_penalty = 2"]'), "set the key"),
        (claim("f(4) > f(3)", f'{STEEP}define = ["f(k) = B(1)"]'), "would not vary it"),
        (claim("integral(B(1), k, 3, 4) > 0", STEEP), "would not vary it"),
        (claim("U(1) <= U(tau_star)", OWN_COSTS), "nobody pays"),
        (claim("G(1) > 0", f'{OWN_COSTS}[assume]\nm = "outcome_monotonic"'), "nobody pays"),
        (claim("rate(1/2) > 0", '[b]\nrate = "l^2"'), "different rates"),
        (claim("rate(1/2) > 0", BOTH_RATES.format("rate(l)^2")), "top-level one or the groups'"),
        (
            claim("G(1) > 0", 'rate = "l"\ncost = "(t - l)/rate(l)"\n' + BOTH_RATES.format("l^2")),
            "top-level one or the groups'",
        ),
        (claim("k > 0", 'parameters = ["\\theta > 0"]'), r"backslash of \\theta"),
        (claim("k > 0", 'parameters = ["0 < \\beta"]'), r"backslash of \\beta"),
        (claim("k > 0", 'parameters = ["\\rho > 0"]'), r"backslash of \\rho"),
        (claim("k > 0", 'parameters = ["\\nu > 0"]'), r"backslash of \\nu"),
        (claim("k > 0", "parameters = ['\\alpha > 0']"), "backslash"),
        (claim("forall feature(x): accepts(x + 1)", SPACE), "isn't a number"),
        (claim("forall feature(x), feature(z): x < z or x >= z", SPACE), "isn't a number"),
        (claim("not accepts(3)", SPACE), "a point is needed"),
        (claim("forall 1 <= x <= 2: likelihood(x) > 0", SPACE), "a point is needed"),
        (claim("forall feature(x): min(x, 9) <= 4", ANY_SPACE), "isn't a number"),
        (claim("E(person) <= 4", ANY_SPACE), "isn't a number"),
        (claim("sup(feature(x): accepts(x)) <= 1", ANY_SPACE), "isn't a number"),
        (claim("likelihood(1) > 0", ANY_SPACE), "a point is needed"),
        (
            claim("forall feature(x): f(x) <= 1", f'functions = ["f(x) = x"]\n{ANY_SPACE}'),
            "no numbers",
        ),
    ],
)
def test_a_slip_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        loads(text)


@pytest.mark.parametrize(
    "text",
    [
        claim("forall 0 <= t <= 2: (B(t) if t <= 1 else 0) >= 0"),
        claim("forall 2 <= t <= 3: f(t) == 0", 'define = ["f(x) = B(x) if x <= 1 else 0"]'),
        claim("forall tau_0 < t < 1/2: B(t) < 0"),
        claim("f(0) >= 0", 'define = ["f(x) = maximum(0 <= t < x: t)"]'),
        claim("B(1) > 0", 'define = ["c(l, t) = t - l"]\ncost = "c(l, t)"'),
        claim("B(1) > 0", 'parameters = ["c > 0"]\ncost = "c*(t - l)"'),
        claim("B(1) > 0", 'define = ["rate = 2"]\ncost = "exp(rate*(t - l)) - 1"'),
        claim("U(1) > 0", 'define = ["rate(x) = x/2"]\n' + BOTH_RATES.format("rate(l)/2")),
        claim("f(4) > f(k)", f'{STEEP}define = ["f(k) = k^2"]'),
        claim("G(1) > 0", f'{OWN_COSTS}[assume]\nm = "c(0, 1) <= c_b(0, 1)"'),
        claim("c(1) > 0", 'define = ["c(x) = x"]'),
        claim("e > 0", 'title = "\\nu"\nparameters = ["e > 0"]'),
        '[conclude]\nit = """forall 0 <= t < u <= 1:\nu > t and\n\tt >= 0"""',
    ],
)
def test_what_only_resembles_a_slip_is_read(text):
    assert loads(text).conclusions


@pytest.mark.parametrize(
    ("text", "cause"), [("B(tau_stra)", "tau_star"), ("e^2", r"exp\(1\)"), ("U(2)", "outside")]
)
def test_an_expression_is_read_as_a_statement_is(text, cause):
    with pytest.raises(InputError, match=cause):
        expression(loads(GIVEN), text)


@pytest.mark.parametrize("value", ["oo", "-oo", "sqrt(-4)", "log(0)", "1/0"])
def test_a_parameter_is_a_real_number(checked, value):

    text = claim("k - k == 0", f'parameters = ["k"]\n{GIVEN}')
    with pytest.raises(InputError, match="real number"):
        checked(f'{text}[witness]\nconclusion = "it"\nat = {{ k = "{value}" }}')
    with pytest.raises(InputError, match="real number"):
        check(with_values(loads(text), {"k": value}), Settings())
