"""The interpreter on forms: a term's one formula, or a statement's one truth value, on a cell."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from math import ceil, inf, nan
from typing import Self

from verify._core import terms
from verify._core.errors import InputError
from verify._core.laws import WithDensity
from verify._core.model import Population, Span, Table
from verify._core.terms import Term
from verify._core.tree import free
from verify._evaluate.balls import nesting, quantifiers, smoothness, tables
from verify._evaluate.balls.budget import spend
from verify._evaluate.balls.calculus import differentiate
from verify._evaluate.balls.context import BallContext
from verify._evaluate.balls.forms import ONE, PI, Form, Quantity
from verify._evaluate.balls.integrals import Range, definite, is_analytic
from verify._semantics.budget import Unsupported
from verify._semantics.interpreter import Curve, Quantified


class BallInterpreter(BallContext):
    def leaf(self, term: terms.Num | terms.Pi | terms.Var) -> Form:
        if isinstance(term, terms.Var):
            return self.variables.get(term.name) or self.parameters[term.name]
        return Form.number(term.value) if isinstance(term, terms.Num) else PI

    def applied(self, term: terms.Apply, arguments: Sequence[Quantity]) -> Quantity:
        if not all(map(self.is_finite, arguments)):
            raise Unsupported("a function is taken at infinity")
        return super().applied(term, arguments)

    def rate(self, table: Table, score: Form) -> Quantity:
        def against(listed: int) -> int:
            return self.sign(Form.number(Fraction(listed, table.scale)) - score)

        if (number := score.rational) is None:
            index = bisect_left(table.scores, 0, key=against)
        else:
            index = bisect_left(table.scores, ceil(number * table.scale))
        if index == len(table.scores) or against(table.scores[index]):
            return nan
        return Form.number(Fraction(table.positives[index], table.weights[index]))

    def cached(self, term: terms.Binder) -> Quantity:
        def compute(at: Self) -> Quantity:
            spend()
            return at.binder(term)

        return self.remembered(term, sorted(free(term)), compute)

    def cost_formula(self, formula: Term) -> Quantity:
        return self.remembered((terms.Cost, formula), ("l", "t"), lambda at: at.value(formula))

    def integrate(
        self, name: str, curve: Curve[Self, Quantity], lower: Quantity, upper: Quantity
    ) -> Quantity:
        spans = (self.model.span, *map(self.model.span_of, self.model.traits))
        tails = not all(span.is_bounded for span in spans) or not self.is_finite(upper)
        tails = tails or not self.is_finite(lower)
        pieces: list[tuple[Range, Quantity]] = []
        for cell, body in self.sweep(lower, upper, curve):
            over = Range(cell.symbol, cell.lower, cell.upper, self.sign, tails)
            # An inner mean is cut at 0 too, which may leave one formula on both sides of a cut.
            is_same = tails and pieces and (pieces[-1][0].x, pieces[-1][1]) == (over.x, body)
            if is_same and isinstance(body, Form) and is_analytic(body, over.x):
                over = replace(over, lower=pieces.pop()[0].lower)
            pieces.append((over, body))
        areas = [definite(body, over) if isinstance(body, Form) else body for over, body in pieces]
        return self.add(areas)

    def one_sided(
        self, name: str, curve: Curve[Self, Quantity], point: Form, side: int
    ) -> Iterator[Quantity]:
        return smoothness.one_sided(self, curve, point, side)

    def derivative(self, term: terms.Derivative) -> Quantity:
        found = smoothness.inner_derivative(self, term)
        return super().derivative(term) if found is None else found

    def extremum(self, term: terms.Sup | terms.Inf) -> Quantity:
        return quantifiers.extremum(self, term)

    def quantified(self, statement: Quantified) -> bool:
        if isinstance(statement, terms.Continuous):
            return smoothness.is_continuous(self, statement)
        if isinstance(statement, terms.Exists):
            return not self._has_no_counterexample(terms.Not(statement))
        return self._has_no_counterexample(statement)

    def _has_no_counterexample(self, statement: terms.Statement) -> bool:
        def compute(at: Self) -> bool:
            return quantifiers.counterexample(at, statement) is None

        return self.remembered(statement, sorted(free(statement)), compute)

    def mean(self, term: terms.Mean) -> Quantity:
        found, traits = super().mean(term), self.model.traits
        is_nested = traits and term.law not in traits
        if is_nested and isinstance(found, Form) and nesting.is_double(found):
            for other in nesting.reordered(self, term):
                with suppress(Unsupported):
                    again = super().mean(other)
                    if isinstance(again, Form) and not nesting.is_double(again):
                        return again
        return found

    def table_mean(self, term: terms.Mean, table: Table) -> Quantity:
        return tables.mean(self, term, table)

    def check_reweighting(self, population: Population, mass: Quantity) -> None:
        if mass == inf:
            raise InputError(
                "no population has these positives: their law divided by the outcome rate has "
                "infinite mass, so only E_pos and what is built on it can be computed"
            )

    def mass(self, shape: WithDensity, span: Span) -> Quantity:
        return self.remembered((shape, span), (), lambda at: BallContext.mass(at, shape, span))

    def stieltjes(self, cdf: Term, span: Span, body: Curve[Self, Quantity]) -> Quantity:
        def density(at: Self, l: Form) -> Form:
            return differentiate(at.formula(l=l).real(cdf), at.cell.symbol)

        lo, hi = map(self.value, span.ends)
        atoms = self.remembered((_jumps, cdf, span), (), lambda at: _jumps(at, cdf, lo, hi))
        parts = [self.multiply([mass, body(self, point)]) for point, mass in atoms]
        return self.add([*parts, self.against(density, body, lo, hi)])


def _jumps(
    scope: BallContext, formula: Term, lo: Quantity, hi: Quantity
) -> list[tuple[Form, Form]]:
    """Where a distribution function jumps, and by how much. It ends at 1."""
    pieces = list(scope.sweep(lo, hi, lambda at, l: at.formula(l=l).real(formula)))
    after = [*(scope.approach(cell, 1).limit(form) for cell, form in pieces[1:]), ONE]
    jumps: list[tuple[Form, Form]] = []
    for (cell, form), right in zip(pieces, after, strict=True):
        if cell.upper:
            left = scope.approach(cell, -1).limit(form)
            if not (isinstance(left, Form) and isinstance(right, Form)):
                raise Unsupported("a distribution function is unbounded")
            if scope.sign(right - left):
                jumps.append((cell.upper, right - left))
    return jumps
