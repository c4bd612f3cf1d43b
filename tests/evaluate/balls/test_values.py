"""Enclosures hold the values that are known exactly, or from mpmath as a second opinion."""

from fractions import Fraction as Q
from math import inf

import mpmath as mp
import pytest

from tests.evaluate.balls.asking import assert_encloses, value
from tests.evaluate.drawing import STANDARD_PAIR, given
from verify._core.build import num
from verify._core.errors import InputError
from verify._core.evidence import NoValue, Undecided
from verify._evaluate import balls
from verify._language import with_values


def third():
    return mp.mpf(1) / 3


INTEGRALS = {
    "integral(exp(-x^2), x, -oo, oo)": lambda: mp.sqrt(mp.pi),
    "integral(1/(1 + x^2), x, 0, oo)": lambda: mp.pi / 2,
    "integral(x^(-99/100)*exp(x), x, 0, 1)": lambda: 100 * mp.hyp1f1("0.01", "1.01", 1),
    "integral(log(x)*log(1 - x), x, 0, 1)": lambda: 2 - mp.pi**2 / 6,
    "integral((exp(x) - 1)/x, x, 0, 1)": lambda: mp.ei(1) - mp.euler,
    "integral(sin(x)/x, x, 0, 2)": lambda: mp.si(2),
    "integral(1/sqrt(sin(x)), x, 0, pi)": lambda: mp.beta(0.25, 0.5),
    "integral(sqrt(-log(x)), x, 0, 1)": lambda: mp.sqrt(mp.pi) / 2,
    "integral(1/(x*log(x)^2), x, 0, 1/2)": lambda: 1 / mp.log(2),
    "integral(x^x, x, 0, 1)": lambda: mp.nsum(lambda n: -((-n) ** -n), [1, mp.inf]),
    "integral(x^pi*exp(-x), x, 0, 1)": lambda: mp.gammainc(mp.pi + 1, 0, 1),
    "integral(exp(-1/x), x, 0, 1)": lambda: mp.expint(2, 1),
    "integral(log(gamma(x)), x, 0, 1)": lambda: mp.log(2 * mp.pi) / 2,
    "integral(erf(x), x, 1, 0)": lambda: -mp.erf(1) + (1 - mp.exp(-1)) / mp.sqrt(mp.pi),
    "integral(abs(cos(5*x)), x, 0, 1)": lambda: (4 + mp.sin(5)) / 5,
    "integral(1/sqrt(abs(x^2 - 2)), x, 1, 2)": lambda: mp.pi / 4 + mp.acosh(mp.sqrt(2)),
    "integral(sqrt(max(cos(x) - x, 0)), x, 0, 1)": lambda: mp.quad(
        lambda x: mp.sqrt(abs(mp.cos(x) - x)), [0, mp.findroot(lambda x: mp.cos(x) - x, 0.7)]
    ),
    "integral(exp(z)*integral(exp(x^2), x, 0, z), z, 0, 1)": lambda: mp.quad(
        lambda z: mp.exp(z) * mp.erfi(z) * mp.sqrt(mp.pi) / 2, [0, 1]
    ),
    "integral(1/(1/10^8 + (x - 1/2)^2), x, 0, 1)": lambda: 20000 * mp.atan(5000),
    "integral(exp(-10^8*(x - 1/2)^4), x, 0, 1)": lambda: mp.gamma(1.25) / 50,
    "integral(exp(-log(x)^2)/x, x, 0, 1)": lambda: mp.sqrt(mp.pi) / 2,
    "integral(1/(1 + exp(x)), x, 0, oo)": lambda: mp.log(2),
    "integral(1 - 1/(1 + exp(-x)), x, 0, oo)": lambda: mp.log(2),
    "integral(exp(x)/(1 + exp(x))^2, x, -oo, oo)": lambda: mp.mpf(1),
    "integral(log(1 + exp(-x)), x, 0, oo)": lambda: mp.pi**2 / 12,
    "integral(1/(exp(x) + exp(-x)), x, -oo, oo)": lambda: mp.pi / 2,
    "integral(x/(exp(x) - 1), x, 0, oo)": lambda: mp.pi**2 / 6,
    "integral(1/(1 + exp(x/100)), x, 0, oo)": lambda: 100 * mp.log(2),
    "integral(exp(-x)*sin(x), x, 0, oo)": lambda: mp.mpf(0.5),
    "integral(1 - erf(x), x, 0, oo)": lambda: 1 / mp.sqrt(mp.pi),
    "integral(x*exp(-x - exp(-x)), x, -oo, oo)": lambda: +mp.euler,
    "sup(0 < x < 2: x*exp(x) < 1)": lambda: mp.lambertw(1),
    "maximum(0 <= x <= 3: x*exp(-2*x))": lambda: mp.exp(-1) / 2,
    "gamma(-1/3)": lambda: mp.gamma(-third()),
}


