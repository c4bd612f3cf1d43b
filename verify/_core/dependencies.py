"""Which of a model's blanks the value of a tree can depend on."""

from collections.abc import Collection
from dataclasses import replace
from typing import assert_never

from verify._core.build import ONE, ZERO
from verify._core.model import Model
from verify._core.terms import Apply, Cost, Mean, Node, Rate, Reference, Term
from verify._core.tree import free, walk

VALUES, COSTS, LAWS = "values", "costs", "laws"


def function_blank(name: str) -> str:
    return f"function {name}"


def scores(model: Model) -> list[str]:
    """The unknown functions of one argument. A search may build an unknown function of several
    arguments on top of one of them."""
    functions = model.functions.items()
    return sorted(name for name, f in functions if f.body is None and len(f.arguments) == 1)


def needs(tree: Node, model: Model, parameters: Collection[str] = ()) -> frozenset[str]:
    """The blanks that the tree's value can depend on, directly or through the model's formulas."""
    found: set[str] = set()
    seen, waiting = {tree}, [tree]
    while waiting:
        current = waiting.pop()
        if not free(current).isdisjoint(parameters):
            found.add(VALUES)
        for node in (each for each in walk(current) if isinstance(each, Reference)):
            blank, formulas = _referred_to(node, model)
            found.update([blank] if None in formulas else [])
            waiting += [each for each in formulas if each is not None and each not in seen]
            seen.update(waiting)
    return frozenset(found)


def stated_needs(tree: Node, model: Model, parameters: Collection[str] = ()) -> frozenset[str]:
    """The same, with the positives' law taken as unknown in its own right. So an unknown rate
    doesn't count where it only weights an unknown law."""
    laws = {
        name: replace(each, rate=ONE) if each.rate in model.unknown_rates and not each.law else each
        for name, each in model.populations.items()
    }
    return needs(tree, replace(model, populations=laws), parameters)


def _referred_to(node: Reference, model: Model) -> tuple[str, list[Term | None]]:
    """The blank that a node refers to, and that part's formulas, with None if it is unknown."""
    match node:
        case Cost(owner):
            return COSTS, [model.costs[owner]]
        case Apply(name):
            function = model.functions[name]
            composed = function.body is None and len(function.arguments) > 1
            inner = [Apply(each, (ZERO,)) for each in scores(model) if composed]
            return function_blank(name), [function.body, *inner]
        case Mean(name) | Rate(name):
            population = model.populations[name]
            if isinstance(node, Mean) and node.positives == population.of_positives:
                population = replace(population, rate=ONE)
            if population.law is not None:
                return LAWS, [*population.formulas()]
            # An unknown law may be built from the other group's given one.
            return LAWS, [None, *Model({}, model.populations).formulas()]
    assert_never(node)


def is_self_contained(tree: Node) -> bool:
    """Whether the tree can be evaluated without a model."""
    return not any(isinstance(node, Reference) for node in walk(tree))
