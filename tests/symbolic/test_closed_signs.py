"""The parts under the closed forms: the normal form, limits, signs and the limit on sympy."""

from random import Random

import pytest
import sympy as sp

from verify._semantics.budget import Exhausted, Unsupported
from verify._symbolic import integrals
from verify._symbolic.bridge import symbol
from verify._symbolic.domain import Domain
from verify._symbolic.intervals import Between, along
from verify._symbolic.limits import Approach
from verify._symbolic.normal import is_zero, normal
from verify._symbolic.region import Cut, Effort

x, q = symbol("x"), symbol("q")
HALF = sp.S.Half


def origin(steps=20_000):
    return Domain.of([], Effort(steps))


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (x ** (2 * q + 1), x * x**q * x**q),
        (sp.exp(x * (q - 1)) * sp.exp(x), sp.exp(q * x)),
        ((sp.sqrt(1 + x) - 1) * (sp.sqrt(1 + x) + 1), x),
        (sp.gamma(q + 3), (q + 2) * (q + 1) * sp.gamma(q + 1)),
        (6**q, 2**q * 3**q),
        ((sp.exp(x / 7) + 1) * sp.exp(9 * x), sp.exp(64 * x / 7) + sp.exp(9 * x)),
    ],
)
def test_the_normal_form_knows_the_laws_of_exponents(left, right):
    assert is_zero(left - right)
    assert not is_zero(left - 2 * right)
    at = {x: sp.Rational(3, 7), q: sp.Rational(5, 3)}
    assert float(normal(left).subs(at)) == pytest.approx(float(right.subs(at)))


@pytest.mark.parametrize(
    ("expr", "limit"),
    [
        (x * sp.log(x), 0),
        (sp.log(x) - 1 / x, -sp.oo),
        (sp.log(x) + 1 / x, sp.oo),
        ((sp.exp(3 * x) - 1) / x, 3),
        (1 / x - 1 / (x + x**2), 1),
        (sp.log(1 + x) / sp.sqrt(x), 0),
        (sp.erf(x) / x, 2 / sp.sqrt(sp.pi)),
        (x ** (1 / (x + sp.log(x))), sp.E),
        (x**x, 1),
        (sp.exp(-1 / x) / x**9, 0),
    ],
)
def test_limits_from_the_right_of_zero(expr, limit):
    assert Approach(origin(), x, sp.S.Zero, 1).limit(expr) == limit


@pytest.mark.parametrize("expr", [sp.sin(1 / x), sp.exp(sp.cos(1 / x)), sp.gamma(1 / x)])
def test_a_limit_that_substitution_would_get_wrong_is_refused(expr):
    with pytest.raises(Unsupported):
        Approach(origin(), x, sp.S.Zero, 1).limit(expr)


@pytest.mark.parametrize(
    ("expr", "below", "above"),
    [
        (x * sp.exp(-x), -sp.oo, 0),
        (sp.log(1 + sp.exp(x)) - x, sp.oo, 0),
        (sp.log(1 + 3 * sp.exp(2 * x)) / x, 0, 2),
        ((sp.exp(x + 1) + x) / (sp.exp(x) - 2 * x), -HALF, sp.E),
        (x * sp.exp(x**2) * (1 - sp.erf(x)), -sp.oo, 1 / sp.sqrt(sp.pi)),
        (x * (sp.pi / 2 - sp.atan(x)), -sp.oo, 1),
        ((1 + 2 / x**2) ** (x**2), sp.exp(2), sp.exp(2)),
        (sp.sqrt(1 + x**2) / x, -1, 1),
        (sp.exp(x**2) * sp.exp(x - x**2) - sp.exp(x) + 1 / x + 5, 5, 5),
    ],
)
def test_limits_at_infinity(expr, below, above):
    assert Approach(origin(), x, -sp.oo, 1).limit(expr) == below
    assert Approach(origin(), x, sp.oo, -1).limit(expr) == above


def test_a_line_is_cut_at_each_root():
    def sign(region, at):
        return region.sign((at**2 - 2 * at - 1) * (sp.exp(at) - 3) * (at - 1) ** 2)

    pieces = list(along(origin(), "x", sign))
    roots = [1 - sp.sqrt(2), 1, sp.log(3), 1 + sp.sqrt(2)]
    assert [each.lower for each in pieces[1::2]] == roots
    assert [each.result for each in pieces] == [-1, 0, 1, 0, 1, 0, -1, 0, 1]


@pytest.mark.parametrize("seed", range(4))
def test_a_sign_that_is_claimed_holds_at_points_inside(seed):
    random, decided = Random(seed), 0
    parts = [1, x, q, x * q, x**2, x**3, sp.exp(x), sp.exp(q * x), sp.log(x), x**q, sp.sqrt(x)]
    for _ in range(10):
        expr = sum(random.choice([-2, -1, 1, 1, 3]) * part for part in random.sample(parts, 3))
        region = Between(Between(origin(), q, HALF, sp.Integer(2)), x, sp.S.Zero, sp.S.One)
        signs = region.knowledge(expr).signs
        decided += len(signs) == 1
        for a in (sp.Rational(501, 1000), 1, sp.Rational(1999, 1000)):
            for b in (sp.Rational(1, 10**6), sp.Rational(1, 3), sp.Rational(999, 1000)):
                assert sp.sign(expr.subs({q: a, x: b}).evalf()) in signs, expr
    assert decided >= 3


@pytest.mark.parametrize(("lift", "signs"), [(1, {1}), (0, {0, 1}), (-1, {-1, 0, 1})])
def test_a_tangent_is_told_from_a_near_miss(lift, signs):
    def sign(region, at):
        known = region.knowledge(sp.exp(at) - 1 - at + sp.Rational(lift, 10**20))
        if isinstance(known.obstacle, Cut):
            raise known.obstacle
        return known.signs

    pieces = along(origin(), "x", sign, -sp.S.One, sp.S.One)
    assert set().union(*(each.result for each in pieces)) == signs


def test_the_budget_is_counted_in_steps():
    with pytest.raises(Exhausted):
        list(along(origin(steps=5), "x", lambda region, at: region.sign(at**3 - at)))


def test_sympy_is_stopped_after_so_many_calls(monkeypatch):
    integrand = x**3 * sp.exp(x) * sp.sin(x)
    monkeypatch.setattr(integrals, "_CALLS", 2000)
    with pytest.raises(Unsupported):
        integrals.sympy_integral(integrand, x, Effort(1000, patient=True))
    monkeypatch.undo()
    assert integrals.sympy_integral(sp.cos(x), x, Effort(1000, patient=True)) == sp.sin(x)
