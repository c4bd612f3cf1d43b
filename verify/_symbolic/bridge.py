"""Core trees to sympy and back, node by node, so that sympy never parses any text.

`to_sympy(term)` equals the term wherever the term is defined and finite, and may be defined in
more places: sympy cancels `B/B` to 1 and `0*x` to 0. Whoever rests a verdict on it shows finiteness
first.
"""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from typing import Any, TypeAlias, assert_never

import sympy as sp
from sympy.core.function import AppliedUndef

from verify._core import build, terms
from verify._core.errors import InputError
from verify._core.functions import FUNCTIONS, Elementary
from verify._core.names import with_group
from verify._core.printing import show
from verify._core.terms import Node, Statement, Term
from verify._core.tree import free, substitute

Expr: TypeAlias = Any
"""A sympy expression or condition. sympy has no type annotations."""

_CALLS = {name: getattr(sp, each.sympy) for name, each in FUNCTIONS.items() if each.sympy}
RECORDS: dict[Any, Elementary] = {known: FUNCTIONS[name] for name, known in _CALLS.items()}
"""The record of each of sympy's functions that the language has."""
_RELATIONS = {"<": sp.Lt, "<=": sp.Le, "==": sp.Eq, "!=": sp.Ne}

# Functions that the language lacks, in terms of those that it has.
_SPELLED_OUT: dict[Any, Callable[..., Expr]] = {
    sp.beta: lambda p, q: sp.gamma(p) * sp.gamma(q) / sp.gamma(p + q),
    sp.factorial: lambda n: sp.gamma(n + 1),
    sp.erfc: lambda x: 1 - sp.erf(x),
    sp.sinh: lambda x: (sp.exp(x) - sp.exp(-x)) / 2,
    sp.cosh: lambda x: (sp.exp(x) + sp.exp(-x)) / 2,
    sp.sign: lambda x: sp.Piecewise((-1, x < 0), (1, x > 0), (0, True)),
    sp.Heaviside: lambda x, tie: sp.Piecewise((0, x < 0), (1, x > 0), (tie, True)),
}


class Inexpressible(InputError):
    """The expression has no counterpart on the other side."""


def symbol(name: str) -> Expr:
    return sp.Symbol(name, real=True)


def cost_function(owner: str) -> Expr:
    """The unknown function `c`, `c_a` or `c_b`. It comes back as a `Cost`."""
    return sp.Function(with_group("c", owner), real=True, cost_owner=owner)


def function(name: str) -> Expr:
    """An unknown real function. It comes back as an `Apply`."""
    return sp.Function(name, real=True)


