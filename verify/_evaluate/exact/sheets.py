"""A mean as a spline in its one free variable, t, when its body breaks only along straight lines.

The interpreter cuts the (l, t) square into cells once, whatever the law. Summing by parts, the mean
is then a sum over the lines between cells, of the change in the body times the law's partial
moments there. That takes one step for each knot of the law.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import zip_longest
from operator import add
from typing import TYPE_CHECKING, TypeAlias

from flint import fmpq, fmpq_poly

from verify._core.build import L, T
from verify._core.terms import Cost, Mean, Term, Var
from verify._core.tree import free
from verify._evaluate.exact import ring
from verify._evaluate.exact.algebraic import Quantity, Real, Surd
from verify._evaluate.exact.limits import Inexact
from verify._evaluate.exact.measures import NOTHING, Measure
from verify._evaluate.exact.ring import OUTERMOST, UNIT, ZERO
from verify._evaluate.exact.space import Cell, Span
from verify._evaluate.exact.splines import NotSpline, Spline
from verify._evaluate.exact.summands import alone, summands
from verify._evaluate.memory import Memory, context, mentions

if TYPE_CHECKING:
    from verify._evaluate.exact.setting import Setting

Columns: TypeAlias = Sequence[fmpq_poly]
"""A polynomial's coefficients in l, each a polynomial in t."""


@dataclass(frozen=True)
class Edge:
    """Along l = line(t), for t between two ends: how much the body is more just below the line,
    and on it, than just above it. `key` is the same for the same stretch of the same line."""

    start: fmpq
    stop: fmpq
    closed: tuple[bool, bool]
    line: fmpq_poly
    below: Columns
    on: Columns
    key: str = ""


_SHEETS: Memory[list[Edge] | None] = Memory(4096)


def mean(setting: Setting, node: Mean, variable: str) -> Spline:
    lo, hi = setting.span
    if not (integrals := setting.summands(node)):
        raise NotSpline
    parts = [
        _along(edge, measure, lo, hi)
        for measure, body in integrals
        for edge in _edges(setting, body, node.variable, variable)
    ]
    return reduce(add, parts) if parts else Spline.of(NOTHING, lo, hi)


def _edges(setting: Setting, body: Term, l: str, t: str) -> list[Edge]:
    model = setting.model
    is_cost = isinstance(body, Cost) and (body.l, body.t) == (Var(l), Var(t))
    if isinstance(body, Cost) and is_cost and (terms := summands(model, body.owner)):
        edges: dict[str, Edge] = {}
        ends = tuple(end.as_integer_ratio() for end in model.span)
        for weight, term in terms:
            found = _SHEETS.get(
                (term, ends, setting.steps),
                lambda term=term: _sheet(
                    setting.of(alone(term, "", model.span)), Cost("", L, T), "l", "t"
                ),
            )
            for edge in _straight(found):
                edges[edge.key] = _added(edges.get(edge.key), edge, ring.rational(weight))
        return list(edges.values())
    costs, laws = mentions(body)
    key: Hashable = (
        body,
        l,
        t,
        setting.steps,
        context(model, costs=costs, laws=laws, names=free(body)),
    )
    return _straight(_SHEETS.get(key, lambda: _sheet(setting, body, l, t)))


def _straight(edges: list[Edge] | None) -> list[Edge]:
    if edges is None:
        raise NotSpline
    return edges


def _added(total: Edge | None, edge: Edge, weight: fmpq) -> Edge:
    def summed(before: Columns, more: Columns) -> Columns:
        return [a + b * weight for a, b in zip_longest(before, more, fillvalue=NOTHING)]

    below, on = (total.below, total.on) if total else ((), ())
    below, on = summed(below, edge.below), summed(on, edge.on)
    return Edge(edge.start, edge.stop, edge.closed, edge.line, below, on, edge.key)


