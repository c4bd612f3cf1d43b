"""Goals that compare functions with themselves, settled by where each rises, falls and jumps."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cmp_to_key
from itertools import accumulate, product
from typing import TYPE_CHECKING

from verify._core.terms import And, Implies, Not, Or, Term
from verify._evaluate.balls import extended
from verify._evaluate.balls.calculus import differentiate, substitute
from verify._evaluate.balls.cells import Cell
from verify._evaluate.balls.errors import Unsettled
from verify._evaluate.balls.forms import ZERO, Binder, Form
from verify._evaluate.balls.limits import Beyond, Quantity
from verify._evaluate.balls.points import between, fractions, spread
from verify._evaluate.balls.pointwise import direction
from verify._evaluate.exact.trends import Formula, Joined, Label, Order, Trend
from verify._evaluate.goals import POINT, bounds

if TYPE_CHECKING:
    from verify._evaluate.balls.scope import Scope

_MOST_TRIALS = 200
_ANY = frozenset([-1, 0, 1])


@dataclass(frozen=True)
class _Run:
    """A point, or an interval on which each label is constant and each function is monotone.

    For each function, `slopes` has its direction inside, `jumps` the sign of its change on coming
    from the run before (None if unknown), and `beyond` its value if that is not a real number.
    A jump that can only go the way of the interval next to it changes nothing, and may be given as 0.
    """

    lower: Form | None
    upper: Form | None
    labels: tuple[bool, ...]
    beyond: tuple[Beyond | None, ...]
    slopes: tuple[int, ...] | None
    jumps: tuple[int | None, ...] = ()


def solve(scope: Scope, trend: Trend) -> tuple[Form, ...] | None:
    """A point that meets the goal, or None if there is none. Raises Unsettled if runs can't tell."""
    runs = list(_merged(_runs(scope, trend)))
    if trend.subtracted and any(each and each.value for run in runs for each in run.beyond):
        raise Unsettled("differences of infinite values")
    line, doubtful = _Line(runs), []
    for places in _placements(runs, len(trend.goal.variables)):
        scope.cell.budget.spend()
        if (met := line.meets(trend.formula, places)) is not False:
            doubtful.append((met is None, places))
    for _, places in sorted(doubtful)[:_MOST_TRIALS]:
        for point in _trials(scope, runs, places):
            at = scope
            for name, value in zip(trend.goal.variables, point, strict=True):
                at = at.bound(name, value)
            with suppress(Unsettled):
                if not at.has(False, trend.goal.conditions):
                    return point
    if doubtful:
        raise Unsettled("the answer depends on more than where functions rise and fall")
    return None


def _hull(scope: Scope, trend: Trend, side: int) -> Form | None:
    """A bound on all the goal's variables."""
    ends: list[Form] = []
    for name in trend.goal.variables:
        values = (scope.term(each.term) for each in bounds(trend.goal, name, side))
        if (end := next((each for each in values if isinstance(each, Form)), None)) is None:
            return None
        ends.append(end)
    return max(ends, key=cmp_to_key(lambda a, b: side * scope.sign(a - b)))


def _runs(scope: Scope, trend: Trend) -> Iterator[_Run]:
    def survey(at: Scope, x: Form) -> tuple[_Run, list[Quantity]]:
        at = at.bound(POINT, x)
        values = [at.term(each) for each in trend.functions]
        beyond = tuple(each if isinstance(each, Beyond) else None for each in values)
        return _Run(x, x, tuple(map(at.truth, trend.labels)), beyond, None), values

    def inside(at: Scope, x: Form) -> tuple[_Run, list[Quantity]]:
        run, values = survey(at, x)
        slopes = tuple(_slope(at, *pair) for pair in zip(trend.functions, values, strict=True))
        return replace(run, lower=at.cell.lower, upper=at.cell.upper, slopes=slopes), values

    def jumps(cell: Cell, side: int) -> Jumps:
        rows = zip(trend.functions, run.slopes or (), forms, at_cut, strict=True)
        return tuple(
            0
            if slope and slope == _way(scope, function, form)
            else _jump(scope, cell, side, form, end)
            for function, slope, form, end in rows
        )

    lower, upper = _hull(scope, trend, -1), _hull(scope, trend, 1)
    if lower and upper and scope.sign(upper - lower) <= 0:
        raise Unsettled("a range has no room in it")
    unknown = (None,) * len(trend.functions)
    if lower:
        point, at_cut = survey(scope, lower)
        yield replace(point, jumps=unknown)
    for cell, (run, forms) in scope.sweep(lower, upper, inside):
        yield replace(run, jumps=jumps(cell, 1) if cell.lower else unknown)
        if cell.upper:
            point, at_cut = survey(scope, cell.upper)
            yield replace(point, jumps=jumps(cell, -1))