@pytest.mark.parametrize("text", INTEGRALS)
def test_constants(text):
    assert_encloses(value(given(), text), INTEGRALS[text])


@pytest.mark.parametrize(
    ("cost", "positives", "text", "expected"),
    [
        ("t - l", "Beta(4/3, 3/2)", "B(1)", Q(9, 17)),
        ("t - l", "Beta(7/2, 1/3)", "F(1)", 1),
        ("t - l", "Density(abs(sin(3*pi*l)))", "B(1)", Q(1, 2)),
        ("t - l", "Normal(1/2, 1/10000)", "F(1/2)", Q(1, 2)),
        ("t - l", "Normal(1/2, 1/3)", "E_pos(l)", Q(1, 2)),
        ("sqrt(t - l)", "Density(-log(1 - l))", "B(1)", Q(4, 9)),
        ("log(t/l)", "Beta(1/3, 1)", "B(1/8)", Q(3, 2)),
        ("log(t/l)", "Beta(1/3, 1)", "B'(1/8)", 4),
        ("(t - l)^(1/3)", "Uniform(0, 1)", "B''(1/8)", Q(4, 3)),
        ("t - l", "Cdf(sqrt(l)/2 if l < 1/4 else sqrt(l))", "E_pos(1 if l == 1/4 else 0)", Q(1, 4)),
        ("t - l", "Cdf(sqrt(l)/2 if l < 1 else 1)", "E_pos(l)", Q(2, 3)),
    ],
)
def test_known_rationals_are_enclosed(cost, positives, text, expected):
    assert_encloses(value(given(cost, positives=positives), text), expected)


def test_a_tail_that_does_not_fall_is_infinite():
    assert value(given(), "integral(exp(x)/(1 + exp(x)), x, 0, oo)").lower == inf


@pytest.mark.parametrize(("p", "q"), [(2, 10**5), (2, 5 * 10**6), (40, 3 * 10**7), (3 * 10**6, 3)])
def test_a_beta_law_with_a_parameter_in_the_millions(p, q):
    def below_the_mean():
        # F(x) is the chance of at least p successes in p + q - 1 trials.
        x, n = mp.mpf(p) / (p + q), p + q - 1
        few = range(p) if p < q else range(p, n + 1)
        chance = mp.fsum(mp.binomial(n, k) * x**k * (1 - x) ** (n - k) for k in few)
        return 1 - chance if p < q else chance

    model = given(positives=f"Beta({p}, {q})")
    assert_encloses(value(model, f"F({p}/{p + q})"), below_the_mean)
    assert_encloses(value(model, "B(1)"), Q(q, p + q))
    assert value(model, f"F({p}/{p + q})").exact is None


def test_a_beta_law_with_both_parameters_in_the_millions():
    assert_encloses(value(given(positives="Beta(2500000.5, 2500000.5)"), "F(1/2)"), Q(1, 2))


