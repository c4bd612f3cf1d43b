"""LaTeX in plain ASCII, for pdflatex. The body needs three standard packages and nothing else."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from itertools import groupby

from verify._core.latex_notation import clauses, in_text, symbol, width
from verify._report.document import markup
from verify._report.document.markup import Block
from verify._report.document.templating import fill
from verify._report.typeset.inline import Code, Line, Link, Math, Strong, printable, spans

_SECTIONS = {1: "section", 2: "subsection*", 3: "subsubsection*"}
_ENVIRONMENTS = {"theorem": "theorem", "lemma": "lemma", "claim": "verifyclaim"}
_LAST_LISTS = re.compile(r"(\n\\end\{(enumerate|verifylist)\})+\Z")
# In characters, for a list in one of two columns.
_SURELY_FITS, _SHORT_TITLE = 26, 30


def page(document: markup.Document, keep: Callable[[markup.Figure], str]) -> str:
    """`keep` stores a figure and gives its path."""
    contents = "\\tableofcontents\n" if document.contents else ""
    body = _blocks(document.blocks, keep)
    return fill("page.tex", title=escape(document.title), contents=contents, body=body)


def fragment(document: markup.Document, keep: Callable[[markup.Figure], str]) -> str:
    return fill("fragment.tex", body=_blocks(document.blocks, keep))


def _blocks(blocks: Iterable[Block], keep: Callable[[markup.Figure], str]) -> str:
    return "\n\n".join(_block(block, keep) for block in blocks)


def _environment(name: str, body: str, option: str = "", label: str = "") -> str:
    # The braces keep a bracket in the option from ending it.
    opening = rf"\begin{{{name}}}" + (f"[{{{option}}}]" if option else "") + label
    return f"{opening}\n{body}\n\\end{{{name}}}"


def _label(anchor: str) -> str:
    """Only an anchor that holds a claim's name, since a paper may have several reports."""
    return rf"\label{{verify:{anchor}}}" if "-" in anchor else ""


def _block(block: Block, keep: Callable[[markup.Figure], str]) -> str:
    match block:
        case markup.Heading(level, text, anchor):
            return rf"\verifyroom\{_SECTIONS[level]}{{{escape(text)}}}{_label(anchor)}"
        case markup.Paragraph(line):
            return _line(line)
        case markup.Formula(latex):
            return rf"\verifydisplay{{{_math(latex, display=True)}}}"
        case markup.Items(lines, below, is_numbered):
            nested = {index: f"\n{_block(each, keep)}" for index, each in below.items()}
            items = (rf"\item{{}} {_line(x)}{nested.get(i, '')}" for i, x in enumerate(lines))
            return _environment("enumerate" if is_numbered else "verifylist", "\n".join(items))
        case markup.Theorem(kind, title, anchor, blocks):
            body = _blocks(blocks, keep)
            # Without amsthm a title can't break. A claim's is in the heading above it too.
            option = escape(title) if len(title) <= _SHORT_TITLE else ""
            return _environment(_ENVIRONMENTS[kind], body, option, _label(anchor))
        case markup.Demonstration(heading, blocks):
            start = "" if isinstance(blocks[0], markup.Paragraph) else "\\leavevmode\n"
            # After a list, the box that ends the proof would have a line to itself.
            body = _LAST_LISTS.sub(r"\\verifyend\g<0>", _blocks(blocks, keep))
            return _environment("proof", start + body, _line(heading))
        case markup.Table():
            return _table(block)
        case markup.Listing(text):
            # No verbatim environment is safe, since the text could hold the words that end it.
            rows = (rf"\mbox{{}}{_code(line)}" for line in text.splitlines())
            return _environment("flushleft", "\\small\n" + "\\\\\n".join(rows))
        case markup.Figure(_, _, caption):
            return f"\\verifyfigure{{{keep(block)}}}{{{_line(caption)}}}"


def _table(table: markup.Table) -> str:
    """Each row is a paragraph of boxes, since a long table can't break in a page of two columns."""
    shares = [each / sum(table.widths) - 0.0005 for each in table.widths]

    def row(cells: tuple[Line, ...]) -> str:
        boxes = zip(shares, map(escape, table.header), map(_line, cells), strict=True)
        return "".join(rf"\verifycell{{{x:.3f}}}{{{name}}}{{{text}}}" for x, name, text in boxes)

    head = rf"\verifyhead{{{row(tuple(map(Strong, table.header)))}}}"
    rows = (rf"\verifyrow{{{row(each)}}}" for each in table.rows)
    return "\n".join([r"{\small\verifyrule\nobreak", head, *rows, r"\verifyrule}"])


