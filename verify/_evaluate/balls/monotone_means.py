"""Whether a mean, or the difference of two, is monotone in a variable.

A mean is so if its body is for every person. A difference is so by stochastic dominance.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from verify._core import terms
from verify._core.build import ONE, ZERO, all_of, choose, compare, negate, sub
from verify._core.terms import Forall, Mean, Num, Statement, Term, Var
from verify._core.tree import free, rewrite, substitute
from verify._evaluate.balls.context import BallContext
from verify._semantics.budget import Unsupported

_K, _L, _R, _T, _U = (Var(f"{name}@") for name in "klrtu")


def direction(scope: BallContext, term: Term, variable: str) -> int | None:
    """1 if the term never falls where it is finite, -1 if it never rises, 0 if it is constant."""
    if variable not in free(term):
        return 0
    if not free(term).isdisjoint(each.name for each in (_K, _L, _R, _T, _U)):
        return None
    match term:
        case Var():
            return 1
        case terms.If(_, inner, terms.Undefined()):
            return direction(scope, inner, variable)
        case terms.Add((Mean() as plus, terms.Mul((Num(-1), Mean() as minus)))) | terms.Add(
            (terms.Mul((Num(-1), Mean() as minus)), Mean() as plus)
        ) if way := _of_gap(scope, plus, minus, variable):
            return way
        case terms.Add(parts):
            ways = {direction(scope, each, variable) for each in parts} - {0}
            return ways.pop() if len(ways) == 1 else None
        case terms.Mul(parts) if (
            len(moving := [each for each in parts if variable in free(each)]) == 1
        ):
            fixed = [each for each in parts if variable not in free(each)]
            return _scaled(scope, direction(scope, moving[0], variable), fixed)
        case terms.Div(top, bottom) if variable not in free(bottom):
            return _scaled(scope, direction(scope, top, variable), [bottom])
        case Mean():
            return _of_mean(scope, term, variable)
    return None


def _scaled(scope: BallContext, way: int | None, factors: list[Term]) -> int | None:
    for factor in factors:
        way = way and way * scope.sign(scope.real(factor))
    return way


def _of_mean(scope: BallContext, mean: Mean, variable: str) -> int | None:
    """The direction that the body has for every person. In a table, any rate stands in for the
    person's own, which spares a sweep for each row."""
    own = terms.Rate(mean.law, _L)
    first, second = (
        rewrite(_body(mean, _L, variable, t), lambda part: _R if part == own else part)
        for t in (_T, _U)
    )
    variables, limits = [_L, _T, _U], [scope.model.has_mass_at(mean.law, _L), compare("<", _T, _U)]
    if _R.name in free(first):
        variables.insert(0, _R)
        limits += [compare("<=", ZERO, _R), compare("<=", _R, ONE)]
    return _order(scope, variables, limits, first, second)


def _of_gap(scope: BallContext, plus: Mean, minus: Mean, variable: str) -> int | None:
    """The direction of the difference of one body's means under two laws, if one law dominates
    the other and the body's increments are monotone in l."""
    if _body(plus, _L, variable, _T) != _body(minus, _L, variable, _T):
        return None
    if (span := scope.model.span_of(plus.law)) != scope.model.span_of(minus.law):
        return None
    below = choose(compare("<=", _L, _K), ONE, ZERO)
    theirs, ours = (Mean(each.law, each.positives, _L.name, below) for each in (minus, plus))
    if not (dominance := _order(scope, (_K,), [], theirs, ours)):
        return None
    high, low = (sub(_body(plus, l, variable, _U), _body(plus, l, variable, _T)) for l in (_L, _K))
    limits = [
        span.has_people_at(_K),
        compare("<", _K, _L),
        span.has_people_at(_L),
        compare("<", _T, _U),
    ]
    way = _order(scope, (_K, _L, _T, _U), limits, high, low)
    return way and way * dominance


def _body(mean: Mean, l: Var, variable: str, t: Var) -> Term:
    return substitute(mean.body, {variable: t, mean.variable: l})


def _order(
    scope: BallContext, variables: Sequence[Var], limits: list[Statement], first: Term, second: Term
) -> int | None:
    """1 if the second term is never below the first, -1 if it is never above it.

    Where either is undefined nothing is asked, as such points have no mass in a finite mean.
    """
    names = tuple(each.name for each in variables)
    with suppress(Unsupported):
        for way, wrong in ((1, compare("<", second, first)), (-1, compare("<", first, second))):
            if scope.truth(Forall(names, all_of(limits), negate(wrong))):
                return way
    return None
