"""Markdown as GitHub renders it.

Mathematics goes in `math` fences and between "$`" and "`$", where Markdown leaves backslashes
and underscores alone. Fences are never nested in a list, where GitHub shows them as code.
"""

import re
from collections.abc import Callable, Iterable
from textwrap import indent

from verify._core.latex_notation import clauses, in_text, unbroken, width
from verify._report.document import markup
from verify._report.document.markup import Block
from verify._report.saving import SIGNATURE
from verify._report.typeset.inline import Code, Line, Link, Math, Strong, printable, spans

_LINE_WIDTH = 70
_ESCAPES = {"<": "&lt;", ">": "&gt;", "&": "&amp;", "$": "<span>$</span>"}


def page(document: markup.Document, keep: Callable[[markup.Figure], str]) -> str:
    """`keep` stores a figure and gives its address."""
    parts = [f"<!-- {SIGNATURE}. -->", f"# {_text(document.title)}"]
    if contents := document.contents:
        parts += ["## Contents", _block(contents, keep)]
    return "\n\n".join([*parts, _blocks(document.blocks, keep)]) + "\n"


def _blocks(blocks: Iterable[Block], keep: Callable[[markup.Figure], str]) -> str:
    return "\n\n".join(_block(block, keep) for block in blocks)


def _block(block: Block, keep: Callable[[markup.Figure], str]) -> str:
    match block:
        case markup.Heading(level, text, anchor):
            target = f'<a id="{anchor}"></a>\n\n' if anchor else ""
            return f"{target}{'#' * (level + 1)} {_text(text)}"
        case markup.Paragraph(line):
            return _opening(_line(line))
        case markup.Formula(latex):
            return f"```math\n{_tex(_in_lines(latex))}\n```"
        case markup.Items(lines, below, is_numbered):
            items = []
            for index, line in enumerate(lines):
                mark = f"{index + 1}. " if is_numbered else "- "
                items.append(mark + _opening(_line(line)))
                if index in below:
                    items.append(indent(_block(below[index], keep), " " * len(mark)))
            return "\n".join(items)
        case markup.Theorem(kind, title, anchor, blocks):
            heading = f'<a name="{anchor}"></a>**{kind.title()}** ({_text(title)}).'
            return f"{heading}\n\n{_blocks(blocks, keep)}"
        case markup.Demonstration(heading, blocks):
            return f"*{_line(heading)}.*\n\n{_blocks(blocks, keep)}\n\n∎"
        case markup.Table(header, rows):
            cells = [map(_cell, header), ["---"] * len(header), *(map(_cell, row) for row in rows)]
            return "\n".join(f"| {' | '.join(row)} |" for row in cells)
        case markup.Listing(text):
            fence = _backticks(text, at_least=3)
            return f"{fence}\n{text.rstrip()}\n{fence}"
        case markup.Figure(name, _, caption):
            return f"![Plot: {_text(name)}]({keep(block)})\n\n{_opening(_line(caption))}"


def _text(text: str) -> str:
    # GitHub looks for dollars after it has removed backslashes, so an element must part them.
    return re.sub(r"[<>&$\\`*_\[\]|#~]", _escaped, printable(text))


def _escaped(found: re.Match[str]) -> str:
    return _ESCAPES.get(found[0], f"\\{found[0]}")


def _opening(text: str) -> str:
    """Keep the start of a paragraph from being read as a list, a rule or indented code."""
    return re.sub(r"^(\d+(?=[.)])|(?=[-+=]))", r"\1\\", text.lstrip())


def _backticks(text: str, at_least: int) -> str:
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", text))])


def _cell(cell: Line) -> str:
    return _line(cell, in_table=True)


def _line(line: Line, *, in_table: bool = False) -> str:
    parts = []
    for span in spans(line):
        match span:
            case Math(latex):
                parts.append(f"$`{_tex(unbroken(in_text(latex))).strip()}`$")
            case Code(text):
                code = printable(text).replace("|", r"\|" if in_table else "|")
                fence, pad = _backticks(code, at_least=1), " " * ("`" in code)
                parts.append(f"{fence}{pad}{code}{pad}{fence}")
            case Strong(text):
                parts.append(f"**{_text(text.strip())}**")
            case Link(text, anchor):
                parts.append(f"[{_text(text)}](#{anchor})")
            case str():
                parts.append(_text(span))
    return "".join(parts)


def _tex(latex: str) -> str:
    r"""GitHub refuses `\operatorname`, reads `<` as HTML, and ends a table's cell at `|`."""
    for sign, macro in ((r"\operatorname", r"\mathrm"), (r"\|", r"\Vert "), ("|", r"\vert ")):
        latex = latex.replace(sign, macro)
    return latex.replace("<", r"\lt ").replace(">", r"\gt ")


def _in_lines(latex: str) -> str:
    """GitHub doesn't break a displayed formula, so fill lines with clauses, or their pieces."""
    lines = [""]
    for pieces in clauses(latex):
        whole = " ".join(pieces)
        first, *rest = [whole] if width(whole) <= _LINE_WIDTH else pieces
        for gap, piece in [(r"\; ", first), *((" ", piece) for piece in rest)]:
            if lines[-1] and width(lines[-1]) + width(piece) > _LINE_WIDTH:
                lines.append("")
            lines[-1] += gap + piece if lines[-1] else piece
    if len(lines) == 1:
        return lines[0]
    return r"\begin{aligned} & " + r" \\ & \quad {} ".join(lines) + r" \end{aligned}"
