"""How each construct looks in LaTeX, shared by written statements, lowered trees and derivations.

A formula says where its lines may break: best at a `CLAUSE`, else at a `BREAK`. Neither is ever
inside a group, so each piece between them is a formula of its own.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from fractions import Fraction

from verify._core.functions import FUNCTIONS
from verify._core.names import in_ascii

BREAK = r"\allowbreak "
CLAUSE = r"\allowbreak\; "

Level = IntEnum("Level", "LOOSE IFF IMPLIES OR AND NOT COMPARE SUM PRODUCT POWER ATOM")

RELATIONS = {"<": "<", "<=": r"\leq", ">": ">", ">=": r"\geq", "==": "=", "!=": r"\neq"}

_CONNECTIVES = {
    Level.IFF: r"\Leftrightarrow",
    Level.IMPLIES: r"\Rightarrow",
    Level.OR: r"\vee",
    Level.AND: r"\wedge",
}
_GREEK = frozenset(
    {
        "alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa",
        "lambda", "mu", "nu", "xi", "pi", "rho", "sigma", "tau", "upsilon", "phi", "chi", "psi",
        "omega", "Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Phi", "Psi", "Omega",
    }
)  # fmt: skip
_MEAN = re.compile(r"(E|P|Var|Cov)(?:_(pos|neg))?(?:_(\w+))?")
# A formula of up to this many characters is kept on one line.
_SHORT = 20


@dataclass(frozen=True)
class Tex:
    """LaTeX, and how tightly its outermost operator binds."""

    latex: str
    level: Level = Level.ATOM

    def within(self, level: Level) -> str:
        return self.latex if self.level >= level else fenced(self.latex)


def unbroken(latex: str) -> str:
    return latex.replace(CLAUSE, r"\; ").replace(BREAK, " ")


def in_text(latex: str) -> str:
    """The formula with brackets that suit a line of text, where fractions are small."""
    return latex.replace(r"\bigg", r"\big")


def clauses(latex: str) -> list[list[str]]:
    """The pieces of each clause."""
    return [clause.split(BREAK) for clause in latex.split(CLAUSE)]


def width(latex: str) -> int:
    """Roughly how many characters wide a formula is. It only steers line breaks."""
    rows = unbroken(latex).split("\\\\")
    bare = (re.sub(r"\\(?:begin|end)\{\w+\}|\\(?:left|right|math|text)\w*", "", r) for r in rows)
    return max(len(re.sub(r"[{}^_ ]", "", re.sub(r"\\[A-Za-z]+", "x", row))) for row in bare)


def _whole_if_short(latex: str) -> str:
    return latex if width(latex) > _SHORT else unbroken(latex)


def fenced(latex: str, left: str = "(", right: str = ")") -> str:
    if r"\begin" in latex:
        return rf"\left{left} {unbroken(latex)} \right{right}"
    if r"\frac" in latex or r"\int" in latex:
        return rf"\biggl{left} {latex} \biggr{right}"
    return f"{left}{latex}{right}"


def symbol(name: str) -> str:
    """`tau_star_a` is a starred tau with a subscript, and `base_rate` is upright words."""
    name = name if name == "ln" else in_ascii(name)
    name = re.sub(r"^(\w+)\.(\w+)$", r"\2_\1", name)  # a group's unknown rate is `a.rate`
    head, *tail = re.sub(r"^([A-Za-z])(\d+)$", r"\1_\2", name).split("_")
    if (len(head) == 1 or head in _GREEK) and all(tail):
        scripts = ",".join(_word(part) for part in tail if part != "star")
        star = "^{*}" if "star" in tail else ""
        return _word(head) + star + (f"_{{{scripts}}}" if scripts else "")
    if of_group := re.fullmatch(r"(base_rate|share)_(\w+)", name) or re.fullmatch(
        r"([^_].*)_([ab])", name
    ):
        return f"{_word(of_group[1])}_{{{_word(of_group[2])}}}"
    return _word(name)


def _word(text: str) -> str:
    greek = re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(text[0], ""))
    if greek and len(text) == 1:
        spelled = greek[2].lower().replace("lamda", "lambda")
        text = spelled if greek[1] == "SMALL" else spelled.title()
    if text == "eps":
        return r"\varepsilon "
    if text in _GREEK:
        return f"\\{text} "
    if re.fullmatch(r"[A-Za-z]|[0-9]+", text):
        return text
    safe = re.sub(r"[^A-Za-z0-9_]", lambda other: f"U{ord(other[0]):04X}", text)
    return r"\mathrm{" + safe.replace("_", r"\_") + "}"


def name(text: str, primes: int = 0) -> Tex:
    latex = r"\infty " if text == "oo" else symbol(text)
    if not primes:
        return Tex(latex, Level.POWER if "^" in latex else Level.ATOM)
    return Tex((f"{{{latex}}}" if "^" in latex else latex) + "'" * primes, Level.POWER)


def number(value: Fraction) -> Tex:
    if value < 0:
        return negative(number(-value))
    if value.denominator == 1:
        return Tex(str(value))
    return Tex(rf"\tfrac{{{value.numerator}}}{{{value.denominator}}}", Level.POWER)


def negative(term: Tex) -> Tex:
    return Tex(f"-{term.within(Level.PRODUCT)}", Level.SUM)


def total(first: Tex, rest: Iterable[tuple[str, Tex]]) -> Tex:
    """A sum, where each later term comes with its sign."""
    parts = [first.within(Level.SUM)]
    for sign, term in rest:
        loose = sign == "+" and not term.latex.startswith("-")
        parts.append(f"{sign} {term.within(Level.SUM if loose else Level.PRODUCT)}")
    return Tex(_whole_if_short(BREAK.join(parts)), Level.SUM)


def product(factors: Sequence[Tex]) -> Tex:
    first, *rest = (factor.within(Level.PRODUCT) for factor in factors)
    for factor in rest:
        # Side by side, 2 and 3 would read as 23, and 2 and a half as a mixed number.
        first += (r" \cdot " if re.match(r"[\d.]|\\t?frac", factor) else r"\,") + factor
    return Tex(first, Level.PRODUCT)


def quotient(top: Tex, bottom: Tex) -> Tex:
    small = "t" if top.latex.isdigit() and bottom.latex.isdigit() else ""
    return Tex(rf"\{small}frac{{{unbroken(top.latex)}}}{{{unbroken(bottom.latex)}}}", Level.POWER)


def power(base: Tex, exponent: Tex) -> Tex:
    raised = re.sub(r"^\\tfrac\{(\d+)\}\{(\d+)\}$", r"\1/\2", unbroken(exponent.latex))
    return Tex(f"{base.within(Level.ATOM)}^{{{raised}}}", Level.POWER)


def call(function: str, arguments: Sequence[Tex], primes: int = 0) -> Tex:
    inside = ", ".join(each.latex for each in arguments)
    match function:
        case _ if not arguments:
            return name(function, primes)
        case "sqrt" if not primes:
            return Tex(rf"\sqrt{{{unbroken(inside)}}}", Level.POWER)
        case "abs" if not primes:
            return Tex(rf"\left\lvert {unbroken(inside)} \right\rvert ")
        case "min" | "max":
            return applied(f"\\{function}" + "'" * primes, arguments)
        case _ if function in FUNCTIONS and (head := FUNCTIONS[function].latex):
            return applied(head + "'" * primes, arguments)
    return applied(name(function, primes).latex, arguments)


def applied(head: str, arguments: Sequence[Tex]) -> Tex:
    inside = ", ".join(each.latex for each in arguments)
    return Tex(head + fenced(_whole_if_short(inside)))


def is_mean(function: str) -> bool:
    return _MEAN.fullmatch(function) is not None


def mean(function: str, body: Tex, over: str = "") -> Tex:
    """`E`, `P` or a form of either, such as `E_pos_a`. `over` names the person's likelihood."""
    found = _MEAN.fullmatch(function)
    assert found, function
    letter, outcome, group = found.groups()
    above = {"pos": "^{+}", "neg": "^{-}", None: ""}[outcome]
    below = ",".join(filter(None, [group and _word(group), over and symbol(over)]))
    head = rf"\{'mathrm' if letter[1:] else 'mathbb'}{{{letter}}}{above}" + (
        f"_{{{below}}}" if below else ""
    )
    return Tex(head + fenced(_whole_if_short(body.latex), "[", "]"))


