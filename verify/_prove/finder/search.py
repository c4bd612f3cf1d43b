"""Gather facts, the shallowest first, until the solver finds them inconsistent."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from verify._prove.finder.cores import algebraic_core, core
from verify._prove.finder.positivstellensatz import products
from verify._prove.finder.saturation import Fact
from verify._prove.finder.tactics import Problem, Tactics
from verify._prove.kernel.checker import Refutation
from verify._prove.kernel.context import Context
from verify._prove.kernel.encoding import Encoder
from verify._prove.kernel.notation import variables_in

_GLANCE = 100_000


@dataclass(frozen=True)
class Bounds:
    """The greatest depth, the most facts, and the solver's steps for one query.

    If `algebraic` is set, the solver is the light one, and a query that it gives up on goes to the
    methods for polynomials if it has at most that many facts. `conjectures` allows lemmas.
    """

    depth: int = 5
    facts: int = 1_200
    steps: int = 1_000_000
    algebraic: int = 0
    conjectures: bool = False


def refute(context: Context, problem: Problem, bounds: Bounds) -> Refutation | None:
    tactics, encoder = Tactics(context, problem), Encoder(context)
    facts, encoded, stuck = tactics.state.facts, list[str](), 0
    for level in range(bounds.depth + 1):
        has_room = tactics.saturate(level, bounds.facts)
        if len(encoded) < len(facts):
            encoded.extend(encoder.statement(fact.statement) for fact in facts[len(encoded) :])
            found = core(encoder, encoded, bounds.steps, is_light=bool(bounds.algebraic))
            if isinstance(found, list):
                return _refutation(problem, facts, _smaller(context, facts, found, bounds))
            is_hard = found == "unknown" and len(facts) <= bounds.algebraic
            if is_hard and (refutation := _by_algebra(context, problem, facts, bounds)):
                return refutation
            stuck += found == "unknown" and not bounds.algebraic
        if stuck > 1 or not has_room:
            break
    return None


def _by_algebra(
    context: Context, problem: Problem, facts: Sequence[Fact], bounds: Bounds
) -> Refutation | None:
    """A sum of products is the better proof, since a reader can check it."""
    encoder = Encoder(context, is_algebraic=True)
    encoded = [encoder.statement(fact.statement) for fact in facts]
    if algebraic_core(encoder, encoded, _GLANCE, is_brief=True) == "sat":
        return None
    if (more := products(context, facts)) is not None:
        facts = [*facts, *more]
        return _refutation(problem, facts, _smaller(context, facts, [*range(len(facts))], bounds))
    found = algebraic_core(encoder, encoded, bounds.steps)
    if isinstance(found, str):
        return None
    return replace(_refutation(problem, facts, found), is_algebraic=True)


def _smaller(
    context: Context, facts: Sequence[Fact], found: list[int], bounds: Bounds
) -> list[int]:
    """Drop what the proof can do without, so that there is less to read."""
    encoder = Encoder(context)
    encoded = [encoder.statement(facts[index].statement) for index in found]
    needed = core(encoder, encoded, bounds.steps, minimal=True, is_light=bool(bounds.algebraic))
    return found if isinstance(needed, str) else [found[each] for each in needed]


def _refutation(problem: Problem, facts: Sequence[Fact], core: Sequence[int]) -> Refutation:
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
    uses = tuple(fact.use for fact in kept if fact.use)
    return Refutation(problem.goal, tuple(dict.fromkeys(premises)), uses, problem.hypotheses)
