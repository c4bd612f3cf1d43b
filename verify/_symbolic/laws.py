"""Means against a given law: integrals for its densities and sums for its atoms."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import assert_never

import sympy as sp

from verify._core.build import ONE, UNDEFINED, choose
from verify._core.laws import (
    Atom,
    Cdf,
    Ends,
    Parametric,
    Shape,
    WithDensity,
)
from verify._core.model import Mixture, Table
from verify._core.terms import Term
from verify._semantics.budget import Unsupported
from verify._symbolic import arithmetic
from verify._symbolic.arithmetic import is_finite
from verify._symbolic.bridge import Expr
from verify._symbolic.integrals import integral
from verify._symbolic.intervals import Curve, along, end_value, junctions
from verify._symbolic.region import NOT_NEGATIVE, POSITIVE, Region

# A formula with a case for each of more scores than this is no use to a reader.
_MOST_SCORES = 60


def table_mean(region: Region, table: Table, body: Curve, *, positives: bool) -> Expr:
    masses = table.positives if positives else table.weights
    if len(masses) > _MOST_SCORES or not sum(masses):
        raise Unsupported("the table is too long")
    return arithmetic.add(
        *(
            sp.Rational(mass, sum(masses)) * body(region, sp.Rational(score, table.scale))
            for score, mass in zip(table.scores, masses, strict=True)
            if mass
        )
    )


def table_rate(table: Table, at: Expr) -> Expr:
    score = Fraction(at.p, at.q) * table.scale if at.is_Rational else None
    if score is None or score not in table.scores:
        raise Unsupported("a rate at a score that is not listed")
    index = table.scores.index(int(score))
    return sp.Rational(table.positives[index], table.weights[index])


@dataclass(frozen=True)
class Measure:
    """Means in a region. `formula` reads one of the law's terms as a function of `l`."""

    region: Region
    formula: Callable[[Term], Curve]
    span: Ends

    def mean(self, law: Mixture, body: Curve) -> Expr:
        parts = (
            arithmetic.multiply(self.region, weight, self._of_shape(shape, body))
            for term, shape in law.parts
            if (weight := self._constant(term)) != 0
        )
        return arithmetic.add(*parts)

    def is_surely_a_law(self, law: Mixture) -> bool:
        """Whether, if its means exist at all, that of a positive function is positive."""
        weights = [self._constant(weight) for weight, _ in law.parts]
        return (
            all(isinstance(shape, Atom | Parametric) for _, shape in law.parts)
            and all(self.region.surely(weight, NOT_NEGATIVE) for weight in weights)
            and self.region.surely(sp.Add(*weights), POSITIVE)
        )

    def _constant(self, term: Term) -> Expr:
        if not is_finite(value := self.formula(term)(self.region, sp.nan)):
            raise Unsupported("a law is not defined")
        return value

    def _require(self, expr: Expr, signs: frozenset[int]) -> None:
        if not self.region.holds(expr, signs):
            raise Unsupported("a law is out of its range")

    def _of_shape(self, shape: Shape, body: Curve) -> Expr:
        span = self.span
        if isinstance(shape, Atom | Parametric):
            self._constant(choose(shape.condition(span), ONE, UNDEFINED))
        match shape:
            case Atom(at):
                return body(self.region, self._constant(at))
            case Cdf(formula):
                return self._stieltjes(self.formula(formula), body)
            case WithDensity():
                self._require(mass := self._constant(shape.mass(span)), POSITIVE)
                ends = map(self._constant, shape.support(span))
                total = self._weighted(self.formula(shape.density(span)), body, *ends)
                return arithmetic.divide(self.region, total, mass)
        assert_never(shape)

    def _weighted(self, density: Curve, body: Curve, lower: Expr, upper: Expr) -> Expr:
        def product(region: Region, l: Expr) -> Expr:
            weight = density(region, l)
            return weight if weight == 0 else arithmetic.multiply(region, weight, body(region, l))

        return integral(self.region, "l", product, lower, upper)

    def _stieltjes(self, cdf: Curve, body: Curve) -> Expr:
        region, (lo, hi) = self.region, map(self._constant, self.span)
        pieces = list(along(region, "l", cdf, lo, hi, points=False))
        if not all(is_finite(piece.result) for piece in pieces):
            raise Unsupported("a law is not defined")
        self._require(end_value(pieces[0], 1), frozenset([0]))
        parts = [
            arithmetic.multiply(region, after - before, body(region, point))
            for point, before, after in [
                *junctions(pieces),
                (hi, end_value(pieces[-1], -1), 1),
            ]
            if not region.surely(after - before, frozenset([0]))
        ]
        for piece in pieces:
            assert piece.region is not None
            density = _curve(piece.result.diff(piece.region.x), piece.region.x)
            parts.append(self._weighted(density, body, piece.lower, piece.upper))
        return arithmetic.add(*parts)


def _curve(expr: Expr, x: Expr) -> Curve:
    return lambda _, at: expr.xreplace({x: at})
