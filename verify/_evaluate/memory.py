"""Remembering results that depend on only part of a model, for the other models that share it."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from functools import lru_cache
from typing import Generic, TypeVar

from verify._core.model import Model
from verify._core.terms import Cost, Mean, Node, Rate
from verify._core.tree import free, walk

T = TypeVar("T")


class Memory(Generic[T]):
    """A cache whose key need not hold all that the computation takes. It forgets the oldest."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._results: dict[Hashable, T] = {}

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        try:
            return self._results[key]
        except KeyError:
            pass
        result = self._results[key] = compute()
        if len(self._results) > self._size:
            del self._results[next(iter(self._results))]
        return result


@lru_cache(maxsize=4096)
def mentions(node: Node) -> tuple[bool, tuple[str, ...]]:
    """Whether a tree uses costs, and the laws that it uses."""
    parts = list(walk(node))
    laws = {part.law for part in parts if isinstance(part, Mean | Rate)}
    return any(isinstance(part, Cost) for part in parts), tuple(sorted(laws))


def context(
    model: Model, *, costs: bool, laws: Iterable[str] = (), names: Iterable[str] = ()
) -> Hashable:
    """A key for the model's costs if wanted, some of its laws and parameters, and all that these
    refer to."""
    if any(each.body and mentions(each.body) != (False, ()) for each in model.functions.values()):
        costs, laws = True, model.populations
    used_costs = model.costs if costs else {}
    used_laws = {law: model.populations[law] for law in laws}
    lo, hi = model.span
    key = (*used_costs.items(), *used_laws.items(), lo.as_integer_ratio(), hi.as_integer_ratio())
    if not (model.values or model.functions):
        return key
    formulas = replace(model, costs=used_costs, populations=used_laws).formulas()
    wanted = set(names).union(*map(free, formulas))
    values = ((name, value) for name, value in model.values.items() if name in wanted)
    return (*key, *model.functions.items(), *values)
