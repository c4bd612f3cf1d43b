"""`E` and its relatives as means against one law each, with `y` eliminated and groups pooled."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, TypeAlias

from verify._core import build
from verify._core.build import FALSE, ONE, UNDEFINED, ZERO, add, choose, compare, div, mul, sub
from verify._core.terms import (
    Add,
    And,
    Apply,
    Call,
    Compare,
    Cost,
    Div,
    If,
    Max,
    Mean,
    Min,
    Mul,
    Node,
    Num,
    Pow,
    Rate,
    Term,
    Var,
)
from verify._core.tree import children, free, substitute, walk
from verify._language import lower, model_formulas, syntax
from verify._language.intervals import ANYWHERE, UNIT, inside
from verify._language.likely_mistakes import outside_data, refuse_outside_span
from verify._language.range_analysis import RangeContext
from verify._language.scope import Point, Primitive, Scope, SpecialForm

Among: TypeAlias = Literal["everyone", "positives", "negatives"]


@dataclass(frozen=True)
class _MeanBody:
    """A formula about one person of a group, for each outcome."""

    group: str
    variable: str
    positive: Term
    negative: Term


def primitive(name: str, among: Among, *, probability: bool = False) -> Primitive:
    def form(outer: Scope, ending: str) -> SpecialForm:
        def apply(scope: Scope, node: syntax.Call) -> Term:
            if len(node.arguments) != 1:
                raise scope.error(f"{name} takes 1 argument, not {len(node.arguments)}", node)

            def body(inner: Scope) -> Term:
                if probability:
                    return choose(lower.statement(inner, node.arguments[0]), ONE, ZERO)
                return lower.term(inner, node.arguments[0])

            located = replace(scope, place=scope.at(node))
            return _pooled(located, ending or outer.population, among, body)

        return SpecialForm(name, apply)

    return Primitive(form, has_group_forms=True)


def rate_at(scope: Scope, group: str, at: Term) -> Term:
    if scope.setting.data:
        return Rate(scope.setting.groups[group].law, at)
    return substitute(model_formulas.rate(scope.setting, group), {"l": at})


def _pooled(scope: Scope, population: str, among: Among, body: Callable[[Scope], Term]) -> Term:
    setting = scope.setting
    if population or not setting.named_groups:
        shares: Mapping[str, Term] = {population: ONE}
    else:
        shares = {"a": setting.share, "b": sub(ONE, setting.share)}
    integrands = [_integrand(scope, group, among, body) for group in shares]

    def total(mean: Callable[[_MeanBody], Term]) -> Term:
        return add(*(mul(shares[each.group], mean(each)) for each in integrands))

    def mass(each: _MeanBody, positive: Term, negative: Term) -> Term:
        return _everyone(scope, replace(each, positive=positive, negative=negative))

    if among == "everyone":
        return total(lambda each: _everyone(scope, each))
    if among == "negatives":
        top = total(lambda each: mass(each, ZERO, each.negative))
        return div(top, total(lambda each: mass(each, ZERO, ONE)))
    if len(integrands) == 1:
        return _positives(scope, integrands[0])
    if setting.data:  # A group may have no positives at all.
        top = total(lambda each: mass(each, each.positive, ZERO))
    else:
        top = total(lambda each: mul(mass(each, ONE, ZERO), _positives(scope, each)))
    return div(top, total(lambda each: mass(each, ONE, ZERO)))


def _integrand(scope: Scope, group: str, among: Among, body: Callable[[Scope], Term]) -> _MeanBody:
    own = ("l", "y") if scope.setting.features is None else ("l", "y", "person")
    captured = frozenset(name for name in own if name in scope.local) - scope.of_person
    inner, variable = scope.bind("l")
    inner, outcome = replace(inner, narrowed=inner.context.with_person(variable)).bind("y", UNIT)
    if scope.setting.features is not None:
        person = Var(variable)
        inner = inner.let({"person": Point(person), "l": rate_at(scope, group, person)})
    formula = body(
        replace(
            inner,
            person=group,
            people={**inner.people, variable: group, outcome: group},
            of_person=frozenset(own) - captured,
            captured=captured,
        )
    )
    if among != "everyone" or outcome in free(formula):
        scope.setting.keys_relied_on.add("rate")
    positive = ZERO if among == "negatives" else substitute(formula, {outcome: ONE})
    negative = ZERO if among == "positives" else substitute(formula, {outcome: ZERO})
    return _MeanBody(group, variable, positive, negative)


def _everyone(scope: Scope, integrand: _MeanBody) -> Term:
    person = Var(integrand.variable)
    rate = rate_at(scope, integrand.group, person)
    context = scope.context.with_person(integrand.variable)
    body = _mixed(context, rate, integrand.positive, integrand.negative)
    shared = scope.setting.groups[integrand.group].same == "positives"
    # With a's positives but a rate of its own, a group's population is a's, reweighted.
    weight = div(rate_at(scope, "a", person), rate) if shared and _differs(scope) else ONE
    return _weighted(scope, integrand, False, weight, body)


def _positives(scope: Scope, integrand: _MeanBody) -> Term:
    if scope.setting.groups[integrand.group].same == "population" and _differs(scope):
        weight = rate_at(scope, integrand.group, Var(integrand.variable))
        return _weighted(scope, integrand, False, weight, integrand.positive)
    return _weighted(scope, integrand, True, ONE, integrand.positive)


def _differs(scope: Scope) -> bool:
    return model_formulas.rate(scope.setting, "a") != model_formulas.rate(scope.setting, "b")


def _weighted(scope: Scope, of: _MeanBody, positives: bool, weight: Term, body: Term) -> Term:
    law = scope.setting.groups[of.group].law
    mean = _in_range(scope, of, Mean(law, positives, of.variable, mul(weight, body)))
    return mean if weight == ONE else div(mean, Mean(law, positives, of.variable, weight))


def _mixed(context: RangeContext, rate: Term, positive: Term, negative: Term) -> Term:
    """rate*positive + (1 - rate)*negative, in which an outcome that can't happen doesn't count."""
    again = partial(_mixed, context, rate)
    match positive, negative:
        case _ if positive == negative:
            return positive
        case Num(), Num():
            summands = [negative, mul(sub(positive, negative), rate)]
            return add(*(summands[::-1] if negative.value < 0 else summands))
        case If(test, a, b), If(other, c, d) if test == other:
            return choose(test, again(a, c), again(b, d))
        case If(test, a, b), Num():
            return choose(test, again(a, negative), again(b, negative))
        case Num(), If(test, c, d):
            return choose(test, again(positive, c), again(positive, d))
    risks = [_risks(context, each) for each in (positive, negative)]
    sure = [set(_unconditional(each, tests=False)) for each in (positive, negative)]
    # An outcome needs no guard if it always has a chance, or if the other is undefined with it.
    plain = [not isinstance(rate, Rate) or risks[0] <= sure[1], risks[1] <= sure[0]]

    def outcome(index: int, chance: Term, value: Term) -> Term:
        if not plain[index]:
            return choose(compare("<", ZERO, chance), mul(chance, value), ZERO)
        is_covered = plain[1 - index] and risks[index] <= sure[1 - index]
        is_idle = is_covered and _is_zero(value) and not _is_zero((negative, positive)[index])
        return ZERO if is_idle else mul(chance, value)

    return add(outcome(0, rate, positive), outcome(1, sub(ONE, rate), negative))


def _risks(context: RangeContext, term: Node) -> set[Node]:
    """The parts that may be undefined even if their own arguments are not."""
    match term:
        case _ if isinstance(term, Term) and context.is_finite(term):
            return set()
        case Cost(_, l, t) if context.in_span(l) and context.in_span(t):
            return set()
        case Add(parts) if sum(not context.is_finite(each) for each in parts) > 1:
            return {term}
        case Add() | Mul() | Min() | Max() | If():
            values = (part for part in children(term) if isinstance(part, Term))
            return set[Node]().union(*(_risks(context, part) for part in values))
    return {term}


def _is_zero(term: Term) -> bool:
    return isinstance(term, Mul) and term.factors[0] == ZERO


def _in_range(scope: Scope, of: _MeanBody, mean: Mean) -> Term:
    """The mean, made undefined where its threshold is outside the span.

    That follows anyway, except for a built-in measure such as `U`, which only compares the cost.
    Its test is gone from the mean if the rate makes both branches equal.
    """
    bodies = (mean.body, of.positive, of.negative) if scope.in_builtin else (mean.body,)
    costs = [
        node
        for body in bodies
        for node in _unconditional(body, tests=scope.in_builtin)
        if isinstance(node, Cost) and mean.variable not in free(node.t)
    ]
    for lost in (each for each in costs if each not in walk(mean.body)):
        refuse_outside_span(replace(mean, body=lost), scope.context, scope.place)
    thresholds = dict.fromkeys(each.t for each in costs)
    test = build.all_of(
        scope.setting.span.holds(t) for t in thresholds if not scope.context.in_span(t)
    )
    if scope.calls:
        for each in walk(mean.body):
            if isinstance(each, Compare) and Var(mean.variable) in (each.left, each.right):
                for side in (each.left, each.right):
                    if side != Var(mean.variable):
                        refuse_outside_data(scope, side)
    # The mean stays in the tree, so that asking for it can be refused.
    return mul(UNDEFINED, mean) if test == FALSE else choose(test, mean, UNDEFINED)


def _unconditional(node: Node, *, tests: bool) -> Iterator[Node]:
    """The subterms that the node is undefined without, and with `tests` those of its outer
    tests."""
    yield node
    strict = Add | Mul | Div | Pow | Call | Min | Max | Cost | Apply
    if isinstance(node, strict) or (tests and isinstance(node, If | And | Compare)):
        for part in children(node)[: 1 if isinstance(node, If) else None]:
            yield from _unconditional(part, tests=tests)


def refuse_outside_data(scope: Scope, threshold: Term) -> None:
    """Refuse a number or a range that lies beyond a table's scores."""
    if scope.setting.data and isinstance(threshold, Num | Var):
        known, span = scope.context.extent(threshold), scope.context.span
        if known != ANYWHERE and not inside(known, span):
            raise scope.error(outside_data(*map(float, span)))
