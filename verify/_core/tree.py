"""Walking, rebuilding and substituting in trees of terms and statements."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import count
from typing import Any, TypeAlias, TypeVar, assert_never

from verify._core import build, terms
from verify._core.interning import Interned
from verify._core.terms import Node, Statement, Term

N = TypeVar("N", Term, Statement, Node)
_BindsNothing: TypeAlias = (
    terms.Constant | terms.Var | terms.Operation | terms.Cost | terms.Apply | terms.Rate
    | terms.Truth | terms.Compare | terms.Defined | terms.Connective
)  # fmt: skip


def children(node: Node) -> tuple[Node, ...]:
    found: tuple[Node, ...] | None = node.__dict__.get("_children")
    if found is None:
        fields = (field if isinstance(field, tuple) else (field,) for field in node.fields)
        nodes: list[Any] = [x for field in fields for x in field if isinstance(x, Interned)]
        found = node.__dict__["_children"] = tuple(nodes)
    return found


def binding(node: Node) -> tuple[tuple[str, ...], int]:
    """The names that a node binds, and how many of its first children are in their scope."""
    if isinstance(node, _BindsNothing):
        return (), 0
    match node:
        case terms.Mean() | terms.Integral() | terms.Derivative() | terms.Sup() | terms.Inf():
            return (node.variable,), 1
        case terms.Continuous(variables):
            return variables, 1
        case terms.Forall(variables) | terms.Exists(variables):
            return variables, 2
    assert_never(node)


def rebuild(node: N, parts: Sequence[Any], names: Sequence[str] | None = None) -> N:
    """The node with other children, and other bound names if given. Constants are folded."""
    if folding := _FOLDING.get(type(node)):
        folded: N = folding(node, parts)
        return folded
    supply = iter(parts)
    fields: list[Any] = []
    for name, field in zip(node.__match_args__, node.fields, strict=True):
        if name in ("variable", "variables"):
            fields.append(field if not names else names[0] if name == "variable" else tuple(names))
        elif isinstance(field, tuple):
            fields.append(tuple(next(supply) for _ in field))
        else:
            fields.append(next(supply) if isinstance(field, Interned) else field)
    return type(node)(*fields)


_FOLDING: dict[type, Callable[[Any, Sequence[Any]], Any]] = {
    terms.Add: lambda _, parts: build.add(*parts),
    terms.Mul: lambda _, parts: build.mul(*parts),
    terms.Div: lambda _, parts: build.div(*parts),
    terms.Pow: lambda _, parts: build.power(*parts),
    terms.If: lambda _, parts: build.choose(*parts),
    terms.Compare: lambda node, parts: build.compare(node.relation, *parts),
    terms.Not: lambda _, parts: build.negate(*parts),
    terms.And: lambda _, parts: build.all_of(parts),
    terms.Or: lambda _, parts: build.any_of(parts),
    terms.Implies: lambda _, parts: build.implies(*parts),
}


def walk(node: Node) -> Iterator[Node]:
    """Each distinct subtree once, parents first and from left to right."""
    seen: set[Node] = set()
    stack = [node]
    while stack:
        if (current := stack.pop()) not in seen:
            seen.add(current)
            yield current
            stack.extend(reversed(children(current)))


def free(node: Node) -> frozenset[str]:
    """The free variables as written. Parameters inside a model's costs and laws are not seen."""
    found: frozenset[str] | None = node.__dict__.get("_free")
    if found is None:
        names, scope = binding(node)
        parts = [free(part) for part in children(node)]
        inner = frozenset().union(*parts[:scope]).difference(names)
        found = (
            frozenset([node.name]) if isinstance(node, terms.Var) else inner.union(*parts[scope:])
        )
        node.__dict__["_free"] = found
    return found


def size(node: Node) -> int:
    """The number of nodes when every shared subtree is written out."""
    found: int | None = node.__dict__.get("_size")
    if found is None:
        found = node.__dict__["_size"] = 1 + sum(map(size, children(node)))
    return found


def fresh(name: str, taken: Collection[str]) -> str:
    if name not in taken:
        return name
    return next(each for index in count(1) if (each := f"{name}_{index}") not in taken)


