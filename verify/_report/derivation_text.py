"""Derivations for the terminal, and as JSON."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from textwrap import wrap
from typing import Any

from rich.text import Text

from verify._derive.derivation import Derivation, Equation, Printed
from verify._report.terminal import plain

_MARGIN = 5
_INDENT = " " * _MARGIN
_PROVIDED = "Provided that"
# A longer left side gets a line of its own, so that the formulas keep their room.
_SHORT = 14
_LEGEND = 24


def rendered(derivations: Sequence[Derivation], width: int) -> list[Text]:
    """Numbered steps, each with its rule, what it rests on and its equation."""
    lines: list[Text] = []
    explained: set[tuple[str, str]] = set()
    for derivation in derivations:
        lines.extend(_steps(derivation, width))
        entries = [(formula.text, meaning) for formula, meaning in derivation.notation]
        if new := [entry for entry in entries if entry not in explained]:
            lines += [*_legend(new, width), Text()]
        explained.update(entries)
    return lines[:-1]


def _steps(derivation: Derivation, width: int) -> list[Text]:
    left = derivation.steps[0].left.text
    indent = _MARGIN + (len(left) + 1 if len(left) <= _SHORT else 2)
    lines: list[Text] = [plain(derivation.title, "bold underline"), Text()]
    for number, step in enumerate(derivation.steps, 1):
        lines.append(_heading(number, step))
        lines.extend(_notes(step, width))
        if number == 1 or step.right.text != derivation.steps[number - 2].right.text:
            lead = _INDENT + left if number == 1 else ""
            style = "bold" if step.right.text == derivation.result.text else ""
            lines.append(Text("\n".join(_equation(lead, step.right, indent, width)), style))
        lines.append(Text())
    return lines


def as_json(derivation: Derivation) -> dict[str, Any]:
    def both(formula: Printed) -> dict[str, str]:
        return {"text": formula.text, "latex": formula.latex}

    return {
        "title": derivation.title,
        "steps": [
            {
                "rule": step.rule,
                "left": both(step.left),
                "right": both(step.right),
                "assumptions": list(step.assumptions),
                "provisos": list(step.provisos),
                "remark": step.remark,
            }
            for step in derivation.steps
        ],
        "notation": [{**both(each), "meaning": meaning} for each, meaning in derivation.notation],
    }


def _heading(number: int, step: Equation) -> Text:
    heading = Text.assemble((f"{number:>{_MARGIN - 2}}. ", "dim"), (step.rule, "cyan"))
    if step.assumptions:
        heading.append(plain(f"  (by {', '.join(step.assumptions)})", "green"))
    return heading


def _notes(step: Equation, width: int) -> Iterator[Text]:
    for note in [step.remark, *(f"{_PROVIDED} {each}." for each in step.provisos)]:
        for line in wrap(note, width, initial_indent=_INDENT, subsequent_indent=_INDENT):
            text = Text(line, "dim")
            text.highlight_words([_PROVIDED], "not dim yellow")
            yield text


def _equation(lead: str, formula: Printed, indent: int, width: int) -> Iterator[str]:
    """Lines that break between summands, and at each case."""
    if len(lead) >= indent:
        yield lead
        lead = ""
    room = width - indent - 2
    first, *rest = (piece for part in formula.text_parts for piece in _pieces(part, room))
    line = f"{lead:{indent}}= {first}"
    for part in rest:
        if len(line) + len(part) >= width or part.startswith("else "):
            yield line
            line = " " * (indent + 1)
        line += f" {part}"
    yield line


def _pieces(part: str, room: int) -> list[str]:
    """A summand that is too long for a line breaks at its outermost inner signs."""
    depths = list(accumulate((each in "([") - (each in ")]") for each in part))
    spaces = [found.start() for found in re.finditer(r" (?=[+−] |if |else )", part)]
    if len(part) <= room or not spaces:
        return [part]
    cut = min(spaces, key=lambda index: (depths[index], abs(2 * index - len(part))))
    return [*_pieces(part[:cut], room), *_pieces(part[cut + 1 :], room)]


def _legend(entries: Sequence[tuple[str, str]], width: int) -> Iterator[Text]:
    column = min(max(len(symbol) for symbol, _ in entries), _LEGEND)
    for index, (symbol, meaning) in enumerate(entries):
        head = f"{_INDENT}{'' if index else 'where':5} {symbol:{column}}  "
        hanging = " " * (len(f"{_INDENT}where ") + column + 2)
        text = Text("\n".join(wrap(meaning, width, initial_indent=head, subsequent_indent=hanging)))
        text.stylize("dim", len(head))
        yield text
