"""The facts gathered so far, the terms that they mention, and the moves that are waiting.

Each move has a price, which is at least that of whatever prompted it, and the search makes the
cheap ones first. Each chosen point belongs to a *family*: the points that one move brought in, with
their descendants. The goal's own points belong to none. Facts that mix families are dear, which
keeps the number of facts linear in the number of people.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count

from verify._core.build import conjuncts
from verify._core.terms import (
    And,
    Apply,
    Call,
    Compare,
    Continuous,
    Cost,
    Derivative,
    Exists,
    Forall,
    If,
    Iff,
    Implies,
    Inf,
    Integral,
    Mean,
    Node,
    Not,
    Num,
    Or,
    Pow,
    Rate,
    Statement,
    Sup,
    Term,
    Var,
)
from verify._core.tree import binding, children
from verify._prove.kernel import rules
from verify._prove.kernel.checker import Use
from verify._prove.kernel.phrases import variables_in
from verify._prove.kernel.rules import Rule
from verify._prove.kernel.scope import MisuseError, Scope
from verify._prove.kernel.shapes import shape

Opaque = Cost | Apply | Rate | Mean | Integral | Derivative | Sup | Inf | Call | Pow


@dataclass(frozen=True)
class Fact:
    """A premise, or what a use of a rule gave."""

    statement: Statement
    use: Use | None = None


@dataclass(frozen=True)
class Sighting:
    """A term, or a statement that may be taken as true (`holds`) or as false.

    It is `wanted` if it comes from the claim, and not from a rule's own wording.
    """

    node: Node
    price: int
    holds: bool = True
    wanted: bool = False


@dataclass(frozen=True)
class Move:
    rule: Rule
    arguments: tuple[object, ...]
    wanted: bool = False


@dataclass
class Board:
    scope: Scope
    # Values that the parameters can take together, for guessing signs.
    sample: Mapping[str, Term]
    facts: list[Fact] = field(default_factory=list)
    # What the tactics have yet to look at.
    sightings: list[Sighting] = field(default_factory=list)
    # The price of each opaque term and each point, and the terms of each shape by their arguments.
    prices: dict[Term, int] = field(default_factory=dict)
    tables: dict[str, dict[tuple[Term, ...], Term]] = field(default_factory=dict)
    anchors: dict[Term, int] = field(default_factory=dict)
    family: dict[str, frozenset[str]] = field(default_factory=dict)
    # Pairs (a, b) for which a <= b goes without saying.
    order: set[tuple[Term, Term]] = field(default_factory=set)
    assumed: set[object] = field(default_factory=set)
    _made: dict[tuple[Rule, tuple[object, ...]], Use | None] = field(default_factory=dict)
    _seen: dict[tuple[object, bool, bool], int] = field(default_factory=dict)
    _waiting: list[tuple[int, int, Move | Callable[[], None]]] = field(default_factory=list)
    _serials: dict[Term, int] = field(default_factory=dict)
    _sequels: dict[object, list[Callable[[Var], None]]] = field(default_factory=dict)
    _tickets: Iterator[int] = field(default_factory=count)

    def assume(self, statement: Statement, price: int = 0) -> None:
        self.facts.append(Fact(statement))
        self.assumed.update(shape(part) for part in conjuncts(statement))
        self.scan(statement, price, wanted=True)

    def offer(self, price: int, rule: Rule, *arguments: object, wanted: bool = False) -> None:
        if (rule, arguments) not in self._made:
            move = Move(rule, arguments, wanted)
            heapq.heappush(self._waiting, (price, next(self._tickets), move))

    def defer(self, price: int, tactic: Callable[[], None]) -> None:
        """Run a tactic only if the search gets as far as this price."""
        heapq.heappush(self._waiting, (price, next(self._tickets), tactic))

    def upon(self, move: tuple[Rule, tuple[object, ...]], sequel: Callable[[Var], None]) -> None:
        """Run a tactic on the point that a move chooses, once it has."""
        if use := self._made.get(move):
            sequel(Var(use.points[0]))
        else:
            self._sequels.setdefault(move, []).append(sequel)

    def next_move(self, most: int) -> tuple[int, Move] | None:
        while self._waiting and self._waiting[0][0] <= most:
            price, _, move = heapq.heappop(self._waiting)
            if not isinstance(move, Move):
                move()
            elif (move.rule, move.arguments) not in self._made:
                return price, move
        return None

    def make(self, price: int, move: Move) -> Use | None:
        """Apply the rule, unless it doesn't cover these arguments."""
        key, before = (move.rule, move.arguments), len(self.scope.stages)
        try:
            statement = move.rule(self.scope, *move.arguments)
        except MisuseError:
            self._made[key] = None
            return None
        points = tuple(self.scope.stages)[before:]
        use = self._made[key] = Use(move.rule.__name__, move.arguments, points)
        self.facts.append(Fact(statement, use))
        if points:
            self._adopt(points, price, move)
            for sequel in self._sequels.pop(key, ()):
                sequel(Var(points[0]))
        if move.rule in (rules.instance, rules.witness) and isinstance(statement, Implies):
            statement = statement.consequence
        if move.rule is rules.witness:
            self._note_order(statement)
        if move.rule is rules.evaluated:
            self.assumed.update(shape(part) for part in conjuncts(statement))
        self.scan(statement, price, wanted=move.wanted)
        return use

    def _adopt(self, points: tuple[str, ...], price: int, move: Move) -> None:
        inherited = self.families(move.arguments)
        is_anchor = move.rule is rules.witness and move.wanted and not inherited and not price
        # A constant, such as a bound on the cost, may be used with anyone.
        is_constant = isinstance(move.arguments[0], Exists) and not variables_in(move.arguments)
        for name in points:
            self.prices[Var(name)] = price
            shared = is_anchor or is_constant
            self.family[name] = inherited or frozenset(() if shared else points[:1])
            if is_anchor:
                self.anchors[Var(name)] = price

    def _note_order(self, statement: Statement) -> None:
        for part in conjuncts(statement):
            if isinstance(part, Compare) and part.relation in ("<", "<="):
                below = [part.left, *(a for a, b in self.order if b == part.left)]
                above = [part.right, *(b for a, b in self.order if a == part.right)]
                if isinstance(part.left, Var) and isinstance(part.right, Var):
                    self.order.update((a, b) for a in below for b in above)

    def families(self, *things: object) -> frozenset[str]:
        names = variables_in(things)
        return frozenset[str]().union(*(self.family.get(name, ()) for name in names))

    def scan(self, node: Node, price: int, *, holds: bool = True, wanted: bool = False) -> None:
        if isinstance(node, Var | Num):
            return
        if isinstance(node, Term):
            holds = True
        is_binder = bool(binding(node)[0])
        key = shape(node) if is_binder else node, holds, wanted
        if self._seen.get(key, price + 1) <= price:
            return
        self._seen[key] = price
        match node:
            case Not(inner):
                self.scan(inner, price, holds=not holds, wanted=wanted)
            case And(parts) | Or(parts):
                for part in parts:
                    self.scan(part, price, holds=holds, wanted=wanted)
            case Implies(premise, consequence):
                self.scan(premise, price, holds=not holds, wanted=wanted)
                self.scan(consequence, price, holds=holds, wanted=wanted)
            case Iff() | If():
                for child in children(node):
                    for way in (True, False):
                        self.scan(child, price, holds=way, wanted=wanted)
            case _:
                for child in shape(node)[1] if is_binder else children(node):
                    self.scan(child, price, wanted=wanted)
                if isinstance(node, Compare | Forall | Exists | Continuous):
                    self.sightings.append(Sighting(node, price, holds, wanted))
                elif isinstance(node, Opaque):
                    self._record(node, price, wanted)

    def _record(self, term: Term, price: int, wanted: bool) -> None:
        key, arguments = shape(term)
        known = self.tables.setdefault(key, {}).setdefault(arguments, term)
        if price < self.prices.get(known, price + 1):
            self.prices[known] = price
            self.sightings.append(Sighting(known, price, wanted=wanted))

    def is_threshold(self, x: Term) -> bool:
        """Whether an argument of a mean is worth treating as a point of the span."""
        if isinstance(x, Num):
            return self.scope.model.span.lo < x.value < self.scope.model.span.hi
        is_parameter = isinstance(x, Var) and x.name in self.scope.parameters
        return not is_parameter and not isinstance(x, Mean | Cost | If)

    def serial(self, term: Term) -> int:
        return self._serials.setdefault(term, len(self._serials))

    def known(self, term: Term) -> Term:
        """The first term that differed from this one only in its bound variables' names."""
        key, arguments = shape(term)
        return self.tables.get(key, {}).get(arguments, term)
