"""A term of one variable as a spline over the span, and a statement as one that is 1 or 0.

Whatever is not finite, or breaks at an irrational point, raises `NotSpline`.
"""

from __future__ import annotations

from functools import lru_cache, reduce
from operator import add, mul

from flint import fmpq

from verify._core import build, terms
from verify._core.shapes.goals import as_function
from verify._core.terms import Mean, Num, Statement, Term, Var
from verify._core.tree import free
from verify._evaluate.exact import ring
from verify._evaluate.exact.algebraic import plain
from verify._evaluate.exact.context import Setting
from verify._evaluate.exact.measures import NOTHING
from verify._evaluate.exact.ring import polynomial
from verify._evaluate.exact.splines.means import mean
from verify._evaluate.exact.splines.spline import NotSpline, Spline, ends

_SIGNS = {"<": (-1,), "<=": (-1, 0), "==": (0,), "!=": (-1, 1)}


def spline(setting: Setting, term: Term, variable: str) -> Spline:
    if means := _means(term, variable):
        key = Spline, as_function(term, variable)
        return setting.remembered(key, lambda _: mean(setting, means, variable))
    if variable not in free(term):
        return Spline.of(NOTHING + _constant(setting, term), *ends(setting))
    match term:
        case terms.Integral():
            key = Spline, as_function(term, variable)
            return setting.remembered(key, lambda _: _integrated(setting, term, variable))
        case terms.Mul((Num() as number, other)):
            factor = _constant(setting, number)
            return spline(setting, other, variable).mapped(lambda each: each * factor)
        case terms.Div(top, bottom) if variable not in free(bottom) and (
            by := _constant(setting, bottom)
        ):
            return spline(setting, top, variable).mapped(lambda each: each / by)
        case _ if (poly := polynomial(term, variable)) is not None:
            return Spline.of(poly, *ends(setting))
        case terms.Add(parts) | terms.Mul(parts):
            operation = add if isinstance(term, terms.Add) else mul
            return reduce(operation, [spline(setting, part, variable) for part in parts])
        case terms.Min(left, right) | terms.Max(left, right):
            first, second = spline(setting, left, variable), spline(setting, right, variable)
            change = second - first
            return first + change * change.indicator((-1,) if isinstance(term, terms.Min) else (1,))
        case terms.If(test, then, otherwise):
            chosen = indicator(setting, test, variable)
            branches = [(chosen, then), (_negated(chosen), otherwise)]
            taken = [
                (where, each) for where, each in branches if any(where.points) or any(where.polys)
            ]
            return reduce(add, [where * spline(setting, each, variable) for where, each in taken])
    raise NotSpline


def indicator(setting: Setting, statement: Statement, variable: str) -> Spline:
    def of(part: Statement) -> Spline:
        return indicator(setting, part, variable)

    if variable not in free(statement):
        return Spline.of(NOTHING + int(setting.start().truth(statement)), *ends(setting))
    match statement:
        case terms.Compare(relation, left, right):
            return excess(setting, left, right, variable).indicator(_SIGNS[relation])
        case terms.Not(inner):
            return _negated(of(inner))
        case terms.And(parts):
            return reduce(mul, map(of, parts))
        case terms.Or(parts):
            return _negated(reduce(mul, map(_negated, map(of, parts))))
        case terms.Implies(premise, consequence):
            return _negated(of(premise) * _negated(of(consequence)))
        case terms.Iff(one, other):
            return (of(one) - of(other)).indicator(_SIGNS["=="])
        case terms.Defined(term):
            spline(setting, term, variable)
            return of(build.TRUE)
        case terms.Forall() if bounded := setting.start().against_bound(statement, variable):
            return of(bounded)
    raise NotSpline


def excess(setting: Setting, first: Term, second: Term, variable: str) -> Spline:
    """`first - second`. Means are subtracted as laws, before they are worked out."""
    if _means(first, variable) and _means(second, variable):
        return spline(setting, _difference(first, second), variable)
    return spline(setting, first, variable) - spline(setting, second, variable)


_difference = lru_cache(maxsize=256)(build.sub)


def _negated(truth: Spline) -> Spline:
    return truth.mapped(lambda each: 1 - each)


def _constant(setting: Setting, term: Term) -> fmpq:
    if isinstance(term, Num):
        return ring.number(term)
    value = setting.start().value(term)
    if isinstance(value, float) or not isinstance(value := plain(value), fmpq):
        raise NotSpline
    return value


@lru_cache(maxsize=1024)
def _means(term: Term, variable: str) -> tuple[tuple[Num, Mean], ...]:
    """The term as a sum of multiples of means, if it is one."""
    match term:
        case Mean() if variable in free(term):
            return ((build.ONE, term),)
        case terms.Mul((Num(number), other)):
            return tuple((Num(number * k.value), mean) for k, mean in _means(other, variable))
        case terms.Add(summands) if all(parts := [_means(each, variable) for each in summands]):
            return tuple(each for part in parts for each in part)
    return ()


def _integrated(setting: Setting, term: terms.Integral, variable: str) -> Spline:
    elsewhere = free(term.lower) | (free(term.body) - {term.variable})
    if term.upper != Var(variable) or variable in elsewhere:
        raise NotSpline
    lo, hi = ends(setting)
    if not lo <= (start := _constant(setting, term.lower)) <= hi:
        raise NotSpline
    antiderivative = spline(setting, term.body, term.variable).antiderivative()
    offset = antiderivative(start)
    return antiderivative.mapped(lambda each: each - offset)
