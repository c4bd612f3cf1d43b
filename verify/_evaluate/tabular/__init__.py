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

from verify import _evaluate
from verify._core import build
from verify._core.build import T
from verify._core.evidence import Fails, Holds, Interval, Value
from verify._core.model import Model, Table
from verify._core.shapes.goals import Goal, conditions, refutations
from verify._core.terms import (
    Compare,
    Defined,
    Derivative,
    Exists,
    Forall,
    Inf,
    Node,
    Not,
    Num,
    Statement,
    Sup,
    Term,
)
from verify._core.tree import children, instantiate, leading_variables, rebuild, substitute
from verify._evaluate.exact import ring
from verify._evaluate.submodels import Memory, mentions
from verify._evaluate.tabular import search, steps
from verify._evaluate.tabular.formulas import Balls, Floats, compiled, needs_summing
from verify._evaluate.tabular.rows import Sample
from verify._semantics.budget import Unsupported

__all__ = ["decide", "heights", "is_exact", "reduced", "value", "where"]

_N = TypeVar("_N", Term, Statement)
_BITS = 128
_MOST_STEPS = 1000
_SAMPLES: Memory[Sample] = Memory(2)


@contextmanager
def _sample(model: Model, bits: int = _BITS) -> Iterator[Sample]:
    tables = tuple((x, each.law) for x, each in model.populations.items())
    only = tuple((name, law) for name, law in tables if isinstance(law, Table))
    if only != tables:
        raise Unsupported
    with ctx.workprec(bits), np.errstate(all="ignore"):
        # A sample keeps its model alive, so no other model can have this id while it is remembered.
        yield _SAMPLES.get(id(model), lambda: Sample(model, only))


def is_exact(node: Node, model: Model) -> bool:
    """Whether no enclosure stands in for an algebraic number in an answer about it."""
    with suppress(Unsupported), _sample(model) as sample:
        return not (sample.is_transcendental(node) or needs_summing(sample, node))
    return True


def value(term: Term, model: Model, digits: int) -> Value:
    """A constant with a mean that has to be summed row by row."""
    with _sample(model, _BITS + 4 * digits) as sample:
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


def decide(statement: Statement, model: Model) -> Holds | Fails:
    with _sample(model) as sample:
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


def where(statement: Statement, variable: str, model: Model) -> tuple[Interval, ...]:
    with _sample(model) as sample:
        if variable in model.values:
            raise Unsupported
        search.require_span(sample, Goal((variable,), conditions(statement)))
        cells, mask = search.members(sample, substitute(statement, {variable: T}))
        return tuple(
            Interval(cells.end(first, -1), cells.end(last, 1), first % 2 == 0, last % 2 == 0)
            for first, last in search.runs(mask)
        )


def heights(term: Term, variable: str, model: Model, xs: list[float]) -> list[float]:
    """Floats to draw, unless there are few enough steps to draw each one."""
    with _sample(model) as sample:
        has_steps = len(sample.rows.tops) <= _MOST_STEPS and not needs_summing(sample, term)
        if has_steps or variable in model.values:
            raise Unsupported
        height = compiled(term, Floats(sample), summing=True)
        return [float(height({variable: np.float64(x)})) for x in xs]


def reduced(node: _N, model: Model) -> _N:
    """The same, with the inner bounds, quantifiers and comparisons that can be settled here
    replaced by ones that don't speak of the rows."""
    with suppress(Unsupported), _sample(model) as sample:
        return cast(_N, _reduced(sample, node))
    return node


def _reduced(sample: Sample, node: Node) -> Node:
    # A derivative may vary a parameter, which is a constant everywhere else.
    if not mentions(node)[1] or isinstance(node, Derivative):
        return node

    def compute() -> Node:
        inner = rebuild(node, [_reduced(sample, each) for each in children(node)])
        with suppress(Unsupported):
            match inner, bool(sample.variables(inner)):
                case _ if not mentions(inner)[1]:
                    pass
                case Sup() | Inf(), False:
                    return _bound(sample, inner)
                case Compare() | Defined(), False if needs_summing(sample, inner):
                    return build.TRUE if _is_true(sample, inner) else build.FALSE
                case Forall(), True:
                    return _against_extreme(sample, inner)
                case Exists(), True:
                    return build.negate(_against_extreme(sample, Not(inner)))
        return inner

    return sample.remembered((_reduced, node), compute)


def _bound(sample: Sample, node: Sup | Inf) -> Term:
    search.require_span(sample, Goal((node.variable,), conditions(node.condition)))
    cells, mask = search.members(sample, substitute(node.condition, {node.variable: T}))
    side = 1 if isinstance(node, Sup) else -1
    if not mask.any():
        return build.mul(build.num(-side), build.OO)
    end = cells.end(int(np.flatnonzero(mask)[-1 if side > 0 else 0]), side).exact
    assert end is not None
    return end


def _is_true(sample: Sample, statement: Compare | Defined) -> bool:
    sides = [_evaluate.value(x, sample.model) for x in children(statement) if isinstance(x, Term)]
    left, right = sides[0], sides[-1]
    if not (isinstance(left, Value) and isinstance(right, Value)):
        raise Unsupported
    if isinstance(statement, Defined):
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
            limits, is_denied = build.all_of(others), isinstance(last, Not)
            test = last.statement if isinstance(last, Not) else last
        case _:
            raise Unsupported
    if not isinstance(test, Compare) or test.relation not in ("<", "<="):
        raise Unsupported
    side = 1 if name in sample.variables(test.left) else -1
    function, level = (test.left, test.right)[::side]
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
    test = build.compare(test.relation, *(extreme, level)[::side])
    return test if is_denied else build.negate(test)
