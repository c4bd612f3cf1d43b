"""The notation of the rules: comparisons, measures, functions of one variable and their sums."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

from verify._core.build import (
    ONE,
    OO,
    TRUE,
    ZERO,
    add,
    all_of,
    compare,
    implies,
    is_polynomial,
    mul,
    sub,
)
from verify._core.terms import (
    Call,
    Forall,
    If,
    Integral,
    Max,
    Mean,
    Node,
    Statement,
    Term,
    Var,
)
from verify._core.tree import free, fresh, substitute


def lt(left: Term, right: Term) -> Statement:
    return compare("<", left, right)


def le(left: Term, right: Term) -> Statement:
    return compare("<=", left, right)


def eq(left: Term, right: Term) -> Statement:
    return compare("==", left, right)


def ne(left: Term, right: Term) -> Statement:
    return compare("!=", left, right)


def both(*statements: Statement) -> Statement:
    return all_of(statements)


def finite(*terms: Term) -> Statement:
    return all_of(TRUE if is_polynomial(each) else lt(Call("abs", each), OO) for each in terms)


def given(*conditions: Statement, then: Statement) -> Statement:
    return implies(all_of(conditions), then)


def forall(variables: tuple[Var, ...], limits: Statement, body: Statement) -> Statement:
    return TRUE if body == TRUE else Forall(tuple(each.name for each in variables), limits, body)


@dataclass(frozen=True)
class Curve:
    """A term as a function of one variable."""

    variable: str
    body: Term

    def __call__(self, at: Term) -> Term:
        return substitute(self.body, {self.variable: at})


@dataclass(frozen=True)
class Law:
    """The law of a group's likelihoods: everyone's, or the positives'."""

    name: str
    positives: bool

    def mean(self, integrand: Curve) -> Mean:
        return Mean(self.name, self.positives, integrand.variable, integrand.body)

    def up_to(self, x: Term) -> Mean:
        """The distribution function."""
        l = fresh("l", free(x))
        return self.mean(Curve(l, If(le(Var(l), x), ONE, ZERO)))

    def shortfall(self, x: Term) -> Mean:
        l = fresh("l", free(x))
        return self.mean(Curve(l, Max(sub(x, Var(l)), ZERO)))


@dataclass(frozen=True)
class Length:
    """What an ordinary integral is taken against."""

    lower: Term
    upper: Term


Measure: TypeAlias = Law | Length
Average: TypeAlias = Mean | Integral


def measure_of(average: Average) -> Measure:
    if isinstance(average, Mean):
        return Law(average.law, average.positives)
    return Length(average.lower, average.upper)


def integrand_of(average: Average) -> Curve:
    return Curve(average.variable, average.body)


@dataclass(frozen=True)
class Sum:
    """Weighted integrands. Their means are finite one by one, so the sum is never oo - oo."""

    parts: tuple[tuple[Term, Curve], ...]

    def __call__(self, at: Term) -> Term:
        return add(*(mul(weight, curve(at)) for weight, curve in self.parts))

    def over(self, measure: Measure) -> Term:
        return add(*(mul(weight, total(measure, curve)) for weight, curve in self.parts))

    def is_finite_over(self, measure: Measure) -> Statement:
        return all_of(finite(weight, total(measure, curve)) for weight, curve in self.parts)

    def is_finite_at(self, at: Term) -> Statement:
        return all_of(finite(curve(at)) for _, curve in self.parts)


def average(measure: Measure, integrand: Curve) -> Average:
    if isinstance(measure, Law):
        return measure.mean(integrand)
    return Integral(integrand.variable, integrand.body, measure.lower, measure.upper)


def total(measure: Measure, integrand: Curve) -> Term:
    """The average, worked out if the integrand is a constant."""
    if integrand.variable in free(integrand.body):
        return average(measure, integrand)
    return mul(mass(measure), integrand.body)


def mass(measure: Measure) -> Term:
    return ONE if isinstance(measure, Law) else sub(measure.upper, measure.lower)


@dataclass(frozen=True)
class Products:
    """A weighted sum of products f(p)·g(q), for two independent people p and q."""

    parts: tuple[tuple[Term, Curve, Curve], ...]

    def __call__(self, p: Term, q: Term) -> Term:
        return add(*(mul(weight, f(p), g(q)) for weight, f, g in self.parts))

    def over(self, first: Law, second: Law) -> Term:
        return add(*(mul(w, total(first, f), total(second, g)) for w, f, g in self.parts))

    def is_finite_over(self, first: Law, second: Law) -> Statement:
        return all_of(finite(w, total(first, f), total(second, g)) for w, f, g in self.parts)

    def is_finite_at(self, p: Term, q: Term) -> Statement:
        return all_of(finite(f(p), g(q)) for _, f, g in self.parts)


def trees_in(argument: object) -> Iterator[Node]:
    """The trees in a rule's argument. A curve stands as a binder, so its variable isn't free."""
    match argument:
        case Curve(variable, body):
            yield Integral(variable, body, ZERO, ZERO)
        case Length(lower, upper):
            yield from (lower, upper)
        case Sum(parts) | Products(parts) | tuple(parts):
            for part in parts:
                yield from trees_in(part)
        case _ if isinstance(argument, Node):
            yield argument


@lru_cache(maxsize=20_000)
def variables_in(argument: Hashable) -> frozenset[str]:
    return frozenset[str]().union(*map(free, trees_in(argument)))
