"""The search for a certificate: split a goal, saturate, and conjecture lemmas where that fails."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from verify._core import terms
from verify._core.build import FALSE, TRUE, all_of, conjuncts
from verify._core.claim import Claim, Hints
from verify._core.terms import (
    And,
    Exists,
    Forall,
    Inf,
    Mean,
    Node,
    Or,
    Statement,
    Sup,
    Term,
)
from verify._core.tree import canonical, children, free, substitute, walk
from verify._prove import subgoals
from verify._prove.finder.search import Bounds, refute
from verify._prove.finder.tactics import Problem, Tactics
from verify._prove.kernel.checker import Refutation, assumptions, new_context, settled, source
from verify._prove.kernel.side_conditions import Moving, bounded
from verify._prove.strategies import FOR_LEMMAS, LAST_RESORTS, STRATEGIES, Strategy, moments
from verify._prove.strategies.pointwise import OPAQUE
from verify._prove.strategies.sequents import (
    Conjecture,
    Sequent,
    Situation,
    closed_terms,
    distinct_averages,
)

QUICK = Bounds(facts=300, steps=150_000, algebraic=25)
_GLANCE = Bounds(depth=1, facts=120, steps=100_000, algebraic=25)
_ON_A_FORMULA = Bounds(depth=3, facts=100, steps=1_000_000)
_OF_A_LEMMA = Bounds(depth=3, facts=250, steps=200_000, algebraic=60)
_FROM_LEMMAS = Bounds(depth=4, facts=400, steps=300_000, algebraic=60)
_FROM_MOMENTS = Bounds(depth=2, facts=700, steps=1_000_000, algebraic=500)
_MOST_REJECTED = 4


def _has_mean(statement: Statement) -> bool:
    return any(isinstance(part, Mean) for part in walk(statement))


def _multiplies_means(statement: Statement) -> bool:
    """The full solver may lose itself in such products, beyond the reach of any budget."""

    def degree(node: Node) -> int:
        inner = [degree(part) for part in children(node)]
        match node:
            case Mean():
                return 1
            case terms.Mul() | terms.Div():
                return sum(inner)
            case terms.Pow():
                return 2 * inner[0]
        return max(inner, default=0)

    return degree(statement) > 1


def _has_average(situation: Situation) -> bool:
    """A lemma with no mean of its own is about one point, and needs none of the others."""
    return not situation.nesting or bool(distinct_averages(closed_terms(situation.goal)))


def _bounds_in(statement: Statement) -> set[Term]:
    return {canonical(each) for each in closed_terms(statement) if isinstance(each, Sup | Inf)}


def _is_sure(condition: Statement) -> bool:
    return condition != FALSE and not any(isinstance(part, Exists) for part in walk(condition))


def _no_lemmas(_: Situation) -> Iterator[Conjecture]:
    """A strategy that only has the search try again, once new points have names."""
    return iter(())


@dataclass
class Attempt:
    """The theorems established so far in one claim. Later goals may lean on them."""

    claim: Claim
    bounds: Bounds
    lemmas: list[Statement] = field(default_factory=list)
    proved: dict[Statement, Refutation] = field(default_factory=dict)

    @cached_property
    def given(self) -> Mapping[str, Statement]:
        return assumptions(self.claim)

    @property
    def premises(self) -> tuple[Statement, ...]:
        return (*self.given.values(), *self.lemmas)

    @cached_property
    def certified(self) -> tuple[Statement, ...]:
        return subgoals.certified(self.claim)

    @cached_property
    def cost_conditions(self) -> tuple[Statement, ...]:
        """Proving these first keeps a formula's non-linear arithmetic away from the means."""
        premises = tuple(self.given.values())

        def follows(goal: Statement) -> bool:
            return goal in self.proved or self.search(Problem(goal, premises), _ON_A_FORMULA)

        found = (
            next((each for each in options if all(map(follows, conjuncts(each)))), TRUE)
            for options in subgoals.cost_conditions(self.claim)
        )
        return conjuncts(all_of(found))

    def establish(self, goal: Statement, hints: Hints) -> bool:
        """Prove the goal's parts and cases one by one, and then the goal from them."""
        splits = [each for split in hints.splits if (each := settled(self.claim, split))]
        known = frozenset(self.claim.open_parameters)
        points = tuple(substitute(each, self.claim.model.values) for each in hints.witnesses)
        parts = [x for part in subgoals.parts(goal) for x in subgoals.cases(part, splits, known)]
        if not all(self._part(each, points) for each in parts):
            return False
        return goal in self.proved or self.search(Problem(goal, tuple(parts)), self.bounds)

    def _part(self, goal: Statement, points: tuple[Term, ...]) -> bool:
        def fully() -> bool:
            return self._by_saturation(goal, points, self.bounds) or self._as_member(goal, points)

        def by_lemmas() -> bool:
            premises = (*self.premises, *self._helps)
            return self._by_lemmas(Situation(self.claim, Sequent((), goal), premises))

        if not self.bounds.conjectures:
            return fully()
        for lemma in (x for x in subgoals.finite_means(self.claim, goal) if x not in self.lemmas):
            self.lemmas += [lemma] * self._by_saturation(lemma, (), QUICK)
        # A premise about means at all points, such as an order, is saturation's strength.
        has_order = any(isinstance(x, Forall) and _has_mean(x) for x in self.premises)
        if has_order and not _multiplies_means(goal):
            return fully() or by_lemmas()
        return self._by_saturation(goal, points, QUICK) or by_lemmas() or fully()

    def _as_member(self, goal: Statement, points: tuple[Term, ...]) -> bool:
        """Prove membership as a goal of its own, since the search favours a goal's points."""
        if (belongs := subgoals.membership(goal)) is None:
            return False
        parts = tuple(subgoals.parts(belongs))
        proved = all(self._by_saturation(part, points, self.bounds) for part in parts)
        return proved and self.search(Problem(goal, parts), self.bounds)

    @property
    def _helps(self) -> tuple[Statement, ...]:
        """The earlier goals about means, but not the lemmas that were conjectured for them."""
        goals = (
            goal
            for goal, each in self.proved.items()
            if not each.hypotheses and each.method in ("", "logic")
        )
        return tuple(each for each in goals if each not in self.lemmas and _has_mean(each))

    def _by_saturation(self, goal: Statement, points: tuple[Term, ...], bounds: Bounds) -> bool:
        if goal in self.proved:
            return True
        problem = Problem(goal, self.premises, helps=self._helps, points=points)
        facts = (each for each in self.given.values() if not isinstance(each, Forall))
        if not any(map(_multiplies_means, (goal, *facts))):
            bounds = replace(bounds, algebraic=0)
        if subgoals.has_given_parts(self.claim, goal) and self.search(problem, _GLANCE):
            return True
        return self.search(self.described(problem), bounds)

    def described(self, problem: Problem) -> Problem:
        """With the standard conditions that the given parts meet."""
        if not subgoals.has_given_parts(self.claim, problem.goal):
            return problem
        conditions = self.cost_conditions if _has_mean(problem.goal) else ()
        return replace(problem, premises=(*problem.premises, *conditions), certified=self.certified)

    def search(self, problem: Problem, bounds: Bounds, method: str = "") -> bool:
        found = self.refuted(problem, bounds)
        return found is not None and self._record(replace(found, method=method))

    def refuted(self, problem: Problem, bounds: Bounds) -> Refutation | None:
        return refute(new_context(self.claim, problem.goal, *problem.hypotheses), problem, bounds)

    def _record(self, refutation: Refutation) -> bool:
        self.proved.setdefault(refutation.theorem, refutation)
        return True

    def _restate(self, sequent: Sequent) -> None:
        """Record a proved goal under all these hypotheses, though it may have needed fewer."""
        self._record(Refutation(sequent.goal, (sequent.goal,), (), sequent.hypotheses, "logic"))

    def _has(self, sequent: Sequent) -> bool:
        known = self.proved.keys() | self.given.values()
        return sequent.goal in sequent.hypotheses or bool(
            source(known, sequent.hypotheses, sequent.goal)
        )

    def _by_lemmas(self, situation: Situation, todo: Sequence[Strategy] = STRATEGIES) -> bool:
        """Take the goal's connectives apart, and name the points that are said to exist."""
        sequent = situation.sequent
        hypotheses, goal = sequent.hypotheses, sequent.goal
        if self._has(sequent):
            return True
        if isinstance(goal, And):
            parts = (replace(situation, sequent=sequent.showing(each)) for each in goal.parts)
            return all(self._by_lemmas(each, todo) for each in parts) and self._record(
                Refutation(goal, goal.parts, (), hypotheses, "logic")
            )
        if not (step := situation.opened()):
            return self._by_cases(situation, todo) or self._by_conjectures(situation, todo)
        after, uses, whole = step
        if not self._by_lemmas(after, todo):
            return False
        inner = after.sequent
        self._restate(inner)
        used = (*hypotheses, *whole, inner.theorem)
        return self._record(Refutation(goal, used, uses, hypotheses, "logic"))

    def _by_cases(self, situation: Situation, todo: Sequence[Strategy]) -> bool:
        """Take the alternatives of a premise one by one, if they are more than comparisons."""
        sequent = situation.sequent
        for either in (x for x in situation.known if isinstance(x, Or) and not situation.nesting):
            is_open = not any(set(conjuncts(x)) <= set(situation.known) for x in either.parts)
            if is_open and any(isinstance(x, Forall) for x in walk(either)):
                cases = [sequent.assuming(each) for each in either.parts]
                if not all(self._by_lemmas(replace(situation, sequent=x), todo) for x in cases):
                    return False
                for each in cases:
                    self._restate(each)
                premises = (*situation.premises, *(each.theorem for each in cases))
                return self.search(replace(situation.problem, premises=premises), _GLANCE, "logic")
        return False

    def _by_conjectures(self, situation: Situation, todo: Sequence[Strategy]) -> bool:
        if situation.nesting and self.search(situation.problem, _OF_A_LEMMA):
            return True
        for index, strategy in enumerate(FOR_LEMMAS if situation.nesting else todo):
            situation, lemmas = self._with_lemmas(situation, strategy)
            if any(isinstance(each.statement, Exists) for each in lemmas):
                return self._by_lemmas(situation, (_no_lemmas, *todo[index + 1 :]))
            is_promising = strategy is _no_lemmas or not all(each.is_routine for each in lemmas)
            if self._has(situation.sequent) or (is_promising and self.from_lemmas(situation)):
                return True
        if _has_average(situation) and self._by_moments(situation):
            return True
        plain = replace(situation.problem, ignored=OPAQUE)
        if not situation.nesting and not situation.averages and self.search(plain, _FROM_MOMENTS):
            return True
        for strategy in LAST_RESORTS if situation.nesting < 3 else ():
            situation, _ = self._with_lemmas(situation, strategy)
        return self._has(situation.sequent)

    def _with_lemmas(
        self, situation: Situation, strategy: Strategy
    ) -> tuple[Situation, list[Conjecture]]:
        lemmas = []
        for each in strategy(situation):
            if self._has(situation.sequent):
                break
            if each.statement not in situation.known and self.confirm(each, situation):
                lemmas.append(each)
                situation = replace(situation, premises=(*situation.premises, each.statement))
        return situation, lemmas

    def from_lemmas(self, situation: Situation) -> bool:
        problem = situation.problem
        return self.search(replace(problem, ignored=OPAQUE), _GLANCE) or self.search(
            self.described(problem), _FROM_LEMMAS
        )

    def confirm(self, conjecture: Conjecture, situation: Situation) -> bool:
        sequent = situation.sequent.showing(conjecture.statement)
        if self._has(sequent):
            return True
        holds = all(self.confirm(each, situation) for each in conjecture.lemmas)
        # Each sup or inf prompts many inferences, so lemmas about other ones are left out.
        own = _bounds_in(sequent.goal)
        near = (x for x in situation.premises if _bounds_in(x) <= own or x in self.premises)
        premises = (*near, *(each.statement for each in conjecture.lemmas))
        inner = replace(
            situation, sequent=sequent, premises=premises, nesting=situation.nesting + 1
        )
        if holds and conjecture.opening:
            problem = replace(inner.problem, opening=conjecture.opening)
            bounds = replace(_OF_A_LEMMA, depth=0) if conjecture.search == "alone" else _OF_A_LEMMA
            bounds = replace(bounds, algebraic=1) if conjecture.is_linear else bounds
            tries = [] if conjecture.search == "fully" else [replace(problem, ignored=OPAQUE)]
            is_wild = conjecture.search == "pointwise" and not self._is_bounded(inner)
            light = tuple(x for x in premises if not (isinstance(x, Forall) and _has_mean(x)))
            if is_wild or not tries:
                tries += dict.fromkeys([replace(problem, premises=light), problem])
            holds = any(self.search(each, bounds, conjecture.method) for each in tries)
        elif holds:
            holds = self._by_lemmas(inner)
        return holds

    @staticmethod
    def _is_bounded(situation: Situation) -> bool:
        """Whether the goal's means are finite by their shape."""
        context = situation.context
        return all(
            isinstance(each, Mean)
            and _is_sure(bounded(context, each.body, Moving.over(context, each.law, each.variable)))
            for each in distinct_averages(closed_terms(situation.goal))
        )

    def _by_moments(self, situation: Situation) -> bool:
        """The relations are many and nearly all true, so only those that are used get a proof."""
        problem = replace(situation.problem, ignored=OPAQUE)
        for ranked, depth in self._relations(situation, problem):
            bounds = replace(_FROM_MOMENTS, depth=depth)
            for rank in sorted({rank for rank, _ in ranked}):
                pool = {each.statement: each for own, each in ranked if own <= rank}
                for _ in range(_MOST_REJECTED):
                    if not (found := self.refuted(replace(problem, givens=tuple(pool)), bounds)):
                        break
                    used = (pool[each] for each in found.premises if each in pool)
                    wrong = [x.statement for x in used if not self.confirm(x, situation)]
                    if not wrong:
                        return self._record(found)
                    pool = {key: each for key, each in pool.items() if key not in wrong}
        return False

    def _relations(
        self, situation: Situation, problem: Problem
    ) -> Iterator[tuple[list[tuple[int, Conjecture]], int]]:
        """For the means in sight, and then also for those in instances of the premises."""
        tactics = Tactics(new_context(self.claim, situation.sequent.theorem), problem)
        count = 0
        for depth in range(_FROM_MOMENTS.depth + 1):
            tactics.saturate(depth, _FROM_LEMMAS.facts)
            seen = (each for each in tactics.state.depths if free(each) <= situation.variables)
            if len(averages := distinct_averages(seen)) > count:
                count = len(averages)
                yield moments.relations(situation, averages), depth

    def certificate(self, theorem: Statement) -> tuple[Refutation, ...]:
        """The refutations that a theorem rests on, in order."""
        needed: dict[Statement, Refutation] = {}
        given = set(self.given.values())

        def gather(theorem: Statement) -> None:
            if theorem in needed or theorem in given:
                return
            refutation = self.proved[theorem]
            earlier = given.union(list(self.proved)[: list(self.proved).index(theorem)])
            for premise in refutation.premises:
                if premise not in refutation.hypotheses:
                    found = source(earlier, refutation.hypotheses, premise)
                    assert found is not None
                    gather(found)
            needed[theorem] = refutation

        gather(theorem)
        return tuple(needed.values()) or (Refutation(theorem, (theorem,), ()),)
