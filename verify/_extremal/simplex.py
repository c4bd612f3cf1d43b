"""Linear programs, solved by HiGHS."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from verify._extremal.jets import Array

_OPTIONS: dict[str, bool | float | str] = {
    "output_flag": False,
    "threads": 1,
    "solver": "simplex",
    "primal_feasibility_tolerance": 1e-10,
    "dual_feasibility_tolerance": 1e-10,
    "simplex_iteration_limit": 2000,
}


def minimise(
    costs: Array, matrix: Array, floors: Array, lower: Array, upper: Array
) -> Array | None:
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
    return np.array(highs.getSolution().col_value)


def cancellation(
    columns: Sequence[Mapping[Hashable, float]],
    costs: Sequence[float],
    signed: Sequence[bool],
    counted: Sequence[bool],
) -> list[float] | None:
    """Cheap weights under which sparse columns sum to 0, while the `counted` weights sum to 1.

    Those of the `signed` columns are never negative.
    """
    ways = [(i, sign) for i, only in enumerate(signed) for sign in ((1,) if only else (1, -1))]
    rows: dict[Hashable, int] = {None: 0}
    starts, indices, values = list[int](), list[int](), list[float]()
    for index, sign in ways:
        starts.append(len(values))
        for row, value in [*columns[index].items(), *[(None, 1.0)] * counted[index]]:
            indices.append(rows.setdefault(row, len(rows)))
            values.append(sign * value)
    highs = _solver(presolve=True)
    highs.clearModel()
    totals, count = np.eye(1, len(rows))[0], len(ways)
    highs.addRows(len(rows), totals, totals, 0, [], [], [])
    ends = np.zeros(count), np.full(count, np.inf)
    highs.addCols(count, [costs[i] for i, _ in ways], *ends, len(values), starts, indices, values)
    highs.run()
    if highs.getModelStatus().name != "kOptimal":
        return None
    weights = [0.0] * len(columns)
    for (index, sign), weight in zip(ways, highs.getSolution().col_value, strict=True):
        weights[index] += sign * weight
    return weights


@cache
def _solver(*, presolve: bool = False) -> Any:
    from highspy import Highs

    highs = Highs()  # type: ignore[no-untyped-call]
    for name, value in _OPTIONS.items():
        highs.setOptionValue(name, value)
    highs.setOptionValue("presolve", "on" if presolve else "off")
    return highs
