"""The thresholds at which a comparison changes for each row, put in order but never worked out.

A comparison such as `c(l, t) <= benefit` has a *margin*, `c(l, t) - benefit`. It is
*single-crossing* if it passes 0 at most once, upwards as t rises and downwards as l does. Each row
then has at most one *knot* in t, and the knots rise with the score. Knots of different comparisons
are ordered by the signs of their margins at a few points.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from typing import TypeAlias

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from verify._core import build
from verify._core.build import L, T
from verify._core.evidence import Value
from verify._core.terms import Compare, Continuous, Cost, Exists, Node, Num, Sup, Term
from verify._core.tree import free, rewrite, substitute
from verify._evaluate.exact.ring import rational
from verify._evaluate.rationals import simplest
from verify._evaluate.tabular.formulas import Balls, Compiled, Floats, as_terms, compiled, order
from verify._evaluate.tabular.rows import K, Sample, U
from verify._semantics.budget import Unsupported

_HALVINGS = 55
_MANY = 1000
_MOST_TIES = 2000


@dataclass(frozen=True, eq=False)
class Crossing:
    """The margin is `rising - falling`. Without l, it has just one score, which it ignores."""

    sample: Sample
    rising: Term
    falling: Term
    scores: Sequence[fmpq]

    @staticmethod
    def at(sample: Sample, points: Sequence[fmpq]) -> Crossing:
        """A crossing whose knots are these rising points."""
        return Crossing(sample, T, L, points)

    @cached_property
    def is_explicit(self) -> bool:
        return (self.rising, self.falling) == (T, L)

    @cached_property
    def _sides(self) -> tuple[Compiled, Compiled]:
        return compiled(self.rising, Balls(self.sample)), compiled(self.falling, Balls(self.sample))

    def sign(self, row: int, t: fmpq) -> int:
        env, (rising, falling) = {"l": self.scores[row], "t": t}, self._sides
        with suppress(ArithmeticError):
            return order(rising(env), falling(env))
        at = as_terms(env)
        return _asked(self.sample, substitute(self.rising, at), substitute(self.falling, at))

    def count(self, t: fmpq, least: int) -> int:
        """How many rows have a margin of at least this sign."""
        return bisect_left(range(len(self.scores)), True, key=lambda i: self.sign(i, t) < least)

    @cached_property
    def rows(self) -> range:
        """The rows that have a knot. The margins of the rows before are always positive."""
        lo, hi = map(rational, self.sample.model.span.window)
        return range(self.count(lo, 1), self.count(hi, 0))

    @cached_property
    def estimates(self) -> list[float]:
        """Each row's knot, by bisection in floats."""
        margin = compiled(build.sub(self.rising, self.falling), Floats(self.sample))
        scores = np.array([int(each.p) / int(each.q) for each in self.scores])
        lower, upper = (np.full(len(scores), float(end)) for end in self.sample.model.span.window)
        for _ in range(_HALVINGS):
            middle = (lower + upper) / 2
            past = margin({"l": scores, "t": middle}) > 0
            lower, upper = np.where(past, lower, middle), np.where(past, middle, upper)
        return list(lower.tolist())

    def knot(self, row: int) -> Term:
        at = as_terms({"l": self.scores[row]})
        if self.is_explicit:
            return at["l"]
        within = substitute(build.compare("<=", self.rising, self.falling), at)
        lo, hi = self.sample.span
        return Sup("t", build.all_of([build.between(lo, T, hi), within]))


def crossing(sample: Sample, test: Compare) -> tuple[Crossing, int]:
    """The crossing of a comparison in l and t, and 1 if its left side rises, else -1."""
    left, right = (rewrite(x, partial(_first_owner, sample)) for x in (test.left, test.right))
    for side, rising, falling in ((1, left, right), (-1, right, left)):
        key = Crossing, rising, falling
        if found := sample.remembered(key, partial(_crossing, sample, rising, falling)):
            return found, side
    raise Unsupported


def _first_owner(sample: Sample, node: Node) -> Node:
    """Groups that have the same cost share its knots, which would otherwise all be ties."""
    if not isinstance(node, Cost):
        return node
    costs = sample.model.costs
    if (formula := costs[node.owner]) == Cost("", L, T):
        formula = costs[""]
    return Cost(min(owner for owner in costs if costs[owner] == formula), node.l, node.t)


def _crossing(sample: Sample, rising: Term, falling: Term) -> Crossing | None:
    if rising == T and isinstance(falling, Num):
        return Crossing.at(sample, [rational(falling.value)])
    names = sample.variables(rising) | sample.variables(falling)
    found = Crossing(sample, rising, falling, sample.rows.scores[: None if "l" in names else 1])
    if found.is_explicit:
        return found
    lo, hi = sample.span
    below, above = Compare("<", rising, falling), Compare("<", falling, rising)
    zero = Compare("==", rising, falling)
    for name, other, chains in (("t", U, "l, t < @u"), ("l", K, "t, @k < l")):
        crosses = build.implies(build.negate(below), substitute(above, {name: other}))
        if name in names and not sample.always(chains, crosses):
            return None
    if not sample.always("l, t", build.any_of([below, zero, above])):
        return None
    # The margin must not jump over 0.
    ends = build.all_of([substitute(below, {"t": lo}), substitute(above, {"t": hi})])
    meets = build.implies(ends, Exists(("t",), build.between(lo, T, hi), zero))
    continuous = Continuous(("t",), build.sub(rising, falling))
    return found if sample.always("l", continuous) or sample.always("l", meets) else None


