"""The interpreter on sympy's expressions: closed forms and truth values in a region."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Self

import sympy as sp

from verify._core import build, terms
from verify._core.claim import Claim
from verify._core.laws import Atom, Parametric, Shape, WithDensity
from verify._core.model import Mixture, Model, Population, Span, Table
from verify._core.shapes.optima import Optimum, optimum
from verify._core.terms import Compare, Exists, Forall, Inf, Statement, Sup, Term, Var
from verify._core.tree import free, substitute, thresholds_in
from verify._semantics.budget import Unsupported, outcome, settled
from verify._semantics.interpreter import Curve, IntegratingInterpreter, Quantified
from verify._symbolic import arithmetic, intervals
from verify._symbolic.arithmetic import SymbolicArithmetic, is_finite
from verify._symbolic.bridge import Expr, symbol, to_sympy
from verify._symbolic.domain import Domain
from verify._symbolic.facts import ANY, NOT_NEGATIVE, NOT_ZERO, POSITIVE, RELATIONS, ZERO
from verify._symbolic.integrals import integral
from verify._symbolic.intervals import Between, along
from verify._symbolic.limits import Approach
from verify._symbolic.normal import normal
from verify._symbolic.optima import maximum
from verify._symbolic.region import OBSTACLES, Effort, Region

# A formula with a case for each of more scores than this is no use to a reader.
_MOST_SCORES = 60


@dataclass(frozen=True)
class SymbolicInterpreter(SymbolicArithmetic, IntegratingInterpreter[Expr]):
    """A model, a region, and a smooth value in that region for each name.

    `parameters` are the names that the model's own formulas may use.
    """

    model: Model
    parameters: tuple[str, ...]
    names: Mapping[str, Expr]

    @property
    def span(self) -> tuple[Expr, Expr]:
        lo, hi = map(to_sympy, self.model.span.ends)
        return lo, hi

    def within(self, region: Region, name: str, value: Expr) -> Self:
        return replace(self, region=region, names={**self.names, name: value})

    def bound(self, name: str, value: Expr) -> Self:
        return self.within(self.region, name, value)

    def formula(self, /, **variables: Expr) -> Self:
        return replace(self, names={**self.names, **variables})

    def leaf(self, term: terms.Num | terms.Pi | Var) -> Expr:
        if isinstance(term, Var) and term.name not in self.names:
            raise Unsupported("a parameter has no value yet")
        return to_sympy(term, self.names)

    def applied(self, term: terms.Apply, arguments: Sequence[Expr]) -> Expr:
        """The arguments are written into the body, where their names can hide no parameter."""
        if not all(map(is_finite, arguments)):
            raise Unsupported("a function is taken at infinity")
        return self.value(self.model.functions[term.name].at(term.arguments))

    def rate(self, table: Table, score: Expr) -> Expr:
        scaled = Fraction(score.p, score.q) * table.scale if score.is_Rational else None
        if scaled is None or scaled not in table.scores:
            raise Unsupported("a rate at a score that is not listed")
        index = table.scores.index(int(scaled))
        return sp.Rational(table.positives[index], table.weights[index])

    def cached(self, term: terms.Binder) -> Expr:
        """The value is found in the outermost region that has its variables."""
        seen = free(term).union(self.parameters)
        used = {name: self.names[name] for name in sorted(seen.intersection(self.names))}
        outer = replace(self, region=self.region.owner(used.values()), names=used)
        return outer.region.remember((term, *used.items()), partial(outer.binder, term))

    def _on_regions(self, curve: Curve[Self, Expr]) -> intervals.RegionCurve:
        return lambda region, x: curve(replace(self, region=region), x)

    def integrate(self, name: str, curve: Curve[Self, Expr], lower: Expr, upper: Expr) -> Expr:
        return integral(self.region, name, self._on_regions(curve), lower, upper)

    def one_sided(
        self, name: str, curve: Curve[Self, Expr], point: Expr, side: int
    ) -> Iterator[Expr]:
        region, end = self.region, self.span[side > 0]
        approach = Approach(region, intervals.new_variable(region, name), point, side)
        # Stopping at the end of the span only helps to find signs.
        is_ahead = is_finite(end) and region.surely(side * (end - point), POSITIVE)
        reach = end if is_ahead else side * sp.oo
        formula = self._on_regions(curve)(intervals.Beside(approach, reach), approach.x)
        yield approach.limit(formula)
        yield approach.limit(formula.diff(approach.x))

    def extremum(self, term: Sup | Inf) -> Expr:
        if shape := optimum(term):
            with suppress(Unsupported):
                return self._optimum(shape)

        def test(region: Region, x: Expr) -> bool:
            return self.within(region, term.variable, x).truth(term.condition)

        upper = isinstance(term, Sup)
        for piece in along(self.region, term.variable, test, backwards=upper):
            if piece.result:
                return piece.upper if upper else piece.lower
        return -sp.oo if upper else sp.oo

    def _optimum(self, shape: Optimum) -> Expr:
        def curve(region: Region, x: Expr) -> Expr:
            inner = self.within(region, shape.variable, x)
            return (
                shape.direction * inner.value(shape.objective)
                if inner.truth(shape.limits)
                else sp.nan
            )

        height, place = maximum(self.region, shape.variable, curve)
        return place if shape.place else shape.direction * height

    def quantified(self, statement: Quantified) -> bool:
        if isinstance(statement, terms.Continuous):
            raise Unsupported("continuity is not decided inside a formula")
        return self._swept(statement)

    @property
    def plain(self) -> SymbolicInterpreter:
        """The same scope, for work that the reader of a proof needn't see."""
        return self

    def trial(self, statement: Statement, wanted: bool) -> bool:
        """Whether the statement has this truth value. If not, a proof needn't mention it."""
        return self.truth(statement) == wanted

    def settle(self, outcomes: Iterable[bool | Unsupported], *, decisive: bool) -> bool:
        """As `settled`. If one outcome is decisive, a proof needn't mention those before it."""
        return settled(outcomes, decisive=decisive)

    def _swept(self, statement: Forall | Exists) -> bool:
        """Cut the first variable's line until the statement is settled on each piece. Each limit is
        tested as soon as all its variables have values."""
        (name, *rest), is_exists = statement.variables, isinstance(statement, Exists)
        limits = build.conjuncts(statement.range)
        now = build.all_of(limit for limit in limits if free(limit).isdisjoint(rest))
        later = build.all_of(limit for limit in limits if not free(limit).isdisjoint(rest))
        body = type(statement)(tuple(rest), later, statement.body) if rest else statement.body

        def test(region: Region, x: Expr) -> bool:
            inner = self.within(region, name, x)
            if not inner.plain.truth(now):
                return not is_exists
            try:
                return inner.truth(body)
            except Unsupported:
                if region is not self.region and inner.somewhere(name, body, is_exists):
                    return is_exists
                raise

        pieces = along(self.region, name, lambda region, x: outcome(partial(test, region, x)))
        return self.settle((piece.result for piece in pieces), decisive=is_exists)

    def somewhere(self, name: str, statement: Statement, wanted: bool) -> bool:
        """Whether the statement has this truth value on a part of the innermost interval that has
        no formula: near an end, or at or past a root."""
        interval = self.region
        assert isinstance(interval, Between)
        if isinstance(statement, Compare) and any(
            (sign in RELATIONS[statement.relation]) == wanted
            for sign in self.signs_taken(statement)
        ):
            return True
        for beside in interval.ends() if wanted else ():
            with suppress(Unsupported):
                if self.within(beside, name, beside.x).trial(statement, wanted):
                    return True
        return False

    def signs_taken(self, statement: Compare) -> set[int]:
        """Signs that the right side less the left has somewhere in the innermost interval. It is
        continuous there, so between opposite signs it has a zero."""
        interval = self.region
        assert isinstance(interval, Between)
        gap = arithmetic.gap(self.value(statement.left), self.value(statement.right))
        if not is_finite(gap):
            return set()
        known = interval.knowledge(gap)
        if known.changes and known.along is interval:
            return set(ANY)
        taken = {sign for end in interval.ends() if (sign := end.knowledge(gap).sign) is not None}
        return taken | ZERO if taken >= NOT_ZERO else taken

    def mean(self, term: terms.Mean) -> Expr:
        found = super().mean(term)
        if isinstance(self.model.populations[term.law].law, Table):
            return found
        if found is sp.nan:
            # The undefined part may have no mass.
            raise Unsupported("a mean may be undefined")
        return normal(found) if is_finite(found) else found

    def table_mean(self, term: terms.Mean, table: Table) -> Expr:
        masses = table.positives if term.positives else table.weights
        if len(masses) > _MOST_SCORES or not sum(masses):
            raise Unsupported("the table is too long")
        body = self.curve(term.variable, term.body)
        parts = [
            sp.Rational(mass, sum(masses)) * body(self, sp.Rational(score, table.scale))
            for score, mass in zip(table.scores, masses, strict=True)
            if mass
        ]
        return self.add(parts)

    def check_reweighting(self, population: Population, mass: Expr) -> None:
        if not is_finite(mass):
            raise Unsupported("the population has infinite mass")
        assert isinstance(population.law, Mixture)
        is_positive = population.rate == build.L and self.model.span.lo >= 0
        if is_positive and self._is_surely_a_law(population.law):
            self.region.learn_positive(mass, "it is the mean of a positive function")

    def _is_surely_a_law(self, law: Mixture) -> bool:
        """Whether, if its means exist at all, that of a positive function is positive."""
        weights = [self.real(weight) for weight, _ in law.parts]
        return (
            all(isinstance(shape, Atom | Parametric) for _, shape in law.parts)
            and all(self.region.surely(weight, NOT_NEGATIVE) for weight in weights)
            and self.region.surely(sp.Add(*weights), POSITIVE)
        )

    def shape_mean(self, shape: Shape, span: Span, body: Curve[Self, Expr]) -> Expr:
        """A family's parameters may take a law out of the class, so its conditions are checked."""
        if isinstance(shape, Atom | Parametric):
            _require_law(self.truth(shape.condition(span.ends)))
        return super().shape_mean(shape, span, body)

    def mass(self, shape: WithDensity, span: Span) -> Expr:
        mass = super().mass(shape, span)
        _require_law(is_finite(mass) and self.region.holds(mass, POSITIVE))
        return mass

    def stieltjes(self, cdf: Term, span: Span, body: Curve[Self, Expr]) -> Expr:
        region, (lo, hi) = self.region, map(to_sympy, span.ends)
        curve = self._on_regions(self.curve("l", cdf))
        pieces = list(along(region, "l", curve, lo, hi, points=False))
        _require_law(all(is_finite(piece.result) for piece in pieces))
        _require_law(region.holds(intervals.end_value(pieces[0], 1), ZERO))
        jumps, last = [*intervals.junctions(pieces)], intervals.end_value(pieces[-1], -1)
        if is_finite(hi):
            jumps.append((hi, last, sp.S.One))
        else:
            _require_law(is_finite(last) and region.holds(last - 1, ZERO))
        parts = [
            self.multiply([after - before, body(self, point)])
            for point, before, after in jumps
            if not region.surely(after - before, ZERO)
        ]
        for piece in pieces:
            assert piece.region is not None
            parts.append(
                self.against(_slope(piece.result, piece.region.x), body, piece.lower, piece.upper)
            )
        return self.add(parts)


