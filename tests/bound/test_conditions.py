import pytest
import sympy

import verify


def test_the_exact_parameters_of_a_claim_about_all_laws():
    claim = verify.Claim(
        cost="t - l", parameters=["K > 0"], conclude={"cap": "base_rate*B(1) <= K"}
    )
    condition = verify.why(claim).holds_iff
    inside, outside = (
        verify.holds(verify.Model(parameters=["K > 0"]), condition, at={"K": x})
        for x in ("1/4", "0.2499")
    )
    assert (inside, outside) == (True, False)


def test_where_takes_a_parameter():
    model = verify.Model(cost="alpha*(t - l)", parameters=["alpha > 0"], positives="Uniform(0, 1)")
    [found] = verify.where(model, "B(1) <= 2")
    assert (found.lower.exact, found.lower_closed) == (0, False)
    assert (found.upper.exact, found.upper_closed) == (4, True)


def test_an_argmax_has_a_closed_form():
    model = verify.Model(parameters=["0 < k < 1"])
    found = verify.formula(model, "argmax(0 <= t <= 1: k*t - t^2)")
    assert sympy.simplify(found - sympy.Symbol("k") / 2) == 0


@pytest.mark.parametrize("measure", ["c(l, t)", "c(l, t)^2"])
def test_a_condition_is_found_for_a_users_own_measure(measure):
    claim = verify.Claim(
        define=[f"gap(t) = E_pos_b({measure}) - E_pos_a({measure})"],
        assume={"monotonic": "outcome_monotonic", "order": "first_order_dominance"},
        conclude={"grows": "nondecreasing(gap)"},
    )
    repairs = verify.why(claim, examples=20).repairs
    [(found,)] = (each for each in repairs if each[0].startswith("forall"))
    assert "E_pos" not in found
    assert repairs[found,].verdict == "proved"


def test_a_model_in_which_a_side_is_undefined_is_not_passed_over():
    claim = verify.Claim(parameters=["K > 0"], conclude={"cap": "E(l*(l - 1/2)/(l - 1/2)) <= K"})
    condition = verify.why(claim, examples=20, timeout=20).holds_iff
    model = verify.Model(parameters=["K > 0"])
    assert condition is None or not verify.holds(model, condition, at={"K": 2})


def test_a_condition_that_one_atom_forces_is_called_necessary():
    explanation = verify.why(verify.Claim(conclude={"cap": "B(1) <= 1"}), examples=20)
    [(condition,)] = explanation.necessary
    costs = [verify.Model(cost=each) for each in ("t - l", "2*(t - l)")]
    assert [verify.holds(each, condition) for each in costs] == [True, False]
