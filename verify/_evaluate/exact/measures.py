"""A measure with rational atoms and a piecewise polynomial density, and its partial moments."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import chain, groupby
from typing import TypeAlias

from flint import fmpq, fmpq_poly

from verify._evaluate.exact.ring import ONE, ZERO

Mass: TypeAlias = tuple[fmpq, fmpq]
Piece: TypeAlias = tuple[fmpq, fmpq, fmpq_poly]
NOTHING = fmpq_poly()


def union(lists: list[list[fmpq]]) -> list[fmpq]:
    """The distinct numbers in some lists, in order."""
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
        knots = [ZERO, *[stop for _, stop, _ in pieces]]
        if not atoms and [*[start for start, _, _ in pieces], ONE] == knots:
            return Measure(knots, [ZERO] * len(knots), [density for _, _, density in pieces])
        knots = union([knots, [start for start, _, _ in pieces], [at for at, _ in atoms], [ONE]])
        masses, densities = [ZERO] * len(knots), [NOTHING] * (len(knots) - 1)
        for at, mass in atoms:
            masses[knots.index(at)] += mass
        for start, stop, density in pieces:
            for index in range(knots.index(start), knots.index(stop)):
                densities[index] = densities[index] + density
        return Measure(knots, masses, densities)

    @staticmethod
    def combined(multiples: list[tuple[fmpq, Measure]]) -> Measure:
        """A sum of multiples of measures on one span. It may be signed."""
        (multiple, first), *others = multiples
        if not others and multiple == 1:
            return first
        knots = first.knots
        if any(measure.knots != knots for _, measure in others):
            knots = union([measure.knots for _, measure in multiples])
        masses, densities = [ZERO] * len(knots), [NOTHING] * (len(knots) - 1)
        for multiple, measure in multiples:
            own = -1
            for index, knot in enumerate(knots):
                if knot == measure.knots[own + 1]:
                    own += 1
                    if mass := measure.masses[own]:
                        masses[index] += mass * multiple
                if index < len(densities) and (density := measure.densities[own]):
                    densities[index] = densities[index] + density * multiple
        return Measure(knots, masses, densities)

    def moment(self, power: int) -> Moment:
        if power not in self._moments:
            self._moments[power] = self._accumulate(power)
        return self._moments[power]

    def _accumulate(self, power: int) -> Moment:
        sums, so_far = Moment([], [], []), ZERO
        for index, (knot, mass) in enumerate(zip(self.knots, self.masses, strict=True)):
            sums.below.append(so_far)
            if mass:
                so_far = so_far + mass * knot**power
            sums.up_to.append(so_far)
            if index == len(self.densities):
                break
            if density := self.densities[index]:
                antiderivative = density.left_shift(power).integral()
                sums.between.append(partial := antiderivative + (so_far - antiderivative(knot)))
                so_far = partial(self.knots[index + 1])
            else:
                sums.between.append(NOTHING + so_far)
        return sums
