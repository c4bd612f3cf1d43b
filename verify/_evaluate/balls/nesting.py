"""Other orders for a mean over people and their traits, where one leaves a double integral."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, permutations

from verify._core import build
from verify._core.model import Model
from verify._core.terms import Add, Forall, If, Mean, Mul, Term, Var
from verify._core.tree import binding, free, fresh, substitute, walk
from verify._evaluate.balls.context import BallContext
from verify._evaluate.balls.forms import Form, Integral
from verify._semantics.budget import Unsupported

_MOST_MEANS = 3
_FLOOR = build.num(-(2**20))


def is_double(form: Form) -> bool:
    """Whether an integral's variable is in the body of an inner one, which can't be enclosed."""
    return any(
        isinstance(inner, Integral) and outer.dummy in inner.body.symbols
        for outer in form.walk()
        if isinstance(outer, Integral)
        for inner in outer.body.walk()
    )


def reordered(scope: BallContext, term: Mean) -> Iterator[Mean]:
    """The same finite mean in other orders, by Tonelli's theorem, if its body is bounded below."""
    model, means, body = scope.model, [term], term.body
    taken = {*free(term), *model.values, *(x for part in walk(term) for x in binding(part)[0])}
    while len(means) < _MOST_MEANS and (inner := next(_averaged(body, model), None)):
        taken.add(name := fresh(inner.variable, taken))
        means.append(replace(inner, variable=name))
        body = _lifted(body, means[-1], model)
    if means[1:] and all(_has_floor(scope, means, each) for each in _branches(body)):
        for order in reversed([*islice(permutations(means), 1, None)]):
            whole = replace(order[-1], body=body)
            for mean in order[-2::-1]:
                whole = replace(mean, body=whole)
            yield whole


def _averaged(term: Term, model: Model) -> Iterator[Mean]:
    """The means over a trait in which the term is affine."""
    match term:
        case Mean(law) if law in model.traits:
            yield term
        case If(_, then, otherwise):
            yield from (each for part in (then, otherwise) for each in _averaged(part, model))
        case Add(parts) | Mul(parts):
            yield from (each for part in parts for each in _averaged(part, model))


def _lifted(term: Term, over: Mean, model: Model) -> Term:
    """A term in a new variable, whose mean under the trait's law is this term."""
    match term:
        case Mean(law, _, variable, body) if law == over.law:
            return substitute(body, {variable: Var(over.variable)})
        case If(test, then, otherwise):
            return If(test, _lifted(then, over, model), _lifted(otherwise, over, model))
        case Add(parts):
            return build.add(*(_lifted(part, over, model) for part in parts))
        case Mul(factors):
            # A product of two means is not the mean of a product, so only one factor is opened.
            for index, factor in enumerate(factors):
                if any(each.law == over.law for each in _averaged(factor, model)):
                    opened = _lifted(factor, over, model)
                    return build.mul(*factors[:index], opened, *factors[index + 1 :])
    return term


def _branches(term: Term) -> list[Term]:
    return _branches(term.then) + _branches(term.otherwise) if isinstance(term, If) else [term]


def _has_floor(scope: BallContext, means: list[Mean], term: Term) -> bool:
    used = [mean for mean in means if mean.variable in free(term)]
    limits = build.all_of(scope.model.has_mass_at(x.law, Var(x.variable)) for x in used)
    above = build.compare("<=", _FLOOR, term)
    with suppress(Unsupported):
        return scope.truth(
            Forall(tuple(x.variable for x in used), limits, above) if used else above
        )
    return False
