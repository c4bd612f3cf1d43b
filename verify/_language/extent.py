"""Bounds on a term that can be read off its variables' ranges, to spare needless range tests."""

import math
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from verify._core.evidence import Extended
from verify._core.terms import Add, Compare, If, Max, Min, Mul, Num, Statement, Term, Var

Extent: TypeAlias = tuple[Extended, Extended]
ANYWHERE: Extent = (-math.inf, math.inf)


def extent(term: Term, known: Mapping[str, Extent]) -> Extent:
    """A closed interval that holds the term. If it is bounded, the term is also defined."""
    match term:
        case Num(value):
            return value, value
        case Var(name):
            return known.get(name, ANYWHERE)
        case Add(parts) | Mul(parts):
            inner = [extent(part, known) for part in parts]
        case Min(left, right) | Max(left, right) | If(_, left, right):
            inner = [extent(left, known), extent(right, known)]
        case _:
            return ANYWHERE
    if any(isinstance(end, float) for each in inner for end in each):
        return ANYWHERE
    lows, highs = zip(*inner, strict=True)
    if isinstance(term, Add):
        return sum(lows), sum(highs)
    if isinstance(term, Mul):
        low, high = inner[0]
        for factor in inner[1:]:
            products = [end * other for end in (low, high) for other in factor]
            low, high = min(products), max(products)
        return low, high
    return min(lows), max(highs)


def inside(inner: Extent, outer: Extent) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def narrowed(
    variables: Sequence[str], limits: Sequence[Statement], known: Mapping[str, Extent]
) -> dict[str, Extent]:
    """The known extents, with those that a range's inequalities give its variables."""
    found = {**known, **dict.fromkeys(variables, ANYWHERE)}
    for _ in variables:
        for limit in limits:
            if isinstance(limit, Compare) and limit.relation != "!=":
                left, right = extent(limit.left, found), extent(limit.right, found)
                if isinstance(limit.left, Var) and limit.left.name in variables:
                    found[limit.left.name] = left[0], min(left[1], right[1])
                if isinstance(limit.right, Var) and limit.right.name in variables:
                    found[limit.right.name] = max(left[0], right[0]), right[1]
    return found
