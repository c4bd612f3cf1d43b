import json
from fractions import Fraction
from math import inf

import pytest
import sympy

import verify
from benchmarks.bounds import TOLERANCE, problems
from verify._check.bounds import bounds, question_of
from verify._check.settings import Settings
from verify._language import loads
from verify._report.bounds import entry


def linear(*assumptions, **keys):
    assume = {f"a{index}": each for index, each in enumerate(assumptions)}
    return verify.Model(cost="t - l", assume=assume, **keys)


@pytest.mark.parametrize("problem", list(problems(0, 6)), ids=lambda each: each.expression)
def test_a_program_in_floats_never_passes_what_is_proved(problem):
    found = bounds(question_of(loads(problem.file), problem.expression, {}), Settings())
    assert problem.excess(json.loads(json.dumps(entry(found)))) <= TOLERANCE
    assert found.is_sharp


def test_the_program_in_floats_notices_a_bound_that_is_too_tight():
    [problem] = problems(0, 1)
    least, greatest = problem.on_the_grid(-1), problem.on_the_grid(1)
    answer = {"least": {"proved": str(least)}, "greatest": {"proved": str(greatest - 0.001)}}
    assert problem.excess(answer) > TOLERANCE


def test_an_end_says_whether_it_is_attained_and_its_model_gets_there():
    found = verify.bound(linear("E_pos(l) == 3/5"), "B(4/5)")
    assert found
    assert (found.least.exact, found.least.attained) == (sympy.Rational(1, 5), True)
    assert (found.greatest.exact, found.greatest.attained) == (sympy.Rational(8, 25), False)
    assert verify.holds(found.greatest.model, "E_pos(l) == 3/5")
    reached = verify.evaluate(found.greatest.model, "B(4/5)").lower
    assert Fraction(8, 25) - Fraction(1, 10**6) <= reached < Fraction(8, 25)


def test_a_ratio_with_no_bound_is_shown_to_be_infinite():
    greatest = verify.bound(linear(), "B_a(1/2)/B_b(1/2)").greatest
    assert (greatest.exact, greatest.proved) == (sympy.oo, inf)


def test_contradictory_assumptions_are_vacuous_and_not_an_empty_interval():
    found = verify.bound(linear("E_pos(l) == 9/10", "F(1/2) == 1/2"), "B(1)")
    assert (found.vacuous, found.least, found.greatest, bool(found)) == (True, None, None, False)


def test_a_free_threshold_can_give_a_formula():
    model = linear("forall 0 <= x <= 1: abs(F_b(x) - F_a(x)) <= 1/5")
    greatest = verify.bound(model, "G(t)", formula=True).greatest
    assert greatest.exact == sympy.Rational(1, 5)
    assert greatest.formulas == ((sympy.Symbol("t") / 5, None),)


def test_a_statement_is_refused():
    with pytest.raises(verify.InputError, match="a number is needed"):
        verify.bound(linear(), "B(1) <= 1")
