"""A measure with rational atoms and a piecewise polynomial density, and its partial moments."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby
from typing import TypeAlias

from flint import fmpq, fmpq_poly

from verify._evaluate.exact.ring import ONE, ZERO

Mass: TypeAlias = tuple[fmpq, fmpq]
Piece: TypeAlias = tuple[fmpq, fmpq, fmpq_poly]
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
    """The knots rise from one end of the span to the other. Each has a mass, perhaps 0, and there
    is a density between each and the next."""

    knots: list[fmpq]
    masses: list[fmpq]
    densities: list[fmpq_poly]
    _moments: dict[int, Moment] = field(default_factory=dict)

    @staticmethod
    def of(atoms: list[Mass], pieces: list[Piece]) -> Measure:
        """The sum, on [0, 1], of masses at points and of densities on intervals."""
        starts, stops, densities = map(list, zip(*pieces, strict=True)) if pieces else ([], [], [])
        if not atoms and [*starts, ONE] == (knots := [ZERO, *stops]):
            return Measure(knots, [ZERO] * len(knots), densities)
        knots = union([[ZERO, ONE], *[[at] for at, _ in atoms], *[[a, b] for a, b, _ in pieces]])
        masses, densities = [ZERO] * len(knots), [NOTHING] * (len(knots) - 1)
        for at, mass in atoms:
            masses[knots.index(at)] += mass
        for start, stop, density in pieces:
            for index in range(knots.index(start), knots.index(stop)):
                densities[index] = densities[index] + density
        return Measure(knots, masses, densities)

    @staticmethod
    def combined(multiples: Sequence[Multiple]) -> Measure:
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


Multiple: TypeAlias = tuple[fmpq, Measure]
