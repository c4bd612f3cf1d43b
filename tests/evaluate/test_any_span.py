"""Unbounded spans, traits and rates that vanish, in the evaluator and the closed forms."""

import re
from fractions import Fraction as Q
from random import Random

import mpmath as mp
import pytest

from tests.evaluate.balls.asking import assert_encloses
from tests.evaluate.drawing import given
from verify import _evaluate
from verify._core.build import num
from verify._core.evidence import Fails, Holds, NoValue
from verify._core.printing import show
from verify._core.tree import substitute
from verify._evaluate import balls, exact
from verify._inspect.curves import curve
from verify._inspect.flaws import flaw
from verify._symbolic import closed_form

LINE, HALF_LINE = {"scores": ["-oo", "oo"]}, {"scores": [0, "oo"]}
CUT_OFF, LOGISTIC = "1 if l >= 0 else 0", "1/(1 + exp(-l))"


def on(span, population, rate="1", cost="t - l", **keys):
    return given(cost, population, rate=rate, **span, **keys)


def decided(drawn, text):
    return type(_evaluate.decide(drawn.lowered(text), drawn.afresh()))


# A rising map onto (0, 1), its slope, and a point with its image.
MAPS = [
    (LINE, "(1/2 + X/(2*(1 + abs(X))))", "1/(2*(1 + abs(l))^2)", "-1", "1/4"),
    (HALF_LINE, "(X/(1 + X))", "1/(1 + l)^2", "3", "3/4"),
]
COSTS = ["(t - l)", "(t^2 - l^2)", "(t - l)^2", "l*(t - l)", "1", "min(t - l, 1/3)"]
DENSITIES = ["1", "l", "1 - l", "l*(1 - l)", "l^2", "(1 if l < 1/3 else 3)"]
UNMOVED = [
    "outcome_monotonic",
    "first_order_dominance",
    "likelihood_ratio_order",
    "forall lo < t < u < hi: G(t) < G(u)",
    "forall lo < t < u < v < hi: U(u) >= min(U(t), U(v))",
    "exists lo < t < hi: S(t) < 1/2",
]


@pytest.mark.parametrize("seed", range(8))
def test_a_model_and_its_image_on_an_unbounded_span_agree(seed):
    random, (span, u, slope, x, image) = Random(seed), MAPS[seed % 2]
    cost = " + ".join(f"{random.randint(1, 4)}*{each}" for each in random.sample(COSTS, 2))
    rate, densities = random.choice(["l", "1/4 + l/2", "l^2"]), random.sample(DENSITIES, 2)

    def model(moved, weight, at, **keys):
        laws = [f"3/4*Density({weight}*({moved(each)})) + 1/4*Atom({at})" for each in densities]
        groups = {name: {"population": law} for name, law in zip("ab", laws, strict=True)}
        return given(moved(cost), rate=moved(rate), **groups, **keys)

    plain = model(str, "1", image)
    wide = model(
        lambda text: re.sub(r"\b[lt]\b", lambda m: u.replace("X", m[0]), text), slope, x, **span
    )
    assert flaw(wide.claim.model) is None
    for text in ("B(X)", "U(X)", "S_b(X)", "F_a(X)", "maximum(lo < t < hi: B(t))"):
        ours = exact.value(wide.lowered(text.replace("X", x)), wide.afresh())
        assert ours.exact == plain.value(text.replace("X", image)).exact, text
    for text in UNMOVED:
        assert decided(wide, text) is decided(plain, text), text
    found = balls.value(wide.lowered(f"G({x})"), wide.afresh(), digits=25)
    assert_encloses(found, plain.value(f"G({image})").exact.value)


HEAVY = "Density(1/(1 + abs(l))^2)"
TYPES = {"traits": {"k": "1/2*Atom(1/2) + 1/2*Uniform(2, 3)"}, "cost": "8*k*(t - l)"}
CREDIT = {"scores": [300, 850]}


