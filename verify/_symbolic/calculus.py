"""Derivatives and jumps of functions that are smooth piece by piece."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import sympy as sp

from verify._symbolic.arithmetic import is_finite
from verify._symbolic.bridge import Expr
from verify._symbolic.intervals import Beside, Curve, Piece, new_variable
from verify._symbolic.limits import Approach
from verify._symbolic.region import POSITIVE, ZERO, Region

WHOLE_LINE = (-sp.oo, sp.oo)


def beside(
    region: Region, name: str, curve: Curve, point: Expr, side: int, span: Sequence[Expr]
) -> tuple[Approach, Expr]:
    """The curve's formula just to one side of a point. The span only helps to find signs."""
    approach = Approach(region, new_variable(region, name), point, side)
    end = span[side > 0]
    reach = end if is_finite(end) and region.surely(side * (end - point), POSITIVE) else None
    return approach, curve(Beside(approach, side * sp.oo if reach is None else reach), approach.x)


def derivative(region: Region, name: str, curve: Curve, point: Expr, span: Sequence[Expr]) -> Expr:
    """It is one-sided at the ends of the span, and undefined unless it is finite.

    If the curve is continuous from one side and its slope has a limit there, then by the mean value
    theorem that limit is the one-sided derivative.
    """
    if not is_finite(point) or not is_finite(value := curve(region, point)):
        return sp.nan
    slopes = []
    for side in (1, -1):
        if is_finite(end := span[side > 0]) and region.holds(point - end, ZERO):
            continue
        approach, formula = beside(region, name, curve, point, side, span)
        if not are_equal(region, approach.limit(formula), value):
            return sp.nan
        slopes.append(approach.limit(formula.diff(approach.x)))
    return slopes[0] if slopes and are_equal(region, slopes[0], slopes[-1]) else sp.nan


def are_equal(region: Region, left: Expr, right: Expr) -> bool:
    """Whether two values are finite and the same."""
    return is_finite(left) and is_finite(right) and region.holds(left - right, ZERO)


def end_value(piece: Piece[Expr], side: int) -> Expr:
    """The limit at a piece's finite lower end, approached from side 1, or at its upper."""
    if piece.region is None:
        return piece.result
    point = piece.lower if side > 0 else piece.upper
    return Approach(piece.region.outside, piece.region.x, point, side).limit(piece.result)


def junctions(pieces: Sequence[Piece[Expr]]) -> Iterator[tuple[Expr, Expr, Expr]]:
    """Where each piece meets the next: the place, the value on its left and that on its right."""
    for before, after in pairwise(pieces):
        yield after.lower, end_value(before, -1), end_value(after, 1)
