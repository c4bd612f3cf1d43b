"""Side conditions that are read off a term's shape. Each is sufficient, and none is necessary."""

from __future__ import annotations

from collections.abc import Mapping, Set
from dataclasses import dataclass, replace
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
    is_infinite,
    is_polynomial,
    mul,
    negate,
    sub,
)
from verify._core.functions import FUNCTIONS
from verify._core.laws import Atom, Beta, Uniform
from verify._core.model import Mixture, Span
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
    Forall,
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
    Truth,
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
    """Whether a cost's formula is finite for all `l` and `t`, and bounded on bounded sets."""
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
    is_unknown = context.model.costs[owner] is None
    if is_total_cost(context, owner) and (is_unknown or context.model.span.is_bounded):
        return TRUE
    if not context.grants("cost", owner):
        return FALSE
    most, l, t = context.bound("K l t")
    below = forall(
        (l, t), both(context.is_likelihood(l), context.in_span(t)), le(Cost(owner, l, t), most)
    )
    lowest = forall((t,), context.in_span(t), le(ZERO, Cost(owner, context.lo, t)))
    return both(Exists((most.name,), TRUE, below), lowest if context.has_table else TRUE)


@dataclass(frozen=True)
class Moving:
    """Some variables, each with the span that it ranges over. Those that are `near` keep to a
    bounded part of it."""

    spans: Mapping[str, Span]
    near: Set[str] = frozenset()

    @staticmethod
    def over(context: Context, law: str, name: str) -> Moving:
        """A person's variable."""
        span, own = context.model.span_of(law), context.model.populations.get(law)
        shapes = [x for _, x in own.law.parts] if own and isinstance(own.law, Mixture) else []
        is_compact = bool(shapes) and all(isinstance(x, Atom | Uniform | Beta) for x in shapes)
        return Moving({name: span}, {name} if is_compact else frozenset())

    @staticmethod
    def nearby(context: Context, *names: str) -> Moving:
        return Moving(dict.fromkeys(names, context.model.span), {*names})

    def __or__(self, inner: Moving) -> Moving:
        return Moving({**self.spans, **inner.spans}, (self.near - inner.spans.keys()) | inner.near)

    def is_fixed(self, node: Node) -> bool:
        return self.spans.keys().isdisjoint(free(node))

    def is_confined(self, node: Node) -> bool:
        """Whether each moving variable in the node keeps to a bounded set."""
        return all(x in self.near or self.spans[x].is_bounded for x in free(node) & {*self.spans})

    def is_score(self, context: Context, term: Term) -> bool:
        return isinstance(term, Var) and self.spans.get(term.name) == context.model.span


def _floor(context: Context, term: Term, moving: Moving) -> Fraction | None:
    """A number that the term is never below, as the variables move."""
    match term:
        case Num(value):
            return value
        case Var(name) if name in moving.spans:
            return lo if isinstance(lo := moving.spans[name].lo, Fraction) else None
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


def _is_a_rate(context: Context, term: Term, moving: Moving) -> bool:
    scores = [x for name in free(term) if moving.is_score(context, x := Var(name))]
    rates = (each.rate for each in context.model.people.values())
    return any(term == substitute(rate, {L.name: x}) for rate in rates for x in scores)


