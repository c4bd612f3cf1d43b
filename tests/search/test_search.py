import os
import subprocess
import sys
from fractions import Fraction

import pytest

from verify._core.errors import InputError
from verify._core.evidence import Counterexample
from verify._core.printing import show
from verify._core.terms import Num
from verify._core.tree import walk
from verify._language import dump, loads
from verify._search import Misses, Outside, Passes, examine, search

MONOTONIC, CONTINUOUS, DOMINATED = "outcome_monotonic", "continuous(c)", "disadvantaged_in_features"


def claim(conclusion, *assumptions, head=""):
    assumed = "".join(f'a{index} = "{text}"\n' for index, text in enumerate(assumptions))
    return loads(f'{head}\n[assume]\n{assumed}[conclude]\ngoal = "{conclusion}"\n')


def found(*words, head="", seed=0, examples=200):
    return search(claim(*words, head=head), seed=seed, examples=examples)


def test_a_true_claim_is_tried_in_exactly_the_models_asked_for():
    theorem = claim("increasing(G)", MONOTONIC, CONTINUOUS, "likelihood_condition", DOMINATED)
    findings = search(theorem, seed=0, examples=120)
    assert findings.counterexample is None
    assert findings.coverage.models == 120
    assert isinstance(examine(theorem, findings.example), Passes)
    assert findings.coverage.closest.conclusion == "goal"
    kinds = findings.coverage.kinds
    assert {"cost: separable", "cost: with a kink", "law: a density and atoms"} <= set(kinds)
    assert not {"cost: with a fee", "cost: with a jump", "pair: equal"} & set(kinds)


@pytest.mark.parametrize(
    ("conclusion", "models"),
    [
        ("nondecreasing(B)", 200),
        ("forall 0 < t <= 1, 0 <= u <= 1: 2*B(u) < B(t) implies u < t", 40),
    ],
)
def test_parts_are_paired_up_only_where_that_is_quick(conclusion, models):
    findings = search(claim(conclusion, MONOTONIC), seed=0, examples=40, most=200)
    assert (findings.counterexample, findings.coverage.models) == (None, models)


def test_awkward_costs_are_drawn_unless_they_are_ruled_out():
    kinds = found("B(1) >= 0").coverage.kinds
    for kind in "with a fee", "with a jump", "with a term that rises in l":
        assert kinds[f"cost: {kind}"] >= 10


@pytest.mark.parametrize("seed", range(3))
def test_a_counterexample_is_small_and_replays(seed):
    false = claim("increasing(G)", MONOTONIC, CONTINUOUS, DOMINATED)
    example = search(false, seed=seed, examples=200).counterexample
    assert all(len(each.law.parts) <= 2 for each in example.model.populations.values())
    numbers = [n for each in example.model.formulas() for n in walk(each) if isinstance(n, Num)]
    assert max(each.value.denominator for each in numbers) <= 16
    saved = loads(dump(false, example.model, example.failure))
    assert saved.is_one_model
    assert isinstance(examine(saved, saved.model), Counterexample)


def test_a_parameter_that_fails_only_in_a_narrow_window_is_found():
    window = "forall 1/2 < t < 1: t < 0.999 or not B(t) < cap^3 < B(t) + 1/10^9 or t > 0.9991"
    assert found(window, MONOTONIC, head='parameters = ["cap > 0"]', examples=20).counterexample


def test_a_counterexample_is_shrunk_to_the_plainest():
    model = found("B(1) < 1/4", MONOTONIC).counterexample.model
    assert show(model.costs[""]) == "t - l"
    assert len(model.populations[""].law.parts) == 1


@pytest.mark.parametrize(
    ("words", "head"),
    [
        (["B(1) < 5000"], ""),
        (["B(3/4) != 22/7", MONOTONIC], ""),
        (["base_rate != 37/101"], ""),
        (["not 0.731 < p < 0.732"], 'parameters = ["0 < p < 1"]'),
        (["p*p > 1/10^9"], 'parameters = ["p > 0"]'),
        (["p > 1/3"], 'parameters = ["1/3 <= p < q <= 1"]'),
        (["q < 1"], 'parameters = ["1/3 <= p < q <= 1"]'),
        (["p > -40"], 'parameters = ["p < 1"]'),
        (
            ["base_rate < 3/4"],
            '[a]\nshare = "any"\npopulation = "Atom(1)"\n[b]\npopulation = "Atom(1/4)"',
        ),
        (["G(1/2) <= 1/10", DOMINATED], 'cost = "t - l"\n[a]\npopulation = "Beta(3, 1)"'),
        (["G(1) >= 0", "B_a(1/2) <= B_b(1/2)"], '[b]\npopulation = "same"\ncost = "any"'),
        (["convex(f)", "increasing(f)"], 'functions = ["f(x)"]'),
        (["f(1/4, 1) == f(1, 1/4)"], 'functions = ["f(x, z)"]'),
        (["base_rate > 1/4"], 'positives = "any"'),
        (["F_a(1/2) == F_b(1/2)", "base_rate_a == base_rate_b", "E_a(l^2) == E_b(l^2)"], ""),
    ],
)
def test_false_claims_are_refuted(words, head):
    false = claim(*words, head=head)
    example = search(false, seed=1, examples=200).counterexample
    assert isinstance(examine(false, example.model), Counterexample)


