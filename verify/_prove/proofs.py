"""Prove a claim's conclusions, or that its assumptions contradict each other."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from verify._core.build import FALSE
from verify._core.claim import Claim
from verify._core.evidence import Proof
from verify._core.terms import Statement
from verify._prove import goals
from verify._prove.finder.search import Effort, Problem, refute
from verify._prove.kernel.checker import (
    Certificate,
    Refutation,
    assumptions,
    check,
    new_scope,
    settled,
)  # fmt: skip


def prove(claim: Claim) -> Mapping[str, Proof]:
    session = _Session(claim)
    proofs = {each.name: session.proof(each.name, each.statement) for each in claim.conclusions}
    return {name: proof for name, proof in proofs.items() if proof}


def contradiction(claim: Claim) -> Proof | None:
    return _Session(claim, Effort(price=3, facts=400)).proof(None, FALSE)


def replay(claim: Claim, proof: Proof) -> bool:
    from verify._prove import family

    if isinstance(proof.certificate, family.FamilyCertificate):
        return family.replay_family(claim, proof)
    stated = {None: FALSE, **{each.name: each.statement for each in claim.conclusions}}
    goal, certificate = stated.get(proof.conclusion), proof.certificate
    if goal is None or not isinstance(certificate, Certificate):
        return False
    return check(claim, goal, certificate) is not None


@dataclass
class _Session:
    claim: Claim
    effort: Effort = field(default_factory=Effort)
    proved: dict[Statement, Refutation] = field(default_factory=dict)

    def proof(self, name: str | None, statement: Statement) -> Proof | None:
        goal = settled(self.claim, statement)
        if goal is None or not self.establish(goal):
            return None
        certificate = Certificate(tuple(self._needed(goal).values()))
        queries = check(self.claim, statement, certificate)
        if queries is None:
            return None
        used = {each for step in certificate.refutations for each in step.premises}
        names = tuple(n for n, each in assumptions(self.claim).items() if n and each in used)
        return Proof(name, (), names, certificate, queries)

    def establish(self, goal: Statement) -> bool:
        parts = goals.parts(goal)
        if len(parts) == 1:
            return self._attempt(goal)
        return all(map(self._attempt, parts)) and self._search(Problem(goal, tuple(parts)))

    def _attempt(self, goal: Statement) -> bool:
        premises = tuple(assumptions(self.claim).values())
        return goal in self.proved or self._search(Problem(goal, premises, tuple(self.proved)))

    def _search(self, problem: Problem) -> bool:
        if found := refute(new_scope(self.claim), problem, self.effort):
            self.proved[problem.goal] = found
        return found is not None

    def _needed(self, goal: Statement) -> dict[Statement, Refutation]:
        needed: dict[Statement, Refutation] = {}
        given = assumptions(self.claim).values()
        for premise in self.proved[goal].premises:
            if premise not in given:
                needed |= self._needed(premise)
        return needed | {goal: self.proved[goal]}
