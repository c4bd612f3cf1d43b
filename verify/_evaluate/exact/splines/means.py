"""A mean as a spline in its one free variable, t, when its body breaks only along straight lines.

The interpreter cuts the (l, t) square into cells once, whatever the law. Summing by parts, the mean
is then a sum over the lines between cells, of the change in the body times the law's partial
moments there. That takes one step for each knot of the law.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial, reduce
from itertools import zip_longest
from operator import add

from flint import fmpq, fmpq_poly

from verify._core.build import L, T
from verify._core.model import Model
from verify._core.terms import Cost, Mean, Num, Term, Var
from verify._evaluate.exact import ring
from verify._evaluate.exact.algebraic import Quantity, Real, Surd
from verify._evaluate.exact.context import Setting
from verify._evaluate.exact.decomposition import Cell, Segment
from verify._evaluate.exact.means import integrals
from verify._evaluate.exact.measures import NOTHING, Law, Measure
from verify._evaluate.exact.ring import OUTERMOST, UNIT, ZERO
from verify._evaluate.exact.splines.spline import NotSpline, Spline, ends
from verify._evaluate.exact.splines.termwise import Summand, summands
from verify._evaluate.submodels import submodel_for
from verify._semantics.budget import GaveUp


@dataclass(slots=True)
class Edge:
    """Along l = line(t), for t between two ends: how much the body is more just below the line,
    and on it, than just above it. `below` has the coefficients in l, each a polynomial in t.
    `key` is the same for the same segment of the same line."""

    start: fmpq
    stop: fmpq
    closed: tuple[bool, bool]
    line: fmpq_poly
    below: Sequence[fmpq_poly]
    on: fmpq_poly
    key: str = ""

    def __add__(self, other: Edge) -> Edge:
        """The sum with another that has the same key."""
        pairs = zip_longest(self.below, other.below, fillvalue=NOTHING)
        below = [x + y if x and y else x or y for x, y in pairs]
        on = self.on + other.on if other.on else self.on
        return Edge(self.start, self.stop, self.closed, self.line, below, on, self.key)

    def times(self, weight: fmpq) -> Edge:
        return replace(self, below=[each * weight for each in self.below], on=self.on * weight)

    def mean(self, measure: Measure, lo: fmpq, hi: fmpq) -> Spline:
        if self.line.is_gen() and self.start == lo and self.stop == hi:
            return self._on_diagonal(measure)
        result = self._between_ends(measure)
        if self.stop != hi:
            result.extend(NOTHING, hi, ZERO)
        if self.start == lo:
            return result
        return Spline([lo, *result.knots], [ZERO, *result.points], [NOTHING, *result.polys])

    def _on_diagonal(self, measure: Measure) -> Spline:
        """The common case, l = t from end to end, in which the knots are the measure's own."""
        shares = [
            map(column.__mul__, measure.moment(power).between)
            for power, column in enumerate(self.below)
            if column
        ]
        knots, nothing = measure.knots, [NOTHING] * len(measure.densities)
        polys = [*reduce(partial(map, add), shares)] if shares else nothing
        points = [ZERO, *map(fmpq_poly.__call__, polys, knots[1:])]
        if self.on:
            at_atoms = zip(points, measure.masses, knots, strict=True)
            points = [y + mass * self.on(t) for y, mass, t in at_atoms]
        for end, is_closed in zip((0, -1), self.closed, strict=True):
            points[end] = points[end] if is_closed else ZERO
        return Spline(knots, points, polys)

    def _between_ends(self, measure: Measure) -> Spline:
        """The line's position among the knots is 2i at knot i, and 2i + 1 between that and the
        next."""
        knots, masses, line = measure.knots, measure.masses, self.line
        moments = [(each, measure.moment(power)) for power, each in enumerate(self.below) if each]

        def formula(position: int) -> fmpq_poly:
            index, is_between = divmod(position, 2)
            result = NOTHING if is_between else self.on * masses[index]
            for column, moment in moments:
                result += column * (
                    moment.between[index](line) if is_between else moment.below[index]
                )
            return result

        def position(t: fmpq) -> int:
            index = bisect_left(knots, x := line(t))
            return 2 * index if knots[index] == x else 2 * index - 1

        first, last = position(self.start), position(self.stop)
        result = Spline([self.start], [formula(first)(self.start) if self.closed[0] else ZERO], [])
        if self.start != self.stop:
            step = ring.sign_of(line[1])
            inside = first if first % 2 else first + step
            while (last - (reached := inside + step)) * step > 0:
                t, poly = (knots[reached // 2] - line[0]) / line[1], formula(inside)
                result.extend(poly, t, (formula(reached) if masses[reached // 2] else poly)(t))
                inside = reached + step
            poly = formula(inside)
            at_stop = formula(last) if last % 2 == 0 and masses[last // 2] else poly
            result.extend(poly, self.stop, at_stop(self.stop) if self.closed[1] else ZERO)
        return result


def mean(setting: Setting, multiples: Sequence[tuple[Num, Mean]], variable: str) -> Spline:
    """A sum of multiples of means. Those with one body are taken against one signed measure."""
    measures: dict[tuple[Term, str], list[tuple[Num, Law]]] = {}
    lo, hi = ends(setting)
    for multiple, node in multiples:
        if not (parts := integrals(setting, node)):
            raise NotSpline
        for law, body in parts:
            # A trait's law has a span of its own.
            if law.further or law.measure.knots[0] != lo or law.measure.knots[-1] != hi:
                raise NotSpline
            measures.setdefault((body, node.variable), []).append((multiple, law))
    shares = []
    for (body, l), weighted in measures.items():
        measure = _signed(tuple(weighted))
        for edge in _edges(setting, body, l, variable):
            shares.append(edge.mean(measure, lo, hi))
    return reduce(add, shares) if shares else Spline.of(NOTHING, lo, hi)


@lru_cache(maxsize=512)
def _signed(weighted: tuple[tuple[Num, Law], ...]) -> Measure:
    return Measure.combined([(ring.number(k) * law.scale, law.measure) for k, law in weighted])


def _edges(setting: Setting, body: Term, l: str, t: str) -> Iterable[Edge]:
    model = setting.model
    if (owner := _owner(body, l, t)) is not None and (terms := summands(model, owner)):
        alike: dict[str, Edge] = {}
        blank = setting.blank
        for term in terms:
            for edge in _straight(_weighted_edges(blank, term)):
                alike[edge.key] = same + edge if (same := alike.get(edge.key)) else edge
        return alike.values()
    return _straight(_body_edges(setting.part(submodel_for(body, model)), body, l, t))


@lru_cache(maxsize=1024)
def _weighted_edges(blank: Setting, summand: Summand) -> list[Edge] | None:
    weight, term = summand
    alone = blank.part(Model({"": term}, {}, span=blank.model.span))
    edges = _body_edges(alone, Cost("", L, T), "l", "t")
    return edges and [each.times(ring.number(weight)) for each in edges]


@lru_cache(maxsize=256)
def _owner(body: Term, l: str, t: str) -> str | None:
    """Whose cost the body is, if it is just that of moving from l to t."""
    return body.owner if isinstance(body, Cost) and (body.l, body.t) == (Var(l), Var(t)) else None


def _straight(edges: list[Edge] | None) -> list[Edge]:
    if edges is None:
        raise NotSpline
    return edges


@lru_cache(maxsize=1024)
def _body_edges(setting: Setting, body: Term, l: str, t: str) -> list[Edge] | None:
    """The edges of a body on the (l, t) square, or None if they are not all straight."""
    run, whole = setting.start(), Segment(*ends(setting))

    def across(threshold: Real) -> list[Cell[ring.Poly]]:
        return list(
            run.space.pieces(whole, lambda x: _polynomial(run.at({l: x, t: threshold}).value(body)))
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
