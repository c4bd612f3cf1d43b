"""What a verdict rests on: proofs, what a search covered, and where a statement fails."""

from collections.abc import Mapping
from typing import Literal

from verify._core import verdict as verdicts
from verify._core.claim import Claim
from verify._core.evidence import Coverage, Failure, Proof, Reading
from verify._core.latex_notation import RELATIONS, symbol
from verify._core.model import Model
from verify._core.terms import Num
from verify._core.verdict import Result
from verify._report import wording
from verify._report.document.markup import Block, Heading, Items, Paragraph, Table
from verify._report.document.proofs import proof_blocks
from verify._report.document.typeset_values import (
    assignments,
    equals,
    model_blocks,
    model_line,
    union,
)
from verify._report.numbers import digits_to_tell_apart
from verify._report.typeset import lowered
from verify._report.typeset.inline import Code, Line, Math, Strong, joined, own_text


def result_blocks(result: Result) -> list[Block]:
    cited = dict.fromkeys(x for proof in result.proofs for x in proof.shown.cited)
    facts = (Paragraph((Strong(f"{each.title}:"), " ", own_text(each.statement))) for each in cited)
    return [*verdict_blocks(result), *evidence_blocks(result), *facts]


def verdict_blocks(result: Result) -> list[Block]:
    claim, word = result.claim, result.verdict.word
    blocks: list[Block] = [
        Paragraph((Strong(f"{word.title()}:"), " ", wording.rests_on(result), "."))
    ]
    if len(set(result.conclusions.values())) > 1:
        each = ((Code(name), f" is {own}") for name, own in result.conclusions.items())
        blocks.append(Paragraph(("Of its conclusions, ", joined(each, last=" and "), ".")))
    if result.outcome != "expected":
        blocks.append(Paragraph(("Its file expects ", Code(claim.expect), ".")))
    if result.holds_for is not None:
        values = rf"{symbol(claim.open_parameters[0])} \in {union(result.holds_for)}"
        blocks.append(Paragraph(("The claim is true exactly for ", Math(values), ".")))
    for name, step in result.missing.items():
        blocks.append(
            Paragraph(("The proof of ", Code(name), " lacks this step: ", Code(step), "."))
        )
    if diagnosis := " ".join(wording.diagnosis(result)):
        blocks.append(Paragraph((Strong("In this table:"), " ", diagnosis)))
    blocks += [Paragraph((Strong("Read:"), f" {each}.")) for each in wording.provenance(claim)]
    return blocks + [Paragraph((Strong("Warning:"), " ", each)) for each in result.warnings]


def evidence_blocks(result: Result) -> list[Block]:
    claim = result.claim
    match result.verdict:
        case verdicts.Proved(proofs, model):
            shown = ("A model that meets the assumptions has ", model_line(model, claim), ".")
            is_plain = claim.is_one_model or not claim.assumptions
            return proof_blocks(proofs) + ([] if is_plain else [Paragraph(shown)])
        case verdicts.Exhibited(model):
            return _model("A model that meets every statement", model, claim)
        case verdicts.Tested(coverage, proofs):
            return proof_blocks(proofs) + _search(coverage, claim)
        case verdicts.Refuted(found):
            whole = [] if claim.is_one_model else model_blocks(found.model, claim)
            met = "This model meets every assumption, yet " if claim.assumptions else "Here "
            return [Heading(2, "Counterexample"), *whole, *_failure(met, found.failure, claim)]
        case verdicts.Impossible(proof) | verdicts.Vacuous(Proof() as proof):
            return proof_blocks([proof])
        case verdicts.Vacuous(failures, anyway):
            assert not isinstance(failures, Proof)
            missed = [x for each in failures for x in _failure("The assumption ", each, claim)]
            heading = Heading(2, "Where the model misses the assumptions")
            return [heading, *missed, *_anyway(anyway, claim)]
        case verdicts.Unknown(_, advice, proofs):
            return proof_blocks(proofs) + _advice(advice) + _search(result.coverage, claim)


def _advice(text: str) -> list[Block]:
    return [Heading(2, "What to try"), Paragraph(f"{text[0].upper()}{text[1:]}.")] if text else []


def _model(title: str, model: Model, claim: Claim) -> list[Block]:
    return [Heading(2, title), *model_blocks(model, claim)]


def _search(coverage: Coverage, claim: Claim) -> list[Block]:
    if claim.is_one_model or not coverage.drawn:
        return []
    counts = (
        f"Of {coverage.drawn:,} models drawn, {coverage.models:,} were distinct and certainly met "
        "the assumptions. No failure was found in them, which is evidence and not a proof."
    )
    blocks: list[Block] = [Heading(2, "What the search covered"), Paragraph(counts)]
    parts: dict[str, list[str]] = {}
    for kind, count in sorted(coverage.kinds.items()):
        part, _, feature = kind.rpartition(": ")
        parts.setdefault(part or "model", []).append(f"{feature} ({count:,})")
    if parts:
        rows = [(part, "; ".join(features)) for part, features in parts.items()]
        blocks.append(Table(("Part", "Kinds, with the number of models"), rows, (1, 5)))
    doubts: list[Line] = [("The premise of ", Code(x), " never held.") for x in coverage.idle]
    doubts += [(Code(x), f" could not be checked: {why}") for x, why in coverage.undecided.items()]
    blocks += [Items(tuple(doubts))] if doubts else []
    if call := coverage.closest:
        margin = f" came nearest to failing, by about {call.margin:.3g}, in this model."
        blocks += [Heading(3, "The closest call"), Paragraph((Code(call.conclusion), margin))]
        blocks += model_blocks(call.model, claim)
    return blocks


def _failure(lead: str, failure: Failure, claim: Claim) -> list[Block]:
    where = (" at ", assignments(failure.at)) if failure.at else ()
    blocks: list[Block] = [
        Paragraph(
            (lead, Code(failure.name), " fails", where, f", as checked {wording.how(failure)}.")
        )
    ]
    if failure.readings:
        blocks.append(Items(tuple(_reading(each, claim) for each in failure.readings)))
    if reasons := wording.undefined_in(failure):
        blocks.append(Paragraph(f"{wording.UNDEFINED_RULE}: {'; '.join(reasons)}."))
    return blocks


def _reading(reading: Reading, claim: Claim) -> Line:
    left, right = (lowered.latex(each, claim.labels) for each in (reading.left, reading.right))
    digits = digits_to_tell_apart(reading.left_value, reading.right_value)
    sides = {reading.left: (left, reading.left_value), reading.right: (right, reading.right_value)}
    values = [
        Math(f"{latex} {equals(found, digits)}")
        for term, (latex, found) in sides.items()
        if not isinstance(term, Num)
    ]
    comparison = Math(f"{left} {RELATIONS[reading.relation]} {right}")
    since = (", since ", joined(values, " and ")) if values else ()
    return (comparison, " is true" if reading.holds else " is false", since, ".")


def _anyway(anyway: Mapping[str, Failure | Literal[True] | None], claim: Claim) -> list[Block]:
    blocks: list[Block] = [Heading(2, "The conclusions in this model")] if anyway else []
    for name, outcome in anyway.items():
        if isinstance(outcome, Failure):
            blocks += _failure("The conclusion ", outcome, claim)
        else:
            state = " holds all the same." if outcome else " could not be decided."
            blocks.append(Paragraph(("The conclusion ", Code(name), state)))
    return blocks
