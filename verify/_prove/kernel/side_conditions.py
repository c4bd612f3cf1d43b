"""Side conditions that are read off a term's shape. Each is sufficient, and none is necessary."""

from collections.abc import Set
from dataclasses import replace
from fractions import Fraction
from math import prod
from typing import assert_never

from verify._core.build import (
    FALSE,
    HALF,
    TRUE,
    UNDEFINED,
    ZERO,
    L,
    T,
    add,
    all_of,
    any_of,
    conjuncts,
    is_polynomial,
    mul,
    negate,
    sub,
)
from verify._core.functions import FUNCTIONS
from verify._core.terms import (
    Add,
    And,
    Apply,
    Binder,
    Call,
    Compare,
    Constant,
    Continuous,
    Cost,
    Derivative,
    Div,
    Exists,
    If,
    Iff,
    Implies,
    Max,
    Mean,
    Min,
    Mul,
    Node,
    Not,
    Num,
    Or,
    Pi,
    Pow,
    Rate,
    Statement,
    Term,
    Undefined,
    Var,
)
from verify._core.tree import children, free, substitute, walk
from verify._prove.kernel.context import Context
from verify._prove.kernel.notation import both, finite, forall, given, le, lt, ne


def is_whole_power(term: Node) -> bool:
    match term:
        case Pow(_, Num(n)):
            return n.denominator == 1 and n > 0
    return False


def is_total(context: Context, formula: Term) -> bool:
    """Whether a cost's formula is finite and bounded for all `l` and `t` in the span."""
    match formula:
        case If(_, then, otherwise):
            return is_total(context, then) and is_total(context, otherwise)
        case Cost(owner, l, t):
            return (l, t) == (L, T) and is_total_cost(context, owner)
        case Num() | Pi() | Var() | Add() | Mul() | Min() | Max():
            allowed = True
        case Apply(name):
            allowed = _is_locally_bounded(context, name)
        case Call(function):
            allowed = FUNCTIONS[function].domain == "line"
        case Pow():
            allowed = is_whole_power(formula)
        case _ if isinstance(formula, Constant | Binder | Div | Rate):
            return False
        case _:
            assert_never(formula)
    parts = children(formula)
    return allowed and all(isinstance(part, Term) and is_total(context, part) for part in parts)


def _is_locally_bounded(context: Context, name: str) -> bool:
    return context.model.functions[name].body is None and context.grants(f"bounded {name}")


def is_total_cost(context: Context, owner: str) -> bool:
    formula = context.model.costs[owner]
    return context.grants("bounded", owner) if formula is None else is_total(context, formula)


def cost_is_bounded(context: Context, owner: str) -> Statement:
    if is_total_cost(context, owner):
        return TRUE
    if not context.grants("cost", owner):
        return FALSE
    most, l, t = context.bound("K l t")
    below = forall(
        (l, t), both(context.is_likelihood(l), context.in_span(t)), le(Cost(owner, l, t), most)
    )
    lowest = forall((t,), context.in_span(t), le(ZERO, Cost(owner, context.lo, t)))
    return both(Exists((most.name,), TRUE, below), lowest if context.has_table else TRUE)


def _floor(context: Context, term: Term, moving: Set[str]) -> Fraction | None:
    """A number that the term is never below, as the moving variables range over the likelihoods."""
    match term:
        case Num(value):
            return value
        case Var(name) if name in moving:
            return context.model.span.lo
        case Cost(owner) if context.model.costs[owner] is None and context.grants("cost", owner):
            return Fraction(0)
        case Call("abs"):
            return Fraction(0)
        case Pow(_, Num(n)) if n > 0 and n % 2 == 0:
            return Fraction(0)
        case Add(parts) | Mul(parts):
            floors = [x for each in parts if (x := _floor(context, each, moving)) is not None]
            if len(floors) == len(parts) and (isinstance(term, Add) or min(floors) >= 0):
                return Fraction(sum(floors) if isinstance(term, Add) else prod(floors))
    return None


