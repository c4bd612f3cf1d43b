"""A mean over people as means against one law each, with `y` eliminated and groups pooled."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, TypeAlias

from verify._core import build
from verify._core.build import FALSE, ONE, UNDEFINED, ZERO, add, choose, compare, div, mul, sub
from verify._core.names import with_key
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
    Statement,
    Term,
    Var,
)
from verify._core.tree import children, free, substitute, walk
from verify._language import model_formulas, traits
from verify._language.intervals import ANYWHERE, UNIT, inside
from verify._language.likely_mistakes import outside_data, refuse_outside_span
from verify._language.range_analysis import RangeContext
from verify._language.scope import Person, Point, Scope

Among: TypeAlias = Literal["everyone", "positives", "negatives"]


@dataclass(frozen=True)
class _MeanBody:
    """A formula about one person of a group, for each outcome."""

    group: str
    variable: str
    positive: Term
    negative: Term
    # What is known of the person's variables, and the law of each one that is a trait.
    context: RangeContext
    traits: Mapping[str, str]


def rate_at(scope: Scope, group: str, at: Term) -> Term:
    if scope.setting.data:
        return Rate(scope.setting.groups[group].law, at)
    return substitute(model_formulas.rate(scope.setting, group), {"l": at})


def pooled(scope: Scope, population: str, among: Among, body: Callable[[Scope], Term]) -> Term:
    setting = scope.setting
    if population or not setting.named_groups:
        shares: Mapping[str, Term] = {population: ONE}
    else:
        shares = setting.shares or dict.fromkeys(setting.named_groups, ONE)
    integrands = [_integrand(scope, group, among, body) for group in shares]
    if not any(map(_may_cancel, integrands)):
        return _pooled(scope, shares, among, integrands)

    def part(sign: Term) -> Term:
        def clipped(formula: Term) -> Term:
            return ZERO if formula == ZERO else Max(mul(sign, formula), ZERO)

        halves = [
            replace(each, positive=clipped(each.positive), negative=clipped(each.negative))
            for each in integrands
        ]
        return _pooled(scope, shares, among, halves)

    return sub(part(ONE), part(build.neg(ONE)))


def _may_cancel(of: _MeanBody) -> bool:
    """Whether averaging over the traits or `y` first could cancel two infinite parts."""
    outcomes, context = (of.positive, of.negative), of.context
    if any(traits.may_cancel(context, x, [*of.traits], of.variable) for x in outcomes if of.traits):
        return True
    if (context.model.span.is_bounded and not of.traits) or of.positive == of.negative:
        return False
    lows, highs = zip(*map(context.extent, outcomes), strict=True)
    if not any(isinstance(lows[n], float) and isinstance(highs[1 - n], float) for n in (0, 1)):
        return False
    person = {of.variable, *of.traits}
    return not any(context.has_finite_mean(x, person) for x in (*outcomes, sub(*outcomes)))


def _pooled(
    scope: Scope, shares: Mapping[str, Term], among: Among, integrands: Sequence[_MeanBody]
) -> Term:
    setting = scope.setting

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
    if any(model_formulas.may_lack_positives(setting, group) for group in shares):
        top = total(lambda each: mass(each, each.positive, ZERO))
    else:
        top = total(lambda each: mul(mass(each, ONE, ZERO), _positives(scope, each)))
    return div(top, total(lambda each: mass(each, ONE, ZERO)))


def _integrand(scope: Scope, group: str, among: Among, body: Callable[[Scope], Term]) -> _MeanBody:
    own = ("l", "y", *(scope.setting.traits if scope.setting.features is None else ["person"]))
    captured = frozenset(name for name in own if name in scope.local) - scope.of_person
    inner, variable = scope.bind("l")
    law = scope.setting.groups[group].law
    inner = replace(inner, narrowed=inner.context.with_person(variable, law))
    inner, outcome = inner.bind("y", UNIT)
    laws: dict[str, str] = {}
    for trait in scope.setting.traits:
        inner, name = inner.bind(trait)
        laws[name] = traits.law_of(scope.context.model, trait, group)
        inner = replace(inner, narrowed=inner.context.with_person(name, laws[name]))
    someone = Person(group, dict(zip(scope.setting.traits, map(Var, laws), strict=True)))
    if scope.setting.features is not None:
        person = Var(variable)
        inner = inner.let({"person": Point(person), "l": rate_at(scope, group, person)})
    formula = body(
        replace(
            inner,
            person=group,
            people={**inner.people, **dict.fromkeys([variable, outcome, *laws], someone)},
            traits=someone.traits,
            of_person=frozenset(own) - captured,
            captured=captured,
        )
    )
    if among != "everyone" or outcome in free(formula):
        scope.setting.keys_relied_on.add("rate")
    positive = ZERO if among == "negatives" else substitute(formula, {outcome: ONE})
    negative = ZERO if among == "positives" else substitute(formula, {outcome: ZERO})
    traits.refuse_anyones(scope, formula)
    used = {name: law for name, law in laws.items() if name in free(formula)}
    return _MeanBody(group, variable, positive, negative, inner.context, used)


def _everyone(scope: Scope, integrand: _MeanBody) -> Term:
    person = Var(integrand.variable)
    rate = rate_at(scope, integrand.group, person)
    vanishes = model_formulas.may_vanish(scope.setting, integrand.group)
    body = _mixed(integrand.context, rate, vanishes, integrand.positive, integrand.negative)
    own = scope.setting.groups[integrand.group]
    # With the first group's positives but a rate of its own, it has that one's people, reweighted.
    is_reweighted = own.same == "positives" and (vanishes or _differs(scope, integrand.group))
    if is_reweighted and vanishes:
        scope.setting.keys_relied_on.add(with_key("population", integrand.group))
    weight = div(rate_at(scope, own.law, person), rate) if is_reweighted else ONE
    return _weighted(scope, integrand, False, weight, body)


def _positives(scope: Scope, integrand: _MeanBody) -> Term:
    if scope.setting.groups[integrand.group].same == "population" and _differs(
        scope, integrand.group
    ):
        weight = rate_at(scope, integrand.group, Var(integrand.variable))
        return _weighted(scope, integrand, False, weight, integrand.positive)
    return _weighted(scope, integrand, True, ONE, integrand.positive)


def _differs(scope: Scope, group: str) -> bool:
    first = scope.setting.groups[group].law
    return model_formulas.rate(scope.setting, first) != model_formulas.rate(scope.setting, group)


def _weighted(scope: Scope, of: _MeanBody, positives: bool, weight: Term, body: Term) -> Term:
    law = scope.setting.groups[of.group].law
    mean = _in_range(scope, of, Mean(law, positives, of.variable, mul(weight, body)))
    return mean if weight == ONE else div(mean, Mean(law, positives, of.variable, weight))


def _mixed(
    context: RangeContext, rate: Term, may_vanish: bool, positive: Term, negative: Term
) -> Term:
    """rate*positive + (1 - rate)*negative, in which an outcome that can't happen doesn't count."""
    again = partial(_mixed, context, rate, may_vanish)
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
    plain = [not may_vanish or risks[0] <= sure[1], risks[1] <= sure[0]]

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
    tests = [scope.setting.span.holds(t) for t in thresholds if not scope.context.in_span(t)]
    test = build.all_of([*tests, *(_guards(of) if scope.in_builtin and of.traits else ())])
    if scope.calls:
        for each in walk(mean.body):
            if isinstance(each, Compare) and Var(mean.variable) in (each.left, each.right):
                for side in (each.left, each.right):
                    if side != Var(mean.variable):
                        refuse_outside_data(scope, side)
    # The mean stays in the tree, so that asking for it can be refused.
    whole = traits.averaged(of.context, mean, of.traits)
    return mul(UNDEFINED, whole) if test == FALSE else choose(test, whole, UNDEFINED)


def _guards(of: _MeanBody) -> Iterator[Statement]:
    """The tests by which a cost with traits, which is written out, keeps to the span."""
    for node in (
        x for body in (of.positive, of.negative) for x in _unconditional(body, tests=True)
    ):
        if (
            isinstance(node, If)
            and node.otherwise == UNDEFINED
            and of.variable not in free(node.test)
        ):
            yield node.test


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
