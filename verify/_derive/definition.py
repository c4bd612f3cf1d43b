"""A lowered term in sympy: by its name, for the left side, and with each mean as an integral."""

from collections.abc import Callable
from typing import Any

import sympy as sp

from verify._core.build import L, T
from verify._core.folding import fold
from verify._core.terms import (
    Apply,
    Continuous,
    Cost,
    Defined,
    Derivative,
    Exists,
    Forall,
    If,
    Inf,
    Integral,
    Mean,
    Node,
    Rate,
    Sup,
    Term,
    Undefined,
    Var,
)
from verify._core.text import show, with_group
from verify._core.tree import children, free, rebuild, substitute, walk
from verify._derive.calculus import Stieltjes, is_cost
from verify._derive.scope import Scope
from verify._symbolic.bridge import Expr, to_sympy


def by_name(term: Term, scope: Scope) -> Expr:
    """The term as it is written, such as `G(u) - G(t)`."""

    def special(node: Node) -> Expr | None:
        match node:
            case Apply(name, ()):
                return scope.symbol(name)
            case Mean(law, positives, variable, body):
                inside = substitute(body, {variable: Var(scope.person.name)})
                mean = sp.Function(with_group("E_pos" if positives else "E", law), real=True)
                return mean(_convert(inside, scope, special))
            case Derivative(variable, body, at) if variable not in scope.model.values:
                change = sp.Derivative(_convert(body, scope, special), scope.symbol(variable))
                point = _convert(at, scope, special)
                return change if at == Var(variable) else sp.Subs(change, *change.variables, point)
            case Integral(variable, body, lower, upper):
                inside, *ends = (_convert(each, scope, special) for each in (body, lower, upper))
                return sp.Integral(inside, (scope.symbol(variable), *ends))
        return _opaque(node, scope) if _is_beyond_rules(node) else None

    return _convert(fold(term, scope.claim.labels), scope, special)


def written_out(term: Term, scope: Scope) -> Expr:
    """The term with each mean as an integral, and a bare name for whatever no rule applies to."""

    def outside(node: Node) -> Expr | None:
        match node:
            case Mean(law, positives, variable, body) if node == term or not _is_weight(node):
                person = scope.person
                integrand = _convert(substitute(body, {variable: Var(person.name)}), scope, inside)
                law_of = scope.cdf(law, positives)(person)
                ends = scope.lo, scope.hi
                return Stieltjes(integrand, person, *ends, law_of, scope.includes_lo, True)
            case Derivative(variable, body, Var(name)) if _may_vary(name, variable, body, scope):
                function = _convert(substitute(body, {variable: Var(name)}), scope, outside)
                return sp.Derivative(function, scope.symbol(name))
        return inside(node, outside)

    def inside(node: Node, special: Callable[[Node], Expr | None] | None = None) -> Expr | None:
        if isinstance(node, Apply) and (known := scope.model.functions[node.name]).body:
            body = known.at(node.arguments)
            return _convert(body, scope, special or inside)
        return _opaque(node, scope) if _is_beyond_rules(node) else None

    return _convert(term, scope, outside)


def price(cost: Expr, scope: Scope) -> Expr:
    """A cost at l < t: its formula if that is given, and otherwise itself."""
    formula = scope.model.costs[cost.cost_owner]
    if formula is None:
        return cost
    l, t = scope.symbol("#l"), scope.symbol("#t")
    inner = written_out(substitute(formula, {L.name: Var(l.name), T.name: Var(t.name)}), scope)
    inner = inner.replace(
        is_cost, lambda each: price(each, scope) if each.args == (l, t) else paid(each, scope)
    )
    return inner.xreplace(dict(zip((l, t), cost.args, strict=True)))


def paid(cost: Expr, scope: Scope) -> Expr:
    """A cost anywhere: nobody pays to stay or to move down."""
    return sp.Piecewise((price(cost, scope), cost.args[0] < cost.args[1]), (0, True))


def _convert(term: Term, scope: Scope, special: Callable[[Node], Expr | None]) -> Expr:
    """The bridge's conversion, but for the outermost nodes that `special` answers for."""
    symbols = {**scope.parameters, scope.person.name: scope.person}

    def prepared(node: Node) -> Any:
        if isinstance(node, If) and isinstance(node.otherwise, Undefined):
            return prepared(node.then)
        if (found := special(node)) is not None:
            symbols[hole := f"#{len(symbols)}"] = found
            return Var(hole)
        return rebuild(node, [prepared(part) for part in children(node)])

    return to_sympy(prepared(term), symbols)


def _may_vary(name: str, variable: str, body: Term, scope: Scope) -> bool:
    """Whether the derivative in `variable` at `name` is one in `name`. It is not if the body
    depends on `name` in another way, as it may on a parameter through a cost or a law."""
    if name == variable:
        return name not in scope.model.values
    return name not in free(body) and {name, variable}.isdisjoint(scope.claim.parameters)


def _is_weight(mean: Mean) -> bool:
    """Whether a mean is a plain constant of the law, such as a base rate."""
    return not free(mean) and not any(isinstance(each, Cost | If) for each in walk(mean))


def _is_beyond_rules(node: Node) -> bool:
    if isinstance(node, If):
        beyond = Forall | Exists | Defined | Continuous | Mean
        return any(isinstance(each, beyond) for each in walk(node.test))
    return isinstance(node, Mean | Derivative | Integral | Sup | Inf | Rate)


def _opaque(term: Any, scope: Scope) -> Expr:
    """A function of the term's variables, under the claim's name for it if there is one."""
    if term not in scope.opaque:
        match fold(term, scope.claim.labels):
            case Apply(name, arguments):
                named = True
            case _:
                name, named = scope.name("M"), False
                arguments = tuple(map(Var, sorted(free(term))))
        values = [by_name(each, scope) for each in arguments]
        function = sp.Function(name, real=True, opaque=True)
        scope.opaque[term] = function(*values) if values else scope.symbol(name)
        if not named:
            scope.notation[scope.opaque[term]] = f"short for {show(term, scope.claim.labels)}"
    return scope.opaque[term]