def substitute(node: N, values: Mapping[str, Term]) -> N:
    """Replace free variables, renaming a bound one only where it would capture."""
    values = {name: values[name] for name in free(node) if name in values}
    if not values:
        return node
    if isinstance(node, terms.Var):
        return values[node.name]
    names, scope = binding(node)
    parts = children(node)
    inner = {name: value for name, value in values.items() if name not in names}
    renamed = list(names)
    if names:
        incoming = set[str]().union(*map(free, inner.values()))
        for index, name in enumerate(names):
            if name in incoming:
                renamed[index] = fresh(name, incoming.union(free(node), names, renamed))
                inner[name] = terms.Var(renamed[index])
    changed = [substitute(part, inner if i < scope else values) for i, part in enumerate(parts)]
    return rebuild(node, changed, renamed)


def rewrite(node: N, rule: Callable[[Node], Node]) -> N:
    """Apply `rule` to each subtree, children first. The rule must bring in no bound name."""
    done: dict[Node, Any] = {}

    def visit(current: Node) -> Any:
        if current not in done:
            parts = children(current)
            changed = tuple(map(visit, parts))
            done[current] = rule(current if changed == parts else rebuild(current, changed))
        return done[current]

    result: N = visit(node)
    return result


def canonical(node: N) -> N:
    """The same tree, whatever its bound variables were called."""
    # A part of a canonical tree has numbered variables free, and these must not be captured.
    taken = (int(name[1:]) for name in free(node) if name[0] == "#" and name[1:].isdigit())
    return _numbered(node, max(taken, default=-1) + 1)


def _numbered(node: N, depth: int) -> N:
    names, scope = binding(node)
    if not (parts := children(node)):
        return node
    numbered = [f"#{depth + index}" for index in range(len(names))]
    renaming = {name: terms.Var(number) for name, number in zip(names, numbered, strict=True)}
    keys: list[Node] = []
    for index, part in enumerate(parts):
        inside = index < scope
        keys.append(_numbered(substitute(part, renaming if inside else {}), depth + len(names)))
    return rebuild(node, keys, numbered)


def varied_parameters(node: Node, parameters: Collection[str]) -> set[str]:
    """The parameters in which the tree takes a derivative."""
    return {each.variable for each in walk(node) if isinstance(each, terms.Derivative)} & {
        *parameters
    }


def thresholds_in(node: Node, parameters: Collection[str]) -> list[str]:
    """The free variables that are taken to lie in the span: `l`, `t`, and a cost's arguments."""
    priced = {
        each for cost in walk(node) if isinstance(cost, terms.Cost) for each in (cost.l, cost.t)
    }
    names = sorted(free(node).difference(parameters))
    return [name for name in names if terms.Var(name) in {*priced, build.L, build.T}]


def opened(statement: Statement) -> tuple[tuple[str, ...], Statement, Statement]:
    """The variables, the range and the body of a `forall`, or else none and the whole."""
    if isinstance(statement, terms.Forall):
        return statement.variables, statement.range, statement.body
    return (), build.TRUE, statement


def leading_variables(statement: Statement) -> tuple[str, ...]:
    """The variables of a statement's leading `forall`s, looking through `and`."""
    match statement:
        case terms.Forall(variables, _, body):
            return tuple(dict.fromkeys([*variables, *leading_variables(body)]))
        case terms.And(parts):
            return tuple(dict.fromkeys(name for part in parts for name in leading_variables(part)))
    return ()


def instantiate(statement: Statement, at: Mapping[str, Term]) -> Statement:
    """Fix some leading variables. If the values are finite and this is false, so is the whole."""
    match statement:
        case terms.Forall(variables, bounds, body):
            fixed = {name: at[name] for name in variables if name in at}
            bounds, body = substitute(bounds, fixed), instantiate(substitute(body, fixed), at)
            rest = tuple(name for name in variables if name not in at)
            return terms.Forall(rest, bounds, body) if rest else build.implies(bounds, body)
        case terms.And(parts):
            return build.all_of(instantiate(part, at) for part in parts)
    return statement