def _sheet(setting: Setting, body: Term, l: str, t: str) -> list[Edge] | None:
    run, whole = setting.start(), Span(*setting.span)

    def across(threshold: Real) -> list[Cell[ring.Poly]]:
        return list(
            run.space.pieces(whole, lambda x: _polynomial(run.value(body, {l: x, t: threshold})))
        )

    edges: list[Edge] = []
    try:
        for strip in run.space.pieces(whole, across):
            for edge in _changes(strip):
                _extend(edges, edge)
    except Inexact:
        return None
    return [
        replace(each, key=f"{each.start} {each.stop} {each.closed} {each.line}") for each in edges
    ]


def _changes(strip: Cell[list[Cell[ring.Poly]]]) -> Iterator[Edge]:
    start, stop = (_in_t(_polynomial(end))[0] for end in (strip.lower, strip.upper))
    l = OUTERMOST if strip.is_point else OUTERMOST - 1
    points, intervals = strip.result[::2], [cell.result for cell in strip.result[1::2]]
    # No mass lies below the first line or above the last, so any formula will do there.
    for point, below, above in zip(
        points, intervals[:1] + intervals, [*intervals, UNIT * 0], strict=True
    ):
        line = _polynomial(point.lower)
        if line.total_degree() > 1:
            raise NotSpline
        columns = [*map(_in_t, ring.coefficients(below - above, l))]
        on = _in_t((point.result - above) % (ring.GENERATORS[l] - line))
        if columns or on:
            yield Edge(start, stop, (strip.is_point,) * 2, _in_t(line), columns, [on] if on else [])


def _in_t(poly: ring.Poly) -> fmpq_poly:
    return ring.univariate(poly, OUTERMOST)


def _extend(edges: list[Edge], new: Edge) -> None:
    """Add an edge, or just close the end of one that gives the same there."""
    for index, old in enumerate(edges):
        if new.closed[0] and old.stop == new.start and not old.closed[1]:
            ours, theirs = (
                [fmpq_poly([c(new.start) for c in part]) for part in ([e.line], e.below, e.on)]
                for e in (old, new)
            )
            if ours == theirs:
                edges[index] = replace(old, closed=(old.closed[0], True))
                return
    edges.append(new)


def _polynomial(value: Quantity) -> ring.Poly:
    if isinstance(value, float | Surd):
        raise NotSpline
    return UNIT * value


def _along(edge: Edge, measure: Measure, lo: fmpq, hi: fmpq) -> Spline:
    """What one edge adds to the mean, for every t."""
    knots, line = measure.knots, edge.line
    moments = [(column, measure.moment(power)) for power, column in enumerate(edge.below) if column]

    def formula(position: int) -> fmpq_poly:
        """While the line is at a knot, 2i, or between it and the next, 2i + 1."""
        index, result = position // 2, NOTHING
        if position % 2:
            for column, moment in moments:
                partial = moment.between[index]
                result = result + column * (partial if line.is_gen() else partial(line))
            return result
        for column, moment in moments:
            result = result + column * moment.below[index]
        return result + edge.on[0] * measure.masses[index] if edge.on else result

    def position(t: fmpq) -> int:
        index = bisect_left(knots, x := line(t))
        return 2 * index if knots[index] == x else 2 * index - 1

    first, last = position(edge.start), position(edge.stop)
    ends = [
        formula(p)(t) if closed else ZERO
        for p, t, closed in zip((first, last), (edge.start, edge.stop), edge.closed, strict=True)
    ]
    result = Spline([edge.start], [ends[0]], [])
    if edge.start != edge.stop:
        step = ring.sign_of(line[1])
        inside = first + step if first % 2 == 0 else first
        while step and (last - (inside + step)) * step > 0:
            crossing = (knots[(inside + step) // 2] - line[0]) / line[1]
            result.polys.append(formula(inside))
            result.knots.append(crossing)
            has_atom = measure.masses[(inside + step) // 2]
            result.points.append(
                (formula(inside + step) if has_atom else result.polys[-1])(crossing)
            )
            inside += 2 * step
        result.polys.append(formula(inside))
        result.knots.append(edge.stop)
        result.points.append(ends[1])
    if edge.start != lo:
        result = Spline([lo, *result.knots], [ZERO, *result.points], [NOTHING, *result.polys])
    if edge.stop != hi:
        result = Spline([*result.knots, hi], [*result.points, ZERO], [*result.polys, NOTHING])
    return result
