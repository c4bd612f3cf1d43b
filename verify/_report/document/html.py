"""One HTML file that needs no network and no script: MathML, and figures as embedded SVG."""

import base64
from collections.abc import Iterable
from html import escape

from math_core import LatexError, LatexToMathML

from verify._core.latex_notation import clauses, in_text, width
from verify._report.document import markup, math_font
from verify._report.document.markup import Block
from verify._report.document.templating import fill
from verify._report.plots.chart import Chart
from verify._report.typeset.inline import Code, Line, Link, Math, Strong, printable, spans

_MATHML = LatexToMathML(fancy_error=False)
_SURELY_FITS = 12


def page(document: markup.Document) -> str:
    contents = document.contents
    nav = f'<nav><h2 id="contents">Contents</h2>{_block(contents)}</nav>\n' if contents else ""
    return _filled("page.html", nav + _blocks(document.blocks), title=_text(document.title))


def fragment(blocks: Iterable[Block]) -> str:
    """Blocks with their style, to be shown inside another page, such as a notebook."""
    return _filled("fragment.html", _blocks(blocks))


def _filled(template: str, body: str, **parts: str) -> str:
    return fill(template, body=body, font=math_font.face(body), **parts)


def _blocks(blocks: Iterable[Block]) -> str:
    return "\n".join(map(_block, blocks))


def _block(block: Block) -> str:
    match block:
        case markup.Heading(level, text, anchor):
            target = f' id="{anchor}"' if anchor else ""
            return f"<h{level + 1}{target}>{_text(text)}</h{level + 1}>"
        case markup.Paragraph(line):
            return f"<p>{_line(line)}</p>"
        case markup.Formula(latex):
            return f'<div class="formula">{_math(latex, display=True)}</div>'
        case markup.Items(lines, below, is_numbered):
            items = (
                _line(x) + (_block(below[i]) if i in below else "") for i, x in enumerate(lines)
            )
            tag = "ol" if is_numbered else "ul"
            return f"<{tag}>{''.join(f'<li>{each}</li>' for each in items)}</{tag}>"
        case markup.Theorem(kind, title, anchor, blocks):
            heading = f"<p><strong>{kind.title()}</strong> ({_text(title)}).</p>"
            target = f' id="{anchor}"' if anchor else ""
            return f'<div class="theorem"{target}>{heading}{_blocks(blocks)}</div>'
        case markup.Demonstration(heading, blocks):
            return f'<div class="proof"><p><em>{_line(heading)}.</em></p>{_blocks(blocks)}</div>'
        case markup.Table():
            return _table(block)
        case markup.Listing(text):
            return f"<pre>{escape(text)}</pre>"
        case markup.Figure():
            return _figure(block)


def _table(table: markup.Table) -> str:
    """A table whose cells carry their column's name, since a narrow screen shows a row as a
    list."""
    names = [_text(name) for name in table.header]
    head = "".join(f'<th scope="col">{name}</th>' for name in names)
    rows = (
        "".join(
            f'<td data-column="{name}">{_line(cell)}</td>'
            for name, cell in zip(names, row, strict=True)
        )
        for row in table.rows
    )
    body = "".join(f"<tr>{row}</tr>\n" for row in rows)
    return f"<table>\n<thead><tr>{head}</tr></thead>\n<tbody>\n{body}</tbody>\n</table>"


def _figure(figure: markup.Figure) -> str:
    """Each panel is a picture of its own, so that a narrow screen can stack them."""
    from verify._report.plots.draw import render

    images = []
    for panel in figure.chart.panels:
        data = base64.b64encode(render(Chart((panel,)), "svg")).decode()
        about = _text(f"{_words(panel.y_label)} against {_words(panel.x_label)}")
        images.append(f'<img alt="Plot: {about}" src="data:image/svg+xml;base64,{data}">')
    return f"<figure>{''.join(images)}<figcaption>{_line(figure.caption)}</figcaption></figure>"


def _words(line: Line) -> str:
    return "".join(span for span in spans(line) if isinstance(span, str)).strip() or "a value"


def _text(text: str) -> str:
    return escape(printable(text))


def _line(line: Line) -> str:
    parts = []
    for span in spans(line):
        match span:
            case Math(latex):
                parts.append(_math(in_text(latex), display=False))
            case Code(text):
                parts.append(f"<code>{_text(text)}</code>")
            case Strong(text):
                parts.append(f"<strong>{_text(text)}</strong>")
            case Link(text, anchor):
                parts.append(f'<a href="#{anchor}">{_text(text)}</a>')
            case str():
                parts.append(_text(span))
    return "".join(parts)


def _math(latex: str, *, display: bool) -> str:
    """Browsers don't break MathML into lines, so each piece is a box that text can wrap around."""
    boxes = []
    for first, *rest in clauses(latex):
        # The empty group keeps a leading + or < binary.
        pieces = (_piece(each, display) for each in [first, *(f"{{}}{piece}" for piece in rest)])
        boxes.append(f'<span class="clause">{"".join(pieces)}</span>')
    return " ".join(boxes)


def _piece(latex: str, display: bool) -> str:
    styled = rf"\displaystyle {latex}" if display else latex
    try:
        mathml = _MATHML.convert_with_local_state(styled, displaystyle=False)
    except LatexError:
        # sympy can print a special function in a macro that math-core lacks.
        return f'<code class="latex">{_text(latex)}</code>'
    return f'<span class="piece{" wide" if width(latex) > _SURELY_FITS else ""}">{mathml}</span>'
