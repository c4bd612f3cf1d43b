"""One certified 30-digit burden, against `mpmath.quad` at 30 digits.

Each burden is timed once in CPU seconds, so that nothing is remembered from an earlier run of it.
Both sides first warm up on another model, which lets mpmath keep its nodes.
"""

from collections.abc import Callable
from fractions import Fraction
from statistics import median
from time import process_time
from typing import Any, TypeVar

import mpmath
import sympy

from benchmarks.figure import Figure
from verify import _evaluate, _language
from verify._core.build import L, T
from verify._core.evidence import Value
from verify._core.laws import Beta, Density, Normal
from verify._core.model import Mixture, Model
from verify._core.terms import Term
from verify._symbolic.bridge import to_sympy

R = TypeVar("R")

DIGITS = 30
WARM_UP = ("sqrt(t - l)*exp(l)", "Density(1/sqrt(1 - l))", "1")
# Each burden's cost, law of the positives and threshold.
BURDENS = [
    ("t - l", "Beta(5/3, 5/2)", "2/3"),
    ("sqrt(t - l)", "Density(l^(1/5))", "2/3"),
    ("log(t/l)", "Density(l^(-9/10))", "1/2"),
    ("(t - l)^2", "Density(3 if l < 1/5 else 1)", "4/5"),
    ("t - l", "Density(abs(l - 1/3)^(1/3))", "4/5"),
    ("exp(t - l) - 1", "Normal(0.4, 0.001)", "9/10"),
    ("min(4*(t - l), 1)", "Beta(3, 2)", "4/5"),
    ("(t - l)^(5/4)", "Beta(7/4, 9/4)", "3/5"),
    ("t^2 - l^2", "Beta(1/2, 1/2)", "7/10"),
    ("sqrt(t) - sqrt(l)", "Density(1/sqrt(1 - l))", "9/10"),
    ("1/4 + t - l", "Density(200 if 0.6 < l < 0.602 else 1)", "7/8"),
    ("t - l", "Density(abs(cos(3*pi*l)))", "5/6"),
    ("log(1 + t - l)", "Normal(0.5, 0.2)", "2/3"),
    ("max(t - l - 1/5, 0)", "Density(l*(1 - l)^3)", "7/10"),
    ("(t - l)/(1 + l)", "Density(-log(l))", "3/5"),
]


def measure() -> list[Figure]:
    _race(*WARM_UP)
    races = [_race(*burden) for burden in BURDENS]
    ours, theirs = (median(race[side] for race in races) for side in (0, 1))
    note = (
        f"medians of {len(races)} burdens: {ours * 1000:.1f} ms against {theirs * 1000:.1f} ms; "
        f"mpmath has fewer than 20 right digits on {sum(race[2] for race in races)}"
    )
    name = "a certified 30-digit burden, times faster than mpmath.quad"
    return [Figure(name, theirs / ours, 1, at_least=True, note=note)]


def _race(cost: str, positives: str, threshold: str) -> tuple[float, float, bool]:
    """Our time, mpmath's, and whether mpmath is wrong."""
    claim = _language.from_document({"cost": cost, "positives": positives})
    burden = _language.expression(claim, f"B({threshold})")
    assert isinstance(burden, Term)
    ours, value = _timed(lambda: _evaluate.value(burden, claim.model, digits=DIGITS))
    if not isinstance(value, Value):
        raise ArithmeticError(f"no enclosure for {cost} with {positives}: {value}")
    with mpmath.workdps(DIGITS):
        theirs, estimate = _timed(_baseline(claim.model, Fraction(threshold)))
        is_right = abs(estimate - mpmath.mpmathify(value.lower)) < 1e-20
    return ours, theirs, not is_right


def _timed(compute: Callable[[], R]) -> tuple[float, R]:
    start = process_time()
    result = compute()
    return process_time() - start, result


def _baseline(model: Model, threshold: Fraction) -> Callable[[], Any]:
    """Quadrature up to the threshold, and for the mass only where no formula gives it."""
    law, formula = model.populations[""].law, model.costs[""]
    assert isinstance(law, Mixture) and formula is not None
    l, t = to_sympy(L), to_sympy(T)
    mass = None
    match law.parts:
        case [(_, Beta(p, q))]:
            a, b = to_sympy(p), to_sympy(q)
            density, mass = l ** (a - 1) * (1 - l) ** (b - 1), sympy.beta(a, b)
        case [(_, Normal(centre, spread))]:
            m, s = to_sympy(centre), to_sympy(spread) * sympy.sqrt(2)
            density = sympy.exp(-(((l - m) / s) ** 2))
            mass = s * sympy.sqrt(sympy.pi) * (sympy.erf((1 - m) / s) + sympy.erf(m / s)) / 2
        case [(_, Density(written))]:
            density = to_sympy(written)
        case _:
            raise NotImplementedError(f"no baseline for {law}")
    body = to_sympy(formula).subs(t, sympy.Rational(threshold)) * density
    integrand, weight = (sympy.lambdify(l, each, "mpmath") for each in (body, density))
    known = None if mass is None else mpmath.mpf(mass.evalf(DIGITS + 5))
    end = mpmath.mpmathify(threshold)
    return lambda: mpmath.quad(integrand, [0, end]) / (known or mpmath.quad(weight, [0, 1]))
