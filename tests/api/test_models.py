"""Building models and claims from text, numbers and sympy."""

import pickle
import subprocess
import sys
import tomllib
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp

import verify
import verify.api

l, t, p, q = sp.symbols("l t p q")
alpha = sp.Symbol("alpha", positive=True)


def keys(model):
    return tomllib.loads(model.to_toml())


def test_importing_the_package_imports_nothing_heavy():
    code = "import sys, verify; verify.__version__; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert {name for name in loaded.split() if name.startswith("verify")} == {
        "verify", "verify._core", "verify._core.version",
    }  # fmt: skip


def test_the_package_exports_what_the_api_does():
    assert sorted(verify.__all__) == sorted([*verify.api.__all__, "__version__"]) == dir(verify)
    assert not hasattr(verify, "chekc")


@pytest.mark.parametrize(
    "tenth", [0.1, "0.1", Fraction(1, 10), Decimal("0.1"), sp.Rational(1, 10), np.float64(0.1)]
)
def test_a_number_is_exactly_what_it_prints_as(tenth):
    model = verify.Model(cost=tenth, positives="Uniform(0, 1)")
    assert verify.evaluate(model, "B(1)").lower == Fraction(1, 10)


def test_sympy_formulas_mean_what_their_text_would():
    density, atom = sp.Function("Density"), sp.Function("Atom")
    cost = sp.Piecewise((sp.Max(t - l, 0.25), t < sp.Rational(3, 4)), (2 * (t - l) + 1, True))
    built = verify.Model(cost=cost, positives=3 * density(l) / 4 + atom(0.4) / 4)
    text = verify.Model(
        cost="max(t - l, 1/4) if t < 3/4 else 2*(t - l) + 1",
        positives="3/4*Beta(2, 1) + 1/4*Atom(2/5)",
    )
    for at in ("B(1/2)", "B(4/5)"):
        assert verify.evaluate(built, at).exact == verify.evaluate(text, at).exact


def test_parameters_take_their_ranges_from_sympy():
    model = verify.Model(parameters=[alpha, sp.And(p > 0, p < q), sp.Symbol("z")])
    assert sorted(keys(model)["parameters"]) == ["-oo < z < oo", "0 < p", "alpha > 0", "p < q"]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"cots": "t - l"}, "Did you mean cost"),
        ({"cost": lambda l, t: t - l}, "cost: expected text, a number or a sympy expression"),
        ({"cost": alpha * (t - l)}, "alpha"),
        ({"cost": sp.Symbol("t - 2*l")}, "can't be a name"),
        ({"cost": sp.besselj(0, t)}, "cost: the claim language has no way"),
        ({"cost": float("nan")}, "nan"),
        ({"cost": "__import__('os').getcwd()"}, "cost"),
        ({"parameters": [alpha > 0]}, "already worked this out to be True"),
        ({"assume": {"same": p == q}}, "assume.same: Python has already worked this out"),
        ({"assume": {1: "atomless"}}, "a name must be text"),
        ({"assume": ["atomless"]}, "assume"),
        ({"a": {"populaton": "Uniform(0, 1)"}}, "Did you mean population"),
        ({"name": 3}, "name"),
    ],
)
def test_bad_input_is_refused_when_the_claim_is_built(keywords, message):
    with pytest.raises(verify.InputError, match=message):
        verify.Claim(conclude={"rises": "nondecreasing(B)"}, **keywords)


def test_changing_a_claim_leaves_the_original_and_forgets_what_it_expected():
    theorem = verify.load("theorem-4-1")
    before = theorem.to_toml()
    changed = theorem.without("likelihood").assuming(name="atomless")
    assert set(theorem.assumptions) ^ set(changed.assumptions) == {"likelihood", "name"}
    assert "expect" in keys(theorem) and "expect" not in keys(changed)
    assert theorem.to_toml() == before
    assert keys(theorem.replace(cost=t - l, title=None)).keys() ^ keys(theorem).keys() == {
        "cost", "title",
    }  # fmt: skip


def test_changes_that_would_lose_or_miss_something_are_refused():
    theorem = verify.load("theorem-4-1")
    with pytest.raises(verify.InputError, match="Did you mean likelihood"):
        theorem.without("likelihod")
    with pytest.raises(verify.InputError, match="already an assumption likelihood"):
        theorem.assuming(likelihood="atomless")
    with pytest.raises(verify.InputError, match="Did you mean cost"):
        theorem.replace(cots=None)
    with pytest.raises(verify.InputError, match=r"verify\.load"):
        theorem.on("model.toml")


def test_a_set_parameter_is_checked_and_survives_saving(tmp_path):
    family = verify.Model(cost=alpha * (t - l), parameters=[alpha], positives="Uniform(0, 1)")
    with pytest.raises(verify.InputError, match="isn't met by alpha = -1"):
        family.at({alpha: -1})
    with pytest.raises(verify.InputError, match="Did you mean alpha"):
        family.at({"alpah": 1})
    (path := tmp_path / "set.toml").write_text(family.at({alpha: 4}).to_toml())
    assert verify.evaluate(verify.load(path), "B(1)", at={"alpha": 4}).exact == 2
    with pytest.raises(verify.InputError, match="isn't met by alpha = 3"):
        verify.load(path).at({"alpha": 3})


def test_a_table_of_scores_is_found_by_its_path(tmp_path):
    (path := tmp_path / "scores.csv").write_text("score,label\n300,0\n400,1\n500,1\n")
    assert verify.evaluate(verify.Model(data=path, cost="t - l"), "B(500)").exact == 50


def test_a_claim_can_be_pickled():
    theorem = verify.load("theorem-4-1")
    assert (
        pickle.loads(pickle.dumps(theorem)).without("likelihood").conclusions == theorem.conclusions
    )


def test_setting_a_parameter_overrules_the_witness_for_good():
    witness = {"conclusion": "small", "at": {"k": 3}}
    claim = verify.Claim(parameters=["k > 0"], conclude={"small": "k < 1"}, witness=witness)
    assert 'k = "7"' in claim.at({"k": 7}).replace(title="Seven").to_toml()


@pytest.mark.parametrize("connective", [sp.Implies, sp.Equivalent])
def test_a_sympy_premise_that_is_undefined_is_false(connective):
    k = sp.Symbol("k")
    claim = verify.Claim(
        parameters=["-2 < k < 2"], conclude={"x": connective(sp.log(k) > 0, k > 1)}
    )
    assert verify.check(claim, examples=50).verdict in ("proved", "tested")


@pytest.mark.parametrize(
    ("known", "said"),
    [
        ({"integer": True, "positive": True}, "integer=True"),
        ({"even": True}, "integer=True"),
        ({"rational": True}, "rational=True"),
        ({"imaginary": True}, "real=False"),
        ({"nonzero": True}, "assume n != 0"),
    ],
)
def test_an_assumption_of_sympy_that_no_range_states_is_refused(known, said):
    n = sp.Symbol("n", **known)
    for keys in ({"parameters": [n]}, {"parameters": ["n > 0"], "cost": n * sp.Symbol("t")}):
        with pytest.raises(verify.InputError, match=said):
            verify.Model(**keys)
