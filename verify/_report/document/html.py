"""One HTML file that needs no network and no script: MathML, and figures as embedded SVG."""

import base64
from collections.abc import Iterable
from functools import lru_cache
from html import escape

from math_core import LatexError, LatexToMathML

from verify._core.latex_notation import clauses, in_text, width
from verify._report.document import markup, math_font
from verify._report.document.markup import Block
from verify._report.document.templating import fill
from verify._report.plots.chart import Chart, Panel
from verify._report.typeset.inline import Code, Line, Link, Math, Span, Strong, printable, spans

_MATHML = LatexToMathML(fancy_error=False)
_SURELY_FITS = 12
_STOPS = ".,;:)"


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
    images = "".join(map(_image, figure.chart.panels))
    return f"<figure>{images}<figcaption>{_line(figure.caption)}</figcaption></figure>"


@lru_cache(maxsize=256)
def _image(panel: Panel) -> str:
    """Counterexamples are plain, so many of them share a panel."""
    from verify._report.plots.draw import render

    data = base64.b64encode(render(Chart((panel,)), "svg")).decode()
    about = _text(f"{_words(panel.y_label)} against {_words(panel.x_label)}")
    return f'<img alt="Plot: {about}" src="data:image/svg+xml;base64,{data}">'


def _words(line: Line) -> str:
    return "".join(span for span in spans(line) if isinstance(span, str)).strip() or "a value"


def _text(text: str) -> str:
    return escape(printable(text))


def _line(line: Line) -> str:
    parts = []
    for span, stops in _with_stops(line):
        match span:
            case Math(latex):
                parts.append(_math(in_text(latex), display=False, stops=stops))
            case Code(text):
                parts.append(f"<code>{_text(text)}</code>")
            case Strong(text):
                parts.append(f"<strong>{_text(text)}</strong>")
            case Link(text, anchor):
                parts.append(f'<a href="#{anchor}">{_text(text)}</a>')
            case str():
                parts.append(_text(span))
    return "".join(parts)


def _with_stops(line: Line) -> list[tuple[Span, str]]:
    """Each formula takes the punctuation after it, which a browser could otherwise wrap alone."""
    found: list[tuple[Span, str]] = []
    for span in spans(line):
        if isinstance(span, str) and found and isinstance(found[-1][0], Math):
            rest = span.lstrip(_STOPS)
            found[-1] = found[-1][0], found[-1][1] + span.removesuffix(rest)
            found += [(rest, "")] * bool(rest)
        else:
            found.append((span, ""))
    return found


def _math(latex: str, *, display: bool, stops: str = "") -> str:
    """Browsers don't break MathML into lines, so each piece is a box that text can wrap around."""
    # The empty group keeps a leading + or < binary.
    parts = [[first, *(f"{{}}{each}" for each in rest)] for first, *rest in clauses(latex)]
    boxes = [[_piece(each, display) for each in pieces] for pieces in parts]
    if stops:
        boxes[-1][-1] = _piece(parts[-1][-1], display, stops)
    return " ".join(f'<span class="clause">{"".join(each)}</span>' for each in boxes)


def _piece(latex: str, display: bool, stops: str = "") -> str:
    styled = rf"\displaystyle {latex}" if display else latex
    try:
        mathml = _MATHML.convert_with_local_state(styled, displaystyle=False)
    except LatexError:
        # sympy can print a special function in a macro that math-core lacks.
        return f'<code class="latex">{_text(latex)}</code>{stops}'
    kind = "piece wide" if width(latex) > _SURELY_FITS else "piece"
    return f'<span class="{kind}">{mathml}{stops}</span>'
