"""The interpreter: the value of each kind of term, and the truth of each kind of statement."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from math import inf, nan
from typing import Any, Self, TypeAlias, TypeVar, assert_never

from verify._core import build, terms
from verify._core.functions import FUNCTIONS
from verify._core.laws import Atom, Cdf, Shape, WithDensity
from verify._core.model import Mixture, Model, Population, Span, Table
from verify._core.terms import Statement, Term
from verify._semantics.budget import GaveUp, Unsupported, outcome, settled
from verify._semantics.extended import Arithmetic

V = TypeVar("V")
Engine = TypeVar("Engine")

Curve: TypeAlias = Callable[[Engine, Any], V]
"""A function of one variable. It is given an interpreter on an inner cell, and a point in that."""
Quantified: TypeAlias = terms.Forall | terms.Exists | terms.Continuous


class Interpreter(Arithmetic[V]):
    """A model, a cell, and a value on that cell for each variable.

    Each term has one formula on the cell and each statement one truth value, so the methods read
    as if each variable were a number. The abstract ones are what an engine supplies.
    """

    model: Model

    @property
    @abstractmethod
    def span(self) -> tuple[V, V]:
        """The ends of the model's span, which may be infinite."""

    @abstractmethod
    def leaf(self, term: terms.Num | terms.Pi | terms.Var) -> V: ...

    @abstractmethod
    def bound(self, name: str, value: Any) -> Self:
        """The same interpreter with a value for one more variable."""

    @abstractmethod
    def formula(self, /, **variables: Any) -> Self:
        """An interpreter for one of the model's formulas, which has these variables."""

    @abstractmethod
    def elementary(self, name: str, argument: Any) -> V:
        """An elementary function at a finite argument."""

    @abstractmethod
    def rate(self, table: Table, score: Any) -> V:
        """The share of positives at a finite score, which is undefined if it is not listed."""

    @abstractmethod
    def cached(self, term: terms.Binder) -> V:
        """The same as `binder`, which is costly, but worked out only once."""

    @abstractmethod
    def integrate(self, name: str, curve: Curve[Self, V], lower: V, upper: V) -> V:
        """The integral over lower < upper, ignoring finitely many points."""

    @abstractmethod
    def one_sided(self, name: str, curve: Curve[Self, V], point: Any, side: int) -> Iterator[V]:
        """The curve's limit at a point from above (`side` 1) or below (-1). After a finite limit
        comes that of its slope, which is found only if it is asked for."""

    @abstractmethod
    def extremum(self, term: terms.Sup | terms.Inf) -> V: ...

    @abstractmethod
    def quantified(self, statement: Quantified) -> bool: ...

    @abstractmethod
    def mean(self, term: terms.Mean) -> V: ...

    def value(self, term: Term) -> V:
        match term:
            case terms.Var() | terms.Num() | terms.Pi():
                return self.leaf(term)
            case terms.Mul(factors):
                return self.multiply([self.value(each) for each in factors])
            case terms.Add(parts):
                return self.add([self.value(each) for each in parts])
            case terms.Pow(base, exponent):
                return self.power(self.value(base), self.value(exponent))
            case terms.If(test, then, otherwise):
                return self.value(then if self.truth(test) else otherwise)
            case terms.Cost(owner, l, t):
                return self.cost(owner, self.value(l), self.value(t))
            case terms.Mean() | terms.Integral() | terms.Derivative() | terms.Sup() | terms.Inf():
                return self.cached(term)
            case terms.Min(left, right) | terms.Max(left, right):
                first, second = self.value(left), self.value(right)
                if self.is_undefined(first) or self.is_undefined(second):
                    return self.from_float(nan)
                is_min = isinstance(term, terms.Min)
                return first if self.is_below(first, second) == is_min else second
            case terms.Div(top, bottom):
                return self.divide(self.value(top), self.value(bottom))
            case terms.Call(name, argument):
                return self.call(name, self.value(argument))
            case terms.Apply(name, arguments):
                if self.model.functions[name].body is None:
                    raise Unsupported("a function is unknown")
                values = [self.value(each) for each in arguments]
                is_defined = not any(map(self.is_undefined, values))
                return self.applied(term, values) if is_defined else self.from_float(nan)
            case terms.Rate(law, at):
                table, score = self.model.populations[law].law, self.value(at)
                assert isinstance(table, Table)
                return self.rate(table, score) if self.is_finite(score) else self.from_float(nan)
            case terms.Infinity():
                return self.from_float(inf)
            case terms.Undefined():
                return self.from_float(nan)
        assert_never(term)

    def truth(self, statement: Statement) -> bool:
        match statement:
            case terms.Compare(relation, left, right):
                return self.holds(relation, self.value(left), self.value(right))
            case terms.And(parts):
                return not self.any_is(False, parts)
            case terms.Or(parts):
                return self.any_is(True, parts)
            case terms.Not(inner):
                return not self.truth(inner)
            case terms.Implies(premise, consequence):
                return self.any_is(True, (terms.Not(premise), consequence))
            case terms.Iff(one, other):
                return self.truth(one) == self.truth(other)
            case terms.Defined(term):
                return not self.is_undefined(self.value(term))
            case terms.Truth(value):
                return value
            case terms.Forall() | terms.Exists() | terms.Continuous():
                return self.quantified(statement)
        assert_never(statement)

    def binder(self, term: terms.Binder) -> V:
        """The value of a term that binds a variable."""
        match term:
            case terms.Mean():
                return self.mean(term)
            case terms.Integral():
                return self.integral(term)
            case terms.Derivative():
                return self.derivative(term)
            case terms.Sup() | terms.Inf():
                return self.extremum(term)
        assert_never(term)

    def any_is(self, wanted: bool, statements: Iterable[Statement]) -> bool:
        """Whether some statement has this truth value, even if another can't be decided."""
        outcomes = (outcome(partial(self.truth, each)) for each in statements)
        return settled(outcomes, decisive=wanted) == wanted

    def real(self, term: Term) -> Any:
        """The value of a term that a model in the class makes finite."""
        if not self.is_finite(value := self.value(term)):
            raise Unsupported("a constant or an argument is not a finite number")
        return value

    def call(self, name: str, argument: V) -> V:
        if self.is_finite(argument):
            return self.elementary(name, argument)
        if self.is_undefined(argument):
            return argument
        if (limits := FUNCTIONS[name].limits) is None:
            raise Unsupported(f"{name} has no known value at infinity")
        return self.value(limits[self.infinite_part(argument) > 0])

    def applied(self, term: terms.Apply, arguments: Sequence[V]) -> V:
        """A given function at defined arguments."""
        function = self.model.functions[term.name]
        assert function.body is not None
        variables = dict(zip(function.arguments, arguments, strict=True))
        return self.formula(**variables).value(function.body)

    def cost(self, owner: str, l: V, t: V) -> V:
        """A cost is undefined outside the span, 0 for l >= t, and else its formula or a pole."""
        if (formula := self.model.costs[owner]) is None:
            raise Unsupported("a cost is unknown")
        (lo, hi), holds = self.span, self.holds
        is_finite = self.is_finite(l) and self.is_finite(t)
        if not (is_finite and holds("<=", lo, t) and holds("<=", t, hi)):
            return self.from_float(nan)
        if not holds("<", l, t):
            return self.zero if holds("<=", l, hi) else self.from_float(nan)
        if not holds("<=", lo, l):
            return self.from_float(nan)
        if not self.is_undefined(value := self.formula(l=l, t=t).cost_formula(formula)):
            return value
        return self.from_float(inf if self._is_pole(formula, l, t) else nan)

    def cost_formula(self, formula: Term) -> V:
        """The formula's value, which an engine may cache."""
        return self.value(formula)

    def _is_pole(self, formula: Term, l: V, t: V) -> bool:
        """Whether the formula tends to `oo` as l or t comes to the point from either side, without
        leaving the span. One such way settles it."""
        (lo, hi), point = self.span, {"l": l, "t": t}

        def tends_to_infinity(name: str, side: int) -> bool | GaveUp:
            def curve(at: Self, x: V) -> V:
                return at.formula(**{**point, name: x}).value(formula)

            try:
                limit = next(self.one_sided(name, curve, point[name], side))
            except GaveUp as doubt:
                return doubt
            return self.infinite_part(limit) > 0

        ways = [("l", 1), ("t", -1)]
        if self.holds("<", lo, l):
            ways.append(("l", -1))
        if self.holds("<", t, hi):
            ways.append(("t", 1))
        return settled((tends_to_infinity(*way) for way in ways), decisive=True)

    def integral(self, term: terms.Integral) -> V:
        lower, upper = self.value(term.lower), self.value(term.upper)
        if not (direction := self.order(upper, lower)):
            return self.from_float(nan) if direction is None else self.zero
        curve = self.curve(term.variable, term.body)
        if direction > 0:
            return self.integrate(term.variable, curve, lower, upper)
        area = self.integrate(term.variable, curve, upper, lower)
        return self.multiply([self.value(build.num(-1)), area])

    def derivative(self, term: terms.Derivative) -> V:
        """If the body is continuous from one side and its slope has a limit there, then by the mean
        value theorem that limit is the one-sided derivative."""

        def body(at: Self, x: V) -> V:
            return at.varied(term.variable, x).value(term.body)

        point = self.value(term.at)
        if not self.is_finite(point) or not self.is_finite(here := body(self, point)):
            return self.from_float(nan)
        slopes: list[V] = []
        for side, end in zip((1, -1), reversed(self.span), strict=True):
            if term.one_sided and self.holds("==", point, end):
                continue
            limits = self.one_sided(term.variable, body, point, side)
            if not self.holds("==", next(limits), here):
                return self.from_float(nan)
            if not self.is_finite(slope := next(limits)):
                return self.from_float(nan)
            slopes.append(slope)
        agree = slopes and self.holds("==", slopes[0], slopes[-1])
        return slopes[0] if agree else self.from_float(nan)

    def varied(self, name: str, value: Any) -> Self:
        """As `bound`, but a parameter takes the value in the model's formulas too."""
        return self.bound(name, value)

    def curve(self, name: str, term: Term) -> Curve[Self, V]:
        """A term as a function of one variable."""
        return lambda at, x: at.bound(name, x).value(term)


