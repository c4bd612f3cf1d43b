"""Numbers, assignments and sets as typeset pieces of sentences."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

from verify._core.evidence import Interval, NoValue, Value
from verify._core.notation import BREAK, symbol, width
from verify._core.terms import Term
from verify._report.document.markup import Block, Formula, Paragraph
from verify._report.numbers import approximate, formula
from verify._report.typeset import core
from verify._report.typeset.inline import Code, Line, Math, joined

_INLINE_WIDTH = 48
_EXACT_WIDTH = 40


def introduced(words: Line, latex: str) -> list[Block]:
    """Words and then a formula, which gets a line of its own if it is tall or long."""
    if width(latex) > _INLINE_WIDTH or any(x in latex for x in (r"\frac", r"\int", r"\begin")):
        return [Paragraph(words), Formula(latex)]
    return [Paragraph((words, " ", Math(latex)))]


def names(each: Iterable[str]) -> Line:
    return joined(map(Code, each), last=" and ")


def assignments(values: Mapping[str, Term]) -> Line:
    equations = (Math(f"{symbol(name)} = {core.latex(term)}") for name, term in values.items())
    return joined(equations, last=" and ")


def equals(found: Value | NoValue, digits: int) -> str:
    """What follows a term to give its value. No digit is shown that isn't certain."""
    if isinstance(found, NoValue):
        return r"\text{ is undefined}"
    rough = approximate(found, digits)
    near = rf"\in {rough}" if rough.startswith("[") else rf"\approx {rough}"
    if rough.endswith("oo"):
        return f"= {rough}".replace("oo", r"\infty")
    if (exact := _exact(found)) is None:
        return BREAK + near.replace("oo", r"\infty")
    if exact == rough or rough.startswith("["):
        return f"{BREAK}= {exact}"
    is_whole = found.lower == found.upper == Fraction(rough)
    return f"{BREAK}= {exact} {BREAK}" + (f"= {rough}" if is_whole else near)


def _exact(found: Value) -> str | None:
    """The exact value, if it is short."""
    if (exact := formula(found)) is None:
        return None
    latex = core.latex(exact)
    return latex if width(latex) <= _EXACT_WIDTH else None


def union(intervals: Sequence[Interval]) -> str:
    return rf"{BREAK}\cup ".join(map(_interval, intervals)) or r"\emptyset"


def _end(end: Value) -> str:
    rough = approximate(end, 6)
    return _exact(end) or (
        rough.replace("oo", r"\infty") if "oo" in rough else rf"{{\approx}}{rough}"
    )


def _interval(interval: Interval) -> str:
    lower, upper = _end(interval.lower), _end(interval.upper)
    if interval.lower == interval.upper:
        return rf"\{{{lower}\}}"
    return f"{'(['[interval.lower_closed]}{lower}, {upper}{')]'[interval.upper_closed]}"
