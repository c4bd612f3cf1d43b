"""The verdict that some proofs and a search support, with the evidence that `tested` needs."""

from collections.abc import Mapping
from dataclasses import replace

from verify._check.proving import disagreement
from verify._check.settings import EVIDENCE
from verify._check.validity import (
    refuse_outside_data,
)
from verify._core.claim import Claim
from verify._core.dependencies import needs
from verify._core.evidence import Coverage, Proof
from verify._core.model import Model
from verify._core.verdict import Proved, Refuted, Result, Tested, Unknown, Verdict, Word
from verify._search import Findings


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
    stated = claim.stated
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
        "they may contradict each other; if you know a model that meets them, give it as [example]",
    )