def beta_burden(t):
    return mp.quad(lambda l: mp.sqrt(t - l) * mp.cbrt(l) * (1 - l) ** 1.5, [0, t]) / mp.beta(
        1 + third(), 2.5
    )


def normal_mean(f, cuts):
    def density(l):
        return mp.npdf(l, mp.mpf("0.4"), mp.mpf("0.2"))

    return mp.quad(lambda l: f(l) * density(l), cuts) / mp.quad(density, [0, 1])


def test_singular_ends_and_their_derivative():
    model = given("sqrt(t - l)", positives="Beta(4/3, 5/2)")
    assert_encloses(value(model, "B(3/4)"), lambda: beta_burden(mp.mpf(0.75)))
    assert_encloses(value(model, "B'(3/4)", 12), lambda: mp.diff(beta_burden, 0.75, h=1e-9), 12)


def test_a_guard_whose_boundary_has_no_formula():
    model = given("4*log(1 + t - l) + (t - l)^2", "Normal(0.4, 0.2)")

    def accuracy(t):
        m = t - mp.findroot(lambda d: 4 * mp.log(1 + d) + d**2 - 1, 0.3)
        return normal_mean(lambda l: l if l > m else 1 - l, [0, m, 1])

    assert_encloses(value(model, "U(5/8)"), lambda: accuracy(mp.mpf(0.625)))
    assert_encloses(value(model, "U'(5/8)", 12), lambda: mp.diff(accuracy, 0.625, h=1e-9), 12)


def test_the_best_threshold_inside_another_measure():
    model = given("exp(3*(t - l)) - 1", positives="Normal(0.4, 0.2)")

    def burden():
        t = 0.5 + mp.log(2) / 3
        return normal_mean(lambda l: mp.exp(3 * (t - l)) - 1, [0, t])

    assert_encloses(value(model, "B(tau_star)"), burden)


def test_a_tail_far_below_the_precision_keeps_its_digits():
    found = value(given(positives="Normal(1/2, 1/100)"), "F(1/10)")
    assert_encloses(found, lambda: mp.ncdf(-40) - mp.ncdf(-50))


def test_three_hundred_digits():
    found = value(given(positives="Beta(4/3, 3/2)"), "F(3/4)", 300)
    assert_encloses(found, lambda: mp.betainc(1 + third(), 1.5, 0, 0.75, regularized=True), 300)


def test_rates_and_given_positives():
    squared = given(population="Beta(1/2, 1/2)", rate="l^2")
    assert_encloses(value(squared, "E_pos(l)"), Q(5, 6))
    assert_encloses(value(given(positives="Beta(5/2, 1/2)"), "E(l)"), Q(3, 4))
    with pytest.raises(InputError, match="positives"):
        value(given(positives="Normal(1/2, 1/5)"), "E(l)")


def test_a_mean_over_the_positives_ignores_those_who_are_never_positive():
    rate = "1 if l > 1/2 else 0"
    assert_encloses(value(given(rate=rate), "E_pos(log(l - 1/2))"), lambda: -1 - mp.log(2))
    atoms = given(population="1/2*Atom(1/4) + 1/2*Atom(3/4)", rate=rate)
    assert_encloses(value(atoms, "E_pos(1/(l - 1/4))"), 2)


def test_a_derivative_in_a_parameter_reaches_the_model():
    model = given("(t - l)^q", positives="Beta(p, 1)", parameters=["p > 0", "q > 0"])
    model.claim = with_values(model.claim, {"p": "1", "q": "1/2"})
    assert_encloses(value(model, "diff(B(1), q)"), Q(-4, 9))
    assert_encloses(value(model, "diff(F(1/2), p)"), lambda: -mp.log(2) / 2)


