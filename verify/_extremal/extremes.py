"""The search for extreme models: many starts, each solved, rounded and checked."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import count
from math import inf
from random import Random

from verify._core.build import TRUE
from verify._core.claim import Claim
from verify._core.evidence import Fails, Value
from verify._core.model import Model
from verify._core.terms import Num, Statement, Term
from verify._core.tree import substitute
from verify._evaluate import decide, value
from verify._extremal.ascent import TOLERANCE, Iterate, Program
from verify._extremal.clauses import Clause, Clausifier
from verify._extremal.families import Family, Style
from verify._extremal.rounding import rounded
from verify._semantics.budget import Budget, Exhausted, Unsupported

_STYLES = (
    Style(),
    Style("hinges", rich_costs=True),
    Style("squares"),
    Style("steps", rich_costs=True),
    Style("affine", cells=True),
    Style("hinges"),
    Style("squares", rich_costs=True),
)
# A statement that holds by this share of its sides leaves room for plain numbers.
_ENOUGH = 0.2
# More atoms are tried only for a statement that is this near to holding.
_NEAR = 0.1
_CUTS = 4
# Much room gives plain models, and little reaches those near the edge of the assumptions.
_ROOMS = 1, 1, 30, 1, 0.01
_STEPS_A_START, _STEPS_A_CHECK, _STEPS_TO_FINISH = 100, 400, 150_000


@dataclass(frozen=True)
class Extreme:
    """A model with no blanks, values `at` for the variables, and what the program reached there."""

    model: Model
    at: Mapping[str, Term]
    value: float


@dataclass(frozen=True)
class _Aim:
    """`precision` is the least gain worth a step, and `room` the slack in a strict comparison."""

    statement: Statement
    objective: Term | None
    variables: tuple[str, ...]
    precision: float
    room: float


def models_with(claim: Claim, statement: Statement, *, seed: int, steps: int) -> Iterator[Extreme]:
    """Models that seem to meet the claim's assumptions and the statement, with a wide margin.

    `at` has values for the variables that the statement says exist. A step is some 20 microseconds.
    """
    return _extremes(claim, _Aim(statement, None, (), 1e-4, 1e-3), seed, steps)


def maxima(
    claim: Claim,
    objective: Term,
    variables: Sequence[str] = (),
    limits: Statement = TRUE,
    *,
    seed: int,
    steps: int,
    precision: float = 1e-7,
) -> Iterator[Extreme]:
    """Ever greater local maxima of a term, over the models that meet the claim's assumptions and
    over the term's free `variables` within `limits`."""
    aim = _Aim(limits, objective, tuple(variables), precision, precision)
    return _extremes(claim, aim, seed, steps)


def _extremes(claim: Claim, aim: _Aim, seed: int, steps: int) -> Iterator[Extreme]:
    if claim.model.features is not None or claim.model.span.is_closed:
        return
    budget, least = Budget(steps), -inf if aim.objective else -TOLERANCE
    with suppress(Exhausted):
        for start in count():
            budget.spend(_STEPS_A_START)
            program = _program(claim, aim, start, Random(f"start {start} of {seed}"), budget)
            with suppress(Unsupported):
                if len(program.family.start) and (
                    found := _solved(program, aim, least, start % 2 == 1)
                ):
                    yield found
                    least = found.value + aim.precision if aim.objective else least


def _program(claim: Claim, aim: _Aim, start: int, random: Random, budget: Budget) -> Program:
    found = Clausifier(claim.parameters, random)
    found.witnesses += aim.variables
    found.require("", aim.statement, aimed=aim.objective is None)
    found.require("parameters", claim.ranges)
    for each in (*claim.assumptions, *claim.in_class):
        found.require(each.name, each.statement)
    family = Family(claim, found, aim.objective, _STYLES[start % len(_STYLES)], random)
    room = aim.room * _ROOMS[start % len(_ROOMS)]
    return Program(family, found.clauses, aim.objective, room, start % 4 != 3, budget)


def _solved(program: Program, aim: _Aim, least: float, blocks_first: bool) -> Extreme | None:
    """The exchange method: where the evaluator finds a clause false between the points at which
    it was imposed, it is imposed there too."""
    x = program.family.start
    for _ in range(_CUTS):
        point = program.restored(program.at(x), patient=True)
        if point is None:
            return None
        local, point = _on_a_face(program, _maximum(program, point, aim, blocks_first), aim)
        if not point.value > least:
            return None
        # What has been found is not dropped for want of a few steps.
        spare = Budget(_STEPS_TO_FINISH)
        try:
            loss = aim.precision if aim.objective else min(max(point.value, 0), 1)
            model, at = rounded(replace(local, budget=spare), point, loss)
        except Exhausted:
            return None
        finally:
            program.budget.steps -= _STEPS_TO_FINISH - spare.steps + _STEPS_A_CHECK
        cuts = [cut for each in program.clauses if (cut := _cut(each, model, at))]
        if not cuts:
            return Extreme(model, at, point.value)
        program.clauses += cuts
        x = point.x
    return None


def _maximum(program: Program, point: Iterate, aim: _Aim, blocks_first: bool) -> Iterate:
    """With `blocks_first`, a poor law can't drive the parameters to where every law ties."""
    enough = inf if aim.objective else _ENOUGH
    if blocks_first:
        point = program.ascended(point, enough, aim.precision / 10, jointly=False)
    point = program.ascended(point, enough, aim.precision)
    fineness, failures = 8, 0
    while failures < 3 and fineness**2 * aim.precision < 100:
        fineness *= 2
        if not (aim.objective or -_NEAR < point.value < 0):
            break
        if not program.family.refine(point.x, fineness):
            break
        if (again := program.restored(program.at(point.x))) is None:
            break
        again = program.ascended(again, enough, aim.precision)
        failures += again.value <= point.value + aim.precision and not aim.objective
        point = again
    return point


def _on_a_face(program: Program, point: Iterate, aim: _Aim) -> tuple[Program, Iterate]:
    """A better point and the program that it solves, if a jump is what stopped the ascent."""
    face = program.on_face(point) if aim.objective or -1 + _NEAR < point.value < 0 else None
    if face and (again := face.restored(face.at(point.x))):
        again = face.ascended(again, inf if aim.objective else _ENOUGH, aim.precision)
        if again.value > point.value + aim.precision:
            return face, again
    return program, point


def _cut(clause: Clause, model: Model, at: Mapping[str, Term]) -> Clause | None:
    """An instance of the clause that is false in the model."""
    if not clause.variables:
        return None
    decision = decide(substitute(clause.statement, at), model, quick=True)
    if not isinstance(decision, Fails):
        return None
    place: dict[str, Term] = {}
    for name in clause.variables:
        found = value(decision.at[name], model) if name in decision.at else None
        if not isinstance(found, Value):
            return None
        place[name] = Num(Fraction(found.lower))
    return clause.instance(place)
