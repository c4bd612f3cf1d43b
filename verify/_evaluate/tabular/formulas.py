"""A formula compiled once and read at many points: certainly with balls, or roughly with floats.

Only finite values are read. The rules for `oo` and undefined values stay with the interpreters.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
from flint import arb, fmpq

from verify._core import build, terms
from verify._core.functions import FUNCTIONS
from verify._core.terms import Mean, Node, Relation, Term, Var
from verify._core.tree import rewrite, substitute, walk
from verify._evaluate.exact.ring import rational
from verify._evaluate.tabular.rows import Sample
from verify._semantics.budget import Unsupported

Env: TypeAlias = Mapping[str, Any]
Compiled: TypeAlias = Callable[[Env], Any]
Ball: TypeAlias = fmpq | arb

_RATE = "@rate"
_LONGEST_SUM = 2000
_MOST_ASKED = 20


@dataclass(frozen=True)
class Floats:
    """Arrays of floats, which only draw and propose."""

    sample: Sample

    def constant(self, term: Term) -> Any:
        return np.float64(self.sample.value(term).lower)

    def finite(self, value: Any) -> Any:
        return value

    def power(self, base: Any, exponent: Any) -> Any:
        return base**exponent

    def call(self, name: str, argument: Any) -> Any:
        if (known := FUNCTIONS[name].math) is None:
            raise Unsupported
        return (getattr(np, known, None) or np.vectorize(getattr(math, known)))(argument)

    def compare(self, relation: Relation, left: Any, right: Any) -> Any:
        return build.RELATIONS[relation](left, right)

    def choose(self, test: Any, then: Compiled, otherwise: Compiled, env: Env) -> Any:
        return np.where(test, then(env), otherwise(env))

    def mean(self, node: Mean) -> Compiled:
        rows, body = self.sample.rows, compiled(_with_own_rate(node), self)
        held = np.flatnonzero(counts := rows.counts(node))
        shares = (counts[held] / counts.sum()).astype(float)
        rates = rows.positives[node.law][held] / rows.weights[node.law][held]
        person = {node.variable: rows.floats[held], _RATE: rates.astype(float)}
        return lambda env: (shares * body({**env, **person})).sum()


@dataclass(frozen=True)
class Balls:
    """Rationals for as long as they last, and then Arb's balls at the precision in force."""

    sample: Sample
    digits: int = 40

    def constant(self, term: Term) -> Ball:
        found = self.sample.value(term, self.digits)
        lower, upper = rational(Fraction(found.lower)), rational(Fraction(found.upper))
        return lower if lower == upper else arb(lower).union(arb(upper))

    def finite(self, value: Ball) -> Ball:
        if isinstance(value, arb) and not value.is_finite():
            raise ArithmeticError
        return value

    def power(self, base: Ball, exponent: Ball) -> Ball:
        if isinstance(exponent, fmpq) and exponent.height_bits() <= 8:
            top, degree = int(exponent.p), int(exponent.q)
            if degree == 1:
                return self.finite(base**top)
            # A root that is rational stays so, which settles ties between scores on a grid.
            if isinstance(base, fmpq) and base >= 0:
                p, q = base.p, base.q
                if (r := p.root(degree)) ** degree == p and (s := q.root(degree)) ** degree == q:
                    return fmpq(r, s) ** top
        if not base > 0:
            raise ArithmeticError
        return self.finite(arb(base) ** exponent)

    def call(self, name: str, argument: Ball) -> Ball:
        if name == "abs" and isinstance(argument, fmpq):
            return max(argument, -argument)
        if (method := FUNCTIONS[name].arb) is None:
            raise Unsupported
        return self.finite(getattr(arb(argument), method)())

    def compare(self, relation: Relation, left: Ball, right: Ball) -> bool:
        return bool(build.RELATIONS[relation](order(left, right), 0))

    def choose(self, test: bool, then: Compiled, otherwise: Compiled, env: Env) -> Any:
        return then(env) if test else otherwise(env)

    def mean(self, node: Mean) -> Compiled:
        rows, body = self.sample.rows, compiled(own := _with_own_rate(node), self)
        counts, has_rate = rows.counts(node), own != node.body
        weights, positives = rows.weights[node.law], rows.positives[node.law]

        def summed(env: Env) -> Ball:
            total: Ball = fmpq(0)
            person, asked = dict(env), 0
            for row in np.flatnonzero(counts).tolist():
                person[node.variable] = rows.scores[row]
                if has_rate:
                    person[_RATE] = fmpq(positives[row], weights[row])
                try:
                    value = body(person)
                except ArithmeticError:
                    if (asked := asked + 1) > _MOST_ASKED:
                        raise Unsupported from None
                    value = self.constant(substitute(own, as_terms(person)))
                total = total + value * counts[row]
                if isinstance(total, fmpq) and total.height_bits() > _LONGEST_SUM:
                    total = arb(total)
            mean: Ball = total / counts.sum()
            return mean

        return summed


