"""A node's skeleton: the node as a function of its arguments, whatever its bound names are."""

from collections.abc import Mapping
from functools import lru_cache

from verify._core.terms import Infinity, Node, Term, Undefined, Var
from verify._core.tree import binding, children, free


@lru_cache(maxsize=20_000)
def skeleton(node: Node) -> tuple[str, tuple[Term, ...]]:
    """A key, and the largest subterms that use none of the variables bound within the node.

    Two nodes with one key are equal whenever their arguments are.
    """
    arguments: list[Term] = []

    def outline(current: Node, bound: Mapping[str, str], depth: int) -> str:
        names, scope = binding(current)
        inner = {**bound, **{name: f"#{depth}.{index}" for index, name in enumerate(names)}}
        labels = [
            field
            for name, field in zip(current.__match_args__, current.fields, strict=True)
            if isinstance(field, str | bool) and name != "variable"
        ]
        parts = (
            part(child, inner if index < scope else bound, depth + 1)
            for index, child in enumerate(children(current))
        )
        return f"{type(current).__name__}{labels}{len(names)}({','.join(parts)})"

    def part(current: Node, bound: Mapping[str, str], depth: int) -> str:
        if isinstance(current, Var) and current.name in bound:
            return bound[current.name]
        is_argument = not isinstance(current, Infinity | Undefined) and free(current).isdisjoint(
            bound
        )
        if isinstance(current, Term) and is_argument:
            arguments.append(current)
            return "_"
        return outline(current, bound, depth)

    return outline(node, {}, 0), tuple(arguments)
