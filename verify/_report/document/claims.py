"""What a claim says: in words, in mathematics, and the definitions that it uses."""

from collections.abc import Sequence

from verify._core.claim import Claim, Named
from verify._core.latex_notation import symbol
from verify._core.printing import split_group
from verify._language import syntax
from verify._language.document import Section
from verify._language.parser import parse
from verify._report import wording
from verify._report.document.markup import Block, Formula, Heading, Items, Paragraph
from verify._report.document.statements import MEANS, StatementWriter
from verify._report.document.typeset_values import model_blocks
from verify._report.typeset.inline import Code, Line, Math, Strong, joined


def claim_blocks(claim: Claim) -> list[Block]:
    writer = StatementWriter.of(claim)
    blocks: list[Block] = [Heading(2, "Statement"), *_givens(claim, writer), _scope(claim)]
    if claim.assumptions:
        blocks += [Paragraph(Strong("Assume:")), _in_words(claim.assumptions, writer)]
    if silent := list(wording.standing(claim)):
        lines = tuple((Code(each.name), ": ", Code(each.text)) for each in silent)
        blocks += [Paragraph(Strong("Standing assumptions:")), Items(lines)]
    if claim.conclusions:
        lead = ("Then" if claim.assumptions else "The claim is that") + (
            ", in some such model:" if claim.existential else ":"
        )
        blocks += [Paragraph(Strong(lead)), _in_words(claim.conclusions, writer)]
        blocks += [Paragraph("In symbols:"), *map(Formula, _in_symbols(claim, writer))]
    return blocks + _definitions(claim, writer)


def _scope(claim: Claim) -> Block:
    """What the claim ranges over, and every default. The given parts are typeset above it."""
    model = claim.model
    given = {f"cost of {x}" if x else "cost" for x, cost in model.costs.items() if cost}
    given |= {f"group {x}" if x else "people" for x, each in model.populations.items() if each.law}
    parts: dict[str, list[str]] = {}
    for part, text in wording.understood(claim):
        if part not in given and not set(part.split(", ")) <= set(claim.parameters):
            parts.setdefault(text, []).append(part)
    lines = (f"{_capital(' and '.join(names))}: {text}." for text, names in parts.items())
    return Paragraph(" ".join(lines))


def _capital(part: str) -> str:
    """A function's name, as in `phi(x)`, keeps its case."""
    return part if "(" in part else part.capitalize()


def _givens(claim: Claim, writer: StatementWriter) -> list[Block]:
    file = Section.of(claim)
    blocks = model_blocks(claim.model, claim)
    if ranges := [Math(writer.latex(parse(each.text))) for each in file.formulas("parameters")]:
        blocks.append(Paragraph(("The parameters' ranges: ", joined(ranges))))
    return blocks


def _in_words(statements: Sequence[Named], writer: StatementWriter) -> Block:
    return Items(
        tuple((Code(each.name), ": ", writer.words(parse(each.text)), ".") for each in statements)
    )


def _in_symbols(claim: Claim, writer: StatementWriter) -> list[str]:
    def together(statements: Sequence[Named]) -> str:
        first, *rest = (parse(each.text) for each in statements)
        return writer.latex(syntax.Logic(0, "and", (first, *rest)) if rest else first)

    if claim.existential or not claim.assumptions:
        return [together([*claim.assumptions, *claim.conclusions])]
    return [together(claim.assumptions), rf"\Longrightarrow\quad {together(claim.conclusions)}"]


def _definitions(claim: Claim, writer: StatementWriter) -> list[Block]:
    given = [each for each in writer.definitions.values() if each.body is not None]
    if not given:
        return []
    formulas = [writer.definition(each) for each in given]
    bodies = [parse(each.text) for each in (*claim.assumptions, *claim.conclusions)]
    bodies += [each.body for each in given if each.body]
    used = dict.fromkeys(split_group(x)[0] for body in bodies for x in syntax.names(body))
    notes: list[Line] = [
        (Math(symbol(name)), " is ", meaning) for name in used if (meaning := writer.meaning(name))
    ]
    notes += [(Math(sign), " is ", words) for name, (sign, words) in MEANS.items() if name in used]
    if claim.groups:
        notes.append(("a subscript ", Math("a"), " or ", Math("b"), " keeps to that group"))
    key = [Paragraph(("Here ", joined(notes, "; "), "."))] if notes else []
    return [Heading(2, "Definitions"), *map(Formula, formulas), *key]