def bounded(
    context: Context, term: Term, moving: Set[str], *, everywhere: bool = True
) -> Statement:
    """A condition for the term to be bounded as the moving variables range over the likelihoods.

    It is then finite at each of them, unless `everywhere` is off: that asks only for a bound on
    the values that are finite.
    """

    def inner(*parts: Node) -> Statement:
        values = (part for part in parts if isinstance(part, Term))
        return all_of(bounded(context, each, moving, everywhere=everywhere) for each in values)

    def is_fixed(node: Node) -> bool:
        return not free(node) & moving

    def is_above_zero(part: Term) -> bool:
        return (_floor(context, part, moving) or 0) > 0

    def in_span(argument: Term) -> Statement:
        if not everywhere or (isinstance(argument, Var) and not is_fixed(argument)):
            return TRUE
        return context.in_span(argument) if is_fixed(argument) else FALSE

    if is_fixed(term):
        return finite(term) if everywhere else TRUE
    match term:
        case Var():
            return TRUE
        case If(test, then, Undefined()) if everywhere:
            sure = {part for name in moving for part in conjuncts(context.in_span(Var(name)))}
            rest = all_of(part for part in conjuncts(test) if part not in sure)
            return both(rest, inner(then)) if is_fixed(rest) else FALSE
        case Add() | Mul() | Min() | Max() | If():
            return inner(*children(term))
        case Apply(name, arguments) if _is_locally_bounded(context, name):
            return all_of(bounded(context, each, moving) for each in arguments)
        case Call(function, argument) if FUNCTIONS[function].domain == "line":
            return inner(argument)
        case Call(function, argument) if FUNCTIONS[function].domain and is_above_zero(argument):
            return bounded(context, argument, moving)
        case Div(top, bottom) if not is_fixed(bottom) and is_above_zero(bottom):
            return both(inner(top), bounded(context, bottom, moving))
        case Pow(base, exponent) if is_fixed(exponent) and is_above_zero(base):
            return both(bounded(context, base, moving), finite(exponent))
        case Div(top, bottom) if is_fixed(bottom):
            return both(inner(top), finite(bottom), ne(bottom, ZERO))
        case Pow(base, exponent) if is_fixed(exponent):
            is_defined = is_whole_power(term) or not everywhere
            is_defined |= (floor := _floor(context, base, moving)) is not None and floor >= 0
            return both(inner(base), finite(exponent), lt(ZERO, exponent)) if is_defined else FALSE
        case Cost(owner, l, t):
            if not is_total_cost(context, owner) and not (isinstance(l, Var) and l.name in moving):
                return FALSE
            return both(cost_is_bounded(context, owner), in_span(l), in_span(t))
        case Mean(_, _, variable, body):
            return bounded(context, body, {*moving, variable}, everywhere=everywhere)
        case _ if isinstance(term, Constant | Binder | Div | Pow | Call | Apply | Rate):
            return FALSE
    assert_never(term)


def cost_is_continuous(context: Context, owner: str) -> Statement:
    l, t = context.bound("l t")
    return Continuous((l.name, t.name), Cost(owner, l, t))


def continuous(context: Context, term: Term, moving: Set[str]) -> Statement:
    """A condition such that the term is finite and continuous on the set where it holds."""

    def inner(*parts: Node) -> Statement:
        return all_of(continuous(context, part, moving) for part in parts if isinstance(part, Term))

    if not free(term) & moving:
        return finite(term)
    match term:
        case Var():
            return TRUE
        case Add() | Mul() | Min() | Max():
            return inner(*children(term))
        case Div(top, bottom):
            return both(inner(top, bottom), ne(bottom, ZERO))
        case Pow(base, _) if is_whole_power(term):
            return inner(base)
        case Pow(base, exponent):
            at_zero = both(le(ZERO, base), lt(ZERO, exponent))
            return both(inner(base, exponent), any_of([lt(ZERO, base), at_zero]))
        case Call(function, argument):
            return both(inner(argument), FUNCTIONS[function].is_continuous_at(argument))
        case If(test, then, Undefined()):
            return both(test, inner(then))
        case If(test, then, otherwise):
            branches = given(test, then=inner(then)), given(negate(test), then=inner(otherwise))
            return both(steady(context, test, moving), *branches)
        case Cost(owner, l, t):
            domain = both(lt(context.lo, l), le(l, context.hi), context.in_span(t))
            return both(cost_is_continuous(context, owner), inner(l, t), domain)
        case Apply(name, (argument,)):
            return both(inner(argument), _function_is_continuous(context, name, argument))
        case Apply(name, (l, t)):
            x, y = context.bound("l t")
            whole = Continuous((x.name, y.name), Apply(name, (x, y)))
            return both(
                whole, inner(l, t), lt(context.lo, l), le(l, context.hi), context.in_span(t)
            )
        case Mean() if len(names := sorted(free(term) & moving)) == 1:
            return both(Continuous((names[0],), term), context.in_span(Var(names[0])))
        case _ if isinstance(term, Constant | Binder | Apply | Rate):
            return FALSE
    assert_never(term)


