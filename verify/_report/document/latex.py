"""LaTeX in plain ASCII, for pdflatex. The body needs five standard packages and nothing else."""

import re
import unicodedata
from collections.abc import Callable

from verify._core.latex_notation import clauses, in_text, symbol, width
from verify._report.document import markup
from verify._report.document.markup import Block
from verify._report.document.templating import fill
from verify._report.typeset.inline import Code, Line, Link, Math, Strong, printable, spans

_SECTIONS = {1: "section", 2: "subsection*", 3: "subsubsection*"}
_SURELY_FITS = 40


def page(document: markup.Document, keep: Callable[[markup.Figure], str]) -> str:
    """`keep` stores a figure and gives its path."""
    body = "\n\n".join(_block(block, keep) for block in document.blocks)
    return fill("page.tex", title=escape(document.title), body=body)


def _block(block: Block, keep: Callable[[markup.Figure], str]) -> str:
    match block:
        case markup.Heading(level, text, anchor):
            label = rf"\label{{verify:{anchor}}}" if anchor else ""
            return rf"\verifyroom\{_SECTIONS[level]}{{{escape(text)}}}{label}"
        case markup.Paragraph(line):
            return _line(line)
        case markup.Formula(latex):
            return rf"\verifydisplay{{{_math(latex, display=True)}}}"
        case markup.Items(lines):
            items = "".join(rf"\item{{}} {_line(line)}" + "\n" for line in lines)
            return f"\\begin{{itemize}}\\setlength{{\\itemsep}}{{0pt}}\n{items}\\end{{itemize}}"
        case markup.Table():
            return _table(block)
        case markup.Listing(text):
            # No verbatim environment is safe, since the text could hold the words that end it.
            rows = (rf"\mbox{{}}{_code(line)}" for line in text.splitlines())
            return "\\begin{flushleft}\\small\n" + "\\\\\n".join(rows) + "\n\\end{flushleft}"
        case markup.Figure(_, _, caption):
            return f"\\verifyfigure{{{keep(block)}}}{{{_line(caption)}}}"


def _table(table: markup.Table) -> str:
    shares = (each / sum(table.widths) for each in table.widths)
    columns = "".join(
        rf"p{{\dimexpr{share - 0.0005:.3f}\linewidth-2\tabcolsep}}" for share in shares
    )

    def row(cells: tuple[Line, ...]) -> str:
        return " & ".join(rf"\raggedright {_line(cell)}" for cell in cells) + r" \tabularnewline"

    return "\n".join(
        [
            rf"{{\small\begin{{longtable}}{{{columns}}}",
            rf"\toprule {row(tuple(map(Strong, table.header)))} \midrule \endhead",
            r"\bottomrule \endlastfoot",
            "\\addlinespace[3pt]\n".join(f"{row(cells)}\n" for cells in table.rows)
            # A longtable steps the counter even with no caption, and would renumber a paper's own.
            + r"\end{longtable}\addtocounter{table}{-1}}",
        ]
    )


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
                parts.append(rf"{escape(text)} (\S\ref{{verify:{anchor}}})")
            case str():
                parts.append(escape(span))
    return "".join(parts)


def _math(latex: str, *, display: bool) -> str:
    """TeX breaks a line between clauses or after an operator. A piece too wide for it is shrunk."""
    style = r"\displaystyle " if display else ""
    parts = []
    for pieces in clauses(latex):
        if all(width(piece) <= _SURELY_FITS for piece in pieces):
            parts.append(f"${style}{' '.join(pieces)}$")
        else:
            boxes = (
                rf"\verifyfit{{${style}{'{}' if index else ''}{piece}$}}"
                for index, piece in enumerate(pieces)
            )
            parts.append(r"\allowbreak".join(boxes))
    return " ".join(parts)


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
