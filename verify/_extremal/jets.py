"""Arrays of floats with their gradients in the unknowns: forward automatic differentiation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


@dataclass(frozen=True, slots=True)
class Jet:
    """`gradient` has one more axis than `value`, the last, and is None for a constant. Its other
    axes may be shorter, as in broadcasting. An undefined value is `nan`."""

    value: Array
    gradient: Array | None = None

    def __add__(self, other: Jet) -> Jet:
        if self.gradient is None or other.gradient is None:
            gradient = other.gradient if self.gradient is None else self.gradient
            return Jet(self.value + other.value, gradient)
        return Jet(self.value + other.value, self.gradient + other.gradient)

    def __neg__(self) -> Jet:
        return Jet(-self.value, None if self.gradient is None else -self.gradient)

    def __sub__(self, other: Jet) -> Jet:
        return self + -other

    def __mul__(self, other: Jet) -> Jet:
        return chain(self.value * other.value, (other.value, self), (self.value, other))

    def __truediv__(self, other: Jet) -> Jet:
        inverse = 1 / np.where(other.value == 0, np.nan, other.value)
        ratio = self.value * inverse
        return chain(ratio, (inverse, self), (-ratio * inverse, other))

    def with_axes(self, count: int) -> Jet:
        """The same with leading axes of length 1, so that it has this many."""
        gradient = None if self.gradient is None else _with_axes(self.gradient, count + 1)
        return Jet(_with_axes(self.value, count), gradient)

    def spread(self, shape: tuple[int, ...]) -> Jet:
        if (gradient := self.gradient) is not None:
            gradient = np.broadcast_to(gradient, (*shape, gradient.shape[-1]))
        return Jet(np.broadcast_to(self.value, shape), gradient)

    def take(self, index: Array) -> Jet:
        """The entries at these places along the first axis. `index` has all the axes."""
        whole = self.with_axes(index.ndim)
        whole = whole.spread(whole.value.shape)
        index = np.minimum(index, len(whole.value) - 1)
        value = np.take_along_axis(whole.value, index, 0)
        if whole.gradient is None:
            return Jet(value)
        return Jet(value, np.take_along_axis(whole.gradient, index[..., None], 0))

    def pick(self, index: Array) -> Jet:
        """One entry along the first axis, for each place on the others."""
        found = self.take(np.asarray(index)[None])
        return Jet(found.value[0], None if found.gradient is None else found.gradient[0])


def constant(value: float | Array) -> Jet:
    return Jet(np.asarray(value, dtype=float))


def chain(value: Array, *partials: tuple[Array, Jet]) -> Jet:
    """The chain rule, from the partial derivative in each argument."""
    gradient = None
    for partial, argument in partials:
        if argument.gradient is not None:
            part = partial[..., None] * argument.gradient
            gradient = part if gradient is None else gradient + part
    return Jet(value, gradient)


def select(test: Array, then: Jet, otherwise: Jet) -> Jet:
    value = np.where(test, then.value, otherwise.value)
    if then.gradient is None and otherwise.gradient is None:
        return Jet(value)
    first, second = (0.0 if x.gradient is None else x.gradient for x in (then, otherwise))
    return Jet(value, np.where(test[..., None], first, second))


def greater(first: Jet, second: Jet) -> Jet:
    return select((first.value >= second.value) | np.isnan(first.value), first, second)


def lesser(first: Jet, second: Jet) -> Jet:
    return select((first.value <= second.value) | np.isnan(first.value), first, second)


def inner(first: Jet, second: Jet, axes: int) -> Jet:
    """The sum of the products along the first of this many axes."""
    first, second = first.with_axes(axes), second.with_axes(axes)
    gradients = [
        np.einsum("k...,k...n->...n", one.value, other.gradient)
        for one, other in ((first, second), (second, first))
        if other.gradient is not None
    ]
    value = (first.value * second.value).sum(0)
    return Jet(value, sum(gradients[1:], gradients[0]) if gradients else None)


def joined(parts: Sequence[Jet], axes: int) -> Jet:
    """The parts end to end along the first of this many axes."""
    parts = [each.with_axes(axes) for each in parts]
    rest = np.broadcast_shapes(*(each.value.shape[1:] for each in parts))
    widths = [each.gradient.shape[-1] for each in parts if each.gradient is not None]
    if widths:
        zero = np.zeros(widths[0])
        parts = [Jet(x.value, zero if x.gradient is None else x.gradient) for x in parts]
    parts = [each.spread((len(each.value), *rest)) for each in parts]
    gradients = [each.gradient for each in parts if each.gradient is not None]
    values = np.concatenate([each.value for each in parts])
    return Jet(values, np.concatenate(gradients) if gradients else None)


def along(values: Array | Sequence[float], depth: int) -> Array:
    """The values on a new first axis, before `depth` others."""
    return np.reshape(values, (-1,) + (1,) * depth)


def finite(values: Array) -> Array:
    return np.where(np.isfinite(values), values, 0.0)


def _with_axes(array: Array, count: int) -> Array:
    return np.reshape(array, (1,) * (count - np.ndim(array)) + np.shape(array))
