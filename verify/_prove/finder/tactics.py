"""Hand each new term and statement to the tactics that may draw an inference from it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice, product
from typing import TypeAlias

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
    Not,
    Or,
    Pi,
    Pow,
    Statement,
    Sup,
    Term,
    Var,
)
from verify._core.tree import free, substitute, walk
from verify._prove.finder.analysis import Analysis
from verify._prove.finder.derivatives import Derivatives
from verify._prove.finder.instances import Matcher
from verify._prove.finder.means import Means
from verify._prove.finder.saturation import Fact, Saturation, Trigger
from verify._prove.finder.typical_points import TypicalPoints
from verify._prove.kernel import rules, side_conditions
from verify._prove.kernel.context import Context, Near, Typical
from verify._prove.kernel.skeletons import skeleton

_TRIAL_VALUES = tuple(num(Fraction(each)) for each in ("1/2", "2", "1/4", "3", "3/4", "5", "-1"))
_MOST_TRIALS = 500

Opening: TypeAlias = Callable[[Saturation], None]


@dataclass(frozen=True)
class Problem:
    """`helps` are proved already, and are used once the premises alone have been tried. `givens`
    are asserted but prompt nothing. The evaluator vouches for `certified`, and `points` are worth
    trying. `opening` makes the first inferences, and the tactics leave terms of the `ignored` types
    alone."""

    goal: Statement
    premises: tuple[Statement, ...]
    hypotheses: tuple[Statement, ...] = ()
    helps: tuple[Statement, ...] = ()
    givens: tuple[Statement, ...] = ()
    certified: tuple[Statement, ...] = ()
    points: tuple[Term, ...] = ()
    opening: Opening | None = None
    ignored: tuple[type, ...] = ()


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
    def __init__(self, context: Context, problem: Problem) -> None:
        self.problem = problem
        premises = (*problem.hypotheses, *problem.premises)
        self.state = state = Saturation(context, _sample(context.parameters, premises))
        self._costs: list[Cost] = []
        conditional = any(isinstance(part, Implies | Iff | Or) for part in walk(problem.goal))
        known = _parts([*premises, *problem.certified, problem.goal if conditional else None])
        is_curved = any(
            isinstance(part, Call | Pow) and not is_polynomial(part)
            for part in _parts(context.model.costs.values())
        )
        # Once something is known of the costs' order, their formulas are a last resort.
        self._is_described = any(isinstance(part, Mean) for part in walk(problem.goal)) and any(
            isinstance(part, Cost) and context.model.costs[part.owner]
            for part in _parts([*premises, *problem.certified])
        )
        self.matcher, self.people, self.analysis = (
            Matcher(state),
            TypicalPoints(state),
            Analysis(state),
        )
        has_slopes = is_curved or any(isinstance(part, Derivative) for part in known)
        self.slopes = Derivatives(state, has_slopes, self._is_described)
        self.means = Means(
            state,
            self.people,
            linked=len({part.law for part in known if isinstance(part, Mean)}) > 1,
            by_areas=any(isinstance(part, Integral) for part in known),
        )
        state.facts.append(Fact(negate(problem.goal)))
        state.scan(problem.goal, 0, holds=False, wanted=True)
        for each in premises:
            state.assume(each)
        state.facts += map(Fact, problem.givens)
        state.note_order(all_of(problem.hypotheses))
        self.slopes.on_witnesses(0, list(context.stages), Not(problem.goal))
        for each in problem.helps:
            state.assume(each, 3)
        for each in problem.certified:
            state.offer(0, rules.evaluated, each, wanted=True)
        for owner in context.model.costs:
            if not side_conditions.is_total_cost(context, owner):
                state.offer(0, rules.compactness, owner)
        self.analysis.on_spot(context.lo, 1)
        if problem.opening:
            problem.opening(state)

    def saturate(self, level: int, most: int) -> bool:
        """Make the inferences no deeper than the level; False if that's over `most` facts."""
        state = self.state
        while len(state.facts) < most:
            while state.triggers:
                triggers, state.triggers = state.triggers, []
                for trigger in triggers:
                    self._dispatch(trigger)
            if not (waiting := state.next_inference(level)):
                self._add_hinted_points()
                self.people.offer_pairs(level)
                self.matcher.offer_instances(level)
                waiting = state.next_inference(level)
            if not waiting:
                if not state.triggers:
                    return True
            elif use := state.make(*waiting):
                self._on_points(waiting[0], use.points, waiting[1].rule is rules.approach)
        return False

    def _add_hinted_points(self) -> None:
        for point in self.problem.points:
            if free(point) <= {*self.state.context.stages, *self.state.context.parameters}:
                self.state.anchors[point] = -1

    def _on_points(self, depth: int, points: Sequence[str], is_member: bool) -> None:
        match self.state.context.roles.get(points[0]) if points else None:
            case Typical():
                for name in points:
                    if isinstance(role := self.state.context.roles[name], Typical):
                        self.people.on_point(Var(name), role, depth)
            case Near(centre):
                self.analysis.on_near(Var(points[0]), centre, depth, is_member)
            case None if len(points) > 1:
                self.slopes.on_witnesses(depth, points, self.state.facts[-1].statement)

    def _dispatch(self, trigger: Trigger) -> None:
        if isinstance(trigger.node, Term):
            self.matcher.note(trigger.node, trigger.depth)
            self._on_term(trigger, trigger.node)
            return
        state, depth = self.state, trigger.depth
        match node := trigger.node:
            case Compare(_, _, top) if trigger.wanted and top != OO:
                self.people.on_comparison(trigger, node)
                if Mean not in self.problem.ignored:
                    self.means.on_comparison(trigger, node)
                self.analysis.on_comparison(trigger, node)
                self.slopes.on_comparison(trigger, node)
            case Forall() | Exists() if isinstance(node, Forall) == trigger.holds:
                self.matcher.add(node, depth, trigger.wanted)
                if isinstance(node, Forall):
                    self.analysis.on_universal(trigger, node)
            case Forall() | Exists() if trigger.holds or skeleton(node) not in state.assumed:
                state.offer(
                    depth, rules.witness, node, wanted=trigger.wanted or _has_null_set(node)
                )
            case Continuous() if trigger.holds:
                self.means.on_continuous(trigger, node)
            case Continuous() if skeleton(node) not in state.assumed:
                state.offer(depth, rules.continuity, node)

    def _on_term(self, trigger: Trigger, term: Term) -> None:
        match term:
            case _ if isinstance(term, self.problem.ignored):
                is_average = isinstance(term, Mean | Integral)
                self._note_thresholds(trigger, skeleton(term)[1] if is_average else [term])
            case Mean() | Integral():
                self.means.on_average(trigger, term)
                self._note_thresholds(trigger, skeleton(term)[1])
            case Sup() | Inf():
                self.matcher.add(term, trigger.depth, wanted=True)
                self.analysis.on_bound(trigger, term)
                self._note_thresholds(trigger, [term])
            case Cost():
                self._on_cost(trigger.depth, term)
                self._note_thresholds(trigger, [term.t])
            case Apply():
                self.state.offer(trigger.depth, rules.definition, term, wanted=trigger.wanted)
            case Derivative():
                self.slopes.on_derivative(trigger, term)
            case Call() | Pow() | Pi():
                self.analysis.on_elementary(trigger, term)

    def _note_thresholds(self, trigger: Trigger, terms: Sequence[Term]) -> None:
        state = self.state
        for x in filter(state.is_threshold, terms):
            self.matcher.thresholds.setdefault(x, trigger.depth)
            if trigger.wanted and not state.lineages(x) and not trigger.depth:
                state.anchors.setdefault(x, trigger.depth)
                self.analysis.on_spot(x, trigger.depth)

    def _on_cost(self, depth: int, cost: Cost) -> None:
        state = self.state
        state.offer(depth, rules.never_negative, cost)
        if formula := state.context.model.costs[cost.owner]:
            is_derived = any(isinstance(part, Cost) for part in walk(formula))
            state.offer(
                max(depth, 2 * (self._is_described and not is_derived)), rules.definition, cost
            )
        for other in self._costs:
            if (other.owner, other.l) == (cost.owner, cost.l):
                deeper = max(depth, state.depths[other])
                deeper += 2 * (len(state.lineages(cost, other)) > 1)
                for low, high in ((cost, other), (other, cost)):
                    if (high.t, low.t) not in state.order and low != high:
                        state.offer(deeper, rules.never_falls, low, high.t)
        self._costs.append(cost)


def _has_null_set(node: Node) -> bool:
    """Whether a rule's side condition says that a mean is 0, which takes a typical person."""
    return any(
        isinstance(part, Compare) and part.relation == "==" and isinstance(part.left, Mean)
        for part in walk(node)
    )
