"""Cells, on which every test has one outcome, and sweeps, which cut a line into them.

A computation runs on a whole cell at once. On meeting a form that changes sign there it raises
Split, and the sweep that made the cell cuts it at the form's zeros and tries each part again.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import pairwise
from typing import Any, TypeVar

from verify._evaluate.balls.forms import ONE, ZERO, Form, Symbol

R = TypeVar("R")


@dataclass(frozen=True, eq=False)
class Cell:
    """The points of `parent` with lower < symbol < upper, where an end of None is infinite.

    The outermost cell has no parent, and its symbol occurs in no form. It keeps `landmarks`,
    the irrational constants at which cells have been cut.
    """

    parent: Cell | None = None
    symbol: Symbol = field(default=Symbol(0, True))
    lower: Form | None = None
    upper: Form | None = None
    signs: dict[Form, int] = field(default_factory=dict)
    results: dict[Hashable, Any] = field(default_factory=dict)
    landmarks: list[Form] = field(default_factory=list)

    def inside(self, lower: Form | None, upper: Form | None, above_zero: bool) -> Cell:
        return Cell(self, Symbol(self.symbol.level + 1, above_zero), lower, upper)

    def narrowed(self, lower: Form | None, upper: Form | None) -> Cell:
        signs, results = dict(self.signs), dict(self.results)
        return replace(self, lower=lower, upper=upper, signs=signs, results=results)

    def home(self, symbols: Collection[Symbol]) -> Cell:
        """The outermost cell that has all these symbols."""
        cell = self
        while cell.parent is not None and cell.symbol not in symbols:
            cell = cell.parent
        return cell

    def point(self, share: Fraction) -> Form:
        """A point inside, which moves up as the share goes from 0 to 1."""
        lower = self.lower or (self.upper or ZERO) - ONE
        return lower + ((self.upper or lower + ONE) - lower).scaled(share)

    @property
    def has_fixed_ends(self) -> bool:
        return not any(end.symbols for end in (self.lower, self.upper) if end is not None)


@dataclass(frozen=True)
class Chart:
    """A form's zeros along a line in rising order, and its signs before, between and after them."""

    zeros: tuple[Form, ...]
    signs: tuple[int, ...]


class Split(Exception):
    """A cell must be cut at the points of a chart, whose signs are those of the form."""

    def __init__(self, cell: Cell, form: Form, chart: Chart) -> None:
        self.cell, self.form, self.chart = cell, form, chart

    def parts(self) -> list[Cell]:
        ends = pairwise([self.cell.lower, *self.chart.zeros, self.cell.upper])
        cells = [self.cell.narrowed(*pair) for pair in ends]
        for cell, sign in zip(cells, self.chart.signs, strict=True):
            cell.signs[self.form] = sign
        return cells


def sweep(
    cells: list[Cell], compute: Callable[[Cell], R], backwards: bool = False
) -> Iterator[tuple[Cell, R]]:
    """Each part of the cells, in order, with the one result that holds on all of it."""
    step = 1 if backwards else -1
    waiting = cells[::step]
    while waiting:
        cell = waiting.pop()
        try:
            result = compute(cell)
        except Split as split:
            if split.cell is not cell:
                raise
            waiting += split.parts()[::step]
        else:
            yield cell, result
