"""Where a proof is stuck: statements that are not proved, and from which a goal would follow."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from verify._core.build import all_of, implies
from verify._core.claim import Claim, Named
from verify._core.dependencies import is_self_contained
from verify._core.terms import Compare, Continuous, Forall, Statement
from verify._core.tree import canonical, free
from verify._prove import subgoals
from verify._prove.attempt import Attempt
from verify._prove.finder.search import Bounds
from verify._prove.finder.tactics import Tactics
from verify._prove.kernel import rules
from verify._prove.kernel.checker import new_context, settled
from verify._prove.strategies import STRATEGIES
from verify._prove.strategies.sequents import Conjecture, Sequent, Situation, by_saturation

_BOUNDS = Bounds(depth=3, facts=400, steps=300_000, algebraic=60)
_MOST_WAYS = 6


def missing_steps(claim: Claim, conclusion: Named) -> Iterator[Statement]:
    """Statements of which any one would finish the first part of the conclusion that has no proof.

    They may be false. The last is that part itself.
    """
    if (goal := settled(claim, conclusion.statement)) is None:
        return
    parts = subgoals.parts(goal)
    attempt = Attempt(claim, replace(_BOUNDS, conjectures=True))
    proved = (len(parts) > 1 and attempt.establish(each, claim.hints) for each in parts)
    part = next(
        (each for each, is_proved in zip(parts, proved, strict=True) if not is_proved), goal
    )
    situation = Situation(claim, Sequent((), part), attempt.premises)
    while (step := situation.opened()) and not step[2]:
        situation = step[0]
    for found in chain(_side_conditions(attempt, situation), _conjectures(attempt, situation)):
        yield all_of(_closed(situation, each) for each in found)
    yield part


def _side_conditions(attempt: Attempt, situation: Situation) -> Iterator[list[Statement]]:
    """The quantified conditions of the rules that the search tried, such as that a function
    which is averaged under two laws never rises."""
    problem = attempt.described(situation.problem)
    tactics = Tactics(new_context(attempt.claim, situation.sequent.theorem), problem)
    tactics.saturate(_BOUNDS.depth, _BOUNDS.facts)
    uses = (fact.use for fact in tactics.state.facts if fact.use)
    opened = (
        x.arguments[0]
        for x in uses
        if x.rule in (rules.witness.__name__, rules.continuity.__name__)
    )
    stated = {canonical(each) for each in (situation.goal, *situation.known)}
    pool: list[Statement] = [
        each
        for each in opened
        if isinstance(each, Forall | Continuous)
        and free(each) <= situation.variables
        and canonical(each) not in stated
    ]
    for _ in range(_MOST_WAYS):
        found = attempt.refuted(replace(problem, givens=tuple(pool)), _BOUNDS)
        used = [each for each in pool if found and each in found.premises]
        left = [
            x for x in used if not attempt.confirm(by_saturation(x, "a side condition"), situation)
        ]
        if not left:
            return
        yield left
        pool.remove(left[-1])


def _conjectures(attempt: Attempt, situation: Situation) -> Iterator[list[Statement]]:
    for each in (each for strategy in STRATEGIES for each in strategy(situation)):
        if each.statement == situation.goal and not each.lemmas:
            continue
        enough = replace(situation, premises=(*situation.premises, each.statement))
        if attempt.confirm(each, situation):
            situation = enough
        elif attempt.from_lemmas(enough):
            attempt.proved.pop(situation.sequent.theorem, None)
            yield [_first_unproved(attempt, situation, each)]


def _first_unproved(attempt: Attempt, situation: Situation, conjecture: Conjecture) -> Statement:
    left = (each for each in conjecture.lemmas if not attempt.confirm(each, situation))
    return (
        _first_unproved(attempt, situation, lemma)
        if (lemma := next(left, None))
        else conjecture.statement
    )


def _closed(situation: Situation, statement: Statement) -> Statement:
    """For all values of the variables that meet the hypotheses."""
    hypotheses: Sequence[Statement] = situation.sequent.hypotheses
    names = tuple(situation.context.stages)
    limits = [
        each for each in hypotheses if isinstance(each, Compare) and each.relation in ("<", "<=")
    ]
    ranges = [each for each in limits if is_self_contained(each) and free(each).intersection(names)]
    body = implies(all_of(each for each in hypotheses if each not in ranges), statement)
    return Forall(names, all_of(ranges), body) if free(body).intersection(names) else body
