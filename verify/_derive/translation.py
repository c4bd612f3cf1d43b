"""Translating a core term to sympy: by name for the left side, and with means as integrals."""

from collections.abc import Callable
from typing import Any

import sympy as sp

from verify._core import build, terms
from verify._core.build import L, T
from verify._core.definition_folding import fold
from verify._core.names import trait_of, with_group
from verify._core.printing import show
from verify._core.terms import Node, Term
from verify._core.tree import children, free, rebuild, substitute, walk
from verify._derive.symbols import Symbols
from verify._derive.sympy_extensions import Stieltjes, is_cost
from verify._symbolic.bridge import Expr, to_sympy


def by_name(term: Term, symbols: Symbols) -> Expr:
    """The term as it is written, such as `G(u) - G(t)`."""

    def special(node: Node) -> Expr | None:
        match node:
            case terms.Apply(name, ()):
                return symbols.symbol(name)
            case terms.Mean(law) if law in symbols.model.traits:
                return _opaque(node, symbols)
            case terms.Mean(law, positives, variable, body):
                inside = substitute(body, {variable: terms.Var(symbols.person.name)})
                mean = sp.Function(with_group("E_pos" if positives else "E", law), real=True)
                return mean(_convert(inside, symbols, special))
            case terms.Derivative(variable, body, at) if variable not in symbols.model.values:
                change = sp.Derivative(_convert(body, symbols, special), symbols.symbol(variable))
                point = _convert(at, symbols, special)
                return (
                    change
                    if at == terms.Var(variable)
                    else sp.Subs(change, *change.variables, point)
                )
            case terms.Integral(variable, body, lower, upper):
                inside, *ends = (_convert(each, symbols, special) for each in (body, lower, upper))
                return sp.Integral(inside, (symbols.symbol(variable), *ends))
        return _opaque(node, symbols) if _is_beyond_rules(node) else None

    return _convert(fold(term, symbols.claim.labels), symbols, special)


def written_out(term: Term, symbols: Symbols) -> Expr:
    """The term with each mean as an integral, and a bare name for whatever no rule applies to."""

    def outside(node: Node) -> Expr | None:
        match node:
            case terms.Mean(law) if law in symbols.model.traits:
                pass
            case terms.Mean(law, positives, variable, body) if node == term or not _is_weight(node):
                person = symbols.person
                integrand = _convert(
                    substitute(body, {variable: terms.Var(person.name)}), symbols, inside
                )
                law_of = symbols.cdf(law, positives)(person)
                ends = symbols.lo, symbols.hi
                return Stieltjes(
                    integrand, person, *ends, law_of, symbols.includes_lo, symbols.hi.is_finite
                )
            case terms.Derivative(variable, body, terms.Var(name)) if _may_vary(
                name, variable, body, symbols
            ):
                function = _convert(substitute(body, {variable: terms.Var(name)}), symbols, outside)
                return sp.Derivative(function, symbols.symbol(name))
        return inside(node, outside)

    def inside(node: Node, special: Callable[[Node], Expr | None] | None = None) -> Expr | None:
        if isinstance(node, terms.Apply) and (known := symbols.model.functions[node.name]).body:
            body = known.at(node.arguments)
            return _convert(body, symbols, special or inside)
        return _opaque(node, symbols) if _is_beyond_rules(node) else None

    return _convert(term, symbols, outside)


def price(cost: Expr, symbols: Symbols) -> Expr:
    """A cost at l < t: its formula if that is given, and otherwise itself."""
    formula = symbols.model.costs[cost.cost_owner]
    if formula is None:
        return cost
    l, t = symbols.symbol("#l"), symbols.symbol("#t")
    inner = written_out(
        substitute(formula, {L.name: terms.Var(l.name), T.name: terms.Var(t.name)}), symbols
    )
    inner = inner.replace(
        is_cost, lambda each: price(each, symbols) if each.args == (l, t) else paid(each, symbols)
    )
    return inner.xreplace(dict(zip((l, t), cost.args, strict=True)))


def paid(cost: Expr, symbols: Symbols) -> Expr:
    """A cost anywhere: nobody pays to stay or to move down."""
    return sp.Piecewise((price(cost, symbols), cost.args[0] < cost.args[1]), (0, True))


def _convert(term: Term, symbols: Symbols, special: Callable[[Node], Expr | None]) -> Expr:
    """The bridge's conversion, but for the outermost nodes that `special` answers for."""
    names = {**symbols.parameters, symbols.person.name: symbols.person}

    def prepared(node: Node) -> Any:
        if isinstance(node, terms.If) and isinstance(node.otherwise, terms.Undefined):
            return prepared(node.then)
        if (found := special(node)) is not None:
            names[hole := f"#{len(names)}"] = found
            return terms.Var(hole)
        return rebuild(node, [prepared(part) for part in children(node)])

    return to_sympy(prepared(term), names)


def _may_vary(name: str, variable: str, body: Term, symbols: Symbols) -> bool:
    """Whether the derivative in `variable` at `name` is one in `name`. It is not if the body
    depends on `name` in another way, as it may on a parameter through a cost or a law."""
    if name == variable:
        return name not in symbols.model.values
    return name not in free(body) and {name, variable}.isdisjoint(symbols.claim.parameters)


def _is_weight(mean: terms.Mean) -> bool:
    """Whether a mean is a plain constant of the law, such as a base rate."""
    return not free(mean) and not any(
        isinstance(each, terms.Cost | terms.If) for each in walk(mean)
    )


def _is_beyond_rules(node: Node) -> bool:
    if isinstance(node, terms.If):
        beyond = terms.Forall | terms.Exists | terms.Defined | terms.Continuous | terms.Mean
        return any(isinstance(each, beyond) for each in walk(node.test))
    return isinstance(
        node, terms.Mean | terms.Derivative | terms.Integral | terms.Sup | terms.Inf | terms.Rate
    )


def _opaque(term: Any, symbols: Symbols) -> Expr:
    """A function of the term's variables, under the claim's name for it if there is one."""
    if term not in symbols.opaque and isinstance(term, terms.Mean) and not free(term):
        trait, group = trait_of(term.law)
        if trait and build.is_polynomial(term.body):
            moment = sp.Function(with_group("E", group), real=True, opaque=True)
            symbols.opaque[term] = moment(
                to_sympy(term.body, {term.variable: symbols.symbol(trait)})
            )
    if term not in symbols.opaque:
        match fold(term, symbols.claim.labels):
            case terms.Apply(name, arguments):
                named = True
            case _:
                name, named = symbols.name("M"), False
                arguments = tuple(map(terms.Var, sorted(free(term))))
        values = [by_name(each, symbols) for each in arguments]
        function = sp.Function(name, real=True, opaque=True)
        symbols.opaque[term] = function(*values) if values else symbols.symbol(name)
        if not named:
            symbols.notation[symbols.opaque[term]] = f"short for {show(term, symbols.claim.labels)}"
    return symbols.opaque[term]
