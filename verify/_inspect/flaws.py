"""Whether a model is in the class, as statements for the evaluator to decide."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import assert_never

from verify import _evaluate
from verify._core import build
from verify._core.build import ONE, ZERO, L, T, all_of, compare
from verify._core.evidence import Fails, Flaw, NoValue, Undecided, Value
from verify._core.laws import Atom, Cdf, Density, Parametric, Shape, is_positive
from verify._core.model import UNIT_SPAN, Mixture, Model, Population, Span, TraitCost
from verify._core.names import with_key
from verify._core.printing import show
from verify._core.terms import Cost, Exists, Forall, Inf, Mean, Statement, Sup, Term, Var
from verify._core.tree import free, substitute
from verify._evaluate.exact import is_density
from verify._evaluate.submodels import submodel

_U = Var("u?")
_NO_POLES = ". With a trait, write an infinite cost out, as in oo if t == 1 else k/(1 - t)"


@dataclass(frozen=True)
class _Condition:
    """A statement that must hold, and what to say, given a function that words a term's value at
    the point where it fails."""

    statement: Statement
    cause: Callable[[Callable[[Term], str]], str]


def flaw(model: Model) -> Flaw | Undecided | None:
    """The first way in which a model with no blanks is outside the class."""
    found = [_cost_flaw(submodel(model, costs=True))]
    for name in model.populations:
        if not isinstance(found[-1], Flaw):
            found.append(_population_flaw(submodel(model, laws=[name]), name))
    return _first(found)


def class_conditions(model: Model) -> Iterator[tuple[str, Statement]]:
    """What the class asks of each given part of a model, by the key that gives it."""
    for owner in (owner for owner, formula in model.costs.items() if formula is not None):
        yield with_key("cost", owner), _joined(_cost_rules(owner, None, model.span))
    for owner, given in model.trait_costs.items():
        yield with_key("cost", owner), _joined(_cost_rules(owner, given, model.span))
    for name, population in model.populations.items():
        if name in model.people:
            yield with_key("rate", name), _joined(_rate_rules(name, population, model.span))
        if isinstance(population.law, Mixture):
            rules = _law_rules(population.law, model.span_of(name), None)
            yield law_key(model, name), _joined(rules)


def law_key(model: Model, name: str) -> str:
    """The key that gives a law."""
    if name in model.traits:
        return name
    return with_key("positives" if model.populations[name].of_positives else "population", name)


def _joined(rules: Iterable[_Condition]) -> Statement:
    return all_of(rule.statement for rule in rules)


def _first(found: Iterable[Flaw | Undecided | None]) -> Flaw | Undecided | None:
    doubt = None
    for each in found:
        if isinstance(each, Flaw):
            return each
        doubt = doubt or each
    return doubt


def _broken(
    model: Model, part: str, owner: str, rules: Iterable[_Condition]
) -> Flaw | Undecided | None:
    return _first(
        _check(model, part, owner, rule) for rule in rules if rule.statement != build.TRUE
    )


def _check(model: Model, part: str, owner: str, rule: _Condition) -> Flaw | Undecided | None:
    decision = _evaluate.decide(rule.statement, model)
    if isinstance(decision, Undecided):
        return Undecided(f"the {part} could not be checked: {decision.reason}", decision.samples)
    if not isinstance(decision, Fails):
        return None

    def there(term: Term) -> str:
        closed = substitute(term, decision.at)
        if not free(closed) <= model.values.keys():
            return "some value"
        match _evaluate.value(closed, model, digits=6):
            case NoValue():
                return "undefined"
            case Value(lower, _, exact):
                return (
                    show(exact) if exact and len(show(exact)) < 40 else f"about {float(lower):.6g}"
                )
        return "of unknown size"

    return Flaw(part, owner, rule.cause(there))


@lru_cache(maxsize=1024)
def _cost_flaw(model: Model) -> Flaw | Undecided | None:
    costs = {**dict.fromkeys(model.costs), **model.trait_costs}
    return _first(
        _broken(model, "cost", owner, _cost_rules(owner, given, model.span))
        for owner, given in costs.items()
    )


@lru_cache(maxsize=64)
def _cost_rules(owner: str, given: TraitCost | None, span: Span) -> tuple[_Condition, ...]:
    lo, hi = span.ends
    cost, traits = (given.formula, given.traits) if given else (Cost(owner, L, T), ())
    later = substitute(cost, {T.name: _U})
    moves = [compare("<=" if span.is_closed else "<", lo, L), compare("<", L, T)]
    moves += [given.values] if given else []

    def whose(at: Callable[[Term], str]) -> str:
        return ", ".join(f"{name} = {at(Var(name))}" for name in (*traits, L.name))

    pairs = all_of([*moves, compare("<=", T, hi)])
    triples = all_of([*moves, compare("<", T, _U), compare("<=", _U, hi)])
    return (
        _Condition(
            Forall((*traits, "l", "t"), pairs, compare("<=", ZERO, cost)),
            lambda at: (
                "a cost must have a value and never be negative, but this one is "
                f"{at(cost)} at {whose(at)}, t = {at(T)}"
                + _NO_POLES
                * (at(cost) == "undefined" and bool(traits))
            ),
        ),
        _Condition(
            Forall((*traits, "l", "t", _U.name), triples, compare("<=", cost, later)),
            lambda at: (
                f"a cost must not fall as t rises, but at {whose(at)} this one falls from "
                f"{at(cost)} at t = {at(T)} to {at(later)} at t = {at(_U)}"
            ),
        ),
    )


@lru_cache(maxsize=1024)
def _population_flaw(model: Model, name: str) -> Flaw | Undecided | None:
    population = model.populations[name]
    if not isinstance(population.law, Mixture):
        return None
    law = _law_rules(population.law, model.span_of(name), model)
    parts = [("law", law), ("rate", _rate_rules(name, population, model.span))]
    return _first(_broken(model, part, name, rules) for part, rules in parts)


def _everywhere(span: Span, statement: Statement) -> Statement:
    return Forall(("l",), span.has_people_at(L), statement)


def _rate_rules(name: str, population: Population, span: Span) -> Iterator[_Condition]:
    rate = population.rate
    if rate == ONE or (rate, span) == (L, UNIT_SPAN):
        return
    above = compare("<=" if population.may_vanish else "<", ZERO, rate)
    yield _Condition(
        _everywhere(span, all_of([above, compare("<=", rate, ONE)])),
        lambda at: (
            "a rate must lie in [0, 1], and an unknown one above 0, but this one is "
            f"{at(rate)} at l = {at(L)}"
        ),
    )
    if population.may_vanish and population.of_positives:
        impossible = Mean(name, True, L.name, build.choose(compare("<", ZERO, rate), ZERO, ONE))
        yield _Condition(
            compare("==", impossible, ZERO),
            lambda at: (
                f"no positive can be where the rate is 0, but their share there is {at(impossible)}"
            ),
        )


def _law_rules(law: Mixture, span: Span, model: Model | None) -> Iterator[_Condition]:
    weights = [weight for weight, _ in law.parts]
    total = build.add(*weights)
    yield _Condition(
        all_of(compare("<=", ZERO, weight) for weight in weights),
        lambda at: f"no weight may be negative, but they are {', '.join(map(at, weights))}",
    )
    yield _Condition(
        compare("==", total, ONE),
        lambda at: f"a mixture's weights must sum to 1, but these sum to {at(total)}",
    )
    for _, shape in law.parts:
        if not (model and isinstance(shape, Density) and is_density(shape.e, model, span)):
            yield from _shape_rules(shape, span)


def _shape_rules(shape: Shape, span: Span) -> Iterator[_Condition]:
    match shape:
        case Atom() | Parametric():
            lo, hi = map(show, span.ends)
            above, below = ("<" if build.is_infinite(end) else "<=" for end in span.ends)
            where = f"({lo}, {hi}" + (")" if below == "<" else "]")
            name = type(shape).__name__
            needs = shape.needs.format(lo=f"{lo} {above}", hi=f"{below} {hi}", span=where)
            yield _Condition(
                shape.condition(span.ends),
                lambda at: f"{name}({', '.join(map(at, shape.fields))}) needs {needs}",
            )
        case Density(formula):
            mass = shape.mass(span.ends)
            yield _Condition(
                _everywhere(span, build.negate(compare("<", formula, ZERO))),
                lambda at: f"a Density can't be negative, but this is {at(formula)} at l = {at(L)}",
            )
            yield _Condition(
                is_positive(mass),
                lambda at: f"a Density needs a finite, positive mass, but this one's is {at(mass)}",
            )
        case Cdf(formula):
            yield from _cdf_rules(formula, span)
        case _:
            assert_never(shape)


def _cdf_rules(formula: Term, span: Span) -> Iterator[_Condition]:
    lo, hi = span.ends
    later, anyone = substitute(formula, {"l": _U}), span.has_people_at(L)
    pairs = all_of([compare("<", lo, L), compare("<", L, _U), compare("<=", _U, hi)])
    yield _Condition(
        Forall(("l", _U.name), pairs, compare("<=", formula, later)),
        lambda at: (
            f"a Cdf must have a value and never fall, but this one is {at(formula)} at "
            f"l = {at(L)} and {at(later)} at l = {at(_U)}"
        ),
    )
    end: Term = Sup(_U.name, Exists(("l",), anyone, compare("<=", _U, formula)))
    ending = "tend to 1 as l rises, but this tends to"
    if not build.is_infinite(hi):
        end, ending = substitute(formula, {"l": hi}), "end at 1, but this ends at"
    yield _Condition(compare("==", end, ONE), lambda at: f"a Cdf must {ending} {at(end)}")
    start = Inf(_U.name, Exists(("l",), anyone, compare("<=", formula, _U)))
    starting = f"start from 0, with no mass at {show(lo)}, but this starts from"
    if build.is_infinite(lo):
        starting = "tend to 0 as l falls, but this tends to"
    yield _Condition(compare("==", start, ZERO), lambda at: f"a Cdf must {starting} {at(start)}")
