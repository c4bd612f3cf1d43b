"""The ends of an expression's range, with their models and proofs."""

from collections.abc import Iterator

from verify._core.bounds import Bounds, End, Question
from verify._core.build import TRUE
from verify._core.latex_notation import symbol
from verify._core.terms import Compare
from verify._report import bounds
from verify._report.document.evidence import result_blocks
from verify._report.document.markup import Block, Figure, Heading, Items, Paragraph
from verify._report.document.proofs import proof_blocks
from verify._report.document.typeset_values import assignments, model_line
from verify._report.plots.chart import Chart
from verify._report.typeset import lowered, surface
from verify._report.typeset.inline import Line, Math, Strong


def bound_blocks(found: Bounds, chart: Chart | None = None) -> Iterator[Block]:
    question = found.question
    yield Heading(2, f"Bounds on {question.text}")
    if result := bounds.vacuous(found):
        yield from result_blocks(result)
        return
    subject = Math(surface.latex(question.text))
    yield Paragraph(
        ("Over all the models that meet the assumptions, ", subject, " has these ends.")
    )
    yield Items(tuple(x for each in found.named_ends.items() for x in _end(question, *each)))
    yield from (Paragraph((Strong("Warning:"), " ", each)) for each in found.warnings)
    if chart:
        caption = "The values that models reach, and the" if question.variables else "The"
        yield Figure(question.claim.name, chart, f"{caption} extreme laws.")
    yield from proof_blocks([x for end in found.named_ends.values() for x in end.proofs])


def _end(question: Question, name: str, end: End) -> Iterator[Line]:
    amount = Math(lowered.latex(end.exact)) if end.exact else bounds.amount(end)
    model: Line = ()
    if end.reached:
        point = end.reached.point
        lead: Line = " The model has "
        if end.path:
            point, small = bounds.tending(question, end.path)
            lead = (" As ", Math(rf"{symbol(small.name)} \to 0"), ", the models have ")
        at = ("; ", assignments(point.at)) if point.at else ()
        model = (lead, model_line(point.model, question.claim), at, ".")
    yield (f"The {name} value is ", amount, f": {bounds.grounds(end, question)}.", model)
    for each in end.formulas:
        bound = Compare("<=", *(question.expression, each.bound)[:: end.side])
        where = () if each.where == TRUE else (" for ", Math(lowered.latex(each.where)))
        yield ("As a formula, ", Math(lowered.latex(bound, question.claim.labels)), where, ".")
