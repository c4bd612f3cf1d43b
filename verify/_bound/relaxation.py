"""Solve a program at given values of its scalars, from outside and from inside.

A person at l has a vector of moments, and these vectors trace a curve. Between two knots the curve
lies in the hull of its four Bézier control points, so a program that may put mass on those gives a
bound, and weights that hold for every l. One that stays on the curve gives a law. Knots are added
until the two agree, which they do exactly if the extreme law's atoms are plain fractions. Beyond
the outermost knot of an unbounded span, the curve's Taylor coefficients play the same part.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import pairwise, product
from math import inf

from flint import fmpq, fmpq_mat

from verify._bound import numbers, simplex
from verify._bound.columns import FAR, Column
from verify._bound.forms import Form, Ratio, labelled, moments, support
from verify._bound.integrands import Integrand
from verify._bound.orders import Order
from verify._bound.program import Program, Row
from verify._core.build import ONE, ZERO, choose, neg
from verify._core.terms import Compare, Mean, Term
from verify._core.tree import substitute
from verify._core.unfolding import unfolded
from verify._prove.kernel.notation import Curve
from verify._semantics.budget import Unsupported

_NOTHING = fmpq(0)
_PROBES = 1, 4, 8, 12, 15
_MOST_ROUNDS, _MOST_KNOTS, _MOST_KNOTS_OF_ORDERS = 30, 120, 26


@dataclass(frozen=True)
class Solution:
    """`constants` has the weight of each group's total, and `tight` the columns that could take
    mass at no loss."""

    status: str
    value: fmpq
    masses: Mapping[Column, fmpq]
    weights: Mapping[Row, fmpq]
    constants: Mapping[str, fmpq]
    tight: frozenset[Column]

    @property
    def is_optimal(self) -> bool:
        return self.status == "optimal"


class Relaxation:
    """Raises Unsupported if a number that it needs has no finite value."""

    def __init__(self, program: Program, values: Mapping[str, Term], free: Mapping[str, Term]):
        self.program, self.values = program, {**values, **free}
        self._values = values, free
        self.model = replace(program.reader.model, values=values).substituted()
        self._integrands: dict[Term, Integrand] = {}
        self._order_rows: dict[tuple[Order, Term, Term], Row | None] = {}
        forms = [program.objective.top, program.scale, *(each.form for each in program.rows)]
        totals = [each.total for each in program.reader.groups.values()]
        self.means = [*dict.fromkeys([*totals, *moments(forms)])]
        reader = program.reader
        self._supports = {
            name: self.integrand(choose(support(reader.model, each.law, reader.x), ONE, ZERO))
            for name, each in reader.groups.items()
        }
        spans = {name: self.model.span_of(name) for name in reader.groups}
        shaped = [(x.law, x.body) for x in self.means]
        for name, each in reader.groups.items():
            shaped.append((name, choose(labelled(reader.model, each.law, reader.x), ONE, ZERO)))
        found = (x for law, body in shaped for x in self.integrand(body).breaks(spans[law]))
        covered = [*spans.values()] or [self.model.span]
        ends = (numbers.rational(x) for span in covered for x in span if isinstance(x, Fraction))
        self.breaks = sorted({*ends, *found})
        windows = (numbers.rational(x) for span in covered for x in span.window)
        self.knots = sorted({*self.breaks, *windows})
        # The sides on which some law has no end.
        self.tails = [x for x in (-1, 1) if any(x * inf in span for span in covered)]

    def of(self, program: Program) -> Relaxation:
        """Another program at the same values."""
        return Relaxation(program, *self._values)

    def integrand(self, body: Term) -> Integrand:
        if body not in self._integrands:
            written = unfolded(substitute(body, self.values), self.model)
            self._integrands[body] = Integrand(written, self.program.reader.variable, self.model)
        return self._integrands[body]

    def number(self, constant: Term) -> fmpq:
        if (found := numbers.number(substitute(constant, self.values), self.model)) is None:
            raise Unsupported("a coefficient isn't finite")
        return found

    def admits(self, column: Column) -> bool:
        """Whether its group may have mass there."""
        places = column.x + column.side * numbers.tiny(130), column.x + column.width
        return all(map(self._supports[column.group], places[: 1 + bool(column.width)]))

    def beyond(self, side: int, reach: fmpq | int = 1) -> fmpq:
        """A point of a tail, whose distance from the knots is a multiple of their range."""
        return self.knots[-(side > 0)] + side * reach * (self.knots[-1] - self.knots[0])

    def into_tails(self, knots: Sequence[fmpq]) -> list[fmpq]:
        """With one more in each tail."""
        return sorted({*knots, *map(self.beyond, self.tails)})

    def refined(self, digits: int) -> tuple[Solution, Solution]:
        """The solutions from outside and on the curve, once they agree to so many digits."""
        has_orders = bool(self.program.orders or self.program.universals)
        for turn in range(_MOST_ROUNDS):
            rows, columns = self.rows(self.knots, self.degree), self.columns()
            inner = outer = self.solved(columns, rows)
            may_escape = outer.status == "unbounded" and bool(self.tails)
            if may_escape or any(each.is_control for each in outer.masses):
                inner = self.solved([each for each in columns if not each.is_control], rows)
            allowed = numbers.tiny(min(digits, 8) if has_orders else digits)
            if may_escape and inner.status != "unbounded":
                # Control points are to blame. Move them out, and look for any law meanwhile.
                anyhow = self.solved(columns, rows, Ratio({}))
                new = {*self.into_tails([]), *self._splits(anyhow, turn)}
            elif not outer.is_optimal:
                break
            elif inner.is_optimal and outer.value - inner.value <= allowed:
                new = set(self._dips(outer, allowed))
            else:
                new = set(self._splits(outer, turn))
            most = _MOST_KNOTS_OF_ORDERS if has_orders else _MOST_KNOTS
            if new <= set(self.knots) or len(self.knots) > most or turn == _MOST_ROUNDS - 1:
                break
            self.knots = sorted({*self.knots, *new})
        return outer, inner

    def columns(self) -> list[Column]:
        program, cells = self.program, list(pairwise(self.knots))
        sides = [(x, side, cell) for cell in cells for x, side in zip(cell, (1, -1), strict=True)]
        outermost = [(self.knots[-(side > 0)], side) for side in self.tails]
        places = [Column("", x) for x in self.knots]
        for x, side in (*((x, side) for x, side, _ in sides), *outermost):
            has_side = x in self.breaks or program.orders or program.universals
            places += [Column("", x, side)] if has_side else []
        places += (Column("", x, side, cell) for x, side, cell in sides if self.degree > 1)
        found = [replace(each, group=name) for each in places for name in program.reader.groups]
        for name, (x, side) in product(program.reader.groups, outermost):
            own = (self.integrand(each.body) for each in self.means if each.law == name)
            degree = max(each.degree(x, fmpq(side)) or 0 for each in own)
            found += (Column(name, x, side, tail=order) for order in (*range(1, degree), FAR))
        return [*filter(self.admits, found)]

    def rows(self, knots: Sequence[fmpq], degree: int) -> list[Row]:
        program = self.program
        middles = [numbers.between(*cell) for cell in pairwise(knots)] if degree else []
        rows = [*program.rows, *program.instances([*knots, *middles], self.values)]
        for index, order in enumerate(program.orders):
            basis = list(order.basis(program.reader.x, knots, degree, self.model.span))
            if order.kind != "area":
                rows += filter(None, (self._order_row(order, each, ONE) for each in basis))
                continue
            # Each part of the area is an unknown, which is at least the gap either way.
            names = [f"{index} {part}" for part in range(len(basis))]
            for name, phi in zip(names, basis, strict=True):
                for row in filter(None, (self._order_row(order, x, ZERO) for x in (phi, neg(phi)))):
                    rows.append(replace(row, ratio=Ratio({**row.form, name: ONE})))
            budget = Ratio({None: order.slack, **dict.fromkeys(names, neg(ONE))})
            nothing = Curve(program.reader.variable, ZERO)
            rows.append(Row(Compare("<=", ZERO, order.slack), budget, order=(order, nothing, ONE)))
        return rows

    @cached_property
    def degree(self) -> int:
        """That of the integrands between their breaks, or 3 if it is more."""
        cells = pairwise(self.into_tails(self.knots) if self.tails else self.breaks)
        degrees = (
            self.integrand(mean.body).degree(start, (end - start) / 7, 2)
            for (start, end), mean in product(cells, self.means)
        )
        return max((3 if each is None else max(each, 1) for each in degrees), default=1)

    def solved(
        self, columns: Sequence[Column], rows: Sequence[Row], objective: Ratio | None = None
    ) -> Solution:
        program = replace(self.program, objective=objective) if objective else self.program
        groups = program.reader.groups
        totals: list[Form] = [{each.total: ONE, None: neg(ONE)} for each in groups.values()]
        forms = [program.objective.top, program.scale, *totals, *(each.form for each in rows)]
        means = moments(forms)
        others = [
            *dict.fromkeys([None, *(x for form in forms for x in form if isinstance(x, str))])
        ]
        vectors = {x: vector for x in columns if (vector := self._vector(x, means)) is not None}
        weights = [[self.number(form.get(each, ZERO)) for each in means] for form in forms]
        left = [[] for _ in forms] if not vectors else _product(weights, [*vectors.values()])
        top, scale, *lines = (
            [*line, *(self.number(form.get(each, ZERO)) for each in others)]
            for line, form in zip(left, forms, strict=True)
        )
        equations = [*(True for _ in totals), *(each.is_equation for each in rows)]
        found = simplex.maximise(top, scale, lines, equations)
        tight: frozenset[Column] = frozenset()
        if found.status == "optimal":
            [losses] = (
                fmpq_mat([[1, -found.value, *found.weights]]) * fmpq_mat([top, scale, *lines])
            ).tolist()
            tight = frozenset(x for x, loss in zip(vectors, losses, strict=False) if not loss)
        return Solution(
            found.status,
            found.value,
            {x: mass for x, mass in zip(vectors, found.x, strict=False) if mass},
            {x: w for x, w in zip(rows, found.weights[len(totals) :], strict=False) if w},
            {name: -w for name, w in zip(groups, found.weights, strict=False)},
            tight,
        )

    def _order_row(self, order: Order, phi: Term, size: Term) -> Row | None:
        if (key := (order, phi, size)) not in self._order_rows:
            curve = Curve(self.program.reader.variable, phi)
            self._order_rows[key] = self.program.order_row(order, curve, size)
        return self._order_rows[key]

    def _vector(self, column: Column, means: Sequence[Mean]) -> list[fmpq] | None:
        """The moments of a unit of mass, or None if one of them isn't finite."""
        own = {x: self.integrand(x.body) for x in means if x.law == column.group}
        entries = column.entries([*own.values()])
        if entries is None:
            return None
        found = dict(zip(own, entries, strict=True))
        return [found.get(each, _NOTHING) for each in means]

    def _splits(self, outer: Solution, turn: int) -> Iterator[fmpq]:
        """Plain fractions in each cell whose control points have mass, near the centre of that."""
        for column, mass in ((x, mass) for x, mass in outer.masses.items() if x.tail > 0):
            yield self.beyond(column.side)
            first = (m for x, m in outer.masses.items() if _is_start_of(x, column))
            if (total := sum(first, _NOTHING)) and column.tail == 1:
                yield numbers.near(column.x + column.side * mass / total, mass / total / 8)
        for group, cell in dict.fromkeys((x.group, x.cell) for x in outer.masses if x.cell):
            (start, end), width = cell, cell[1] - cell[0]
            own = {
                x.place: mass
                for x, mass in outer.masses.items()
                if x.group == group and not x.tail and start <= x.place <= end
            }
            centre = sum((x * m for x, m in own.items()), _NOTHING) / sum(own.values(), _NOTHING)
            yield from [centre] * (centre.q < 1000 or (turn == 0 and centre.q < 10**30))
            centre = min(max(centre, start + width / 4), end - width / 4)
            yield numbers.near(centre, width / 8)
            yield from () if self.program.orders else [numbers.between(start, end)]

    def _dips(self, outer: Solution, allowed: fmpq) -> Iterator[fmpq]:
        """Points at which the weights fail. Only a cubic is sure to lie within its control
        points."""
        if self.degree < 3:
            return
        program = self.program
        parts = [(outer.value, program.scale), (fmpq(-1), program.objective.top)]
        parts += ((-weight, row.form) for row, weight in outer.weights.items())
        for name, group in program.reader.groups.items():
            total: Form = {group.total: ONE}
            own = [
                (weight * self.number(coefficient), self.integrand(key.body))
                for weight, form in (*parts, (outer.constants[name], total))
                for key, coefficient in form.items()
                if isinstance(key, Mean) and key.law == name
            ]
            # For each knot that may be added, the points that tell whether it should be.
            trials = [
                (numbers.near((a + b) / 2, (b - a) / 8), [a + (b - a) * k / 16 for k in _PROBES])
                for a, b in pairwise(self.knots)
            ]
            for side in self.tails:
                reaches = (fmpq(4) ** k for k in range(-3, 4))
                trials.append((self.beyond(side), [self.beyond(side, x) for x in reaches]))
            for knot, points in trials:
                inside = (x for x in points if self.admits(Column(name, x)))
                if any(sum(w * (f(x) or 0) for w, f in own) < -allowed for x in inside):
                    yield knot


def _is_start_of(column: Column, tail: Column) -> bool:
    return (column.group, column.x) == (tail.group, tail.x) and not (column.cell or column.tail)


def _product(rows: Sequence[Sequence[fmpq]], columns: Sequence[Sequence[fmpq]]) -> list[list[fmpq]]:
    return (fmpq_mat(rows) * fmpq_mat(columns).transpose()).tolist()
