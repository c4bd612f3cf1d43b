"""Which of a model's blanks the value of a tree can depend on."""

from collections.abc import Collection

from verify._core.build import ZERO
from verify._core.model import Model
from verify._core.terms import Apply, Cost, Mean, Node, Rate, Term
from verify._core.tree import free, walk

VALUES, COSTS, LAWS = "values", "costs", "laws"


def function_blank(name: str) -> str:
    return f"function {name}"


def scores(model: Model) -> list[str]:
    """The unknown functions of one argument, through which one of several may see its own."""
    functions = model.functions.items()
    return sorted(name for name, f in functions if f.body is None and len(f.arguments) == 1)


def needs(tree: Node, model: Model, parameters: Collection[str] = ()) -> frozenset[str]:
    """Looks through the given costs, laws and functions to what they are written in."""
    found: set[str] = set()
    seen, waiting = {tree}, [tree]
    while waiting:
        current = waiting.pop()
        if not free(current).isdisjoint(parameters):
            found.add(VALUES)
        for node in walk(current):
            blank, formulas = _behind(node, model)
            found.update([blank] if None in formulas else [])
            waiting += [each for each in formulas if each is not None and each not in seen]
            seen.update(waiting)
    return frozenset(found)


def _behind(node: Node, model: Model) -> tuple[str, list[Term | None]]:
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
            if population.law is not None:
                return LAWS, [*Model({}, {name: population}).formulas()]
            # An unknown law may be built from the other group's given one.
            return LAWS, [None, *Model({}, model.populations).formulas()]
    return "", []


def is_self_contained(tree: Node) -> bool:
    """Whether the tree can be evaluated without a model."""
    return not any(isinstance(node, Cost | Apply | Mean | Rate) for node in walk(tree))
