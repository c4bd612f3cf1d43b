"""Sums of multiples of means like the burden's, whose body g(l, t) is 0 up to t = l and then rises.

With m_j the signed mass at the score l_j, and D_j the sum of the masses up to it, summation by
parts gives, for l_i <= t <= l_(i+1),

    sum m_j g(l_j, t) = sum over j < i of D_j (g(l_j, t) - g(l_(j+1), t)) + D_i g(l_i, t).

So the sign of the sum, and of its change in t, often follows from the signs of the D_j and one fact
about g. Where it doesn't, the sum is still a rising function less another, which bounds it.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce
from math import lcm

import numpy as np
from numpy.typing import NDArray

from verify._core import build
from verify._core.build import compare
from verify._core.terms import Add, Div, Mean, Mul, Num, Term
from verify._core.tree import substitute
from verify._evaluate.order_automaton import MIXED
from verify._evaluate.submodels import mentions
from verify._evaluate.tabular.rows import Integers, K, Sample, U
from verify._semantics.budget import Unsupported


@dataclass(frozen=True, eq=False)
class Burdens:
    """`constant` plus the multiples of means in t. Index i of an array is about
    l_i < t <= l_(i+1); below the lowest score the sum is its constant."""

    sample: Sample
    constant: Term
    multiples: tuple[tuple[Fraction, Mean], ...]

    @staticmethod
    def of(sample: Sample, term: Term) -> Burdens:
        parts = list(_summands(sample, term, Fraction(1)))
        constant = build.add(*(build.mul(Num(k), x) for k, x in parts if not sample.variables(x)))
        sample.value(constant)
        means = tuple((k, x) for k, x in parts if isinstance(x, Mean) and sample.variables(x))
        if not means or len(means) < sum(bool(sample.variables(x)) for _, x in parts):
            raise Unsupported
        found = Burdens(sample, constant, means)
        for g in found._masses:
            if mentions(g)[1]:
                raise Unsupported
            rises = compare("<", g, substitute(g, {"t": U}))
            if not (
                sample.always("t <= l", compare("==", g, build.ZERO))
                and sample.always("l <= t < @u", rises)
                and sample.always("l", compare("<", substitute(g, {"t": sample.span[1]}), build.OO))
            ):
                raise Unsupported
        return found

    def part(self, sign: int) -> Term:
        """The rising function that is added (`sign` 1) or taken away (-1)."""
        return build.add(*(build.mul(Num(abs(k)), x) for k, x in self.multiples if k * sign > 0))

    @cached_property
    def _masses(self) -> dict[Term, Integers]:
        """Each body's signed masses, up to a positive factor."""
        sample, parts = self.sample, []
        for times, node in self.multiples:
            whole = sample.rows.counts(node).sum()
            for body, counts in sample.rows.by_outcome(node):
                for k, g in _summands(sample, body, Fraction(1)) if body != build.ZERO else ():
                    if k < 0:
                        raise Unsupported
                    parts.append((g, counts, times * k / whole))
        bottom, masses = lcm(*(k.denominator for _, _, k in parts)), dict[Term, Integers]()
        for g, counts, k in parts:
            masses[g] = masses.get(g, 0) + counts * int(k * bottom)
        return masses

    @cached_property
    def signs(self) -> NDArray[np.intp]:
        """The sign of the sum without its constant, or MIXED."""

        def of(g: Term, masses: Integers) -> NDArray[np.intp]:
            falls = compare("<", g, substitute(g, {"l": K}))
            if MIXED in (plain := _so_far(masses)) and self.sample.always("@k < l <= t", falls):
                return _so_far(np.cumsum(masses))
            return plain

        return reduce(_sum, (of(*each) for each in self._masses.items()))

    @cached_property
    def slopes(self) -> NDArray[np.intp]:
        """The sign of the sum's change between any two points from l_i to l_(i+1), or MIXED."""

        def of(g: Term, masses: Integers) -> NDArray[np.intp]:
            if MIXED not in (plain := _so_far(masses)):
                return plain
            running = np.cumsum(masses)
            here, so_far = _signs(running), _so_far(running)
            gain = build.sub(substitute(g, {"t": U}), g)
            gains = gain, substitute(gain, {"l": K})
            if self.sample.always("@k < l <= t < @u", compare("==", *gains)):
                return here
            if self.sample.always("@k < l <= t < @u", compare("<=", *gains)):
                return np.where(here == so_far, here, MIXED)
            return plain

        return reduce(_sum, (of(*each) for each in self._masses.items()))


def _summands(sample: Sample, term: Term, times: Fraction) -> Iterator[tuple[Fraction, Term]]:
    match term:
        case Add(parts):
            for part in parts:
                yield from _summands(sample, part, times)
        case Mul(parts) if len(varying := [x for x in parts if sample.variables(x)]) == 1:
            factor = sample.rational(build.mul(*(x for x in parts if x not in varying)))
            yield from _summands(sample, varying[0], times * factor)
        case Div(top, bottom) if not sample.variables(bottom) and (by := sample.rational(bottom)):
            yield from _summands(sample, top, times / by)
        case _:
            yield times, term


def _signs(numbers: Integers) -> NDArray[np.intp]:
    return np.asarray(numbers > 0, np.intp) - np.asarray(numbers < 0, np.intp)


def _so_far(numbers: Integers) -> NDArray[np.intp]:
    """The sign that those up to each one share, apart from zeros, or MIXED."""
    signs = _signs(numbers)
    return _sum(np.maximum.accumulate(signs.clip(0)), np.minimum.accumulate(signs.clip(None, 0)))


def _sum(one: NDArray[np.intp], other: NDArray[np.intp]) -> NDArray[np.intp]:
    return np.where(one == 0, other, np.where((other == 0) | (other == one), one, MIXED))
