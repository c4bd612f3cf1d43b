"""The value of a term and the truth of a statement, with variables that may be symbols."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from math import inf, nan
from typing import TypeAlias

from flint import fmpq

from verify._core.build import RELATIONS
from verify._core.model import Table
from verify._core.poles import is_pole
from verify._core.shapes.goals import as_function
from verify._core.terms import (
    Add,
    And,
    Apply,
    Call,
    Compare,
    Continuous,
    Cost,
    Defined,
    Derivative,
    Div,
    Exists,
    Forall,
    If,
    Iff,
    Implies,
    Inf,
    Infinity,
    Integral,
    Max,
    Mean,
    Min,
    Mul,
    Not,
    Num,
    Or,
    Pow,
    Rate,
    Statement,
    Sup,
    Term,
    Truth,
    Undefined,
    Var,
)
from verify._core.tree import free
from verify._evaluate.exact import calculus, means, quantifiers, ring, smoothness, tables
from verify._evaluate.exact.algebraic import Quantity, Real, plain
from verify._evaluate.exact.arithmetic import divide, is_undefined, power, product, total
from verify._evaluate.exact.profiles import Profile, profile
from verify._evaluate.exact.setting import Setting
from verify._evaluate.exact.space import Space
from verify._semantics.budget import GaveUp, Unsupported

Env: TypeAlias = Mapping[str, Quantity]
"""The bound variables. Parameters are looked up in the model."""


@dataclass(slots=True)
class Interpreter:
    setting: Setting
    space: Space

    def value(self, term: Term, env: Env) -> Quantity:
        match term:
            case Var(name):
                return env[name] if name in env else self._parameter(name)
            case Num():
                return ring.number(term)
            case Mul(factors):
                return product(self.space, [self.value(each, env) for each in factors])
            case Add(terms):
                return total([self.value(each, env) for each in terms])
            case Pow(base, exponent):
                return power(self.space, self.value(base, env), self.value(exponent, env))
            case If(test, then, otherwise):
                return self.value(then if self.truth(test, env) else otherwise, env)
            case Cost(owner, l, t):
                return self._cost(owner, self.value(l, env), self.value(t, env))
            case Mean() | Integral() | Sup() | Inf():
                return self._shared(term, env)
            case Min(left, right) | Max(left, right):
                first, second = self.value(left, env), self.value(right, env)
                if is_undefined(first) or is_undefined(second):
                    return nan
                is_less = self.space.compare(first, second) < 0
                return first if is_less == isinstance(term, Min) else second
            case Div(top, bottom):
                return divide(self.space, self.value(top, env), self.value(bottom, env))
            case Derivative():
                return smoothness.derivative(self, term, env)
            case Call("abs", argument):
                inner = self.value(argument, env)
                return inner if is_undefined(inner) or self.space.sign(inner) >= 0 else -inner
            case Apply(name, arguments):
                return self._applied(name, [self.value(each, env) for each in arguments])
            case Rate(law, at):
                model, score = self.setting.model, self.value(at, env)
                table = model.populations[law].law
                assert isinstance(table, Table)
                return (
                    nan
                    if isinstance(score, float)
                    else tables.rate(self.space, table, model.span, score)
                )
            case Infinity():
                return inf
            case Undefined():
                return nan
        raise Unsupported("it is not piecewise algebraic")

    def truth(self, statement: Statement, env: Env) -> bool:
        match statement:
            case Compare(relation, left, right):
                first, second = self.value(left, env), self.value(right, env)
                if is_undefined(first) or is_undefined(second):
                    return False
                return bool(RELATIONS[relation](self.space.compare(first, second), 0))
            case And(parts):
                return all(self.truth(part, env) for part in parts)
            case Or(parts):
                return any(self.truth(part, env) for part in parts)
            case Not(inner):
                return not self.truth(inner, env)
            case Implies(premise, consequence):
                return not self.truth(premise, env) or self.truth(consequence, env)
            case Iff(one, other):
                return self.truth(one, env) == self.truth(other, env)
            case Defined(term):
                return not is_undefined(self.value(term, env))
            case Truth(value):
                return value
        if free(statement).isdisjoint(env) and not self.setting.varied:
            return self.setting.remembered(statement, lambda run: run._quantified(statement, {}))
        return self._quantified(statement, env)

    def worked_out(self, term: Term, env: Env) -> Quantity:
        """The value of a term, without looking the term itself up among those remembered."""
        match term:
            case Mean():
                return means.mean(self, term, env)
            case Integral():
                return means.integral(self, term, env)
            case Sup(variable, condition):
                last = deque(quantifiers.members(self, variable, condition, env), maxlen=1)
                return last[0].upper if last else -inf
            case Inf(variable, condition):
                first = list(islice(quantifiers.members(self, variable, condition, env), 1))
                return first[0].lower if first else inf
        return self.value(term, env)

    def profile(self, term: Term, variable: str) -> Profile:
        key = as_function(term, variable)
        return self.setting.remembered((Profile, key), lambda run: profile(run, term, variable))

    def against_bound(self, statement: Forall, variable: str) -> Statement:
        return quantifiers.against_bound(self, statement, variable)

    def varying(self, parameter: str, value: Real) -> Interpreter:
        """The same interpreter, with another value for a parameter all through the model."""
        varied = {**self.setting.varied, parameter: value}
        return Interpreter(replace(self.setting, varied=varied), self.space)

    def _quantified(self, statement: Forall | Exists | Continuous, env: Env) -> bool:
        if isinstance(statement, Continuous):
            return smoothness.continuous(self, statement, env)
        if isinstance(statement, Exists):
            return not quantifiers.holds(self, Not(statement), env)
        return quantifiers.holds(self, statement, env)

    def _shared(self, term: Term, env: Env) -> Quantity:
        """A costly term is worked out once, as a number or as a function of its one variable."""
        names = [name for name in free(term) if name in env]
        if self.setting.varied or len(names) > 1:
            return self.worked_out(term, env)
        if not names:
            return self.setting.remembered(term, lambda run: run.worked_out(term, {}))
        name, point = names[0], env[names[0]]
        if isinstance(point, float):
            return self.worked_out(term, env)
        if isinstance(point := plain(point), fmpq):
            key: Hashable = (as_function(term, name), int(point.p), int(point.q))
            return self.setting.remembered(key, lambda run: run.worked_out(term, {name: point}))
        found = self.profile(term, name)
        index, between = divmod(self.space.locate(point, found.knots, found.near), 2)
        if not between and found.points:
            return found.points[index]
        if not between:
            key, knot = (as_function(term, name), index), found.knots[index]
            return self.setting.remembered(key, lambda run: run.worked_out(term, {name: knot}))
        if 0 <= index < len(found.formulas):
            return found.at(self.space, index, point)
        return self.worked_out(term, env)

    def _parameter(self, name: str) -> Quantity:
        if name in self.setting.varied:
            return self.setting.varied[name]
        constant = self.setting.model.values[name]
        return self.setting.remembered(Var(name), lambda run: run.value(constant, {}))

    def _applied(self, name: str, arguments: list[Quantity]) -> Quantity:
        function = self.setting.model.functions[name]
        assert function.body is not None
        if any(map(is_undefined, arguments)):
            return nan
        return self.value(function.body, dict(zip(function.arguments, arguments, strict=True)))

    def _cost(self, owner: str, l: Quantity, t: Quantity) -> Quantity:
        space, (lo, hi) = self.space, self.setting.span
        if isinstance(l, float) or isinstance(t, float):
            return nan
        if any(space.compare(each, lo) < 0 or space.compare(each, hi) > 0 for each in (l, t)):
            return nan
        if space.compare(l, t) >= 0:
            return ring.ZERO
        formula = self.setting.model.costs[owner]
        assert formula is not None
        if not is_undefined(cost := self.value(formula, {"l": l, "t": t})):
            return cost
        at: dict[str, Real] = {"l": l, "t": t}

        def tends_to_infinity(name: str, side: int) -> bool:
            cell = space.beside(at[name], side, lambda x: self.value(formula, {**at, name: x}))
            limit = calculus.limit(space, cell.result, cell, -side)
            return isinstance(limit, float) and limit > 0

        ends = space.compare(l, lo) == 0, space.compare(t, hi) == 0
        return inf if is_pole(tends_to_infinity, *ends, GaveUp) else nan