def test_ties_are_exact():
    model = given("2*sqrt(t - l)", "1/2*Atom(1/4) + 1/2*Beta(1/2, 1/2)")
    assert value(model, "tau_star").exact == num(3, 4)
    assert value(model, "E(1 if c(l, 1/2) == 1 else 0)").exact == num(1, 2)
    assert value(model, "E(1 if l <= 1/3 else 0) + E(1 if l > 1/3 else 0) - 1").exact == num(0)
    logs = given("log(t/l)/log(2)", "1/2*Atom(1/4) + 1/2*Atom(1)")
    assert value(logs, "U(1/2)").exact == num(5, 8)


@pytest.mark.parametrize(
    ("cost", "text", "expected"),
    [
        ("1/l^2 - 1/t^2", "B(1/2)", inf),
        ("1/l^2 - 1/t^2", "-B(1/2)", -inf),
        ("1/l^2 - 1/t^2", "c(0, 1/2)", inf),
        ("1/(1 - t) - 1/(1 - l)", "B(1)", inf),
        ("exp(1/l) - exp(1/t)", "B(1/2)", inf),
        ("t - l", "integral(-1/(x*log(x)), x, 0, 1/2)", inf),
        ("t - l", "integral(1/(exp(x) - 1), x, 0, 1)", inf),
        ("t - l", "integral(1/(x - 1/2)^2, x, 0, 1)", inf),
        ("t - l", "inf(0 < x < 1: exp(x) < 1)", inf),
    ],
)
def test_infinities(cost, text, expected):
    found = value(given(cost), text)
    assert found.lower == found.upper == expected


@pytest.mark.parametrize(
    "text",
    [
        "B(1/2) - B(3/4)",
        "B'(1/2)",
        "integral(1/(x - 1/2), x, 0, 1)",
        "E(log(l - 1/2))",
        "1/(exp(log(2)) - 2)",
        "gamma(-2)",
        "(-pi)^(1/3)",
        "kink'(1/2)",
        "cusp'(0)",
    ],
)
def test_undefined(text):
    define = ["kink(x) = abs(exp(x) - exp(1/2))", "cusp(x) = sqrt(x)"]
    assert isinstance(value(given("1/l^2 - 1/t^2", define=define), text), NoValue)


def test_derivatives_at_the_ends_and_at_an_atom():
    assert_encloses(value(given("(t - l)^(1/3)", **STANDARD_PAIR), "G'(1)"), Q(-3, 7))
    normal = given("(t - l)^(3/2)", positives="1/2*Normal(0.4, 0.2) + 1/2*Atom(1/2)")
    assert value(normal, "B'(0)").exact == num(0)
    for t in (0.5, 1):

        def slope(t=t):
            smooth = normal_mean(lambda l: mp.sqrt(t - l), [0, t])
            return 0.75 * (smooth + mp.sqrt(t - 0.5))

        assert_encloses(value(normal, f"B'({t})"), slope)


def test_a_slope_where_two_singular_points_meet():
    found = value(given("sqrt(t - l)", positives="Beta(5/2, 3/2)"), "B'(1)")
    assert_encloses(found, lambda: 1 / (5 * mp.beta(2.5, 1.5)))
    infinite = value(given("sqrt(t - l)", positives="Beta(5/2, 1/2)"), "B'(1)")
    assert isinstance(infinite, NoValue | Undecided)


def test_the_nash_set_keeps_its_open_end():
    model = given("3*log(t/l)", "1/2*Beta(1/2, 1/2) + 1/2*Atom(9/20)")
    [nash] = balls.where(model.lowered("0 <= t <= 1 and nash(t)"), "t", model.claim.model)
    assert (nash.lower_closed, nash.upper_closed) == (False, True)
    assert_encloses(nash.lower, lambda: mp.exp(third()) * 9 / 20, 15)
    assert_encloses(nash.upper, lambda: mp.exp(third()) / 2, 15)


def test_what_cannot_be_certified_is_undecided():
    assert isinstance(value(given(), "integral(sin(1/x), x, 0, 1)"), Undecided)
    assert isinstance(value(given(), "1 if sin(1)^2 + cos(1)^2 == 1 else 0"), Undecided)
