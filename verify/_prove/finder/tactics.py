"""Hand each new term and statement on the board to the tactics that may have a move for it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice, product

from verify._core.build import OO, TRUE, all_of, conjuncts, is_polynomial, negate, num
from verify._core.terms import (
    Apply,
    Call,
    Compare,
    Continuous,
    Cost,
    Derivative,
    Exists,
    Forall,
    Iff,
    Implies,
    Inf,
    Integral,
    Mean,
    Node,
    Or,
    Pow,
    Statement,
    Sup,
    Term,
    Var,
)
from verify._core.tree import free, substitute, walk
from verify._prove.finder.analysis import Analysis
from verify._prove.finder.board import Board, Fact, Sighting
from verify._prove.finder.instances import Matcher
from verify._prove.finder.means import Means
from verify._prove.finder.people import People
from verify._prove.finder.slopes import Slopes
from verify._prove.kernel import conditions, rules
from verify._prove.kernel.scope import Near, Scope, Typical
from verify._prove.kernel.shapes import shape

_TRIAL_VALUES = tuple(num(Fraction(each)) for each in ("1/2", "2", "1/4", "3", "3/4", "5", "-1"))
_MOST_TRIALS = 500


@dataclass(frozen=True)
class Problem:
    """`helps` are proved already, and are used once the premises alone have been tried.
    The evaluator vouches for `certified`, and a hint says that `points` are worth trying."""

    goal: Statement
    premises: tuple[Statement, ...]
    helps: tuple[Statement, ...] = ()
    certified: tuple[Statement, ...] = ()
    points: tuple[Term, ...] = ()


def _parts(nodes: Iterable[Node | None]) -> list[Node]:
    return [part for node in nodes if node for part in walk(node)]


def _sample(parameters: Sequence[str], premises: Sequence[Statement]) -> Mapping[str, Term]:
    ranges = all_of(
        part
        for part in conjuncts(all_of(premises))
        if isinstance(part, Compare) and is_polynomial(part.left) and is_polynomial(part.right)
    )
    choices = islice(product(_TRIAL_VALUES, repeat=len(parameters)), _MOST_TRIALS)
    samples = (dict(zip(parameters, values, strict=True)) for values in choices)
    return next((each for each in samples if substitute(ranges, each) == TRUE), {})


class Tactics:
    def __init__(self, scope: Scope, problem: Problem) -> None:
        self.problem = problem
        self.board = board = Board(scope, _sample(scope.parameters, problem.premises))
        self._costs: list[Cost] = []
        conditional = any(isinstance(part, Implies | Iff | Or) for part in walk(problem.goal))
        known = _parts(
            [*problem.premises, *problem.certified, problem.goal if conditional else None]
        )
        is_curved = any(
            isinstance(part, Call | Pow) and not is_polynomial(part)
            for part in _parts(scope.model.costs.values())
        )
        # Once something is known of the costs' order, their formulas are a last resort.
        self._is_described = any(isinstance(part, Mean) for part in walk(problem.goal)) and any(
            isinstance(part, Cost) and scope.model.costs[part.owner]
            for part in _parts([*problem.premises, *problem.certified])
        )
        self.matcher, self.people, self.analysis = Matcher(board), People(board), Analysis(board)
        has_slopes = is_curved or any(isinstance(part, Derivative) for part in known)
        self.slopes = Slopes(board, has_slopes, self._is_described)
        self.means = Means(
            board,
            self.people,
            linked=len({part.law for part in known if isinstance(part, Mean)}) > 1,
            by_areas=any(isinstance(part, Integral) for part in known),
        )
        board.facts.append(Fact(negate(problem.goal)))
        board.scan(problem.goal, 0, holds=False, wanted=True)
        for each in problem.premises:
            board.assume(each)
        for each in problem.helps:
            board.assume(each, 3)
        for each in problem.certified:
            board.offer(0, rules.evaluated, each, wanted=True)
        for owner in scope.model.costs:
            if not conditions.is_total_cost(scope, owner):
                board.offer(0, rules.compactness, owner)
        self.analysis.on_spot(scope.lo, 1)

    def saturate(self, level: int, most: int) -> bool:
        """Make the moves that cost no more than the level; False if that's over `most` facts."""
        board = self.board
        while len(board.facts) < most:
            while board.sightings:
                sightings, board.sightings = board.sightings, []
                for seen in sightings:
                    self._dispatch(seen)
            if not (waiting := board.next_move(level)):
                self._add_hinted_points()
                self.people.offer_pairs(level)
                self.matcher.offer_instances(level)
                waiting = board.next_move(level)
            if not waiting:
                if not board.sightings:
                    return True
            elif use := board.make(*waiting):
                self._on_points(waiting[0], use.points, waiting[1].rule is rules.approach)
        return False

    def _add_hinted_points(self) -> None:
        for point in self.problem.points:
            if free(point) <= {*self.board.scope.stages, *self.board.scope.parameters}:
                self.board.anchors[point] = -1

    def _on_points(self, price: int, points: Sequence[str], is_member: bool) -> None:
        match self.board.scope.roles.get(points[0]) if points else None:
            case Typical() as role:
                self.people.on_point(Var(points[0]), role, price)
            case Near(centre):
                self.analysis.on_near(Var(points[0]), centre, price, is_member)
            case None if len(points) > 1:
                self.slopes.on_witnesses(price, points, self.board.facts[-1].statement)

    def _dispatch(self, seen: Sighting) -> None:
        if isinstance(seen.node, Term):
            self.matcher.note(seen.node, seen.price)
            self._on_term(seen, seen.node)
            return
        board, price = self.board, seen.price
        match node := seen.node:
            case Compare(_, _, top) if seen.wanted and top != OO:
                self.means.on_comparison(seen, node)
                self.analysis.on_comparison(seen, node)
                self.slopes.on_comparison(seen, node)
            case Forall() | Exists() if isinstance(node, Forall) == seen.holds:
                self.matcher.add(node, price, seen.wanted)
                if isinstance(node, Forall):
                    self.analysis.on_universal(seen, node)
            case Forall() | Exists() if seen.holds or shape(node) not in board.assumed:
                board.offer(price, rules.witness, node, wanted=seen.wanted or _has_null_set(node))
            case Continuous() if seen.holds:
                self.means.on_continuous(seen, node)
            case Continuous() if shape(node) not in board.assumed:
                board.offer(price, rules.continuity, node)

    def _on_term(self, seen: Sighting, term: Term) -> None:
        match term:
            case Mean() | Integral():
                self.means.on_average(seen, term)
                self._note_thresholds(seen, shape(term)[1])
            case Sup() | Inf():
                self.matcher.add(term, seen.price, wanted=True)
                self.analysis.on_bound(seen, term)
                self._note_thresholds(seen, [term])
            case Cost():
                self._on_cost(seen.price, term)
                self._note_thresholds(seen, [term.t])
            case Apply():
                self.board.offer(seen.price, rules.definition, term, wanted=seen.wanted)
            case Derivative():
                self.slopes.on_derivative(seen, term)
            case Call() | Pow():
                self.analysis.on_elementary(seen, term)

    def _note_thresholds(self, seen: Sighting, terms: Sequence[Term]) -> None:
        board = self.board
        for x in filter(board.is_threshold, terms):
            self.matcher.thresholds.setdefault(x, seen.price)
            if seen.wanted and not board.families(x) and not seen.price:
                board.anchors.setdefault(x, seen.price)
                self.analysis.on_spot(x, seen.price)

    def _on_cost(self, price: int, cost: Cost) -> None:
        board = self.board
        board.offer(price, rules.never_negative, cost)
        if formula := board.scope.model.costs[cost.owner]:
            is_derived = any(isinstance(part, Cost) for part in walk(formula))
            board.offer(
                max(price, 2 * (self._is_described and not is_derived)), rules.definition, cost
            )
        for other in self._costs:
            if (other.owner, other.l) == (cost.owner, cost.l):
                dearer = max(price, board.prices[other])
                dearer += 2 * (len(board.families(cost, other)) > 1)
                for low, high in ((cost, other), (other, cost)):
                    if (high.t, low.t) not in board.order and low != high:
                        board.offer(dearer, rules.never_falls, low, high.t)
        self._costs.append(cost)


def _has_null_set(node: Node) -> bool:
    """Whether a rule's side condition says that a mean is 0, which takes a typical person."""
    return any(
        isinstance(part, Compare) and part.relation == "==" and isinstance(part.left, Mean)
        for part in walk(node)
    )
