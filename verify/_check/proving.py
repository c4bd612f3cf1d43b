"""Both provers, and the rule that a proof and a counterexample may never meet."""

from dataclasses import replace

from verify._core.claim import Claim
from verify._core.evidence import Counterexample, Proof
from verify._language import dump


class DisagreementError(Exception):
    """A conclusion was both proved and refuted, so one of the engines is wrong."""


def proofs(claim: Claim) -> dict[str, Proof]:
    """A proof for each conclusion that either prover can reach."""
    from verify._prove import prove

    found: dict[str, Proof] = {}
    model = claim.model
    if any(model.costs.values()) or any(each.law for each in model.populations.values()):
        from verify._prove.family import prove_family

        found |= prove_family(claim)
    if rest := tuple(each for each in claim.conclusions if each.name not in found):
        found |= prove(replace(claim, conclusions=rest))
    return found


def disagreement(claim: Claim, proof: Proof, found: Counterexample) -> DisagreementError:
    steps = (f"  {n}. [{step.rule}] {step.text}" for n, step in enumerate(proof.steps, 1))
    lines = [
        f"{claim.name}: {found.failure.name} was both proved and refuted: trust neither.",
        "The proof:",
        *steps,
        "The counterexample:",
        dump(claim, found.model, found.failure),
    ]
    return DisagreementError("\n".join(lines))
