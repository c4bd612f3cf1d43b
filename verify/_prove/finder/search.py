"""Gather facts, the cheapest first, until the solver finds them inconsistent."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from verify._core.build import is_polynomial, negate
from verify._core.terms import (
    Apply,
    Call,
    Compare,
    Continuous,
    Cost,
    Derivative,
    Exists,
    Forall,
    Inf,
    Integral,
    Mean,
    Node,
    Pow,
    Statement,
    Sup,
    Term,
)  # fmt: skip
from verify._core.tree import free, walk
from verify._prove.finder.analysis import Analysis
from verify._prove.finder.board import Board, Fact, Sighting
from verify._prove.finder.cores import core
from verify._prove.finder.instances import Matcher
from verify._prove.finder.means import Means, is_threshold
from verify._prove.kernel import conditions, rules
from verify._prove.kernel.checker import Refutation
from verify._prove.kernel.encoding import Encoder
from verify._prove.kernel.phrases import variables_in
from verify._prove.kernel.scope import Scope
from verify._prove.kernel.shapes import shape

DEBUG = os.environ.get("PDEBUG")


@dataclass(frozen=True)
class Effort:
    """The dearest move, the most facts, and the solver's steps for one query."""

    price: int = 5
    facts: int = 1_200
    steps: int = 1_000_000


@dataclass(frozen=True)
class Problem:
    """`helps` are proved already, and are used once the assumptions alone have been tried.
    `certified` are statements for the evaluator to certify, and `points` are worth trying."""

    goal: Statement
    premises: tuple[Statement, ...]
    helps: tuple[Statement, ...] = ()
    certified: tuple[Statement, ...] = ()
    points: tuple[Term, ...] = ()


def refute(scope: Scope, problem: Problem, effort: Effort) -> Refutation | None:
    search, encoder = _Search(Board(scope), problem), Encoder(scope)
    facts, encoded, stuck = search.board.facts, list[str](), 0
    for level in range(effort.price + 1):
        t0 = time.process_time()
        search.saturate(level, effort.facts)
        if len(encoded) == len(facts):
            continue
        encoded.extend(encoder.statement(fact.statement) for fact in facts[len(encoded) :])
        t1 = time.process_time()
        answer = core(encoder, encoded, effort.steps)
        if DEBUG:
            from collections import Counter

            print(
                "   ",
                level,
                len(facts),
                answer if isinstance(answer, str) else len(answer),
                f"{t1 - t0:.2f} {time.process_time() - t1:.2f}",
                dict(Counter(f.use.rule for f in facts if f.use)),
            )
            if DEBUG == "2":
                from verify._core.text import show

                for f in facts[stuck:]:
                    print("      ", f.use and f.use.rule, show(f.statement)[-400:])
        if isinstance(answer, list):
            return _refutation(scope, problem.goal, facts, _smaller(scope, facts, answer, effort))
        stuck += answer == "unknown"
        if stuck > 1 or len(facts) >= effort.facts:
            break
    return None


def _smaller(scope: Scope, facts: Sequence[Fact], found: list[int], effort: Effort) -> list[int]:
    """Drop what the proof can do without, so that there is less to read."""
    encoder = Encoder(scope)
    encoded = [encoder.statement(facts[index].statement) for index in found]
    needed = core(encoder, encoded, effort.steps, minimal=True)
    return found if isinstance(needed, str) else [found[each] for each in needed]


def _refutation(
    scope: Scope, goal: Statement, facts: Sequence[Fact], core: Sequence[int]
) -> Refutation:
    """The core's facts, with the uses that chose the points that they mention."""
    chosen_by = {
        name: index for index, fact in enumerate(facts) if fact.use for name in fact.use.points
    }
    needed, waiting = set(core), list(core)
    while waiting:
        if use := facts[waiting.pop()].use:
            sources = {chosen_by[name] for name in variables_in(use.arguments) if name in chosen_by}
            waiting.extend(sources - needed)
            needed |= sources
    kept = [facts[index] for index in sorted(needed - {0})]
    premises = tuple(fact.statement for fact in kept if fact.use is None)
    return Refutation(goal, premises, tuple(fact.use for fact in kept if fact.use))


