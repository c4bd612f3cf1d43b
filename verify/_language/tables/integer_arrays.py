"""Arrays of exact integers: machine words while those can't overflow, else Python's own."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Integers: TypeAlias = NDArray[Any]

_WORD_BITS = 62


def largest(values: Integers) -> int:
    return max(int(values.max(initial=0)), -int(values.min(initial=0)))


def with_room(values: Integers, bound: int) -> Integers:
    """The values in a type that holds any integer up to `bound` in size."""
    return values.astype(np.int64 if bound.bit_length() <= _WORD_BITS else object, copy=False)


def product(left: Integers, right: Integers) -> Integers:
    bound = max(largest(left), 1) * max(largest(right), 1)
    return np.multiply(with_room(left, bound), with_room(right, bound))


def sums(values: Integers, bins: NDArray[np.intp], size: int) -> Integers:
    """The sum in each bin, with room to add up all the bins too."""
    values = with_room(values, largest(values) * len(values))
    totals = np.zeros(size, dtype=values.dtype)
    np.add.at(totals, bins, values)
    return totals


def ranked(values: Integers) -> tuple[Integers, NDArray[np.intp]]:
    """The distinct values in rising order, and each one's place. It is quick if nearly sorted."""
    if (values[:-1] < values[1:]).all():
        return values, np.arange(len(values))
    order = np.argsort(values, kind="stable")
    rising = values[order]
    new = np.concatenate([[True], rising[1:] != rising[:-1]])
    places = np.empty(len(values), dtype=np.intp)
    places[order] = np.cumsum(new) - 1
    return rising[new], places
