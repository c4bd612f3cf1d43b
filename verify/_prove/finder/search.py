"""Gather facts, the shallowest first, until the solver finds them inconsistent."""

from collections.abc import Sequence
from dataclasses import dataclass

from verify._core.terms import Statement
from verify._prove.finder.cores import core
from verify._prove.finder.saturation import Fact
from verify._prove.finder.tactics import Problem, Tactics
from verify._prove.kernel.checker import Refutation
from verify._prove.kernel.context import Context
from verify._prove.kernel.encoding import Encoder
from verify._prove.kernel.notation import variables_in


@dataclass(frozen=True)
class Bounds:
    """The greatest depth, the most facts, and the solver's steps for one query."""

    depth: int = 5
    facts: int = 1_200
    steps: int = 1_000_000


def refute(context: Context, problem: Problem, bounds: Bounds) -> Refutation | None:
    tactics, encoder = Tactics(context, problem), Encoder(context)
    facts, encoded, stuck = tactics.state.facts, list[str](), 0
    for level in range(bounds.depth + 1):
        has_room = tactics.saturate(level, bounds.facts)
        if len(encoded) < len(facts):
            encoded.extend(encoder.statement(fact.statement) for fact in facts[len(encoded) :])
            found = core(encoder, encoded, bounds.steps)
            if isinstance(found, list):
                needed = _smaller(context, facts, found, bounds)
                return _refutation(context, problem.goal, facts, needed)
            stuck += found == "unknown"
        if stuck > 1 or not has_room:
            break
    return None


def _smaller(
    context: Context, facts: Sequence[Fact], found: list[int], bounds: Bounds
) -> list[int]:
    """Drop what the proof can do without, so that there is less to read."""
    encoder = Encoder(context)
    encoded = [encoder.statement(facts[index].statement) for index in found]
    needed = core(encoder, encoded, bounds.steps, minimal=True)
    return found if isinstance(needed, str) else [found[each] for each in needed]


def _refutation(
    context: Context, goal: Statement, facts: Sequence[Fact], core: Sequence[int]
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
