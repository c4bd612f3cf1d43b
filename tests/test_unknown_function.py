"""A function whose record states no property proves nothing false in any engine."""

from dataclasses import replace

import pytest
import sympy as sp

from benchmarks.soundness_prover import QUICK
from verify import _evaluate
from verify._check.derivations import derive
from verify._core.evidence import Holds, Value
from verify._core.functions import FUNCTIONS, Elementary
from verify._core.terms import Call, Var
from verify._derive.sympy_extensions import Jumps
from verify._language import expression, from_document, primitives
from verify._language.intervals import ANYWHERE, UNIT
from verify._language.range_analysis import RangeContext
from verify._prove import prove
from verify._prove.family import prove_family
from verify._symbolic import bridge, closed_form

UNIFORM = {"population": "Uniform(0, 1)"}
# Each would be true of a continuous, an analytic or a finite function.
FALSE = [
    ("floor(2*t + 1)", "continuous(f)"),
    ("t + floor(2*t + 1)", "continuous(f)"),
    ("floor(2*t + 1)", "f'(1/2) == f'(1/2)"),
    ("floor(2*t + 1)", "exists 0 <= t <= 1: f(t) == 3/2"),
    ("floor(2*t + 1)", "(forall 0 < t < 1: not f'(t) > 0) implies f(1) <= f(0)"),
    ("floor(2*t + 1)", "integral(f(x), x, 0, 1) == 1"),
    ("E(floor(l + 2*t))", "f(1/4) < 1/4"),
    ("floor(t - oo)", "f(0) == f(0) and f(0) > -oo"),
]


@pytest.fixture(params=["bare", "named"], autouse=True)
def record(request, monkeypatch):
    """The record is empty, or has only the function's names in the libraries."""
    names = {"arb": "floor", "sympy": "floor", "math": "floor"} if request.param == "named" else {}
    record = Elementary(f"floor_{request.param}", **names)
    monkeypatch.setitem(FUNCTIONS, record.name, record)
    call = primitives.function("floor", 1, lambda x: Call(record.name, x))
    monkeypatch.setitem(primitives.PRIMITIVES, "floor", primitives.fixed(call))
    if names:
        monkeypatch.setitem(bridge._CALLS, record.name, sp.floor)
        monkeypatch.setitem(bridge.RECORDS, sp.floor, record)
    return record


def claim_of(conclusion, **keys):
    return from_document({**keys, "conclude": {"it": conclusion}})


def assert_unproved(conclusion, cost="t - l", **keys):
    given = claim_of(conclusion, cost=cost, **UNIFORM, **keys)
    assert not isinstance(_evaluate.decide(given.conclusions[0].statement, given.model), Holds)
    assert not prove(claim_of(conclusion, cost=cost, **keys), replace(QUICK, facts=400))
    family = claim_of(conclusion, parameters=["k > 0"], cost=f"k*({cost})", **UNIFORM, **keys)
    assert not prove_family(family)


@pytest.mark.parametrize(("formula", "conclusion"), FALSE)
def test_a_false_claim_is_not_proved(formula, conclusion):
    assert_unproved(conclusion, define=[f"f(t) = {formula}"])


def test_a_cost_with_steps_is_not_proved_continuous():
    assert_unproved("continuous(c)", cost="(t - l)*floor(2*t + 1)")


def test_the_language_knows_no_bound_on_it():
    claim = claim_of("1 > 0")
    context, term = RangeContext(claim.model).binding("x", UNIT), expression(claim, "floor(x + 1)")
    assert context.extent(term) == ANYWHERE and not context.is_finite(term)
    assert context.is_finite(Call("exp", Var("x")))


def test_it_has_no_closed_form_and_no_derivation_takes_it_to_be_continuous(record):
    claim = claim_of("1 > 0", cost="t - l", **UNIFORM)
    term = expression(claim, text := "diff(E(floor(l + 2*t)), t)")
    assert closed_form(term, claim) is None
    if record.sympy:
        [derivation] = derive(claim, (text, term), slope=False, closed_forms=False)
        assert derivation.steps[-1].right.expression.has(Jumps)
    else:
        with pytest.raises(bridge.Inexpressible):
            derive(claim, (text, term), slope=False, closed_forms=False)


def test_a_mean_over_a_long_table_is_right_or_refused(tmp_path):
    rows = "".join(f"{n},{n % 2}\n" for n in range(1000))
    (tmp_path / "scores.csv").write_text(f"score,label\n{rows}")
    claim = claim_of("1 > 0", cost="t - l", data=str(tmp_path / "scores.csv"))
    found = _evaluate.value(expression(claim, "E(floor((l + 1/2)/100))"), claim.model)
    assert not isinstance(found, Value) or found.lower <= 4.5 <= found.upper
