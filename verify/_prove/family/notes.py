"""What a run has established, kept until it is known which parts the finished argument needs."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from textwrap import shorten
from typing import Self

import sympy as sp

from verify._core import build
from verify._core.claim import Claim
from verify._core.evidence import Step
from verify._core.printing import show
from verify._core.shapes.optima import optimum
from verify._core.terms import Compare, Defined, Forall, Inf, Node, Statement, Sup, Term, Var
from verify._core.tree import rewrite
from verify._semantics.budget import Unsupported
from verify._semantics.interpreter import Quantified
from verify._symbolic.arithmetic import is_finite
from verify._symbolic.bridge import Expr, Inexpressible
from verify._symbolic.domain import Domain
from verify._symbolic.facts import ANY, Fact, Signs
from verify._symbolic.interpreter import SymbolicInterpreter
from verify._symbolic.intervals import Beside, Between
from verify._symbolic.region import Knowledge, Region
from verify._symbolic.writing import condition, written

_LONGEST_FORMULA = 300
_MOST_TERMS = 40
_MOST_REASONS = 6
_LONGEST_SIDE = 110
_OPTIMA = {(True, 1): "argmax", (True, -1): "argmin", (False, 1): "maximum", (False, -1): "minimum"}
_WORDS = {-1: "negative", 0: "zero", 1: "positive"}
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
    """`doubts` are sets of facts that would break the claim, and that could not be ruled out.

    `lookout` is shown each sign that is about to be required, and may end the run.
    """

    notes: list[Note] = field(default_factory=list)
    doubts: list[list[Fact]] = field(default_factory=list)
    assumptions: set[str] = field(default_factory=set)
    lookout: Callable[[SymbolicInterpreter, Expr, Signs], None] | None = None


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
        if self.notebook.lookout:
            self.notebook.lookout(self, expr, allowed)
        try:
            return self.region.holds(expr, allowed)
        except Unsupported:
            self.notebook.doubts.append([*self.region.facts(), (expr, ANY - allowed)])
            raise

    def trial(self, statement: Statement, wanted: bool) -> bool:
        start, found = len(self.notebook.notes), False
        try:
            return (found := super().trial(statement, wanted))
        finally:
            if not found:
                del self.notebook.notes[start:]

    def quantified(self, statement: Quantified) -> bool:
        start = len(self.notebook.notes)
        try:
            return super().quantified(statement)
        except Unsupported:
            del self.notebook.notes[start:]
            raise

    def settle(self, outcomes: Iterable[bool | Unsupported], *, decisive: bool) -> bool:
        notes = self.notebook.notes

        def watched() -> Iterator[bool | Unsupported]:
            start = latest = len(notes)
            for each in outcomes:
                if each is decisive:
                    del notes[start:latest]
                yield each
                latest = len(notes)

        return super().settle(watched(), decisive=decisive)

    def signs_taken(self, statement: Compare) -> set[int]:
        taken = super().signs_taken(statement)
        if words := ", ".join(_WORDS[sign] for sign in sorted(taken)):
            gap = build.sub(statement.right, statement.left)
            self.note("intermediate values", gap, f" is continuous, and takes these signs: {words}")
        return taken

    def value(self, term: Term) -> Expr:
        return self.plain.value(term)


def sign_parts(expr: Expr, known: Knowledge) -> tuple[object, ...]:
    """An expression with its sign, and how that of each factor was found."""
    parts: list[object] = [expr, _against_zero(known.signs) if expr != 0 else ""]
    if known.changes:
        words = (_WORDS[sign] for sign in known.changes)
        parts.append(f", which is {' and then '.join(words)}")
    reasons = [each for each in dict.fromkeys(known.reasons) if not each[0].is_Symbol]
    for index, (factor, signs, reason) in enumerate(reasons):
        whole = len(known.reasons) == 1 and len(sp.Add.make_args(factor)) > 3
        if index == _MOST_REASONS:
            return (*parts, "; and so on")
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
            if isinstance(interval := intervals.get(value), Beside):
                point, side = interval.approach.point, interval.approach.side
                near = f"just {'above' if side > 0 else 'below'} {_formula(point)}"
                far = "large enough" if side < 0 else "low enough"
                yield f"{name} {near if is_finite(point) else far}"
            elif interval:
                lower, upper = (_formula(end) for end in (interval.lower, interval.upper))
                limits = f"{lower} < {name} < {upper}".removeprefix("-oo < ").removesuffix(" < oo")
                yield f"any {name}" if limits == name else limits
        elif name not in claim.model.values:
            yield f"{name} = {_formula(value)}"


def _text(part: object, claim: Claim) -> str:
    match part:
        case Compare(relation, left, right):
            return f"{_side(left, claim)} {relation} {_side(right, claim)}"
        case _ if isinstance(part, Node):
            return _side(part, claim)
    return part if isinstance(part, str) else _formula(part)


def _side(node: Node, claim: Claim) -> str:
    """With each optimum called by its name, and the end left off if it is long."""

    def named(each: Node) -> Node:
        if not (isinstance(each, Sup | Inf) and (shape := optimum(each))):
            return each
        name = _OPTIMA[shape.place, shape.direction]
        limits = (x for x in build.conjuncts(shape.limits) if not isinstance(x, Defined))
        over = show(Forall((shape.variable,), build.all_of(limits), build.TRUE), claim.labels)
        over = over.removeprefix("forall ").rpartition(":")[0]
        return Var(f"{name}({over}: {show(shape.objective, claim.labels)})")

    text = min((show(each, claim.labels) for each in (node, rewrite(node, named))), key=len)
    return shorten(text, _LONGEST_SIDE, placeholder=" ...")


def _formula(expr: Expr) -> str:
    terms = sum(len(total.args) for total in expr.atoms(sp.Add))
    try:
        text = show(written(expr)) if terms <= _MOST_TERMS or not is_finite(expr) else ""
    except Inexpressible:
        text = ""
    return text if 0 < len(text) <= _LONGEST_FORMULA else f"[a formula of {terms} terms]"