Jumps = tuple[int | None, ...]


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


def _merged(runs: Iterator[_Run]) -> Iterator[_Run]:
    """Join intervals across a point at which every function goes on the same way."""
    done: list[_Run] = []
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


Place = tuple[int, int]


def _placements(runs: Sequence[_Run], count: int) -> Iterator[tuple[Place, ...]]:
    """Each way to put points in runs, with their ranks among those that share an interval."""
    for indices in product(range(len(runs)), repeat=count):
        shared = [1 if runs[i].slopes is None else indices.count(i) for i in indices]
        for ranks in product(*map(range, shared)):
            places = tuple(zip(indices, ranks, strict=True))
            if all(not rank or (index, rank - 1) in places for index, rank in places):
                yield places


def _trials(
    scope: Scope, runs: Sequence[_Run], places: Sequence[Place]
) -> Iterator[tuple[Form, ...]]:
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


class _Line:
    def __init__(self, runs: Sequence[_Run]) -> None:
        self.runs = runs
        # Run i is entered by move 2*i, and crossed by move 2*i + 1.
        moves = [
            [move for run in runs for move in (run.jumps[f], run.slopes[f] if run.slopes else 0)]
            for f in range(len(runs[0].beyond))
        ]
        self.counts = [
            {way: [0, *accumulate(move in (way, None) for move in each)] for way in (-1, 1)}
            | {0: [0, *accumulate(move is None for move in each)]}
            for each in moves
        ]

    def changes(self, function: int | None, left: Place, right: Place) -> frozenset[int | None]:
        """The signs that f(left) - f(right) may have. None stands for undefined."""
        way = (left > right) - (left < right)
        if function is None:
            return frozenset([way])
        first, last = (self.runs[index].beyond[function] for index, _ in (left, right))
        if first or last:
            return frozenset([extended.order(first or ZERO, last or ZERO, lambda _: 0)])
        start, stop = 2 * min(left, right)[0] + 1, 2 * max(left, right)[0] + 2
        fell, rose, unknown = (
            self.counts[function][each][stop] > self.counts[function][each][start]
            for each in (-1, 1, 0)
        )
        if way and (unknown or (fell and rose)):
            return _ANY
        return frozenset([way * (rose - fell)])

    def meets(self, formula: Formula, places: Sequence[Place]) -> bool | None:
        """Whether points in these places meet the formula, or None if that depends on them."""
        match formula:
            case Label(index, point):
                return self.runs[places[point][0]].labels[index]
            case Order(relation, function, left, right):
                changes = self.changes(function, places[left], places[right])
                truths = {extended.holds(relation, each) for each in changes}
                return truths.pop() if len(truths) == 1 else None
        assert isinstance(formula, Joined)
        parts = [self.meets(part, places) for part in formula.parts]
        if formula.connective in (Not, Implies):
            parts[0] = None if parts[0] is None else not parts[0]
        if formula.connective in (And, Or, Not, Implies):
            decisive = formula.connective is not And
            return decisive if decisive in parts else None if None in parts else not decisive
        return None if None in parts else parts[0] == parts[1]
