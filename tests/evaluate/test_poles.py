"""The three interpreters agree on where a cost is `oo`."""

from math import inf

import pytest
import sympy as sp

from tests.evaluate.drawing import given
from verify._core.evidence import Holds, NoValue
from verify._evaluate import balls, decide, exact, flaw
from verify._symbolic.effort import Effort
from verify._symbolic.setting import domain_of, limits_of, scope_on

# A formula, a point at which it is undefined, and whether the cost is oo there.
POINTS = [
    ("(t - l)/(1/2 - l) if l <= 1/2 else t - l", "1/2, 3/4", True),
    ("(t - l)/(l - 1/2) if l >= 1/2 else t - l", "1/2, 3/4", True),
    ("(t - l)/(3/4 - t) if t <= 3/4 else t - l", "1/2, 3/4", True),
    ("(t - l)/(t - 3/4) if t >= 3/4 else t - l", "1/2, 3/4", True),
    ("(t - l)/(1/2 - l)", "1/2, 3/4", True),
    ("(t - l)/sqrt(1/2 - l) if l <= 1/2 else t - l", "1/2, 3/4", True),
    ("1/l - 1/t", "0, 1/2", True),
    ("(t - l)/(1 - t)", "1/2, 1", True),
    ("(t - l)*(l - 1/2)/(l - 1/2)", "1/2, 3/4", False),
    ("-1/(l - 1/2)^2", "1/2, 3/4", False),
    ("1/(t - 1) if t >= 1 else t - l", "1/2, 1", False),
    ("-1/l if l <= 0 else t - l", "0, 1/2", False),
    ("sqrt(l - t)", "1/2, 3/4", False),
]


def by_closed_forms(term, claim):
    domain = domain_of((), limits_of(term, claim), claim, Effort(3000, patient=False))
    return scope_on(domain, claim).value(term)


@pytest.mark.parametrize(("cost", "point", "is_infinite"), POINTS)
def test_one_rule(cost, point, is_infinite):
    drawn = given(cost)
    term = drawn.lowered(f"c({point})")
    for interpreter in (exact, balls):
        found = interpreter.value(term, drawn.afresh())
        assert found.lower == inf if is_infinite else isinstance(found, NoValue)
    assert by_closed_forms(term, drawn.claim) is (sp.oo if is_infinite else sp.nan)


@pytest.mark.parametrize("factor", ["1", "pi"])
def test_a_factor_that_only_changes_the_interpreter_changes_no_verdict(factor):
    drawn = given(f"{factor}*(t - l)/(1/2 - l) if l <= 1/2 else t - l")
    assert flaw(drawn.afresh()) is None
    assert isinstance(decide(drawn.lowered("c(1/2, 3/4) == oo"), drawn.afresh()), Holds)
