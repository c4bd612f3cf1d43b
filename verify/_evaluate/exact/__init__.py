"""Exact values and decisions in piecewise algebraic models. It gives up on anything else.

`interpreter` reads the tree, and `decomposition` sweeps its variables through the cells on which it
gives one formula. `plans` chooses how to settle a quantifier from its shape. `splines` is an
optional fast path for functions of one variable with rational break points.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from math import isfinite

from verify._core.evidence import Fails, Holds, Interval, NoValue, Undecided, Value
from verify._core.model import Model, Span
from verify._core.shapes.goals import Goal, refutations
from verify._core.terms import And, Forall, Statement, Term
from verify._core.tree import leading_variables
from verify._evaluate.exact import constants, laws, quantifiers, splines, witnesses
from verify._evaluate.exact.algebraic import Real, Surd
from verify._evaluate.exact.context import Setting
from verify._evaluate.exact.decomposition import Segment
from verify._evaluate.exact.interpreter import ExactInterpreter
from verify._evaluate.exact.margins import Slack
from verify._semantics.budget import Exhausted, GaveUp

__all__ = ["decide", "is_density", "is_quick", "margin", "setting_of", "value", "where"]

_STEPS, _QUICK_STEPS, _FEW_STEPS = 40_000, 2_000, 16
_SAMPLES, _QUICK_SAMPLES = 600, 48
_settings = lru_cache(maxsize=8)(Setting)


def value(term: Term, model: Model, *, digits: int = 15) -> Value | NoValue:
    run = setting_of(model).start()
    if run.is_undefined(number := run.value(term)):
        return NoValue("it is undefined")
    return constants.enclosed(run.space, number, digits)


def decide(statement: Statement, model: Model, *, quick: bool = False) -> Holds | Fails | Undecided:
    setting = setting_of(model, quick)
    if splines.holds_termwise(setting, statement):
        return Holds()
    doubts: list[Undecided] = []
    for goal in refutations(statement):
        try:
            witness = quantifiers.find(setting.start(), goal)
            point = witness() if witness else None
        except Exhausted as reason:
            sampler = witnesses.ExactSampler(
                setting, statement, _QUICK_SAMPLES if quick else _SAMPLES
            )
            if isinstance(found := sampler.search(goal), int):
                doubts.append(Undecided(str(reason), found))
                continue
            point = dict(found)
        if point is not None:
            return _failure(setting, statement, goal, point, quick)
    return min(doubts, key=lambda each: each.samples) if doubts else Holds()


def is_quick(statement: Statement, model: Model) -> bool:
    """Whether a statement is settled in a few steps, which is the same on every machine."""
    setting = Setting(ExactInterpreter, model, _FEW_STEPS)
    try:
        for goal in refutations(statement):
            quantifiers.find(setting.start(), goal)
    except GaveUp:
        return False
    return True


def where(statement: Statement, variable: str, model: Model) -> tuple[Interval, ...]:
    run = setting_of(model).start()
    spans: list[Segment] = []
    for cell in quantifiers.members(run, variable, statement):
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


def margin(statement: Statement, model: Model) -> float | None:
    slack = Slack(setting_of(model, quick=True).start()).slack(statement, {})
    return slack if isfinite(slack) else None


def is_density(formula: Term, model: Model, span: Span) -> bool:
    """A quick sufficient test that a piecewise polynomial is a density, up to scale."""
    with suppress(GaveUp):
        return laws.is_density(setting_of(model, quick=True).start(), formula, span)
    return False


def setting_of(model: Model, quick: bool = False) -> Setting:
    return _settings(ExactInterpreter, model, _QUICK_STEPS if quick else _STEPS)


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