@pytest.mark.parametrize(
    "assumptions",
    [
        ["base_rate_a == base_rate_b", "F_a(1/2) != F_b(1/2)"],
        ["convex(F)"],
        ["c(1/2, 1) == 7/3", MONOTONIC],
        ["hazard_rate_order", "F_a(1/2) < F_b(1/2)"],
        ["forall 0 < x < 1: F_a(x) > F_b(x)"],
        ["base_rate > 0.995"],
        ["E(l) == 2/5", "E(l^2) == 1/5"],
    ],
)
def test_assumptions_without_a_generator_get_their_models(assumptions):
    assert found("0 < base_rate <= 1", *assumptions, examples=100).coverage.models == 100


def test_given_parts_stay():
    false = claim("G(1) > 0", head='cost = "t^2 - l^2"\n[a]\npopulation = "Beta(2, 2)"')
    model = search(false, seed=0, examples=200).counterexample.model
    assert model.costs == false.model.costs
    assert model.populations["a"] == false.model.populations["a"]


def test_a_pinned_parameter_is_one_model():
    head = 'parameters = ["2 <= k <= 2"]\ncost = "k*(t - l)"\npopulation = "Uniform(0, 1)"'
    coverage = found("nondecreasing(B)", head=head).coverage
    assert coverage.models == 1
    assert coverage.drawn < 200


def test_blanks_that_no_statement_looks_at_add_no_models():
    assert found("k == 2", head='parameters = ["2 <= k <= 2"]').coverage.models == 1


def test_contradictory_assumptions_give_no_model():
    findings = found("base_rate > 2", "base_rate > 1/2", "base_rate < 1/4")
    assert (findings.example, findings.counterexample, findings.coverage.models) == (None, None, 0)


@pytest.mark.parametrize(
    ("conclusion", "idle"),
    [
        ("base_rate > 1 implies B(1) < 0", ("goal",)),
        (
            "forall 0 < t < 1: B(t) >= 0 implies forall t < u < 1: B(u) < B(t) implies 0 > t",
            ("goal",),
        ),
        ("forall 1 + base_rate < t < 1: t < 0", ("goal",)),
        ("forall 0 < t < u < 1: B(t) < B(u) implies B(u) > 0", ()),
    ],
)
def test_a_premise_that_never_held_is_reported(conclusion, idle):
    findings = found(conclusion, examples=20)
    assert findings.counterexample is None
    assert findings.coverage.idle == idle


def test_values_that_put_a_given_cost_outside_the_class_are_bad_input():
    head = 'parameters = ["-1 <= k <= 1"]\ncost = "k*(t - l)"'
    with pytest.raises(InputError, match="k = -"):
        found("B(1) <= 1", head=head)
    assert found("B(1) <= 1", "k > 0", head=head, examples=30).coverage.models == 30


def test_an_unknown_function_that_puts_a_cost_outside_the_class_is_skipped():
    head = 'functions = ["g(x)"]\ncost = "g(t) - g(l)"'
    assert found("B(1) >= 0", head=head, examples=30).coverage.models == 30
    falling = loads('functions = ["g(x) = 0"]\npopulation = "Atom(1)"\ncost = "l - t"').model
    outside = examine(claim("B(1) >= 0", head=head), falling)
    assert isinstance(outside, Outside)


def test_examine_names_the_assumption_that_is_missed():
    model = loads('cost = "1 + t - l"\npopulation = "Uniform(0, 1)"').model
    missed = examine(claim("B(1) < 0", MONOTONIC, CONTINUOUS), model)
    assert isinstance(missed, Misses)
    assert missed.assumption.text == CONTINUOUS


def test_closed_ends_that_are_irrational_are_reached():
    model = found("p > sqrt(2)", head='parameters = ["sqrt(2) <= p < 2"]').counterexample.model
    assert show(model.values["p"]) == "sqrt(2)"
    inside = found("p < 3/2", head='parameters = ["sqrt(2) < p < 2"]').counterexample.model
    assert Fraction(3, 2) <= inside.values["p"].value < 2


SCRIPT = """
from verify._language import loads
from verify._search import search
for goal in "quasiconcave(U)", "nondecreasing(B)":
    print(search(loads(f'[conclude]\\ngoal = "{goal}"'), seed=3, examples=40))
"""


def test_a_seed_fixes_the_result_everywhere_and_nothing_is_written(tmp_path):
    def run(**environment):
        command = [sys.executable, "-c", SCRIPT]
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | environment, capture_output=True, check=True
        )
        return done.stdout

    assert run(PYTHONHASHSEED="1") == run(PYTHONHASHSEED="2", CI="true")
    assert list(tmp_path.iterdir()) == []


def test_seeds_differ():
    first, second = (found("B(1) >= 0", seed=seed, examples=20).coverage for seed in (0, 1))
    assert first.kinds != second.kinds
