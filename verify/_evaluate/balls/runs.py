"""Goals that compare functions with themselves, settled by where each rises, falls and jumps."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING

from verify._core.terms import Term
from verify._evaluate.balls.calculus import differentiate, substitute
from verify._evaluate.balls.cells import Cell
from verify._evaluate.balls.errors import Unsettled
from verify._evaluate.balls.forms import Binder, Form
from verify._evaluate.balls.limits import Beyond, Quantity
from verify._evaluate.balls.lines import Point, hull, meets
from verify._evaluate.balls.placements import Line, Place, Run
from verify._evaluate.balls.points import between, fractions, spread
from verify._evaluate.balls.pointwise import direction
from verify._evaluate.exact.trends import Trend
from verify._evaluate.goals import POINT

if TYPE_CHECKING:
    from verify._evaluate.balls.scope import Scope

_MOST_TRIALS = 40


def solve(scope: Scope, trend: Trend) -> Point | None:
    """A point that meets the goal, or None if there is none."""
    runs = list(_merged(_runs(scope, trend)))
    if trend.subtracted and any(each and each.value for run in runs for each in run.beyond):
        raise Unsettled("differences of infinite values")
    line, names = Line(runs), trend.goal.variables

    def trial(places: Sequence[Place]) -> Point | None:
        points = (dict(zip(names, each, strict=True)) for each in _trials(runs, places))
        return next((point for point in points if meets(scope, trend.goal, point)), None)

    doubtful: list[Sequence[Place]] = []
    for places in line.placements(trend.formula, len(names), scope.cell.budget):
        if (met := line.meets(trend.formula, places)) and (point := trial(places)):
            return point
        if met is not False:
            doubtful.append(places)
    if point := next(filter(None, map(trial, doubtful[:_MOST_TRIALS])), None):
        return point
    if doubtful:
        raise Unsettled("the answer depends on more than where functions rise and fall")
    return None


def _runs(scope: Scope, trend: Trend) -> Iterator[Run]:
    def survey(at: Scope, x: Form) -> tuple[Run, list[Quantity]]:
        at = at.bound(POINT, x)
        values = [at.term(each) for each in trend.functions]
        beyond = tuple(each if isinstance(each, Beyond) else None for each in values)
        return Run(x, x, tuple(map(at.truth, trend.labels)), beyond, None), values

    def inside(at: Scope, x: Form) -> tuple[Run, list[Quantity]]:
        run, values = survey(at, x)
        slopes = tuple(_slope(at, *pair) for pair in zip(trend.functions, values, strict=True))
        return replace(run, lower=at.cell.lower, upper=at.cell.upper, slopes=slopes), values

    def jumps(cell: Cell, side: int, run: Run, forms: list[Quantity]) -> tuple[int | None, ...]:
        rows = zip(trend.functions, run.slopes or (), forms, at_cut, strict=True)
        return tuple(
            0
            if slope and slope == _way(scope, function, form)
            else _jump(scope, cell, side, form, end)
            for function, slope, form, end in rows
        )

    lower, upper = hull(scope, trend.goal)
    unknown = (None,) * len(trend.functions)
    if lower:
        point, at_cut = survey(scope, lower)
        yield replace(point, jumps=unknown)
    for cell, (run, forms) in scope.sweep(lower, upper, inside):
        yield replace(run, jumps=jumps(cell, 1, run, forms) if cell.lower else unknown)
        if cell.upper:
            point, at_cut = survey(scope, cell.upper)
            yield replace(point, jumps=jumps(cell, -1, run, forms))


def _way(scope: Scope, function: Term, form: Quantity) -> int | None:
    """The way that a function goes throughout, worth asking where its slope is dear to enclose."""
    is_dear = isinstance(form, Form) and any(
        isinstance(atom, Binder) and atom.body.symbols != {atom.dummy} for atom in form.walk()
    )
    return direction(scope, function, POINT) if is_dear else None


def _slope(scope: Scope, function: Term, form: Quantity) -> int:
    if not isinstance(form, Form):
        return 0
    cell = scope.cell
    if _way(scope, function, form) is not None and cell.has_fixed_ends:
        # An analytic function that never turns back is constant or strictly monotone.
        first, last = (Form.number(each) for each in fractions(*between(cell.lower, cell.upper), 2))
        return scope.sign(
            substitute(form, {cell.symbol: last}) - substitute(form, {cell.symbol: first})
        )
    return scope.sign(differentiate(form, cell.symbol))


def _jump(scope: Scope, cell: Cell, side: int, form: Quantity, at_end: Quantity) -> int | None:
    """The sign of the change, going right, between a formula and the value at one of its ends."""
    if isinstance(form, Form) and isinstance(at_end, Form):
        with suppress(Unsettled):
            change = scope.order(scope.approach(cell, side).limit(form), at_end)
            return change and side * change
    return None


def _merged(runs: Iterator[Run]) -> Iterator[Run]:
    """Join intervals across a point at which every function goes on the same way."""
    done: list[Run] = []
    for run in runs:
        if run.slopes is not None and len(done) >= 2:
            before, point = done[-2:]
            steps = zip(run.slopes, point.jumps, run.jumps, run.beyond, strict=True)
            if (
                before.slopes == run.slopes
                and before.labels == point.labels == run.labels
                and before.beyond == point.beyond == run.beyond
                and all(beyond or {a, b} <= {0, slope} for slope, a, b, beyond in steps)
            ):
                done[-2:] = [replace(before, upper=run.upper)]
                continue
        done.append(run)
    return iter(done)


def _trials(runs: Sequence[Run], places: Sequence[Place]) -> Iterator[tuple[Form, ...]]:
    """Points in these places: simple fractions first, then some ever closer to their runs' ends."""
    used = sorted({index for index, _ in places})
    options: list[list[Sequence[Form]]] = []
    for index in used:
        run, count = runs[index], 1 + max(rank for at, rank in places if at == index)
        if run.slopes is None and run.lower:
            options.append([[run.lower]])
        else:
            options.append(list(spread(run.lower, run.upper, count)))
    for choice in product(*options):
        yield tuple(choice[used.index(index)][rank] for index, rank in places)
