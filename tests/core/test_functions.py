"""What each function's record states is true, by mpmath."""

import math
from itertools import pairwise
from random import Random

import mpmath
import pytest
import sympy
from flint import acb, arb
from mpmath import almosteq, isnan, mpf

from tests.core.reals import function, read
from verify._core import terms
from verify._core.functions import FUNCTIONS
from verify._core.tree import walk

_DRAW = Random(0)
POINTS = sorted(
    {mpf(n) / 4 for n in range(-24, 25)}
    | {mpf(_DRAW.uniform(-1, 1)) * 10 ** _DRAW.randint(-6, 1) for _ in range(100)}
)
CLOSE = 1e-25


@pytest.fixture(autouse=True)
def _precision():
    with mpmath.workdps(80):
        yield


def stating(*fields):
    """Runs a test on each record that has one of these fields."""
    records = [each for each in FUNCTIONS.values() if any(getattr(each, x) for x in fields)]
    return pytest.mark.parametrize("record", records, ids=lambda each: each.name)


def graph(record):
    """The sampled points at which the function is finite, with its values."""
    found = [(x, y) for x in POINTS if not isnan(y := function(record.name)(x))]
    assert len(found) > 50
    return found


@stating("arb", "sympy", "math")
def test_the_libraries_names_are_of_the_same_function(record):
    for x, y in graph(record)[::7]:
        found = [
            record.arb and getattr(arb(float(x)), record.arb)(),
            record.sympy and getattr(sympy, record.sympy)(float(x)),
            record.math and getattr(math, record.math)(x),
        ]
        assert all(float(each) == pytest.approx(float(y)) for each in found if each is not None)


@stating("domain")
def test_it_is_finite_and_has_finite_slopes_on_its_domain(record):
    f, step = function(record.name), mpf(10) ** -40
    for x in POINTS:
        if read(record.is_continuous_at(terms.Var("x")), x=x):
            assert abs(f(x + step) - f(x)) + abs(f(x - step) - f(x)) < step * 10**20


@stating("analytic")
def test_it_has_a_complex_derivative(record):
    f, step = getattr(mpmath, record.name), mpf(10) ** -40
    for x, y in graph(record):
        slopes = [(f(x + h) - y) / h for h in (step, -step, step * 1j)]
        assert all(almosteq(each, slopes[0], CLOSE, CLOSE) for each in slopes)


@stating("branch_points")
def test_arb_has_no_jump_across_the_axes_short_of_the_branch_points(record):
    def f(x, y):
        return complex(getattr(acb(x, y), record.arb)())

    height, step = min(record.branch_points, 3), 1e-12
    for share in (-0.99, -0.4, 0.4, 0.99):
        assert f(step, share * height) == pytest.approx(f(-step, share * height))
        assert f(share * 3, step) == pytest.approx(f(share * 3, -step))


@stating("limits")
def test_its_limits(record):
    f = function(record.name)
    for side, limit in zip((-1, 1), map(read, record.limits), strict=True):
        far = [f(side * (mpf(10) ** 30 + mpf(n) / 2)) for n in range(8)]
        if isnan(limit):
            assert any(map(isnan, far)) or max(far) - min(far) > 1
        elif mpmath.isinf(limit):
            assert all(y * mpmath.sign(limit) > 50 for y in far)
        else:
            assert all(abs(y - limit) < CLOSE for y in far)


@stating("definition", "derivative", "tail")
def test_its_formulas(record):
    f = function(record.name)
    for x, y in graph(record):
        if record.definition:
            assert almosteq(read(record.definition, x=x), y, CLOSE, CLOSE)
        if record.derivative:
            assert almosteq(read(record.derivative, x=x, y=y), mpmath.diff(f, x), CLOSE, CLOSE)
        if record.tail and x > 0:
            below, above = map(read, record.limits)
            assert max(abs(y - above), abs(f(-x) - below)) <= read(record.tail, x=x, y=y)


@stating("definition", "derivative", "tail")
def test_its_denominators_and_bases_are_positive(record):
    for formula in filter(None, (record.definition, record.derivative, record.tail)):
        points = [(x, y) for x, y in graph(record) if x > 0 or formula is not record.tail]
        for part in walk(formula):
            match part:
                case terms.Div(_, positive) | terms.Pow(positive):
                    assert all(read(positive, x=x, y=y) > 0 for x, y in points)


@stating("increasing", "curvature", "parity")
def test_its_shape(record):
    points = graph(record)
    slopes = [(v - y) / (u - x) for (x, y), (u, v) in pairwise(points)]
    if record.increasing:
        assert min(slopes) > 0
    if record.curvature:
        assert slopes == sorted(slopes, reverse=record.curvature == "concave")
    if record.parity:
        sign = 1 if record.parity == "even" else -1
        assert all(almosteq(function(record.name)(-x), sign * y) for x, y in points)


@stating("facts", "values")
def test_its_values_and_inequalities(record):
    for x, value in record.values.items():
        assert almosteq(function(record.name)(mpmath.mpmathify(x)), read(value))
    for x, y in graph(record):
        assert [fact for fact in record.facts if not read(fact, x=x, y=y)] == [], x


@stating("digits")
def test_its_number_of_digits(record):
    digits = mpmath.log10(function(record.name)(mpf(5000)))
    assert record.digits(5000) == pytest.approx(float(digits), rel=0.01)
