"""A function's maximum, and the first point that attains it, from where it rises and falls."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce

import sympy as sp

from verify._symbolic import arithmetic
from verify._symbolic.arithmetic import is_finite
from verify._symbolic.bridge import Expr
from verify._symbolic.facts import NOT_NEGATIVE, NOT_POSITIVE
from verify._symbolic.intervals import Piece, along, end_value
from verify._symbolic.region import Region


@dataclass(frozen=True)
class _Peak:
    """A value that the function has at `place` or on an interval that starts there, or else, with
    `place` oo, one that it only tends to."""

    height: Expr
    place: Expr = sp.oo


def maximum(region: Region, name: str, curve: Callable[[Region, Expr], Expr]) -> tuple[Expr, Expr]:
    """The supremum of the curve where it is defined, and the infimum of the points at it."""

    def look(part: Region, x: Expr) -> tuple[Expr, int]:
        value = curve(part, x)
        return value, part.sign(value.diff(x)) if part is not region and is_finite(value) else 0

    def higher(first: _Peak, second: _Peak) -> _Peak:
        rise = arithmetic.gap(first.height, second.height)
        if first.place is sp.oo:
            return second if region.holds(rise, NOT_NEGATIVE) else first
        return first if region.holds(rise, NOT_POSITIVE) else second

    peaks = _peaks(region, list(along(region, name, look)))
    best = reduce(higher, peaks, _Peak(-sp.oo))
    return best.height, best.place


def _peaks(region: Region, pieces: list[Piece[tuple[Expr, int]]]) -> Iterator[_Peak]:
    """From left to right, every value or limit that is not evidently below another.

    Open intervals and points alternate, and the function is strictly monotone or constant on each.
    """
    curves = [Piece(each.region, each.lower, each.upper, each.result[0]) for each in pieces]

    def is_passed(index: int) -> bool:
        """Whether the function rises above its value at a point on one side of it."""
        return any(
            pieces[index + side].result[1] == side
            and region.surely(rise(index, side), NOT_NEGATIVE)
            for side in (1, -1)
        )

    def rise(index: int, side: int) -> Expr:
        """From the value at a point to the limit on one side."""
        return arithmetic.gap(curves[index].result, end_value(curves[index + side], side))

    for index, piece in enumerate(pieces):
        value, slope = piece.result
        if value is sp.nan:
            continue
        if not slope:
            if piece.region or not is_passed(index):
                # What is constant on an interval may still be written with its variable.
                side = -1 if is_finite(piece.upper) else 1
                yield _Peak(end_value(curves[index], side), piece.lower)
            continue
        top = index + slope
        is_defined = 0 <= top < len(pieces) and pieces[top].result[0] is not sp.nan
        if not (is_defined and region.surely(rise(top, -slope), NOT_POSITIVE)):
            yield _Peak(end_value(curves[index], -slope))
