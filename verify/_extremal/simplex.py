"""Linear programs, solved by HiGHS."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from verify._extremal.jets import Array

_OPTIONS: dict[str, bool | float | str] = {
    "output_flag": False,
    "threads": 1,
    "solver": "simplex",
    "presolve": "off",
    "primal_feasibility_tolerance": 1e-10,
    "dual_feasibility_tolerance": 1e-10,
    "simplex_iteration_limit": 2000,
}


@dataclass(frozen=True)
class Solution:
    """An optimal vertex, and the dual weight of each row, which is never negative."""

    x: Array
    weights: Array


def minimise(
    costs: Array, matrix: Array, floors: Array, lower: Array, upper: Array
) -> Solution | None:
    """The least `costs @ x` with `matrix @ x >= floors` and `lower <= x <= upper`, or None."""
    highs = _solver()
    highs.clearModel()
    count = len(costs)
    highs.addVars(count, lower, upper)
    highs.changeColsCost(count, np.arange(count), costs)
    rows, columns = np.nonzero(matrix)
    starts = np.searchsorted(rows, np.arange(len(floors)))
    ceilings = np.full(len(floors), np.inf)
    highs.addRows(len(floors), floors, ceilings, len(rows), starts, columns, matrix[rows, columns])
    highs.run()
    if highs.getModelStatus().name != "kOptimal" or highs.getNumRow() != len(floors):
        return None
    found = highs.getSolution()
    return Solution(np.array(found.col_value), np.array(found.row_dual))


@cache
def _solver() -> Any:
    from highspy import Highs

    highs = Highs()  # type: ignore[no-untyped-call]
    for name, value in _OPTIONS.items():
        highs.setOptionValue(name, value)
    return highs