def to_sympy(node: Node, symbols: Mapping[str, Expr] | None = None) -> Expr:
    """A term or a statement without quantifiers. `symbols` replaces the plain real symbols.

    A `Mean`, `Rate`, `Sup` or `Inf` becomes an opaque function of its free variables.
    """
    known = symbols or {}

    def of(part: Node) -> Expr:
        return to_sympy(part, known)

    match node:
        case terms.Num(value):
            return sp.Rational(value.numerator, value.denominator)
        case terms.Pi():
            return sp.pi
        case terms.Infinity():
            return sp.oo
        case terms.Undefined():
            return sp.nan
        case terms.Var(name):
            return known[name] if name in known else symbol(name)
        case terms.Add(parts):
            return sp.Add(*map(of, parts))
        case terms.Mul(parts):
            return sp.Mul(*map(of, parts))
        case terms.Div(top, bottom):
            return of(top) / of(bottom)
        case terms.Pow(base, exponent):
            return of(base) ** of(exponent)
        case terms.Call(name, argument) if name in _CALLS:
            return _CALLS[name](of(argument))
        case terms.Min(left, right) | terms.Max(left, right):
            sides = of(left), of(right)
            extreme = sp.Min if isinstance(node, terms.Min) else sp.Max
            return extreme(*sides) if all(map(_may_be_real, sides)) else sp.nan
        case terms.If(test, then, otherwise):
            return sp.Piecewise((of(then), of(test)), (of(otherwise), True))
        case terms.Cost(owner, l, t):
            return cost_function(owner)(of(l), of(t))
        case terms.Apply(name, arguments):
            return function(name)(*map(of, arguments))
        case terms.Integral(name, body, lower, upper):
            inside = to_sympy(body, {**known, name: symbol(name)})
            return sp.Integral(inside, (symbol(name), of(lower), of(upper)))
        case terms.Derivative(name, body, at):
            slope = sp.Derivative(to_sympy(body, {**known, name: symbol(name)}), symbol(name))
            return slope if of(at) == symbol(name) else sp.Subs(slope, symbol(name), of(at))
        case terms.Mean() | terms.Rate() | terms.Sup() | terms.Inf():
            names = tuple(sorted(free(node)))
            opaque = sp.Function(_opaque_name(node), real=True, stands_for=(node, names))
            return opaque(*(of(terms.Var(name)) for name in names))
        case terms.Truth(value):
            return sp.true if value else sp.false
        case terms.Compare(relation, left, right):
            sides = of(left), of(right)
            return _RELATIONS[relation](*sides) if all(map(_may_be_real, sides)) else sp.false
        case terms.Not(inner):
            return sp.Not(of(inner))
        case terms.And(statements):
            return sp.And(*map(of, statements))
        case terms.Or(statements):
            return sp.Or(*map(of, statements))
        case terms.Implies(premise, consequence):
            return sp.Or(sp.Not(of(premise)), of(consequence))
        case terms.Iff(first, second):
            return sp.Equivalent(of(first), of(second))
        case terms.Call() | terms.Defined() | terms.Continuous() | terms.Forall() | terms.Exists():
            raise Inexpressible(f"sympy has no way to write `{show(node)}`")
    assert_never(node)


def _may_be_real(expr: Expr) -> bool:
    return expr is not sp.nan and expr.is_extended_real is not False


def _opaque_name(term: Term) -> str:
    if isinstance(term, terms.Mean):
        return with_group("E_pos" if term.positives else "E", term.law)
    return type(term).__name__.lower()


def from_sympy(expr: Expr) -> Term:
    """The term for an expression or a Python number. A float is the decimal it prints as."""
    match expr:
        case int() | Fraction():
            return build.num(expr)
        case float():
            return from_sympy(sp.Float(expr))
        case sp.Rational():
            return build.num(int(expr.p), int(expr.q))
        case sp.Float():
            return build.num(Fraction(str(expr)))
        case sp.Dummy():
            return terms.Var(f"{expr.name}_")
        case sp.Symbol():
            return terms.Var(expr.name)
        case sp.Add():
            return _sum(expr)
        case sp.Mul() | sp.Pow():
            return _product(expr)
        case sp.Min() | sp.Max():
            extreme = terms.Min if isinstance(expr, sp.Min) else terms.Max
            sides = sorted(expr.args, key=lambda side: (side.is_number, sp.default_sort_key(side)))
            return reduce(extreme, map(from_sympy, sides))
        case sp.Piecewise():
            result: Term = build.UNDEFINED
            for value, test in reversed(expr.args):
                result = build.choose(statement_from_sympy(test), from_sympy(value), result)
            return result
        case AppliedUndef():
            return _application(expr.func, tuple(map(from_sympy, expr.args)))
        case sp.Integral() | sp.Derivative() | sp.Subs():
            return _calculus(expr)
        case sp.Basic():
            return _named(expr)
    raise Inexpressible(f"expected a sympy expression or a number, not {type(expr).__name__}")


def _named(expr: Expr) -> Term:
    constants: dict[Expr, Term] = {
        sp.pi: terms.Pi(),
        sp.E: terms.Call("exp", build.ONE),
        sp.oo: build.OO,
        -sp.oo: build.neg(build.OO),
        sp.nan: build.UNDEFINED,
        sp.zoo: build.UNDEFINED,
    }
    if expr in constants:
        return constants[expr]
    if expr.func in RECORDS:
        return terms.Call(RECORDS[expr.func].name, from_sympy(expr.args[0]))
    if expr.func in _SPELLED_OUT:
        return from_sympy(_SPELLED_OUT[expr.func](*expr.args))
    if expr.func is sp.tan:
        angle = from_sympy(expr.args[0])
        return build.div(terms.Call("sin", angle), terms.Call("cos", angle))
    raise Inexpressible(f"the claim language has no way to write sympy's `{expr}`")


