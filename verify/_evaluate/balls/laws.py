"""Means against a law: an integral for each density in it, and a sum over its atoms."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, TypeAlias, assert_never

from verify._core.errors import InputError
from verify._core.laws import Atom, Cdf, Ends, Shape, WithDensity
from verify._core.model import Mixture, Table
from verify._core.terms import Mean, Term
from verify._evaluate.balls import extended, tables
from verify._evaluate.balls.calculus import differentiate
from verify._evaluate.balls.extended import ABOVE, UNDEFINED
from verify._evaluate.balls.forms import ONE, ZERO, Form
from verify._evaluate.balls.limits import Quantity
from verify._semantics.budget import Unsupported

if TYPE_CHECKING:
    from verify._evaluate.balls.scope import Scope

Function: TypeAlias = Callable[["Scope", Form], Quantity]


def mean(scope: Scope, node: Mean) -> Quantity:
    population = scope.model.populations[node.law]
    law = population.law
    assert law is not None
    if isinstance(law, Table):
        return tables.mean(scope, node, law)

    def body(at: Scope, l: Form) -> Quantity:
        return at.bound(node.variable, l).term(node.body)

    if node.positives == population.of_positives:
        return _mixture_mean(scope, law, body)

    def tilt(at: Scope, l: Form) -> Quantity:
        rate = at.formula(l=l).term(population.rate)
        return rate if node.positives else extended.divide(ONE, rate, at.sign)

    def tilted(at: Scope, l: Form) -> Quantity:
        return _weighed(at, tilt(at, l), partial(body, at, l))

    mass = scope.remembered((node.law, node.positives), (), lambda at: _mixture_mean(at, law, tilt))
    if mass is ABOVE:
        raise InputError(
            "no population has these positives: their law divided by the outcome rate has "
            "infinite mass, so only E_pos and what is built on it can be computed"
        )
    return extended.divide(_mixture_mean(scope, law, tilted), mass, scope.sign)


def _weighed(scope: Scope, weight: Quantity, body: Callable[[], Quantity]) -> Quantity:
    """Their product, but 0 where there is no weight, even if the body is undefined there."""
    if weight == ZERO:
        return ZERO
    if (value := body()) is UNDEFINED and scope.order(weight, ZERO) == 0:
        return ZERO
    return extended.multiply([weight, value], scope.sign)


def _mixture_mean(scope: Scope, law: Mixture, body: Function) -> Quantity:
    weighted = [(scope.formula().real(weight), shape) for weight, shape in law.parts]
    return extended.add(
        [
            extended.multiply([weight, _shape_mean(scope, shape, body)], scope.sign)
            for weight, shape in weighted
            if scope.sign(weight)
        ]
    )


def _shape_mean(scope: Scope, shape: Shape, body: Function) -> Quantity:
    span = scope.model.span.ends
    match shape:
        case Atom(at):
            return body(scope, scope.formula().real(at))
        case Cdf(formula):
            atoms = scope.remembered(shape, (), lambda at: _jumps(at, formula))
            parts = [extended.multiply([mass, body(scope, at)], scope.sign) for at, mass in atoms]
            return extended.add([*parts, _against(scope, partial(_slope, formula), body, span)])
        case WithDensity():
            density, support = shape.density(span), shape.support(span)
            mass = scope.remembered(shape, (), lambda at: at.formula().term(shape.mass(span)))
            total = _against(scope, lambda at: at.real(density), body, support)
            return extended.divide(total, mass, scope.sign)
    assert_never(shape)


def _against(
    scope: Scope, density: Callable[[Scope], Form], body: Function, ends: Ends
) -> Quantity:
    """The integral against a density that need not have mass 1."""

    def weighted(at: Scope, l: Form) -> Quantity:
        return _weighed(at, density(at.formula(l=l)), partial(body, at, l))

    lower, upper = map(scope.formula().real, ends)
    return scope.integrate(lower, upper, weighted)


def _slope(formula: Term, scope: Scope) -> Form:
    return differentiate(scope.real(formula), scope.cell.symbol)


def _jumps(scope: Scope, formula: Term) -> list[tuple[Form, Form]]:
    """Where a distribution function jumps, and by how much. It ends at 1."""
    lo, hi = map(Form.number, scope.model.span)
    pieces = list(scope.sweep(lo, hi, lambda at, l: at.formula(l=l).real(formula)))
    before = [scope.approach(cell, -1).limit(form) for cell, form in pieces]
    after = [*(scope.approach(cell, 1).limit(form) for cell, form in pieces[1:]), ONE]
    jumps: list[tuple[Form, Form]] = []
    for (cell, _), left, right in zip(pieces, before, after, strict=True):
        if not (isinstance(left, Form) and isinstance(right, Form) and cell.upper):
            raise Unsupported("a distribution function is unbounded")
        if scope.sign(right - left):
            jumps.append((cell.upper, right - left))
    return jumps
