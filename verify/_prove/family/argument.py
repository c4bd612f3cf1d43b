"""Deciding a statement in a region, with rules for shapes and a note of each step."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass

import sympy as sp

from verify._core import build
from verify._core.terms import And, Compare, Continuous, Forall, Implies, Num, Statement, Term, Var
from verify._prove.family.continuity import is_continuous
from verify._prove.family.moves import is_curved, is_monotone, is_unimodal
from verify._prove.family.notes import Note, Notebook, sign_parts
from verify._prove.family.shapes import Curved, Monotone, Unimodal, shape_of
from verify._symbolic import arithmetic
from verify._symbolic.bridge import Expr
from verify._symbolic.effort import Stuck
from verify._symbolic.interpreter import Scope
from verify._symbolic.region import ANY, RELATIONS, Signs


@dataclass(frozen=True)
class Argument(Scope):
    """Both answers of `truth` hold at every point of the region."""

    notebook: Notebook

    @staticmethod
    def on(scope: Scope, notebook: Notebook) -> Argument:
        return Argument(scope.model, scope.parameters, scope.region, scope.names, notebook)

    @property
    def plain(self) -> Scope:
        """The same scope, for work that the reader needn't see."""
        return Scope(self.model, self.parameters, self.region, self.names)

    def note(self, rule: str, *parts: object) -> None:
        self.notebook.notes.append(Note(rule, self.region, self.names, parts))

    def require(self, expr: Expr, allowed: Signs) -> bool:
        """Whether the sign is an allowed one. If that isn't known, it is a place to look."""
        try:
            return self.region.holds(expr, allowed)
        except Stuck:
            self.notebook.doubts.append([*self.region.facts(), (expr, ANY - allowed)])
            raise

    def value(self, term: Term) -> Expr:
        return self.plain.value(term)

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
                with suppress(Stuck):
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
