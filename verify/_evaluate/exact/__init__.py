"""Exact values and decisions in piecewise algebraic models. Anything else raises `Unsupported`.

`interpreter` is the one evaluator of the tree, and `space` sweeps its variables through the
cells on which it gives one formula. `plans` chooses how to settle a quantifier from its shape, and
`piecewise` is the quick way through functions of one variable with rational break points.
"""

from collections.abc import Iterator
from contextlib import suppress
from math import isfinite

from verify._core.evidence import Fails, Holds, Interval, NoValue, Undecided, Value
from verify._core.model import Model
from verify._core.shapes.goals import Goal, refutations
from verify._core.terms import And, Forall, Statement, Term
from verify._core.tree import leading_variables
from verify._evaluate.exact import constants, laws, quantifiers, termwise, witnesses
from verify._evaluate.exact.algebraic import Real, Surd
from verify._evaluate.exact.arithmetic import is_undefined
from verify._evaluate.exact.interpreter import Interpreter
from verify._evaluate.exact.margins import Gauge
from verify._evaluate.exact.sampling import Sampler
from verify._evaluate.exact.setting import Setting
from verify._evaluate.exact.sketches import Sketch
from verify._evaluate.exact.space import Segment
from verify._evaluate.submodels import Memory
from verify._semantics.budget import Exhausted, GaveUp

__all__ = ["decide", "is_density", "is_quick", "margin", "sketch", "value", "where"]

_STEPS, _QUICK_STEPS, _FEW_STEPS = 40_000, 2_000, 16
_LINES, _QUICK_LINES = 150, 12
_SETTINGS: Memory[Setting] = Memory(8)


def value(term: Term, model: Model, *, digits: int = 15) -> Value | NoValue:
    run = _setting(model).start()
    if is_undefined(number := run.value(term, {})):
        return NoValue("it is undefined")
    return constants.enclosed(run.space, number, digits)


def decide(statement: Statement, model: Model, *, quick: bool = False) -> Holds | Fails | Undecided:
    setting = _setting(model, quick)
    if termwise.holds(setting, statement):
        return Holds()
    doubts: list[Undecided] = []
    for goal in refutations(statement):
        try:
            witness = quantifiers.find(setting.start(), goal, {})
            point = witness() if witness else None
        except Exhausted as reason:
            sampler = Sampler(setting, goal, _QUICK_LINES if quick else _LINES)
            point = sampler.search()
            doubts.append(Undecided(str(reason), sampler.samples))
        if point is not None:
            return _failure(setting, statement, goal, point, quick)
    return min(doubts, key=lambda each: each.samples) if doubts else Holds()


def is_quick(statement: Statement, model: Model) -> bool:
    """Whether it is settled in a few steps, which is the same on every machine."""
    setting = Setting(model, _FEW_STEPS, Interpreter)
    try:
        for goal in refutations(statement):
            quantifiers.find(setting.start(), goal, {})
    except GaveUp:
        return False
    return True


def where(statement: Statement, variable: str, model: Model) -> tuple[Interval, ...]:
    run = _setting(model).start()
    spans: list[Segment] = []
    for cell in quantifiers.members(run, variable, statement, {}):
        if (
            spans
            and run.space.compare(spans[-1].upper, cell.lower) == 0
            and (spans[-1].upper_closed or cell.is_point)
        ):
            spans[-1] = Segment(spans[-1].lower, cell.upper, spans[-1].lower_closed, cell.is_point)
        else:
            spans.append(Segment(cell.lower, cell.upper, cell.is_point, cell.is_point))
    return tuple(
        Interval(
            constants.enclosed(run.space, span.lower),
            constants.enclosed(run.space, span.upper),
            span.lower_closed,
            span.upper_closed,
        )
        for span in spans
    )


def sketch(term: Term, variable: str, model: Model) -> Sketch:
    setting = _setting(model)
    return Sketch(setting, term, variable, setting.start().profile(term, variable))


def margin(statement: Statement, model: Model) -> float | None:
    slack = Gauge(_setting(model, quick=True).start()).slack(statement, {})
    return slack if isfinite(slack) else None


def is_density(formula: Term, model: Model) -> bool:
    """A quick test that most polynomial densities pass. One that fails it may still be sound."""
    with suppress(GaveUp):
        return laws.is_density(_setting(model, quick=True).start(), formula)
    return False


def _setting(model: Model, quick: bool = False) -> Setting:
    # A setting keeps its model alive, so no other model can have this id while it is remembered.
    steps = _QUICK_STEPS if quick else _STEPS
    return _SETTINGS.get((id(model), quick), lambda: Setting(model, steps, Interpreter))


def _failure(
    setting: Setting, statement: Statement, goal: Goal, point: dict[str, Real], quick: bool
) -> Fails:
    if not quick or any(isinstance(each, Surd) for each in point.values()):
        point = witnesses.simplified(setting, goal, point)
    space, hidden = setting.start().space, set(_rebound(statement, ()))
    names = [name for name in leading_variables(statement) if name in point and name not in hidden]
    return Fails({name: constants.written(space, point[name]) for name in names})


def _rebound(statement: Statement, outer: tuple[str, ...]) -> Iterator[str]:
    """Leading variables that hide others of the same name. One value can't stand for both."""
    match statement:
        case Forall(variables, _, body):
            yield from (name for name in variables if name in outer)
            yield from _rebound(body, (*outer, *variables))
        case And(parts):
            for part in parts:
                yield from _rebound(part, outer)
