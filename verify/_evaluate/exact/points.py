"""Rational points in cells, for witnesses."""

from collections.abc import Iterator
from itertools import groupby
from math import inf
from typing import Any

from flint import fmpq

from verify._evaluate import order_automaton
from verify._evaluate.exact import ring
from verify._evaluate.exact.algebraic import Real, plain
from verify._evaluate.exact.space import Cell, Space
from verify._evaluate.exact.stretches import Stretch
from verify._evaluate.rationals import simplest, simplest_ratio


def simplest_in(space: Space, cell: Cell[Any]) -> Real:
    if cell.is_point:
        assert not isinstance(cell.lower, float)
        return plain(cell.lower)
    start, stop = map(ring.fraction, space.gap(cell.lower, cell.upper))
    lower = -inf if isinstance(cell.lower, float) else start
    return ring.rational(simplest(lower, inf if isinstance(cell.upper, float) else stop))


def placed_points(
    space: Space, seen: list[Stretch], placed: order_automaton.Placement, closeness: int
) -> Iterator[Real]:
    """A point for each place, in order. Those near an end get nearer as `closeness` grows."""
    for (index, site), same in groupby(placed.places):
        cell, _ = seen[index]
        if cell.is_point:
            yield simplest_in(space, cell)
            continue
        start, stop = space.gap(cell.lower, cell.upper, max(closeness - 4, 0))
        near = (stop - start) / (2 ** (2**closeness) if site else 4)
        lower = start if site < 0 else stop - near if site else start + near
        upper = stop if site > 0 else start + near if site else stop - near
        ratio = int(lower.p), int(lower.q)
        for _ in same:
            ratio = simplest_ratio(*ratio, int(upper.p), int(upper.q))
            yield fmpq(*ratio)
