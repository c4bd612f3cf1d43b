"""Remembering results that depend on only part of a model, for the other models that share it."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache
from typing import Generic, TypeVar

from verify._core.model import Model, Population, Table
from verify._core.terms import Cost, Mean, Node, Rate
from verify._core.tree import free, walk

T = TypeVar("T")
MANY_SCORES = 200


class Memory(Generic[T]):
    """A cache whose key need not hold all that the computation takes. It forgets the oldest."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._results: OrderedDict[Hashable, tuple[T]] = OrderedDict()

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        if (found := self._results.get(key)) is None:
            found = self._results[key] = (compute(),)
            if len(self._results) > self._size:
                self._results.popitem(last=False)
        return found[0]


@lru_cache(maxsize=1024)
def mentions(node: Node) -> tuple[bool, tuple[str, ...]]:
    """Whether a tree uses costs, and the laws that it uses."""
    parts = list(walk(node))
    laws = {part.law for part in parts if isinstance(part, Mean | Rate)}
    return any(isinstance(part, Cost) for part in parts), tuple(sorted(laws))


def has_many_scores(node: Node, model: Model) -> bool:
    """Whether a tree uses tables with more scores than the interpreters handle quickly."""
    laws = (model.populations[name].law for name in mentions(node)[1])
    return sum(len(law.scores) for law in laws if isinstance(law, Table)) > MANY_SCORES


def context(
    model: Model, *, costs: bool, laws: Iterable[str] = (), names: Iterable[str] = ()
) -> Hashable:
    """A key for the model's costs if wanted, some of its laws and parameters, and all that these
    refer to. A part of a model uses no mean, and only a cost uses a cost."""
    used_costs = model.costs if costs else {}
    populations = [(law, model.populations[law]) for law in laws]
    key = (*used_costs.items(), *populations, *model.functions.items())
    if model.values:
        bodies = [each.body for each in model.functions.values()]
        formulas = [free(each) for each in (*used_costs.values(), *bodies) if each]
        wanted = set(names).union(*formulas, *[names_in(each) for _, each in populations])
        key += tuple([item for item in model.values.items() if item[0] in wanted])
    return key, model.span


@lru_cache(maxsize=1024)
def names_in(population: Population) -> frozenset[str]:
    return frozenset().union(*map(free, population.formulas()))
