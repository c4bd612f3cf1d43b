"""A function of the likelihood in fractions: its values, its one-sided limits and its breaks."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache, reduce
from math import comb, factorial
from operator import add, mul
from typing import Any

from flint import arb, ctx, fmpq

from verify._bound import numbers
from verify._core import terms
from verify._core.build import RELATIONS, TRUE, ZERO, all_of, compare, is_infinite, sub
from verify._core.evidence import Fails, Holds
from verify._core.functions import FUNCTIONS
from verify._core.laws import Atom, WithDensity
from verify._core.model import Mixture, Model, Span
from verify._core.terms import Node, Term, Var
from verify._core.tree import free, substitute, walk
from verify._evaluate import decide, where
from verify._semantics.budget import Unsupported

# A limit is taken this far from its point, and then has its last digits rounded away.
_BESIDE, _NOISE = numbers.tiny(130), numbers.tiny(60)
_BITS = 1000
_HIGHEST_DEGREE = 8


class Integrand:
    """A term in one variable, with no unknown part. It has the value None where it isn't finite."""

    def __init__(self, body: Term, variable: str, model: Model) -> None:
        self.body, self._variable, self._model = body, variable, model
        self._compiled = self._function(body)
        self._limits: dict[tuple[fmpq, int], tuple[fmpq, fmpq] | None] = {}

    def __call__(self, x: fmpq) -> fmpq | None:
        try:
            found: fmpq = self._compiled(x)
        except ArithmeticError:
            return None
        return found

    def limit(self, x: fmpq, side: int) -> tuple[fmpq, fmpq] | None:
        """The value and the slope on one side of a point. An infinite one is a huge number."""
        if (key := (x, side)) not in self._limits:
            first, second = self(x + side * _BESIDE), self(x + 2 * side * _BESIDE)
            self._limits[key] = None
            if first is not None and second is not None:
                self._limits[key] = rounded(first), rounded((second - first) * side / _BESIDE)
        return self._limits[key]

    def coefficient(self, x: fmpq, side: int, order: int) -> fmpq | None:
        """That of the distance to this power, in the Taylor series on one side of a point."""
        found = self._difference(x, side * _BESIDE, order)
        return None if found is None else rounded(found / _BESIDE**order / factorial(order))

    def degree(self, x: fmpq, step: fmpq, highest: int = _HIGHEST_DEGREE) -> int | None:
        """That of the polynomial which it seems to be, at steps beyond a point."""
        rises = (self._difference(x, step, n + 1) for n in range(highest + 1))
        gaps = [each or 0 for each in rises]
        return None if gaps[-1] else max((n + 1 for n, each in enumerate(gaps) if each), default=0)

    def breaks(self, span: Span) -> Iterator[fmpq]:
        """The points of a span at which its formula may change."""
        for switch in _switches(self.body, self._variable, self._model):
            yield from _zeros(switch, self._variable, span, self._model)

    def _difference(self, x: fmpq, step: fmpq, order: int) -> fmpq | None:
        total = fmpq(0)
        for k in range(order + 1):
            if (found := self(x + (k + 1) * step)) is None:
                return None
            total += (-1) ** (order - k) * comb(order, k) * found
        return total

    def _function(self, node: Node) -> Callable[[fmpq], Any]:
        if self._variable not in free(node):
            constant = self._constant(node)
            return _undefined if constant is None else lambda _: constant
        match node:
            case Var():
                return lambda x: x
            case terms.If(test, then, otherwise):
                holds, first, second = map(self._function, (test, then, otherwise))
                return lambda x: first(x) if holds(x) else second(x)
            case terms.Add(parts) | terms.Mul(parts):
                step = add if isinstance(node, terms.Add) else mul
                return self._applied(lambda *values: reduce(step, values), *parts)
            case terms.Div(top, bottom):
                return self._applied(lambda a, b: a / b, top, bottom)
            case terms.Pow(base, exponent):
                return self._applied(_power, base, exponent)
            case terms.Min(left, right) | terms.Max(left, right):
                return self._applied(min if isinstance(node, terms.Min) else max, left, right)
            case terms.Call("abs", argument):
                return self._applied(abs, argument)
            case terms.Call(name, argument) if method := FUNCTIONS[name].arb:
                return self._applied(lambda a: _by_balls(getattr(arb, method), a), argument)
            case terms.Compare(relation, left, right) if is_infinite(left) or is_infinite(right):
                sides = (each if is_infinite(each) else ZERO for each in (left, right))
                truth = compare(relation, *sides) == TRUE
                return lambda _: truth
            case terms.Compare(relation, left, right):
                return self._applied(RELATIONS[relation], left, right)
            case terms.And(statements) | terms.Or(statements):
                join = all if isinstance(node, terms.And) else any
                return self._applied(lambda *truths: join(truths), *statements)
            case terms.Not(inner):
                return self._applied(lambda truth: not truth, inner)

        def by_the_evaluator(x: fmpq) -> Any:
            found = self._constant(substitute(node, {self._variable: numbers.term(x)}))
            return _undefined(x) if found is None else found

        return by_the_evaluator

    def _applied(self, operation: Callable[..., Any], *parts: Node) -> Callable[[fmpq], Any]:
        functions = [self._function(each) for each in parts]
        return lambda x: operation(*[each(x) for each in functions])

    def _constant(self, node: Node) -> fmpq | bool | None:
        if isinstance(node, Term):
            return numbers.number(node, self._model, 3 * numbers.DIGITS)
        match decide(node, self._model):
            case Holds() | Fails() as decision:
                return isinstance(decision, Holds)
        raise Unsupported("a test in an integrand can't be decided")