@dataclass
class _Search:
    board: Board
    problem: Problem
    _costs: list[Cost] = field(default_factory=list)

    def __post_init__(self) -> None:
        board, problem = self.board, self.problem
        known = [*problem.premises, *problem.certified]
        mentioned = [node for each in (*known, problem.goal) for node in walk(each)]
        stated = [node for each in known for node in walk(each)]
        formulas = [
            node for each in board.scope.model.costs.values() if each for node in walk(each)
        ]
        self.matcher = Matcher(board)
        self.means = Means(
            board,
            linked=len(
                {
                    node.law
                    for node in mentioned
                    if isinstance(node, Mean) and (node in stated or _has_premise(problem.goal))
                }
            )
            > 1,
            by_areas=any(isinstance(node, Integral) for node in stated),
        )
        curved = any(
            isinstance(node, Call) or (isinstance(node, Pow) and not is_polynomial(node))
            for node in formulas
        )
        self.analysis = Analysis(
            board, slopes_known=curved or any(isinstance(node, Derivative) for node in stated)
        )
        board.facts.append(Fact(negate(problem.goal)))
        board.scan(problem.goal, 0, holds=False, wanted=True)
        for premise in problem.premises:
            board.assume(premise)
        for each in problem.helps:
            board.assume(each, 3)
        for each in problem.certified:
            board.offer(0, rules.evaluated, each, wanted=True)
        for owner in board.scope.model.costs:
            if not conditions.is_total_cost(board.scope, owner):
                board.offer(0, rules.compactness, owner)

    def saturate(self, level: int, most: int) -> None:
        board = self.board
        while len(board.facts) < most:
            self._look()
            if not (waiting := board.next_move(level)):
                self._add_points()
                self.means.offer_pairs()
                self.matcher.offer_instances(level)
                if not (waiting := board.next_move(level)):
                    return
            price, move = waiting
            if use := board.make(price, move):
                self.means.on_use(price, move, use)
                self.analysis.on_use(price, move, use)

    def _add_points(self) -> None:
        for point in self.problem.points:
            if free(point) <= {*self.board.scope.stages, *self.board.scope.parameters}:
                self.board.anchors[point] = -1

    def _look(self) -> None:
        while self.board.sightings:
            sightings, self.board.sightings = self.board.sightings, []
            for seen in sightings:
                self._dispatch(seen)

    def _dispatch(self, seen: Sighting) -> None:
        board, price = self.board, seen.price
        if isinstance(seen.node, Term):
            self.matcher.note(seen.node, price)
        match node := seen.node:
            case Compare(_, Call("abs"), rules.OO):
                pass
            case Compare():
                if seen.wanted:
                    self.means.on_comparison(seen, node)
                    self.analysis.on_comparison(seen, node)
            case Forall() | Exists() if isinstance(node, Forall) == seen.holds:
                self.matcher.add(node, price, seen.wanted)
                if isinstance(node, Forall):
                    self.analysis.on_universal(seen, node)
            case Forall() | Exists() if shape(node) not in board.assumed or seen.holds:
                board.offer(price, rules.witness, node, wanted=seen.wanted or _has_null_set(node))
            case Continuous() if seen.holds:
                self.means.on_continuous(seen, node)
            case Continuous() if shape(node) not in board.assumed:
                board.offer(price, rules.continuity, node)
            case Mean() | Integral():
                self.means.on_average(seen, node)
                self._note_thresholds(seen, shape(node)[1])
            case Sup() | Inf():
                self.matcher.add(node, price, wanted=True)
                self.analysis.on_bound(seen, node)
                self._note_thresholds(seen, [node])
            case Cost():
                self._on_cost(price, node)
                self._note_thresholds(seen, [node.t])
            case Apply():
                board.offer(price, rules.definition, node, wanted=seen.wanted)
            case Derivative():
                self.analysis.on_derivative(seen, node)
            case Call() | Pow():
                self.analysis.on_elementary(seen, node)

    def _note_thresholds(self, seen: Sighting, terms: Sequence[Term]) -> None:
        board = self.board
        for x in terms:
            if is_threshold(board, x) and not isinstance(x, Mean | Cost):
                self.matcher.thresholds.setdefault(x, seen.price)
                if seen.wanted and not board.families(x) and not seen.price:
                    board.anchors.setdefault(x, seen.price)
                    self.analysis.on_spot(x, seen.price)

    def _on_cost(self, price: int, cost: Cost) -> None:
        board = self.board
        board.offer(price, rules.never_negative, cost)
        if formula := board.scope.model.costs[cost.owner]:
            is_derived = any(isinstance(part, Cost | Apply) for part in walk(formula))
            described = bool(self.problem.certified) and not is_derived
            board.offer(price + described, rules.definition, cost)
        for other in self._costs:
            if (other.owner, other.l) == (cost.owner, cost.l):
                dearer = max(price, board.prices[other])
                dearer += 2 * (len(board.families(cost, other)) > 1)
                for low, high in ((cost, other), (other, cost)):
                    if (high.t, low.t) not in board.order:
                        board.offer(dearer, rules.never_falls, low, high.t)
        self._costs.append(cost)


def _has_premise(goal: Statement) -> bool:
    return any(
        isinstance(node, rules.Statement) and type(node).__name__ in ("Implies", "Iff", "Or")
        for node in walk(goal)
    )


def _has_null_set(node: Node) -> bool:
    """Whether a rule's side condition says that a mean is 0, which takes a typical person."""
    return any(
        isinstance(part, Compare) and part.relation == "==" and isinstance(part.left, Mean)
        for part in walk(node)
    )
