"""Which assumptions a claim needs and what would repair it, and printed statements beside their
repairs."""

from collections.abc import Sequence
from pathlib import PurePath

from verify._check.repairs import without_witness
from verify._core.claim import Claim
from verify._core.terms import Statement, Truth
from verify._core.verdict import Explanation, Need, Proved, Refuted, Repair, Result
from verify._language.parser import parse
from verify._report import wording
from verify._report.document.markup import Block, Figure, Heading, Items, Paragraph, Table
from verify._report.document.statements import StatementWriter
from verify._report.document.typeset_values import assignments, model_line
from verify._report.plots.bounds import region
from verify._report.typeset import lowered
from verify._report.typeset.inline import Code, Line, Link, Math, Strong, joined, spans


def explanation_blocks(explanation: Explanation) -> list[Block]:
    blocks = (
        _region(explanation.result.claim, explanation.holds_iff) if explanation.holds_iff else []
    )
    if explanation.needs:
        rows = [
            (Code(need.assumption), Code(need.conclusion), Strong(need.answer), _without(need))
            for need in explanation.needs
        ]
        header = ("Assumption", "Conclusion", "Answer", "Without the assumption")
        blocks += [Heading(2, "Which assumptions are needed"), Table(header, rows, (4, 4, 3, 10))]
        if any(need.answer == "undecided" for need in explanation.needs):
            longer = (Code("verify why"), " searches longer and tries harder to prove.")
            blocks.append(Paragraph(("Where it is undecided, the answer is unknown. ", longer)))
    if explanation.repairs:
        lines = tuple((joined(_conditions(x), "; and "), _verdict(x)) for x in explanation.repairs)
        lead = Paragraph("With each line added to its assumptions, the claim gets this verdict.")
        blocks += [Heading(2, "What would repair it"), lead, Items(lines)]
    return blocks


def _verdict(repair: Repair) -> str:
    if isinstance(repair.result.verdict, Proved):
        return ": proved" + f", {wording.NECESSARY}" * repair.is_necessary
    return f": tested ({wording.rests_on(repair.result)}). Whether this repairs it is unknown."


def _conditions(repair: Repair) -> list[Line]:
    writer = StatementWriter.of(repair.result.claim)
    return [writer.words(parse(each)) for each in repair.conditions]


def _region(claim: Claim, condition: Statement) -> list[Block]:
    heading = Heading(2, "For which parameters it holds")
    if isinstance(condition, Truth):
        return [] if condition.value else [heading, Paragraph("It holds for none in their ranges.")]
    text = Paragraph(("It holds exactly when ", Math(lowered.latex(condition)), "."))
    chart = region(without_witness(claim), condition)
    caption = "The region in which the claim holds."
    return [heading, text, *([Figure(claim.name, chart, caption)] if chart else [])]


def _without(need: Need) -> Line:
    verdict = need.without.verdict
    if not isinstance(verdict, Refuted):
        return f"{verdict.word}: {wording.rests_on(need.without)}"
    if not need.breaks:
        return wording.need_rests_on(need)
    found = verdict.counterexample
    where = (" at ", assignments(found.failure.at)) if found.failure.at else ()
    return ("It fails", where, " in this model: ", model_line(found.model, need.without.claim), ".")


def repair_blocks(results: Sequence[Result], links: Sequence[Link]) -> list[Block]:
    """A table for each claim whose `repairs` key names another of these claims."""
    positions = {result.claim.name: index for index, result in enumerate(results)}
    blocks: list[Block] = []
    for index, repaired in enumerate(results):
        name = PurePath(repaired.claim.source.document.get("repairs", "")).name
        printed = positions.get(name.removesuffix(".toml"))
        if printed is not None:
            rows = [("Claim", links[printed], links[index]), *_rows(results[printed], repaired)]
            blocks.append(Heading(2, repaired.claim.title or repaired.claim.name))
            blocks.append(Table(("Part", "As printed", "Repaired"), rows, (2, 4, 4)))
    if not blocks:
        return []
    lead = "Each statement stands as it was printed, beside the claim that repairs it."
    return [Heading(1, "Printed statements and their repairs", "repairs"), Paragraph(lead), *blocks]


def _rows(printed: Result, repaired: Result) -> list[tuple[Line, Line, Line]]:
    before, after = _parts(printed.claim), _parts(repaired.claim)
    order = {"Model": 0, "Assume ": 1, "Conclude ": 2}
    rows: list[tuple[Line, Line, Line]] = []
    for key in sorted({**before, **after}, key=lambda key: order[key[0]]):
        label = (key[0], Code(key[1]) if key[1] else "")
        rows.append((label, before.get(key, "absent"), _change(before.get(key), after.get(key))))
    verdicts = [(Strong(x.verdict.word), f": {wording.rests_on(x)}") for x in (printed, repaired)]
    return [*rows, ("Verdict", verdicts[0], verdicts[1])]


def _change(old: Line | None, new: Line | None) -> Line:
    if new is None:
        return Strong("dropped")
    return "the same" if old == new else (Strong("changed:" if old else "added:"), " ", new)


def _parts(claim: Claim) -> dict[tuple[str, str], Line]:
    writer, model = StatementWriter.of(claim), model_line(claim.model, claim)
    parts: dict[tuple[str, str], Line] = {("Model", ""): model} if spans(model) else {}
    for role, statements in (("Assume ", claim.assumptions), ("Conclude ", claim.conclusions)):
        parts |= {(role, each.name): Math(writer.latex(parse(each.text))) for each in statements}
    return parts
