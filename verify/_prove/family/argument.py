"""Deciding a statement in a region, with rules for shapes and a note of each step."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import sympy as sp

from verify._core import build
from verify._core.shapes.optima import optimum
from verify._core.terms import (
    And,
    Call,
    Compare,
    Continuous,
    Exists,
    Forall,
    If,
    Implies,
    Inf,
    Mean,
    Node,
    Num,
    Operation,
    Statement,
    Sup,
    Term,
    Var,
)
from verify._core.tree import children, walk
from verify._prove.family.continuity import is_continuous
from verify._prove.family.monotonicity import is_curved, is_monotone, is_unimodal
from verify._prove.family.notes import NoteTaker, Related, sign_parts
from verify._prove.family.shapes import Curved, Monotone, Unimodal, shape_of
from verify._prove.family.witnesses import guesses, without
from verify._semantics.budget import Unsupported
from verify._symbolic import arithmetic
from verify._symbolic.facts import RELATIONS
from verify._symbolic.normal import is_zero

_SWEPT_SHARE = 0.8


class Argument(NoteTaker):
    """Both answers of `truth` hold at every point of the region."""

    def truth(self, statement: Statement) -> bool:
        match statement:
            case Compare(_, Var() | Num(), Var() | Num()):
                return super().truth(statement)
            case Compare("<" | "<=" as relation, Call("abs", inner), bound):
                either = (inner, build.neg(inner))
                return self.truth(And(tuple(Compare(relation, each, bound) for each in either)))
            case Compare():
                return self._compare(statement)
            case Continuous():
                return is_continuous(self, statement)
            case Forall(names, limits, And(parts)):
                return self.truth(And(tuple(Forall(names, limits, part) for part in parts)))
            case Forall(names, limits, Implies(premise, consequence)):
                return self.truth(Forall(names, build.all_of([limits, premise]), consequence))
            case Exists():
                return self._exists(statement)
            case Forall():
                with suppress(Unsupported):
                    match shape_of(statement):
                        case Monotone() as shape:
                            return is_monotone(self, shape)
                        case Unimodal() as shape:
                            return is_unimodal(self, shape)
                        case Curved() as shape:
                            return is_curved(self, shape)
        return super().truth(statement)

    def _exists(self, statement: Exists) -> bool:
        """Sweeping several variables through means is slow, so there a guess comes first."""
        is_slow = statement.variables[1:] and any(isinstance(x, Mean) for x in walk(statement))
        if is_slow and self._has_witness(statement):
            return True
        try:
            with self.region.effort.share(1 if is_slow else _SWEPT_SHARE):
                return self.quantified(statement)
        except Unsupported:
            if is_slow or not self._has_witness(statement):
                raise
        return True

    def _has_witness(self, statement: Exists) -> bool:
        for name, term in guesses(self.plain, statement):
            with suppress(Unsupported):
                if self.bound(name, self.real(term)).trial(without(statement, name), True):
                    return True
        return False

    def _compare(self, statement: Compare) -> bool:
        left, right = self.value(statement.left), self.value(statement.right)
        gap = arithmetic.gap(left, right)
        holds = gap is not sp.nan and self.require(gap, RELATIONS[statement.relation])
        verdict = (statement, " holds" if holds else " fails")
        for each in _optima(statement):
            how = ", from where the objective rises and falls"
            self.note("optimum", Related("==", each, self.value(each)), how)
        if arithmetic.is_finite(gap) and is_zero(gap):
            self.note("closed form", *verdict, ", as both sides are ", left)
        elif not arithmetic.is_finite(gap) or (left.is_Rational and right.is_Rational):
            self.note("closed form", *verdict, ", as its sides are ", left, " and ", right)
        else:
            parts = sign_parts(gap, self.region.knowledge(gap))
            self.note("sign", *verdict, ", as the right side less the left is ", *parts)
        return holds


def _optima(node: Node) -> Iterator[Term]:
    """The outermost ones that are always evaluated."""
    if isinstance(node, Sup | Inf) and optimum(node):
        yield node
    elif isinstance(node, Compare | Operation) and not isinstance(node, If):
        for part in children(node):
            yield from _optima(part)
