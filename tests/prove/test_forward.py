"""Printed proofs: that they are short and checked, and what they say."""

import re
from dataclasses import replace
from functools import cache

import pytest

from verify._check.claim import check
from verify._check.forward import written
from verify._check.proving import proofs
from verify._check.settings import Settings
from verify._core.build import TRUE, ZERO, compare, conjuncts
from verify._core.printing import show, show_prose
from verify._core.terms import Var
from verify._language import expression, from_document, load
from verify._prove.forward.checking import are_sound
from verify._prove.forward.lines import Line
from verify._prove.forward.pruning import worth_saying


@cache
def forward(name):
    claim = load(name)
    return {key: written(claim, proof) for key, proof in proofs(claim).items()}


def text(proof):
    def below(steps):
        for step in steps:
            yield show_prose(step.sentence)
            yield from below(step.parts)

    return "\n".join([*map(show, proof.recalled), show_prose(proof.opening), *below(proof.steps)])


def of(**document):
    claim = from_document(document, file="claim.toml")
    [proof] = proofs(claim).values()
    return text(written(claim, proof))


def test_theorem_4_1_is_short_and_names_what_it_averages():
    halves = forward("theorem-4-1")
    assert sum(len(each.steps) for each in halves.values()) <= 10
    grows = text(halves["grows"])
    assert "Let 0 <= t < u <= 1. Put h(l) == c(l, u) - c(l, t)." in grows
    assert "by the mean value theorem (no_jumps)" in grows
    assert "G(t) < G(u) by strict dominance, applied to h(l)" in grows
    assert "contradiction" not in grows
    assert [each.title for each in halves["grows"].cited] == ["Dominance"]


@pytest.mark.parametrize(
    "name", ["theorem-3-1", "lemma-3-2", "separable-cost", "chebyshev-association", "linear-cost"]
)
def test_nothing_of_the_solvers_reaches_the_reader(name):
    for proof in forward(name).values():
        assert not re.search(r"solver|__\d|\b0\*|0/0|defined\(|\?", text(proof))


def test_a_users_name_is_never_given_to_anything_else():
    found = of(
        functions=["h(x)"],
        parameters=["k > 0", "g > 0"],
        assume={"rises": "nondecreasing(h)", "order": "first_order_dominance"},
        conclude={"ahead": "g*E_pos_a(h(l)) + k >= g*E_pos_b(h(l))"},
    )
    assert "h(l)" in found and "by dominance" in found
    assert not re.search(r"(Put|and) [hgk](\(\w\))? ==|< k <", found)


def test_a_given_cost_is_written_out_case_by_case():
    found = of(
        parameters=["alpha > 0"],
        cost="alpha*(t - l)",
        assume={"order": "first_order_dominance"},
        conclude={"gap": "G(1/2) >= 0"},
    )
    assert "alpha*(1/2 - l) <= alpha*(1/2 - k)" in found


def test_a_given_model_shows_its_computation():
    claim = from_document(
        {"cost": "t - l", "positives": "Uniform(0, 1)", "conclude": {"rises": "increasing(B)"}},
        file="claim.toml",
    )

    [proof] = check(claim, Settings()).proofs
    assert "B(t) == t^2/2. Its derivative in t is t, which is positive" in text(
        written(claim, proof)
    )


def test_a_line_must_follow_from_what_it_cites():
    claim = from_document({"parameters": ["p", "q"], "conclude": {"it": "p < q"}}, file="a.toml")
    less, at_most = (expression(claim, each) for each in ("p < q", "p <= q"))
    line = Line(at_most, cites=(less,))
    assert are_sound(claim, [line], {*conjuncts(less)})
    assert not are_sound(claim, [line], set())
    assert not are_sound(claim, [Line(less, cites=(at_most,))], {at_most})
    assert not are_sound(claim, [replace(line, since=(expression(claim, "0 < p"),))], {less})


def test_real_algebra_is_given_as_an_identity():
    found = of(
        parameters=["p", "q"],
        assume={
            "first": "p*E(l^2) <= p*E(l)/2",
            "second": "q*E(l)/2 <= q*E(l^2)",
            "apart": "q < p",
        },
        conclude={"it": "E(l^2) <= E(l)/2"},
    )
    assert "(p - q)*(base_rate/2 - E(l^2)) is the sum of" in found and "real algebra" not in found


def test_an_identity_is_given_only_in_the_cases_in_which_it_holds():
    claim = load("section-5")
    found = text(written(claim, proofs(claim)["positive"]))
    assert "For all 0 < k < l <= 1, c(l, t) <= c(k, t), by cases" in found


def test_a_parameter_may_have_the_name_that_a_proof_gives_a_point():
    found = text(forward("stayers-best-threshold")["not_above"])
    assert "We show that U(t) <= U(tau_star)." in found


def test_a_proof_by_weights_shows_why_its_pointwise_bound_holds():
    claim = load("largest-burden-for-a-variance")
    [proof] = check(claim, Settings()).proofs
    found = text(written(claim, proof))
    assert "c(l, 3/5) + 2*l <= 4/5 + 5/4*l^2, by cases" in found
    assert "(5*l - 2)^2/20" in found and "computed exactly" not in found


def test_a_pointwise_bound_that_a_formula_gives_is_stated():
    found = of(cost="5*(t - l)", conclude={"it": "E(max(l, 1 - l)) - U(1/2) <= 2/5"})
    assert "For all 0 < l <= 1, max(l, 1 - l) <= h(l, 1/2) + 2/5" in found


def test_an_unbounded_integrand_is_not_called_bounded():
    said = of(
        scores=["-oo", "oo"],
        cost="t - l",
        assume={"mean": "E_pos(abs(l)) < oo"},
        conclude={"finite": "B(1) < oo"},
    )
    assert "no larger in size than" in said
    assert "integrand is bounded" not in said


def test_a_function_is_split_only_once():
    assert text(forward("theorem-4-1-weak")["never_falls"]).count("share an end") == 1


def test_a_strict_mean_says_where_the_integrands_differ():
    said = text(forward("theorem-3-1")["differs"])
    assert "strictly so because p is typical (step 1), as c(p, t) < c(p, u)" in said


def test_a_probability_is_never_said_to_be_negative_by_taking_means():
    said = text(forward("lemma-3-2")["ordered"])
    assert "so 0 < P(s < l < 1/2) by taking means" in said
    assert "< 0 by taking means" not in said


def test_a_mean_over_pairs_shows_what_holds_of_each():
    said = text(forward("precision-rises")["rises"])
    assert "two independent people l and k, for whom" in said
    assert "typical q" not in said


def test_a_point_is_introduced_though_nothing_is_said_of_it():
    chosen = Line(TRUE, "typical", points=("p__1",))
    assert chosen in worth_saying([chosen, Line(compare("<", ZERO, Var("p__1")), "typical")])
