"""The interpreter on algebraic numbers and functions, which works out each binder only once."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import inf
from typing import Self

from flint import fmpq, fmpq_poly

from verify._core import terms
from verify._core.model import Table
from verify._core.shapes.goals import as_function
from verify._core.terms import Statement, Term
from verify._core.tree import free
from verify._evaluate.exact import calculus, means, measures, quantifiers, ring, smoothness, splines
from verify._evaluate.exact.algebraic import Quantity, Real, enclosures, horner, plain
from verify._evaluate.exact.context import ExactContext
from verify._evaluate.exact.decomposition import Space
from verify._semantics.budget import Unsupported
from verify._semantics.interpreter import Curve, Quantified


class ExactInterpreter(ExactContext):
    def leaf(self, term: terms.Num | terms.Pi | terms.Var) -> Quantity:
        if isinstance(term, terms.Num):
            return ring.number(term)
        if isinstance(term, terms.Pi):
            raise Unsupported("it is not piecewise algebraic")
        if (name := term.name) in self.env:
            return self.env[name]
        if name in self.setting.varied:
            return self.setting.varied[name]
        return self.setting.remembered(term, lambda run: run.value(self.model.values[name]))

    def any_is(self, wanted: bool, statements: Iterable[Statement]) -> bool:
        """Unlike the others, this engine skips no part: enclosures then take the whole."""
        return wanted in map(self.truth, statements)

    def rate(self, table: Table, score: Real) -> Quantity:
        return measures.table_rate(self.space, table, self.model.span, score)

    def cached(self, term: terms.Binder) -> Quantity:
        """The value is kept as a number, or as a function of its one variable."""
        names, remembered = [x for x in free(term) if x in self.env], self.setting.remembered
        if self.setting.varied or len(names) > 1 or isinstance(term, terms.Derivative):
            return self.binder(term)
        if not names:
            return remembered(term, lambda run: run.binder(term))
        name, point = names[0], self.env[names[0]]
        if isinstance(point, float):
            return self.binder(term)
        if isinstance(point := plain(point), fmpq):
            key: Hashable = (as_function(term, name), int(point.p), int(point.q))
            return remembered(key, lambda run: run.bound(name, point).binder(term))
        found = profile(self, term, name)
        index, between = divmod(self.space.locate(point, found.knots, found.near), 2)
        if not between and found.points:
            return found.points[index]
        if not between:
            key, knot = (as_function(term, name), index), found.knots[index]
            return remembered(key, lambda run: run.bound(name, knot).binder(term))
        if 0 <= index - found.first < len(found.formulas):
            return found.at(self.space, index, point)
        return self.binder(term)

    def mean(self, term: terms.Mean) -> Quantity:
        return means.mean(self, term)

    def integrate(
        self, name: str, curve: Curve[Self, Quantity], lower: Quantity, upper: Quantity
    ) -> Quantity:
        space = self.space
        areas = [
            body if isinstance(body := cell.result, float) else calculus.integral(space, body, cell)
            for cell in space.cells(lower, upper, lambda x: curve(self, x))
        ]
        return calculus.total(areas)

    def one_sided(
        self, name: str, curve: Curve[Self, Quantity], point: Real, side: int
    ) -> Iterator[Quantity]:
        space = self.space
        cell = space.beside(point, side, lambda x: curve(self, x))
        yield calculus.limit(space, cell.result, cell, -side)
        if not isinstance(cell.result, float):
            yield calculus.limit(space, calculus.derivative(cell.result, space.slot), cell, -side)

    def derivative(self, term: terms.Derivative) -> Quantity:
        found = smoothness.inner_derivative(self, term)
        return super().derivative(term) if found is None else found

    def extremum(self, term: terms.Sup | terms.Inf) -> Quantity:
        cells = quantifiers.members(self, term.variable, term.condition)
        if isinstance(term, terms.Inf):
            return next((cell.lower for cell in cells), inf)
        last = deque(cells, maxlen=1)
        return last[0].upper if last else -inf

    def quantified(self, statement: Quantified) -> bool:
        if free(statement).isdisjoint(self.env) and not self.setting.varied:
            return self.setting.remembered(statement, lambda run: _decided(run, statement))
        return _decided(self, statement)

    def against_bound(self, statement: terms.Forall, variable: str) -> Statement | None:
        return quantifiers.against_bound(self, statement, variable)


def _decided(run: ExactContext, statement: Quantified) -> bool:
    if isinstance(statement, terms.Continuous):
        return smoothness.continuous(run, statement)
    if isinstance(statement, terms.Exists):
        return not quantifiers.holds(run, terms.Not(statement))
    return quantifiers.holds(run, statement)


@dataclass(frozen=True)
class Profile:
    """A term as a piecewise function of its one variable: break points, which include the finite
    ends of the span, a rational near each, and the formula after each knot from the `first`, which
    is -1 if the span has no lower end. A spline has the values at the knots too."""

    knots: Sequence[Real]
    near: Sequence[fmpq]
    formulas: Sequence[Quantity | fmpq_poly]
    points: Sequence[fmpq] = ()
    first: int = 0

    def at(self, space: Space, index: int, point: Real) -> Quantity:
        """The value at a point between a knot and the next."""
        if isinstance(formula := self.formulas[index - self.first], fmpq_poly):
            return horner(formula.coeffs(), point)
        return calculus.substitute(space, formula, ring.OUTERMOST, point)


def profile(asking: ExactContext, term: Term, variable: str) -> Profile:
    def compute(run: ExactContext) -> Profile:
        def formula(x: Real) -> Quantity:
            at = run.bound(variable, x)
            return at.binder(term) if isinstance(term, terms.Binder) else at.value(term)

        if spline := splines.spline_of(run, term, variable):
            return Profile(spline.knots, spline.knots, spline.polys, spline.points)
        cells = list(run.space.cells(*run.span, formula))
        ends = [cells[0].lower, *(cell.upper for cell in cells)]
        knots = [end for end in ends if not isinstance(end, float)]
        near = [next(enclosures(knot, run.space.point))[0] for knot in knots]
        return Profile(knots, near, [c.result for c in cells], first=-isinstance(ends[0], float))

    return asking.setting.remembered((Profile, as_function(term, variable)), compute)
