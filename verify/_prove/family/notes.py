"""What a run has established, kept until it is known which parts the finished argument needs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import sympy as sp

from verify._core.claim import Claim
from verify._core.evidence import Step
from verify._core.printing import show
from verify._core.terms import Node, Term
from verify._semantics.budget import Unsupported
from verify._symbolic.arithmetic import is_finite
from verify._symbolic.bridge import Expr, Inexpressible
from verify._symbolic.domain import Domain
from verify._symbolic.interpreter import SymbolicInterpreter
from verify._symbolic.intervals import Between
from verify._symbolic.region import ANY, Fact, Knowledge, Region, Signs
from verify._symbolic.writing import condition, written

_LONGEST_FORMULA = 300
_MOST_TERMS = 40
_SIGNS = {(-1,): "<", (-1, 0): "<=", (0,): "=", (0, 1): ">=", (1,): ">", (-1, 1): "!="}


@dataclass(frozen=True)
class Note:
    """A sentence that is true in a region. Its `parts` are words, trees and expressions."""

    rule: str
    region: Region
    names: Mapping[str, Expr]
    parts: tuple[object, ...]


@dataclass
class Notebook:
    """`doubts` are sets of facts that would break the claim, and that could not be ruled out."""

    notes: list[Note] = field(default_factory=list)
    doubts: list[list[Fact]] = field(default_factory=list)
    assumptions: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class NoteTaker(SymbolicInterpreter):
    """An interpreter that records what it establishes in its region."""

    notebook: Notebook

    @classmethod
    def on(cls, scope: SymbolicInterpreter, notebook: Notebook) -> Self:
        return cls(scope.region, scope.model, scope.parameters, scope.names, notebook)

    @property
    def plain(self) -> SymbolicInterpreter:
        """The same scope, for work that the reader needn't see."""
        return SymbolicInterpreter(self.region, self.model, self.parameters, self.names)

    def note(self, rule: str, *parts: object) -> None:
        self.notebook.notes.append(Note(rule, self.region, self.names, parts))

    def require(self, expr: Expr, allowed: Signs) -> bool:
        """Whether the sign is an allowed one. If that isn't known, it is a place to look."""
        try:
            return self.region.holds(expr, allowed)
        except Unsupported:
            self.notebook.doubts.append([*self.region.facts(), (expr, ANY - allowed)])
            raise

    def value(self, term: Term) -> Expr:
        return self.plain.value(term)


def sign_parts(expr: Expr, known: Knowledge) -> tuple[object, ...]:
    """An expression with its sign, and how that of each factor was found."""
    parts: list[object] = [expr, _against_zero(known.signs) if expr != 0 else ""]
    if known.changes:
        words = ("positive" if sign > 0 else "negative" for sign in known.changes)
        parts.append(f", which is {' and then '.join(words)}")
    reasons = [each for each in dict.fromkeys(known.reasons) if not each[0].is_Symbol]
    for index, (factor, signs, reason) in enumerate(reasons):
        whole = len(known.reasons) == 1 and len(sp.Add.make_args(factor)) > 3
        subject = ["the main factor"] if whole else [factor]
        parts += ["; " if index else ". Here ", *subject, f"{_against_zero(signs)} ({reason})"]
    return tuple(parts)


def _against_zero(signs: Signs) -> str:
    relation = _SIGNS.get(tuple(sorted(signs)))
    return f" {relation} 0" if relation else ""


def steps_of(notes: Sequence[Note], claim: Claim) -> Iterator[Step]:
    """One for each distinct note, but none for a region that was then divided and done again."""
    levels = [level for note in notes for level in note.region.levels()]
    divided = {id(region) for level in levels for region in list(level.widening())[1:]}
    kept = (note for note in notes if not any(id(r) in divided for r in note.region.levels()))
    for rule, text in dict.fromkeys((note.rule, _sentence(note, claim)) for note in kept):
        yield Step(rule, text)


def _sentence(note: Note, claim: Claim) -> str:
    text = "".join(_text(part, claim) for part in note.parts)
    where = ", ".join(_conditions(note, claim))
    return f"For {where}: {text}." if where else f"{text}."


def _conditions(note: Note, claim: Claim) -> Iterator[str]:
    levels = list(note.region.levels())
    if isinstance(domain := levels[-1], Domain):
        for fact, signs in domain.facts():
            if fact.free_symbols:
                yield show(condition(domain, fact, signs))
    intervals = {level.x: level for level in levels if isinstance(level, Between)}
    for name, value in note.names.items():
        if value.is_Symbol and value.name == name:
            if interval := intervals.get(value):
                lower, upper = (_formula(end) for end in (interval.lower, interval.upper))
                yield f"{lower} < {name} < {upper}".removeprefix("-oo < ").removesuffix(" < oo")
        elif name not in claim.model.values:
            yield f"{name} = {_formula(value)}"


def _text(part: object, claim: Claim) -> str:
    if isinstance(part, Node):
        return show(part, claim.labels)
    return part if isinstance(part, str) else _formula(part)


def _formula(expr: Expr) -> str:
    terms = sum(len(total.args) for total in expr.atoms(sp.Add))
    try:
        text = show(written(expr)) if terms <= _MOST_TERMS or not is_finite(expr) else ""
    except Inexpressible:
        text = ""
    return text if 0 < len(text) <= _LONGEST_FORMULA else f"[a formula of {terms} terms]"