def _sum(expr: Expr) -> Term:
    """Led by a term without a minus sign, so that it reads `t - l` and not `-l + t`."""
    parts = expr.as_ordered_terms()
    lead = next((i for i, part in enumerate(parts) if not part.as_coeff_Mul()[0].is_negative), 0)
    return build.add(*map(from_sympy, [parts[lead], *parts[:lead], *parts[lead + 1 :]]))


def _product(expr: Expr) -> Term:
    """One quotient, with every power that has a negative exponent in its bottom."""
    number, rest = expr.as_coeff_Mul(rational=True)
    top: list[Term] = [build.num(abs(int(number.p)))]
    bottom: list[Term] = [build.num(int(number.q))]
    for factor in rest.as_ordered_factors():
        if not factor.is_Pow:
            top.append(from_sympy(factor))
        elif factor.exp.is_number and factor.exp.is_negative:
            bottom.append(build.power(from_sympy(factor.base), from_sympy(-factor.exp)))
        else:
            top.append(build.power(from_sympy(factor.base), from_sympy(factor.exp)))
    over, under = build.mul(*top), build.mul(*bottom)
    size = over if under == build.ONE else terms.Div(over, under)
    if isinstance(under, terms.Num) and not isinstance(over, terms.Mul):
        size = build.div(over, under)
    return build.neg(size) if number < 0 else size


def _application(applied: Expr, arguments: tuple[Term, ...]) -> Term:
    if hasattr(applied, "cost_owner"):
        return terms.Cost(applied.cost_owner, *arguments)
    if hasattr(applied, "stands_for"):
        term: Term = applied.stands_for[0]
        return substitute(term, dict(zip(applied.stands_for[1], arguments, strict=True)))
    return terms.Apply(applied.__name__, arguments)


def _calculus(expr: Expr) -> Term:
    def name(variable: Expr) -> str:
        if not isinstance(found := from_sympy(variable), terms.Var):
            raise Inexpressible(f"`{variable}` is not a variable")
        return found.name

    body = from_sympy(expr.args[0])
    if isinstance(expr, sp.Subs):
        points = zip(expr.variables, expr.point, strict=True)
        return substitute(body, {name(variable): from_sympy(at) for variable, at in points})
    if isinstance(expr, sp.Derivative):
        for variable in map(name, expr.variables):
            body = terms.Derivative(variable, body, terms.Var(variable))
        return body
    for variable, *ends in expr.limits:
        if len(ends) != 2:
            raise Inexpressible(f"the integral over `{variable}` needs both of its ends")
        body = terms.Integral(name(variable), body, from_sympy(ends[0]), from_sympy(ends[1]))
    return body


def statement_from_sympy(condition: Expr) -> Statement:
    """The statement for a sympy comparison, or a combination of them."""
    match condition:
        case sp.Gt() | sp.Ge():
            return statement_from_sympy(condition.reversed)
        case sp.Rel():
            sides = from_sympy(condition.lhs), from_sympy(condition.rhs)
            return build.compare(condition.rel_op, *sides)
        case sp.And() | sp.Or():
            combine = build.all_of if isinstance(condition, sp.And) else build.any_of
            return combine(map(statement_from_sympy, condition.args))
        case sp.Not():
            return build.negate(statement_from_sympy(condition.args[0]))
        case sp.Implies():
            # Not through sympy's normal form, which takes `not a > b` for `a <= b`.
            return build.implies(*map(statement_from_sympy, condition.args))
        case sp.Equivalent():
            sides_alike = pairwise(map(statement_from_sympy, condition.args))
            return build.all_of(terms.Iff(*pair) for pair in sides_alike)
        case sp.ITE() | sp.Xor():
            return statement_from_sympy(condition.to_nnf())
    if condition in (sp.true, sp.false):
        return terms.Truth(bool(condition))
    raise Inexpressible(f"the claim language has no way to write the condition `{condition}`")
