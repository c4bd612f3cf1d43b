"""Means against a law: an integral for each density in it, and a sum over its atoms."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

from verify._core.errors import InputError
from verify._core.model import Atom, Beta, Cdf, Density, Mixture, Normal, Shape, Table, Uniform
from verify._core.terms import Mean, Term
from verify._evaluate.balls import extended, tables
from verify._evaluate.balls.calculus import differentiate
from verify._evaluate.balls.errors import Unsettled
from verify._evaluate.balls.extended import ABOVE, UNDEFINED
from verify._evaluate.balls.forms import ONE, ZERO, Form
from verify._evaluate.balls.functions import exp, power, special
from verify._evaluate.balls.limits import Quantity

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
    constant = scope.formula().real
    match shape:
        case Atom(at):
            return body(scope, constant(at))
        case Uniform(lower, upper):
            a, b = constant(lower), constant(upper)
            return extended.divide(scope.integrate(a, b, body), b - a, scope.sign)
        case Cdf(formula):
            atoms = scope.remembered(shape, (), lambda at: _jumps(at, formula))
            parts = [extended.multiply([mass, body(scope, at)], scope.sign) for at, mass in atoms]
            return extended.add([*parts, _against(scope, shape, body)])
        case Beta(first, second):
            p, q = constant(first), constant(second)
            mass: Quantity = (
                special("gamma", p) * special("gamma", q) * power(special("gamma", p + q), -1)
            )
        case _:
            mass = scope.remembered(shape, (), lambda at: _against(at, shape, lambda *_: ONE))
    return extended.divide(_against(scope, shape, body), mass, scope.sign)


def _against(scope: Scope, shape: Beta | Normal | Density | Cdf, body: Function) -> Quantity:
    """The integral against a density that need not have mass 1."""

    def weighted(at: Scope, l: Form) -> Quantity:
        return _weighed(at, _density(at.formula(l=l), shape, l), partial(body, at, l))

    return scope.integrate(ZERO, ONE, weighted)


def _density(scope: Scope, shape: Beta | Normal | Density | Cdf, l: Form) -> Form:
    match shape:
        case Beta(p, q):
            rising = extended.power(l, scope.real(p) - ONE, scope.sign)
            falling = extended.power(ONE - l, scope.real(q) - ONE, scope.sign)
            assert isinstance(rising, Form) and isinstance(falling, Form)
            return rising * falling
        case Normal(centre, spread):
            distance = (l - scope.real(centre)) * power(scope.real(spread), -1)
            return exp((distance * distance).scaled(Fraction(-1, 2)))
        case Density(formula):
            return scope.real(formula)
    return differentiate(scope.real(shape.formula), scope.cell.symbol)


def _jumps(scope: Scope, formula: Term) -> list[tuple[Form, Form]]:
    """Where a distribution function jumps, and by how much. It ends at 1."""
    pieces = list(scope.sweep(ZERO, ONE, lambda at, l: at.formula(l=l).real(formula)))
    before = [scope.approach(cell, -1).limit(form) for cell, form in pieces]
    after = [*(scope.approach(cell, 1).limit(form) for cell, form in pieces[1:]), ONE]
    jumps: list[tuple[Form, Form]] = []
    for (cell, _), left, right in zip(pieces, before, after, strict=True):
        if not (isinstance(left, Form) and isinstance(right, Form) and cell.upper):
            raise Unsettled("a distribution function is unbounded")
        if scope.sign(right - left):
            jumps.append((cell.upper, right - left))
    return jumps
