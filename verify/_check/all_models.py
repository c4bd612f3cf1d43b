"""The verdict on a claim with blanks, which speaks of all the models that fill them in."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Literal, TypeAlias

from verify._check.one_model import check_one_model, failure, false_witness
from verify._check.proving import all_proofs, contradiction, disagreement, quick_proofs
from verify._check.settings import EVIDENCE, EXAMPLES, MOST_EXAMPLES, Settings
from verify._check.standing import with_standing_assumptions
from verify._check.validity import (
    false_regardless,
    refuse_outside_data,
    refuse_values_out_of_range,
    validate,
    with_placeholders,
)
from verify._core.build import all_of
from verify._core.claim import Claim, Named
from verify._core.evidence import Counterexample, Coverage, Failure, Proof
from verify._core.model import Model
from verify._core.needs import VALUES, needs
from verify._core.tree import instantiate
from verify._core.verdict import Proved, Refuted, Result, Tested, Unknown, Vacuous, Verdict, Word
from verify._search import Findings, examine, search

Searcher: TypeAlias = Callable[..., Findings]

# A brief look comes before the provers, and another after a proof as a second opinion.
_BRIEF, _LONGER = 6, 60
# How many values of the parameters are tried, in a given model and in one with other blanks.
_CANDIDATES, _SEARCHED = 20, 3


def check_all_models(claim: Claim, settings: Settings, searcher: Searcher = search) -> Result:
    refuse_values_out_of_range(claim)
    if claim.witness:
        return _completed_witness(claim, settings, searcher)
    if failures := _given_parts_fail(claim):
        validate(claim)
        return _vacuous_result(claim, Vacuous(failures, _without_assumptions(claim, settings)))
    is_default = settings.is_campaign or settings.examples is None
    examples = EXAMPLES if is_default else settings.models

    def look(models: int, seed: int = settings.seed) -> Findings:
        most = MOST_EXAMPLES if is_default and models == examples else 0
        return searcher(claim, seed=seed, examples=min(examples, models), most=most)

    # Searching and proving take turns with growing effort, since either may end the matter.
    findings = look(_BRIEF)
    if not (findings.example or findings.counterexample) and (proof := contradiction(claim)):
        return _vacuous_result(claim, Vacuous(with_standing_assumptions(claim, {"": proof})[""]))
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
            findings = replace(findings, counterexample=second_opinion)
            break
        findings = look(longer)
    if not findings.counterexample and len(proved) < len(claim.conclusions):
        unproved = tuple(each for each in claim.conclusions if each.name not in proved)
        findings = _with_solver(claim, unproved, findings, partial(searcher, seed=settings.seed))
    if not findings.counterexample:
        proved = with_standing_assumptions(claim, proved)
    return supported_result(claim, proved, findings, examples)


def supported_result(
    claim: Claim, proved: Mapping[str, Proof], findings: Findings, asked: int = EVIDENCE
) -> Result:
    """The verdict that these proofs and this search support."""
    coverage, names = findings.coverage, [each.name for each in claim.conclusions]
    if found := findings.counterexample:
        if found.failure.name in proved:
            raise disagreement(claim, proved[found.failure.name], found)
        refuse_outside_data(claim, found.failure)
        rest: dict[str, Word] = {name: "proved" if name in proved else "unknown" for name in names}
        return Result(claim, Refuted(found), {**rest, found.failure.name: "refuted"}, coverage)
    ordered = tuple(proved[name] for name in names if name in proved)
    if findings.example is None:
        unmet = replace(_no_model(coverage, len(proved) == len(names)), proofs=ordered)
        return Result(claim, unmet, dict.fromkeys(names, "unknown"), coverage)
    unproved = [name for name in names if name not in proved]
    is_enough = not unproved or coverage.models >= min(EVIDENCE, asked)
    is_enough = is_enough or _is_whole_family(claim, findings.example, coverage.models)
    doubts = {name: doubt for name in unproved if (doubt := _doubt(name, coverage, is_enough))}
    words: dict[str, Word] = {
        name: "proved" if name in proved else "unknown" if name in doubts else "tested"
        for name in names
    }
    verdict: Verdict = Tested(coverage, ordered) if unproved else Proved(ordered, findings.example)
    if doubts:
        verdict = replace(next(iter(doubts.values())), proofs=ordered)
    return Result(claim, verdict, words, coverage)


def _doubt(name: str, coverage: Coverage, is_enough: bool) -> Unknown | None:
    simpler = "try a piecewise polynomial cost and laws, which are decided exactly"
    if name in coverage.suspect:
        return Unknown(f"{name} {coverage.suspect[name]}", simpler)
    if name in coverage.undecided:
        return Unknown(f"{name} could not be checked: {coverage.undecided[name]}", simpler)
    if name in coverage.idle:
        reason = f"the premise of {name} held in none of the {coverage.models} models searched"
        return Unknown(reason, "check the premise, move it to [assume], or raise --examples")
    if not is_enough:
        return Unknown(
            f"{name} was checked in too few distinct models: {coverage.models}, where tested "
            f"needs {EVIDENCE}",
            "give as formulas the parts that the assumptions pin down, or try another --seed",
        )
    return None


def _is_whole_family(claim: Claim, example: Model, models: int) -> bool:
    """Whether there are no more models than these that the statements can tell apart."""
    stated = all_of(each.statement for each in (*claim.assumptions, *claim.conclusions))
    if needs(stated, claim.model):
        return False
    from verify._prove.family import count_of_values

    idle = (name for name in claim.open_parameters if not needs(stated, claim.model, [name]))
    values = {**claim.model.values, **{name: example.values[name] for name in idle}}
    family = replace(claim, model=replace(claim.model, values=values))
    count = count_of_values(family) if family.open_parameters else 1
    return count is not None and count <= models


def _no_model(coverage: Coverage, all_proved: bool) -> Unknown:
    proved = "the conclusions follow from the assumptions, but " if all_proved else ""
    return Unknown(
        f"{proved}none of the {coverage.drawn} models drawn was shown to meet the assumptions",
        "they may contradict each other; if you know a model that meets them, try it with --model",
    )


def _vacuous_result(claim: Claim, verdict: Vacuous) -> Result:
    return Result(claim, verdict, {each.name: "vacuous" for each in claim.conclusions})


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
        match check_all_models(alone, replace(settings, examples=_LONGER, scheduler=None)).verdict:
            case Refuted(Counterexample(model, broken)):
                values = {name: model.values[name] for name in claim.open_parameters}
                found[each.name] = replace(broken, at={**values, **broken.at})
            case other:
                found[each.name] = True if isinstance(other, Proved) else None
    return found


def _with_solver(
    claim: Claim, conclusions: tuple[Named, ...], findings: Findings, searcher: Searcher
) -> Findings:
    """Look for failing values of the parameters that the search missed. Closed forms propose them,
    and the evaluator checks them."""
    if all(needs(each.statement, claim.model) for each in conclusions):
        return findings
    from verify._prove.family import breaking_values, concrete, fails_somewhere

    family = concrete(replace(claim, conclusions=conclusions))
    for values in islice(
        breaking_values(family), _CANDIDATES if claim.model.is_given else _SEARCHED
    ):
        model = replace(claim.model, values={**claim.model.values, **values})
        found = (
            examine(claim, model)
            if model.is_given
            else searcher(replace(claim, model=model), examples=1).counterexample
        )
        if isinstance(found, Counterexample):
            return replace(findings, counterexample=found)
    # An assumption about an unknown part may rule out the very values at which a conclusion fails.
    left_out = (each.statement for each in claim.assumptions if each not in family.assumptions)
    if VALUES in needs(all_of(left_out), claim.model, claim.open_parameters):
        return findings
    why = "is false in closed form, but no model could be certified in which it fails"
    false = (
        x.name for x in family.conclusions if fails_somewhere(replace(family, conclusions=(x,)))
    )
    suspect = {**findings.coverage.suspect, **dict.fromkeys(false, why)}
    return replace(findings, coverage=replace(findings.coverage, suspect=suspect))


def _completed_witness(claim: Claim, settings: Settings, searcher: Searcher) -> Result:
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
