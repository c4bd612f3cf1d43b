"""Budgets of steps, and the two ways in which an engine gives up."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

R = TypeVar("R")


class GaveUp(Exception):
    """An engine stopped without an answer. The message says why, in words for the user."""


class Unsupported(GaveUp):
    """This method does not apply, though another may."""


class Exhausted(GaveUp):
    """The question is beyond the engine's limits on steps or on size."""


@dataclass
class Budget:
    """Work is counted in steps, never in time, so that an answer doesn't depend on the machine."""

    steps: float

    def spend(self, steps: float = 1) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise Exhausted("it takes too many steps")


def outcome(compute: Callable[[], R]) -> R | Unsupported:
    """The result of a computation, or else the reason that it is unsupported."""
    try:
        return compute()
    except Unsupported as reason:
        return reason


def settled(outcomes: Iterable[bool | GaveUp], *, decisive: bool) -> bool:
    """Kleene's `or` if `decisive` is true, else `and`: one part may settle it, though the engine
    gave up on another."""
    doubt = None
    for each in outcomes:
        if isinstance(each, GaveUp):
            doubt = each
        elif each == decisive:
            return decisive
    if doubt:
        raise doubt
    return not decisive
