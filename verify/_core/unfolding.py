"""Trees with a model's given formulas written in, so that the variables in those formulas show."""

from collections.abc import Collection

from verify._core.build import UNDEFINED, ZERO, L, T, all_of, choose, compare
from verify._core.dependencies import VALUES, needs
from verify._core.model import Model
from verify._core.terms import Apply, Cost, Node
from verify._core.tree import N, rewrite, substitute


def unfolded(
    tree: N, model: Model, having: Collection[str] | None = None, *, guarded: bool = False
) -> N:
    """The tree with formulas for the given costs and functions, or for those `having` one of some
    variables. A `guarded` cost is undefined outside the span, and so keeps its meaning wherever its
    formula is defined."""

    def is_wanted(node: Node) -> bool:
        return having is None or VALUES in needs(node, model, having)

    def formula(node: Node) -> Node:
        match node:
            case Cost(owner, l, t) if (cost := model.costs[owner]) and is_wanted(Cost(owner, L, T)):
                paid = substitute(rewrite(cost, formula), {L.name: l, T.name: t})
                paid = choose(compare("<", l, t), paid, ZERO)
                inside = all_of(map(model.span.holds, (l, t)))
                return choose(inside, paid, UNDEFINED) if guarded else paid
            case Apply(name, arguments) if model.functions[name].body and is_wanted(node):
                return rewrite(model.functions[name].at(arguments), formula)
        return node

    return rewrite(tree, formula)
