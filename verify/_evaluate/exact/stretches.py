"""Cut a span into stretches on which some functions are continuous and monotone."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any, TypeAlias, TypeVar

from flint import fmpq, fmpq_poly

from verify._evaluate.exact import calculus, ring
from verify._evaluate.exact.algebraic import Quantity, Real
from verify._evaluate.exact.arithmetic import is_undefined
from verify._evaluate.exact.space import Cell, Segment, Space
from verify._evaluate.exact.splines import Spline, aligned
from verify._evaluate.order_automaton import MIXED, Behaviour

_HALVINGS = 12
T = TypeVar("T")

Reading: TypeAlias = tuple[tuple[bool, ...], Sequence[Quantity]]
"""Which labels hold at a point, and each function's value there."""


Stretch: TypeAlias = tuple[Cell[Any], Behaviour]
"""A cell whose result is the functions' formulas, and what they do on it."""


def stretches(space: Space, span: Segment, read: Callable[[Real], Reading]) -> Iterator[Stretch]:
    latest: dict[int, Cell[Reading]] = {}
    for cell in space.pieces(span, read):
        labels, formulas = cell.result
        defined = tuple(not is_undefined(each) for each in formulas)
        jumps = [0] * len(formulas)
        for index, formula in enumerate(formulas):
            if defined[index]:
                if before := latest.get(index):
                    left = end_value(space, before.result[1][index], before, 1)
                    jumps[index] = space.compare(end_value(space, formula, cell, -1), left)
                latest[index] = cell
        if cell.is_point:
            behaviour = Behaviour(labels, defined, tuple(jumps), None)
            yield Cell(cell.lower, cell.upper, formulas, is_point=True), behaviour
        else:
            yield from _monotone(space, cell, Behaviour(labels, defined, tuple(jumps), None))


def spline_stretches(
    space: Space,
    span: Segment,
    labels: Sequence[Spline],
    functions: Sequence[Spline],
    *,
    rough: bool,
) -> Iterator[Stretch]:
    """The same for splines that have the span's ends, where the labels are indicators. If `rough`,
    turning points are not found but only fenced in, and the slope between the fences is MIXED."""
    splines = aligned([*labels, *functions])
    labels, functions, knots = splines[: len(labels)], splines[len(labels) :], splines[0].knots
    defined, still = (True,) * len(functions), (0,) * len(functions)
    jumps = chain([still], _across([each.jumps() for each in functions]))
    points = _across([each.points for each in functions])
    polys = _across([each.polys for each in functions])
    true_at = _across([map(bool, each.points) for each in labels])
    true_on = _across([map(bool, each.polys) for each in labels])
    last = len(knots) - 1
    for index, knot in enumerate(knots):
        values, behaviour = next(points), Behaviour(next(true_at), defined, next(jumps), None)
        if (index or span.lower_closed) and (index < last or span.upper_closed):
            yield Cell(knot, knot, values, True), behaviour
        if index == last:
            return
        cell, truths, entry = Cell(knot, knots[index + 1], next(polys)), next(true_on), next(jumps)
        behaviour = Behaviour(truths, defined, entry, _slopes(cell))
        if MIXED not in (behaviour.slopes or ()):
            yield cell, behaviour
        elif rough:
            yield from _fenced(cell, behaviour)
        else:
            formulas = [ring.in_slot(poly, space.slot) for poly in cell.result]
            unknown = behaviour._replace(slopes=None)
            yield from _monotone(space, Cell(knot, cell.upper, (truths, formulas)), unknown)


def _across(rows: Sequence[Iterable[T]]) -> Iterator[tuple[T, ...]]:
    return zip(*rows, strict=True) if rows else repeat(())


def _slopes(cell: Cell[tuple[fmpq_poly, ...]]) -> tuple[int, ...]:
    start, stop, signs = cell.lower, cell.upper, []
    assert isinstance(start, fmpq) and isinstance(stop, fmpq)
    for poly in cell.result:
        slope = poly.derivative()
        signs.append((ring.evident_sign(slope, start, stop) or MIXED) if slope else 0)
    return tuple(signs)


def _fenced(whole: Cell[tuple[fmpq_poly, ...]], entry: Behaviour) -> Iterator[Stretch]:
    """Halve the parts with a mixed slope, until each such function is seen to rise and to fall."""
    parts = [(whole, entry.slopes or ())]
    for _ in range(_HALVINGS):
        seen = map(set, zip(*[slopes for _, slopes in parts], strict=True))
        if all(MIXED not in signs or signs >= {-1, 1} for signs in seen):
            break
        parts = [
            half for part in parts for half in (_halves(part[0]) if MIXED in part[1] else [part])
        ]
    labels, defined, jumps, _ = entry
    for cell, slopes in parts:
        if cell.lower is not whole.lower:
            jumps = (0,) * len(jumps)
            yield (
                Cell(cell.lower, cell.lower, cell.result, True),
                Behaviour(labels, defined, jumps, None),
            )
        yield cell, Behaviour(labels, defined, jumps, slopes)


def _halves(cell: Cell[tuple[fmpq_poly, ...]]) -> list[tuple[Cell[Any], tuple[int, ...]]]:
    assert isinstance(cell.lower, fmpq) and isinstance(cell.upper, fmpq)
    middle = (cell.lower + cell.upper) / 2
    halves = Cell(cell.lower, middle, cell.result), Cell(middle, cell.upper, cell.result)
    return [(half, _slopes(half)) for half in halves]


def end_value(space: Space, formula: Quantity, cell: Cell[Any], end: int) -> Quantity:
    return formula if cell.is_point else calculus.limit(space, formula, cell, end)


def _monotone(space: Space, cell: Cell[Reading], entry: Behaviour) -> Iterator[Stretch]:
    formulas = cell.result[1]
    slopes = [
        None if isinstance(f, float) else calculus.derivative(f, space.slot) for f in formulas
    ]

    def signs(_: Real) -> tuple[int, ...]:
        return tuple(0 if each is None else space.sign(each) for each in slopes)

    for part in space.cells(cell.lower, cell.upper, signs):
        yield Cell(part.lower, part.upper, formulas), entry._replace(slopes=part.result)
        entry = entry._replace(jumps=(0,) * len(formulas))
        if part.upper is not cell.upper:
            yield Cell(part.upper, part.upper, formulas, is_point=True), entry


@dataclass(frozen=True)
class Extreme:
    """A function's bound on one side, or `None` if it has no value; the cells on which it reaches
    that bound; and whether it is undefined anywhere."""

    bound: Quantity | None
    attained: list[Cell[Any]]
    has_gaps: bool


def extreme(space: Space, along: Iterator[Stretch], side: int) -> Extreme:
    """The supremum (`side` 1) or infimum (-1) of one function where all the labels hold."""
    bound: Quantity | None = None
    attained: list[Cell[Any]] = []
    has_gaps = False
    for cell, behaviour in along:
        if not all(behaviour.labels):
            continue
        if not behaviour.defined[0]:
            has_gaps = True
            continue
        if isinstance(formula := cell.result[0], fmpq_poly):
            formula = ring.in_slot(formula, space.slot)
        if behaviour.slopes is None:
            assert not isinstance(cell.lower, float)
            value = calculus.substitute(space, formula, space.slot, cell.lower)
        else:
            value = calculus.limit(space, formula, cell, behaviour.slopes[0] * side)
        here = not (behaviour.slopes and behaviour.slopes[0])
        order = 1 if bound is None else side * space.compare(value, bound)
        if order > 0:
            bound, attained = value, []
        if order >= 0 and here:
            attained.append(cell)
    return Extreme(bound, attained, has_gaps)