@pytest.mark.parametrize(
    ("drawn", "text", "expected"),
    [
        (on(LINE, HEAVY), "B(1)", "oo"),
        (on(LINE, HEAVY), "E(min(l, 0))", "-oo"),
        (on(LINE, HEAVY), "quantile(F, 1/4)", "-1"),
        (on(LINE, HEAVY), "quantile(F, 0)", "-oo"),
        (on(LINE, "Uniform(-1, 3)", CUT_OFF), "B(2)", "2/3"),
        (on(LINE, "Beta(2, 3)"), "E(l)", "2/5"),
        (on(CREDIT, "Beta(2, 3)"), "E(l)", "520"),
        (on(HALF_LINE, "Cdf(1 - 1/l^3 if l > 1 else 0)"), "Var(l)", "3/4"),
        (on(HALF_LINE, "Cdf(0 if l < 1 else l/(1 + l))"), "P(l == 1)", "1/2"),
        (on(LINE, "Density(abs(l)/(1 + l^2)^2)"), "F(1)", "3/4"),
        (on({}, "Uniform(0, 1)", "l", **TYPES), "U(1/2)", "551/768"),
        (on(CREDIT, "Uniform(300, 850)", **TYPES), "maximum(lo < t < hi: P(k <= t - 300))", "1"),
        (on({}, "Uniform(0, 1)", "1 if l > 1/2 else 0"), "E_pos(oo if l < 1/4 else l)", "3/4"),
        (on({}, "Uniform(0, 1)", "1 if l > 1/2 else 0"), "E_pos(1/(l - 1/4)^2)", "16/3"),
        (given(), "maximum(t > 0: sqrt(t^2 + t) - t)", "1/2"),
    ],
)
def test_exact_values(drawn, text, expected):
    assert show(exact.value(drawn.lowered(text), drawn.afresh()).exact) == expected


@pytest.mark.parametrize("engine", [exact, balls])
@pytest.mark.parametrize(
    ("drawn", "text"),
    [
        (on(LINE, HEAVY), "E(l)"),
        (on(LINE, "Uniform(-2, -1)", CUT_OFF), "B(1)"),
        (on(LINE, "Atom(-1)", CUT_OFF), "F(1)"),
        (on(LINE, "Uniform(0, 1)", traits={"k": HEAVY.replace("l", "k")}), "E(l + k)"),
    ],
)
def test_undefined_means(engine, drawn, text):
    assert isinstance(engine.value(drawn.lowered(text), drawn.afresh()), NoValue)


def sigmoid(x):
    return 1 / (1 + mp.exp(-x))


DENSITY = {
    "Normal(1/3, 2)": (LINE, lambda l: mp.npdf(l, mp.mpf(1) / 3, 2)),
    "Normal(1, 2)": (HALF_LINE, lambda l: mp.npdf(l, 1, 2)),
    "Logistic(1, 1/2)": (LINE, lambda l: mp.sech(l - 1) ** 2),
    "Logistic(1, 2)": (HALF_LINE, lambda l: mp.sech((l - 1) / 4) ** 2),
    "Exponential(2)": (HALF_LINE, lambda l: mp.exp(-2 * l)),
    "Cdf(Phi(l))": (LINE, mp.npdf),
    "Density((1 + l^2/3)^(-2))": (LINE, lambda l: (1 + l**2 / 3) ** -2),
    "Density((1 + l)^(-9/2))": (HALF_LINE, lambda l: (1 + l) ** mp.mpf(-4.5)),
    "Density(sqrt(l)*exp(-l))": (HALF_LINE, lambda l: mp.sqrt(l) * mp.exp(-l)),
}
RATES = {
    "1": lambda l: 1,
    LOGISTIC: sigmoid,
    "Phi(l)": mp.ncdf,
    "1/2 + atan(l)/pi": lambda l: 0.5 + mp.atan(l) / mp.pi,
}


