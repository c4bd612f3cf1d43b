"""The state of a saturation: the facts so far, their terms, and the inferences that are waiting.

Each inference has a depth, which is at least that of the trigger that prompted it, and the search
deepens step by step. Each chosen point has a *lineage*: the points that one inference brought in,
with their descendants. The goal's own points have none. A fact that mixes lineages counts as
deeper, which keeps the number of facts linear in the number of typical points.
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
    Pi,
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
from verify._prove.kernel.context import Context, MisuseError
from verify._prove.kernel.notation import Law, variables_in
from verify._prove.kernel.rules import Rule
from verify._prove.kernel.skeletons import skeleton

Opaque = Cost | Apply | Rate | Mean | Integral | Derivative | Sup | Inf | Call | Pow | Pi


@dataclass(frozen=True)
class Fact:
    """A premise, or what a use of a rule gave."""

    statement: Statement
    use: Use | None = None


@dataclass(frozen=True)
class Trigger:
    """A term, or a statement that may be taken as true (`holds`) or as false.

    It is `wanted` if it comes from the claim, and not from a rule's own wording.
    """

    node: Node
    depth: int
    holds: bool = True
    wanted: bool = False


@dataclass(frozen=True)
class Inference:
    rule: Rule
    arguments: tuple[object, ...]
    wanted: bool = False


@dataclass
class Saturation:
    context: Context
    # Values that the parameters can take together, for guessing signs.
    sample: Mapping[str, Term]
    facts: list[Fact] = field(default_factory=list)
    # What the tactics have yet to look at.
    triggers: list[Trigger] = field(default_factory=list)
    # The depth of each opaque term and each point, and the terms of each shape by their arguments.
    depths: dict[Term, int] = field(default_factory=dict)
    tables: dict[str, dict[tuple[Term, ...], Term]] = field(default_factory=dict)
    anchors: dict[Term, int] = field(default_factory=dict)
    lineage: dict[str, frozenset[str]] = field(default_factory=dict)
    # Pairs (a, b) for which a <= b goes without saying.
    order: set[tuple[Term, Term]] = field(default_factory=set)
    assumed: set[object] = field(default_factory=set)
    _made: dict[tuple[Rule, tuple[object, ...]], Use | None] = field(default_factory=dict)
    atomless: list[Law] = field(default_factory=list)
    _seen: dict[tuple[object, bool, bool], int] = field(default_factory=dict)
    _waiting: list[tuple[int, int, Inference | Callable[[], None]]] = field(default_factory=list)
    _serials: dict[Term, int] = field(default_factory=dict)
    _sequels: dict[object, list[Callable[..., None]]] = field(default_factory=dict)
    _tickets: Iterator[int] = field(default_factory=count)

    def __post_init__(self) -> None:
        for name in self.context.stages:
            self.depths[Var(name)] = self.anchors[Var(name)] = 0
            self.lineage[name] = frozenset()

    def assume(self, statement: Statement, depth: int = 0) -> None:
        self.facts.append(Fact(statement))
        self.assumed.update(skeleton(part) for part in conjuncts(statement))
        self.scan(statement, depth, wanted=True)

    def offer(self, depth: int, rule: Rule, *arguments: object, wanted: bool = False) -> None:
        if (rule, arguments) not in self._made:
            inference = Inference(rule, arguments, wanted)
            heapq.heappush(self._waiting, (depth, next(self._tickets), inference))

    def defer(self, depth: int, tactic: Callable[[], None]) -> None:
        """Run a tactic only if the search gets as far as this depth."""
        heapq.heappush(self._waiting, (depth, next(self._tickets), tactic))

    def upon(self, inference: tuple[Rule, tuple[object, ...]], sequel: Callable[..., None]) -> None:
        """Run a tactic on the points that an inference chooses, once it has."""
        if use := self._made.get(inference):
            sequel(*map(Var, use.points))
        else:
            self._sequels.setdefault(inference, []).append(sequel)

    def next_inference(self, most: int) -> tuple[int, Inference] | None:
        while self._waiting and self._waiting[0][0] <= most:
            depth, _, inference = heapq.heappop(self._waiting)
            if not isinstance(inference, Inference):
                inference()
            elif (inference.rule, inference.arguments) not in self._made:
                return depth, inference
        return None

    def make(self, depth: int, inference: Inference) -> Use | None:
        """Apply the rule, unless it doesn't cover these arguments."""
        key, before = (inference.rule, inference.arguments), len(self.context.stages)
        try:
            statement = inference.rule(self.context, *inference.arguments)
        except MisuseError:
            self._made[key] = None
            return None
        points = tuple(self.context.stages)[before:]
        use = self._made[key] = Use(inference.rule.__name__, inference.arguments, points)
        self.facts.append(Fact(statement, use))
        if points:
            self._adopt(points, depth, inference)
            for sequel in self._sequels.pop(key, ()):
                sequel(*map(Var, points))
        if inference.rule in (rules.instance, rules.witness) and isinstance(statement, Implies):
            statement = statement.consequence
        if inference.rule is rules.witness:
            self.note_order(statement)
        if inference.rule is rules.evaluated:
            self.assumed.update(skeleton(part) for part in conjuncts(statement))
        self.scan(statement, depth, wanted=inference.wanted)
        return use

    def _adopt(self, points: tuple[str, ...], depth: int, inference: Inference) -> None:
        inherited = self.lineages(inference.arguments)
        is_anchor = (
            inference.rule is rules.witness and inference.wanted and not inherited and not depth
        )
        # A constant, such as a bound on the cost, may be used with anyone.
        is_constant = isinstance(inference.arguments[0], Exists) and not variables_in(
            inference.arguments
        )
        for name in points:
            self.depths[Var(name)] = depth
            shared = is_anchor or is_constant
            self.lineage[name] = inherited or frozenset(() if shared else points[:1])
            if is_anchor:
                self.anchors[Var(name)] = depth

    def note_order(self, statement: Statement) -> None:
        for part in conjuncts(statement):
            if isinstance(part, Compare) and part.relation in ("<", "<="):
                below = [part.left, *(a for a, b in self.order if b == part.left)]
                above = [part.right, *(b for a, b in self.order if a == part.right)]
                if isinstance(part.left, Var) and isinstance(part.right, Var):
                    self.order.update((a, b) for a in below for b in above)

    def lineages(self, *things: object) -> frozenset[str]:
        names = variables_in(things)
        return frozenset[str]().union(*(self.lineage.get(name, ()) for name in names))

    def scan(self, node: Node, depth: int, *, holds: bool = True, wanted: bool = False) -> None:
        if isinstance(node, Var | Num):
            return
        if isinstance(node, Term):
            holds = True
        is_binder = bool(binding(node)[0])
        key = skeleton(node) if is_binder else node, holds, wanted
        if self._seen.get(key, depth + 1) <= depth:
            return
        self._seen[key] = depth
        match node:
            case Not(inner):
                self.scan(inner, depth, holds=not holds, wanted=wanted)
            case And(parts) | Or(parts):
                for part in parts:
                    self.scan(part, depth, holds=holds, wanted=wanted)
            case Implies(premise, consequence):
                self.scan(premise, depth, holds=not holds, wanted=wanted)
                self.scan(consequence, depth, holds=holds, wanted=wanted)
            case Iff() | If():
                for child in children(node):
                    for way in (True, False):
                        self.scan(child, depth, holds=way, wanted=wanted)
            case _:
                for child in skeleton(node)[1] if is_binder else children(node):
                    self.scan(child, depth, wanted=wanted)
                if isinstance(node, Compare | Forall | Exists | Continuous):
                    self.triggers.append(Trigger(node, depth, holds, wanted))
                elif isinstance(node, Opaque):
                    self._record(node, depth, wanted)

    def _record(self, term: Term, depth: int, wanted: bool) -> None:
        key, arguments = skeleton(term)
        known = self.tables.setdefault(key, {}).setdefault(arguments, term)
        if depth < self.depths.get(known, depth + 1):
            self.depths[known] = depth
            self.triggers.append(Trigger(known, depth, wanted=wanted))

    def is_threshold(self, x: Term) -> bool:
        """Whether an argument of a mean is worth treating as a point of the span."""
        if isinstance(x, Num):
            return self.context.model.span.lo < x.value < self.context.model.span.hi
        is_parameter = isinstance(x, Var) and x.name in self.context.parameters
        return not is_parameter and not isinstance(x, Mean | Cost | If)

    def serial(self, term: Term) -> int:
        return self._serials.setdefault(term, len(self._serials))

    def known(self, term: Term) -> Term:
        """The first term that differed from this one only in its bound variables' names."""
        key, arguments = skeleton(term)
        return self.tables.get(key, {}).get(arguments, term)
