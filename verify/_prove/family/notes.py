"""What a run has established, kept until it is known which parts the finished argument needs."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self

import sympy as sp

from verify._core import build
from verify._core.claim import Claim
from verify._core.definition_folding import fold
from verify._core.evidence import Name, Prose, Step
from verify._core.printing import show_prose
from verify._core.terms import Compare, Node, Relation, Statement, Term, Var
from verify._semantics.budget import Unsupported
from verify._semantics.interpreter import Quantified
from verify._symbolic.arithmetic import is_finite
from verify._symbolic.bridge import Expr, Inexpressible
from verify._symbolic.domain import Domain
from verify._symbolic.facts import ANY, Fact, Signs
from verify._symbolic.interpreter import SymbolicInterpreter
from verify._symbolic.intervals import LINEAR, Beside, Between
from verify._symbolic.region import Knowledge, Region
from verify._symbolic.rolle import DERIVATIVE
from verify._symbolic.writing import condition, written

_MOST_TERMS = 40
_WORDS = {-1: "negative", 0: "zero", 1: "positive"}
_SIGN_WORDS = {
    frozenset({-1}): "negative", frozenset({-1, 0}): "at most 0",
    frozenset({1}): "positive", frozenset({0, 1}): "at least 0",
}  # fmt: skip
# For a set of signs, the relation to 0, and whether 0 is on its left.
_SIGNS: Mapping[tuple[int, ...], tuple[Relation, bool]] = {
    (-1,): ("<", False), (-1, 0): ("<=", False), (0,): ("==", False),
    (0, 1): ("<=", True), (1,): ("<", True), (-1, 1): ("!=", False),
}  # fmt: skip


@dataclass(frozen=True)
class Related:
    """A comparison in a note, whose sides are trees or expressions."""

    relation: Relation
    left: object
    right: object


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
    parts: list[object] = [expr]
    if words := " and then ".join(_WORDS[x] for x in known.changes) or _SIGN_WORDS.get(known.signs):
        parts += [f", which is {words}"] * (not expr.is_number)
    reasons = [each for each in dict.fromkeys(known.reasons) if not each[2].startswith(LINEAR)]
    if reasons and reasons[0][0] in (expr, -expr):
        whole, _, reason = reasons.pop(0)
        parts.append(f" ({reason})")
        if whole != expr and reasons and reasons[0][2].startswith(DERIVATIVE):
            slope, signs, reason = reasons[0]
            reasons[0] = -slope, frozenset(-each for each in signs), reason
    for index, (factor, signs, reason) in enumerate(x for x in reasons if not x[0].is_Symbol):
        parts += ["; " if index else ". Here ", _against_zero(factor, signs), f" ({reason})"]
    return tuple(parts)


def _against_zero(expr: Expr, signs: Signs) -> object:
    match _SIGNS.get(tuple(sorted(signs))):
        case (relation, True):
            return Related(relation, build.ZERO, expr)
        case (relation, _):
            return Related(relation, expr, build.ZERO)
    return expr


def steps_of(notes: Sequence[Note], claim: Claim) -> Iterator[Step]:
    """One for each distinct note, but none for a region that was then divided and done again."""
    levels = [level for note in notes for level in note.region.levels()]
    divided = {id(region) for level in levels for region in list(level.widening())[1:]}
    kept = (note for note in notes if not any(id(r) in divided for r in note.region.levels()))
    yield from dict.fromkeys(_step(note, claim) for note in kept)


def _step(note: Note, claim: Claim) -> Step:
    text = (*(_printable(part, claim) for part in note.parts), ".")
    return Step(note.rule, text, case=tuple(_conditions(note, claim)))


def _conditions(note: Note, claim: Claim) -> Iterator[Prose]:
    levels = list(note.region.levels())
    if isinstance(domain := levels[-1], Domain):
        for fact, signs in domain.facts():
            if fact.free_symbols:
                yield (condition(domain, fact, signs),)
    intervals = {level.x: level for level in levels if isinstance(level, Between)}
    for name, value in note.names.items():
        x = Var(name)
        if value.is_Symbol and value.name == name:
            if isinstance(interval := intervals.get(value), Beside):
                point, side = interval.approach.point, interval.approach.side
                near = (f" just {'above' if side > 0 else 'below'} ", _formula(point))
                far = " large enough" if side < 0 else " low enough"
                yield (x, *near) if is_finite(point) else (x, far)
            elif interval:
                yield _between(interval.lower, x, interval.upper)
        elif name not in claim.model.values:
            at = _formula(value)
            yield (x, " = ", at) if isinstance(at, str) else (Compare("==", x, at),)


def _between(lower: Expr, x: Var, upper: Expr) -> Prose:
    start, end = _formula(lower), _formula(upper)
    if isinstance(start, str) or isinstance(end, str):
        return (x, " between ", start, " and ", end)
    links = ((lower, Compare("<", start, x)), (upper, Compare("<", x, end)))
    limits = build.all_of(link for at, link in links if is_finite(at))
    return ("any ", x) if limits == build.TRUE else (limits,)


def _printable(part: object, claim: Claim) -> str | Name | Node:
    if isinstance(part, Related):
        left, right = _printable(part.left, claim), _printable(part.right, claim)
        if isinstance(left, Term) and isinstance(right, Term):
            return Compare(part.relation, left, right)
        return show_prose((left, f" {part.relation} ", right))
    if isinstance(part, Node):
        return fold(part, claim.labels)
    return part if isinstance(part, str | Name) else _formula(part)


def _formula(expr: Expr) -> Term | str:
    terms = sum(len(total.args) for total in expr.atoms(sp.Add))
    with suppress(Inexpressible):
        if terms <= _MOST_TERMS or not is_finite(expr):
            return written(expr)
    return f"[a formula of {terms} terms]"