@pytest.mark.parametrize(("index", "law"), [*enumerate(DENSITY)])
def test_burdens_agree_with_quadrature(index, law):
    span, density = DENSITY[law]
    start = [-mp.inf, -8, 0] if span is LINE else [0]
    for rate, power in (("1", 1), ([*RATES][1 + index % 3], 2)):
        drawn = on(span, law, rate, f"(t - l)^{power}")

        def expected(rate=RATES[rate], power=power):
            paid = mp.quad(lambda l: (2 - l) ** power * rate(l) * density(l), [*start, 2])
            return paid / mp.quad(lambda l: rate(l) * density(l), [*start, 2, 8, mp.inf])

        assert flaw(drawn.claim.model) is None
        assert_encloses(drawn.value("B(2)"), expected)
        if rate == "1":
            form = closed_form(drawn.lowered("B(t)"), drawn.claim, quick=True).term
            there = _evaluate.value(substitute(form, {"t": num(2)}), drawn.afresh(), digits=25)
            assert_encloses(there, expected)


CAUCHY = "Density(1/(1 + l^2))"


def noisy(law, span=LINE, population="Normal(0, 1)"):
    return on(span, population, traits={"noise": law})


@pytest.mark.parametrize(
    ("drawn", "text", "expected"),
    [
        (on(LINE, CAUCHY, "1/2 + atan(l)/pi"), "B(0)", lambda: mp.log(2) / mp.pi),
        (on(LINE, CAUCHY), "E(sqrt(abs(l)))", lambda: mp.sqrt(2)),
        (on(LINE, "Logistic(0, 2)"), "Var(l)", lambda: 4 * mp.pi**2 / 3),
        (on(LINE, "Normal(0, 1)"), "quantile(F, 9/10)", lambda: mp.sqrt(2) * mp.erfinv("0.8")),
        (on(LINE, "Normal(0, 1)"), "P(l > 300)", lambda: mp.ncdf(-300)),
        (on(LINE, "Normal(0, 1)", CUT_OFF), "maximum(lo < t < hi: U(t))", Q(1)),
        (on(HALF_LINE, "Exponential(2)", "1 - exp(-l)"), "tau_star", lambda: 1 + mp.log(2)),
        (noisy("Normal(0, 3/4)"), "P(l + noise <= 1)", lambda: mp.ncdf("0.8")),
        (noisy("Normal(0, 3/4)"), "Var(l + noise)", Q(25, 16)),
        (noisy("Exponential(1)", {}, "Uniform(0, 1)"), "P(l + noise <= 1)", lambda: mp.exp(-1)),
    ],
)
def test_enclosures(drawn, text, expected):
    assert_encloses(drawn.value(text), expected)


def test_a_double_integral_is_taken_in_the_other_order():
    traits = {"k": "Uniform(1, 3)", "noise": "Normal(0, 1/10)"}
    drawn = given(traits=traits)

    def softplus(x):
        return mp.log(1 + mp.exp(x))

    def over_noise(f, *cuts):
        return mp.quad(lambda n: f(n) * mp.npdf(n, 0, "0.1"), [-2, *cuts, 2])

    assert_encloses(
        drawn.value("E(1/(1 + exp(-l - noise)))"),
        lambda: over_noise(lambda n: softplus(1 + n) - softplus(n), 0),
    )

    def below(n):
        """P(k*l <= 1 - n)."""
        x = min(max(1 - n, 0), 3)
        return x * mp.log(3) / 2 if x <= 1 else (x - 1 + x * mp.log(3 / x)) / 2

    assert_encloses(drawn.value("P(k*l + noise <= 1)"), lambda: over_noise(below, 0, 1))


@pytest.mark.parametrize(
    ("law", "text", "expected"),
    [
        (CAUCHY, "B(0)", "oo"),
        (CAUCHY, "E(l)", None),
        ("Normal(0, 1)", "E(exp(l^2))", "oo"),
        ("Normal(0, 1)", "E(l*exp(l^2/2))", None),
        ("Logistic(0, 1)", "E(-exp(l))", "-oo"),
    ],
)
def test_means_that_diverge(law, text, expected):
    found = on(LINE, law).value(text)
    assert isinstance(found, NoValue) if expected is None else show(found.exact) == expected


