"""Which assumptions a claim needs, or what would repair it."""

from verify._core.verdict import Explanation, Need, Refuted
from verify._language.parser import parse
from verify._report import wording
from verify._report.document.model import Block, Heading, Items, Paragraph, Table
from verify._report.document.models import model_line
from verify._report.document.phrases import assignments
from verify._report.document.reading import Reader
from verify._report.typeset.inline import Code, Line, Math, Strong, joined


def explanation_blocks(explanation: Explanation) -> list[Block]:
    blocks: list[Block] = []
    if explanation.needs:
        rows = [
            (Code(need.assumption), Code(need.conclusion), Strong(need.answer), _without(need))
            for need in explanation.needs
        ]
        header = ("Assumption", "Conclusion", "Answer", "Without the assumption")
        blocks += [Heading(2, "Which assumptions are needed"), Table(header, rows, (4, 4, 3, 10))]
    if explanation.repairs:
        reader = Reader.of(explanation.result.claim)
        lines = tuple(
            (
                joined((Math(reader.latex(parse(each))) for each in repair.conditions), " and "),
                f": {repair.result.verdict.word}",
            )
            for repair in explanation.repairs
        )
        lead = Paragraph("With each line added to its assumptions, the claim gets this verdict.")
        blocks += [Heading(2, "What would repair it"), lead, Items(lines)]
    return blocks


def _without(need: Need) -> Line:
    verdict = need.without.verdict
    if not isinstance(verdict, Refuted):
        return f"{verdict.word}: {wording.rests_on(need.without)}"
    if not need.breaks:
        return wording.need_rests_on(need)
    found = verdict.counterexample
    where = (" at ", assignments(found.failure.at)) if found.failure.at else ()
    return ("It fails", where, " in this model: ", model_line(found.model, need.without.claim), ".")
