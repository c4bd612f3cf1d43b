"""Values, truth and solution sets in any model, with Arb's ball arithmetic.

A term is read on one cell at a time, where it is one analytic formula (`interpreter`, `cells`).
Formulas are kept in a normal form, so that rationals and ties stay exact (`forms`). Balls come in
only to find a sign (`signs`) or to print digits (`enclosure`), and what they can't certify is
`Undecided`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from fractions import Fraction
from math import inf
from typing import Any

from verify._core import build
from verify._core.evidence import Decision, Fails, Holds, Interval, NoValue, Undecided, Value
from verify._core.model import Model, Table
from verify._core.shapes.goals import refutations
from verify._core.terms import Statement, Term
from verify._core.tree import instantiate, leading_variables
from verify._evaluate.balls.budget import allowing
from verify._evaluate.balls.calculus import substitute
from verify._evaluate.balls.cells import Cell
from verify._evaluate.balls.constants import as_term, between, enclosed
from verify._evaluate.balls.context import BallContext
from verify._evaluate.balls.forms import Form, Quantity, Symbol
from verify._evaluate.balls.interpreter import BallInterpreter
from verify._evaluate.balls.quantifiers import Region, counterexample
from verify._evaluate.rationals import simplest
from verify._evaluate.sampling import Sampler
from verify._semantics.budget import GaveUp

_STEPS, _QUICK_STEPS = 60_000, 3_000
_SAMPLES, _QUICK_SAMPLES, _FEW_SAMPLES = 1500, 120, 16
_STEPS_PER_ROW = 400
_DIGITS_PER_BUDGET = 20
_GIVING_UP = (GaveUp, RecursionError)


@contextmanager
def _scope(model: Model, steps: int = _STEPS) -> Iterator[BallContext]:
    tables = (each.law for each in model.populations.values() if isinstance(each.law, Table))
    with allowing(steps + _STEPS_PER_ROW * sum(len(each.scores) for each in tables)):
        yield BallInterpreter.of(model)


def value(term: Term, model: Model, *, digits: int = 15) -> Value | NoValue | Undecided:
    try:
        with _scope(model, _STEPS * (1 + digits // _DIGITS_PER_BUDGET)) as scope:
            found = scope.value(term)
            return (
                NoValue("it is undefined") if scope.is_undefined(found) else _value(found, digits)
            )
    except _GIVING_UP as failure:
        return Undecided(str(failure))


def _value(found: Quantity, digits: int = 15) -> Value:
    if isinstance(found, Form):
        return enclosed(found, digits)
    return Value(found, found, build.OO if found > 0 else build.neg(build.OO))


def decide(statement: Statement, model: Model, *, quick: bool = False) -> Decision:
    steps, samples = (_QUICK_STEPS, _QUICK_SAMPLES) if quick else (_STEPS, _SAMPLES)
    # A sweep has to settle a tail before it gets to any failure in the middle.
    looks_first = not (quick or model.span.is_bounded)
    early = looks_first and _sampled(statement, model, _QUICK_STEPS, _FEW_SAMPLES)
    if isinstance(early, Fails):
        return early
    try:
        with _scope(model, steps) as scope:
            if (region := counterexample(scope, statement)) is None:
                return Holds(exactly=False)
            return _fails(statement, _point(region), model)
    except _GIVING_UP as failure:
        reason = str(failure)
    found = _sampled(statement, model, steps, samples)
    return found if isinstance(found, Fails) else Undecided(reason, found)


def _sampled(statement: Statement, model: Model, steps: int, samples: int) -> Fails | int:
    """A failure at some point, or else the number of points at which the statement holds."""
    with suppress(*_GIVING_UP), _scope(model, steps) as scope:
        sampler, held = _BallSampler(scope, statement, samples), []
        for goal in refutations(statement):
            if not isinstance(found := sampler.search(goal), int):
                return _fails(statement, found, model)
            held.append(found)
        return min(held, default=0)
    return 0


class _BallSampler(Sampler[Any]):
    """All its samples share the budget that is in force."""

    patience = _SAMPLES

    def __init__(self, scope: BallContext, statement: Statement, most: int) -> None:
        super().__init__(statement, most)
        self.scope = scope

    def start(self) -> BallContext:
        return self.scope

    def fraction_near(self, constant: Form) -> Fraction:
        near = enclosed(constant, 12)
        return simplest(near.lower, near.upper) if near.lower < near.upper else Fraction(near.lower)

    def break_points(self, term: Term, variable: str) -> list[Form]:
        pieces = self.scope.sweep(*self.scope.span, self.scope.curve(variable, term))
        return [cell.lower for cell, _ in pieces if cell.lower]


def _point(region: Region) -> dict[str, Form]:
    """The simplest point of a region, as far as one can be found."""
    point: dict[str, Form] = {}
    symbols: dict[Symbol, Form] = {}
    with suppress(GaveUp):
        for name, place in region:
            if isinstance(place, Cell):
                ends = (end and substitute(end, symbols) for end in (place.lower, place.upper))
                point[name] = symbols[place.symbol] = Form.number(simplest(*between(*ends)))
            else:
                point[name] = substitute(place, symbols)
    return point


def _fails(statement: Statement, point: Mapping[str, Form], model: Model) -> Fails:
    """A false statement's witness, checked again. It leaves out values that can't be written."""
    named = ((name, as_term(point[name])) for name in leading_variables(statement) if name in point)
    at = {name: term for name, term in named if term}
    with suppress(*_GIVING_UP), _scope(model) as scope:
        if at and not scope.truth(instantiate(statement, at)):
            return Fails(at, exactly=False)
    return Fails(exactly=False)


def where(statement: Statement, variable: str, model: Model) -> tuple[Interval, ...] | Undecided:
    try:
        with _scope(model) as scope:
            return _intervals(scope, lambda at, x: at.bound(variable, x).truth(statement))
    except _GIVING_UP as failure:
        return Undecided(str(failure))


def _intervals(
    scope: BallContext, test: Callable[[BallContext, Form], bool]
) -> tuple[Interval, ...]:
    found: list[Interval] = []
    is_open = False
    for cell, holds in scope.sweep(None, None, test):
        parts = [(cell.lower or -inf, cell.upper or inf, False, holds)]
        if cell.upper:
            parts.append((cell.upper, cell.upper, True, test(scope, cell.upper)))
        for lower, upper, is_point, is_in in parts:
            if is_in and is_open:
                found[-1] = replace(found[-1], upper=_value(upper), upper_closed=is_point)
            elif is_in:
                found.append(Interval(_value(lower), _value(upper), is_point, is_point))
            is_open = is_in
    return tuple(found)
