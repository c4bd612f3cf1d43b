"""Recognise goals that only compare functions with themselves at several points.

"f is increasing", "f is quasiconcave" and "if f differs then g does" are all of this kind. Whether
the points meet such a goal depends only on their order, on which statements of one variable hold
at each, and on the sign of each function's change between them.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

from verify._core import build
from verify._core.shapes.goals import Goal, as_function
from verify._core.terms import (
    Add,
    And,
    Compare,
    Defined,
    Iff,
    Implies,
    Max,
    Min,
    Mul,
    Node,
    Not,
    Num,
    Or,
    Relation,
    Statement,
    Term,
    Var,
)
from verify._core.tree import children, free, substitute


@dataclass(frozen=True)
class Label:
    """A statement of one variable holds at a point."""

    index: int
    point: int


@dataclass(frozen=True)
class Order:
    """A function's values at two points are so related. `None` compares the points themselves."""

    relation: Relation
    function: int | None
    left: int
    right: int


@dataclass(frozen=True)
class Joined:
    connective: type[And | Or | Not | Implies | Iff]
    parts: tuple[Formula, ...]


Formula: TypeAlias = Label | Order | Joined


@dataclass(frozen=True, eq=False)
class Trend:
    """Functions and labels are written in `goal.point`. If `subtracted`, the goal takes differences
    of a function, which agree with comparisons only while it is finite."""

    goal: Goal
    functions: tuple[Term, ...]
    labels: tuple[Statement, ...]
    formula: Formula
    subtracted: bool


class _OtherShape(Exception):
    pass


@lru_cache(maxsize=1024)
def trend(goal: Goal, points: tuple[str, ...]) -> Trend | None:
    """The goal as a trend in some of its variables, with the others held fixed."""
    reader = _Reader(points, Var(goal.point))
    # Comparisons go first, so that a function is known by the time it is said to be defined.
    ordered = sorted(goal.conditions, key=lambda each: isinstance(each, Defined))
    try:
        formula = Joined(And, tuple(map(reader.formula, ordered)))
    except _OtherShape:
        return None
    functions, labels = tuple(reader.functions.values()), tuple(reader.labels.values())
    return Trend(goal, functions, labels, formula, reader.subtracted)


@dataclass
class _Reader:
    points: tuple[str, ...]
    argument: Var
    functions: dict[Node, Term] = field(default_factory=dict)
    labels: dict[Node, Statement] = field(default_factory=dict)
    subtracted: bool = False

    def formula(self, statement: Statement) -> Formula:
        names = self._points_in(statement)
        match statement:
            case Defined(term) if len(names) == 1 and as_function(term, *names) in self.functions:
                return self._same("==", term, term) or self._label(statement, names[0])
            case _ if len(names) < 2:
                return self._label(statement, names[0] if names else self.points[0])
            case And() | Or() | Not() | Implies() | Iff():
                parts = (part for part in children(statement) if isinstance(part, Statement))
                return Joined(type(statement), tuple(map(self.formula, parts)))
            case Compare(relation, left, right):
                return self._comparison(relation, left, right)
        raise _OtherShape

    def _points_in(self, node: Node) -> list[str]:
        return [name for name in self.points if name in free(node)]

    def _label(self, statement: Statement, name: str) -> Label:
        key = as_function(statement, name)
        self.labels.setdefault(key, substitute(statement, {name: self.argument}))
        return Label(list(self.labels).index(key), self.points.index(name))

    def _comparison(self, relation: Relation, left: Term, right: Term) -> Formula:
        if same := self._same(relation, left, right):
            return same
        for side, (own, other) in enumerate([(left, right), (right, left)]):
            if isinstance(own, Min | Max) and relation in ("<", "<="):
                pairs = [(each, other)[:: -1 if side else 1] for each in (own.left, own.right)]
                parts = tuple(self.formula(Compare(relation, *pair)) for pair in pairs)
                defined = (self.formula(Defined(each)) for each in (own.left, own.right))
                either = isinstance(own, Min) != bool(side)
                return Joined(And, (Joined(Or if either else And, parts), *defined))
        return self._difference(relation, build.sub(left, right))

    def _same(self, relation: Relation, left: Term, right: Term) -> Order | None:
        first, second = self._points_in(left), self._points_in(right)
        if len(first) != 1 or len(second) != 1:
            return None
        if (key := as_function(left, *first)) != as_function(right, *second):
            return None
        function = None
        if left != Var(first[0]):
            self.functions.setdefault(key, substitute(left, {first[0]: self.argument}))
            function = list(self.functions).index(key)
        return Order(relation, function, self.points.index(first[0]), self.points.index(second[0]))

    def _difference(self, relation: Relation, difference: Term) -> Order:
        """`f(t) - f(u)`, however its terms are spread over the two sides."""
        sums: dict[str, list[Term]] = {}
        for term in self._summands(difference):
            if len(names := self._points_in(term)) != 1:
                raise _OtherShape
            sums.setdefault(names[0], []).append(term)
        if len(sums) != 2:
            raise _OtherShape
        (first, ours), (second, theirs) = sums.items()
        if _multiples(ours, first) != _multiples([build.neg(each) for each in theirs], second):
            raise _OtherShape
        self.subtracted = True
        function = build.add(*ours)
        same = self._same(relation, function, substitute(function, {first: Var(second)}))
        assert same is not None
        return same

    def _summands(self, term: Term) -> Iterator[Term]:
        """Sums are opened, also inside a multiple. A factor that may be 0 would hide oo - oo."""
        match term:
            case Add(parts):
                for part in parts:
                    yield from self._summands(part)
            case Mul((Num(multiple) as factor, inner)) if multiple:
                yield from (build.mul(factor, each) for each in self._summands(inner))
            case _:
                yield term


def _multiples(terms: Sequence[Term], variable: str) -> dict[Node, Fraction]:
    found: dict[Node, Fraction] = {}
    for term in terms:
        match term:
            case Mul((Num(multiple), *rest)):
                key = as_function(build.mul(*rest), variable)
            case _:
                multiple, key = Fraction(1), as_function(term, variable)
        found[key] = found.get(key, Fraction(0)) + multiple
    return found
