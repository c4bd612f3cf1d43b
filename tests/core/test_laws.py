"""What each law's class states is true, by mpmath, on the usual span and on another."""

from itertools import product

import mpmath
import pytest

from tests.core.reals import read
from verify._core.build import num
from verify._core.laws import LAWS, Parametric

ARGUMENTS = [num(-1), num(0), num(1, 2), num(1), num(5, 2)]
SPANS = [(num(0), num(1)), (num(1, 2), num(3))]
# Each law's distribution function before it is cut to the span.
CDFS = {
    "Uniform": lambda x, lo, hi, a, b: (x - a) / (b - a),
    "Beta": lambda x, lo, hi, p, q: mpmath.betainc(p, q, 0, (x - lo) / (hi - lo)),
    "Normal": lambda x, lo, hi, m, s: mpmath.ncdf(x, m, s),
    "Logistic": lambda x, lo, hi, m, s: mpmath.sigmoid((x - m) / s),
    "Exponential": lambda x, lo, hi, rate: -mpmath.expm1(-rate * x),
}


@pytest.mark.parametrize("span", SPANS, ids=["unit", "other"])
@pytest.mark.parametrize("name", [x for x, kind in LAWS.items() if issubclass(kind, Parametric)])
@mpmath.workdps(25)
def test_a_law_that_meets_its_condition_has_its_distribution_function(name, span):
    kind, (lo, hi) = LAWS[name], map(read, span)
    laws = (kind(*each) for each in product(ARGUMENTS, repeat=len(kind.__match_args__)))
    allowed = [law for law in laws if read(law.condition(span))]
    assert allowed
    for law in allowed:
        density, (a, b) = law.density(span), map(read, law.support(span))
        middle = (2 * a + b) / 3
        assert lo <= a < b <= hi and read(density, l=middle) > 0
        start, there, end = (CDFS[name](x, lo, hi, *map(read, law.fields)) for x in (a, middle, b))
        part = mpmath.quad(lambda l, density=density: read(density, l=l), [a, middle])
        assert mpmath.almosteq(part / read(law.mass(span)), (there - start) / (end - start), 1e-9)
