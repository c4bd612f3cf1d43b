"""What takes a range: quantifiers, sup and inf, maximum and argmax."""

from verify._core import build
from verify._core.terms import Defined, Exists, Forall, Inf, Node, Sup, Var
from verify._core.tree import free, fresh, substitute
from verify._language import kinks, lower, points, ranges
from verify._language.ranges import Lowered
from verify._language.scope import Meaning, Point, Scope
from verify._language.syntax import Bounded, Quantifier


def quantified(scope: Scope, node: Bounded | Quantifier) -> Node:
    found = ranges.lowered(scope, node)
    body = lower.statement(found.scope, node.body)
    if node.name == "forall":
        return kinks.forall(found.scope.context, found.variables, found.limits, body)
    needs, body = kinks.witnessed(found.scope.context, found.variables, body)
    return Exists(found.variables, build.all_of([found.limits, needs]), body)


def _only_variable(scope: Scope, node: Bounded | Quantifier, found: Lowered) -> str:
    if len(found.variables) != 1:
        raise scope.error(f"{node.name} needs a range with exactly one variable", node)
    return found.variables[0]


def bound(scope: Scope, node: Bounded | Quantifier) -> Node:
    found = ranges.lowered(scope, node)
    if found.has_points:
        raise scope.error(points.NO_NUMBER, node)
    body = lower.statement(found.scope, node.body)
    parts = [found.limits, *kinks.witnessed(found.scope.context, found.variables, body)]
    kind = Sup if node.name == "sup" else Inf
    return kind(_only_variable(scope, node, found), build.all_of(parts))


def extremum(scope: Scope, node: Bounded | Quantifier) -> Node:
    """The least upper, or greatest lower, bound of an expression's values."""
    found = ranges.lowered(scope, node)
    body = lower.term(found.scope, node.body)
    limits = build.all_of([found.limits, kinks.differentiable(body, found.variables)])
    level = fresh("v", {*free(body), *free(limits), *found.variables, *scope.setting.parameters})
    kind, sides = (Sup, (Var(level), body)) if node.name == "maximum" else (Inf, (body, Var(level)))
    return kind(level, Exists(found.variables, limits, build.compare("<=", *sides)))


def optimiser(scope: Scope, node: Bounded | Quantifier) -> Meaning:
    """The infimum of the points that attain the extremum: ties go to the lowest. Like the extremum,
    it passes over the points at which the expression is undefined."""
    found, space = ranges.lowered(scope, node), scope.setting.features
    if found.has_points and not (space and space.likelihoods):
        cause = (
            "the points of an unknown space have no order to break a tie: use maximum or minimum"
        )
        raise scope.error(cause, node)
    body = lower.term(found.scope, node.body)
    limits = build.all_of(
        [found.limits, kinks.differentiable(body, found.variables), Defined(body)]
    )
    variable = _only_variable(scope, node, found)
    other = fresh("u", {*free(body), *free(limits), *scope.setting.parameters})
    rival = {variable: Var(other)}
    sides = (substitute(body, rival), body)
    best = build.compare("<=", *(sides if node.name == "argmax" else sides[::-1]))
    first = Inf(variable, build.all_of([limits, Forall((other,), substitute(limits, rival), best)]))
    if not found.has_points:
        return first
    return Point(build.choose(build.compare("<", first, build.OO), first, build.UNDEFINED))


BINDERS = {
    "forall": quantified,
    "exists": quantified,
    "sup": bound,
    "inf": bound,
    "maximum": extremum,
    "minimum": extremum,
    "argmax": optimiser,
    "argmin": optimiser,
}
