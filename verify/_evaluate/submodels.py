"""The part of a model that a question uses.

A cached result is computed from such a part and keyed by it. So the key holds all that the result
depends on, and the result serves every model that has the same part.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import lru_cache

from verify._core.model import Model, Table
from verify._core.terms import Cost, Mean, Node, Rate
from verify._core.tree import free, walk

MANY_SCORES = 200


@lru_cache(maxsize=1024)
def mentions(node: Node) -> tuple[bool, tuple[str, ...]]:
    """Whether a tree uses costs, and the laws that it uses."""
    parts = list(walk(node))
    laws = {part.law for part in parts if isinstance(part, Mean | Rate)}
    return any(isinstance(part, Cost) for part in parts), tuple(sorted(laws))


def has_many_scores(node: Node, model: Model) -> bool:
    """Whether a tree uses only tables, with more scores than the interpreters handle quickly."""
    scores = 0
    for name in mentions(node)[1]:
        if not isinstance(law := model.populations[name].law, Table):
            return False
        scores += len(law.scores)
    return scores > MANY_SCORES


def submodel(
    model: Model, *, costs: bool = False, laws: Collection[str] = (), names: Iterable[str] = ()
) -> Model:
    """The model's costs if wanted, some of its laws and parameters, and all that these refer to.

    Its tables stay too, since budgets grow with them.
    """
    populations = {
        name: each
        for name, each in model.populations.items()
        if name in laws or isinstance(each.law, Table)
    }
    plain, with_traits = (model.costs, model.trait_costs) if costs else ({}, {})
    part = Model(plain, populations, model.functions, span=model.span, trait_costs=with_traits)
    if not model.values:
        return part
    wanted = set(names).union(*map(free, part.formulas()))
    return replace(part, values={x: value for x, value in model.values.items() if x in wanted})


def submodel_for(node: Node, model: Model) -> Model:
    """The part of the model that a tree uses."""
    costs, laws = mentions(node)
    return submodel(model, costs=costs, laws=laws, names=free(node))
