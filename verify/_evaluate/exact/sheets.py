"""A mean as a spline in its one free variable, t, when its body breaks only along straight lines.

The interpreter cuts the (l, t) square into cells once, whatever the law. Summing by parts, the mean
is then a sum over the lines between cells, of the change in the body times the law's partial
moments there. That takes one step for each knot of the law.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial, reduce
from operator import add
from typing import TYPE_CHECKING

from flint import fmpq, fmpq_poly

from verify._core.build import L, T
from verify._core.terms import Cost, Mean, Num, Term, Var
from verify._core.tree import free
from verify._evaluate.exact import ring
from verify._evaluate.exact.algebraic import Quantity, Real, Surd
from verify._evaluate.exact.edges import Edge
from verify._evaluate.exact.measures import NOTHING, Measure, Multiple
from verify._evaluate.exact.ring import OUTERMOST, UNIT
from verify._evaluate.exact.space import Cell, Segment
from verify._evaluate.exact.splines import NotSpline, Spline
from verify._evaluate.exact.summands import Summand, summands
from verify._evaluate.submodels import Memory, context, mentions
from verify._semantics.budget import GaveUp

if TYPE_CHECKING:
    from verify._evaluate.exact.setting import Setting

_SHEETS: Memory[list[Edge] | None] = Memory(1024)
_SIGNED: Memory[Measure] = Memory(512)


def mean(setting: Setting, multiples: Sequence[tuple[Num, Mean]], variable: str) -> Spline:
    """A sum of multiples of means. Those with one body are taken against one signed measure."""
    measures: dict[tuple[Term, str], list[tuple[Num, Multiple]]] = {}
    for multiple, node in multiples:
        if not (integrals := setting.summands(node)):
            raise NotSpline
        for law, body in integrals:
            measures.setdefault((body, node.variable), []).append((multiple, law))
    parts = []
    for (body, l), weighted in measures.items():
        measure = _signed(weighted)
        for edge in _edges(setting, body, l, variable):
            parts.append(edge.mean(measure, *setting.span))
    return reduce(add, parts) if parts else Spline.of(NOTHING, *setting.span)


def _signed(weighted: list[tuple[Num, Multiple]]) -> Measure:
    def combined() -> Measure:
        return Measure.combined([(ring.number(k) * scale, each) for k, (scale, each) in weighted])

    # A measure is made together with its scale, so the key needn't have that.
    return _SIGNED.get(tuple([(k, each) for k, (_, each) in weighted]), combined)


def _edges(setting: Setting, body: Term, l: str, t: str) -> Iterable[Edge]:
    model, steps = setting.model, setting.steps
    if (owner := _owner(body, l, t)) is not None and (terms := summands(model, owner)):
        alike: dict[str, Edge] = {}
        for term in terms:
            key: Hashable = term, steps, setting.span_key
            for edge in _straight(_SHEETS.get(key, partial(_weighted, setting, term))):
                alike[edge.key] = same + edge if (same := alike.get(edge.key)) else edge
        return alike.values()
    costs, laws = mentions(body)
    key = body, l, t, steps, context(model, costs=costs, laws=laws, names=free(body))
    return _straight(_SHEETS.get(key, lambda: _sheet(setting, body, l, t)))


@lru_cache(maxsize=256)
def _owner(body: Term, l: str, t: str) -> str | None:
    """Whose cost the body is, if it is just that of moving from l to t."""
    return body.owner if isinstance(body, Cost) and (body.l, body.t) == (Var(l), Var(t)) else None


def _weighted(setting: Setting, summand: Summand) -> list[Edge] | None:
    weight, term = summand
    edges = _SHEETS.get(
        (term, setting.steps, setting.span_key),
        lambda: _sheet(setting.alone("", term, setting.steps), Cost("", L, T), "l", "t"),
    )
    return edges and [each.times(ring.number(weight)) for each in edges]


def _straight(edges: list[Edge] | None) -> list[Edge]:
    if edges is None:
        raise NotSpline
    return edges


def _sheet(setting: Setting, body: Term, l: str, t: str) -> list[Edge] | None:
    run, whole = setting.start(), Segment(*setting.span)

    def across(threshold: Real) -> list[Cell[ring.Poly]]:
        return list(
            run.space.pieces(whole, lambda x: _polynomial(run.value(body, {l: x, t: threshold})))
        )

    edges: list[Edge] = []
    try:
        for strip in run.space.pieces(whole, across):
            for edge in _changes(strip):
                _extend(edges, edge)
    except GaveUp:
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
    """Add an edge, or just lengthen one that meets it and gives the same."""

    def formulas(edge: Edge) -> list[fmpq_poly] | list[fmpq]:
        polys = [edge.line, edge.on, *edge.below]
        return [poly(new.start) for poly in polys] if new.closed[0] else polys

    for edge in edges:
        meets = edge.stop == new.start and edge.closed[1] != new.closed[0]
        if meets and formulas(edge) == formulas(new):
            edge.stop, edge.closed = new.stop, (edge.closed[0], new.closed[1])
            return
    edges.append(new)


def _polynomial(value: Quantity) -> ring.Poly:
    if isinstance(value, float | Surd):
        raise NotSpline
    return UNIT * value
