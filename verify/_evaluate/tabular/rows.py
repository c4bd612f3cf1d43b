"""A model whose people come from tables, with its rows as arrays."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import pairwise
from math import lcm
from typing import Any, TypeAlias, TypeVar

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from verify._core import build, terms
from verify._core.evidence import Decision, Holds, NoValue, Undecided, Value
from verify._core.model import Model, Table
from verify._core.terms import Cost, Forall, Mean, Node, Num, Statement, Term, Var
from verify._core.tree import children, free, substitute
from verify._evaluate.exact.measures import by_outcome
from verify._semantics.budget import Unsupported

R = TypeVar("R")
Integers: TypeAlias = NDArray[Any]
"""Python's integers, which can't overflow."""
K, U = Var("@k"), Var("@u")
"""A second score and a second threshold, under names that no claim can have."""


@dataclass(frozen=True, eq=False)
class Rows:
    """The scores of all the tables in rising order, and each law's weights and positives there."""

    tops: list[int]
    scale: int
    weights: dict[str, Integers]
    positives: dict[str, Integers]

    @cached_property
    def scores(self) -> list[fmpq]:
        return [fmpq(top, self.scale) for top in self.tops]

    @cached_property
    def floats(self) -> NDArray[np.float64]:
        return np.array([top / self.scale for top in self.tops])

    def score(self, row: int) -> Num:
        return build.num(self.tops[row], self.scale)

    def counts(self, node: Mean) -> Integers:
        """The weights by which a mean is taken."""
        counts = (self.positives if node.positives else self.weights)[node.law]
        if not counts.any():
            raise Unsupported
        return counts

    def by_outcome(self, node: Mean) -> list[tuple[Term, Integers]]:
        """Bodies in l, each with weights. One that is affine in the rate is taken at 0 and at 1."""
        body, counts = substitute(node.body, {node.variable: build.L}), self.counts(node)
        if node.positives or not (bodies := by_outcome(Mean(node.law, False, "l", body))):
            return [(body, counts)]
        ones = self.positives[node.law]
        return [(bodies[0], counts - ones), (bodies[1], ones)]


@lru_cache(maxsize=2)
def _rows(tables: tuple[tuple[str, Table], ...]) -> Rows:
    scale = lcm(*(table.scale for _, table in tables))
    own = {law: [top * (scale // each.scale) for top in each.scores] for law, each in tables}
    tops = sorted(set[int]().union(*own.values()))
    row_of = {top: row for row, top in enumerate(tops)}
    weights, positives = ({law: np.zeros(len(tops), object) for law in own} for _ in range(2))
    for law, table in tables:
        rows = [row_of[top] for top in own[law]]
        weights[law][rows] = np.array(table.weights, object)
        positives[law][rows] = np.array(table.positives, object)
    return Rows(tops, scale, weights, positives)


@dataclass(eq=False)
class Sample:
    """A model, the evaluator's two functions, and their answers about its costs and constants."""

    model: Model
    decide: Callable[[Statement, Model], Decision]
    evaluate: Callable[..., Value | NoValue | Undecided]
    _results: dict[Hashable, Any] = field(default_factory=dict)

    @cached_property
    def tables(self) -> tuple[tuple[str, Table], ...]:
        laws = ((name, each.law) for name, each in self.model.populations.items())
        return tuple((name, law) for name, law in laws if isinstance(law, Table))

    @property
    def rows(self) -> Rows:
        return _rows(self.tables)

    @property
    def span(self) -> tuple[Num, Num]:
        lo, hi = self.model.span.window
        return Num(lo), Num(hi)

    def remembered(self, key: Hashable, compute: Callable[[], R]) -> R:
        if key not in self._results:
            self._results[key] = compute()
        result: R = self._results[key]
        return result

    def variables(self, node: Node) -> frozenset[str]:
        return free(node).difference(self.model.values)

    def truth(self, statement: Statement) -> bool:
        if isinstance(found := self.decide(statement, self.model), Undecided):
            raise Unsupported
        return isinstance(found, Holds)

    def always(self, chains: str, statement: Statement) -> bool:
        """Whether it is shown for all points of the span that are ordered as in `t, @k < l`."""
        (lo, hi), names, limits = self.span, list[str](), list[Statement]()
        for words in map(str.split, chains.split(",")):
            names += words[::2]
            points: list[Term] = [lo, *map(Var, words[::2]), hi]
            for sign, pair in zip(["<=", *words[1::2], "<="], pairwise(points), strict=True):
                limits.append(build.compare("<" if sign == "<" else "<=", *pair))
        claim = Forall(tuple(names), build.all_of(limits), statement)
        return isinstance(self.decide(claim, self.model), Holds)

    def value(self, term: Term, digits: int = 40) -> Value:
        """The value of a constant, which must be finite."""
        found = self.remembered(
            (Value, term, digits), lambda: self.evaluate(term, self.model, digits=digits)
        )
        if not isinstance(found, Value) or float in (type(found.lower), type(found.upper)):
            raise Unsupported
        return found

    def rational(self, term: Term) -> Fraction:
        if isinstance(term, Num):
            return term.value
        if self.variables(term) or (found := self.value(term)).lower != found.upper:
            raise Unsupported
        return Fraction(found.lower)

    def is_transcendental(self, node: Node) -> bool:
        return any(
            isinstance(part, terms.Pi)
            or (isinstance(part, terms.Call) and part.function != "abs")
            or (isinstance(part, terms.Pow) and not isinstance(part.exponent, Num))
            for part in self._parts(node, (Term, Statement))
        )

    def has_no_moments(self, node: Mean) -> bool:
        """Whether a mean must be summed row by row, since a law's moments don't give it."""
        return self.is_transcendental(node) or any(
            (isinstance(part, terms.Pow) and not _is_natural(part.exponent) and free(part.base))
            or (isinstance(part, terms.Div) and free(part.bottom))
            for part in self._parts(node, (Term,))
        )

    def _parts(self, node: Node, kinds: tuple[Any, ...]) -> Iterator[Node]:
        """Subtrees of some kinds, through costs and functions, with the parameters written in."""
        node = substitute(node, self.model.values)
        yield node
        formula = None
        if isinstance(node, Cost):
            formula = self.model.costs[node.owner]
        elif isinstance(node, terms.Apply):
            formula = self.model.functions[node.name].body
        for part in (*children(node), formula):
            if part is not None and isinstance(part, kinds):
                yield from self._parts(part, kinds)


def _is_natural(term: Term) -> bool:
    return isinstance(term, Num) and term.value.denominator == 1 and term.value >= 0
