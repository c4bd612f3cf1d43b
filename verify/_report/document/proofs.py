"""A proof's steps as blocks."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from verify._core.claim import Claim
from verify._core.evidence import Name, Proof, Prose, Step
from verify._report.document.markup import Block, Heading, Items, Paragraph
from verify._report.document.typeset_values import names
from verify._report.typeset import lowered
from verify._report.typeset.inline import Code, Line, Math, Strong, joined


def proof_blocks(proofs: Sequence[Proof], claim: Claim) -> list[Block]:
    blocks: list[Block] = []
    for proof in proofs:
        title = f"Proof of {proof.conclusion}" if proof.conclusion else "Proof that no model exists"
        blocks.append(Heading(2, title))
        if (claim.assumptions or proof.standing) and not claim.is_one_model:
            leant_on = (*proof.assumptions, *proof.standing)
            used = names(leant_on) if leant_on else "none of the assumptions"
            blocks.append(Paragraph(("It uses ", used, ".")))
        blocks += body_blocks(proof)
    return blocks


def body_blocks(proof: Proof) -> Iterator[Block]:
    """All that stands between a proof's heading and its end."""
    shown = proof.shown
    if shown.recalled:
        equations = (Math(lowered.latex(each)) for each in shown.recalled)
        yield Paragraph(("Recall that ", joined(equations, "; "), "."))
    if shown.opening:
        yield Paragraph(prose_line(shown.opening))
    for number, step in enumerate(shown.steps, start=1):
        earlier = f", from {_runs(step.uses)}" if step.uses else ""
        rule = "" if proof.forward else f"[{step.rule}{earlier}] "
        yield Paragraph((Strong(f"{number}."), " ", rule, prose_line(step.text)))
        if step.parts:
            yield _items(step.parts)
    yield from (Paragraph(prose_line(each)) for each in shown.notes)


def _items(parts: Sequence[Step]) -> Items:
    below = {index: _items(each.parts) for index, each in enumerate(parts) if each.parts}
    return Items(tuple(prose_line(each.text) for each in parts), below)


def prose_line(prose: Prose) -> Line:
    return tuple(
        each
        if isinstance(each, str)
        else Code(each.text)
        if isinstance(each, Name)
        else Math(lowered.latex(each))
        for each in prose
    )


def _runs(numbers: Sequence[int]) -> str:
    """1, 2, 3, 4 and 7 as `1–4, 7`."""
    groups = groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0])
    runs = ([str(number) for _, number in group] for _, group in groups)
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 2 else ", ".join(run) for run in runs)
