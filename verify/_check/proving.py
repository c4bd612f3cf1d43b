"""Both provers, and the rule that a proof and a counterexample may never meet."""

from collections.abc import Mapping
from dataclasses import replace

from verify._core.claim import Claim, Hints
from verify._core.evidence import Counterexample, Proof
from verify._language import dump


class DisagreementError(Exception):
    """A conclusion was both proved and refuted, so one of the engines is wrong."""


def quick_proofs(claim: Claim) -> dict[str, Proof]:
    """Most proofs are found with little effort, which is all that a false claim should waste."""
    from verify._prove import prove
    from verify._prove.finder.search import Effort

    found: dict[str, Proof] = {}
    model = claim.model
    if any(model.costs.values()) or any(each.law for each in model.populations.values()):
        from verify._prove.family import prove_family

        found |= prove_family(claim)
    return {**found, **prove(_unproved(claim, found), Effort(facts=300, steps=150_000))}


def all_proofs(claim: Claim, quick: Mapping[str, Proof]) -> dict[str, Proof]:
    """The quick proofs, and those that the prover's full effort adds."""
    from verify._prove import prove

    return {**quick, **prove(_unproved(claim, quick))}


def proofs(claim: Claim) -> dict[str, Proof]:
    return all_proofs(claim, quick_proofs(claim))


def _unproved(claim: Claim, proved: Mapping[str, Proof]) -> Claim:
    rest = tuple(each for each in claim.conclusions if each.name not in proved)
    return replace(claim, conclusions=rest, hints=claim.hints if rest else Hints())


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
