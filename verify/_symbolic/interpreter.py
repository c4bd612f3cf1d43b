"""The symbolic value of a term, and the truth of a statement, in a region."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import sympy as sp

from verify._core import build, terms
from verify._core.claim import Claim
from verify._core.model import Mixture, Model, Table
from verify._core.poles import is_pole
from verify._core.terms import Compare, Exists, Forall, Inf, Statement, Sup, Term, Var
from verify._core.tree import free, substitute, thresholds_in
from verify._semantics.budget import Unsupported, outcome, settled
from verify._symbolic import arithmetic, intervals
from verify._symbolic.arithmetic import is_finite
from verify._symbolic.bridge import Expr, symbol, to_sympy
from verify._symbolic.domain import Domain
from verify._symbolic.integrals import integral
from verify._symbolic.intervals import Curve, along
from verify._symbolic.laws import Measure, table_mean, table_rate
from verify._symbolic.normal import normal
from verify._symbolic.region import NOT_NEGATIVE, OBSTACLES, POSITIVE, RELATIONS, Effort, Region


@dataclass(frozen=True)
class SymbolicInterpreter:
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
                    raise Unsupported("a parameter has no value yet")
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
                span = self.span if one_sided else intervals.WHOLE_LINE
                return intervals.derivative(region, name, self.curve(name, body), value(at), span)
            case terms.Sup() | terms.Inf():
                return bound(self, term)
        raise AssertionError(term)

    def _cost(self, owner: str, l: Expr, t: Expr) -> Expr:
        region, (lo, hi) = self.region, self.span
        if (formula := self.model.costs[owner]) is None:
            raise Unsupported("a cost is unknown")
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
            approach, near = intervals.beside(region, name, curve, point, side, self.span)
            return near is not sp.nan and approach.limit(near) is sp.oo

        ends = not region.holds(l - lo, POSITIVE), not region.holds(hi - t, POSITIVE)
        return sp.oo if is_pole(tends_to_infinity, *ends, Unsupported) else sp.nan

    def _apply(self, name: str, arguments: tuple[Term, ...]) -> Expr:
        function = self.model.functions[name]
        if function.body is None or not all(is_finite(self.value(each)) for each in arguments):
            raise Unsupported("a function is unknown there")
        given = dict(zip(function.arguments, arguments, strict=True))
        return self.value(substitute(function.body, given))

    def _mean(self, mean: terms.Mean) -> Expr:
        region, population = self.region, self.model.populations[mean.law]
        body = self.curve(mean.variable, mean.body)
        if isinstance(population.law, Table):
            return table_mean(region, population.law, body, positives=mean.positives)
        if not isinstance(population.law, Mixture):
            raise Unsupported("a law is unknown")
        measure = Measure(region, partial(self.curve, "l"), self.model.span.ends)
        if mean.positives == population.of_positives:
            found = measure.mean(population.law, body)
        else:
            weight = population.rate if mean.positives else build.div(build.ONE, population.rate)
            weighted = build.mul(substitute(weight, {"l": terms.Var(mean.variable)}), mean.body)
            total = measure.mean(population.law, self.curve(mean.variable, weighted))
            mass = self.value(terms.Mean(mean.law, population.of_positives, "l", weight))
            if not is_finite(mass):
                raise Unsupported("the population has infinite mass")
            if population.rate == build.L and measure.is_surely_a_law(population.law):
                region.learn_positive(mass, "it is the mean of a positive function")
            found = arithmetic.divide(region, total, mass)
        if found is sp.nan:
            # The undefined part may have no mass.
            raise Unsupported("a mean may be undefined")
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
                found = (outcome(partial(truth, part)) for part in parts)
                return settled(found, decisive=isinstance(statement, terms.Or))
            case terms.Implies(premise, consequence):
                return truth(terms.Or((terms.Not(premise), consequence)))
            case terms.Iff(first, second):
                return truth(first) == truth(second)
            case terms.Forall() | terms.Exists():
                return decide(self, statement)
        raise Unsupported("continuity is not decided inside a formula")


def decide(scope: SymbolicInterpreter, statement: Forall | Exists) -> bool:
    """By the first variable. Each limit is tested as soon as all its variables have values."""
    (name, *rest), decisive = statement.variables, isinstance(statement, Exists)
    limits = build.conjuncts(statement.range)
    now = build.all_of(limit for limit in limits if free(limit).isdisjoint(rest))
    later = build.all_of(limit for limit in limits if not free(limit).isdisjoint(rest))
    body = type(statement)(tuple(rest), later, statement.body) if rest else statement.body

    def test(region: Region, x: Expr) -> bool:
        inner = scope.within(region, name, x)
        if not inner.truth(now):
            return not decisive
        try:
            return inner.truth(body)
        except Unsupported:
            if region is not scope.region and _somewhere(inner, body, decisive):
                return decisive
            raise

    pieces = along(scope.region, name, lambda region, x: outcome(partial(test, region, x)))
    return settled((piece.result for piece in pieces), decisive=decisive)


def _somewhere(scope: SymbolicInterpreter, statement: Statement, wanted: bool) -> bool:
    """Whether a comparison has this truth on part of the interval, past a root with no formula."""
    if not isinstance(statement, Compare):
        return False
    gap = arithmetic.gap(scope.value(statement.left), scope.value(statement.right))
    known = scope.region.knowledge(gap)
    taken = (0, *known.changes) if known.changes and known.along is scope.region else ()
    return any((sign in RELATIONS[statement.relation]) == wanted for sign in taken)


def bound(scope: SymbolicInterpreter, term: Sup | Inf) -> Expr:
    def test(region: Region, x: Expr) -> bool:
        return scope.within(region, term.variable, x).truth(term.condition)

    upper = isinstance(term, Sup)
    for piece in along(scope.region, term.variable, test, backwards=upper):
        if piece.result:
            return piece.upper if upper else piece.lower
    return -sp.oo if upper else sp.oo


def variables_of(term: Term, claim: Claim) -> tuple[str, ...]:
    """The open parameters and then the term's own free variables, with `t` last."""
    own = sorted(free(term).difference(claim.parameters), key=lambda name: (name == "t", name))
    return (*claim.open_parameters, *own)


def limits_of(term: Term, claim: Claim) -> Statement:
    """The parameters are in their ranges. `l`, `t` and any other threshold are in the span."""
    spans = (claim.model.span.holds(Var(x)) for x in thresholds_in(term, claim.parameters))
    return build.all_of([substitute(claim.ranges, claim.model.values), *spans])


def scope_on(domain: Domain, claim: Claim) -> SymbolicInterpreter:
    names = {x.name: value for x, value in domain.values.items()}
    bare = SymbolicInterpreter(claim.model, (), domain, {})
    fixed = {name: bare.value(term) for name, term in claim.model.values.items()}
    return SymbolicInterpreter(claim.model, claim.parameters, domain, names | fixed)


def domain_of(variables: Sequence[str], limits: Statement, claim: Claim, effort: Effort) -> Domain:
    """It holds every point that meets the limits, and more if one is not a plain comparison."""
    domain = Domain.of([symbol(name) for name in variables], effort)
    for limit in build.conjuncts(limits):
        with suppress(*OBSTACLES):
            if isinstance(limit, Compare):
                scope = scope_on(domain, claim)
                gap = arithmetic.gap(scope.value(limit.left), scope.value(limit.right))
                if arithmetic.is_finite(gap) and gap.free_symbols:
                    domain = domain.where(gap, RELATIONS[limit.relation])
    return domain