def conditioned(arguments: Sequence[Tex], given: Tex | None) -> Tex:
    """What stands inside a mean's brackets."""
    return Tex(
        ", ".join(each.latex for each in arguments) + (rf" \mid {given.latex}" if given else "")
    )


def series(below: Sequence[Tex], above: Tex | None, body: Tex) -> Tex:
    ends = f"_{{{', '.join(each.latex for each in below)}}}" + (
        f"^{{{above.latex}}}" if above else ""
    )
    return Tex(rf"\sum{unbroken(ends)} {body.within(Level.PRODUCT)}", Level.SUM)


def cases(rows: Sequence[tuple[Tex, Tex]], otherwise: Tex) -> Tex:
    """Values with their tests. One that is 1 or else 0 is the test's indicator."""
    if [value.latex for value, _ in rows] == ["1"] and otherwise.latex == "0":
        return Tex(r"\mathbf{1}" + fenced(rows[0][1].latex, "[", "]"))
    lines = [rf"{value.latex} & \text{{if }} {test.latex}" for value, test in rows]
    body = r" \\ ".join([*lines, rf"{otherwise.latex} & \text{{otherwise}}"])
    return Tex(rf"\begin{{cases}} {unbroken(body)} \end{{cases}}", Level.COMPARE)


def integral(body: Tex, variable: str, lower: Tex, upper: Tex) -> Tex:
    ends = unbroken(f"_{{{lower.latex}}}^{{{upper.latex}}}")
    return Tex(
        rf"\int{ends} {body.within(Level.PRODUCT)}\,\mathrm{{d}}{symbol(variable)}", Level.PRODUCT
    )


