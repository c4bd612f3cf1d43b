"""The verdict on a claim that leaves something open: prove it, or search it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import islice
from typing import Literal, TypeAlias

from verify._check.given import check_model, failure, false_witness
from verify._check.proving import all_proofs, disagreement, quick_proofs
from verify._check.settings import EXAMPLES, MOST_EXAMPLES, Settings
from verify._check.validity import (
    false_regardless,
    filled_with_anything,
    refuse_outside_data,
    refuse_values_out_of_range,
    validate,
)
from verify._core.claim import Claim
from verify._core.evidence import Counterexample, Coverage, Failure, Proof
from verify._core.tree import instantiate
from verify._core.verdict import Proved, Refuted, Result, Tested, Unknown, Vacuous, Verdict, Word
from verify._search import Findings, examine, search

Searcher: TypeAlias = Callable[..., Findings]

# A brief look comes before the provers, and another after a proof as a second opinion.
_BRIEF, _LONGER = 6, 60
_CANDIDATES = 20


def check_general(claim: Claim, settings: Settings, searcher: Searcher = search) -> Result:
    refuse_values_out_of_range(claim)
    if claim.witness:
        return _completed_witness(claim, settings, searcher)
    if failures := _given_parts_fail(claim):
        validate(claim)
        return _vacuous(claim, Vacuous(failures, _anyway(claim, settings)))
    is_default = settings.is_campaign or settings.examples is None
    examples = EXAMPLES if is_default else settings.models

    def look(models: int, seed: int = settings.seed) -> Findings:
        most = MOST_EXAMPLES if is_default and models == examples else 0
        return searcher(claim, seed=seed, examples=min(examples, models), most=most)

    # Searching and proving take turns with growing effort, since either may end the matter.
    findings = look(_BRIEF)
    if findings.example is None and not findings.counterexample:
        from verify._prove import contradiction

        if proof := contradiction(claim):
            return _vacuous(claim, Vacuous(proof))
    proved: dict[str, Proof] = {}
    for is_first, longer in ((True, _LONGER), (False, examples)):
        if findings.counterexample:
            break
        proved = quick_proofs(claim) if is_first else all_proofs(claim, proved)
        if (
            len(proved) == len(claim.conclusions)
            and findings.example
            and not findings.coverage.idle
        ):
            second_opinion = look(_BRIEF, settings.seed + 1).counterexample
            return concluded(claim, proved, replace(findings, counterexample=second_opinion))
        findings = look(longer)
    if not findings.counterexample and len(proved) < len(claim.conclusions):
        findings = replace(findings, counterexample=_broken_by_solver(claim))
    return concluded(claim, proved, findings)


def concluded(claim: Claim, proved: Mapping[str, Proof], findings: Findings) -> Result:
    """The verdict that these proofs and this search support."""
    coverage, names = findings.coverage, [each.name for each in claim.conclusions]
    if found := findings.counterexample:
        if found.failure.name in proved:
            raise disagreement(claim, proved[found.failure.name], found)
        refuse_outside_data(claim, found.failure)
        rest: dict[str, Word] = {name: "proved" if name in proved else "unknown" for name in names}
        return Result(claim, Refuted(found), {**rest, found.failure.name: "refuted"}, coverage)
    if findings.example is None:
        return Result(
            claim,
            _no_model(coverage, len(proved) == len(names)),
            dict.fromkeys(names, "unknown"),
            coverage,
        )
    doubts = {
        name: doubt for name in names if name not in proved and (doubt := _doubt(name, coverage))
    }
    words: dict[str, Word] = {
        name: "proved" if name in proved else "unknown" if name in doubts else "tested"
        for name in names
    }
    ordered = tuple(proved[name] for name in names if name in proved)
    verdict: Verdict = (
        Proved(ordered, findings.example)
        if len(ordered) == len(names)
        else Tested(coverage, ordered)
    )
    return Result(claim, next(iter(doubts.values()), verdict), words, coverage)


def _doubt(name: str, coverage: Coverage) -> Unknown | None:
    if name in coverage.undecided:
        reason = f"{name} could not be checked: {coverage.undecided[name]}"
        return Unknown(
            reason, "try a piecewise polynomial cost and laws, which are decided exactly"
        )
    if name in coverage.idle:
        reason = f"the premise of {name} held in none of the {coverage.models} models searched"
        return Unknown(reason, "check the premise, move it to [assume], or raise --examples")
    return None


def _no_model(coverage: Coverage, all_proved: bool) -> Unknown:
    proved = "the conclusions follow from the assumptions, but " if all_proved else ""
    return Unknown(
        f"{proved}none of the {coverage.drawn} models drawn was shown to meet the assumptions",
        "they may contradict each other; if you know a model that meets them, try it with --model",
    )


def _vacuous(claim: Claim, verdict: Vacuous) -> Result:
    return Result(claim, verdict, {each.name: "vacuous" for each in claim.conclusions})


def _given_parts_fail(claim: Claim) -> tuple[Failure, ...]:
    filled = replace(claim, model=filled_with_anything(claim))
    return tuple(failure(filled, *each) for each in false_regardless(claim, claim.assumptions))


def _anyway(claim: Claim, settings: Settings) -> dict[str, Failure | Literal[True] | None]:
    """For a given family, whether each conclusion holds without the assumptions."""
    found: dict[str, Failure | Literal[True] | None] = {}
    for each in claim.conclusions if claim.model.is_given else ():
        alone = replace(claim, assumptions=(), conclusions=(each,))
        match check_general(alone, replace(settings, examples=_LONGER, scheduler=None)).verdict:
            case Refuted(Counterexample(model, broken)):
                values = {name: model.values[name] for name in claim.open_parameters}
                found[each.name] = replace(broken, at={**values, **broken.at})
            case other:
                found[each.name] = True if isinstance(other, Proved) else None
    return found


def _broken_by_solver(claim: Claim) -> Counterexample | None:
    """Values of a family's parameters that the search missed: proposed, then re-checked."""
    if not claim.model.is_given:
        return None
    from verify._prove.family import breaking_values

    for values in islice(breaking_values(claim), _CANDIDATES):
        found = examine(claim, replace(claim.model, values={**claim.model.values, **values}))
        if isinstance(found, Counterexample):
            return found
    return None


def _completed_witness(claim: Claim, settings: Settings, searcher: Searcher) -> Result:
    """What a witness leaves out is searched for again."""
    assert claim.witness is not None
    [whole] = (each for each in claim.conclusions if each.name == claim.witness.conclusion)
    # The points of an unknown feature space have no numbers yet, so any of them will do.
    anywhere = claim.model.features is not None and not claim.model.features.likelihoods
    at = {} if anywhere else claim.witness.at
    there = replace(whole, statement=instantiate(whole.statement, at))
    result = check_general(replace(claim, conclusions=(there,), witness=None), settings, searcher)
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
            return replace(check_model(filled), claim=claim, coverage=result.coverage)
        case Proved() | Vacuous():
            raise false_witness(claim, "no way of filling in what it leaves out refutes the claim")
    verdict = Unknown(
        "the witness leaves blanks, and no way of filling them in was found", "fill them in"
    )
    return Result(claim, verdict, words, result.coverage)