def _asked(sample: Sample, left: Term, right: Term) -> int:
    """The order of two constants that balls can't tell apart, which is slow to find."""
    asked = sample.remembered(_asked, set)
    asked.add((left, right))
    if len(asked) > _MOST_TIES:
        raise Unsupported
    if sample.truth(build.compare("==", left, right)):
        return 0
    return -1 if sample.truth(build.compare("<", left, right)) else 1


Knot: TypeAlias = tuple[Crossing, int]


@dataclass(frozen=True, eq=False)
class Axis:
    """The span, cut at the knots of some crossings. Cell 2i is knot i, and cell 2i + 1 is the open
    interval after it. `places` has the cell of each crossing's knots."""

    sample: Sample
    knots: list[Knot]
    places: dict[Crossing, NDArray[np.intp]]

    @property
    def size(self) -> int:
        return 2 * len(self.knots) - 1

    def count(self, crossing: Crossing, least: int) -> NDArray[np.intp]:
        """In each cell, how many rows have a margin of at least this sign, 0 or 1."""
        if crossing not in self.places:
            return np.full(
                self.size, crossing.count(rational(self.sample.model.span.window[0]), least)
            )
        cells = np.arange(self.size)
        passed = np.searchsorted(self.places[crossing], cells, "left" if least else "right")
        return crossing.rows.start + passed

    def end(self, cell: int, side: int) -> Value:
        """A cell's lower (`side` -1) or upper (1) end, with a constant for it."""
        crossing, row = self.knots[(cell + (side > 0)) // 2]
        found = self.sample.value(knot := crossing.knot(row))
        return Value(found.lower, found.upper, found.exact or knot)

    def inside(self, first: int, last: int, count: int = 1) -> list[Term]:
        """Simple points in rising order, in the interval from one cell to another."""
        lower, upper = self.end(first, -1), self.end(last, 1)
        if first == last and first % 2 == 0:
            return [lower.exact] if lower.exact else []
        if not lower.upper < upper.lower:
            raise Unsupported
        start, step = Fraction(lower.upper), Fraction(upper.lower - lower.upper) / count
        return [Num(simplest(start + k * step, start + (k + 1) * step)) for k in range(count)]


def axis(sample: Sample, crossings: Iterable[Crossing]) -> Axis:
    ends = Crossing.at(sample, [*map(rational, sample.model.span.window)])
    moving = [
        x for x in dict.fromkeys([ends, *crossings]) if "t" in free(x.rising) | free(x.falling)
    ]
    return _axis(sample, tuple(sorted(moving, key=lambda each: -len(each.rows))))


def _axis(sample: Sample, crossings: tuple[Crossing, ...]) -> Axis:
    """Merging many knots into many is the slow step, and several questions share it."""
    if not crossings:
        return Axis(sample, [], {})

    def merged() -> Axis:
        before, last = _axis(sample, crossings[:-1]), crossings[-1]
        knots, old, new = _merged(before.knots, last)
        places = {each: 2 * old[cells // 2] for each, cells in before.places.items()}
        return Axis(sample, knots, places | {last: 2 * new})

    return sample.remembered(crossings, merged) if len(crossings[-1].rows) > _MANY else merged()


def _merged(
    knots: list[Knot], crossing: Crossing
) -> tuple[list[Knot], NDArray[np.intp], NDArray[np.intp]]:
    """The knots with the crossing's among them, and the index of each old one and each new one."""
    merged: list[Knot] = []
    old: list[int] = []
    new: list[int] = []
    start, is_sparse = 0, 20 * len(crossing.rows) < len(knots)
    for row in crossing.rows:
        knot, stop, tie = (crossing, row), start, False
        if is_sparse:
            stop = bisect_left(knots, 0, start, key=partial(_order, second=knot))
        while stop < len(knots):
            if (sign := _order(knots[stop], knot)) >= 0:
                tie = not sign
                break
            stop += 1
        old += range(len(merged), len(merged) + stop + tie - start)
        merged += knots[start:stop]
        new.append(len(merged))
        merged.append(knots[stop] if tie and not crossing.is_explicit else knot)
        start = stop + tie
    old += range(len(merged), len(merged) + len(knots) - start)
    return merged + knots[start:], np.array(old, np.intp), np.array(new, np.intp)


def _order(first: Knot, second: Knot) -> int:
    (one, i), (other, j) = first, second
    if one.is_explicit:
        return other.sign(j, one.scores[i])
    if other.is_explicit:
        return -one.sign(i, other.scores[j])
    for between in _proposed(one.sample, (one.estimates[i] + other.estimates[j]) / 2):
        ours, theirs = one.sign(i, between), other.sign(j, between)
        if ours != theirs or not ours:
            return (theirs > ours) - (theirs < ours)
    return _asked(one.sample, one.knot(i), other.knot(j))


def _proposed(sample: Sample, middle: float) -> Iterator[fmpq]:
    """A point that should lie between two knots, and then the fraction that both may be."""
    lo, hi = sample.remembered(_proposed, lambda: [*map(rational, sample.model.span.window)])
    yield min(max(fmpq(*middle.as_integer_ratio()), lo), hi)
    yield min(max(rational(Fraction(middle).limit_denominator(10**7)), lo), hi)
