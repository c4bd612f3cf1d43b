"""Cut a span into stretches on which some functions are continuous and monotone."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from verify._evaluate.exact import calculus
from verify._evaluate.exact.algebraic import Quantity, Real
from verify._evaluate.exact.arithmetic import is_undefined
from verify._evaluate.exact.space import Cell, Space, Span

Reading: TypeAlias = tuple[tuple[bool, ...], Sequence[Quantity]]
"""Which labels hold at a point, and each function's value there."""


class Behaviour(NamedTuple):
    """For each function, whether it is defined, and the signs of its jump from the last value that
    it had and of its slope. A single point has no slopes."""

    labels: tuple[bool, ...]
    defined: tuple[bool, ...]
    jumps: tuple[int, ...]
    slopes: tuple[int, ...] | None


Stretch: TypeAlias = tuple[Cell[Any], Behaviour]
"""A cell whose result is the functions' formulas, and what they do on it."""


def stretches(space: Space, span: Span, read: Callable[[Real], Reading]) -> Iterator[Stretch]:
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
        if behaviour.slopes is None:
            assert not isinstance(cell.lower, float)
            value = calculus.substitute(space, cell.result[0], space.slot, cell.lower)
        else:
            value = calculus.limit(space, cell.result[0], cell, behaviour.slopes[0] * side)
        here = not (behaviour.slopes and behaviour.slopes[0])
        order = 1 if bound is None else side * space.compare(value, bound)
        if order > 0:
            bound, attained = value, []
        if order >= 0 and here:
            attained.append(cell)
    return Extreme(bound, attained, has_gaps)