def _require_law(condition: bool) -> None:
    if not condition:
        raise Unsupported("a law is out of its range")


def _slope(formula: Expr, x: Expr) -> Curve[object, Expr]:
    slope = formula.diff(x)
    return lambda _, at: slope.xreplace({x: at})


def variables_of(term: Term, claim: Claim) -> tuple[str, ...]:
    """The open parameters and then the term's own free variables, with `t` last."""
    own = sorted(free(term).difference(claim.parameters), key=lambda name: (name == "t", name))
    return (*claim.open_parameters, *own)


def limits_of(term: Term, claim: Claim) -> Statement:
    """That the parameters are in their ranges, and `l`, `t` and any other threshold in the span."""
    spans = (claim.model.span.holds(Var(x)) for x in thresholds_in(term, claim.parameters))
    return build.all_of([substitute(claim.ranges, claim.model.values), *spans])


def scope_on(domain: Domain, claim: Claim) -> SymbolicInterpreter:
    names = {x.name: value for x, value in domain.values.items()}
    bare = SymbolicInterpreter(domain, claim.model, (), {})
    fixed = {name: bare.value(term) for name, term in claim.model.values.items()}
    return SymbolicInterpreter(domain, claim.model, claim.parameters, names | fixed)


def domain_of(variables: Sequence[str], limits: Statement, claim: Claim, effort: Effort) -> Domain:
    """A domain with every point that meets the limits, and more if one is not a comparison."""
    domain = Domain.of([symbol(name) for name in variables], effort)
    for limit in build.conjuncts(limits):
        with suppress(*OBSTACLES):
            if isinstance(limit, Compare):
                scope = scope_on(domain, claim)
                gap = arithmetic.gap(scope.value(limit.left), scope.value(limit.right))
                if arithmetic.is_finite(gap) and gap.free_symbols:
                    domain = domain.where(gap, RELATIONS[limit.relation])
    return domain
