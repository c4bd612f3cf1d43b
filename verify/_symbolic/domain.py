"""The outermost region: free variables that meet any conditions on signs, divided into cases."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Generic, TypeVar

import sympy as sp

from verify._semantics.budget import Unsupported
from verify._symbolic.bridge import Expr
from verify._symbolic.constants import constant_sign
from verify._symbolic.facts import ANY, Fact
from verify._symbolic.normal import line, normal
from verify._symbolic.region import Effort, Knowledge, Region, Split
from verify._symbolic.signs import BISECTION, by_bisection, same_sign
from verify._symbolic.solver import possible_signs
from verify._symbolic.trigonometry import fourier_form

R = TypeVar("R")
_BISECTED_SHARE = 0.2


class Domain(Region):
    """The values of the variables that meet `conditions`. There may be none.

    `values` gives each variable in terms of those that no equation has fixed.
    """

    def __init__(
        self,
        values: Mapping[Expr, Expr],
        conditions: Sequence[Fact],
        effort: Effort,
        wider: Domain | None = None,
    ) -> None:
        super().__init__(tuple(values), effort, wider=wider)
        self.values, self._conditions = values, list(conditions)

    @staticmethod
    def of(variables: Sequence[Expr], effort: Effort) -> Domain:
        return Domain({x: x for x in variables}, [], effort)

    def facts(self) -> list[Fact]:
        return self._conditions

    def where(self, expr: Expr, signs: frozenset[int]) -> Domain:
        """The part on which a smooth expression has one of the signs."""
        if signs == {0} and (solved := self.solved(expr)):
            fixed = {solved[0]: solved[1]}
            values = {x: normal(value.xreplace(fixed)) for x, value in self.values.items()}
            kept = [(fact.xreplace(fixed), allowed) for fact, allowed in self._conditions]
            return Domain(values, kept, self.effort, self)
        return Domain(self.values, [*self._conditions, (expr, signs)], self.effort, self)

    def solved(self, expr: Expr) -> tuple[Expr, Expr, int] | None:
        """The last variable that the expression is linear in, its root, and the slope's sign."""
        for x in reversed(self.variables):
            if (straight := line(expr, x)) and (sign := self.knowledge(straight[0]).sign):
                return x, normal(-straight[1] / straight[0]), sign
        return None

    def examine(self, factor: Expr) -> Knowledge:
        last = next((x for x in reversed(self.variables) if x in factor.free_symbols), None)
        with suppress(Unsupported):
            waves = fourier_form(factor)
            if (simpler := same_sign(self, factor, last) if waves is None else waves) is not None:
                found = self.knowledge(simpler)
                if not isinstance(found.obstacle, Unsupported):
                    return found
        if last is None:
            if (sign := constant_sign(factor)) is None:
                raise Unsupported("a constant may be zero")
            return Knowledge.of(sign).because(factor, "by a certified enclosure")
        signs = ANY.intersection(*(each for fact, each in self._conditions if fact == factor))
        if len(signs) > 1:
            signs &= self._from_bounds(factor)
        found = Knowledge(signs).because(factor, "by its range")
        if len(signs) > 1 and not factor.is_polynomial():
            with suppress(Unsupported), self.effort.share(_BISECTED_SHARE):
                if enclosed := by_bisection(self, factor):
                    return enclosed.because(factor, BISECTION)
        if len(signs) > 1 and not self._is_only_bounded(factor):
            signs &= possible_signs(factor, self._conditions, self.effort)
            found = Knowledge(signs).because(factor, "by the solver")
        # With no sign left the domain is empty, and any answer is right.
        return replace(found, obstacle=Split(self, factor, signs)) if signs else Knowledge.of(1)

    @cached_property
    def _bounds(self) -> list[tuple[Expr, Expr, frozenset[int]] | None]:
        """Each condition as a variable, a rational, and the signs of their difference."""
        return [
            (bound[0], bound[1], frozenset(bound[2] * sign for sign in signs))
            if (bound := _against_number(fact))
            else None
            for fact, signs in self._conditions
        ]

    def _from_bounds(self, factor: Expr) -> frozenset[int]:
        if not (asked := _against_number(factor)):
            return ANY
        x, point, slope = asked
        signs = ANY
        for y, end, allowed in filter(None, self._bounds):
            beyond = int(sp.sign(end - point))
            if y == x and (not beyond or -beyond not in allowed):
                signs &= {beyond} if beyond else allowed
        return frozenset(slope * sign for sign in signs)

    def _is_only_bounded(self, factor: Expr) -> bool:
        """Whether comparing numbers says all that the solver could."""
        return _against_number(factor) is not None and all(
            bound or fact.free_symbols.isdisjoint(factor.free_symbols)
            for bound, (fact, _) in zip(self._bounds, self._conditions, strict=True)
        )


def _against_number(expr: Expr) -> tuple[Expr, Expr, int] | None:
    """For a rational multiple of x - r: the variable, the rational r and the multiple's sign."""
    start, rest = expr.as_coeff_Add(rational=True)
    slope, x = rest.as_coeff_Mul(rational=True)
    return (x, -start / slope, int(sp.sign(slope))) if x.is_Symbol else None


@dataclass(frozen=True)
class Cases(Generic[R]):
    """A result on a domain, or else its cases for each sign that `test` may have there."""

    domain: Domain
    result: R | None = None
    test: Expr = None
    branches: tuple[tuple[int, Cases[R]], ...] = ()

    def leaves(self) -> Iterator[Cases[R]]:
        if not self.branches:
            yield self
        for _, branch in self.branches:
            yield from branch.leaves()


def explore(domain: Domain, compute: Callable[[Domain], R]) -> Cases[R]:
    """Divide the domain until `compute` has one result on each part."""
    domain.effort.spend()
    try:
        return Cases(domain, compute(domain))
    except Split as split:
        test, signs = split.expr, sorted(split.signs)
    parts = ((sign, domain.where(test, frozenset([sign]))) for sign in signs)
    return Cases(domain, None, test, tuple((sign, explore(part, compute)) for sign, part in parts))
