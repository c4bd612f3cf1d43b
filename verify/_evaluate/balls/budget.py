"""The budget in force, and a cache that lasts as long as it does.

Arithmetic on forms pays steps too, and an operator takes no third argument. So a budget is in force
for a `with` block, as Arb's precision is.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from verify._semantics.budget import Budget

P = ParamSpec("P")
R = TypeVar("R")

# A step is about the work of one simple sign. This much less multiplies two terms, or encloses one.
STEPS_PER_TERM = 1 / 16


@dataclass
class _Budget(Budget):
    results: dict[Hashable, Any]


_IN_FORCE: ContextVar[_Budget] = ContextVar("budget")


@contextmanager
def allowing(steps: int, results: dict[Hashable, Any] | None = None) -> Iterator[None]:
    """`results` carries what is remembered from one block to the next."""
    token = _IN_FORCE.set(_Budget(steps, {} if results is None else results))
    try:
        yield
    finally:
        _IN_FORCE.reset(token)


def spend(steps: float = 1) -> None:
    _IN_FORCE.get().spend(steps)


def remembered(function: Callable[P, R]) -> Callable[P, R]:
    """A cache that ends with the budget, or earlier questions would change what this one costs."""

    @wraps(function)
    def cached(*arguments: P.args, **keywords: P.kwargs) -> R:
        results, key = _IN_FORCE.get().results, (function, *arguments, *keywords.items())
        found: R | None = results.get(key)
        if found is None:
            found = results[key] = function(*arguments, **keywords)
        return found

    return cached
