"""Regions: sets of values of some variables, which answer questions about signs.

An answer holds at every point of the region. Where there is no such answer, the region raises an
obstacle that says how to divide it, and whoever made it starts again in each part. So the code
that computes with a region never handles cases: it reads as if each variable had one value.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial, reduce
from typing import Any, TypeAlias, TypeVar

import sympy as sp

from verify._semantics.budget import Budget, Exhausted, Unsupported
from verify._symbolic.boxes import Boxes
from verify._symbolic.bridge import Expr
from verify._symbolic.facts import ANY, NEGATIVE, POSITIVE, Fact, Signs
from verify._symbolic.normal import factored, length

Reason: TypeAlias = tuple[Expr, Signs, str]
R = TypeVar("R")

_NODES_A_STEP = 15


@dataclass
class Effort(Budget):
    """The budget of one computation, and what its results so far rest on.

    `patient` allows `sympy.integrate`. Its definite integrals can't be checked by differentiation,
    so using one clears `trusted`. No proof is patient.

    `depth` counts the derivatives that are being examined. `reordered` has the factors that are
    being examined with their variables in another order.
    """

    patient: bool = False
    trusted: bool = True
    depth: int = 0
    reordered: tuple[Expr, ...] = ()
    queries: dict[str, None] = field(default_factory=dict)

    @contextmanager
    def share(self, part: float) -> Iterator[None]:
        """Let a method use only part of the steps that are left, so that others get a turn."""
        self.steps -= (reserve := self.steps * (1 - part))
        try:
            yield
        except Exhausted as reason:
            raise Unsupported(str(reason)) from None
        finally:
            self.steps += reserve

    @cached_property
    def solver_context(self) -> Any:
        """A context of its own, so that the solver's answers don't depend on earlier work."""
        import z3

        return z3.Context()


class Split(Exception):
    """Divide the region by the sign of an expression."""

    def __init__(self, region: Region, expr: Expr, signs: Signs) -> None:
        self.region, self.expr, self.signs = region, expr, signs


class Cut(Exception):
    """Divide an interval at a point that lies strictly inside it."""

    def __init__(self, region: Region, point: Expr) -> None:
        self.region, self.point = region, point


Obstacle: TypeAlias = Split | Cut | Unsupported
"""Why a question has no single answer that is known to hold all over a region."""
OBSTACLES = (Split, Cut, Unsupported)


@dataclass(frozen=True)
class Knowledge:
    """The signs that an expression may have, and what stands in the way of narrowing them to one.

    `changes`, if not empty, are the signs that it does have from left to right along the interval
    `along`, with a single zero between each two. `reasons` say how each factor's sign was found.
    """

    signs: Signs = ANY
    obstacle: Obstacle | None = None
    changes: tuple[int, ...] = ()
    along: Region | None = None
    reasons: tuple[Reason, ...] = ()

    @staticmethod
    def of(sign: int) -> Knowledge:
        return Knowledge(frozenset([sign]))

    @property
    def sign(self) -> int | None:
        return min(self.signs) if len(self.signs) == 1 else None

    def because(self, expr: Expr, reason: str, further: tuple[Reason, ...] = ()) -> Knowledge:
        return replace(self, reasons=((expr, self.signs, reason), *further))

    def refined(self, other: Knowledge) -> Knowledge:
        """Both together. A way to divide the region is worth more than being stuck."""
        signs = self.signs & other.signs or self.signs
        reasons = self.reasons + other.reasons
        if len(signs) == 1:
            return Knowledge(signs, reasons=reasons)
        stuck = isinstance(self.obstacle, Unsupported) and other.obstacle is not None
        course = self if self.changes else other
        obstacle = other.obstacle if stuck else self.obstacle
        return Knowledge(signs, obstacle, course.changes, course.along, reasons)

    def __mul__(self, other: Knowledge) -> Knowledge:
        signs = frozenset(a * b for a in self.signs for b in other.signs)
        reasons = self.reasons + other.reasons
        if len(signs) == 1:
            return Knowledge(signs, reasons=reasons)
        for fixed, varying in ((self, other), (other, self)):
            if fixed.sign:
                changes = tuple(fixed.sign * sign for sign in varying.changes)
                return replace(varying, signs=signs, changes=changes, reasons=reasons)
        # Dividing may yet give a factor that is zero, or leave just one that changes sign.
        obstacle = other.obstacle if isinstance(self.obstacle, Unsupported) else self.obstacle
        return Knowledge(signs, obstacle, reasons=reasons)

    def __pow__(self, n: int) -> Knowledge:
        """A factor with a negative power is a denominator, and so never zero."""
        signs = frozenset(sign ** abs(n) for sign in self.signs if sign or n > 0) or self.signs
        if len(signs) == 1:
            return Knowledge(signs, reasons=self.reasons if n % 2 else ())
        return replace(self, signs=signs, changes=self.changes if n % 2 else ())


def attempt(method: Callable[[], Knowledge | None]) -> Knowledge:
    """What a method finds, with any obstacle that it meets kept for when the sign is needed."""
    try:
        return method() or Knowledge(obstacle=Unsupported("a sign is not known"))
    except OBSTACLES as obstacle:
        return Knowledge(obstacle=obstacle)


class Region(ABC):
    """Values of `variables`, for each point of `outer`. It is a part of `wider`, if that is set."""

    def __init__(
        self,
        variables: tuple[Expr, ...],
        effort: Effort,
        outer: Region | None = None,
        wider: Region | None = None,
    ) -> None:
        self.variables, self.effort, self.outer, self.wider = variables, effort, outer, wider
        self.sources: dict[Expr, Expr] = {}
        """For a factor, the smooth expression that it came from, as that was written."""
        self._known: dict[Expr, Knowledge] = {}
        self._remembered: dict[Hashable, Any] = {}

    @abstractmethod
    def facts(self) -> list[Fact]:
        """Signs that hold all over the region, those of the outer regions included."""

    @abstractmethod
    def examine(self, factor: Expr) -> Knowledge:
        """What can be found out about an irreducible factor that has one of `variables`."""

    @cached_property
    def boxes(self) -> Boxes:
        variables = [x for level in reversed([*self.levels()]) for x in level.variables]
        return Boxes(self.facts(), variables, self.effort)

    def levels(self) -> Iterator[Region]:
        """This region and then each outer one."""
        level: Region | None = self
        while level is not None:
            yield level
            level = level.outer

    def owner(self, exprs: Iterable[Expr]) -> Region:
        """The outermost level that has all the variables of the expressions."""
        used = set().union(*(expr.free_symbols for expr in exprs))
        level = self
        while level.outer is not None and used.isdisjoint(level.variables):
            level = level.outer
        return level

    def knowledge(self, expr: Expr) -> Knowledge:
        """What is known of the sign of a smooth or infinite value. It raises no obstacle."""
        if expr.is_Rational or expr in (sp.oo, -sp.oo):
            return Knowledge.of(int(sp.sign(expr)))
        return self.owner([expr])._cached(expr, irreducible=False)

    def holds(self, expr: Expr, allowed: Signs) -> bool:
        """Whether the sign is an allowed one: everywhere, or else nowhere."""
        known = self.knowledge(expr)
        if known.signs <= allowed or known.signs.isdisjoint(allowed):
            return known.signs <= allowed
        raise (known.obstacle or Unsupported("a sign is not known")).with_traceback(None)

    def sign(self, expr: Expr) -> int:
        return 1 if self.holds(expr, POSITIVE) else -1 if self.holds(expr, NEGATIVE) else 0

    def surely(self, expr: Expr, allowed: Signs) -> bool:
        """Whether the sign is known to be an allowed one, with no further division."""
        return self.knowledge(expr).signs <= allowed

    def learn_positive(self, expr: Expr, reason: str) -> None:
        """Take note that the expression is positive, which the caller has established."""
        form = factored(expr)
        known = [(f, self.knowledge(f) ** n) for f, n in form.factors]
        unknown = [(f, n) for (f, n), (_, k) in zip(form.factors, known, strict=True) if not k.sign]
        if len(unknown) == 1 and unknown[0][1] % 2:
            rest = reduce(Knowledge.__mul__, (k for _, k in known if k.sign), Knowledge.of(1))
            factor, sign = unknown[0][0], rest * self.knowledge(form.number)
            self.owner([factor])._known[factor] = sign.because(factor, reason)

    def charge(self, expr: Expr) -> None:
        self.effort.spend(1 + length(expr) // _NODES_A_STEP)

    def remember(self, key: Hashable, compute: Callable[[], R]) -> R:
        """A result that holds all over a region holds on its parts, so it is computed once."""
        for region in self.widening():
            if key in region._remembered:
                found: R = region._remembered[key]
                return found
        found = self._remembered[key] = compute()
        return found

    def widening(self) -> Iterator[Region]:
        """This region and then each one that was divided to make it."""
        region: Region | None = self
        while region is not None:
            yield region
            region = region.wider

    def _cached(self, expr: Expr, *, irreducible: bool) -> Knowledge:
        for region in self.widening():
            if (found := region._known.get(expr)) and (region is self or found.sign is not None):
                return found
        self.charge(expr)
        # An argument that comes round to its own question finds this.
        self._known[expr] = Knowledge(obstacle=Unsupported("a sign is not known"))
        method = self.examine if irreducible else self._by_factors
        try:
            found = self._known[expr] = attempt(partial(method, expr))
        except Exhausted:
            del self._known[expr]
            raise
        return found

    def _by_factors(self, expr: Expr) -> Knowledge:
        form = factored(expr)
        found = self.knowledge(form.number)
        for factor, n in form.factors:
            if factor == expr:
                return self.examine(factor)
            if (owner := self.owner([factor])) is self and n == 1:
                self.sources.setdefault(factor, expr)
            found *= owner._cached(factor, irreducible=True) ** n
        return found
