"""Proofs for every value of a family's parameters."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from verify._core import build
from verify._core.claim import Claim, Named
from verify._core.evidence import Proof, Step
from verify._core.model import Model
from verify._core.terms import Apply, Cost, Forall, Mean, Node, Statement
from verify._core.text import show
from verify._core.tree import substitute, walk
from verify._derive.closed.domain import Domain, explore
from verify._derive.closed.effort import Effort, Exhausted, Stuck
from verify._derive.closed.setting import domain_of, scope_on
from verify._prove.family.argument import Argument
from verify._prove.family.cells import STEPS, cells, follows
from verify._prove.family.notes import Notebook, steps_of


@dataclass(frozen=True)
class FamilyCertificate:
    """The way of dividing into cases that worked. The division is deterministic, and is redone."""

    method: str


class _False(Exception):
    """The conclusion certainly fails for some values, so no other method need be tried."""


def prove_family(claim: Claim) -> Mapping[str, Proof]:
    """For each conclusion that is shown to hold for all values of the open parameters, if any.

    Only the costs and laws that a conclusion speaks of need be given.
    """
    usable = tuple(each for each in claim.assumptions if _is_concrete(each, claim.model))
    concrete = (each for each in claim.conclusions if _is_concrete(each, claim.model))
    found = {each.name: _prove(replace(claim, assumptions=usable), each) for each in concrete}
    return {name: proof for name, proof in found.items() if proof}


def replay_family(claim: Claim, proof: Proof) -> bool:
    """Whether the proof's method establishes its conclusion from just the assumptions it names."""
    used = tuple(each for each in claim.assumptions if each.name in proof.assumptions)
    conclusion = next((each for each in claim.conclusions if each.name == proof.conclusion), None)
    match proof.certificate:
        case FamilyCertificate(method) if conclusion and method in _METHODS:
            with suppress(_False):
                return bool(_attempt(replace(claim, assumptions=used), conclusion, method))
    return False


def _is_concrete(named: Named, model: Model) -> bool:
    def is_unknown(node: Node) -> bool:
        match node:
            case Cost(owner):
                return model.costs[owner] is None
            case Mean(law):
                return model.populations[law].law is None
            case Apply(name):
                return model.functions[name].body is None
        return False

    return not any(map(is_unknown, walk(named.statement)))


def _prove(claim: Claim, conclusion: Named) -> Proof | None:
    with suppress(_False):
        return next(filter(None, (_attempt(claim, conclusion, each) for each in _METHODS)), None)
    return None


def _attempt(claim: Claim, conclusion: Named, method: str) -> Proof | None:
    argue, steps_allowed = _METHODS[method]
    effort, notebook = Effort(steps_allowed, patient=False), Notebook()
    try:
        if not argue(claim, conclusion.statement, effort, notebook):
            return None
    except (Stuck, Exhausted):
        return None
    queries, effort.steps = tuple(effort.queries), 10 * STEPS
    steps = list(steps_of(notebook.notes, claim))
    ranges = f" for {show(claim.ranges)}" if claim.open_parameters else ""
    text = f"These cases leave no point out, so {conclusion.text} holds{ranges}."
    last = Step("all cases", text, conclusion.statement, tuple(range(1, len(steps) + 1)))
    used = tuple(each.name for each in claim.assumptions if each.name in notebook.assumptions)
    return Proof(conclusion.name, (*steps, last), used, FamilyCertificate(method), queries)


def _by_cells(claim: Claim, goal: Statement, effort: Effort, notebook: Notebook) -> bool:
    """Each parameter's range is cut at points that are solved for."""
    outcomes = [cell.holds for cell in cells(claim, goal, effort, notebook)]
    if False in outcomes:
        raise _False
    return all(each is True for each in outcomes)


def _by_signs(claim: Claim, goal: Statement, effort: Effort, notebook: Notebook) -> bool:
    """The parameters' ranges are divided by signs, which needs no equation to be solved."""
    return bool(claim.open_parameters) and _everywhere(
        claim, goal, (), build.TRUE, effort, notebook
    )


def _pointwise(claim: Claim, goal: Statement, effort: Effort, notebook: Notebook) -> bool:
    """The same with the conclusion's own variables treated as parameters."""
    return any(isinstance(part, Forall) for part in build.conjuncts(goal)) and all(
        _everywhere(claim, part.body, part.variables, part.range, effort, notebook)
        if isinstance(part, Forall)
        else _everywhere(claim, part, (), build.TRUE, effort, notebook)
        for part in build.conjuncts(goal)
    )


def _everywhere(
    claim: Claim,
    goal: Statement,
    variables: tuple[str, ...],
    limits: Statement,
    effort: Effort,
    notebook: Notebook,
) -> bool:
    limits = build.all_of([substitute(claim.ranges, claim.model.values), limits])

    def require(domain: Domain) -> None:
        scope = Argument.on(scope_on(domain, claim), notebook)
        if scope.plain.truth(limits) and not follows(scope, claim, goal):
            raise Stuck("the conclusion fails in a case that may be empty")

    explore(domain_of((*claim.open_parameters, *variables), limits, claim, effort), require)
    return True


_METHODS: dict[str, tuple[Callable[[Claim, Statement, Effort, Notebook], bool], int]] = {
    "cells": (_by_cells, STEPS),
    "signs": (_by_signs, STEPS // 4),
    "pointwise": (_pointwise, STEPS // 4),
}
