"""The verdict on a claim with blanks, which speaks of all the models that fill them in."""

from dataclasses import replace
from typing import Literal

from verify._check.inquiry import Inquiry
from verify._check.journal import NO_JOURNAL, Journal
from verify._check.one_model import check_one_model, failure, false_witness
from verify._check.settings import Settings
from verify._check.validity import (
    false_regardless,
    refuse_values_out_of_range,
    validate,
    with_placeholders,
)
from verify._core.claim import Claim
from verify._core.evidence import Counterexample, Failure
from verify._core.tree import instantiate
from verify._core.verdict import Proved, Refuted, Result, Unknown, Vacuous, Word
from verify._search import Search

# How many models show what becomes of a conclusion without the assumptions.
_WITHOUT = 60


def check_all_models(
    claim: Claim, settings: Settings, searcher: type[Search] = Search, journal: Journal = NO_JOURNAL
) -> Result:
    refuse_values_out_of_range(claim)
    if claim.witness:
        return _completed_witness(claim, settings, searcher)
    if failures := _given_parts_fail(claim):
        validate(claim)
        verdict = Vacuous(failures, _without_assumptions(claim, settings))
        return Result(claim, verdict, {each.name: "vacuous" for each in claim.conclusions})
    return Inquiry(claim, settings, searcher, journal).result()


def _given_parts_fail(claim: Claim) -> tuple[Failure, ...]:
    filled = replace(claim, model=with_placeholders(claim))
    return tuple(failure(filled, *each) for each in false_regardless(claim, claim.assumptions))


def _without_assumptions(
    claim: Claim, settings: Settings
) -> dict[str, Failure | Literal[True] | None]:
    """For a given family, whether each conclusion holds without the assumptions."""
    found: dict[str, Failure | Literal[True] | None] = {}
    for each in claim.conclusions if claim.model.is_given else ():
        alone = replace(claim, assumptions=(), conclusions=(each,))
        match check_all_models(alone, replace(settings, examples=_WITHOUT, scheduler=None)).verdict:
            case Refuted(Counterexample(model, broken)):
                values = {name: model.values[name] for name in claim.open_parameters}
                found[each.name] = replace(broken, at={**values, **broken.at})
            case other:
                found[each.name] = True if isinstance(other, Proved) else None
    return found


def _completed_witness(claim: Claim, settings: Settings, searcher: type[Search]) -> Result:
    """The result for a witness that leaves blanks, which a search fills in."""
    assert claim.witness is not None
    [whole] = (each for each in claim.conclusions if each.name == claim.witness.conclusion)
    # The points of an unknown feature space have no numbers yet, so any of them will do.
    anywhere = claim.model.features is not None and not claim.model.features.likelihoods
    at = {} if anywhere else claim.witness.at
    there = replace(whole, statement=instantiate(whole.statement, at))
    result = check_all_models(
        replace(claim, conclusions=(there,), witness=None), settings, searcher
    )
    words: dict[str, Word] = {each.name: "unknown" for each in claim.conclusions}
    match result.verdict:
        case Refuted() if anywhere:
            return replace(result, claim=claim, conclusions={**words, whole.name: "refuted"})
        case Refuted(Counterexample(model, broken)):
            filled = replace(
                claim,
                model=model,
                witness=replace(claim.witness, at={**claim.witness.at, **broken.at}),
            )
            return replace(check_one_model(filled), claim=claim, coverage=result.coverage)
        case Proved() | Vacuous():
            raise false_witness(claim, "no way of filling in what it leaves out refutes the claim")
    verdict = Unknown(
        "the witness leaves blanks, and no way of filling them in was found", "fill them in"
    )
    return Result(claim, verdict, words, result.coverage)
