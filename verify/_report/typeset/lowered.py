"""Lowered trees and laws as LaTeX, with definitions folded back into their names."""

from collections.abc import Sequence
from fractions import Fraction
from typing import assert_never

from verify._core import latex_notation as n
from verify._core import terms as t
from verify._core.build import ONE, conjuncts, mul, neg
from verify._core.claim import Label
from verify._core.definition_folding import fold
from verify._core.latex_notation import Level, Tex
from verify._core.model import Mixture
from verify._core.names import trait_of
from verify._core.printing import (
    OPTIMA,
    AlwaysCalled,
    as_call,
    as_conditional,
    as_mean,
    by_its_trait,
    chains,
    is_negative,
)
from verify._core.shapes.optima import optimum
from verify._core.tree import free, substitute


def latex(node: t.Node, labels: Sequence[Label] = ()) -> str:
    return _tex(fold(node, labels) if labels else node).latex


def law_latex(law: Mixture) -> str:
    parts = []
    for weight, shape in law.parts:
        part = n.call(type(shape).__name__, [_tex(each) for each in shape.fields])
        parts.append(part if weight == ONE else n.product([_tex(weight), part]))
    return n.total(parts[0], [("+", part) for part in parts[1:]]).latex


def _tex(node: t.Node) -> Tex:
    if called := as_call(node):
        return n.call(called[0], [_tex(each) for each in called[1]])
    return _statement(node) if isinstance(node, t.Statement) else _term(node)


def _signed(term: t.Term) -> tuple[str, Tex]:
    return ("-", _tex(neg(term))) if is_negative(term) else ("+", _tex(term))


def _term(term: t.Term) -> Tex:
    assert not isinstance(term, AlwaysCalled)
    if isinstance(term, t.Binder):
        return _binder(term)
    match term:
        case t.Num(value):
            return n.number(value)
        case t.Undefined():
            return n.name("undefined")
        case t.Add(parts):
            return n.total(_tex(parts[0]), map(_signed, parts[1:]))
        case t.Mul() if is_negative(term):
            return n.negative(_tex(neg(term)))
        case t.Mul((t.Num(value), *rest)) if isinstance(over := mul(*rest), t.Div):
            top, bottom = (t.Num(Fraction(part)) for part in value.as_integer_ratio())
            return n.quotient(_tex(mul(top, over.top)), _tex(mul(bottom, over.bottom)))
        case t.Mul(factors):
            return n.product([_tex(factor) for factor in factors])
        case t.Div() if conditional := as_conditional(term):
            name, body, given = conditional
            return n.mean(name, n.conditioned([_tex(body)], _tex(given)))
        case t.Div(dividend, divisor):
            return n.quotient(_tex(dividend), _tex(divisor))
        case t.Pow(base, exponent):
            return n.power(_tex(base), _tex(exponent))
        case t.If():
            return _cases(term)
    assert_never(term)


def _cases(term: t.Term) -> Tex:
    rows = []
    while isinstance(term, t.If):
        rows.append((_tex(term.then), _tex(term.test)))
        term = term.otherwise
    return n.cases(rows, _tex(term))


def _binder(term: t.Binder) -> Tex:
    match term:
        case t.Mean(variable=variable):
            name, body = as_mean(term := by_its_trait(term))
            if "l" in free(term) or trait_of(term.law)[0]:
                return n.mean(name, _tex(body), term.variable)
            return n.mean(name, _tex(substitute(body, {variable: t.Var("l")})))
        case t.Integral(variable, body, lower, upper):
            return n.integral(_tex(body), variable, _tex(lower), _tex(upper))
        case t.Derivative(variable, t.Apply(name, (t.Var(argument),)), at) if argument == variable:
            return n.call(name, [_tex(at)], primes=1)
        case t.Derivative(variable, body, t.Var(x)) if x == variable or x not in free(body):
            return n.derivative(_tex(substitute(body, {variable: t.Var(x)})), x)
        case t.Derivative(variable, body, at):
            return n.derivative(_tex(body), variable, _tex(at))
        case t.Sup() | t.Inf() if shape := optimum(term):
            limits = _chains([x for x in conjuncts(shape.limits) if not isinstance(x, t.Defined)])
            kind = OPTIMA[shape.place, shape.direction].removesuffix("imum")
            return n.extremum(kind, limits or [n.name(shape.variable)], _tex(shape.objective))
        case t.Sup(variable, condition) | t.Inf(variable, condition):
            return n.bound(type(term).__name__.lower(), [n.name(variable)], _tex(condition))
    assert_never(term)


def _chains(parts: Sequence[t.Statement]) -> list[Tex]:
    return [
        _chain(first, *links) if isinstance(first, t.Compare) else _tex(first)
        for first, links in chains(parts)
    ]


def _chain(*links: t.Compare) -> Tex:
    return n.chain(_tex(links[0].left), [(link.relation, _tex(link.right)) for link in links])


def _statement(statement: t.Statement) -> Tex:
    assert not isinstance(statement, AlwaysCalled)
    match statement:
        case t.Truth(value):
            return n.name("true" if value else "false")
        case t.Compare():
            return _chain(statement)
        case t.Continuous(variables, body):
            mapping = rf"{', '.join(map(n.symbol, variables))} \mapsto {_tex(body).latex}"
            return n.call("continuous", [Tex(mapping)])
        case t.Not(inner):
            return n.negation(_tex(inner))
        case t.And(parts):
            joined = _chains(parts)
            return n.connected(Level.AND, joined) if len(joined) > 1 else joined[0]
        case t.Or(parts):
            return n.connected(Level.OR, [_tex(part) for part in parts])
        case t.Implies(premise, consequence):
            return n.connected(Level.IMPLIES, [_tex(premise), _tex(consequence)])
        case t.Iff(left, right):
            return n.connected(Level.IFF, [_tex(left), _tex(right)])
        case t.Forall(variables, bounds, body) | t.Exists(variables, bounds, body):
            shown = [part for part in conjuncts(bounds) if not isinstance(part, t.Defined)]
            bare = [n.name(x) for x in variables if not any(x in free(part) for part in shown)]
            kind = type(statement).__name__.lower()
            return n.quantified(kind, [*bare, *_chains(shown)], _tex(body))
    assert_never(statement)
