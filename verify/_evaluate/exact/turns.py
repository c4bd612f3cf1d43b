"""Whether a curve keeps turning left, by the slopes of its points, or tangents and jumps."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from math import inf
from typing import TypeAlias

from verify._core.shapes.convex import Turn
from verify._evaluate.exact import calculus
from verify._evaluate.exact.algebraic import Quantity, Real, quotient
from verify._evaluate.exact.space import Cell, Space
from verify._evaluate.exact.stretches import end_value

Vector: TypeAlias = tuple[Real, Real]


def doubts(
    space: Space, shape: Turn, curve: Callable[[], Iterator[Cell[Vector]]]
) -> list[Quantity]:
    """No points if the curve certainly turns left. Otherwise, some near which it may not."""
    # A quarter turn keeps the determinant, and either coordinate may be the one that is positive.
    rotations: list[Callable[[Real, Real], Vector]] = [lambda g, f: (g, f), lambda g, f: (f, -g)]
    found: list[Quantity] = []
    for rotate in rotations:
        cells = (Cell(c.lower, c.upper, rotate(*c.result), c.is_point) for c in curve())
        vectors = _tangents(space, cells) if len(shape.points) == 3 else cells
        if not (suspects := _first_doubt(space, vectors, shape)):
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


def _first_doubt(space: Space, vectors: Iterator[Cell[Vector]], shape: Turn) -> list[Quantity]:
    slot = space.slot
    last: Cell[Quantity] | None = None
    for cell in vectors:
        g, f = cell.result

        def slope(_: object, g: Real = g, f: Real = f) -> tuple[int, Quantity | None, int]:
            if not (side := space.sign(g)):
                return 0, (space.sign(f) or None) and inf * space.sign(f), 0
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
