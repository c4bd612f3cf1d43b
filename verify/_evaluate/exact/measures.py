"""Measures with rational atoms and a piecewise polynomial density, and their partial moments.

A data table is one with an atom at each score.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, groupby
from math import nan
from typing import Literal, TypeAlias

from flint import fmpq, fmpq_poly

from verify._core import build
from verify._core.model import Span, Table
from verify._core.terms import Add, Div, If, Mean, Mul, Node, Rate, Term, Var
from verify._core.tree import rewrite, walk
from verify._evaluate.exact import ring
from verify._evaluate.exact.algebraic import Quantity, Real
from verify._evaluate.exact.decomposition import Space
from verify._evaluate.exact.ratios import Rational
from verify._evaluate.exact.ring import ONE, ZERO, End

Mass: TypeAlias = tuple[fmpq, fmpq]
Piece: TypeAlias = tuple[fmpq, fmpq, fmpq_poly]
Stretch: TypeAlias = tuple[End, End, Rational]
"""A rational function on an open interval, which may be unbounded."""
NOTHING = fmpq_poly()


def union(lists: list[list[fmpq]]) -> list[fmpq]:
    """The distinct numbers in some rising lists, in order."""
    if lists.count(lists[0]) == len(lists):
        return lists[0]
    return [knot for knot, _ in groupby(sorted(chain(*lists)))]


@dataclass(slots=True)
class Moment:
    """The integral of a power of l: below each knot, up to and including it, and up to a point
    between it and the next."""

    below: list[fmpq]
    up_to: list[fmpq]
    between: list[fmpq_poly]


@dataclass(slots=True, eq=False)
class Measure:
    """The knots rise, and include the finite ends of the span. Each has a mass, perhaps 0, and
    there is a density between each and the next."""

    knots: list[fmpq]
    masses: list[fmpq]
    densities: list[fmpq_poly]
    _moments: dict[int, Moment] = field(default_factory=dict)

    @staticmethod
    def of(atoms: list[Mass], pieces: list[Piece], ends: list[fmpq]) -> Measure:
        """The sum of masses at points and of densities on intervals, with knots at `ends` too."""
        starts, stops, densities = map(list, zip(*pieces, strict=True)) if pieces else ([], [], [])
        if not atoms and ends and [*starts, ends[-1]] == (knots := [ends[0], *stops]):
            return Measure(knots, [ZERO] * len(knots), densities)
        knots = union([ends, *[[at] for at, _ in atoms], *[[a, b] for a, b, _ in pieces]]) or [ZERO]
        masses, densities = [ZERO] * len(knots), [NOTHING] * (len(knots) - 1)
        for at, mass in atoms:
            masses[knots.index(at)] += mass
        for start, stop, density in pieces:
            for index in range(knots.index(start), knots.index(stop)):
                densities[index] = densities[index] + density
        return Measure(knots, masses, densities)

    @staticmethod
    def combined(multiples: Sequence[tuple[fmpq, Measure]]) -> Measure:
        """A sum of multiples of measures on one span. It may be signed."""
        (multiple, first), *others = multiples
        if not others and multiple == ONE:
            return first
        knots = union([measure.knots for _, measure in multiples])
        masses, densities = [ZERO] * len(knots), [NOTHING] * (len(knots) - 1)
        for multiple, measure in multiples:
            fine = measure.refined(knots)
            if any(fine.masses):
                masses = [x + y * multiple for x, y in zip(masses, fine.masses, strict=True)]
            for index, density in enumerate(fine.densities):
                if density:
                    so_far, more = densities[index], density * multiple
                    densities[index] = so_far + more if so_far else more
        return Measure(knots, masses, densities)

    def refined(self, knots: list[fmpq]) -> Measure:
        """The same measure, on knots that include its own."""
        if len(knots) == len(self.knots):
            return self
        masses, densities, index = [self.masses[0]], [], 0
        for knot in knots[1:]:
            densities.append(self.densities[index])
            is_own = knot == self.knots[index + 1]
            index += is_own
            masses.append(self.masses[index] if is_own else ZERO)
        return Measure(knots, masses, densities)

    def moment(self, power: int) -> Moment:
        if (found := self._moments.get(power)) is None:
            found = self._moments[power] = self._accumulate(power)
        return found

    def _accumulate(self, power: int) -> Moment:
        knots, masses = self.knots, self.masses
        so_far = masses[0] * knots[0] ** power if masses[0] else ZERO
        below, up_to, between = [ZERO], [so_far], []
        for index, density in enumerate(self.densities, 1):
            if density:
                partial, start = density.left_shift(power).integral(), knots[index - 1]
                if offset := (so_far - partial(start) if start else so_far):
                    partial = partial + offset
                so_far = partial(knots[index])
            else:
                partial = fmpq_poly([so_far])
            between.append(partial)
            below.append(so_far)
            if mass := masses[index]:
                so_far = so_far + mass * knots[index] ** power
            up_to.append(so_far)
        return Moment(below, up_to, between)


@dataclass(slots=True, eq=False)
class Law:
    """A measure, any further densities that are not polynomials, and the scale that gives them
    together mass 1 or a known share of that. None of the further densities is 0."""

    scale: fmpq
    measure: Measure
    further: Sequence[Stretch] = ()


_Part: TypeAlias = Literal["everyone", "positives", "with y = 0", "with y = 1"]


def table_integrals(table: Table, span: Span, node: Mean, split: bool) -> list[tuple[Law, Term]]:
    """Integrals whose sum is the mean. There are none if there is nobody to take it over.

    If `split`, a body that is affine in the rate is taken at each outcome, which is much quicker.
    That may give `oo - oo` where the mean has a value, as for `(2*rate(l) - 1)*oo`.
    """
    if node.positives:
        return [(_table_law(table, span, "positives"), node.body)] if any(table.positives) else []
    if not split or (bodies := by_outcome(node)) is None:
        return [(_table_law(table, span, "everyone"), node.body)]
    negatives, positives = (
        _table_law(table, span, "with y = 0"),
        _table_law(table, span, "with y = 1"),
    )
    return [(negatives, bodies[0]), (positives, bodies[1])]


def table_rate(space: Space, table: Table, span: Span, score: Real) -> Quantity:
    everyone = _table_law(table, span, "everyone").measure
    positives = _table_law(table, span, "with y = 1").measure
    index, between = divmod(space.locate(score, everyone.knots, everyone.knots), 2)
    if between or not everyone.masses[index]:
        return nan
    return positives.masses[index] / everyone.masses[index]


@lru_cache(maxsize=16)
def _table_law(table: Table, span: Span, part: _Part) -> Law:
    counts = table.weights if part == "everyone" else table.positives
    if part == "with y = 0":
        counts = tuple(all_ - ones for all_, ones in zip(table.weights, counts, strict=True))
    whole = sum(table.positives if part == "positives" else table.weights)
    knots = [fmpq(score, table.scale) for score in table.scores]
    masses = [fmpq(count, whole) for count in counts]
    lo, hi = map(ring.rational, span.window)
    if lo < knots[0]:
        knots, masses = [lo, *knots], [ring.ZERO, *masses]
    if knots[-1] < hi:
        knots, masses = [*knots, hi], [*masses, ring.ZERO]
    return Law(ring.ONE, Measure(knots, masses, [NOTHING] * (len(knots) - 1)))


@lru_cache(maxsize=1024)
def by_outcome(node: Mean) -> tuple[Term, Term] | None:
    """The body with the person's own rate at 0 and at 1, if it is affine in that rate."""
    own = Rate(node.law, Var(node.variable))

    def degree(part: Node) -> int:
        match part:
            case Add(terms):
                return max(map(degree, terms))
            case Mul(factors):
                return sum(map(degree, factors))
            case Div(top, bottom) if not degree(bottom):
                return degree(top)
            case If(test, then, otherwise) if not degree(test):
                return max(degree(then), degree(otherwise))
        return 1 if part == own else 2 * (own in walk(part))

    def at(value: Term) -> Term:
        return rewrite(node.body, lambda part: value if part == own else part)

    return (at(build.ZERO), at(build.ONE)) if degree(node.body) == 1 else None
