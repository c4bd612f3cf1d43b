"""Means against a given law: integrals for its densities and sums for its atoms."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import sympy as sp

from verify._core.build import ONE, ZERO
from verify._core.model import Atom, Beta, Cdf, Density, Mixture, Normal, Shape, Table, Uniform
from verify._core.terms import Integral, Term
from verify._symbolic import arithmetic
from verify._symbolic.arithmetic import is_finite
from verify._symbolic.bridge import Expr
from verify._symbolic.calculus import end_value, junctions
from verify._symbolic.effort import Stuck
from verify._symbolic.euler import beta_function
from verify._symbolic.integrals import integral
from verify._symbolic.intervals import Curve, along
from verify._symbolic.region import NOT_NEGATIVE, POSITIVE, Region

# A formula with a case for each of more scores than this is no use to a reader.
_MOST_SCORES = 60
_UNIT = sp.S.Zero, sp.S.One


def table_mean(region: Region, table: Table, body: Curve, *, positives: bool) -> Expr:
    masses = table.positives if positives else table.weights
    if len(masses) > _MOST_SCORES or not sum(masses):
        raise Stuck("the table is too long")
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
        raise Stuck("a rate at a score that is not listed")
    index = table.scores.index(int(score))
    return sp.Rational(table.positives[index], table.weights[index])


@dataclass(frozen=True)
class Measure:
    """Means in a region. `formula` reads one of the law's terms as a function of `l`."""

    region: Region
    formula: Callable[[Term], Curve]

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
            not any(isinstance(shape, Density | Cdf) for _, shape in law.parts)
            and all(self.region.surely(weight, NOT_NEGATIVE) for weight in weights)
            and self.region.surely(sp.Add(*weights), POSITIVE)
        )

    def _constant(self, term: Term) -> Expr:
        if not is_finite(value := self.formula(term)(self.region, sp.nan)):
            raise Stuck("a law is not defined")
        return value

    def _require(self, expr: Expr, signs: frozenset[int]) -> None:
        if not self.region.holds(expr, signs):
            raise Stuck("a law is out of its range")

    def _of_shape(self, shape: Shape, body: Curve) -> Expr:
        match shape:
            case Atom(at):
                self._require(point := self._constant(at), POSITIVE)
                return body(self.region, point)
            case Uniform(first, last):
                lower, upper = self._constant(first), self._constant(last)
                self._require(lower, NOT_NEGATIVE)
                return self._scaled(integral(self.region, "l", body, lower, upper), upper - lower)
            case Beta(p, q):
                return self._beta(self._constant(p), self._constant(q), body)
            case Normal(centre, spread):
                return self._normal(self._constant(centre), self._constant(spread), body)
            case Density(formula):
                mass = self._constant(Integral("l", formula, ZERO, ONE))
                return self._scaled(self._weighted(self.formula(formula), body, *_UNIT), mass)
            case Cdf(formula):
                return self._stieltjes(self.formula(formula), body)

    def _scaled(self, total: Expr, mass: Expr) -> Expr:
        self._require(mass, POSITIVE)
        return arithmetic.divide(self.region, total, mass)

    def _weighted(self, density: Curve, body: Curve, lower: Expr, upper: Expr) -> Expr:
        def product(region: Region, l: Expr) -> Expr:
            weight = density(region, l)
            return weight if weight == 0 else arithmetic.multiply(region, weight, body(region, l))

        return integral(self.region, "l", product, lower, upper)

    def _beta(self, p: Expr, q: Expr, body: Curve) -> Expr:
        def density(region: Region, l: Expr) -> Expr:
            return arithmetic.power(region, l, p - 1) * arithmetic.power(region, 1 - l, q - 1)

        mass = beta_function(self.region, p, q)
        return self._scaled(self._weighted(density, body, *_UNIT), mass)

    def _normal(self, centre: Expr, spread: Expr, body: Curve) -> Expr:
        self._require(spread, POSITIVE)

        def density(_: Region, l: Expr) -> Expr:
            return sp.exp(-((l - centre) ** 2) / (2 * spread**2))

        first, last = (
            arithmetic.call(self.region, "erf", (end - centre) / (spread * sp.sqrt(2)))
            for end in _UNIT
        )
        mass = spread * sp.sqrt(sp.pi / 2) * (last - first)
        return self._scaled(self._weighted(density, body, *_UNIT), mass)

    def _stieltjes(self, cdf: Curve, body: Curve) -> Expr:
        region = self.region
        pieces = list(along(region, "l", cdf, *_UNIT, points=False))
        if not all(is_finite(piece.result) for piece in pieces):
            raise Stuck("a law is not defined")
        self._require(end_value(pieces[0], 1), frozenset([0]))
        parts = [
            arithmetic.multiply(region, after - before, body(region, point))
            for point, before, after in [
                *junctions(pieces),
                (sp.S.One, end_value(pieces[-1], -1), 1),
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
