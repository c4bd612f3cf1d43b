"""Prove a claim's conclusions, or that its assumptions contradict each other."""

import pickle
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import TypeAlias

from verify._core.build import FALSE
from verify._core.claim import Claim, Hints
from verify._core.evidence import Proof
from verify._core.terms import Mean, Statement
from verify._core.tree import walk
from verify._prove import subgoals
from verify._prove.attempt import Attempt
from verify._prove.finder.search import Bounds
from verify._prove.finder.tactics import Problem
from verify._prove.kernel.checker import (
    Certificate,
    Refutation,
    check,
    settled,
    source,
    with_positives,
)
from verify._prove.printing import steps

USUAL = Bounds(conjectures=True)
_BY_ARITHMETIC = Bounds(depth=0, steps=300_000, algebraic=60)

Lemma: TypeAlias = Refutation | Problem | Statement
"""One with its proof, one that follows from its premises by arithmetic, or one to search for."""


def prove(claim: Claim, bounds: Bounds = USUAL) -> Mapping[str, Proof]:
    """A proof, which the checker has replayed, of each conclusion that the search can reach."""
    attempt = Attempt(claim, bounds)
    for lemma, statement in subgoals.lemmas(claim):
        if attempt.establish(statement, lemma.hints):
            attempt.lemmas.append(statement)
    for step in subgoals.steps(claim):
        if attempt.establish(step, claim.hints):
            attempt.lemmas.append(step)
    proofs = {each.name: _proof(attempt, each.name, each.statement) for each in claim.conclusions}
    return {name: proof for name, proof in proofs.items() if proof}


def proof_from(
    claim: Claim, name: str | None, statement: Statement, lemmas: Iterable[Lemma]
) -> Proof | None:
    """A proof of the statement by way of lemmas that were found elsewhere. They are not trusted:
    the checker replays them like any others."""
    attempt = Attempt(claim, USUAL)
    for lemma in lemmas:
        if isinstance(lemma, Refutation):
            attempt.proved.setdefault(lemma.theorem, lemma)
        elif isinstance(lemma, Problem):
            if not attempt.search(lemma, _BY_ARITHMETIC, "arithmetic"):
                return None
        elif not attempt.establish(lemma, Hints()):
            return None
    return _proof(attempt, name, statement)


def contradiction(claim: Claim) -> Proof | None:
    """A proof that no model meets the assumptions."""
    return _proof(Attempt(replace(claim, hints=Hints()), Bounds(depth=4, facts=400)), None, FALSE)


def _proof(attempt: Attempt, name: str | None, statement: Statement) -> Proof | None:
    claim = attempt.claim
    goal = settled(claim, statement)
    if goal is None or not attempt.establish(goal, claim.hints):
        return None
    certificate = attempt.certificate(goal)
    if not (queries := check(claim, statement, certificate)):
        return None
    given = set(attempt.given.values())
    used = {source(given, x.hypotheses, each) for x in certificate for each in x.premises}
    means = (x for each in certificate for x in walk(each.theorem) if isinstance(x, Mean))
    tacit = {with_positives(claim).get(each.law) for each in means if each.positives}
    names = tuple(key for key, x in attempt.given.items() if key and (x in used or key in tacit))
    standing = tuple(_leant_on(claim, statement, certificate))
    return Proof(
        name, steps(claim, certificate), names, queries, standing, pickle.dumps(certificate)
    )


def _leant_on(claim: Claim, goal: Statement, certificate: Certificate) -> Iterator[str]:
    """The standing assumptions without which the certificate no longer passes."""
    gated = (*claim.standing, *(each for each in claim.in_class if each.name.endswith("cost")))
    for name in (each.name for each in gated if each.gloss):
        without = replace(claim, withheld=claim.withheld | {name})
        if name in claim.withheld or check(without, goal, certificate, is_brief=True):
            claim = without
        else:
            yield name
