"""Linear programs in exact fractions, by the two-phase simplex method.

Floats won't do here: an atom may be 1e-20 from a jump, and a sharp bound needs exact weights.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from flint import fmpq, fmpq_mat

_ZERO = fmpq(0)


@dataclass(frozen=True)
class Solution:
    """At an optimum, `value*scale - objective` less the weighted rows is nowhere negative. If there
    is no solution, `-scale` less the weighted rows is nowhere negative."""

    status: Literal["optimal", "infeasible", "unbounded"]
    value: fmpq = _ZERO
    x: Sequence[fmpq] = ()
    weights: Sequence[fmpq] = ()


def maximise(
    objective: Sequence[fmpq],
    scale: Sequence[fmpq],
    rows: Sequence[Sequence[fmpq]],
    equations: Sequence[bool],
) -> Solution:
    """The greatest `objective @ x` for x >= 0 with `scale @ x == 1`, where each `row @ x` is at
    least 0, or is 0 for the `equations`. That is the greatest ratio of the objective to the
    scale."""
    width, height = len(objective), len(rows) + 1
    body = [*([-entry for entry in row] for row in rows), list(scale)]
    artificial = {width + i for i, is_fixed in enumerate([*equations, True]) if is_fixed}
    lines = [[*line, fmpq(i == height - 1)] for i, line in enumerate(body)]
    fixed = zip(*(lines[i - width] for i in artificial), strict=True)
    penalty = [-sum(entries, _ZERO) for entries in fixed]
    table = _Tableau([*lines, [*(-each for each in objective), _ZERO], penalty], artificial)
    table.optimise(height + 1)
    if shortfall := -table.matrix[height + 1, width]:
        prices = table.prices(height + 1)
        weights = [(prices[i] - int(width + i in artificial)) / shortfall for i in range(height)]
        return Solution("infeasible", weights=weights[:-1])
    table.drop_artificials()
    if not table.optimise(height):
        return Solution("unbounded")
    x = [_ZERO] * width
    for row, variable in enumerate(table.basic):
        if variable < width:
            x[variable] = table.matrix[row, width]
    return Solution("optimal", table.matrix[height, width], x, table.prices(height)[:-1])


class _Tableau:
    """A row for each basic variable and then for each objective, and a column for each other
    variable and then for the constants. Row i starts with its slack, the variable `width + i`."""

    def __init__(self, lines: Sequence[Sequence[fmpq]], artificial: set[int]) -> None:
        self.matrix, self._artificial = fmpq_mat(lines), artificial
        self.width = len(lines[0]) - 1
        self.others = list(range(self.width))
        self.basic = [self.width + i for i in range(len(lines) - 2)]

    def prices(self, objective: int) -> list[fmpq]:
        """The reduced cost of each row's slack."""
        found = {x: self.matrix[objective, j] for j, x in enumerate(self.others)}
        return [found.get(self.width + i, _ZERO) for i in range(len(self.basic))]

    def optimise(self, objective: int) -> bool:
        """False if there is no maximum. After a long stall it takes Bland's rule, which ends."""
        stalled = 0
        while gains := [(x, j) for j in self._free() if (x := self.matrix[objective, j]) < 0]:
            is_stuck = stalled > 20 + 2 * len(self.basic)
            _, column = min(gains, key=lambda gain: self.others[gain[1]] if is_stuck else gain[0])
            entries = ((i, self.matrix[i, column]) for i in range(len(self.basic)))
            ratios = [
                (self.matrix[i, self.width] / entry, self.basic[i], i)
                for i, entry in entries
                if entry > 0
            ]
            if not ratios:
                return False
            step, _, row = min(ratios)
            stalled = 0 if step else stalled + 1
            self._pivot(row, column)
        return True

    def drop_artificials(self) -> None:
        """Those that stay are in rows that say nothing new."""
        for row in [i for i, variable in enumerate(self.basic) if variable in self._artificial]:
            if (column := next((j for j in self._free() if self.matrix[row, j]), None)) is not None:
                self._pivot(row, column)

    def _free(self) -> list[int]:
        return [j for j, variable in enumerate(self.others) if variable not in self._artificial]

    def _pivot(self, row: int, column: int) -> None:
        matrix, pivot = self.matrix, self.matrix[row, column]
        down = [[matrix[i, column] - int(i == row)] for i in range(matrix.nrows())]
        across = [(matrix[row, j] + int(j == column)) / pivot for j in range(self.width + 1)]
        self.matrix = matrix - fmpq_mat(down) * fmpq_mat([across])
        self.basic[row], self.others[column] = self.others[column], self.basic[row]