class IntegratingInterpreter(Interpreter[V]):
    """An interpreter that takes a mean as an integral for each density and a sum over the atoms."""

    @abstractmethod
    def table_mean(self, term: terms.Mean, table: Table) -> V: ...

    @abstractmethod
    def stieltjes(self, cdf: Term, span: Span, body: Curve[Self, V]) -> V:
        """The integral against a distribution function, which may jump."""

    @abstractmethod
    def check_reweighting(self, population: Population, mass: V) -> None:
        """Raise unless the mean of the weight that turns one law into the other is finite."""

    def mean(self, term: terms.Mean) -> V:
        """The positives' law is proportional to the rate times everyone's."""
        population, body = self.model.populations[term.law], self.curve(term.variable, term.body)
        if (law := population.law) is None:
            raise Unsupported("a law is unknown")
        if isinstance(law, Table):
            return self.table_mean(term, law)
        span = self.model.span_of(term.law)
        if term.positives == population.of_positives:
            return self._mixture_mean(law, span, body)
        weight = population.rate if term.positives else build.div(build.ONE, population.rate)
        mass = self.formula().value(terms.Mean(term.law, population.of_positives, "l", weight))
        self.check_reweighting(population, mass)

        def weighted(at: Self, l: V) -> V:
            return at.weighted(at.formula(l=l).value(weight), partial(body, at, l))

        return self.divide(self._mixture_mean(law, span, weighted), mass)

    def _mixture_mean(self, law: Mixture, span: Span, body: Curve[Self, V]) -> V:
        means = [
            self.weighted(self.formula().real(weight), partial(self.shape_mean, shape, span, body))
            for weight, shape in law.parts
        ]
        return self.add(means)

    def shape_mean(self, shape: Shape, span: Span, body: Curve[Self, V]) -> V:
        constants = self.formula()
        match shape:
            case Atom(point):
                return body(self, constants.real(point))
            case Cdf(formula):
                return self.stieltjes(formula, span, body)
            case WithDensity():
                mass, density = constants.mass(shape, span), shape.density(span.ends)
                ends = map(constants.value, shape.support(span.ends))
                total = self.against(lambda at, l: at.formula(l=l).real(density), body, *ends)
                return self.divide(total, mass)
        assert_never(shape)

    def mass(self, shape: WithDensity, span: Span) -> V:
        return self.value(shape.mass(span.ends))

    def against(self, density: Curve[Self, V], body: Curve[Self, V], lower: V, upper: V) -> V:
        """The integral against a density that need not have mass 1."""

        def weighted(at: Self, l: V) -> V:
            return at.weighted(density(at, l), partial(body, at, l))

        return self.integrate("l", weighted, lower, upper)

    def weighted(self, weight: V, body: Callable[[], V]) -> V:
        """Their product, but 0 where there is no weight, even if the body is undefined there."""
        if weight == self.zero:
            return self.zero
        if self.is_undefined(value := body()) and self.holds("==", weight, self.zero):
            return self.zero
        return self.multiply([weight, value])
