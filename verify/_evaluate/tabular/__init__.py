"""Questions about a table of many scores, in time proportional to the rows.

The interpreters find every break point and a formula between each two, which takes too long once
the break points are irrational or the formulas have a term for each row. Here they are asked only
about the cost, such as whether it rises with the threshold, and the rows are handled as arrays.
Accuracy and the distribution functions are then step functions (`crossings`, `steps`), and burdens
are differences of rising functions (`burdens`). Whatever has another shape raises `Unsupported`.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from typing import TypeVar, cast

import numpy as np
from flint import arb, ctx, fmpq

from verify._core import build, terms
from verify._core.build import T
from verify._core.evidence import Fails, Holds, Interval, Value
from verify._core.shapes.goals import Goal, conditions, refutations
from verify._core.terms import Compare, Forall, Node, Num, Statement, Term
from verify._core.tree import children, instantiate, leading_variables, rebuild, substitute
from verify._evaluate.exact import ring
from verify._evaluate.submodels import mentions
from verify._evaluate.tabular import search, steps
from verify._evaluate.tabular.formulas import Balls, Floats, compiled, needs_summing
from verify._evaluate.tabular.rows import Sample
from verify._semantics.budget import Unsupported

__all__ = ["decide", "heights", "is_exact", "reduced", "value", "where"]

_N = TypeVar("_N", Term, Statement)
_BITS = 128
_MOST_STEPS = 1000


@contextmanager
def _working(sample: Sample, bits: int = _BITS) -> Iterator[None]:
    if len(sample.tables) < len(sample.model.people):
        raise Unsupported
    with ctx.workprec(bits), np.errstate(all="ignore"):
        yield


def is_exact(node: Node, sample: Sample) -> bool:
    """Whether no enclosure stands in for an algebraic number in an answer about it."""
    with suppress(Unsupported), _working(sample):
        return not (sample.is_transcendental(node) or needs_summing(sample, node))
    return True


def value(term: Term, sample: Sample, digits: int) -> Value:
    """The value of a constant with a mean that has to be summed row by row."""
    with _working(sample, _BITS + 4 * digits):
        if not needs_summing(sample, term):
            raise Unsupported
        return sample.remembered((value, term, digits), lambda: _summed(sample, term, digits))


def _summed(sample: Sample, term: Term, digits: int) -> Value:
    try:
        found = compiled(term, Balls(sample, digits + 25), summing=True)({})
    except ArithmeticError:
        raise Unsupported from None
    if isinstance(found, fmpq):
        return Value(exact := ring.fraction(found), exact, Num(exact))
    if not isinstance(found, arb) or found.rel_accuracy_bits() < 4 * digits + 8:
        raise Unsupported
    lower, upper = map(ring.fraction, ring.ends(found))
    return Value(lower, upper)


def decide(statement: Statement, sample: Sample) -> Holds | Fails:
    with _working(sample):
        for goal in refutations(statement):
            if not goal.variables:
                raise Unsupported
            if (point := search.find(sample, goal)) is not None:
                at = {name: point[name] for name in leading_variables(statement) if name in point}
                # An inner variable may hide an outer one of the same name.
                if at and sample.truth(instantiate(statement, at)):
                    raise Unsupported
                return Fails(at)
    return Holds()


def where(statement: Statement, variable: str, sample: Sample) -> tuple[Interval, ...]:
    with _working(sample):
        if variable in sample.model.values:
            raise Unsupported
        search.require_span(sample, Goal((variable,), conditions(statement)))
        cells, mask = search.members(sample, substitute(statement, {variable: T}))
        return tuple(
            Interval(cells.end(first, -1), cells.end(last, 1), first % 2 == 0, last % 2 == 0)
            for first, last in search.runs(mask)
        )


def heights(term: Term, variable: str, sample: Sample, xs: list[float]) -> list[float]:
    """A term's values as floats for a plot, unless it has few enough steps to draw each one."""
    with _working(sample):
        has_steps = len(sample.rows.tops) <= _MOST_STEPS and not needs_summing(sample, term)
        if has_steps or variable in sample.model.values:
            raise Unsupported
        height = compiled(term, Floats(sample), summing=True)
        return [float(height({variable: np.float64(x)})) for x in xs]


