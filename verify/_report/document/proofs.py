"""A proof's numbered steps."""

from collections.abc import Sequence
from itertools import groupby

from verify._core.claim import Claim
from verify._core.evidence import Proof, Step
from verify._core.text import show
from verify._report.document.model import Block, Formula, Heading, Paragraph
from verify._report.document.phrases import names
from verify._report.typeset import core
from verify._report.typeset.inline import Strong


def proof_blocks(proofs: Sequence[Proof], claim: Claim) -> list[Block]:
    blocks: list[Block] = []
    for proof in proofs:
        title = f"Proof of {proof.conclusion}" if proof.conclusion else "Proof that no model exists"
        blocks.append(Heading(2, title))
        if (claim.assumptions or proof.standing) and not claim.is_one_model:
            leant_on = (*proof.assumptions, *proof.standing)
            used = names(leant_on) if leant_on else "none of the assumptions"
            blocks.append(Paragraph(("It uses ", used, ".")))
        for number, step in enumerate(proof.steps, start=1):
            earlier = f", from {_runs(step.uses)}" if step.uses else ""
            words = f" [{step.rule}{earlier}] {_words(step, claim)}"
            blocks.append(Paragraph((Strong(f"{number}."), words)))
            if step.statement is not None:
                blocks.append(Formula(core.latex(step.statement, claim.labels)))
    return blocks


def _words(step: Step, claim: Claim) -> str:
    """The step's text, less any formula at its end that is typeset below it."""
    text = " ".join(step.text.split())
    if step.statement is not None:
        written = (each.text for each in (*claim.assumptions, *claim.conclusions))
        for formula in (show(step.statement, claim.labels), *written):
            if text.endswith(ending := f": {' '.join(formula.split())}"):
                return f"{text.removesuffix(ending)}:"
    return text


def _runs(numbers: Sequence[int]) -> str:
    """1, 2, 3, 4 and 7 as `1–4, 7`."""
    groups = groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0])
    runs = ([str(number) for _, number in group] for _, group in groups)
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 2 else ", ".join(run) for run in runs)
