"""Interval arithmetic for smooth expressions, on boxes that may be unbounded.

An enclosure holds the expression's value at each point of the box at which it is smooth. If the
enclosures of all its parts are bounded, then it is smooth on the whole box. The ends are floats,
rounded outwards unless they are exact, and those of an elementary function come from Arb.
"""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial, reduce
from math import inf, isinf, nextafter
from typing import TypeAlias

import sympy as sp
from flint import arb, fmpq

from verify._core.functions import FUNCTIONS, Elementary
from verify._core.terms import Term
from verify._semantics.budget import Unsupported
from verify._symbolic.bridge import RECORDS, Expr, to_sympy

Interval: TypeAlias = tuple[float, float]
Box: TypeAlias = Sequence[Interval]
LINE: Interval = (-inf, inf)


def _sum_below(a: float, b: float) -> float:
    total = a + b
    return total if total - a == b and total - b == a else nextafter(total, -inf)


def plus(x: Interval, y: Interval) -> Interval:
    return _sum_below(x[0], y[0]), -_sum_below(-x[1], -y[1])


def _product_below(a: float, b: float) -> float:
    """An infinite end is never reached, so 0 times it is 0."""
    if not (a and b):
        return 0.0
    if a in (1, -1) or b in (1, -1):
        return a * b
    rounded = nextafter(a * b, -inf)
    return max(rounded, 0.0) if (a > 0) == (b > 0) else rounded


def times(x: Interval, y: Interval) -> Interval:
    (a, b), (c, d), below = x, y, _product_below
    if a >= 0:
        return below(a if c >= 0 else b, c), -below(-b if d >= 0 else -a, d)
    if b <= 0:
        return times((-b, -a), (-d, -c))
    return min(below(a, d), below(b, c)), -min(below(-a, c), below(-b, d))


def _whole_power(n: int, x: Interval) -> Interval:
    a, b = x
    if n < 0:
        return _reciprocal(_whole_power(-n, x))
    if n == 1:
        return x
    if n % 2:
        return times(_whole_power(n - 1, x), x)
    size = max(a, -b, 0.0), max(-a, b)
    return _whole_power(n // 2, times(size, size))


def _reciprocal(x: Interval) -> Interval:
    a, b = x
    if a >= 0 and b > 0:
        return max(nextafter(1 / b, -inf), 0.0), nextafter(1 / a, inf) if a else inf
    return times((-1, -1), _reciprocal((-b, -a))) if a < 0 and b <= 0 else LINE


def _below(ball: arb) -> float:
    if not ball.is_finite():
        return -inf
    end = float(ball.lower())
    for candidate in (end, nextafter(end, -inf)):
        if not isinf(candidate) and arb(candidate) <= ball:
            return candidate
    return -inf


def _around(ball: arb) -> Interval:
    return _below(ball), -_below(-ball)


@cache
def _range(f: Elementary) -> Interval:
    """An interval that holds all the function's values."""

    def enclosed(constant: Term, side: int) -> float:
        value = to_sympy(constant)
        return Program([value], ())(())[-1][side] if value.is_finite else LINE[side]

    if f.increasing and f.limits and f.domain == "line":
        return enclosed(f.limits[0], 0), enclosed(f.limits[1], 1)
    return (-enclosed(f.bound, 1), enclosed(f.bound, 1)) if f.bound else LINE


@lru_cache(maxsize=20_000)
def _elementary(f: Elementary, x: Interval) -> Interval:
    def at(*ends: float) -> Interval:
        if any(isinf(end) or (f.domain == "positive" and end <= 0) for end in ends):
            return LINE
        return _around(getattr(reduce(arb.union, map(arb, ends)), f.arb or "")())

    if x[0] == x[1]:
        lower, upper = at(x[0])
    else:
        lower, upper = (at(x[0])[0], at(x[1])[1]) if f.increasing else at(*x)
    least, most = _range(f)
    return max(lower, least), min(upper, most)


class Program:
    """Expressions as a list of operations, in which a part that they share comes once.

    `places` says where each expression's enclosure is in the list that a call returns.
    """

    def __init__(self, exprs: Sequence[Expr], variables: Sequence[Expr]) -> None:
        self._places = {x: index for index, x in enumerate(variables)}
        self._size = len(variables)
        self._operations: list[tuple[Callable[..., Interval], int, int]] = []
        self.places = [self._place(expr) for expr in exprs]

    def __len__(self) -> int:
        return len(self._operations)

    def __call__(self, box: Box) -> list[Interval]:
        found = list(box)
        for operation, first, second in self._operations:
            if second >= 0:
                found.append(operation(found[first], found[second]))
            else:
                found.append(operation(found[first]) if first >= 0 else operation())
        return found

    def _then(self, operation: Callable[..., Interval], first: int = -1, second: int = -1) -> int:
        self._operations.append((operation, first, second))
        return self._size + len(self._operations) - 1

    def _call(self, name: str, argument: int) -> int:
        return self._then(partial(_elementary, FUNCTIONS[name]), argument)

    def _place(self, expr: Expr) -> int:
        if expr not in self._places:
            self._places[expr] = self._compiled(expr)
        return self._places[expr]

    def _compiled(self, expr: Expr) -> int:
        if expr.is_Rational or expr is sp.pi:
            value = _around(arb(fmpq(expr.p, expr.q)) if expr.is_Rational else arb.pi())
            return self._then(lambda: value)
        if expr is sp.E:
            return self._call("exp", self._place(sp.S.One))
        if expr.is_Add or expr.is_Mul:
            join = partial(self._then, plus if expr.is_Add else times)
            return reduce(join, map(self._place, expr.args))
        if expr.is_Pow and expr.exp.is_Integer:
            return self._then(partial(_whole_power, int(expr.exp)), self._place(expr.base))
        if expr.is_Pow:
            logarithm = self._call("log", self._place(expr.base))
            return self._call("exp", self._then(times, self._place(expr.exp), logarithm))
        if (f := RECORDS.get(expr.func)) and f.arb and f.analytic and f.domain:
            return self._call(f.name, self._place(expr.args[0]))
        raise Unsupported("a function has no enclosure")
