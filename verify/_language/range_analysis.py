"""Range analysis: bounds on a term, from the ranges and tests that enclose it.

Every answer is sufficient and none is necessary: "no" only means that the term's shape doesn't show
it.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, cached_property, lru_cache, reduce
from typing import assert_never

from verify._core import build, terms
from verify._core.build import ONE, L, T, compare, num, sub
from verify._core.functions import FUNCTIONS, X, Y
from verify._core.laws import Cdf, Density
from verify._core.model import Mixture, Model
from verify._core.names import with_key
from verify._core.terms import Compare, Node, Num, Statement, Term, Var
from verify._core.tree import binding, children, free, walk
from verify._language import intervals
from verify._language.intervals import ANYWHERE, NOT_NEGATIVE, UNIT, Extent, hull, inside, meet

# How many inequalities may be added up to show a sign, and how far a bound is passed along a chain.
_CHAINED, _ROUNDS = 2, 8


@dataclass(frozen=True)
class RangeContext:
    """What is known at one place in a formula.

    `facts` are inequalities between polynomials, and `extents` are bounds on each variable.
    `probabilities` names the unknown functions whose values lie in (0, 1]. With `only_finite`, the
    infinite bound of an empty set is ignored. A variable that is `light_tailed` is a person's, and
    all its moments are finite. Unknown costs and functions are taken to be bounded, unless that
    standing assumption is `withheld`.
    """

    model: Model
    probabilities: frozenset[str] = frozenset()
    only_finite: bool = False
    facts: tuple[Compare, ...] = ()
    extents: Mapping[str, Extent] = field(default_factory=dict)
    light_tailed: frozenset[str] = frozenset()
    withheld: frozenset[str] = frozenset()

    def __getstate__(self) -> dict[str, object]:
        return {key: value for key, value in vars(self).items() if not key.startswith("_")}

    @property
    def span(self) -> Extent:
        return self.model.span.lo, self.model.span.hi

    def binding(self, name: str, extent: Extent = ANYWHERE) -> RangeContext:
        facts = tuple(each for each in self.facts if name not in free(each))
        extents = {**self.extents, name: extent}
        return replace(self, facts=facts, extents=extents, light_tailed=self.light_tailed - {name})

    def assuming(self, statement: Statement) -> RangeContext:
        new = tuple(_inequalities(statement))
        plain = (each for each in new if all(map(build.is_polynomial, (each.left, each.right))))
        known = replace(self, facts=tuple(dict.fromkeys((*self.facts, *plain))))
        for _ in range(min(len(new), _ROUNDS)):
            extents = dict(known.extents)
            for fact in dict.fromkeys((*known.facts, *new)):
                if isinstance(x := fact.left, Var):
                    above = -math.inf, known.extent(fact.right)[1]
                    extents[x.name] = meet(extents.get(x.name, ANYWHERE), above)
                if isinstance(x := fact.right, Var):
                    below = known.extent(fact.left)[0], math.inf
                    extents[x.name] = meet(extents.get(x.name, ANYWHERE), below)
            if extents == known.extents:
                break
            known = replace(known, extents=extents)
        return known if new else self

    def with_person(self, name: str, law: str | None = None) -> RangeContext:
        """The context with a variable for anyone, or for almost anyone under a law."""
        model, x = self.model, Var(name)
        if model.features and model.features.likelihoods:
            return self.binding(name)
        if law is None or model.span_of(law).is_bounded:
            return self.binding(name).assuming(model.span_of(law or "").has_people_at(x))
        support = build.conjuncts(model.has_mass_at(law, x))[-1]
        inner = self.binding(name).assuming(model.has_mass_at(law, x))
        if isinstance(support, terms.Or):
            parts = [inner.assuming(each).extent(x) for each in support.parts]
            inner = replace(inner, extents={**inner.extents, name: hull(*parts)})
        # Everyone's tails may be heavier than the positives'.
        given = model.populations[law].law if law in model.populations else None
        if (
            isinstance(given, Mixture)
            and not model.populations[law].of_positives
            and not any(isinstance(s, Cdf | Density) for _, s in given.parts)
        ):
            return replace(inner, light_tailed=inner.light_tailed | {name})
        return inner

    def in_cost(self) -> RangeContext:
        """The context inside a cost's formula, `l = lo` included."""
        return self.binding("l", self.span).binding("t", self.span).assuming(_MOVES)

    def parts(self, node: Node) -> Iterator[tuple[Node, RangeContext]]:
        """Each child, with what holds wherever its value matters."""
        inner = reduce(RangeContext.binding, binding(node)[0], self)
        match node:
            case terms.If(test, _, otherwise) if otherwise != build.UNDEFINED:
                contexts = [self, self.assuming(test), self.assuming(build.negate(test))]
            case terms.Implies(premise, _):
                contexts = [self, self.assuming(premise)]
            case terms.And(parts) | terms.Or(parts):
                holding = parts if isinstance(node, terms.And) else [*map(build.negate, parts)]
                contexts = [self.assuming(build.all_of(holding[:i])) for i in range(len(parts))]
            case terms.Forall(_, bounds) | terms.Exists(_, bounds):
                contexts = [inner, inner.assuming(bounds)]
            case terms.Mean(law, _, variable):
                contexts = [self.with_person(variable, law)]
            case terms.Integral(variable, _, lower, upper):
                between = hull(self.extent(lower), self.extent(upper))
                contexts = [self.binding(variable, between), self, self]
            case terms.Derivative(variable, _, at):
                contexts = [self.binding(variable, self.extent(at)), self]
            case terms.Continuous((*people, t)):
                contexts = [reduce(RangeContext.with_person, people, self.binding(t, self.span))]
            case _:
                contexts = [inner] * len(children(node))
        return zip(children(node), contexts, strict=True)

    def occurrences(
        self, tree: Node, is_wanted: Callable[[Node], bool], skipped: Set[Node] = frozenset()
    ) -> Iterator[tuple[Node, RangeContext]]:
        """Each wanted part of the tree, with what holds at each place where it stands."""

        @cache
        def holds_any(node: Node) -> bool:
            return node not in skipped and (is_wanted(node) or any(map(holds_any, children(node))))

        seen: set[object] = set()
        waiting = [(tree, self)]
        while waiting:
            node, context = waiting.pop()
            key = node, context.facts, *context.extents.items()
            if holds_any(node) and key not in seen:
                seen.add(key)
                waiting += context.parts(node)
                if is_wanted(node):
                    yield node, context

    def is_contradictory(self) -> bool:
        return any(low > high for low, high in self.extents.values()) or any(
            self._has_sign(sub(fact.left, fact.right), strict=fact.relation == "<=")
            for fact in self.facts
        )

    def in_span(self, term: Term) -> bool:
        return inside(self.extent(term), self.span) and self.is_finite(term)

    def is_outside_span(self, term: Term) -> bool:
        lo, hi = self.model.span.ends
        if build.is_infinite(term) or inside(self.extent(term), self.span):
            return term in (lo, hi) and build.is_infinite(term)
        return self.is_positive(sub(lo, term)) or self.is_positive(sub(term, hi))

    def is_positive(self, term: Term) -> bool:
        match term:
            case _ if self._has_sign(term, strict=True):
                return True
            case terms.Add(parts):
                signed = all(self.extent(part)[0] >= 0 for part in parts)
                return signed and any(map(self.is_positive, parts))
            case terms.Mul(parts):
                return all(map(self.is_positive, parts))
            case terms.Pow(base, terms.Num()):
                return self.is_positive(base) and self.is_finite(base)
            case terms.Apply(name):
                return name in self.probabilities
            case terms.Mean(law, positives, variable, body) if self._has_mass(law, positives):
                return self.with_person(variable, law).is_positive(body)
        return False

    def is_finite(self, term: Term, moving: Set[str] = frozenset()) -> bool:
        """Whether it has a finite value, and is bounded as the moving variables range over any
        bounded set."""
        key = term, frozenset(moving)
        if key not in self._finite:
            self._finite[key] = self._is_finite(term, moving)
        return self._finite[key]

    def is_defined(self, term: Term) -> bool:
        """Whether it has a value, which may be infinite."""
        match term:
            case terms.Sup() | terms.Inf():
                return True
            case terms.Cost(_, l, t):
                return (
                    self.in_span(t)
                    and self.in_span(l)
                    and self.is_positive(sub(l, self.model.span.ends[0]))
                )
            case terms.Mean(law, positives, variable, body) if self._has_mass(law, positives):
                inner = self.with_person(variable, law)
                if inner.is_defined(body) and inner.extent(body)[0] >= 0:
                    return True
        return self.is_finite(term)

    def is_bounded(self, term: Term, moving: Set[str]) -> bool:
        """Whether it is finite and bounded as the moving variables range, however far."""
        return self.is_finite(term, moving) and self._grows_slowly(term, moving, frozenset())

    def has_finite_mean(self, term: Term, people: Set[str]) -> bool:
        """Whether its absolute value has a finite mean over these variables of a person."""
        return self.is_finite(term, people) and self._grows_slowly(term, people, self.light_tailed)

    def _grows_slowly(self, term: Term, moving: Set[str], allowed: Set[str]) -> bool:
        """Whether a term that is bounded on bounded sets is below a polynomial in the `allowed`
        variables, wherever the moving ones are."""
        unbounded = {x for x in moving if float in map(type, self.extent(Var(x)))}
        if unbounded.isdisjoint(free(term)) or float not in map(type, self.extent(term)):
            return True
        match term:
            case Var(name):
                return name in allowed
            case terms.Cost(owner, l, t):
                formula, both = self.model.costs.get(owner), {L.name, T.name}
                return formula is None or (
                    self.in_cost()._grows_slowly(formula, both, both if allowed else set())
                    and all(self._grows_slowly(x, moving, allowed) for x in (l, t))
                )
            case terms.Mean(_, _, variable):
                [(body, at)] = self.parts(term)
                assert isinstance(body, Term)
                return at._grows_slowly(
                    body, {*moving, variable}, allowed | ({variable} & at.light_tailed)
                )
            case terms.Add() | terms.Mul() | terms.Min() | terms.Max() | terms.If():
                pass
            case terms.Pow(_, Num(n)) if n >= 0:
                pass
            case terms.Call("abs"):
                pass
            case _:
                return False
        parts = ((part, at) for part, at in self.parts(term) if isinstance(part, Term))
        return all(at._grows_slowly(part, moving, allowed) for part, at in parts)

    def _has_mass(self, law: str, positives: bool) -> bool:
        population = self.model.populations.get(law)
        return not positives or population is None or population.has_positives

    def may_be_infinite(self, term: Term) -> bool:
        """Whether the term may be `oo` or `-oo`. Arithmetic on finite values is finite or
        undefined."""
        match term:
            case terms.Infinity() | terms.Sup() | terms.Inf():
                return True
            case terms.Cost(owner):
                return owner in self.model.costs and not self._is_total_cost(owner)
            case terms.Mean() | terms.Integral():
                return not self.is_finite(term)
            case Num() | terms.Pi() | terms.Undefined() | Var():
                return False
        if isinstance(term, terms.Operation | terms.Apply | terms.Rate | terms.Derivative):
            return any(self.may_be_infinite(x) for x in children(term) if isinstance(x, Term))
        assert_never(term)

    def extent(self, term: Term) -> Extent:
        """A closed interval that holds the term wherever it is defined."""
        if term not in self._extents:
            self._extents[term] = found = self._extent(term)
            if isinstance(term, terms.Add) and found[0] < 0 < found[1]:
                low = Fraction(0) if self._has_sign(term) else found[0]
                high = Fraction(0) if self._has_sign(build.neg(term)) else found[1]
                self._extents[term] = low, high
        return self._extents[term]

    @cached_property
    def _extents(self) -> dict[Term, Extent]:
        return {}

    @cached_property
    def _finite(self) -> dict[tuple[Term, frozenset[str]], bool]:
        return {}

    def _extent(self, term: Term) -> Extent:
        match term:
            case Num(value):
                return value, value
            case terms.Pi():
                return intervals.PI
            case Var(name):
                return self.extents.get(name, ANYWHERE)
            case terms.Add(parts):
                return intervals.total(map(self.extent, parts))
            case terms.Mul(parts):
                return reduce(intervals.product, map(self.extent, parts))
            case terms.Div(top, bottom):
                return intervals.product(
                    self.extent(top), intervals.reciprocal(self.extent(bottom))
                )
            case terms.Pow(base, exponent):
                return intervals.power(self.extent(base), self.extent(exponent))
            case terms.Call(function, argument):
                return _image(function, self.extent(argument))
            case terms.Min(left, right) | terms.Max(left, right):
                pick = min if isinstance(term, terms.Min) else max
                low, high = map(pick, self.extent(left), self.extent(right))
                return low, high
            case terms.If(test, then, terms.Undefined()):
                return self.assuming(test).extent(then)
            case terms.If() | terms.Mean():
                return hull(*(at.extent(x) for x, at in self.parts(term) if isinstance(x, Term)))
            case terms.Cost(owner) if formula := self.model.costs.get(owner):
                return Fraction(0), max(self.in_cost().extent(formula)[1], Fraction(0))
            case terms.Cost():
                return NOT_NEGATIVE
            case terms.Apply(name, arguments) if written := self._written_out(name, arguments):
                return self.extent(written)
            case terms.Apply(name):
                return UNIT if name in self.probabilities else ANYWHERE
            case terms.Rate():
                return UNIT
            case terms.Sup(variable, condition) | terms.Inf(variable, condition):
                members = self.binding(variable).assuming(condition).extent(Var(variable))
                of_none = -math.inf if isinstance(term, terms.Sup) else math.inf
                return members if self.only_finite else hull(members, (of_none, of_none))
            case terms.Infinity() | terms.Undefined() | terms.Integral() | terms.Derivative():
                return ANYWHERE
        assert_never(term)

    def _is_finite(self, term: Term, moving: Set[str]) -> bool:
        def clear_of_zero(part: Term) -> bool:
            return self.extent(part)[0] > 0 if free(part) & moving else self.is_positive(part)

        match term:
            case terms.Infinity() | terms.Undefined() | terms.Sup() | terms.Inf():
                return False
            case terms.Derivative() | terms.Rate():
                return False
            case terms.Div(_, bottom):
                allowed = clear_of_zero(bottom) or clear_of_zero(build.neg(bottom))
            case terms.Pow(base, exponent):
                whole = isinstance(exponent, Num) and exponent.value.denominator == 1
                rises = self.extent(exponent)[0] >= 0 and (whole or self.extent(base)[0] >= 0)
                allowed = rises or clear_of_zero(base)
            case terms.Call(function, argument):
                domain = FUNCTIONS[function].domain
                allowed = domain == "line" or (domain == "positive" and clear_of_zero(argument))
            case terms.Cost(owner, l, t):
                allowed = self._is_total_cost(owner) and self.in_span(l) and self.in_span(t)
            case terms.Apply(name, arguments):
                written = self._written_out(name, arguments)
                is_wild = f"bounded {name}" in self.withheld and not moving.isdisjoint(free(term))
                is_tame = name in self.model.functions and not is_wild
                allowed = self.is_finite(written, moving) if written else is_tame
            case terms.Mean(law, positives, variable, body):
                allowed, inner = self._has_mass(law, positives), self.with_person(variable, law)
                if allowed and not self.model.span_of(law).is_bounded:
                    allowed = inner._grows_slowly(body, {variable}, inner.light_tailed & {variable})
                moving = {*moving, variable}
            case terms.Integral(variable):
                allowed, moving = True, {*moving, variable}
            case Num() | terms.Pi() | Var() | terms.Add() | terms.Mul():
                allowed = True
            case terms.Min() | terms.Max() | terms.If():
                allowed = True
            case _:
                assert_never(term)
        parts = ((part, at) for part, at in self.parts(term) if isinstance(part, Term))
        return allowed and all(at.is_finite(part, moving) for part, at in parts)

    def _is_total_cost(self, owner: str) -> bool:
        if (formula := self.model.costs.get(owner, build.UNDEFINED)) is None:
            return with_key("bounded", owner) not in self.withheld
        return self.in_cost().is_finite(formula, {L.name, T.name})

    def _written_out(self, name: str, arguments: Sequence[Term]) -> Term | None:
        function = self.model.functions.get(name)
        return function.at(arguments) if function and function.body else None

    def _has_sign(self, term: Term, *, strict: bool = False, steps: int = _CHAINED) -> bool:
        """Whether the term is at least 0, or above it, with multiples of the facts taken away."""
        weights = linear(term)
        scaled = (intervals.product((w, w), self.extent(x)) for x, w in weights.items())
        if (low := intervals.total(scaled)[0]) > 0 or (low == 0 and not strict):
            return True
        for fact in self.facts if steps else ():
            slack = _slack(fact)
            for times in {weights[x] / w for x, w in slack.items() if x in weights and x != ONE}:
                if times < 0:
                    continue
                rest = [build.mul(num(w), x) for x, w in weights.items()]
                rest += [build.mul(num(-times * w), x) for x, w in slack.items()]
                still_strict = strict and fact.relation != "<"
                if self._has_sign(build.add(*rest), strict=still_strict, steps=steps - 1):
                    return True
        return False


