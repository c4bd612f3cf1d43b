"""Deciding a statement in a region, with rules for shapes and a note of each step."""

from __future__ import annotations

from contextlib import suppress

import sympy as sp

from verify._core import build
from verify._core.terms import And, Compare, Continuous, Forall, Implies, Num, Statement, Var
from verify._prove.family.continuity import is_continuous
from verify._prove.family.monotonicity import is_curved, is_monotone, is_unimodal
from verify._prove.family.notes import NoteTaker, sign_parts
from verify._prove.family.shapes import Curved, Monotone, Unimodal, shape_of
from verify._semantics.budget import Unsupported
from verify._symbolic import arithmetic
from verify._symbolic.region import RELATIONS


class Argument(NoteTaker):
    """Both answers of `truth` hold at every point of the region."""

    def truth(self, statement: Statement) -> bool:
        match statement:
            case Compare(_, Var() | Num(), Var() | Num()):
                return super().truth(statement)
            case Compare():
                return self._compare(statement)
            case Continuous():
                return is_continuous(self, statement)
            case Forall(names, limits, And(parts)):
                return self.truth(And(tuple(Forall(names, limits, part) for part in parts)))
            case Forall(names, limits, Implies(premise, consequence)):
                return self.truth(Forall(names, build.all_of([limits, premise]), consequence))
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

    def _compare(self, statement: Compare) -> bool:
        left, right = self.value(statement.left), self.value(statement.right)
        gap = arithmetic.gap(left, right)
        holds = gap is not sp.nan and self.require(gap, RELATIONS[statement.relation])
        verdict = (statement, " holds" if holds else " fails")
        if not arithmetic.is_finite(gap) or (left.is_Rational and right.is_Rational):
            self.note("closed form", *verdict, ": its sides are ", left, " and ", right)
        else:
            parts = sign_parts(gap, self.region.knowledge(gap))
            self.note("sign", *verdict, ": the right side less the left is ", *parts)
        return holds
