"""Ranges, and what takes one: quantifiers, sup and inf, maximum and argmax."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from verify._core import build
from verify._core.terms import (
    Defined,
    Derivative,
    Exists,
    Forall,
    If,
    Inf,
    Integral,
    Mean,
    Node,
    Statement,
    Sup,
    Var,
)
from verify._core.tree import binding, children, free, fresh, substitute, walk
from verify._language import lower, syntax
from verify._language.extent import ANYWHERE, narrowed
from verify._language.parts import PAYOFFS
from verify._language.scope import Scope, suggestion
from verify._language.syntax import Bounded, Quantifier, Syntax

# These are values inside any range. Every other built-in yields to a variable of the same name,
# unless the claim sets it as a key, so that a new built-in changes no file's meaning.
CONSTANTS = ("lo", "hi", "pi", "oo", "tau_0", "tau_star", "tau_N", "base_rate")


@dataclass(frozen=True)
class Range:
    """Lowered ranges: the scope inside them, their variables, and what those must meet."""

    scope: Scope
    variables: tuple[str, ...]
    limits: Statement


def lowered_range(scope: Scope, node: Bounded | Quantifier) -> Range:
    variables: list[str] = []
    limits: list[Statement] = []
    for index, item in enumerate(node.ranges):
        for name in _new_names(scope, item, [*node.ranges[index + 1 :], node.body], index):
            scope, variable = scope.bind(name, ANYWHERE)
            scope = scope.with_point(variable) if isinstance(item, syntax.Call) else scope
            variables.append(variable)
        limits += build.conjuncts(lower.statement(scope, item))
    extents = narrowed(variables, limits, scope.all_extents())
    return Range(replace(scope, extents=extents), tuple(variables), build.all_of(limits))


def is_chain_of_inequalities(item: Syntax) -> bool:
    return isinstance(item, syntax.Chain) and not {"==", "!="} & set(item.operators)


def _new_names(scope: Scope, item: Syntax, after: Sequence[Syntax], index: int) -> list[str]:
    has_features = scope.setting.features is not None
    if isinstance(item, syntax.Chain) and is_chain_of_inequalities(item):
        operands = item.operands
    elif has_features and isinstance(item, syntax.Call):
        operands = item.arguments if item.name == "feature" else ()
    else:
        raise scope.error("a range is a chain of inequalities, such as 0 <= t < u <= 1", item)
    bare = [each for each in operands if isinstance(each, syntax.Name)]
    new = {each.name: each for each in bare if not _is_bound(scope, each.name)}
    if not new and not (has_features and index):
        taken = " and ".join(each.name for each in bare if each.name not in ("lo", "hi"))
        why = f": {taken} is already bound" if taken else ""
        raise scope.error(f"this range binds no variable{why}", item)
    used = {name for each in after for name in syntax.names(each)}
    for name, where in new.items():
        if name not in used:
            known = [
                *CONSTANTS,
                *scope.local,
                *scope.setting.parameters,
                *scope.setting.definitions,
            ]
            advice = suggestion(name, known)
            raise scope.error(
                f"this range binds {name}, which nothing after it uses.{advice}", where
            )
        if scope.setting.built_in(name) and not scope.in_builtin:
            scope.setting.warnings.append(f"the variable {name} hides the built-in {name}")
    return list(new)


def _is_bound(scope: Scope, name: str) -> bool:
    if name in scope.local:
        return True
    setting = scope.setting
    found = lower.resolve(setting, name, scope.in_builtin)
    values = [*CONSTANTS, *(each for each in PAYOFFS if each in setting.parts)]
    if setting.features is not None:
        values.append("equivalent_threshold")
    return found is not None and (found[2] or found[0] in values)


def _differentiable(node: Node, variables: Sequence[str]) -> Iterator[Statement]:
    """That each derivative which varies with the variables exists, wherever it is evaluated."""
    if not free(node).intersection(variables):
        return
    match node:
        case Derivative():
            yield Defined(node)
        case If(test, then, otherwise):
            yield from _differentiable(test, variables)
            for when, branch in ((test, then), (build.negate(test), otherwise)):
                yield from (
                    build.implies(when, each) for each in _differentiable(branch, variables)
                )
        case Mean() if any(isinstance(each, Derivative) for each in walk(node)):
            yield Defined(node)
        case Integral(variable, body) if any(
            isinstance(each, Derivative) and variable not in free(each.at) for each in walk(body)
        ):
            yield Defined(node)
        case _:
            names, scope = binding(node)
            for index, part in enumerate(children(node)):
                for needed in _differentiable(part, variables):
                    if index >= scope or not free(needed).intersection(names):
                        yield needed


def _limits(found: Range, body: Node) -> Statement:
    """The range, less the points at which a derivative in the body doesn't exist."""
    if not any(isinstance(each, Derivative) for each in walk(body)):
        return found.limits
    return build.all_of([found.limits, *_differentiable(body, found.variables)])


def quantified(scope: Scope, node: Bounded | Quantifier) -> Node:
    found = lowered_range(scope, node)
    body = lower.statement(found.scope, node.body)
    kind = Forall if node.name == "forall" else Exists
    return kind(found.variables, _limits(found, body), body)


def _only_variable(scope: Scope, node: Bounded | Quantifier, found: Range) -> str:
    if len(found.variables) != 1:
        raise scope.error(f"{node.name} needs a range with exactly one variable", node)
    return found.variables[0]


def bound(scope: Scope, node: Bounded | Quantifier) -> Node:
    found = lowered_range(scope, node)
    body = lower.statement(found.scope, node.body)
    kind = Sup if node.name == "sup" else Inf
    return kind(_only_variable(scope, node, found), build.all_of([_limits(found, body), body]))


def extremum(scope: Scope, node: Bounded | Quantifier) -> Node:
    """The least upper, or greatest lower, bound of an expression's values."""
    found = lowered_range(scope, node)
    body = lower.term(found.scope, node.body)
    limits = _limits(found, body)
    level = fresh("v", {*free(body), *free(limits), *found.variables, *scope.setting.parameters})
    kind, sides = (Sup, (Var(level), body)) if node.name == "maximum" else (Inf, (body, Var(level)))
    return kind(level, Exists(found.variables, limits, build.compare("<=", *sides)))


def optimiser(scope: Scope, node: Bounded | Quantifier) -> Node:
    """The infimum of the points that attain the extremum: ties go to the lowest. Like the extremum,
    it passes over the points at which the expression is undefined."""
    found = lowered_range(scope, node)
    body = lower.term(found.scope, node.body)
    limits = build.all_of([_limits(found, body), Defined(body)])
    variable = _only_variable(scope, node, found)
    other = fresh("u", {*free(body), *free(limits), *scope.setting.parameters})
    rival = {variable: Var(other)}
    sides = (substitute(body, rival), body)
    best = build.compare("<=", *(sides if node.name == "argmax" else sides[::-1]))
    return Inf(variable, build.all_of([limits, Forall((other,), substitute(limits, rival), best)]))


BINDERS = {
    "forall": quantified,
    "exists": quantified,
    "sup": bound,
    "inf": bound,
    "maximum": extremum,
    "minimum": extremum,
    "argmax": optimiser,
    "argmin": optimiser,
}