def order(left: Ball, right: Ball) -> int:
    """The sign of the difference, which must be certain."""
    if left < right:
        return -1
    if left > right:
        return 1
    if left == right:
        return 0
    raise ArithmeticError


def as_terms(env: Mapping[str, fmpq]) -> dict[str, Term]:
    return {name: build.num(int(each.p), int(each.q)) for name, each in env.items()}


def _with_own_rate(node: Mean) -> Term:
    own = terms.Rate(node.law, Var(node.variable))
    if sum(isinstance(each, Mean) for each in walk(node)) > 1 and own in walk(node):
        raise Unsupported  # An inner mean may bind the same name.
    return rewrite(node.body, lambda part: Var(_RATE) if part == own else part)


def compiled(node: Node, numbers: Floats | Balls, *, summing: bool = False) -> Compiled:
    """With balls, ArithmeticError means that a value isn't certainly finite, or a test is in doubt.

    A constant is the interpreters' to find, unless `summing` and it has a mean with no moments.
    A mean inside another has to be a constant.
    """
    sample = numbers.sample

    def of(part: Node) -> Compiled:
        return compiled(part, numbers, summing=summing)

    if isinstance(node, terms.Undefined):
        return lambda _: np.nan if isinstance(numbers, Floats) else numbers.finite(arb("nan"))
    if not sample.variables(node) and not (summing and needs_summing(sample, node)):
        constant = numbers.constant(node) if isinstance(node, Term) else sample.truth(node)
        return lambda _: constant
    match node:
        case Var(name):
            return operator.itemgetter(name)
        case terms.Add(parts) | terms.Mul(parts) | terms.And(parts) | terms.Or(parts):
            return reduce(_JOINING[type(node)], map(of, parts))
        case terms.Div(top, bottom):
            over, under = of(top), of(bottom)
            return lambda env: numbers.finite(over(env) / under(env))
        case terms.Pow(base, exponent):
            raised, by = of(base), of(exponent)
            return lambda env: numbers.power(raised(env), by(env))
        case terms.Call(name, argument):
            inner = of(argument)
            return lambda env: numbers.call(name, inner(env))
        case terms.Min(left, right) | terms.Max(left, right):
            picked = (left, right) if isinstance(node, terms.Min) else (right, left)
            return of(terms.If(terms.Compare("<", left, right), *picked))
        case terms.If(test, then, otherwise):
            holds, one, other = of(test), of(then), of(otherwise)
            return lambda env: numbers.choose(holds(env), one, other, env)
        case terms.Compare(relation, left, right):
            before, after = of(left), of(right)
            return lambda env: numbers.compare(relation, before(env), after(env))
        case terms.Not(statement):
            denied = of(statement)
            return lambda env: denied(env) ^ True
        case terms.Cost(owner, l, t) if formula := sample.model.costs[owner]:
            cost = terms.If(
                build.compare("<", l, t), substitute(formula, {"l": l, "t": t}), build.ZERO
            )
            # A variable is a score or a threshold, and so lies in the span.
            lo, hi = sample.span
            inside = (build.between(lo, x, hi) for x in (l, t) if not _is_variable(sample, x))
            return of(build.choose(build.all_of(inside), cost, build.UNDEFINED))
        case terms.Apply(name, arguments) if all(isinstance(x, Var | terms.Num) for x in arguments):
            return of(sample.model.functions[name].at(arguments))
        case Mean() if summing:
            return numbers.mean(node)
        case terms.Derivative(x, body, at, True) if isinstance(numbers, Floats):
            if x not in sample.model.values:
                return _slope(sample, x, of(body), of(at))
    raise Unsupported


def needs_summing(sample: Sample, node: Node) -> bool:
    return any(isinstance(each, Mean) and sample.has_no_moments(each) for each in walk(node))


def _is_variable(sample: Sample, term: Term) -> bool:
    return isinstance(term, Var) and term.name not in (_RATE, *sample.model.values)


def _slope(sample: Sample, variable: str, body: Compiled, at: Compiled) -> Compiled:
    lo, hi = map(float, sample.model.span)
    step = (hi - lo) * 1e-10

    def slope(env: Env) -> Any:
        left, right = np.maximum(at(env) - step, lo), np.minimum(at(env) + step, hi)
        return (body({**env, variable: right}) - body({**env, variable: left})) / (right - left)

    return slope


_JOINING: dict[type, Callable[[Compiled, Compiled], Compiled]] = {
    terms.Add: lambda f, g: lambda env: f(env) + g(env),
    terms.Mul: lambda f, g: lambda env: f(env) * g(env),
    terms.And: lambda f, g: lambda env: f(env) & g(env),
    terms.Or: lambda f, g: lambda env: f(env) | g(env),
}