def pair(a, b, rate="1"):
    return given(**LINE, rate=rate, a={"population": a}, b={"population": b})


SHIFTED = pair("Normal(1/2, 1)", "Normal(-1/2, 1)", LOGISTIC)
WIDER = pair("Normal(0, 1)", "Normal(0, 2)")
SIGNAL = on(
    LINE,
    "Normal(0, 1)",
    CUT_OFF,
    define=["A(t) = E(y if l + noise >= t else 1 - y)"],
    traits={"noise": "Normal(0, 1/2)"},
)
CROSSING = pair("Normal(1, 1)", "Normal(0, 9/10)")


@pytest.mark.parametrize(
    ("drawn", "text", "expected"),
    [
        (SHIFTED, "forall lo < t < hi: G(t) > 0", Holds),
        (SHIFTED, "increasing(G) and likelihood_ratio_order and quasiconcave(U)", Holds),
        (WIDER, "second_order_dominance and (forall lo < t < hi: G(t) > 0)", Holds),
        (WIDER, "increasing(G)", Fails),
        (SIGNAL, "quasiconcave(A) and argmax(lo < t < hi: A(t)) == 0", Holds),
        (SIGNAL, "forall lo < t < hi: A(t) <= A(1/100)", Fails),
        (pair("Exponential(2)", "Normal(1/2, 2)", "Phi(l - 1)"), "forall t > 0: G(t) < 1", Holds),
        (on(LINE, HEAVY, cost="(t - l)/(1 + abs(t)) + 1/l^2"), "cost_rises_with_t", Fails),
        (CROSSING, "first_order_dominance", Fails),
        (CROSSING, "forall t > -8: F_b(t) > F_a(t)", Holds),
        (CROSSING, "forall lo < t < hi: G(t) >= 0", Fails),
        (on(LINE, "Normal(1000, 1/100)"), "increasing(B)", Holds),
        (on(LINE, "Normal(0, 1)"), "exists lo < t < hi: F(t) == 1", Fails),
        (on(LINE, "Normal(0, 1)", cost="exp(t) - exp(l)"), "continuous(c) and convex(B)", Holds),
        (on(LINE, "Normal(0, 1)", cost="exp(t) if t > 50 else 0"), "continuous(c)", Fails),
        (on(LINE, "Normal(0, 1)", LOGISTIC, "(t - l)^2"), "decreasing(S)", Holds),
    ],
)
def test_statements_about_every_real_threshold(drawn, text, expected):
    assert decided(drawn, text) is expected


@pytest.mark.parametrize(
    ("span", "law", "words"),
    [
        (HALF_LINE, "Cdf(l/(1 + 2*l))", "must tend to 1 as l rises, but this tends to 1/2"),
        (LINE, "Cdf(1/2 + Phi(l)/2)", "must tend to 0 as l falls, but this tends to 1/2"),
        (LINE, "Density(1/(1 + abs(l)))", "finite, positive mass, but this one's is oo"),
        (LINE, "Density(exp(l))", "finite, positive mass, but this one's is oo"),
        (HALF_LINE, "Uniform(-1, 1)", "needs 0 <= a < b < oo, so that its mass is in (0, oo)"),
    ],
)
def test_laws_outside_the_class(span, law, words):
    assert words in flaw(on(span, law).claim.model).cause


@pytest.mark.parametrize("law", [HEAVY, "Normal(0, 1)"])
def test_a_curve_covers_its_window(law):
    drawn = on(LINE, law)
    [arc] = curve(drawn.lowered("F(t)"), "t", drawn.afresh(), points=8, window=(Q(-5), Q(7)))
    assert (arc.xs[0], arc.xs[-1]) == (-5, 7)
    assert arc.ys[-1] == pytest.approx(float(drawn.value("F(7)").lower))