_MOVES = compare("<", L, T)


@lru_cache(maxsize=1024)
def _image(function: str, argument: Extent) -> Extent:
    """Bounds on an elementary function's value, from the facts that apply to this argument."""
    known = RangeContext(Model({}, {})).binding(X.name, argument)

    def is_shown(premise: Statement) -> bool:
        match premise:
            case Compare("<=", left, right):
                return known.extent(left)[1] <= known.extent(right)[0]
        return False

    facts = (
        fact.consequence
        if isinstance(fact, terms.Implies) and all(map(is_shown, build.conjuncts(fact.premise)))
        else fact
        for fact in FUNCTIONS[function].facts
    )
    low, high = known.assuming(build.all_of(facts)).extent(Y)
    return (low, high) if low <= high else ANYWHERE


@lru_cache(maxsize=1024)
def _slack(fact: Compare) -> Mapping[Term, Fraction]:
    return linear(sub(fact.right, fact.left))


def _inequalities(statement: Statement) -> Iterator[Compare]:
    """The inequalities that a statement asserts. A negated one counts only between polynomials,
    which are never undefined."""
    for part in build.conjuncts(statement):
        match part:
            case Compare("==", left, right):
                yield from (Compare("<=", left, right), Compare("<=", right, left))
            case Compare("<" | "<="):
                yield part
            case terms.Or((Compare("==", Var() as x, _), *_) as cases):
                values = [each.value for each in walk(part) if isinstance(each, Num)]
                if {*cases} == {Compare("==", x, num(each)) for each in values}:
                    yield Compare("<=", num(min(values)), x)
                    yield Compare("<=", x, num(max(values)))
            case terms.Not(Compare("<" | "<=" as relation, left, right)):
                if build.is_polynomial(left) and build.is_polynomial(right):
                    yield Compare("<=" if relation == "<" else "<", right, left)


@lru_cache(maxsize=4096)
def linear(term: Term) -> Mapping[Term, Fraction]:
    """The term as a weighted sum, in which a number is a weight on 1."""
    weights: dict[Term, Fraction] = defaultdict(Fraction)

    def collect(part: Term, weight: Fraction) -> None:
        match part:
            case Num(value):
                weights[ONE] += weight * value
            case terms.Add(parts):
                for each in parts:
                    collect(each, weight)
            case terms.Mul((Num(value), *rest)):
                collect(build.mul(*rest), weight * value)
            case _:
                weights[part] += weight

    collect(term, Fraction(1))
    return {part: weight for part, weight in weights.items() if weight}
