"""Gather facts, the cheapest first, until the solver finds them inconsistent."""

from collections.abc import Sequence
from dataclasses import dataclass

from verify._core.terms import Statement
from verify._prove.finder.board import Fact
from verify._prove.finder.cores import core
from verify._prove.finder.tactics import Problem, Tactics
from verify._prove.kernel.checker import Refutation
from verify._prove.kernel.encoding import Encoder
from verify._prove.kernel.phrases import variables_in
from verify._prove.kernel.scope import Scope


@dataclass(frozen=True)
class Effort:
    """The dearest move, the most facts, and the solver's steps for one query."""

    price: int = 5
    facts: int = 1_200
    steps: int = 1_000_000


def refute(scope: Scope, problem: Problem, effort: Effort) -> Refutation | None:
    tactics, encoder = Tactics(scope, problem), Encoder(scope)
    facts, encoded, stuck = tactics.board.facts, list[str](), 0
    for level in range(effort.price + 1):
        has_room = tactics.saturate(level, effort.facts)
        if len(encoded) < len(facts):
            encoded.extend(encoder.statement(fact.statement) for fact in facts[len(encoded) :])
            found = core(encoder, encoded, effort.steps)
            if isinstance(found, list):
                needed = _smaller(scope, facts, found, effort)
                return _refutation(scope, problem.goal, facts, needed)
            stuck += found == "unknown"
        if stuck > 1 or not has_room:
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
