"""A mean as a spline in its one free variable, t, when its body breaks only along straight lines.

The interpreter cuts the (l, t) square into cells once, whatever the law. Summing by parts, the mean
is then a sum over the lines between cells, of the change in the body times the law's partial
moments there. That takes one step for each knot of the law.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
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


@dataclass(slots=True)
class Edge:
    """Along l = line(t), for t between two ends: how much the body is more just below the line,
    and on it, than just above it. `key` is the same for the same stretch of the same line."""

    start: fmpq
    stop: fmpq
    closed: tuple[bool, bool]
    line: fmpq_poly
    below: Columns
    on: fmpq_poly
    key: str = ""


_SHEETS: Memory[list[Edge] | None] = Memory(4096)


def mean(setting: Setting, multiples: Sequence[tuple[fmpq, Mean]], variable: str) -> Spline:
    """A sum of multiples of means. Those with one body are taken against one signed measure."""
    measures: dict[tuple[Term, str], list[tuple[fmpq, Measure]]] = {}
    for multiple, node in multiples:
        if not (integrals := setting.summands(node)):
            raise NotSpline
        for measure, body in integrals:
            measures.setdefault((body, node.variable), []).append((multiple, measure))
    parts = []
    for (body, l), weighted in measures.items():
        measure = Measure.combined(weighted)
        parts += [
            _along(edge, measure, *setting.span) for edge in _edges(setting, body, l, variable)
        ]
    return reduce(add, parts) if parts else Spline.of(NOTHING, *setting.span)


def _edges(setting: Setting, body: Term, l: str, t: str) -> list[Edge]:
    model = setting.model
    match body:
        case Cost(owner, Var(first), Var(second)) if (first, second) == (l, t):
            if terms := summands(model, owner):
                alike: dict[str, list[tuple[fmpq, Edge]]] = {}
                for weight, term in terms:
                    for edge in _cost_edges(setting, term):
                        alike.setdefault(edge.key, []).append((weight, edge))
                return [*map(_summed, alike.values())]
    costs, laws = mentions(body)
    key = body, l, t, setting.steps, context(model, costs=costs, laws=laws, names=free(body))
    return _straight(_SHEETS.get(key, lambda: _sheet(setting, body, l, t)))


def _cost_edges(setting: Setting, term: Term) -> list[Edge]:
    def compute() -> list[Edge] | None:
        return _sheet(setting.of(alone(term, "", setting.model.span)), Cost("", L, T), "l", "t")

    lo, hi = setting.model.span
    key = term, setting.steps, lo.as_integer_ratio(), hi.as_integer_ratio()
    return _straight(_SHEETS.get(key, compute))


def _straight(edges: list[Edge] | None) -> list[Edge]:
    if edges is None:
        raise NotSpline
    return edges


def _summed(alike: list[tuple[fmpq, Edge]]) -> Edge:
    below: list[fmpq_poly] = []
    on = NOTHING
    for weight, edge in alike:
        below += [NOTHING] * (len(edge.below) - len(below))
        for power, column in enumerate(edge.below):
            below[power] = below[power] + column * weight
        on = on + edge.on * weight if edge.on else on
    return Edge(edge.start, edge.stop, edge.closed, edge.line, below, on)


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
            yield Edge(start, stop, (strip.is_point,) * 2, _in_t(line), columns, on)


def _in_t(poly: ring.Poly) -> fmpq_poly:
    return ring.univariate(poly, OUTERMOST)


def _extend(edges: list[Edge], new: Edge) -> None:
    """Add an edge, or just close the end of one that gives the same there."""

    def there(edge: Edge) -> list[fmpq]:
        return [poly(new.start) for poly in (edge.line, edge.on, *edge.below)]

    for edge in edges:
        if (
            new.closed[0]
            and edge.stop == new.start
            and not edge.closed[1]
            and there(edge) == there(new)
        ):
            edge.closed = edge.closed[0], True
            return
    edges.append(new)


def _polynomial(value: Quantity) -> ring.Poly:
    if isinstance(value, float | Surd):
        raise NotSpline
    return UNIT * value


def _along(edge: Edge, measure: Measure, lo: fmpq, hi: fmpq) -> Spline:
    """What one edge adds to the mean, for every t. The line's position among the knots is 2i at
    knot i, and 2i + 1 between that and the next."""
    knots, line, is_diagonal = measure.knots, edge.line, edge.line.is_gen()
    moments = [(column, measure.moment(power)) for power, column in enumerate(edge.below) if column]

    def formula(position: int) -> fmpq_poly:
        index, result = position // 2, NOTHING
        for column, moment in moments:
            if position % 2 == 0:
                result = result + column * moment.below[index]
            else:
                partial = moment.between[index]
                result = result + column * (partial if is_diagonal else partial(line))
        return result if position % 2 else result + edge.on * measure.masses[index]

    def position(t: fmpq) -> int:
        index = bisect_left(knots, x := line(t))
        return 2 * index if knots[index] == x else 2 * index - 1

    first, last = position(edge.start), position(edge.stop)
    result = Spline([edge.start], [formula(first)(edge.start) if edge.closed[0] else ZERO], [])
    if edge.start != edge.stop:
        step = ring.sign_of(line[1])
        inside = first if first % 2 else first + step
        while (last - (reached := inside + step)) * step > 0:
            t = knots[reached // 2] if is_diagonal else (knots[reached // 2] - line[0]) / line[1]
            poly = formula(inside)
            result.extend(poly, t, (formula(reached) if measure.masses[reached // 2] else poly)(t))
            inside = reached + step
        poly = formula(inside)
        at_stop = formula(last) if last % 2 == 0 and measure.masses[last // 2] else poly
        result.extend(poly, edge.stop, at_stop(edge.stop) if edge.closed[1] else ZERO)
    if edge.stop != hi:
        result.extend(NOTHING, hi, ZERO)
    if edge.start != lo:
        result = Spline([lo, *result.knots], [ZERO, *result.points], [NOTHING, *result.polys])
    return result
