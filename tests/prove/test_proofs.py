"""What the prover reaches, what it must not, and what a second solver and the search say."""

import tomllib
from dataclasses import replace
from itertools import islice
from pathlib import Path

import cvc5
import pytest

from benchmarks.mutants import mutants, random_claims
from benchmarks.soundness_prover import QUICK, attack
from verify._check import proving
from verify._core.build import ONE
from verify._core.library import entries
from verify._core.printing import show_prose
from verify._language import from_document, load
from verify._prove import contradiction, prove

CLAIMS = tomllib.loads((Path(__file__).parent / "claims.toml").read_text())
PROVED = [
    name
    for name, path in entries().items()
    if (document := tomllib.loads(path.read_text())).get("expect", "holds") in ("holds", "proved")
    and document.get("models") != "some"
]


def claim_of(entry):
    assumed = [CLAIMS["shorthand"].get(text, text) for text in entry.get("assume", [])]
    assume = {f"given_{index}": text for index, text in enumerate(assumed)}
    return from_document(entry | {"assume": assume, "conclude": {"claimed": entry["conclude"]}})


def second_opinion(query):
    """cvc5's fuller non-linear reasoning is slow on some queries, so it comes second."""
    answer = ask_cvc5(query, {})
    return ask_cvc5(query, {"nl-ext": "full"}) if answer.startswith("unknown") else answer


def ask_cvc5(query, options):
    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("rlimit", "5000000")
    for option, setting in options.items():
        solver.setOption(option, setting)
    solver.setOption("nl-ext-factor", "true")
    solver.setOption("nl-ext-tplanes", "true")
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, query, "query")
    answers = []
    while not (command := parser.nextCommand()).isNull():
        answers.append(command.invoke(solver, parser.getSymbolManager()))
    return "".join(answers).strip()


@pytest.mark.parametrize("name", CLAIMS["true"])
def test_a_true_claim_is_proved(name):
    assert list(prove(claim_of(CLAIMS["true"][name]))) == ["claimed"]


@pytest.mark.parametrize("name", CLAIMS["false"])
def test_a_false_claim_is_not(name):
    assert not prove(claim_of(CLAIMS["false"][name]), replace(QUICK, depth=3, facts=400))


@pytest.mark.parametrize("name", PROVED)
def test_cvc5_confirms_the_library(name):
    claim = load(name)
    if claim.model.is_given:
        pytest.skip("a family, or a single model")
    proofs = proving.proofs(claim)
    assert claim.expect != "proved" or len(proofs) == len(claim.conclusions)
    queries = dict.fromkeys(query for proof in proofs.values() for query in proof.queries)
    assert [second_opinion(query) for query in queries] == ["unsat"] * len(queries)


def test_a_proof_names_what_it_used_and_reads_in_order():
    proof = prove(load("theorem-4-1"))["positive"]
    assert proof.assumptions == ("monotonic", "dominance")
    assert any(
        step.rule == "dominance" and "B_a(t) < B_b(t)" in show_prose(step.text)
        for step in proof.steps
    )
    assert all(used < number for number, step in enumerate(proof.steps, 1) for used in step.uses)


def test_contradictory_assumptions_are_found_and_others_are_not():
    claim = claim_of({"assume": ["M", "D", "F_a(1/2) > F_b(1/2)"], "conclude": "G(1) > 0"})
    proof = contradiction(claim)
    assert proof.assumptions == ("given_1", "given_2")
    assert contradiction(replace(claim, assumptions=claim.assumptions[:2])) is None


def test_a_witness_hint_is_used():
    entry = {"conclude": "forall 0 < t < 1: exists 0 < u < 1: t*t < u < t"}
    assert not prove(claim_of(entry), QUICK)
    assert prove(claim_of(entry | {"hints": {"witnesses": ["(t + t*t)/2"]}}), QUICK)


def test_a_split_hint_is_used():
    entry = {"conclude": "forall 0 <= t <= 1: B(t) <= B(1)", "hints": {"split": ["t < 1/2"]}}
    assert len(prove(claim_of(entry))["claimed"].queries) == 3


def test_a_lemma_is_used_only_where_it_can_be_proved_again():
    entry = {"conclude": "forall 0 <= t < u <= 1: exp(G(t)) < exp(G(u))"}
    entry |= {"hints": {"lemmas": ["theorem-4-1"]}}
    assert prove(claim_of(entry | {"assume": ["M", "C", "L", "D"]}))
    assert not prove(claim_of(entry | {"assume": ["M", "L", "D"]}), QUICK)
    unbounded = {"assume": ["M", "C", "L", "D"], "cost": "1/l^2 - 1/t^2"}
    assert not prove(claim_of(entry | unbounded), QUICK)


def test_a_set_parameter_is_not_written_into_a_cost_that_another_differentiates():
    entry = {"parameters": ["k >= 1"], "cost": "t - l + k - 1", "b": {"cost": "diff(c(l, t), k)"}}
    claim = claim_of(entry | {"conclude": "continuous(c_b)"})
    assert not prove(replace(claim, model=replace(claim.model, values={"k": ONE})))


def test_wrong_hints_prove_nothing():
    hints = {"split": ["B(t) > 0", "1/0 < t"], "witnesses": ["1/0", "oo"]}
    assert not prove(claim_of({"conclude": "forall 0 <= t <= 1: B(t) > 0", "hints": hints}), QUICK)


def test_no_mutant_or_random_claim_is_both_proved_and_refuted():
    changed = (each for name in ("theorem-4-1", "corollary-3-1") for each in mutants(load(name)))
    claims = [*islice(changed, 0, None, 5), *islice(random_claims(1), 12)]
    outcomes = {attack(claim, QUICK, seed=0) for claim in claims}
    assert "PROVED AND REFUTED" not in outcomes and {"proved", "not proved"} <= outcomes
