"""Random families with poles, infinite burdens, jumps and closed ranges, against the evaluator."""

from dataclasses import replace
from random import Random

import pytest

from verify import _evaluate
from verify._core.evidence import Holds, Undecided
from verify._core.printing import show
from verify._language import from_document
from verify._prove.family.cells import cells
from verify._prove.family.notes import Notebook
from verify._prove.family.values import sample
from verify._semantics.budget import Exhausted, Unsupported
from verify._symbolic.region import Effort

COSTS = [
    ("k > 0", "k*(t - l)"),
    ("k >= 0", "k*(t - l)^2"),
    ("k >= 0", "(t - l)^k"),
    ("k >= 0", "k + 2*(t - l)"),
    ("k > 0", "1/l^k - 1/t^k"),
    ("k > 0", "k*(t - l)/(1 - t)"),
    ("k > 0", "k*(1 - l/t)"),
    ("k >= 0", "k*log(t/l)"),
    ("k >= 0", "exp(k*(t - l)) - 1"),
    ("k >= 0", "min(4*(t - l), k)"),
    ("k >= 0", "max(2*(t - l), 6*(t - l) - k)"),
    ("0 <= k <= 1", "4*(t - l) if t < k else 8*(t - l)"),
    ("0 <= k <= 1", "3*(t - l) + (1 if l <= k else 0)"),
    ("0 <= k <= 1/2", "(t - l) - k*(t - l)^2"),
]
LAWS = [
    "Uniform(0, 1)",
    "Density(2*l)",
    "Beta(1, 2)",
    "Uniform(1/4, 3/4)",
    "1/2*Uniform(0, 1) + 1/2*Atom(1/3)",
    "1/2*Atom(1/4) + 1/2*Atom(1)",
    "Cdf(l/2 if l < 1/2 else l)",
]
MEASURES = ["B_a", "G", "U_a", "S_b", "ratio", "slope"]
SHAPES = ["increasing", "nondecreasing", "nonincreasing", "decreasing", "quasiconcave"]
SHAPES += ["convex", "concave", "continuous"]
FORMS = [
    "forall 0 {r} t {s} 1: {f}(t) {q} {n}",
    "exists 0 {r} t {s} 1: {f}(t) {q} {n}",
    "forall 1/2 {r} t < u {s} 1: {f}(t) {q} {f}(u)",
    "forall 0 {r} t {s} 1: {f}'(t) {q} 0",
    "forall 0 {r} t {s} 1: {f}(t) {q} {f}(tau_star)",
    "{f}(1) {q} {n}",
]
CONDITIONS = ["outcome_monotonic", "likelihood_condition", "continuous(c)"]


def random_family(seed):
    random = Random(seed)
    pick = random.choice
    limits, cost = pick(COSTS)
    f, r, s = pick(MEASURES), pick(["<", "<="]), pick(["<", "<="])
    q, n = pick(["<", "<=", ">", ">=", "!=", "=="]), pick(["0", "0", "1/2", "3/4", "1", "oo"])
    shape, form = f"{pick(SHAPES)}({f})", pick(FORMS).format(f=f, r=r, s=s, q=q, n=n)
    return from_document(
        {
            "parameters": [limits],
            "cost": cost,
            "define": ["ratio(t) = B_b(t)/B_a(t)", "slope(t) = B_a(t)/t"],
            "a": {"population": pick(LAWS)},
            "b": {"population": pick(LAWS)},
            "conclude": {"it": pick([shape, shape, shape, form, form, form, pick(CONDITIONS)])},
        }
    )


def comparisons(claim):
    """For points of each decided cell: the cell's verdict and the evaluator's."""
    goal = claim.conclusions[0].statement
    try:
        found = cells(claim, goal, Effort(3000), Notebook())
    except (Unsupported, Exhausted):
        return
    for cell in found:
        if isinstance(cell.holds, bool):
            for value in dict.fromkeys(sample(["k"], cell, {"k": n}).get("k") for n in (0, -1)):
                model = replace(claim.model, values={"k": value})
                decision = value and _evaluate.decide(goal, model, quick=True)
                if decision and not isinstance(decision, Undecided):
                    yield show(value), cell.holds, isinstance(decision, Holds)


@pytest.mark.parametrize("first", range(0, 20, 5))
def test_no_cell_disagrees_with_the_evaluator(first):
    found = [
        (seed, *each)
        for seed in range(first, first + 5)
        for each in comparisons(random_family(seed))
    ]
    assert [each for each in found if each[2] != each[3]] == []
    assert len(found) >= 5
