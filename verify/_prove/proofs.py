"""Prove a claim's conclusions, or that its assumptions contradict each other."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from verify._core.build import FALSE, TRUE, all_of, conjuncts
from verify._core.claim import Claim, Hints
from verify._core.evidence import Proof
from verify._core.terms import Mean, Statement
from verify._core.tree import substitute, walk
from verify._prove import subgoals
from verify._prove.finder.search import Bounds, refute
from verify._prove.finder.tactics import Problem
from verify._prove.kernel.checker import (
    Certificate,
    Refutation,
    assumptions,
    check,
    new_context,
    settled,
)
from verify._prove.printing import steps

_USUAL = Bounds()
_GLANCE = Bounds(depth=1, facts=120, steps=100_000)
_ON_A_FORMULA = Bounds(depth=3, facts=100, steps=1_000_000)


def prove(claim: Claim, bounds: Bounds = _USUAL) -> Mapping[str, Proof]:
    """A proof, which the checker has replayed, of each conclusion that the search can reach."""
    attempt = _Attempt(claim, bounds)
    for lemma, statement in subgoals.lemmas(claim):
        if attempt.establish(statement, lemma.hints):
            attempt.lemmas.append(statement)
    proofs = {each.name: attempt.proof(each.name, each.statement) for each in claim.conclusions}
    return {name: proof for name, proof in proofs.items() if proof}


def contradiction(claim: Claim) -> Proof | None:
    """A proof that no model meets the assumptions."""
    return _Attempt(replace(claim, hints=Hints()), Bounds(depth=4, facts=400)).proof(None, FALSE)


def _has_mean(statement: Statement) -> bool:
    return any(isinstance(part, Mean) for part in walk(statement))


@dataclass
class _Attempt:
    """The goals refuted so far in one claim. Later ones may lean on them."""

    claim: Claim
    bounds: Bounds
    lemmas: list[Statement] = field(default_factory=list)
    proved: dict[Statement, Refutation] = field(default_factory=dict)

    @cached_property
    def given(self) -> Mapping[str, Statement]:
        return assumptions(self.claim)

    @cached_property
    def certified(self) -> tuple[Statement, ...]:
        return subgoals.certified(self.claim)

    @cached_property
    def cost_conditions(self) -> tuple[Statement, ...]:
        """Proving these first keeps a formula's non-linear arithmetic away from the means."""
        premises = tuple(self.given.values())

        def follows(goal: Statement) -> bool:
            return goal in self.proved or self._search(Problem(goal, premises), _ON_A_FORMULA)

        found = (
            next((each for each in options if all(map(follows, conjuncts(each)))), TRUE)
            for options in subgoals.cost_conditions(self.claim)
        )
        return conjuncts(all_of(found))

    def proof(self, name: str | None, statement: Statement) -> Proof | None:
        goal = settled(self.claim, statement)
        if goal is None or not self.establish(goal, self.claim.hints):
            return None
        certificate = tuple(self._needed(goal).values())
        if not (queries := check(self.claim, statement, certificate)):
            return None
        used = {each for refutation in certificate for each in refutation.premises}
        names = tuple(key for key, each in self.given.items() if key and each in used)
        standing = tuple(self._leant_on(statement, certificate))
        return Proof(name, steps(self.claim, certificate), names, queries, standing)

    def _leant_on(self, goal: Statement, certificate: Certificate) -> Iterator[str]:
        """The standing assumptions without which the certificate no longer passes."""
        claim = self.claim
        gated = (*claim.standing, *(each for each in claim.in_class if each.name.endswith("cost")))
        for name in (each.name for each in gated if each.gloss):
            without = replace(claim, withheld=claim.withheld | {name})
            if name in claim.withheld or check(without, goal, certificate, tries=1):
                claim = without
            else:
                yield name

    def establish(self, goal: Statement, hints: Hints) -> bool:
        """Prove the goal's parts and cases one by one, and then the goal from them."""
        splits = [each for split in hints.splits if (each := settled(self.claim, split))]
        known = frozenset(self.claim.open_parameters)
        parts = [
            case for part in subgoals.parts(goal) for case in subgoals.cases(part, splits, known)
        ]
        if not all(self._from_assumptions(x, hints) or self._as_member(x, hints) for x in parts):
            return False
        return goal in self.proved or self._search(Problem(goal, tuple(parts)), self.bounds)

    def _as_member(self, goal: Statement, hints: Hints) -> bool:
        """Prove membership as a goal of its own, since the search favours a goal's points."""
        if (belongs := subgoals.membership(goal)) is None:
            return False
        parts = tuple(subgoals.parts(belongs))
        proved = all(self._from_assumptions(part, hints) for part in parts)
        return proved and self._search(Problem(goal, parts), self.bounds)

    def _from_assumptions(self, goal: Statement, hints: Hints) -> bool:
        if goal in self.proved:
            return True
        model = self.claim.model
        problem = Problem(
            goal,
            premises=(*self.given.values(), *self.lemmas),
            helps=tuple(
                each for each in self.proved if each not in self.lemmas and _has_mean(each)
            ),
            points=tuple(substitute(each, model.values) for each in hints.witnesses),
        )
        if not subgoals.has_given_parts(self.claim, goal):
            return self._search(problem, self.bounds)
        if self._search(problem, _GLANCE):
            return True
        premises = (*problem.premises, *(self.cost_conditions if _has_mean(goal) else ()))
        described = replace(problem, premises=premises, certified=self.certified)
        return self._search(described, self.bounds)

    def _search(self, problem: Problem, bounds: Bounds) -> bool:
        if found := refute(new_context(self.claim), problem, bounds):
            self.proved[problem.goal] = found
        return found is not None

    def _needed(self, goal: Statement) -> dict[Statement, Refutation]:
        needed: dict[Statement, Refutation] = {}
        for premise in self.proved[goal].premises:
            if premise not in self.given.values():
                needed |= self._needed(premise)
        return needed | {goal: self.proved[goal]}