def derivative(body: Tex, variable: str, at: Tex | None = None) -> Tex:
    operator = rf"\frac{{\partial}}{{\partial {symbol(variable)}}}"
    latex = f"{operator} {body.within(Level.POWER)}"
    if at is None:
        return Tex(latex, Level.SUM)
    place = f"{symbol(variable)} = {at.latex}"
    return Tex(unbroken(rf"\left. {latex} \right\rvert_{{{place}}}"), Level.POWER)


def bound(kind: str, ranges: Sequence[Tex], condition: Tex | None) -> Tex:
    """The `sup` or `inf` of the values in a range that meet a condition."""
    inside = ", ".join(each.latex for each in ranges)
    inside += rf"\,{{:}}{CLAUSE}{condition.latex}" if condition else ""
    return Tex(f"\\{kind} " + fenced(inside, r"\{", r"\}"), Level.PRODUCT)


def extremum(kind: str, ranges: Sequence[Tex], body: Tex) -> Tex:
    """The `max`, `min`, `argmax` or `argmin` of a term over a range."""
    below = unbroken(", ".join(each.latex for each in ranges))
    head = kind.replace("arg", "arg\\")
    return Tex(rf"\{head}_{{{below}}} {body.within(Level.POWER)}", Level.SUM)


def chain(first: Tex, rest: Iterable[tuple[str, Tex]]) -> Tex:
    """Comparisons in a row. A short chain, such as a range, stays on one line."""
    links = (f"{RELATIONS[relation]} {term.within(Level.COMPARE)}" for relation, term in rest)
    latex = BREAK.join([first.within(Level.COMPARE), *links])
    return Tex(_whole_if_short(latex), Level.COMPARE)


def connected(level: Level, parts: Sequence[Tex]) -> Tex:
    """Statements joined by the connective of that level."""
    joint = rf" \;{_CONNECTIVES[level]}{{}}{CLAUSE}"
    return Tex(joint.join(part.within(Level(level + 1)) for part in parts), level)


def negation(statement: Tex) -> Tex:
    return Tex(rf"\neg {statement.within(Level.ATOM)}", Level.NOT)


def quantified(kind: str, ranges: Sequence[Tex], body: Tex) -> Tex:
    head = f",{CLAUSE}".join(each.latex for each in ranges)
    return Tex(rf"\{kind}\, {head}\,{{:}}{CLAUSE}{body.latex}", Level.LOOSE)
