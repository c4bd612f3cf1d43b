"""Goals that compare functions with themselves, settled by where each rises, falls and jumps."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby
from typing import TYPE_CHECKING

from flint import arb

from verify._core.shapes.monotone import Trend
from verify._core.tree import free
from verify._evaluate import order_automaton
from verify._evaluate.balls.arbs import sign_of
from verify._evaluate.balls.calculus import differentiate, substitute
from verify._evaluate.balls.cells import Cell
from verify._evaluate.balls.enclosure import Box
from verify._evaluate.balls.extended import UNDEFINED
from verify._evaluate.balls.forms import Binder, Form, to_fmpq
from verify._evaluate.balls.limits import Quantity
from verify._evaluate.balls.lines import Point, hull, meets
from verify._evaluate.balls.points import between, fractions
from verify._evaluate.balls.pointwise import direction
from verify._evaluate.order_automaton import MIXED, Behaviour
from verify._semantics.budget import Unsupported

if TYPE_CHECKING:
    from verify._evaluate.balls.scope import Scope

_CLOSENESS = (1, 2, 3, 4, 5)


@dataclass(frozen=True)
class _Run:
    """A point, or a cell on which each label is constant and each function is monotone."""

    place: Form | Cell
    labels: tuple[bool, ...]
    values: tuple[Quantity, ...]
    slopes: tuple[int, ...] | None = None


def solve(scope: Scope, trend: Trend) -> Point | None:
    """A point that meets the goal, or None if there is none."""
    with suppress(order_automaton.Perhaps):
        if (seen := order_automaton.can_meet(trend, _behaviours(scope, trend))) is None:
            return None
        places = [run.place for run, _ in seen]
        awkward = (i for i, x in enumerate(places) if isinstance(x, Form) and x.rational is None)
        placed = order_automaton.placement(trend, tuple(how for _, how in seen), frozenset(awkward))
        for closeness in _CLOSENESS:
            values = list(_values(places, placed, closeness))
            point = {x: values[i] for x, i in zip(trend.goal.variables, placed.ranks, strict=True)}
            if meets(scope, trend.goal, point):
                return point
    raise Unsupported("the answer depends on more than where functions rise and fall")


def _behaviours(scope: Scope, trend: Trend) -> Iterator[tuple[_Run, Behaviour]]:
    latest: dict[int, _Run] = {}
    for run in _runs(scope, trend):
        if trend.subtracted and not all(isinstance(each, Form) for each in run.values):
            raise Unsupported("it takes differences of values that are not finite")
        defined = tuple(each is not UNDEFINED for each in run.values)
        jumps = tuple(
            _jump(scope, trend, i, latest[i], run) if is_defined and i in latest else 0
            for i, is_defined in enumerate(defined)
        )
        latest |= {i: run for i, is_defined in enumerate(defined) if is_defined}
        yield run, Behaviour(run.labels, defined, jumps, run.slopes)


def _runs(scope: Scope, trend: Trend) -> Iterator[_Run]:
    def at_point(at: Scope, x: Form) -> _Run:
        at = at.bound(trend.goal.point, x)
        values = tuple(map(at.term, trend.functions))
        return _Run(x, tuple(map(at.truth, trend.labels)), values)

    def inside(at: Scope, x: Form) -> _Run:
        run = at_point(at, x)
        slopes = tuple(_slope(at, trend, *pair) for pair in enumerate(run.values))
        return _Run(at.cell, run.labels, run.values, slopes)

    lower, upper = hull(scope, trend.goal)
    if lower:
        yield at_point(scope, lower)
    for cell, run in scope.sweep(lower, upper, inside):
        yield run
        if cell.upper:
            yield at_point(scope, cell.upper)


def _way(scope: Scope, trend: Trend, index: int, form: Form) -> int | None:
    """The way that a function goes throughout, worth asking where its slope is dear to enclose."""
    is_dear = form.is_long or any(
        isinstance(atom, Binder) and atom.body.symbols != {atom.dummy} for atom in form.walk()
    )
    if not is_dear:
        return None
    function, x = trend.functions[index], trend.goal.point
    names = sorted(free(function) - {x})
    return scope.remembered((direction, function, x), names, lambda at: direction(at, function, x))


def _slope(scope: Scope, trend: Trend, index: int, form: Quantity) -> int:
    if not isinstance(form, Form):
        return 0
    cell = scope.cell
    if _way(scope, trend, index, form) is not None and cell.has_fixed_ends:
        # An analytic function that never turns back is constant or strictly monotone.
        points = fractions(*between(cell.lower, cell.upper), 2)
        if form.symbols == {cell.symbol}:
            start, stop = (Box({cell.symbol: arb(to_fmpq(each))}).of(form) for each in points)
            if way := sign_of(stop - start):
                return way
        first, last = (substitute(form, {cell.symbol: Form.number(each)}) for each in points)
        return scope.sign(last - first)
    return scope.sign(differentiate(form, cell.symbol))


def _jump(scope: Scope, trend: Trend, index: int, before: _Run, after: _Run) -> int:
    """The sign of a function's change from the end of one run to the start of a later one.

    A jump that can only go the way of a cell next to it changes no order, and is given as 0.
    """
    left, right = before.values[index], after.values[index]
    if not (isinstance(left, Form) and isinstance(right, Form)):
        return scope.order(right, left) or 0
    for run, form in ((before, left), (after, right)):
        if (
            run.slopes
            and run.slopes[index]
            and run.slopes[index] == _way(scope, trend, index, form)
        ):
            return 0
    with suppress(Unsupported):
        start, stop = (
            scope.approach(run.place, side).limit(form) if isinstance(run.place, Cell) else form
            for run, form, side in ((before, left, -1), (after, right, 1))
        )
        return scope.order(stop, start) or 0
    return MIXED


def _values(
    places: Sequence[Form | Cell], placed: order_automaton.Placement, closeness: int
) -> Iterator[Form]:
    """A number for each rank. Those near an end of a cell get nearer as `closeness` grows."""
    far = 2**2**closeness
    for (index, site), same in groupby(placed.places):
        if isinstance(place := places[index], Form):
            yield place
            continue
        a, b = between(place.lower, place.upper)
        start, stop = (
            Fraction(a if place.lower else b - far),
            Fraction(b if place.upper else a + far),
        )
        near = (stop - start) / far
        windows = {
            -1: (start, start + near),
            0: (start + near, stop - near),
            1: (stop - near, stop),
        }
        yield from map(Form.number, fractions(*windows[site], len(list(same))))