def bounded(context: Context, term: Term, moving: Moving, *, everywhere: bool = True) -> Statement:
    """A condition for the term to be bounded as the variables move.

    It is then finite at each of their values, unless `everywhere` is off: that asks only for a
    bound on the values that are finite.
    """

    def inner(*parts: Node) -> Statement:
        values = (part for part in parts if isinstance(part, Term))
        return all_of(bounded(context, each, moving, everywhere=everywhere) for each in values)

    def is_above_zero(part: Term) -> bool:
        return (_floor(context, part, moving) or 0) > 0

    def in_span(argument: Term) -> Statement:
        if not everywhere or moving.is_score(context, argument):
            return TRUE
        return context.in_span(argument) if is_fixed(argument) else FALSE

    is_fixed, anywhere = moving.is_fixed, replace(moving, near={*moving.spans})
    if is_fixed(term):
        return finite(term) if everywhere else TRUE
    if not context.model.span.is_bounded and _is_a_rate(context, term, moving):
        return TRUE
    match term:
        case Var():
            return Truth(moving.is_confined(term))
        case If(test, then, Undefined()) if everywhere:
            scores = (x for name in moving.spans if moving.is_score(context, x := Var(name)))
            sure = {part for x in scores for part in conjuncts(context.in_span(x))}
            rest = all_of(part for part in conjuncts(test) if part not in sure)
            return both(rest, inner(then)) if is_fixed(rest) else FALSE
        case Add() | Mul() | Min() | Max() | If():
            return inner(*children(term))
        case Apply(name, arguments) if _is_locally_bounded(context, name):
            return all_of(bounded(context, each, moving) for each in arguments)
        case Call(function, argument) if FUNCTIONS[function].domain == "line":
            # A bounded function asks only that its argument is finite at each point.
            wanted = anywhere if FUNCTIONS[function].bound else moving
            return bounded(context, argument, wanted, everywhere=everywhere)
        case Call(function, argument) if FUNCTIONS[function].domain and is_above_zero(argument):
            return bounded(context, argument, moving)
        case Div(top, bottom) if not is_fixed(bottom) and is_above_zero(bottom):
            return both(inner(top), bounded(context, bottom, anywhere))
        case Pow(base, exponent) if is_fixed(exponent) and is_above_zero(base):
            return both(bounded(context, base, moving), finite(exponent))
        case Div(top, bottom) if is_fixed(bottom):
            return both(inner(top), finite(bottom), ne(bottom, ZERO))
        case Pow(base, exponent) if is_fixed(exponent):
            is_defined = is_whole_power(term) or not everywhere
            is_defined |= (floor := _floor(context, base, moving)) is not None and floor >= 0
            return both(inner(base), finite(exponent), lt(ZERO, exponent)) if is_defined else FALSE
        case Cost(owner, l, t):
            is_total = is_total_cost(context, owner)
            if not is_total and not moving.is_score(context, l):
                return FALSE
            # Only those below t pay, so a lowest score confines them too.
            paying = (l, t) if is_infinite(context.lo) else (t,)
            is_near = all(
                is_fixed(x) or (isinstance(x, Var) and moving.is_confined(x)) for x in paying
            )
            most = TRUE if is_total and is_near else cost_is_bounded(context, owner)
            return both(most, in_span(l), in_span(t))
        case Mean(law, _, variable, body):
            inside = moving | Moving.over(context, law, variable)
            return bounded(context, body, inside, everywhere=everywhere)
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
    stretched by any factor k, or on an unbounded span when shifted by any k."""
    k, x = context.bound("k x")

    def stretched(centre: Term) -> Statement:
        whole = Continuous((x.name,), Apply(name, (mul(k, sub(centre, x)),)))
        return forall((k,), lt(ZERO, k), whole)

    on_span = both(Continuous((x.name,), Apply(name, (x,))), context.in_span(at))
    if context.has_table:
        return on_span
    if not context.model.span.is_bounded:
        folded, shifted = (
            Forall((k.name,), TRUE, Continuous((x.name,), Apply(name, (each,))))
            for each in (Call("abs", sub(x, k)), sub(x, k))
        )
        return any_of([on_span, both(folded, le(ZERO, at)), shifted])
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


def lipschitz(context: Context, slope: Derivative, people: Moving) -> Statement:
    """A condition for the derivative's body to be bounded and Lipschitz near its point, uniformly
    in the person."""
    term, x, at = slope.body, slope.variable, slope.at
    [person] = people.spans

    def inner(*parts: Node) -> Statement:
        slopes = (replace(slope, body=part) for part in parts if isinstance(part, Term))
        return all_of(lipschitz(context, each, people) for each in slopes)

    if x not in free(term):
        return bounded(context, term, people)
    match term:
        case Var():
            return TRUE
        case Cost(owner, Var(l), Var(t)) if (l, t) == (person, x) and not context.has_table:
            formula = context.model.costs[owner]
            inside = TRUE if slope.one_sided else both(lt(context.lo, at), lt(at, context.hi))
            is_near = people.is_score(context, Var(l)) and people.is_confined(Var(l))
            if formula is not None and is_polynomial(formula) and is_near:
                return both(inside, cost_is_continuous(context, owner))
        case If(test, then, Undefined()) if x not in free(test):
            return both(bounded(context, If(test, ZERO, UNDEFINED), people), inner(then))
        case If(test) if x not in free(test):
            return inner(*children(term))
        case Div(top, bottom) if is_polynomial(bottom) and person not in free(bottom):
            return both(inner(top), ne(substitute(bottom, {x: at}), ZERO))
        case Call(function, argument) if FUNCTIONS[function].domain == "line":
            return inner(argument)
        case _ if isinstance(term, Add | Mul | Min | Max) or is_whole_power(term):
            return inner(*children(term))
    return FALSE