def reduced(node: _N, sample: Sample) -> _N:
    """An equivalent tree, in which the inner bounds, quantifiers and comparisons that can be
    settled here no longer mention the rows."""
    with suppress(Unsupported), _working(sample):
        return cast(_N, _reduced(sample, node))
    return node


def _reduced(sample: Sample, node: Node) -> Node:
    # A derivative may vary a parameter, which is a constant everywhere else.
    if not mentions(node)[1] or isinstance(node, terms.Derivative):
        return node

    def compute() -> Node:
        inner = rebuild(node, [_reduced(sample, each) for each in children(node)])
        with suppress(Unsupported):
            match inner, bool(sample.variables(inner)):
                case _ if not mentions(inner)[1]:
                    pass
                case terms.Sup() | terms.Inf(), False:
                    return _bound(sample, inner)
                case Compare() | terms.Defined(), False if needs_summing(sample, inner):
                    return build.TRUE if _is_true(sample, inner) else build.FALSE
                case Forall(), True:
                    return _against_extreme(sample, inner)
                case terms.Exists(), True:
                    return build.negate(_against_extreme(sample, terms.Not(inner)))
        return inner

    return sample.remembered((_reduced, node), compute)


def _bound(sample: Sample, node: terms.Sup | terms.Inf) -> Term:
    search.require_span(sample, Goal((node.variable,), conditions(node.condition)))
    cells, mask = search.members(sample, substitute(node.condition, {node.variable: T}))
    side = 1 if isinstance(node, terms.Sup) else -1
    if not mask.any():
        return build.mul(build.num(-side), build.OO)
    end = cells.end(int(np.flatnonzero(mask)[-1 if side > 0 else 0]), side).exact
    assert end is not None
    return end


def _is_true(sample: Sample, statement: Compare | terms.Defined) -> bool:
    sides = [sample.evaluate(x, sample.model) for x in children(statement) if isinstance(x, Term)]
    left, right = sides[0], sides[-1]
    if not (isinstance(left, Value) and isinstance(right, Value)):
        raise Unsupported
    if isinstance(statement, terms.Defined):
        return True
    if left.upper < right.lower or right.upper < left.lower:
        return bool(build.RELATIONS[statement.relation](left.lower, right.lower))
    if left.lower == left.upper == right.lower == right.upper or statement.left == statement.right:
        return bool(build.RELATIONS[statement.relation](0, 0))
    raise Unsupported


def _against_extreme(sample: Sample, statement: Statement) -> Statement:
    """`forall u: f(u) <= level` as `max f <= level`, since a step function has a maximum."""
    match refutations(statement):
        case [Goal([name], [*others, last])]:
            limits, is_denied = build.all_of(others), isinstance(last, terms.Not)
            test = last.statement if isinstance(last, terms.Not) else last
        case _:
            raise Unsupported
    if not isinstance(test, Compare) or test.relation not in ("<", "<="):
        raise Unsupported
    side = 1 if name in sample.variables(test.left) else -1
    function, level = (test.left, test.right) if side > 0 else (test.right, test.left)
    if name in sample.variables(level) or sample.variables(limits) | sample.variables(function) != {
        name
    }:
        raise Unsupported
    search.require_span(sample, Goal((name,), tuple(others)))
    function = substitute(function, {name: T})
    cells, mask = search.members(sample, substitute(limits, {name: T}), function)
    if not mask.any():
        return build.TRUE
    found = steps.values(cells, function)
    tops = np.broadcast_to(found.tops, cells.size)[mask]
    extreme = Num(Fraction(tops.max() if is_denied == (side > 0) else tops.min(), found.bottom))
    sides = (extreme, level) if side > 0 else (level, extreme)
    test = build.compare(test.relation, *sides)
    return test if is_denied else build.negate(test)
