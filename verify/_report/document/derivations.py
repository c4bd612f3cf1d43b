"""Derivations: each step's rule and what it used, then its equation."""

from collections.abc import Sequence

from verify._core.latex_notation import BREAK
from verify._derive.derivation import Derivation, Equation, Printed
from verify._report.document.markup import Block, Formula, Heading, Paragraph
from verify._report.document.typeset_values import names
from verify._report.typeset.inline import Line, Math, Strong, joined


def derivation_blocks(derivations: Sequence[Derivation]) -> list[Block]:
    blocks: list[Block] = []
    for derivation in derivations:
        blocks.append(Heading(3, derivation.title))
        if derivation.notation:
            meanings = ((Math(sign.latex), f" is {words}") for sign, words in derivation.notation)
            blocks.append(Paragraph(("Here ", joined(meanings, "; "), ".")))
        left = None
        for number, step in enumerate(derivation.steps, start=1):
            sides = [] if step.left == left else [_parts(step.left)]
            equation = BREAK.join([*sides, f"= {_parts(step.right)}"])
            blocks += [Paragraph((Strong(f"({number})"), " ", _reason(step))), Formula(equation)]
            left = step.left
    return blocks


def _parts(expression: Printed) -> str:
    return BREAK.join(expression.latex_parts)


def _reason(step: Equation) -> Line:
    using = (", using ", names(step.assumptions)) if step.assumptions else ()
    remark = f" {step.remark}" if step.remark else ""
    provided = f" Provided that {' and '.join(step.provisos)}." if step.provisos else ""
    return (step.rule[:1].upper() + step.rule[1:], using, ".", remark, provided)
