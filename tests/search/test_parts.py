from fractions import Fraction
from random import Random

import pytest

from verify._core.dependencies import COSTS, LAWS, VALUES
from verify._core.evidence import Holds
from verify._core.printing import show
from verify._evaluate import decide
from verify._inspect.flaws import flaw
from verify._language import expression, loads
from verify._search.candidates import ModelSpace
from verify._search.fingerprints import BloomFilter, digest, fingerprint
from verify._search.hypothesis_driver import minimise
from verify._search.sampler import ChoiceSampler
from verify._search.tally import Tally, Trial
from verify._search.tie_solver import tied
from verify._search.weight_solver import reweighted

OPEN = """
parameters = ["0 < p < q <= 1", "k > 2*p", "-3 <= z <= 1000"]
functions = ["f(x)", "g(x, w)"]
[a]
cost = "any"
rate = "l^2"
[b]
cost = "any"
positives = "any"
"""


@pytest.mark.parametrize("seed", range(20))
def test_every_drawn_model_is_in_the_class_and_is_rebuilt_from_its_choices(seed):
    space = ModelSpace(loads(OPEN))
    drawn = {blank: space.fill(blank, {}, ChoiceSampler(Random(seed))) for blank in space.plainest}
    model = space.model(drawn)
    assert model.is_given
    assert flaw(model) is None
    assert isinstance(decide(space.claim.ranges, model), Holds)
    assert all(space.fill(blank, fill.genome) == fill for blank, fill in drawn.items())


def test_the_plainest_model():
    space = ModelSpace(loads('parameters = ["k > 1"]'))
    model = space.model(space.plainest)
    assert (show(model.costs[""]), show(model.values["k"])) == ("t - l", "2")


@pytest.mark.parametrize(
    ("text", "blanks"),
    [
        ("c(0, 1)", {COSTS}),
        ("c_b(0, 1)", {COSTS, VALUES}),
        ("base_rate_a", {VALUES}),
        ("B_b(1)", {COSTS, LAWS, VALUES}),
    ],
)
def test_needs_looks_through_given_formulas(text, blanks):
    claim = loads(
        'parameters = ["0 < k < 1"]\n[a]\npopulation = "Atom(k)"\n[b]\ncost = "k*c(l, t)"'
    )
    assert ModelSpace(claim).needs(expression(claim, text)) == blanks


def test_a_law_has_one_fingerprint_however_it_is_written():
    def of(law):
        return fingerprint(loads(f'cost = "t - l"\npopulation = "{law}"').model)

    assert of("Uniform(0, 1)") == of("1/2*Beta(1, 2) + 1/2*Beta(2, 1)") != of("Beta(2, 2)")


def test_the_sieve_never_forgets_and_seldom_errs():
    sieve = BloomFilter()
    keys = [digest(str(index).encode()) for index in range(20_000)]
    for key in keys[:10_000]:
        sieve.add(key)
    assert [key in sieve for key in keys] == [True] * 10_000 + [False] * 10_000


def test_a_model_counts_only_where_the_conclusions_were_checked():
    tally = Tally(loads('[conclude]\nx = "B(1) >= 0"\nz = "B(0) >= 0"'), set())
    for key, unchecked in (b"1", "z"), (b"2", "xz"), (b"3", "z"), (b"3", "z"):
        tally.add(Trial(key, frozenset(), dict.fromkeys(unchecked, "why"), frozenset(), None))
    assert (tally.coverage().models, tally.coverage().undecided) == (2, {"z": "why"})


def test_a_weight_is_solved_for_exactly():
    claim = loads('[assume]\ntie = "F(1/2) == 5/17"')
    space, tie = ModelSpace(claim), claim.assumptions[0].statement
    genome = {
        "law has#0": "yes",
        "law has#1": "yes",
        "law piece#1": "atom",
        "law at#1": Fraction(1, 3),
    }
    start = {**space.plainest, LAWS: space.fill(LAWS, genome)}
    solved = tied(space, start, tie, LAWS, "law weight#1")
    assert not isinstance(decide(tie, space.model(start)), Holds)
    assert isinstance(decide(tie, space.model(solved)), Holds)


def test_the_solver_meets_several_ties_at_once():
    claim = loads('[assume]\nties = "E(l) == 3/5 and E(l^2) == 3/7 and E_pos(l^2) < 3/5"')
    space, ties = ModelSpace(claim), claim.assumptions[0].statement
    points = [Fraction(n, 8) for n in range(1, 8)]
    answers = [reweighted(space, space.plainest, [ties], points, Random(seed)) for seed in range(6)]
    assert any(answers)
    assert all(isinstance(decide(ties, space.model(each)), Holds) for each in answers if each)


def test_hypothesis_shrinks_from_a_known_failure():
    failures = []

    def fails(choices):
        if failed := choices[0] >= 3 and choices[2] >= 7:
            failures.append(list(choices))
        return failed

    minimise([20, 20, 20], fails, 500)
    assert min(failures) == [3, 0, 7]
