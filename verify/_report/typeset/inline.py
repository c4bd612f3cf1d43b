"""A line of text with mathematics in it. A plain `str` is always text, whatever it holds."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True)
class Math:
    """LaTeX that we wrote. A user's text gets in only through the typesetters."""

    latex: str


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Strong:
    text: str


@dataclass(frozen=True)
class Link:
    """Text that leads to a heading."""

    text: str
    anchor: str


Span: TypeAlias = str | Math | Code | Strong | Link
Line: TypeAlias = Span | tuple["Line", ...]


def spans(line: Line) -> list[Span]:
    """The line flattened, with neighbouring texts joined."""
    if not isinstance(line, tuple):
        return [line] if line else []
    flat: list[Span] = []
    for span in (each for part in line for each in spans(part)):
        if isinstance(span, str) and flat and isinstance(flat[-1], str):
            flat[-1] += span
        else:
            flat.append(span)
    return flat


def joined(lines: Iterable[Line], separator: Line = ", ", last: Line | None = None) -> Line:
    """The lines in a row, with `last` in place of the final separator if it is given."""
    parts = [each for line in lines for each in (separator, line)][1:]
    if last is not None and len(parts) > 1:
        parts[-2] = last
    return tuple(parts)


def own_text(text: str) -> Line:
    """A sentence of ours, never a user's, with its mathematics between dollars."""
    return tuple(Math(part) if index % 2 else part for index, part in enumerate(text.split("$")))


def defused(text: str) -> str:
    """The text without the control characters that a terminal would obey. Its lines stay."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "�", text)


def printable(text: str) -> str:
    """The text with a space for each line break or control character, which no format can show."""
    return "".join(each if each.isprintable() else " " for each in text)
