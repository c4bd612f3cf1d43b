"""Any text as ASCII that pdflatex prints as text, whichever font encoding the paper uses."""

import re
import unicodedata

from verify._core.notation import symbol
from verify._report.typeset.inline import printable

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
    """A character that pdflatex has no glyph for is shown by its code point."""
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