def rounded(x: fmpq) -> fmpq:
    """A plain fraction that differs only by noise."""
    if x.q < 10**20:
        return x
    return numbers.near(x, _NOISE * max(fmpq(1), abs(x)))


def _switches(body: Node, variable: str, model: Model) -> list[Term]:
    """Terms at whose zeros a tree may have a kink, a jump or a pole."""
    found: list[Term] = []
    for node in walk(body):
        match node:
            case terms.Compare(_, a, b) | terms.Min(a, b) | terms.Max(a, b):
                found.append(sub(a, b))
            case terms.Call("abs", inner) | terms.Div(_, inner):
                found.append(inner)
            case terms.Mean(law, _, name, inner) if variable in free(node):
                own, edges = _switches(inner, variable, model), [*_edges(law, model)]
                found += (substitute(each, {name: x}) for each in own for x in edges)
    return [
        each for each in dict.fromkeys(found) if variable in free(each) and free(each) <= free(body)
    ]


def _edges(name: str, model: Model) -> Iterator[Term]:
    """The atoms of a given law, and the ends of its densities."""
    law = model.populations[name].law
    for _, shape in law.parts if isinstance(law, Mixture) else ():
        if isinstance(shape, Atom):
            yield shape.x
        elif isinstance(shape, WithDensity):
            yield from (x for x in shape.support(model.span_of(name).ends) if not is_infinite(x))


@lru_cache(maxsize=1024)
def _zeros(switch: Term, variable: str, span: Span, model: Model) -> tuple[fmpq, ...]:
    there = all_of([span.holds(Var(variable)), compare("==", switch, ZERO)])
    if not isinstance(found := where(there, variable, model), tuple):
        raise Unsupported("the breaks of an integrand can't be found")
    both = (end for each in found for end in (each.lower, each.upper))
    ends = (end.exact for end in both if isinstance(end.lower, Fraction))
    points = [numbers.number(x, model, 3 * numbers.DIGITS) if x else None for x in ends]
    if None in points:
        raise Unsupported("a break of an integrand has no formula")
    return tuple(each for each in points if each is not None)


def _undefined(_: fmpq) -> None:
    raise ArithmeticError


def _power(base: fmpq, exponent: fmpq) -> fmpq:
    if exponent.q == 1 and abs(exponent) < 1000:
        return base ** int(exponent.p)
    return base if not base and exponent > 0 else _by_balls(pow, base, exponent)


def _by_balls(function: Callable[..., arb], *arguments: fmpq) -> fmpq:
    with ctx.workprec(_BITS):
        found = function(*map(arb, arguments))
        if not found.is_finite():
            raise ArithmeticError
        mantissa, exponent = map(int, found.mid().man_exp())
    if exponent > 10 * _BITS:
        raise ArithmeticError
    return numbers.rational(
        mantissa * Fraction(2) ** exponent if exponent > -10 * _BITS else Fraction(0)
    )