def _code(text: str) -> str:
    """A long name may break after punctuation, or anywhere if it has none."""
    words = (re.findall(r"[^_/*]{1,13}[_/*]?|.", word) for word in text.split(" "))
    breakable = " ".join(r"\allowbreak{}".join(map(escape, runs)) for runs in words)
    return rf"\texttt{{{breakable}}}"


def _line(line: Line) -> str:
    parts = []
    for span in spans(line):
        match span:
            case Math(latex):
                parts.append(_math(in_text(latex), display=False))
            case Code(text):
                parts.append(_code(text))
            case Strong(text):
                parts.append(rf"\textbf{{{escape(text)}}}")
            case Link(text, anchor):
                lead = "Lemma~" if anchor.startswith("lemma-") else r"\S"
                parts.append(rf"{escape(text)} ({lead}\ref{{verify:{anchor}}})")
            case str():
                parts.append(escape(span))
    return "".join(parts)


def _math(latex: str, *, display: bool) -> str:
    """TeX breaks a line between clauses or after an operator. A piece too wide for it is shrunk."""
    style = r"\displaystyle " if display else ""

    def boxes(pieces: list[str]) -> Iterable[str]:
        runs = groupby(pieces, key=lambda piece: width(piece) > _SURELY_FITS)
        for index, (is_wide, run) in enumerate(runs):
            for place, piece in enumerate(run if is_wide else [" ".join(run)]):
                # The empty group keeps a leading + or < binary.
                formula = f"${style}{'{}' if index or place else ''}{piece}$"
                yield rf"\verifyfit{{{formula}}}" if is_wide else formula

    return " ".join(r"\allowbreak".join(boxes(pieces)) for pieces in clauses(latex))


_TEXT = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    "\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': "''",
    "`": r"\textasciigrave{}", "–": "--", "—": "---", "‘": "{`}", "’": "'", "“": "{``}", "”": "''",
    "…": r"\dots{}", "§": r"\S{}", "ß": r"\ss{}", "æ": r"\ae{}", "Æ": r"\AE{}", "œ": r"\oe{}",
    "Œ": r"\OE{}", "ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}", "Ł": r"\L{}", "ı": r"\i{}",
    "£": r"\pounds{}", "€": r"\texteuro{}", "°": r"\textdegree{}", "•": r"\textbullet{}",
}  # fmt: skip
_MATH = {
    "≤": r"\leq", "≥": r"\geq", "≠": r"\neq", "≈": r"\approx", "−": "-", "×": r"\times",
    "·": r"\cdot", "±": r"\pm", "∞": r"\infty", "→": r"\to", "⇒": r"\Rightarrow", "∈": r"\in",
    "∀": r"\forall", "∃": r"\exists", "∂": r"\partial", "∫": r"\int", "√": r"\surd", "ℓ": r"\ell",
    "′": "'", "∪": r"\cup", "∩": r"\cap", "∅": r"\emptyset", "✓": r"\checkmark", "⁄": "/",
    **{sign: f"_{digit}" for digit, sign in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{sign: f"^{digit}" for digit, sign in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    **{sign: symbol(sign).strip() for sign in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"},
}  # fmt: skip
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327",
        "`'^~=u.\"rHvdc",
        strict=True,
    )
)


def escape(text: str) -> str:
    """Any text as ASCII that pdflatex prints as text, whichever font encoding the paper uses. A
    character with no glyph is shown by its code point."""
    composed = unicodedata.normalize("NFC", printable(text))
    # An empty group stops TeX from joining two hyphens, as in `--seed`, into a dash.
    return "{}".join("".join(map(_character, run)) for run in re.split("(?<=-)(?=-)", composed))


def _character(character: str) -> str:
    if character in _TEXT:
        return _TEXT[character]
    if character in _MATH:
        return f"${_MATH[character]}$"
    base, *marks = list(unicodedata.normalize("NFD", character))
    if not base.isascii() or any(mark not in _ACCENTS for mark in marks):
        if (plainer := unicodedata.normalize("NFKC", character)) != character:
            return escape(plainer)
        return rf"[U+{ord(character):04X}]\allowbreak{{}}"
    if not marks and base != character:
        return _character(base)
    for mark in marks:
        base = rf"\{_ACCENTS[mark]}{{{base}}}"
    return base
