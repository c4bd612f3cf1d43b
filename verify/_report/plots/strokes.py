"""How a curve is drawn: its line, the dots at its jumps, and the stretches where it is infinite."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from verify._inspect.curves import Arc
from verify._report.plots.chart import Panel

Point = tuple[float, float]

# With more jumps than this, as in a table of scores, dots would hide the curve.
_DOTTED_JUMPS = 12


@dataclass(frozen=True)
class Strokes:
    """A NaN breaks the line. `infinite` has the two ends and the value of each infinite stretch."""

    xs: tuple[float, ...]
    ys: tuple[float, ...]
    open_ends: tuple[Point, ...]
    closed_ends: tuple[Point, ...]
    infinite: tuple[tuple[float, float, float], ...]


def of(arcs: Sequence[Arc]) -> Strokes:
    """A few jumps get an open and a closed dot each; many are drawn as a staircase."""
    arcs = [arc for arc in arcs if arc.xs]
    jumps = [(left, right) for left, right in pairwise(arcs) if not _meet(left, right)]
    staircase = len(jumps) > _DOTTED_JUMPS
    points: list[Point] = []
    for before, arc in zip([None, *arcs], arcs, strict=False):
        if before and not _meet(before, arc) and not (staircase and _abut(before, arc)):
            points.append((math.nan, math.nan))
        points += zip(arc.xs, arc.ys, strict=True)
    ends = [] if staircase else _ends(arcs, jumps)
    return Strokes(
        xs=tuple(x for x, _ in points),
        ys=tuple(y if math.isfinite(y) else math.nan for _, y in points),
        open_ends=tuple(point for point, closed in ends if not closed),
        closed_ends=tuple(point for point, closed in ends if closed),
        infinite=tuple(_infinite(points)),
    )


def _abut(left: Arc, right: Arc) -> bool:
    """Whether one is directly above the other, or in a trade-off curve, beside it."""
    return _near(left.xs[-1], right.xs[0]) or _near(left.ys[-1], right.ys[0])


def _meet(left: Arc, right: Arc) -> bool:
    touch = _near(left.xs[-1], right.xs[0]) and _near(left.ys[-1], right.ys[0])
    return touch and (left.closed_right or right.closed_left)


def _near(x: float, y: float) -> bool:
    return math.isclose(x, y, rel_tol=1e-7, abs_tol=1e-10)


def _ends(arcs: Sequence[Arc], jumps: Sequence[tuple[Arc, Arc]]) -> list[tuple[Point, bool]]:
    ends = [((arc.xs[0], arc.ys[0]), True) for arc in arcs if len(arcs) == len(arc.xs) == 1]
    for left, right in jumps:
        ends.append(((left.xs[-1], left.ys[-1]), left.closed_right))
        ends.append(((right.xs[0], right.ys[0]), right.closed_left))
    return [(point, closed) for point, closed in ends if all(map(math.isfinite, point))]


def _infinite(points: Sequence[Point]) -> list[tuple[float, float, float]]:
    runs = ((y, [x for x, _ in run]) for y, run in groupby(points, key=lambda point: point[1]))
    return [(xs[0], xs[-1], y) for y, xs in runs if math.isinf(y) and xs[0] < xs[-1]]


def limits_near_poles(panel: Panel) -> tuple[float, float] | None:
    """A range for the y axis, if a few huge values would flatten all the rest."""
    arcs = [arc for series in panel.series for arc in series.arcs]
    ys = sorted(y for arc in arcs for y in arc.ys if math.isfinite(y))
    if len(ys) < 50:
        return None
    low, high = ys[len(ys) // 20], ys[-1 - len(ys) // 20]
    if not 0 < 8 * (high - low) < ys[-1] - ys[0]:
        return None
    marked = [mark.y for mark in panel.marks if mark.y is not None]
    bottom = min([max(ys[0], low - 2 * (high - low)), *marked])
    top = max([min(ys[-1], high + 2 * (high - low)), *marked])
    return bottom - (top - bottom) / 15, top + (top - bottom) / 15
