"""Solve a program at given values of its scalars, from outside and from inside.

A person at l has a vector of moments, and these vectors trace a curve. Between two knots the curve
lies in the hull of its four Bézier control points, so a program that may put mass on those gives a
bound, and weights that hold for every l. One that stays on the curve gives a law. Knots are added
until the two agree, which they do exactly if the extreme law's atoms are plain fractions.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from flint import fmpq, fmpq_mat

from verify._bound import numbers, simplex
from verify._bound.forms import Form, Ratio
from verify._bound.integrands import Integrand, rounded
from verify._bound.orders import Order
from verify._bound.program import Program, Row
from verify._core.build import ONE, ZERO, neg
from verify._core.laws import Atom, Shape, Uniform
from verify._core.terms import Compare, Mean, Term
from verify._core.tree import substitute
from verify._core.unfolding import unfolded
from verify._prove.kernel.notation import Curve
from verify._semantics.budget import Unsupported

_NOTHING = fmpq(0)
_STEEP = 10**12
_MOST_ROUNDS, _MOST_KNOTS, _MOST_KNOTS_OF_ORDERS = 30, 120, 26
# Boole's rule, which is exact up to the fifth degree.
_QUADRATURE = tuple((fmpq(k, 4), fmpq(w, 90)) for k, w in enumerate((7, 32, 12, 32, 7)))


@dataclass(frozen=True)
class Column:
    """Where a group may have mass: at `x`, just to one `side` of it, or with `width` spread evenly
    from it. With a `cell`, it is the control point that lies on that side of x."""

    group: str
    x: fmpq
    side: int = 0
    cell: tuple[fmpq, fmpq] | None = None
    width: fmpq = _NOTHING

    @property
    def place(self) -> fmpq:
        return self.x + self.side * (self.cell[1] - self.cell[0]) / 3 if self.cell else self.x

    @property
    def shape(self) -> Shape:
        ends = numbers.term(self.x), numbers.term(self.x + self.width)
        return Uniform(*ends) if self.width else Atom(ends[0])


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
        self.means = [*dict.fromkeys([*totals, *_moments(forms)])]
        found = (x for each in self.means for x in self.integrand(each.body).breaks())
        self.breaks = sorted({_NOTHING, fmpq(1), *found})
        self.knots = self.breaks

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

    def refined(self, digits: int) -> tuple[Solution, Solution]:
        """The solutions from outside and on the curve, once they agree to so many digits."""
        has_orders = bool(self.program.orders or self.program.universals)
        for turn in range(_MOST_ROUNDS):
            rows, columns = self.rows(self.knots, self.degree), self.columns()
            inner = outer = self.solved(columns, rows)
            if any(each.cell for each in outer.masses):
                inner = self.solved([each for each in columns if not each.cell], rows)
            allowed = numbers.tiny(min(digits, 8) if has_orders else digits)
            is_close = inner.is_optimal and outer.value - inner.value <= allowed
            if not outer.is_optimal:
                break
            new = set(self._dips(outer, allowed) if is_close else self._splits(outer, turn))
            most = _MOST_KNOTS_OF_ORDERS if has_orders else _MOST_KNOTS
            if new <= set(self.knots) or len(self.knots) > most or turn == _MOST_ROUNDS - 1:
                break
            self.knots = sorted({*self.knots, *new})
        return outer, inner

    def columns(self) -> list[Column]:
        places = [(x, 0, None) for x in self.knots[1:]]
        for cell in pairwise(self.knots):
            for x, side in zip(cell, (1, -1), strict=True):
                has_side = x in self.breaks or self.program.orders or self.program.universals
                places += [(x, side, None)] if has_side else []
        controls = [
            (x, s, c) for c in pairwise(self.knots) for x, s in zip(c, (1, -1), strict=True)
        ]
        groups = self.program.reader.groups
        everywhere = [*places, *(controls if self.degree > 1 else ())]
        return [Column(group, *place) for place in everywhere for group in groups]

    def rows(self, knots: Sequence[fmpq], degree: int) -> list[Row]:
        program = self.program
        middles = [numbers.between(*cell) for cell in pairwise(knots)] if degree else []
        rows = [*program.rows, *program.instances([*knots, *middles], self.values)]
        for index, order in enumerate(program.orders):
            basis = list(order.basis(program.reader.x, knots, degree))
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
        found = 1
        for start, end in pairwise(self.breaks):
            points = [start + (end - start) * k / 7 for k in (1, 2, 3, 4)]
            for mean in self.means:
                a, b, c, d = (self.integrand(mean.body)(x) or _NOTHING for x in points)
                found = max(found, 3 if a - 3 * b + 3 * c - d else 2 if a - 2 * b + c else 1)
        return found

    def solved(self, columns: Sequence[Column], rows: Sequence[Row]) -> Solution:
        program, groups = self.program, self.program.reader.groups
        totals: list[Form] = [{each.total: ONE, None: neg(ONE)} for each in groups.values()]
        forms = [program.objective.top, program.scale, *totals, *(each.form for each in rows)]
        means = _moments(forms)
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
        entries = _entries(column, [*own.values()])
        if entries is None:
            return None
        found = dict(zip(own, entries, strict=True))
        return [found.get(each, _NOTHING) for each in means]

    def _splits(self, outer: Solution, turn: int) -> Iterator[fmpq]:
        """Plain fractions in each cell whose control points have mass, near the centre of that."""
        for group, cell in dict.fromkeys((x.group, x.cell) for x in outer.masses if x.cell):
            (start, end), width = cell, cell[1] - cell[0]
            own = {
                x.place: mass
                for x, mass in outer.masses.items()
                if x.group == group and start <= x.place <= end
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
            for start, end in pairwise(self.knots):
                points = (start + (end - start) * k / 16 for k in (1, 4, 8, 12, 15))
                if any(sum(w * (f(x) or 0) for w, f in own) < -allowed for x in points):
                    yield numbers.near((start + end) / 2, (end - start) / 8)


def _moments(forms: Sequence[Form]) -> list[Mean]:
    return [*dict.fromkeys(key for form in forms for key in form if isinstance(key, Mean))]


def _product(rows: Sequence[Sequence[fmpq]], columns: Sequence[Sequence[fmpq]]) -> list[list[fmpq]]:
    return (fmpq_mat(rows) * fmpq_mat(columns).transpose()).tolist()


def _entries(column: Column, functions: Sequence[Integrand]) -> list[fmpq] | None:
    if not column.side:
        rule = _QUADRATURE if column.width else ((_NOTHING, fmpq(1)),)
        table = [[f(column.x + at * column.width) for at, _ in rule] for f in functions]
        if any(each is None for line in table for each in line):
            return None
        sums = (sum(w * (x or 0) for (_, w), x in zip(rule, line, strict=True)) for line in table)
        return [rounded(x) if x.q > 10**150 else x for x in map(fmpq, sums)]
    limits = [each for f in functions if (each := f.limit(column.x, column.side))]
    if len(limits) < len(functions):
        return None
    step = column.place - column.x
    if column.cell and (steepest := max(abs(slope) for _, slope in limits)) > _STEEP:
        # The tangent is upright, so go along it as far as that integrand moves in the whole cell.
        index = [abs(slope) for _, slope in limits].index(steepest)
        other = functions[index].limit(column.x + 3 * step, -column.side) or limits[index]
        step = column.side * abs(other[0] - limits[index][0]) / steepest
        return [numbers.near(x + step * slope, numbers.tiny(30)) for x, slope in limits]
    return [x + step * slope for x, slope in limits]
