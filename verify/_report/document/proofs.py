"""Proofs as blocks, and the general facts that they cite."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, takewhile

from verify._core.evidence import Citation, Name, Proof, Prose, Step
from verify._core.latex_notation import width
from verify._core.terms import Node
from verify._report.document.markup import Block, Demonstration, Formula, Items, Paragraph, Theorem
from verify._report.typeset import lowered
from verify._report.typeset.inline import Code, Line, Math, joined, own_text

_DEEPEST, _IN_RUNNING_TEXT = 5, 60


def proof_blocks(proofs: Sequence[Proof]) -> list[Block]:
    return [Demonstration(_heading(each), tuple(_body(each))) for each in proofs]


def lemma_blocks(cited: Citation, anchor: str) -> list[Block]:
    return [
        Theorem("lemma", cited.title, anchor, (Paragraph(own_text(cited.statement)),)),
        Demonstration("Proof", (Paragraph(own_text(cited.reason)),)),
    ]


def _heading(proof: Proof) -> Line:
    if proof.conclusion is None:
        return "Proof that no model meets them all"
    return ("Proof of ", Code(proof.conclusion))


def _body(proof: Proof) -> Iterator[Block]:
    shown = proof.shown
    equations = joined((Math(lowered.latex(each)) for each in shown.recalled), last=" and ")
    recall: Line = ("Recall that ", equations, ". ") if equations else ()
    before, displayed, after = _around_definitions(shown.opening)
    if recall or before:
        yield Paragraph((recall, _line(before)))
    yield from map(Formula, displayed)
    if after:
        yield Paragraph(_line(after))
    steps = shown.steps if proof.forward else [*map(_with_rule, shown.steps)]
    if len(steps) == 1 and not steps[0].parts:
        yield Paragraph(_line(steps[0].text))
    else:
        yield replace(_items(steps), is_numbered=True)


def _around_definitions(opening: Prose) -> tuple[Prose, list[str], Prose]:
    """The proof's own definitions if they are too long for running text, and the words around."""
    start = next((i + 1 for i, each in enumerate(opening) if each == "Put "), len(opening))
    count = len([*takewhile((", ", " and ").__contains__, opening[start + 1 :: 2])]) + 1
    formulas = [lowered.latex(x) for x in opening[start::2][:count] if isinstance(x, Node)]
    if not formulas[1:] or sum(map(width, formulas)) <= _IN_RUNNING_TEXT:
        return opening, [], ()
    joint, *rest = opening[start + 2 * count - 1 :]
    stop, _, words = str(joint).partition(" ")
    displayed = [*(f"{each}," for each in formulas[:-1]), formulas[-1] + stop]
    return opening[:start], displayed, (words, *rest) if words else tuple(rest[1:])


def _with_rule(step: Step) -> Step:
    earlier = f"; from {_runs(step.uses)}" if step.uses else ""
    return replace(step, text=(*step.sentence, f" [{step.rule}{earlier}]"))


def _items(steps: Sequence[Step], depth: int = 1) -> Items:
    if depth == _DEEPEST:
        return Items(tuple(map(_run_on, steps)))
    below = {index: _items(x.parts, depth + 1) for index, x in enumerate(steps) if x.parts}
    return Items(tuple(_line(each.text) for each in steps), below)


def _run_on(step: Step) -> Line:
    return (_line(step.text), *((" [", _run_on(each), "]") for each in step.parts))


def _line(prose: Prose) -> Line:
    def span(part: Name | Node) -> Line:
        return Code(part.text) if isinstance(part, Name) else Math(lowered.latex(part))

    return tuple(each if isinstance(each, str) else span(each) for each in prose)


def _runs(numbers: Sequence[int]) -> str:
    """1, 2, 3, 4 and 7 as `1–4, 7`."""
    groups = groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0])
    runs = ([str(number) for _, number in group] for _, group in groups)
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 2 else ", ".join(run) for run in runs)
