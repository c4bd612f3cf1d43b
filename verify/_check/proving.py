"""Running both provers, and the error for a conclusion that is both proved and refuted."""

from collections.abc import Mapping
from dataclasses import replace

from verify._check.validity import with_placeholders
from verify._core.build import FALSE
from verify._core.claim import Claim, Hints, Named
from verify._core.dependencies import LAWS, needs, stated_needs
from verify._core.evidence import Counterexample, Holds, Proof, Step
from verify._core.printing import show, show_prose
from verify._core.terms import Statement
from verify._evaluate import decide
from verify._language import dump


class DisagreementError(Exception):
    """A conclusion was both proved and refuted, so one of the engines is wrong."""


def quick_proofs(claim: Claim) -> dict[str, Proof]:
    """The proofs that a small budget finds. That is most of them, and a false claim wastes
    little."""
    from verify._prove import prove
    from verify._prove.attempt import QUICK

    found: dict[str, Proof] = {}
    if not all(needs(each.statement, claim.model) for each in claim.conclusions):
        from verify._prove.family import prove_family

        found |= prove_family(claim)
    found |= prove(_unproved(claim, found), QUICK)
    for each in _unproved(claim, found).conclusions if not claim.is_one_model else ():
        if not needs(each.statement, claim.model, claim.open_parameters):
            match decide(each.statement, with_placeholders(claim)):
                case Holds() as holds:
                    found[each.name] = by_evaluation(each, holds)
    return found


def by_evaluation(named: Named, holds: Holds) -> Proof:
    """The proof of a statement that mentions no blank, and that the evaluator has decided."""
    rule = "exact evaluation" if holds.exactly else "certified enclosures"
    step = Step(rule, (f"decided in the given model: {named.text}",))
    return Proof(named.name, (step,), ())


def _has_given_parts(claim: Claim) -> bool:
    model = claim.model
    return any(model.costs.values()) or any(each.law for each in model.populations.values())


def contradiction(claim: Claim) -> Proof | None:
    """A proof that no model meets the assumptions."""
    from verify import _prove

    if (proof := _prove.contradiction(claim)) or not _has_given_parts(claim):
        return proof
    from verify._prove.family import prove_family

    absurd = replace(claim, conclusions=(Named("", "any conclusion", FALSE),))
    return next((replace(each, conclusion=None) for each in prove_family(absurd).values()), None)


def all_proofs(claim: Claim, quick: Mapping[str, Proof]) -> dict[str, Proof]:
    """The quick proofs, and those that the prover's full effort adds."""
    from verify._prove import prove

    return {**quick, **prove(_unproved(claim, quick))}


def by_weights(claim: Claim, conclusion: Named) -> dict[str, Proof]:
    """From the dual of an exact linear program, if the conclusion is about laws and numbers
    alone."""
    if stated_needs(conclusion.statement, claim.model, claim.open_parameters) != {LAWS}:
        return {}
    from verify._bound.weighing import proof_by_weights

    return {conclusion.name: proof} if (proof := proof_by_weights(claim, conclusion)) else {}


def proofs(claim: Claim) -> dict[str, Proof]:
    return all_proofs(claim, quick_proofs(claim))


def concluding(claim: Claim, goal: Statement, name: str = "it") -> Claim:
    """The claim with this as its one conclusion."""
    return replace(claim, conclusions=(Named(name, show(goal, claim.labels), goal),))


def assuming(claim: Claim, premise: Statement) -> Claim:
    return replace(claim, assumptions=(*claim.assumptions, Named("@", show(premise), premise)))


def _unproved(claim: Claim, proved: Mapping[str, Proof]) -> Claim:
    rest = tuple(each for each in claim.conclusions if each.name not in proved)
    return replace(claim, conclusions=rest, hints=claim.hints if rest else Hints())


def disagreement(claim: Claim, proof: Proof, found: Counterexample) -> DisagreementError:
    steps = (
        f"  {n}. [{step.rule}] {show_prose(step.sentence)}" for n, step in enumerate(proof.steps, 1)
    )
    lines = [
        f"{claim.name}: {found.failure.name} was both proved and refuted: trust neither.",
        "The proof:",
        *steps,
        "The counterexample:",
        dump(claim, found.model, found.failure),
    ]
    return DisagreementError("\n".join(lines))
