"""Terms and statements in t that are constant on each cell of an axis, as arrays over the cells.

A mean is one if t and l are only in single-crossing comparisons. Each way that those can come out
is true of a run of rows, whose weight is the difference of two running totals.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from itertools import product
from math import lcm
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from verify._core import build, terms
from verify._core.build import L
from verify._core.terms import Compare, Mean, Node, Statement, Term
from verify._core.tree import binding, children, rebuild, substitute, walk
from verify._evaluate.tabular.crossings import Axis, Crossing, crossing
from verify._evaluate.tabular.rows import Integers, Sample
from verify._semantics.budget import Unsupported

Mask: TypeAlias = NDArray[np.bool_]
_MOST_COMPARISONS = 4


@dataclass(frozen=True)
class Steps:
    """The finite values `tops/bottom`."""

    tops: Integers
    bottom: int

    def over(self, bottom: int) -> Integers:
        return self.tops * (bottom // self.bottom) if bottom != self.bottom else self.tops

    def __add__(self, other: Steps) -> Steps:
        return _combined(np.add, self, other)

    def __mul__(self, other: Steps) -> Steps:
        return Steps(self.tops * other.tops, self.bottom * other.bottom)

    @staticmethod
    def of(number: Fraction) -> Steps:
        return Steps(np.array([number.numerator], object), number.denominator)


def _combined(how: Callable[[Integers, Integers], Integers], one: Steps, other: Steps) -> Steps:
    bottom = lcm(one.bottom, other.bottom)
    return Steps(how(one.over(bottom), other.over(bottom)), bottom)


def crossings(sample: Sample, node: Node) -> Iterator[Crossing]:
    """The crossings at whose knots a tree may change. It is declined if it may change elsewhere."""
    if not sample.variables(node):
        return
    match node:
        case Mean():
            yield from (crossing(sample, test)[0] for test in _tests(sample, _body(node)))
        case Compare() if not _has_mean(sample, node):
            yield crossing(sample, node)[0]
        case terms.Var() | terms.Cost() | terms.Rate():
            raise Unsupported
        case _ if binding(node)[0]:
            raise Unsupported
        case _:
            for part in children(node):
                yield from crossings(sample, part)


def _has_mean(sample: Sample, node: Node) -> bool:
    return any(isinstance(each, Mean) and sample.variables(each) for each in walk(node))


def _body(node: Mean) -> Term:
    return substitute(node.body, {node.variable: L})


def _tests(sample: Sample, node: Node) -> Iterator[Compare]:
    """A body's comparisons in l and t. Outside them it may have only the person's own rate."""
    if not sample.variables(node) or (isinstance(node, terms.Rate) and node.at == L):
        return
    if isinstance(node, Compare) and not _has_mean(sample, node):
        yield node
    elif isinstance(node, terms.Var) or binding(node)[0]:
        raise Unsupported
    else:
        for part in children(node):
            yield from _tests(sample, part)


def values(axis: Axis, term: Term) -> Steps:
    """A term's value in each cell. An array of one value stands for that value in them all."""
    sample = axis.sample
    if not sample.variables(term):
        return Steps.of(sample.rational(term))
    match term:
        case Mean():
            return _mean(axis, term)
        case terms.Add(parts):
            return reduce(Steps.__add__, (values(axis, each) for each in parts))
        case terms.Mul(parts):
            return reduce(Steps.__mul__, (values(axis, each) for each in parts))
        case terms.Div(top, bottom) if by := sample.rational(bottom):
            return values(axis, top) * Steps.of(1 / by)
        case terms.Min(left, right) | terms.Max(left, right):
            pick = np.minimum if isinstance(term, terms.Min) else np.maximum
            return _combined(pick, values(axis, left), values(axis, right))
        case terms.Call("abs", argument):
            inner = values(axis, argument)
            return Steps(abs(inner.tops), inner.bottom)
        case terms.If(test, then, otherwise):
            if (chosen := truths(axis, test)).all() or not chosen.any():
                return values(axis, then if chosen[0] else otherwise)
            branches = values(axis, then), values(axis, otherwise)
            return _combined(lambda one, other: np.where(chosen, one, other), *branches)
    raise Unsupported


def truths(axis: Axis, statement: Statement) -> Mask:
    sample = axis.sample
    if not sample.variables(statement):
        return np.full(axis.size, sample.truth(statement))
    match statement:
        case Compare(relation) if not _has_mean(sample, statement):
            found, side = crossing(sample, statement)
            signs = axis.count(found, 0) + axis.count(found, 1) - 1
            return np.asarray(build.RELATIONS[relation](side * signs, 0))
        case Compare(relation, left, right):
            excess = _combined(np.subtract, values(axis, left), values(axis, right))
            return np.full(axis.size, build.RELATIONS[relation](excess.tops, 0), bool)
        case terms.Defined(term):
            values(axis, term)
            return np.ones(axis.size, bool)
        case terms.Not(inner):
            return ~truths(axis, inner)
        case terms.And(parts):
            return reduce(np.logical_and, (truths(axis, each) for each in parts))
        case terms.Or(parts):
            return reduce(np.logical_or, (truths(axis, each) for each in parts))
        case terms.Implies(premise, consequence):
            return ~truths(axis, premise) | truths(axis, consequence)
        case terms.Iff(one, other):
            return np.asarray(truths(axis, one) == truths(axis, other))
    raise Unsupported


def _mean(axis: Axis, node: Mean) -> Steps:
    sample, rows, body = axis.sample, axis.sample.rows, _body(node)
    counts, tests = rows.counts(node), {x: crossing(sample, x) for x in _tests(sample, body)}
    parts = rows.by_outcome(node)
    running = [np.concatenate([np.zeros(1, object), np.cumsum(each)]) for _, each in parts]
    runs = {found: _runs(axis, found, len(counts)) for found, _ in tests.values()}
    if len(runs) > _MOST_COMPARISONS:
        raise Unsupported
    total = Steps(np.zeros(axis.size, object), 1)
    for signs in product((1, 0, -1), repeat=len(runs)):
        sign_of = dict(zip(runs, signs, strict=True))
        starts, stops = zip(*(runs[each][sign] for each, sign in sign_of.items()), strict=True)
        start, stop = reduce(np.maximum, starts), reduce(np.minimum, stops)
        if not (start < stop).any():
            continue
        outcomes: dict[Node, Node] = {
            test: terms.Truth(build.RELATIONS[test.relation](side * sign_of[found], 0))
            for test, (found, side) in tests.items()
        }
        for (part, _), sums in zip(parts, running, strict=True):
            if height := sample.rational(_with(sample, part, outcomes)):
                total += Steps(sums[np.maximum(start, stop)] - sums[start], 1) * Steps.of(height)
    return Steps(total.tops, total.bottom * counts.sum())


def _runs(axis: Axis, found: Crossing, rows: int) -> dict[int, tuple[Integers, Integers]]:
    """For each sign, the first row whose margin has it in each cell, and the row after the last."""
    each = rows // len(found.scores)
    above, reached = (axis.count(found, least) * each for least in (1, 0))
    none = np.zeros(axis.size, np.intp)
    return {1: (none, above), 0: (above, reached), -1: (reached, none + rows)}


def _with(sample: Sample, node: Term, outcomes: dict[Node, Node]) -> Term:
    def visit(part: Node) -> Node:
        if part in outcomes or not sample.variables(part) or not children(part):
            return outcomes.get(part, part)
        return rebuild(part, [visit(each) for each in children(part)])

    result = visit(node)
    assert isinstance(result, Term)
    return result
