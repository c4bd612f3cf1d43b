"""Pieces of a span on which some functions are continuous and monotone, and what follows from them:
extrema, and convexity as a monotone slope."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import inf
from typing import Any, TypeAlias

from flint import fmpq_poly

from verify._core.shapes.convex import Turn
from verify._evaluate.exact import calculus, ring
from verify._evaluate.exact.algebraic import Quantity, Real, quotient
from verify._evaluate.exact.context import ExactContext
from verify._evaluate.exact.decomposition import Cell, Segment, Space
from verify._evaluate.order_automaton import Behaviour

Reading: TypeAlias = tuple[tuple[bool, ...], Sequence[Quantity]]
"""Which labels hold at a point, and each function's value there."""


MonotonePiece: TypeAlias = tuple[Cell[Any], Behaviour]
"""A cell whose result is the functions' formulas, and what they do on it."""


def pieces_of(
    space: Space, span: Segment, read: Callable[[Real], Reading]
) -> Iterator[MonotonePiece]:
    """The pieces of a span in order, given the labels and the functions at a point."""
    latest: dict[int, Cell[Reading]] = {}
    for cell in space.pieces(span, read):
        labels, formulas = cell.result
        defined = tuple(not ExactContext.is_undefined(each) for each in formulas)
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
            yield from cut_at_turning_points(
                space, cell, Behaviour(labels, defined, tuple(jumps), None)
            )


def end_value(space: Space, formula: Quantity, cell: Cell[Any], end: int) -> Quantity:
    return formula if cell.is_point else calculus.limit(space, formula, cell, end)


def cut_at_turning_points(
    space: Space, cell: Cell[Reading], entry: Behaviour
) -> Iterator[MonotonePiece]:
    """The pieces of an open cell, on which each function is smooth."""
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


def extreme(space: Space, along: Iterator[MonotonePiece], side: int) -> Extreme:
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


Vector: TypeAlias = tuple[Real, Real]


def wrong_turns(
    space: Space, shape: Turn, curve: Callable[[], Iterator[Cell[Vector]]]
) -> list[Quantity]:
    """Points near which a curve may fail to turn left, as convexity asks. There are none if it
    certainly does, by the slopes of its points, or of its tangents and jumps."""
    # A quarter turn keeps the determinant, and either coordinate may be the one that is positive.
    rotations: list[Callable[[Real, Real], Vector]] = [lambda g, f: (g, f), lambda g, f: (f, -g)]
    found: list[Quantity] = []
    for rotate in rotations:
        cells = (Cell(c.lower, c.upper, rotate(*c.result), c.is_point) for c in curve())
        vectors = _tangents(space, cells) if len(shape.points) == 3 else cells
        if not (suspects := _first_wrong_turn(space, vectors, shape)):
            return []
        found += suspects
    return found


def _tangents(space: Space, cells: Iterator[Cell[Vector]]) -> Iterator[Cell[Vector]]:
    before = None
    for cell in cells:
        if before is not None:
            jumps = []
            for left, right in zip(before.result, cell.result, strict=True):
                start, stop = end_value(space, left, before, 1), end_value(space, right, cell, -1)
                if isinstance(start, float) or isinstance(stop, float):
                    raise Unbounded
                jumps.append(stop - start)
            yield Cell(cell.lower, cell.lower, (jumps[0], jumps[1]), is_point=True)
        if not cell.is_point:
            g, f = (calculus.derivative(each, space.slot) for each in cell.result)
            yield Cell(cell.lower, cell.upper, (g, f))
        before = cell


class Unbounded(Exception):
    """The curve has an infinite or undefined point, or tends to one."""


def _first_wrong_turn(space: Space, vectors: Iterator[Cell[Vector]], shape: Turn) -> list[Quantity]:
    slot = space.slot
    last: Cell[Quantity] | None = None
    for cell in vectors:
        g, f = cell.result

        def slope(_: object, g: Real = g, f: Real = f) -> tuple[int, Quantity | None, int]:
            if not (side := space.sign(g)):
                # A vertical vector has an infinite slope, and the zero vector has none.
                return 0, inf * rise if (rise := space.sign(f)) else None, 0
            ratio = quotient(f, g)
            return side, ratio, space.sign(calculus.derivative(ratio, slot))

        parts = (
            [Cell(cell.lower, cell.upper, slope(None), True)]
            if cell.is_point
            else space.cells(cell.lower, cell.upper, slope)
        )
        for part in parts:
            side, ratio, change = part.result
            is_flat = (ratio is not None) if part.is_point else change == 0
            if side < 0 or change < 0 or (shape.strict and (is_flat or len(shape.points) == 2)):
                return [part.lower]
            if ratio is None:
                continue
            if (
                last
                and space.compare(
                    end_value(space, last.result, last, 1), end_value(space, ratio, part, -1)
                )
                > 0
            ):
                return [last.upper, part.lower]
            last = Cell(part.lower, part.upper, ratio, part.is_point)
    return []
