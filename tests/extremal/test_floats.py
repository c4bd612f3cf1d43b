"""The floating-point interpreter against the evaluator, and its gradients against differences."""

from fractions import Fraction
from random import Random

import numpy as np
import pytest

from verify._evaluate import value
from verify._extremal.clauses import Clausifier
from verify._extremal.families import Family, Style
from verify._extremal.floats import Member
from verify._language import expression, loads
from verify._semantics.budget import Budget

HEAD = 'parameters = ["0 < p < 1"]\nfunctions = ["f(x)", "g(x, z)"]\n'


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("B(p) + E_neg(f(l)) + g(p, 1 - p)", ""),
        ("G(p)*P_a(l <= p)", ""),
        ("E((l - E_pos(l))^2)/base_rate", 'rate = "(1 + l)/2"'),
        ("U(p)", 'cost = "4*(t - l)"'),
        ("E(abs(l - p))", 'population = "p*Beta(2, 3) + (1 - p)*Atom(p/2)"'),
        ("sup(0 <= x <= 1: x^2 <= p) - inf(0 <= x <= 1: 3*x >= p)", ""),
        ("maximum(0 <= x <= 1: p*x) + minimum(0 <= x <= 1: x + p)", ""),
        ("diff(B(1), p)", 'cost = "p^2*(t - l)"'),
        ("integral(min(x, p), x, p/2, 1)", ""),
        ("B(300 + 500*p) + E(l)*base_rate", "scores = [300, 850]"),
        ("B(3*p - 1) + F(p)", 'scores = ["-oo", "oo"]'),
        ("B(p) + E(k^2)", 'cost = "k*(t - l)"\n[traits]\nk = "any"'),
        ("E_pos((l + n)^2)", '[traits]\nn = "Uniform(-2, 3*p)"'),
        ("erf(p)*exp(p) + log(p)*sqrt(p) + p^p + atan(p)", ""),
    ],
)
@pytest.mark.parametrize("style", [Style("hinges", rich_costs=True), Style("squares", cells=True)])
def test_values_and_gradients(text, keys, style):
    claim = loads(f'{HEAD}{keys}\n[conclude]\nit = "{text} > 0"')
    term, random = expression(claim, text), Random(0)
    found = Clausifier(claim.parameters, random)
    family = Family(claim, found, term, style, random)
    numbers = [Fraction(random.randint(1, 96), 97) for _ in family.start]

    def at(x):
        with np.errstate(all="ignore"):
            return Member(family, x, Budget(1e9)).scope().term(term)

    x, direction = np.array(numbers, dtype=float), np.cos(np.arange(len(numbers)))
    exact = value(term, family.model(numbers))
    assert float(at(x).value) == pytest.approx(float(exact.lower), rel=1e-5)
    rise = (at(x + 1e-4 * direction).value - at(x - 1e-4 * direction).value) / 2e-4
    assert at(x).gradient @ direction == pytest.approx(float(rise), rel=1e-3, abs=1e-6)
