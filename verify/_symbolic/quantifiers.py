"""Quantifiers and bounds: cut each variable's line until the statement is settled on each piece."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

import sympy as sp

from verify._core import build
from verify._core.terms import Compare, Exists, Forall, Inf, Statement, Sup
from verify._core.tree import free
from verify._symbolic import arithmetic
from verify._symbolic.bridge import Expr
from verify._symbolic.effort import Stuck
from verify._symbolic.intervals import along
from verify._symbolic.region import RELATIONS, Region

if TYPE_CHECKING:
    from verify._symbolic.interpreter import Scope


def outcome(test: Callable[[], bool]) -> bool | Stuck:
    try:
        return test()
    except Stuck as stuck:
        return stuck


def settled(outcomes: Iterable[bool | Stuck], *, decisive: bool) -> bool:
    """`or` if `decisive` is true, else `and`. One part may settle it though another is stuck."""
    stuck = None
    for each in outcomes:
        if isinstance(each, Stuck):
            stuck = each
        elif each == decisive:
            return decisive
    if stuck:
        raise stuck
    return not decisive


def decide(scope: Scope, statement: Forall | Exists) -> bool:
    """By the first variable. Each limit is tested as soon as all its variables have values."""
    (name, *rest), decisive = statement.variables, isinstance(statement, Exists)
    limits = build.conjuncts(statement.range)
    now = build.all_of(limit for limit in limits if free(limit).isdisjoint(rest))
    later = build.all_of(limit for limit in limits if not free(limit).isdisjoint(rest))
    body = type(statement)(tuple(rest), later, statement.body) if rest else statement.body

    def test(region: Region, x: Expr) -> bool:
        inner = scope.within(region, name, x)
        if not inner.truth(now):
            return not decisive
        try:
            return inner.truth(body)
        except Stuck:
            if region is not scope.region and _somewhere(inner, body, decisive):
                return decisive
            raise

    pieces = along(scope.region, name, lambda region, x: outcome(partial(test, region, x)))
    return settled((piece.result for piece in pieces), decisive=decisive)


def _somewhere(scope: Scope, statement: Statement, wanted: bool) -> bool:
    """Whether a comparison has this truth on part of the interval, past a root with no formula."""
    if not isinstance(statement, Compare):
        return False
    gap = arithmetic.gap(scope.value(statement.left), scope.value(statement.right))
    known = scope.region.knowledge(gap)
    taken = (0, *known.changes) if known.changes and known.along is scope.region else ()
    return any((sign in RELATIONS[statement.relation]) == wanted for sign in taken)


def bound(scope: Scope, term: Sup | Inf) -> Expr:
    def test(region: Region, x: Expr) -> bool:
        return scope.within(region, term.variable, x).truth(term.condition)

    upper = isinstance(term, Sup)
    for piece in along(scope.region, term.variable, test, backwards=upper):
        if piece.result:
            return piece.upper if upper else piece.lower
    return -sp.oo if upper else sp.oo
