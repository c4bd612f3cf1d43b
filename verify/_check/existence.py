"""Claims that a model exists. Each is checked by refuting the claim that none does."""

from dataclasses import replace

from verify._core.build import all_of, negate
from verify._core.claim import Claim, Named
from verify._core.evidence import Counterexample
from verify._core.verdict import (
    Exhibited,
    Impossible,
    Proved,
    Refuted,
    Result,
    Tested,
    Unknown,
    Vacuous,
    Verdict,
)


def negated_claim(claim: Claim) -> Claim:
    """The claim that no model which meets the assumptions meets all the conclusions."""
    text = " and ".join(f"({each.text})" for each in claim.conclusions)
    never = negate(all_of(each.statement for each in claim.conclusions))
    return replace(
        claim, existential=False, witness=None, conclusions=(Named("none", f"not ({text})", never),)
    )


def from_negated(claim: Claim, denied: Result) -> Result:
    """The result of an existence claim, from the result of its negation."""
    verdict: Verdict
    match denied.verdict:
        case Refuted(Counterexample(model)):
            verdict = Exhibited(model)
        case Proved((proof,)):
            verdict = Impossible(proof)
        case Tested(coverage):
            reason = f"none of the {coverage.models} models searched meets all the conclusions"
            verdict = Unknown(reason, "raise --examples, or narrow the claim to a family")
        case Vacuous() as vacuous:
            verdict = replace(vacuous, anyway={})
        case other:
            verdict = other
    words = {each.name: verdict.word for each in claim.conclusions}
    coverage = replace(denied.coverage, idle=(), closest=None)
    return Result(claim, verdict, words, coverage, warnings=denied.warnings, seconds=denied.seconds)
