"""`E` and its relatives as means against one law each, with `y` eliminated and groups pooled."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from verify._core import build
from verify._core.build import ONE, ZERO, add, choose, compare, div, mul, num, sub
from verify._core.terms import (
    Apply,
    Call,
    Compare,
    Cost,
    Div,
    If,
    Mean,
    Mul,
    Node,
    Num,
    Pow,
    Rate,
    Term,
    Undefined,
    Var,
)
from verify._core.tree import binding, children, free, substitute, walk
from verify._language import lower, parts, syntax
from verify._language.extent import ANYWHERE, extent, inside
from verify._language.scope import Form, Primitive, Scope

Among: TypeAlias = Literal["everyone", "positives", "negatives"]


@dataclass(frozen=True)
class Integrand:
    """A formula about one person of a group, for each outcome."""

    group: str
    variable: str
    positive: Term
    negative: Term


def primitive(name: str, among: Among, *, probability: bool = False) -> Primitive:
    def form(outer: Scope, ending: str) -> Form:
        def apply(scope: Scope, node: syntax.Call) -> Term:
            if len(node.arguments) != 1:
                raise scope.error(f"{name} takes 1 argument, not {len(node.arguments)}", node)

            def body(inner: Scope) -> Term:
                if probability:
                    return choose(lower.statement(inner, node.arguments[0]), ONE, ZERO)
                return lower.term(inner, node.arguments[0])

            located = replace(scope, place=scope.at(node))
            return _pooled(located, ending or outer.population, among, body)

        return Form(name, apply)

    return Primitive(form, has_group_forms=True)


def rate_at(scope: Scope, group: str, at: Term) -> Term:
    if scope.setting.data:
        return Rate(scope.setting.groups[group].law, at)
    return substitute(parts.rate(scope.setting, group), {"l": at})


def _pooled(scope: Scope, population: str, among: Among, body: Callable[[Scope], Term]) -> Term:
    setting = scope.setting
    if population or not setting.two_groups:
        shares: Mapping[str, Term] = {population: ONE}
    else:
        shares = {"a": setting.share, "b": sub(ONE, setting.share)}
    integrands = [_integrand(scope, group, among, body) for group in shares]

    def total(mean: Callable[[Integrand], Term]) -> Term:
        return add(*(mul(shares[each.group], mean(each)) for each in integrands))

    def mass(each: Integrand, positive: Term, negative: Term) -> Term:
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


def _integrand(scope: Scope, group: str, among: Among, body: Callable[[Scope], Term]) -> Integrand:
    own = ("l", "y") if scope.setting.features is None else ("l", "y", "person")
    captured = frozenset(name for name in own if name in scope.local) - scope.of_person
    inner, variable = replace(scope, person=group).bind("l", scope.setting.span)
    if scope.setting.features is not None:
        person = Var(variable)
        inner = inner.with_point(variable).let(
            {"person": person, "l": rate_at(scope, group, person)}
        )

    def given(outcome: Term) -> Term:
        bound = inner.let({"y": outcome})
        return body(replace(bound, of_person=frozenset(own) - captured, captured=captured))

    positive = ZERO if among == "negatives" else given(ONE)
    negative = ZERO if among == "positives" else given(ZERO)
    return Integrand(group, variable, positive, negative)


def _everyone(scope: Scope, integrand: Integrand) -> Term:
    person = Var(integrand.variable)
    rate = rate_at(scope, integrand.group, person)
    body = _mixed(rate, integrand.positive, integrand.negative)
    shared = scope.setting.groups[integrand.group].same == "positives"
    # With a's positives but a rate of its own, a group's population is a's, reweighted.
    weight = div(rate_at(scope, "a", person), rate) if shared and _differs(scope) else ONE
    return _weighted(scope, integrand, False, weight, body)


def _positives(scope: Scope, integrand: Integrand) -> Term:
    if scope.setting.groups[integrand.group].same == "population" and _differs(scope):
        weight = rate_at(scope, integrand.group, Var(integrand.variable))
        return _weighted(scope, integrand, False, weight, integrand.positive)
    return _weighted(scope, integrand, True, ONE, integrand.positive)


def _differs(scope: Scope) -> bool:
    return parts.rate(scope.setting, "a") != parts.rate(scope.setting, "b")


def _weighted(scope: Scope, of: Integrand, positives: bool, weight: Term, body: Term) -> Term:
    law = scope.setting.groups[of.group].law
    mean = _in_range(scope, Mean(law, positives, of.variable, mul(weight, body)))
    return mean if weight == ONE else div(mean, Mean(law, positives, of.variable, weight))


def _mixed(rate: Term, positive: Term, negative: Term) -> Term:
    """rate*positive + (1 - rate)*negative, in which an outcome that can't happen doesn't count."""
    match positive, negative:
        case _ if positive == negative:
            return positive
        case Num(), Num():
            terms = [negative, mul(sub(positive, negative), rate)]
            return add(*(terms[::-1] if negative.value < 0 else terms))
        case If(test, a, b), If(other, c, d) if test == other:
            return choose(test, _mixed(rate, a, c), _mixed(rate, b, d))
        case If(test, a, b), Num():
            return choose(test, _mixed(rate, a, negative), _mixed(rate, b, negative))
        case Num(), If(test, c, d):
            return choose(test, _mixed(rate, positive, c), _mixed(rate, positive, d))
    first = _outcome(rate, positive, negative, certain=not isinstance(rate, Rate))
    return add(first, _outcome(sub(ONE, rate), negative, positive, certain=False))


def _outcome(chance: Term, value: Term, other: Term, *, certain: bool) -> Term:
    """chance*value, guarded if the chance can be 0 where only this outcome's value is undefined."""
    partial = (Div, Pow, Call, Undefined, Cost, Mean)
    risky = {each for each in walk(value) if isinstance(each, partial) and not _total(each)}
    if risky.issubset(walk(other)):
        return ZERO if _is_zero(value) and not _is_zero(other) else mul(chance, value)
    if certain or all(isinstance(each, Cost) for each in risky):
        return mul(chance, value)
    return choose(compare("<", ZERO, chance), mul(chance, value), ZERO)