def _function_is_continuous(context: Context, name: str, at: Term) -> Statement:
    """On a closed domain that holds the point. Beyond the span, it is continuous on the span when
    stretched by any factor k."""
    k, x = context.bound("k x")

    def stretched(centre: Term) -> Statement:
        whole = Continuous((x.name,), Apply(name, (mul(k, sub(centre, x)),)))
        return forall((k,), lt(ZERO, k), whole)

    on_span = both(Continuous((x.name,), Apply(name, (x,))), context.in_span(at))
    if context.has_table:
        return on_span
    middle = mul(HALF, add(context.lo, context.hi))
    return any_of([on_span, both(stretched(context.hi), le(ZERO, at)), stretched(middle)])


def steady(context: Context, test: Node, moving: Set[str]) -> Statement:
    """A condition such that the test's truth is locally constant on the set where it holds."""
    if not free(test) & moving:
        return TRUE
    match test:
        case Compare(_, left, right):
            sides = (continuous(context, side, moving) for side in (left, right))
            return both(*sides, ne(left, right))
        case Not() | And() | Or() | Implies() | Iff():
            return all_of(steady(context, part, moving) for part in children(test))
    return FALSE


def is_smooth(context: Context, term: Node, moving: Set[str]) -> bool:
    """Whether, along one moving variable and off finitely many points, the term is locally
    Lipschitz where it is finite. Unknown costs and functions are, along lines."""
    if not free(term) & moving:
        return True
    match term:
        case Cost(owner, l, t):
            formula = context.model.costs[owner]
            roles = [name for name, part in (("l", l), ("t", t)) if free(part) & moving]
            along_a_line = len(roles) == 1 and is_polynomial(l if roles == ["l"] else t)
            return along_a_line and (formula is None or is_smooth(context, formula, set(roles)))
        case Apply(name, arguments):
            varying = [each for each in arguments if free(each) & moving]
            unknown = context.model.functions[name].body is None
            return unknown and len(varying) == 1 and is_polynomial(varying[0])
        case Pow(base, _) if not is_whole_power(term):
            # A root's slope is unbounded where its base vanishes, which must be at few points.
            return _is_elementary(base, moving) and is_smooth(context, term.exponent, moving)
        case Compare():
            return _is_elementary(term, moving)
        case Call(function) if not FUNCTIONS[function].is_lipschitz:
            return False
        case Var() | Add() | Mul() | Div() | Pow() | Call() | Min() | Max() | If():
            pass
        case Not() | And() | Or():
            pass
        case _ if isinstance(term, Constant | Binder | Rate | Statement):
            return False
        case _:
            assert_never(term)
    return all(is_smooth(context, part, moving) for part in children(term))


def _is_elementary(term: Node, moving: Set[str]) -> bool:
    """Piecewise rational in the moving variables, so that it changes sign finitely often."""
    kinds = Var | Add | Mul | Div | Min | Max | Compare
    parts = (each for each in walk(term) if free(each) & moving)
    return all(isinstance(each, kinds) or is_whole_power(each) for each in parts)


def lipschitz(context: Context, slope: Derivative, person: str) -> Statement:
    """A condition for the derivative's body to be bounded and Lipschitz near its point, uniformly
    in the person."""
    term, x, at = slope.body, slope.variable, slope.at

    def inner(*parts: Node) -> Statement:
        slopes = (replace(slope, body=part) for part in parts if isinstance(part, Term))
        return all_of(lipschitz(context, each, person) for each in slopes)

    if x not in free(term):
        return bounded(context, term, {person})
    match term:
        case Var():
            return TRUE
        case Cost(owner, Var(l), Var(t)) if (l, t) == (person, x) and not context.has_table:
            formula = context.model.costs[owner]
            inside = TRUE if slope.one_sided else both(lt(context.lo, at), lt(at, context.hi))
            if formula is not None and is_polynomial(formula):
                return both(inside, cost_is_continuous(context, owner))
        case If(test, then, Undefined()) if x not in free(test):
            return both(bounded(context, If(test, ZERO, UNDEFINED), {person}), inner(then))
        case If(test) if x not in free(test):
            return inner(*children(term))
        case Div(top, bottom) if is_polynomial(bottom) and person not in free(bottom):
            return both(inner(top), ne(substitute(bottom, {x: at}), ZERO))
        case Call(function, argument) if FUNCTIONS[function].domain == "line":
            return inner(argument)
        case _ if isinstance(term, Add | Mul | Min | Max) or is_whole_power(term):
            return inner(*children(term))
    return FALSE
