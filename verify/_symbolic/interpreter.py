"""The symbolic value of a term, and the truth of a statement, in a region."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import sympy as sp

from verify._core import build, terms
from verify._core.model import Mixture, Model, Table
from verify._core.poles import is_pole
from verify._core.terms import Statement, Term
from verify._core.tree import free, substitute
from verify._symbolic import arithmetic, calculus, quantifiers
from verify._symbolic.arithmetic import is_finite
from verify._symbolic.bridge import Expr, to_sympy
from verify._symbolic.effort import Stuck
from verify._symbolic.integrals import integral
from verify._symbolic.intervals import Curve
from verify._symbolic.laws import Measure, table_mean, table_rate
from verify._symbolic.normal import normal
from verify._symbolic.region import NOT_NEGATIVE, POSITIVE, RELATIONS, Region


@dataclass(frozen=True)
class Scope:
    """A model, a region, and a smooth value in that region for each name.

    `parameters` are the names that the model's own formulas may use.
    """

    model: Model
    parameters: tuple[str, ...]
    region: Region
    names: Mapping[str, Expr]

    @property
    def span(self) -> tuple[Expr, Expr]:
        return sp.Rational(self.model.span.lo), sp.Rational(self.model.span.hi)

    def within(self, region: Region, name: str, value: Expr) -> Self:
        return replace(self, region=region, names={**self.names, name: value})

    def curve(self, name: str, term: Term) -> Curve:
        return lambda region, at: self.within(region, name, at).value(term)

    def value(self, term: Term) -> Expr:
        """A smooth expression, an infinity, or `nan` for undefined."""
        region, value = self.region, self.value
        match term:
            case terms.Num() | terms.Pi() | terms.Infinity() | terms.Undefined():
                return to_sympy(term)
            case terms.Var(name):
                if name not in self.names:
                    raise Stuck("a parameter has no value yet")
                return self.names[name]
            case terms.Add(parts):
                return arithmetic.add(*map(value, parts))
            case terms.Mul(parts):
                return arithmetic.multiply(region, *map(value, parts))
            case terms.Div(top, bottom):
                return arithmetic.divide(region, value(top), value(bottom))
            case terms.Pow(base, exponent):
                return arithmetic.power(region, value(base), value(exponent))
            case terms.Call(function, argument):
                return arithmetic.call(region, function, value(argument))
            case terms.Min(left, right) | terms.Max(left, right):
                sides = value(left), value(right)
                return arithmetic.extreme(region, *sides, greatest=isinstance(term, terms.Max))
            case terms.If(test, then, otherwise):
                return value(then if self.truth(test) else otherwise)
            case terms.Cost(owner, l, t):
                return self._cost(owner, value(l), value(t))
            case terms.Apply(name, arguments):
                return self._apply(name, arguments)
            case terms.Rate(law, at):
                table = self.model.populations[law].law
                assert isinstance(table, Table)
                return table_rate(table, value(at))
        # What is left binds a variable. It is dear, so it is found once, as far out as it can be.
        seen = free(term).union(self.parameters)
        used = {name: self.names[name] for name in sorted(seen.intersection(self.names))}
        outer = replace(self, region=region.owner(used.values()), names=used)
        return outer.region.remember((term, *used.items()), partial(outer._bound, term))

    def _bound(self, term: Term) -> Expr:
        region, value = self.region, self.value
        match term:
            case terms.Mean():
                return self._mean(term)
            case terms.Integral(name, body, lower, upper):
                return integral(region, name, self.curve(name, body), value(lower), value(upper))
            case terms.Derivative(name, body, at, one_sided):
                span = self.span if one_sided else calculus.WHOLE_LINE
                return calculus.derivative(region, name, self.curve(name, body), value(at), span)
            case terms.Sup() | terms.Inf():
                return quantifiers.bound(self, term)
        raise AssertionError(term)

    def _cost(self, owner: str, l: Expr, t: Expr) -> Expr:
        region, (lo, hi) = self.region, self.span
        if (formula := self.model.costs[owner]) is None:
            raise Stuck("a cost is unknown")
        if not (is_finite(l) and is_finite(t)):
            return sp.nan
        if not all(region.holds(gap, NOT_NEGATIVE) for gap in (l - lo, hi - l, t - lo, hi - t)):
            return sp.nan
        if not region.holds(t - l, POSITIVE):
            return sp.S.Zero
        scope = replace(self, names={**self.names, "l": l, "t": t})
        if (found := scope.value(formula)) is not sp.nan:
            return found

        def tends_to_infinity(name: str, side: int) -> bool:
            curve, point = scope.curve(name, formula), scope.names[name]
            approach, near = calculus.beside(region, name, curve, point, side, self.span)
            return near is not sp.nan and approach.limit(near) is sp.oo

        ends = not region.holds(l - lo, POSITIVE), not region.holds(hi - t, POSITIVE)
        return sp.oo if is_pole(tends_to_infinity, *ends, Stuck) else sp.nan

    def _apply(self, name: str, arguments: tuple[Term, ...]) -> Expr:
        function = self.model.functions[name]
        if function.body is None or not all(is_finite(self.value(each)) for each in arguments):
            raise Stuck("a function is unknown there")
        given = dict(zip(function.arguments, arguments, strict=True))
        return self.value(substitute(function.body, given))

    def _mean(self, mean: terms.Mean) -> Expr:
        region, population = self.region, self.model.populations[mean.law]
        body = self.curve(mean.variable, mean.body)
        if isinstance(population.law, Table):
            return table_mean(region, population.law, body, positives=mean.positives)
        if not isinstance(population.law, Mixture):
            raise Stuck("a law is unknown")
        measure = Measure(region, partial(self.curve, "l"), self.model.span.ends)
        if mean.positives == population.of_positives:
            found = measure.mean(population.law, body)
        else:
            weight = population.rate if mean.positives else build.div(build.ONE, population.rate)
            weighted = build.mul(substitute(weight, {"l": terms.Var(mean.variable)}), mean.body)
            total = measure.mean(population.law, self.curve(mean.variable, weighted))
            mass = self.value(terms.Mean(mean.law, population.of_positives, "l", weight))
            if not is_finite(mass):
                raise Stuck("the population has infinite mass")
            if population.rate == build.L and measure.is_surely_a_law(population.law):
                region.learn_positive(mass, "it is the mean of a positive function")
            found = arithmetic.divide(region, total, mass)
        if found is sp.nan:
            # The undefined part may have no mass.
            raise Stuck("a mean may be undefined")
        return normal(found) if is_finite(found) else found

    def truth(self, statement: Statement) -> bool:
        truth = self.truth
        match statement:
            case terms.Truth(value):
                return value
            case terms.Compare(relation, left, right):
                gap = arithmetic.gap(self.value(left), self.value(right))
                return gap is not sp.nan and self.region.holds(gap, RELATIONS[relation])
            case terms.Defined(term):
                return self.value(term) is not sp.nan
            case terms.Not(inner):
                return not truth(inner)
            case terms.And(parts) | terms.Or(parts):
                found = (quantifiers.outcome(partial(truth, part)) for part in parts)
                return quantifiers.settled(found, decisive=isinstance(statement, terms.Or))
            case terms.Implies(premise, consequence):
                return truth(terms.Or((terms.Not(premise), consequence)))
            case terms.Iff(first, second):
                return truth(first) == truth(second)
            case terms.Forall() | terms.Exists():
                return quantifiers.decide(self, statement)
        raise Stuck("continuity is not decided inside a formula")