def _total(node: Node) -> bool:
    return isinstance(node, Apply) or (isinstance(node, Pow) and build.is_polynomial(node))


def _is_zero(term: Term) -> bool:
    return isinstance(term, Mul) and term.factors[0] == ZERO


def _in_range(scope: Scope, mean: Mean) -> Term:
    """The mean, undefined where a threshold that it puts into a cost is outside the span."""
    lo, hi = span = scope.setting.span
    outside = []
    for node in _unconditional(mean.body, {mean.variable}):
        if isinstance(node, Cost) and not inside(extent(node.t, scope.all_extents()), span):
            outside.append(build.between(num(lo), node.t, num(hi)))
    if scope.calls:
        for each in walk(mean.body):
            if isinstance(each, Compare) and Var(mean.variable) in (each.left, each.right):
                for side in (each.left, each.right):
                    if side != Var(mean.variable):
                        refuse_outside_data(scope, side)
    return choose(build.all_of(outside), mean, build.UNDEFINED)


def _unconditional(node: Node, bound: set[str]) -> Iterator[Node]:
    """The costs whose threshold is the same for everyone, except in branches that guard it."""
    if isinstance(node, Cost) and not free(node.t) & bound:
        yield node
    guards = isinstance(node, If) and not free(node.test) & bound
    for part in children(node)[: 1 if guards else None]:
        yield from _unconditional(part, bound.union(binding(node)[0]))


def refuse_outside_data(scope: Scope, threshold: Term) -> None:
    """On a table's scale, a number or a range beyond its scores is a slip, not a refutation."""
    if scope.setting.data and isinstance(threshold, Num | Var):
        lo, hi = scope.setting.span
        known = extent(threshold, scope.all_extents())
        if known != ANYWHERE and not inside(known, (lo, hi)):
            raise scope.error(outside_data(float(lo), float(hi)))


def outside_data(lo: float, hi: float) -> str:
    return (
        f"this asks for a measure outside the data's span of scores, {lo:g} to {hi:g}: "
        "write the range with lo and hi, and use tau_0 in place of 1/2"
    )
